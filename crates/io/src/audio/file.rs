//! A sound file as the analysis hears it: the mono mix of its selected channels.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::decoder::SoundDecoder;
use afterimage_core::analysis::MonoMix;

/// An open sound file. Iterating blocks while it decodes, and yields the mono mix of its selected channels.
pub struct SoundFile {
    pub(super) path: PathBuf,
    pub(super) decoder: SoundDecoder,
    /// The selected channels. Empty means all.
    pub(super) channels: Vec<usize>,
    mix: MonoMix,
    /// Scratch space for one sample of each channel.
    frame: Vec<f32>,
}

impl SoundFile {
    /// Opens a sound file, or the first sound track of a video. Blocks while the decoder starts. The error names the
    /// file.
    ///
    /// `channels` count from 0. They are configured for the venue's input, so if the file lacks one of them, this logs
    /// a warning and uses all its channels.
    pub fn open(path: &Path, mut channels: &[usize]) -> Result<Self> {
        let decoder = open_decoder(path)?;
        let count = decoder.channel_count.get().into();
        if channels.iter().any(|channel| *channel >= count) {
            let name = path.display();
            log::warn!("{name} has {count} channels, fewer than `audio.channels` asks for; all of them are heard");
            channels = &[];
        }
        let mix = MonoMix::new(decoder.rate.get(), count, channels);
        Ok(Self { path: path.into(), decoder, channels: channels.into(), mix, frame: Vec::new() })
    }

    /// The sample rate in Hz, from 1 to 768,000.
    pub fn rate(&self) -> u32 {
        self.decoder.rate.get()
    }

    /// The length in seconds. Headers often get it wrong, so this blocks while it decodes the whole file separately.
    pub fn measure_seconds(&self) -> Result<f64> {
        let decoder = open_decoder(&self.path)?;
        let per_second = f64::from(decoder.rate.get()) * f64::from(decoder.channel_count.get());
        Ok(decoder.count() as f64 / per_second)
    }
}

fn open_decoder(path: &Path) -> Result<SoundDecoder> {
    SoundDecoder::open(path).with_context(|| path.display().to_string())
}

impl Iterator for SoundFile {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        let count = self.decoder.channel_count.get().into();
        self.frame.clear();
        self.frame.extend(self.decoder.by_ref().take(count));
        (self.frame.len() == count).then(|| self.mix.mix(&self.frame, f32::from))
    }
}
