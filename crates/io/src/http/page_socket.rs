//! The page's WebSocket: sends the changes to the show's state, and forwards the page's messages to the show.

use std::{sync::Arc, time::Duration};

use axum::extract::ws::{Message, WebSocket};
use serde_json::{Map, Value};

use super::{
    aligning::alignment_info,
    channels::{Latest, PageRequest, ServerChannels, Snapshot},
    layout::{layout, reached_address, unsaved},
    messages::{self, InputActivity, LogLine, MappingInfo, PageMessage, PageState},
    rig_messages::ConnectionInfo,
    server::{Server, send},
};
use afterimage_core::{
    command::{Arg, Command},
    config::AudioInput,
    setlist::SceneId,
    status::{InputKind, StatusReport},
};

/// How long an input's indicator stays lit after a message.
const INPUT_FRESH_FOR: Duration = Duration::from_millis(600);
const LOG_LINE_SHOWN_FOR: Duration = Duration::from_secs(4);

/// Serves one page until it disconnects or sends an invalid message.
pub async fn session(server: Arc<Server>, mut socket: WebSocket) -> Option<()> {
    let thumbnails = server.channels.thumbnails.subscribe();
    let mut previous = None::<Arc<Snapshot>>;
    let mut sent = Map::new();
    let mut alignment_version = None;
    let mut snapshots = &server.channels.snapshots;
    loop {
        let snapshot = tokio::select! {
            snapshot = snapshots.next() => snapshot?,
            message = socket.recv() => {
                if let Message::Text(text) = message?.ok()? {
                    forward(&server.channels, serde_json::from_str(&text).ok()?, &mut snapshots).await?;
                }
                continue;
            }
        };
        let report = server.status.report();
        let mut state = show_state(&snapshot, &report, &server.run, |scene| Some(thumbnails.borrow().get(&scene)?.0));
        if previous.is_none_or(|previous| !previous.view.has_same_layout(&snapshot.view)) {
            state.layout = Some(layout(&snapshot, &server.folders_in(&snapshot)));
        }
        let alignment = server.channels.alignment.view();
        if alignment_version.replace(alignment.version) != Some(alignment.version) {
            state.alignment = Some(alignment_info(alignment, snapshot.health.canvas));
        }
        let Ok(Value::Object(state)) = serde_json::to_value(state) else { return None };
        send(&mut socket, Message::text(changes(&mut sent, state).to_string())).await?;
        previous = Some(snapshot);
    }
}

/// `None` if a value is not a valid list of arguments. `snapshots` is the channel that the page's state comes from.
async fn forward<'a>(
    channels: &'a ServerChannels,
    message: PageMessage,
    snapshots: &mut &'a Latest<Snapshot>,
) -> Option<()> {
    match message {
        PageMessage::Set(sets) => {
            let set = |(address, values)| Some(Command::Set { address, args: Arg::from_json(values)? });
            channels.send_command(Command::Bundle(sets.into_iter().map(set).collect::<Option<_>>()?)).await;
        }
        PageMessage::Reset(address) => channels.send_command(Command::Reset(address)).await,
        PageMessage::Remember(addresses) => channels.send_command(Command::Remember(addresses)).await,
        PageMessage::Prepare(true) => *snapshots = &channels.cue_snapshots,
        PageMessage::Prepare(false) => *snapshots = &channels.snapshots,
        PageMessage::Listen(name) => channels.send_request(PageRequest::SelectAudioInput(AudioInput::device(&name))),
    }
    Some(())
}

/// Returns the keys in which `state` differs from what was `sent`, and updates that.
fn changes(sent: &mut Map<String, Value>, state: Map<String, Value>) -> Value {
    // These are absent when they are unchanged, which must not count as their removal.
    sent.remove("layout");
    sent.remove("alignment");
    let removed = sent.keys().filter(|key| !state.contains_key(*key)).map(|key| (key, &Value::Null));
    let changed = state.iter().filter(|(key, value)| sent.get(*key) != Some(value));
    let changes = changed.chain(removed).map(|(key, value)| (key, value.clone())).collect();
    *sent = state;
    changes
}

/// Rounds to seven significant digits, which keeps messages short.
fn rounded(number: f64) -> f64 {
    format!("{number:.6e}").parse().unwrap_or(number)
}

