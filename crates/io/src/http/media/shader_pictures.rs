//! Makes the pictures of users' shaders, and keeps them in the user's cache folder.

use std::{collections::HashMap, path::PathBuf};

use parking_lot::Mutex;

use super::refusal::IsWanted;
use crate::{
    shader_trial::{Mistake, Trial, Verdict},
    storage::atomic_write,
};
use afterimage_core::files::digest;

/// A shader that has hung or crashed is not tried again until it changes.
#[derive(Default)]
pub struct ShaderPictures {
    /// By the digest of the text.
    failures: Mutex<HashMap<u64, Mistake>>,
}

/// One entry for each file, so that editing a shader does not grow the cache.
fn cache_file(trial: &Trial) -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("afterimage").join("pictures").join(format!("{:016x}.json", digest(&trial.path))))
}

fn key(trial: &Trial) -> u64 {
    digest((&trial.text, env!("CARGO_PKG_VERSION")))
}

impl ShaderPictures {
    /// The verdict of an earlier trial of the same text.
    pub fn known(&self, trial: &Trial) -> Option<Verdict> {
        let stored = || serde_json::from_slice::<(u64, Verdict)>(&std::fs::read(cache_file(trial)?).ok()?).ok();
        let stored = stored().filter(|(stored_key, _)| *stored_key == key(trial)).map(|(_, verdict)| verdict);
        stored.or_else(|| self.failures.lock().get(&key(trial)).cloned().map(Verdict::from))
    }

    /// Blocks while the trial runs. A mistake is not stored, since its cause may lie in another file.
    pub fn make(&self, trial: &Trial, is_wanted: IsWanted) -> Verdict {
        let verdict = trial.run(is_wanted).unwrap_or_else(|error| {
            let mistake = Mistake::of_whole_file(&error);
            self.failures.lock().extend(is_wanted().then(|| (key(trial), mistake.clone())));
            mistake.into()
        });
        if let (Some(_), Some(file), Ok(json)) =
            (&verdict.picture, cache_file(trial), serde_json::to_vec(&(key(trial), &verdict)))
        {
            atomic_write::replace(&file, json).unwrap_or_else(|error| log::debug!("{error:#}"));
        }
        verdict
    }
}
