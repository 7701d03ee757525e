//! Loads a setlist: the top-level keys, and the order in which its parts are read.
//!
//! Loading blocks on the disk. An error is a `Diagnostic`, or a list of them that `Diagnostic::all_in` takes apart.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{
    Fade, ParamRef, Profile, Scene, Setlist, Stage, Timing, embedded_names, embedded_text, globals, modulation,
    modulation_reader, scene, signal, stage::StageLoader, timing,
};
use crate::{
    control::Mapping,
    diagnostic::Diagnostic,
    files::{Files, read_text},
    yaml::{
        Document, Fields, Node, read_all,
        schema::{self, Key, key},
    },
};

const VERSION: u32 = 1;
pub const KEYS: [Key; 15] = [
    schema::VERSION,
    key("name", "What the window and the page call the setlist.", schema::text),
    key("tick_rate", "Ticks a second. It changes smoothness, and not speed.", schema::number),
    key("bpm", "The tempo, or what gives it.", timing::bpm_schema),
    key("signals", "Signals of your own, by name.", || schema::entries(signal::schema())),
    key("scenes", "In the order in which they are played.", || schema::list(schema::defined("scene"))),
    modulation::KEY,
    key("midi", "What MIDI controls do.", || schema::list(schema::defined("midi"))),
    key("osc", "What OSC controls do.", || schema::list(schema::defined("osc"))),
    key("post", "Stages that follow every scene's.", || schema::defined("chain")),
    timing::FADE,
    timing::HOLD,
    key("quantise", "What a change of scene waits for.", || schema::names(timing::QUANTISE_NAMES)),
    key("autopilot", "Whether scenes change by themselves after their `hold`.", schema::switch),
    key("profile", "A controller's profile, embedded or a file.", || schema::text_like(Profile::embedded_names())),
];
const MAX_SCENES: usize = 2000;

impl Setlist {
    /// Loads the file at `path` or, if there is none, the embedded setlist of that name. `shaders` are the config's
    /// folders of effects.
    pub fn open(path: &Path, shaders: &[PathBuf]) -> Result<Self> {
        let name = path.display().to_string();
        if !path.is_file()
            && let Some(text) = embedded_text(&name)
        {
            return Ok(Self { is_embedded: true, ..Self::parse(&name, text, Path::new(""), shaders)? });
        }
        if !path.exists() {
            let remedy = format!("name a setlist file, or one of the embedded {}", embedded_names().join(", "));
            return Err(Diagnostic::new("there is no such file").in_file(name).with_remedy(remedy).into());
        }
        Self::parse_at(&name, &read_text(path)?, shaders, &mut Files::default())
    }

    /// Loads `text` as a new version of this setlist. `files` are as for [`Self::parse_at`].
    pub fn with_text(&self, text: &str, shaders: &[PathBuf], files: &mut Files) -> Result<Self> {
        Ok(Self { is_embedded: self.is_embedded, ..Self::parse_at(&self.file, text, shaders, files)? })
    }

    /// Loads `text`, which errors call `file`. Paths in it are relative to `folder`, and effects may also lie in `shaders`.
    pub fn parse(file: &str, text: &str, folder: &Path, shaders: &[PathBuf]) -> Result<Self> {
        read(file, text, folder, &mut StageLoader::new(folder, shaders, Files::default()))
    }

    /// Loads `text` as the file at the path `file`. What `files` holds is used in place of the disk. Afterwards it also
    /// holds every file that was asked for, even after an error, so that the caller can watch them.
    pub fn parse_at(file: &str, text: &str, shaders: &[PathBuf], files: &mut Files) -> Result<Self> {
        let folder = Path::new(file).parent().unwrap_or(Path::new(""));
        let mut loader = StageLoader::new(folder, shaders, std::mem::take(files));
        let setlist = read(file, text, folder, &mut loader);
        *files = loader.assets.files;
        setlist
    }
}

fn read(file: &str, text: &str, folder: &Path, loader: &mut StageLoader) -> Result<Setlist> {
    let document = Document::parse(file, text)?;
    document.root().check_version(VERSION)?;
    let top = document.root().fields("a setlist", &KEYS)?;
    let master = scene::read_master_chain(&top, loader)?;
    let scenes = read_scenes(&top, &master, loader)?;
    let timing = Timing::read(&top, scenes.iter().any(|scene| scene.hold.is_some()))?;
    let signals = signal::read_signals(&top.entries("signals")?)?;
    let globals = globals::declare(&timing, &scenes, &signals);
    let files = &mut loader.assets.files;
    let mut setlist = Setlist {
        name: top.optional("name", Node::text)?.unwrap_or_else(|| file.into()),
        tick_rate: top.optional("tick_rate", |node| node.number_in(1.0..=1000.0))?.unwrap_or(60.0),
        file: file.into(),
        is_embedded: false,
        text: text.into(),
        timing,
        signals,
        addresses: (0..).zip(&globals).map(|(index, param)| (param.name.clone(), ParamRef::stageless(index))).collect(),
        scenes,
        stageless_params: globals,
        midi: Vec::new(),
        osc: Vec::new(),
        profile: top.optional("profile", |node| Profile::named(node, folder, files))?.unwrap_or_default(),
        files: files.clone(),
        warnings: Vec::new(),
    };
    // These resolve addresses, and so need all the scenes. Modulations add addresses that mappings can use.
    modulation_reader::add_all(&mut setlist, &top.items("modulate")?, &top.items("scenes")?)?;
    setlist.midi = read_all(&top.items("midi")?, |node| Mapping::read_midi(node, Some(&setlist)))?;
    setlist.osc = read_all(&top.items("osc")?, |node| Mapping::read_osc(node, Some(&setlist)))?;
    Ok(Setlist { warnings: document.warnings(), ..setlist })
}

fn read_scenes(top: &Fields, master: &[Stage], loader: &mut StageLoader) -> Result<Vec<Scene>> {
    let list = top.required("scenes")?;
    let nodes = list.items()?;
    if let Some(node) = nodes.get(MAX_SCENES) {
        return Err(node.error(format!("a setlist has at most {MAX_SCENES} scenes; split it into several")));
    }
    // Check the default fade here, so that an error in it is reported once and not for each scene.
    top.optional("fade", Fade::read)?;
    let scenes = read_all(&nodes, |node| Scene::read(node, top, master, loader))?;
    if scenes.is_empty() {
        return Err(list.error("there are no scenes; add one, starting with `- name: first`"));
    }
    for (index, (scene, node)) in scenes.iter().zip(&nodes).enumerate() {
        if scenes[..index].iter().any(|earlier| earlier.name == scene.name) {
            return Err(node.error(format!("there are two scenes called `{}`; rename one", scene.name)));
        }
    }
    Ok(scenes)
}
