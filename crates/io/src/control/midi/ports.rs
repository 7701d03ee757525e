//! The thread that opens ports as they come, closes them as they go, and sends to them.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use midir::{MidiInput, MidiInputConnection, MidiInputPort, MidiOutput, MidiOutputConnection, MidiOutputPort};

use super::{
    Lamps,
    clients::{Clients, input_client},
    echo::Echoes,
    names::{self, CLIENT, named_ports},
};
use crate::platform::virtual_input;
use afterimage_core::{
    command::{Command, Timed},
    config::MidiPorts,
    status::{InputKind, Status, Topic},
    suggest::has_part,
};

/// midir gives no notice when a port comes or goes.
const POLL: Duration = Duration::from_millis(250);
/// For a port that is there, and does not open.
const RETRY: Duration = Duration::from_secs(2);
/// JACK makes a connection in a later cycle than it is asked for, and what is sent meanwhile is lost.
const SETTLING: Duration = Duration::from_millis(200);
const CLOCK_HIDES_AFTER: Duration = Duration::from_secs(2);

pub struct Ports {
    /// These two only list the ports.
    inputs: MidiInput,
    outputs: MidiOutput,
    wanted: MidiPorts,
    commands: Sender<Timed>,
    status: Status,
    open: HashMap<Arc<str>, Controller>,
    clients: Clients,
}

struct Controller {
    id: String,
    /// Or else when it last failed to open.
    input: Result<MidiInputConnection<()>, Instant>,
    output: Output,
    echoes: Echoes,
}

/// An output is opened only when there is something to send, since some systems give it to one program alone.
enum Output {
    Unused,
    Missing,
    /// With when it was last tried.
    Refused(Instant),
    /// With when it was opened, and the messages that wait.
    Settling(MidiOutputConnection, Instant, Vec<[u8; 3]>),
    Open(MidiOutputConnection),
}

impl Ports {
    pub fn new(wanted: MidiPorts, commands: Sender<Timed>, status: Status) -> Result<Self> {
        let (inputs, outputs) = (input_client()?, MidiOutput::new(CLIENT)?);
        Ok(Self { inputs, outputs, wanted, commands, status, open: HashMap::new(), clients: Clients::default() })
    }

    /// Returns when `lamps` closes.
    pub fn serve(mut self, lamps: &Receiver<Lamps>) {
        let forward = self.forward(CLIENT.into(), Echoes::default());
        let own = input_client().ok().and_then(|client| virtual_input(client, forward));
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
        for (name, Controller { input, output, .. }) in self.open.extract_if(is_gone).collect::<Vec<_>>() {
            if let Ok(input) = input {
                self.clients.close_input(input);
            }
            if let Output::Open(output) | Output::Settling(output, ..) = output {
                self.clients.close_output(output);
            }
            log::warn!("MIDI: `{name}` is gone");
            self.status.clear(Topic::MidiPort(name.to_string()));
            self.announce(name, false);
        }
        for (name, port) in ports {
            let name = Arc::<str>::from(name);
            let controller = match self.open.remove(&name) {
                Some(known) => self.tend(&name, &port, known),
                None => {
                    self.announce(name.clone(), true);
                    let echoes = Echoes::default();
                    Controller {
                        id: port.id(),
                        input: self.listen(&name, &port, &echoes),
                        output: Output::Unused,
                        echoes,
                    }
                }
            };
            self.open.insert(name, controller);
        }
    }

    /// Tries again what has failed, and sends what has waited.
    fn tend(&mut self, name: &Arc<str>, port: &MidiInputPort, mut controller: Controller) -> Controller {
        if controller.input.as_ref().is_err_and(|tried| tried.elapsed() >= RETRY) {
            controller.input = self.listen(name, port, &controller.echoes);
        }
        controller.output = match controller.output {
            Output::Missing if self.output_of(name).is_some() => {
                self.announce(name.clone(), true);
                Output::Unused
            }
            Output::Refused(tried) if tried.elapsed() >= RETRY => match self.open_output(name) {
                Ok(output) => {
                    self.announce(name.clone(), true);
                    output
                }
                Err(_) => Output::Refused(Instant::now()),
            },
            Output::Settling(connection, opened, waiting) if opened.elapsed() >= SETTLING => {
                self.transmit(connection, &controller.echoes, &waiting)
            }
            unchanged => unchanged,
        };
        controller
    }

    /// The engine then forgets what the controller's lights show.
    fn announce(&self, name: Arc<str>, present: bool) {
        // The channel closes only when the show ends.
        drop(self.commands.send((Instant::now(), Command::Port { name, present })));
    }

    fn listen(
        &mut self,
        name: &Arc<str>,
        port: &MidiInputPort,
        echoes: &Echoes,
    ) -> Result<MidiInputConnection<()>, Instant> {
        let forward = self.forward(name.clone(), echoes.clone());
        let input = self.clients.listen(port, forward);
        match &input {
            Ok(_) => {
                log::info!("MIDI: listening to `{name}`");
                self.status.clear(Topic::MidiPort(name.to_string()));
            }
            Err(error) => self.status.warn(
                Topic::MidiPort(name.to_string()),
                format!("MIDI: cannot open `{name}` ({error}); close the program that holds it. It is tried again."),
            ),
        }
        input.map_err(|_| Instant::now())
    }

    fn forward(&self, port: Arc<str>, echoes: Echoes) -> impl FnMut(u64, &[u8], &mut ()) + Send + use<> {
        let (commands, status, mut shown) = (self.commands.clone(), self.status.clone(), Instant::now());
        move |_, message, _| {
            let now = Instant::now();
            if let Some(command) = Command::midi(&port, message).filter(|_| !echoes.is_echo(message, now)) {
                // A clock would hide every other message.
                if message != [0xF8] || now - shown > CLOCK_HIDES_AFTER {
                    status.note_input(InputKind::Midi, &command);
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

    fn open_output(&mut self, input: &str) -> Result<Output> {
        let Some(port) = self.output_of(input) else { return Ok(Output::Missing) };
        Ok(Output::Settling(self.clients.send_to(&port)?, Instant::now(), Vec::new()))
    }

    fn send(&mut self, port: &str, message: [u8; 3]) {
        let Some((name, mut controller)) = self.open.remove_entry(port) else { return };
        if let Output::Unused = controller.output {
            controller.output = self.open_output(port).unwrap_or_else(|error| {
                log::warn!(
                    "MIDI: cannot send to `{port}` ({error}), so its lights stay as they are. It is tried again."
                );
                Output::Refused(Instant::now())
            });
        }
        match controller.output {
            Output::Open(connection) => controller.output = self.transmit(connection, &controller.echoes, &[message]),
            Output::Settling(_, _, ref mut waiting) => waiting.push(message),
            Output::Unused | Output::Missing | Output::Refused(_) => {}
        }
        self.open.insert(name, controller);
    }

    /// Gives the output as it is afterwards.
    fn transmit(&mut self, mut connection: MidiOutputConnection, echoes: &Echoes, messages: &[[u8; 3]]) -> Output {
        let mut send = |message: &[u8; 3]| {
            echoes.expect(*message, Instant::now());
            connection.send(message).is_ok()
        };
        if messages.iter().all(&mut send) {
            return Output::Open(connection);
        }
        self.clients.close_output(connection);
        Output::Missing
    }
}
