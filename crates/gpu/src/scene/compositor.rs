//! Keeps a renderer for each active scene, and runs each setlist's master chain once on the mix of its scenes. A
//! transition takes the place of the mix, and the master bus comes last.

use std::sync::Arc;

use anyhow::Result;
use wgpu::CommandEncoder;

use super::{
    given::GivenRenderer,
    master_chain::{self, MasterChain},
    prefetch::BufferPrefetch,
    renderer::SceneRenderer,
    resources::{Histories, SceneTick},
    uniforms::Share,
};
use crate::{
    DrawCall, Gpu, Texture, compile::compiled::CompiledScene, output::final_pass::FinalPass,
    visualiser::player::SharedPlayer,
};
use afterimage_core::{
    graph::{PassTarget, Resource},
    plan::{HistoryId, HistoryStart, Plan, ScenePlan},
    setlist::SetlistId,
    size::Size,
};

/// An active scene's compiled form, the textures of its text and video parameters, and the players of its presets.
pub type SceneInputs = (Arc<CompiledScene>, Vec<(Resource, Option<Texture>)>, Vec<(usize, SharedPlayer)>);

/// The inputs of the parts of a plan.
pub struct TickInputs {
    /// One for each active scene.
    pub scenes: Vec<Result<SceneInputs>>,
    pub transition: Option<Result<SceneInputs>>,
    pub bus: Option<Result<SceneInputs>>,
}

/// For each slot, the histories that it melts from.
type Melts = Vec<Option<Histories>>;

pub struct Compositor {
    gpu: Gpu,
    canvas: Size,
    /// One for each of `Plan::active_scenes`, in the last tick that advanced the picture.
    pub slots: Vec<Slot>,
    /// An unused renderer with an empty history, for the next fade.
    spare: Option<SceneRenderer>,
    transition: GivenRenderer,
    bus: GivenRenderer,
    /// Whose output passes finish the last tick that advanced the picture.
    last: Last,
    /// Whether the finished picture has the scenes' alpha.
    pub keeps_alpha: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Last {
    Scenes,
    Transition,
    Bus,
}

/// The parts of a plan that can be drawn.
struct Drawables<'a> {
    scenes: Vec<DrawableScene<'a>>,
    transition: Option<DrawableTransition<'a>>,
    bus: Option<SceneTick<'a>>,
    /// Why the first part that is left out cannot be drawn.
    error: Option<anyhow::Error>,
}

/// A transition that can be drawn.
struct DrawableTransition<'a> {
    /// The slot of the scene that it brings in.
    arriving: usize,
    /// Whether all scenes share a master chain, which it then comes before. Otherwise it is given finished pictures.
    precedes_master: bool,
    tick: SceneTick<'a>,
}

/// The renderer of one active scene.
pub struct Slot {
    /// The id by which the plan asks for this renderer and its histories.
    id: HistoryId,
    /// The weight of its output. If that is a mix of scenes, this is the sum of their weights.
    weight: f64,
    pub renderer: SceneRenderer,
}

/// An active scene that has compiled and fits on the GPU.
struct DrawableScene<'a> {
    slot: usize,
    setlist: SetlistId,
    tick: SceneTick<'a>,
}

impl Slot {
    fn output(&mut self) -> Option<(DrawCall, f32)> {
        Some((self.renderer.output()?, self.weight as f32))
    }
}

/// Fails if the scene has not compiled, or does not fit on the GPU.
fn scene_tick<'a>(renderer: &SceneRenderer, plan: &'a ScenePlan, inputs: Result<SceneInputs>) -> Result<SceneTick<'a>> {
    let (scene, images, presets) = inputs?;
    renderer.resources().check(&scene, &plan.stages)?;
    Ok(SceneTick {
        scene,
        stages: &plan.stages,
        starts: plan.active.start.is_some(),
        melts_from: None,
        images,
        presets,
    })
}

impl Compositor {
    /// `format` is that of the output passes.
    pub fn new(gpu: &Gpu, canvas: Size, format: wgpu::TextureFormat) -> Self {
        let [transition, bus] = [(); 2].map(|()| GivenRenderer::new(gpu, canvas, format));
        let spare = Some(SceneRenderer::new(gpu, canvas));
        let (gpu, last) = (gpu.clone(), Last::Scenes);
        Self { gpu, canvas, slots: Vec::new(), spare, transition, bus, last, keeps_alpha: false }
    }

