//! Chooses the scene that the autopilot plays next: by its tag, and in order or by a weighted shuffle.
//!
//! The shuffle deals rounds. In each, a scene gets as many turns as its weight, and the turns come in a random order.

use super::setlist_state::SetlistState;
use crate::{
    command::TAG,
    random::random_unit,
    setlist::{Scene, TAG_SEPARATOR},
};

/// A scene does not come again until this share of the others has played.
const SPACING: f64 = 1.0 / 3.0;

/// The index of the choice of `/autopilot/tag`, which is 0 for any scene.
pub fn tag_index(state: &SetlistState) -> usize {
    state.param_state(state.setlist.addresses[TAG]).unmodulated(0) as usize
}

/// The scenes after `current`, and then those before it, that the autopilot may play.
fn candidates(state: &SetlistState, current: usize) -> Vec<usize> {
    let (scenes, index) = (&state.setlist.scenes, tag_index(state));
    let tags = state.setlist.param(state.setlist.addresses[TAG]).choices().map_or("", |names| &names[index]);
    let has_tag =
        |scene: &Scene| index == 0 || tags.split(TAG_SEPARATOR).any(|tag| scene.tags.iter().any(|own| own == tag));
    let others = (1..scenes.len()).map(|step| (current + step) % scenes.len());
    others.filter(|scene| scenes[*scene].weight > 0.0 && has_tag(&scenes[*scene])).collect()
}

/// `None` if no other scene may be played.
pub fn next_in_order(state: &SetlistState, current: usize) -> Option<usize> {
    candidates(state, current).first().copied()
}

/// Draws a scene that has a turn left, and deals a new round if none has.
pub fn next_in_shuffle(state: &mut SetlistState, current: usize, seed: u64) -> Option<usize> {
    let candidates = candidates(state, current);
    let SetlistState { setlist, memory, .. } = state;
    let recent =
        &memory.played[memory.played.len().saturating_sub(((candidates.len() + 1) as f64 * SPACING) as usize)..];
    let rested: Vec<_> =
        candidates.iter().copied().filter(|scene| !recent.contains(&setlist.scenes[*scene].name)).collect();
    let credit = |credits: &std::collections::BTreeMap<_, f64>, scene: usize| {
        credits.get(&setlist.scenes[scene].name).copied().unwrap_or(0.0)
    };
    let rounds_short = |scene: &usize| ((1.0 - credit(&memory.credits, *scene)) / setlist.scenes[*scene].weight).ceil();
    let rounds = rested.iter().map(rounds_short).min_by(f64::total_cmp)?.max(0.0);
    for scene in candidates.into_iter().chain([current]) {
        let Scene { name, weight, .. } = &setlist.scenes[scene];
        let dealt = (credit(&memory.credits, scene) + rounds * weight).min(2.0 * weight.max(1.0));
        memory.credits.insert(name.clone(), dealt);
    }
    // The earliest of exponential waits is a draw in proportion to the turns that are left.
    let wait = |scene: usize| -(1.0 - random_unit(seed << 12 ^ scene as u64)).ln() / credit(&memory.credits, scene);
    let due = rested.into_iter().filter(|scene| credit(&memory.credits, *scene) > 1.0 - 1e-9);
    due.min_by(|a, b| wait(*a).total_cmp(&wait(*b)))
}

/// Takes a turn from a scene that has begun to play, whoever chose it.
pub fn note_played(state: &mut SetlistState, scene: usize) {
    let SetlistState { setlist, memory, .. } = state;
    let name = &setlist.scenes[scene].name;
    if memory.played.last() != Some(name) {
        let credit = memory.credits.entry(name.clone()).or_default();
        *credit = (*credit - 1.0).max(-1.0);
        memory.played.push(name.clone());
        memory.played.drain(..memory.played.len().saturating_sub(setlist.scenes.len()));
    }
}
