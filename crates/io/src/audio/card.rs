//! Captures from a sound card through cpal.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use cpal::{
    BufferSize, ErrorKind, Sample, SampleFormat, SizedSample, StreamConfig, SupportedBufferSize, SupportedStreamConfig,
    traits::{DeviceTrait, StreamTrait},
};
use crossbeam_channel::{Receiver, Sender};

use super::{BUFFERS_PER_SECOND, SampleRing, check_channels, fill_ring, start_ring};

const OPEN_TIMEOUT: Duration = Duration::from_secs(2);

/// Dropping it closes the card.
pub struct CardStream {
    _stream: cpal::Stream,
    /// Receives the error that ends the stream.
    pub errors: Receiver<cpal::Error>,
}

/// The card's default configuration, with more channels if the selected `channels` need them.
pub fn configuration(device: &cpal::Device, name: &str, channels: &[usize]) -> Result<SupportedStreamConfig> {
    let default =
        device.default_input_config().with_context(|| format!("there is no audio input that opens as `{name}`"))?;
    let Err(too_few) = check_channels(name, default.channels().into(), channels) else { return Ok(default) };
    let has_all = |count: u16| channels.iter().all(|channel| *channel < count.into());
    let wide_enough = device.supported_input_configs()?.filter(|range| has_all(range.channels()));
    let range = wide_enough.min_by_key(|range| (range.channels(), range.sample_format() != default.sample_format()));
    let range = range.ok_or(too_few)?;
    Ok(range.with_sample_rate(default.sample_rate().clamp(range.min_sample_rate(), range.max_sample_rate())))
}

/// Starts capturing into a new ring, which is sent through `rings`.
pub fn start(
    device: &cpal::Device,
    supported: &SupportedStreamConfig,
    channels: &[usize],
    rings: &Sender<SampleRing>,
) -> Result<CardStream> {
    let (error_sender, errors) = crossbeam_channel::bounded(1);
    let open = |buffer_size| {
        let config = StreamConfig { buffer_size, ..supported.config() };
        let builder = StreamBuilder { device, config, channels, rings, error_sender: error_sender.clone() };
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
    let frames = supported.sample_rate() / BUFFERS_PER_SECOND;
    let frames = match *supported.buffer_size() {
        SupportedBufferSize::Range { min, max } => frames.max(min).min(max),
        SupportedBufferSize::Unknown => frames,
    };
    // Some drivers refuse sizes that they list.
    let stream = open(BufferSize::Fixed(frames)).or_else(|_| open(BufferSize::Default))?;
    stream.play()?;
    Ok(CardStream { _stream: stream, errors })
}

/// Some drivers do not sign-extend into the top byte.
fn from_24_bits(sample: cpal::I24) -> f32 {
    (sample.inner() << 8).to_sample()
}

/// The arguments that all sample formats share. It is a struct because a closure cannot be generic.
struct StreamBuilder<'a> {
    device: &'a cpal::Device,
    config: StreamConfig,
    channels: &'a [usize],
    rings: &'a Sender<SampleRing>,
    error_sender: Sender<cpal::Error>,
}

impl StreamBuilder<'_> {
    fn build<T: SizedSample>(self, to_float: impl Fn(T) -> f32 + Send + 'static) -> Result<cpal::Stream> {
        let Self { device, config, channels, rings, error_sender } = self;
        let (mut ring, channels) = (start_ring(rings, config.sample_rate), channels.to_vec());
        let on_samples = move |samples: &[T], _: &cpal::InputCallbackInfo| {
            fill_ring(&mut ring, samples, config.channels.into(), &channels, &to_float)
        };
        // `DeviceChanged` means that the stream has moved to another card, so it also ends the capture.
        let on_error = move |error: cpal::Error| {
            if !matches!(error.kind(), ErrorKind::Xrun | ErrorKind::RealtimeDenied) {
                drop(error_sender.try_send(error));
            }
        };
        Ok(device.build_input_stream(config, on_samples, on_error, Some(OPEN_TIMEOUT))?)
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