fn page_arg(arg: &Arg) -> messages::Arg<'_> {
    match arg {
        Arg::Number(number) => messages::Arg::Number(rounded(*number)),
        Arg::Text(text) => messages::Arg::Text(text),
        Arg::Color(color) => messages::Arg::Color(*color),
    }
}

/// The state without its layout and the alignment.
fn show_state<'a>(
    snapshot @ Snapshot { view, health, edits }: &'a Snapshot,
    report: &'a StatusReport,
    run: &'a str,
    thumbnail_version: impl Fn(SceneId) -> Option<u64>,
) -> PageState<'a> {
    let values = view.values().filter(|(address, _)| !address.starts_with("/knob/"));
    let values = values.map(|(address, args)| (address.clone(), args.iter().map(page_arg).collect()));
    let modulated = view.modulated.iter().filter_map(|(target, value)| {
        Some((format!("~{}", reached_address(view, *target)?), vec![messages::Arg::Number(rounded(*value))]))
    });
    let index = |scene: SceneId| (scene.setlist == view.current.setlist).then_some(scene.scene);
    let scenes = (0..view.setlist().scenes.len()).map(|scene| SceneId { scene, ..view.current });
    let mappings = view.mapped.iter().map(|mapping| MappingInfo {
        to: &mapping.to,
        control: mapping.control.clone(),
        is_learned: mapping.is_learned,
        waits_at: mapping.waits_at,
    });
    let activity = |kind| {
        let (at, text) = report.last_input.get(&kind)?;
        Some(InputActivity { text, is_fresh: at.elapsed() < INPUT_FRESH_FOR })
    };
    let connections = report.connections.iter().map(|connection| ConnectionInfo {
        kind: connection.kind,
        name: &connection.name,
        description: &connection.description,
        count: connection.count,
        dropped: connection.dropped,
        is_fresh: connection.last_active.is_some_and(|at| at.elapsed() < INPUT_FRESH_FOR),
    });
    let log = report.log.iter().filter(|line| line.at.elapsed() < LOG_LINE_SHOWN_FOR);
    PageState {
        values: values.chain(modulated).collect(),
        layout: None,
        alignment: None,
        connections: connections.collect(),
        shares: view.shares.iter().filter_map(|(scene, share)| Some((index(*scene)?, rounded(*share)))).collect(),
        showing: index(view.showing()),
        is_preparing: view.is_of_cue,
        waiting: view.waiting.and_then(index),
        waiting_setlist: view.waiting.filter(|scene| index(*scene).is_none()).map(|scene| scene.setlist.0),
        upcoming: view.upcoming.and_then(index),
        snapshots: &view.snapshots,
        waiting_snapshot: view.waiting_snapshot,
        gestures: &view.gestures,
        is_recording_gesture: view.is_recording_gesture,
        thumbnails: scenes.map(thumbnail_version).collect(),
        learning: view.learning.as_deref(),
        mapped: mappings.collect(),
        spectrum: view.spectrum.iter().map(|bar| (bar * 100.0) as u8).collect(),
        hits: &view.hits,
        bar_source: view.bar_source,
        health: *health,
        errors: report.errors().collect(),
        notices: &report.notices,
        heard: [InputKind::Sound, InputKind::Midi, InputKind::Osc].map(activity),
        log: log
            .map(|line| LogLine { id: line.number, text: &line.text, is_bad: line.level <= log::Level::Warn })
            .collect(),
        run,
        version: edits.version,
        undo: edits.undo.as_deref(),
        redo: edits.redo.as_deref(),
        unsaved: unsaved(snapshot),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_changes_are_sent_and_a_removed_key_is_null_once() {
        let mut sent = Map::new();
        let mut send = |state: Value| changes(&mut sent, serde_json::from_value(state).unwrap());
        let first = json!({ "/a": [1], "/b": [2], "/c": [3], "layout": {} });
        assert_eq!(send(first.clone()), first);
        assert_eq!(send(json!({ "/a": [1], "/b": [5] })), json!({ "/b": [5], "/c": null }));
        for _ in 0..2 {
            assert_eq!(send(json!({ "/a": [1], "/b": [5], "layout": {} })), json!({ "layout": {} }));
        }
    }
}
