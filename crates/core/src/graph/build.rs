//! Builds a scene's render graph before fusion: one node for each stage, each with a scratch texture of its own.

use super::{
    accessors::{self, Inputs},
    foreign,
    node::{Call, Node, Segment},
    resource::{PassTarget, Resource, Tap, Tick},
};
use crate::{
    asset::Asset,
    effect::{Chain, EffectKind},
    setlist::{ChainOwner, Scene, Stage},
};

/// The graph of a scene that plays alone, from its sources through the master chain to the screen. The stages in
/// `left_out` get no node.
pub fn alone(scene: &Scene, left_out: &[usize]) -> Vec<Node> {
    let mut builder = Builder { scene, left_out, nodes: Vec::new() };
    let inputs = builder.scene();
    builder.master_chain(inputs)
}

/// The graph of a scene in a fade. It ends in the sums that the `master` graph reads.
pub fn fading(scene: &Scene, left_out: &[usize], master: &[Node]) -> Vec<Node> {
    let mut builder = Builder { scene, left_out, nodes: Vec::new() };
    let Inputs { picture, source } = builder.scene();
    for (base, sum) in [(picture, Resource::Mix), (source, Resource::MixedSource)] {
        if master.iter().any(|node| node.reads().contains(&sum)) {
            builder.nodes.push(Node::Draw { segment: Segment::of(base), target: PassTarget::Sum(sum) });
        }
    }
    builder.nodes
}

/// The graph of the master chain in a fade, from the sums of all scenes to the screen.
pub fn master(scene: &Scene, left_out: &[usize]) -> Vec<Node> {
    Builder { scene, left_out, nodes: Vec::new() }.master_chain(Inputs::SUMS)
}

/// The pictures that the scene keeps from one tick to the next, as of the current tick.
pub fn histories(scene: &Scene) -> impl Iterator<Item = Resource> {
    (0..scene.layers.len()).flat_map(|layer| [Resource::history(layer)].into_iter().chain(stored_post(scene, layer)))
}

/// The history of a layer's finished picture. `None` unless it differs from the loop's, and is read a tick late.
fn stored_post(scene: &Scene, layer: usize) -> Option<Resource> {
    let late = Resource::History { layer, tap: Tap::Post, tick: Tick::Previous };
    let in_post =
        |stage: &Stage| (stage.owner, stage.chain) == (ChainOwner::Layer(layer), Chain::Post) && stage.is_listed();
    let reads_late = |stage: &Stage| {
        stage
            .assets
            .iter()
            .flatten()
            .filter_map(Asset::layer)
            .any(|read| accessors::layer_picture(read, stage.owner) == late)
    };
    (scene.stages.iter().any(in_post) && scene.stages.iter().any(reads_late)).then_some(late.current())
}

struct Builder<'a> {
    scene: &'a Scene,
    left_out: &'a [usize],
    nodes: Vec<Node>,
}

