//! Keeps `render` from overwriting a file that it could not make again.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};

use crate::{args::RenderArgs, clip_players::all_clips, show::Show};
use afterimage_core::files::real_path;
use afterimage_io::{render_output::RenderOutput, trace, video::is_rendered};

const REMEDY: &str = "choose another name, or replace it with `--force`";

/// Fails if `--out` or `--trace` would replace the other, an input on the command line, a file of the show, a video
/// that `render` did not write, or a file that is not a trace.
pub fn check(args: &RenderArgs, show: &Show) -> Result<()> {
    let (out, trace) = (&args.out, args.trace.as_deref());
    let named = [&args.show.setlist, &args.show.config_args.config, &args.audio, &args.events].map(Option::as_deref);
    let setlists = &show.library.setlists;
    let own = setlists.iter().filter(|setlist| !setlist.is_embedded).map(|setlist| Path::new(&setlist.file));
    let files = setlists.iter().map(|setlist| &setlist.files).chain([&show.config.files]);
    let inputs = (named.into_iter().flatten().chain(own).chain(show.config.path.as_deref()))
        .chain(files.flat_map(|files| files.paths()))
        .chain(all_clips(&show.library).into_iter().flat_map(|clip| clip.files()).map(PathBuf::as_path));
    for input in inputs.filter(|input| input.is_file()) {
        let is_written = would_write(out, input) || trace.is_some_and(|trace| are_same_file(trace, input));
        ensure!(!is_written, "{}: this render reads it; {REMEDY}", input.display());
    }

    let has_contents = |path: &Path| path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
    if let RenderOutput::Video(name) = out {
        let is_foreign = has_contents(name.as_ref()) && !is_rendered(name.as_ref());
        ensure!(!is_foreign, "{name}: it may be a recording, since `render` did not write it; {REMEDY}");
    }
    if let Some(trace) = trace {
        let name = trace.display();
        ensure!(!would_write(out, trace), "{name}: `--out` and `--trace` both name it; give each its own file");
        ensure!(!has_contents(trace) || is_trace_or_csv(trace), "{name}: it is no trace; {REMEDY}");
    }
    Ok(())
}

fn are_same_file(one: &Path, other: &Path) -> bool {
    real_path(one) == real_path(other) || same_file::is_same_file(one, other).unwrap_or(false)
}

/// For a sequence, only the frame numbers that appear in `path` need to be tried.
fn would_write(out: &RenderOutput, path: &Path) -> bool {
    let spellings = format!("{} {}", path.display(), real_path(path).display());
    let digit_runs = spellings.split(|letter: char| !letter.is_ascii_digit());
    let numbers = digit_runs.flat_map(|run| (0..run.len()).filter_map(|start| run[start..].parse().ok()));
    numbers.chain([0]).any(|frame| are_same_file(out.path_of(frame).as_ref(), path))
}

fn is_trace_or_csv(path: &Path) -> bool {
    let mut start = [0; trace::HEADER_PREFIX.len()];
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case("csv"))
        || std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == trace::HEADER_PREFIX.as_bytes()
}
