//! OSCQuery: the tree over HTTP, and values and notices over a WebSocket.

mod tree;

use std::{collections::HashMap, net::SocketAddr, sync::Arc};

use axum::{
    Extension, Json,
    extract::{
        FromRequestParts, Request, State, WebSocketUpgrade,
        ws::{Message, WebSocket},
    },
    http::StatusCode,
    response::{IntoResponse, Response},
};
use rosc::{OscMessage, OscPacket, OscType};
use serde_json::{Value, json};

use super::{
    Server, Shared, Snapshot, announce, api,
    auth::{Visitor, attribute, wants_the_page},
    send,
};
use crate::control::osc;
use afterimage_core::{
    command::Command,
    rate_limited_log::RateLimitedLog,
    status::{InputKind, Status},
};

const ATTRIBUTES: [&str; 9] =
    ["FULL_PATH", "CONTENTS", "TYPE", "ACCESS", "VALUE", "RANGE", "DESCRIPTION", "UNIT", "CLIPMODE"];
const MAX_LISTENED: usize = 16384;
const LONGEST_ADDRESS: usize = 512;

pub async fn answer(
    State(server): Shared,
    Extension(visitor): Extension<Visitor>,
    request: Request,
) -> Result<Response, StatusCode> {
    if wants_the_page(&request) {
        return api::file("index.html");
    }
    let has_token = server.door.admits(&request);
    let (mut parts, _) = request.into_parts();
    if let Ok(upgrade) = WebSocketUpgrade::from_request_parts(&mut parts, &()).await {
        return Ok(server.upgrade(upgrade, move |server, socket| talk(server, socket, visitor, has_token)));
    }
    let (path, attribute) = (parts.uri.path().to_owned(), attribute(&parts.uri));
    if attribute == "HOST_INFO" {
        return Ok(Json(host_info(&server, visitor)).into_response());
    } else if !attribute.is_empty() && !ATTRIBUTES.contains(&attribute) {
        return Err(StatusCode::BAD_REQUEST);
    }
    let snapshot = api::fresh(if tree::needs_every_scene(&path) {
        &server.server_channels.wholes
    } else {
        &server.server_channels.snapshots
    })
    .await?;
    // A long setlist's tree would hold up the page.
    let node = tokio::task::spawn_blocking(move || tree::node(&snapshot.view, &path)).await;
    let node = node.ok().flatten().ok_or(StatusCode::NOT_FOUND)?;
    match (attribute, node.get(attribute)) {
        ("", _) => Ok(Json(node).into_response()),
        ("VALUE", _) if node["ACCESS"].as_u64().is_some_and(|access| access % 2 == 0) => Err(StatusCode::NO_CONTENT),
        (_, Some(value)) => Ok(Json(json!({ attribute: value })).into_response()),
        (_, None) => Ok(Json(json!({})).into_response()),
    }
}

/// Where OSC listens, if that would obey the visitor.
fn osc_for(server: &Server, visitor: Visitor) -> Option<SocketAddr> {
    server.osc.filter(|osc| visitor.reaches(*osc) && server.senders.may_play(visitor.from))
}

/// Says why a visitor without the token may not give `command`. It may do just what it could do over OSC.
fn judge(server: &Server, visitor: Visitor, command: &Command) -> Result<(), String> {
    server.senders.judge(visitor.from, command)?;
    osc_for(server, visitor).map(drop).ok_or_else(|| {
        format!(
            "{} may not play, since OSC is closed to it; open that with `--osc`, or give it the token",
            visitor.from
        )
    })
}

fn host_info(server: &Server, visitor: Visitor) -> Value {
    let extensions = ATTRIBUTES[3..].iter().chain(&["LISTEN", "PATH_CHANGED"]).map(|name| (*name, true));
    let mut info = json!({ "NAME": announce::name(), "EXTENSIONS": Value::from_iter(extensions) });
    if let Some(osc) = osc_for(server, visitor) {
        (info["OSC_PORT"], info["OSC_TRANSPORT"]) = (json!(osc.port()), json!("UDP"));
        // A client otherwise sends to the address at which it found this server.
        if !osc.ip().is_unspecified() && osc.ip() != visitor.to {
            info["OSC_IP"] = json!(osc.ip());
        }
    }
    info
}

