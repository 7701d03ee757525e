//! Gives the page and OSCQuery what they are waiting for: snapshots, previews and thumbnails.

use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use image::ImageFormat;

use afterimage_core::{
    engine::{Audition, Engine, Plan},
    setlist::SceneId,
    size::Size,
};
use afterimage_gpu::{Form, Frames, Order, Renderer, Scenes};
use afterimage_io::http::{Health, Hub, Latest, Picture, Snapshot};

pub const SNAPSHOTS_EVERY: Duration = Duration::from_millis(45);
pub const PREVIEWS_EVERY: Duration = Duration::from_millis(95);
/// A page asks for one picture after another, with a gap between.
const STILL_WANTED: Duration = Duration::from_secs(1);
const AUDITION: Size = Size::new(256, 256);
/// A thumbnail shows its scene after this many seconds, which pass this many times faster than the show's.
const THUMBNAIL_AGE: f64 = 3.0;
const THUMBNAIL_SPEED: f64 = 3.0;

pub struct Booth {
    hub: Arc<Hub>,
    /// Draws auditions.
    renderer: Renderer,
    canvas: Size,
    /// The scenes whose thumbnails have been ordered, and how many have been in all.
    pictured: HashSet<SceneId>,
    versions: u64,
    /// The scene that is auditioned and the one that plays alone, each with its age.
    auditioned: Option<(SceneId, f64)>,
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

impl Booth {
    pub fn new(hub: Arc<Hub>, main: &Renderer) -> Result<Self> {
        let canvas = main.whole.within(AUDITION);
        let (pictured, versions, auditioned, playing, cue_wanted, rests) = Default::default();
        Ok(Self {
            hub,
            renderer: main.sibling(canvas)?,
            canvas,
            pictured,
            versions,
            auditioned,
            playing,
            cue_wanted,
            rests,
        })
    }

    /// The cued scene while a page watches it, or else one that lacks its thumbnail.
    pub fn audition(&mut self, engine: &Engine) -> Option<Audition> {
        if self.hub.cues.is_wanted() {
            self.cue_wanted = Some(Instant::now());
        }
        let (current, can_play) =
            (engine.scene(), |scene: &SceneId| !engine.plays(*scene) && self.renderer.scenes.is_ready(*scene));
        let cue =
            engine.cued().filter(|_| self.cue_wanted.is_some_and(|at| at.elapsed() < STILL_WANTED)).filter(can_play);
        let unpictured = || {
            let count = if self.has_a_page() { engine.repertoire().setlists[current.setlist].scenes.len() } else { 0 };
            (0..count)
                .map(|scene| SceneId { scene, ..current })
                .filter(|scene| !self.pictured.contains(scene))
                .find(can_play)
        };
        let (scene, speed) = cue.map(|cue| (cue, 1.0)).or_else(|| Some((unpictured()?, THUMBNAIL_SPEED)))?;
        Some(Audition { scene, canvas: self.canvas, speed })
    }

    fn has_a_page(&self) -> bool {
        self.hub.thumbnails.receiver_count() > 0
    }

    pub fn tick(&mut self, plan: &Plan, frames: &Frames) -> Result<()> {
        let aged = |before: Option<(SceneId, f64)>, plan: &Plan| {
            let [only] = &plan.voices[..] else { return None };
            let age = before.filter(|(scene, _)| *scene == only.voice.scene && !plan.clear).map_or(0.0, |(_, age)| age);
            (plan.brightness > 0.5 && !plan.test_pattern).then_some((only.voice.scene, age + f64::from(plan.dt)))
        };
        self.playing = aged(self.playing, plan);
        self.auditioned = plan.audition.as_ref().and_then(|audition| aged(self.auditioned, audition));
        plan.audition
            .iter()
            .filter(|_| plan.advances)
            .try_for_each(|audition| self.renderer.show(frames).and(self.renderer.tick(audition)))
    }

    /// The scenes that have `changed` need new thumbnails.
    pub fn revise(&mut self, scenes: Scenes, changed: &[SceneId]) {
        self.renderer.revise(scenes);
        self.pictured.retain(|scene| !changed.contains(scene));
        (self.auditioned, self.playing) = (None, None);
    }

    /// Orders the pictures that are due, before `main` draws.
    pub fn order(&mut self, main: &mut Renderer, engine: &Engine) {
        let hub = self.hub.clone();
        let order = |form, format, latest: fn(&Hub) -> &Latest<Picture>| {
            let hub = hub.clone();
            Order {
                form,
                done: Box::new(move |shot| latest(&hub).put(Picture::new(format, move || shot.encoded(format).ok()))),
            }
        };
        if self.rests.frame.ends(&hub.frames, PREVIEWS_EVERY) {
            main.orders.push(order(Form::Whole, ImageFormat::Png, |hub| &hub.frames));
        }
        if self.rests.preview.ends(&hub.previews, PREVIEWS_EVERY) {
            main.orders.push(order(Form::Preview, ImageFormat::Jpeg, |hub| &hub.previews));
        }
        if self.auditioned.is_some_and(|(scene, _)| engine.cued() == Some(scene))
            && self.rests.cue.ends(&hub.cues, PREVIEWS_EVERY)
        {
            self.renderer.orders.push(order(Form::Whole, ImageFormat::Jpeg, |hub| &hub.cues));
        }
        main.orders.extend(self.thumbnail(self.playing, Form::Preview));
        let thumbnail = self.thumbnail(self.auditioned, Form::Whole);
        self.renderer.orders.extend(thumbnail);
        self.renderer.present(&[]);
        self.renderer.submit();
    }

    fn thumbnail(&mut self, aged: Option<(SceneId, f64)>, form: Form) -> Option<Order> {
        let (scene, _) =
            aged.filter(|(scene, age)| *age >= THUMBNAIL_AGE && self.has_a_page() && self.pictured.insert(*scene))?;
        self.versions += 1;
        let (hub, version) = (self.hub.clone(), self.versions);
        let store = move |shot: afterimage_gpu::Shot| {
            let picture = Arc::new(Picture::new(ImageFormat::Jpeg, move || shot.encoded(ImageFormat::Jpeg).ok()));
            hub.thumbnails.send_modify(|all| drop(all.insert(scene, (version, picture))));
        };
        Some(Order { form, done: Box::new(store) })
    }

    pub fn publish(&mut self, engine: &Engine, health: Health) {
        let (hub, rests) = (&self.hub, &mut self.rests);
        for (latest, rest, whole) in
            [(&hub.snapshots, &mut rests.snapshot, false), (&hub.wholes, &mut rests.whole, true)]
        {
            if rest.ends(latest, SNAPSHOTS_EVERY) {
                latest.put(Snapshot { view: engine.view(whole), health });
            }
        }
    }
}
