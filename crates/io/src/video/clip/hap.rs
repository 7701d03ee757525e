//! Reads HAP without decoding its textures. FFmpeg only copies the packets out of their container.

use anyhow::Result;
use hap_parser::TextureFormat;
use webm_iterable::{
    WebmIterator,
    matroska_spec::{Block, MatroskaSpec, SimpleBlock},
};

use super::{
    decoding::{Decoding, Frames, Micros},
    ffmpeg_frames::input,
    probe::StreamInfo,
};
use crate::ffmpeg::{self, Ffmpeg};
use afterimage_core::video_frame::{BlockFormat, FrameLayout, PixelFormat, Planes, VideoFrame};

/// The frames with their timestamps in the file, from the first or from about the timestamp `seek`.
pub fn frames(
    stream: &StreamInfo,
    decoding: &Decoding,
    seek: Option<Micros>,
    on_log_line: impl FnMut(&str) + Send + 'static,
) -> Result<Frames> {
    // Matroska carries each packet's length and time through the pipe, the time in milliseconds.
    let mut command = ffmpeg::command("ffmpeg", "warning");
    command.args(input(stream, seek)).args(["-map", "0:V:0", "-c", "copy", "-map_metadata", "-1"]);
    command.args(["-write_crc32", "0", "-cluster_size_limit", "1", "-f", "matroska", "-"]);
    let mut process = Ffmpeg::start(&mut command, on_log_line)?;
    let mut tags = WebmIterator::new(process.take_stdout()?, &[]);
    let layout = FrameLayout {
        premultiplied: decoding.detail.premultiplied,
        reduction: decoding.reduction(stream.size),
        ..FrameLayout::rgba(stream.size)
    };
    let mut cluster_time = 0;
    Ok(Box::new(std::iter::from_fn(move || {
        // An unreadable tag means that FFmpeg has ended, and its own error says why.
        while let Some(Ok(tag)) = tags.next() {
            let block = match &tag {
                MatroskaSpec::Timestamp(time) => {
                    cluster_time = (*time).min(u32::MAX.into()) as Micros;
                    None
                }
                MatroskaSpec::SimpleBlock(bytes) => SimpleBlock::try_from(bytes)
                    .ok()
                    .map(|block| (block.timestamp, unpack(block.raw_frame_data(), layout))),
                MatroskaSpec::Block(bytes) => {
                    Block::try_from(bytes).ok().map(|block| (block.timestamp, unpack(block.raw_frame_data(), layout)))
                }
                _ => None,
            };
            // A damaged frame is skipped, as FFmpeg's own decoders do.
            if let Some((offset, Some(frame))) = block {
                return Some(Ok(((cluster_time + Micros::from(offset)) * 1000, frame)));
            }
        }
        drop(std::io::copy(tags.get_mut(), &mut std::io::sink()));
        process.wait().err().map(Err)
    })))
}

/// `None` if the packet is damaged.
fn unpack(packet: &[u8], layout: FrameLayout) -> Option<VideoFrame> {
    let frame = hap_parser::parse_frame(packet).ok()?;
    let (blocks, has_alpha) = match frame.format {
        TextureFormat::RgbDxt1 => (BlockFormat::Bc1, false),
        TextureFormat::RgbaDxt5 => (BlockFormat::Bc3, true),
        TextureFormat::YcoCgDxt5 => (BlockFormat::YCoCg, frame.alpha.is_some()),
        TextureFormat::AlphaRgtc1 | TextureFormat::RgbaBc7 => return None,
    };
    let layout = FrameLayout { pixels: PixelFormat { planes: Planes::Blocks(blocks), bits: 8, has_alpha }, ..layout };
    let mut bytes = frame.data;
    bytes.extend(frame.alpha.into_iter().flat_map(|alpha| alpha.data));
    (bytes.len() == layout.bytes()).then_some(VideoFrame { layout, bytes })
}
