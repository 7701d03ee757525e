//! A custom wave: a line or a row of dots, whose equations place each point from the waveform or the spectrum.

use std::sync::Arc;

use lactea_eel::GlobalMemory;

use super::{
    equations::{Budget, Code, Scope, Slots},
    file::MilkFile,
    frame::{Frame, SAMPLES},
    pen::{Pen, WIDE_PIXELS, smoothed, vertex, wrapped},
    variables::{Moment, Point, Q, T, Wave},
};
use crate::diagnostic::Diagnostic;

/// One of a wave's two blocks of equations, which sets a `V`.
struct Equations<V> {
    scope: Scope,
    code: Code,
    slots: (Slots<Moment>, Slots<Q>, Slots<T>, Slots<V>),
}

pub struct CustomWave {
    written: lactea_preset::CustomWave,
    /// `fWaveScale`.
    scale: f64,
    per_frame: Equations<Wave>,
    per_point: Equations<Point>,
    /// As the start-up code left it.
    t: T,
}

impl<V> Equations<V> {
    fn reset(&mut self, moment: &Moment, q: &Q, t: &T) {
        self.scope.set(&self.slots.0, moment);
        self.scope.set(&self.slots.1, q);
        self.scope.set(&self.slots.2, t);
    }
}

impl CustomWave {
    pub fn start(
        (file, index): (&MilkFile, usize),
        memory: &Arc<GlobalMemory>,
        (moment, q): (&Moment, &Q),
        budget: &mut Budget,
    ) -> Result<Self, Diagnostic> {
        let (mut scope, written) = (Scope::new(memory), file.waves[index].clone());
        let start_up = scope.compile(file, &format!("wave_{index}_init"), &written.init)?;
        let code = scope.compile(file, &format!("wave_{index}_per_frame"), &written.per_frame)?;
        let mut per_frame =
            Equations { code, slots: (scope.slots(), scope.slots(), scope.slots(), scope.slots()), scope };
        per_frame.reset(moment, q, &T::default());
        per_frame.scope.set(&per_frame.slots.3, &(&written).into());
        per_frame.scope.run(&start_up, budget);

        let mut scope = Scope::new(memory);
        let code = scope.compile(file, &format!("wave_{index}_per_point"), &written.per_point)?;
        let per_point = Equations { code, slots: (scope.slots(), scope.slots(), scope.slots(), scope.slots()), scope };
        let t = per_frame.scope.get(&per_frame.slots.2);
        Ok(Self { written, scale: file.base.wave_scale.into(), per_frame, per_point, t })
    }

    /// The values of `count` points. `channel` is -1 for the first value of each, and 1 for the second.
    fn values(&self, frame: &Frame, count: usize, channel: f64) -> Vec<f64> {
        let (written, separation) = (&self.written, f64::from(self.written.sep).clamp(0.0, SAMPLES as f64));
        let raw = |point: usize| match written.b_spectrum {
            0 => {
                0.512
                    * frame.waveform((((SAMPLES - count) as f64 + channel * separation) / 2.0 + point as f64) as usize)
            }
            _ => 0.15 * frame.spectrum((point as f64 * (SAMPLES as f64 - separation) / count as f64) as usize),
        };
        let mut values: Vec<_> = (0..count).map(|point| raw(point) * f64::from(written.scaling) * self.scale).collect();
        let kept = (0.98 * f64::from(written.smoothing)).clamp(0.0, 1.0).sqrt();
        for _ in ["forward", "backward"] {
            (1..count).for_each(|point| values[point] += (values[point - 1] - values[point]) * kept);
            values.reverse();
        }
        values
    }

    pub fn draw(&mut self, frame: &Frame, pen: &mut Pen, budget: &mut Budget) {
        self.per_frame.reset(&frame.moment, &frame.q, &self.t);
        let Equations { scope, code, slots } = &mut self.per_frame;
        scope.set(&slots.3, &(&self.written).into());
        scope.run(code, budget);
        let Wave { samples, r, g, b, a } = scope.get(&slots.3);
        self.per_point.reset(&frame.moment, &scope.get(&slots.1), &scope.get(&slots.2));

        let count = (samples as usize).min(SAMPLES);
        let [first, second] = [-1.0, 1.0].map(|channel| self.values(frame, count, channel));
        let (Equations { scope, code, slots }, [aspect_x, aspect_y]) = (&mut self.per_point, frame.aspect());
        let place = |(index, (value1, value2)): (usize, (f64, f64))| {
            let sample = index as f64 / (count - 1).max(1) as f64;
            scope.set(&slots.3, &Point { sample, value1, value2, x: 0.5 + value1, y: 0.5 + value2, r, g, b, a });
            scope.run(code, budget);
            let Point { x, y, r, g, b, a, .. } = scope.get(&slots.3);
            vertex([(2.0 * x - 1.0) / aspect_x, (2.0 * y - 1.0) / aspect_y], wrapped([r, g, b, a]))
        };
        let points: Vec<_> = first.into_iter().zip(second).enumerate().map(place).collect();
        let (is_thick, is_wide) = (self.written.b_draw_thick != 0, frame.inputs.size.width >= WIDE_PIXELS);
        pen.adds = self.written.b_additive != 0;
        match self.written.b_use_dots {
            0 => pen.line(&smoothed(&points), is_thick),
            _ => pen.dots(&points, 1.0 + f32::from(is_wide) + f32::from(is_thick)),
        }
    }
}
