//! Captures from one input, and opens that same input again when it has been away.

use std::{sync::Weak, time::Duration};

use anyhow::{Context, Result};
use crossbeam_channel::{RecvTimeoutError, Sender};

use super::{
    BUFFERS_PER_SECOND, Ring, card, fill_ring,
    inputs::{self, Device, Input, Opened},
    start_ring, too_few_channels,
};
use crate::platform::pulse::Recording;
use afterimage_core::status::{InputKind, Status, Topic};

const RETRY: Duration = Duration::from_secs(2);

/// Describes the input that `start` would open.
pub fn find_input(name: Option<&str>, channels: &[usize]) -> Result<String> {
    summary(&inputs::find(&inputs::all(), name)?, channels)
}

/// Fails if the input lacks one of the `channels`.
fn summary(Input { name, device, .. }: &Input, channels: &[usize]) -> Result<String> {
    let (count, rate) = match device {
        Device::Card(device) => card::configuration(device, name, channels)
            .map(|config| (config.channels().into(), config.sample_rate()))?,
        Device::Server(source) => {
            too_few_channels(name, source.channels, channels).map_or(Ok((source.channels, source.rate)), Err)?
        }
    };
    Ok(format!("`{name}`, {count} channels at {rate} Hz"))
}

/// Captures from the input called `name`, or the default one, for as long as there is an `audio`.
pub fn start(name: Option<String>, channels: Vec<usize>, rings: Sender<Ring>, audio: Weak<()>, status: Status) {
    // The thread is never joined: closing a card that has gone can hang.
    std::thread::spawn(move || {
        let mut capture = Capture { name, channels, rings, audio, status, opened: None, loss: String::new() };
        while capture.is_wanted() {
            let Err(error) = capture.run() else { return };
            if capture.is_wanted() {
                let fault = format!("{error:#}");
                let fault =
                    format!("Audio: {}. The show plays on in silence, and keeps trying.", fault.trim_end_matches('.'));
                capture.status.warn(Topic::Audio, fault);
                std::thread::sleep(RETRY);
            }
        }
    });
}

struct Capture {
    name: Option<String>,
    channels: Vec<usize>,
    rings: Sender<Ring>,
    audio: Weak<()>,
    status: Status,
    /// Once an input has been opened, no other is: the name, or the default, could by then mean a microphone.
    opened: Option<Opened>,
    /// What was said when that input was last lost.
    loss: String,
}

impl Capture {
    fn is_wanted(&self) -> bool {
        self.audio.strong_count() > 0
    }

    /// Opens the input, and captures until it fails or is no longer wanted.
    fn run(&mut self) -> Result<()> {
        let inputs = inputs::all();
        let input = match &self.opened {
            Some(opened) => opened.find_again(&inputs).with_context(|| self.loss.clone())?,
            None => inputs::find(&inputs, self.name.as_deref())?,
        };
        let (summary, name) = (summary(&input, &self.channels)?, &input.name);
        let cannot_open = || format!("cannot open the audio input `{name}`");
        let begin = |capture: &mut Self| {
            capture.opened = Opened::new(&input, &inputs);
            if capture.is_wanted() {
                log::info!("Audio: listening to {summary}");
                capture.status.clear(Topic::Audio);
                capture.status.note_input(InputKind::Sound, name);
            }
        };
        let outcome = match &input.device {
            Device::Card(device) => {
                let config = card::configuration(device, name, &self.channels)?;
                let card = card::start(device, &config, &self.channels, &self.rings).with_context(cannot_open)?;
                begin(self);
                self.watch(&card)
            }
            Device::Server(source) => {
                let recording = Recording::start(source, BUFFERS_PER_SECOND).with_context(cannot_open)?;
                begin(self);
                self.copy(recording)
            }
        };
        outcome.map_err(|why| {
            self.loss = format!("the input was lost: `{name}` ({why:#})");
            anyhow::Error::msg(self.loss.clone())
        })
    }

    fn watch(&self, card: &card::Capture) -> Result<()> {
        while self.is_wanted() {
            match card.fault.recv_timeout(RETRY / 10) {
                Ok(error) => return Err(error.into()),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => anyhow::bail!("its stream has ended"),
            }
        }
        Ok(())
    }

    fn copy(&self, mut recording: Recording) -> Result<()> {
        let (mut ring, mut samples) = (start_ring(&self.rings, recording.rate), Vec::new());
        while self.is_wanted() {
            recording.read(&mut samples)?;
            fill_ring(&mut ring, &samples, recording.channels, &self.channels, f32::from);
        }
        Ok(())
    }
}
