//! Beat tracking: follows one grid of beats through the network's guesses, and extrapolates it to the present.

mod bars;
mod filter;
mod steady;
#[cfg(test)]
mod tests;

use bars::BarTracker;
use filter::{BeatFilter, Estimate, STEP_SECONDS};
use steady::SteadyTempo;

use super::{
    chroma::Chroma,
    rhythm::{BEATS_PER_PHRASE, BeatGuess, FRAME_SECONDS, Levels, PHASES},
};

/// The tempos that are searched unless a setlist gives its own, in beats a minute.
pub const DEFAULT_BPM_SEARCH: [f64; 2] = [65.0, 205.0];
/// The frames from one step of the filter to the next.
pub const FRAMES_PER_STEP: u64 = 4;
/// The probability that the first grid needs, and that another needs to replace it.
const FIRST_GRID_PROBABILITY: f32 = 0.6;
const NEXT_GRID_PROBABILITY: f32 = 0.9;
/// Another grid at the same tempo is mostly a passing figure, and one at half or twice it on the same beats a section in half
/// time. They must lead for up to this many seconds.
const SAME_TEMPO_LEAD: f64 = 3.0;
const HALF_TIME_LEAD: f64 = 15.0;
/// In nats. While the guesses say less, there is no beat to take up.
const MIN_INFORMATION: f32 = 0.3;
/// Confidence rises from 0 to 1 over one nat of fit, from this on.
const MIN_FIT: f32 = 0.15;
/// The fractions of their distance from the estimate that the phase and the tempo make up in one step.
const PHASE_GAIN: f32 = 0.3;
const TEMPO_GAIN: f32 = 0.1;

/// The beat that was detected in the audio.
#[derive(Clone, Copy, Debug, Default)]
pub struct DetectedBeat {
    /// Beats per minute, within the range that was searched.
    pub bpm: f64,
    /// The fraction of a beat that has passed at the newest sample.
    pub phase: f64,
    /// How sure the tracker is of the tempo and the phase, from 0 to 1.
    pub confidence: f32,
    /// The whole beats of the bar that have passed, from 0 to 3. `None` while the tracker is unsure of the bar.
    pub beat_in_bar: Option<u8>,
    /// The whole bars of an eight-bar phrase that have passed, from 0 to 7. `None` while the tracker is unsure of the phrase
    /// or of the bar.
    pub bar_in_phrase: Option<u8>,
    /// Counts the cuts: the times that the tracker gave up one grid of beats for an unrelated one.
    pub cuts: u32,
}

/// The beats that are being followed, at the tempo that the network hears.
struct Grid {
    bpm: f64,
    /// The beats since the grid was found.
    count: f64,
    /// The filter's own estimate, which `bpm` and `count` approach.
    estimate: Estimate,
    /// The running mean of the guesses' log likelihood at the grid's phase.
    fit: f32,
    steady: SteadyTempo,
    bars: BarTracker,
}

#[derive(Default)]
pub struct BeatTracker {
    filter: BeatFilter,
    grid: Option<Grid>,
    /// The running mean of how much the guesses say, in nats.
    information: f32,
    /// The seconds for which another grid has been likelier.
    lead: f64,
    cuts: u32,
}

impl BeatTracker {
    pub fn add_frame(&mut self, levels: &Levels, chroma: &Chroma) {
        if let Some(grid) = &mut self.grid {
            grid.count += FRAME_SECONDS * grid.bpm / 60.0;
            grid.bars.add_frame(grid.count, levels, chroma, grid.confidence().sqrt());
        }
    }

    /// Takes the guess of every fourth frame, after that frame. `range` is the lowest and the highest tempo to report.
    pub fn add_guess(&mut self, guess: &BeatGuess, range: [f64; 2]) {
        // A tempo that the network hears at half or twice the range is as good as one in it, or nearly.
        self.filter.step(guess, |bpm| match octave_in(range, bpm) {
            Some(1.0) => 1.0,
            Some(_) => 0.98,
            None => 0.1,
        });
        let densities = (0..PHASES).map(|place| guess.phase(place as f64 / PHASES as f64));
        let information = densities.map(|density| density * density.ln()).sum::<f32>() / PHASES as f32;
        self.information += (information - self.information) * STEP_SECONDS as f32;
        if let Some(grid) = &mut self.grid {
            grid.follow(&self.filter, guess);
        }
        let best = self.filter.best();
        let needed = if self.grid.is_some() { NEXT_GRID_PROBABILITY } else { FIRST_GRID_PROBABILITY };
        let is_lost = self.grid.as_ref().is_none_or(|grid| grid.estimate.probability < 1.0 - needed);
        let leads = is_lost && best.probability > needed && self.information > MIN_INFORMATION;
        self.lead = if leads { self.lead + STEP_SECONDS } else { 0.0 };
        if self.lead > self.grid.as_ref().map_or(0.0, |grid| grid.lead_needed(best)) {
            self.take_up(best);
        }
    }

