//! `ShowState`: the parameters, scenes and tempo that commands act on, and what setting or firing each address does.

use std::sync::Arc;

use super::{
    args,
    clock::TickClock,
    mixer::DrawCheck,
    modulation,
    parameters::Parameters,
    refusal::{Outcome, Refusal},
    request::{FileRequest, Request},
    scene_switcher::SceneSwitcher,
    set_values::SetValues,
    tempo::BeatClock,
};
use crate::{
    analysis::Sound,
    command::{Arg, ENVELOPES, Global, split_knob},
    param::{ParamKind, ParamValue},
    setlist::{BPM, ParamRef, SceneId, Setlist, SetlistLibrary, TempoSource},
    stage_state::{Firing, ParamState, StageState},
    time::Seconds,
};

/// Every `ParamRef` that its methods take or return is in the current setlist.
pub struct ShowState {
    pub params: Parameters,
    pub scenes: SceneSwitcher,
    pub beats: BeatClock,
    pub clock: TickClock,
    /// Whether `/master/clear` has fired since the picture last advanced. It waits during a freeze.
    pub is_clear_pending: bool,
    /// Whether a command has set a parameter.
    pub is_touched: bool,
    pub requests: Vec<Request>,
}

/// What an address reaches.
#[derive(Clone, Copy)]
pub struct ParamAddress {
    pub target: ParamRef,
    /// Whether the address starts with `/knob`, and so takes a position from 0 to 1 in place of a value.
    pub is_knob: bool,
}

impl ShowState {
    pub fn new(library: Arc<SetlistLibrary>, scene: SceneId) -> Self {
        let params = Parameters::new(&library.setlists);
        Self {
            beats: BeatClock::new(params.bpm()),
            clock: TickClock::new(library.setlists[scene.setlist].tick_rate),
            scenes: SceneSwitcher::new(library, scene),
            params,
            is_clear_pending: false,
            is_touched: false,
            requests: Vec::new(),
        }
    }

    pub fn reload(&mut self, library: Arc<SetlistLibrary>, is_saved: bool) {
        self.params.reload(&library.setlists, is_saved);
        self.scenes.reload(library, &mut self.params);
    }

    pub fn setlist(&self) -> &Arc<Setlist> {
        self.scenes.setlist()
    }

    /// The scene in which addresses are looked up.
    pub fn addressed_scene(&self) -> SceneId {
        self.scenes.addressed_scene(&self.params)
    }

    pub fn target(&self, address: &str) -> Option<ParamRef> {
        self.setlist().target(self.addressed_scene().scene, address)
    }

    pub fn resolve(&self, address: &str) -> Option<ParamAddress> {
        let (is_knob, address) = split_knob(address);
        Some(ParamAddress { target: self.target(address)?, is_knob })
    }

    pub fn param_state(&self, target: ParamRef) -> &ParamState {
        self.params.param_state(self.scenes.current.setlist, target)
    }

    pub fn param_state_mut(&mut self, target: ParamRef) -> &mut ParamState {
        self.params.param_state_mut(self.scenes.current.setlist, target)
    }

    fn stage(&self, target: ParamRef) -> Option<&StageState> {
        self.params.setlists[self.scenes.current.setlist].stage(target)
    }

    /// For a bank's `clip`, the index of the clip that plays, and for its `position` how far that has come. `None` for
    /// any other target, and while the target's scene does not play.
    pub fn playback_value(&self, target: ParamRef) -> Option<f64> {
        let stage =
            self.stage(target).filter(|_| self.scenes.plays(SceneId { scene: target.scene, ..self.scenes.current }))?;
        let (index, progress) = stage.playing_clip().filter(|_| stage.effect.roles.restarts_clip(target.param))?;
        Some(if matches!(stage.params[target.param].param.kind, ParamKind::Clip(_)) { index as f64 } else { progress })
    }

    /// A target's set value, as controllers are told it. A scene is its index, and no cue is -1.
    pub fn unmodulated(&self, target: ParamRef) -> f64 {
        let set = || self.param_state(target).unmodulated(target.part.unwrap_or(0));
        match target.global() {
            Some(Global::Go) => self.scenes.current.scene as f64,
            Some(Global::Cue) => self.scenes.cue.map_or(-1.0, |cue| cue.scene as f64),
            Some(_) => set(),
            None => self.params.setlists[self.scenes.current.setlist].resting_position(target).unwrap_or_else(set),
        }
    }

