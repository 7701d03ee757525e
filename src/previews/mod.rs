//! Plays the scenes that only the control page sees: the cued one, the variations for Explore, and each scene in turn for
//! its thumbnail.
//!
//! They share a budget of GPU work for each tick. While that does not cover all their steps, they play in slow motion.

mod clips;
mod sheet;

use std::{sync::Arc, time::Duration};

use sheet::Sheet;
pub use sheet::{Purpose, Subject, Tick};

use afterimage_core::setlist::{SceneId, SetlistLibrary, Stage};
use afterimage_gpu::{Capture, Gpu, Renderer, estimate_work};

/// The budget, as a share of the show's own work.
const SHARE_OF_SHOW: f64 = 0.02;
/// The least budget, in the units of `estimate_work`. Either takes its kind of adapter about a millisecond or less.
const MIN_SOFTWARE_BUDGET: f64 = 40e3;
const MIN_HARDWARE_BUDGET: f64 = 1e6;
/// Between two frames of a live picture on the page.
pub const PICTURE_INTERVAL: Duration = Duration::from_millis(95);

#[derive(Default)]
pub struct Previews {
    /// The one whose turn is next comes first.
    sheets: Vec<Sheet>,
    /// The work of the show's last tick that advanced the picture.
    show_work: f64,
    /// By how much the steps so far have overrun the budget.
    overrun: f64,
}

impl Previews {
    /// Starts the `wanted` previews that are not playing, and ends all others.
    pub fn set_wanted(&mut self, wanted: &[Subject], show: &Renderer) {
        self.sheets.retain_mut(|sheet| wanted.iter().any(|subject| sheet.continue_as(*subject, show)));
        for subject in wanted {
            if self.sheets.iter().all(|sheet| sheet.subject() != *subject) {
                self.sheets.push(Sheet::new(*subject, show));
            }
        }
    }

    /// Follows each scene into a new version of the setlists.
    pub fn reload(&mut self, library: &Arc<SetlistLibrary>) {
        self.sheets.retain_mut(|sheet| sheet.reload(library));
    }

    /// Follows a tick of the show, and runs the steps that are due and fit in the budget.
    pub fn tick(&mut self, tick: &mut Tick) {
        if self.sheets.is_empty() {
            return;
        }
        let (show, plan) = (tick.renderer, tick.engine.plan());
        if plan.advances {
            self.show_work = estimate_work(show.scenes(), plan, tick.engine.canvas());
        }
        let least = if show.gpu().is_software { MIN_SOFTWARE_BUDGET } else { MIN_HARDWARE_BUDGET };
        let mut budget = least.max(SHARE_OF_SHOW * self.show_work) - self.overrun;
        self.sheets.iter_mut().for_each(|sheet| sheet.listen(tick));
        while budget > 0.0
            && let Some(due) = self.sheets.iter().position(Sheet::is_due)
        {
            budget -= self.sheets[due].step(tick);
            if self.sheets[due].is_even() {
                self.sheets[due..].rotate_left(1);
            }
        }
        self.overrun = (-budget).max(0.0);
    }

    /// The time between two frames on the page: of the audience's picture, and of each preview. A software adapter shares
    /// its cores with the pictures' encoder, so there they come slower, and slower again for each preview. The audience's picture costs most to
    /// capture, and gives way to a preview that has the performer's attention.
    pub fn picture_intervals(&self, gpu: &Gpu) -> [Duration; 2] {
        if !gpu.is_software {
            return [PICTURE_INTERVAL; 2];
        }
        let interval = PICTURE_INTERVAL.mul_f64(1.3 + self.sheets.iter().map(Sheet::picture_cost).sum::<f64>());
        [
            if self.sheets.iter().any(|sheet| sheet.subject().has_attention()) { 2 * interval } else { interval },
            interval,
        ]
    }

    /// The scene that plays for this `purpose`, if it has a picture that has not been captured. A thumbnail has one only
    /// once it is old enough.
    pub fn new_picture(&self, purpose: Purpose) -> Option<SceneId> {
        let subjects = self.sheets.iter().filter(|sheet| sheet.has_new_picture()).map(Sheet::subject);
        subjects.filter(|subject| subject.purpose == purpose).map(|subject| subject.scene).next()
    }

    /// Reads a picture back with the next frame. That of a live preview is dropped if the preview ends meanwhile.
    pub fn capture(&mut self, purpose: Purpose, done: impl FnOnce(Capture) + Send + 'static) {
        if let Some(sheet) = self.sheets.iter_mut().find(|sheet| sheet.subject().purpose == purpose) {
            sheet.capture(done);
        }
    }

    /// Call it after the show's renderer has submitted its frame.
    pub fn submit(&mut self) {
        self.sheets.iter_mut().for_each(Sheet::submit);
    }

    /// The stages of the scenes that are previewed.
    pub fn stages<'a>(&'a self, library: &'a SetlistLibrary) -> impl Iterator<Item = &'a Stage> {
        self.sheets.iter().flat_map(|sheet| &library.scene(sheet.subject().scene).stages)
    }
}
