//! The warp mesh, which draws the last picture moved, and the per-vertex equations that shape it.

use std::{f64::consts::LN_2, sync::Arc};

use lactea_eel::GlobalMemory;

use super::{
    equations::{Budget, Code, Scope, Slots},
    file::MilkFile,
    frame::{Frame, MESH},
    variables::{Moment, Motion, Place, Q},
};
use crate::{
    diagnostic::Diagnostic,
    visualiser::{DrawList, Target, Vertex},
};

const COLUMNS: usize = MESH[0] + 1;
/// A GPU shades blocks of up to this many pixels a side, and does so twice where two cells meet inside one.
const BLOCK: f64 = 4.0;

/// Where each line of the mesh lies along a side, from 0 to 1. Large cells end between two blocks.
fn lines(cells: usize, pixels: u32) -> Vec<f64> {
    let (cell, pixels) = (f64::from(pixels) / cells as f64, f64::from(pixels));
    let may_move = |line: usize| cell >= 4.0 * BLOCK && !(2 * line).is_multiple_of(cells);
    let pixel =
        |line: usize| if may_move(line) { (line as f64 * cell / BLOCK).round() * BLOCK } else { line as f64 * cell };
    (0..=cells).map(|line| pixel(line) / pixels).collect()
}

pub struct Mesh {
    scope: Scope,
    code: Code,
    slots: (Slots<Moment>, Slots<Q>, Slots<Motion>, Slots<Place>),
    /// `fWarpAnimSpeed` and `fWarpScale`.
    wobble_speed: f64,
    wobble_scale: f64,
    /// Bottom row first. Each reads the last picture at the first half of its `uv`.
    vertices: Vec<Vertex>,
}

/// The travelling waves that `warp` scales.
struct Wobble {
    time: f64,
    frequencies: [f64; 4],
}

impl Wobble {
    fn new(time: f64, scale: f64) -> Self {
        let waves =
            [(11.68, 4.0, 1.413, 10.0), (8.77, 3.0, 1.113, 7.0), (10.54, 3.0, 1.233, 3.0), (11.49, 4.0, 0.933, 5.0)];
        Self {
            time,
            frequencies: waves.map(|(mean, swing, speed, phase)| (mean + swing * (time * speed + phase).cos()) / scale),
        }
    }

    fn at(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let (time, [a, b, c, d]) = (self.time, self.frequencies);
        [
            (time * 0.333 + x * a - y * d).sin() + (time * 0.753 - x * b + y * c).cos(),
            (time * 0.375 - x * c - y * b).cos() + (time * 0.825 + x * a + y * d).sin(),
        ]
        .map(|sum| 0.0035 * sum)
    }
}

impl Motion {
    /// Where the vertex at `place` reads the last picture. Both are in a square as large as the picture's longer side.
    fn origin(&self, place: &Place, wobble: impl FnOnce() -> [f64; 2]) -> [f64; 2] {
        let zoom =
            if self.zoomexp == 1.0 { self.zoom } else { self.zoom.powf(self.zoomexp.powf(2.0 * place.rad - 1.0)) };
        let wobble = if self.warp == 0.0 { [0.0; 2] } else { wobble() };
        let u = ((place.x - 0.5) / zoom + 0.5 - self.cx) / self.sx + self.warp * wobble[0];
        let v = ((place.y - 0.5) / zoom + 0.5 - self.cy) / self.sy + self.warp * wobble[1];
        let (sine, cosine) = self.rot.sin_cos();
        [u * cosine - v * sine + self.cx - self.dx, u * sine + v * cosine + self.cy - self.dy]
    }
}

impl Mesh {
    pub fn new(file: &MilkFile, memory: &Arc<GlobalMemory>) -> Result<Self, Diagnostic> {
        let mut scope = Scope::new(memory);
        Ok(Self {
            code: scope.compile(file, "per_pixel_", &file.per_pixel)?,
            slots: (scope.slots(), scope.slots(), scope.slots(), scope.slots()),
            scope,
            wobble_speed: file.base.warp_anim_speed.into(),
            wobble_scale: file.base.warp_scale.into(),
            vertices: Vec::new(),
        })
    }

