//! A scene's passes and the routes through them: one with every stage, and shorter ones for when some stages are off.

use super::{
    accessors::{Inputs, samples},
    build,
    codegen::Generator,
    node::Node,
    pass::Pass,
    resource::{PassTarget, Resource},
    schedule::schedule,
    touch,
};
use crate::{
    effect::EffectKind,
    plan::Constant,
    setlist::{Scene, Stage},
};

/// A foreign shader binds only its own stage's numbers, and every adapter can start a binding at a multiple of this.
const BINDING_FLOATS: usize = 64;
/// Up to this many stages that end a pass, every combination of them being off gets a route.
const MAX_COMBINED: usize = 3;
const MAX_ROUTES: usize = 12;

/// A scene as the renderer runs it. Steps and schedules refer to passes by their index in `passes`.
pub struct Program {
    /// The passes of all routes.
    pub passes: Vec<Pass>,
    /// Never empty. The first has every stage.
    pub routes: Vec<Route>,
    /// Where each stage's `params` start in the uniform buffer, in floats, and then where the last one ends.
    pub offsets: Vec<usize>,
    /// How many scratch textures the passes use.
    pub scratch: usize,
    /// In running order, which is the last stage first: a position may have to pass a warp that has one too.
    pub traces: Vec<Trace>,
}

/// Turns a stage's position from a place on the screen into one in its own picture. While `StagePlan::is_on_screen`,
/// the renderer runs the pass before all others, and copies its result over the stage's `params`.
pub struct Trace {
    /// The stage that has the position.
    pub stage: usize,
    /// The pass, which fills `Resource::Traced`.
    pub pass: usize,
    /// For each texel of that, the index in `StagePlan::uniforms` that it replaces.
    pub floats: [Option<usize>; 4],
}

/// What a program depends on beside its scene. The default suits any scene on a hardware GPU.
#[derive(Default)]
pub struct ProgramOptions<'a> {
    /// Stages that cannot run, and get no pass.
    pub broken: &'a [usize],
    /// Stages that the setlist has switched off. The route for that state gets the specialised passes.
    pub off: &'a [usize],
    /// Numbers that are likely to stay as the setlist has them.
    pub constants: &'a [Constant],
    /// How many `vec4` varyings may carry numbers in place of uniforms, which is faster on software adapters.
    pub varyings: usize,
}

/// The passes to run while certain stages are off.
pub struct Route {
    /// The route is valid while all of these stages are off.
    pub without: Vec<usize>,
    /// For a scene that plays alone. Its `post` is fused with the master chain.
    pub alone: Schedule,
    /// For a scene that fades with others of its setlist. `None` without a master chain, when `alone` serves.
    pub fade: Option<FadeSchedule>,
}

/// Passes that end in a finished picture.
pub struct Schedule {
    /// These run once in each tick, in order.
    pub steps: Vec<Step>,
    /// The pass that draws the picture for the screen. It runs once in each frame.
    pub output: usize,
}

/// The passes of a fade, in which the scenes are summed before the master chain.
pub struct FadeSchedule {
    /// The scene's own passes, in order.
    pub steps: Vec<Step>,
    /// The passes that add the scene's share to `Resource::Mix` and, if that is read, to `Resource::MixedSource`.
    pub sums: Vec<usize>,
    /// The master stages that process the colours they are given, as opposed to moving them or drawing over them.
    pub filters: Vec<usize>,
    /// Reads the sums. One scene of the fade runs it for all.
    pub master: Schedule,
}

/// One entry of a schedule.
#[derive(Clone, Copy)]
pub enum Step {
    /// One pass over the canvas.
    Canvas(usize),
    /// The passes that a stage declares, as its `StagePlan::runs` lists them.
    StagePasses {
        /// The stage.
        stage: usize,
        /// Its first pass. The others follow that one in `Program::passes`.
        first: usize,
    },
}

