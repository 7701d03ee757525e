//! The stages that a touch goes through: the warps between a brush and the screen, and the paint that reaches a stage.

use super::{
    accessors::{self, Inputs},
    node::{Call, Node, Segment},
    resource::Resource,
};
use crate::{
    effect::{Chain, EffectKind},
    setlist::{ChainOwner, Scene, Stage},
};

/// The node that traces a stage's position from the screen. `None` if it has no position, or no warp follows it.
pub fn trace(scene: &Scene, stage: usize, broken: &[usize]) -> Option<Node> {
    let from = &scene.stages[stage];
    from.effect.roles.position.filter(|_| !broken.contains(&stage))?;
    let is_on_the_way = |later: &usize| {
        let later = &scene.stages[*later];
        let follows = match later.owner {
            ChainOwner::Layer(_) => later.owner == from.owner && later.chain != Chain::Loop,
            ChainOwner::Scene | ChainOwner::Master | ChainOwner::Transition => true,
        };
        follows && later.effect.kind == EffectKind::Warp
    };
    let warps = standalone_calls(scene, (stage + 1..scene.stages.len()).filter(is_on_the_way), broken);
    (!warps.is_empty()).then_some(Node::Trace { stage, warps })
}

/// What the brushes before a stage in its chain draw on an empty picture, with the warps that come between.
pub fn paint(scene: &Scene, stage: usize, broken: &[usize]) -> Segment {
    let chain_of = |stage: usize| (scene.stages[stage].owner, scene.stages[stage].chain);
    let is_brush = |Stage { effect, .. }: &Stage| effect.kind == EffectKind::Draw && effect.rules.pointer.is_some();
    let stages = (0..stage)
        .filter(|earlier| chain_of(*earlier) == chain_of(stage))
        .skip_while(|earlier| !is_brush(&scene.stages[*earlier]))
        .filter(|earlier| is_brush(&scene.stages[*earlier]) || scene.stages[*earlier].effect.kind == EffectKind::Warp);
    Segment { base: Resource::Transparent, calls: standalone_calls(scene, stages, broken) }
}

/// The calls of those `stages` that can run outside their chain, because they read none of the scene's pictures.
fn standalone_calls(scene: &Scene, stages: impl Iterator<Item = usize>, broken: &[usize]) -> Vec<Call> {
    let is_picture = |read: &Resource| matches!(read, Resource::Mix | Resource::MixedSource | Resource::History { .. });
    stages
        .filter(|stage| !broken.contains(stage))
        .map(|stage| accessors::fused_call(scene, stage, Inputs::SUMS))
        .filter(|call| !call.reads.iter().flatten().any(is_picture))
        .collect()
}
