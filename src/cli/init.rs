//! `init`: writes editable copies of the embedded config, setlists, shaders and profiles into a folder.

use std::path::{Path, PathBuf};

use anyhow::Result;
use include_dir::{Dir, File};

use super::describe::schema;
use crate::args::SchemaKind;
use afterimage_core::{
    config::{EXAMPLE, FILE_NAME},
    effect::SHADERS,
    setlist::{DEMO, PROFILES, SETLISTS},
};
use afterimage_io::storage::atomic_write;

/// The comment by which editors find a file's schema.
const MODELINE: &str = "# yaml-language-server: $schema=";

pub fn run(folder: &Path) -> Result<()> {
    let config = EXAMPLE.replacen("shaders:", "shaders:\n  - shaders", 1);
    let mut files = vec![
        (PathBuf::from(FILE_NAME), format!("{MODELINE}schemas/config.json\n{config}")),
        ("schemas/config.json".into(), schema(SchemaKind::Config, &[])?),
        ("schemas/setlist.json".into(), schema(SchemaKind::Setlist, &[])?),
    ];
    let setlist_head = format!("{MODELINE}../schemas/setlist.json\n");
    let folders = [("setlists", &SETLISTS, &*setlist_head), ("shaders", &SHADERS, ""), ("profiles", &PROFILES, "")];
    for (name, embedded, head) in folders {
        let copy = |file: &File| Some((Path::new(name).join(file.path()), [head, file.contents_utf8()?].concat()));
        let examples = embedded.get_dir("isf").into_iter().flat_map(Dir::files);
        files.extend(embedded.files().chain(examples).filter_map(copy));
    }
    let mut written = 0;
    for (path, text) in &files {
        written += usize::from(atomic_write::write_new(&folder.join(path), text)?);
    }
    let kept = if written < files.len() { "; the others were there, and stay as they are" } else { "" };
    log::info!("Wrote {written} of {} files into {}{kept}", files.len(), folder.display());
    log::info!("In that folder, `afterimage setlists/{DEMO}.yaml --windowed` plays a setlist, and follows each save");
    Ok(())
}
