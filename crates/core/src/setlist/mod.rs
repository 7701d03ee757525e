//! A setlist, checked and with every name resolved. docs/setlists.md describes the format.

mod action;
mod address;
mod edit;
mod embedded;
mod globals;
mod library;
mod mapping;
mod modulation;
mod profile;
mod save;
mod scene;
mod schema;
mod signal;
mod stage;
#[cfg(test)]
mod tests;
mod timing;
mod tree;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

pub use action::{Action, Mode};
pub use address::{Addresses, Target};
use anyhow::{Result, bail};
pub use edit::Edit;
pub use embedded::{DEMO, SETLISTS, embedded_names, embedded_text};
pub use globals::{BPM, GAIN, GATE, LATENCY};
pub use library::{SceneId, SetlistLibrary};
pub use mapping::{Led, Mapping, MidiControl, OscMapping};
pub use modulation::{Modulation, Origin};
pub use profile::{PROFILES, Profile};
pub use save::with_values;
pub use scene::{Sampling, Scene, either};
pub use schema::{mapping_definitions, schema};
pub use signal::{Cycle, Envelope, Follows, Signal, StepShape, Wave};
pub use stage::{Home, Stage};

pub use timing::{Fade, Leader, Timing};

use crate::{
    asset::Assets,
    command::ENVELOPES,
    diagnostic::Diagnostic,
    effect::EffectLibrary,
    files::{Files, read_text},
    param::{Kind, Param},
    yaml::{
        Document, Node, read_all,
        schema::{self as takes, Key, key},
    },
};

const VERSION: u32 = 1;
const KEYS: [Key; 15] = [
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

pub struct Setlist {
    pub name: String,
    /// What errors call it: its path, or its name among the embedded ones.
    pub file: String,
    pub is_embedded: bool,
    pub text: String,
    /// Its effects, images, fonts and profile.
    pub files: Files,
    pub tick_rate: f64,
    pub timing: Timing,
    pub signals: Vec<Signal>,
    pub scenes: Vec<Scene>,
    /// The parameters outside scenes, each named by its address: every `Global`, then the envelopes,
    /// the macros and the depths.
    pub globals: Vec<Arc<Param>>,
    pub addresses: Addresses,
    pub midi: Vec<Mapping>,
    pub osc: Vec<OscMapping>,
    /// For the controls that nothing else maps.
    pub profile: Profile,
    pub warnings: Vec<Diagnostic>,
}

/// What stages are looked up in.
struct Sources {
    effects: EffectLibrary,
    assets: Assets,
}

impl Sources {
    fn new(folder: &Path, shaders: &[PathBuf], files: Files) -> Self {
        Self { effects: EffectLibrary::with_folders(shaders), assets: Assets::in_folder(folder, files) }
    }
}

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

        let timing = Timing::read(&top, &scenes)?;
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
        modulation::read_all(&mut setlist, &top.items("modulate")?, &scene_nodes)?;
        setlist.midi = read_all(&top.items("midi")?, |node| Mapping::read(node, Some(&setlist)))?;
        setlist.osc = read_all(&top.items("osc")?, |node| OscMapping::read(node, Some(&setlist)))?;
        setlist.warnings = document.warnings();
        Ok(setlist)
    }

    pub fn scene_names(&self) -> Vec<String> {
        self.scenes.iter().map(|scene| scene.name.clone()).collect()
    }

    /// The scene that goes on as one of `before`, an earlier version.
    pub fn successor(&self, before: &Self, scene: usize) -> Option<usize> {
        self.scene_after(before.scenes.iter().map(|scene| &scene.name), &before.scenes[scene].name)
    }

    /// The scene that was called `name` when the scenes were called `names`: that of the same name, or else one with a
    /// new name in the same place, counted from the nearest scene before it that has kept its name.
    pub fn scene_after<'a>(&self, names: impl IntoIterator<Item = &'a String>, name: &str) -> Option<usize> {
        let named = |name: &str| self.scenes.iter().position(|scene| scene.name == name);
        named(name).or_else(|| {
            let names: Vec<_> = names.into_iter().collect();
            let was = names.iter().position(|other| *other == name)?;
            let after_kept = (0..was).rev().find_map(|kept| Some((kept + 1, named(names[kept])? + 1)));
            let (first_was, first) = after_kept.unwrap_or((0, 0));
            let place = first + was - first_was;
            self.scenes.get(first..=place)?.iter().all(|scene| !names.contains(&&scene.name)).then_some(place)
        })
    }

    /// Whether `path` leads to its file, or is its name among the embedded ones.
    pub fn is_at(&self, path: &Path) -> bool {
        let whole = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
        whole(self.file.as_ref()) == whole(path)
    }

    /// The stages of its own `post`.
    pub fn master(&self) -> &[Stage] {
        &self.scenes[0].stages[self.scenes[0].own_stages()..]
    }

    pub fn signal(&self, name: &str) -> Option<usize> {
        self.signals.iter().position(|signal| signal.name == name)
    }

    /// The scene of that name, or with that number from 1.
    pub fn find_scene(&self, name: &str) -> Option<usize> {
        let numbered = || name.parse::<usize>().ok()?.checked_sub(1).filter(|index| *index < self.scenes.len());
        // The number 2 means a scene that is called `2.0`.
        let is_equal =
            |other: &str| other.contains('.') && other.parse::<f64>().is_ok_and(|other| name.parse() == Ok(other));
        let equal = || self.scenes.iter().position(|scene| is_equal(&scene.name));
        self.scenes.iter().position(|scene| scene.name == name).or_else(equal).or_else(numbered)
    }

    /// As `find_scene`, or why there is none.
    pub fn scene(&self, name: &str) -> Result<usize, Diagnostic> {
        self.find_scene(name).ok_or_else(|| {
            let remedy = crate::suggest::remedy(name, self.scenes.iter().map(|scene| &scene.name));
            Diagnostic::new(format!("there is no scene `{name}`")).with_remedy(remedy)
        })
    }
}

/// Reads a name that becomes one part of an address.
fn address_part(name: &str, node: &Node) -> Result<String> {
    if name.is_empty() || !name.chars().all(crate::command::fits_address) {
        return Err(node.error(format!("`{name}` cannot stand in an address; use only A-Z, a-z, 0-9, `_` and `-`")));
    }
    Ok(name.into())
}
