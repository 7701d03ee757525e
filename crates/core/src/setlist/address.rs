//! Which parameter each address reaches.

use std::{collections::HashMap, sync::Arc};

use anyhow::Result;

use crate::{command::Global, param::Param, yaml::Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    /// The scene in which the address was looked up.
    pub scene: usize,
    /// A stage of that scene, or none for one of the setlist's `globals`.
    pub stage: Option<usize>,
    pub param: usize,
    /// One part of a colour or a point.
    pub part: Option<usize>,
}

impl Target {
    /// One of the setlist's `globals`.
    pub fn outside(param: usize) -> Self {
        Self { scene: 0, stage: None, param, part: None }
    }

    pub fn global(self) -> Option<Global> {
        Global::ALL.get(self.param).copied().filter(|_| self.stage.is_none())
    }
}

pub type Addresses = HashMap<String, Target>;

pub fn of_globals(globals: &[Arc<Param>]) -> Addresses {
    globals.iter().enumerate().map(|(index, param)| (param.name.clone(), Target::outside(index))).collect()
}

/// Reads a name that becomes one part of an address.
pub fn address_part(name: &str, node: &Node) -> Result<String> {
    if name.is_empty() || !name.chars().all(crate::command::fits_address) {
        return Err(node.error(format!("`{name}` cannot stand in an address; use only A-Z, a-z, 0-9, `_` and `-`")));
    }
    Ok(name.into())
}