impl Schedule {
    /// All its passes, including the stages' own and the output. `scene` is the program's.
    pub fn passes(&self, scene: &Scene) -> impl Iterator<Item = usize> {
        let passes = |step: &Step| match *step {
            Step::Canvas(pass) => pass..pass + 1,
            Step::StagePasses { stage, first } => first..first + scene.stages[stage].effect.passes.len(),
        };
        self.steps.iter().flat_map(passes).chain([self.output])
    }

    /// Its passes over the whole canvas, including the output.
    pub fn canvas_passes(&self) -> impl Iterator<Item = usize> {
        let canvas = |step: &Step| if let Step::Canvas(pass) = step { Some(*pass) } else { None };
        self.steps.iter().filter_map(canvas).chain([self.output])
    }
}

impl Program {
    /// Builds, fuses and schedules the scene's graph for each route, and generates the passes. Needs no GPU.
    pub fn new(scene: &Scene, options: &ProgramOptions) -> Self {
        let offsets = uniform_offsets(scene);
        let generator = Generator { scene, offsets: &offsets, varyings: options.varyings, broken: options.broken };
        let mut passes = Passes { generator, constants: options.constants, nodes: Vec::new(), all: Vec::new() };
        let graphs = route_graphs(scene, options);
        // Routes share passes. The usual route is generated first, and only its passes are specialised.
        if let Some((without, alone)) = shortest(&graphs, options.off) {
            passes.route(without, options.broken, alone);
        }
        passes.constants = &[];
        let routes = graphs.iter().map(|(without, alone)| passes.route(without, options.broken, alone)).collect();
        let traces = (0..scene.stages.len()).rev().filter_map(|stage| passes.trace(stage)).collect();
        let passes = passes.all;
        let scratch = passes.iter().filter_map(|pass| match pass.target {
            PassTarget::Texture(Resource::Scratch(slot)) => Some(slot + 1),
            _ => None,
        });
        Self { scratch: scratch.max().unwrap_or(0), passes, routes, offsets, traces }
    }

    /// The shortest route that has every stage which is on.
    pub fn route(&self, is_on: impl Fn(usize) -> bool) -> &Route {
        let valid = self.routes.iter().filter(|route| !route.without.iter().any(|stage| is_on(*stage)));
        valid.min_by_key(|route| route.alone.canvas_passes().count()).unwrap_or(&self.routes[0])
    }
}

fn uniform_offsets(scene: &Scene) -> Vec<usize> {
    let (mut offsets, mut end) = (Vec::new(), 0usize);
    for Stage { effect, .. } in &scene.stages {
        let start = if effect.foreign.is_some() { end.next_multiple_of(BINDING_FLOATS) } else { end };
        offsets.push(start);
        end = start + effect.uniform_floats();
    }
    offsets.push(end);
    offsets
}

/// The stages that a route leaves out, and its scheduled graph for a scene that plays alone.
type RouteGraph = (Vec<usize>, Vec<Node>);

fn canvas_passes(nodes: &[Node]) -> usize {
    nodes.iter().filter(|node| !matches!(node, Node::StagePasses { .. })).count()
}

fn shortest<'a>(graphs: &'a [RouteGraph], off: &[usize]) -> Option<&'a RouteGraph> {
    let valid = graphs.iter().filter(|(without, _)| without.iter().all(|stage| off.contains(stage)));
    valid.min_by_key(|(_, nodes)| canvas_passes(nodes))
}

