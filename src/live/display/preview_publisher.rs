//! Makes what the control page and OSCQuery are waiting for: snapshots of the engine, live pictures and thumbnails.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use image::ImageFormat;

use super::thumbnails::Thumbnails;
use crate::{
    player::Player,
    previews::{PICTURE_INTERVAL, Purpose, Subject},
};
use afterimage_core::setlist::SceneId;
use afterimage_gpu::{Capture, CaptureFormat, CaptureRequest};
use afterimage_io::http::{EditStatus, Health, Latest, LazyImage, ServerChannels, Snapshot};

pub const SNAPSHOT_INTERVAL: Duration = Duration::from_millis(45);
/// A page asks for one picture after another, with gaps between. What it watches keeps playing through them.
const WATCH_TIMEOUT: Duration = Duration::from_secs(2);

type PictureChannel = fn(&ServerChannels) -> &Latest<LazyImage>;

/// The live pictures of previews.
const PREVIEWS: [(Purpose, PictureChannel); 3] = [
    (Purpose::Cue, |server| &server.cue_previews),
    (Purpose::Variations, |server| &server.variations),
    (Purpose::CueVariations, |server| &server.cue_variations),
];

pub struct PreviewPublisher {
    server: Arc<ServerChannels>,
    pub thumbnails: Thumbnails,
    throttles: Throttles,
}

/// One for each `Latest` channel of the server.
#[derive(Default)]
struct Throttles {
    snapshot: Throttle,
    full_snapshot: Throttle,
    cue_snapshot: Throttle,
    frame: Throttle,
    picture: Throttle,
    previews: [Throttle; PREVIEWS.len()],
}

#[derive(Default)]
struct Throttle {
    last_served: Option<Instant>,
    last_wanted: Option<Instant>,
}

impl Throttle {
    /// Returns true, and starts the next interval, if a reader is waiting and the last interval is over.
    fn take_turn<T>(&mut self, channel: &Latest<T>, interval: Duration) -> bool {
        let is_due = channel.is_wanted() && self.last_served.is_none_or(|last| last.elapsed() >= interval);
        if is_due {
            self.last_served = Some(Instant::now());
        }
        is_due
    }

    /// Whether a reader is waiting, or was a moment ago.
    fn is_watched<T>(&mut self, channel: &Latest<T>) -> bool {
        if channel.is_wanted() {
            self.last_wanted = Some(Instant::now());
        }
        self.last_wanted.is_some_and(|at| at.elapsed() < WATCH_TIMEOUT)
    }
}

/// Returns what puts a capture into a channel. The server encodes it, off the performance thread.
fn sender(
    server: &Arc<ServerChannels>,
    channel: PictureChannel,
    format: ImageFormat,
) -> impl FnOnce(Capture) + Send + use<> {
    let server = server.clone();
    move |capture| channel(&server).put(LazyImage::new(format, move || capture.encoded(format).ok()))
}

impl PreviewPublisher {
    pub fn new(server: Arc<ServerChannels>) -> Self {
        Self { thumbnails: Thumbnails::new(server.clone()), server, throttles: Throttles::default() }
    }

    /// Has the player preview what pages watch, and a scene that lacks its thumbnail.
    fn choose_previews(&mut self, player: &mut Player) {
        let Self { server, throttles, .. } = self;
        let (engine, is_preparing) = (&player.engine, throttles.cue_snapshot.is_watched(&server.cue_snapshots));
        let watched = PREVIEWS.iter().zip(&mut throttles.previews).filter_map(|(&(purpose, channel), throttle)| {
            let scene = if purpose == Purpose::Variations { Some(engine.addressed_scene()) } else { engine.cued() };
            let subject = |scene| Subject { purpose, scene, is_large: purpose == Purpose::Cue && is_preparing };
            throttle.is_watched(channel(server)).then_some(scene?).map(subject)
        });
        let mut wanted: Vec<_> = watched.collect();
        let thumbnail = self.next_thumbnail(player);
        wanted.extend(thumbnail.map(|scene| Subject { purpose: Purpose::Thumbnail, scene, is_large: false }));
        player.set_previews(&wanted);
    }

    /// A compiled scene of the current setlist that needs a thumbnail, while a page is open.
    fn next_thumbnail(&self, player: &Player) -> Option<SceneId> {
        let setlist = player.engine.scene().setlist;
        let is_page_open = self.server.thumbnails.receiver_count() > 0;
        let count = if is_page_open { player.engine.library().setlists[setlist].scenes.len() } else { 0 };
        let mut needed = (0..count).map(|scene| setlist.scene(scene)).filter(|scene| self.thumbnails.is_needed(*scene));
        needed.find(|scene| {
            player.scenes().request(*scene);
            player.scenes().is_ready(*scene)
        })
    }

    /// Requests the pictures that are due. Call it before the frame is drawn.
    pub fn request_captures(&mut self, player: &mut Player) {
        let Self { server, throttles, thumbnails } = self;
        let [picture_interval, interval] = player.previews.picture_intervals(player.gpu());
        let request =
            |format, encoding, channel| CaptureRequest { format, done: Box::new(sender(server, channel, encoding)) };
        if throttles.frame.take_turn(&server.frames, PICTURE_INTERVAL) {
            player.request_capture(request(CaptureFormat::Full, ImageFormat::Png, |server| &server.frames));
        }
        if throttles.picture.take_turn(&server.previews, picture_interval) {
            player.request_capture(request(CaptureFormat::Preview, ImageFormat::Jpeg, |server| &server.previews));
        }
        for (&(purpose, channel), throttle) in PREVIEWS.iter().zip(&mut throttles.previews) {
            if player.previews.new_picture(purpose).is_some() && throttle.take_turn(channel(server), interval) {
                player.previews.capture(purpose, sender(server, channel, ImageFormat::Jpeg));
            }
        }
        if let Some(scene) = player.previews.new_picture(Purpose::Thumbnail) {
            player.previews.capture(Purpose::Thumbnail, thumbnails.expect(scene));
        }
        thumbnails.publish();
    }

    /// Publishes the snapshots that are due. The previews follow first, so that no picture of an earlier cue or scene
    /// comes after a snapshot.
    pub fn publish_snapshots(&mut self, player: &mut Player, health: Health, edits: &Arc<EditStatus>) {
        self.choose_previews(player);
        let (Self { server, throttles, .. }, engine) = (self, &mut player.engine);
        let snapshot = |view| Snapshot { view, health, edits: edits.clone() };
        if throttles.snapshot.take_turn(&server.snapshots, SNAPSHOT_INTERVAL) {
            server.snapshots.put(snapshot(engine.view(false)));
        }
        if throttles.full_snapshot.take_turn(&server.full_snapshots, SNAPSHOT_INTERVAL) {
            server.full_snapshots.put(snapshot(engine.view(true)));
        }
        if throttles.cue_snapshot.take_turn(&server.cue_snapshots, SNAPSHOT_INTERVAL) {
            server.cue_snapshots.put(snapshot(engine.cue_view()));
        }
    }
}
