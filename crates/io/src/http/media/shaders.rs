//! The handlers of the effect browser and the shader editor.

use std::path::PathBuf;

use anyhow::Result;
use axum::{
    Extension, Json,
    extract::{Query, State},
    http::StatusCode,
};
use serde::{Deserialize, Serialize};

use super::{
    dependents,
    effects::{self, EffectInfo, ShaderList},
    kind::MediaKind,
    refusal::{IsWanted, Refusal, blocking, with_status},
    state::{Media, PathQuery, folders_of, kind_of, resolve},
};
use crate::{
    http::server::ServerState,
    shader_trial::{Mistake, Trial, Verdict},
    storage::shader_file::{self, MAX_SHADER_BYTES},
};
use afterimage_core::{files::real_path, folders::ShowFolders, visualiser::Preset};

/// The reply to `GET /api/shader`.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ShaderText {
    /// Its absolute path, which means the same file in every setlist.
    pub file: String,
    pub text: String,
}

#[derive(Deserialize)]
pub struct ShaderChange {
    path: String,
    /// What the page takes the file to hold.
    base: String,
    text: String,
}

/// The reply to `PUT /api/shader`. If it has neither a mistake nor a conflict, the file holds the text.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ShaderOutcome {
    pub mistake: Option<Mistake>,
    /// What the file holds, if that is not what the page expected.
    pub conflict: Option<String>,
}

#[derive(Deserialize)]
pub struct NameQuery {
    name: String,
}

/// The path and the text of a WGSL or ISF file in the show's folders.
fn open(folders: &ShowFolders, written: &str) -> Result<(PathBuf, String), Refusal> {
    let path = resolve(folders, written)?;
    if kind_of(&path) != Some(MediaKind::Shader) {
        return Err((StatusCode::UNSUPPORTED_MEDIA_TYPE, "its name does not end in .wgsl or .fs".into()));
    }
    shader_file::read(&path).map(|text| (path, text)).map_err(with_status(StatusCode::NOT_FOUND))
}

pub async fn list(State(server): ServerState, Extension(media): Media) -> Result<Json<ShaderList>, Refusal> {
    let folders = folders_of(&server).await?;
    media.listing_queue.run(move |_| Ok(Json(effects::shaders_in(&folders)))).await
}

pub async fn embedded() -> Result<Json<&'static [EffectInfo]>, Refusal> {
    blocking(|| Ok(Json(effects::EMBEDDED.as_slice()))).await
}

pub async fn embedded_source(Query(NameQuery { name }): Query<NameQuery>) -> Result<&'static str, Refusal> {
    effects::embedded_source(&name).ok_or((StatusCode::NOT_FOUND, "it is no embedded effect".into()))
}

pub async fn picture(
    State(server): ServerState,
    Extension(media): Media,
    Query(PathQuery { path }): Query<PathQuery>,
) -> Result<Json<Verdict>, Refusal> {
    let folders = folders_of(&server).await?;
    let make_trial = move || match resolve(&folders, &path)? {
        path if kind_of(&path) == Some(MediaKind::Preset) => {
            Trial::of_preset(&Preset::at(path), folders).map_err(with_status(StatusCode::NOT_FOUND))
        }
        _ => open(&folders, &path).map(|(path, text)| Trial { path, text, folders, root: None, takes_picture: true }),
    };
    media.picture(blocking(make_trial).await?).await.map(Json)
}

pub async fn read(
    State(server): ServerState,
    Query(PathQuery { path }): Query<PathQuery>,
) -> Result<Json<ShaderText>, Refusal> {
    let folders = folders_of(&server).await?;
    let (path, text) = blocking(move || open(&folders, &path)).await?;
    Ok(Json(ShaderText { file: path.display().to_string(), text }))
}

/// Checks a text, and writes it to the file only if it plays. The show then reloads it, as after any other save.
pub async fn write(
    State(server): ServerState,
    Extension(media): Media,
    Json(ShaderChange { path, base, text }): Json<ShaderChange>,
) -> Result<Json<ShaderOutcome>, Refusal> {
    if text.len() as u64 > MAX_SHADER_BYTES {
        return Err((StatusCode::PAYLOAD_TOO_LARGE, format!("it is larger than {} MiB", MAX_SHADER_BYTES >> 20)));
    }
    let folders = folders_of(&server).await?;
    let snapshot = server.channels.snapshots.next_or_last().await;
    let queue = media.check_queue.clone();
    let write = move |is_wanted: IsWanted| {
        let (path, held) = open(&folders, &path)?;
        if held != base && held != text {
            return Ok(ShaderOutcome { mistake: None, conflict: Some(held) });
        }
        let (real, trial) = (real_path(&path), Trial { path, text, folders, root: None, takes_picture: false });
        let check = || -> Result<Option<Mistake>> {
            let mistake = trial.run(is_wanted)?.mistake;
            if let Some(snapshot) = snapshot.filter(|_| mistake.is_none() && held != trial.text) {
                let shaders = &snapshot.edits.config.shaders;
                dependents::check(&snapshot.view.library, shaders, &server.state_folder, &real, &trial.text)?;
            }
            Ok(mistake)
        };
        let mistake = check().unwrap_or_else(|error| Some(Mistake::of_whole_file(&error)));
        let replace = || -> Result<Option<String>> {
            let is_stored = held == trial.text || media.writer.lock().replace(&real, &held, &trial.text)?;
            (!is_stored).then(|| shader_file::read(&real)).transpose()
        };
        let conflict = if mistake.is_none() { replace() } else { Ok(None) };
        Ok(ShaderOutcome { mistake, conflict: conflict.map_err(with_status(StatusCode::INTERNAL_SERVER_ERROR))? })
    };
    queue.run(write).await.map(Json)
}
