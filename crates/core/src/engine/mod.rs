//! The show's logic without devices, threads or a real clock: commands and sound go in, and each tick a `Plan` comes
//! out.
//!
//! [`Engine`] is a facade over three parts, none of which knows it:
//!
//! - `ControlRouter` takes MIDI, OSC and DMX to parameters: mappings, soft takeover, held pads, learn and feedback.
//! - `ShowState` is what commands act on: `Parameters`, `SceneSwitcher`, `SnapshotPlayer`, `GestureRecorder`,
//!   `BeatClock` and `TickClock`.
//! - `planner` turns that state into the tick's `Plan`.
//!
//! Beside the router, `cues` plays the setlist's cues by MIDI Show Control and by timecode.
//!
//! A [`ScenePreview`] plays a scene for the control page. It lives outside the engine, and only reads that state.
//!
//! [`crate::control`] follows a knob through them.

mod args;
mod autopilot;
mod bar_finder;
mod clock;
mod cues;
mod desk_levels;
mod envelope;
mod gestures;
mod globals;
mod macros;
mod mixer;
mod modulation;
mod mutation;
mod parameters;
mod planner;
mod preview;
mod readback;
mod recolor;
mod refusal;
mod request;
mod resume;
mod router;
mod scene_memory;
mod scene_switcher;
mod section;
mod set_values;
mod setlist_state;
mod show_state;
mod signals;
mod snapshots;
mod tempo;
#[cfg(test)]
mod tests;
mod undo;
mod unsaved;
mod variations;
mod view;

use std::{
    fmt::{self, Display},
    sync::Arc,
};

pub use crate::set_value::SetValue;
use crate::{
    analysis::{AnalysisSettings, Band, Sound},
    clip::Clip,
    command::{Arg, Command, Global, MidiFeedback, PortName},
    cue::ShowControlConfig,
    plan::{ClipPlan, Plan},
    setlist::{ParamRef, SceneId, SetlistId, SetlistLibrary, TempoSource},
    size::Size,
    stage_state::StageState,
    time::{Date, Seconds},
    visualiser::Preset,
};
pub use bar_finder::BarSource;
pub use cues::CueReport;
use cues::{GoPlayer, TimecodeChaser};
use parameters::Parameters;
pub use preview::ScenePreview;
pub use readback::Reading;
pub use request::{FileRequest, HistoryRequest, Request};
pub use resume::{MasterState, ResumeState, ResumeStateV1};
use router::ControlRouter;
pub use router::{ChartRow, DmxPatch, MappingStatus, Mappings, channel_chart};
pub use scene_memory::SceneMemory;
pub use set_values::{ResolvedValues, SetValues};
use setlist_state::SetlistState;
use show_state::ShowState;
pub use unsaved::Unsaved;
pub use view::EngineView;

/// Plays a library of setlists. It never blocks, and the same calls always lead to the same plans.
///
/// Times count from the start of the first tick.
pub struct Engine {
    state: ShowState,
    router: ControlRouter,
    show_control: GoPlayer,
    timecode: TimecodeChaser,
    /// Each tick overwrites it, so that its buffers are reused.
    plan: Plan,
    canvas: Size,
}

impl Engine {
    /// Starts in the scene with index `scene` of the first setlist, which must have such a scene.
    pub fn new(library: Arc<SetlistLibrary>, scene: usize, mappings: Mappings, canvas: Size) -> Self {
        let state = ShowState::new(library, SetlistId::FIRST.scene(scene));
        let mut router = ControlRouter::default();
        router.table.edit(&state, |own| *own = mappings);
        let (show_control, timecode) = Default::default();
        Self { state, router, show_control, timecode, plan: Plan::default(), canvas }
    }

