//! config.yaml: the venue and the rig.

mod inputs;
mod keys;
mod output;
mod senders;
mod video;

use std::{
    net::SocketAddr,
    path::{Path, PathBuf},
};

use anyhow::Result;
use inputs::place;
pub use inputs::{AudioInput, Listen, MidiPorts};
pub use keys::schema;
pub use output::Window;
pub use senders::Senders;
pub use video::{CONTAINERS, Camera, Encoding, Record, Stream, container_of};

use crate::{
    asset::Video,
    diagnostic::Diagnostic,
    files::{Files, read_text, resolve},
    projection::Region,
    setlist::{GAIN, GATE, LATENCY, Mapping, OscMapping, Profile, Setlist, embedded_names},
    size::Size,
    yaml::{Document, Fields, Node, schema::Key},
};

const VERSION: u32 = 1;
/// The shipped file, which shows every key.
pub const EXAMPLE: &str = include_str!("../../../../config.yaml");
pub const FILE_NAME: &str = "config.yaml";

#[derive(Clone)]
pub struct Config {
    /// Where it was read from, what stood there, and the profiles that it names.
    pub path: Option<PathBuf>,
    pub text: Option<String>,
    pub files: Files,
    /// A config of just the keys that shape the picture. The others may hold secrets.
    pub for_replay: String,
    /// There is at least one.
    pub windows: Vec<Window>,
    pub flash_guard: bool,
    pub governor: bool,
    pub cameras: Vec<(String, Camera)>,
    pub record: Record,
    pub streams: Vec<Stream>,
    pub size: Option<Size>,
    pub osc: Listen,
    /// Unless it is named, the usual place is used if it is free.
    pub http: Option<Listen>,
    pub osc_send: Vec<SocketAddr>,
    /// How many times a second changes are sent.
    pub osc_rate: f64,
    pub osc_senders: Senders,
    pub osc_mappings: Vec<OscMapping>,
    pub audio: AudioInput,
    /// From 0. Empty means all.
    pub channels: Vec<usize>,
    pub gain: Option<f64>,
    pub gate: Option<f64>,
    pub latency: Option<f64>,
    pub midi_ports: MidiPorts,
    pub midi_mappings: Vec<Mapping>,
    /// Those that are named, which hold for any port.
    pub profiles: Vec<Profile>,
    /// Whether the embedded profiles hold for their controllers' ports unasked.
    pub finds_profiles: bool,
    /// Files, or the names of embedded setlists.
    pub setlists: Vec<PathBuf>,
    /// Folders of effects.
    pub shaders: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            path: None,
            text: None,
            files: Files::default(),
            for_replay: String::new(),
            windows: vec![Window::default()],
            flash_guard: true,
            governor: false,
            cameras: Vec::new(),
            record: Record::default(),
            streams: Vec::new(),
            size: None,
            osc: Listen(Some(([127, 0, 0, 1], 9000).into())),
            audio: AudioInput::Default,
            channels: Vec::new(),
            gain: None,
            gate: None,
            latency: None,
            http: None,
            osc_send: Vec::new(),
            osc_rate: 30.0,
            osc_senders: Senders::default(),
            osc_mappings: Vec::new(),
            profiles: Vec::new(),
            finds_profiles: true,
            setlists: Vec::new(),
            midi_ports: MidiPorts::All,
            midi_mappings: Vec::new(),
            shaders: Vec::new(),
            warnings: Vec::new(),
        }
    }
}

