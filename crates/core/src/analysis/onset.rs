//! Finds hits: moments when the spectrum rises much faster than it lately has.

use std::collections::VecDeque;

use super::{
    follower::Follower,
    spectrum::{HOP, Spectrum},
};

const BANDS: usize = 20;
/// Each band is compared with its highest over this many hops, less the newest. That hides
/// the flutter of low tones and of noise, and lets a hit that spans two hops count whole.
const MEMORY: usize = 6;
/// Bands further under the recent peak than this factor count for little.
const DEPTH: f32 = 40.0;
const LEAST_RISE: f32 = 1.2;
const OVER_USUAL: f32 = 2.5;
const USUAL_SECONDS: f64 = 0.5;
const SHORTEST_GAP: f64 = 0.09;

#[derive(Default)]
pub struct Onsets {
    past: VecDeque<([f32; BANDS], f32)>,
    loudness: Follower,
    usual_rise: f32,
    rising: bool,
    /// Whether a rise began in the last hop.
    began: bool,
    resting: f64,
}

impl Onsets {
    /// Whether a hit began in the hop before this one.
    pub fn detect(&mut self, spectrum: &Spectrum, level: f32, gate: f32) -> bool {
        let bands: [f32; BANDS] = spectrum.bars();
        let floor = (self.loudness.full_scale(level, gate) / DEPTH).max(gate / 2.0);
        let earlier = || self.past.iter().skip(1);
        let rise_in = |band: usize| {
            let before = earlier().map(|(bands, _)| bands[band]).fold(0.0, f32::max);
            ((bands[band] + floor) / (before + floor)).ln().max(0.0)
        };
        let rise: f32 = (0..BANDS).map(rise_in).sum();
        // A sound that is cut off splashes over the spectrum as one that starts does. A hop later the level tells them apart.
        let ended = self
            .past
            .iter()
            .skip(2)
            .map(|(_, level)| *level)
            .reduce(f32::min)
            .is_some_and(|before| level < 0.85 * before);
        let hit = self.began && !ended;
        let rising = rise > LEAST_RISE + OVER_USUAL * self.usual_rise && level > gate;
        self.began = rising && !self.rising && self.resting <= 0.0;
        self.rising = rising;
        self.resting = if hit { SHORTEST_GAP } else { self.resting - HOP };
        self.usual_rise += (rise.min(2.0 * LEAST_RISE) - self.usual_rise) * (HOP / USUAL_SECONDS) as f32;
        self.past.truncate(MEMORY - 1);
        self.past.push_front((bands, level));
        hit
    }
}
