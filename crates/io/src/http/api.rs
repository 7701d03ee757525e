//! The routes under `/api`: the status, images, lists, and the page's socket and files.

use std::{collections::HashMap, sync::Arc, time::Duration};

use axum::{
    Json, Router,
    extract::{Path, Query, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};
use include_dir::{Dir, include_dir};
use tokio::task::spawn_blocking;

use super::{
    cameras,
    channels::{Latest, LazyImage, SHOW_TIMEOUT, ServerChannels},
    layout,
    messages::{AudioInputs, StatusReply},
    page_socket,
    server::{Server, ServerState},
    shipped,
};
use crate::video::clip::Thumbnails;
use afterimage_core::setlist::SetlistId;

static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../web/src");
const CODEMIRROR: &str = include_str!("../../../../web/vendor/codemirror.js");
const JAVASCRIPT: &str = "text/javascript; charset=utf-8";

type Reply = Result<Response, StatusCode>;

pub fn routes(list_audio_inputs: fn() -> Vec<[String; 2]>) -> Router<Arc<Server>> {
    let next_image = |channel: fn(&ServerChannels) -> &Latest<LazyImage>, timeout: Duration| {
        get(move |State(server): ServerState| async move {
            image(channel(&server.channels).next_within(timeout).await).await
        })
    };
    let inputs = move || async move { Json(AudioInputs(spawn_blocking(list_audio_inputs).await.unwrap_or_default())) };
    let socket = async |State(server): ServerState, upgrade| server.accept_socket(upgrade, page_socket::session);
    let clip_thumbnails = Arc::<Thumbnails>::default();
    let clip = move |server, stage, query| clip_thumbnail(server, stage, query, clip_thumbnails);
    Router::new()
        .route("/status", get(status))
        .route("/frame.png", next_image(|channels| &channels.frames, 5 * SHOW_TIMEOUT))
        .route("/preview.jpg", next_image(|channels| &channels.previews, SHOW_TIMEOUT))
        .route("/cue.jpg", next_image(|channels| &channels.cue_previews, SHOW_TIMEOUT))
        .route("/variations.jpg", next_image(|channels| &channels.variations, SHOW_TIMEOUT))
        .route("/cue/variations.jpg", next_image(|channels| &channels.cue_variations, SHOW_TIMEOUT))
        .route("/thumbnails/{setlist}/{scene}", get(thumbnail))
        .route("/clips/{scene}/{stage}", get(clip))
        .route("/scenes", get(shipped::scenes))
        .route("/pictures/{folder}/{file}", get(shipped::picture))
        .route("/inputs", get(inputs))
        .route("/cameras", cameras::route())
        .route("/socket", get(socket))
        .route("/page/{file}", get(async |Path(name): Path<String>| page_file(&name)))
        .route("/vendor/codemirror.js", get(([(header::CONTENT_TYPE, JAVASCRIPT)], CODEMIRROR)))
}

/// Replies with a file of web/src. Those are built into the program, so `name` never reaches the file system.
pub fn page_file(name: &str) -> Reply {
    let contents = PAGE.get_file(name).ok_or(StatusCode::NOT_FOUND)?.contents();
    let content_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        _ => JAVASCRIPT,
    };
    Ok(([(header::CONTENT_TYPE, content_type)], contents).into_response())
}

async fn status(State(server): ServerState) -> Reply {
    let snapshot = server.channels.snapshots.next_or_last().await.ok_or(StatusCode::SERVICE_UNAVAILABLE)?;
    let view = &snapshot.view;
    let report = server.status.report();
    let reply = StatusReply {
        tick: view.tick,
        setlist: &view.setlist().name,
        scene: &view.library.scene(view.current).name,
        health: snapshot.health,
        errors: report.errors().map(String::from).chain(report.notices.clone()).collect(),
        connections: report.connections,
    };
    Ok(Json(reply).into_response())
}

async fn image(image: Option<Arc<LazyImage>>) -> Reply {
    let image = image.ok_or(StatusCode::SERVICE_UNAVAILABLE)?;
    let content_type = image.format.to_mime_type();
    let file = spawn_blocking(move || image.encoded()).await.ok().flatten().ok_or(StatusCode::SERVICE_UNAVAILABLE)?;
    Ok(([(header::CONTENT_TYPE, content_type)], file).into_response())
}

async fn thumbnail(State(server): ServerState, Path((setlist, scene)): Path<(SetlistId, usize)>) -> Reply {
    let thumbnail = server.channels.thumbnails.borrow().get(&setlist.scene(scene)).cloned();
    image(Some(thumbnail.ok_or(StatusCode::NOT_FOUND)?.1)).await
}

/// The thumbnail of the `clip` that the query names, in the bank of one of a scene's `layout::stages`. The name is
/// only looked up among the bank's, so it never reaches the file system.
async fn clip_thumbnail(
    State(server): ServerState,
    Path((scene, stage)): Path<(usize, usize)>,
    Query(query): Query<HashMap<String, String>>,
    thumbnails: Arc<Thumbnails>,
) -> Reply {
    let snapshot = server.channels.snapshots.next_or_last().await.ok_or(StatusCode::SERVICE_UNAVAILABLE)?;
    let view = &snapshot.view;
    let scene = (scene < view.setlist().scenes.len()).then(|| view.current.setlist.scene(scene));
    let stage = scene.and_then(|scene| layout::stages(&view.library, scene).nth(stage));
    let clip = stage.zip(query.get("clip")).and_then(|(stage, name)| stage.clip_named(name));
    let clip = clip.ok_or(StatusCode::NOT_FOUND)?.clone();
    let file = spawn_blocking(move || thumbnails.get(&clip).ok()).await.ok().flatten().ok_or(StatusCode::NOT_FOUND)?;
    Ok(([(header::CONTENT_TYPE, "image/jpeg")], file).into_response())
}
