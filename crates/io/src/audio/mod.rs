//! Live sound, from an input or a playing file.

mod card;
mod device_capture;
mod file;
mod inputs;
mod live_analysis;
mod playback;

use crossbeam_channel::Sender;
pub use device_capture::find_input;
pub use file::SoundFile;
pub use inputs::input_names;
pub use live_analysis::{AudioCapture, StereoSamples};
use rtrb::{Consumer, Producer, RingBuffer};

/// The usual buffer of 30 ms would put the picture two frames behind the kick.
const BUFFERS_PER_SECOND: u32 = 200;

/// A moment of sound: all chosen channels mixed, for the analyser, and then left and right, for recordings.
type Moment = [f32; 3];

/// What an audio callback has heard.
struct Ring {
    rate: u32,
    samples: Consumer<Moment>,
}

/// Hands the ear a new ring of half a second, and gives the end to write to.
fn start_ring(rings: &Sender<Ring>, rate: u32) -> Producer<Moment> {
    let (producer, samples) = RingBuffer::new(rate as usize / 2 + 1);
    // The ear may have been replaced.
    drop(rings.send(Ring { rate, samples }));
    producer
}

/// Adds interleaved `samples` of `count` channels.
fn fill_ring<T: Copy>(
    ring: &mut Producer<Moment>,
    samples: &[T],
    count: usize,
    channels: &[usize],
    to_float: impl Fn(T) -> f32,
) {
    let mut moments = samples.chunks_exact(count.max(1)).map(|frame| moment(frame, channels, &to_float));
    // The ring is full only while the show is stalled, and then its sound is stale anyway.
    let _ = moments.try_for_each(|moment| ring.push(moment));
}

/// The error for an input of `count` channels that lacks one of the chosen `channels`.
fn too_few_channels(name: &str, count: usize, channels: &[usize]) -> Option<anyhow::Error> {
    let needed = channels.iter().max().map(|last| last + 1).filter(|needed| *needed > count)?;
    Some(anyhow::anyhow!("`{name}` has {count} channels, and `audio.channels` asks for number {needed}"))
}

/// The mean of a frame's chosen `channels`, or of all if none is chosen.
fn mono<T: Copy>(frame: &[T], channels: &[usize], to_float: impl Fn(T) -> f32) -> f32 {
    match channels {
        [] => frame.iter().copied().map(to_float).sum::<f32>() / frame.len() as f32,
        _ => {
            channels.iter().filter_map(|channel| frame.get(*channel)).copied().map(to_float).sum::<f32>()
                / channels.len() as f32
        }
    }
}

/// Left and right are the first two of the chosen `channels`, or the only one twice.
fn moment<T: Copy>(frame: &[T], channels: &[usize], to_float: impl Fn(T) -> f32) -> Moment {
    let side = |side: usize| {
        let channel = channels.get(side).or(channels.first()).copied().unwrap_or(side);
        frame.get(channel).or(frame.first()).copied().map_or(0.0, &to_float)
    };
    [mono(frame, channels, &to_float), side(0), side(1)]
}
