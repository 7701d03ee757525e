//! Loads a setlist.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Result, bail};

use super::{
    Fade, Follows, Mapping, OscMapping, Profile, Scene, Setlist, Timing, address, embedded_names, embedded_text,
    globals, modulation, modulation_reader, scene, signal, stage::Sources, timing,
};
use crate::{
    command::ENVELOPES,
    files::{Files, read_text},
    param::{Kind, Param},
    yaml::{
        Document, Node, read_all,
        schema::{self as takes, Key, key},
    },
};

const VERSION: u32 = 1;
pub const KEYS: [Key; 15] = [
    takes::VERSION,
    key("name", "What the window and the page call the setlist.", takes::text),
    key("tick_rate", "Ticks a second. It changes smoothness, and not speed.", takes::number),
    key("bpm", "The tempo, or what gives it.", timing::bpm_schema),
    key("signals", "Signals of your own, by name.", || takes::entries(signal::schema())),
    key("scenes", "In the order in which they are played.", || takes::list(takes::defined("scene"))),
    modulation::KEY,
    key("midi", "What MIDI controls do.", || takes::list(takes::defined("midi"))),
    key("osc", "What OSC controls do.", || takes::list(takes::defined("osc"))),
    key("post", "Stages that follow every scene's.", || takes::defined("chain")),
    timing::FADE,
    timing::HOLD,
    key("quantise", "What a change of scene waits for.", || takes::names(timing::QUANTA)),
    key("autopilot", "Whether scenes change by themselves after their `hold`.", takes::switch),
    key("profile", "A controller's profile, embedded or a file.", || takes::text_like(Profile::embedded_names())),
];
const MAX_SCENES: usize = 2000;

impl Setlist {
    /// Opens a file or, if there is none of that name, an embedded setlist.
    pub fn open(path: &Path, shaders: &[PathBuf]) -> Result<Self> {
        let name = path.display().to_string();
        if !path.is_file()
            && let Some(text) = embedded_text(&name)
        {
            return Ok(Self { is_embedded: true, ..Self::parse(&name, text, Path::new(""), shaders)? });
        }
        if !path.exists() {
            bail!(
                "{name}: there is no such file; name a setlist file, or one of the embedded {}",
                embedded_names().join(", ")
            );
        }
        Self::parse_at(&name, &read_text(path)?, shaders, &mut Files::default())
    }

    /// Another version of the same setlist. `files` are as for `parse_at`.
    pub fn with_text(&self, text: &str, shaders: &[PathBuf], files: &mut Files) -> Result<Self> {
        Ok(Self { is_embedded: self.is_embedded, ..Self::parse_at(&self.file, text, shaders, files)? })
    }

    /// `file` is what errors call the text, and paths in it are relative to `folder` or lie in one of `shaders`.
    pub fn parse(file: &str, text: &str, folder: &Path, shaders: &[PathBuf]) -> Result<Self> {
        Self::read(file, text, folder, &mut Sources::new(folder, shaders, Files::default()))
    }

    /// As `parse`, for the file at the path `file`. `files` serve before the disk does, and come to hold all that was
    /// asked for, even after an error.
    pub fn parse_at(file: &str, text: &str, shaders: &[PathBuf], files: &mut Files) -> Result<Self> {
        let folder = Path::new(file).parent().unwrap_or(Path::new(""));
        let mut sources = Sources::new(folder, shaders, std::mem::take(files));
        let setlist = Self::read(file, text, folder, &mut sources);
        *files = sources.assets.files;
        setlist
    }

    fn read(file: &str, text: &str, folder: &Path, sources: &mut Sources) -> Result<Self> {
        let document = Document::parse(file, text)?;
        document.root().check_version(VERSION)?;
        let top = document.root().fields("a setlist", &KEYS)?;
        let master = scene::master(&top, sources)?;
        let scene_nodes = top.required("scenes")?.items()?;
        if let Some(node) = scene_nodes.get(MAX_SCENES) {
            return Err(node.error(format!("a setlist has at most {MAX_SCENES} scenes; split it into several")));
        }
        top.optional("fade", Fade::read)?;
        let scenes = read_all(&scene_nodes, |node| Scene::read(node, &top, &master, sources))?;
        if scenes.is_empty() {
            return Err(top.required("scenes")?.error("there are no scenes; add one, starting with `- name: first`"));
        }
        for (index, (scene, node)) in scenes.iter().zip(&scene_nodes).enumerate() {
            if scenes[..index].iter().any(|earlier| earlier.name == scene.name) {
                return Err(node.error(format!("there are two scenes called `{}`; rename one", scene.name)));
            }
        }

        let timing = Timing::read(&top, scenes.iter().any(|scene| scene.hold.is_some()))?;
        let signals = signal::read_all(&top.entries("signals")?)?;
        let mut globals = globals::declare(&timing, &scenes);
        for signal in signals.iter().filter(|signal| matches!(signal.follows, Follows::Envelope { .. })) {
            let trigger = Param::new(format!("{ENVELOPES}{}", signal.name), Kind::Trigger { remember: 0 }, 0.0);
            globals.push(Arc::new(trigger.with_help("Fires the envelope, and at 0 lets it go.")));
        }
        let mut setlist = Self {
            name: top.optional("name", Node::text)?.unwrap_or_else(|| file.into()),
            tick_rate: top.optional("tick_rate", |node| node.number_in(1.0..=1000.0))?.unwrap_or(60.0),
            file: file.into(),
            is_embedded: false,
            text: text.into(),
            timing,
            signals,
            addresses: address::of_globals(&globals),
            scenes,
            globals,
            midi: Vec::new(),
            osc: Vec::new(),
            profile: top
                .optional("profile", |node| Profile::named(node, folder, &mut sources.assets.files))?
                .unwrap_or_default(),
            files: sources.assets.files.clone(),
            warnings: Vec::new(),
        };
        modulation_reader::read_all(&mut setlist, &top.items("modulate")?, &scene_nodes)?;
        setlist.midi = read_all(&top.items("midi")?, |node| Mapping::read(node, Some(&setlist)))?;
        setlist.osc = read_all(&top.items("osc")?, |node| OscMapping::read(node, Some(&setlist)))?;
        setlist.warnings = document.warnings();
        Ok(setlist)
    }
}
