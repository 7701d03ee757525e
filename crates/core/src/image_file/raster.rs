//! Decodes the pixel formats, and applies a file's colour profile and orientation.

use std::io::Cursor;

use anyhow::{Context, Result};
use image::{DynamicImage, ImageBuffer, ImageDecoder, ImageFormat, ImageReader, Limits};
use zune_jpeg::zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions};

use super::{color_profile::ColorProfile, tiff::Tiff};

/// The limit for an image's decoded pixels.
const MAX_IMAGE_BYTES: u64 = 2 << 30;

/// Returns upright sRGB with straight alpha.
pub fn decode(bytes: &[u8], format: ImageFormat) -> Result<DynamicImage> {
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_IMAGE_BYTES);
    let mut tiff = (format == ImageFormat::Tiff).then(|| Tiff::open(bytes)).transpose()?;
    if let Some(tiff) = tiff.take_if(|tiff| tiff.needs_own_decoding()) {
        return tiff.decode(limits);
    }

    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(limits.clone());
    let mut decoder = reader.into_decoder()?;
    limits.reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    let profile =
        tiff.as_mut().map_or_else(|| ColorProfile::parse(decoder.icc_profile().ok().flatten()), Tiff::profile);
    let mut image = if format == ImageFormat::Jpeg && profile.is_cmyk() && is_cmyk_jpeg(bytes) {
        decode_cmyk_jpeg(bytes, decoder.dimensions(), &profile)?
    } else {
        let image = DynamicImage::from_decoder(decoder)?;
        profile.to_srgb(match tiff {
            Some(tiff) => tiff.with_straight_alpha(image),
            None => image,
        })
    };
    image.apply_orientation(orientation);
    Ok(image)
}

fn cmyk_jpeg_decoder(bytes: &[u8]) -> zune_jpeg::JpegDecoder<ZCursor<&[u8]>> {
    let options = DecoderOptions::default().set_strict_mode(false).jpeg_set_out_colorspace(ColorSpace::CMYK);
    let options = options.set_max_width(usize::MAX).set_max_height(usize::MAX);
    zune_jpeg::JpegDecoder::new_with_options(ZCursor::new(bytes), options)
}

fn is_cmyk_jpeg(bytes: &[u8]) -> bool {
    let mut decoder = cmyk_jpeg_decoder(bytes);
    decoder.decode_headers().is_ok() && matches!(decoder.input_colorspace(), Some(ColorSpace::CMYK | ColorSpace::YCCK))
}

/// The `image` crate turns CMYK into RGB without the profile, so this asks its JPEG decoder for the inks.
fn decode_cmyk_jpeg(bytes: &[u8], (width, height): (u32, u32), profile: &ColorProfile) -> Result<DynamicImage> {
    let mut samples = cmyk_jpeg_decoder(bytes).decode()?;
    let to_srgb = profile.cmyk_to_srgb();
    let mut row = Vec::new();
    for stored in samples.chunks_mut(4 * width.max(1) as usize) {
        // JPEG files store inks inverted.
        row.clear();
        row.extend(stored.iter().map(|value| u16::from(!value) * 257));
        to_srgb(&mut row);
        stored.iter_mut().zip(&row).for_each(|(stored, value)| *stored = (value.saturating_add(128) / 257) as u8);
    }
    Ok(DynamicImage::ImageRgba8(ImageBuffer::from_raw(width, height, samples).context("it lacks some of its pixels")?))
}
