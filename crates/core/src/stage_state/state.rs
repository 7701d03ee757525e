//! One stage in play: follows its effect's rules from parameters to a `StagePlan`.

use std::sync::Arc;

use super::{
    control::{Control, Firing},
    uniforms,
};
use crate::{
    effect::{Effect, Formula, Holds, Role, Run, Storage, Variable, Work},
    param::Kind,
    plan::{PassRun, StagePlan},
    playhead::{Elapsed, Playhead},
    random::random_unit,
    setlist::Stage,
    size::Size,
    time::Date,
};

/// The age of a trigger that has not fired: old enough to have no effect, small enough to square.
const NEVER: f64 = 1e6;
const MAX_RUNS: usize = 4096;
const LONGEST_SIDE: u32 = 16384;
const MAX_LAYERS: u32 = 256;
const MAX_ELEMENTS: u32 = 1 << 25;
/// What one dispatch can reach on every adapter.
const MAX_THREADS: u32 = 65535 * 64;

/// What all stages of a tick share.
#[derive(Clone, Copy)]
pub struct Moment {
    pub tick: u64,
    pub tick_rate: f64,
    pub canvas: Size,
    pub trails: f64,
    pub bpm: f64,
    pub beat: f64,
    pub date: [f64; 4],
    pub onset: bool,
    pub elapsed: Elapsed,
    pub clear: bool,
}

pub struct StageState {
    pub effect: Arc<Effect>,
    looped: bool,
    pub controls: Vec<Control>,
    pub variables: Vec<f64>,
    /// For each parameter that remembers firings, a ring of their age, pitch, velocity and a random number.
    pub remembered: Vec<Vec<[f64; 4]>>,
    firings: usize,
    /// Steps that a simulation is owed, times the tick rate. That keeps whole rates exact.
    owed: f64,
    starting: bool,
    was_active: bool,
    /// It has none before its first tick, or without a clip.
    playhead: Option<Playhead>,
}

impl StageState {
    pub fn new(stage: &Stage) -> Self {
        let effect = stage.effect.clone();
        let mut state = Self {
            looped: stage.looped,
            playhead: None,
            controls: effect
                .params
                .iter()
                .zip(&stage.values)
                .map(|(param, value)| Control::new(param, value))
                .collect(),
            variables: vec![0.0; effect.rules.variables],
            remembered: vec![Vec::new(); effect.params.len()],
            firings: 0,
            owed: 0.0,
            starting: true,
            was_active: false,
            effect,
        };
        state.enter();
        state
    }

    /// Starts the stage afresh, keeping only what was set.
    pub fn enter(&mut self) {
        for (control, remembered) in self.controls.iter_mut().zip(&mut self.remembered) {
            control.arrive();
            if let Kind::Trigger { remember } = control.param.kind {
                *remembered = vec![[NEVER, 0.0, 0.0, 0.0]; remember];
            }
        }
        self.variables.fill(0.0);
        self.effect.rules.triggers.iter().for_each(|trigger| self.variables[trigger.age] = NEVER);
        (self.starting, self.was_active, self.firings, self.playhead) = (true, false, 0, None);
    }

    /// The value of the parameter that has a role, or `default` if the effect has none for it.
    fn role_value(&self, param: Option<usize>, default: f64) -> f64 {
        param.map_or(default, |param| self.controls[param].value())
    }

    /// Goes on from `old`, the state of the stage `was`, which has become this `stage`.
    pub fn succeed(&mut self, stage: &Stage, old: &mut Self, was: &Stage, is_saved: bool) {
        for (param, control) in self.controls.iter_mut().enumerate() {
            let Some(same) = was.effect.param(&control.param.name) else { continue };
            control.succeed(&old.controls[same], is_saved);
            if self.remembered[param].len() == old.remembered[same].len() {
                std::mem::swap(&mut self.remembered[param], &mut old.remembered[same]);
            }
        }
        for field in &stage.effect.fields {
            let before = was.effect.fields.iter().find(|before| before.name == field.name);
            if let (Holds::Variable(now), Some(Holds::Variable(before))) =
                (field.holds, before.map(|before| before.holds))
            {
                self.variables[now] = old.variables[before];
            }
        }
        if stage.effect.has_the_buffers_of(&was.effect) {
            (self.starting, self.owed) = (old.starting, old.owed);
        }
        (self.was_active, self.firings, self.playhead) = (old.was_active, old.firings, old.playhead);
    }