    /// Moves the vertices. `gain` multiplies the picture.
    pub fn update(&mut self, frame: &Frame, gain: f64, budget: &mut Budget) {
        let (scope, (moment, q, motion, place)) = (&mut self.scope, &self.slots);
        scope.set(moment, &frame.moment);
        scope.set(q, &frame.q);
        let ([aspect_x, aspect_y], knobs, rate) = (frame.aspect(), frame.inputs.knobs, frame.inputs.rate);
        let wobble = Wobble::new(frame.moment.time * self.wobble_speed, self.wobble_scale);
        // The knobs act about the picture's centre, wherever the preset has its own.
        let shrink = (-LN_2 * knobs.zoom / rate).exp();
        let (sine, cosine) = (knobs.rotation.to_radians() / rate).sin_cos();
        self.vertices.clear();
        let (columns, rows) = (lines(MESH[0], frame.inputs.size.width), lines(MESH[1], frame.inputs.size.height));
        for uv in rows.iter().rev().flat_map(|v| columns.iter().map(|u| [*u, *v])) {
            let position = [2.0 * uv[0] - 1.0, 1.0 - 2.0 * uv[1]];
            let [x, y] = [position[0] * aspect_x, position[1] * aspect_y];
            let mut at = Place { x: 0.5 + 0.5 * x, y: 0.5 - 0.5 * y, rad: (x * x + y * y).sqrt(), ang: 0.0 };
            let mut own = frame.motion;
            if !self.code.is_empty() {
                at.ang = y.atan2(x);
                scope.set(motion, &own);
                scope.set(place, &at);
                scope.run(&self.code, budget);
                own = scope.get(motion);
            }
            own.warp += knobs.warp;
            let [u, v] = own.origin(&at, || wobble.at(position)).map(|side| (side - 0.5) * shrink);
            let origin = [(u * cosine - v * sine) / aspect_x, (u * sine + v * cosine) / aspect_y];
            // A zoom of 0 gives no number. That reaches the GPU, as in MilkDrop, and blanks the triangles around the vertex.
            let [u, v] = origin.map(|side| 0.5 + side.clamp(-1e4, 1e4));
            self.vertices.push(Vertex {
                position: position.map(|side| side as f32),
                color: [1.0, 1.0, 1.0, gain as f32],
                uv: [u, v, uv[0], uv[1]].map(|side| side as f32),
                extra: [x as f32, y as f32],
            });
        }
    }

    /// From a `position` to where its picture comes from. Both are in units that run from -1 to 1, with y up.
    pub fn trail_at(&self, position: [f64; 2]) -> [f64; 2] {
        let [x, y] =
            [0, 1].map(|axis| ((0.5 + 0.5 * position[axis]) * MESH[axis] as f64).clamp(0.0, MESH[axis] as f64 - 1e-6));
        let mut trail = [0.0; 2];
        for (column, across) in [(0, 1.0 - x.fract()), (1, x.fract())] {
            for (row, up) in [(0, 1.0 - y.fract()), (1, y.fract())] {
                let [u, v, own_u, own_v] =
                    self.vertices[x as usize + column + (y as usize + row) * COLUMNS].uv.map(f64::from);
                trail = [trail[0] + 2.0 * across * up * (u - own_u), trail[1] + 2.0 * across * up * (own_v - v)];
            }
        }
        trail
    }

    pub fn draw(&self, shader: usize, list: &mut DrawList) {
        let corners = (0..MESH[1]).flat_map(|row| (0..MESH[0]).map(move |column| row * COLUMNS + column));
        let indices =
            corners.flat_map(|corner| [0, 1, COLUMNS, COLUMNS, 1, COLUMNS + 1].map(|offset| (corner + offset) as u32));
        list.add((Target::Current, shader), self.vertices.iter().copied(), indices);
    }
}
