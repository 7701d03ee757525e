//! A custom shape: a polygon that its equations place, once for each instance.

use std::{
    f64::consts::{FRAC_PI_4, TAU},
    sync::Arc,
};

use lactea_eel::GlobalMemory;

use super::{
    equations::{Budget, Code, Scope, Slots},
    file::MilkFile,
    frame::Frame,
    pen::{Pen, vertex, wrapped},
    variables::{Instance, Moment, Q, Shape, T},
};
use crate::{diagnostic::Diagnostic, visualiser::Vertex};

const MAX_INSTANCES: f64 = 1024.0;
const SIDES: [f64; 2] = [3.0, 100.0];

pub struct CustomShape {
    scope: Scope,
    code: Code,
    slots: (Slots<Moment>, Slots<Q>, Slots<T>, Slots<Shape>),
    instance: Slots<Instance>,
    /// What each instance starts from: the file's values, and `t` as the start-up code left it.
    shape: Shape,
    t: T,
    rim: Vec<Vertex>,
}

impl CustomShape {
    pub fn start(
        (file, index): (&MilkFile, usize),
        memory: &Arc<GlobalMemory>,
        (moment, q): (&Moment, &Q),
        budget: &mut Budget,
    ) -> Result<Self, Diagnostic> {
        let (mut scope, written) = (Scope::new(memory), &file.shapes[index]);
        let start_up = scope.compile(file, &format!("shape_{index}_init"), &written.init)?;
        let code = scope.compile(file, &format!("shape_{index}_per_frame"), &written.per_frame)?;
        let slots = (scope.slots(), scope.slots(), scope.slots(), scope.slots());
        let mut shape = Self {
            instance: scope.slots(),
            scope,
            code,
            slots,
            shape: written.into(),
            t: T::default(),
            rim: Vec::new(),
        };
        shape.reset(moment, q, 0);
        shape.scope.run(&start_up, budget);
        shape.t = shape.scope.get(&shape.slots.2);
        Ok(shape)
    }

    fn reset(&mut self, moment: &Moment, q: &Q, instance: usize) {
        self.scope.set(&self.slots.0, moment);
        self.scope.set(&self.slots.1, q);
        self.scope.set(&self.slots.2, &self.t);
        self.scope.set(&self.slots.3, &self.shape);
        self.scope.set(&self.instance, &Instance { instance: instance as f64 });
    }

    pub fn draw(&mut self, frame: &Frame, pen: &mut Pen, budget: &mut Budget) {
        for instance in 0..self.shape.num_inst.clamp(1.0, MAX_INSTANCES) as usize {
            self.reset(&frame.moment, &frame.q, instance);
            self.scope.run(&self.code, budget);
            self.scope.get(&self.slots.3).draw(frame.aspect(), &mut self.rim, pen);
        }
    }
}

impl Shape {
    /// `rim` is room for its corners.
    fn draw(&self, [aspect_x, aspect_y]: [f64; 2], rim: &mut Vec<Vertex>, pen: &mut Pen) {
        let (inner, outer) = (wrapped([self.r, self.g, self.b, self.a]), wrapped([self.r2, self.g2, self.b2, self.a2]));
        let border = wrapped([self.border_r, self.border_g, self.border_b, self.border_a.max(0.0)]);
        let (is_filled, has_border) = (inner[3] > 0.0 || outer[3] > 0.0, border[3] > 0.0);
        if !is_filled && !has_border {
            return;
        }
        let is_on = |switch: f64| switch as i32 != 0;
        let (sides, center) = (self.sides.clamp(SIDES[0], SIDES[1]) as usize, [2.0 * self.x - 1.0, 2.0 * self.y - 1.0]);
        let corner = |side: usize| {
            let angle = side as f64 / sides as f64 * TAU + FRAC_PI_4;
            let (sine, cosine) = (angle + self.ang).sin_cos();
            let position = [center[0] + self.rad * cosine * aspect_y, center[1] - self.rad * sine * aspect_x];
            let (sine, cosine) = if is_on(self.textured) { (angle + self.tex_ang).sin_cos() } else { (0.0, 0.0) };
            let [u, v] = [cosine * aspect_y, sine * aspect_x].map(|side| 0.5 + 0.5 * side / self.tex_zoom);
            Vertex {
                uv: [u, v, 0.0, 0.0].map(|side| if side.is_finite() { side as f32 } else { 0.5 }),
                ..vertex(position, outer)
            }
        };
        rim.clear();
        rim.extend((0..sides).map(corner));
        pen.adds = is_on(self.additive);
        if is_filled {
            pen.fan(Vertex { uv: [0.5; 4], ..vertex(center, inner) }, rim, is_on(self.textured));
        }
        if has_border {
            rim.push(rim[0]);
            rim.iter_mut().for_each(|corner| corner.color = border);
            pen.line(rim, is_on(self.thick));
        }
    }
}
