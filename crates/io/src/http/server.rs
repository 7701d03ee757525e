//! The state that all request handlers share, and the limits on WebSockets.

use std::{path::PathBuf, sync::Arc, time::Duration};

use axum::{
    extract::ws::{Message, WebSocket, WebSocketUpgrade},
    http::StatusCode,
    response::{IntoResponse, Response},
};
use tokio::sync::{RwLock, RwLockReadGuard, Semaphore};

use super::{
    auth::Auth,
    channels::{ServerChannels, Snapshot},
};
use afterimage_core::{folders::ShowFolders, status::Status};

/// How long a client may take to send a request's headers, or to accept a WebSocket message.
pub const IO_TIMEOUT: Duration = Duration::from_secs(10);
pub const MAX_SOCKETS: usize = 32;
const MAX_MESSAGE_BYTES: usize = 64 << 10;

pub struct Server {
    pub channels: Arc<ServerChannels>,
    pub status: Status,
    pub auth: Arc<Auth>,
    pub socket_slots: Arc<Semaphore>,
    pub state_folder: PathBuf,
    /// Differs in each run of the program.
    pub run: String,
}

/// Lets a request outlast its connection's lifetime. Such a request must limit its own time.
#[derive(Clone, Default)]
pub struct LongRequests(Arc<RwLock<()>>);

impl LongRequests {
    /// The connection is not cut until the result is dropped.
    pub async fn keep_open(&self) -> RwLockReadGuard<'_, ()> {
        self.0.read().await
    }

    pub async fn have_ended(&self) {
        drop(self.0.write().await);
    }
}

/// The extractor through which a handler gets the [`Server`].
pub type ServerState = axum::extract::State<Arc<Server>>;

impl Server {
    /// The folders of the setlist that plays. `None` before the show has started.
    pub async fn folders(&self) -> Option<ShowFolders> {
        Some(self.folders_in(&*self.channels.snapshots.next_or_last().await?))
    }

    pub fn folders_in(&self, snapshot: &Snapshot) -> ShowFolders {
        ShowFolders::new(snapshot.view.setlist(), &snapshot.edits.config, &self.state_folder)
    }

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
