//! The playback of one parameter's clips: which of them plays, where it stands, and the one that is fading out.

use std::sync::Arc;

use super::{inputs::TickInputs, param_state::ParamState};
use crate::{
    clip::{Clip, ClipKind, Play, Playhead, SEQUENCE_FPS, Transport},
    effect::{BankStep, Roles},
    plan::{ClipPlan, Detail, StagePlan},
};

/// The choices of `play` in shaders/lib/common.yaml.
const PLAYS: [Play; 3] = [Play::Loop, Play::Once, Play::Bounce];
/// The choices of `then`.
const FOLLOW_ONS: [FollowOn; 4] =
    [FollowOn::Stay, FollowOn::Clip(BankStep::Next), FollowOn::Clip(BankStep::Random), FollowOn::Scene];

#[derive(Clone, Copy, PartialEq)]
enum FollowOn {
    Stay,
    Clip(BankStep),
    Scene,
}

pub struct Playback {
    /// The parameter that names the clips.
    pub param: usize,
    clips: Arc<[Arc<Clip>]>,
    /// `None` before the first tick, and while there are no clips.
    current: Option<PlayingClip>,
    outgoing: Option<PlayingClip>,
    /// The index of the clip that plays.
    playing: Option<usize>,
    /// Whether the chosen clip starts at the next chance, even if it is the one that plays.
    is_retriggered: bool,
    /// The beat and the value of `position` in the last tick.
    beat: f64,
    scrub: f64,
    /// `Detail::zoom`. It only rises, so that a pulsing `scale` does not have the clip decoded again and again.
    zoom: i8,
}

#[derive(Clone)]
struct PlayingClip {
    clip: Arc<Clip>,
    playhead: Playhead,
    /// In seconds, once the program has reported it.
    length: Option<f64>,
}

/// A stage's parameters, with the roles that name them.
pub struct Controls<'a> {
    pub roles: &'a Roles,
    pub params: &'a mut [ParamState],
}

impl Controls<'_> {
    fn value(&self, param: Option<usize>, default: f64) -> f64 {
        param.map_or(default, |param| self.params[param].value())
    }

    /// Whether a command has set the parameter since the last call, even to the value that it had.
    fn take_repeat(&mut self, param: Option<usize>) -> bool {
        param.is_some_and(|param| !std::mem::take(&mut self.params[param].firings).is_empty())
    }

    /// Chooses another clip of the bank, or with only one the same again. `seed` decides a random step.
    pub fn step_bank(&mut self, step: BankStep, seed: u64) {
        let Some(bank) = self.roles.bank else { return };
        let chosen = &mut self.params[bank.clip];
        let count = chosen.param.choices().map_or(0, <[_]>::len).max(1);
        chosen.set_number(0, step.from(chosen.unmodulated(0) as usize, count, seed) as f64);
        chosen.finish_glide();
        chosen.repeat();
    }
}

impl PlayingClip {
    fn advance(&mut self, transport: &Transport, sequence_fps: f64) -> bool {
        let is_sequence = matches!(self.clip.kind, ClipKind::Sequence(_)) && transport.beats == 0.0;
        let speed = transport.speed * if is_sequence { sequence_fps / SEQUENCE_FPS } else { 1.0 };
        self.playhead.advance(&Transport { speed, ..*transport }, self.length)
    }
}

impl Playback {
    pub fn new(param: usize, clips: Arc<[Arc<Clip>]>) -> Self {
        let (current, outgoing, playing, is_retriggered, beat, scrub, zoom) = Default::default();
        Self { param, clips, current, outgoing, playing, is_retriggered, beat, scrub, zoom }
    }

    /// Makes the next tick the first.
    pub fn stop(&mut self) {
        *self = Self::new(self.param, self.clips.clone());
    }

    /// Goes on from `old`, the playback of the same parameter before a reload.
    pub fn carry_over(&mut self, old: &Self) {
        let (current, outgoing) = (old.current.clone(), old.outgoing.clone());
        let playing = current.as_ref().and_then(|current| self.clips.iter().position(|clip| *clip == current.clip));
        *self = Self { param: self.param, clips: self.clips.clone(), current, outgoing, playing, ..*old };
    }

    /// The index of the clip that plays, and its progress from the in point to the out point.
    pub fn playing(&self) -> Option<(usize, f64)> {
        Some((self.playing?, self.current.as_ref()?.playhead.progress()))
    }

    pub fn set_length(&mut self, is_outgoing: bool, seconds: f64) {
        if let Some(playing) = if is_outgoing { &mut self.outgoing } else { &mut self.current } {
            playing.length = Some(seconds);
        }
    }

    fn transport(&mut self, controls: &Controls, inputs: &TickInputs) -> Transport {
        let (clip, transport) = (controls.roles.clip, controls.roles.transport);
        let [from, to] = transport.map_or([0.0, 1.0], |roles| roles.span.map(|end| controls.params[end].value()));
        Transport {
            speed: clip.map_or(0.0, |roles| controls.value(roles.speed, 1.0)),
            beats: controls.value(clip.and_then(|roles| roles.beats), 0.0),
            span: [from.min(to), from.max(to)],
            play: PLAYS[controls.value(transport.map(|roles| roles.play), 0.0) as usize],
            bpm: inputs.bpm,
            elapsed_seconds: inputs.elapsed.0,
            // This includes a freeze and any jump of the beat, after which the clip must still be on the beat.
            elapsed_beats: inputs.steady_beat - std::mem::replace(&mut self.beat, inputs.steady_beat),
        }
    }

