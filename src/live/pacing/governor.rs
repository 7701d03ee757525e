//! Chooses the canvas's scale from the frame rate.
//!
//! A show that waits for its display cannot tell how much room the GPU has left. So a larger canvas is simply tried, and
//! less often each time that it fails.

const SCALES: [f64; 6] = [1.0, 0.85, 0.7, 0.55, 0.42, 0.3];
/// The share of the due frame rate that counts as keeping up.
const ENOUGH: f64 = 0.9;
/// In measurements, of which there are two a second. One slow one may be a hiccup.
const SLOW_RUN: u32 = 2;
const SHORTEST_WAIT: u32 = 6;
const LONGEST_WAIT: u32 = 240;

pub struct Governor {
    step: usize,
    slow: u32,
    smooth: u32,
    /// How many smooth measurements come before a try, and whether the last change was one.
    wait: u32,
    is_trying: bool,
}

impl Default for Governor {
    fn default() -> Self {
        Self { step: 0, slow: 0, smooth: 0, wait: SHORTEST_WAIT, is_trying: false }
    }
}

impl Governor {
    /// Takes the share of the due frames that were drawn.
    pub fn scale(&mut self, drawn: f64) -> f64 {
        (self.slow, self.smooth) = if drawn < ENOUGH { (self.slow + 1, 0) } else { (0, self.smooth + 1) };
        if self.slow >= SLOW_RUN {
            // The work goes with the pixels.
            let enough =
                SCALES.iter().position(|scale| *scale <= SCALES[self.step] * drawn.sqrt()).unwrap_or(SCALES.len());
            self.step = if self.is_trying { self.step + 1 } else { enough.max(self.step + 1) }.min(SCALES.len() - 1);
            self.wait = if std::mem::take(&mut self.is_trying) { LONGEST_WAIT.min(2 * self.wait) } else { self.wait };
            self.slow = 0;
        } else if self.is_trying && self.smooth >= SHORTEST_WAIT {
            (self.wait, self.is_trying) = (SHORTEST_WAIT, false);
        } else if self.smooth >= self.wait && self.step > 0 {
            (self.step, self.smooth, self.is_trying) = (self.step - 1, 0, true);
        }
        SCALES[self.step]
    }

    /// Another scene may have room where this one had none.
    pub fn hope(&mut self) {
        self.wait = SHORTEST_WAIT;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_settles_under_a_load_tries_ever_less_often_and_goes_back_up_after_it() {
        let (mut governor, mut scale) = (Governor::default(), 1.0);
        let mut run = |load: f64, count: usize| -> Vec<f64> {
            (0..count)
                .map(|_| {
                    scale = governor.scale(f64::min(1.0, 1.0 / (load * scale * scale)));
                    scale
                })
                .collect()
        };
        assert_eq!([run(3.0, 1), run(1.0, 1), run(3.0, 2)].concat(), [1.0, 1.0, 1.0, 0.55]);
        let long = run(3.0, 1200);
        assert!(
            long.iter().all(|scale| [0.55, 0.7].contains(scale))
                && long.iter().filter(|scale| **scale == 0.7).count() < 24
        );
        assert_eq!(run(0.5, 280).last(), Some(&1.0));
    }
}
