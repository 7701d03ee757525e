//! Draws a text's glyphs into images.

use cosmic_text::fontdb::Weight;
use image::{Pixel, Rgba, RgbaImage};
use swash::{
    scale::{
        Render, ScaleContext, Source, StrikeWith,
        image::{Content, Image},
    },
    zeno::{Fill, Join, Stroke, Style, Vector},
};

use super::{
    font::Font,
    layout::{Layout, Text},
};

/// The height of a line in pixels, unless the text has to shrink to fit `MAX_SIDE`.
const LINE_PIXELS: f32 = 320.0;
const MAX_SIDE: f32 = 4000.0;
/// Transparent pixels around the text, so that the smaller mip levels fade out at their edges.
const MARGIN: i32 = 16;
/// The most pixels that are added at each side for marks and flourishes that reach beyond the margin.
const MAX_OVERHANG: i32 = 320;
const TRANSPARENT_WHITE: Rgba<u8> = Rgba([255, 255, 255, 0]);

/// A drawn text, in sRGB with straight alpha.
pub struct TextImages {
    /// White letters, and emoji in their own colours. Without any glyph it is one transparent pixel.
    pub glyphs: RgbaImage,
    /// Its alpha covers the glyphs and their outline. It is white on coloured glyphs and black elsewhere. It has the
    /// centre and the scale of `glyphs`, and may be larger. `None` without an outline or a coloured glyph.
    pub masks: Option<RgbaImage>,
}

/// A glyph's pixels, and the position of their top left from that of the text.
struct Bitmap {
    image: Image,
    corner: [i32; 2],
}

/// Takes tens of milliseconds, which is too slow for the performance thread.
pub fn rasterise(font: &Font, text: &Text) -> TextImages {
    let mut layout = Layout::new(font, text);
    if layout.glyphs.is_empty() {
        return TextImages { glyphs: RgbaImage::new(1, 1), masks: None };
    }
    let line_pixels = LINE_PIXELS.min(MAX_SIDE / layout.size[0].max(layout.size[1]));
    let size = layout.size.map(|length| (length * line_pixels).max(1.0) as i32);
    let sources = [Source::ColorOutline(0), Source::ColorBitmap(StrikeWith::BestFit), Source::Outline];
    let fills = draw_glyphs(&mut layout, line_pixels, &sources, Fill::NonZero.into());
    let margins = [0, 1].map(|axis| {
        let overhang = |Bitmap { image, corner }: &Bitmap| {
            let length = [image.placement.width, image.placement.height][axis] as i32;
            (-corner[axis]).max(corner[axis] + length - size[axis])
        };
        fills.iter().map(overhang).max().unwrap_or(0).clamp(MARGIN, MAX_OVERHANG)
    });
    let blank = |margins: [i32; 2], background| {
        RgbaImage::from_pixel((size[0] + 2 * margins[0]) as u32, (size[1] + 2 * margins[1]) as u32, background)
    };
    let mut glyphs = blank(margins, TRANSPARENT_WHITE);
    fills.iter().for_each(|fill| fill.paint(&mut glyphs, margins, |color| color));

    let outline_pixels = text.outline * line_pixels;
    let masks = (outline_pixels > 0.0 || fills.iter().any(Bitmap::is_colored)).then(|| {
        let margins = margins.map(|margin| margin + outline_pixels.ceil() as i32);
        let mut masks = blank(margins, Rgba([0; 4]));
        let mut stroke = Stroke::new(2.0 * outline_pixels);
        let outlined: &[_] = if outline_pixels > 0.0 { &[Source::Outline] } else { &[] };
        let strokes = draw_glyphs(&mut layout, line_pixels, outlined, (*stroke.join(Join::Round)).into());
        for bitmap in strokes.iter().chain(&fills) {
            let level = if bitmap.is_colored() { 255 } else { 0 };
            bitmap.paint(&mut masks, margins, |color| Rgba([level, level, level, color[3]]));
        }
        masks
    });
    TextImages { glyphs, masks }
}

/// Draws each glyph from the first of `sources` that its font has.
fn draw_glyphs(layout: &mut Layout, line_pixels: f32, sources: &[Source], style: Style) -> Vec<Bitmap> {
    let mut context = ScaleContext::new();
    let bitmaps = layout.glyphs.iter().filter_map(|glyph| {
        let font = layout.fonts.get_font(glyph.font, Weight::NORMAL)?;
        // A variable font is drawn at the weight at which it was shaped.
        let builder = context.builder(font.as_swash()).variations([("wght", f32::from(Weight::NORMAL.0))]);
        let mut scaler = builder.size(layout.em * line_pixels).build();
        let [x, y] = glyph.origin.map(|length| length * line_pixels);
        let fraction = Vector::new(x - x.floor(), y.ceil() - y);
        let image = Render::new(sources).style(style).offset(fraction).render(&mut scaler, glyph.id)?;
        let corner = [x.floor() as i32 + image.placement.left, y.ceil() as i32 - image.placement.top];
        Some(Bitmap { image, corner })
    });
    bitmaps.collect()
}

impl Bitmap {
    fn is_colored(&self) -> bool {
        self.image.content == Content::Color
    }

    /// `recolor` gets each of its pixels, which is white unless the glyph has its own colours.
    fn paint(&self, target: &mut RgbaImage, margins: [i32; 2], recolor: impl Fn(Rgba<u8>) -> Rgba<u8>) {
        let width = self.image.placement.width.max(1) as i32;
        for (index, bytes) in (0..).zip(self.image.data.chunks_exact(if self.is_colored() { 4 } else { 1 })) {
            let (x, y) = (margins[0] + self.corner[0] + index % width, margins[1] + self.corner[1] + index / width);
            let Some(pixel) = target.get_pixel_mut_checked(x as u32, y as u32) else { continue };
            let color =
                recolor(if let [alpha] = *bytes { Rgba([255, 255, 255, alpha]) } else { *Rgba::from_slice(bytes) });
            // Adding the coverage leaves no seam where joined letters meet.
            let alpha = pixel[3].saturating_add(color[3]);
            if color[3] > pixel[3] || color[3] == u8::MAX {
                *pixel = color;
            }
            pixel[3] = alpha;
        }
    }
}
