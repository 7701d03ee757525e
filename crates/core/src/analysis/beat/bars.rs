//! Finds which of the tracker's beats begin a bar, and which a phrase.

use crate::analysis::{
    chroma::Chroma,
    rhythm::{BEATS_PER_PHRASE, BeatGuess, Levels, PhraseNetwork},
};

/// Guesses overlap in time, so each counts only to a power: the beat network's, and the phrase network's of the bar and
/// of the phrase.
const GUESS_WEIGHT: f32 = 0.05;
const BAR_WEIGHT: f32 = 0.3;
const PHRASE_WEIGHT: f32 = 0.3;
/// Added to a guess of the beat network, which is often too sure of the bar.
const GUESS_FLOOR: f32 = 0.3;
/// The chances at each beat that a bar, and that a phrase, has another length.
const ODD_BAR_CHANCE: f32 = 0.002;
const ODD_PHRASE_CHANCE: f32 = 0.004;
/// The probabilities that count as sure.
const SURE_OF_BAR: f32 = 0.7;
const SURE_OF_PHRASE: f32 = 0.5;

pub struct BarTracker {
    /// The probability of each offset: the beats to add to the tracker's count, so that phrases begin at its multiples of 32.
    offsets: [f32; BEATS_PER_PHRASE],
    /// The offset that is reported. It changes only when another is sure.
    offset: usize,
    /// The beat that the network is listening to.
    beat: u64,
    network: PhraseNetwork,
}

impl Default for BarTracker {
    fn default() -> Self {
        let offsets = [1.0 / BEATS_PER_PHRASE as f32; BEATS_PER_PHRASE];
        Self { offsets, offset: 0, beat: 0, network: PhraseNetwork::default() }
    }
}

impl BarTracker {
    /// Takes a frame at that `count` of beats. `trust` is from 0 to 1, and says how well the count fits the music.
    pub fn add_frame(&mut self, count: f64, levels: &Levels, chroma: &Chroma, trust: f32) {
        if count as u64 > self.beat {
            if let Some(numbers) = self.network.end_beat() {
                let (beat, in_bar) = (self.beat as usize, by_beat_of_bar(&numbers));
                self.weigh(|offset| {
                    let (number, bar) = (numbers[(beat + offset) % BEATS_PER_PHRASE], in_bar[(beat + offset) % 4]);
                    ((bar + 0.02).powf(BAR_WEIGHT) * (number / bar + 0.005).powf(PHRASE_WEIGHT)).powf(trust)
                });
            }
            self.forget(ODD_BAR_CHANCE);
            self.forget_phrase(ODD_PHRASE_CHANCE);
            self.beat = count as u64;
        }
        self.network.add_frame((count - self.beat as f64).max(0.0), levels, chroma);
    }

    /// Takes the beat network's guess at that count.
    pub fn add_guess(&mut self, count: f64, guess: &BeatGuess, trust: f32) {
        let weights =
            [0.0, 1.0, 2.0, 3.0].map(|offset| (guess.place(count + offset) + GUESS_FLOOR).powf(GUESS_WEIGHT * trust));
        self.weigh(|offset| weights[offset % 4]);
    }

    /// Takes a drop at that count. Most drops begin a phrase.
    pub fn add_drop(&mut self, count: f64) {
        self.forget_phrase(0.3);
        let number = |offset: usize| (count.round() as usize + offset) % BEATS_PER_PHRASE;
        self.weigh(|offset| match number(offset) {
            0 => 150.0,
            number if number % 4 == 0 => 6.0,
            _ => 1.0,
        });
    }

    /// The beats to add to the count, and whether that is sure for the bar and for the phrase.
    pub fn offset(&self) -> (usize, [bool; 2]) {
        let is_bar_sure = by_beat_of_bar(&self.offsets)[self.offset % 4] > SURE_OF_BAR;
        (self.offset, [is_bar_sure, is_bar_sure && self.offsets[self.offset] > SURE_OF_PHRASE])
    }

    fn weigh(&mut self, weight: impl Fn(usize) -> f32) {
        let weighted: [f32; BEATS_PER_PHRASE] = std::array::from_fn(|offset| self.offsets[offset] * weight(offset));
        let total: f32 = weighted.iter().sum();
        self.offsets = weighted.map(|probability| probability / total);
        let best =
            (0..BEATS_PER_PHRASE).max_by(|a, b| self.offsets[*a].total_cmp(&self.offsets[*b])).unwrap_or_default();
        let is_new_bar = best % 4 != self.offset % 4;
        if is_new_bar && by_beat_of_bar(&self.offsets)[best % 4] > SURE_OF_BAR
            || self.offsets[best] > SURE_OF_PHRASE && !is_new_bar
        {
            self.offset = best;
        }
    }

    /// Allows, with that `chance`, for any other offset.
    pub fn forget(&mut self, chance: f32) {
        self.offsets =
            self.offsets.map(|probability| probability + chance * (1.0 / BEATS_PER_PHRASE as f32 - probability));
    }

    /// Allows, with that `chance`, for the phrase to begin on any other bar.
    fn forget_phrase(&mut self, chance: f32) {
        let in_bar = by_beat_of_bar(&self.offsets);
        for (offset, probability) in self.offsets.iter_mut().enumerate() {
            *probability += chance * (in_bar[offset % 4] / 8.0 - *probability);
        }
    }
}

/// Adds up the probabilities of the beats of a phrase for each beat of the bar.
fn by_beat_of_bar(probabilities: &[f32; BEATS_PER_PHRASE]) -> [f32; 4] {
    std::array::from_fn(|beat| probabilities[beat..].iter().step_by(4).sum())
}
