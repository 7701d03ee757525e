//! The instrument without its devices: commands and sound go in, and each tick a `Plan` comes out.

mod args;
mod envelope;
mod globals;
mod mixer;
mod modulation;
mod planner;
mod readback;
mod resume;
mod revise;
pub(crate) mod router;
mod scene_switcher;
mod set_values;
mod setlist_state;
mod show_state;
mod signals;
mod tempo;
#[cfg(test)]
mod tests;
mod view;

use std::{collections::BTreeMap, sync::Arc};

use crate::{
    analysis::{Band, Sound, Trim},
    command::Global,
    plan::{ActiveScene, Plan, ScenePlan, StagePlan},
    setlist::{Leader, Mapping, SceneId, Setlist, SetlistLibrary, Target},
    size::Size,
    stage_state::{
        control::Control,
        state::{Moment, StageState},
    },
};
use mixer::Mixer;
pub use planner::ScenePreview;
pub use resume::{MasterState, Memory, MemoryV1};
pub use router::Mappings;
use router::holds::Holds;
use scene_switcher::Changes;
pub use set_values::{SetValue, SetValues};
use setlist_state::SetlistState;
use tempo::Beats;
pub use view::View;

/// What the engine asks of the program around it.
pub enum Request {
    Say(String),
    /// Write these values, and the edits to the same scenes, into the setlist's file. Without a `scene`, all of them.
    Save {
        setlist: usize,
        scene: Option<String>,
        values: SetValues,
    },
    /// Undo the unsaved edits to a scene and to the master chain.
    Reset {
        setlist: usize,
        scene: String,
    },
    /// Take away the notices that the performer has read.
    Dismiss,
    StoreLearned(Vec<Mapping>),
    /// Show these lines, one for each mapping.
    List(Vec<String>),
    /// Send every value to the OSC controllers again.
    Refresh,
    /// Propose this tempo to the Link session.
    #[cfg(feature = "link")]
    LinkTempo(f64),
}

pub struct Engine {
    library: Arc<SetlistLibrary>,
    pub canvas: Size,
    /// One for each `Global`.
    globals: Vec<Control>,
    /// One for each setlist.
    acts: Vec<SetlistState>,
    /// The positions of the macros that were touched in the setlists before the current one, by address.
    macros: BTreeMap<String, f64>,
    /// What the config says of the sound.
    trims: Vec<(Global, Option<f64>)>,
    holds: Holds,
    /// Whether any command has reached a parameter, as no signal, reload or autopilot does.
    pub is_touched: bool,
    /// The scene that plays or is arriving.
    current: SceneId,
    changes: Changes,
    mixer: Mixer,
    ticks: u64,
    /// When the command in hand came, in seconds.
    now: f64,
    beats: Beats,
    mappings: Mappings,
    midi: router::State,
    osc: router::patterns::State,
    /// A clear waits while the picture is held.
    clear: bool,
    plan: Plan,
    /// A scene to play out of the audience's sight.
    pub preview: Option<ScenePreview>,
    /// Whoever runs the engine takes these away.
    pub requests: Vec<Request>,
    /// The last `Command::Date`, and its time.
    date: Option<([f64; 4], f64)>,
    /// Ticks that were dropped since the last one that ran.
    skipped: u64,
}

impl Engine {
    pub fn new(library: Arc<SetlistLibrary>, scene: usize, mappings: Mappings, canvas: Size) -> Self {
        let declared = &library.setlists[0].globals[..Global::ALL.len()];
        let globals: Vec<_> = declared.iter().map(|param| Control::new(param, &param.default)).collect();
        Self {
            canvas,
            acts: library.setlists.iter().map(SetlistState::new).collect(),
            macros: BTreeMap::new(),
            trims: Vec::new(),
            holds: Holds::default(),
            is_touched: false,
            current: SceneId { setlist: 0, scene },
            changes: Changes::default(),
            mixer: Mixer::default(),
            ticks: 0,
            now: 0.0,
            beats: Beats::new(globals[Global::Bpm as usize].value()),
            mappings,
            midi: router::State::default(),
            osc: router::patterns::State::default(),
            clear: false,
            plan: Plan::default(),
            preview: None,
            requests: Vec::new(),
            date: None,
            skipped: 0,
            globals,
            library,
        }
    }

    pub fn scene(&self) -> SceneId {
        self.current
    }