async fn talk(server: Arc<Server>, mut socket: WebSocket, visitor: Visitor, has_token: bool) -> Option<()> {
    // Each address that is listened to, with what it was last sent.
    let mut listened: HashMap<String, Option<Vec<OscType>>> = HashMap::new();
    let (mut last, mut complaints) = (None::<Arc<Snapshot>>, RateLimitedLog::about("OSCQuery messages ignored"));
    loop {
        let whole = listened.keys().any(|address| tree::needs_every_scene(address));
        let snapshot = tokio::select! {
            snapshot = if whole { &server.server_channels.wholes } else { &server.server_channels.snapshots }.next() => snapshot?,
            message = socket.recv() => {
                match message?.ok()? {
                    Message::Text(text) => subscribe(&text, &mut listened).unwrap_or_else(|| complaints.add(&text)),
                    Message::Binary(packet) => {
                        let judge = |command: &Command| if has_token { Ok(()) } else { judge(&server, visitor, command) };
                        if let Some(bundle) = commands(&packet, judge, &server.status, &mut complaints) {
                            server.command(bundle).await;
                        }
                    }
                    _ => {}
                }
                continue;
            }
        };
        let view = &snapshot.view;
        let changed: &[&str] = match &last {
            Some(last) if !std::ptr::eq(last.view.setlist(), view.setlist()) => &["/"],
            Some(last) if last.view.focus != view.focus => &["/fx", "/knob", "/mod"],
            _ => &[],
        };
        for path in changed {
            // A node that has come or gone is a change of its parent.
            let is_in = |snapshot: &Snapshot| *path == "/" || tree::node(&snapshot.view, path).is_some();
            let path = match [is_in(last.as_ref()?), is_in(&snapshot)] {
                [false, false] => continue,
                [true, true] => path,
                _ => "/",
            };
            send(&mut socket, Message::text(json!({ "COMMAND": "PATH_CHANGED", "DATA": path }).to_string())).await?;
        }
        for (address, told) in &mut listened {
            let value = tree::Method::at(view, address)
                .map(|method| method.value(view))
                .filter(|value| *value != [OscType::Nil]);
            if let Some(args) = value.clone().filter(|_| *told != value) {
                let packet =
                    rosc::encoder::encode(&OscPacket::Message(OscMessage { addr: address.clone(), args })).ok()?;
                send(&mut socket, Message::binary(packet)).await?;
            }
            *told = value;
        }
        last = Some(snapshot);
    }
}

fn subscribe<T>(text: &str, listened: &mut HashMap<String, Option<T>>) -> Option<()> {
    let request: Value = serde_json::from_str(text).ok()?;
    let address = request["DATA"].as_str().filter(|address| address.len() <= LONGEST_ADDRESS)?;
    match request["COMMAND"].as_str()? {
        "LISTEN" if listened.len() < MAX_LISTENED => listened.insert(address.into(), None),
        "IGNORE" => listened.remove(address),
        _ => return None,
    };
    Some(())
}

/// Those of a packet's messages that pass `judge`, if any do. They act at once, whatever their time tags.
fn commands(
    packet: &[u8],
    judge: impl Fn(&Command) -> Result<(), String>,
    status: &Status,
    complaints: &mut RateLimitedLog,
) -> Option<Command> {
    let commands = osc::decode(packet, &mut |why| complaints.add(why)).into_iter().map(|(_, command)| command);
    let obeyed = commands.filter(|command| judge(command).map_err(|why| complaints.add(why)).is_ok());
    let obeyed: Vec<_> = obeyed.inspect(|command| status.note_input(InputKind::Osc, command)).collect();
    (!obeyed.is_empty()).then_some(Command::Bundle(obeyed))
}