    /// Carries out a command that `arrived` at that time. Each part of it that is refused is passed to `on_error`, whose
    /// argument costs little until it is formatted.
    pub fn apply(&mut self, command: &Command, arrived: Seconds, on_error: &mut impl FnMut(&dyn Display)) {
        let Self { state, router, show_control, timecode, .. } = self;
        state.clock.now = arrived;
        let mut refused = Vec::new();
        match command {
            Command::Set { address, args } => refused.extend(router.receive_osc(state, address, args).err()),
            Command::CatchUp { address, args, age } => state.catch_up(address, args, *age),
            Command::SysEx { port, message } if message.get(3) == Some(&0x02) => {
                refused = show_control.receive(state, port, message)
            }
            Command::SysEx { port, message } => refused = timecode.receive(state, port, message),
            Command::Midi { port, message: message @ [0xF1, ..] } => refused = timecode.receive(state, port, message),
            Command::Midi { port, message: message @ [0xF0..=0xFF, ..] } => state.receive_midi_clock(port, *message),
            Command::Midi { port, message } => refused = router.receive_midi(state, port, *message),
            Command::Dmx(levels) => refused = router.receive_dmx(state, levels),
            Command::Port { name, present } => router.set_port(state, name, *present),
            Command::Toggle(address) => refused.extend(state.toggle(address).err().map(|why| why.at(address))),
            Command::Reset(address) => refused.extend(state.reset(address).err().map(|why| why.at(address))),
            Command::Remember(addresses) => state.remember(addresses),
            Command::Restore(setlist, values) => state.restore(*setlist, values),
            Command::Date(date) => state.clock.set_date(*date),
            Command::Link(grid) => state.beats.follow_link(*grid, state.clock.now),
            Command::Pointer { x, y, down } => state.move_pointer([*x, *y, f64::from(*down)]),
            Command::Bundle(commands) => commands.iter().for_each(|command| self.apply(command, arrived, on_error)),
        }
        for refused in &refused {
            on_error(&fmt::from_fn(|f| {
                f.write_str(&refused.explain(self.library(), self.state.scene_of(&refused.address)))
            }));
        }
    }

    /// Runs one tick. A scene starts only once `is_drawable` says so, and until then the previous scene plays on.
    pub fn tick(&mut self, sound: &Sound, is_drawable: impl Fn(SceneId) -> bool) -> &Plan {
        self.router.release_idle_channels(&mut self.state);
        self.state.advance(sound, &is_drawable);
        planner::write_plan(&mut self.plan, &mut self.state, self.canvas, sound);
        self.state.finish_tick();
        self.router.table.resolve(&self.state);
        &self.plan
    }

    /// Reports the length in seconds of a `clip` that the last plan has in a stage of `scene`. A clip that keeps its own
    /// time waits at its start until then.
    pub fn set_clip_length(&mut self, scene: SceneId, stage: usize, clip: &ClipPlan, seconds: f64) {
        if let Some(stage) = self.planned_stage(scene, stage) {
            stage.set_clip_length(clip.param, clip.is_outgoing, seconds);
        }
    }

    /// Reports that the preset which the last plan has in a stage of `scene` cannot be loaded. Its bank goes on to another.
    pub fn skip_preset(&mut self, scene: SceneId, stage: usize) {
        if let Some(stage) = self.planned_stage(scene, stage) {
            stage.skip_preset();
        }
    }

    fn planned_stage(&mut self, scene: SceneId, stage: usize) -> Option<&mut StageState> {
        let ShowState { params, scenes, .. } = &mut self.state;
        match scene.transition() {
            Some(_) => scenes.mixer.transition.as_mut().and_then(|running| running.stage.as_mut()),
            None => params.setlist_mut(scene.setlist).stages_mut(scene).nth(stage),
        }
    }

    /// The preset that each visualiser among the scene's own stages would start with, and its seed.
    pub fn chosen_presets(&self, id: SceneId) -> impl Iterator<Item = (&Arc<Preset>, u64)> {
        let scene = self.library().scene(id);
        scene.stages[..scene.own_stage_count()].iter().enumerate().filter_map(move |(index, stage)| {
            let (bank, roles) = stage.effect.roles.bank.zip(stage.effect.roles.visualiser)?;
            let value = |param| {
                self.state.params.param_state(id.setlist, ParamRef::in_stage(id.scene, index, param)).unmodulated(0)
            };
            Some((stage.presets()?.get(value(bank.clip) as usize)?, value(roles.seed) as u64))
        })
    }

    /// The clip that each stage of `scene` would start with.
    pub fn chosen_clips(&self, scene: SceneId) -> impl Iterator<Item = &Arc<Clip>> {
        let stages = self.library().scene(scene).stages.iter().enumerate();
        stages.flat_map(move |(index, stage)| {
            stage.clips().filter_map(move |(param, clips)| {
                let chooser = stage.effect.roles.bank.filter(|bank| bank.file == param).map(|bank| bank.clip);
                let target = chooser.map(|param| ParamRef::in_stage(scene.scene, index, param));
                let chosen = target.map(|target| self.state.params.param_state(scene.setlist, target).unmodulated(0));
                clips.get(chosen.unwrap_or(0.0) as usize)
            })
        })
    }

