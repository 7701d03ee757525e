//! Keeps open the video sources that a show needs, and collects each tick's frames from them.
//!
//! A clip follows a playhead, so each stage has its own source. A live source is shared by all stages that name it.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::Path,
    sync::Arc,
};

use anyhow::Result;

use crate::show::Show;
use afterimage_core::{
    asset::VideoLocation,
    config::{CameraConfig, Config},
    plan::{Plan, StagePlan},
    setlist::{SceneId, SetlistId, SetlistLibrary},
    status::{Status, Topic},
};
use afterimage_gpu::{Pace, VideoFrames};
use afterimage_io::video::source::{
    Feed, FrameRequest, NumberedFrame, VideoSource, clip_path, is_live, open_source, probe_clip,
};

#[derive(Default)]
pub struct VideoSources {
    status: Status,
    /// Whether cameras and streams are opened. Only `run` does that.
    pub opens_live_sources: bool,
    /// By `SetlistLibrary::param_key`.
    clips: HashMap<String, StageClip>,
    live_sources: HashMap<LiveKey, Box<dyn VideoSource>>,
    /// The setlists whose live sources are open.
    open_setlists: Vec<SetlistId>,
    /// The number of the frame that each clip shows in this tick. A live show journals these, and a replay sets them.
    pub frame_numbers: BTreeMap<String, u64>,
    /// How many frames of clips have been decoded too late.
    pub late_frames: u64,
    /// The live sources that were reported as not opened.
    warned: HashSet<VideoLocation>,
}

/// The clip that one video parameter of one stage plays.
struct StageClip {
    video: VideoLocation,
    source: Box<dyn VideoSource>,
    shown: Option<NumberedFrame>,
}

/// Includes the source's entry in the config, so that a change to that entry reopens it.
type LiveKey = (VideoLocation, Option<CameraConfig>);

fn live_key(config: &Config, video: &VideoLocation) -> LiveKey {
    (video.clone(), config.camera(video).cloned())
}

/// Each video parameter of a scene, with the indices of its stage and of the parameter.
fn videos(library: &SetlistLibrary, scene: SceneId) -> impl Iterator<Item = (usize, usize, &VideoLocation)> {
    let stages = library.scene(scene).stages.iter().enumerate();
    stages.flat_map(|(index, stage)| stage.videos().map(move |(param, video)| (index, param, video)))
}

/// The files of all clips in the library.
pub fn clip_paths(library: &SetlistLibrary) -> HashSet<&Path> {
    library.scenes().flat_map(|scene| videos(library, scene)).filter_map(|(.., video)| clip_path(video)).collect()
}

/// Probes every clip on a new thread, so that `status` lists the unplayable ones long before their scenes come.
pub fn probe_clips_in_background(library: Arc<SetlistLibrary>, status: Status) {
    std::thread::spawn(move || {
        let errors = clip_paths(&library).into_iter().filter_map(|path| Some((path, probe_clip(path).err()?)));
        status.replace_all(Topic::TruncatedClip, []);
        status.replace_all(Topic::Clip, errors.map(|(path, error)| (path.display().to_string(), format!("{error:#}"))));
    });
}

impl VideoSources {
    pub fn new(status: Status, opens_live_sources: bool) -> Self {
        Self { status, opens_live_sources, ..Self::default() }
    }

    /// Call when the setlists or the config have changed, so that the next tick checks which live sources it needs.
    pub fn invalidate(&mut self) {
        self.open_setlists.clear();
    }

