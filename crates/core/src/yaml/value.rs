//! Merge keys.

use serde_yaml::{Error, Value};

/// Applies every `<<`. serde_yaml goes from the outside in, and so would leave that of a map which is itself merged.
pub fn apply_merges(value: &mut Value) -> Result<(), Error> {
    match value {
        Value::Sequence(items) => items.iter_mut().try_for_each(apply_merges),
        Value::Tagged(tagged) => apply_merges(&mut tagged.value),
        Value::Mapping(map) => {
            map.values_mut().try_for_each(apply_merges)?;
            if map.contains_key("<<") { value.apply_merge() } else { Ok(()) }
        }
        _ => Ok(()),
    }
}
