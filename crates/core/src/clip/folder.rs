//! Finds the clips that a path stands for: a file, the files of a folder, or an image sequence.

use std::{
    collections::HashSet,
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::file::{Clip, ClipKind, has_extension, is_still, is_video};
use crate::files::{Files, Listing};

/// What a parameter takes from a folder.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Contents {
    /// Its pictures.
    Stills,
    /// Its videos and pictures, and the image sequences in the folders inside it.
    Videos,
}

/// The clips at `path`, in natural order. A path that is missing is one clip, which reports that when it is read.
pub fn clips_at(path: &Path, contents: Contents, files: &mut Files) -> io::Result<Vec<Arc<Clip>>> {
    let kind = if contents == Contents::Stills { ClipKind::Still } else { ClipKind::Video };
    let of_file = |path: PathBuf| Arc::new(Clip { path, kind: kind.clone() });
    let Some(listing) = files.list(path)? else {
        let frames = if contents == Contents::Videos { pattern_frames(path, files)? } else { None };
        return Ok(vec![frames.map_or_else(|| of_file(path.into()), |frames| sequence(path, frames))]);
    };
    let is_wanted = |file: &Path| match contents {
        Contents::Stills => is_still(file) || has_extension(file, &["gif"]),
        Contents::Videos => is_still(file) || is_video(file),
    };
    let mut clips: Vec<_> =
        listing.files.iter().map(|name| path.join(name)).filter(|file| is_wanted(file)).map(of_file).collect();
    if contents == Contents::Videos {
        if let Some(frames) = folder_frames(path, &listing) {
            clips = vec![sequence(path, frames)];
        }
        for folder in listing.folders.iter().map(|name| path.join(name)) {
            // A drive's own folders, such as lost+found, cannot be read and hold no clips.
            let frames = files.list(&folder).ok().flatten().and_then(|listing| folder_frames(&folder, &listing));
            clips.extend(frames.map(|frames| sequence(&folder, frames)));
        }
    }
    clips.sort_by(|a, b| alphanumeric_sort::compare_str(short_name(a).to_lowercase(), short_name(b).to_lowercase()));
    Ok(clips)
}

/// A different name for each clip: its file's name without the extension, or with it if an earlier clip has that name.
pub fn clip_names(clips: &[Arc<Clip>]) -> Vec<String> {
    let mut taken = HashSet::new();
    let name = |(number, clip): (usize, &Arc<Clip>)| {
        let whole = clip.path.file_name().unwrap_or_default().display();
        let numbered = (number..).map(|number| format!("{whole} {number}"));
        let mut names = [short_name(clip), whole.to_string()].into_iter().chain(numbered);
        names.find(|name| taken.insert(name.clone())).unwrap_or_default()
    };
    (1..).zip(clips).map(name).collect()
}

fn short_name(clip: &Clip) -> String {
    let is_folder = clip.files()[0].parent() == Some(&clip.path);
    if is_folder { clip.path.file_name() } else { clip.path.file_stem() }.unwrap_or_default().display().to_string()
}

fn sequence(path: &Path, frames: Vec<PathBuf>) -> Arc<Clip> {
    Arc::new(Clip { path: path.into(), kind: ClipKind::Sequence(frames) })
}

/// The folder's pictures, if it has no video, and their names differ only in a number that skips few values.
fn folder_frames(folder: &Path, listing: &Listing) -> Option<Vec<PathBuf>> {
    let stills: Vec<_> = listing.files.iter().filter(|name| is_still(name.as_ref())).collect();
    let (stem, extension) = stills.first()?.rsplit_once('.')?;
    let prefix = stem.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let frames = numbered(listing, prefix, &format!(".{extension}"));
    let span = frames.last()?.0 - frames[0].0;
    let is_sequence = frames.len() == stills.len()
        && (1..2 * frames.len() as u64).contains(&span)
        && !listing.files.iter().any(|name| is_video(name.as_ref()));
    is_sequence.then(|| frames.into_iter().map(|(_, name)| folder.join(name)).collect())
}

/// The pictures that a name like `frame%04d.png` stands for. `None` if there are none, or a file has that very name.
fn pattern_frames(path: &Path, files: &mut Files) -> io::Result<Option<Vec<PathBuf>>> {
    let parts = path.file_name().and_then(|name| {
        let (prefix, rest) = name.to_str()?.rsplit_once('%')?;
        Some((prefix, rest.trim_start_matches(|letter: char| letter.is_ascii_digit()).strip_prefix('d')?))
    });
    let Some(((prefix, suffix), folder)) = parts.zip(path.parent()).filter(|_| !path.is_file()) else {
        return Ok(None);
    };
    let listing = files.list(folder)?.unwrap_or_default();
    let frames: Vec<_> = numbered(&listing, prefix, suffix).into_iter().map(|(_, name)| folder.join(name)).collect();
    Ok(Some(frames).filter(|frames| !frames.is_empty()))
}

/// The files whose names have only a number between `prefix` and `suffix`, sorted by it.
fn numbered<'a>(listing: &'a Listing, prefix: &str, suffix: &str) -> Vec<(u64, &'a String)> {
    let number = |name: &str| name.strip_prefix(prefix)?.strip_suffix(suffix)?.parse().ok();
    let mut frames: Vec<_> = listing.files.iter().filter_map(|name| Some((number(name)?, name))).collect();
    frames.sort_unstable();
    frames
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{check_text, with_folders};

    /// Each clip's name and number of files.
    fn found(path: &str, contents: Contents, names: &[&str]) -> Vec<(String, usize)> {
        let clips = clips_at(path.as_ref(), contents, &mut with_folders(names)).unwrap();
        clip_names(&clips).into_iter().zip(clips.iter().map(|clip| clip.files().len())).collect()
    }

    #[test]
    fn a_folder_is_in_natural_order_and_leaves_out_other_files() {
        let files = ["a/10 x.MOV", "a/2 x.mp4", "a/2 x.webm", "a/Zoo.png", "a/bee.gif", "a/notes.txt"];
        let names = |contents| found("a", contents, &files).into_iter().map(|(name, _)| name).collect::<Vec<_>>();
        assert_eq!(names(Contents::Videos), ["2 x", "2 x.webm", "10 x", "bee", "Zoo"]);
        assert_eq!(names(Contents::Stills), ["bee", "Zoo"]);
    }

    #[test]
    fn numbered_pictures_are_one_sequence() {
        let files = ["a/v1.2/f9.png", "a/v1.2/f10.png", "a/v1.2/f12.png", "a/trip/IMG_1.jpg", "a/trip/IMG_70.jpg"];
        let sequence = |name: &str| vec![(name.to_owned(), 3)];
        assert_eq!(found("a", Contents::Videos, &files), sequence("v1.2"));
        assert_eq!(found("a/v1.2", Contents::Videos, &files), sequence("v1.2"));
        assert_eq!(found("a/v1.2/f%04d.png", Contents::Videos, &files), sequence("f%04d"));
        assert_eq!(found("a/v1.2", Contents::Stills, &files).len(), 3);
        assert_eq!(found("a/trip", Contents::Videos, &files).len(), 2);
    }

    #[test]
    fn mutated_names_do_not_panic() {
        check_text(500, "a/f%04d.png a/f01.png a/f02.png a/b/1.tif a/b/2.tif", |text| {
            let names: Vec<_> = text.split(' ').collect();
            let open = |path: &str| clips_at(path.as_ref(), Contents::Videos, &mut with_folders(&names[1..]));
            [names[0], "a"].into_iter().all(|path| open(path).is_ok_and(|clips| !clip_names(&clips).is_empty()))
        });
    }
}
