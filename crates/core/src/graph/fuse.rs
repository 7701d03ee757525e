//! Pass fusion: merges a node into the one that continues its picture, so that no texture is stored between them.

use super::{
    node::{Node, Segment},
    resource::Resource,
};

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
