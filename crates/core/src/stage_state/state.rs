//! The state of one playing stage. Each tick evaluates its effect's rules and writes a `StagePlan`.

use std::sync::Arc;

use super::{
    inputs::TickInputs,
    media_state::MediaState,
    param_state::{Firing, ParamState},
    playback::Controls,
    steps::StepCounter,
    touch::{Painting, TouchState},
};
use crate::{
    effect::{
        BankStep, Effect, EffectKind, Formula, Raster, ScheduleEntry, Storage, UniformSource, ValueUpdater, Variable,
        Work,
    },
    param::{PALETTE_STOPS, ParamKind, to_linear},
    plan::{PassRun, StagePlan},
    random::random_unit,
    setlist::Stage,
    size::Size,
};

/// The age in seconds of a trigger that has not fired: large enough to have no effect, and small enough to square.
const NEVER_FIRED: f64 = 1e6;
/// Repeats stop once a stage has this many pass runs in a tick.
const MAX_RUNS: usize = 4096;
/// In texels.
const MAX_SIDE: u32 = 16384;
const MAX_LAYERS: u32 = 256;
const MAX_ELEMENTS: u32 = 1 << 25;
/// The largest one-dimensional dispatch that every adapter supports.
const MAX_THREADS: u32 = 65535 * 64;
/// In one raster pass, over all its instances.
const MAX_VERTICES: u32 = 1 << 24;

pub struct StageState {
    pub effect: Arc<Effect>,
    /// Whether the stage is in a `loop` chain.
    looped: bool,
    /// One for each of the effect's parameters.
    pub params: Vec<ParamState>,
    /// The values that formulas read, indexed as `Rules` describes.
    variables: Vec<f64>,
    values: ValueUpdater,
    /// For each trigger with `remember`, a ring buffer of its firings: age, pitch, velocity and a random number.
    firing_history: Vec<Vec<[f64; 4]>>,
    firing_count: usize,
    steps: StepCounter,
    /// Whether the buffers are cleared in the next tick where the stage is active.
    needs_restart: bool,
    was_active: bool,
    media: MediaState,
    touch: TouchState,
}

impl StageState {
    pub fn new(stage: &Stage) -> Self {
        let effect = stage.effect.clone();
        let params = effect.params.iter().zip(&stage.values);
        let mut state = Self {
            looped: stage.looped,
            media: MediaState::new(stage),
            params: params.map(|(param, value)| ParamState::new(param, value)).collect(),
            variables: vec![0.0; effect.rules.variables],
            values: ValueUpdater::default(),
            firing_history: vec![Vec::new(); effect.params.len()],
            firing_count: 0,
            steps: StepCounter::default(),
            needs_restart: true,
            was_active: false,
            touch: TouchState::default(),
            effect,
        };
        state.enter();
        state
    }

    /// Restarts the stage as its scene is entered. Only the parameters' set values are kept.
    pub fn enter(&mut self) {
        for (control, firing_history) in self.params.iter_mut().zip(&mut self.firing_history) {
            control.settle();
            if let ParamKind::Trigger { remember } = control.param.kind {
                *firing_history = vec![[NEVER_FIRED, 0.0, 0.0, 0.0]; remember];
            }
        }
        self.variables.fill(0.0);
        for trigger in &self.effect.rules.triggers {
            self.variables[trigger.age] = NEVER_FIRED;
        }
        self.needs_restart = true;
        self.was_active = false;
        self.firing_count = 0;
        self.media.restart();
    }

    /// The value of the parameter that has a role, or `default` if the effect has none for it.
    fn role_value(&self, param: Option<usize>, default: f64) -> f64 {
        param.map_or(default, |param| self.params[param].value())
    }

    /// Carries the state over from `old`, the same stage before a reload. Parameters and variables are matched by name.
    /// `ParamState::carry_over` explains `is_saved`.
    pub fn carry_over(&mut self, old: &mut Self, is_saved: bool) {
        for (param, control) in self.params.iter_mut().enumerate() {
            let Some(same) = old.effect.param(&control.param.name) else { continue };
            control.carry_over(&old.params[same], is_saved);
            if self.firing_history[param].len() == old.firing_history[same].len() {
                std::mem::swap(&mut self.firing_history[param], &mut old.firing_history[same]);
            }
        }
        for field in &self.effect.fields {
            let before = old.effect.fields.iter().find(|before| before.name == field.name).map(|before| before.source);
            if let (UniformSource::Variable(now), Some(UniformSource::Variable(before))) = (field.source, before) {
                self.variables[now] = old.variables[before];
            }
        }
        if self.effect.has_same_buffers(&old.effect) {
            (self.needs_restart, self.steps) = (old.needs_restart, old.steps);
        }
        self.was_active = old.was_active;
        self.firing_count = old.firing_count;
        self.media.carry_over(&old.media);
        self.touch = old.touch;
    }

