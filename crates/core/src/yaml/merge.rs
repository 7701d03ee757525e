//! The three-way merge of setlists as values.

use serde_yaml::{Mapping, Value};

use super::{
    identity::{Entry, Origins, as_stage, is_one_value, is_optional, pair_entries, pair_identical, pair_items},
    order::unmoved,
};

/// Applies to `ours` the changes that lead from `base` to `theirs`: values, additions, removals, renamings and moves.
/// Where both have changed the same thing `ours` wins, but what either has removed is gone.
pub fn merge(base: &Value, ours: &Value, theirs: &Value) -> Value {
    merge_under("", base, ours, theirs)
}

/// `key` is the key that holds these values.
fn merge_under(key: &str, base: &Value, ours: &Value, theirs: &Value) -> Value {
    let versions = [base, ours, theirs];
    if ours == base {
        theirs.clone()
    } else if theirs == base || theirs == ours || versions.iter().all(|version| is_one_value(key, version)) {
        ours.clone()
    } else if versions.iter().any(|version| version.is_sequence()) {
        let is_list = |version: &&Value| version.is_sequence() || version.is_mapping() || version.is_null();
        if versions.iter().all(is_list) { merge_lists(key, versions.map(items)) } else { ours.clone() }
    } else if versions.iter().all(|version| version.is_mapping() || version.is_null()) {
        merge_maps(versions.map(|version| version.as_mapping().into_iter().flatten().collect()))
    } else {
        ours.clone()
    }
}

/// A list's items. One map, such as a macro's only target, is short for a list of it.
fn items(list: &Value) -> Vec<&Value> {
    match list {
        Value::Sequence(items) => items.iter().collect(),
        Value::Null => Vec::new(),
        only => vec![only],
    }
}

fn merge_lists(key: &str, [base, ours, theirs]: [Vec<&Value>; 3]) -> Value {
    let origins = [&ours, &theirs].map(|side| pair_items(key, &base, side));
    let members = align(base.len(), origins, [&ours, &theirs], pair_identical);
    let merged = members.into_iter().filter_map(|member| match member {
        [Some(at), Some(our), Some(their)] => Some(merge_items(base[at], ours[our], theirs[their])),
        [None, Some(our), _] => Some(ours[our].clone()),
        [None, None, Some(their)] => Some(theirs[their].clone()),
        _ => None,
    });
    merged.collect()
}

/// A stage may be a bare name in some versions, and a map in others.
fn merge_items(base: &Value, ours: &Value, theirs: &Value) -> Value {
    match [base, ours, theirs].map(as_stage) {
        [Some((effect, base_settings)), Some((_, our_settings)), Some((_, their_settings))]
            if ours != base && theirs != base =>
        {
            match merge(base_settings, our_settings, their_settings) {
                settings if is_empty(&settings) => effect.clone(),
                settings => Mapping::from_iter([(effect.clone(), settings)]).into(),
            }
        }
        _ => merge(base, ours, theirs),
    }
}

fn merge_maps([base, ours, theirs]: [Vec<Entry>; 3]) -> Value {
    let origins = [&ours, &theirs].map(|side| pair_entries(&base, side));
    let pair_keys = |ours: &[Entry], theirs: &[Entry]| {
        theirs.iter().map(|(key, _)| ours.iter().position(|(our_key, _)| our_key == key)).collect()
    };
    let mut merged = Mapping::new();
    for [at, our, their] in align(base.len(), origins, [&ours, &theirs], pair_keys) {
        let versions = [at.map(|at| base[at]), our.map(|at| ours[at]), their.map(|at| theirs[at])];
        if let Some((key, value)) = merge_entries(versions) {
            // One side may have renamed a key to one that the other has added.
            if our.is_some_and(|our| *ours[our].0 == key) || !merged.contains_key(&key) {
                merged.insert(key, value);
            }
        }
    }
    merged.into()
}

fn merge_entries(versions: [Option<Entry>; 3]) -> Option<(Value, Value)> {
    if let [Some(base), Some(ours), Some(theirs)] = versions {
        let key = if ours.0 == base.0 { theirs.0 } else { ours.0 };
        return Some((key.clone(), merge_under(key.as_str().unwrap_or_default(), base.1, ours.1, theirs.1)));
    }
    let [base, ours, theirs] = versions;
    let (key, value) = ours.or(theirs)?;
    let name = key.as_str().unwrap_or_default();
    // The first modulation brings the key `modulate` with it, and taking it back must leave those that came after it.
    if versions.iter().flatten().count() == 2 && versions.iter().flatten().any(|entry| is_optional(name, entry.1)) {
        let [base, ours, theirs] = versions.map(|entry| entry.map_or(&Value::Null, |(_, value)| value));
        let merged = merge_under(name, base, ours, theirs);
        return (base.is_null() && !merged.is_null() || !is_empty(&merged)).then(|| (key.clone(), merged));
    }
    base.is_none().then(|| (key.clone(), value.clone()))
}

fn is_empty(value: &Value) -> bool {
    value.is_null()
        || value.as_mapping().is_some_and(Mapping::is_empty)
        || value.as_sequence().is_some_and(Vec::is_empty)
}

/// Returns every member that either side has, in the merged order, as its indices in the base, ours and theirs.
/// `pair_added` finds the members that both sides have added.
fn align<T: Copy>(
    base_count: usize,
    origins: [Origins; 2],
    sides: [&[T]; 2],
    pair_added: impl Fn(&[T], &[T]) -> Origins,
) -> Vec<[Option<usize>; 3]> {
    let added = origins.each_ref().map(|side| (0..side.len()).filter(|at| side[*at].is_none()).collect::<Vec<_>>());
    let [our_added, their_added] = [0, 1].map(|side| added[side].iter().map(|at| sides[side][*at]).collect::<Vec<_>>());
    let mut in_ours = vec![None; base_count];
    for (our, origin) in origins[0].iter().enumerate() {
        origin.inspect(|origin| in_ours[*origin] = Some(our));
    }
    let mut twins: Origins = origins[1].iter().map(|origin| in_ours[(*origin)?]).collect();
    for (their, twin) in added[1].iter().zip(pair_added(&our_added, &their_added)) {
        twins[*their] = twin.map(|twin| added[0][twin]);
    }

    let mut members: Vec<_> = origins[0].iter().enumerate().map(|(our, origin)| [*origin, Some(our), None]).collect();
    let [we_left, they_left] = origins.each_ref().map(|side| unmoved(side));
    // What they have added or moved goes after the last member before it that has stayed in place on both sides.
    let mut places: Vec<_> = (0..members.len()).map(|our| (our + 1, 0)).collect();
    let mut place = 0;
    for (their, twin) in twins.into_iter().enumerate() {
        let Some(our) = twin else {
            members.push([origins[1][their], None, Some(their)]);
            places.push((place, their + 1));
            continue;
        };
        members[our][2] = Some(their);
        match (we_left[our], they_left[their]) {
            (true, false) => places[our] = (place, their + 1),
            (true, true) => place = our + 1,
            (false, _) if origins[1][their].is_none() => place = our + 1,
            (false, _) => {}
        }
    }
    let mut placed: Vec<_> = places.into_iter().zip(members).collect();
    placed.sort_unstable();
    placed.into_iter().map(|(_, member)| member).collect()
}
