//! Lays out and rasterises text.

use ab_glyph::{Font, FontArc, Glyph, ScaleFont, point};
use afterimage_core::{asset::Asset, setlist::Stage};
use image::{GrayAlphaImage, LumaA};

use super::image::upload;
use crate::{Gpu, Texture};

/// The height of a line in pixels, unless the text has to shrink to fit `MAX_SIDE`.
const LINE_PIXELS: f32 = 320.0;
const MAX_SIDE: f32 = 4000.0;
/// Transparent pixels around the text, so that the smaller mip levels fade out at their edges.
const MARGIN: f32 = 16.0;

/// The stage's font, if it has one.
pub fn font(stage: &Stage) -> Option<FontArc> {
    stage.assets.iter().find_map(|asset| if let Some(Asset::Font(font)) = asset { Some(font.clone()) } else { None })
}

/// Rasterises and uploads `text`. This is too slow for the performance thread.
pub fn text_texture(gpu: &Gpu, font: &FontArc, text: &str) -> Texture {
    upload(gpu, &rasterise(font, text).into(), u32::MAX)
}

/// White text on a transparent background, with each line centred.
fn rasterise(font: &FontArc, text: &str) -> GrayAlphaImage {
    let (_, width, height) = lay_out(font, text, LINE_PIXELS);
    let (glyphs, width, height) = lay_out(font, text, LINE_PIXELS * (MAX_SIDE / width.max(height)).min(1.0));
    let mut image =
        GrayAlphaImage::from_pixel((width + 2.0 * MARGIN) as u32, (height + 2.0 * MARGIN) as u32, LumaA([255, 0]));
    for outline in glyphs.into_iter().filter_map(|glyph| font.outline_glyph(glyph)) {
        let corner = outline.px_bounds().min + point(MARGIN + width / 2.0, MARGIN);
        outline.draw(|x, y, coverage| {
            let (x, y) = (x.wrapping_add_signed(corner.x as i32), y.wrapping_add_signed(corner.y as i32));
            if let Some(LumaA([_, alpha])) = image.get_pixel_mut_checked(x, y) {
                *alpha = alpha.saturating_add((coverage * 255.0).round() as u8);
            }
        });
    }
    image
}

/// Returns the glyphs, centred on x = 0, and the width and height of the block.
fn lay_out(font: &FontArc, text: &str, line_pixels: f32) -> (Vec<Glyph>, f32, f32) {
    let font = font.as_scaled(line_pixels);
    let (mut glyphs, mut width, mut height) = (Vec::<Glyph>::new(), 1f32, 0.0);
    for line in text.lines() {
        let (start, mut x) = (glyphs.len(), 0.0);
        for character in line.chars().filter(|character| !character.is_control()) {
            let id = font.glyph_id(character);
            x += glyphs[start..].last().map_or(0.0, |previous| font.kern(previous.id, id));
            glyphs.push(id.with_scale_and_position(line_pixels, point(x, height + font.ascent())));
            x += font.h_advance(id);
        }
        glyphs[start..].iter_mut().for_each(|glyph| glyph.position.x -= x / 2.0);
        (width, height) = (width.max(x), height + font.height());
    }
    (glyphs, width, height)
}
