//! Controls and their mappings.

pub(crate) mod midi;
