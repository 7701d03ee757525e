//! Plays a sound file through the default output, and passes each sample to the analysis as it is played.

use std::{
    sync::Weak,
    time::{Duration, Instant},
};

use crossbeam_channel::Sender;
use rodio::{ChannelCount, DeviceSinkBuilder, SampleRate, Source};
use rtrb::{Consumer, RingBuffer};

use super::{RingWriter, SampleRing, SoundFile};
use crate::platform::silence_alsa;
use afterimage_core::status::{InputKind, Status};

const POLL_INTERVAL: Duration = Duration::from_millis(5);
/// The analysis runs ahead of the speakers by this buffer, so it is kept short.
const OUTPUT_BUFFER_FRAMES: u32 = 1024;

/// Plays `file` once, on a new thread that stops early if `owner` is dropped.
pub fn start(file: SoundFile, rings: Sender<SampleRing>, owner: Weak<()>, status: &Status) {
    status.note_input(InputKind::Sound, file.path.file_name().unwrap_or_default().display());
    std::thread::spawn(move || {
        let SoundFile { path, decoder, channels, .. } = file;
        let name = path.display();
        let (count, rate) = (decoder.channel_count, decoder.rate);
        let per_second = rate.get() as usize * usize::from(count.get());
        let (mut buffer, decoded) = RingBuffer::new(per_second);
        let ring = RingWriter::start(&rings, rate.get(), count.get().into(), &channels);
        let tap = PlaybackTap { decoded, ring, count, rate, frame: Vec::with_capacity(count.get().into()), played: 0 };

        silence_alsa();
        let builder = DeviceSinkBuilder::from_default_device()
            .map(|builder| builder.with_buffer_size(cpal::BufferSize::Fixed(OUTPUT_BUFFER_FRAMES)));
        let on_error = |error| log::warn!("Audio: the output failed ({error})");
        let mut output = builder.and_then(|builder| builder.with_error_callback(on_error).open_sink_or_fallback());
        let mut silent_tap = match &mut output {
            Ok(output) => {
                log::info!("Audio: playing {name}");
                output.log_on_drop(false);
                output.mixer().add(tap);
                None
            }
            Err(error) => {
                log::warn!("Audio: {name} drives the picture unheard, because there is no audio output ({error})");
                Some(tap)
            }
        };

        let (start, mut taken, mut samples) = (Instant::now(), 0, decoder.peekable());
        while samples.peek().is_some() || buffer.slots() + usize::from(count.get()) <= per_second {
            if owner.strong_count() == 0 {
                return;
            }
            if let Ok(free) = buffer.write_chunk_uninit(buffer.slots()) {
                free.fill_from_iter(&mut samples);
            }
            // Without an output, nothing pulls samples, so this thread does so in real time.
            let due = (start.elapsed().as_secs_f64() * per_second as f64) as usize;
            if let Some(tap) = &mut silent_tap {
                tap.take(due - std::mem::replace(&mut taken, due)).for_each(drop);
            }
            std::thread::sleep(POLL_INTERVAL);
        }
        log::info!("Audio: {name} has ended");
        // Let the output drain its buffer.
        std::thread::sleep(Duration::from_secs(1));
    });
}

/// Runs in the audio callback, so it only copies: from the decoded samples to the output and to the analysis ring.
struct PlaybackTap {
    decoded: Consumer<f32>,
    ring: RingWriter,
    count: ChannelCount,
    rate: SampleRate,
    /// One sample of each channel, of which `played` have been output.
    frame: Vec<f32>,
    played: usize,
}

impl Iterator for PlaybackTap {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        if self.played == self.frame.len() {
            let count = self.count.get().into();
            self.frame.clear();
            self.frame.extend(self.decoded.read_chunk(count).into_iter().flatten());
            self.frame.resize(count, 0.0);
            self.played = 0;
            self.ring.fill(&self.frame, f32::from);
        }
        self.played += 1;
        Some(self.frame[self.played - 1])
    }
}

impl Source for PlaybackTap {
    fn current_span_len(&self) -> Option<usize> {
        None
    }

    fn channels(&self) -> ChannelCount {
        self.count
    }

    fn sample_rate(&self) -> SampleRate {
        self.rate
    }

    fn total_duration(&self) -> Option<Duration> {
        None
    }
}
