//! A setlist and a config, loaded and checked, ready for `run`, `render` or `bench`.

use std::{path::Path, sync::Arc};

use anyhow::{Error, Result};

use crate::{
    command::Global,
    config::Config,
    engine::Engine,
    fuse,
    setlist::{DEMO, Setlist},
    size::Size,
};

pub struct Show {
    pub config: Config,
    pub setlist: Arc<Setlist>,
    pub first_scene: usize,
}

impl Show {
    pub fn open(setlist: Option<&Path>, config: Option<&Path>, scene: Option<&str>) -> Result<Self> {
        let config = Config::open(config)?;
        config.warnings.iter().for_each(|warning| log::warn!("{warning}"));
        let setlist = Arc::new(checked(Setlist::open(setlist.unwrap_or(Path::new(DEMO)), &config.shaders)?)?);
        for idle in config.midi_mappings.iter().filter_map(|mapping| mapping.check(&setlist).err()) {
            log::warn!("a MIDI mapping of the config is idle: {idle}");
        }
        let first_scene = scene.map_or(Ok(0), |name| setlist.scene(name)).map_err(Error::msg)?;
        Ok(Self { config, setlist, first_scene })
    }

    pub fn engine(&self, canvas: Size) -> Engine {
        let mut engine = Engine::new(self.setlist.clone(), self.config.midi_mappings.clone(), canvas);
        for (global, value) in [(Global::Gain, self.config.gain), (Global::Gate, self.config.gate)] {
            value.into_iter().for_each(|value| engine.preset(global, value));
        }
        engine.go(self.first_scene);
        engine
    }
}

/// Validates the users' effects in a setlist, and logs its warnings.
pub fn checked(setlist: Setlist) -> Result<Setlist> {
    setlist.scenes.iter().try_for_each(fuse::check)?;
    setlist.warnings.iter().for_each(|warning| log::warn!("{warning}"));
    Ok(setlist)
}