/// Tries leaving out the stages that can end a pass, and keeps each choice that saves one.
fn route_graphs(scene: &Scene, options: &ProgramOptions) -> Vec<RouteGraph> {
    let runs = |stage: usize| scene.stages[stage].is_listed() && !options.broken.contains(&stage);
    let inputs = [Inputs::SUMS.picture, Inputs::SUMS.source];
    let can_end_a_pass = |stage: &usize| runs(*stage) && inputs.iter().any(|input| samples(scene, *stage, *input));
    let stages: Vec<_> = (0..scene.stages.len()).filter(can_end_a_pass).collect();
    let mut choices = vec![Vec::new(), stages.iter().copied().filter(|stage| options.off.contains(stage)).collect()];
    if stages.len() <= MAX_COMBINED {
        let subset =
            |bits: usize| (0..stages.len()).filter(|bit| bits >> bit & 1 == 1).map(|bit| stages[bit]).collect();
        choices.extend((1..1 << stages.len()).map(subset));
    } else {
        choices.extend([stages.clone()].into_iter().chain(stages.iter().map(|stage| vec![*stage])));
    }
    let mut graphs = Vec::new();
    for without in choices.into_iter().take(MAX_ROUTES) {
        let nodes = schedule(scene, &build::alone(scene, &[options.broken, &without].concat()));
        if shortest(&graphs, &without).is_none_or(|(_, known)| canvas_passes(&nodes) < canvas_passes(known)) {
            graphs.push((without, nodes));
        }
    }
    graphs
}

/// Generates each distinct node once.
struct Passes<'a> {
    generator: Generator<'a>,
    /// New passes are specialised for these.
    constants: &'a [Constant],
    /// Each node so far, with the index of its first pass.
    nodes: Vec<(Node, usize)>,
    all: Vec<Pass>,
}

impl Passes<'_> {
    fn route(&mut self, without: &[usize], broken: &[usize], alone: &[Node]) -> Route {
        let (scene, left_out) = (self.generator.scene, [broken, without].concat());
        let master_stages = scene.own_stage_count()..scene.stages.len();
        let alone = self.schedule(alone);
        // A transition may stand before a master chain. The master bus never fades.
        let fades = if scene.takes_pictures() { scene.is_transition() } else { !master_stages.is_empty() };
        let fade = fades.then(|| {
            let master = schedule(scene, &build::master(scene, &left_out));
            let (steps, sums) = self.steps_and_roots(&schedule(scene, &build::fading(scene, &left_out, &master)));
            let is_color = |stage: usize| scene.stages[stage].effect.kind == EffectKind::Color;
            let is_filter = |stage| is_color(stage) || samples(scene, stage, Inputs::SUMS.picture);
            let filters = master_stages.filter(|stage| !left_out.contains(stage) && is_filter(*stage));
            FadeSchedule { steps, sums, filters: filters.collect(), master: self.schedule(&master) }
        });
        Route { without: without.into(), alone, fade }
    }

    fn trace(&mut self, stage: usize) -> Option<Trace> {
        let Generator { scene, broken, .. } = self.generator;
        let pass = self.first_pass(&touch::trace(scene, stage, broken)?);
        let floats = scene.stages[stage].effect.position_fields().map(|field| Some(field?.1));
        Some(Trace { stage, pass, floats })
    }

    fn schedule(&mut self, nodes: &[Node]) -> Schedule {
        let (steps, roots) = self.steps_and_roots(nodes);
        Schedule { steps, output: roots[0] }
    }

    fn steps_and_roots(&mut self, nodes: &[Node]) -> (Vec<Step>, Vec<usize>) {
        let (mut steps, mut roots) = (Vec::new(), Vec::new());
        for node in nodes {
            let first = self.first_pass(node);
            match *node {
                _ if node.is_root() => roots.push(first),
                Node::StagePasses { stage, .. } => steps.push(Step::StagePasses { stage, first }),
                _ => steps.push(Step::Canvas(first)),
            }
        }
        (steps, roots)
    }

    fn first_pass(&mut self, node: &Node) -> usize {
        if let Some((_, first)) = self.nodes.iter().find(|(known, _)| known == node) {
            return *first;
        }
        let first = self.all.len();
        self.all.extend(self.generator.passes(node, self.constants));
        self.nodes.push((node.clone(), first));
        first
    }
}