    /// `pointer` is the mouse's x and y on the screen, and its button. It does nothing to an effect without `pointer`.
    pub fn move_pointer(&mut self, pointer @ [.., button]: [f64; 3]) {
        let Some((params, roles)) = self.effect.rules.pointer.zip(self.effect.roles.position) else { return };
        params.into_iter().zip(pointer).for_each(|(param, value)| self.params[param].set_number(0, value));
        let on_screen = &mut self.params[roles.on_screen];
        if button > 0.0 { on_screen.set_number(0, 1.0) } else { on_screen.reset() }
    }

    /// Chooses another clip of the stage's bank. `seed` decides a random step.
    pub fn step_bank(&mut self, step: BankStep, seed: u64) {
        let mut controls = Controls { roles: &self.effect.roles, params: &mut self.params };
        match &mut self.media.presets {
            Some(presets) => presets.step(&mut controls, step, seed),
            None => controls.step_bank(step, seed),
        }
    }

    /// Goes on from the preset that the last plan has, which cannot be loaded.
    pub fn skip_preset(&mut self) {
        if let Some(presets) = &mut self.media.presets {
            presets.skip(&mut Controls { roles: &self.effect.roles, params: &mut self.params });
        }
    }

    /// The index of the bank's clip that plays, and its progress from the in point to the out point. `None` without a
    /// bank, and before the stage's first tick.
    pub fn playing_clip(&self) -> Option<(usize, f64)> {
        if let Some(presets) = &self.media.presets {
            return Some((presets.playing()?, 0.0));
        }
        let file = self.effect.roles.bank?.file;
        self.media.playbacks.iter().find(|playback| playback.param == file)?.playing()
    }

    /// Tells the stage the length of a clip that is in its last plan.
    pub fn set_clip_length(&mut self, param: usize, is_outgoing: bool, seconds: f64) {
        if let Some(playback) = self.media.playbacks.iter_mut().find(|playback| playback.param == param) {
            playback.set_length(is_outgoing, seconds);
        }
    }

    /// Ticks a scene's stages in order, and writes one of `plans` for each.
    pub fn tick_all(stages: &mut [Self], inputs: &TickInputs, plans: &mut [StagePlan]) {
        // `inject` comes after every decay in its loop, and needs the fraction of light that they kept.
        let (mut kept, mut painting) = (None, Painting::default());
        for (stage, plan) in stages.iter_mut().zip(plans) {
            if let Some(roles) = stage.effect.roles.paint {
                stage.variables[roles.painting] = painting.is_down.into();
                stage.variables[roles.touched] = painting.is_touched.into();
            }
            stage.tick(inputs, &mut kept, plan);
            if plan.is_active {
                painting.add(&stage.effect, &stage.params);
            }
        }
    }

    /// `kept` is the fraction of light that the loop's decays have kept so far, or `None` if there were none.
    fn tick(&mut self, inputs: &TickInputs, kept: &mut Option<f64>, plan: &mut StagePlan) {
        let effect = self.effect.clone();
        let rules = &effect.rules;
        let span = if rules.has_fixed_step { 1.0 } else { inputs.span };
        let dt = span / inputs.tick_rate;
        let is_sustained = rules.sustain.is_some_and(|sustain| self.was_active && self.variables[sustain] > 0.0);
        let enabled = self.params[effect.roles.enabled].value().max(is_sustained.into());
        let mix = enabled * self.params[effect.roles.mix].value();
        let active = mix > 0.0;
        let reset = self.role_value(effect.roles.reset, 0.0) > 0.0;
        self.needs_restart |= inputs.clear || reset;
        plan.is_active = active;
        plan.is_on_screen = self.touch.tick(&effect, &self.params) && active;
        plan.restart = active && std::mem::take(&mut self.needs_restart);

        self.store_previous();
        self.set_input_variables(inputs, dt, mix, *kept, plan.restart);
        self.fire_triggers(inputs, dt);
        let arrival = self.media.tick(&mut Controls { roles: &effect.roles, params: &mut self.params }, inputs, plan);
        if let Some(fade) = effect.roles.fade {
            self.variables[fade.arrival] = arrival;
        }
        if plan.restart {
            self.steps = StepCounter::default();
        }
        let rate = rules.steps.as_ref().filter(|_| active).map_or(0.0, |rate| rate.eval(&self.variables).max(0.0));
        let steps = self.steps.due(rate, span, inputs);
        self.variables[Variable::Steps as usize] = steps;
        self.values.update(&rules.values, &mut self.variables);
        // A stage that has just been switched on must not draw a streak from its last position.
        if !std::mem::replace(&mut self.was_active, active) {
            self.store_previous();
        }
        if let Some(keeps) = rules.keeps.filter(|_| active && self.looped) {
            *kept = Some(kept.unwrap_or(1.0) * self.variables[keeps]);
        } else if effect.kind == EffectKind::Inject {
            *kept = None;
        }

        self.write_plan(plan, active, inputs.canvas);
        if steps > 0.0 {
            self.steps.note_work(plan.work(&effect), steps);
        }
        for phase in &rules.phases {
            let moved = self.variables[phase.variable] + phase.speed.eval(&self.variables) * dt;
            self.variables[phase.variable] = moved.rem_euclid(phase.wrap);
        }
    }

