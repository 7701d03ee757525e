//! Keeps open the cameras and streams that a show needs. All stages that name one share it.

use std::collections::{HashMap, HashSet};

use crate::show::Show;
use afterimage_core::{
    asset::VideoLocation,
    config::{CameraConfig, Config},
    plan::Plan,
    setlist::{SceneId, SetlistId, SetlistLibrary},
};
use afterimage_gpu::VideoFrames;
use afterimage_io::video::source::{Feed, VideoSource, open_source};

#[derive(Default)]
pub struct LiveSources {
    /// Whether they are opened. Only `run` does that.
    pub are_opened: bool,
    sources: HashMap<SourceKey, Box<dyn VideoSource>>,
    /// The setlists whose sources are open.
    open_setlists: Vec<SetlistId>,
    /// The sources that were reported as not opened.
    warned: HashSet<VideoLocation>,
}

/// Includes the source's entry in the config, so that a change to that entry reopens it.
type SourceKey = (VideoLocation, Option<CameraConfig>);

fn source_key(config: &Config, video: &VideoLocation) -> SourceKey {
    (video.clone(), config.camera(video).cloned())
}

/// Each camera and stream of a scene, with the indices of its stage and of the parameter.
fn videos(library: &SetlistLibrary, scene: SceneId) -> impl Iterator<Item = (usize, usize, &VideoLocation)> {
    let stages = library.scene(scene).stages.iter().enumerate();
    stages.flat_map(|(index, stage)| stage.videos().map(move |(param, video)| (index, param, video)))
}

impl LiveSources {
    pub fn new(are_opened: bool) -> Self {
        Self { are_opened, ..Self::default() }
    }

    /// Call when the setlists or the config have changed, so that the next tick checks which sources it needs.
    pub fn invalidate(&mut self) {
        self.open_setlists.clear();
    }

    /// Adds the newest frame of each source in `plan` to `frames`. It never blocks.
    pub fn add_frames(&mut self, plan: &Plan, Show { library, config, .. }: &Show, frames: &mut VideoFrames) {
        for scene in plan.scenes().map(|scene| scene.active.scene) {
            for (stage, param, video) in videos(library, scene) {
                if !self.are_opened && self.warned.insert(video.clone()) {
                    log::warn!("only `run` opens cameras and streams, so {} is transparent", Feed::name(video));
                }
                let frame = self.sources.get_mut(&source_key(config, video)).and_then(|source| source.frame());
                frames.extend(frame.map(|frame| (library.param_key(scene, stage, param), frame)));
            }
        }
    }

    /// Opens the sources of the master bus and of the setlists that play, and closes all others. A camera takes seconds
    /// to open, so it stays open for as long as its setlist plays.
    pub fn follow(&mut self, plan: &Plan, Show { library, config, status, .. }: &Show) {
        let mut setlists: Vec<_> = plan.active_scenes.iter().map(|scene| scene.active.scene.setlist).collect();
        setlists.dedup();
        if !self.are_opened || setlists == self.open_setlists {
            return;
        }
        let mut unused = std::mem::take(&mut self.sources);
        let scenes =
            library.drawables().filter(|scene| scene.setlist == SetlistId::BUS || setlists.contains(&scene.setlist));
        for (.., video) in scenes.flat_map(|scene| videos(library, scene)) {
            let open = |key: &SourceKey| unused.remove(key).unwrap_or_else(|| open_source(video, config, status));
            self.sources.entry(source_key(config, video)).or_insert_with_key(open);
        }
        self.open_setlists = setlists;
    }
}
