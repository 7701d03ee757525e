//! Follows a MIDI clock: 24 pulses a beat, and the messages that start it and place it in the song.

use super::{
    Tempo,
    grid::{Fit, Grid},
};

const SONG_POSITION: u8 = 0xF2;
const PULSE: u8 = 0xF8;
const START: u8 = 0xFA;
const CONTINUE: u8 = 0xFB;
const STOP: u8 = 0xFC;

const PER_BEAT: usize = 24;
/// Four beats average the jitter away. After a change of tempo, only the last one counts.
const MAX_PULSES: usize = 4 * PER_BEAT;
const FEWEST_PULSES: usize = PER_BEAT / 2;
/// In seconds. Pulses that come faster than this, at 1000 bpm, were held up on their way.
const SHORTEST_INTERVAL: f64 = 0.0025;
/// A clock that is silent for this many seconds has stopped, and another port's may take over.
const SILENCE: f64 = 0.4;

#[derive(Default)]
pub struct Clock {
    port: String,
    pulses: Vec<f64>,
    /// The number of the last pulse. It goes on while the song is stopped.
    count: f64,
    /// The number that the song's next pulse has.
    song: f64,
    playing: bool,
    /// Whether the next pulse is the first since the song was started.
    starting: bool,
}

impl Clock {
    pub fn runs_at(&self, seconds: f64) -> bool {
        self.pulses.last().is_some_and(|last| seconds - last <= SILENCE)
    }

    pub fn hear(&mut self, port: &str, [status, low, high]: [u8; 3], seconds: f64, tempo: &mut Tempo) {
        if !self.runs_at(seconds) {
            self.pulses.clear();
            port.clone_into(&mut self.port);
        }
        match status {
            _ if port != self.port => {}
            START => (self.song, self.playing, self.starting) = (0.0, true, true),
            CONTINUE => (self.playing, self.starting) = (true, true),
            STOP => (self.playing, self.starting) = (false, false),
            SONG_POSITION => {
                let sixteenths = f64::from(u16::from(high) << 7 | u16::from(low));
                (self.song, self.starting) = (sixteenths * PER_BEAT as f64 / 4.0, self.playing);
            }
            PULSE => self.pulse(seconds, tempo),
            _ => {}
        }
    }

    fn pulse(&mut self, seconds: f64, tempo: &mut Tempo) {
        let (starting, before) = (std::mem::take(&mut self.starting), tempo.grid());
        self.count = match self.pulses[..] {
            _ if starting => self.song,
            [] => (before.beat_at(seconds) * PER_BEAT as f64).round(),
            _ => self.count + 1.0,
        };
        self.song += f64::from(self.playing);
        // A sender restarts its pulses with the song, out of step with those before.
        if starting {
            self.pulses.clear();
        }
        self.pulses.push(seconds);

        let mut grid = Grid { seconds, beat: self.count / PER_BEAT as f64, bpm: before.bpm };
        if let Some(fit) = self.fit().filter(|fit| fit.interval > SHORTEST_INTERVAL) {
            (grid.seconds, grid.bpm) = (fit.last, 60.0 / (fit.interval * PER_BEAT as f64));
        }
        if starting { tempo.restart(grid) } else { tempo.follow(grid) }
    }

    fn fit(&mut self) -> Option<Fit> {
        let newest = self.pulses.len().saturating_sub(PER_BEAT);
        self.pulses.get(FEWEST_PULSES - 1)?;
        let (long, short) = (Fit::of(&self.pulses), Fit::of(&self.pulses[newest..]));
        let changed = (long.interval - short.interval).abs() > 5.0 * short.doubt + 1e-9;
        self.pulses.drain(..if changed { newest } else { self.pulses.len().saturating_sub(MAX_PULSES) });
        Some(if changed { short } else { long })
    }
}
