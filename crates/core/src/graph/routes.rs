//! The ways through a scene's passes: one with every stage, and shorter ones for when some are off.

use super::{Program, Step, accessors, build};
use crate::setlist::{Scene, Stage};

/// An ISF file binds only its own numbers, and every adapter can start a binding at a multiple of this.
const BINDING_FLOATS: usize = 64;
/// With more stages than this that can break a chain, not every choice of them has a route of its own.
const MAX_COMBINED: usize = 3;
const MAX_ROUTES: usize = 12;

pub struct Route {
    /// It serves while all of these stages are off.
    pub without: Vec<usize>,
    /// The scene's own stages, up to the last pass of its `post`.
    pub steps: Vec<Step>,
    /// The rest of the way for a scene that plays alone, fused with the master chain.
    pub ending: Ending,
    /// The rest of the way during a fade. A setlist without a master chain needs none.
    pub mixing: Option<Mixing>,
}

/// The master chain, and the encoding for the screen.
pub struct Ending {
    pub steps: Vec<Step>,
    /// The pass that draws the finished picture.
    pub output: usize,
}

pub struct Mixing {
    /// The passes that add the scene's share to `Resource::Mix` and, if that is read, to `Resource::MixedSource`.
    pub sums: Vec<usize>,
    /// The master chain's stages that work on the light which they are given, and do not just move it or draw over it.
    pub filters: Vec<usize>,
    /// Reads those sums. One scene of the fade runs it for all.
    pub ending: Ending,
}

impl Ending {
    fn canvas_passes(&self) -> impl Iterator<Item = usize> {
        self.steps.iter().filter_map(Step::canvas_pass).chain([self.output])
    }
}

impl Route {
    /// Those of a scene that plays alone.
    pub fn canvas_passes(&self) -> impl Iterator<Item = usize> {
        self.steps.iter().filter_map(Step::canvas_pass).chain(self.ending.canvas_passes())
    }

    /// Those that only a fade runs.
    pub fn mixing_passes(&self) -> impl Iterator<Item = usize> {
        self.mixing.iter().flat_map(|mixing| mixing.sums.iter().copied().chain(mixing.ending.canvas_passes()))
    }
}

impl Program {
    /// The shortest that serves.
    pub fn route(&self, is_on: impl Fn(usize) -> bool) -> &Route {
        let serving = self.routes.iter().filter(|route| !route.without.iter().any(|stage| is_on(*stage)));
        serving.min_by_key(|route| route.canvas_passes().count()).unwrap_or(&self.routes[0])
    }
}

/// The stages that are `broken` do nothing. `is_on` says how the scene is written.
pub fn fuse(scene: &Scene, broken: &[usize], is_on: impl Fn(usize) -> bool) -> Program {
    let (mut offsets, mut end) = (Vec::new(), 0usize);
    for Stage { effect, .. } in &scene.stages {
        let start = if effect.isf.is_some() { end.next_multiple_of(BINDING_FLOATS) } else { end };
        offsets.push(start);
        end = start + effect.floats();
    }
    offsets.push(end);
    let mut program = Program { offsets, ..Program::default() };

    let can_break =
        |stage: &Stage| stage.is_listed() && (accessors::reads_picture(stage) || accessors::reads_source(stage));
    let breakers: Vec<_> =
        (0..scene.stages.len()).filter(|stage| can_break(&scene.stages[*stage]) && !broken.contains(stage)).collect();
    let chosen = |is_off: &dyn Fn(usize) -> bool| -> Vec<usize> {
        (0..breakers.len()).filter(|place| is_off(*place)).map(|place| breakers[place]).collect()
    };
    let mut choices = vec![Vec::new(), chosen(&|place| !is_on(breakers[place]))];
    if breakers.len() <= MAX_COMBINED {
        choices.extend((1..1 << breakers.len()).map(|bits: usize| chosen(&|place| bits >> place & 1 == 1)));
    } else {
        choices.extend([breakers.clone()].into_iter().chain(breakers.iter().map(|stage| vec![*stage])));
    }
    for without in choices.into_iter().take(MAX_ROUTES) {
        let (passes, scratch) = (program.passes.len(), program.scratch);
        let route =
            Route { without: without.clone(), ..build::route(scene, &mut program, &[broken, &without].concat()) };
        let is_shorter = program.routes.is_empty()
            || route.canvas_passes().count() < program.route(|stage| !without.contains(&stage)).canvas_passes().count();
        if is_shorter {
            program.routes.push(route);
        } else {
            program.passes.truncate(passes);
            program.scratch = scratch;
        }
    }
    program
}
