//! MIDI input and feedback on every port that the config selects, including ports that are plugged in later.

mod echo;
mod names;
mod ports;

use std::time::Duration;

use anyhow::Result;
use crossbeam_channel::{Receiver, Sender};
use names::named_ports;
use ports::{PortSet, input_client};

use afterimage_core::{
    command::{MidiFeedback, TimedCommand},
    config::MidiPorts,
    status::{Status, Topic},
};

const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);
const QUEUED_BATCHES: usize = 16;

/// The handle of the MIDI thread. Dropping it closes the ports, and waits up to a second for that.
pub struct Midi {
    /// `None` while MIDI is off.
    feedback: Option<Sender<MidiFeedback>>,
    /// Disconnects when the thread has closed its ports.
    closed: Receiver<()>,
}

/// The names of the input ports, as mappings and the config match them. Fails if the system has no MIDI service.
pub fn port_names() -> Result<Vec<String>> {
    Ok(named_ports(&input_client()?).into_iter().map(|(name, _)| name).collect())
}

impl Midi {
    /// Starts a thread that forwards the `wanted` ports' messages to `commands`. It reports its faults to `status`.
    pub fn open(wanted: MidiPorts, commands: Sender<TimedCommand>, status: Status) -> Self {
        Self::open_after(None, wanted, commands, status)
    }

    /// Closes the ports, and then opens those that are `wanted`, without waiting for either.
    pub fn select_ports(&mut self, wanted: MidiPorts, commands: Sender<TimedCommand>, status: Status) {
        let before = std::mem::replace(self, Self { feedback: None, closed: crossbeam_channel::bounded(0).1 });
        *self = Self::open_after(Some(before), wanted, commands, status);
    }

    fn open_after(before: Option<Self>, wanted: MidiPorts, commands: Sender<TimedCommand>, status: Status) -> Self {
        let (sender, feedback) = crossbeam_channel::bounded(QUEUED_BATCHES);
        let (done, closed) = crossbeam_channel::bounded(0);
        if wanted == MidiPorts::Off {
            log::info!("MIDI: off");
            status.clear(Topic::Midi);
            std::thread::spawn(move || drop(before));
            return Self { feedback: None, closed };
        }
        std::thread::spawn(move || {
            drop(before);
            match PortSet::new(wanted, commands, status.clone()) {
                Ok(ports) => ports.serve(&feedback),
                Err(error) => status.warn(Topic::Midi, format!("MIDI: {error}; the show plays without it")),
            }
            drop::<Sender<()>>(done);
        });
        Self { feedback: Some(sender), closed }
    }

    /// Queues what `feedback` returns, without blocking. It is called only if the queue has room, so no message is
    /// lost.
    pub fn send_feedback(&self, feedback: impl FnOnce() -> MidiFeedback) {
        if let Some(sender) = self.feedback.as_ref().filter(|sender| !sender.is_full()) {
            let messages = feedback();
            if !messages.is_empty() {
                _ = sender.try_send(messages);
            }
        }
    }
}

/// A JACK server stalls if a client exits without closing.
impl Drop for Midi {
    fn drop(&mut self) {
        self.feedback = None;
        let _ = self.closed.recv_timeout(CLOSE_TIMEOUT);
    }
}
