//! What moves parameters from inside a setlist: signals through `modulate`, and shared knobs through `macros`.

use serde_json::Value as Json;

use super::{
    Target,
    action::{RANGE, TO},
    signal,
};
use crate::{
    param::Range,
    yaml::schema::{Key, defined, entries, key, list, map, needing, number, one_or_more, switch, text},
};

pub const KEY: Key = key("modulate", "Signals that move parameters.", || list(defined("modulation")));
pub const KEYS: [Key; 5] = [
    key("from", "The signal.", signal::name_schema),
    TO,
    key("depth", "How far the signal turns the knob, whose whole travel is 1.", number),
    key("bipolar", "Whether it turns the knob both ways.", switch),
    key("id", "Gives the depth the address /mod/<id>/depth.", text),
];
pub const TARGET_KEYS: [Key; 2] = [TO, RANGE];

pub fn schema() -> Json {
    needing("to", map(&KEYS))
}

pub fn macros_schema() -> Json {
    entries(one_or_more(needing("to", map(&TARGET_KEYS))))
}

#[derive(Clone, Copy)]
pub struct Modulation {
    pub signal: usize,
    pub target: Target,
    pub depth: f64,
    /// One of the setlist's `globals`, which multiplies `depth`.
    pub knob: Option<usize>,
    pub bipolar: bool,
    pub origin: Origin,
}

/// Where a modulation is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Scene,
    Setlist,
    /// It is not: it passes on one that moves a macro.
    Macro,
}

pub struct MacroTarget {
    /// The macro, among the setlist's `globals`.
    pub global: usize,
    pub target: Target,
    pub range: Range,
    /// The target's values at the two ends of the macro's travel.
    pub ends: [f64; 2],
}
