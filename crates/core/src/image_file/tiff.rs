//! The kinds of TIFF that the `image` crate refuses or misreads: palette, grey with alpha, CMYK and premultiplied alpha.

use std::io::Cursor;

use anyhow::{Context, Result, bail, ensure};
use image::{DynamicImage, ImageBuffer, Limits, Rgba, metadata::Orientation};
use tiff::{
    ColorType,
    decoder::{Decoder, DecodingResult},
    tags::{ByteOrder, ExtraSamples, PhotometricInterpretation, Tag},
};

use super::color_profile::ColorProfile;

type Rgba16Image = ImageBuffer<Rgba<u16>, Vec<u16>>;

/// The tags of a TIFF file's first image.
pub struct Tiff<'a> {
    bytes: &'a [u8],
    decoder: Decoder<Cursor<&'a [u8]>>,
    is_palette: bool,
    /// What the first sample after the colour's own is.
    extra_sample: Option<ExtraSamples>,
}

impl<'a> Tiff<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let mut decoder = Decoder::new(Cursor::new(bytes))?;
        let is_palette = decoder.find_tag_unsigned(Tag::PhotometricInterpretation)?
            == Some(PhotometricInterpretation::RGBPalette.to_u16());
        let extra_samples = decoder.find_tag_unsigned_vec(Tag::ExtraSamples)?.unwrap_or_default();
        let extra_sample = extra_samples.first().copied().and_then(ExtraSamples::from_u16);
        Ok(Self { bytes, decoder, is_palette, extra_sample })
    }

    pub fn needs_own_decoding(&mut self) -> bool {
        use ColorType::{CMYK, CMYKA, Gray, Multiband};
        self.is_palette || matches!(self.decoder.colortype(), Ok(Gray(2 | 4) | Multiband { .. } | CMYK(_) | CMYKA(_)))
    }

    /// The `image` crate loses a profile that is large beside the pixels.
    pub fn profile(&mut self) -> ColorProfile {
        ColorProfile::parse(self.decoder.get_tag_u8_vec(Tag::IccProfile).ok())
    }

    /// Divides the colour by alpha if the file has it premultiplied.
    pub fn with_straight_alpha(&self, image: DynamicImage) -> DynamicImage {
        if !self.is_premultiplied() {
            return image;
        }
        let mut image = image.into_rgba16();
        for Rgba([red, green, blue, alpha]) in image.pixels_mut() {
            [*red, *green, *blue] = [*red, *green, *blue].map(|value| unpremultiply(value, *alpha));
        }
        image.into()
    }

    /// Decodes a file that [`Self::needs_own_decoding`] to upright sRGB with straight alpha.
    pub fn decode(mut self, mut limits: Limits) -> Result<DynamicImage> {
        let (width, height) = self.decoder.dimensions()?;
        limits.reserve((u64::from(width) * u64::from(height)).saturating_mul(8))?;
        let profile = self.profile();
        let orientation = self.decoder.find_tag_unsigned(Tag::Orientation).ok().flatten();
        let samples =
            if self.is_palette { Samples::read(&self.relabelled_as_grey()?) } else { Samples::read(self.bytes) }?;
        let color_samples = if samples.is_cmyk { 4 } else { 1 };
        let has_alpha = samples.per_pixel > color_samples && self.extra_sample != Some(ExtraSamples::Unspecified);
        let alpha = |x, y| if has_alpha { samples.scaled(x, y, color_samples) } else { u16::MAX };
        let is_premultiplied = self.is_premultiplied();
        let straight = |value, x, y| if is_premultiplied { unpremultiply(value, alpha(x, y)) } else { value };

        let mut image = if samples.is_cmyk {
            let inks = |x, y| Rgba([0, 1, 2, 3].map(|ink| straight(samples.scaled(x, y, ink), x, y)));
            let mut image = Rgba16Image::from_fn(width, height, inks);
            image.chunks_mut(4 * width as usize).for_each(profile.cmyk_to_srgb());
            image.enumerate_pixels_mut().for_each(|(x, y, pixel)| pixel[3] = alpha(x, y));
            image.into()
        } else if self.is_palette {
            // All the reds come first, then the greens, then the blues.
            let palette = self.decoder.get_tag_u16_vec(Tag::ColorMap)?;
            ensure!(palette.len() == 3 << samples.bits, "its palette has the wrong size");
            let color = |x, y| {
                let entry = |channel: usize| palette[(channel << samples.bits) + usize::from(samples.get(x, y, 0))];
                let [red, green, blue] = [0, 1, 2].map(|channel| straight(entry(channel), x, y));
                Rgba([red, green, blue, alpha(x, y)])
            };
            profile.to_srgb(Rgba16Image::from_fn(width, height, color).into())
        } else {
            let grey = |x, y| image::LumaA([straight(samples.scaled(x, y, 0), x, y), alpha(x, y)]);
            profile.to_srgb(ImageBuffer::from_fn(width, height, grey).into())
        };
        image.apply_orientation(orientation.and_then(Orientation::from_exif).unwrap_or(Orientation::NoTransforms));
        Ok(image)
    }

    fn is_premultiplied(&self) -> bool {
        self.extra_sample == Some(ExtraSamples::AssociatedAlpha)
    }

    /// The `tiff` crate refuses palette images, but it decodes their indices if the file says that they are grey.
    fn relabelled_as_grey(&mut self) -> Result<Vec<u8>> {
        let (first_entry, entry_size, value_offset) = if is_big_tiff(self.bytes) { (8, 20, 12) } else { (2, 12, 8) };
        let encode = match self.decoder.byte_order() {
            ByteOrder::LittleEndian => u16::to_le_bytes,
            ByteOrder::BigEndian => u16::to_be_bytes,
        };
        let directory = self.decoder.ifd_pointer().context("it has no image")?.0 as usize;
        let mut bytes = self.bytes.to_vec();
        let mut entries = bytes.get_mut(directory + first_entry..).unwrap_or_default().chunks_exact_mut(entry_size);
        let entry = entries.find(|entry| entry[..2] == encode(Tag::PhotometricInterpretation.to_u16()));
        entry.context("its tags are damaged")?[value_offset..][..2]
            .copy_from_slice(&encode(PhotometricInterpretation::BlackIsZero.to_u16()));
        Ok(bytes)
    }
}

