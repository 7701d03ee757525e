//! Raster passes, in which an effect draws its own lines and triangles into a buffer.

use anyhow::Result;

use super::Formula;
use crate::yaml::{Fields, Node};

/// The keys that only a raster pass has.
pub const KEYS: [&str; 7] = ["place", "vertices", "instances", "shape", "blend", "depth", "keep"];

/// What a raster pass draws.
#[derive(Clone)]
pub struct Raster {
    /// The WGSL function that returns each vertex.
    pub(crate) place: String,
    pub(crate) vertices: Formula,
    /// `None` is one.
    pub(crate) instances: Option<Formula>,
    /// How the vertices become pixels.
    pub state: RasterState,
}

/// The fixed settings of a raster pass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RasterState {
    /// How vertices are joined.
    pub topology: Topology,
    /// How a shape is combined with what is there.
    pub blend: RasterBlend,
    /// Whether nearer shapes hide farther ones of the same pass.
    pub has_depth: bool,
    /// Whether the buffer keeps its content. Otherwise the pass clears it first.
    pub keeps: bool,
}

/// How vertices are joined into shapes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topology {
    /// Each is one pixel.
    Points,
    /// Each pair is a line, one pixel wide.
    Lines,
    /// Each is joined to the one before.
    LineStrip,
    /// Each three are a triangle.
    Triangles,
    /// Each makes a triangle with the two before.
    TriangleStrip,
}

/// How a raster pass blends premultiplied colours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RasterBlend {
    /// By the shape's alpha.
    Over,
    /// The sum.
    Add,
    /// The larger of each channel.
    Max,
}

impl Raster {
    /// `names` are the variables that its formulas may use.
    pub(super) fn read(place: String, fields: &Fields, names: &[String]) -> Result<Self> {
        let topologies = [
            ("triangles", Topology::Triangles),
            ("triangle_strip", Topology::TriangleStrip),
            ("lines", Topology::Lines),
            ("line_strip", Topology::LineStrip),
            ("points", Topology::Points),
        ];
        let blends = [("over", RasterBlend::Over), ("add", RasterBlend::Add), ("max", RasterBlend::Max)];
        Ok(Self {
            place,
            vertices: Formula::read(fields.required("vertices")?, names)?,
            instances: fields.optional("instances", |node| Formula::read(node, names))?,
            state: RasterState {
                topology: fields.optional("shape", |node| node.one_of(&topologies))?.unwrap_or(Topology::Triangles),
                blend: fields.optional("blend", |node| node.one_of(&blends))?.unwrap_or(RasterBlend::Over),
                has_depth: fields.optional("depth", Node::switch)?.unwrap_or(false),
                keeps: fields.optional("keep", Node::switch)?.unwrap_or(false),
            },
        })
    }
}
