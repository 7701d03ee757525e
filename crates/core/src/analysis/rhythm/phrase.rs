//! The network that listens to whole beats, for what repeats and what is new. `training/features.py` computes the same inputs.

use std::{collections::VecDeque, sync::LazyLock};

use super::{
    frames::Levels,
    network::{Network, Sequence, softmax},
};
use crate::analysis::chroma::Chroma;

pub const BEATS_PER_PHRASE: usize = crate::time::BEATS_PER_PHRASE as usize;
/// Each beat is compared with the one this many beats earlier.
const LAGS: [usize; 7] = [1, 2, 3, 4, 8, 16, 32];

static PHRASE: LazyLock<Network> = LazyLock::new(|| {
    Network::read(include_bytes!("weights/phrase.f16"), 20 + 10 * LAGS.len(), 48, &[1, 2, 4], BEATS_PER_PHRASE)
});

/// The mean sound of one beat.
#[derive(Clone, Copy, Default)]
struct Beat {
    /// By sixteenth, by quarter of the spectrum, and by quarter of that.
    levels: [[[f32; 4]; 4]; 4],
    /// The frames in each sixteenth.
    frames: [f32; 4],
    chroma: Chroma,
}

pub struct PhraseNetwork {
    current: Beat,
    /// Newest first.
    past: VecDeque<Beat>,
    sequence: Sequence,
}

impl Default for PhraseNetwork {
    fn default() -> Self {
        Self { current: Beat::default(), past: VecDeque::new(), sequence: Sequence::new(&PHRASE) }
    }
}

impl PhraseNetwork {
    /// Takes a frame at that fraction of the current beat.
    pub fn add_frame(&mut self, phase: f64, levels: &Levels, chroma: &Chroma) {
        let (beat, sixteenth) = (&mut self.current, ((4.0 * phase) as usize).min(3));
        beat.frames[sixteenth] += 1.0;
        for (mean, bands) in beat.levels[sixteenth].as_flattened_mut().iter_mut().zip(levels.chunks(4)) {
            *mean += (bands.iter().sum::<f32>() / 4.0 - *mean) / beat.frames[sixteenth];
        }
        beat.chroma.approach(chroma, 1.0 / beat.frames.iter().sum::<f32>());
    }

    /// Ends the current beat, and returns the probability of each number that it may have in a phrase. A beat that was not
    /// heard whole says nothing.
    pub fn end_beat(&mut self) -> Option<[f32; BEATS_PER_PHRASE]> {
        let beat = std::mem::take(&mut self.current);
        if self.past.is_empty() && beat.frames.contains(&0.0) {
            return None;
        }
        let pattern = beat.levels.map(|zones| zones.map(|bands| bands.iter().sum::<f32>() / 4.0));
        let means: [f32; 4] = std::array::from_fn(|zone| pattern.iter().map(|zones| zones[zone]).sum::<f32>() / 4.0);
        let mut inputs = means.to_vec();
        inputs.extend(pattern.iter().flat_map(|zones| (0..4).map(|zone| 3.0 * (zones[zone] - means[zone]))));
        for lag in LAGS {
            let compared = self.past.get(lag - 1).unwrap_or(&beat);
            inputs.extend(beat.rises_since(compared));
            inputs.extend(compared.rises_since(&beat));
            inputs.extend(beat.chroma.distances(&compared.chroma));
        }
        self.past.truncate(BEATS_PER_PHRASE - 1);
        self.past.push_front(beat);
        Some(softmax(&self.sequence.step(&inputs).logits))
    }
}

impl Beat {
    /// What each quarter of the spectrum has that it lacks in `other`.
    fn rises_since(&self, other: &Self) -> [f32; 4] {
        std::array::from_fn(|zone| {
            let pairs =
                self.levels.iter().zip(&other.levels).flat_map(|(new, old)| new[zone].into_iter().zip(old[zone]));
            5.0 * pairs.map(|(new, old)| (new - old).max(0.0)).sum::<f32>() / 16.0
        })
    }
}
