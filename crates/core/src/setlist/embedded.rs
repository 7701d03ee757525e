//! The setlists in `setlists/`, which the program carries with it.

use include_dir::{Dir, include_dir};

pub static SETLISTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../setlists");

/// What plays when no setlist is named.
pub const DEMO: &str = "demo";

/// The demo, then the others in alphabetical order.
pub fn embedded_names() -> Vec<&'static str> {
    let mut names: Vec<_> = SETLISTS.files().filter_map(|file| file.path().to_str()?.strip_suffix(".yaml")).collect();
    names.sort_by_key(|name| (*name != DEMO, *name));
    names
}

pub fn embedded_text(name: &str) -> Option<&'static str> {
    SETLISTS.get_file(format!("{name}.yaml"))?.contents_utf8()
}
