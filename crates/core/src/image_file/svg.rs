//! Parses and rasterises SVG.

use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use image::{DynamicImage, Rgba, RgbaImage};
use resvg::{
    tiny_skia::{Pixmap, Transform},
    usvg::{self, FontdbResolver, ImageHrefResolver, Resolvers},
};

use crate::{diagnostic::Diagnostic, size::Size};

/// Converting and drawing recurse into groups, and must fit on a thread's stack.
const MAX_DEPTH: u32 = 128;
/// A raster is made larger than the canvas only up to this many pixels.
const MAX_OVERSIZE_PIXELS: u64 = 20_000_000;

/// A parsed SVG drawing, with its text already turned into outlines.
pub struct Svg(usvg::Tree);

impl Svg {
    /// Fails if the drawing links to another file: a stranger's logo must not be able to show this computer's files.
    pub(super) fn parse(text: &str) -> Result<Self> {
        let link = OnceLock::new();
        let resolve_string = Box::new(|href: &str, _: &usvg::Options, _: &Resolvers| {
            link.get_or_init(|| href.chars().take(100).collect::<String>());
            None
        });
        let image_href = ImageHrefResolver { resolve_string, ..Default::default() };
        let options = usvg::Options { max_depth: MAX_DEPTH, ..Default::default() };
        let tree = usvg::Tree::from_str(text, &options, &Resolvers { image_href, font: &FontdbResolver::new(fonts) });
        match link.get().filter(|link| !link.is_empty()) {
            Some(link) => Err(Diagnostic::new(format!("it links to the image `{link}`"))
                .with_remedy("export it with its images embedded")
                .into()),
            None => tree.map(Self).map_err(|error| anyhow!("{error}")),
        }
    }

    /// The size that fits inside `canvas`, times a power of two, so that one mip level is drawn pixel for pixel. The
    /// factor leaves room to cover the canvas and to double the drawing, as far as memory and `max_side` allow.
    pub fn raster_size(&self, canvas: Size, max_side: u32) -> Size {
        let drawing = self.0.size();
        let scales = [canvas.width as f32 / drawing.width(), canvas.height as f32 / drawing.height()];
        let (contain, cover) = (scales[0].min(scales[1]), scales[0].max(scales[1]));
        let side = |length: f32| ((length * contain).round() as u32).clamp(1, max_side);
        let (mut size, mut factor) = (Size::new(side(drawing.width()), side(drawing.height())), 1.0);
        while factor < (cover / contain).max(2.0)
            && 2 * size.width.max(size.height) <= max_side
            && 4 * u64::from(size.width) * u64::from(size.height) <= MAX_OVERSIZE_PIXELS
        {
            size = Size::new(2 * size.width, 2 * size.height);
            factor *= 2.0;
        }
        size
    }

    /// Draws it stretched to `size`, in sRGB with straight alpha.
    pub fn rasterise(&self, Size { width, height }: Size) -> DynamicImage {
        let mut image = RgbaImage::new(width, height);
        if let Some(mut pixmap) = Pixmap::new(width, height) {
            let drawing = self.0.size();
            let stretch = Transform::from_scale(width as f32 / drawing.width(), height as f32 / drawing.height());
            resvg::render(&self.0, stretch, &mut pixmap.as_mut());
            for (pixel, drawn) in image.pixels_mut().zip(pixmap.pixels()) {
                let color = drawn.demultiply();
                *pixel = Rgba([color.red(), color.green(), color.blue(), color.alpha()]);
            }
        }
        image.into()
    }
}

/// The installed fonts. Text in a missing font falls back on the serif family, and vanishes if that is missing too, so
/// the embedded font then stands in for it.
fn fonts() -> fontdb::Database {
    let mut fonts = fontdb::Database::new();
    fonts.load_system_fonts();
    fonts.load_font_data(epaint_default_fonts::UBUNTU_LIGHT.into());
    if fonts.query(&fontdb::Query { families: &[fontdb::Family::Serif], ..Default::default() }).is_none() {
        fonts.set_serif_family("Ubuntu");
    }
    fonts
}