    /// Moves on by one tick, and adds the clip that plays to `plan`. Returns whether a change of clip has begun.
    pub fn tick(&mut self, controls: &mut Controls, inputs: &TickInputs, plan: &mut StagePlan) -> bool {
        let transport = self.transport(controls, inputs);
        let roles = controls.roles.transport;
        let chooser = controls.roles.bank.filter(|bank| bank.file == self.param).map(|bank| bank.clip);
        let sequence_fps = controls.value(roles.map(|roles| roles.fps), SEQUENCE_FPS);
        let scrub = controls.value(roles.map(|roles| roles.position), 0.0);
        let has_moved = std::mem::replace(&mut self.scrub, scrub) != scrub;
        let mut is_scrubbed = controls.take_repeat(roles.map(|roles| roles.position)) || has_moved;
        self.is_retriggered |= controls.take_repeat(chooser);
        if self.current.is_none() && controls.value(roles.map(|roles| roles.carry_on), 0.0) > 0.0 {
            is_scrubbed &= !self.take_over(controls, chooser, inputs);
        }

        if let Some(outgoing) = &mut self.outgoing {
            outgoing.advance(&transport, sequence_fps);
        }
        let has_ended = self.current.as_mut().is_some_and(|current| current.advance(&transport, sequence_fps));
        let then = FOLLOW_ONS[controls.value(roles.map(|roles| roles.then), 0.0) as usize];
        let then = if has_ended && plan.is_active && !inputs.is_preview { then } else { FollowOn::Stay };
        if let FollowOn::Clip(step) = then
            && !self.wants_change(controls.value(chooser, 0.0) as usize)
        {
            controls.step_bank(step, inputs.tick);
            self.is_retriggered = controls.take_repeat(chooser);
        }
        plan.asks_for_next_scene |= then == FollowOn::Scene;

        let chosen = controls.value(chooser, 0.0) as usize;
        let changes = self.wants_change(chosen) && (inputs.is_on_quantum || self.current.is_none());
        if changes {
            let start = |clip: &Arc<Clip>| {
                let length = self.current.as_ref().filter(|current| current.clip == *clip).and_then(|same| same.length);
                PlayingClip { clip: clip.clone(), playhead: Playhead::start(&transport), length }
            };
            let next = self.clips.get(chosen).map(start);
            self.outgoing = std::mem::replace(&mut self.current, next).filter(|_| chooser.is_some());
            self.is_retriggered = false;
        }
        if !self.wants_change(chosen) {
            self.playing = self.current.is_some().then_some(chosen);
        }
        let restarts = controls.value(controls.roles.clip.and_then(|roles| roles.restart), 0.0) != 0.0;
        if let Some(current) = &mut self.current {
            if restarts {
                current.playhead = current.playhead.restarted();
            }
            if is_scrubbed || changes && transport.speed == 0.0 {
                current.playhead.set_progress(scrub);
            }
            // The next scene starts one tick later, and this tick must not show the clip's first frame again.
            let playhead = if then == FollowOn::Scene { current.playhead.at_end() } else { current.playhead };
            let current = PlayingClip { playhead, ..current.clone() };
            plan.clips.push(self.clip_plan(current, false, controls));
        }
        changes && self.outgoing.is_some()
    }

    /// Adds the clip that is fading out to `plan`, or ends it if the fade is over.
    pub fn plan_outgoing(&mut self, is_fading: bool, controls: &Controls, plan: &mut StagePlan) {
        self.outgoing.take_if(|_| !is_fading);
        if let Some(outgoing) = self.outgoing.clone() {
            plan.clips.push(self.clip_plan(outgoing, true, controls));
        }
    }

    fn wants_change(&self, chosen: usize) -> bool {
        self.is_retriggered || self.current.as_ref().map(|current| &current.clip) != self.clips.get(chosen)
    }

    /// Continues a clip of the bank that another scene played in the last tick. Returns whether there was one.
    fn take_over(&mut self, controls: &mut Controls, chooser: Option<usize>, inputs: &TickInputs) -> bool {
        let in_bank = |other: &'_ ClipPlan| self.clips.iter().position(|clip| *clip == other.clip);
        let chosen = controls.value(chooser, 0.0) as usize;
        let shared = inputs.clips_before.iter().filter_map(|other| Some((in_bank(other)?, other)));
        let Some((index, other)) = shared.min_by_key(|(index, _)| *index != chosen) else { return false };
        if let Some(chooser) = chooser.filter(|_| index != chosen) {
            controls.params[chooser].set_number(0, index as f64);
            controls.params[chooser].finish_glide();
        }
        self.current = Some(PlayingClip { clip: other.clip.clone(), playhead: other.playhead, length: other.length });
        self.is_retriggered = false;
        true
    }

    fn clip_plan(&mut self, playing: PlayingClip, is_outgoing: bool, controls: &Controls) -> ClipPlan {
        let PlayingClip { clip, playhead, length } = playing;
        let placement = controls.roles.placement;
        let scale = controls.value(placement.map(|roles| roles.scale), 1.0);
        self.zoom = self.zoom.max(scale.log2().ceil() as i8);
        let detail = Detail {
            zoom: if placement.is_some() { self.zoom } else { Detail::FULL_ZOOM },
            covers: controls.value(placement.map(|roles| roles.fit), 0.0) > 0.0,
            premultiplied: controls.value(controls.roles.transport.map(|roles| roles.premultiplied), 0.0) > 0.0,
        };
        ClipPlan { param: self.param, is_outgoing, clip, playhead, length, detail }
    }
}
