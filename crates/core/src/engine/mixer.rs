//! The scenes that are alive, and each one's share of the picture.
//!
//! The shares glide from wherever they stood toward an aim. Every change of aim starts from the shares of the moment,
//! so nothing but a cut can make the picture jump.

use crate::{
    plan::{ActiveScene, MAX_ACTIVE_SCENES, Start},
    setlist::{Fade, SceneId},
    time::Span,
};

/// How long the shares take to catch up with a hand.
pub const SETTLING_SECONDS: f64 = 0.25;
/// How fast the root of its share falls when a voice has to make room, per second.
const HURRY: f64 = 2.0;

/// The scene that the performer fades to by hand.
#[derive(Clone, Copy)]
pub struct Hand {
    pub scene: SceneId,
    pub travel: f64,
    pub melt: bool,
}

pub struct Mixer {
    pub active_scenes: Vec<ActiveScene>,
    fade: Fade,
    progress: f64,
    decks: u64,
}

impl Default for Mixer {
    fn default() -> Self {
        Self { active_scenes: Vec::new(), fade: Fade::CUT, progress: 1.0, decks: 0 }
    }
}

/// Starts and ends gently.
pub fn ease(progress: f64) -> f64 {
    progress * progress * (3.0 - 2.0 * progress)
}

impl Mixer {
    pub fn plays(&self, scene: SceneId) -> bool {
        self.active_scenes.iter().any(|active| active.scene == scene)
    }

    /// The seconds until the aim is reached.
    pub fn left(&self, bpm: f64) -> f64 {
        (1.0 - self.progress) * self.fade.length.seconds(bpm)
    }

    /// Says that the aim has changed, and how to get there.
    pub fn turn(&mut self, fade: Fade) {
        (self.fade, self.progress) = (fade, 0.0);
        self.active_scenes.iter_mut().for_each(|active| active.from = active.weight);
    }

    /// Moves toward `lead`, of which the `hand` takes a part. The shares stay while a scene that they need is missing.
    pub fn step(&mut self, lead: SceneId, hand: Option<Hand>, dt: f64, bpm: f64, drawable: impl Fn(SceneId) -> bool) {
        let length = self.fade.length.seconds(bpm);
        if !self.plays(lead) && !drawable(lead) {
            return;
        } else if self.active_scenes.is_empty() || length == 0.0 && self.progress == 0.0 {
            self.cut(lead);
        }
        let hand = hand.filter(|hand| hand.scene != lead && (self.plays(hand.scene) || drawable(hand.scene)));
        let wanted = [Some((lead, self.fade.melt)), hand.map(|hand| (hand.scene, hand.melt))];
        let is_wanted = |active: &ActiveScene| wanted.iter().flatten().any(|(scene, _)| *scene == active.scene);
        for (scene, melt) in wanted.into_iter().flatten() {
            if !self.plays(scene) && self.active_scenes.len() == MAX_ACTIVE_SCENES {
                return self.make_room(is_wanted, dt);
            } else if !self.plays(scene) {
                let heaviest = self.heaviest().filter(|active| melt && active.start.is_none());
                let start = heaviest.map_or(Start::Empty, |active| Start::Copy(active.deck));
                self.decks += 1;
                self.active_scenes.push(ActiveScene {
                    scene,
                    deck: self.decks,
                    weight: 0.0,
                    from: 0.0,
                    start: Some(start),
                });
            }
        }

        self.progress = Some(self.progress + dt / length).filter(|progress| *progress < 1.0 - 1e-9).unwrap_or(1.0);
        let (arrived, by_hand) = (ease(self.progress), hand.map_or(0.0, |hand| ease(hand.travel)));
        for active in &mut self.active_scenes {
            let aim = if active.scene == lead { 1.0 - by_hand } else { by_hand * f64::from(is_wanted(active)) };
            active.weight = active.from * (1.0 - arrived) + aim * arrived;
        }
        self.active_scenes.retain(|active| active.weight > 0.0 || is_wanted(active));
    }

    /// Gives each voice its scene's new place. If any scene is gone, there is a cut to `lead`.
    pub fn renumber(&mut self, successor: impl Fn(SceneId) -> Option<SceneId>, lead: SceneId) {
        let (heaviest, count) = (self.heaviest(), self.active_scenes.len());
        self.active_scenes.retain_mut(|active| successor(active.scene).map(|scene| active.scene = scene).is_some());
        if self.active_scenes.len() < count {
            self.active_scenes.extend(heaviest.filter(|_| self.active_scenes.is_empty()).map(|active| ActiveScene {
                scene: lead,
                start: Some(Start::Kept),
                ..active
            }));
            self.cut(lead);
        }
    }

    fn heaviest(&self) -> Option<ActiveScene> {
        self.active_scenes.iter().copied().max_by(|a, b| a.weight.total_cmp(&b.weight))
    }

    fn cut(&mut self, scene: SceneId) {
        let alive = self.active_scenes.iter().copied().find(|active| active.scene == scene);
        let active =
            alive.unwrap_or(ActiveScene { scene, start: Some(Start::Kept), ..self.heaviest().unwrap_or_default() });
        (self.active_scenes, self.progress) = (vec![ActiveScene { weight: 1.0, from: 1.0, ..active }], 1.0);
    }

    /// Takes the faintest voice out quickly, and evenly to the eye.
    fn make_room(&mut self, is_wanted: impl Fn(&ActiveScene) -> bool, dt: f64) {
        let unwanted = self.active_scenes.iter_mut().filter(|active| !is_wanted(active));
        if let Some(faintest) = unwanted.min_by(|a, b| a.weight.total_cmp(&b.weight)) {
            faintest.weight = (faintest.weight.sqrt() - HURRY * dt).max(0.0).powi(2);
        }
        self.active_scenes.retain(|active| active.weight > 0.0 || is_wanted(active));
        let total: f64 = self.active_scenes.iter().map(|active| active.weight).sum();
        self.active_scenes.iter_mut().for_each(|active| active.weight /= total);
        let length = Span::Seconds(SETTLING_SECONDS);
        self.turn(if self.progress == 0.0 { self.fade } else { Fade { length, ..self.fade } });
    }
}
