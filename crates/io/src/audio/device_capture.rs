//! The thread that captures from one audio input, and reopens that same input after it is lost.

use std::{sync::Weak, time::Duration};

use anyhow::{Context, Result};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};

use super::{
    BUFFERS_PER_SECOND, RingWriter, SampleRing, card, check_channels,
    inputs::{self, Device, InputBinding, InputDevice},
};
use crate::platform::pulse::RecordStream;
use afterimage_core::status::{InputKind, Status, Topic};

const RETRY_INTERVAL: Duration = Duration::from_secs(2);

/// Returns the name, channel count and rate of the input that `name` selects, or of the default input. Blocks while
/// drivers list their devices. Fails if there is no such input, or if it lacks one of the `channels`, counted from 0.
pub fn find_input(name: Option<&str>, channels: &[usize]) -> Result<String> {
    describe(&inputs::find(&inputs::all(), name)?, channels)
}

/// Fails if the input lacks one of the `channels`.
fn describe(InputDevice { name, device, .. }: &InputDevice, channels: &[usize]) -> Result<String> {
    let (count, rate) = match device {
        Device::Card(device) => card::configuration(device, name, channels)
            .map(|config| (config.channels().into(), config.sample_rate()))?,
        Device::Server(source) => (source.channels, source.rate),
    };
    check_channels(name, count, channels)?;
    Ok(format!("`{name}`, {count} channels at {rate} Hz"))
}

/// Captures from the input called `name`, or the default one, on a new thread that runs until `owner` is dropped.
pub fn start(name: Option<String>, channels: Vec<usize>, rings: Sender<SampleRing>, owner: Weak<()>, status: &Status) {
    let status = status.clone();
    let mut capture =
        DeviceCapture { name, channels, rings, owner, status, binding: None, loss_message: String::new() };
    // The thread is never joined: closing an unplugged card can hang.
    std::thread::spawn(move || {
        while capture.is_wanted() {
            let Err(error) = capture.run() else { return };
            if capture.is_wanted() {
                let cause = format!("{error:#}").trim_end_matches('.').to_owned();
                let fault = format!("Audio: {cause}. The show plays on in silence, and keeps trying.");
                capture.status.warn(Topic::Audio, fault);
                std::thread::sleep(RETRY_INTERVAL);
            }
        }
    });
}

struct DeviceCapture {
    name: Option<String>,
    channels: Vec<usize>,
    rings: Sender<SampleRing>,
    owner: Weak<()>,
    status: Status,
    /// The first input that was opened. No other is used, because the name or the default could later mean a
    /// microphone.
    binding: Option<InputBinding>,
    /// The error from when that input was last lost, which is repeated while it is missing.
    loss_message: String,
}

impl DeviceCapture {
    fn is_wanted(&self) -> bool {
        self.owner.strong_count() > 0
    }

    /// Opens the input, and captures until it fails or is no longer wanted.
    fn run(&mut self) -> Result<()> {
        let inputs = inputs::all();
        let input = match &self.binding {
            Some(binding) => binding.find_again(&inputs).with_context(|| self.loss_message.clone())?,
            None => inputs::find(&inputs, self.name.as_deref())?,
        };
        let (description, name) = (describe(&input, &self.channels)?, &input.name);
        let cannot_open = || format!("cannot open the audio input `{name}`");
        let report_opened = |capture: &mut Self| {
            capture.binding = InputBinding::new(&input, &inputs);
            if capture.is_wanted() {
                log::info!("Audio: listening to {description}");
                capture.status.clear(Topic::Audio);
                capture.status.note_input(InputKind::Sound, name);
            }
        };
        let outcome = match &input.device {
            Device::Card(device) => {
                let config = card::configuration(device, name, &self.channels)?;
                let (_stream, errors) =
                    card::start(device, &config, &self.channels, &self.rings).with_context(cannot_open)?;
                report_opened(self);
                self.watch_card(&errors)
            }
            Device::Server(source) => {
                let stream = RecordStream::start(source, BUFFERS_PER_SECOND).with_context(cannot_open)?;
                report_opened(self);
                self.read_server(stream)
            }
        };
        outcome.map_err(|cause| {
            self.loss_message = format!("the input was lost: `{name}` ({cause:#})");
            anyhow::Error::msg(self.loss_message.clone())
        })
    }

    fn watch_card(&self, errors: &Receiver<cpal::Error>) -> Result<()> {
        while self.is_wanted() {
            match errors.recv_timeout(RETRY_INTERVAL / 10) {
                Ok(error) => return Err(error.into()),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => anyhow::bail!("its stream has ended"),
            }
        }
        Ok(())
    }

    fn read_server(&self, mut stream: RecordStream) -> Result<()> {
        let mut ring = RingWriter::start(&self.rings, stream.rate, stream.channels, &self.channels);
        let mut samples = Vec::new();
        while self.is_wanted() {
            stream.read(&mut samples)?;
            ring.fill(&samples, f32::from);
        }
        Ok(())
    }
}
