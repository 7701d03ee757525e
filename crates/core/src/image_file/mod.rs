//! Decodes image files: pixel formats to upright sRGB, and SVG to a drawing that can be rasterised at any size.

mod color_profile;
mod raster;
mod svg;
mod tiff;

use std::borrow::Cow;

use anyhow::Result;
use image::{DynamicImage, ImageFormat};
pub use svg::Svg;

use crate::{diagnostic::Diagnostic, size::Size};

/// A decoded image file.
pub enum ImageFile {
    /// In sRGB with straight alpha, and turned as the file's orientation tag says.
    Raster(DynamicImage),
    /// A vector drawing.
    Svg(Box<Svg>),
}

impl ImageFile {
    /// Tells the format from the contents. Fails if the pixels would take more than 2 GiB.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
        let format = if tiff::is_big_tiff(bytes) { Ok(ImageFormat::Tiff) } else { image::guess_format(bytes) };
        let (cause, remedy) = match format {
            Ok(format) if format.reading_enabled() => return raster::decode(bytes, format).map(Self::Raster),
            _ if text.starts_with(b"<") => return Ok(Self::Svg(Svg::parse(&String::from_utf8_lossy(text))?.into())),
            _ if bytes.get(4..8) == Some(b"ftyp") => {
                ("it is HEIC, AVIF or a video", "export a picture as JPEG or PNG, or play a video with `video`")
            }
            _ => ("its format is unknown", "export it as PNG, JPEG, WebP, GIF, BMP, TIFF or SVG"),
        };
        Err(Diagnostic::new(cause).with_remedy(remedy).into())
    }

    /// The pixels. An SVG is rasterised at its [`Svg::raster_size`] for `canvas` and `max_side`.
    pub fn pixels(&self, canvas: Size, max_side: u32) -> Cow<'_, DynamicImage> {
        match self {
            Self::Raster(pixels) => Cow::Borrowed(pixels),
            Self::Svg(svg) => Cow::Owned(svg.rasterise(svg.raster_size(canvas, max_side))),
        }
    }
}