/// Whether the file starts as a BigTIFF, the variant with 64-bit offsets.
pub fn is_big_tiff(bytes: &[u8]) -> bool {
    bytes.starts_with(b"II+\0") || bytes.starts_with(b"MM\0+")
}

fn unpremultiply(value: u16, alpha: u16) -> u16 {
    (u32::from(value) * 65535 / u32::from(alpha.max(1))).min(65535) as u16
}

/// An image's decompressed samples, still packed as the file has them.
struct Samples {
    bytes: Vec<u8>,
    /// 1, 2, 4, 8 or 16.
    bits: usize,
    per_pixel: usize,
    is_cmyk: bool,
    row_stride: usize,
    /// `None` if a pixel's samples lie side by side.
    plane_stride: Option<usize>,
}

impl Samples {
    fn read(file: &[u8]) -> Result<Self> {
        let mut limits = tiff::decoder::Limits::default();
        limits.decoding_buffer_size = 1 << 30;
        limits.intermediate_buffer_size = 1 << 30;
        let mut decoder = Decoder::new(Cursor::new(file))?.with_limits(limits);
        let color = decoder.colortype()?;
        let mut buffer = DecodingResult::U8(Vec::new());
        let layout = decoder.read_image_to_buffer(&mut buffer)?;
        let bytes = match (buffer, color.bit_depth()) {
            (DecodingResult::U8(bytes), 1 | 2 | 4 | 8) => bytes,
            (DecodingResult::U16(words), 16) => bytemuck::cast_slice(&words).to_vec(),
            _ => bail!("its sample format is not supported; export it as PNG"),
        };
        ensure!(bytes.len() >= layout.complete_len, "it takes more than 1 GiB when decoded");
        Ok(Self {
            bytes,
            bits: color.bit_depth().into(),
            per_pixel: color.num_samples().into(),
            is_cmyk: matches!(color, ColorType::CMYK(_) | ColorType::CMYKA(_)),
            row_stride: layout.row_stride.map_or(0, usize::from),
            plane_stride: layout.plane_stride.filter(|_| layout.planes > 1).map(usize::from),
        })
    }

    fn get(&self, x: u32, y: u32, sample: usize) -> u16 {
        let (plane, index) = match self.plane_stride {
            Some(stride) => (sample * stride, x as usize),
            None => (0, x as usize * self.per_pixel + sample),
        };
        let bit = index * self.bits;
        match self.bytes.get(plane + y as usize * self.row_stride + bit / 8..).unwrap_or_default() {
            [first, second, ..] if self.bits == 16 => u16::from_ne_bytes([*first, *second]),
            [byte, ..] if self.bits <= 8 => u16::from((byte << (bit % 8)) >> (8 - self.bits)),
            _ => 0,
        }
    }

    /// A sample on a scale of 0 to 65,535.
    fn scaled(&self, x: u32, y: u32, sample: usize) -> u16 {
        self.get(x, y, sample) * (u16::MAX / (u16::MAX >> (16 - self.bits)))
    }
}
