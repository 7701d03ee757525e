//! Keeps each file's last outcome in the user's cache folder. Whatever goes wrong here only costs a compile.

use std::{io::Write, path::PathBuf};

use super::{Job, translate::Outcome};
use afterimage_core::files::digest;

/// One entry for each file, so that editing a shader does not grow the cache.
fn place(job: &Job) -> Option<PathBuf> {
    let name = format!("{:016x}.json", digest(std::path::absolute(&job.fragment.path).ok()?));
    Some(dirs::cache_dir()?.join("afterimage").join("isf").join(name))
}

/// Another build of the program may translate the same job otherwise.
fn key(job: &Job) -> Option<u64> {
    let program = std::env::current_exe().ok()?.metadata().ok()?;
    Some(digest((job, env!("CARGO_PKG_VERSION"), program.len(), program.modified().ok()?)))
}

pub fn read(job: &Job) -> Option<Outcome> {
    let (stored_key, sum, outcome): (u64, u64, Outcome) =
        serde_json::from_slice(&std::fs::read(place(job)?).ok()?).ok()?;
    (stored_key == key(job)? && sum == digest(&outcome)).then_some(outcome)
}

pub fn write(job: &Job, outcome: &Outcome) {
    let store = || {
        let place = place(job)?;
        std::fs::create_dir_all(place.parent()?).ok()?;
        let mut file = tempfile::NamedTempFile::new_in(place.parent()?).ok()?;
        file.write_all(&serde_json::to_vec(&(key(job)?, digest(outcome), outcome)).ok()?).ok()?;
        file.persist(place).ok()
    };
    if store().is_none() {
        log::debug!("{} cannot be cached", job.fragment.path.display());
    }
}
