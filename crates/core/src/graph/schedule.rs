//! What follows from the nodes' reads and writes: their order, which of them run at all, and their scratch textures.

use std::{collections::HashMap, iter::repeat};

use super::{
    fuse::{fuse, repeat_in_coarse_passes},
    node::Node,
    resource::{PassTarget, Resource},
};
use crate::setlist::Scene;

/// Returns the nodes that the roots need, fused and in running order, with their scratch textures assigned. The roots
/// come last, because the renderer runs them later than the rest.
pub fn schedule(scene: &Scene, nodes: &[Node]) -> Vec<Node> {
    // Ordering comes first too, so that a reader which never runs cannot prevent a fusion.
    let mut nodes = order(&fuse(repeat_in_coarse_passes(scene, fuse(order(nodes)))));
    assign_scratch(&mut nodes);
    nodes
}

/// A topological sort, depth first from the roots.
fn order(nodes: &[Node]) -> Vec<Node> {
    let mut sort = Sort { nodes, visited: vec![false; nodes.len()], sorted: Vec::new(), for_next_tick: Vec::new() };
    let roots = nodes.iter().filter(|node| node.is_root());
    roots.clone().for_each(|root| sort.add_writers_for(root));
    while let Some(history) = sort.for_next_tick.pop() {
        sort.add_writer_of(history);
    }
    sort.sorted.into_iter().chain(roots).cloned().collect()
}

struct Sort<'a> {
    nodes: &'a [Node],
    visited: Vec<bool>,
    sorted: Vec<&'a Node>,
    /// Histories that are read as of the previous tick. Their writers must run, but not before those readers.
    for_next_tick: Vec<Resource>,
}

impl Sort<'_> {
    fn add_writers_for(&mut self, reader: &Node) {
        for read in reader.reads() {
            if read == read.current() { self.add_writer_of(read) } else { self.for_next_tick.push(read.current()) }
        }
    }

    fn add_writer_of(&mut self, resource: Resource) {
        let nodes = self.nodes;
        if let Some(writer) = nodes.iter().position(|node| node.writes(resource))
            && !std::mem::replace(&mut self.visited[writer], true)
        {
            self.add_writers_for(&nodes[writer]);
            self.sorted.push(&nodes[writer]);
        }
    }
}

/// Renumbers the scratch textures from 0, and reuses each one after its last reader.
fn assign_scratch(nodes: &mut [Node]) {
    let reads = nodes.iter().enumerate().flat_map(|(index, node)| node.reads().into_iter().zip(repeat(index)));
    let last_reader: HashMap<Resource, usize> = reads.collect();
    let mut live = HashMap::<Resource, Resource>::new();
    for (index, node) in nodes.iter_mut().enumerate() {
        node.map_reads(|read| live.get(&read).copied().unwrap_or(read));
        // The target is chosen while the node's own inputs are still live: a pass cannot read what it draws into.
        if let Node::Draw { target: PassTarget::Texture(target @ Resource::Scratch(_)), .. } = node {
            let free = (0..).map(Resource::Scratch).find(|slot| live.values().all(|taken| taken != slot));
            let free = free.unwrap_or(*target);
            live.insert(std::mem::replace(target, free), free);
        }
        live.retain(|scratch, _| last_reader.get(scratch).is_some_and(|last| *last > index));
    }
}
