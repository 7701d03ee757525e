//! Keeps each file's last translation in the user's cache folder. Whatever goes wrong here only costs a compile.

use std::{io::Write, path::PathBuf};

use super::glslang::Translation;
use afterimage_core::{files::digest, import::ForeignProgram};

/// One entry for each file, so that editing a shader does not grow the cache.
fn cache_file(program: &ForeignProgram) -> Option<PathBuf> {
    let name = format!("{:016x}.json", digest(std::path::absolute(program.path()).ok()?));
    Some(dirs::cache_dir()?.join("afterimage").join("isf").join(name))
}

/// Another build of the program may translate the same code differently.
fn key(program: &ForeignProgram) -> Option<u64> {
    let executable = std::env::current_exe().ok()?.metadata().ok()?;
    Some(digest((program, env!("CARGO_PKG_VERSION"), executable.len(), executable.modified().ok()?)))
}

pub fn read(program: &ForeignProgram) -> Option<Translation> {
    let (stored_key, sum, translation): (u64, u64, Translation) =
        serde_json::from_slice(&std::fs::read(cache_file(program)?).ok()?).ok()?;
    (stored_key == key(program)? && sum == digest(&translation)).then_some(translation)
}

pub fn write(program: &ForeignProgram, translation: &Translation) {
    let store = || {
        let cache_file = cache_file(program)?;
        std::fs::create_dir_all(cache_file.parent()?).ok()?;
        let mut file = tempfile::NamedTempFile::new_in(cache_file.parent()?).ok()?;
        file.write_all(&serde_json::to_vec(&(key(program)?, digest(translation), translation)).ok()?).ok()?;
        file.persist(cache_file).ok()
    };
    if store().is_none() {
        log::debug!("{} cannot be cached", program.path().display());
    }
}
