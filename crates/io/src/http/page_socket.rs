//! The page's WebSocket: what has changed goes out, and the performer's gestures come in.

use std::{sync::Arc, time::Duration};

use axum::extract::ws::{Message, WebSocket};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Ask, Server, Snapshot, layout::layout, send};
use afterimage_core::{
    command::{Arg, Command},
    config::AudioInput,
    setlist::{Edit, SceneId},
    status::{InputKind, Status},
};

/// How long a message counts as just arrived, and a line of the log as news.
const FRESH: Duration = Duration::from_millis(600);
const NEWS: Duration = Duration::from_secs(4);

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum FromPage {
    /// Addresses and their arguments, for one tick.
    Set(Vec<(String, Value)>),
    Reset(String),
    Edit(Edit),
    /// `off`, `default`, or an input's id.
    Listen(String),
}

pub async fn talk(server: Arc<Server>, mut socket: WebSocket) -> Option<()> {
    let thumbnails = server.server_channels.thumbnails.subscribe();
    let (mut last, mut told) = (None::<Arc<Snapshot>>, Map::new());
    loop {
        let snapshot = tokio::select! {
            snapshot = server.server_channels.snapshots.next() => snapshot?,
            message = socket.recv() => {
                if let Message::Text(text) = message?.ok()? {
                    obey(&server, serde_json::from_str(&text).ok()?).await?;
                }
                continue;
            }
        };
        let view = &snapshot.view;
        let mut state = state(&snapshot, &server.status);
        let version = |scene| Some(thumbnails.borrow().get(&SceneId { scene, ..view.current })?.0);
        state.insert("thumbnails".into(), json!((0..view.setlist().scenes.len()).map(version).collect::<Vec<_>>()));
        let gone = told.keys().filter(|key| !state.contains_key(*key)).map(|key| (key.clone(), Value::Null));
        let changed = state.iter().filter(|(key, value)| told.get(*key) != Some(value));
        let mut news: Map<_, _> = changed.map(|(key, value)| (key.clone(), value.clone())).chain(gone).collect();
        if last.as_ref().is_none_or(|last| !last.view.is_laid_out_as(view)) {
            news.insert("layout".into(), layout(&snapshot));
        }
        send(&mut socket, Message::text(Value::Object(news).to_string())).await?;
        (last, told) = (Some(snapshot), state);
    }
}

async fn obey(server: &Server, gesture: FromPage) -> Option<()> {
    let ask = |ask| {
        server
            .server_channels
            .asks
            .try_send(ask)
            .unwrap_or_else(|_| log::warn!("the page asks too fast; try that again"))
    };
    let set = |(address, values)| Some(Command::Set { address, args: Arg::all_in(values)? });
    match gesture {
        FromPage::Set(sets) => server.command(Command::Bundle(sets.into_iter().map(set).collect::<Option<_>>()?)).await,
        FromPage::Reset(address) => server.command(Command::Reset(address)).await,
        FromPage::Edit(edit) => ask(Ask::Edit(edit)),
        FromPage::Listen(name) => ask(Ask::Listen(AudioInput::device(&name))),
    }
    Some(())
}

/// Values go by their address, and modulated ones by `~` and their address.
fn state(Snapshot { view, health }: &Snapshot, status: &Status) -> Map<String, Value> {
    let short = |number: f64| json!(format!("{number:.6e}").parse().unwrap_or(number));
    let arg = |arg: &Arg| match arg {
        Arg::Number(number) => short(*number),
        Arg::Text(text) => json!(text),
        Arg::Color(color) => json!(color),
    };
    let values = view.values().filter(|(address, _)| !address.starts_with("/knob/"));
    let values = values.map(|(address, args)| (address.clone(), args.iter().map(arg).collect()));
    let moving = view
        .moving
        .iter()
        .map(|(target, value)| (format!("~{}", view.setlist().address(*target)), json!([short(*value)])));

    let (board, here) =
        (status.report(), |scene: SceneId| (scene.setlist == view.current.setlist).then_some(scene.scene));
    let heard = [InputKind::Sound, InputKind::Midi, InputKind::Osc].map(|kind| {
        board.last_input.get(&kind).map(|(at, text)| json!({ "text": text, "is_fresh": at.elapsed() < FRESH }))
    });
    let mapped = view.mapped.iter().map(|mapped| {
        json!({ "to": mapped.to, "control": mapped.control.to_string(), "is_learned": mapped.is_learned, "waits_at": mapped.waits_at })
    });
    let note = board.last_log_line.filter(|(at, ..)| at.elapsed() < NEWS);
    let others = [
        (
            "shares",
            json!(
                view.shares
                    .iter()
                    .filter_map(|(scene, share)| Some((here(*scene)?, short(*share))))
                    .collect::<Vec<_>>()
            ),
        ),
        ("waiting", json!(view.waiting.and_then(here))),
        ("learning", json!(view.learning)),
        ("mapped", mapped.collect()),
        ("spectrum", view.spectrum.iter().map(|bar| (bar * 100.0) as u8).collect()),
        ("health", json!(health)),
        ("errors", board.faults.into_values().collect()),
        ("notices", json!(board.notices)),
        ("heard", json!(heard)),
        ("note", json!(note.map(|(_, level, text)| json!({ "text": text, "is_bad": level <= log::Level::Warn })))),
    ];
    values.chain(moving).chain(others.map(|(key, value)| (key.to_owned(), value))).collect()
}
