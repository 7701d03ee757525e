//! `PatternCache`: expands OSC address patterns, and remembers the results.

use std::{collections::HashMap, sync::Arc};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::table::MappingTable;
use crate::{
    command::{SCENES, plain_address, writes_a_file},
    engine::{
        refusal::{Outcome, Refusal},
        show_state::ShowState,
    },
    setlist::SceneId,
};

const MAX_PATTERN_LENGTH: usize = 256;
const MAX_CACHED_ADDRESSES: usize = 1 << 18;

/// It is valid for one version of the setlists and mappings.
#[derive(Default)]
pub struct PatternCache {
    /// By focused scene and pattern.
    matches: HashMap<(SceneId, String), Arc<[String]>>,
    address_count: usize,
}

impl PatternCache {
    /// The addresses that `pattern` matches, sorted. Fails if there are none.
    pub fn matches(&mut self, pattern: &str, table: &MappingTable, state: &ShowState) -> Outcome<Arc<[String]>> {
        let key = (state.scene_of(pattern), pattern.to_owned());
        if let Some(known) = self.matches.get(&key) {
            return Ok(known.clone());
        }
        let found: Arc<[String]> = search(pattern, table, state)?.into();
        if self.address_count > MAX_CACHED_ADDRESSES {
            *self = Self::default();
        }
        self.address_count += found.len();
        self.matches.insert(key, found.clone());
        Ok(found)
    }
}

/// A pattern never matches an address that writes a file, or one that is mapped to such an address.
fn search(written: &str, table: &MappingTable, state: &ShowState) -> Outcome<Vec<String>> {
    let pattern = plain_address(written);
    let prefix = &written[..written.len() - pattern.len()];
    let (glob, setlist) = (glob(pattern)?, state.setlist());
    let mapped =
        || table.routes(state).filter_map(|to| Some((&**to.mapping.selector.osc_address()?, &to.mapping.action)));
    let writing: Vec<_> = mapped().filter(|(_, action)| action.writes_a_file()).map(|(address, _)| address).collect();
    let mapped = mapped().map(|(address, _)| address).filter(|address| prefix.is_empty() && !writing.contains(address));
    let own = state.scenes.library.addresses(state.scene_of(written)).map(|(address, _)| address.as_str());
    let known = own.filter(|address| !writes_a_file(address)).chain(mapped);
    let in_scenes = pattern.starts_with(SCENES).then(|| setlist.scene_addresses()).into_iter().flatten();
    // The parts are counted because a glob's `[!a]` would match a slash too.
    let parts = |address: &str| (!pattern.contains("//")).then(|| address.matches('/').count());
    let is_match = |address: &str| parts(address) == parts(pattern) && glob.is_match(address);
    let mut found: Vec<_> = known.filter(|address| is_match(address)).map(String::from).collect();
    found.extend(in_scenes.filter(|address| is_match(address)));
    found.sort_unstable();
    found.dedup();
    if found.is_empty() {
        return Err(Refusal::Other(format!("no address matches `{written}`")));
    }
    Ok(found.into_iter().map(|address| format!("{prefix}{address}")).collect())
}

fn glob(pattern: &str) -> Outcome<GlobSet> {
    if pattern.len() > MAX_PATTERN_LENGTH {
        return Err(Refusal::Other(format!("an address pattern has at most {MAX_PATTERN_LENGTH} characters")));
    }
    // In OSC, `**` is the same as `*`, and `//` stands for any number of parts.
    let mut letters: Vec<_> = pattern.chars().collect();
    letters.dedup_by(|a, b| (*a, *b) == ('*', '*'));
    let glob = String::from_iter(letters).replace("//", "/**/");
    let built = GlobBuilder::new(&glob).literal_separator(true).backslash_escape(false).empty_alternates(true).build();
    let set = built.and_then(|glob| GlobSetBuilder::new().add(glob).build());
    set.map_err(|error| Refusal::Other(format!("`{pattern}` is no address pattern: {}", error.kind())))
}
