//! `ClientPool`: connects to ports with midir clients that are reused, and never closed during a show.
//!
//! Each connection needs a client of its own. When one JACK client closes while another opens, JACK 2 can leave a
//! client that is never woken again, and that stalls every port on the server.

use anyhow::{Result, anyhow};
use midir::{MidiInput, MidiInputConnection, MidiInputPort, MidiOutput, MidiOutputConnection, MidiOutputPort};

use super::names::CLIENT_NAME;
use crate::platform::{prepare_midi, silence_alsa};

#[derive(Default)]
pub struct ClientPool {
    inputs: Vec<MidiInput>,
    outputs: Vec<MidiOutput>,
}

pub fn input_client() -> Result<MidiInput> {
    silence_alsa();
    prepare_midi();
    MidiInput::new(CLIENT_NAME).map_err(|error| anyhow!("there is no MIDI system ({error})"))
}

impl ClientPool {
    pub fn listen(
        &mut self,
        port: &MidiInputPort,
        on_message: impl FnMut(u64, &[u8], &mut ()) + Send + 'static,
    ) -> Result<MidiInputConnection<()>> {
        let client = self.inputs.pop().map_or_else(input_client, Ok)?;
        // midir may leave a client that has failed half connected, so that one is not kept.
        client.connect(port, "listening", on_message, ()).map_err(|error| anyhow!("{error}"))
    }

    pub fn send_to(&mut self, port: &MidiOutputPort) -> Result<MidiOutputConnection> {
        let client = self.outputs.pop().map_or_else(|| MidiOutput::new(CLIENT_NAME), Ok)?;
        client.connect(port, "feedback").map_err(|error| anyhow!("{error}"))
    }

    pub fn close_input(&mut self, connection: MidiInputConnection<()>) {
        self.inputs.push(connection.close().0);
    }

    pub fn close_output(&mut self, connection: MidiOutputConnection) {
        self.outputs.push(connection.close());
    }
}
