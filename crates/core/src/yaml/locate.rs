//! Finds lines. A parsed `Value` has none, but serde_yaml marks errors with theirs, so these
//! functions read the text again and fail on purpose at the place they look for.

use std::{collections::HashSet, fmt};

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

#[derive(Clone)]
pub enum Step {
    Key(String),
    Item(usize),
}

/// The line of the node at `path`, or of its nearest ancestor if it came from a merge.
pub fn line(text: &str, path: &[Step]) -> usize {
    failing_line(text, Seek(path)).unwrap_or(1)
}

/// The line of the first key that its map already has.
pub fn duplicate_key(text: &str) -> Option<usize> {
    failing_line(text, Duplicates)
}

fn failing_line<'de>(text: &'de str, visitor: impl Visitor<'de>) -> Option<usize> {
    let error = serde_yaml::Deserializer::from_str(text).deserialize_any(visitor).err()?;
    Some(error.location()?.line())
}

struct Visit<V>(V);

impl<'de, V: Visitor<'de>> DeserializeSeed<'de> for Visit<V> {
    type Value = V::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<V::Value, D::Error> {
        deserializer.deserialize_any(self.0)
    }
}

/// Reads a key as text, and fails if the function picks it.
struct Key<F>(F);

impl<'de, F: FnOnce(&str) -> bool> DeserializeSeed<'de> for Key<F> {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<String, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<F: FnOnce(&str) -> bool> Visitor<'_> for Key<F> {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<String, E> {
        if (self.0)(key) { Err(E::custom("here")) } else { Ok(key.into()) }
    }
}

struct Seek<'a>(&'a [Step]);

impl<'de> Visitor<'de> for Seek<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a map or a list")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        if let [Step::Key(wanted), rest @ ..] = self.0 {
            while let Some(key) = map.next_key_seed(Key(|key: &str| key == wanted && rest.is_empty()))? {
                if key == *wanted {
                    return map.next_value_seed(Visit(Seek(rest)));
                }
                map.next_value::<IgnoredAny>()?;
            }
        }
        Err(Error::custom("here"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        if let [Step::Item(index), rest @ ..] = self.0 {
            for _ in 0..*index {
                items.next_element::<IgnoredAny>()?;
            }
            items.next_element_seed(Visit(Seek(rest)))?;
        }
        Err(Error::custom("here"))
    }
}

struct Duplicates;

macro_rules! pass_over {
    ($($visit:ident($($scalar:ty)?))*) => {
        $(fn $visit<E: Error>(self $(, _: $scalar)?) -> Result<(), E> { Ok(()) })*
    };
}

impl<'de> Visitor<'de> for Duplicates {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("anything")
    }

    pass_over! { visit_unit() visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_f64(f64) visit_str(&str) }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let mut seen = HashSet::new();
        while let Some(key) = map.next_key_seed(Key(|key: &str| seen.contains(key)))? {
            seen.insert(key);
            map.next_value_seed(Visit(Duplicates))?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(Visit(Duplicates))?.is_some() {}
        Ok(())
    }
}
