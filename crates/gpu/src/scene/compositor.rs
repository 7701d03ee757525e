//! The decks of the scenes that are alive, and the way from their histories to one picture for each setlist.

use std::sync::Arc;

use anyhow::Result;

use super::{
    master_chain::{self, MasterChain},
    prefetch::BufferPrefetch,
    renderer::SceneRenderer,
};
use crate::{DrawCall, Gpu, Texture, compile::compiled::CompiledScene};
use afterimage_core::{
    graph::{PassTarget, Resource},
    plan::{ActiveScene, Plan, ScenePlan, Start},
    size::Size,
};

/// A voice's scene, and the pictures of its text and video parameters.
pub type Inputs = (Arc<CompiledScene>, Vec<(Resource, Option<Texture>)>);

pub struct Compositor {
    gpu: Gpu,
    canvas: Size,
    /// The voices of the last tick that advanced the picture. A deck that shows a mix has the weight of all that is in it.
    pub playing: Vec<(ActiveScene, SceneRenderer)>,
    /// For the next fade. Its history is empty.
    spare: Option<SceneRenderer>,
}

/// A voice that can be drawn in this tick.
struct Drawn<'a> {
    /// Its place among the decks.
    deck: usize,
    scene: Arc<CompiledScene>,
    pictures: Vec<(Resource, Option<Texture>)>,
    plan: &'a ScenePlan,
}

impl Compositor {
    pub fn new(gpu: &Gpu, canvas: Size) -> Self {
        Self { gpu: gpu.clone(), canvas, playing: Vec::new(), spare: Some(SceneRenderer::new(gpu, canvas)) }
    }

    /// Makes and uses the second deck of a fade, so that the first one costs no more than any other.
    pub fn prepare_for_fades(&mut self, encoder: &mut wgpu::CommandEncoder) {
        self.playing.push((ActiveScene::default(), SceneRenderer::new(&self.gpu, self.canvas)));
        for (spare, side) in self.spare.iter().cycle().zip(0..2) {
            spare.resources.get(Resource::history(0)).wipe(encoder, side);
        }
    }

    pub fn rescale(&mut self, encoder: &mut wgpu::CommandEncoder, canvas: Size) {
        for deck in self.playing.iter_mut().map(|(_, deck)| deck).chain(&mut self.spare) {
            deck.resources.rescale(encoder, canvas);
            deck.uniforms.rescale(canvas);
        }
        self.canvas = canvas;
    }

    /// The last pass of each finished picture, and its weight. Scenes that share a master chain have one between them.
    pub fn outputs(&mut self) -> Vec<(DrawCall, f32)> {
        self.playing.iter_mut().filter_map(|(active, deck)| Some((deck.output()?, active.weight as f32))).collect()
    }

    /// Records a tick in which the picture holds.
    pub fn hold(&mut self, encoder: &mut wgpu::CommandEncoder, plan: &Plan) {
        self.playing.iter_mut().for_each(|(_, deck)| deck.uniforms.write_brightness(encoder, plan));
    }

    /// Records a tick up to the last passes. There are `inputs` for each voice, and one voice's fault stops no other.
    pub fn tick(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        plan: &Plan,
        inputs: impl Iterator<Item = Result<Inputs>>,
        prefetch: &mut BufferPrefetch,
    ) -> Result<()> {
        let mut masters = self.assign_renderers(encoder, plan);
        let (mut drawn, mut outcome) = (Vec::new(), Ok(()));
        for (deck, (plan, inputs)) in plan.active_scenes.iter().zip(inputs).enumerate() {
            let resources = &self.playing[deck].1.resources;
            match inputs.and_then(|inputs| resources.check(&inputs.0, &plan.stages).map(|()| inputs)) {
                Ok((scene, pictures)) => drawn.push(Drawn { deck, scene, pictures, plan }),
                Err(error) => outcome = outcome.and(Err(error)),
            }
        }
        // The first voice of a setlist that can be drawn runs its master chain. Without one, a deck keeps its last picture.
        let host = |setlist| drawn.iter().find(|active| active.scene.id.setlist == setlist).map(|active| active.deck);
        for (place, (_, deck)) in self.playing.iter_mut().enumerate() {
            let is_drawn = drawn.iter().any(|active| active.deck == place);
            if deck.resources.master_of().is_some_and(|setlist| host(setlist).map_or(is_drawn, |host| host != place)) {
                masters.extend(deck.resources.take_master());
            }
        }
        while let Some(setlist) = drawn.first().map(|active| active.scene.id.setlist) {
            let active_scenes: Vec<_> = drawn.extract_if(.., |active| active.scene.id.setlist == setlist).collect();
            let master = self.playing[active_scenes[0].deck].1.resources.master_of().is_none().then(|| {
                masters
                    .extract_if(.., |master| master.setlist == setlist)
                    .next()
                    .unwrap_or_else(|| MasterChain::new(setlist))
            });
            self.tick_setlist(encoder, plan, &active_scenes, master, prefetch);
        }
        outcome
    }

