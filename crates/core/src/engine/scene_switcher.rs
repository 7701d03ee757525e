//! `SceneSwitcher`: decides which scene plays, by command, on the beat, by the crossfader or by the autopilot.

use std::sync::Arc;

use super::{
    mixer::{Crossfade, DrawCheck, Mixer, SETTLING},
    parameters::Parameters,
    tempo::{BeatClock, ROUNDING},
};
use crate::{
    command::Global,
    plan::HistoryStart,
    setlist::{Fade, SceneId, Setlist, SetlistLibrary},
    size::Size,
    time::{BEATS_PER_BAR, Beats, Seconds, TimeSpan},
};

/// A quantised change that is requested at most this long after a beat was meant for that beat.
const GRACE: Seconds = Seconds(0.06);
/// The time in which the picture catches up with a crossfader that has reached its end.
const CROSSFADE_END: Seconds = Seconds(0.1);
/// For a setlist in which no scene has a `hold`.
const DEFAULT_HOLD: TimeSpan = TimeSpan::Beats(64.0);

/// A scene to play unseen by the audience, for the page's cue preview or a thumbnail.
#[derive(Clone, Copy, PartialEq)]
pub struct ScenePreview {
    /// It is previewed only while it does not play in the show.
    pub scene: SceneId,
    /// The preview's size in pixels.
    pub canvas: Size,
    /// How many times faster than the show it runs.
    pub speed: f64,
}

/// Change `library`, `current`, `cue` and `waiting` only through its methods, which keep the mixer in step.
pub struct SceneSwitcher {
    pub library: Arc<SetlistLibrary>,
    /// The scene that plays or is fading in.
    pub current: SceneId,
    /// The scene that the crossfader fades to. It is in the current setlist.
    pub cue: Option<SceneId>,
    /// A quantised change that waits for its beat or bar.
    pub waiting: Option<SceneId>,
    /// The share of the current scene's `hold` that the autopilot has played.
    hold_progress: f64,
    pub mixer: Mixer,
    pub preview: Option<ScenePreview>,
}

/// The length that a scene change waits for a multiple of.
fn quantum(params: &Parameters) -> Option<Beats> {
    [None, Some(Beats(1.0)), Some(Beats(BEATS_PER_BAR))][params.unmodulated(Global::Quantise) as usize]
}

/// Whether a quantised change may happen in this tick.
pub fn is_on_quantum(params: &Parameters, beats: &BeatClock) -> bool {
    quantum(params).is_none_or(|quantum| beats.crossed(quantum) || beats.time_since(quantum, params.bpm()) <= GRACE)
}

impl SceneSwitcher {
    pub fn new(library: Arc<SetlistLibrary>, current: SceneId) -> Self {
        Self { library, current, cue: None, waiting: None, hold_progress: 0.0, mixer: Mixer::default(), preview: None }
    }

    pub fn setlist(&self) -> &Arc<Setlist> {
        &self.library.setlists[self.current.setlist]
    }

    /// The scene that `/fx` reaches: the cued one during a crossfade, and otherwise the current one.
    pub fn addressed_scene(&self, params: &Parameters) -> SceneId {
        self.cue.filter(|_| params.unmodulated(Global::Crossfade) > 0.0).unwrap_or(self.current)
    }

    pub fn plays(&self, scene: SceneId) -> bool {
        self.mixer.plays(scene) || scene == self.current
    }

    /// A scene that plays is not previewed. Entering a scene restarts it, so a preview leaves no trace in the show.
    pub fn active_preview(&self) -> Option<ScenePreview> {
        self.preview.filter(|preview| !self.plays(preview.scene))
    }

    /// The scenes whose values are in use, each with its share of the picture.
    pub fn in_use(&self, params: &Parameters) -> Vec<(SceneId, f64)> {
        let mut scenes: Vec<_> = self.mixer.weights().collect();
        let previewed = self.active_preview().map(|preview| preview.scene);
        for scene in [self.current, self.addressed_scene(params)].into_iter().chain(previewed) {
            if scenes.iter().all(|(other, _)| *other != scene) {
                scenes.push((scene, 0.0));
            }
        }
        scenes
    }

    /// The scene that is likeliest to be needed next: the waiting one, the cued one, or the following one.
    pub fn likely_next(&self) -> Option<SceneId> {
        let scene = self.waiting.or(self.cue).unwrap_or_else(|| self.neighbour(self.current, 1));
        Some(scene).filter(|scene| !self.mixer.plays(*scene))
    }

    /// Wraps around at the ends of the setlist.
    fn neighbour(&self, from: SceneId, step: isize) -> SceneId {
        let count = self.library.setlists[from.setlist].scenes.len() as isize;
        SceneId { scene: (from.scene as isize + step).rem_euclid(count) as usize, ..from }
    }

    /// Goes `step` scenes on from the waiting scene, or else from the current one.
    pub fn step(&mut self, step: isize, params: &mut Parameters, beats: &BeatClock) {
        self.go(self.neighbour(self.waiting.unwrap_or(self.current), step), params, beats);
    }

    /// Goes on to the next scene at the end of a hold or of a clip, unless the performer is changing scenes.
    pub fn follow_on(&mut self, params: &mut Parameters, beats: &BeatClock) {
        if self.waiting.is_none() && params.unmodulated(Global::Crossfade) == 0.0 {
            self.step(1, params, beats);
        }
    }

