//! The nodes of the render graph, and what each one reads and writes.

use super::resource::{PassTarget, Resource};

/// A call of one function in a stage's code.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub stage: usize,
    /// The resource behind each of the stage's accessors, or `None` if the function never uses that one. A foreign
    /// shader has one entry for each of its images.
    pub reads: Vec<Option<Resource>>,
}

/// Stages that act on one texture in turn, without storing anything in between.
#[derive(Clone, Debug, PartialEq)]
pub struct Segment {
    pub base: Resource,
    pub calls: Vec<Call>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// One pass over the canvas.
    Draw { segment: Segment, target: PassTarget },
    /// The pass that ends a layer's loop and its source chain, and writes the two combined into its history.
    Inject { layer: usize, looped: Segment, source: Segment, inject: Call },
    /// The passes that a stage declares, which write its buffers. The plan says how often each runs in a tick. With
    /// `picture`, they work out the stage's incoming picture themselves, and it is not stored.
    StagePasses { stage: usize, passes: Vec<Call>, picture: Option<Segment> },
    /// The pass that follows a stage's position from the screen back through `warps`. It is in no schedule.
    Trace { stage: usize, warps: Vec<Call> },
}

impl Call {
    pub fn resources(&self) -> impl Iterator<Item = Resource> {
        self.reads.iter().flatten().copied()
    }
}

impl Segment {
    /// The texture `base`, unchanged.
    pub fn of(base: Resource) -> Self {
        Self { base, calls: Vec::new() }
    }

    pub fn reads(&self) -> impl Iterator<Item = Resource> {
        [self.base].into_iter().chain(self.calls.iter().flat_map(Call::resources))
    }
}

impl Node {
    /// A resource that is bound twice is listed twice.
    pub fn reads(&self) -> Vec<Resource> {
        match self {
            Self::Draw { segment, .. } => segment.reads().collect(),
            Self::Inject { looped, source, inject, .. } => {
                source.reads().chain(looped.reads()).chain(inject.resources()).collect()
            }
            Self::StagePasses { passes, picture, .. } => {
                passes.iter().flat_map(Call::resources).chain(picture.iter().flat_map(Segment::reads)).collect()
            }
            Self::Trace { warps, .. } => warps.iter().flat_map(Call::resources).collect(),
        }
    }

    pub fn writes(&self, resource: Resource) -> bool {
        match (self, resource) {
            (Self::Draw { target, .. }, _) => *target == PassTarget::Texture(resource),
            (Self::Inject { layer, .. }, _) => resource == Resource::history(*layer),
            (Self::StagePasses { stage, .. }, Resource::Buffer { stage: owner, .. }) => owner == *stage,
            (Self::StagePasses { .. }, _) => false,
            (Self::Trace { stage, .. }, _) => resource == Resource::Traced(*stage),
        }
    }

    /// Whether its result leaves the graph, for the screen or for the sum of a fade.
    pub fn is_root(&self) -> bool {
        matches!(self, Self::Draw { target: PassTarget::Output | PassTarget::Sum(_), .. })
    }

    pub fn segments_mut(&mut self) -> Vec<&mut Segment> {
        match self {
            Self::Draw { segment, .. } => vec![segment],
            Self::Inject { looped, source, .. } => vec![looped, source],
            Self::StagePasses { picture, .. } => picture.iter_mut().collect(),
            Self::Trace { .. } => Vec::new(),
        }
    }

    /// Replaces each resource that it reads.
    pub fn map_reads(&mut self, map: impl Fn(Resource) -> Resource) {
        let map_call = |call: &mut Call| call.reads.iter_mut().flatten().for_each(|read| *read = map(*read));
        for segment in self.segments_mut() {
            segment.base = map(segment.base);
            segment.calls.iter_mut().for_each(map_call);
        }
        match self {
            Self::Draw { .. } => {}
            Self::Inject { inject, .. } => map_call(inject),
            Self::StagePasses { passes: calls, .. } | Self::Trace { warps: calls, .. } => {
                calls.iter_mut().for_each(map_call);
            }
        }
    }
}
