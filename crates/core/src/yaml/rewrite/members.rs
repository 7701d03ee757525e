//! Builds the members of a list or a map: each from its old text, from a donor's, or afresh.

use std::{collections::HashSet, mem::take};

use serde_yaml::{Mapping, Value};

use super::{
    arrange::arrange,
    flow::flow_key,
    place::Place,
    rewriter::Rewriter,
    written::{Collection, Content, MERGE_KEY, Member, Written, comment_lines, comments_in, key_of},
};
use crate::yaml::{
    identity::{Entry, Origins, are_alike, is_named, pair_entries, pair_items, unpaired},
    value::merged,
};

/// A member of the new text: its key, if it is a map's, and its value.
type Wanted<'w> = (Option<&'w Value>, &'w Value);

impl<'a> Rewriter<'a> {
    /// `old`, `wanted` and `donor` are all lists or all maps.
    pub fn members(
        &mut self,
        old: &Collection<'a>,
        wanted: &Value,
        donor: Option<&Collection<'a>>,
        place: Place,
    ) -> Collection<'a> {
        let merge = wanted.as_mapping().and_then(|wanted| self.merge_to_keep(old, wanted, place));
        let (members, origins) = match wanted {
            Value::Mapping(wanted) => plan_entries(old, wanted, merge.as_ref()),
            _ => {
                let items: Vec<_> = wanted.as_sequence().into_iter().flatten().map(|item| (None, item)).collect();
                let origins = pair(old, &items, place);
                (items, origins)
            }
        };
        let donated = donor.map_or_else(|| vec![None; members.len()], |donor| pair(donor, &members, place));
        let spare_count = self.spare_entries.len();
        if old.is_map && origins.contains(&None) {
            self.keep_spares(old, &origins);
        }
        let mut new = Vec::new();
        for (((key, value), origin), donated) in members.into_iter().zip(&origins).zip(donated) {
            let place = place.inside(old, wanted, key);
            let donated = donor.zip(donated).map(|(donor, index)| (&donor.members[index], donor.column()));
            new.push(match origin {
                Some(index) => self.member(&old.members[*index], (key, value), donated.map(|(it, _)| &it.value), place),
                None => self.new_member((key, value), donated, place),
            });
        }
        self.spare_entries.truncate(spare_count);
        arrange(old, new, &origins, place)
    }

    /// The map's `<<` entry with its position, unless it brings a key that has to go or its anchors have changed. A
    /// copy does not need one that is a block, which is there for other scenes to refer to.
    fn merge_to_keep(&self, old: &Collection<'a>, wanted: &Mapping, place: Place) -> Option<(usize, &'a Value, Value)> {
        let position = old.members.iter().position(|member| key_of(member) == MERGE_KEY)?;
        let Member { key, value: sources, .. } = &old.members[position];
        let listed = sources.collection().filter(|list| !list.is_map).into_iter().flat_map(|list| &list.members);
        let value = merged(sources.value);
        let is_broken = listed.map(|member| &member.value).chain([sources]).any(|source| self.is_broken_alias(source));
        let is_needless = place.is_copy && sources.content.is_block();
        let is_kept = !is_broken && !is_needless && inherited(&value).keys().all(|key| wanted.contains_key(key));
        is_kept.then_some((position, key.as_ref()?.value, value))
    }

    /// Sets aside the entries that `old` loses, and those of the layers among them.
    fn keep_spares(&mut self, old: &Collection<'a>, origins: &Origins) {
        let Some(column) = old.column() else { return };
        for lost in unpaired(origins, old.members.len()).into_iter().map(|index| &old.members[index]) {
            self.spare_entries.push((lost.clone(), column));
            let items = lost.value.collection().filter(|list| !list.is_map).into_iter().flat_map(|list| &list.members);
            for layer in items.filter(|item| is_named(item.value.value)).filter_map(|item| item.value.collection()) {
                self.spare_entries
                    .extend(layer.members.iter().filter_map(|entry| Some((entry.clone(), layer.column()?))));
            }
        }
    }

    /// `donated` is the donor's member, and its column if it is a block's.
    fn new_member(
        &mut self,
        wanted: Wanted,
        donated: Option<(&Member<'a>, Option<usize>)>,
        place: Place,
    ) -> Member<'a> {
        let (key, value) = wanted;
        let is_it = |(spare, _): &(Member, usize)| Some(key_of(spare)) == key && are_alike(spare.value.value, value);
        let template = match (self.spare_entries.iter().position(is_it), donated) {
            _ if place.is_in_flow => None,
            (Some(index), _) => {
                let (spare, column) = &mut self.spare_entries[index];
                Some((std::mem::replace(spare, Member::new(None, Written::nothing())), *column, place))
            }
            (None, Some((member, Some(column)))) => {
                let copy = Member { gap: String::new(), ..member.clone() };
                // A stage that comes back finds its comments still in its chain.
                let is_left = |comment: &String| self.old_text.contains(comment);
                let is_repeated = key.is_none() && !is_named(value) && copy.comments().iter().any(is_left);
                (!is_repeated).then_some((copy, column, place.in_copy()))
            }
            _ => None,
        };
        if let Some((mut template, column, place)) = template {
            template.reindent(column, place.column, self.indents);
            return self.member(&template, wanted, None, place);
        }
        let nothing = Member::new(key.map(|_| Written::nothing()), Written::nothing());
        let mut member = self.member(&nothing, wanted, donated.map(|(member, _)| &member.value), place);
        if member.value.content.is_nothing() && (place.is_in_flow || key.is_none()) {
            member.value = Written { space: place.space(self.indents), ..Written::new(Content::Text("null".into())) };
        }
        member
    }

    fn member(&mut self, old: &Member<'a>, wanted: Wanted, donor: Option<&Written<'a>>, place: Place) -> Member<'a> {
        let outer_comments = take(&mut self.loose_comments);
        let key = old.key.as_ref().zip(wanted.0).map(|(old, key)| {
            let mut new = self.node(old, key, None, place.in_flow());
            if let (Content::Text(text), true) = (&mut new.content, old.value != key) {
                *text = flow_key(key);
            }
            Written { space: old.space.clone(), ..new }
        });
        let mut new = Member { key, value: self.node(&old.value, wanted.1, donor, place), ..old.without_content() };
        if new.key.is_some() && new.colon.is_empty() && !new.value.content.is_nothing() {
            new.colon = ":".into();
        }
        let mut comments = std::mem::replace(&mut self.loose_comments, outer_comments);
        match (&old.value.content, &mut new.value.content) {
            (old, Content::Collection(block)) if !old.is_block() && block.column().is_some() => match new.key {
                Some(_) => block.opening = take(&mut new.beside),
                None => comments.extend(comments_in(&take(&mut new.beside))),
            },
            // The comment at the end of an emptied block stays at the end.
            (Content::Collection(block), line) if block.column().is_some() && !line.is_block() => {
                let last = block.members.last().map_or("", |member| &member.beside);
                if comments.pop_if(|comment| comment == last.trim_start()).is_some() {
                    new.beside = last.into();
                }
            }
            _ => {}
        }
        if place.is_in_flow {
            self.loose_comments.extend(comments);
        } else {
            new.above += &comment_lines(comments, place.column);
        }
        new
    }
}

