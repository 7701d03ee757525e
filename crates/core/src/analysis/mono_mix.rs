//! Mixes an input's channels to mono. A channel in opposite phase, as from a miswired cable or a balanced output in a
//! stereo jack, is inverted first, so that it does not cancel the others.

/// The time constant of the correlation.
const CORRELATION_SECONDS: f64 = 0.25;
/// A channel is inverted when its correlation with the channels before it falls below this. Wide stereo stays above it.
const INVERT_BELOW: f64 = -0.5;
/// An inverted channel is restored when the correlation rises above this.
const RESTORE_ABOVE: f64 = -0.2;
/// A change of polarity takes this long, because a jump would be a click, and so an onset.
const GLIDE_SECONDS: f32 = 0.005;
/// Keeps the averages out of the denormal range, where arithmetic is slow.
const NOISE_FLOOR: f64 = 1e-30;

/// The mean of some channels of one input, frame by frame.
pub struct MonoMix {
    channels: Vec<Channel>,
    /// The weight of one frame in the averages.
    smoothing: f64,
    /// How far a channel's gain can move in one frame.
    glide_step: f32,
}

#[derive(Default)]
struct Channel {
    index: usize,
    /// From -1 to 1.
    gain: f32,
    is_inverted: bool,
    /// Moving averages of the products of this channel and the reference, which is the sum of the channels before it.
    power: f64,
    reference_power: f64,
    covariance: f64,
}

impl MonoMix {
    /// For an input of `count` channels at `rate` Hz. `selected` counts from 0, and empty means all.
    pub fn new(rate: u32, count: usize, selected: &[usize]) -> Self {
        let indices = if selected.is_empty() { (0..count).collect() } else { selected.to_vec() };
        Self {
            channels: indices.into_iter().map(|index| Channel { index, gain: 1.0, ..Default::default() }).collect(),
            smoothing: (1.0 / (CORRELATION_SECONDS * f64::from(rate))).min(1.0),
            glide_step: 2.0 / (GLIDE_SECONDS * rate as f32),
        }
    }

    /// Mixes the next `frame`, which holds one sample of each of the input's channels. A sample that is missing or not
    /// finite counts as 0. Safe in an audio callback: it neither blocks nor allocates.
    pub fn mix<T: Copy>(&mut self, frame: &[T], to_float: impl Fn(T) -> f32) -> f32 {
        let mut sum = 0.0;
        for channel in &mut self.channels {
            let sample = frame.get(channel.index).copied().map(&to_float).filter(|sample| sample.is_finite());
            let sample = sample.map_or(0.0, |sample| sample.clamp(-16.0, 16.0));
            channel.correlate(sample.into(), f64::from(sum), self.smoothing);
            let step = if channel.is_inverted { -self.glide_step } else { self.glide_step };
            channel.gain = (channel.gain + step).clamp(-1.0, 1.0);
            sum += sample * channel.gain;
        }
        sum / self.channels.len().max(1) as f32
    }
}

impl Channel {
    fn correlate(&mut self, sample: f64, reference: f64, smoothing: f64) {
        let follow = |average: &mut f64, product: f64| *average += (product + NOISE_FLOOR - *average) * smoothing;
        follow(&mut self.power, sample * sample);
        follow(&mut self.reference_power, reference * reference);
        follow(&mut self.covariance, sample * reference);
        let threshold = if self.is_inverted { RESTORE_ABOVE } else { INVERT_BELOW };
        self.is_inverted = self.covariance < threshold * (self.power * self.reference_power).sqrt();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RATE: u32 = 8000;

    /// Mixes two seconds of the frames that `frame` makes from the time.
    fn mixed<const N: usize>(selected: &[usize], frame: impl Fn(f32) -> [f32; N]) -> Vec<f32> {
        let mut mix = MonoMix::new(RATE, N, selected);
        (0..2 * RATE).map(|index| mix.mix(&frame(index as f32 / RATE as f32), f32::from)).collect()
    }

    fn sine(hertz: f32, time: f32) -> f32 {
        (std::f32::consts::TAU * hertz * time).sin()
    }

    fn peak(samples: &[f32]) -> f32 {
        samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
    }

    #[test]
    fn ordinary_stereo_is_the_plain_mean() {
        let frame = |time| [sine(60.0, time) + sine(440.0, time), sine(60.0, time) + sine(700.0, time)];
        let mean = mixed(&[], |time| [(frame(time)[0] + frame(time)[1]) / 2.0]);
        assert_eq!(mixed(&[], frame), mean);
    }

    #[test]
    fn a_selected_channel_in_opposite_phase_is_heard_at_full_level_after_6_ms() {
        let mix = mixed(&[1, 3], |time| [1.0, sine(60.0, time), 1.0, -sine(60.0, time)]);
        assert_eq!(mix[48..], mixed(&[], |time| [sine(60.0, time)])[48..]);
    }

    #[test]
    fn the_mix_follows_a_cable_that_is_put_right() {
        let mix = mixed(&[], |time| [sine(60.0, time), sine(60.0, time).copysign(sine(60.0, time) * (time - 1.0))]);
        assert!(peak(&mix[4000..8000]) > 0.99 && peak(&mix[9400..9600]) > 0.99);
    }

    #[test]
    fn a_broken_sample_does_not_stop_the_inversion() {
        let mix = mixed(&[], |time| if time < 0.1 { [f32::NAN, f32::MAX] } else { [0.5, -0.5] });
        assert_eq!(mix.last(), Some(&0.5));
    }
}
