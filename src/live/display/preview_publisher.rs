//! Gives the page and OSCQuery what they are waiting for: snapshots, previews and thumbnails.

use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use image::ImageFormat;

use afterimage_core::{
    engine::{Engine, ScenePreview},
    plan::Plan,
    setlist::SceneId,
    size::Size,
};
use afterimage_gpu::{CaptureRequest, Form, Frames, Renderer, Scenes};
use afterimage_io::http::{Health, Latest, Picture, ServerChannels, Snapshot};

pub const SNAPSHOTS_EVERY: Duration = Duration::from_millis(45);
pub const PREVIEWS_EVERY: Duration = Duration::from_millis(95);
/// A page asks for one picture after another, with a gap between.
const STILL_WANTED: Duration = Duration::from_secs(1);
const AUDITION: Size = Size::new(256, 256);
/// A thumbnail shows its scene after this many seconds, which pass this many times faster than the show's.
const THUMBNAIL_AGE: f64 = 3.0;
const THUMBNAIL_SPEED: f64 = 3.0;

pub struct PreviewPublisher {
    server_channels: Arc<ServerChannels>,
    /// Draws auditions.
    renderer: Renderer,
    canvas: Size,
    /// The scenes whose thumbnails have been ordered, and how many have been in all.
    pictured: HashSet<SceneId>,
    versions: u64,
    /// The scene that is auditioned and the one that plays alone, each with its age.
    preview_frames: Option<(SceneId, f64)>,
    playing: Option<(SceneId, f64)>,
    cue_wanted: Option<Instant>,
    rests: Rests,
}

/// When each kind of thing was last made.
#[derive(Default)]
struct Rests {
    snapshot: Rest,
    whole: Rest,
    frame: Rest,
    preview: Rest,
    cue: Rest,
}

#[derive(Default)]
struct Rest(Option<Instant>);

impl Rest {
    /// Whether another is wanted, and it is time for one. If so, the next rest starts.
    fn ends<T>(&mut self, latest: &Latest<T>, length: Duration) -> bool {
        let ends = latest.is_wanted() && self.0.is_none_or(|made| made.elapsed() >= length);
        self.0 = ends.then(Instant::now).or(self.0);
        ends
    }
}

impl PreviewPublisher {
    pub fn new(server_channels: Arc<ServerChannels>, main: &Renderer) -> Result<Self> {
        let canvas = main.whole.within(AUDITION);
        let (pictured, versions, preview_frames, playing, cue_wanted, rests) = Default::default();
        Ok(Self {
            server_channels,
            renderer: main.sibling(canvas)?,
            canvas,
            pictured,
            versions,
            preview_frames,
            playing,
            cue_wanted,
            rests,
        })
    }

    /// The cued scene while a page watches it, or else one that lacks its thumbnail.
    pub fn preview(&mut self, engine: &Engine) -> Option<ScenePreview> {
        if self.server_channels.cues.is_wanted() {
            self.cue_wanted = Some(Instant::now());
        }
        let (current, can_play) =
            (engine.scene(), |scene: &SceneId| !engine.plays(*scene) && self.renderer.scenes.is_ready(*scene));
        let cue =
            engine.cued().filter(|_| self.cue_wanted.is_some_and(|at| at.elapsed() < STILL_WANTED)).filter(can_play);
        let unpictured = || {
            let count = if self.has_a_page() { engine.library().setlists[current.setlist].scenes.len() } else { 0 };
            (0..count)
                .map(|scene| SceneId { scene, ..current })
                .filter(|scene| !self.pictured.contains(scene))
                .find(can_play)
        };
        let (scene, speed) = cue.map(|cue| (cue, 1.0)).or_else(|| Some((unpictured()?, THUMBNAIL_SPEED)))?;
        Some(ScenePreview { scene, canvas: self.canvas, speed })
    }

    fn has_a_page(&self) -> bool {
        self.server_channels.thumbnails.receiver_count() > 0
    }

