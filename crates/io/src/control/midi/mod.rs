//! MIDI to and from every port that the config asks for, those plugged in later too.

mod clients;
mod echo;
mod names;
mod ports;

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use clients::input_client;
use crossbeam_channel::{Receiver, Sender};
use names::named_ports;
use ports::Ports;

use afterimage_core::{
    command::Timed,
    config::MidiPorts,
    status::{Status, Topic},
};

const LONGEST_CLOSING: Duration = Duration::from_secs(1);
const QUEUED_BATCHES: usize = 16;

/// Messages for controllers, each with the name of the controller's input.
pub type Lamps = Vec<(Arc<str>, [u8; 3])>;

/// The way back to the controllers. Dropping it closes their ports.
pub struct Midi {
    lamps: Option<Sender<Lamps>>,
    closed: Receiver<()>,
}

pub fn port_names() -> Result<Vec<String>> {
    Ok(named_ports(&input_client()?).into_iter().map(|(name, _)| name).collect())
}

impl Midi {
    /// Sends on the messages of the `wanted` ports.
    pub fn open(wanted: MidiPorts, commands: Sender<Timed>, status: Status) -> Self {
        Self::open_after(None, wanted, commands, status)
    }

    /// Closes the ports, and then opens those that are now `wanted`, without waiting for either.
    pub fn choose(&mut self, wanted: MidiPorts, commands: Sender<Timed>, status: Status) {
        let before = std::mem::replace(self, Self { lamps: None, closed: crossbeam_channel::bounded(0).1 });
        *self = Self::open_after(Some(before), wanted, commands, status);
    }

    fn open_after(before: Option<Self>, wanted: MidiPorts, commands: Sender<Timed>, status: Status) -> Self {
        let ((sender, lamps), (done, closed)) =
            (crossbeam_channel::bounded(QUEUED_BATCHES), crossbeam_channel::bounded(0));
        if wanted == MidiPorts::Off {
            log::info!("MIDI: off");
            status.clear(Topic::Midi);
            std::thread::spawn(move || drop(before));
            return Self { lamps: None, closed };
        }
        std::thread::spawn(move || {
            drop(before);
            match Ports::new(wanted, commands, status.clone()) {
                Ok(ports) => ports.serve(&lamps),
                Err(error) => status.warn(Topic::Midi, format!("MIDI: {error}; the show plays without it")),
            }
            drop::<Sender<()>>(done);
        });
        Self { lamps: Some(sender), closed }
    }

    /// Sends what `lamps` gives, and calls it only if there is room.
    pub fn light(&self, lamps: impl FnOnce() -> Lamps) {
        if let Some(sender) = self.lamps.as_ref().filter(|sender| !sender.is_full()) {
            drop(Some(lamps()).filter(|lamps| !lamps.is_empty()).map(|lamps| sender.try_send(lamps)));
        }
    }
}

/// A JACK server stalls for a client that vanishes.
impl Drop for Midi {
    fn drop(&mut self) {
        self.lamps = None;
        let _ = self.closed.recv_timeout(LONGEST_CLOSING);
    }
}
