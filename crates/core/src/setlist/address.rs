//! What an address resolves to, and which names may be part of one.

use std::collections::HashMap;

use anyhow::Result;

use crate::{
    command::{Global, fits_address},
    yaml::Node,
};

/// One parameter of a setlist, or one part of it, by index. It is valid only for the setlist that it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ParamRef {
    /// The scene in which the address was looked up.
    pub scene: usize,
    /// A stage of that scene. `None` for one of the setlist's `globals`.
    pub stage: Option<usize>,
    /// The index among the parameters of the stage's effect, or among the setlist's `globals`.
    pub param: usize,
    /// One part of a colour or a point. `None` for the whole parameter.
    pub part: Option<usize>,
    /// Whether it is a parameter of the master bus, and not of the setlist that plays.
    pub in_bus: bool,
}

impl ParamRef {
    /// The parameter with this index among the setlist's `globals`.
    pub fn stageless(param: usize) -> Self {
        Self { scene: 0, stage: None, param, part: None, in_bus: false }
    }

    /// A whole parameter of a scene's stage.
    pub fn in_stage(scene: usize, stage: usize, param: usize) -> Self {
        Self { scene, stage: Some(stage), ..Self::stageless(param) }
    }

    /// Which built-in address this is. `None` for a stage's parameter, an envelope, a macro or a depth.
    pub fn global(self) -> Option<Global> {
        Global::ALL.get(self.param).copied().filter(|_| self.stage.is_none())
    }
}

/// Targets by address. Their `scene` is always 0: `Setlist::target` fills it in.
pub type Addresses = HashMap<String, ParamRef>;

/// Checks that `name`, which is written at `node`, can be one part of an address.
pub fn checked_address_part(name: &str, node: &Node) -> Result<String> {
    if name.is_empty() || !name.chars().all(fits_address) {
        return Err(node.error(format!("`{name}` cannot stand in an address; use only A-Z, a-z, 0-9, `_` and `-`")));
    }
    Ok(name.into())
}

/// Reads a name that becomes one part of an address.
pub fn read_address_part(node: &Node) -> Result<String> {
    checked_address_part(&node.text()?, node)
}
