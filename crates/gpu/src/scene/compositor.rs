//! Keeps a renderer for each active scene, and runs each setlist's master chain once on the mix of its scenes.

use std::sync::Arc;

use anyhow::Result;
use wgpu::CommandEncoder;

use super::{
    master_chain::{self, MasterChain},
    prefetch::BufferPrefetch,
    renderer::SceneRenderer,
    resources::{Histories, SceneTick},
};
use crate::{DrawCall, Gpu, Texture, compile::compiled::CompiledScene};
use afterimage_core::{
    graph::Resource,
    plan::{HistoryId, HistoryStart, Plan, ScenePlan},
    setlist::SetlistId,
    size::Size,
};

/// An active scene's compiled form, and the textures of its text and video parameters.
pub type SceneInputs = (Arc<CompiledScene>, Vec<(Resource, Option<Texture>)>);

/// For each slot, the histories that it melts from.
type Melts = Vec<Option<Histories>>;

pub struct Compositor {
    gpu: Gpu,
    canvas: Size,
    /// One for each of `Plan::active_scenes`, in the last tick that advanced the picture.
    pub slots: Vec<Slot>,
    /// An unused renderer with an empty history, for the next fade.
    spare: Option<SceneRenderer>,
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

impl Compositor {
    pub fn new(gpu: &Gpu, canvas: Size) -> Self {
        Self { gpu: gpu.clone(), canvas, slots: Vec::new(), spare: Some(SceneRenderer::new(gpu, canvas)) }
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
        self.canvas = canvas;
    }

    /// The output pass of each finished picture, and its weight. Scenes that share a master chain have one between
    /// them.
    pub fn outputs(&mut self) -> Vec<(DrawCall, f32)> {
        self.slots.iter_mut().filter_map(|slot| Some((slot.renderer.output()?, slot.weight as f32))).collect()
    }

    /// Records a tick in which the picture is frozen, and only the master brightness can change.
    pub fn hold(&mut self, encoder: &mut CommandEncoder, plan: &Plan) {
        self.slots.iter_mut().for_each(|slot| slot.renderer.uniforms.write_brightness(encoder, plan));
    }

    /// Records a tick, except for the `outputs`. `inputs` has an item for each of the plan's active scenes. A scene
    /// that fails keeps its last picture and stops no other, and the first error is returned.
    pub fn tick(
        &mut self,
        encoder: &mut CommandEncoder,
        plan: &Plan,
        inputs: impl Iterator<Item = Result<SceneInputs>>,
        prefetch: &mut BufferPrefetch,
    ) -> Result<()> {
        let (mut melts, mut free_masters) = self.assign_slots(encoder, plan);
        let (mut drawable, mut result) = (Vec::new(), Ok(()));
        for (slot, (ScenePlan { active, stages }, inputs)) in plan.active_scenes.iter().zip(inputs).enumerate() {
            let resources = self.slots[slot].renderer.resources();
            match inputs.and_then(|inputs| resources.check(&inputs.0, stages).map(|()| inputs)) {
                Ok((scene, images)) => {
                    let (setlist, starts, melts_from) = (scene.id.setlist, active.start.is_some(), melts[slot].take());
                    let tick = SceneTick { scene, stages, starts, melts_from, images };
                    drawable.push(DrawableScene { slot, setlist, tick });
                }
                Err(error) => result = result.and(Err(error)),
            }
        }
        self.take_misplaced_masters(&drawable, &mut free_masters);
        while let Some(&DrawableScene { slot, setlist, .. }) = drawable.first() {
            let scenes: Vec<_> = drawable.extract_if(.., |scene| scene.setlist == setlist).collect();
            let master = self.slots[slot].renderer.resources().master_setlist().is_none().then(|| {
                let free = free_masters.extract_if(.., |master| master.setlist == setlist).next();
                free.unwrap_or_else(|| MasterChain::new(setlist))
            });
            self.tick_setlist(encoder, plan, &scenes, master, prefetch);
        }
        result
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
        prefetch: &mut BufferPrefetch,
    ) {
        let total_weight: f64 = scenes.iter().map(|scene| self.slots[scene.slot].weight).sum();
        let (is_fading, mut sum_draws) = (scenes.len() > 1, Vec::new());
        for DrawableScene { slot, tick, .. } in scenes {
            let Slot { renderer, weight, .. } = &mut self.slots[*slot];
            let route = tick.scene.route(tick.stages);
            renderer.prepare(encoder, tick, master.take(), prefetch);
            if is_fading && let Some(fade) = &route.fade {
                let weight = if total_weight > 0.0 { *weight / total_weight } else { 0.0 };
                renderer.begin_tick(encoder, plan, tick, master_chain::share(fade, tick.stages, weight as f32));
                sum_draws.extend(renderer.run_fading(encoder, tick, fade));
            } else {
                renderer.begin_tick(encoder, plan, tick, [1.0; 2]);
                renderer.run_schedule(encoder, tick, &route.alone);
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
        self.slots.iter_mut().for_each(|slot| slot.renderer.uniforms.finish(encoder));
    }

    /// The GPU memory that the active scenes use, including their histories.
    pub fn bytes(&self) -> u64 {
        self.slots.iter().map(|slot| slot.renderer.resources().bytes()).sum()
    }
}
