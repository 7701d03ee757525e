//! Port names that stay the same when a controller is plugged in again, and the output that belongs to an input.

use midir::MidiIO;

pub const CLIENT_NAME: &str = "Afterimage";

/// Every port but our own. The second of two with the same name ends in ` #2`.
pub fn named_ports<System: MidiIO>(system: &System) -> Vec<(String, System::Port)> {
    let with_name = |port| Some((stable_name(&system.port_name(&port).ok()?).to_owned(), port));
    let mut seen = Vec::new();
    let number = |(name, port): (String, _)| {
        seen.push(name.clone());
        match seen.iter().filter(|other| **other == name).count() {
            1 => (name, port),
            nth => (format!("{name} #{nth}"), port),
        }
    };
    system.ports().into_iter().filter_map(with_name).filter(|(name, _)| !is_ours(name)).map(number).collect()
}

/// ALSA and JACK put the client before a colon, and JACK numbers a second client. A port that a user named after the
/// program is not ours.
fn is_ours(name: &str) -> bool {
    name == CLIENT_NAME || name.split_once(':').is_some_and(|(client, _)| client.starts_with(CLIENT_NAME))
}

/// ALSA ends a name with numbers, like ` 24:0`, that depend on what else is plugged in.
fn stable_name(name: &str) -> &str {
    let is_numbers = |end: &str| {
        end.split_once(':').is_some_and(|(client, port)| [client, port].iter().all(|part| part.parse::<u8>().is_ok()))
    };
    name.rsplit_once(' ').filter(|(_, end)| is_numbers(end)).map_or(name, |(name, _)| name)
}

/// The index of the output with the same name apart from words like `in` and `out`, or else of the only one whose name
/// starts with the same word.
pub fn matching_output(input: &str, outputs: &[String]) -> Option<usize> {
    let directions = ["input", "output", "capture", "playback", "in", "out"];
    let undirected = |name: &str| directions.iter().fold(name.to_lowercase(), |name, word| name.replace(word, ""));
    let first_word = |name: &str| name.split([' ', ':']).next().unwrap_or_default().to_lowercase();
    // `MIDI`, `USB` or `APC` may begin the name of any other device.
    let alike = |output: &usize| first_word(input).len() > 6 && first_word(&outputs[*output]) == first_word(input);
    let only = || Some((0..outputs.len()).filter(alike).collect::<Vec<_>>()).filter(|alike| alike.len() == 1)?.pop();
    outputs.iter().position(|output| undirected(output) == undirected(input)).or_else(only)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_leaves_out_alsas_client_and_port_numbers() {
        assert_eq!(stable_name("MIDI Mix:MIDI Mix MIDI 1 24:0"), "MIDI Mix:MIDI Mix MIDI 1");
        assert_eq!(stable_name("system:midi_capture_1"), "system:midi_capture_1");
    }

    #[test]
    fn each_system_pairs_its_ports() {
        let outputs =
            ["MIDI Thru", "MIDIOUT2 (APC mini mk2)", "nanoKONTROL2 CTRL", "system:midi_playback_2", "MIDI Mix"]
                .map(String::from);
        let inputs = [
            "MIDI Mix",
            "MIDIIN2 (APC mini mk2)",
            "nanoKONTROL2 SLIDER/KNOB",
            "system:midi_capture_2",
            "MIDI Keys",
            "system:midi_capture_1",
        ];
        let paired = inputs.map(|input| matching_output(input, &outputs));
        assert_eq!(paired, [Some(4), Some(1), Some(2), Some(3), None, None]);
    }
}
