//! A setlist and a config, loaded and checked, ready for `run`, `render` or `bench`.

use std::{path::Path, sync::Arc};

use anyhow::{Error, Result};

use afterimage_core::{
    command::Global,
    config::Config,
    engine::{Engine, Mappings, Memory},
    graph,
    setlist::{DEMO, Profile, Setlist, SetlistLibrary},
    size::Size,
    status::{Status, Topic},
};

#[derive(Clone)]
pub struct Show {
    pub config: Arc<Config>,
    pub library: Arc<SetlistLibrary>,
    pub mappings: Mappings,
    pub status: Status,
    pub first_scene: usize,
    /// What an earlier run left, to go on from.
    pub memory: Option<Memory>,
    /// Whether this version comes from the show's own save.
    pub is_saved: bool,
}

impl Show {
    pub fn open(setlist: Option<&Path>, config: Config, scene: Option<&str>) -> Result<Self> {
        let shaders = config.shaders.clone();
        Self::open_with(setlist, config, scene, Status::default(), |path| Setlist::open(path, &shaders))
    }

    /// The same, where `open` reads each setlist.
    pub fn open_with(
        setlist: Option<&Path>,
        config: Config,
        scene: Option<&str>,
        status: Status,
        open: impl Fn(&Path) -> Result<Setlist>,
    ) -> Result<Self> {
        config.warnings.iter().for_each(|warning| log::warn!("{warning}"));
        let setlist = checked(open(setlist.unwrap_or(Path::new(DEMO)))?)?;
        let first_scene = scene.map_or(Ok(0), |name| setlist.scene(name)).map_err(Error::msg)?;
        let library = numbered(SetlistLibrary::of_one(setlist), &config, &status, open);
        let setlists: Vec<_> = library.setlists.iter().map(Arc::as_ref).collect();
        config.idle_mappings(&setlists)?.iter().for_each(|idle| log::warn!("{idle}"));
        Self::new(library, config, first_scene, status)
    }

    pub fn new(library: SetlistLibrary, config: Config, first_scene: usize, status: Status) -> Result<Self> {
        Ok(Self {
            library: Arc::new(library),
            mappings: mappings(&config)?,
            status,
            first_scene,
            memory: None,
            is_saved: false,
            config: Arc::new(config),
        })
    }

    /// The one that the show starts with.
    pub fn setlist(&self) -> &Setlist {
        &self.library.setlists[0]
    }

    /// The OSC addresses that are mapped to something that writes a file.
    pub fn addresses_that_write(&self) -> Vec<String> {
        let mappings = self.library.setlists.iter().flat_map(|setlist| &setlist.osc).chain(&self.mappings.osc);
        mappings.filter(|mapping| mapping.action.writes_a_file()).map(|mapping| mapping.address.clone()).collect()
    }

    pub fn engine(&self, scene: usize, canvas: Size) -> Engine {
        let mut engine = Engine::new(self.library.clone(), scene, self.mappings.clone(), canvas);
        engine.take_trims(self.trims());
        self.memory.iter().for_each(|memory| engine.resume(memory));
        engine
    }

    /// Hands this show to an engine that has played an earlier version of it.
    pub fn succeed(&self, engine: &mut Engine) {
        match self.is_saved {
            true => engine.revise_after_save(self.library.clone()),
            false => engine.revise(self.library.clone()),
        }
        engine.remap(self.mappings.clone());
        engine.take_trims(self.trims());
    }

    /// What the config says of the sound.
    fn trims(&self) -> Vec<(Global, Option<f64>)> {
        let Config { gain, gate, latency, .. } = *self.config;
        vec![(Global::Gain, gain), (Global::Gate, gate), (Global::Latency, latency)]
    }
}

/// The `known` setlists, and the config's. One of those that has a mistake is reported and left out.
pub fn numbered(
    known: SetlistLibrary,
    config: &Config,
    status: &Status,
    open: impl Fn(&Path) -> Result<Setlist>,
) -> SetlistLibrary {
    let (mut library, mut faults) = (SetlistLibrary { numbered: Vec::new(), ..known }, Vec::new());
    for path in &config.setlists {
        let known = library.setlists.iter().position(|setlist| setlist.is_at(path));
        let loaded = known.or_else(|| {
            let setlist = open(path).and_then(checked);
            let fault = |error: &Error| {
                (path.display().to_string(), format!("{error:#}\nThe show plays without that setlist."))
            };
            let setlist = setlist.inspect_err(|error| faults.push(fault(error))).ok()?;
            library.setlists.push(Arc::new(setlist));
            Some(library.setlists.len() - 1)
        });
        library.numbered.push(loaded);
    }
    status.replace_all(Topic::Setlist, faults);
    if !library.numbered.contains(&Some(0)) {
        library.numbered.push(Some(0));
    }
    library
}

/// A profile at its own controller's port comes before one that was named for any port.
fn mappings(config: &Config) -> Result<Mappings> {
    let found = if config.finds_profiles { Profile::embedded()? } else { Vec::new() };
    let is_named = |profile: &Profile| config.profiles.iter().any(|named| named.port == profile.port);
    let at_ports = config
        .profiles
        .iter()
        .chain(found.iter().filter(|profile| !is_named(profile)))
        .filter_map(Profile::at_its_port);
    Ok(Mappings {
        learned: Vec::new(),
        config: config.midi_mappings.clone(),
        profiles: at_ports.chain(config.profiles.iter().cloned()).collect(),
        osc: config.osc_mappings.clone(),
    })
}

/// Validates the users' effects in a setlist, and logs its warnings.
pub fn checked(setlist: Setlist) -> Result<Setlist> {
    setlist.scenes.iter().try_for_each(graph::check)?;
    setlist.warnings.iter().for_each(|warning| log::warn!("{warning}"));
    Ok(setlist)
}