    /// Goes to `scene` now, or at the next beat or bar if changes are quantised.
    pub fn go(&mut self, scene: SceneId, params: &mut Parameters, beats: &BeatClock) {
        if quantum(params).is_some_and(|quantum| beats.time_since(quantum, params.bpm()) > GRACE) {
            self.waiting = Some(scene);
        } else {
            self.enter(scene, self.library.scene(scene).fade, params);
        }
    }

    fn enter(&mut self, scene: SceneId, fade: Fade, params: &mut Parameters) {
        self.waiting = None;
        if scene == self.current {
            return;
        }
        let previous = std::mem::replace(&mut self.current, scene);
        if params.unmodulated(Global::Crossfade) > 0.0 || previous.setlist != scene.setlist || self.cue == Some(scene) {
            self.cue = None;
        }
        params.set_at_once(Global::Crossfade, 0.0);
        self.hold_progress = 0.0;
        self.mixer.start_fade(fade);
        if previous.setlist != scene.setlist {
            params.change_setlist(previous.setlist, scene.setlist);
        }
    }

    /// Changing the cue during a crossfade fades the mix over. Removing it also puts the crossfader back to 0.
    pub fn set_cue(&mut self, cue: Option<SceneId>, params: &mut Parameters) {
        if std::mem::replace(&mut self.cue, cue) != cue && params.value(Global::Crossfade) > 0.0 {
            self.mixer.start_fade(Fade { length: self.mixer.remaining(SETTLING, params.bpm()), melt: false });
        }
        if cue.is_none() {
            params.set_at_once(Global::Crossfade, 0.0);
        }
    }

    /// At position 1 the cued scene becomes the current one, and the crossfader is back at 0 with nothing cued.
    pub fn crossfade(&mut self, position: f64, params: &mut Parameters) {
        match self.cue.filter(|cue| *cue != self.current) {
            Some(cue) if position >= 1.0 => {
                let length = self.mixer.remaining(CROSSFADE_END, params.bpm());
                self.enter(cue, Fade { length, ..self.library.scene(cue).fade }, params);
            }
            Some(_) => params.set(Global::Crossfade, position),
            None => params.set(Global::Crossfade, 0.0),
        }
    }

    /// Makes the scene changes that are due in this tick, and moves the fades on.
    pub fn advance(&mut self, dt: Seconds, params: &mut Parameters, beats: &BeatClock, is_drawable: DrawCheck) {
        if let Some(scene) = self.waiting.filter(|_| quantum(params).is_none_or(|quantum| beats.crossed(quantum))) {
            self.enter(scene, self.library.scene(scene).fade, params);
        }
        if params.unmodulated(Global::Freeze) > 0.0 {
            return;
        }
        self.run_autopilot(dt, params, beats);
        let position = params.global(Global::Crossfade).smoothed(dt.0);
        let cue = self.cue.filter(|_| position > 0.0);
        let crossfade = cue.map(|scene| Crossfade { scene, position, melt: self.library.scene(scene).fade.melt });
        let has_begun = !self.mixer.active_scenes.is_empty();
        self.mixer.advance(self.current, crossfade, dt, params.bpm(), is_drawable);
        for active in self.mixer.active_scenes.iter().filter(|active| has_begun && active.start.is_some()) {
            params.setlists[active.scene.setlist].restart(active.scene);
        }
    }

    fn hold(&self) -> Option<TimeSpan> {
        let scenes = &self.setlist().scenes;
        scenes[self.current.scene].hold.or(scenes.iter().all(|scene| scene.hold.is_none()).then_some(DEFAULT_HOLD))
    }

    /// The autopilot waits while the performer is changing scenes.
    fn run_autopilot(&mut self, dt: Seconds, params: &mut Parameters, beats: &BeatClock) {
        if params.unmodulated(Global::Autopilot) == 0.0 {
            self.hold_progress = 0.0;
            return;
        }
        let is_over = match self.hold() {
            // Ending on a beat keeps the changes in time with music whose tempo wanders.
            Some(TimeSpan::Beats(length)) if length.fract() == 0.0 => {
                (1.0 - self.hold_progress) * length < 0.5 && beats.crossed(Beats(1.0))
            }
            _ => self.hold_progress >= 1.0 - ROUNDING,
        };
        if is_over {
            self.follow_on(params, beats);
        }
        self.hold_progress += self.hold().map_or(0.0, |hold| dt.0 / hold.seconds(params.bpm()));
    }

    /// Chooses the scenes to start with. It must come before the first tick.
    pub fn start_at(&mut self, current: SceneId, cue: Option<SceneId>) {
        (self.current, self.cue) = (current, cue);
    }

    /// Follows each scene into a new version of the setlists, which `params` must already have. Ends the preview.
    pub fn reload(&mut self, library: Arc<SetlistLibrary>, params: &mut Parameters) {
        let before = std::mem::replace(&mut self.library, library.clone());
        let successor = |scene: SceneId| library.successor(&before, scene);
        self.current = library.successor_or_nearest(&before, self.current);
        self.preview = None;
        self.waiting = self.waiting.and_then(successor);
        self.cue = self.cue.and_then(successor);
        if self.cue.is_none() {
            params.set_at_once(Global::Crossfade, 0.0);
        }
        self.mixer.renumber(successor, self.current);
        for active in self.mixer.active_scenes.iter().filter(|active| active.start == Some(HistoryStart::Kept)) {
            params.setlists[active.scene.setlist].restart(active.scene);
        }
        params.apply_changes(&self.setlist().timing.globals(), &before.setlists[self.current.setlist].timing.globals());
    }
}