    fn store_previous(&mut self) {
        for &(previous, current) in &self.effect.rules.previous {
            self.variables[previous] = self.variables[current];
        }
    }

    fn set_input_variables(&mut self, inputs: &TickInputs, dt: f64, mix: f64, kept: Option<f64>, first: bool) {
        let looped = self.looped;
        let (step_scale, portion) =
            if self.effect.step_carries_mix(looped) && mix > 0.0 { (mix, 1.0) } else { (1.0, mix) };
        let values = [
            (Variable::Dt, dt),
            (Variable::Ticks, inputs.span),
            (Variable::CanvasWidth, inputs.canvas.width.into()),
            (Variable::CanvasHeight, inputs.canvas.height.into()),
            (Variable::Aspect, inputs.canvas.aspect()),
            (Variable::Trails, inputs.trails),
            (Variable::Bpm, inputs.bpm),
            (Variable::Beat, inputs.beat),
            (Variable::Onset, inputs.onset.into()),
            // A loop without a decay counts as one with a half-life of one second.
            (Variable::Kept, if looped { kept.unwrap_or((-dt).exp2()) } else { 0.0 }),
            (Variable::DateYear, inputs.date.year),
            (Variable::DateMonth, inputs.date.month),
            (Variable::DateDay, inputs.date.day),
            (Variable::DateSecond, inputs.date.second),
            (Variable::Step, if looped { dt * step_scale } else { step_scale }),
            (Variable::Looped, looped.into()),
            (Variable::First, first.into()),
            (Variable::Portion, portion),
        ];
        values.into_iter().for_each(|(variable, value)| self.variables[variable as usize] = value);
        for (param, control) in self.params.iter().enumerate() {
            // A list that replaces the presets has the index -1.
            let has_own_list = control.param.choices().is_some() && control.choice().is_none();
            self.variables[Variable::of_param(param)] =
                if has_own_list { -1.0 } else { control.param.menu_value(control.value()) };
        }
    }

    fn fire_triggers(&mut self, inputs: &TickInputs, dt: f64) {
        for trigger in &self.effect.rules.triggers {
            let control = &mut self.params[trigger.param];
            let firing_history = &mut self.firing_history[trigger.param];
            if trigger.fire.as_ref().is_some_and(|fire| fire.eval(&self.variables) > 0.0) {
                control.fire(Firing { pitch: None, velocity: 1.0 });
            }
            let fired = !control.firings.is_empty();
            self.variables[Variable::of_param(trigger.param)] = fired.into();
            self.variables[trigger.age] = if fired { 0.0 } else { (self.variables[trigger.age] + dt).min(NEVER_FIRED) };
            for [age, ..] in firing_history.iter_mut() {
                *age = if inputs.clear { NEVER_FIRED } else { (*age + dt).min(NEVER_FIRED) };
            }
            for firing in control.firings.drain(..) {
                self.firing_count += 1;
                let random = |salt: u64| random_unit(inputs.tick << 24 ^ (self.firing_count as u64) << 1 ^ salt);
                if let Some(slot) = self.firing_count.checked_rem(firing_history.len()) {
                    firing_history[slot] = [0.0, firing.pitch.unwrap_or_else(|| random(0)), firing.velocity, random(1)];
                }
            }
        }
    }

    fn write_plan(&self, plan: &mut StagePlan, active: bool, canvas: Size) {
        self.write_uniforms(&mut plan.uniforms);
        plan.wraps = active
            && self.effect.roles.edge_wrap.is_some_and(|(edge, wrap)| self.params[edge].choice_index() == Some(wrap));
        plan.sizes.clear();
        plan.sizes.extend(self.effect.buffers.iter().map(|buffer| self.buffer_size(&buffer.storage, canvas)));
        plan.runs.clear();
        if active {
            self.expand_schedule(&self.effect.schedule, &mut plan.runs);
        }
    }