    /// Whether `address` is already set to `value`, or plays that clip. `None` if it cannot take that value.
    pub fn is_set_to(&self, ParamAddress { target, is_knob }: ParamAddress, value: &Arg) -> Option<bool> {
        let (control, args) = (self.param_state(target), std::slice::from_ref(value));
        let name = || args::name(args).ok().flatten();
        let number = match (target.global(), value) {
            (_, Arg::Number(position)) if is_knob => self.setlist().range(target)?.value_at(*position),
            (Some(Global::GoToSetlist), _) => {
                return Some(self.scenes.library.find(&name()?).ok()? == self.scenes.current.setlist);
            }
            (Some(Global::Go | Global::Cue), _) => self.setlist().find_scene(&name()?)? as f64,
            _ => match args::value(&control.param, target, args).ok()? {
                ParamValue::Number(number) => number,
                other => return Some(other == control.unmodulated_value()),
            },
        };
        let playing = self.playback_value(target).filter(|_| self.setlist().is_selector(target));
        Some((playing.unwrap_or_else(|| self.unmodulated(target)) - number).abs() < 1e-6)
    }

    /// Sets or fires a parameter from a message's arguments.
    pub fn set(&mut self, ParamAddress { target, is_knob }: ParamAddress, args: &[Arg]) -> Outcome {
        let param = self.param_state(target).param.clone();
        self.is_touched = true;
        match (args, target.global()) {
            _ if param.is_trigger() => self.fire(target, args::firing(args)?),
            ([Arg::Number(position), ..], _) if is_knob => {
                let range = self.setlist().range(target).ok_or(Refusal::Takes("no knob position; name a number"))?;
                self.set_number(target, range.value_at(*position));
            }
            _ if is_knob => return Err(Refusal::Takes("a number from 0 to 1")),
            (_, Some(Global::Go | Global::Cue)) => {
                let Some(name) = args::name(args)? else { return Ok(()) };
                self.set_number(target, self.setlist().find_scene(&name).ok_or(Refusal::UnknownScene(name))? as f64);
            }
            (_, Some(Global::GoToSetlist)) => {
                let Some(name) = args::name(args)? else { return Ok(()) };
                self.go_to_setlist(self.scenes.library.find(&name)?.scene(0));
            }
            // The router carries these out, since it has the mappings.
            (_, Some(Global::Learn | Global::Forget)) => {}
            // A button's release.
            ([Arg::Number(0.0), ..], _) if matches!(param.kind, ParamKind::Clip(_)) => {}
            _ => match args::value(&param, target, args)? {
                ParamValue::Number(number) => {
                    self.set_number(target, number);
                    if self.stage(target).is_some_and(|stage| stage.effect.roles.restarts_clip(target.param)) {
                        self.param_state_mut(target).repeat();
                    }
                }
                other => self.param_state_mut(target).set(&other),
            },
        }
        let max = if is_knob && !param.is_trigger() { 1 } else { args::max_count(&param, target) };
        if args.len() > max { Err(Refusal::ExtraArgs(max)) } else { Ok(()) }
    }

    pub fn set_number(&mut self, target: ParamRef, number: f64) {
        self.is_touched = true;
        match target.global() {
            Some(global) => self.set_global(global, number),
            None => self.params.setlists[self.scenes.current.setlist].set_number(target, number),
        }
    }

    pub fn toggle(&mut self, address: &str) -> Outcome {
        let switch = self.target(address).filter(|to| matches!(self.setlist().param(*to).kind, ParamKind::Switch));
        let target = switch.ok_or_else(|| Refusal::Other(format!("`{address}` is no switch")))?;
        self.set_number(target, 1.0 - self.unmodulated(target));
        Ok(())
    }

    /// Puts a parameter back to its value in the file. Of the globals, only numbers are reset.
    pub fn reset(&mut self, address: &str) {
        let Some(target) = self.target(address) else { return };
        self.is_touched = true;
        let param = self.setlist().param(target);
        match (target.global(), &param.kind, &param.default) {
            (Some(global), ParamKind::Number(_), ParamValue::Number(default)) => self.set_global(global, *default),
            (Some(_), ..) => {}
            (None, ..) => self.params.setlists[self.scenes.current.setlist].reset_param(target),
        }
    }

