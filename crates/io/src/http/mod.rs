//! HTTP: the control page and OSCQuery. docs/page.md and docs/oscquery.md describe them.

mod announce;
mod api;
mod auth;
mod channels;
mod layout;
mod oscquery;
mod page_socket;

use std::{
    net::{SocketAddr, TcpListener},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

pub use announce::Announcement;
use anyhow::{Result, anyhow};
use auth::{Auth, Visitor};
use axum::{
    Extension, Router,
    extract::{
        WebSocketUpgrade,
        ws::{Message, WebSocket},
    },
    http::StatusCode,
    response::{IntoResponse, Response},
    routing::get,
};
pub use channels::{Ask, Health, Latest, Picture, ServerChannels, Snapshot};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::sync::Semaphore;

use afterimage_core::{
    command::Command,
    config::{Config, Senders},
    status::Status,
};

const MAX_CONNECTIONS: usize = 128;
const MAX_SOCKETS: usize = 32;
const LONGEST_HEAD: usize = 16 << 10;
const LONGEST_MESSAGE: usize = 64 << 10;
/// For a request's head to come, and for a message to be taken.
const PATIENCE: Duration = Duration::from_secs(10);
/// After this long a connection ends with its current request, and is cut if that does not end.
const LIFETIME: Duration = Duration::from_secs(60);

struct Server {
    server_channels: Arc<ServerChannels>,
    status: Status,
    door: Auth,
    senders: Senders,
    /// Where OSC arrives.
    osc: Option<SocketAddr>,
    shaders: Vec<PathBuf>,
    /// Each sound input's description and id.
    inputs: fn() -> Vec<[String; 2]>,
    sockets: Arc<Semaphore>,
}

type Shared = axum::extract::State<Arc<Server>>;

pub fn bind(address: SocketAddr) -> Result<TcpListener> {
    TcpListener::bind(address).map_err(|error| {
        anyhow!("cannot serve the page on {address} ({error}); choose another place with `--http 127.0.0.1:9011`, or none with `--http off`")
    })
}

/// Serves until the program ends, and says in the log where. The token is kept in `state`.
pub fn serve(
    listener: TcpListener,
    server_channels: Arc<ServerChannels>,
    config: &Config,
    osc: Option<SocketAddr>,
    state: &Path,
    inputs: fn() -> Vec<[String; 2]>,
    status: Status,
) -> Result<Announcement> {
    let address = listener.local_addr()?;
    let door = Auth::new(address, state)?;
    let announcement = Announcement::make(address, osc, door.token());
    let (senders, shaders, sockets) =
        (config.osc_senders.clone(), config.shaders.clone(), Arc::new(Semaphore::new(MAX_SOCKETS)));
    let server = Arc::new(Server { server_channels, status, door, senders, osc, shaders, inputs, sockets });
    let router = Router::new()
        .nest("/api", api::routes())
        .fallback(get(oscquery::answer))
        .layer(axum::middleware::from_fn_with_state(server.clone(), auth::guard))
        .with_state(server);

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(8).build()?;
    listener.set_nonblocking(true)?;
    let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
    std::thread::spawn(move || runtime.block_on(accept(listener, router)));
    Ok(announcement)
}

async fn accept(mut listener: tokio::net::TcpListener, router: Router) {
    let room = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(place) = room.clone().acquire_owned().await {
        let (stream, peer) = axum::serve::Listener::accept(&mut listener).await;
        let Ok(own) = stream.set_nodelay(true).and_then(|()| stream.local_addr()) else { continue };
        let visitor = Visitor { from: peer.ip().to_canonical(), to: own.ip().to_canonical() };
        let service = TowerToHyperService::new(router.clone().layer(Extension(visitor)));
        tokio::spawn(async move {
            let mut http = hyper::server::conn::http1::Builder::new();
            http.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(LONGEST_HEAD);
            let mut connection = std::pin::pin!(http.serve_connection(TokioIo::new(stream), service).with_upgrades());
            if tokio::time::timeout(LIFETIME, &mut connection).await.is_err() {
                connection.as_mut().graceful_shutdown();
                drop(tokio::time::timeout(PATIENCE, connection).await);
            }
            drop(place);
        });
    }
}

impl Server {
    fn upgrade<Talk: Future<Output = Option<()>> + Send>(
        self: Arc<Self>,
        upgrade: WebSocketUpgrade,
        talk: impl FnOnce(Arc<Self>, WebSocket) -> Talk + Send + 'static,
    ) -> Response {
        let Ok(place) = self.sockets.clone().try_acquire_owned() else {
            return (StatusCode::SERVICE_UNAVAILABLE, format!("{MAX_SOCKETS} WebSockets are open already\n"))
                .into_response();
        };
        upgrade.max_message_size(LONGEST_MESSAGE).max_frame_size(LONGEST_MESSAGE).on_upgrade(async move |socket| {
            talk(self, socket).await;
            drop(place);
        })
    }

    /// When the show is behind, this waits, and so does the sender.
    async fn command(&self, command: Command) {
        let mut timed = (std::time::Instant::now(), command);
        while let Err(crossbeam_channel::TrySendError::Full(back)) = self.server_channels.commands.try_send(timed) {
            timed = back;
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
    }
}

/// Nothing if the other end is gone, or has stopped reading.
async fn send(socket: &mut WebSocket, message: Message) -> Option<()> {
    tokio::time::timeout(PATIENCE, socket.send(message)).await.ok()?.ok()
}
