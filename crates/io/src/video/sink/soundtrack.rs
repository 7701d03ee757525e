//! Makes an unbroken track on the show's clock out of sound that comes in pieces, on a card's own clock.

use anyhow::Result;
use rubato::{
    Adjustable, Async, FixedAsync, Resampler, SincInterpolationParameters,
    audioadapter_buffers::direct::InterleavedSlice,
};

use super::{SAMPLE_RATE, Samples, Sink};

const RATE: f64 = SAMPLE_RATE as f64;
const CHUNK: usize = 256;
/// Sound that is further from its place than this many seconds was interrupted. Any less is made up by stretching.
const LONGEST_SLIP: f64 = 0.12;
/// No ear hears this, and no card's clock is as wrong.
const MAX_STRETCH: f64 = 0.001;
/// The seconds over which the jitter of arrival is averaged, and over which a slip is made up.
const SMOOTHING: f64 = 2.0;
const MENDING: f64 = 10.0;

#[derive(Default)]
pub struct Soundtrack {
    /// In samples.
    written: u64,
    /// None while nothing is heard.
    hearing: Option<Hearing>,
}

struct Hearing {
    rate: u32,
    resampler: Async<f32>,
    waiting: Vec<[f32; 2]>,
    /// How far the track has fallen behind of late, in seconds.
    slip: f64,
}

impl Soundtrack {
    /// `samples` end at that second.
    pub fn add(&mut self, end: f64, samples: &Samples, sink: &mut dyn Sink) -> Result<()> {
        let length = samples.pairs.len() as f64 / f64::from(samples.rate.max(1));
        let waiting =
            self.hearing.as_ref().map_or(0.0, |hearing| hearing.waiting.len() as f64 / f64::from(hearing.rate));
        let slip = end - length - waiting - self.written as f64 / RATE;
        self.hearing.take_if(|hearing| hearing.rate != samples.rate || slip.abs() > LONGEST_SLIP);
        let pairs = &samples.pairs[..];
        let hearing = match &mut self.hearing {
            Some(hearing) => hearing,
            // Sound that starts again may be a little late, so the silence stops short of now.
            None if pairs.is_empty() => return self.pad(end - LONGEST_SLIP, sink),
            None => {
                self.pad(end - length, sink)?;
                let pairs = pairs.get((-slip * f64::from(samples.rate)) as usize..).unwrap_or_default();
                let quality = SincInterpolationParameters::new(128, rubato::WindowFunction::BlackmanHarris2);
                let resampler =
                    Async::new_sinc(RATE / f64::from(samples.rate), 1.01, &quality, CHUNK, 2, FixedAsync::Input)?;
                self.hearing = Some(Hearing { rate: samples.rate, resampler, waiting: pairs.into(), slip: 0.0 });
                return Ok(());
            }
        };
        hearing.slip += (slip - hearing.slip) * (length / SMOOTHING).min(1.0);
        hearing
            .resampler
            .set_resample_ratio_relative(1.0 + (hearing.slip / MENDING).clamp(-MAX_STRETCH, MAX_STRETCH), true)?;
        hearing
            .waiting
            .extend(pairs.iter().map(|pair| pair.map(|sample| if sample.is_finite() { sample } else { 0.0 })));
        let (whole, mut made) = (hearing.waiting.len() / CHUNK * CHUNK, Vec::new());
        for chunk in hearing.waiting[..whole].chunks(CHUNK) {
            made.extend(
                hearing.resampler.process(&InterleavedSlice::new(chunk.as_flattened(), 2, CHUNK)?, None)?.take_data(),
            );
        }
        hearing.waiting.drain(..whole);
        self.write(made.as_chunks().0, sink)
    }

    fn pad(&mut self, until: f64, sink: &mut dyn Sink) -> Result<()> {
        while let missing @ 1.. = ((until * RATE) as u64).saturating_sub(self.written) {
            self.write(&vec![[0.0; 2]; missing.min(SAMPLE_RATE.into()) as usize], sink)?;
        }
        Ok(())
    }

    fn write(&mut self, samples: &[[f32; 2]], sink: &mut dyn Sink) -> Result<()> {
        if !samples.is_empty() {
            sink.sound(self.written as f64 / RATE, samples)?;
        }
        self.written += samples.len() as u64;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Sink for Vec<f32> {
        fn picture(&mut self, _: f64, _: &[u8]) -> Result<()> {
            unreachable!()
        }

        fn sound(&mut self, seconds: f64, samples: &[[f32; 2]]) -> Result<()> {
            assert_eq!((seconds * RATE).round() as usize, self.len());
            self.extend(samples.iter().map(|pair| pair[0]));
            Ok(())
        }

        fn finish(&mut self) -> Result<()> {
            Ok(())
        }
    }

    /// Left alone, this card would be 90 ms out after the three minutes.
    #[test]
    fn a_click_keeps_its_time_through_a_wrong_clock_and_an_outage() {
        let (mut track, mut heard, true_rate) = (Soundtrack::default(), Vec::new(), 8000.0 * 1.0005);
        for tick in 0..60 * 181 {
            let [from, to] = [tick, tick + 1].map(|ticks| (f64::from(ticks) / 60.0 * true_rate) as u64);
            let is_click =
                |sample: u64| [2.0, 10.0, 180.0].iter().any(|seconds| sample == (seconds * true_rate) as u64);
            let pairs = (from..to)
                .filter(|_| !(200..400).contains(&tick))
                .map(|sample| [f32::from(is_click(sample)); 2])
                .collect();
            track.add(f64::from(tick + 1) / 60.0, &Samples { rate: 8000, pairs, is_named: true }, &mut heard).unwrap();
        }
        for seconds in [2.0, 10.0, 180.0] {
            let around = ((seconds - 0.5) * RATE) as usize..((seconds + 0.5) * RATE) as usize;
            let found = around.max_by(|a, b| heard[*a].total_cmp(&heard[*b])).unwrap() as f64 / RATE;
            assert!((found - seconds).abs() < 0.02, "{found} for {seconds}");
        }
    }
}