/// The entries to write, in their order, and their origins. Old entries keep their order, and a new one follows the
/// entry that it follows in `wanted`.
fn plan_entries<'w>(
    old: &Collection,
    wanted: &'w Mapping,
    merge: Option<&'w (usize, &'w Value, Value)>,
) -> (Vec<Wanted<'w>>, Origins) {
    let mut entries: Vec<Entry> = wanted.iter().collect();
    if let Some((position, key, sources)) = merge {
        let (inherited, own) = (inherited(sources), old.members.iter().map(key_of).collect::<HashSet<_>>());
        entries.retain(|(key, value)| own.contains(key) || inherited.get(key) != Some(value));
        entries.insert(entries.len().min(*position), (key, sources));
    }
    let mut follows = None;
    let planned = pair_entries(&entries_of(old), &entries).into_iter().zip(entries).map(|(origin, (key, value))| {
        follows = origin.or(follows);
        (follows, ((Some(key), value), origin))
    });
    let mut planned: Vec<_> = planned.collect();
    planned.sort_by_key(|(follows, _)| *follows);
    planned.into_iter().map(|(_, entry)| entry).unzip()
}

fn pair(old: &Collection, wanted: &[Wanted], place: Place) -> Origins {
    if old.is_map {
        let entries: Vec<_> = wanted.iter().filter_map(|(key, value)| Some(((*key)?, *value))).collect();
        return pair_entries(&entries_of(old), &entries);
    }
    let items: Vec<_> = old.members.iter().map(|member| member.value.value).collect();
    pair_items(place.key, &items, &wanted.iter().map(|(_, item)| *item).collect::<Vec<_>>())
}

/// The entries that a map gets from a `<<` with these `sources`.
fn inherited(sources: &Value) -> Mapping {
    match merged(&Mapping::from_iter([(MERGE_KEY.into(), sources.clone())]).into()) {
        Value::Mapping(entries) => entries,
        _ => Mapping::new(),
    }
}

fn entries_of<'a>(map: &Collection<'a>) -> Vec<Entry<'a>> {
    map.members.iter().map(|member| (key_of(member), member.value.value)).collect()
}
