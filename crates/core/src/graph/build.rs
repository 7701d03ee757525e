//! Decides where a scene's chains break into passes, and which texture each pass fills.

use super::{
    Ending, Mixing, Pass, Program, Resource, Route, Step, Target,
    accessors::{self, Inputs},
    codegen::Module,
    isf_pass,
};
use crate::{
    effect::{Chain, Role},
    setlist::{Home, Scene, Stage},
};

/// Two segments meet in the pass that injects, and every adapter offers it 16 textures.
const MAX_TEXTURES: usize = 7;

/// Stages that act on one texture without storing anything in between.
#[derive(Clone)]
pub struct Segment {
    pub base: Resource,
    pub stages: Vec<usize>,
}

impl Segment {
    fn of(base: Resource) -> Self {
        Self { base, stages: Vec::new() }
    }
}

struct Graph<'a> {
    scene: &'a Scene,
    left_out: &'a [usize],
    program: &'a mut Program,
    steps: Vec<Step>,
    inputs: Vec<Inputs>,
    /// What `source` stands for after the source chain.
    source: Resource,
    /// What later passes still read, so that none may draw over it.
    held: Vec<Resource>,
}

/// Adds the passes of a route to the `program`, but for those that it has already. The stages that are `left_out` do nothing.
pub fn route(scene: &Scene, program: &mut Program, left_out: &[usize]) -> Route {
    let unset = Inputs { picture: Resource::Transparent, source: Resource::Transparent };
    let inputs = vec![unset; scene.stages.len()];
    let mut graph =
        Graph { scene, left_out, program, steps: Vec::new(), inputs, source: Resource::Transparent, held: Vec::new() };
    let [post, master] = [Home::Scene, Home::Master].map(|home| graph.listed(home, Chain::Post));
    let reads_source = |stages: &[usize]| stages.iter().any(|stage| accessors::reads_source(&scene.stages[*stage]));
    let wants_source = reads_source(&post) || reads_source(&master);
    let layers: Vec<_> = (0..scene.layers.len()).map(|layer| graph.layer(layer, wants_source)).collect();
    let picture = if scene.layers == [None] {
        Segment::of(Resource::History(0))
    } else {
        if wants_source {
            let sources = graph.stack(layers.iter().map(|layer| layer.source));
            graph.source = graph.keep(sources);
        }
        graph.stack(layers.iter().map(|layer| layer.picture))
    };
    let post = graph.chain(post, picture);
    let steps = std::mem::take(&mut graph.steps);
    let ending = graph.ending(&master, post.clone());
    let mixing = (scene.own_stages() < scene.stages.len()).then(|| {
        let source = reads_source(&master).then(|| (Segment::of(graph.source), Resource::MixedSource));
        let sums = [(post, Resource::Mix)].into_iter().chain(source).map(|(segment, sum)| {
            let pass = graph.module().share(&segment, sum);
            graph.place(vec![pass])
        });
        let sums = sums.collect();
        // Every scene has added its share by now, so its scratch textures are free.
        (graph.source, graph.held) = (Resource::MixedSource, Vec::new());
        let is_filter = |stage: &Stage| stage.effect.role == Role::Color || accessors::reads_picture(stage);
        let filters = master.iter().copied().filter(|stage| is_filter(&scene.stages[*stage])).collect();
        Mixing { sums, filters, ending: graph.ending(&master, Segment::of(Resource::Mix)) }
    });
    Route { without: left_out.into(), steps, ending, mixing }
}

