//! Sound from an audio input or a file. This file holds the ring buffer that carries it to the analysis thread.

mod card;
pub(crate) mod decoder;
mod device_capture;
mod file;
mod inputs;
mod live_analysis;
mod playback;
mod source;

use anyhow::{Result, ensure};
use crossbeam_channel::Sender;
pub use device_capture::find_input;
pub use file::SoundFile;
pub use inputs::input_names;
pub use live_analysis::{AudioCapture, StereoSamples};
use rtrb::{Consumer, Producer, RingBuffer};
pub use source::AudioSource;

use afterimage_core::analysis::MonoMix;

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
    /// The number of the input's channels.
    count: usize,
    mono: MonoMix,
    /// The first two of the selected channels, or the only one twice.
    left_and_right: [usize; 2],
}

impl RingWriter {
    /// Sends the analysis thread a new ring of half a second.
    fn start(rings: &Sender<SampleRing>, rate: u32, count: usize, channels: &[usize]) -> Self {
        let (producer, samples) = RingBuffer::new(rate as usize / 2 + 1);
        // This fails if the `AudioCapture` has been dropped.
        drop(rings.send(SampleRing { rate, samples }));
        let left_and_right = [0, 1].map(|side| channels.get(side).or(channels.first()).copied().unwrap_or(side));
        Self { samples: producer, count, mono: MonoMix::new(rate, count, channels), left_and_right }
    }

    /// Appends interleaved `samples`. Safe in an audio callback: it neither blocks nor allocates.
    fn fill<T: Copy>(&mut self, samples: &[T], to_float: impl Fn(T) -> f32) {
        for frame in samples.chunks_exact(self.count.max(1)) {
            let [left, right] = self.left_and_right.map(|channel| to_float(*frame.get(channel).unwrap_or(&frame[0])));
            // The ring is full only while the show is stalled, and then its sound is stale anyway.
            let _ = self.samples.push([self.mono.mix(frame, &to_float), left, right]);
        }
    }
}

/// Fails if an input with `count` channels lacks one of the selected `channels`.
fn check_channels(name: &str, count: usize, channels: &[usize]) -> Result<()> {
    let needed = channels.iter().max().map_or(0, |last| last + 1);
    ensure!(needed <= count, "`{name}` has {count} channels, and `audio.channels` asks for number {needed}");
    Ok(())
}
