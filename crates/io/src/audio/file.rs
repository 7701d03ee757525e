//! Decodes a sound file as it is needed.

use std::{fs::File, io::BufReader, path::Path};

use anyhow::{Context, Result, anyhow, ensure};
use rodio::{Decoder, Source};

use afterimage_core::files::open_plain;

pub struct SoundFile {
    pub name: String,
    pub(super) decoder: Decoder<BufReader<File>>,
    /// Those that are heard.
    pub(super) channels: Vec<usize>,
    frame: Vec<f32>,
}

impl SoundFile {
    /// `channels` belong to the venue's input, so a file that lacks them is heard whole.
    pub fn open(path: &Path, channels: &[usize]) -> Result<Self> {
        let name = path.display().to_string();
        let file = open_plain(path).with_context(|| format!("{name}: cannot open the sound file"))?;
        let decoder = Decoder::try_from(file)
            .map_err(|error| anyhow!("{name}: cannot decode it ({error}); use a WAV, FLAC, MP3 or Ogg Vorbis file"))?;
        let (count, rate) = (usize::from(decoder.channels().get()), decoder.sample_rate().get());
        ensure!(rate <= 768_000, "{name}: its sample rate is {rate} Hz; convert it to 768000 Hz or less");
        let has_them = channels.iter().all(|channel| *channel < count);
        if !has_them {
            log::warn!("{name} has {count} channels, fewer than `audio.channels` asks for; all of them are heard");
        }
        Ok(Self { name, decoder, channels: if has_them { channels.into() } else { Vec::new() }, frame: Vec::new() })
    }

    pub fn rate(&self) -> u32 {
        self.decoder.sample_rate().get()
    }

    pub fn seconds(&self) -> Option<f64> {
        self.decoder.total_duration().map(|length| length.as_secs_f64())
    }
}

/// The mono samples.
impl Iterator for SoundFile {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        let count = self.decoder.channels().get().into();
        self.frame.clear();
        self.frame.extend(self.decoder.by_ref().take(count));
        (self.frame.len() == count).then(|| super::mono(&self.frame, &self.channels, f32::from))
    }
}
