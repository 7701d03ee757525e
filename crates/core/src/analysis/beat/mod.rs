//! Finds the beat in what has been heard so far, and carries it forward to now.

mod interpolate;
mod period;
mod phase;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use period::Periods;

use super::{
    follower::Follower,
    spectrum::{HOP, Spectrum},
};

const BANDS: usize = 32;
/// Bands further under the recent peak than this factor count for little.
const DEPTH: f32 = 150.0;
/// How long after a hit its rise is steepest, through the transform's window and the smoothing here.
const DELAY_SECONDS: f64 = 0.024;
const REMEMBERED_HOPS: usize = (16.0 / HOP) as usize;
/// The first hits after a breakdown say less than the beat that was carried through it.
const SETTLING_HOPS: u64 = (2.0 / HOP) as u64;
const HOPS_PER_LOOK: u64 = 12;
/// Music whose hits have less than this share of their usual power is in a breakdown.
const BREAKDOWN: f32 = 0.2;
/// The least correlation that counts as a beat.
const FAINTEST: f32 = 0.1;

/// The beat of the music.
#[derive(Clone, Copy, Debug)]
pub struct Pulse {
    pub bpm: f64,
    /// How much of a beat has passed at the newest sample.
    pub phase: f64,
}

#[derive(Default)]
pub struct Tracker {
    loudness: Follower,
    earlier: [[f32; BANDS]; 2],
    last_rise: f32,
    mean_rise: f32,
    /// How much more than usual the spectrum rose in each hop, newest first.
    rises: VecDeque<f32>,
    /// The mean square of the rises over the last second or two, and over much longer.
    power: [f32; 2],
    periods: Periods,
    /// Since the last breakdown.
    hops: u64,
    pulse: Option<Pulse>,
}

impl Tracker {
    /// Takes one hop. `bpm` is the range to search.
    pub fn hear(&mut self, spectrum: &Spectrum, level: f32, gate: f32, bpm: [f64; 2]) {
        let rise = self.rise(spectrum, level, gate);
        self.rises.truncate(REMEMBERED_HOPS - 1);
        self.rises.push_front(rise);
        for (power, seconds) in self.power.iter_mut().zip([0.8, 20.0]) {
            *power += (rise * rise - *power) * (HOP / seconds) as f32 + 1e-20;
        }
        self.pulse = self.pulse(HOP);
        if self.power[0] < BREAKDOWN * self.power[1] || self.power[0] < 1e-4 {
            self.hops = 0;
            return;
        }
        self.hops += 1;
        let rises = &*self.rises.make_contiguous();
        self.periods.hear(rises);
        if self.hops < SETTLING_HOPS || !self.hops.is_multiple_of(HOPS_PER_LOOK) {
            return;
        }
        let hops = |bpm: f64| 60.0 / (bpm * HOP);
        let held = self.pulse.map(|pulse| hops(pulse.bpm));
        if let Some((period, FAINTEST..)) = self.periods.best([hops(bpm[1]), hops(bpm[0])], held) {
            let delay = DELAY_SECONDS / HOP / period;
            let steady = held.is_some_and(|held| (held / period - 1.0).abs() < 0.03);
            let expected = self.pulse.filter(|_| steady).map(|pulse| pulse.phase - delay);
            self.pulse =
                Some(Pulse { bpm: hops(period), phase: (phase::find(rises, period, expected) + delay).fract() });
        }
    }

    /// The beat as it will stand that many seconds after the last hop.
    pub fn pulse(&self, seconds: f64) -> Option<Pulse> {
        self.pulse.map(|Pulse { bpm, phase }| Pulse { bpm, phase: (phase + seconds * bpm / 60.0).fract() })
    }

    fn rise(&mut self, spectrum: &Spectrum, level: f32, gate: f32) -> f32 {
        let bands: [f32; BANDS] = if level > gate { spectrum.bars() } else { [0.0; BANDS] };
        let floor = (self.loudness.full_scale(level, gate) / DEPTH).max(gate / 2.0);
        // Cymbals fall between the beats as often as on them. The lowest bands are narrow, and say the same thing.
        let weight = |band: usize| if band < 7 { 0.9 } else { (2.0 - 1.7 * band as f32 / BANDS as f32).min(1.5) };
        let rise_in =
            |band: usize| weight(band) * ((bands[band] + floor) / (self.earlier[1][band] + floor)).ln().max(0.0);
        let rise: f32 = (0..BANDS).map(rise_in).sum();
        self.earlier = [bands, self.earlier[0]];
        let smooth = (rise + std::mem::replace(&mut self.last_rise, rise)) / 2.0;
        self.mean_rise += (smooth - self.mean_rise) * (HOP / 0.5) as f32 + 1e-12;
        smooth - self.mean_rise
    }
}
