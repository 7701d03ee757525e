//! `Sheet`: the previews that make one picture for the page, with their sizes and their pace.

use std::sync::Arc;

use super::clips::PreviewClips;
use crate::{clip_players::ClipPlayers, live_sources::LiveSources, show::Show};
use afterimage_core::{
    analysis::Sound,
    engine::{Engine, ScenePreview},
    setlist::{SceneId, SetlistLibrary, VARIATIONS},
    size::Size,
    time::Seconds,
};
use afterimage_gpu::{Capture, PreviewRenderer, Renderer, VideoFrames, estimate_work};

/// A thumbnail shows its scene at this age.
const THUMBNAIL_AGE: Seconds = Seconds(3.0);
/// A live preview hurries through this much time at its start, so that its trails are there soon.
const HEAD_START: Seconds = Seconds(1.0);

/// Which of the page's pictures a sheet makes.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Cue,
    Thumbnail,
    /// Those of the scene that `/fx` reaches.
    Variations,
    CueVariations,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Subject {
    pub purpose: Purpose,
    pub scene: SceneId,
    /// Whether it is a page's main picture, as the cued scene is while the page prepares it.
    pub is_large: bool,
}

/// What previews read of the tick that the show has just run.
pub struct Tick<'a> {
    pub show: &'a Show,
    pub engine: &'a Engine,
    pub renderer: &'a Renderer,
    pub sound: &'a Sound,
    pub clips: &'a ClipPlayers,
    pub live_sources: &'a mut LiveSources,
    /// The video frames that the show's renderer was given in this tick.
    pub frames: &'a VideoFrames,
}

pub struct Sheet {
    /// Captures that are under way hold it weakly, and so notice that the sheet has gone.
    subject: Arc<Subject>,
    previews: Vec<ScenePreview>,
    renderer: PreviewRenderer,
    clips: PreviewClips,
    step_length: Seconds,
    /// The preview that steps next. They take turns.
    next: usize,
    /// How many steps each preview is behind the show.
    steps_owed: f64,
    /// The steps that are left in this tick, in which no preview steps twice.
    steps_left: usize,
    /// The steps that are needed before the next capture.
    steps_to_picture: usize,
}

impl Subject {
    /// Whether the performer looks at it more than at the audience's picture.
    pub fn has_attention(self) -> bool {
        self.is_large || matches!(self.purpose, Purpose::Variations | Purpose::CueVariations)
    }

    fn variations(self) -> Vec<Option<usize>> {
        match self.purpose {
            Purpose::Cue | Purpose::Thumbnail => vec![None],
            Purpose::Variations | Purpose::CueVariations => (0..VARIATIONS).map(Some).collect(),
        }
    }

    /// It has the shape of the show's `canvas`, and grows with that between two limits.
    fn size(self, canvas: Size) -> Size {
        let side = match self.purpose {
            _ if self.is_large => (canvas.width / 3).clamp(256, 640),
            Purpose::Cue | Purpose::Thumbnail => 256,
            Purpose::Variations | Purpose::CueVariations => (canvas.width / 6).clamp(192, 320),
        };
        canvas.within(Size::new(side, side))
    }

    /// A preview steps at most once in a tick, so a thumbnail needs steps of several ticks to be done soon.
    fn steps_per_second(self, tick_rate: f64, is_software: bool) -> f64 {
        match self.purpose {
            Purpose::Thumbnail => (tick_rate / 3.0).min(20.0),
            _ if is_software => tick_rate.min(15.0),
            _ => tick_rate.min(30.0),
        }
    }
}

impl Sheet {
    pub fn new(subject: Subject, show: &Renderer) -> Self {
        let library = show.scenes().library();
        let preview = |variation| ScenePreview::new(library.clone(), subject.scene, variation);
        let previews: Vec<_> = subject.variations().into_iter().map(preview).collect();
        let rate = subject.steps_per_second(library.setlist(subject.scene.setlist).tick_rate, show.gpu().is_software);
        let (head_start, steps_to_picture) = match subject.purpose {
            Purpose::Thumbnail => (THUMBNAIL_AGE, (THUMBNAIL_AGE.0 * rate).ceil() as usize),
            // The first step of each only sets it up.
            _ => (HEAD_START, 2 * previews.len()),
        };
        Self {
            renderer: PreviewRenderer::new(show, subject.size(show.full_canvas()), previews.len()),
            subject: Arc::new(subject),
            clips: PreviewClips::default(),
            step_length: Seconds(rate.recip()),
            next: 0,
            steps_owed: head_start.0 * rate,
            steps_left: 0,
            steps_to_picture,
            previews,
        }
    }