    /// That of the last tick.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    pub fn library(&self) -> &Arc<SetlistLibrary> {
        &self.library
    }

    /// When the coming tick starts.
    pub fn seconds(&self) -> f64 {
        self.ticks as f64 / self.library.tick_rate
    }

    /// The year, the month, the day and the seconds since midnight. It stands still until it has been set.
    pub fn date(&self) -> [f64; 4] {
        self.date.map_or([2000.0, 1.0, 1.0, 0.0], |([year, month, day, second], set)| {
            [year, month, day, second + self.seconds() - set]
        })
    }

    /// The bands that a tick's `Sound` must hold.
    pub fn bands(&self) -> Vec<Band> {
        self.acts.iter().flat_map(SetlistState::bands).collect()
    }

    pub fn trim(&self) -> Trim {
        let bpm = (self.leader() == Leader::Auto).then(|| self.setlist().timing.search);
        Trim { gain: self.global(Global::Gain), gate: self.global(Global::Gate), bpm }
    }

    /// Gives a global its value without a glide.
    pub fn set_at_once(&mut self, global: Global, value: f64) {
        let control = &mut self.globals[global as usize];
        control.set_number(0, value);
        control.arrive();
    }

    /// Takes what the config says of the sound, where that has changed.
    pub fn take_trims(&mut self, trims: Vec<(Global, Option<f64>)>) {
        let before = std::mem::replace(&mut self.trims, trims.clone());
        for trim in trims.into_iter().filter(|trim| !before.contains(trim)) {
            if let (global, Some(value)) = trim {
                self.set_at_once(global, value);
            }
        }
    }

    /// What has been set in a setlist, and not saved.
    pub fn set_values(&self, setlist: usize) -> SetValues {
        self.acts[setlist].set_values(None)
    }

    /// Keeps the tempo true over ticks that were never run.
    pub fn skip(&mut self, ticks: u64) {
        self.ticks += ticks;
        self.skipped += ticks;
    }

    /// Runs one tick. A scene arrives only once `drawable` says so, and until then the one before plays on.
    pub fn tick(&mut self, sound: &Sound, drawable: impl Fn(SceneId) -> bool) -> &Plan {
        // Glides, fades and envelopes keep to the clock, even where ticks were dropped.
        let (seconds, dt) = (self.seconds(), (self.skipped + 1) as f64 / self.library.tick_rate);
        self.now = seconds;
        self.count_beats(sound, self.library.tick_rate.recip());
        let mut bands = sound.bands.iter().copied();
        for act in &mut self.acts {
            act.signals.update(&act.setlist.signals, sound.onset, &mut bands, seconds, &self.beats, dt);
        }
        self.fire_by_signals(dt);
        self.change_scenes(dt, drawable);
        self.modulate(dt);
        if self.leader() == Leader::Manual {
            self.beats.tempo.set_bpm(self.bpm(), seconds);
        }

        self.plan.advances = self.global(Global::Freeze) == 0.0 && !self.mixer.active_scenes.is_empty();
        (self.plan.tick, self.plan.test_pattern) = (self.ticks, self.global(Global::TestPattern) > 0.0);
        self.plan.brightness = (self.global(Global::Brightness) * (1.0 - self.global(Global::Blackout))) as f32;
        if self.plan.advances {
            self.plan_picture(sound);
        }
        let own = self.acts.iter_mut().flat_map(|act| &mut act.own);
        self.globals.iter_mut().chain(own).for_each(|control| control.firings.clear());
        (self.ticks, self.skipped) = (self.ticks + 1, 0);
        &self.plan
    }

    fn plan_picture(&mut self, sound: &Sound) {
        let moment = Moment {
            tick: self.ticks,
            tick_rate: self.library.tick_rate,
            canvas: self.canvas,
            trails: self.global(Global::Trails),
            bpm: self.bpm(),
            beat: self.beats.beat,
            date: self.date(),
            onset: sound.onset && self.global(Global::Reactivity) > 0.0,
            elapsed: self.elapsed(),
            clear: std::mem::take(&mut self.clear),
        };
        self.plan.coming = self.coming();
        self.plan_preview(&moment, sound);
        let plan = &mut self.plan;
        (plan.clear, plan.seed) = (moment.clear, moment.tick as u32);
        (plan.dt, plan.sound) = (moment.tick_rate.recip() as f32, sound.shape);
        plan.active_scenes.resize_with(self.mixer.active_scenes.len(), ScenePlan::default);
        for (active, plan) in self.mixer.active_scenes.iter_mut().zip(&mut plan.active_scenes) {
            plan.active = ActiveScene { start: active.start.take(), ..*active };
            let SceneId { setlist, scene } = active.scene;
            plan.stages.resize_with(self.library.scene(active.scene).stages.len(), StagePlan::default);
            StageState::tick_all(&mut self.acts[setlist].scenes[scene], &moment, &mut plan.stages);
        }
        // A setlist's `post` ticks once, however many of its scenes play.
        for (setlist, act) in self.acts.iter_mut().enumerate() {
            let active_scenes = plan.active_scenes.iter_mut().filter(|plan| plan.active.scene.setlist == setlist);
            let mut ends = active_scenes.map(|plan| &mut plan.stages[act.scenes[plan.active.scene.scene].len()..]);
            match ends.next() {
                Some(first) => {
                    StageState::tick_all(&mut act.master, &moment, first);
                    ends.for_each(|other| other.clone_from_slice(first));
                }
                None => act.master.iter_mut().for_each(StageState::enter),
            }
        }
    }

    fn setlist(&self) -> &Arc<Setlist> {
        &self.library.setlists[self.current.setlist]
    }

    /// A global as the last tick used it.
    fn global(&self, global: Global) -> f64 {
        self.globals[global as usize].value()
    }

    /// A global as it was set.
    pub fn setting(&self, global: Global) -> f64 {
        self.globals[global as usize].as_set(0)
    }

    /// `target` is one of the current setlist's.
    fn control(&self, target: Target) -> &Control {
        match target.global() {
            Some(global) => &self.globals[global as usize],
            None => self.acts[self.current.setlist].control(target),
        }
    }

    fn control_in(&mut self, setlist: usize, target: Target) -> &mut Control {
        match target.global() {
            Some(global) => &mut self.globals[global as usize],
            None => self.acts[setlist].control_mut(target),
        }
    }
}
