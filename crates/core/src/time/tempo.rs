//! Counts beats along a grid, so that they never drift, and moves the grid without counting any twice.

use super::Grid;

pub const BEATS_PER_BAR: f64 = 4.0;

pub struct Tempo {
    /// What was set, tapped or followed.
    grid: Grid,
    /// The performer's nudges, in the grid's beats.
    nudge: f64,
    /// Our beats for each of the grid's.
    scale: f64,
    /// Renumbers our beats without moving them.
    offset: f64,
    /// When the grid moves back, the count waits for it.
    counted: f64,
}

impl Tempo {
    pub fn new(bpm: f64) -> Self {
        Self { grid: Grid { seconds: 0.0, beat: 0.0, bpm }, nudge: 0.0, scale: 1.0, offset: 0.0, counted: 0.0 }
    }

    pub fn bpm(&self) -> f64 {
        self.grid.bpm * self.scale
    }

    pub fn grid(&self) -> Grid {
        self.grid
    }

    fn beat_at(&self, seconds: f64) -> f64 {
        (self.grid.beat_at(seconds) + self.nudge) * self.scale + self.offset
    }

    /// The beats so far.
    pub fn count(&mut self, seconds: f64) -> f64 {
        self.counted = self.counted.max(self.beat_at(seconds));
        self.counted
    }

    /// Changes the speed without moving the beat.
    pub fn set_bpm(&mut self, bpm: f64, seconds: f64) {
        if bpm != self.bpm() {
            self.replace(Grid { seconds, beat: self.beat_at(seconds), bpm });
        }
    }

    /// Takes over beats whose numbers mean nothing.
    pub fn tap(&mut self, tapped: Grid) {
        self.replace(Grid { beat: self.beat_at(tapped.seconds).round(), ..tapped });
    }

    fn replace(&mut self, grid: Grid) {
        *self = Self { grid, counted: self.counted, ..Self::new(grid.bpm) };
    }

    /// Follows a source that counts its beats. Should it fall far behind, the count goes on from a later bar.
    pub fn follow(&mut self, grid: Grid) {
        self.grid = grid;
        let behind = self.counted - self.beat_at(grid.seconds);
        if behind > 1.0 {
            self.offset += ((behind - 1.0) / BEATS_PER_BAR).ceil() * BEATS_PER_BAR;
        }
    }

    /// Counts afresh from where a song stands.
    pub fn restart(&mut self, grid: Grid) {
        (self.grid, self.offset) = (grid, 0.0);
        self.counted = (grid.beat * self.scale).max(0.0);
    }

    /// Takes the tempo of beats that were heard, and moves a `share` of the way to the nearest of them.
    pub fn steer(&mut self, heard: Grid, share: f64) {
        let ours = self.grid.beat_at(heard.seconds);
        let ahead = heard.beat - ours;
        self.grid = Grid { beat: ours + share * (ahead - ahead.round()), ..heard };
    }

    /// Brings the beats forward by that many seconds.
    pub fn nudge(&mut self, seconds: f64) {
        self.nudge += seconds * self.grid.bpm / 60.0;
    }

    /// Halves or doubles the tempo, keeping our beats on the grid's.
    pub fn multiply(&mut self, factor: f64, seconds: f64) {
        let before = self.beat_at(seconds);
        self.scale *= factor;
        let step = self.scale.min(1.0);
        self.offset = (self.offset / step).round() * step;
        self.offset += ((before - self.beat_at(seconds)) / step).round() * step;
    }

    /// Starts a bar at the beat nearest to `seconds`, which is first moved there if the hand is trusted to be `exact`.
    pub fn downbeat(&mut self, seconds: f64, exact: bool) {
        let beat = self.beat_at(seconds);
        let nearest = if exact { beat } else { beat.round() };
        let ahead = (nearest / BEATS_PER_BAR - 1e-6).ceil() * BEATS_PER_BAR - nearest;
        if exact {
            self.replace(Grid { seconds, beat: beat + ahead, bpm: self.bpm() });
        } else {
            self.offset += ahead;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_holds_exactly_its_beats_and_a_change_does_not_jump() {
        let (mut tempo, day) = (Tempo::new(124.0), 24.0 * 3600.0);
        assert_eq!(tempo.count(day), 124.0 * 60.0 * 24.0);
        tempo.set_bpm(60.0, day);
        assert_eq!(tempo.count(day + 0.5), 124.0 * 60.0 * 24.0 + 0.5);
    }
}