    /// Drops ticks without running them. The next tick takes a longer step, so that everything keeps to the clock.
    pub fn skip(&mut self, ticks: u64) {
        self.state.clock.skip_and_make_up(ticks);
    }

    /// Like [`Engine::skip`], but the stages lose those ticks' motion, as they did in journals of release 0.1.0.
    pub fn skip_with_motion_lost(&mut self, ticks: u64) {
        self.state.clock.skip(ticks);
    }

    /// Takes what the engine has asked of the program since the last call, oldest first.
    pub fn take_requests(&mut self) -> Vec<Request> {
        let mut requests = std::mem::take(&mut self.state.requests);
        for request in &mut requests {
            if let Request::ListMappings(lines) = request {
                *lines = self.router.table.mappings().describe(self.state.setlist(), &self.library().bus);
            }
        }
        requests
    }

    /// Whether a command has set a parameter since [`Engine::clear_touched`]. Signals, reloads and the autopilot do not
    /// count.
    pub fn is_touched(&self) -> bool {
        self.state.is_touched
    }

    /// Makes [`Engine::is_touched`] false until the next command sets a parameter.
    pub fn clear_touched(&mut self) {
        self.state.is_touched = false;
    }

    /// The size that plans are made for, in pixels.
    pub fn canvas(&self) -> Size {
        self.canvas
    }

    /// Sets the size that plans are made for, from the next tick on.
    pub fn set_canvas(&mut self, canvas: Size) {
        self.canvas = canvas;
    }

    /// Tells a preview what has fired in the last tick, whose `sound` this is. Call it after every tick.
    pub fn inform_preview(&self, preview: &mut ScenePreview, sound: &Sound) {
        preview.listen(&self.state, sound);
    }

    /// Moves a preview on by `length`, and makes its plan. It must have the engine's version of the setlists.
    pub fn step_preview(&self, preview: &mut ScenePreview, sound: &Sound, canvas: Size, length: Seconds) {
        preview.step(&self.state, sound, canvas, length);
    }

    /// Sets a global without a glide, and without what a command to its address would also do.
    pub fn set_at_once(&mut self, global: Global, value: f64) {
        self.state.params.set_at_once(global, value);
    }

    /// Takes the config's audio gain, gate and latency. Only those that differ from the last call are set.
    pub fn apply_audio_config(&mut self, audio_config: Vec<(Global, Option<f64>)>) {
        self.state.params.apply_audio_config(audio_config);
    }

    /// Takes a new version of the setlists, which must have those of the old one at the same indices.
    ///
    /// Scenes are matched by name and stages by id. If the current scene is gone, the scene in its place plays. A value
    /// that has changed in its file wins over one that was set.
    pub fn reload(&mut self, library: Arc<SetlistLibrary>) {
        self.load_version(library, false);
    }

    /// Like [`Engine::reload`] for the version that a save has written, which overrules no value that was set since.
    pub fn reload_after_save(&mut self, library: Arc<SetlistLibrary>) {
        self.load_version(library, true);
    }

    fn load_version(&mut self, library: Arc<SetlistLibrary>, is_saved: bool) {
        self.state.reload(library, is_saved);
        self.router.reload(None, &self.state);
    }

    /// Replaces the config's and the profiles' mappings. The engine keeps its own learned mappings.
    pub fn set_mappings(&mut self, mappings: Mappings) {
        self.router.reload(Some(mappings), &self.state);
    }

    /// Takes the config's `midi.msc`.
    pub fn set_show_control(&mut self, config: ShowControlConfig) {
        self.show_control.config = config;
    }

    /// The state of MIDI Show Control and that of timecode, each if it is in use.
    pub fn cue_reports(&self) -> [Option<CueReport>; 2] {
        [self.show_control.report(&self.state), self.timecode.report(&self.state)]
    }

    /// Everything that the performer has set. A pad that is held counts as released.
    pub fn resume_state(&self) -> ResumeState {
        ResumeState::capture(&self.state)
    }

    /// Continues from an earlier run. Call it before the first tick. A value that has changed in its file since then
    /// wins, and whatever no longer exists is skipped.
    pub fn resume(&mut self, earlier: &ResumeState) {
        earlier.restore(&mut self.state);
    }

    /// The values that were set and not saved in a setlist.
    pub fn unsaved_values(&self, setlist: SetlistId) -> SetValues {
        SetValues::capture(&self.state.params.setlists[setlist], None)
    }

    /// What the parameters of `values` have now, in a setlist or the master bus. Those that are gone are left out.
    pub fn values_now(&self, setlist: SetlistId, values: &[SetValue]) -> Vec<SetValue> {
        self.state.values_now(setlist, values)
    }

