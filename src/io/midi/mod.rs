//! MIDI to and from every port that the config asks for, those plugged in later too.

mod echo;
mod names;

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use echo::Echoes;
use midir::{MidiInput, MidiInputConnection, MidiInputPort, MidiOutput, MidiOutputConnection, MidiOutputPort};
use names::{CLIENT, named_ports};

use super::platform::{prepare_midi, quiet_drivers, virtual_input};
use crate::{
    board::{self, Input},
    command::{Command, Timed},
    config::MidiPorts,
    suggest::has_part,
};

/// midir gives no notice when a port comes or goes.
const POLL: Duration = Duration::from_millis(250);
const LONGEST_CLOSING: Duration = Duration::from_secs(1);
const CLOCK_HIDES_AFTER: Duration = Duration::from_secs(2);
const QUEUED_BATCHES: usize = 16;

/// Messages for controllers, each with the name of the controller's input.
pub type Lamps = Vec<(Arc<str>, [u8; 3])>;

/// The way back to the controllers. Dropping it closes their ports.
pub struct Midi {
    lamps: Option<Sender<Lamps>>,
    closed: Receiver<()>,
}

struct Ports {
    inputs: MidiInput,
    outputs: MidiOutput,
    wanted: MidiPorts,
    commands: Sender<Timed>,
    open: HashMap<Arc<str>, Controller>,
}

struct Controller {
    id: String,
    /// One that failed to open stays, so that it is reported once.
    _input: Option<MidiInputConnection<()>>,
    output: Output,
    echoes: Echoes,
}

/// An output is opened only when there is something to send, since some systems give it to one program alone.
enum Output {
    Unused,
    Missing,
    Refused,
    Open(MidiOutputConnection),
}

fn system() -> Result<MidiInput> {
    quiet_drivers();
    prepare_midi();
    MidiInput::new(CLIENT).map_err(|error| anyhow!("there is no MIDI system ({error})"))
}

pub fn port_names() -> Result<Vec<String>> {
    Ok(named_ports(&system()?).into_iter().map(|(name, _)| name).collect())
}

impl Midi {
    /// Sends on the messages of the `wanted` ports.
    pub fn open(wanted: MidiPorts, commands: Sender<Timed>) -> Self {
        Self::open_after(None, wanted, commands)
    }

    /// Closes the ports, and then opens those that are now `wanted`, without waiting for either.
    pub fn choose(&mut self, wanted: MidiPorts, commands: Sender<Timed>) {
        let before = std::mem::replace(self, Self { lamps: None, closed: crossbeam_channel::bounded(0).1 });
        *self = Self::open_after(Some(before), wanted, commands);
    }

