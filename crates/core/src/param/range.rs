//! The range of a number, and the curve that maps a knob position onto it.

/// How a knob position from 0 to 1 maps onto a range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Curve {
    /// Equal movements add equal amounts.
    Linear,
    /// Equal movements multiply by equal factors. The range must lie above 0.
    Log,
}

/// The values that a number may have. `min` must not exceed `max`, and neither may be NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    /// Inclusive.
    pub min: f64,
    /// Inclusive.
    pub max: f64,
    /// How a knob moves over it.
    pub curve: Curve,
    /// Whether only whole numbers are allowed.
    pub whole: bool,
    /// Whether a knob covers only the part from 0 up, as for a speed that may be negative.
    pub knob_from_zero: bool,
}

impl Range {
    /// From 0 to 1.
    pub const UNIT: Self = Self::linear(0.0, 1.0);

    /// A continuous range with a linear curve.
    pub const fn linear(min: f64, max: f64) -> Self {
        Self { min, max, curve: Curve::Linear, whole: false, knob_from_zero: false }
    }

    /// A continuous range with a logarithmic curve. `min` must be above 0.
    pub const fn log(min: f64, max: f64) -> Self {
        Self { curve: Curve::Log, ..Self::linear(min, max) }
    }

    /// A range of whole numbers.
    pub const fn whole(min: f64, max: f64) -> Self {
        Self { whole: true, ..Self::linear(min, max) }
    }

    /// The nearest value that the range allows.
    pub fn constrain(self, value: f64) -> f64 {
        if self.whole { value.round() } else { value }.clamp(self.min, self.max)
    }

    /// The values at the two ends of a knob's travel.
    pub fn knob_ends(self) -> [f64; 2] {
        [if self.knob_from_zero { self.constrain(0.0) } else { self.min }, self.max]
    }

    /// The value at a knob position from 0 to 1.
    pub fn value_at(self, position: f64) -> f64 {
        self.value_between(self.knob_ends(), position)
    }

    /// `value` with `offset` added to its knob position. A value below the knob's travel moves as its opposite would.
    pub(crate) fn modulated(self, value: f64, offset: f64) -> f64 {
        let sign = if self.knob_from_zero && value < 0.0 { -1.0 } else { 1.0 };
        self.constrain(sign * self.value_at(self.position(sign * value) + offset))
    }

    /// The value at `position` of a knob that covers only the stretch between `ends`, which may descend.
    pub fn value_between(self, ends: [f64; 2], position: f64) -> f64 {
        let [from, to] = ends.map(|end| end.clamp(self.min, self.max));
        self.constrain(match self.curve {
            _ if position <= 0.0 => from,
            _ if position >= 1.0 => to,
            Curve::Linear => from + (to - from) * position,
            Curve::Log => from * (to / from).powf(position),
        })
    }

    /// The inverse of `value_between`: the position from 0 to 1 whose value is nearest to `value`.
    pub fn position_between(self, ends: [f64; 2], value: f64) -> f64 {
        let [from, to, value] = [ends[0], ends[1], value].map(|value| match self.curve {
            Curve::Linear => value.clamp(self.min, self.max),
            Curve::Log => (value.clamp(self.min, self.max) / self.min).ln(),
        });
        if from == to { 0.0 } else { ((value - from) / (to - from)).clamp(0.0, 1.0) }
    }

    /// The knob position, from 0 to 1, of a value.
    pub fn position(self, value: f64) -> f64 {
        self.position_between(self.knob_ends(), value)
    }
}
