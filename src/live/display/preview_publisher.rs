//! Makes what the control page and OSCQuery are waiting for: snapshots of the engine, previews and thumbnails.

use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

use image::ImageFormat;

use crate::player::Player;
use afterimage_core::{
    engine::{Engine, ScenePreview},
    plan::Plan,
    setlist::SceneId,
};
use afterimage_gpu::{Capture, CaptureFormat, CaptureRequest};
use afterimage_io::http::{Health, Latest, LazyImage, ServerChannels, Snapshot};

pub const SNAPSHOT_INTERVAL: Duration = Duration::from_millis(45);
pub const PREVIEW_INTERVAL: Duration = Duration::from_millis(95);
/// A page asks for one picture after another, with gaps between. The cued scene's preview keeps playing through them.
const CUE_PREVIEW_TIMEOUT: Duration = Duration::from_secs(1);
/// A thumbnail shows its scene at this age, in seconds.
const THUMBNAIL_AGE: f64 = 3.0;
/// How many times faster than the show a scene plays for its thumbnail.
const THUMBNAIL_SPEED: f64 = 3.0;

/// A scene that is drawn alone, and for how many seconds it has been.
type AgedScene = Option<(SceneId, f64)>;

pub struct PreviewPublisher {
    server: Arc<ServerChannels>,
    /// The scenes whose thumbnails have been requested.
    has_thumbnail: HashSet<SceneId>,
    /// Rises with each thumbnail, so that the page notices a new one.
    thumbnail_version: u64,
    on_main_canvas: AgedScene,
    on_preview_canvas: AgedScene,
    cue_last_wanted: Option<Instant>,
    throttles: Throttles,
}

/// One for each `Latest` channel of the server.
#[derive(Default)]
struct Throttles {
    snapshot: Throttle,
    full_snapshot: Throttle,
    frame: Throttle,
    preview: Throttle,
    cue: Throttle,
}

/// When a channel was last served.
#[derive(Default)]
struct Throttle(Option<Instant>);

impl Throttle {
    /// Returns true, and starts the next interval, if a reader is waiting and the last interval is over.
    fn take_turn<T>(&mut self, channel: &Latest<T>, interval: Duration) -> bool {
        let is_due = channel.is_wanted() && self.0.is_none_or(|last| last.elapsed() >= interval);
        if is_due {
            self.0 = Some(Instant::now());
        }
        is_due
    }
}

/// The server encodes the picture, off the performance thread.
fn to_picture(capture: Capture, format: ImageFormat) -> LazyImage {
    LazyImage::new(format, move || capture.encoded(format).ok())
}

impl PreviewPublisher {
    pub fn new(server: Arc<ServerChannels>) -> Self {
        Self {
            server,
            has_thumbnail: HashSet::new(),
            thumbnail_version: 0,
            on_main_canvas: None,
            on_preview_canvas: None,
            cue_last_wanted: None,
            throttles: Throttles::default(),
        }
    }

    fn is_page_open(&self) -> bool {
        self.server.thumbnails.receiver_count() > 0
    }

    /// The cued scene while a page watches it, or else a scene that lacks its thumbnail.
    pub fn scene_to_preview(&mut self, player: &Player) -> Option<ScenePreview> {
        if self.server.cue_previews.is_wanted() {
            self.cue_last_wanted = Some(Instant::now());
        }
        let (engine, canvas) = (&player.engine, player.preview_canvas());
        let can_preview = |scene: &SceneId| {
            player.scenes().request(*scene);
            !engine.plays(*scene) && player.scenes().is_ready(*scene)
        };
        let is_cue_watched = self.cue_last_wanted.is_some_and(|at| at.elapsed() < CUE_PREVIEW_TIMEOUT);
        if let Some(scene) = engine.cued().filter(|cue| is_cue_watched && can_preview(cue)) {
            return Some(ScenePreview { scene, canvas, speed: 1.0 });
        }
        let setlist = engine.scene().setlist;
        let count = if self.is_page_open() { engine.library().setlists[setlist].scenes.len() } else { 0 };
        let scenes = (0..count).map(|scene| SceneId { setlist, scene });
        let scene = scenes.filter(|scene| !self.has_thumbnail.contains(scene)).find(can_preview)?;
        Some(ScenePreview { scene, canvas, speed: THUMBNAIL_SPEED })
    }

