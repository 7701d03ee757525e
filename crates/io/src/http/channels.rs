//! What passes between the show and the server. The show makes a thing only while somebody waits for it.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
    time::Duration,
};

use axum::body::Bytes;
use crossbeam_channel::Sender;
use image::ImageFormat;
use tokio::sync::watch;

use afterimage_core::{
    command::Timed,
    config::AudioInput,
    engine::View,
    setlist::{Edit, SceneId},
    size::Size,
};

/// The newest of something. A slow reader misses some, and holds nobody up.
pub struct Latest<T>(watch::Sender<Option<Arc<T>>>);

pub struct ServerChannels {
    pub commands: Sender<Timed>,
    pub asks: Sender<Ask>,
    pub snapshots: Latest<Snapshot>,
    /// Those whose view is whole.
    pub wholes: Latest<Snapshot>,
    pub frames: Latest<Picture>,
    pub previews: Latest<Picture>,
    pub cues: Latest<Picture>,
    /// Each with a number that changes when it does. Every open page subscribes.
    pub thumbnails: watch::Sender<HashMap<SceneId, (u64, Arc<Picture>)>>,
}

/// What only the page can ask for.
pub enum Ask {
    Edit(Edit),
    Listen(AudioInput),
}

pub struct Snapshot {
    pub view: View,
    pub health: Health,
}

#[derive(Clone, Copy, serde::Serialize)]
pub struct Health {
    #[serde(skip)]
    pub canvas: Size,
    pub fps: f64,
    /// The mean and the longest time that a frame took, waiting for the GPU included, in the last half second.
    pub frame_ms: f64,
    pub worst_ms: f64,
    /// Ticks, since the start.
    pub dropped: u64,
    /// Frames of video that a decoder or an encoder was too late for, since the start.
    pub late_frames: u64,
    pub hears_sound: bool,
    /// Whether the flash guard has changed the picture in the last half second.
    pub guard_acts: bool,
    /// The share of its width and height that the governor leaves the canvas.
    pub scale: f64,
}

/// A picture that is encoded once, by the first who needs it.
pub struct Picture {
    encode: Box<dyn Fn() -> Option<Vec<u8>> + Send + Sync>,
    pub format: ImageFormat,
    file: OnceLock<Option<Bytes>>,
}

impl ServerChannels {
    pub fn new(commands: Sender<Timed>, asks: Sender<Ask>) -> Self {
        let (snapshots, wholes, frames, previews, cues, thumbnails) = Default::default();
        Self { commands, asks, snapshots, wholes, frames, previews, cues, thumbnails }
    }

    /// Each picture refers to the GPU device that drew it.
    pub fn drop_pictures(&self) {
        for latest in [&self.frames, &self.previews, &self.cues] {
            latest.0.send_replace(None);
        }
        self.thumbnails.send_modify(HashMap::clear);
    }
}

impl Picture {
    pub fn new(format: ImageFormat, encode: impl Fn() -> Option<Vec<u8>> + Send + Sync + 'static) -> Self {
        Self { encode: Box::new(encode), format, file: OnceLock::new() }
    }

    pub fn file(&self) -> Option<Bytes> {
        self.file.get_or_init(|| (self.encode)().map(Bytes::from)).clone()
    }
}

impl<T> Default for Latest<T> {
    fn default() -> Self {
        Self(watch::Sender::new(None))
    }
}

impl<T> Latest<T> {
    pub fn is_wanted(&self) -> bool {
        self.0.receiver_count() > 0
    }

    pub fn put(&self, value: T) {
        self.0.send_replace(Some(Arc::new(value)));
    }

    pub fn last(&self) -> Option<Arc<T>> {
        self.0.borrow().clone()
    }

    /// Waits for a new one.
    pub async fn next(&self) -> Option<Arc<T>> {
        self.0.subscribe().changed().await.ok()?;
        self.last()
    }

    pub async fn next_within(&self, patience: Duration) -> Option<Arc<T>> {
        tokio::time::timeout(patience, self.next()).await.ok()?
    }
}
