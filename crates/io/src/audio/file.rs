//! Decodes a sound file incrementally.

use std::{fs::File, io::BufReader, path::Path};

use anyhow::{Context, Result, anyhow, ensure};
use rodio::{Decoder, Source};

use afterimage_core::files::open_plain;

/// An open sound file. Iterating reads and decodes it, and yields the mono mix of its selected channels.
pub struct SoundFile {
    /// The path, for messages.
    pub name: String,
    pub(super) decoder: Decoder<BufReader<File>>,
    /// The selected channels. Empty means all.
    pub(super) channels: Vec<usize>,
    /// Scratch space for one sample of each channel.
    frame: Vec<f32>,
}

impl SoundFile {
    /// Opens a WAV, FLAC, MP3 or Ogg Vorbis file. The error names the file.
    ///
    /// `channels` count from 0. They are configured for the venue's input, so if the file lacks one of them, this logs
    /// a warning and uses all its channels.
    pub fn open(path: &Path, channels: &[usize]) -> Result<Self> {
        let name = path.display().to_string();
        let file = open_plain(path).with_context(|| format!("{name}: cannot open the sound file"))?;
        let decoder = Decoder::try_from(file)
            .map_err(|error| anyhow!("{name}: cannot decode it ({error}); use a WAV, FLAC, MP3 or Ogg Vorbis file"))?;
        let (count, rate) = (usize::from(decoder.channels().get()), decoder.sample_rate().get());
        ensure!(rate <= 768_000, "{name}: its sample rate is {rate} Hz; convert it to 768000 Hz or less");
        let has_channels = channels.iter().all(|channel| *channel < count);
        if !has_channels {
            log::warn!("{name} has {count} channels, fewer than `audio.channels` asks for; all of them are heard");
        }
        Ok(Self { name, decoder, channels: if has_channels { channels.into() } else { Vec::new() }, frame: Vec::new() })
    }

    /// The sample rate in Hz, from 1 to 768,000.
    pub fn rate(&self) -> u32 {
        self.decoder.sample_rate().get()
    }

    /// The length that the header states, if it states one.
    pub fn seconds(&self) -> Option<f64> {
        self.decoder.total_duration().map(|length| length.as_secs_f64())
    }
}

impl Iterator for SoundFile {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        let count = self.decoder.channels().get().into();
        self.frame.clear();
        self.frame.extend(self.decoder.by_ref().take(count));
        (self.frame.len() == count).then(|| super::mix_to_mono(&self.frame, &self.channels, f32::from))
    }
}
