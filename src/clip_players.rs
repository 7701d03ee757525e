//! Keeps a player for each clip that a tick shows, and collects that tick's frames from them.

use std::{
    collections::{BTreeMap, HashMap, hash_map::Entry},
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;

use crate::show::Show;
use afterimage_core::{
    clip::Clip,
    engine::Engine,
    plan::{ClipPlan, Detail, Plan},
    setlist::{SceneId, SetlistLibrary},
};
use afterimage_gpu::{Pace, VideoFrames};
use afterimage_io::{
    journal::ShownClip,
    video::clip::{ClipFrame, ClipPlayer, Decoding, FrameRequest, Micros, Preloader, frame_times},
};

/// A scene waits at most this long for the first frames of its clips.
const MAX_WAIT: Duration = Duration::from_secs(1);

pub struct ClipPlayers {
    /// Its `detail` is not used.
    pub decoding: Decoding,
    pace: Pace,
    /// By `ClipPlan::key`.
    players: HashMap<String, ClipPlayer>,
    /// `None` until `preload` is called.
    preloader: Option<Preloader>,
    /// Since when each scene has lacked a first frame.
    waiting_since: HashMap<SceneId, Instant>,
    /// The frames of the last tick. One stays while its stage has no newer.
    last_frames: VideoFrames,
    /// What each clip shows in this tick. A live show journals it, and a replay sets it.
    pub shown: BTreeMap<String, ShownClip>,
    /// In the replay of a journal from release 0.1.0, the number of each clip's frame in place of `shown`.
    pub frame_numbers: BTreeMap<String, u64>,
    /// When the frames of each clip of such a replay start.
    frame_times: HashMap<PathBuf, Vec<Micros>>,
    /// How many frames have been decoded too late.
    pub late_frames: u64,
}

/// One clip of one tick.
pub struct PlannedClip {
    pub key: String,
    scene: SceneId,
    pub stage: usize,
    pub plan: ClipPlan,
    is_active: bool,
}

/// Every clip in the library, each once.
pub fn all_clips(library: &SetlistLibrary) -> Vec<&Arc<Clip>> {
    let stages = library.drawables().flat_map(|scene| &library.scene(scene).stages);
    let clips = stages.flat_map(|stage| stage.clips()).flat_map(|(_, clips)| clips.iter());
    BTreeMap::from_iter(clips.map(|clip| (&clip.path, clip))).into_values().collect()
}

/// The clips of `plan`. During a fade, those of the master chain come twice.
pub fn planned_clips(plan: &Plan, library: &SetlistLibrary) -> Vec<PlannedClip> {
    let mut planned = Vec::new();
    for scene_plan in plan.scenes() {
        let scene = scene_plan.active.scene;
        for (stage, stage_plan) in scene_plan.stages.iter().enumerate() {
            planned.extend(stage_plan.clips.iter().map(|plan| {
                let key = ClipPlan::key(library.param_key(scene, stage, plan.param), plan.is_outgoing);
                PlannedClip { key, scene, stage, plan: plan.clone(), is_active: stage_plan.is_active }
            }));
        }
    }
    planned
}

impl ClipPlayers {
    pub fn new(decoding: Decoding, pace: Pace) -> Self {
        Self {
            decoding,
            pace,
            players: HashMap::new(),
            preloader: None,
            waiting_since: HashMap::new(),
            last_frames: Default::default(),
            shown: BTreeMap::new(),
            frame_numbers: BTreeMap::new(),
            frame_times: HashMap::new(),
            late_frames: 0,
        }
    }

    /// Starts preloading the clips of this version of the show, into at most half of the memory for clips. The
    /// unplayable ones are then in the status long before their scenes come.
    pub fn preload(&mut self, show: &Show) {
        let preloader = self.preloader.get_or_insert_with(|| Preloader::start(self.decoding, show.status.clone()));
        preloader.revise(show.library.clone(), show.config.clip_memory / 2);
    }

    /// Whether some clip has yet to be preloaded.
    pub fn is_preloading(&self) -> bool {
        self.preloader.as_ref().is_some_and(Preloader::is_busy)
    }

    /// The bytes of all decoded frames. Those that a player shares with the preloader count twice.
    pub fn bytes(&self) -> usize {
        self.preloader.iter().map(Preloader::bytes).chain(self.players.values().map(ClipPlayer::bytes)).sum()
    }

    /// Of the scenes that may start in the next tick, those that should wait for a clip's first frame. Their clips are
    /// preloaded next.
    pub fn scenes_to_hold_back(&mut self, engine: &Engine) -> Vec<SceneId> {
        let Some(preloader) = &self.preloader else { return Vec::new() };
        let coming = [engine.plan().next_scene.filter(|_| engine.plan().advances), engine.cued(), Some(engine.scene())];
        let exists = |scene: &SceneId| scene.scene < engine.library().setlists[scene.setlist].scenes.len();
        let lacks_frames =
            |scene: &SceneId| engine.chosen_clips(*scene).filter(|clip| !preloader.hurry(clip)).count() > 0;
        let mut scenes: Vec<_> = coming.into_iter().flatten().filter(exists).filter(lacks_frames).collect();
        self.waiting_since.retain(|scene, _| scenes.contains(scene));
        scenes.retain(|scene| self.waiting_since.entry(*scene).or_insert_with(Instant::now).elapsed() < MAX_WAIT);
        scenes
    }

    /// Returns the frames for the engine's last tick, and tells the engine the clips' lengths.
    /// At `Pace::Live` it neither blocks nor fails. Otherwise it waits for each frame.
    pub fn frames(&mut self, engine: &mut Engine, show: &Show) -> Result<VideoFrames> {
        let planned = planned_clips(engine.plan(), &show.library);
        self.assign_players(&planned, show);
        let preloaded = self.preloader.as_ref().map_or(0, Preloader::bytes);
        let allowance = show.config.clip_memory.saturating_sub(preloaded) / self.players.len().max(1);
        if self.pace != Pace::Replay {
            self.shown.clear();
        }
        let last_frames = std::mem::take(&mut self.last_frames);
        for clip in &planned {
            if self.last_frames.contains_key(&clip.key) {
                continue;
            }
            let due = self.due_frame(clip, allowance)?;
            if let Some((length, ClipFrame { start, detail, .. })) = due {
                engine.set_clip_length(clip.scene, clip.stage, &clip.plan, length as f64 / 1e6);
                if self.pace == Pace::Live {
                    self.shown.insert(clip.key.clone(), ShownClip { length, at: start, detail });
                }
            }
            // A stage that is off keeps time, but holds its frame so that nothing is uploaded to the GPU.
            let (due, last) = (due.map(|(_, frame)| frame.pixels), last_frames.get(&clip.key).cloned());
            let frame = if clip.is_active { due.or(last) } else { last.or(due) };
            self.last_frames.extend(frame.map(|frame| (clip.key.clone(), frame)));
        }
        Ok(self.last_frames.clone())
    }

    /// A clip keeps its player when it passes to another stage or starts to fade out.
    fn assign_players(&mut self, planned: &[PlannedClip], show: &Show) {
        let is_needed = |key: &String, player: &mut ClipPlayer| {
            planned.iter().any(|clip| clip.key == *key && clip.plan.clip == *player.clip())
        };
        let mut unused: Vec<_> =
            self.players.extract_if(|key, player| !is_needed(key, player)).map(|(_, player)| player).collect();
        for PlannedClip { key, plan: ClipPlan { clip, .. }, .. } in planned {
            if self.players.contains_key(key) {
                continue;
            }
            let player =
                unused.extract_if(.., |player| player.clip() == clip).next().unwrap_or_else(|| self.open(clip, show));
            self.players.insert(key.clone(), player);
        }
    }

    /// A new player, which starts from every frame of its clip that is in memory.
    pub fn open(&self, clip: &Arc<Clip>, show: &Show) -> ClipPlayer {
        let shared = self.players.values().filter(|player| player.clip() == clip).filter_map(ClipPlayer::share);
        let preloaded = self.preloader.as_ref().and_then(|preloader| preloader.get(clip));
        ClipPlayer::open(clip.clone(), preloaded.into_iter().chain(shared), show.status.clone())
    }

    /// Whether the last tick that advanced the picture had a clip with this `ClipPlan::key`.
    pub fn plays(&self, key: &str) -> bool {
        self.players.contains_key(key)
    }

    /// The clip's length and its frame. `None` if it has no frame yet, or had none in the show that is replayed.
    fn due_frame(
        &mut self,
        PlannedClip { key, plan, .. }: &PlannedClip,
        allowance: usize,
    ) -> Result<Option<(Micros, ClipFrame)>> {
        let (at, detail) = match self.pace {
            Pace::Live | Pace::Offline => (None, plan.detail),
            Pace::Replay => match self.replayed(key, plan)? {
                Some((at, detail)) => (Some(at), detail),
                None => return Ok(None),
            },
        };
        let request =
            FrameRequest { playhead: plan.playhead, at, decoding: Decoding { detail, ..self.decoding }, allowance };
        match self.players.get_mut(key) {
            Some(player) if self.pace == Pace::Live => Ok(player.nearest(request, &mut self.late_frames)),
            player => player.map(|player| player.exact(request)).transpose(),
        }
    }

    /// A time within the frame that the show had, and how that was decoded.
    fn replayed(&mut self, key: &str, plan: &ClipPlan) -> Result<Option<(Micros, Detail)>> {
        // Another FFmpeg, or another way of reading HAP, may round a frame's start differently.
        const INSIDE: Micros = 1000;
        let Some(number) = self.frame_numbers.get(key) else {
            return Ok(self.shown.get(key).map(|shown| (shown.at.saturating_add(INSIDE), shown.detail)));
        };
        let times = match self.frame_times.entry(plan.clip.path.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => unknown.insert(frame_times(&plan.clip)?),
        };
        Ok(Some((times[(number % times.len() as u64) as usize] + INSIDE, plan.detail)))
    }
}
