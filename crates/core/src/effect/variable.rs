//! The built-in variables of formulas. docs/writing-effects.md lists them for users.

/// A variable that every formula may use. Its discriminant is its index among a stage's variables.
#[derive(Clone, Copy)]
pub(crate) enum Variable {
    Dt,
    /// `TickInputs::span`. An effect may use the name for something of its own.
    Ticks,
    CanvasWidth,
    CanvasHeight,
    Aspect,
    Trails,
    Bpm,
    Beat,
    Onset,
    /// The fraction of light that the loop's decay stages have kept in this tick.
    Kept,
    DateYear,
    DateMonth,
    DateDay,
    DateSecond,
    // From here on, the variables are also members of the shader's `params`.
    Step,
    Looped,
    First,
    Steps,
    /// How much of the effect's result replaces the picture: `mix`, unless `step` carries it.
    Portion,
}

impl Variable {
    /// In the order of the variants.
    pub const NAMES: [&str; 19] = [
        "dt",
        "ticks",
        "canvas_width",
        "canvas_height",
        "aspect",
        "trails",
        "bpm",
        "beat",
        "onset",
        "kept",
        "date_year",
        "date_month",
        "date_day",
        "date_second",
        "step",
        "looped",
        "first",
        "steps",
        "portion",
    ];

    /// The index of the variable that holds a parameter's number.
    pub const fn of_param(param: usize) -> usize {
        Self::NAMES.len() + param
    }
}
