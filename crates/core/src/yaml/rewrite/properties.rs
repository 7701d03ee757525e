//! Property tests: whatever is changed in whatever layout, the text reads back as wanted and keeps its comments.

use std::collections::HashSet;

use proptest::prelude::*;
use serde_yaml::{Mapping, Value};

use super::{Source, flow, rewrite, rewrite_with, written::comments_in};
use crate::{
    random::random_unit,
    setlist::{embedded_names, embedded_text},
    testing::{check, check_text},
    yaml::{Document, identity::is_named, merge, parse_value},
};

const ODD: &str = "%YAML 1.2
--- # start
'name': \"Früh # no comment\"
signals: {  # opening
    sway: {lfo: sine,beats: !!int 8},  # sway
    # kick
    kick: &kick {band: [40,
  120], release: }
    # last
}
scenes:

# A heading

# first
-   &first
    name: one
    source: &source   # source
    -   dot:
            color: !!str red # red

            x:   # x
                &x 0.5
    -   solid:
    -
        text:
            text: |+  # literal
                # still text

    # after the chain
    loop: [zoom: , # zoom
      &hue hue: { amount: *x }, 'it''s'
      # before a comma
      , decay, ]
    ? post
    : - bloom
      - - 1
        - >-
          folded
          text
-   { <<: [*first, *kick], name: two, macros: {} }   # second
-   name: a long
      name
    <<: &shared
        # shared
        hold: ~
        tags: []
    source: *source
-   {name: four, <<: *shared, inject, \"fade\":1}
...
# end";

/// Values to put in.
const SAMPLES: &str =
    "[swirl, zoom: { amount: 1e-7 }, 0.5, -3, null, true, '', 'yes', '#f80', 'a: b', \"two\\nlines\", [], {},
    [0, 1], { from: bass, to: /fx/a/b }, { name: new one, loop: [decay], modulate: [{ from: a, to: /b }] }]";

fn layouts() -> Vec<String> {
    let mut texts: Vec<String> = embedded_names().into_iter().filter_map(embedded_text).map(Into::into).collect();
    for text in [embedded_text("tutorial").unwrap(), include_str!("../../../../../tests/formats/setlist-1.yaml")] {
        let value = parse_value(text).unwrap();
        let numbered = |text: &str| text.lines().zip(0..).map(|(line, at)| format!("{line}  # {at}\n")).collect();
        let plain = serde_yaml::to_string(&value).unwrap();
        let json = serde_json::to_string_pretty(&value).unwrap();
        let wide = plain.lines().map(|line| {
            let marks = line.len() - line.trim_start_matches(['-', ' ']).len();
            let (indent, rest) = line.split_at(marks - marks % 2);
            format!("{}{rest}\n", indent.replace(' ', "  ").replace('-', "- "))
        });
        texts.extend([text.replace('\n', "\r\n"), flow(&value), numbered(text), numbered(&json), wide.collect()]);
        texts.extend([numbered(&plain), plain, json]);
    }
    texts.extend([ODD; 4].map(Into::into));
    texts
}

struct Dice(u64);

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_add(1);
        (random_unit(self.0) * count as f64) as usize
    }

    /// Changes something in `value`. Returns whether that may take comments with it.
    fn change(&mut self, value: &mut Value, samples: &[Value]) -> bool {
        let sample = samples[self.below(samples.len())].clone();
        let (goes_deeper, action) = (self.below(4) > 0, self.below(4));
        match value {
            Value::Sequence(items) if !items.is_empty() => {
                let [at, to] = [items.len(); 2].map(|count| self.below(count));
                match action {
                    _ if goes_deeper => return self.change(&mut items[at], samples),
                    0 => return is_named(&items.remove(at)),
                    1 => items.insert(to + self.below(2), sample),
                    2 => {
                        let mut copy = items[at].clone();
                        copy.get_mut("name").into_iter().for_each(|name| *name = format!("copy {}", self.0).into());
                        items.insert(to, copy);
                    }
                    _ => {
                        let moved = items.remove(at);
                        items.insert(to, moved);
                    }
                }
                false
            }
            Value::Mapping(map) if !map.is_empty() => {
                let mut entries: Vec<_> = std::mem::take(map).into_iter().collect();
                let scenes = entries.iter().position(|(key, _)| key == "scenes").filter(|_| self.below(4) > 0);
                let (at, key) = (scenes.unwrap_or(self.below(entries.len())), format!("key {}", self.below(1000)));
                let is_lossy = match action {
                    _ if goes_deeper => self.change(&mut entries[at].1, samples),
                    0 => (entries.remove(at), true).1,
                    1 => std::mem::replace(&mut entries[at].0, key.into()) == "name" || entries.len() == 1,
                    _ => (entries.insert(at + self.below(2), (key.into(), sample)), false).1,
                };
                *map = Mapping::from_iter(entries);
                is_lossy
            }
            _ => (*value = sample, false).1,
        }
    }
}