impl Builder<'_> {
    /// Adds the layers and the scene's `post`. Returns what the master chain reads.
    fn scene(&mut self) -> Inputs {
        let layers: Vec<_> = (0..self.scene.layers.len()).map(|layer| self.layer(layer)).collect();
        let inputs = match layers[..] {
            [] => Inputs { picture: Resource::Given(0), source: Resource::Given(self.scene.is_transition().into()) },
            [only] if self.scene.layers == [None] => only,
            _ => Inputs {
                picture: self.stack(layers.iter().map(|layer| layer.picture)),
                source: self.stack(layers.iter().map(|layer| layer.source)),
            },
        };
        let owner = if self.scene.is_transition() { ChainOwner::Transition } else { ChainOwner::Scene };
        let picture = self.chain(owner, Chain::Post, inputs);
        let holder = |read| match read {
            Resource::History { layer, tap: Tap::Post, tick } if stored_post(self.scene, layer).is_none() => match tick
            {
                Tick::Current => layers[layer].picture,
                Tick::Previous => Resource::History { layer, tap: Tap::Loop, tick },
            },
            other => other,
        };
        self.nodes.iter_mut().for_each(|node| node.map_reads(holder));
        Inputs { picture, ..inputs }
    }

    fn master_chain(mut self, inputs: Inputs) -> Vec<Node> {
        let picture = self.chain(ChainOwner::Master, Chain::Post, inputs);
        self.nodes.push(Node::Draw { segment: Segment::of(picture), target: PassTarget::Output });
        self.nodes
    }

    /// Adds a layer's source chain, loop, inject and `post`. Returns its finished picture and its source.
    fn layer(&mut self, layer: usize) -> Inputs {
        let (stages, owner) = (&self.scene.stages, ChainOwner::Layer(layer));
        let source = self.chain(owner, Chain::Source, Inputs::EMPTY);
        let inject = stages.iter().position(|stage| stage.owner == owner && stage.effect.kind == EffectKind::Inject);
        let inject = inject.expect("every layer has an inject stage");
        let previous = Resource::History { layer, tap: Tap::Loop, tick: Tick::Previous };
        let picture = if stages[inject].looped { previous } else { Resource::Transparent };
        let looped = self.chain(owner, Chain::Loop, Inputs { picture, source });
        let inject = accessors::fused_call(self.scene, inject, Inputs { source, ..Inputs::EMPTY });
        self.nodes.push(Node::Inject { layer, looped: Segment::of(looped), source: Segment::of(source), inject });
        let picture = self.chain(owner, Chain::Post, Inputs { picture: Resource::history(layer), source });
        let Some(stored) = stored_post(self.scene, layer) else { return Inputs { picture, source } };
        self.nodes.push(Node::Draw { segment: Segment::of(picture), target: PassTarget::Texture(stored) });
        Inputs { picture: stored, source }
    }

    /// Composites one texture for each layer, bottom first, each through that layer's own stage.
    fn stack(&mut self, textures: impl Iterator<Item = Resource>) -> Resource {
        let scene = self.scene;
        let layer_stages = (0..scene.stages.len()).filter(|stage| scene.stages[*stage].is_layer());
        layer_stages.zip(textures).fold(Resource::Transparent, |below, (stage, texture)| {
            self.draw(below, accessors::fused_call(scene, stage, Inputs { picture: texture, source: texture }))
        })
    }

    /// Adds the stages of one chain. Returns the picture after the last one.
    fn chain(&mut self, owner: ChainOwner, chain: Chain, mut inputs: Inputs) -> Resource {
        let scene = self.scene;
        for (index, stage) in scene.stages.iter().enumerate() {
            if (stage.owner, stage.chain) != (owner, chain) || !stage.is_listed() || self.left_out.contains(&index) {
                continue;
            }
            // Inside the source chain, `source` is the picture so far.
            if chain == Chain::Source {
                inputs.source = inputs.picture;
            }
            let calls = accessors::pass_calls(scene, index, inputs).enumerate();
            let passes = calls.map(|(pass, wgsl)| foreign::call(scene, index, pass).unwrap_or(wgsl)).collect();
            self.nodes.push(Node::StagePasses { stage: index, passes, picture: None });
            // What a transition draws takes the place of both scenes.
            let replaces = owner == ChainOwner::Transition && stage.effect.kind == EffectKind::Draw;
            let base = if replaces { Resource::Transparent } else { inputs.picture };
            inputs.picture = self.draw(base, accessors::fused_call(scene, index, inputs));
        }
        inputs.picture
    }

    /// Adds a node that applies one stage to `base`. Returns the new scratch texture that holds the result.
    fn draw(&mut self, base: Resource, call: Call) -> Resource {
        let result = Resource::Scratch(self.nodes.len());
        let segment = Segment { base, calls: vec![call] };
        self.nodes.push(Node::Draw { segment, target: PassTarget::Texture(result) });
        result
    }
}