    /// `pointer` is the mouse's x, y and button.
    pub fn move_pointer(&mut self, pointer: [f64; 3]) {
        self.is_touched = true;
        let focus = self.addressed_scene();
        for stage in self.params.setlists[focus.setlist].stages_mut(focus) {
            for (param, value) in stage.effect.rules.pointer.into_iter().flatten().zip(pointer) {
                stage.params[param].set_number(0, value);
            }
        }
    }

    /// Fires a trigger. A velocity of 0 is a button's release, which matters only to an envelope.
    pub fn fire(&mut self, target: ParamRef, firing: Firing) {
        let scene = SceneId { scene: target.scene, ..self.scenes.current };
        if firing.velocity > 0.0 && self.step_bank(scene, target) {
            return;
        }
        let is_in_use = || self.scenes.in_use(&self.params).iter().any(|(other, _)| *other == scene);
        let envelope = self.param_state(target).param.name.strip_prefix(ENVELOPES);
        if let Some(signal) = envelope.and_then(|name| self.setlist().signal(name)) {
            let envelope = self.params.setlists[scene.setlist].signals.envelope(signal);
            if firing.velocity > 0.0 { envelope.fire(firing) } else { envelope.release(firing.pitch) }
        } else if firing.velocity > 0.0 && (target.stage.is_none() || is_in_use()) {
            self.param_state_mut(target).fire(firing);
            if let Some(global) = target.global() {
                self.fire_global(global);
            }
        }
    }

    /// Chooses another clip if `target` is one of a bank's triggers in `scene`, and returns whether it is.
    fn step_bank(&mut self, scene: SceneId, target: ParamRef) -> bool {
        let Some(stage) = self.params.setlists[scene.setlist].stage_mut(target) else { return false };
        let Some(step) = stage.effect.roles.bank.and_then(|bank| bank.step(target.param)) else { return false };
        // Two banks that are stepped in one tick must not choose alike.
        stage.step_bank(step, self.clock.tick << 16 ^ target.stage.unwrap_or(0) as u64);
        true
    }

    pub fn set_global(&mut self, global: Global, number: f64) {
        let Self { params, scenes, beats, clock, .. } = self;
        let scene = SceneId { scene: number as usize, ..scenes.current };
        let names_link = number.round() >= f64::from(TempoSource::Link as u8);
        match global {
            Global::Go => scenes.go(scene, params, beats),
            Global::Cue => scenes.set_cue(Some(scene), params),
            Global::Crossfade => scenes.crossfade(number, params),
            Global::Bpm => {
                beats.tempo.set_bpm(BPM.constrain(number), Seconds(clock.now.0.max(clock.tick_start().0)));
                self.override_tempo_source();
            }
            Global::Follow if names_link && !TempoSource::Link.is_available() => {
                self.requests.push(Request::Log(TempoSource::NO_LINK.into()));
            }
            _ => params.set(global, number),
        }
    }

    fn fire_global(&mut self, global: Global) {
        let (focus, now) = (self.addressed_scene(), self.clock.now);
        let Self { params, scenes, beats, requests, .. } = self;
        let scene_name = || scenes.library.scene(focus).name.clone();
        match global {
            Global::Clear => self.is_clear_pending = true,
            Global::Tap if beats.tap(now) => self.override_tempo_source(),
            Global::Downbeat => beats.downbeat(params.tempo_source(), now),
            Global::Earlier => beats.tempo.nudge(1.0),
            Global::Later => beats.tempo.nudge(-1.0),
            Global::Half | Global::Double => {
                let factor = if global == Global::Half { 0.5 } else { 2.0 };
                let bpm = params.unmodulated(Global::Bpm) * factor;
                if BPM.constrain(bpm) == bpm {
                    beats.tempo.multiply(factor, now);
                    params.set_at_once(Global::Bpm, bpm);
                }
            }
            Global::Next => scenes.step(1, params, beats),
            Global::Previous => scenes.step(-1, params, beats),
            Global::NextSetlist | Global::PreviousSetlist => {
                let step = if global == Global::NextSetlist { 1 } else { -1 };
                let setlist = scenes.library.neighbour(focus.setlist, step);
                self.go_to_setlist(setlist.scene(0));
            }
            Global::Reset => {
                params.setlists[focus.setlist].reset_scene(focus);
                requests.push(Request::File(FileRequest::DiscardEdits { setlist: focus.setlist, scene: scene_name() }));
            }
            Global::Save | Global::SaveSetlist => {
                let only = (global == Global::Save).then_some(focus);
                let mut values = SetValues::capture(&params.setlists[focus.setlist], only);
                values.values.retain(|value| !value.is_macro());
                let scene = only.map(|_| scene_name());
                requests.push(Request::File(FileRequest::Save { setlist: focus.setlist, scene, values }));
            }
            Global::Dismiss => requests.push(Request::Dismiss),
            // The engine fills in the lines, since the router has the mappings.
            Global::List => requests.push(Request::ListMappings(Vec::new())),
            Global::Refresh => requests.push(Request::Refresh),
            _ => {}
        }
    }