/// All comments of `text`, and those of each scene.
fn comments(text: &str) -> (Vec<String>, Vec<(Value, Vec<String>)>) {
    let source = Source::parse(text).unwrap();
    let document = source.read().unwrap();
    let outside = [&document.head, &document.foot].into_iter().flat_map(|text| comments_in(text));
    let mut all: Vec<_> = outside.chain(document.root.comments()).collect();
    all.sort();
    let entries = document.root.collection().into_iter().flat_map(|root| &root.members);
    let items = entries.filter_map(|entry| entry.value.collection()).flat_map(|list| &list.members);
    let scenes = items.filter(|item| is_named(item.value.value));
    (all, scenes.map(|scene| (scene.value.value.clone(), scene.comments())).collect())
}

#[test]
fn any_change_reads_back_and_keeps_the_comments_of_what_stays() {
    let (layouts, samples) = (layouts(), serde_yaml::from_str::<Vec<Value>>(SAMPLES).unwrap());
    check(100, (0..layouts.len(), any::<u64>()), |(layout, seed)| {
        let (first, mut dice) = (&layouts[layout], Dice(seed));
        let mut text = first.clone();
        for _ in 0..3 {
            let mut wanted = parse_value(&text).unwrap();
            let count = 1 + dice.below(2) * dice.below(4);
            let is_lossy = (0..count).filter(|_| dice.change(&mut wanted, &samples)).count() > 0 || count > 1;
            let after = rewrite(&text, &wanted).unwrap_or_else(|error| panic!("{error}\n{text}\n{}", flow(&wanted)));
            assert_eq!(parse_value(&after).unwrap(), wanted);
            let ((old, scenes), (new, _)) = (comments(&text), comments(&after));
            let stays = |scene: &Value| wanted["scenes"].as_sequence().is_some_and(|scenes| scenes.contains(scene));
            let kept = scenes.into_iter().filter(|(scene, _)| stays(scene)).flat_map(|(_, comments)| comments);
            let is_kept = kept.collect::<HashSet<_>>().iter().all(|comment| new.contains(comment));
            assert!(is_kept && (is_lossy || old == new), "{text}\nbecame\n{after}");
            assert!(!first.contains('\r') || after.lines().count() == after.matches("\r\n").count());
            text = after;
        }
        let original = parse_value(first).unwrap();
        let restored = rewrite_with(&text, &original, first).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_eq!(parse_value(&restored).unwrap(), original);
    });
}

#[test]
fn a_merge_takes_back_a_change_and_leaves_what_came_after_it() {
    let samples = serde_yaml::from_str::<Vec<Value>>(SAMPLES).unwrap();
    let before = parse_value(embedded_text("demo").unwrap()).unwrap();
    check(200, any::<u64>(), |seed| {
        let mut dice = Dice(seed);
        let [mut edited, mut expected] = [before.clone(), before.clone()];
        dice.change(&mut edited["scenes"][1]["loop"], &samples);
        let mut now = edited.clone();
        for version in [&mut now, &mut expected] {
            let mut dice = Dice(!seed);
            dice.change(&mut version["scenes"][1]["modulate"], &samples);
            version["scenes"].as_sequence_mut().unwrap().rotate_left(dice.below(6));
        }
        assert_eq!(merge(&edited, &now, &before), expected);
        assert_eq!(merge(&edited, &before, &now), expected);
    });
}

#[test]
fn no_text_makes_a_rewrite_panic() {
    check_text(300, ODD, |text| {
        let Ok(mut wanted) = Document::parse("a.yaml", text).and_then(|_| Ok(parse_value(text)?)) else { return false };
        Dice(text.len() as u64).change(&mut wanted, &["new".into()]);
        rewrite_with(text, &wanted, text).is_ok()
    });
}
