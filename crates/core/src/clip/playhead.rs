//! A position in a clip, and how it moves.

/// A pass that ends exactly on a tick must not end a rounding error later.
const ROUNDING: f64 = 1e-9;

/// What a clip does at its end.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Play {
    /// It starts again.
    #[default]
    Loop,
    /// It holds its last frame.
    Once,
    /// It turns round.
    Bounce,
}

/// Where a clip stands and where it is going. Positions are fractions of the whole clip, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Playhead {
    /// Within `span`.
    pub position: f64,
    /// The in and out points, the lower first.
    pub span: [f64; 2],
    /// What happens at the ends of `span`.
    pub play: Play,
    /// The clip's seconds that pass in one second. If it is negative, the clip starts from its out point.
    pub speed: f64,
    /// Whether a bounce is on its way back.
    pub is_returning: bool,
}

/// A stage's playback settings in one tick, and how far the show has moved since its last.
#[derive(Clone, Copy)]
pub struct Transport {
    pub speed: f64,
    /// The beats that one pass from the in point to the out point takes. At 0 the clip keeps its own time.
    pub beats: f64,
    pub span: [f64; 2],
    pub play: Play,
    pub bpm: f64,
    pub elapsed_seconds: f64,
    /// Negative if the beat has jumped back.
    pub elapsed_beats: f64,
}

impl Default for Playhead {
    fn default() -> Self {
        Self { position: 0.0, span: [0.0, 1.0], play: Play::Loop, speed: 1.0, is_returning: false }
    }
}

impl Playhead {
    /// At the start of a pass.
    pub(crate) fn start(&Transport { span, play, speed, .. }: &Transport) -> Self {
        Self { span, play, speed, ..Self::default() }.restarted()
    }

    /// The same playhead at the start of a pass.
    pub fn restarted(self) -> Self {
        Self { position: self.span[usize::from(self.speed < 0.0)], is_returning: false, ..self }
    }

    /// Whether it moves toward the clip's first frame.
    pub fn is_backward(&self) -> bool {
        (self.speed < 0.0) != self.is_returning
    }

    /// The position from 0 at the in point to 1 at the out point.
    pub(crate) fn progress(&self) -> f64 {
        ((self.position - self.span[0]) / (self.span[1] - self.span[0]).max(ROUNDING)).clamp(0.0, 1.0)
    }

    pub(crate) fn set_progress(&mut self, progress: f64) {
        self.position = self.span[0] + progress.clamp(0.0, 1.0) * (self.span[1] - self.span[0]);
    }

    /// The same playhead on the frame that ends a pass.
    pub(crate) fn at_end(self) -> Self {
        let ends_at_start = self.play == Play::Bounce;
        Self { position: self.span[usize::from((self.speed < 0.0) == ends_at_start)], ..self }
    }

    /// Moves on by one tick, and returns whether a pass is over. A bounce's pass goes there and back. A clip that keeps
    /// its own time stands still until its `length` in seconds is known.
    pub(crate) fn advance(&mut self, transport: &Transport, length: Option<f64>) -> bool {
        let &Transport { speed, beats, span, play, bpm, elapsed_seconds, elapsed_beats } = transport;
        let pass_seconds = length.map(|length| (length * (span[1] - span[0])).max(ROUNDING));
        let progress_before = self.progress();
        *self = Self { span, play, speed, is_returning: self.is_returning && play == Play::Bounce, ..*self };
        let (progress, step) = if beats > 0.0 {
            let beats = beats.max(1.0 / 16.0);
            self.speed *= pass_seconds.map_or(1.0, |seconds| seconds * bpm / (60.0 * beats));
            // Keeping the progress keeps the clip on the beat while its in and out points move.
            (progress_before, speed * elapsed_beats / beats)
        } else {
            (self.progress(), pass_seconds.map_or(0.0, |seconds| speed * elapsed_seconds / seconds))
        };
        if step == 0.0 {
            self.set_progress(progress);
            return false;
        }

        // Moving backward is moving forward through the mirrored clip.
        let mirrored = |progress: f64| if step < 0.0 { 1.0 - progress } else { progress };
        let pass = if play == Play::Bounce { 2.0 } else { 1.0 };
        let moved = if self.is_returning { 2.0 - mirrored(progress) } else { mirrored(progress) } + step.abs();
        let passes = ((moved + ROUNDING) / pass).floor();
        let moved = if play == Play::Once { moved } else { moved - passes * pass };
        self.is_returning = play == Play::Bounce && moved + ROUNDING >= 1.0;
        self.set_progress(mirrored(if self.is_returning { 2.0 - moved } else { moved }));
        passes > 0.0 && step * speed > 0.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The position in hundredths after each step of a quarter of a second, through a clip of one second. A step that
    /// ends a pass has 1000 added.
    fn steps(play: Play, speed: f64, span: [f64; 2]) -> Vec<f64> {
        let transport =
            Transport { speed, beats: 0.0, span, play, bpm: 120.0, elapsed_seconds: 0.25, elapsed_beats: 0.5 };
        let mut playhead = Playhead::start(&transport);
        let step = |_| (playhead.advance(&transport, Some(1.0)), (playhead.position * 100.0).round());
        (0..9).map(step).map(|(has_ended, position)| if has_ended { 1000.0 + position } else { position }).collect()
    }

    #[test]
    fn each_way_to_play_moves_and_ends_in_both_directions() {
        let whole = [0.0, 1.0];
        assert_eq!(steps(Play::Loop, 1.0, whole)[..5], [25.0, 50.0, 75.0, 1000.0, 25.0]);
        assert_eq!(steps(Play::Loop, -1.0, whole)[..5], [75.0, 50.0, 25.0, 1100.0, 75.0]);
        assert_eq!(steps(Play::Loop, 1.0, [0.2, 0.8])[..3], [45.0, 70.0, 1035.0]);
        assert_eq!(steps(Play::Once, 2.0, whole)[..3], [50.0, 1100.0, 1100.0]);
        assert_eq!(steps(Play::Once, -2.0, whole)[..3], [50.0, 1000.0, 1000.0]);
        assert_eq!(steps(Play::Bounce, 2.0, whole)[..5], [50.0, 100.0, 50.0, 1000.0, 50.0]);
        assert_eq!(steps(Play::Bounce, -2.0, whole)[..5], [50.0, 0.0, 50.0, 1100.0, 50.0]);
    }
}
