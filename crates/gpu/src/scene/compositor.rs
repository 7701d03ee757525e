//! The decks of the scenes that are alive, and the way from their histories to one picture for each setlist.

use std::sync::Arc;

use anyhow::Result;

use super::{
    master_chain::{self, Master},
    prefetch::BufferPrefetch,
    renderer::SceneRenderer,
};
use crate::{DrawCall, Gpu, Texture, compile::compiler::Compiled};
use afterimage_core::{
    graph::{Resource, Route, Target},
    plan::{ActiveScene, Plan, ScenePlan, StagePlan, Start},
    size::Size,
};

/// A voice's scene, and the pictures of its text and video parameters.
pub type Inputs = (Arc<Compiled>, Vec<(Resource, Option<Texture>)>);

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
    scene: Arc<Compiled>,
    pictures: Vec<(Resource, Option<Texture>)>,
    plan: &'a ScenePlan,
}

fn route<'a>(scene: &'a Compiled, stages: &[StagePlan]) -> &'a Route {
    scene.program.route(|stage| stages[stage].is_active)
}

impl Compositor {
    pub fn new(gpu: &Gpu, canvas: Size) -> Self {
        Self { gpu: gpu.clone(), canvas, playing: Vec::new(), spare: Some(SceneRenderer::new(gpu, canvas)) }
    }

    /// Makes and uses the second deck of a fade, so that the first one costs no more than any other.
    pub fn prepare_for_fades(&mut self, encoder: &mut wgpu::CommandEncoder) {
        self.playing.push((ActiveScene::default(), SceneRenderer::new(&self.gpu, self.canvas)));
        for (spare, side) in self.spare.iter().cycle().zip(0..2) {
            spare.stores.get(Resource::History(0)).wipe(encoder, side);
        }
    }

    pub fn rescale(&mut self, encoder: &mut wgpu::CommandEncoder, canvas: Size) {
        for deck in self.playing.iter_mut().map(|(_, deck)| deck).chain(&mut self.spare) {
            deck.stores.rescale(encoder, canvas);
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
        stock: &mut BufferPrefetch,
    ) -> Result<()> {
        let mut masters = self.deal(encoder, plan);
        let (mut drawn, mut outcome) = (Vec::new(), Ok(()));
        for (deck, (plan, inputs)) in plan.active_scenes.iter().zip(inputs).enumerate() {
            let stores = &self.playing[deck].1.stores;
            match inputs.and_then(|inputs| stores.check(&inputs.0, &plan.stages).map(|()| inputs)) {
                Ok((scene, pictures)) => drawn.push(Drawn { deck, scene, pictures, plan }),
                Err(error) => outcome = outcome.and(Err(error)),
            }
        }
        // The first voice of a setlist that can be drawn runs its master chain. Without one, a deck keeps its last picture.
        let host = |setlist| drawn.iter().find(|active| active.scene.id.setlist == setlist).map(|active| active.deck);
        for (place, (_, deck)) in self.playing.iter_mut().enumerate() {
            let is_drawn = drawn.iter().any(|active| active.deck == place);
            if deck.stores.master_of().is_some_and(|setlist| host(setlist).map_or(is_drawn, |host| host != place)) {
                masters.extend(deck.stores.take_master());
            }
        }
        while let Some(setlist) = drawn.first().map(|active| active.scene.id.setlist) {
            let active_scenes: Vec<_> = drawn.extract_if(.., |active| active.scene.id.setlist == setlist).collect();
            let master = self.playing[active_scenes[0].deck].1.stores.master_of().is_none().then(|| {
                masters
                    .extract_if(.., |master| master.setlist == setlist)
                    .next()
                    .unwrap_or_else(|| Master::new(setlist))
            });
            self.tick_setlist(encoder, plan, &active_scenes, master, stock);
        }
        outcome
    }

    /// Records the `active_scenes` of one setlist. The first is given the `master`, unless it has it already.
    fn tick_setlist(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        plan: &Plan,
        active_scenes: &[Drawn],
        mut master: Option<Master>,
        stock: &mut BufferPrefetch,
    ) {
        let total: f64 = active_scenes.iter().map(|active| active.plan.active.weight).sum();
        let mut shares = Vec::new();
        for Drawn { deck, scene, pictures, plan: ScenePlan { active, stages } } in active_scenes {
            let (deck, route) = (&mut self.playing[*deck].1, route(scene, stages));
            let mixing = route.mixing.as_ref().filter(|_| active_scenes.len() > 1);
            let weight = if total > 0.0 { active.weight / total } else { 0.0 };
            let share = mixing.map_or([1.0; 2], |mixing| master_chain::share(mixing, stages, weight as f32));
            deck.stores.prepare(encoder, scene, (stages, active.start.is_some()), master.take(), stock);
            if plan.clear {
                deck.stores.clear_histories(encoder);
            }
            deck.uniforms.write(encoder, &scene.program, plan, stages, share);
            pictures.iter().for_each(|(resource, picture)| deck.stores.show(*resource, picture.clone()));
            deck.run(encoder, scene, &route.steps, stages);
            let Some(mixing) = mixing else {
                deck.end(encoder, scene, &route.ending, stages);
                continue;
            };
            deck.drop_output();
            for &pass in &mixing.sums {
                let stroke = deck.stores.stroke(pass, scene.is_lean(pass, stages));
                shares.extend(stroke.map(|stroke| (scene.program.passes[pass].target, stroke)));
            }
        }

        let Drawn { deck, scene, plan: ScenePlan { stages, .. }, .. } = &active_scenes[0];
        let Some(mixing) = route(scene, stages).mixing.as_ref().filter(|_| active_scenes.len() > 1) else { return };
        let (active, deck) = &mut self.playing[*deck];
        for &pass in &mixing.sums {
            let target @ Target::Sum(sum) = scene.program.passes[pass].target else { continue };
            deck.add_up(encoder, sum, shares.iter().filter(|(into, _)| *into == target).map(|(_, stroke)| stroke));
        }
        deck.end(encoder, scene, &mixing.ending, stages);
        active.weight = total;
    }

    /// Gives each of the plan's voices its deck, with the history that it is to go on from. Returns the masters of the
    /// decks that are no longer needed.
    fn deal(&mut self, encoder: &mut wgpu::CommandEncoder, plan: &Plan) -> Vec<Master> {
        let (mut before, mut masters) = (std::mem::take(&mut self.playing), Vec::new());
        for ScenePlan { active, .. } in &plan.active_scenes {
            let held =
                before.iter().position(|(other, _)| other.deck == active.deck).map(|place| before.remove(place).1);
            let mut deck =
                held.or_else(|| self.spare.take()).unwrap_or_else(|| SceneRenderer::new(&self.gpu, self.canvas));
            let mut others = self.playing.iter().chain(&before);
            let parent = others.find(|(other, _)| active.start == Some(Start::Copy(other.deck)));
            deck.stores.melts_from = parent.and_then(|(_, parent)| parent.stores.histories());
            self.playing.push((*active, deck));
        }
        for (_, mut deck) in before {
            masters.extend(deck.stores.take_master());
            deck.uniforms.finish(encoder);
            deck.drop_output();
            deck.stores.leave();
            deck.stores.clear_histories(encoder);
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
        self.playing.iter().map(|(_, deck)| deck.stores.bytes()).sum()
    }
}
