//! The names under which uploads are stored.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, ErrorKind},
    path::{Path, PathBuf},
};

use tempfile::TempPath;

use afterimage_core::files::open_plain;

/// File systems take 255 bytes, which must also hold a number, the extension and that of a backup.
const MAX_STEM_BYTES: usize = 200;

/// A name that every system takes for a plain, visible file. Spaces and letters of any script stay.
pub fn safe_name(offered: &str) -> String {
    let name = offered.rsplit(['/', '\\']).next().unwrap_or_default();
    // The marks that change the direction of writing can disguise an extension.
    let is_invisible =
        |letter: char| letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let name = name.replace(is_invisible, "").replace(['<', '>', ':', '"', '|', '?', '*'], "_");
    let name = name.trim_end_matches(['.', ' ']);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let stem = stem.trim_start_matches(|letter: char| letter == '.' || letter.is_whitespace());
    let stem = stem[..stem.floor_char_boundary(MAX_STEM_BYTES)].trim_end();
    match stem {
        "" => format!("upload.{extension}"),
        _ if is_windows_device(stem) => format!("_{stem}.{extension}"),
        _ => format!("{stem}.{extension}"),
    }
}

fn is_windows_device(stem: &str) -> bool {
    let word = stem.split('.').next().unwrap_or_default().trim_end().to_uppercase();
    let port = word.strip_prefix("COM").or(word.strip_prefix("LPT"));
    ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&word.as_str())
        || port.is_some_and(|port| port.chars().count() == 1 && port.chars().all(char::is_numeric))
}

/// Moves the file to `wanted` or, if that is taken, to the first of `<stem>-2`, `<stem>-3` and so on that is free.
/// With `may_reuse`, one of those that has the same contents is returned instead. Nothing is ever replaced.
pub fn store(mut temporary: TempPath, wanted: &Path, may_reuse: bool) -> io::Result<PathBuf> {
    let [stem, extension] = [wanted.file_stem(), wanted.extension()].map(|part| part.unwrap_or_default().display());
    let numbered = (2..10_000).map(|number| wanted.with_file_name(format!("{stem}-{number}.{extension}")));
    for path in [wanted.to_owned()].into_iter().chain(numbered) {
        match temporary.persist_noclobber(&path) {
            Ok(()) => return Ok(path),
            Err(failed) if failed.error.kind() == ErrorKind::AlreadyExists => temporary = failed.path,
            Err(failed) => return Err(failed.error),
        }
        if may_reuse && !path.is_symlink() && have_same_contents(&temporary, &path).unwrap_or(false) {
            return Ok(path);
        }
    }
    Err(ErrorKind::AlreadyExists.into())
}

fn have_same_contents(one: &Path, other: &Path) -> io::Result<bool> {
    let (one, other) = (File::open(one)?, open_plain(other)?);
    if one.metadata()?.len() != other.metadata()?.len() {
        return Ok(false);
    }
    let [mut one, mut other] = [one, other].map(|file| BufReader::with_capacity(1 << 20, file));
    loop {
        let (ours, theirs) = (one.fill_buf()?, other.fill_buf()?);
        let length = ours.len().min(theirs.len());
        if length == 0 || ours[..length] != theirs[..length] {
            return Ok(ours.is_empty() && theirs.is_empty());
        }
        one.consume(length);
        other.consume(length);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_keeps_its_letters_and_loses_what_is_unsafe() {
        for (offered, stored) in [
            ("Überflug 東京 (2).MOV", "Überflug 東京 (2).MOV"),
            ("../../up.png", "up.png"),
            ("C:\\Users\\vj\\logo.png", "logo.png"),
            (" ..hidden.png. ", "hidden.png"),
            (".png", "upload.png"),
            ("a\nb\0\u{202e}: c?.png", "ab_ c_.png"),
            ("nul.png", "_nul.png"),
            ("Com1 .tar.png", "_Com1 .tar.png"),
            ("comet.png", "comet.png"),
        ] {
            assert_eq!(safe_name(offered), stored);
        }
        assert_eq!(safe_name(&format!("{}.png", "東".repeat(200))).len(), 202);
    }
}
