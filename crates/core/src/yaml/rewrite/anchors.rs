//! The anchors of the new text, in the order in which it defines them. An alias stays only if an earlier anchor of its
//! name has the value that it should have, so no change reaches further than it is meant to.

use std::collections::{HashMap, HashSet};

use serde_yaml::Value;

use super::written::Label;

#[derive(Default)]
pub struct Anchors {
    definitions: Vec<Definition>,
    by_name: HashMap<String, Vec<usize>>,
}

struct Definition {
    name: String,
    value: Value,
    /// Whether the old text had it in this place. If not, it is written only if an alias needs it.
    is_original: bool,
    is_used: bool,
}

impl Anchors {
    pub fn define(&mut self, name: &str, value: &Value, is_original: bool) -> Label {
        let definition = self.definitions.len();
        self.definitions.push(Definition { name: name.into(), value: value.clone(), is_original, is_used: false });
        self.by_name.entry(name.into()).or_default().push(definition);
        Label { name: name.into(), definition }
    }

    /// The latest anchor of that name and value.
    pub fn find(&self, name: &str, value: &Value) -> Option<Label> {
        let definition = *self.by_name.get(name)?.iter().rfind(|at| self.definitions[**at].value == *value)?;
        Some(Label { name: name.into(), definition })
    }

    pub fn is_original(&self, label: &Label) -> bool {
        self.definitions[label.definition].is_original
    }

    pub fn mark_used(&mut self, label: &Label) {
        self.definitions[label.definition].is_used = true;
    }

    /// The name to write for each definition, if any. They all differ, since some YAML readers insist on that.
    pub fn names(&self) -> Vec<Option<String>> {
        let mut by_claim: Vec<_> = self.definitions.iter().enumerate().collect();
        by_claim.sort_by_key(|(_, definition)| (!definition.is_used, !definition.is_original));
        let (mut names, mut taken) = (vec![None; by_claim.len()], HashSet::new());
        let mut last_numbers = HashMap::new();
        for (index, Definition { name, is_original, is_used, .. }) in by_claim {
            if (*is_used || *is_original) && taken.insert(name.clone()) {
                names[index] = Some(name.clone());
            }
            while *is_used && names[index].is_none() {
                let number = last_numbers.entry(name).and_modify(|number| *number += 1).or_insert(2);
                let numbered = format!("{name}{number}");
                names[index] =
                    (!self.by_name.contains_key(&numbered) && taken.insert(numbered.clone())).then_some(numbered);
            }
        }
        names
    }
}
