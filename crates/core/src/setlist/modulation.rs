//! What moves parameters from inside a setlist: signals through `modulate`, and shared knobs through `macros`. These
//! are their types and keys; `modulation_reader` reads them.

use serde_json::Value as Json;

use super::{ParamRef, signal};
use crate::{
    param::Range,
    yaml::schema::{Key, defined, entries, key, list, map, number, one_or_more, pair, requiring, switch, text},
};

pub const TO: Key = key("to", "The address that is moved.", || defined("address"));
pub const RANGE: Key = key("range", "The values at the two ends of the travel.", pair);
pub const KEY: Key = key("modulate", "Signals that move parameters.", || list(defined("modulation")));
pub const MACROS: Key = key("macros", "What each shared knob turns.", macros_schema);
pub const KEYS: [Key; 5] = [
    key("from", "The signal, or a macro.", signal::name_schema),
    TO,
    key("depth", "How far the signal turns the knob, whose whole travel is 1.", number),
    key("bipolar", "Whether it turns the knob both ways.", switch),
    key("id", "Gives the depth the address /mod/<id>/depth.", text),
];
pub const TARGET_KEYS: [Key; 2] = [TO, RANGE];

pub fn schema() -> Json {
    requiring("to", map(&KEYS))
}

fn macros_schema() -> Json {
    entries(one_or_more(requiring("to", map(&TARGET_KEYS))))
}

/// A signal that offsets one parameter's knob position, which runs from 0 to 1, or fires it if it is a trigger.
#[derive(Clone, Copy)]
pub struct Modulation {
    /// The index among the setlist's `signals`.
    pub signal: usize,
    /// The parameter that it moves, which is one number.
    pub target: ParamRef,
    /// The offset at a signal of 1, as a share of the knob's travel. It may be negative.
    pub depth: f64,
    /// If the modulation has an `id`, the index of its `/mod/<id>/depth` among the setlist's `globals`. That value
    /// multiplies `depth`, and holds the depth that the file gives.
    pub depth_param: Option<usize>,
    /// Whether the signal is taken from -1 to 1, and not from 0 to 1.
    pub bipolar: bool,
    /// Where it comes from.
    pub origin: ModulationOrigin,
}

/// Where a modulation comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum ModulationOrigin {
    /// A scene's `modulate`.
    Scene,
    /// The top-level `modulate`.
    Setlist,
    /// Generated: forwards a macro's modulation to its targets.
    Macro,
}

/// One parameter that a macro moves in one scene.
#[derive(Clone, Copy)]
pub struct MacroTarget {
    /// The index of the macro among the setlist's `globals`.
    pub global: usize,
    /// The parameter that it moves: one number.
    pub target: ParamRef,
    /// The target's whole range, whose curve the macro follows.
    pub range: Range,
    /// The target's values at the two ends of the macro's travel.
    pub ends: [f64; 2],
}

impl MacroTarget {
    /// What a `modulation` of the macro does to this target, which it moves by the same share of the macro's travel.
    pub fn forward(&self, modulation: Modulation) -> Modulation {
        let [from, to] = self.ends.map(|end| self.range.position(end));
        let depth = modulation.depth * (to - from);
        Modulation { target: self.target, depth, origin: ModulationOrigin::Macro, ..modulation }
    }
}

/// A macro's target in the master bus. It is looked up when it is used, since the config changes by itself.
#[derive(Clone)]
pub struct BusMacroTarget {
    pub global: usize,
    pub address: String,
    /// The `range` that was written.
    pub ends: Option<[f64; 2]>,
}
