//! Captures from a sound card through cpal.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use cpal::{
    BufferSize, ErrorKind, Sample, SampleFormat, SizedSample, StreamConfig, SupportedBufferSize, SupportedStreamConfig,
    traits::{DeviceTrait, StreamTrait},
};
use crossbeam_channel::{Receiver, Sender};

use super::{BUFFERS_PER_SECOND, Ring, fill_ring, start_ring, too_few_channels};

const PATIENCE: Duration = Duration::from_secs(2);

/// Dropping it closes the card.
pub struct Capture {
    _stream: cpal::Stream,
    /// Gets the error that ends it.
    pub fault: Receiver<cpal::Error>,
}

/// The card's usual configuration, with more channels if the chosen ones need that.
pub fn configuration(device: &cpal::Device, name: &str, channels: &[usize]) -> Result<SupportedStreamConfig> {
    let usual =
        device.default_input_config().with_context(|| format!("there is no audio input that opens as `{name}`"))?;
    let Some(too_few) = too_few_channels(name, usual.channels().into(), channels) else { return Ok(usual) };
    let has_all = |count: u16| channels.iter().all(|channel| *channel < count.into());
    let wide = device.supported_input_configs()?.filter(|range| has_all(range.channels()));
    let range = wide.min_by_key(|range| (range.channels(), range.sample_format() != usual.sample_format()));
    let range = range.ok_or(too_few)?;
    Ok(range.with_sample_rate(usual.sample_rate().clamp(range.min_sample_rate(), range.max_sample_rate())))
}

pub fn start(
    device: &cpal::Device,
    supported: &SupportedStreamConfig,
    channels: &[usize],
    rings: &Sender<Ring>,
) -> Result<Capture> {
    let (faults, fault) = crossbeam_channel::bounded(1);
    let open = |buffer_size| {
        let config = StreamConfig { buffer_size, ..supported.config() };
        let builder = Builder { device, config, channels, rings, faults: faults.clone() };
        match supported.sample_format() {
            SampleFormat::I8 => builder.build(i8::to_sample),
            SampleFormat::I16 => builder.build(i16::to_sample),
            SampleFormat::I24 => builder.build(from_24_bits),
            SampleFormat::I32 => builder.build(i32::to_sample),
            SampleFormat::I64 => builder.build(i64::to_sample),
            SampleFormat::U8 => builder.build(u8::to_sample),
            SampleFormat::U16 => builder.build(u16::to_sample),
            SampleFormat::U24 => builder.build(cpal::U24::to_sample),
            SampleFormat::U32 => builder.build(u32::to_sample),
            SampleFormat::U64 => builder.build(u64::to_sample),
            SampleFormat::F32 => builder.build(f32::to_sample),
            SampleFormat::F64 => builder.build(f64::to_sample),
            other => bail!("its samples are {other}, which is not PCM"),
        }
    };
    let short = supported.sample_rate() / BUFFERS_PER_SECOND;
    let short = match *supported.buffer_size() {
        SupportedBufferSize::Range { min, max } => short.max(min).min(max),
        SupportedBufferSize::Unknown => short,
    };
    // Some drivers refuse sizes that they list.
    let stream = open(BufferSize::Fixed(short)).or_else(|_| open(BufferSize::Default))?;
    stream.play()?;
    Ok(Capture { _stream: stream, fault })
}

/// A driver need not extend the sign into the top byte.
fn from_24_bits(sample: cpal::I24) -> f32 {
    (sample.inner() << 8).to_sample()
}

struct Builder<'a> {
    device: &'a cpal::Device,
    config: StreamConfig,
    channels: &'a [usize],
    rings: &'a Sender<Ring>,
    faults: Sender<cpal::Error>,
}

impl Builder<'_> {
    fn build<T: SizedSample>(self, to_float: impl Fn(T) -> f32 + Send + 'static) -> Result<cpal::Stream> {
        let Self { device, config, channels, rings, faults } = self;
        let (mut ring, channels) = (start_ring(rings, config.sample_rate), channels.to_vec());
        let copy = move |samples: &[T], _: &cpal::InputCallbackInfo| {
            fill_ring(&mut ring, samples, config.channels.into(), &channels, &to_float)
        };
        // `DeviceChanged` says that the stream now comes from another card, so it ends the capture too.
        let report = move |error: cpal::Error| {
            if !matches!(error.kind(), ErrorKind::Xrun | ErrorKind::RealtimeDenied) {
                drop(faults.try_send(error));
            }
        };
        Ok(device.build_input_stream(config, copy, report, Some(PATIENCE))?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_24_bit_sample_keeps_its_sign_whatever_its_top_byte_is() {
        let samples = [0x0040_0000, 0x00C0_0000, -0x0040_0000].map(cpal::I24::new_unchecked);
        assert_eq!(samples.map(from_24_bits), [0.5, -0.5, -0.5]);
    }
}
