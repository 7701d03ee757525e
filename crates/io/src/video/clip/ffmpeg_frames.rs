//! Decodes a clip with FFmpeg, deinterlaced and no larger than it is drawn.

use std::{ffi::OsString, time::Duration};

use anyhow::Result;

use super::{
    decoding::{Decoding, Frames, Micros, SECOND},
    probe::StreamInfo,
};
use crate::video::decoder::{Decoder, Filters};
use afterimage_core::size::Size;

const FRAME_TIMEOUT: Duration = Duration::from_secs(30);
/// A frame that is drawn at more than this share of its size is not worth scaling, which would also soften it.
const MAX_SCALE: f64 = 0.8;
/// Frames up to this long before a sought time are kept, since one of them shows at that time.
const KEPT_BEFORE: Micros = SECOND / 4;

/// FFmpeg's arguments up to and including the file. With `seek`, reading starts at a keyframe near that timestamp.
pub fn input(stream: &StreamInfo, seek: Option<Micros>) -> Vec<OsString> {
    let seek =
        seek.map(|time| ["-noaccurate_seek", "-seek_timestamp", "1", "-ss", &format!("{time}us")].map(OsString::from));
    // Without `-copyts` FFmpeg repairs jumps of the clock, and with it a frame has the same timestamp after any seek.
    let keeps_timestamps = stream.is_seekable.then(|| "-copyts".into());
    keeps_timestamps.into_iter().chain(seek.into_iter().flatten()).chain(stream.input.clone()).collect()
}

/// The frames with their timestamps in the file, from the first or from about the timestamp `seek`.
pub fn frames(
    stream: &StreamInfo,
    decoding: &Decoding,
    seek: Option<Micros>,
    on_log_line: impl FnMut(&str) + Send + 'static,
) -> Result<Frames> {
    let mut filters = Vec::new();
    if stream.may_be_interlaced {
        filters.push("bwdif=mode=send_field:deint=interlaced".into());
    }
    if let Some(seek) = seek {
        // Some decoders deliver grey frames between a seek and the first keyframe.
        filters.push(format!("select='st(0,ld(0)+key)*gte(t,{})'", (seek - KEPT_BEFORE) as f64 / SECOND as f64));
    }
    if stream.pixel_format == "pal8" {
        filters.push("format=rgba".into());
    }
    let turned = Size::new(stream.size.height, stream.size.width);
    let may_shrink = decoding.scale(stream.size).min(decoding.scale(turned)) < MAX_SCALE;
    // The colours of transparent pixels must not bleed into their neighbours.
    let premultiplies = stream.has_alpha && may_shrink && !decoding.detail.premultiplied;
    if premultiplies {
        filters.push("premultiply=inplace=1".into());
    }
    filters.push(scale_filter(decoding));

    let filters = Filters { chain: filters, source_size: Some(stream.size) };
    let mut decoder = Decoder::open(&input(stream, seek), filters, on_log_line)?;
    let premultiplied = premultiplies || decoding.detail.premultiplied;
    Ok(Box::new(std::iter::from_fn(move || {
        let mut next = decoder.next_frame(FRAME_TIMEOUT, || true).transpose()?;
        next.iter_mut().for_each(|(_, frame)| frame.layout.premultiplied = premultiplied);
        Some(next)
    })))
}

/// FFmpeg works the size out for each frame, since it may change midway.
fn scale_filter(decoding: &Decoding) -> String {
    let ([width, height], fit) = (decoding.bounds(), if decoding.detail.covers { "max" } else { "min" });
    let scale = format!("{fit}({width}/(iw*sar),{height}/ih)");
    let side = |stored: &str, shown: &str| {
        format!("'if(lt({scale},{MAX_SCALE}),min({stored},2*ceil({shown}*{scale}/2-0.001)),{stored})'")
    };
    let flags = "bilinear+accurate_rnd+full_chroma_int+full_chroma_inp";
    format!("scale=w={}:h={}:flags={flags}", side("iw", "iw*sar"), side("ih", "ih"))
}
