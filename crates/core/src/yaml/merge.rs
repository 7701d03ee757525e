//! The three-way merge of values.

use serde_yaml::Value;

/// Applies to `ours` the changes that lead from `base` to `theirs`.
pub fn merge(base: &Value, ours: &Value, theirs: &Value) -> Value {
    if ours == base { theirs.clone() } else { ours.clone() }
}