    /// Follows `best` from now on. If it is near the old grid, as at the end of a loose blend, the bars go on.
    fn take_up(&mut self, best: Estimate) {
        let mut grid = Grid {
            bpm: best.bpm,
            count: best.phase,
            estimate: best,
            fit: self.information,
            steady: SteadyTempo::default(),
            bars: BarTracker::default(),
        };
        if let Some(old) = self.grid.take() {
            let off = (best.phase - old.count + 0.5).rem_euclid(1.0) - 0.5;
            if (best.bpm / old.bpm - 1.0).abs() < 0.06 && off.abs() < 0.4 {
                (grid.count, grid.bars) = ((old.count + off).max(0.0), old.bars);
                grid.bars.forget(0.3);
            } else {
                self.cuts = self.cuts.wrapping_add(1);
            }
        }
        self.grid = Some(grid);
    }

    /// Takes a drop in the newest frame.
    pub fn add_drop(&mut self) {
        if let Some(grid) = self.grid.as_mut().filter(|grid| (grid.count - grid.count.round()).abs() < 0.25) {
            grid.bars.add_drop(grid.count);
        }
    }

    /// The beat that many seconds after the newest frame, halved or doubled into the `range` of tempos.
    pub fn predict(&self, seconds: f64, range: [f64; 2]) -> Option<DetectedBeat> {
        let grid = self.grid.as_ref()?;
        let octave = octave_in(range, grid.bpm)?;
        let (offset, [is_bar_sure, is_phrase_sure]) = grid.bars.offset();
        let count = (grid.count + offset as f64 + seconds * grid.bpm / 60.0) * octave;
        let number = (count as usize % BEATS_PER_PHRASE) as u8;
        Some(DetectedBeat {
            bpm: (grid.bpm * octave).clamp(range[0], range[1]),
            phase: count.rem_euclid(1.0),
            confidence: grid.confidence(),
            beat_in_bar: is_bar_sure.then_some(number % 4),
            bar_in_phrase: is_phrase_sure.then_some(number / 4),
            cuts: self.cuts,
        })
    }
}

impl Grid {
    /// Takes a step of the filter. While the guesses do not fit, as in a breakdown, the grid runs on as it is.
    fn follow(&mut self, filter: &BeatFilter, guess: &BeatGuess) {
        let expected = self.estimate.phase + STEP_SECONDS * self.estimate.bpm / 60.0;
        self.estimate = filter.near(self.estimate.bpm, expected);
        let fit = (guess.phase(self.estimate.phase) + 0.1).ln();
        self.fit += (fit - self.fit) * STEP_SECONDS as f32;
        let trust = self.confidence();
        let off = self.estimate.phase - self.count;
        self.count += (off - off.round()) * f64::from(trust * PHASE_GAIN);
        let bpm = self.steady.refine(self.estimate.bpm, self.count, trust);
        self.bpm += (bpm - self.bpm) * f64::from(trust * trust * TEMPO_GAIN);
        self.bars.add_guess(self.count, guess, trust.sqrt());
    }

    /// The seconds for which `rival` must be likelier, before it replaces this grid.
    fn lead_needed(&self, rival: Estimate) -> f64 {
        let octaves = (rival.bpm / self.bpm).log2();
        if (octaves - octaves.round()).abs() > 0.02 {
            return 0.0;
        }
        let (ours, theirs) =
            (self.count * octaves.round().max(0.0).exp2(), rival.phase * (-octaves.round()).max(0.0).exp2());
        let shares_beats = ((ours - theirs + 0.5).rem_euclid(1.0) - 0.5).abs() < 0.2;
        // A grid that has only just been found gives way sooner.
        let age = self.count * 60.0 / self.bpm;
        (age / 2.0).min(if shares_beats { HALF_TIME_LEAD } else { SAME_TEMPO_LEAD })
    }

    fn confidence(&self) -> f32 {
        self.estimate.probability * (self.fit - MIN_FIT).clamp(0.0, 1.0)
    }
}

/// The power of two that takes `bpm` into the range, or to within 2% of it.
fn octave_in([lowest, highest]: [f64; 2], bpm: f64) -> Option<f64> {
    [1.0, 2.0, 0.5, 4.0, 0.25].into_iter().find(|octave| (0.98 * lowest..=1.02 * highest).contains(&(bpm * octave)))
}
