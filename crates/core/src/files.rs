//! Finds and reads the files that a setlist or a config names, and keeps them as they were.

use std::{
    collections::BTreeMap,
    fs::File,
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};

pub const MAX_TEXT_BYTES: u64 = 4 << 20;

/// Reads each file once. A journal keeps them, and a replay reads from those in place of the disk.
#[derive(Clone, Default)]
pub struct Files {
    /// One that could not be read has no contents, but is still worth watching.
    known: BTreeMap<PathBuf, Option<Contents>>,
    /// Of all that was asked for since `take_digest`.
    digest: u64,
}

#[derive(Clone)]
pub struct Contents {
    pub bytes: Arc<[u8]>,
    pub digest: u64,
}

/// Tells things apart. Another build may give other numbers.
pub fn digest(of: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    of.hash(&mut hasher);
    hasher.finish()
}

/// Refuses a stored format that is newer than this program's.
pub fn check_version(found: u64, newest: u64) -> Result<()> {
    ensure!(
        found <= newest,
        "this file is in format version {found}, and this Afterimage reads up to {newest}; install a newer one"
    );
    Ok(())
}

/// Reads a text file that a user wrote.
pub fn read_text(path: &Path) -> Result<String> {
    Files::default().text(path)
}

/// Where a path leads that is written in a file in `folder`.
pub fn resolve(folder: &Path, written: &str) -> PathBuf {
    match (written.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => folder.join(written),
    }
}

/// What stands before the `://` of a URL.
pub fn scheme(url: &str) -> Option<&str> {
    let (scheme, _) = url.split_once("://")?;
    (scheme.len() > 1 && scheme.chars().all(|letter| letter.is_ascii_alphanumeric())).then_some(scheme)
}

/// Refuses all but a plain file, since opening a pipe would wait for ever.
pub fn open_plain(path: &Path) -> io::Result<File> {
    if path.metadata()?.is_file() { File::open(path) } else { Err(io::Error::other("it is not a plain file")) }
}

fn read_at_most(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let (file, mut bytes) = (open_plain(path)?, Vec::new());
    if file.metadata()?.len() > most {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", most >> 20)));
    }
    file.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl Files {
    pub fn put(&mut self, path: PathBuf, bytes: Arc<[u8]>) {
        self.known.insert(path, Some(Contents { digest: digest(&bytes), bytes }));
    }

    pub fn read(&mut self, path: &Path, most: u64) -> io::Result<Contents> {
        let contents = match self.known.entry(path.into()).or_default() {
            Some(known) => known.clone(),
            unread => {
                let bytes: Arc<[u8]> = read_at_most(path, most)?.into();
                unread.insert(Contents { digest: digest(&bytes), bytes }).clone()
            }
        };
        self.digest = digest((self.digest, contents.digest));
        Ok(contents)
    }

    pub fn text(&mut self, path: &Path) -> Result<String> {
        let Contents { bytes, .. } =
            self.read(path, MAX_TEXT_BYTES).with_context(|| format!("{}: cannot read it", path.display()))?;
        let text =
            str::from_utf8(&bytes).with_context(|| format!("{}: cannot read it as UTF-8 text", path.display()))?;
        Ok(text.trim_start_matches('\u{feff}').into())
    }

    /// Whether there is such a file, here or on the disk.
    pub fn has(&self, path: &Path) -> bool {
        self.known.get(path).is_some_and(Option::is_some) || path.is_file()
    }

    pub fn take_digest(&mut self) -> u64 {
        std::mem::take(&mut self.digest)
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.known.keys()
    }

    /// Whether any is no longer on the disk as it was read.
    pub fn are_stale(&self) -> bool {
        self.known.iter().any(|(path, known)| match known {
            Some(Contents { bytes, .. }) => !read_at_most(path, bytes.len() as u64).is_ok_and(|now| now == **bytes),
            None => path.is_file(),
        })
    }

    pub fn contents(&self) -> impl Iterator<Item = (&PathBuf, &Contents)> {
        self.known.iter().filter_map(|(path, contents)| Some((path, contents.as_ref()?)))
    }
}
