//! `Mixer`: the active scenes, and each one's weight, which is its share of the picture.
//!
//! Every fade starts from the weights of the moment, so only a cut can make the picture jump.

use crate::{
    plan::{ActiveScene, HistoryId, HistoryStart, MAX_ACTIVE_SCENES},
    setlist::SceneId,
    stage_state::StageState,
    time::{Seconds, TimeSpan},
};

/// The time in which the weights catch up after the cue has changed, or after a scene has made room.
pub const SETTLING: Seconds = Seconds(0.25);
/// How fast the square root of a scene's weight falls when it has to make room, per second.
const EVICTION_RATE: f64 = 2.0;

/// Says whether a scene is ready to be drawn.
pub type DrawCheck<'a> = &'a dyn Fn(SceneId) -> bool;

/// How a scene comes into the mix.
#[derive(Clone, Copy, Default)]
pub struct Arrival {
    /// Whether it starts from the history of the scene before.
    pub melt: bool,
    /// `None` for a dissolve.
    pub transition: Option<SceneId>,
}

/// A transition between one active scene and all the others. It follows that scene's weight, so it runs backward if the
/// scene leaves again. A scene that arrives meanwhile dissolves in among the others.
pub struct RunningTransition {
    pub scene: SceneId,
    /// The active scene that arrived with it.
    pub arriving: HistoryId,
    /// `None` until its first tick, and after a reload.
    pub stage: Option<StageState>,
}

/// The scene that the performer is fading to with the crossfader.
#[derive(Clone, Copy)]
pub struct Crossfade {
    pub scene: SceneId,
    /// The crossfader's position, from 0 to 1.
    pub position: f64,
    pub arrival: Arrival,
}

pub struct Mixer {
    pub active_scenes: Vec<ActiveScene>,
    pub transition: Option<RunningTransition>,
    length: TimeSpan,
    arrival: Arrival,
    /// How much of the fade is done, from 0 to 1.
    progress: f64,
    /// How many histories have been started. It gives each a number of its own.
    history_count: u64,
}

impl Default for Mixer {
    fn default() -> Self {
        let (active_scenes, transition, length, arrival) = Default::default();
        Self { active_scenes, transition, length, arrival, progress: 1.0, history_count: 0 }
    }
}

pub fn smoothstep(progress: f64) -> f64 {
    progress * progress * (3.0 - 2.0 * progress)
}

impl Mixer {
    pub fn plays(&self, scene: SceneId) -> bool {
        self.active_scenes.iter().any(|active| active.scene == scene)
    }

    pub fn weights(&self) -> impl Iterator<Item = (SceneId, f64)> {
        self.active_scenes.iter().map(|active| (active.scene, active.weight))
    }

    /// The time that is left of the running fade, but at least `min`.
    pub fn remaining(&self, min: Seconds, bpm: f64) -> TimeSpan {
        TimeSpan::Seconds(((1.0 - self.progress) * self.length.seconds(bpm)).max(min.0))
    }

    /// Starts a fade from the present weights to those that `advance` will be asked for.
    pub fn start_fade(&mut self, length: TimeSpan, arrival: Arrival) {
        (self.length, self.arrival, self.progress) = (length, arrival, 0.0);
        self.active_scenes.iter_mut().for_each(|active| active.fade_start_weight = active.weight);
    }

