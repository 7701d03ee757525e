//! The draws of one step of a visualiser.

use std::ops::Range;

/// A step draws no more vertices than this.
const MAX_VERTICES: usize = 1 << 18;

/// A texture that a visualiser draws into. Each has 8 bits a channel, and keeps its content unless it is drawn over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// The loop as the last step left it.
    Previous,
    /// The loop as this step leaves it. It swaps with `Previous` before each step.
    Current,
    /// The smaller texture with this index in `Program::reductions`.
    Reduced(usize),
    /// The picture of the stage, in sRGB values.
    Shown,
}

/// The vertex shader gets these at locations 0 to 3. All but the first mean what the shader makes of them.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// From -1 to 1, with y up.
    pub position: [f32; 2],
    /// A colour.
    pub color: [f32; 4],
    /// Two texture coordinates, from the top left.
    pub uv: [f32; 4],
    /// Two further numbers.
    pub extra: [f32; 2],
}

/// Triangles or lines with one shader.
#[derive(Clone, Debug)]
pub struct Draw {
    /// The shader must not sample it.
    pub target: Target,
    /// An index into `Program::shaders`.
    pub shader: usize,
    /// A part of `DrawList::indices`.
    pub indices: Range<u32>,
}

/// All that one step draws, in order.
#[derive(Default)]
pub struct DrawList {
    /// The shaders' uniforms. There are at most `MAX_NUMBERS`.
    pub numbers: Vec<f32>,
    /// Of all draws.
    pub vertices: Vec<Vertex>,
    /// Into `vertices`: three for each triangle, or two for each line.
    pub indices: Vec<u32>,
    /// No two neighbours have both the same target and the same shader.
    pub draws: Vec<Draw>,
}

impl DrawList {
    /// Empties it, and keeps its memory.
    pub fn clear(&mut self) {
        self.numbers.clear();
        self.vertices.clear();
        self.indices.clear();
        self.draws.clear();
    }

    /// Whether further shapes should be left out. The draws that finish a step may still be added.
    pub fn is_full(&self) -> bool {
        self.vertices.len() >= MAX_VERTICES
    }

    /// Adds shapes, whose `indices` count from the first of their `vertices`.
    pub fn add(
        &mut self,
        (target, shader): (Target, usize),
        vertices: impl IntoIterator<Item = Vertex>,
        indices: impl IntoIterator<Item = u32>,
    ) {
        let (first_vertex, start) = (self.vertices.len() as u32, self.indices.len() as u32);
        self.vertices.extend(vertices);
        self.indices.extend(indices.into_iter().map(|index| first_vertex + index));
        let end = self.indices.len() as u32;
        match self.draws.last_mut() {
            _ if end == start => {}
            Some(last) if (last.target, last.shader) == (target, shader) => last.indices.end = end,
            _ => self.draws.push(Draw { target, shader, indices: start..end }),
        }
    }

    /// Adds a rectangle over the whole target. `vertex` is given a corner that has its `position`, and its place in both
    /// halves of `uv`.
    pub fn cover(&mut self, into: (Target, usize), vertex: impl Fn(Vertex) -> Vertex) {
        let corners = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]];
        self.add(into, corners.map(|uv| vertex(Vertex::at_uv(uv))), [0, 1, 2, 2, 1, 3]);
    }
}

impl Vertex {
    /// The vertex at a texture coordinate of the target, which is also both halves of its `uv`.
    pub fn at_uv([u, v]: [f32; 2]) -> Self {
        Self { position: [2.0 * u - 1.0, 1.0 - 2.0 * v], uv: [u, v, u, v], ..Self::default() }
    }
}
