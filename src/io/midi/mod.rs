//! MIDI input from every port that the config asks for.

use std::{collections::HashMap, time::Duration};

use anyhow::{Result, anyhow};
use crossbeam_channel::Sender;
use midir::{MidiInput, MidiInputConnection, MidiInputPort};

use super::platform::quiet_drivers;
use crate::{command::Command, config::MidiPorts};

const CLIENT: &str = "Afterimage";
/// midir gives no notice when a port comes or goes.
const POLL: Duration = Duration::from_secs(1);

fn system() -> Result<MidiInput> {
    quiet_drivers();
    MidiInput::new(CLIENT).map_err(|error| anyhow!("there is no MIDI system ({error})"))
}

fn named_ports(system: &MidiInput) -> Vec<(String, MidiInputPort)> {
    system.ports().into_iter().filter_map(|port| Some((system.port_name(&port).ok()?, port))).collect()
}

pub fn port_names() -> Result<Vec<String>> {
    Ok(named_ports(&system()?).into_iter().map(|(name, _)| name).collect())
}

/// Sends on the messages of the `wanted` ports, those plugged in later too.
pub fn listen(wanted: MidiPorts, commands: Sender<Command>) {
    if wanted == MidiPorts::Off {
        return log::info!("MIDI: off");
    }
    std::thread::spawn(move || match system() {
        Ok(system) => follow(&system, &wanted, &commands),
        Err(error) => log::warn!("MIDI: {error}; the show plays without it"),
    });
}

fn follow(system: &MidiInput, wanted: &MidiPorts, commands: &Sender<Command>) {
    let is_wanted = |name: &str| match wanted {
        MidiPorts::Named(parts) => parts.iter().any(|part| name.to_lowercase().contains(&part.to_lowercase())),
        MidiPorts::All | MidiPorts::Off => true,
    };
    // By id. A port that failed to open stays here, so that it is reported once.
    let mut open = HashMap::new();
    for round in 0u64.. {
        let ports: Vec<_> = named_ports(system).into_iter().filter(|(name, _)| is_wanted(name)).collect();
        if round == 0 && ports.is_empty() {
            log::info!(
                "MIDI: no {}port yet; `afterimage devices` lists them",
                if *wanted == MidiPorts::All { "" } else { "matching " }
            );
        }
        for (_, (name, _)) in open.extract_if(|id, _| ports.iter().all(|(_, port)| port.id() != *id)) {
            log::warn!("MIDI: `{name}` is gone");
        }
        for (name, port) in ports {
            open.entry(port.id()).or_insert_with(|| {
                let connection = connect(&port, commands.clone());
                match &connection {
                    Ok(_) => log::info!("MIDI: listening to `{name}`"),
                    Err(error) => log::warn!(
                        "MIDI: cannot open `{name}` ({error}); close the program that holds it, and plug it in again"
                    ),
                }
                (name, connection)
            });
        }
        std::thread::sleep(POLL);
    }
}

fn connect(port: &MidiInputPort, commands: Sender<Command>) -> Result<MidiInputConnection<()>> {
    // The channel closes only when the show ends.
    let forward =
        move |_, message: &[u8], _: &mut ()| drop(Command::midi(message).map(|command| commands.send(command)));
    system()?.connect(port, "in", forward, ()).map_err(|error| anyhow!("{error}"))
}
