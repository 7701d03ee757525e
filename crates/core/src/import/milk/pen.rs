//! Draws coloured triangles, lines and dots as MilkDrop does.

use super::shaders::BuiltIn;
use crate::{
    size::Size,
    visualiser::{DrawList, Target, Vertex},
};

/// From this width in pixels, a custom wave's dots are larger and the scattered waveforms brighter.
pub const WIDE_PIXELS: u32 = 1024;
/// In a picture of fewer pixels a side, such as a preview, a line covers so much that its added light would wash the picture out.
/// So there it is fainter.
const SMALL_PIXELS: f32 = 270.0;
/// Farther out, a GPU's clipping loses its precision.
const MAX_POSITION: f64 = 1e4;

/// A colour whose channels wrap around outside 0 to 1, as MilkDrop's bytes do.
pub fn wrapped(color: [f64; 4]) -> [f32; 4] {
    color.map(|channel| f32::from((channel * 255.0) as i64 as u8) / 255.0)
}

/// A vertex at a `position` from -1 to 1, with y up.
pub fn vertex(position: [f64; 2], color: [f32; 4]) -> Vertex {
    let finite = |side: f64| if side.is_nan() { 0.0 } else { side.clamp(-MAX_POSITION, MAX_POSITION) as f32 };
    Vertex { position: position.map(finite), color, ..Vertex::default() }
}

pub struct Pen<'a> {
    list: &'a mut DrawList,
    target: Target,
    /// The width and the height of a pixel, in the units of positions.
    pixel: [f32; 2],
    /// The shorter side against `SMALL_PIXELS`, up to 1.
    scale: f32,
    /// Whether colours are added. Otherwise they cover by their alpha.
    pub adds: bool,
}

impl<'a> Pen<'a> {
    pub fn new(list: &'a mut DrawList, target: Target, size: Size) -> Self {
        let pixel = [size.width, size.height].map(|side| 2.0 / side as f32);
        let scale = (size.width.min(size.height) as f32 / SMALL_PIXELS).min(1.0);
        Self { list, target, pixel, scale, adds: false }
    }

    fn add(&mut self, shader: BuiltIn, vertices: impl Iterator<Item = Vertex>, indices: impl Iterator<Item = usize>) {
        if !self.list.is_full() {
            let extra = [f32::from(!self.adds), 0.0];
            let vertices = vertices.map(|vertex| Vertex { extra, ..vertex });
            self.list.add((self.target, shader as usize), vertices, indices.map(|index| index as u32));
        }
    }

    /// Moves a vertex of a line or a dot right and up by so many pixels. `thin_sides` of that are measured in pixels.
    fn moved(&self, thin_sides: i32) -> impl Fn(&Vertex, [f32; 2]) -> Vertex + Copy + use<> {
        let (pixel, gain) = (self.pixel, if self.adds { self.scale.powi(thin_sides) } else { 1.0 });
        move |vertex @ Vertex { color: [red, green, blue, alpha], .. }, by| Vertex {
            color: [*red, *green, *blue, alpha * gain],
            position: [0, 1].map(|axis| vertex.position[axis] + by[axis] * pixel[axis]),
            ..*vertex
        }
    }

    /// Fills a polygon from its centre. With `is_textured`, the colours multiply the last picture.
    pub fn fan(&mut self, center: Vertex, rim: &[Vertex], is_textured: bool) {
        let indices = (0..rim.len()).flat_map(|side| [0, 1 + side, 1 + (side + 1) % rim.len()]);
        let shader = if is_textured { BuiltIn::Textured } else { BuiltIn::Triangles };
        self.add(shader, [center].into_iter().chain(rim.iter().copied()), indices);
    }

    /// Each vertex makes a triangle with the two before.
    pub fn strip(&mut self, vertices: &[Vertex]) {
        let indices = (2..vertices.len()).flat_map(|last| [last - 2, last - 1, last]);
        self.add(BuiltIn::Triangles, vertices.iter().copied(), indices);
    }

    /// Joins each vertex to the next. A thick line is drawn four times, a pixel apart.
    pub fn line(&mut self, vertices: &[Vertex], is_thick: bool) {
        let (moved, offsets) = (self.moved(1), [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]);
        for by in offsets.into_iter().take(if is_thick { 4 } else { 1 }) {
            let is_visible = |end: &usize| vertices[end - 1].color[3] > 0.0 || vertices[*end].color[3] > 0.0;
            let indices = (1..vertices.len()).filter(is_visible).flat_map(|end| [end - 1, end]);
            self.add(BuiltIn::Lines, vertices.iter().map(|vertex| moved(vertex, by)), indices);
        }
    }

    /// Draws a square of so many `pixels` at each vertex.
    pub fn dots(&mut self, vertices: &[Vertex], pixels: f32) {
        let (moved, half) = (self.moved(2), pixels / 2.0);
        let visible = vertices.iter().filter(|vertex| vertex.color[3] > 0.0);
        let corners = visible
            .clone()
            .flat_map(|dot| [[-half, -half], [half, -half], [-half, half], [half, half]].map(|by| moved(dot, by)));
        let indices = (0..visible.count()).flat_map(|dot| [0, 1, 2, 2, 1, 3].map(|corner| 4 * dot + corner));
        self.add(BuiltIn::Triangles, corners, indices);
    }
}

/// Puts a vertex between each two, on a curve through their neighbours.
pub fn smoothed(vertices: &[Vertex]) -> Vec<Vertex> {
    let halfway = |index: usize| {
        let near = [index.saturating_sub(1), index, index + 1, index + 2]
            .map(|index| vertices[index.min(vertices.len() - 1)].position);
        let position =
            [0, 1].map(|axis| 0.575 * (near[1][axis] + near[2][axis]) - 0.075 * (near[0][axis] + near[3][axis]));
        Vertex { position, ..vertices[index] }
    };
    let mut all: Vec<_> = (0..vertices.len()).flat_map(|index| [vertices[index], halfway(index)]).collect();
    all.pop();
    all
}