    /// Ages the scenes on both canvases. A fade, a clear, a dim picture or the test pattern starts an age over.
    pub fn note_tick(&mut self, plan: &Plan) {
        let aged = |before: AgedScene, plan: &Plan| {
            let [only] = &plan.active_scenes[..] else { return None };
            let age =
                before.filter(|(scene, _)| *scene == only.active.scene && !plan.clear).map_or(0.0, |(_, age)| age);
            (plan.brightness > 0.5 && !plan.test_pattern).then_some((only.active.scene, age + f64::from(plan.dt)))
        };
        self.on_main_canvas = aged(self.on_main_canvas, plan);
        self.on_preview_canvas = plan.preview.as_ref().and_then(|preview| aged(self.on_preview_canvas, preview));
    }

    /// Makes new thumbnails of the outdated scenes, and starts every age over.
    pub fn redo_thumbnails(&mut self, is_outdated: impl Fn(&SceneId) -> bool) {
        self.has_thumbnail.retain(|scene| !is_outdated(scene));
        (self.on_main_canvas, self.on_preview_canvas) = (None, None);
    }

    /// Requests the pictures that are due. Call it before the frame is drawn.
    pub fn request_captures(&mut self, player: &mut Player) {
        let Self { server, throttles, .. } = self;
        let request = |format, encoding, channel: fn(&ServerChannels) -> &Latest<LazyImage>| {
            let server = server.clone();
            let done = Box::new(move |capture| channel(&server).put(to_picture(capture, encoding)));
            CaptureRequest { format, done }
        };
        if throttles.frame.take_turn(&server.frames, PREVIEW_INTERVAL) {
            player.request_capture(request(CaptureFormat::Full, ImageFormat::Png, |server| &server.frames));
        }
        if throttles.preview.take_turn(&server.previews, PREVIEW_INTERVAL) {
            player.request_capture(request(CaptureFormat::Preview, ImageFormat::Jpeg, |server| &server.previews));
        }
        if self.on_preview_canvas.is_some_and(|(scene, _)| player.engine.cued() == Some(scene))
            && throttles.cue.take_turn(&server.cue_previews, PREVIEW_INTERVAL)
        {
            let request = request(CaptureFormat::Full, ImageFormat::Jpeg, |server| &server.cue_previews);
            player.request_preview_capture(request);
        }
        if let Some(request) = self.thumbnail_request(self.on_main_canvas, CaptureFormat::Preview) {
            player.request_capture(request);
        }
        if let Some(request) = self.thumbnail_request(self.on_preview_canvas, CaptureFormat::Full) {
            player.request_preview_capture(request);
        }
    }

    fn thumbnail_request(&mut self, drawn: AgedScene, format: CaptureFormat) -> Option<CaptureRequest> {
        let (scene, age) = drawn?;
        if age < THUMBNAIL_AGE || !self.is_page_open() || !self.has_thumbnail.insert(scene) {
            return None;
        }
        self.thumbnail_version += 1;
        let (server, version) = (self.server.clone(), self.thumbnail_version);
        let store = move |capture| {
            let picture = Arc::new(to_picture(capture, ImageFormat::Jpeg));
            server.thumbnails.send_modify(|all| drop(all.insert(scene, (version, picture))));
        };
        Some(CaptureRequest { format, done: Box::new(store) })
    }

    /// Publishes the snapshots that are due.
    pub fn publish_snapshots(&mut self, engine: &Engine, health: Health) {
        let Self { server, throttles, .. } = self;
        for (channel, throttle, is_full) in [
            (&server.snapshots, &mut throttles.snapshot, false),
            (&server.full_snapshots, &mut throttles.full_snapshot, true),
        ] {
            if throttle.take_turn(channel, SNAPSHOT_INTERVAL) {
                channel.put(Snapshot { view: engine.view(is_full), health });
            }
        }
    }
}