    /// Creates a second renderer and makes the driver allocate the spare's history, so that the first fade costs no
    /// more than any other.
    pub fn prepare_for_fades(&mut self, encoder: &mut CommandEncoder) {
        let renderer = SceneRenderer::new(&self.gpu, self.canvas);
        self.slots.push(Slot { id: HistoryId::default(), weight: 0.0, renderer });
        for (spare, side) in self.spare.iter().cycle().zip(0..2) {
            spare.resources().get(Resource::history(0)).clear_part(encoder, side);
        }
    }

    /// Changes the canvas's size, and stretches the histories over it.
    pub fn rescale(&mut self, encoder: &mut CommandEncoder, canvas: Size) {
        for renderer in self.slots.iter_mut().map(|slot| &mut slot.renderer).chain(&mut self.spare) {
            renderer.rescale(encoder, canvas);
        }
        self.transition.rescale(encoder, canvas);
        self.bus.rescale(encoder, canvas);
        self.canvas = canvas;
    }

    /// The output pass of each finished picture, and its weight. Scenes that share a master chain have one between
    /// them.
    pub fn outputs(&mut self) -> Vec<(DrawCall, f32)> {
        match self.last {
            Last::Scenes => self.slots.iter_mut().filter_map(Slot::output).collect(),
            Last::Transition => Vec::from_iter(self.transition.renderer.output().zip(Some(1.0))),
            Last::Bus => Vec::from_iter(self.bus.renderer.output().zip(Some(1.0))),
        }
    }

    fn renderers(&mut self) -> impl Iterator<Item = &mut SceneRenderer> {
        let given = [&mut self.transition.renderer, &mut self.bus.renderer];
        self.slots.iter_mut().map(|slot| &mut slot.renderer).chain(given)
    }

    fn pass_on_keeps_alpha(&mut self) {
        let keeps_alpha = self.keeps_alpha;
        self.renderers().for_each(|renderer| renderer.uniforms.keeps_alpha = keeps_alpha);
    }

    /// Records a tick in which the picture is frozen, and only the master brightness can change.
    pub fn hold(&mut self, encoder: &mut CommandEncoder, plan: &Plan) {
        self.pass_on_keeps_alpha();
        self.renderers().for_each(|renderer| renderer.uniforms.write_brightness(encoder, plan));
    }

    /// Records a tick, except for the `outputs`. A scene that fails keeps its last picture and stops no other, a
    /// transition or a bus that fails is left out, and the first error is returned.
    pub fn tick(
        &mut self,
        encoder: &mut CommandEncoder,
        plan: &Plan,
        inputs: TickInputs,
        prefetch: &mut BufferPrefetch,
        final_pass: &mut FinalPass,
    ) -> Result<()> {
        let (melts, mut free_masters) = self.assign_slots(encoder, plan);
        self.pass_on_keeps_alpha();
        let Drawables { mut scenes, mut transition, bus, error } = self.drawables(plan, inputs, melts);
        let has_bus = bus.as_ref().is_some_and(|bus| bus.stages.iter().any(|stage| stage.is_active));
        let follows_scenes = transition.as_ref().is_some_and(|transition| !transition.precedes_master);
        self.slots.iter_mut().for_each(|slot| slot.renderer.uniforms.is_last = !has_bus && !follows_scenes);
        self.transition.renderer.uniforms.is_last = !has_bus;
        if transition.is_none() && self.transition.renderer.resources().scene().is_some() {
            self.transition.renderer.reset(encoder);
        }

        self.take_misplaced_masters(&scenes, &mut free_masters);
        while let Some(first) = scenes.first() {
            let (setlist, master) = (first.setlist, self.missing_master(first, &mut free_masters));
            let of_setlist: Vec<_> = scenes.extract_if(.., |scene| scene.setlist == setlist).collect();
            let transition = transition.take_if(|transition| transition.precedes_master);
            self.tick_setlist(encoder, plan, &of_setlist, master, transition, prefetch);
        }
        self.last = Last::Scenes;
        if let Some(transition) = transition {
            self.tick_transition(encoder, plan, transition, final_pass);
        }
        match bus {
            Some(bus) if has_bus => self.tick_bus(encoder, plan, bus, final_pass),
            // Its buffers are ready before a pad is pressed.
            Some(mut bus) => self.bus.prepare(encoder, &mut bus),
            None => {}
        }
        error.map_or(Ok(()), Err)
    }