    /// Replaces the contents of `floats` with the stage's values, as its shader's `params` lays them out.
    fn write_uniforms(&self, floats: &mut Vec<f32>) {
        let Self { effect, variables, params: controls, firing_history, .. } = self;
        floats.clear();
        for field in &effect.fields {
            let end = floats.len() + field.source.floats();
            let mut put = |values: &mut dyn Iterator<Item = f64>| floats.extend(values.map(|value| value as f32));
            match field.source {
                UniformSource::Variable(variable) => put(&mut [variables[variable]].into_iter()),
                UniformSource::Color(param) => put(&mut linear_premultiplied(&controls[param].parts()).into_iter()),
                UniformSource::Parts(param) => put(&mut controls[param].parts().into_iter()),
                UniformSource::Spans(param) => put(&mut [(controls[param].list().len() / 4) as f64 - 1.0].into_iter()),
                UniformSource::Palette(param) => {
                    let colors = controls[param].list().chunks_exact(4);
                    let padding = colors.clone().next_back().into_iter().cycle();
                    let stops = colors.chain(padding).take(PALETTE_STOPS);
                    // Gradients interpolate the square roots of linear colour, which is about perceptually even.
                    put(&mut stops.flat_map(|color| linear_premultiplied(color).map(f64::sqrt)));
                }
                UniformSource::List { param, .. } => {
                    let codes = controls[param].text().chars().map(|letter| u32::from(letter).into());
                    put(&mut controls[param].list().iter().copied().chain(codes));
                }
                UniformSource::Firings { param, .. } => put(&mut firing_history[param].iter().flatten().copied()),
            }
            floats.resize(end, 0.0);
        }
    }

    fn buffer_size(&self, storage: &Storage, canvas: Size) -> [u32; 3] {
        let side = |formula: &Option<Formula>| formula.as_ref().map(|side| side.count(&self.variables, 1, MAX_SIDE));
        match storage {
            Storage::Array { count, .. } => [count.count(&self.variables, 1, MAX_ELEMENTS), 1, 1],
            Storage::Texture { width, height, layers, .. } => {
                let height = side(height).unwrap_or(canvas.height);
                let default_width = ((f64::from(height) * canvas.aspect()).round() as u32).clamp(1, MAX_SIDE);
                let layers = layers.as_ref().map_or(1, |layers| layers.count(&self.variables, 2, MAX_LAYERS));
                [side(width).unwrap_or(default_width), height, layers]
            }
        }
    }

    /// Appends the passes to `runs` with their repeats unrolled.
    fn expand_schedule(&self, schedule: &[ScheduleEntry], runs: &mut Vec<PassRun>) {
        for run in schedule {
            match run {
                ScheduleEntry::Pass(pass) => {
                    let amount = match &self.effect.passes[*pass].work {
                        Work::Fill { layer: Some(layer), .. } => layer.count(&self.variables, 0, MAX_LAYERS),
                        Work::Compute { threads } => threads.count(&self.variables, 0, MAX_THREADS),
                        Work::Raster { raster, .. } => raster.vertices.count(&self.variables, 0, MAX_VERTICES),
                        Work::Fill { .. } | Work::Foreign { .. } => 0,
                    };
                    let instances = match &self.effect.passes[*pass].work {
                        Work::Raster { raster: Raster { instances: Some(instances), .. }, .. } => {
                            instances.count(&self.variables, 0, MAX_VERTICES / amount.max(1))
                        }
                        _ => 1,
                    };
                    runs.push(PassRun { pass: *pass, amount, instances });
                }
                ScheduleEntry::Repeat(times, inner) => {
                    let (times, start) = (times.count(&self.variables, 0, MAX_RUNS as u32) as usize, runs.len());
                    if times > 0 {
                        self.expand_schedule(inner, runs);
                    }
                    let once = start..runs.len();
                    let room = MAX_RUNS.saturating_sub(runs.len()) / once.len().max(1);
                    (0..times.saturating_sub(1).min(room)).for_each(|_| runs.extend_from_within(once.clone()));
                }
            }
        }
    }
}

/// Converts from sRGB with straight alpha.
fn linear_premultiplied(color: &[f64]) -> [f64; 4] {
    let alpha = color[3];
    [to_linear(color[0]) * alpha, to_linear(color[1]) * alpha, to_linear(color[2]) * alpha, alpha]
}
