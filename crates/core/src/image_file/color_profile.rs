//! Converts pixels to sRGB through an image's ICC profile. Colours outside sRGB are clipped.

use std::sync::Arc;

use image::{DynamicImage, ImageBuffer, Pixel, Rgba};
use moxcms::{CmsError, DataColorSpace, Layout, TransformExecutor};

/// How many levels of 255 a profile may move a colour, and still count as sRGB.
const SRGB_TOLERANCE: u8 = 1;

type Transform<T> = Result<Arc<dyn TransformExecutor<T> + Send + Sync>, CmsError>;

/// An image's ICC profile. One that is missing, damaged or for another colour model is ignored, as browsers do.
pub struct ColorProfile(Option<moxcms::ColorProfile>);

impl ColorProfile {
    pub fn parse(icc: Option<Vec<u8>>) -> Self {
        Self(icc.and_then(|icc| moxcms::ColorProfile::new_from_slice(&icc).ok()))
    }

    pub fn is_cmyk(&self) -> bool {
        self.0.as_ref().is_some_and(|profile| profile.color_space == DataColorSpace::Cmyk)
    }

    /// Converts an RGB or grey image. Alpha must be straight.
    pub fn to_srgb(&self, image: DynamicImage) -> DynamicImage {
        let Some(profile) = &self.0 else { return image };
        let srgb = moxcms::ColorProfile::new_srgb();
        let shallow = |layout| profile.create_transform_8bit(layout, &srgb, Layout::Rgba, Default::default());
        let deep = |layout| profile.create_transform_16bit(layout, &srgb, Layout::Rgba, Default::default());
        let is_deep = image.color().bytes_per_pixel() > image.color().channel_count();
        let converted = match (profile.color_space, is_deep) {
            (DataColorSpace::Rgb, _) if is_srgb(shallow(Layout::Rgba)) => None,
            (DataColorSpace::Rgb, false) => convert(&image.to_rgba8(), shallow(Layout::Rgba)).map(Into::into),
            (DataColorSpace::Rgb, true) => convert(&image.to_rgba16(), deep(Layout::Rgba)).map(Into::into),
            (DataColorSpace::Gray, _) if !image.color().has_color() => {
                convert(&image.to_luma_alpha16(), deep(Layout::GrayAlpha)).map(Into::into)
            }
            _ => None,
        };
        converted.unwrap_or(image)
    }

    /// A function that turns CMYK pixels, with 0 for no ink, into opaque RGBA in place. Without a CMYK profile, each
    /// ink simply takes away its share of the light.
    pub fn cmyk_to_srgb(&self) -> impl Fn(&mut [u16]) + use<> {
        let srgb = moxcms::ColorProfile::new_srgb();
        let transform = self.0.as_ref().filter(|_| self.is_cmyk()).and_then(|profile| {
            profile.create_transform_16bit(Layout::Rgba, &srgb, Layout::Rgb, Default::default()).ok()
        });
        move |inks| {
            let mut rgb = vec![0; inks.len() / 4 * 3];
            let is_converted = transform.as_ref().is_some_and(|transform| transform.transform(inks, &mut rgb).is_ok());
            for (pixel, rgb) in inks.as_chunks_mut().0.iter_mut().zip(rgb.as_chunks().0) {
                let [cyan, magenta, yellow, black] = *pixel;
                let light = |ink: u16| (u32::from(!ink) * u32::from(!black) / 65535) as u16;
                let [red, green, blue] = if is_converted { *rgb } else { [cyan, magenta, yellow].map(light) };
                *pixel = [red, green, blue, u16::MAX];
            }
        }
    }
}

/// Most profiles are some variant of sRGB. Skipping them saves time, and keeps the pixels exact.
fn is_srgb(transform: Transform<u8>) -> bool {
    let levels = [0, 12, 64, 128, 200, 255];
    let greys = levels.map(|level| [level, level, level, 255]);
    let probe = [&greys[..], &[[200, 60, 60, 255], [60, 200, 60, 255], [60, 60, 200, 255]]].concat().concat();
    let mut converted = vec![0; probe.len()];
    transform.and_then(|transform| transform.transform(&probe, &mut converted)).is_ok()
        && probe.iter().zip(converted).all(|(before, after)| before.abs_diff(after) <= SRGB_TOLERANCE)
}

fn convert<T: Copy + Default, P: Pixel<Subpixel = T>>(
    image: &ImageBuffer<P, Vec<T>>,
    transform: Transform<T>,
) -> Option<ImageBuffer<Rgba<T>, Vec<T>>>
where
    Rgba<T>: Pixel<Subpixel = T>,
{
    let mut converted = vec![T::default(); image.pixels().len() * 4];
    transform.ok()?.transform(image, &mut converted).ok()?;
    ImageBuffer::from_raw(image.width(), image.height(), converted)
}