    /// Sorts out the parts of the plan that have compiled and fit on the GPU.
    fn drawables<'a>(&self, plan: &'a Plan, inputs: TickInputs, melts: Melts) -> Drawables<'a> {
        let (mut scenes, mut error) = (Vec::new(), None);
        let mut checked = |renderer: &SceneRenderer, plan, inputs| {
            scene_tick(renderer, plan, inputs).map_err(|cause| _ = error.get_or_insert(cause)).ok()
        };
        let parts = plan.active_scenes.iter().zip(inputs.scenes).zip(melts);
        for (slot, ((plan, inputs), melts_from)) in parts.enumerate() {
            let Some(tick) = checked(&self.slots[slot].renderer, plan, inputs) else { continue };
            scenes.push(DrawableScene { slot, setlist: tick.scene.id.setlist, tick: SceneTick { melts_from, ..tick } });
        }
        let transition = plan.transition.as_ref().zip(inputs.transition).and_then(|(plan, inputs)| {
            let tick = checked(&self.transition.renderer, plan, inputs)?;
            self.place_transition(plan.active.history_id, tick, &scenes)
        });
        let bus =
            plan.bus.as_ref().zip(inputs.bus).and_then(|(plan, inputs)| checked(&self.bus.renderer, plan, inputs));
        Drawables { scenes, transition, bus, error }
    }

    /// The master chain for a setlist's `first` scene: a free one, or a new one. `None` if its renderer has one.
    fn missing_master(&self, first: &DrawableScene, free_masters: &mut Vec<MasterChain>) -> Option<MasterChain> {
        self.slots[first.slot].renderer.resources().master_setlist().is_none().then(|| {
            let free = free_masters.extract_if(.., |master| master.setlist == first.setlist).next();
            free.unwrap_or_else(|| MasterChain::new(first.setlist))
        })
    }

    /// Records the master bus on the finished picture.
    fn tick_bus(&mut self, encoder: &mut CommandEncoder, plan: &Plan, mut bus: SceneTick, final_pass: &mut FinalPass) {
        let outputs = self.outputs();
        let picture = final_pass.mix(encoder, &outputs, None);
        self.bus.give_output(encoder, 0, Some(picture));
        self.bus.run(encoder, plan, &mut bus);
        self.last = Last::Bus;
    }

    /// `None` if the `arriving` scene's picture cannot be had apart from the others. They dissolve then.
    fn place_transition<'a>(
        &self,
        arriving: HistoryId,
        tick: SceneTick<'a>,
        drawable: &[DrawableScene],
    ) -> Option<DrawableTransition<'a>> {
        let scene = drawable.iter().find(|scene| self.slots[scene.slot].id == arriving)?;
        let in_setlist = drawable.iter().filter(|other| other.setlist == scene.setlist).count();
        let precedes_master = in_setlist > 1 && scene.tick.scene.route(scene.tick.stages).fade.is_some();
        let is_apart = !precedes_master || in_setlist == drawable.len();
        is_apart.then_some(DrawableTransition { arriving: scene.slot, precedes_master, tick })
    }

    /// Records a transition between the finished pictures of the scenes.
    fn tick_transition(
        &mut self,
        encoder: &mut CommandEncoder,
        plan: &Plan,
        DrawableTransition { arriving, mut tick, .. }: DrawableTransition,
        final_pass: &mut FinalPass,
    ) {
        let others = self.slots.iter_mut().enumerate().filter(|(slot, _)| *slot != arriving);
        let mut leaving: Vec<_> = others.filter_map(|(_, slot)| slot.output()).collect();
        let total = leaving.iter().map(|(_, weight)| weight).sum::<f32>().max(f32::MIN_POSITIVE);
        leaving.iter_mut().for_each(|(_, weight)| *weight /= total);
        let leaving = final_pass.mix(encoder, &leaving, None);
        self.transition.give_output(encoder, 0, Some(leaving));
        self.transition.give_output(encoder, 1, self.slots[arriving].renderer.output());
        self.transition.run(encoder, plan, &mut tick);
        self.last = Last::Transition;
    }

    /// Gives each active scene a slot. Also returns the master chains of the slots that end.
    fn assign_slots(&mut self, encoder: &mut CommandEncoder, plan: &Plan) -> (Melts, Vec<MasterChain>) {
        let (mut previous, mut melts, mut free_masters) = (std::mem::take(&mut self.slots), Vec::new(), Vec::new());
        for ScenePlan { active, .. } in &plan.active_scenes {
            let id = active.history_id;
            let kept = previous.iter().position(|slot| slot.id == id).map(|index| previous.remove(index).renderer);
            let renderer =
                kept.or_else(|| self.spare.take()).unwrap_or_else(|| SceneRenderer::new(&self.gpu, self.canvas));
            let origin =
                self.slots.iter().chain(&previous).find(|slot| active.start == Some(HistoryStart::Copy(slot.id)));
            melts.push(origin.and_then(|slot| slot.renderer.resources().histories()));
            self.slots.push(Slot { id, weight: active.weight, renderer });
        }
        for Slot { mut renderer, .. } in previous {
            free_masters.extend(renderer.take_master());
            renderer.reset(encoder);
            self.spare = Some(renderer);
        }
        (melts, free_masters)
    }

    /// A setlist's master chain belongs with its first drawable scene. This takes it from any other renderer, except
    /// one that still shows its last picture because the setlist has no drawable scene.
    fn take_misplaced_masters(&mut self, drawable: &[DrawableScene], free_masters: &mut Vec<MasterChain>) {
        for (slot, Slot { renderer, .. }) in self.slots.iter_mut().enumerate() {
            let Some(setlist) = renderer.resources().master_setlist() else { continue };
            let first = drawable.iter().find(|scene| scene.setlist == setlist);
            let is_drawable = drawable.iter().any(|scene| scene.slot == slot);
            if first.map_or(is_drawable, |first| first.slot != slot) {
                free_masters.extend(renderer.take_master());
            }
        }
    }

    /// Records the drawable `scenes` of one setlist. The first runs the master chain, and receives `master` unless it
    /// has one.
    fn tick_setlist(
        &mut self,
        encoder: &mut CommandEncoder,
        plan: &Plan,
        scenes: &[DrawableScene],
        mut master: Option<MasterChain>,
        transition: Option<DrawableTransition>,
        prefetch: &mut BufferPrefetch,
    ) {
        let arriving = transition.as_ref().map(|transition| transition.arriving);
        let weights = || scenes.iter().map(|scene| (scene.slot, self.slots[scene.slot].weight));
        let total_weight: f64 = weights().map(|(_, weight)| weight).sum();
        let leaving_weight: f64 = weights().filter(|(slot, _)| Some(*slot) != arriving).map(|(_, weight)| weight).sum();
        let (is_fading, mut sum_draws, mut given) = (scenes.len() > 1, Vec::new(), [Vec::new(), Vec::new()]);
        for DrawableScene { slot, tick, .. } in scenes {
            let Slot { renderer, weight, .. } = &mut self.slots[*slot];
            let route = tick.scene.route(tick.stages);
            renderer.prepare(encoder, tick, master.take(), prefetch);
            if is_fading && let Some(fade) = &route.fade {
                let share_of = |total: f64| {
                    master_chain::share(fade, tick.stages, if total > 0.0 { *weight / total } else { 0.0 } as f32)
                };
                let arrives = Some(*slot) == arriving;
                let picture = if arrives { [1.0; 2] } else { share_of(leaving_weight) };
                renderer.begin_tick(encoder, plan, tick, Share { picture, source: share_of(total_weight) });
                for (target, draw) in renderer.run_fading(encoder, tick, fade) {
                    if arriving.is_some() && target == PassTarget::Sum(Resource::Mix) {
                        given[usize::from(arrives)].push(draw);
                    } else {
                        sum_draws.push((target, draw));
                    }
                }
            } else {
                renderer.begin_tick(encoder, plan, tick, Share::default());
                renderer.run_schedule(encoder, tick, &route.alone);
            }
        }
        if let Some(DrawableTransition { mut tick, .. }) = transition {
            given.iter().enumerate().for_each(|(index, draws)| self.transition.give_sum(encoder, index, draws));
            self.transition.begin_tick(encoder, plan, &mut tick);
            if let Some(fade) = &tick.scene.route(tick.stages).fade {
                sum_draws.extend(self.transition.renderer.run_fading(encoder, &tick, fade));
            }
        }
        let DrawableScene { slot, tick, .. } = &scenes[0];
        if is_fading && let Some(fade) = &tick.scene.route(tick.stages).fade {
            self.slots[*slot].renderer.run_master(encoder, tick, fade, &sum_draws);
            self.slots[*slot].weight = total_weight;
        }
    }

    /// Must be called before `encoder` is submitted.
    pub fn finish(&mut self, encoder: &CommandEncoder) {
        self.renderers().for_each(|renderer| renderer.uniforms.finish(encoder));
    }

    /// The GPU memory that the active scenes use, including their histories.
    pub fn bytes(&self) -> u64 {
        let scenes: u64 = self.slots.iter().map(|slot| slot.renderer.resources().bytes()).sum();
        scenes + self.transition.bytes() + self.bus.bytes()
    }
}
