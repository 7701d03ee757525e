//! The handlers of the preset browser: the pictures of a bank's presets, and the favourites.

use axum::{
    Extension, Json,
    extract::{Query, State},
    http::StatusCode,
};
use serde::Deserialize;

use super::{
    refusal::{Refusal, blocking, with_status},
    state::{Media, folders_of},
};
use crate::{
    http::{layout, server::ServerState},
    shader_trial::{Trial, Verdict},
    storage::favourites,
};

#[derive(Deserialize)]
pub struct PresetQuery {
    /// An index into the current setlist's scenes.
    scene: usize,
    /// The stage's address.
    stage: String,
    /// It is only looked up among the bank's, so it never reaches the file system.
    name: String,
}

#[derive(Deserialize)]
pub struct Favourite {
    name: String,
    is_favourite: bool,
}

pub async fn picture(
    State(server): ServerState,
    Extension(media): Media,
    Query(query): Query<PresetQuery>,
) -> Result<Json<Verdict>, Refusal> {
    let (folders, snapshot) = (folders_of(&server).await?, server.channels.snapshots.next_or_last().await);
    let make_trial = move || {
        let find = || {
            let view = &snapshot.as_ref().filter(|snapshot| query.scene < snapshot.view.setlist().scenes.len())?.view;
            let mut stages = layout::stages(&view.library, view.current.setlist.scene(query.scene));
            stages.find(|stage| stage.address() == query.stage)?.preset_named(&query.name)
        };
        let preset = find().ok_or((StatusCode::NOT_FOUND, "the stage has no such preset".into()))?;
        Trial::of_preset(preset, folders).map_err(with_status(StatusCode::NOT_FOUND))
    };
    media.picture(blocking(make_trial).await?).await.map(Json)
}

pub async fn favourites(State(server): ServerState) -> Result<Json<Vec<String>>, Refusal> {
    let read = move || favourites::read(&server.state_folder).map_err(with_status(StatusCode::INTERNAL_SERVER_ERROR));
    blocking(read).await.map(Json)
}

/// Replies with all of the favourites.
pub async fn mark_favourite(
    State(server): ServerState,
    Extension(media): Media,
    Json(Favourite { name, is_favourite }): Json<Favourite>,
) -> Result<Json<Vec<String>>, Refusal> {
    let mark = move || favourites::mark(&server.state_folder, &name, is_favourite);
    media.favourites_queue.run(move |_| mark().map(Json).map_err(with_status(StatusCode::UNPROCESSABLE_ENTITY))).await
}
