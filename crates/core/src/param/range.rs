//! The span of a number, and the curve along which a knob travels over it.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Curve {
    Linear,
    /// Equal turns multiply by equal factors. The range must lie above zero.
    Log,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub min: f64,
    pub max: f64,
    pub curve: Curve,
    pub whole: bool,
}

impl Range {
    pub const UNIT: Self = Self::linear(0.0, 1.0);

    pub const fn linear(min: f64, max: f64) -> Self {
        Self { min, max, curve: Curve::Linear, whole: false }
    }

    pub const fn log(min: f64, max: f64) -> Self {
        Self { min, max, curve: Curve::Log, whole: false }
    }

    pub const fn whole(min: f64, max: f64) -> Self {
        Self { min, max, curve: Curve::Linear, whole: true }
    }

    /// The nearest value that the range allows.
    pub fn fit(self, value: f64) -> f64 {
        if self.whole { value.round() } else { value }.clamp(self.min, self.max)
    }

    /// The value at a knob position from 0 to 1.
    pub fn value(self, position: f64) -> f64 {
        self.between([self.min, self.max], position)
    }

    /// The value at `position` of a knob that travels from one of `ends` to the other, along this curve.
    pub fn between(self, ends: [f64; 2], position: f64) -> f64 {
        let [from, to] = ends.map(|end| end.clamp(self.min, self.max));
        self.fit(match self.curve {
            _ if position <= 0.0 => from,
            _ if position >= 1.0 => to,
            Curve::Linear => from + (to - from) * position,
            Curve::Log => from * (to / from).powf(position),
        })
    }

    /// The position at which `between` gives `value`, or comes nearest to it.
    pub fn travel(self, ends: [f64; 2], value: f64) -> f64 {
        let [from, to] = ends.map(|end| self.position(end));
        if from == to { 0.0 } else { ((self.position(value) - from) / (to - from)).clamp(0.0, 1.0) }
    }

    /// The knob position, from 0 to 1, of a value.
    pub fn position(self, value: f64) -> f64 {
        let value = value.clamp(self.min, self.max);
        match self.curve {
            _ if self.min == self.max => 0.0,
            Curve::Linear => (value - self.min) / (self.max - self.min),
            Curve::Log => (value / self.min).ln() / (self.max / self.min).ln(),
        }
    }
}
