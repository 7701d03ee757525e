//! Muxes raw frames and sound, with their timestamps, into one Matroska stream that FFmpeg reads from a pipe.

use std::io::Write;

use anyhow::Result;
use webm_iterable::{
    WebmWriter, WriteOptions,
    matroska_spec::{
        Master::{Full, Start},
        MatroskaSpec::*,
    },
};

use super::SAMPLE_RATE;
use afterimage_core::size::Size;

#[derive(Clone, Copy)]
pub enum Track {
    /// NV12.
    Frames = 1,
    /// Pairs of 32-bit floats.
    Sound = 2,
}

pub struct MatroskaWriter<W: Write>(WebmWriter<W>);

impl<W: Write> MatroskaWriter<W> {
    pub fn start(output: W, size: Size, fps: f64, has_sound: bool) -> Result<Self> {
        let (width, height) = (size.width.into(), size.height.into());
        let frames = vec![
            TrackNumber(Track::Frames as u64),
            TrackType(1),
            CodecID("V_UNCOMPRESSED".into()),
            DefaultDuration((1e9 / fps).round() as u64),
            Video(Full(vec![PixelWidth(width), PixelHeight(height), UncompressedFourCC(b"NV12".into())])),
        ];
        let sound = vec![
            TrackNumber(Track::Sound as u64),
            TrackType(2),
            CodecID("A_PCM/FLOAT/IEEE".into()),
            Audio(Full(vec![SamplingFrequency(SAMPLE_RATE.into()), Channels(2), BitDepth(32)])),
        ];
        let tracks = [frames].into_iter().chain(has_sound.then_some(sound)).map(|track| TrackEntry(Full(track)));
        let mut writer = WebmWriter::new(output);
        writer.write(&Ebml(Full(vec![DocType("matroska".into())])))?;
        writer.write_advanced(&Segment(Start), WriteOptions::is_unknown_sized_element())?;
        // Timestamps are in microseconds.
        writer.write(&Info(Full(vec![TimestampScale(1000)])))?;
        writer.write(&Tracks(Full(tracks.collect())))?;
        Ok(Self(writer))
    }

    pub fn write(&mut self, track: Track, seconds: f64, bytes: &[u8]) -> Result<()> {
        // The block's header: the track number, a zero offset from the cluster's timestamp, and the keyframe flag.
        let block = [&[0x80 | track as u8, 0, 0, 0x80], bytes].concat();
        Ok(self.0.write(&Cluster(Full(vec![Timestamp((seconds * 1e6).round() as u64), SimpleBlock(block)])))?)
    }
}