    /// Returns the frames for a tick, and those for its scene preview. Closes the sources that are not needed any more.
    /// At `Pace::Live` it neither blocks nor fails. Otherwise it waits for each clip's frame.
    pub fn frames(&mut self, plan: &Plan, Show { library, config, .. }: &Show, pace: Pace) -> Result<[VideoFrames; 2]> {
        if self.opens_live_sources {
            self.open_live_sources(plan, library, config);
        }
        if pace != Pace::Replay {
            self.frame_numbers.clear();
        }
        // Each clip that is still needed moves back to `self.clips`. The rest close when this is dropped.
        let mut unused = std::mem::take(&mut self.clips);
        let mut frames = [VideoFrames::new(), VideoFrames::new()];
        for (is_preview, plan) in [(false, Some(plan)), (true, plan.preview.as_deref())] {
            for scene in plan.iter().flat_map(|plan| &plan.active_scenes) {
                for (stage, param, video) in videos(library, scene.active.scene) {
                    let (key, stage) = (library.param_key(scene.active.scene, stage, param), &scene.stages[stage]);
                    let shown = if is_live(video) {
                        self.live_frame(video, config)?
                    } else {
                        let Some(request) = self.clip_request(&key, stage, pace) else { continue };
                        let mut clip = self.reuse_or_open(unused.remove(&key), video, config);
                        let due = clip.source.frame(request)?;
                        self.late_frames += clip.source.take_late_frames();
                        // A stage that is off keeps time, but holds its frame so that nothing is uploaded to the GPU.
                        let shown = clip.shown.filter(|_| !stage.is_active).or(due);
                        if let Some(shown) = shown.as_ref().filter(|_| pace == Pace::Live && !is_preview) {
                            self.frame_numbers.insert(key.clone(), shown.number);
                        }
                        self.clips.insert(key.clone(), StageClip { shown: shown.clone(), ..clip });
                        shown
                    };
                    frames[usize::from(is_preview)].extend(shown.map(|shown| (key, shown.frame)));
                }
            }
        }
        // Preload: the clips of the scene that is likeliest to come next wait at their first frames.
        if let Some(scene) = plan.next_scene.filter(|_| pace == Pace::Live) {
            for (stage, param, video) in videos(library, scene) {
                let key = library.param_key(scene, stage, param);
                if !is_live(video) && !self.clips.contains_key(&key) {
                    let mut clip = self.reuse_or_open(unused.remove(&key), video, config);
                    clip.source.rewind();
                    self.clips.insert(key, StageClip { shown: None, ..clip });
                }
            }
        }
        Ok(frames)
    }

    /// `None` if the stage has no playhead, if its clip was already read in this tick, or if a replayed show had no
    /// frame.
    fn clip_request(&self, key: &str, stage: &StagePlan, pace: Pace) -> Option<FrameRequest> {
        let playhead = stage.playhead.filter(|_| !self.clips.contains_key(key))?;
        match pace {
            Pace::Live => Some(FrameRequest::Nearest(playhead)),
            Pace::Offline => Some(FrameRequest::Exact(playhead)),
            Pace::Replay => self.frame_numbers.get(key).copied().map(FrameRequest::Number),
        }
    }

    fn reuse_or_open(&self, previous: Option<StageClip>, video: &VideoLocation, config: &Config) -> StageClip {
        let open = || StageClip { video: video.clone(), source: open_source(video, config, &self.status), shown: None };
        previous.filter(|clip| clip.video == *video).unwrap_or_else(open)
    }

    fn live_frame(&mut self, video: &VideoLocation, config: &Config) -> Result<Option<NumberedFrame>> {
        if !self.opens_live_sources && self.warned.insert(video.clone()) {
            log::warn!("only `run` opens cameras and streams, so {} is transparent", Feed::name(video));
        }
        let source = self.live_sources.get_mut(&live_key(config, video));
        source.map_or(Ok(None), |source| source.frame(FrameRequest::Nearest(Default::default())))
    }

    /// A camera takes seconds to open, so it stays open for as long as its setlist plays.
    fn open_live_sources(&mut self, plan: &Plan, library: &SetlistLibrary, config: &Config) {
        let mut setlists: Vec<_> = plan.active_scenes.iter().map(|scene| scene.active.scene.setlist).collect();
        setlists.dedup();
        if setlists == self.open_setlists {
            return;
        }
        let mut unused = std::mem::take(&mut self.live_sources);
        let scenes = library.scenes().filter(|scene| setlists.contains(&scene.setlist));
        for (.., video) in scenes.flat_map(|scene| videos(library, scene)).filter(|(.., video)| is_live(video)) {
            let open = |key: &LiveKey| unused.remove(key).unwrap_or_else(|| open_source(video, config, &self.status));
            self.live_sources.entry(live_key(config, video)).or_insert_with_key(open);
        }
        self.open_setlists = setlists;
    }
}