impl Graph<'_> {
    /// Takes `picture` through the stages of the `master` chain to the screen.
    fn ending(&mut self, master: &[usize], picture: Segment) -> Ending {
        let last = self.chain(master.into(), picture);
        let output = self.module().output(&last);
        Ending { output: self.place(vec![output]), steps: std::mem::take(&mut self.steps) }
    }

    fn module(&self) -> Module<'_> {
        Module::new(self.scene, &self.inputs, &self.program.offsets)
    }

    fn add(&mut self, pass: Pass) {
        let pass = self.place(vec![pass]);
        self.steps.push(Step::Canvas(pass));
    }

    /// Where these passes stand in a row in the program.
    fn place(&mut self, passes: Vec<Pass>) -> usize {
        let all = &mut self.program.passes;
        all.windows(passes.len().max(1)).position(|known| known == passes).unwrap_or_else(|| {
            all.extend_from_slice(&passes);
            all.len() - passes.len()
        })
    }

    fn listed(&self, home: Home, chain: Chain) -> Vec<usize> {
        let is_in = |stage: &Stage| (stage.home, stage.chain) == (home, chain) && stage.is_listed();
        (0..self.scene.stages.len())
            .filter(|index| is_in(&self.scene.stages[*index]) && !self.left_out.contains(index))
            .collect()
    }

    /// Adds a layer's passes, and gives the textures that they end in. Its source has one only if that is read.
    fn layer(&mut self, layer: usize, wants_source: bool) -> Inputs {
        let (stages, home, held) = (&self.scene.stages, Home::Layer(layer), self.held.len());
        let mut source = self.chain(self.listed(home, Chain::Source), Segment::of(Resource::Transparent));
        let reads_source = |(index, stage): (usize, &Stage)| {
            let runs = stage.home == home && !self.left_out.contains(&index);
            runs && stage.chain != Chain::Source && !stage.is_layer() && accessors::reads_source(stage)
        };
        if wants_source || stages.iter().enumerate().any(reads_source) {
            source = self.store(source);
        }
        self.source = source.base;
        self.held.push(source.base);

        let inject = stages
            .iter()
            .position(|stage| stage.home == home && stage.effect.role == Role::Inject)
            .expect("every layer injects");
        let before = if stages[inject].looped { Resource::History(layer) } else { Resource::Transparent };
        let looped = self.chain(self.listed(home, Chain::Loop), Segment::of(before));
        self.inputs[inject].source = self.source;
        let pass = self.module().history(&looped, &source, inject, layer);
        self.add(pass);

        let post = self.chain(self.listed(home, Chain::Post), Segment::of(Resource::History(layer)));
        let picture = self.keep(post);
        if !wants_source {
            self.held.remove(held);
        }
        Inputs { picture, source: self.source }
    }

    /// Lays one texture for each layer over those before it, as the layers' own stages say.
    fn stack(&mut self, textures: impl Iterator<Item = Resource>) -> Segment {
        let mut segment = Segment::of(Resource::Transparent);
        let stages = &self.scene.stages;
        for (index, source) in (0..stages.len()).filter(|index| stages[*index].is_layer()).zip(textures) {
            segment = self.with_room(segment, index);
            self.inputs[index] = Inputs { picture: source, source };
            segment.stages.push(index);
        }
        segment
    }

    /// Stores a segment that could not bind another stage's textures too.
    fn with_room(&mut self, segment: Segment, index: usize) -> Segment {
        let textures: usize = segment
            .stages
            .iter()
            .chain([&index])
            .map(|stage| accessors::fused_bindings(&self.scene.stages[*stage]))
            .sum();
        if textures >= MAX_TEXTURES { self.store(segment) } else { segment }
    }

    /// Adds every pass of a chain but the last, and gives what is left for that one to do.
    fn chain(&mut self, stages: Vec<usize>, mut segment: Segment) -> Segment {
        for index in stages {
            let stage = &self.scene.stages[index];
            let chain = stage.chain;
            // While the source is being drawn, it is the picture so far.
            let reads_picture =
                accessors::reads_picture(stage) || chain == Chain::Source && accessors::reads_source(stage);
            segment = if reads_picture { self.store(segment) } else { self.with_room(segment, index) };
            let source = if chain == Chain::Source { segment.base } else { self.source };
            self.inputs[index] = Inputs { picture: segment.base, source };

            let own = |(own, pass)| isf_pass(self.scene, index, own).unwrap_or_else(|| self.module().own(index, pass));
            let first = self.place(stage.effect.passes.iter().enumerate().map(own).collect());
            self.steps.push(Step::Own { stage: index, first });
            segment.stages.push(index);
        }
        segment
    }

    fn keep(&mut self, segment: Segment) -> Resource {
        let stored = self.store(segment).base;
        self.held.push(stored);
        stored
    }

    /// Draws a segment into a texture, unless it is one already.
    fn store(&mut self, segment: Segment) -> Segment {
        if segment.stages.is_empty() {
            return segment;
        }
        let free =
            |slot: &usize| !self.held.iter().chain([&segment.base]).any(|held| *held == Resource::Scratch(*slot));
        let slot = (0..).find(free).unwrap_or_default();
        self.program.scratch = self.program.scratch.max(slot + 1);
        let pass = self.module().stored(&segment, Target::Texture(Resource::Scratch(slot)));
        self.add(pass);
        Segment::of(Resource::Scratch(slot))
    }
}