    fn go_to_setlist(&mut self, first_scene: SceneId) {
        if first_scene.setlist != self.scenes.current.setlist {
            self.scenes.go(first_scene, &mut self.params, &self.beats);
        }
    }

    /// The performer's tempo turns the beat tracker off, and is proposed to Link. A running MIDI clock still wins.
    fn override_tempo_source(&mut self) {
        self.params.set_at_once(Global::Bpm, self.beats.tempo.bpm());
        match self.params.tempo_source() {
            TempoSource::Auto => self.params.set_at_once(Global::Follow, (TempoSource::Manual as u8).into()),
            #[cfg(feature = "link")]
            TempoSource::Link => self.requests.push(Request::LinkTempo(self.beats.tempo.bpm())),
            _ => {}
        }
    }

    pub fn receive_midi_clock(&mut self, port: &str, message: [u8; 3]) {
        if self.params.tempo_source() == TempoSource::Midi {
            self.beats.follow_midi_clock(port, message, self.clock.now);
        }
    }

    /// Works out one tick: the beat, the signals, the scene changes, and then every parameter's value.
    pub fn advance(&mut self, sound: &Sound, is_drawable: DrawCheck) {
        let Self { params, beats, clock, .. } = self;
        let (now, dt) = (clock.tick_start(), clock.dt());
        clock.now = now;
        if let Some(detected) = sound.beat.filter(|_| params.tempo_source() == TempoSource::Auto) {
            beats.follow_audio(detected, Seconds(params.value(Global::Latency)), clock);
        }
        if params.tempo_source() != TempoSource::Manual {
            params.set_at_once(Global::Bpm, beats.tempo.bpm());
        }
        beats.count(now);
        let mut bands = &sound.bands[..];
        for state in &mut params.setlists {
            state.signals.tick(&state.setlist.signals, sound.onset, &mut bands, clock, beats);
        }
        self.fire_by_signals(dt);

        let Self { params, scenes, beats, .. } = self;
        scenes.advance(dt, params, beats, is_drawable);
        modulation::update_values(params, scenes, dt);
        if params.tempo_source() == TempoSource::Manual {
            beats.tempo.set_bpm(params.bpm(), now);
        }
    }

    /// Fires the triggers whose signals have risen. Only the current scene fires anything outside its own stages.
    fn fire_by_signals(&mut self, dt: Seconds) {
        let (library, current) = (self.scenes.library.clone(), self.scenes.current);
        for (scene, _) in self.scenes.in_use(&self.params) {
            for modulation in &library.scene(scene).modulations {
                let Some(firing) = modulation::firing(&self.params, scene, modulation, dt) else { continue };
                if !library.setlists[scene.setlist].is_shared(modulation.target) {
                    // A previewed scene must keep its chosen clip. Its trigger fires, and does nothing.
                    if !(self.scenes.plays(scene) && self.step_bank(scene, modulation.target)) {
                        self.params.param_state_mut(scene.setlist, modulation.target).fire(firing);
                    }
                } else if scene == current && self.scenes.current == current {
                    self.fire(modulation.target, firing);
                }
            }
        }
    }

    /// Ends the tick, once its plan is made. Stages have consumed their own triggers' firings by then.
    pub fn finish_tick(&mut self) {
        self.params.outside_stages_mut().for_each(|control| control.firings.clear());
        self.clock.finish_tick();
        self.clock.set_tick_rate(self.scenes.setlist().tick_rate);
    }
}
