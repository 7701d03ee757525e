//! Keeps `render` from replacing what it cannot make again.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};

use crate::{show::Show, video_sources::clips};
use afterimage_io::{pictures::Pictures, storage::atomic_write::real_path, trace, video::is_rendered};

const REMEDY: &str = "choose another name, or replace it with `--force`";

/// Fails if `out` or `trace` would replace the other, one of the `named` inputs, a file of the show, a video that
/// `render` did not write, or what is no trace.
pub fn refuse<'a>(
    out: &Pictures,
    trace: Option<&Path>,
    show: &'a Show,
    named: impl Iterator<Item = &'a Path>,
) -> Result<()> {
    let setlists = &show.library.setlists;
    let own = setlists.iter().filter(|setlist| !setlist.is_embedded).map(|setlist| Path::new(&setlist.file));
    let files = setlists.iter().map(|setlist| &setlist.files).chain([&show.config.files]);
    let inputs = (named.chain(own).chain(show.config.path.as_deref()))
        .chain(files.flat_map(|files| files.paths().map(PathBuf::as_path)))
        .chain(clips(&show.library));
    for input in inputs.filter(|input| input.is_file()) {
        let is_written = writes(out, input) || trace.is_some_and(|trace| is_same(trace, input));
        ensure!(!is_written, "{}: this render reads it; {REMEDY}", input.display());
    }

    let has_contents = |path: &Path| path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
    if let Pictures::Video(name) = out {
        let is_other = has_contents(name.as_ref()) && !is_rendered(name.as_ref());
        ensure!(!is_other, "{name}: it may be a recording, since `render` did not write it; {REMEDY}");
    }
    if let Some(trace) = trace {
        ensure!(!writes(out, trace), "{}: `--out` and `--trace` both name it; give each its own file", trace.display());
        ensure!(!has_contents(trace) || is_table(trace), "{}: it is no trace; {REMEDY}", trace.display());
    }
    Ok(())
}

fn is_same(one: &Path, other: &Path) -> bool {
    real_path(one) == real_path(other) || same_file::is_same_file(one, other).unwrap_or(false)
}

/// Of a sequence, only a frame whose number stands in the path can be it.
fn writes(out: &Pictures, path: &Path) -> bool {
    let written = format!("{} {}", path.display(), real_path(path).display());
    let runs = written.split(|letter: char| !letter.is_ascii_digit());
    let numbers = runs.flat_map(|run| (0..run.len()).filter_map(|start| run[start..].parse().ok()));
    numbers.chain([0]).any(|frame| is_same(out.name(frame).as_ref(), path))
}

fn is_table(path: &Path) -> bool {
    let mut start = [0; trace::START.len()];
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case("csv"))
        || std::fs::File::open(path)
            .and_then(|mut file| file.read_exact(&mut start))
            .is_ok_and(|()| start == trace::START.as_bytes())
}
