//! Plays a sound file aloud, and lets the ear hear each sample as the speakers get it.

use std::{
    path::Path,
    sync::Weak,
    time::{Duration, Instant},
};

use crossbeam_channel::Sender;
use rodio::{ChannelCount, DeviceSinkBuilder, SampleRate, Source};
use rtrb::{Consumer, Producer, RingBuffer};

use super::{Moment, Ring, SoundFile, moment, start_ring};
use crate::platform::quiet_drivers;
use afterimage_core::status::{InputKind, Status};

const NAP: Duration = Duration::from_millis(5);
/// In frames. What waits in the output's buffer has been heard by the ear already, so it is kept short.
const BUFFER: u32 = 1024;

pub fn start(file: SoundFile, rings: Sender<Ring>, audio: Weak<()>, status: &Status) {
    status.note_input(InputKind::Sound, Path::new(&file.name).file_name().unwrap_or_default().display());
    std::thread::spawn(move || {
        let SoundFile { name, decoder, channels, .. } = file;
        let (count, rate) = (decoder.channels(), decoder.sample_rate());
        let per_second = rate.get() as usize * usize::from(count.get());
        let (mut decoded, waiting) = RingBuffer::new(per_second);
        let frame = Vec::with_capacity(count.get().into());
        let tap = Tap { waiting, heard: start_ring(&rings, rate.get()), channels, count, rate, frame, played: 0 };

        quiet_drivers();
        let builder = DeviceSinkBuilder::from_default_device()
            .map(|builder| builder.with_buffer_size(cpal::BufferSize::Fixed(BUFFER)));
        let report = |error| log::warn!("Audio: the output failed ({error})");
        let mut output = builder.and_then(|builder| builder.with_error_callback(report).open_sink_or_fallback());
        let mut unplayed = match &mut output {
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

        let (start, mut taken, mut samples) = (Instant::now(), 0, decoder.fuse().peekable());
        while samples.peek().is_some() || decoded.slots() + usize::from(count.get()) <= per_second {
            if audio.strong_count() == 0 {
                return;
            }
            if let Ok(room) = decoded.write_chunk_uninit(decoded.slots()) {
                room.fill_from_iter(&mut samples);
            }
            let due = (start.elapsed().as_secs_f64() * per_second as f64) as usize;
            unplayed.iter_mut().flatten().take(due - std::mem::replace(&mut taken, due)).for_each(drop);
            std::thread::sleep(NAP);
        }
        log::info!("Audio: {name} has ended");
        // Lets the output play what it holds.
        std::thread::sleep(Duration::from_secs(1));
    });
}

/// Copies from one ring to the speakers and to another ring, which is all that an audio callback may do.
struct Tap {
    waiting: Consumer<f32>,
    heard: Producer<Moment>,
    channels: Vec<usize>,
    count: ChannelCount,
    rate: SampleRate,
    frame: Vec<f32>,
    played: usize,
}

impl Iterator for Tap {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        if self.played == self.frame.len() {
            let count = self.count.get().into();
            self.frame.clear();
            self.frame.extend(self.waiting.read_chunk(count).into_iter().flatten());
            self.frame.resize(count, 0.0);
            self.played = 0;
            let _ = self.heard.push(moment(&self.frame, &self.channels, f32::from));
        }
        self.played += 1;
        Some(self.frame[self.played - 1])
    }
}

impl Source for Tap {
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