    /// Ticks stages in their order. There is one of `plans` for each.
    pub fn tick_all(stages: &mut [Self], moment: &Moment, plans: &mut [StagePlan]) {
        // `inject` follows every decay in the loop, so it learns what they kept.
        let mut kept = None;
        stages.iter_mut().zip(plans).for_each(|(stage, plan)| stage.tick(moment, &mut kept, plan));
    }

    /// `kept` is the share of light that the loop's decays have kept so far, if there were any.
    fn tick(&mut self, moment: &Moment, kept: &mut Option<f64>, plan: &mut StagePlan) {
        let effect = self.effect.clone();
        let rules = &effect.rules;
        let dt = moment.tick_rate.recip();
        let mix = self.controls[effect.roles.enabled].value() * self.controls[effect.roles.mix].value();
        let active = mix > 0.0;
        let reset = self.role_value(effect.roles.reset, 0.0) > 0.0;
        self.starting |= moment.clear || reset;
        plan.restart = active && std::mem::take(&mut self.starting);

        rules.previous.iter().for_each(|&(previous, of)| self.variables[previous] = self.variables[of]);
        self.take_inputs(moment, mix, *kept, plan.restart);
        self.fire_triggers(moment);
        self.play(moment);
        plan.playhead = self.playhead;
        if plan.restart {
            self.owed = 0.0;
        }
        let rate = rules.steps.as_ref().filter(|_| active).map_or(0.0, |rate| rate.eval(&self.variables).max(0.0));
        let steps = ((self.owed + rate) / moment.tick_rate + 1e-9).floor();
        self.owed += rate - steps * moment.tick_rate;
        self.variables[Variable::Steps as usize] = steps;
        for (variable, formula) in &rules.values {
            self.variables[*variable] = formula.eval(&self.variables);
        }
        // A shape that has just appeared has not travelled from anywhere.
        if !std::mem::replace(&mut self.was_active, active) {
            rules.previous.iter().for_each(|&(previous, of)| self.variables[previous] = self.variables[of]);
        }
        if let Some(keeps) = rules.keeps.filter(|_| active && self.looped) {
            *kept = Some(kept.unwrap_or(1.0) * self.variables[keeps]);
        } else if effect.role == Role::Inject {
            *kept = None;
        }

        self.write(plan, active, moment.canvas);
        for phase in &rules.phases {
            let moved = self.variables[phase.variable] + phase.speed.eval(&self.variables) * dt;
            self.variables[phase.variable] = moved.rem_euclid(phase.wrap);
        }
    }

    fn play(&mut self, moment: &Moment) {
        if let Some(clip) = self.effect.roles.clip {
            let speed = self.role_value(clip.speed, 1.0);
            let beats = self.role_value(clip.beats, 0.0);
            let restart = self.role_value(clip.restart, 0.0);
            match &mut self.playhead {
                Some(playhead) if restart == 0.0 => playhead.advance(moment.elapsed, speed, beats),
                playhead => *playhead = Some(Playhead { take: moment.tick, ..Playhead::default() }),
            }
        }
    }

    fn take_inputs(&mut self, moment: &Moment, mix: f64, kept: Option<f64>, first: bool) {
        let dt = moment.tick_rate.recip();
        let looped = self.looped;
        let date = Date::from(moment.date);
        let (in_step, portion) =
            if self.effect.step_carries_mix(looped) && mix > 0.0 { (mix, 1.0) } else { (1.0, mix) };
        let inputs = [
            (Variable::Dt, dt),
            (Variable::CanvasWidth, moment.canvas.width.into()),
            (Variable::CanvasHeight, moment.canvas.height.into()),
            (Variable::Aspect, moment.canvas.aspect()),
            (Variable::Trails, moment.trails),
            (Variable::Bpm, moment.bpm),
            (Variable::Beat, moment.beat),
            (Variable::Onset, moment.onset.into()),
            (Variable::Kept, if looped { kept.unwrap_or((-dt).exp2()) } else { 0.0 }),
            (Variable::DateYear, date.year),
            (Variable::DateMonth, date.month),
            (Variable::DateDay, date.day),
            (Variable::DateSecond, date.second),
            (Variable::Step, if looped { dt * in_step } else { in_step }),
            (Variable::Looped, looped.into()),
            (Variable::First, first.into()),
            (Variable::Portion, portion),
        ];
        inputs.into_iter().for_each(|(variable, value)| self.variables[variable as usize] = value);
        for (param, control) in self.controls.iter().enumerate() {
            let own_list = control.param.choices().is_some() && control.choice().is_none();
            self.variables[Variable::of_param(param)] =
                if own_list { -1.0 } else { control.param.meaning(control.value()) };
        }
    }

