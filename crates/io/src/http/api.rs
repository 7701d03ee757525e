//! The routes under `/api`: the status, pictures, lists and the page's own files.

use std::{sync::Arc, time::Duration};

use axum::{
    Json, Router,
    extract::{Path, State, WebSocketUpgrade},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};
use include_dir::{Dir, include_dir};
use serde_json::{Value, json};
use tokio::task::spawn_blocking;

use super::{Picture, Server, Shared, Snapshot, channels::Latest, page_socket};
use afterimage_core::{effect::EffectLibrary, setlist::SceneId};

static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../web/src");
/// How long a request waits for the show to answer.
const PATIENCE: Duration = Duration::from_secs(2);

type Reply = Result<Response, StatusCode>;

pub fn routes() -> Router<Arc<Server>> {
    Router::new()
        .route("/status", get(status))
        .route(
            "/frame.png",
            get(async |State(server): Shared| {
                picture(server.server_channels.frames.next_within(5 * PATIENCE).await).await
            }),
        )
        .route(
            "/preview.jpg",
            get(async |State(server): Shared| {
                picture(server.server_channels.previews.next_within(PATIENCE).await).await
            }),
        )
        .route(
            "/cue.jpg",
            get(async |State(server): Shared| picture(server.server_channels.cues.next_within(PATIENCE).await).await),
        )
        .route("/thumbnails/{setlist}/{scene}", get(thumbnail))
        .route("/effects", get(effects))
        .route(
            "/inputs",
            get(async |State(server): Shared| Json(spawn_blocking(server.inputs).await.unwrap_or_default())),
        )
        .route(
            "/socket",
            get(async |State(server): Shared, upgrade: WebSocketUpgrade| server.upgrade(upgrade, page_socket::talk)),
        )
        .route("/page/{file}", get(async |Path(name): Path<String>| file(&name)))
}

/// One of the files that are built into the program.
pub fn file(name: &str) -> Reply {
    let contents = PAGE.get_file(name).ok_or(StatusCode::NOT_FOUND)?.contents();
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        _ => "text/javascript; charset=utf-8",
    };
    Ok(([(header::CONTENT_TYPE, kind)], contents).into_response())
}

/// A new snapshot, or if the show is stalled the last.
pub async fn fresh(snapshots: &Latest<Snapshot>) -> Result<Arc<Snapshot>, StatusCode> {
    snapshots.next_within(PATIENCE).await.or_else(|| snapshots.last()).ok_or(StatusCode::SERVICE_UNAVAILABLE)
}

async fn status(State(server): Shared) -> Result<Json<Value>, StatusCode> {
    let Snapshot { view, health } = &*fresh(&server.server_channels.snapshots).await?;
    let mut status = json!(health);
    status["tick"] = json!(view.tick);
    status["setlist"] = json!(view.setlist().name);
    status["scene"] = json!(view.library.scene(view.current).name);
    let board = server.status.report();
    status["errors"] = board.faults.into_values().chain(board.notices).collect();
    Ok(Json(status))
}

async fn picture(picture: Option<Arc<Picture>>) -> Reply {
    let picture = picture.ok_or(StatusCode::SERVICE_UNAVAILABLE)?;
    let kind = picture.format.to_mime_type();
    let file = spawn_blocking(move || picture.file()).await.ok().flatten().ok_or(StatusCode::SERVICE_UNAVAILABLE)?;
    Ok(([(header::CONTENT_TYPE, kind)], file).into_response())
}

async fn thumbnail(State(server): Shared, Path((setlist, scene)): Path<(usize, usize)>) -> Reply {
    let thumbnail = server.server_channels.thumbnails.borrow().get(&SceneId { setlist, scene }).cloned();
    picture(Some(thumbnail.ok_or(StatusCode::NOT_FOUND)?.1)).await
}

async fn effects(State(server): Shared) -> Json<Value> {
    let list = move || {
        let entry = |(name, effect): (_, Option<Arc<afterimage_core::effect::Effect>>)| match effect {
            Some(effect) => json!({ "name": name, "group": effect.group, "description": effect.description }),
            None => json!({ "name": name, "group": "Your shaders", "description": "" }),
        };
        EffectLibrary::with_folders(&server.shaders).catalogue().into_iter().map(entry).collect()
    };
    Json(spawn_blocking(list).await.unwrap_or_default())
}
