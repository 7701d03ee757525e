//! `--governor`: chooses the canvas's scale from the frame rate.
//!
//! A show that waits for vsync cannot tell how much headroom the GPU has. So the governor tries a larger canvas now and
//! then, and backs off exponentially while that fails.

/// Fractions of the full width and height.
const SCALES: [f64; 6] = [1.0, 0.85, 0.7, 0.55, 0.42, 0.3];
/// The fraction of the due frames that counts as keeping up.
const SMOOTH_FRACTION: f64 = 0.9;
/// These three count measurements, of which there are two a second. A single slow one may be a hiccup.
const SLOW_STREAK_TO_SHRINK: u32 = 2;
const MIN_BACKOFF: u32 = 6;
const MAX_BACKOFF: u32 = 240;

pub struct Governor {
    /// An index into `SCALES`.
    step: usize,
    slow_streak: u32,
    smooth_streak: u32,
    /// The smooth streak after which a larger canvas is tried.
    backoff: u32,
    /// Whether the last change was such a try, and has not yet proved itself.
    is_trying: bool,
}

impl Default for Governor {
    fn default() -> Self {
        Self { step: 0, slow_streak: 0, smooth_streak: 0, backoff: MIN_BACKOFF, is_trying: false }
    }
}

impl Governor {
    /// Takes one measurement, the fraction of the due frames that were `drawn`, and returns the scale to use.
    pub fn scale(&mut self, drawn: f64) -> f64 {
        (self.slow_streak, self.smooth_streak) =
            if drawn < SMOOTH_FRACTION { (self.slow_streak + 1, 0) } else { (0, self.smooth_streak + 1) };
        if self.slow_streak >= SLOW_STREAK_TO_SHRINK {
            self.slow_streak = 0;
            let mut step = self.step + 1;
            if std::mem::take(&mut self.is_trying) {
                self.backoff = MAX_BACKOFF.min(2 * self.backoff);
            } else {
                // The work is proportional to the pixels, and so to the square of the scale.
                step = step.max(SCALES.partition_point(|scale| *scale > SCALES[self.step] * drawn.sqrt()));
            }
            self.step = step.min(SCALES.len() - 1);
        } else if self.is_trying && self.smooth_streak >= MIN_BACKOFF {
            (self.backoff, self.is_trying) = (MIN_BACKOFF, false);
        } else if self.smooth_streak >= self.backoff && self.step > 0 {
            (self.step, self.smooth_streak, self.is_trying) = (self.step - 1, 0, true);
        }
        SCALES[self.step]
    }

    pub fn reset_backoff(&mut self) {
        self.backoff = MIN_BACKOFF;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scale_drops_under_load_retries_with_backoff_and_recovers_afterwards() {
        let (mut governor, mut scale) = (Governor::default(), 1.0);
        let mut measure = |load: f64| {
            scale = governor.scale(f64::min(1.0, 1.0 / (load * scale * scale)));
            scale
        };
        let mut run = |load: f64, count: usize| (0..count).map(|_| measure(load)).collect::<Vec<_>>();
        assert_eq!([run(3.0, 1), run(1.0, 1), run(3.0, 2)].concat(), [1.0, 1.0, 1.0, 0.55]);
        let long = run(3.0, 1200);
        assert!(long.iter().all(|scale| [0.55, 0.7].contains(scale)));
        assert!(long.iter().filter(|scale| **scale == 0.7).count() < 24);
        assert_eq!(run(0.5, 280).last(), Some(&1.0));
    }
}
