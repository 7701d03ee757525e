//! Shapes text, and places its glyphs in lines.

use std::collections::BTreeSet;

use cosmic_text::{
    Attrs, Buffer, Family, FeatureTag, FontFeatures, FontSystem, Metrics, Shaping, Wrap,
    fontdb::{ID, Weight},
};

use super::font::{FAMILY, Font};

/// Words, and the settings that decide the shapes of their letters. Lengths are in line heights.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text {
    /// One line or several.
    pub words: String,
    /// How shorter lines stand against the longest.
    pub align: Align,
    /// What is added between letters.
    pub tracking: f32,
    /// How far the outline reaches beyond the letters.
    pub outline: f32,
}

/// How the lines of a [`Text`] are aligned.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Align {
    /// At their middles.
    #[default]
    Center,
    /// At their left ends.
    Left,
    /// At their right ends.
    Right,
}

/// Placed glyphs. Lengths are in line heights from the top left, and a line is as high as the font's ascent and descent.
pub struct Layout {
    pub fonts: FontSystem,
    pub glyphs: Vec<Glyph>,
    pub size: [f32; 2],
    /// The length of one em.
    pub em: f32,
    /// The characters that no font has.
    missing: BTreeSet<char>,
}

pub struct Glyph {
    pub font: ID,
    pub id: u16,
    /// The left end of its baseline.
    pub origin: [f32; 2],
}

/// A warning that names the characters of `words` which neither `font` nor any installed font has. `None` if there are
/// none.
pub fn missing_glyphs(font: &Font, words: &str) -> Option<String> {
    Layout::new(font, &Text { words: words.into(), ..Text::default() }).warning()
}

impl Layout {
    /// Listing the installed fonts is slow, so they are used only if `font` lacks a glyph.
    pub fn new(font: &Font, text: &Text) -> Self {
        let alone = Self::shape(font.shaper(false), text);
        if alone.missing.is_empty() { alone } else { Self::shape(font.shaper(true), text) }
    }

    fn warning(&self) -> Option<String> {
        const MAX_NAMED: usize = 12;
        let name = |character: &char| format!("{character} (U+{:04X})", u32::from(*character));
        let more = (self.missing.len() > MAX_NAMED).then(|| "and more".into());
        let names = self.missing.iter().take(MAX_NAMED).map(name).chain(more).collect::<Vec<_>>().join(", ");
        let remedy = "name a `font` that has them, or install one such as Noto";
        (!names.is_empty()).then(|| format!("no font has these glyphs, which show as boxes: {names}; {remedy}"))
    }

    fn shape((mut fonts, own_font): (FontSystem, ID), text: &Text) -> Self {
        let mut layout_metrics = None;
        if let Some(font) = fonts.get_font(own_font, Weight::NORMAL) {
            let metrics = font.metrics();
            let height = metrics.ascent - metrics.descent;
            layout_metrics =
                (height > 0.0).then(|| (f32::from(metrics.units_per_em) / height, metrics.ascent / height));
        }
        let mut layout = Self { fonts, glyphs: Vec::new(), size: [0.0; 2], em: 1.0, missing: BTreeSet::new() };
        // The shaper panics without a font that it can read.
        let Some((em, ascent)) = layout_metrics else {
            layout.missing.extend(text.words.chars());
            return layout;
        };
        layout.em = em;
        let mut lines = Vec::new();
        for line in text.words.lines() {
            let first = layout.glyphs.len();
            let width = layout.add_line(&line.replace(char::is_control, ""), layout.size[1] + ascent, text.tracking);
            lines.push((first..layout.glyphs.len(), width));
            layout.size = [layout.size[0].max(width), layout.size[1] + 1.0];
        }
        let share = match text.align {
            Align::Left => 0.0,
            Align::Center => 0.5,
            Align::Right => 1.0,
        };
        for (glyphs, width) in lines {
            layout.glyphs[glyphs].iter_mut().for_each(|glyph| glyph.origin[0] += share * (layout.size[0] - width));
        }
        layout
    }

    /// Returns the line's width.
    fn add_line(&mut self, line: &str, baseline: f32, tracking: f32) -> f32 {
        /// The shaper's unit. It is large, because the shaper rounds some lengths to whole units.
        const EM: f32 = 1024.0;
        let mut features = FontFeatures::new();
        if tracking != 0.0 {
            features.disable(FeatureTag::STANDARD_LIGATURES);
        }
        let mut buffer = Buffer::new_empty(Metrics::new(EM, EM));
        buffer.set_wrap(Wrap::None);
        buffer.set_text(
            line,
            &Attrs::new().family(Family::Name(FAMILY)).font_features(features),
            Shaping::Advanced,
            None,
        );
        buffer.shape_until_scroll(&mut self.fonts, false);

        let mut pen = 0.0;
        for run in buffer.layout_runs() {
            // From left to right, whichever way each word is read. A cluster is a letter with its marks.
            let mut clusters: Vec<_> = run.glyphs.chunk_by(|a, b| a.start == b.start).collect();
            let left =
                |cluster: &[cosmic_text::LayoutGlyph]| cluster.iter().map(|glyph| glyph.x).fold(f32::MAX, f32::min);
            clusters.sort_by(|a, b| left(a).total_cmp(&left(b)));
            for cluster in clusters {
                let advance = cluster.iter().map(|glyph| glyph.w).sum::<f32>() / EM * self.em;
                pen += if advance > 0.0 && pen > 0.0 { tracking } else { 0.0 };
                for glyph in cluster {
                    let x = pen + ((glyph.x - left(cluster)) / EM + glyph.x_offset) * self.em;
                    let y = baseline + (glyph.y / EM - glyph.y_offset) * self.em;
                    self.glyphs.push(Glyph { font: glyph.font_id, id: glyph.glyph_id, origin: [x, y] });
                    if glyph.glyph_id == 0 {
                        self.missing.extend(run.text.get(glyph.start..glyph.end).unwrap_or_default().chars());
                    }
                }
                pen += advance;
            }
        }
        pen
    }
}