    /// A copy of the state for other threads. With `all_scenes` it also has the values of the scenes that do not play.
    pub fn view(&self, all_scenes: bool) -> EngineView {
        EngineView::new(&self.state, &self.router, &self.plan, all_scenes)
    }

    /// Like [`Engine::view`], with the cued scene in focus if there is one.
    pub fn cue_view(&mut self) -> EngineView {
        let Self { state, router, plan, .. } = self;
        state.addressing(state.scenes.cue.is_some(), |state| EngineView::new(state, router, plan, false))
    }

    /// Every address that [`Engine::read`] can return one number or name for, in the order of the setlists.
    pub fn readable_addresses(&self) -> Vec<String> {
        readback::readable_addresses(self.library())
    }

    /// An address's value as the last tick used it, after glide and modulation. `None` outside the current scene.
    pub fn read(&self, address: &str) -> Option<Reading<'_>> {
        readback::read(&self.state, address)
    }

    /// The messages that bring OSC controllers up to date: every set value and its knob position, the signals, the
    /// beat, and the position of each mapped control.
    pub fn osc_feedback(&self) -> Vec<(String, Vec<Arg>)> {
        self.router.osc_feedback(&self.state)
    }

    /// The messages that bring LEDs and motor faders up to date. Each is returned once, so the caller must send them
    /// all.
    pub fn midi_feedback(&mut self) -> MidiFeedback {
        self.router.midi_feedback(&self.state)
    }

    /// The MIDI ports that were announced or have sent a channel message, and have not gone since.
    pub fn midi_ports(&self) -> Vec<PortName> {
        self.router.port_names()
    }

    /// The DMX mappings, with the learned ones. It is the same `Arc` for as long as they are the same.
    pub fn dmx_patch(&self) -> &Arc<DmxPatch> {
        self.router.table.dmx_patch()
    }

    /// Whether learn waits for a control to move.
    pub fn is_learning(&self) -> bool {
        self.router.learn.waiting_for().is_some()
    }

    /// The plan of the last tick.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The version of the setlists that plays.
    pub fn library(&self) -> &Arc<SetlistLibrary> {
        &self.state.scenes.library
    }

    /// The scene that plays or is fading in.
    pub fn scene(&self) -> SceneId {
        self.state.scenes.current
    }

    /// The scene that `/fx` reaches: the cued one during a crossfade, and otherwise the current one.
    pub fn addressed_scene(&self) -> SceneId {
        self.state.addressed_scene()
    }

    /// The scene that the crossfader fades to.
    pub fn cued(&self) -> Option<SceneId> {
        self.state.scenes.cue
    }

    /// When the next tick starts.
    pub fn seconds(&self) -> Seconds {
        self.state.clock.tick_start()
    }

    /// The rate of the next tick, in ticks a second. It becomes a setlist's own after that setlist's first tick.
    pub fn tick_rate(&self) -> f64 {
        self.state.clock.tick_rate()
    }

    /// The local date and time. It stands still until a `Command::Date` sets it.
    pub fn date(&self) -> Date {
        self.state.clock.date()
    }

    /// The tempo in beats a minute.
    pub fn bpm(&self) -> f64 {
        self.state.params.bpm()
    }

    /// The source of the tempo.
    pub fn tempo_source(&self) -> TempoSource {
        self.state.params.tempo_source()
    }

    /// A global's set value, without glide or modulation.
    pub fn unmodulated(&self, global: Global) -> f64 {
        self.state.params.unmodulated(global)
    }

    /// The frequency bands whose levels a tick's `Sound` must hold, in order.
    pub fn bands(&self) -> Vec<Band> {
        // The bands of the master bus come last, so they can be left out while nothing could read them.
        let Parameters { setlists, bus, .. } = &self.state.params;
        let is_read = !bus.setlist.scenes[0].modulations.is_empty();
        setlists.iter().chain(is_read.then_some(bus)).flat_map(SetlistState::bands).collect()
    }

    /// The settings for the audio analysis. They have a tempo range only while the beat tracker gives the tempo.
    pub fn analysis_settings(&self) -> AnalysisSettings {
        let bpm = (self.tempo_source() == TempoSource::Auto).then(|| self.state.setlist().timing.bpm_search);
        let [gain, gate] = [Global::Gain, Global::Gate].map(|global| self.state.params.value(global));
        AnalysisSettings { gain, gate, bpm }
    }
}