    pub fn subject(&self) -> Subject {
        *self.subject
    }

    /// Roughly what capturing and encoding its picture costs, against that of one preview.
    pub fn picture_cost(&self) -> f64 {
        (self.previews.len() as f64).sqrt()
    }

    /// Takes the size of `wanted`. Returns false, and changes nothing, if that has another purpose or scene.
    pub fn continue_as(&mut self, wanted: Subject, show: &Renderer) -> bool {
        let continues = wanted == Subject { is_large: wanted.is_large, ..*self.subject };
        if continues && wanted != *self.subject {
            self.renderer.rescale(wanted.size(show.full_canvas()));
            self.subject = Arc::new(wanted);
            self.steps_to_picture = self.steps_to_picture.max(self.previews.len());
        }
        continues
    }

    /// Returns false if the scene is gone. A thumbnail starts again, since its scene may look different now.
    pub fn reload(&mut self, library: &Arc<SetlistLibrary>) -> bool {
        let remains = self.previews.iter_mut().all(|preview| preview.reload(library));
        self.subject = Arc::new(Subject { scene: self.previews[0].scene(), ..*self.subject });
        remains && self.subject.purpose != Purpose::Thumbnail
    }

    pub fn listen(&mut self, Tick { engine, sound, renderer, .. }: &Tick) {
        self.previews.iter_mut().for_each(|preview| engine.inform_preview(preview, sound));
        let owed = self.steps_owed + (engine.tick_rate() * self.step_length.0).recip();
        self.steps_owed = owed.min(self.steps_owed.max(2.0));
        renderer.scenes().request(self.subject.scene);
        let has_presets =
            self.previews[0].plan().advances || renderer.has_presets(engine.chosen_presets(self.subject.scene));
        self.steps_left =
            if has_presets && renderer.scenes().is_ready(self.subject.scene) { self.previews.len() } else { 0 };
    }

    pub fn is_due(&self) -> bool {
        self.steps_left > 0 && self.steps_owed > 0.0
    }

    /// Whether all of its previews have had equally many steps.
    pub fn is_even(&self) -> bool {
        self.next == 0
    }

    /// Runs one step of one preview, and returns its work.
    pub fn step(&mut self, tick: &mut Tick) -> f64 {
        let (index, count, size) = (self.next, self.previews.len(), self.renderer.size());
        let has_begun = self.previews[index].plan().advances;
        let length = if has_begun { self.step_length } else { Seconds(tick.engine.tick_rate().recip()) };
        tick.engine.step_preview(&mut self.previews[index], tick.sound, size, length);
        // All of a sheet's previews show the clips as its first one plays them.
        if index == 0 {
            self.clips.advance(&mut self.previews[0], size, tick.clips, tick.show);
        }
        let (plan, mut frames) = (self.previews[index].plan(), self.clips.frames.clone());
        tick.live_sources.add_frames(plan, tick.show, &mut frames);
        frames.retain(|key, _| !tick.frames.contains_key(key));
        if let Err(error) = self.renderer.step(tick.renderer, index, plan, &frames) {
            log::debug!("a preview cannot be drawn: {error:#}");
        }
        self.next = (index + 1) % count;
        self.steps_owed -= (count as f64).recip();
        self.steps_left -= 1;
        self.steps_to_picture = self.steps_to_picture.saturating_sub(1);
        estimate_work(tick.renderer.scenes(), plan, size)
    }

    pub fn has_new_picture(&self) -> bool {
        self.steps_to_picture == 0
    }

    pub fn capture(&mut self, done: impl FnOnce(Capture) + Send + 'static) {
        let (subject, is_live) = (Arc::downgrade(&self.subject), self.subject.purpose != Purpose::Thumbnail);
        self.steps_to_picture = 1;
        self.renderer.capture(Box::new(move |capture| {
            if !is_live || subject.strong_count() > 0 {
                done(capture);
            }
        }));
    }

    pub fn submit(&mut self) {
        self.renderer.submit();
    }
}