    fn fire_triggers(&mut self, moment: &Moment) {
        let dt = moment.tick_rate.recip();
        for trigger in &self.effect.rules.triggers {
            let (control, remembered) = (&mut self.controls[trigger.param], &mut self.remembered[trigger.param]);
            if trigger.fire.as_ref().is_some_and(|fire| fire.eval(&self.variables) > 0.0) {
                control.fire(Firing { pitch: None, velocity: 1.0 });
            }
            let fired = !control.firings.is_empty();
            self.variables[Variable::of_param(trigger.param)] = fired.into();
            self.variables[trigger.age] = if fired { 0.0 } else { (self.variables[trigger.age] + dt).min(NEVER) };
            for [age, ..] in remembered.iter_mut() {
                *age = if moment.clear { NEVER } else { (*age + dt).min(NEVER) };
            }
            for firing in control.firings.drain(..) {
                self.firings += 1;
                let random = |salt: u64| random_unit(moment.tick << 24 ^ (self.firings as u64) << 1 ^ salt);
                if let Some(slot) = self.firings.checked_rem(remembered.len()) {
                    remembered[slot] = [0.0, firing.pitch.unwrap_or_else(|| random(0)), firing.velocity, random(1)];
                }
            }
        }
    }

    fn write(&self, plan: &mut StagePlan, active: bool, canvas: Size) {
        uniforms::write(&self.effect.fields, &self.variables, &self.controls, &self.remembered, &mut plan.uniforms);
        plan.wraps = active
            && self.effect.roles.edge_wrap.is_some_and(|(edge, wrap)| self.controls[edge].choice_index() == Some(wrap));
        plan.sizes.clear();
        plan.sizes.extend(self.effect.buffers.iter().map(|buffer| self.size(&buffer.storage, canvas)));
        plan.is_active = active;
        plan.runs.clear();
        if active {
            self.schedule(&self.effect.schedule, &mut plan.runs);
        }
        let texts = self.controls.iter().enumerate().filter(|(_, control)| matches!(control.param.kind, Kind::Text));
        plan.texts = texts.map(|(param, control)| (param, control.text().into())).collect();
    }

    fn size(&self, storage: &Storage, canvas: Size) -> [u32; 3] {
        let side =
            |formula: &Option<Formula>| formula.as_ref().map(|side| side.count(&self.variables, 1, LONGEST_SIDE));
        match storage {
            Storage::Array { count, .. } => [count.count(&self.variables, 1, MAX_ELEMENTS), 1, 1],
            Storage::Texture { width, height, layers, .. } => {
                let height = side(height).unwrap_or(canvas.height);
                let shaped = ((f64::from(height) * canvas.aspect()).round() as u32).clamp(1, LONGEST_SIDE);
                let layers = layers.as_ref().map_or(1, |layers| layers.count(&self.variables, 2, MAX_LAYERS));
                [side(width).unwrap_or(shaped), height, layers]
            }
        }
    }

    fn schedule(&self, schedule: &[Run], runs: &mut Vec<PassRun>) {
        for run in schedule {
            match run {
                Run::Pass(pass) => {
                    let amount = match &self.effect.passes[*pass].work {
                        Work::Fill { layer, .. } => {
                            layer.as_ref().map_or(0, |layer| layer.count(&self.variables, 0, MAX_LAYERS))
                        }
                        Work::Compute { threads } => threads.count(&self.variables, 0, MAX_THREADS),
                        Work::Isf { .. } => 0,
                    };
                    runs.push(PassRun { pass: *pass, amount });
                }
                Run::Repeat(times, inner) => {
                    let (times, start) = (times.count(&self.variables, 0, MAX_RUNS as u32) as usize, runs.len());
                    if times > 0 {
                        self.schedule(inner, runs);
                    }
                    let once = start..runs.len();
                    let room = MAX_RUNS.saturating_sub(runs.len()) / once.len().max(1);
                    (0..times.saturating_sub(1).min(room)).for_each(|_| runs.extend_from_within(once.clone()));
                }
            }
        }
    }
}
