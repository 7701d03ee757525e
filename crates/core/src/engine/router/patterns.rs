//! Finds what an OSC address means: a mapping, a parameter, or all that match a pattern.

use std::{collections::HashMap, sync::Arc};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::{
    holds::Pad,
    tracker::{Gesture, Knob},
};
use crate::{
    command::{Arg, SCENES, is_pattern, split_knob, writes_a_file},
    engine::{
        Engine,
        show_state::{Outcome, Refusal},
    },
    setlist::{OscMapping, SceneId},
};

const LONGEST_PATTERN: usize = 256;
/// The most addresses that are remembered as the matches of patterns.
const REMEMBERED_MATCHES: usize = 1 << 18;

#[derive(Default)]
pub struct State {
    /// What each pattern has matched while a scene was in focus, and the count of all those addresses.
    matches: HashMap<(SceneId, String), Arc<[String]>>,
    remembered: usize,
    /// By address, and place among its mappings.
    knobs: HashMap<(String, usize), Knob>,
}

impl State {
    pub fn forget_matches(&mut self) {
        (self.matches, self.remembered) = Default::default();
    }
}

fn glob(pattern: &str) -> Result<GlobSet, Refusal> {
    if pattern.len() > LONGEST_PATTERN {
        return Err(Refusal::Because(format!("an address pattern has at most {LONGEST_PATTERN} characters")));
    }
    // Two stars are one in OSC, and it is two slashes that stand for any number of parts.
    let mut letters: Vec<_> = pattern.chars().collect();
    letters.dedup_by(|a, b| (*a, *b) == ('*', '*'));
    let glob = String::from_iter(letters).replace("//", "/**/");
    let built = GlobBuilder::new(&glob).literal_separator(true).backslash_escape(false).empty_alternates(true).build();
    built
        .and_then(|glob| GlobSetBuilder::new().add(glob).build())
        .map_err(|error| Refusal::Because(format!("`{pattern}` is no address pattern: {}", error.kind())))
}

impl Engine {
    /// The setlist's mappings, and the config's for other addresses.
    pub(crate) fn osc_mappings(&self) -> impl Iterator<Item = &OscMapping> {
        let own = &self.setlist().osc;
        own.iter()
            .chain(self.mappings.osc.iter().filter(|mapping| own.iter().all(|own| own.address != mapping.address)))
    }

    /// Gives what was refused, by address. A pattern is refused only if nothing takes it.
    pub(crate) fn osc(&mut self, written: &str, args: &[Arg]) -> Option<(String, Refusal)> {
        if !is_pattern(written) || self.target(written).is_some() {
            return self.deliver(written, args).err().map(|refusal| (written.into(), refusal));
        }
        let addresses = match self.matching(written) {
            Ok(addresses) => addresses,
            Err(refusal) => return Some((written.into(), refusal)),
        };
        let outcomes: Vec<_> = addresses.iter().map(|address| self.deliver(address, args)).collect();
        let refused =
            addresses.iter().zip(outcomes).map(|(address, outcome)| outcome.err().map(|why| (address.clone(), why)));
        refused.collect::<Option<Vec<_>>>()?.into_iter().next()
    }

    fn matching(&mut self, written: &str) -> Result<Arc<[String]>, Refusal> {
        let key = (SceneId { scene: self.focus(), ..self.current }, written.to_owned());
        if let Some(known) = self.osc.matches.get(&key) {
            return Ok(known.clone());
        }
        let found: Arc<[String]> = self.search(written)?.into();
        if self.osc.remembered > REMEMBERED_MATCHES {
            self.osc.forget_matches();
        }
        self.osc.remembered += found.len();
        self.osc.matches.insert(key, found.clone());
        Ok(found)
    }

    fn search(&self, written: &str) -> Result<Vec<String>, Refusal> {
        let (knob, pattern) = split_knob(written);
        let (glob, setlist) = (glob(pattern)?, self.setlist());
        let known = setlist.addresses.keys().filter(|address| !writes_a_file(address));
        let writes = |address: &String| {
            self.osc_mappings().any(|other| other.address == *address && other.action.writes_a_file())
        };
        let mapped = self.osc_mappings().map(|mapping| &mapping.address).filter(|address| !knob && !writes(address));
        let in_scenes = pattern.starts_with(SCENES).then(|| setlist.scene_addresses()).into_iter().flatten();
        // `[!a]` would match a slash too.
        let parts = |address: &str| (!pattern.contains("//")).then(|| address.matches('/').count());
        let fits = |address: &String| parts(address) == parts(pattern) && glob.is_match(address);
        let known = known.chain(setlist.scenes[self.focus()].addresses.keys()).chain(mapped);
        let mut found: Vec<_> = known.filter(|address| fits(address)).cloned().chain(in_scenes.filter(fits)).collect();
        found.sort_unstable();
        found.dedup();
        if found.is_empty() {
            return Err(Refusal::Because(format!("no address matches `{written}`")));
        }
        Ok(found.into_iter().map(|address| if knob { format!("/knob{address}") } else { address }).collect())
    }

    fn deliver(&mut self, address: &str, args: &[Arg]) -> Outcome {
        self.release(|held| matches!(held, Pad::Osc { address: own } if own == address));
        let mappings: Vec<_> = self.osc_mappings().filter(|mapping| mapping.address == address).cloned().collect();
        if mappings.is_empty() {
            return self.set(address, args);
        }
        for (place, OscMapping { arg, action, .. }) in mappings.iter().enumerate() {
            let is_button = action.is_button();
            let gesture = match args.get(*arg) {
                Some(Arg::Number(value)) if is_button || self.reach(action).is_some() => {
                    Gesture::Level { value: value.clamp(0.0, 1.0), most: 1.0 }
                }
                _ if is_button => Gesture::Press(1.0),
                // Names, colours and bangs go through as they are.
                _ => match self.set(&action.to, args.get(*arg..).unwrap_or_default()) {
                    Ok(()) | Err(Refusal::Unknown | Refusal::Surplus(_)) => continue,
                    refused => return refused,
                },
            };
            let key = (address.to_owned(), place);
            let mut knob = self.osc.knobs.get(&key).copied().unwrap_or_default();
            // A bang has no release.
            let pad = matches!(gesture, Gesture::Level { .. }).then(|| Pad::Osc { address: address.into() });
            self.follow(action, gesture, &mut knob, pad.as_ref())?;
            self.osc.knobs.insert(key, knob);
        }
        Ok(())
    }
}
