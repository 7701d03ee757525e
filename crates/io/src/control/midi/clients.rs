//! Connections to ports, on midir clients that are used again and never closed during a show.
//!
//! Each connection needs a client of its own. When one JACK client closes while another opens, JACK 2 can leave a client
//! that is never woken again, and that stalls every port on the server.

use anyhow::{Result, anyhow};
use midir::{MidiInput, MidiInputConnection, MidiInputPort, MidiOutput, MidiOutputConnection, MidiOutputPort};

use super::names::CLIENT;
use crate::platform::{prepare_midi, quiet_drivers};

#[derive(Default)]
pub struct Clients {
    inputs: Vec<MidiInput>,
    outputs: Vec<MidiOutput>,
}

pub fn input_client() -> Result<MidiInput> {
    quiet_drivers();
    prepare_midi();
    MidiInput::new(CLIENT).map_err(|error| anyhow!("there is no MIDI system ({error})"))
}

impl Clients {
    pub fn listen(
        &mut self,
        port: &MidiInputPort,
        hear: impl FnMut(u64, &[u8], &mut ()) + Send + 'static,
    ) -> Result<MidiInputConnection<()>> {
        let client = self.inputs.pop().map_or_else(input_client, Ok)?;
        // midir may leave a client that has failed half connected, so that one is not kept.
        client.connect(port, "listening", hear, ()).map_err(|error| anyhow!("{error}"))
    }

    pub fn send_to(&mut self, port: &MidiOutputPort) -> Result<MidiOutputConnection> {
        let client = self.outputs.pop().map_or_else(|| MidiOutput::new(CLIENT), Ok)?;
        client.connect(port, "feedback").map_err(|error| anyhow!("{error}"))
    }

    pub fn close_input(&mut self, connection: MidiInputConnection<()>) {
        self.inputs.push(connection.close().0);
    }

    pub fn close_output(&mut self, connection: MidiOutputConnection) {
        self.outputs.push(connection.close());
    }
}
