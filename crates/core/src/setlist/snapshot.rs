//! Values by address, as a scene's `snapshots` and an include's `changes` write them.

use std::ops::RangeInclusive;

use anyhow::Result;
use serde_json::{Value as Json, json};

use super::ParamRef;
use crate::{
    param::{Param, ParamValue},
    yaml::{
        Node,
        schema::{Key, entries, key},
    },
};

/// The numbers of a scene's snapshots.
pub const SNAPSHOT_SLOTS: RangeInclusive<u8> = 1..=8;
pub const KEY: Key = key("snapshots", "Other states of the scene, by their numbers.", || entries(values_schema()));

/// The values in which a state of a scene differs from its file.
pub type Snapshot = Vec<(ParamRef, ParamValue)>;

pub fn values_schema() -> Json {
    entries(json!({}))
}

/// Reads a map from addresses to values. `find` gives the parameter of the scene that an address reaches.
///
/// An address that reaches nothing is only a warning, since a stage may have been removed after a save wrote it.
pub fn read_values<'a>(node: &Node, find: impl Fn(&str) -> Option<(ParamRef, &'a Param)>) -> Result<Snapshot> {
    let mut values = Vec::new();
    for entry in node.entries()? {
        match find(entry.key()) {
            Some((target, param)) => values.push((target, param.kind.read(&entry)?)),
            None => entry.warn(format!("the scene has no value at `{}`, so this is left out", entry.key())),
        }
    }
    Ok(values)
}

/// The number that an entry of `snapshots` has as its key.
pub fn read_slot(entry: &Node) -> Result<u8> {
    let error = || entry.error(format!("snapshots are numbered from 1 to {}", SNAPSHOT_SLOTS.end()));
    entry.key().parse().ok().filter(|slot| SNAPSHOT_SLOTS.contains(slot)).ok_or_else(error)
}