impl Config {
    /// Opens `path`, or else config.yaml in the working folder if there is one.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        match path.or(Some(Path::new(FILE_NAME)).filter(|path| path.exists())) {
            Some(path) => Self::parse(path, &read_text(path)?),
            None => Ok(Self::default()),
        }
    }

    /// Whether a YAML file is meant as a config rather than a setlist.
    pub fn is_meant(path: &Path, document: &Document) -> bool {
        let root = document.root();
        !root.has("scenes")
            && (keys::TOP[1..].iter().any(|key| root.has(key.name))
                || path.file_name().is_some_and(|name| name.to_string_lossy().contains("config")))
    }

    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        Self::parse_with(path, text, Files::default())
    }

    /// `files` serve before the disk does.
    pub fn parse_with(path: &Path, text: &str, files: Files) -> Result<Self> {
        let document = Document::parse(&path.display().to_string(), text)?;
        document.root().check_version(VERSION)?;
        let top = document.root().fields("a config", &keys::TOP)?;

        let (mut config, folder) = (
            Self { path: Some(path.into()), text: Some(text.into()), files, ..Self::default() },
            path.parent().unwrap_or(Path::new("")),
        );
        for node in top.entries("cameras")? {
            config.cameras.push((node.key().into(), Camera::read(&node)?));
        }
        config.record = top.optional("record", |node| Record::read(node, folder))?.unwrap_or_default();
        config.streams = top.one_or_more("streams").iter().map(Stream::read).collect::<Result<_>>()?;
        let mut for_replay =
            serde_yaml::Mapping::from_iter(["audio", "midi", "shaders"].into_iter().filter_map(|key| top.copy(key)));
        for node in top.one_or_more("shaders") {
            let shaders = resolve(folder, &node.text()?);
            if !shaders.is_dir() {
                node.warn(format!("there is no folder {}", shaders.display()));
            }
            config.shaders.push(shaders);
        }
        for node in top.one_or_more("setlists") {
            let (name, path) = node.text().map(|name| (name.clone(), resolve(folder, &name)))?;
            let is_embedded = !path.is_file() && embedded_names().contains(&name.as_str());
            if !is_embedded && !path.is_file() {
                node.warn(format!("there is no setlist {}", path.display()));
            }
            config.setlists.push(if is_embedded { name.into() } else { path });
        }

        if let Some(output) = section(&top, "output", &output::keys())? {
            config.windows = Window::read_all(&output)?;
            for_replay.insert("output".into(), Window::regions(&config.windows)?);
            config.flash_guard = output.optional("flash_guard", Node::switch)?.unwrap_or(true);
            config.governor = output.optional("governor", Node::switch)?.unwrap_or(false);
            config.size = output.optional("size", Node::parse)?;
        }
        if let Some(osc) = section(&top, "osc", &keys::OSC)? {
            config.osc = osc.optional("listen", Node::parse)?.unwrap_or(config.osc);
            for node in osc.one_or_more("send") {
                config.osc_send.push(
                    place(&node.text()?).ok_or_else(|| node.expected("places to send to, like \"127.0.0.1:9002\""))?,
                );
            }
            config.osc_rate = osc.optional("rate", |node| node.number_in(1.0..=120.0))?.unwrap_or(config.osc_rate);
            for node in osc.one_or_more("senders") {
                config
                    .osc_senders
                    .listed
                    .push(node.text()?.parse().map_err(|_| node.expected("IP addresses, like 192.168.1.20"))?);
            }
            for_replay.insert("osc".into(), serde_yaml::Mapping::from_iter(osc.copy("mappings")).into());
            config.osc_mappings =
                osc.items("mappings")?.iter().map(|node| OscMapping::read(node, None)).collect::<Result<_>>()?;
        }
        if let Some(http) = section(&top, "http", &keys::HTTP)? {
            config.http = http.optional("listen", Node::parse)?;
        }
        if let Some(audio) = section(&top, "audio", &keys::AUDIO)? {
            if let Some(input) = audio.optional("input", Node::text)? {
                config.audio = AudioInput::named(&input, folder);
            }
            for channel in audio.one_or_more("channels") {
                config.channels.push(channel.whole_in(1..=1024)? as usize - 1);
            }
            config.gain = audio.optional("gain", |node| node.number_in(GAIN.min..=GAIN.max))?;
            config.gate = audio.optional("gate", |node| node.number_in(GATE.min..=GATE.max))?;
            config.latency = audio.optional("latency", |node| node.number_in(LATENCY.min..=LATENCY.max))?;
        }
        if let Some(midi) = section(&top, "midi", &keys::MIDI)? {
            for node in midi.one_or_more("profile") {
                match node.text()?.as_str() {
                    "auto" => {}
                    "off" => config.finds_profiles = false,
                    _ => config.profiles.push(Profile::named(&node, folder, &mut config.files)?),
                }
            }
            if let Some(ports) = midi.get("ports") {
                config.midi_ports =
                    MidiPorts::named(ports.one_or_more().iter().map(Node::text).collect::<Result<_>>()?);
            }
            config.midi_mappings =
                midi.items("mappings")?.iter().map(|node| Mapping::read(node, None)).collect::<Result<_>>()?;
        }
        (config.for_replay, config.warnings) = (serde_yaml::to_string(&for_replay)?, document.warnings());
        Ok(config)
    }

    /// What errors call it.
    pub fn name(&self) -> String {
        self.path.as_deref().unwrap_or(FILE_NAME.as_ref()).display().to_string()
    }

    /// The regions that the flash guard judges beside the canvas. Nothing if it is off.
    pub fn guarded_regions(&self) -> Option<Vec<Region>> {
        self.flash_guard.then(|| self.windows.iter().map(|window| window.projection.region).collect())
    }

    /// What it says of `video`, if that is a camera.
    pub fn camera(&self, video: &Video) -> Option<&Camera> {
        let Video::Camera(name) = video else { return None };
        let named = self.cameras.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        named.or(self.cameras.first().filter(|_| name == "default")).map(|(_, camera)| camera)
    }

    /// Why each mapping is idle that reaches nothing in any of `setlists`, with its file and line.
    pub fn idle_mappings(&self, setlists: &[&Setlist]) -> Result<Vec<String>> {
        let document = Document::parse(&self.name(), self.text.as_deref().unwrap_or_default())?;
        let (top, mut idle) = (document.root().fields("a config", &keys::TOP)?, Vec::new());
        let midi = self.midi_mappings.iter().map(|mapping| first_fault(setlists, |setlist| mapping.check(setlist)));
        let osc = self.osc_mappings.iter().map(|mapping| first_fault(setlists, |setlist| mapping.check(setlist)));
        let mut faults = midi.chain(osc);
        for fields in [section(&top, "midi", &keys::MIDI)?, section(&top, "osc", &keys::OSC)?].into_iter().flatten() {
            for (node, fault) in fields.items("mappings")?.iter().zip(&mut faults) {
                idle.extend(fault.map(|why| node.error(format!("this mapping is idle: {why}")).to_string()));
            }
        }
        Ok(idle)
    }
}

