//! Reads the clips that need no FFmpeg: still pictures, image sequences and animated WebP.

use std::{fs::File, io::BufReader, path::Path};

use anyhow::{Context, Result};
use image::{
    AnimationDecoder, RgbaImage,
    codecs::{png::PngDecoder, webp::WebPDecoder},
    imageops,
};

use super::decoding::{Decoding, Frames, Micros, SECOND};
use afterimage_core::{
    asset::read_image,
    clip::{Clip, ClipKind, SEQUENCE_FPS},
    files::{Files, open_plain},
    image_file::ImageFile,
    size::Size,
    video_frame::{FrameLayout, VideoFrame},
};

/// How long a picture lasts among clips that follow each other.
const STILL_LENGTH: Micros = 5 * SECOND;
/// Browsers show a frame for this long if an animation gives its frames no time to speak of.
const DEFAULT_DELAY: Micros = SECOND / 10;
const MIN_DELAY: Micros = SECOND / 100;
/// Every GPU takes textures of this size.
const MAX_SIDE: u32 = 8192;

#[derive(Clone, Copy)]
pub enum Pictures {
    /// One frame in each of the clip's files.
    Files,
    /// With the delay that replaces those of its frames, if any.
    AnimatedWebp(Option<Micros>),
}

fn open(path: &Path) -> Result<BufReader<File>> {
    Ok(BufReader::new(open_plain(path)?))
}

fn start_in_sequence(frame: usize) -> Micros {
    (frame as f64 * SECOND as f64 / SEQUENCE_FPS).round() as Micros
}

impl Pictures {
    /// Returns the clip's kind, length and number of frames. `None` if FFmpeg must read it.
    pub fn probe(clip: &Clip) -> Result<Option<(Self, Micros, i64)>> {
        match &clip.kind {
            ClipKind::Sequence(files) => {
                return Ok(Some((Self::Files, start_in_sequence(files.len()), files.len() as i64)));
            }
            ClipKind::Still => {}
            ClipKind::Video => {
                if let Some(webp) =
                    image_webp::WebPDecoder::new(open(&clip.path)?).ok().filter(|webp| webp.is_animated())
                {
                    let (count, stated) = (i64::from(webp.num_frames().max(1)), webp.loop_duration() as Micros * 1000);
                    let delay = (stated <= count * MIN_DELAY).then_some(DEFAULT_DELAY);
                    return Ok(Some((Self::AnimatedWebp(delay), delay.map_or(stated, |delay| count * delay), count)));
                }
                let is_animated_png = PngDecoder::new(open(&clip.path)?).and_then(|png| png.is_apng()).unwrap_or(false);
                if is_animated_png || !clip.has_still_extension() {
                    return Ok(None);
                }
            }
        }
        Ok(Some((Self::Files, STILL_LENGTH, 1)))
    }

    /// The frames from the one that shows at `from`, or from an earlier one.
    pub fn frames(self, clip: &Clip, decoding: Decoding, from: Micros) -> Result<Frames> {
        if let Self::AnimatedWebp(delay) = self {
            let frames = WebPDecoder::new(open(&clip.path)?)?.into_frames().scan(0, move |clock, frame| {
                Some(frame.map_err(Into::into).map(|frame| {
                    let own_delay = std::time::Duration::from(frame.delay()).as_micros() as Micros;
                    let start = std::mem::replace(clock, *clock + delay.unwrap_or(own_delay));
                    (start, to_frame(frame.into_buffer(), &decoding))
                }))
            });
            return Ok(Box::new(frames));
        }
        let files = clip.files().to_vec();
        let (first, is_sequence) =
            ((1..files.len()).take_while(|frame| start_in_sequence(*frame) <= from).count(), files.len() > 1);
        Ok(Box::new(files.into_iter().enumerate().skip(first).map(move |(index, path)| {
            let frame = read_picture(&path, &decoding).map(|frame| (start_in_sequence(index), frame));
            if is_sequence { frame.with_context(|| path.display().to_string()) } else { frame }
        })))
    }

    /// Decodes every frame.
    pub fn check(self, clip: &Clip) -> Result<()> {
        let decoding = Decoding { canvas: Size::new(1, 1), detail: Default::default(), takes_blocks: false };
        self.frames(clip, decoding, 0)?.try_for_each(|frame| frame.map(drop))
    }
}

fn read_picture(path: &Path, decoding: &Decoding) -> Result<VideoFrame> {
    let pixels = match ImageFile::decode(&read_image(path, &mut Files::default())?)? {
        ImageFile::Raster(pixels) => pixels,
        ImageFile::Svg(svg) => {
            let [width, height] = decoding.bounds().map(|side| side.min(MAX_SIDE.into()).ceil() as u32);
            svg.rasterise(svg.raster_size(Size::new(width, height), MAX_SIDE))
        }
    };
    Ok(to_frame(pixels.into_rgba8(), decoding))
}

fn to_frame(mut image: RgbaImage, decoding: &Decoding) -> VideoFrame {
    let (width, height) = image.dimensions();
    let reduction = decoding.reduction(Size::new(width, height)).max(width.max(height).div_ceil(MAX_SIDE));
    let mut premultiplied = decoding.detail.premultiplied;
    if reduction > 1 {
        // The colours of transparent pixels must not bleed into their neighbours.
        for pixel in image.pixels_mut().filter(|pixel| !premultiplied && pixel[3] < u8::MAX) {
            let alpha = u16::from(pixel[3]);
            pixel.0[..3].iter_mut().for_each(|level| *level = ((u16::from(*level) * alpha + 127) / 255) as u8);
        }
        premultiplied = true;
        image = imageops::thumbnail(&image, width.div_ceil(reduction), height.div_ceil(reduction));
    }
    let size = Size::new(image.width(), image.height());
    let pixel_aspect = Size::new(width, height).aspect() / size.aspect();
    VideoFrame {
        layout: FrameLayout { pixel_aspect, premultiplied, ..FrameLayout::rgba(size) },
        bytes: image.into_raw(),
    }
}
