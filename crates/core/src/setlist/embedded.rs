//! The setlists in `setlists/`, which are built into the program.

use include_dir::{Dir, include_dir};

/// The embedded folder, with a `<name>.yaml` for each setlist.
pub static SETLISTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../setlists");

/// The name of the setlist that plays when none is named.
pub const DEMO: &str = "demo";

/// The embedded setlists' names: the demo, then the others in alphabetical order.
pub fn embedded_names() -> Vec<&'static str> {
    let mut names: Vec<_> = SETLISTS.files().filter_map(|file| file.path().to_str()?.strip_suffix(".yaml")).collect();
    names.sort_by_key(|name| (*name != DEMO, *name));
    names
}

/// The YAML of the embedded setlist with exactly that name.
pub fn embedded_text(name: &str) -> Option<&'static str> {
    SETLISTS.get_file(format!("{name}.yaml"))?.contents_utf8()
}
