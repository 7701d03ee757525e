//! Follows MIDI clock: 24 pulses per beat, with Start, Continue, Stop and Song Position Pointer.

use super::{BeatGrid, Tempo, grid::LineFit};

const SONG_POSITION: u8 = 0xF2;
const PULSE: u8 = 0xF8;
const START: u8 = 0xFA;
const CONTINUE: u8 = 0xFB;
const STOP: u8 = 0xFC;

const PULSES_PER_BEAT: usize = 24;
/// Four beats average out the jitter. After a change of tempo, only the last beat's pulses are kept.
const MAX_PULSES: usize = 4 * PULSES_PER_BEAT;
const MIN_PULSES: usize = PULSES_PER_BEAT / 2;
/// In seconds, which is 1000 bpm. Pulses closer than this were delayed and have arrived in a burst.
const MIN_INTERVAL: f64 = 0.0025;
/// A clock without a pulse for this many seconds has stopped, and another port's may take over.
const TIMEOUT: f64 = 0.4;

#[derive(Default)]
pub struct MidiClock {
    /// The port that is being followed.
    port: String,
    /// The times of the recent pulses, in seconds.
    pulses: Vec<f64>,
    /// The number of the last pulse. It keeps counting while the song is stopped.
    count: f64,
    /// The number of the song's next pulse.
    song_position: f64,
    playing: bool,
    /// Whether the next pulse is the first since the song was started.
    starting: bool,
}

impl MidiClock {
    pub fn is_running_at(&self, seconds: f64) -> bool {
        self.pulses.last().is_some_and(|last| seconds - last <= TIMEOUT)
    }

    /// Takes a MIDI message that arrived at `seconds`, and moves `tempo` to match.
    pub fn receive(&mut self, port: &str, [status, low, high]: [u8; 3], seconds: f64, tempo: &mut Tempo) {
        if !self.is_running_at(seconds) {
            self.pulses.clear();
            port.clone_into(&mut self.port);
        }
        match status {
            _ if port != self.port => {}
            START => (self.song_position, self.playing, self.starting) = (0.0, true, true),
            CONTINUE => (self.playing, self.starting) = (true, true),
            STOP => (self.playing, self.starting) = (false, false),
            SONG_POSITION => {
                let sixteenths = f64::from(u16::from(high) << 7 | u16::from(low));
                (self.song_position, self.starting) = (sixteenths * PULSES_PER_BEAT as f64 / 4.0, self.playing);
            }
            PULSE => self.pulse(seconds, tempo),
            _ => {}
        }
    }

    fn pulse(&mut self, seconds: f64, tempo: &mut Tempo) {
        let (starting, before) = (std::mem::take(&mut self.starting), tempo.grid);
        self.count = match self.pulses[..] {
            _ if starting => self.song_position,
            [] => (before.beat_at(seconds) * PULSES_PER_BEAT as f64).round(),
            _ => self.count + 1.0,
        };
        self.song_position += f64::from(self.playing);
        // A sender restarts its pulses with the song, out of phase with the earlier ones.
        if starting {
            self.pulses.clear();
        }
        self.pulses.push(seconds);

        let mut grid = BeatGrid { seconds, beat: self.count / PULSES_PER_BEAT as f64, bpm: before.bpm };
        if let Some(fit) = self.fit().filter(|fit| fit.interval > MIN_INTERVAL) {
            (grid.seconds, grid.bpm) = (fit.last, 60.0 / (fit.interval * PULSES_PER_BEAT as f64));
        }
        if starting { tempo.restart(grid) } else { tempo.follow(grid) }
    }

    /// Fits a line to the recent pulses, and forgets those from before a change of tempo.
    fn fit(&mut self) -> Option<LineFit> {
        let newest = self.pulses.len().saturating_sub(PULSES_PER_BEAT);
        self.pulses.get(MIN_PULSES - 1)?;
        let (long, short) = (LineFit::of(&self.pulses), LineFit::of(&self.pulses[newest..]));
        let changed = (long.interval - short.interval).abs() > 5.0 * short.interval_error + 1e-9;
        self.pulses.drain(..if changed { newest } else { self.pulses.len().saturating_sub(MAX_PULSES) });
        Some(if changed { short } else { long })
    }
}
