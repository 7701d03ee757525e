//! Pass fusion: merges a node into the one that continues its picture, so that no texture is stored between them.

use super::{
    node::{Node, Segment},
    resource::Resource,
};
use crate::{effect::Chain, setlist::Scene};

/// The textures that one segment may bind. Two segments meet in the inject pass, and every adapter offers it 16.
const MAX_TEXTURES: usize = 7;

/// `nodes` must be in running order, and stay so.
///
/// A result that is read twice stays a texture. That is what ends a pass before a stage such as `bloom`, which
/// continues the picture and also samples it at other positions.
pub fn fuse(nodes: Vec<Node>) -> Vec<Node> {
    let reads: Vec<_> = nodes.iter().flat_map(Node::reads).collect();
    let mut fused = Vec::<Node>::new();
    for mut node in nodes {
        for segment in node.segments_mut() {
            let is_only_reader = reads.iter().filter(|read| **read == segment.base).count() == 1;
            if is_only_reader
                && matches!(segment.base, Resource::Scratch(_))
                && let Some(writer) = fused.iter().position(|earlier| earlier.writes(segment.base))
                && let Node::Draw { segment: before, .. } = &fused[writer]
                && let joined = (Segment { base: before.base, calls: [&before.calls[..], &segment.calls].concat() })
                && (segment.calls.is_empty() || joined.reads().count() <= MAX_TEXTURES)
            {
                *segment = joined;
                fused.remove(writer);
            }
        }
        fused.push(node);
    }
    fused
}

/// Lets passes that read their `picture` coarsely run the stages before them again, if those are all `linear`. The
/// picture then has one reader left, and `fuse` need not store it. At a quarter of the pixels, that costs less.
///
/// `nodes` must have been fused.
pub fn repeat_in_coarse_passes(scene: &Scene, mut nodes: Vec<Node>) -> Vec<Node> {
    let reads: Vec<_> = nodes.iter().flat_map(Node::reads).collect();
    for index in 0..nodes.len() {
        let (earlier, rest) = nodes.split_at_mut(index);
        let Node::StagePasses { stage, passes, picture } = &mut rest[0] else { continue };
        let (stage, stored) = (&scene.stages[*stage], passes.iter().find_map(|call| *call.reads.first()?));
        let is_linear = |segment: &Segment| segment.calls.iter().all(|call| scene.stages[call.stage].effect.is_linear);
        if stage.effect.reads_coarsely
            && stage.chain == Chain::Post
            && let Some(stored @ Resource::Scratch(_)) = stored
            && reads.iter().filter(|read| **read == stored).count() == 2
            && let Some(Node::Draw { segment, .. }) = earlier.iter().find(|earlier| earlier.writes(stored))
            && is_linear(segment)
            && segment.calls.iter().all(|call| scene.stages[call.stage].chain == Chain::Post)
            && segment.reads().count() < MAX_TEXTURES
        {
            *picture = Some(segment.clone());
            passes.iter_mut().for_each(|call| call.reads[0] = None);
        }
    }
    nodes
}
