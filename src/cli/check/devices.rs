//! `check --devices`: compares the devices that a show names with those that are plugged in.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use crate::live;
use afterimage_core::{
    asset::VideoLocation,
    config::{AudioInput, Config, MidiPorts},
    setlist::Setlist,
    suggest::{has_part, remedy},
};
use afterimage_io::{audio, control::midi, video};

/// For each device, what was found or why nothing was.
pub fn check(config: &Config, setlists: &[Arc<Setlist>]) -> Vec<Result<String>> {
    let monitors = live::find_monitors(config.windows.iter().map(|window| window.monitor.as_deref()));
    let mut found: Vec<_> = monitors.into_iter().map(|monitor| ("monitor".into(), monitor)).collect();
    match &config.audio {
        AudioInput::Default => found.push(("sound".into(), audio::find_input(None, &config.channels))),
        AudioInput::Device(name) => found.push(("sound".into(), audio::find_input(Some(name), &config.channels))),
        AudioInput::Off | AudioInput::File(_) => {}
    }
    found.extend(find_midi_ports(&config.midi_ports).into_iter().map(|port| ("MIDI".into(), port)));

    let named = config.cameras.iter().map(|(name, _)| VideoLocation::Camera(name.clone()));
    let stages = setlists.iter().flat_map(|setlist| &setlist.scenes).flat_map(|scene| &scene.stages);
    for video in named.chain(stages.flat_map(|stage| stage.videos().map(|(_, video)| video.clone()))) {
        let name = video::Feed::name(&video);
        if found.iter().all(|(known, _)| *known != name) {
            found.push((name, video::Feed::probe_size(&video, config.camera(&video)).map(|size| size.to_string())));
        }
    }
    for stream in &config.streams {
        found.push((video::Feed::name(&VideoLocation::Stream(stream.to.clone())), video::check_stream(stream)));
    }
    let line = |(what, outcome): (String, Result<String>)| Ok(format!("{what}: {}", outcome.context(what.clone())?));
    found.into_iter().map(line).collect()
}

fn find_midi_ports(wanted: &MidiPorts) -> Vec<Result<String>> {
    let listed = |ports: Vec<String>| if ports.is_empty() { "no port".into() } else { ports.join(", ") };
    let matching = |part: &String| {
        let (matching, others): (Vec<_>, _) = midi::port_names()?.into_iter().partition(|port| has_part(port, part));
        ensure!(!matching.is_empty(), "there is no port `{part}`; {}", remedy(part, others));
        Ok(listed(matching))
    };
    match wanted {
        MidiPorts::Off => Vec::new(),
        MidiPorts::All => vec![Ok(listed(midi::port_names().unwrap_or_default()))],
        MidiPorts::Named(parts) => parts.iter().map(matching).collect(),
    }
}
