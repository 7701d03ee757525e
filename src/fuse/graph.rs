//! Decides where a scene's chains break into passes, and which texture each pass fills.

use super::{
    Pass, Program, Resource, Step, Target,
    access::{self, Inputs},
    isf_pass,
    module::Module,
};
use crate::{
    effect::{Chain, Role},
    setlist::{Scene, Stage},
};

/// Two segments meet in the pass that injects, and every adapter offers it 16 textures.
const MOST_TEXTURES: usize = 7;
/// An ISF file binds only its own numbers, and every adapter can start a binding at a multiple of this.
const BINDING_FLOATS: usize = 64;

/// Stages that act on one texture without storing anything in between.
pub struct Segment {
    pub base: Resource,
    pub stages: Vec<usize>,
}

struct Graph<'a> {
    scene: &'a Scene,
    left_out: &'a [usize],
    program: Program,
    inputs: Vec<Inputs>,
    /// What holds the source chain's work. No later pass may draw over it.
    source: Resource,
}

/// The stages that are `left_out` do nothing.
pub fn fuse(scene: &Scene, left_out: &[usize]) -> Program {
    let (mut offsets, mut end) = (Vec::new(), 0usize);
    for Stage { effect, .. } in &scene.stages {
        let start = if effect.isf.is_some() { end.next_multiple_of(BINDING_FLOATS) } else { end };
        offsets.push(start);
        end = start + effect.floats();
    }
    offsets.push(end);
    let program = Program { offsets, ..Program::default() };
    let unset = Inputs { picture: Resource::Transparent, source: Resource::Transparent };
    let mut graph =
        Graph { scene, left_out, program, inputs: vec![unset; scene.stages.len()], source: Resource::Transparent };

    let mut source = graph.chain(Chain::Source, Resource::Transparent);
    if scene.stages.iter().any(|stage| stage.chain != Chain::Source && access::reads_source(stage)) {
        source = graph.store(source);
    }
    graph.source = source.base;

    let looped = graph.chain(Chain::Loop, if scene.looped { Resource::History } else { Resource::Transparent });
    let inject = scene.stages.iter().position(|stage| stage.effect.role == Role::Inject).expect("every scene injects");
    graph.inputs[inject].source = graph.source;
    let pass = graph.module().history(&looped, &source, inject);
    graph.add(pass);

    let post = graph.chain(Chain::Post, Resource::History);
    let output = graph.module().output(&post);
    graph.program.passes.push(output);
    graph.program
}

impl Graph<'_> {
    fn module(&self) -> Module<'_> {
        Module::new(self.scene, &self.inputs, &self.program.offsets)
    }

    fn add(&mut self, pass: Pass) {
        self.program.steps.push(Step::Canvas(self.program.passes.len()));
        self.program.passes.push(pass);
    }

    /// Adds every pass of a chain but the last, and gives what is left for that one to do.
    fn chain(&mut self, chain: Chain, base: Resource) -> Segment {
        let mut segment = Segment { base, stages: Vec::new() };
        let (stages, left_out) = (&self.scene.stages, self.left_out);
        for (index, stage) in stages.iter().enumerate().filter(|(index, stage)| {
            !left_out.contains(index) && stage.chain == chain && stage.effect.role != Role::Inject
        }) {
            // While the source is being drawn, it is the picture so far.
            let reads_picture = access::reads_picture(stage) || chain == Chain::Source && access::reads_source(stage);
            let textures: usize =
                segment.stages.iter().chain([&index]).map(|stage| access::fused_bindings(&stages[*stage])).sum();
            if reads_picture || textures >= MOST_TEXTURES {
                segment = self.store(segment);
            }
            let source = if chain == Chain::Source { segment.base } else { self.source };
            self.inputs[index] = Inputs { picture: segment.base, source };

            self.program.steps.push(Step::Own { stage: index, first: self.program.passes.len() });
            for (own, pass) in stage.effect.passes.iter().enumerate() {
                let pass = isf_pass(self.scene, index, own).unwrap_or_else(|| self.module().own(index, pass));
                self.program.passes.push(pass);
            }
            segment.stages.push(index);
        }
        segment
    }

    /// Draws a segment into a texture, unless it is one already.
    fn store(&mut self, segment: Segment) -> Segment {
        if segment.stages.is_empty() {
            return segment;
        }
        let free = |slot: &usize| ![segment.base, self.source].contains(&Resource::Scratch(*slot));
        let slot = (0..).find(free).unwrap_or_default();
        self.program.scratch = self.program.scratch.max(slot + 1);
        let pass = self.module().stored(&segment, Target::Texture(Resource::Scratch(slot)));
        self.add(pass);
        Segment { base: Resource::Scratch(slot), stages: Vec::new() }
    }
}