/// Nothing if any of them passes.
fn first_fault(setlists: &[&Setlist], check: impl Fn(&Setlist) -> Result<(), Diagnostic>) -> Option<Diagnostic> {
    setlists.iter().map(|setlist| check(setlist).err()).collect::<Option<Vec<_>>>()?.into_iter().next()
}

fn section<'a>(top: &Fields<'a>, key: &str, keys: &[Key]) -> Result<Option<Fields<'a>>> {
    top.optional(key, |node| node.fields(&format!("`{key}`"), keys))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Config> {
        Config::parse(Path::new("venue/config.yaml"), text)
    }

    #[test]
    fn the_shipped_config_changes_nothing_and_its_commented_lines_are_valid() {
        let (config, usual) = (parse(EXAMPLE).unwrap(), Config::default());
        assert_eq!(
            (config.osc, config.audio, config.size, config.midi_ports),
            (usual.osc, usual.audio, None, usual.midi_ports)
        );
        let uncomment = |line: &str| match line.strip_prefix("  # ") {
            Some(setting) if !setting.starts_with(char::is_uppercase) => format!("  {setting}\n"),
            _ => format!("{line}\n"),
        };
        let full = parse(&EXAMPLE.lines().map(uncomment).collect::<String>()).unwrap();
        assert_eq!((full.size, full.channels, full.midi_mappings.len()), (Some(Size::FULL_HD), vec![2, 3], 3));
    }

    #[test]
    fn channels_count_from_one_and_files_lie_beside_the_config() {
        let config = parse("audio: { input: set.mp3, channels: [3, 4], gain: 6 }\nosc: { listen: off }").unwrap();
        assert_eq!(config.audio, AudioInput::File("venue/set.mp3".into()));
        assert_eq!((config.channels, config.gain, config.osc), (vec![2, 3], Some(6.0), Listen(None)));
    }

    #[test]
    fn a_journal_is_given_the_windows_regions_and_not_their_monitors() {
        let text = "output: { monitor: Epson, windows: [{ region: [0.1, 0, 0.3333333, 1] }, { rotate: 90 }] }";
        let config = parse(text).unwrap();
        assert_eq!(parse(&config.for_replay).unwrap().guarded_regions(), config.guarded_regions());
        assert!(
            config.guarded_regions().unwrap()[1] == [0.1, 0.0, 0.3333333, 1.0] && !config.for_replay.contains("Epson")
        );
    }

    #[test]
    fn a_mistake_has_its_line_and_remedy() {
        let error = parse("version: 1\noutput:\n  fulscreen: true\n").err().unwrap().to_string();
        assert_eq!(error, "venue/config.yaml:3: `output` has no `fulscreen`; did you mean `fullscreen`?");
    }
}
