//! The state that all request handlers share, and the limits on WebSockets.

use std::{sync::Arc, time::Duration};

use axum::{
    extract::ws::{Message, WebSocket, WebSocketUpgrade},
    http::StatusCode,
    response::{IntoResponse, Response},
};
use tokio::sync::Semaphore;

use super::{auth::Auth, channels::ServerChannels};
use afterimage_core::status::Status;

/// How long a client may take to send a request's headers, or to accept a WebSocket message.
pub const IO_TIMEOUT: Duration = Duration::from_secs(10);
pub const MAX_SOCKETS: usize = 32;
const MAX_MESSAGE_BYTES: usize = 64 << 10;

pub struct Server {
    pub channels: Arc<ServerChannels>,
    pub status: Status,
    pub auth: Arc<Auth>,
    pub socket_slots: Arc<Semaphore>,
}

/// The extractor through which a handler gets the [`Server`].
pub type ServerState = axum::extract::State<Arc<Server>>;

impl Server {
    /// Accepts a WebSocket and runs `session` on it, or replies 503 if too many are open. The socket closes when
    /// `session` returns, which it does with `None` so that it can use `?`.
    pub fn accept_socket<Session: Future<Output = Option<()>> + Send>(
        self: Arc<Self>,
        upgrade: WebSocketUpgrade,
        session: impl FnOnce(Arc<Self>, WebSocket) -> Session + Send + 'static,
    ) -> Response {
        let Ok(slot) = self.socket_slots.clone().try_acquire_owned() else {
            return (StatusCode::SERVICE_UNAVAILABLE, format!("{MAX_SOCKETS} WebSockets are open already\n"))
                .into_response();
        };
        upgrade.max_message_size(MAX_MESSAGE_BYTES).max_frame_size(MAX_MESSAGE_BYTES).on_upgrade(async move |socket| {
            session(self, socket).await;
            drop(slot);
        })
    }
}

/// Sends a message. `None` if the client is gone or has stopped reading.
pub async fn send(socket: &mut WebSocket, message: Message) -> Option<()> {
    tokio::time::timeout(IO_TIMEOUT, socket.send(message)).await.ok()?.ok()
}
