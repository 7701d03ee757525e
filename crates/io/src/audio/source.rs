//! Turns the user's choice of audio input into a source that can start at once.

use anyhow::Result;
use crossbeam_channel::Receiver;

use super::SoundFile;
use afterimage_core::config::AudioInput;

/// Where a show's sound comes from. A file is already open. A device is opened later, by its capture thread.
pub enum AudioSource {
    /// No sound.
    Off,
    /// An audio input.
    Device {
        /// Part of its name, or `None` for the system's default input.
        name: Option<String>,
        /// The channels to mix, counted from 0. Empty means all.
        channels: Vec<usize>,
    },
    /// A file, which is played once.
    File(SoundFile),
}

impl AudioSource {
    /// Blocks while a file opens, and fails only if it does not. `channels` count from 0, and empty means all.
    pub fn open(input: &AudioInput, channels: &[usize]) -> Result<Self> {
        Ok(match input {
            AudioInput::Off => Self::Off,
            AudioInput::Default => Self::Device { name: None, channels: channels.into() },
            AudioInput::Device(name) => Self::Device { name: Some(name.clone()), channels: channels.into() },
            AudioInput::File(path) => Self::File(SoundFile::open(path, channels)?),
        })
    }

    /// Runs [`Self::open`] on a new thread, which sends the result once. Dropping the receiver discards it.
    pub fn open_in_background(input: AudioInput, channels: Vec<usize>) -> Receiver<Result<Self>> {
        let (sender, opened) = crossbeam_channel::bounded(1);
        std::thread::spawn(move || drop(sender.send(Self::open(&input, &channels))));
        opened
    }
}