    fn open_after(before: Option<Self>, wanted: MidiPorts, commands: Sender<Timed>) -> Self {
        let ((sender, lamps), (done, closed)) =
            (crossbeam_channel::bounded(QUEUED_BATCHES), crossbeam_channel::bounded(0));
        if wanted == MidiPorts::Off {
            log::info!("MIDI: off");
            board::clear("MIDI");
            std::thread::spawn(move || drop(before));
            return Self { lamps: None, closed };
        }
        std::thread::spawn(move || {
            drop(before);
            match system().and_then(|inputs| Ok((inputs, MidiOutput::new(CLIENT)?))) {
                Ok((inputs, outputs)) => {
                    Ports { inputs, outputs, wanted, commands, open: HashMap::new() }.serve(&lamps)
                }
                Err(error) => {
                    board::raise("MIDI", log::Level::Warn, format!("MIDI: {error}; the show plays without it"))
                }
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

impl Ports {
    fn serve(mut self, lamps: &Receiver<Lamps>) {
        let own =
            system().ok().and_then(|system| virtual_input(system, self.forward(CLIENT.into(), Echoes::default())));
        if own.is_some() {
            log::info!("MIDI: other programs can play into the port `{CLIENT}`");
        }
        self.poll();
        if self.open.is_empty() {
            let matching = if self.wanted == MidiPorts::All { "" } else { "matching " };
            log::info!("MIDI: no {matching}port yet; `afterimage devices` lists them");
        }
        let mut polled = Instant::now();
        loop {
            match lamps.recv_deadline(polled + POLL) {
                Ok(batch) => batch.into_iter().for_each(|(port, message)| self.send(&port, message)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            if polled.elapsed() >= POLL {
                self.poll();
                polled = Instant::now();
            }
        }
    }

    fn poll(&mut self) {
        let is_wanted = |name: &str| match &self.wanted {
            MidiPorts::Named(parts) => parts.iter().any(|part| has_part(name, part)),
            MidiPorts::All | MidiPorts::Off => true,
        };
        let ports: Vec<_> = named_ports(&self.inputs).into_iter().filter(|(name, _)| is_wanted(name)).collect();
        let is_gone = |name: &Arc<str>, open: &mut Controller| {
            !ports.iter().any(|(other, port)| **name == **other && port.id() == open.id)
        };
        for (name, _) in self.open.extract_if(is_gone).collect::<Vec<_>>() {
            log::warn!("MIDI: `{name}` is gone");
            board::clear(&name);
            self.announce(name, false);
        }
        for (name, port) in ports {
            let name = Arc::<str>::from(name);
            match self.open.get(&name).map(|open| &open.output) {
                None => self.connect(name, &port),
                Some(Output::Missing) if self.output_of(&name).is_some() => {
                    self.open.entry(name.clone()).and_modify(|open| open.output = Output::Unused);
                    self.announce(name, true);
                }
                Some(_) => {}
            }
        }
    }

    /// The engine then forgets what the controller's lights show.
    fn announce(&self, name: Arc<str>, present: bool) {
        // The channel closes only when the show ends.
        drop(self.commands.send((Instant::now(), Command::Port { name, present })));
    }

    fn connect(&mut self, name: Arc<str>, port: &MidiInputPort) {
        self.announce(name.clone(), true);
        let echoes = Echoes::default();
        let forward = self.forward(name.clone(), echoes.clone());
        let input = system()
            .and_then(|system| system.connect(port, "listening", forward, ()).map_err(|error| anyhow!("{error}")));
        match &input {
            Ok(_) => log::info!("MIDI: listening to `{name}`"),
            Err(error) => board::raise(
                &name,
                log::Level::Warn,
                format!("MIDI: cannot open `{name}` ({error}); close the program that holds it, and plug it in again"),
            ),
        }
        self.open.insert(name, Controller { id: port.id(), _input: input.ok(), output: Output::Unused, echoes });
    }

    fn forward(&self, port: Arc<str>, echoes: Echoes) -> impl FnMut(u64, &[u8], &mut ()) + Send + use<> {
        let (commands, mut shown) = (self.commands.clone(), Instant::now());
        move |_, message, _| {
            let now = Instant::now();
            if let Some(command) = Command::midi(&port, message).filter(|_| !echoes.is_echo(message, now)) {
                // A clock would hide every other message.
                if message != [0xF8] || now - shown > CLOCK_HIDES_AFTER {
                    board::heard(Input::Midi, &command);
                    shown = now;
                }
                drop(commands.send((now, command)));
            }
        }
    }

    fn output_of(&self, input: &str) -> Option<MidiOutputPort> {
        let (names, mut ports): (Vec<_>, Vec<_>) = named_ports(&self.outputs).into_iter().unzip();
        Some(ports.swap_remove(names::partner(input, &names)?))
    }

    fn open_output(&self, input: &str) -> Output {
        let Some(port) = self.output_of(input) else { return Output::Missing };
        let connect = || MidiOutput::new(CLIENT)?.connect(&port, "feedback").map_err(|error| anyhow!("{error}"));
        connect().map(Output::Open).unwrap_or_else(|error| {
            log::warn!("MIDI: cannot send to `{input}` ({error}), so its lights stay as they are");
            Output::Refused
        })
    }

    fn send(&mut self, port: &str, message: [u8; 3]) {
        let is_unused = self.open.get(port).is_some_and(|open| matches!(open.output, Output::Unused));
        let opened = is_unused.then(|| self.open_output(port));
        let Some(Controller { output, echoes, .. }) = self.open.get_mut(port) else { return };
        opened.into_iter().for_each(|opened| *output = opened);
        if let Output::Open(connection) = output {
            echoes.expect(message, Instant::now());
            if connection.send(&message).is_err() {
                *output = Output::Missing;
            }
        }
    }
}