    pub fn tick(&mut self, plan: &Plan, frames: &Frames) -> Result<()> {
        let aged = |before: Option<(SceneId, f64)>, plan: &Plan| {
            let [only] = &plan.active_scenes[..] else { return None };
            let age =
                before.filter(|(scene, _)| *scene == only.active.scene && !plan.clear).map_or(0.0, |(_, age)| age);
            (plan.brightness > 0.5 && !plan.test_pattern).then_some((only.active.scene, age + f64::from(plan.dt)))
        };
        self.playing = aged(self.playing, plan);
        self.preview_frames = plan.preview.as_ref().and_then(|preview| aged(self.preview_frames, preview));
        plan.preview
            .iter()
            .filter(|_| plan.advances)
            .try_for_each(|preview| self.renderer.show(frames).and(self.renderer.tick(preview)))
    }

    /// The scenes that have `changed` need new thumbnails.
    pub fn revise(&mut self, scenes: Scenes, changed: &[SceneId]) {
        self.renderer.revise(scenes);
        self.pictured.retain(|scene| !changed.contains(scene));
        (self.preview_frames, self.playing) = (None, None);
    }

    /// Orders the pictures that are due, before `main` draws.
    pub fn order(&mut self, main: &mut Renderer, engine: &Engine) {
        let server_channels = self.server_channels.clone();
        let order = |form, format, latest: fn(&ServerChannels) -> &Latest<Picture>| {
            let server_channels = server_channels.clone();
            CaptureRequest {
                form,
                done: Box::new(move |shot| {
                    latest(&server_channels).put(Picture::new(format, move || shot.encoded(format).ok()))
                }),
            }
        };
        if self.rests.frame.ends(&server_channels.frames, PREVIEWS_EVERY) {
            main.orders.push(order(Form::Whole, ImageFormat::Png, |server_channels| &server_channels.frames));
        }
        if self.rests.preview.ends(&server_channels.previews, PREVIEWS_EVERY) {
            main.orders.push(order(Form::Preview, ImageFormat::Jpeg, |server_channels| &server_channels.previews));
        }
        if self.preview_frames.is_some_and(|(scene, _)| engine.cued() == Some(scene))
            && self.rests.cue.ends(&server_channels.cues, PREVIEWS_EVERY)
        {
            self.renderer.orders.push(order(Form::Whole, ImageFormat::Jpeg, |server_channels| &server_channels.cues));
        }
        main.orders.extend(self.thumbnail(self.playing, Form::Preview));
        let thumbnail = self.thumbnail(self.preview_frames, Form::Whole);
        self.renderer.orders.extend(thumbnail);
        self.renderer.present(&[]);
        self.renderer.submit();
    }

    fn thumbnail(&mut self, aged: Option<(SceneId, f64)>, form: Form) -> Option<CaptureRequest> {
        let (scene, _) =
            aged.filter(|(scene, age)| *age >= THUMBNAIL_AGE && self.has_a_page() && self.pictured.insert(*scene))?;
        self.versions += 1;
        let (server_channels, version) = (self.server_channels.clone(), self.versions);
        let store = move |shot: afterimage_gpu::Capture| {
            let picture = Arc::new(Picture::new(ImageFormat::Jpeg, move || shot.encoded(ImageFormat::Jpeg).ok()));
            server_channels.thumbnails.send_modify(|all| drop(all.insert(scene, (version, picture))));
        };
        Some(CaptureRequest { form, done: Box::new(store) })
    }

    pub fn publish(&mut self, engine: &Engine, health: Health) {
        let (server_channels, rests) = (&self.server_channels, &mut self.rests);
        for (latest, rest, whole) in [
            (&server_channels.snapshots, &mut rests.snapshot, false),
            (&server_channels.wholes, &mut rests.whole, true),
        ] {
            if rest.ends(latest, SNAPSHOTS_EVERY) {
                latest.put(Snapshot { view: engine.view(whole), health });
            }
        }
    }
}
