//! `BarFinder`: decides where bars start while the beat tracker gives the tempo. The performer's mark comes first, and then
//! the tracker's bar.

use serde::Serialize;

use crate::{
    analysis::DetectedBeat,
    time::{BEATS_PER_BAR, BEATS_PER_PHRASE, BeatGrid, Seconds},
};

/// While the counted beats are further than this many beats from the tracker's, it is unclear which is which.
const MAX_PHASE_ERROR: f64 = 0.25;
/// A mark that was made without a tracked beat is placed once the tracker is this sure.
const MIN_CONFIDENCE: f32 = 0.25;
/// Counting back further than this from a new tempo would miss the marked beat.
const MAX_MARK_AGE: Seconds = Seconds(16.0);
/// The tracker notices nearly every cut within this time, so a newer mark was meant for the new music.
const CUT_DELAY: Seconds = Seconds(4.5);

/// What has placed the first beat of the bar.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum BarSource {
    /// The count of the show or of its clock.
    Counted,
    /// The beat tracker, which is sure of it now.
    Heard,
    /// The performer, with `/tempo/downbeat`.
    Marked,
}

/// Where a bar or a phrase starts.
pub struct Start {
    /// A whole beat of the show's grid.
    pub beat: f64,
    /// The grid's beats after which there is another: a bar's or a phrase's.
    pub period: f64,
}

#[derive(Default)]
pub struct BarFinder {
    mark: Option<Mark>,
    /// The tracker's last count of cuts.
    cuts: Option<u32>,
    /// This tick's tracked beat, and its grid, whose count is 0 at the start of the bar or the phrase if that is known.
    tracked: Option<(DetectedBeat, BeatGrid)>,
}

/// A `/tempo/downbeat` that still holds.
#[derive(Clone, Copy)]
struct Mark {
    at: Seconds,
    /// False while it has yet to be given to one of the tracker's beats.
    is_placed: bool,
}

impl BarFinder {
    pub fn mark(&mut self, at: Seconds) {
        self.mark = Some(Mark { at, is_placed: self.tracked.is_some() });
    }

    /// Leaves the bar to the tracker again.
    pub fn forget_mark(&mut self) {
        self.mark = None;
    }

    /// Takes the tracked beat of the tick that starts `now`, with its phase as a grid. Returns whether the music was cut.
    pub fn listen(&mut self, tracked: Option<(DetectedBeat, BeatGrid)>, now: Seconds) -> bool {
        self.tracked = tracked;
        let Some((detected, grid)) = &mut self.tracked else { return false };
        if let Some(beat) = detected.beat_in_bar {
            grid.beat += f64::from(beat) + detected.bar_in_phrase.map_or(0.0, f64::from) * BEATS_PER_BAR;
        }
        // A count that falls belongs to a new audio input, which may well carry the same music.
        let is_cut = self.cuts.replace(detected.cuts).is_some_and(|before| detected.cuts > before);
        if is_cut {
            self.mark =
                self.mark.filter(|mark| now - mark.at < CUT_DELAY).map(|mark| Mark { is_placed: false, ..mark });
        }
        is_cut
    }

    /// Where the count must start a bar, given the show's `grid`. `None` keeps the bar that the show has.
    pub fn take_start(&mut self, grid: BeatGrid, now: Seconds) -> Option<Start> {
        let (detected, tracked) = self.tracked?;
        let ahead = tracked.beat_at(now.0) - grid.beat_at(now.0);
        if (ahead - ahead.round()).abs() > MAX_PHASE_ERROR {
            return None;
        }
        let (beat, period) = match &mut self.mark {
            Some(Mark { at, is_placed: is_placed @ false })
                if detected.confidence >= MIN_CONFIDENCE && now - *at < MAX_MARK_AGE =>
            {
                *is_placed = true;
                (tracked.beat_at(at.0).round(), BEATS_PER_PHRASE)
            }
            Some(_) => return None,
            None => detected
                .beat_in_bar
                .map(|_| (0.0, detected.bar_in_phrase.map_or(BEATS_PER_BAR, |_| BEATS_PER_PHRASE)))?,
        };
        Some(Start { beat: beat - ahead.round(), period })
    }

    /// The tracker's, and 0 without a tracked beat.
    pub fn confidence(&self) -> f64 {
        self.tracked.map_or(0.0, |(detected, _)| detected.confidence.into())
    }

    pub fn source(&self) -> BarSource {
        match (self.mark, self.tracked.and_then(|(detected, _)| detected.beat_in_bar)) {
            (Some(_), _) => BarSource::Marked,
            (None, Some(_)) => BarSource::Heard,
            (None, None) => BarSource::Counted,
        }
    }
}
