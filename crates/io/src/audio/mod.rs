//! Sound from an audio input or a file. This file holds the ring buffer that carries it to the analysis thread.

mod card;
mod device_capture;
mod file;
mod inputs;
mod live_analysis;
mod playback;

use anyhow::{Result, ensure};
use crossbeam_channel::Sender;
pub use device_capture::find_input;
pub use file::SoundFile;
pub use inputs::input_names;
pub use live_analysis::{AudioCapture, StereoSamples};
use rtrb::{Consumer, Producer, RingBuffer};

/// Buffers of 5 ms. The default of 30 ms would put the picture two frames behind the kick drum.
const BUFFERS_PER_SECOND: u32 = 200;

/// The mono mix of the selected channels for the analyser, then left and right for recordings and streams.
type RingSample = [f32; 3];

/// The reading end of the ring that an audio callback fills.
struct SampleRing {
    rate: u32,
    samples: Consumer<RingSample>,
}

/// The writing end of a [`SampleRing`].
struct RingWriter {
    samples: Producer<RingSample>,
    /// The number of the input's channels, of which `channels` are selected.
    count: usize,
    channels: Vec<usize>,
}

impl RingWriter {
    /// Sends the analysis thread a new ring of half a second.
    fn start(rings: &Sender<SampleRing>, rate: u32, count: usize, channels: &[usize]) -> Self {
        let (producer, samples) = RingBuffer::new(rate as usize / 2 + 1);
        // This fails if the `AudioCapture` has been dropped.
        drop(rings.send(SampleRing { rate, samples }));
        Self { samples: producer, count, channels: channels.into() }
    }

    /// Appends interleaved `samples`. Safe in an audio callback: it neither blocks nor allocates.
    fn fill<T: Copy>(&mut self, samples: &[T], to_float: impl Fn(T) -> f32) {
        let mut frames = samples.chunks_exact(self.count.max(1));
        // The ring is full only while the show is stalled, and then its sound is stale anyway.
        let _ = frames.try_for_each(|frame| self.samples.push(ring_sample(frame, &self.channels, &to_float)));
    }
}

/// Fails if an input with `count` channels lacks one of the selected `channels`.
fn check_channels(name: &str, count: usize, channels: &[usize]) -> Result<()> {
    let needed = channels.iter().max().map_or(0, |last| last + 1);
    ensure!(needed <= count, "`{name}` has {count} channels, and `audio.channels` asks for number {needed}");
    Ok(())
}

/// The mean of a frame's selected `channels`, or of all channels if none is selected.
fn mix_to_mono<T: Copy>(frame: &[T], channels: &[usize], to_float: impl Fn(T) -> f32) -> f32 {
    if channels.is_empty() {
        return frame.iter().copied().map(to_float).sum::<f32>() / frame.len() as f32;
    }
    channels.iter().filter_map(|channel| frame.get(*channel)).copied().map(to_float).sum::<f32>()
        / channels.len() as f32
}

/// Left and right are the first two of the selected `channels`, or the only one twice.
fn ring_sample<T: Copy>(frame: &[T], channels: &[usize], to_float: impl Fn(T) -> f32) -> RingSample {
    let side = |side: usize| {
        let channel = channels.get(side).or(channels.first()).copied().unwrap_or(side);
        frame.get(channel).or(frame.first()).copied().map_or(0.0, &to_float)
    };
    [mix_to_mono(frame, channels, &to_float), side(0), side(1)]
}
