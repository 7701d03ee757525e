//! The handlers that list, preview and take the show's media.

use std::path::Path;

use anyhow::{Context, Result, bail};
use axum::{
    Extension, Json,
    body::{Body, HttpBody},
    extract::{Query, State},
    http::{StatusCode, header},
    response::IntoResponse,
};
use serde::{Deserialize, Serialize};

use super::{
    admission::Admitted,
    kind::MediaKind,
    listing::{self, ListingQuery, MediaListing},
    refusal::{IsWanted, Refusal, blocking, with_status},
    state::{Media, PathQuery, folders_of, kind_of, resolve},
    upload::Partial,
    walk::{Walk, name_of},
};
use crate::{
    http::server::{LongRequests, ServerState},
    shader_trial::{Mistake, Trial, Verdict},
    storage::shader_file,
    video::clip::Thumbnails,
};
use afterimage_core::{
    clip::{Clip, ClipKind},
    files::Files,
    folders::ShowFolders,
};

/// A larger font gets no sample, since the browser needs the whole file for one.
const MAX_SAMPLED_FONT_BYTES: u64 = 4 << 20;

pub async fn list(
    State(server): ServerState,
    Extension(media): Media,
    Query(query): Query<ListingQuery>,
) -> Result<Json<MediaListing>, Refusal> {
    let folders = folders_of(&server).await?;
    let list = move |_: IsWanted| {
        let folder = query.folder.as_ref().map(|written| resolve(&folders, written)).transpose()?;
        Ok(Json(listing::list(&folders, folder, &query)))
    };
    media.listing_queue.run(list).await
}

/// A JPEG file made from a picture, a clip or the first of those in a folder, or else a font. So no file is ever sent as
/// something that a browser would run.
fn preview_of(path: &Path, folders: &ShowFolders, thumbnails: &Thumbnails) -> Result<(&'static str, Vec<u8>)> {
    let thumbnail = |kind| Ok(("image/jpeg", thumbnails.get(&Clip { path: path.into(), kind })?));
    match kind_of(path) {
        _ if path.is_dir() => {
            let mut files = Walk::new(folders, [path.into()]).take(1).flat_map(|folder| folder.files);
            let first = files.find(|(_, kind)| matches!(kind, MediaKind::Image | MediaKind::Video));
            preview_of(&first.context("it holds no picture")?.0, folders, thumbnails)
        }
        Some(MediaKind::Image) => thumbnail(ClipKind::Still),
        Some(MediaKind::Video) => thumbnail(ClipKind::Video),
        Some(MediaKind::Font) => Ok(("font/ttf", Files::default().read(path, MAX_SAMPLED_FONT_BYTES)?.bytes.to_vec())),
        _ => bail!("it is no picture, clip or font"),
    }
}

pub async fn preview(
    State(server): ServerState,
    Extension(media): Media,
    Query(PathQuery { path }): Query<PathQuery>,
) -> Result<impl IntoResponse, Refusal> {
    let (folders, queue) = (folders_of(&server).await?, media.thumbnail_queue.clone());
    let make = move |_: IsWanted| {
        preview_of(&resolve(&folders, &path)?, &folders, &media.thumbnails).map_err(with_status(StatusCode::NOT_FOUND))
    };
    let (content_type, file) = queue.run(make).await?;
    Ok(([(header::CONTENT_TYPE, content_type)], file))
}

#[derive(Deserialize)]
pub struct UploadQuery {
    name: String,
    #[serde(default)]
    bytes: u64,
    /// Whether it gets a file of its own even if an equal one is there.
    #[serde(default)]
    is_own_copy: bool,
}

/// The reply to an upload.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Uploaded {
    /// As the setlist should write it.
    pub path: String,
    pub kind: MediaKind,
    /// For a shader. One with a mistake is stored all the same, to be mended in the editor.
    pub verdict: Option<Verdict>,
}

/// Gives the refusal that an upload of this name and size would get.
pub async fn may_upload(
    State(server): ServerState,
    Extension(media): Media,
    Query(query): Query<UploadQuery>,
) -> Result<(), Refusal> {
    drop(media.upload_slots.take()?);
    let folders = folders_of(&server).await?;
    blocking(move || Admitted::new(&folders, &query.name, query.bytes).map(drop)).await
}

/// Tries a shader as it would be under its own name, beside its vertex shader.
fn try_upload(file: &Path, admitted: &Admitted, folders: &ShowFolders, is_wanted: IsWanted) -> Result<Verdict> {
    let text = shader_file::read(file)?;
    let trial = Trial { path: admitted.path.clone(), text, folders: folders.clone(), root: None, takes_picture: false };
    match trial.run(is_wanted).unwrap_or_else(|error| Mistake::of_whole_file(&error).into()) {
        Verdict { reaches_outside: true, mistake: Some(mistake), .. } => bail!("{}", mistake.message),
        verdict => Ok(verdict),
    }
}

pub async fn upload(
    State(server): ServerState,
    Extension(media): Media,
    Extension(long_requests): Extension<LongRequests>,
    Query(UploadQuery { name, is_own_copy, .. }): Query<UploadQuery>,
    body: Body,
) -> Result<Json<Uploaded>, Refusal> {
    let (folders, bytes) = (folders_of(&server).await?, body.size_hint().lower());
    let (admitted, folders) = blocking(move || Ok((Admitted::new(&folders, &name, bytes)?, folders))).await?;
    let _slot = media.upload_slots.take()?;
    let _connection = long_requests.keep_open().await;
    let partial = Partial::receive(admitted.clone(), body).await?;
    let kind = admitted.kind;
    let check = move |is_wanted: IsWanted| {
        let verdict = admitted.check_contents(&partial.path).and_then(|()| {
            (kind == MediaKind::Shader).then(|| try_upload(&partial.path, &admitted, &folders, is_wanted)).transpose()
        });
        // FFmpeg names the file that it was given.
        let reason = |error| format!("{error:#}").replace(&name_of(&partial.path), &name_of(&admitted.path));
        Ok((verdict.map_err(|error| (StatusCode::UNPROCESSABLE_ENTITY, reason(error)))?, partial, folders))
    };
    // These are two steps, so that an upload which is cancelled during its check is not stored.
    let (verdict, partial, folders) = media.upload_queue.run(check).await?;
    blocking(move || Ok(Json(Uploaded { path: folders.written(&partial.store(!is_own_copy)?), kind, verdict }))).await
}
