//! What the media routes keep between requests, and how each finds the file that it is asked for.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use axum::{Extension, http::StatusCode};
use parking_lot::Mutex;
use serde::Deserialize;

use super::{
    kind::MediaKind,
    refusal::{Queue, Refusal, blocking, with_status},
    shader_pictures::ShaderPictures,
    upload::UploadSlots,
};
use crate::{
    http::server::Server,
    shader_trial::{Trial, Verdict},
    storage::shader_file::ShaderWriter,
    video::clip::Thumbnails,
};
use afterimage_core::{files::real_path, folders::ShowFolders};

/// Each queue takes at most one of the server's threads, which leaves the rest for the live preview.
#[derive(Default)]
pub struct MediaState {
    pub upload_slots: UploadSlots,
    /// For checking what has been uploaded.
    pub upload_queue: Queue,
    pub thumbnails: Thumbnails,
    pub thumbnail_queue: Queue,
    pub shader_pictures: ShaderPictures,
    pub picture_queue: Queue,
    /// For checking what has been typed.
    pub check_queue: Queue,
    pub listing_queue: Queue,
    pub favourites_queue: Queue,
    pub writer: Mutex<ShaderWriter>,
}

impl MediaState {
    /// The verdict of a trial that takes a picture. One that is known does not wait for those being made.
    pub async fn picture(self: Arc<Self>, trial: Trial) -> Result<Verdict, Refusal> {
        let (state, queue) = (self.clone(), self.picture_queue.clone());
        match blocking(move || Ok((state.shader_pictures.known(&trial), trial))).await? {
            (Some(verdict), _) => Ok(verdict),
            (None, trial) => queue.run(move |is_wanted| Ok(self.shader_pictures.make(&trial, is_wanted))).await,
        }
    }
}

/// The extractor through which a handler gets the [`MediaState`].
pub type Media = Extension<Arc<MediaState>>;

/// The query of a request for one file.
#[derive(Deserialize)]
pub struct PathQuery {
    pub path: String,
}

pub async fn folders_of(server: &Server) -> Result<ShowFolders, Refusal> {
    server.folders().await.ok_or((StatusCode::SERVICE_UNAVAILABLE, "the show is not running".into()))
}

/// The path that `written` means. It blocks on the disk.
pub fn resolve(folders: &ShowFolders, written: &str) -> Result<PathBuf, Refusal> {
    let path = folders.resolve(written).map_err(with_status(StatusCode::FORBIDDEN))?;
    std::path::absolute(path).map_err(with_status(StatusCode::BAD_REQUEST))
}

/// A link must lead to a file of the kind that its own name says.
pub fn kind_of(path: &Path) -> Option<MediaKind> {
    MediaKind::of(path).filter(|kind| MediaKind::of(&real_path(path)) == Some(*kind))
}
