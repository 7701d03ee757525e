//! OSCQuery: the address tree over HTTP, and subscriptions and OSC packets over a WebSocket.

mod tree;

use std::{collections::HashMap, sync::Arc};

use axum::{
    Extension, Json,
    extract::{
        FromRequestParts, Request, State, WebSocketUpgrade,
        ws::{Message, WebSocket},
    },
    http::{StatusCode, Uri},
    response::{IntoResponse, Response},
};
use rosc::OscType;
use serde_json::{Value, json};

use super::{
    announce, api,
    auth::{Auth, Client, is_page_request},
    channels::{Latest, Snapshot},
    server::{Server, ServerState, send},
};
use crate::control::osc;
use afterimage_core::{command::Command, rate_limited_log::RateLimitedLog, status::InputKind};

/// What a query may ask for. OSCQuery requires the first three, and the rest are extensions.
const ATTRIBUTES: [&str; 9] =
    ["FULL_PATH", "CONTENTS", "TYPE", "ACCESS", "VALUE", "RANGE", "DESCRIPTION", "UNIT", "CLIPMODE"];
const MAX_SUBSCRIPTIONS: usize = 16384;
const MAX_ADDRESS_BYTES: usize = 512;

/// The addresses that a client listens to, each with the value that it was last sent.
type Subscriptions = HashMap<String, Option<Vec<OscType>>>;

/// Handles every path outside `/api`. That includes the page itself, which shares `/` with OSCQuery's root node.
pub async fn respond(
    State(server): ServerState,
    Extension(client): Extension<Client>,
    request: Request,
) -> Result<Response, StatusCode> {
    if is_page_request(&request) {
        return api::page_file("index.html");
    }
    let has_token = server.auth.has_full_access(&request);
    let (mut parts, _) = request.into_parts();
    if let Ok(upgrade) = WebSocketUpgrade::from_request_parts(&mut parts, &()).await {
        return Ok(server.accept_socket(upgrade, move |server, socket| session(server, socket, client, has_token)));
    }
    let path = parts.uri.path().to_owned();
    let attribute = queried_attribute(&parts.uri);
    if attribute == "HOST_INFO" {
        return Ok(Json(host_info(&server.auth, client)).into_response());
    } else if !attribute.is_empty() && !ATTRIBUTES.contains(&attribute) {
        return Err(StatusCode::BAD_REQUEST);
    }
    let snapshot = snapshots_for(&server, [&path]).next_or_last().await.ok_or(StatusCode::SERVICE_UNAVAILABLE)?;
    // Building a long setlist's tree on the server's one thread would stall the page.
    let node = tokio::task::spawn_blocking(move || tree::node(&snapshot.view, &path)).await;
    let node = node.ok().flatten().ok_or(StatusCode::NOT_FOUND)?;
    let is_unreadable = node["ACCESS"].as_u64().is_some_and(|access| access & tree::READ == 0);
    match (attribute, node.get(attribute)) {
        ("", _) => Ok(Json(node).into_response()),
        ("VALUE", _) if is_unreadable => Err(StatusCode::NO_CONTENT),
        (_, Some(value)) => Ok(Json(json!({ attribute: value })).into_response()),
        (_, None) => Ok(Json(json!({})).into_response()),
    }
}

/// The attribute in a query such as `?VALUE&token=…`, or an empty string if there is none.
fn queried_attribute(uri: &Uri) -> &str {
    let mut parts = uri.query().unwrap_or_default().split('&');
    parts.find(|part| !part.starts_with("token=")).unwrap_or_default().trim_end_matches('=')
}

/// The cheapest snapshots that have the values under all these paths.
fn snapshots_for<'a, 'b>(server: &'a Server, paths: impl IntoIterator<Item = &'b String>) -> &'a Latest<Snapshot> {
    let needs_every_scene = paths.into_iter().any(|path| tree::needs_every_scene(path));
    if needs_every_scene { &server.channels.full_snapshots } else { &server.channels.snapshots }
}

fn host_info(auth: &Auth, client: Client) -> Value {
    let extensions = ATTRIBUTES[3..].iter().chain(&["LISTEN", "PATH_CHANGED"]).map(|name| (*name, true));
    let mut info = json!({ "NAME": announce::service_name(), "EXTENSIONS": Value::from_iter(extensions) });
    if let Some(osc) = auth.osc_address_for(client) {
        info["OSC_PORT"] = json!(osc.port());
        info["OSC_TRANSPORT"] = json!("UDP");
        // Without `OSC_IP`, a client sends to the address at which it found this server.
        if !osc.ip().is_unspecified() && osc.ip() != client.server_ip {
            info["OSC_IP"] = json!(osc.ip());
        }
    }
    info
}

/// Runs one WebSocket: takes subscriptions and OSC packets, and sends changed paths and values.
async fn session(server: Arc<Server>, mut socket: WebSocket, client: Client, has_token: bool) -> Option<()> {
    let mut subscriptions = Subscriptions::new();
    let mut ignored = RateLimitedLog::about("OSCQuery messages ignored");
    let mut previous = None::<Arc<Snapshot>>;
    loop {
        let snapshots = snapshots_for(&server, subscriptions.keys());
        let snapshot = tokio::select! {
            snapshot = snapshots.next() => snapshot?,
            message = socket.recv() => {
                match message?.ok()? {
                    Message::Text(text) => subscribe(&text, &mut subscriptions).unwrap_or_else(|| ignored.add(&text)),
                    Message::Binary(packet) => forward_osc(&packet, &server, client, has_token, &mut ignored).await,
                    _ => {}
                }
                continue;
            }
        };
        let view = &snapshot.view;
        for path in previous.map(|previous| tree::changed_paths(&previous.view, view)).unwrap_or_default() {
            send(&mut socket, Message::text(json!({ "COMMAND": "PATH_CHANGED", "DATA": path }).to_string())).await?;
        }
        for (address, sent) in &mut subscriptions {
            let value = tree::Method::at(view, address).map(|method| method.value(view));
            let value = value.filter(|value| *value != [OscType::Nil]);
            if let Some(args) = value.clone().filter(|_| *sent != value) {
                send(&mut socket, Message::binary(osc::encode(address, args)?)).await?;
            }
            *sent = value;
        }
        previous = Some(snapshot);
    }
}

/// Applies a `LISTEN` or `IGNORE` command. `None` if the text is neither, or exceeds a limit.
fn subscribe(text: &str, subscriptions: &mut Subscriptions) -> Option<()> {
    let request: Value = serde_json::from_str(text).ok()?;
    let address = request["DATA"].as_str().filter(|address| address.len() <= MAX_ADDRESS_BYTES)?;
    match request["COMMAND"].as_str()? {
        "LISTEN" if subscriptions.len() < MAX_SUBSCRIPTIONS => subscriptions.insert(address.into(), None),
        "IGNORE" => subscriptions.remove(address),
        _ => return None,
    };
    Some(())
}

/// Sends the show those of a packet's messages that the client may send. They act at once, whatever their time tags.
async fn forward_osc(packet: &[u8], server: &Server, client: Client, has_token: bool, ignored: &mut RateLimitedLog) {
    let mut allowed = Vec::new();
    for (_, command) in osc::decode(packet, &mut |error| ignored.add(error)) {
        if !has_token && let Err(error) = server.auth.check_command(client, &command) {
            ignored.add(error);
        } else {
            server.status.note_input(InputKind::Osc, &command);
            allowed.push(command);
        }
    }
    if !allowed.is_empty() {
        server.channels.send_command(Command::Bundle(allowed)).await;
    }
}