    /// Fades toward `current`, of whose weight `cue` takes a part. Nothing moves until `current` can be drawn.
    pub fn advance(&mut self, current: SceneId, cue: Option<Crossfade>, dt: Seconds, bpm: f64, is_drawable: DrawCheck) {
        let length = self.length.seconds(bpm);
        if !self.plays(current) && !is_drawable(current) {
            return;
        } else if self.active_scenes.is_empty() || length == 0.0 && self.progress == 0.0 {
            self.cut(current);
        }
        let cue = cue.filter(|cue| cue.scene != current && (self.plays(cue.scene) || is_drawable(cue.scene)));
        let wanted = [Some((current, self.arrival)), cue.map(|cue| (cue.scene, cue.arrival))];
        let is_wanted = |active: &ActiveScene| wanted.iter().flatten().any(|(scene, _)| *scene == active.scene);
        for (scene, Arrival { melt, transition }) in wanted.into_iter().flatten() {
            if !self.plays(scene) && self.active_scenes.len() == MAX_ACTIVE_SCENES {
                return self.make_room(is_wanted, dt);
            } else if !self.plays(scene) {
                let heaviest = self.heaviest().filter(|active| melt && active.start.is_none());
                let start = Some(heaviest.map_or(HistoryStart::Empty, |active| HistoryStart::Copy(active.history_id)));
                self.history_count += 1;
                let history_id = HistoryId(self.history_count);
                self.active_scenes.push(ActiveScene { scene, history_id, start, ..ActiveScene::default() });
                if let Some(scene) = transition.filter(|scene| self.transition.is_none() && is_drawable(*scene)) {
                    self.transition = Some(RunningTransition { scene, arriving: history_id, stage: None });
                }
            }
        }

        self.progress = Some(self.progress + dt.0 / length).filter(|progress| *progress < 1.0 - 1e-9).unwrap_or(1.0);
        let eased = smoothstep(self.progress);
        let cue_weight = cue.map_or(0.0, |cue| smoothstep(cue.position));
        for active in &mut self.active_scenes {
            let goal =
                if active.scene == current { 1.0 - cue_weight } else { cue_weight * f64::from(is_wanted(active)) };
            active.weight = active.fade_start_weight * (1.0 - eased) + goal * eased;
        }
        self.active_scenes.retain(|active| active.weight > 0.0 || is_wanted(active));
    }

    /// Ends the transition if its scene has gone, or is alone. Returns it, with that scene's weight.
    pub fn running_transition(&mut self) -> Option<(&mut RunningTransition, f64)> {
        let id = self.transition.as_ref()?.arriving;
        let arriving = self.active_scenes.iter().find(|active| active.history_id == id && self.active_scenes.len() > 1);
        self.transition.take_if(|_| arriving.is_none());
        self.transition.as_mut().zip(arriving.map(|active| active.weight))
    }

    /// Gives each active scene its id in a new version of the setlists. If any is gone, there is a cut to `current`.
    pub fn renumber(&mut self, successor: impl Fn(SceneId) -> Option<SceneId>, current: SceneId) {
        self.arrival.transition = self.arrival.transition.and_then(&successor);
        let follow = |running: RunningTransition| {
            Some(RunningTransition { scene: successor(running.scene)?, stage: None, ..running })
        };
        self.transition = self.transition.take().and_then(follow);
        let (heaviest, count) = (self.heaviest(), self.active_scenes.len());
        self.active_scenes.retain_mut(|active| successor(active.scene).map(|scene| active.scene = scene).is_some());
        if self.active_scenes.len() < count {
            if let Some(heaviest) = heaviest.filter(|_| self.active_scenes.is_empty()) {
                self.active_scenes.push(ActiveScene { scene: current, start: Some(HistoryStart::Kept), ..heaviest });
            }
            self.cut(current);
        }
    }

    fn heaviest(&self) -> Option<ActiveScene> {
        self.active_scenes.iter().copied().max_by(|a, b| a.weight.total_cmp(&b.weight))
    }

    /// Makes `scene` the only active one. If it was not active, it takes over the heaviest scene's history.
    fn cut(&mut self, scene: SceneId) {
        let heir = ActiveScene { scene, start: Some(HistoryStart::Kept), ..self.heaviest().unwrap_or_default() };
        let active = self.active_scenes.iter().copied().find(|active| active.scene == scene).unwrap_or(heir);
        self.active_scenes = vec![ActiveScene { weight: 1.0, fade_start_weight: 1.0, ..active }];
        (self.progress, self.transition) = (1.0, None);
    }

    /// Fades the faintest scene out quickly. The square root makes the fade look even.
    fn make_room(&mut self, is_wanted: impl Fn(&ActiveScene) -> bool, dt: Seconds) {
        let unwanted = self.active_scenes.iter_mut().filter(|active| !is_wanted(active));
        if let Some(faintest) = unwanted.min_by(|a, b| a.weight.total_cmp(&b.weight)) {
            faintest.weight = (faintest.weight.sqrt() - EVICTION_RATE * dt.0).max(0.0).powi(2);
        }
        self.active_scenes.retain(|active| active.weight > 0.0 || is_wanted(active));
        let total: f64 = self.active_scenes.iter().map(|active| active.weight).sum();
        self.active_scenes.iter_mut().for_each(|active| active.weight /= total);
        self.start_fade(if self.progress == 0.0 { self.length } else { TimeSpan::Seconds(SETTLING.0) }, self.arrival);
    }
}