    /// Records the `active_scenes` of one setlist. The first is given the `master`, unless it has it already.
    fn tick_setlist(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        plan: &Plan,
        active_scenes: &[Drawn],
        mut master: Option<MasterChain>,
        prefetch: &mut BufferPrefetch,
    ) {
        let total: f64 = active_scenes.iter().map(|active| active.plan.active.weight).sum();
        let mut shares = Vec::new();
        for Drawn { deck, scene, pictures, plan: ScenePlan { active, stages } } in active_scenes {
            let (deck, route) = (&mut self.playing[*deck].1, scene.route(stages));
            let fade = route.fade.as_ref().filter(|_| active_scenes.len() > 1);
            let weight = if total > 0.0 { active.weight / total } else { 0.0 };
            let share = fade.map_or([1.0; 2], |fade| master_chain::share(fade, stages, weight as f32));
            deck.resources.prepare(encoder, scene, (stages, active.start.is_some()), master.take(), prefetch);
            if plan.clear {
                deck.resources.clear_histories(encoder);
            }
            deck.uniforms.write(encoder, &scene.program, plan, stages, share);
            pictures.iter().for_each(|(resource, picture)| deck.resources.show(*resource, picture.clone()));
            deck.resources.swap_histories();
            let Some(fade) = fade else {
                deck.run_to_output(encoder, scene, &route.alone, stages);
                continue;
            };
            deck.run(encoder, scene, &fade.steps, stages);
            deck.drop_output();
            for &pass in &fade.sums {
                let draw_call = deck.resources.draw_call(pass, scene.is_specialised(pass, stages));
                shares.extend(draw_call.map(|draw_call| (scene.program.passes[pass].target, draw_call)));
            }
        }

        let Drawn { deck, scene, plan: ScenePlan { stages, .. }, .. } = &active_scenes[0];
        let Some(fade) = scene.route(stages).fade.as_ref().filter(|_| active_scenes.len() > 1) else { return };
        let (active, deck) = &mut self.playing[*deck];
        for &pass in &fade.sums {
            let target @ PassTarget::Sum(sum) = scene.program.passes[pass].target else { continue };
            deck.add_up(
                encoder,
                sum,
                shares.iter().filter(|(into, _)| *into == target).map(|(_, draw_call)| draw_call),
            );
        }
        deck.run_to_output(encoder, scene, &fade.master, stages);
        active.weight = total;
    }

    /// Gives each of the plan's voices its deck, with the history that it is to go on from. Returns the masters of the
    /// decks that are no longer needed.
    fn assign_renderers(&mut self, encoder: &mut wgpu::CommandEncoder, plan: &Plan) -> Vec<MasterChain> {
        let (mut before, mut masters) = (std::mem::take(&mut self.playing), Vec::new());
        for ScenePlan { active, .. } in &plan.active_scenes {
            let held =
                before.iter().position(|(other, _)| other.deck == active.deck).map(|place| before.remove(place).1);
            let mut deck =
                held.or_else(|| self.spare.take()).unwrap_or_else(|| SceneRenderer::new(&self.gpu, self.canvas));
            let mut others = self.playing.iter().chain(&before);
            let parent = others.find(|(other, _)| active.start == Some(Start::Copy(other.deck)));
            deck.resources.melts_from = parent.and_then(|(_, parent)| parent.resources.histories());
            self.playing.push((*active, deck));
        }
        for (_, mut deck) in before {
            masters.extend(deck.resources.take_master());
            deck.uniforms.finish(encoder);
            deck.drop_output();
            deck.resources.leave();
            deck.resources.clear_histories(encoder);
            self.spare = Some(deck);
        }
        masters
    }

    /// Must come before the `encoder` is submitted.
    pub fn finish(&mut self, encoder: &wgpu::CommandEncoder) {
        self.playing.iter_mut().for_each(|(_, deck)| deck.uniforms.finish(encoder));
    }

    /// The bytes of GPU memory that the playing scenes use, their histories included.
    pub fn bytes(&self) -> u64 {
        self.playing.iter().map(|(_, deck)| deck.resources.bytes()).sum()
    }
}
