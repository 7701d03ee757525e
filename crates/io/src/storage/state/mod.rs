//! The state from which `--resume` goes on: all that the performer has done and not saved.

mod file;
mod identity;

use std::{collections::BTreeMap, net::SocketAddr, path::Path};

use anyhow::{Context, Result};
pub use file::StateFile;
use serde::{Deserialize, Serialize};

use afterimage_core::{
    engine::{MasterState, MemoryV1, SetValues},
    files::check_version,
    setlist::Edit,
};

const VERSION: u64 = 2;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// The same for a start and all that resume from it. Version 1 has 0.
    pub run: u64,
    /// The state folder. If that has been copied or moved, so has the show.
    pub folder: String,
    /// Where the show listened, which tells two that play one setlist at once apart.
    pub osc: Option<SocketAddr>,
    /// The ids that the first setlist had before it was moved.
    pub earlier_ids: Vec<String>,
    pub master: MasterState,
    /// The show starts with the first.
    pub setlists: Vec<SetlistState>,
    /// Those that have not been dismissed.
    pub notices: Vec<String>,
}

/// The unsaved work on one setlist.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SetlistState {
    /// As `SetlistFile::id`. Version 1 knew only the file's name.
    pub id: String,
    /// Of the file's text.
    pub digest: Option<u64>,
    pub edits: Vec<Edit>,
    pub set: SetValues,
}

#[derive(Deserialize)]
struct StateV1 {
    memory: MemoryV1,
    /// By the setlist's path, as it was spelled.
    edits: BTreeMap<String, Vec<Edit>>,
}

impl SetlistState {
    pub fn has_work(&self) -> bool {
        !self.edits.is_empty() || !self.set.values.is_empty()
    }
}

impl State {
    pub fn parse(text: &str) -> Result<Self> {
        let json: serde_json::Value = serde_json::from_str(text)?;
        let version = json["version"].as_u64().context("it has no `version`")?;
        check_version(version, VERSION)?;
        Ok(if version == 1 { StateV1::deserialize(json)?.migrated() } else { Self::deserialize(json)? })
    }

    /// One line, without its end.
    pub fn text(&self) -> String {
        let mut json = serde_json::json!(self);
        json["version"] = VERSION.into();
        json.to_string()
    }
}

impl StateV1 {
    fn migrated(self) -> State {
        let names = self.memory.file_names();
        let memory = self.memory.migrated(&names);
        let setlist = |(id, set): (String, _)| {
            let edits = self.edits.iter().find(|(path, _)| Path::new(path).file_name() == Some(id.as_ref()));
            SetlistState { edits: edits.map(|(_, edits)| edits.clone()).unwrap_or_default(), id, digest: None, set }
        };
        let setlists = names.into_iter().zip(memory.setlists).map(setlist).collect();
        State { master: memory.master, setlists, ..State::default() }
    }
}
