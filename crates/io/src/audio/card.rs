//! Captures from a sound card through cpal.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use cpal::{
    BufferSize, ErrorKind, FromSample, Sample, SampleFormat, SizedSample, StreamConfig, SupportedBufferSize,
    SupportedStreamConfig,
    traits::{DeviceTrait, StreamTrait},
};
use crossbeam_channel::{Receiver, Sender};

use super::{BUFFERS_PER_SECOND, RingWriter, SampleRing, check_channels};

const OPEN_TIMEOUT: Duration = Duration::from_secs(2);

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

/// Starts capturing into a new ring, which is sent through `rings`. Returns the stream, which closes the card when it
/// is dropped, and a channel for the error that ends it.
pub fn start(
    device: &cpal::Device,
    supported: &SupportedStreamConfig,
    channels: &[usize],
    rings: &Sender<SampleRing>,
) -> Result<(cpal::Stream, Receiver<cpal::Error>)> {
    let fill: fn(&mut RingWriter, &cpal::Data) = match supported.sample_format() {
        SampleFormat::I8 => fill_from::<i8>,
        SampleFormat::I16 => fill_from::<i16>,
        SampleFormat::I24 => |ring, data| ring.fill(data.as_slice().unwrap_or_default(), from_24_bits),
        SampleFormat::I32 => fill_from::<i32>,
        SampleFormat::I64 => fill_from::<i64>,
        SampleFormat::U8 => fill_from::<u8>,
        SampleFormat::U16 => fill_from::<u16>,
        SampleFormat::U24 => fill_from::<cpal::U24>,
        SampleFormat::U32 => fill_from::<u32>,
        SampleFormat::U64 => fill_from::<u64>,
        SampleFormat::F32 => fill_from::<f32>,
        SampleFormat::F64 => fill_from::<f64>,
        other => bail!("its samples are {other}, which is not PCM"),
    };
    let (error_sender, errors) = crossbeam_channel::bounded(1);
    let open = |buffer_size| {
        let config = StreamConfig { buffer_size, ..supported.config() };
        let mut ring = RingWriter::start(rings, config.sample_rate, config.channels.into(), channels);
        let on_samples = move |data: &cpal::Data, _: &cpal::InputCallbackInfo| fill(&mut ring, data);
        let error_sender = error_sender.clone();
        // `DeviceChanged` means that the stream has moved to another card, so it also ends the capture.
        let on_error = move |error: cpal::Error| {
            if !matches!(error.kind(), ErrorKind::Xrun | ErrorKind::RealtimeDenied) {
                drop(error_sender.try_send(error));
            }
        };
        device.build_input_stream_raw(config, supported.sample_format(), on_samples, on_error, Some(OPEN_TIMEOUT))
    };
    let frames = supported.sample_rate() / BUFFERS_PER_SECOND;
    let frames = match *supported.buffer_size() {
        SupportedBufferSize::Range { min, max } => frames.max(min).min(max),
        SupportedBufferSize::Unknown => frames,
    };
    // Some drivers refuse sizes that they list.
    let stream = open(BufferSize::Fixed(frames)).or_else(|_| open(BufferSize::Default))?;
    stream.play()?;
    Ok((stream, errors))
}

fn fill_from<T: SizedSample>(ring: &mut RingWriter, data: &cpal::Data)
where
    f32: FromSample<T>,
{
    ring.fill(data.as_slice().unwrap_or_default(), T::to_sample);
}

/// Some drivers do not sign-extend into the top byte.
fn from_24_bits(sample: cpal::I24) -> f32 {
    (sample.inner() << 8).to_sample()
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
