//! Opens a stage's font, and finds the installed fonts that fill its gaps.

use std::{
    collections::BTreeSet,
    sync::{Arc, LazyLock},
};

use anyhow::{Context, Result};
use cosmic_text::{
    Fallback, FontSystem, PlatformFallback,
    fontdb::{Database, FaceInfo, Family, Language, Query, Source},
};
use unicode_script::Script;

use crate::{diagnostic::Diagnostic, suggest::remedy};

/// The family under which a stage's font is known while it is shaped, so that no installed namesake takes its place.
pub const FAMILY: &str = "The stage's font";
/// Chooses between the regional forms of Chinese characters. It is fixed, so that a replay elsewhere looks the same.
const LOCALE: &str = "en-US";
const EMOJI_FAMILIES: [&str; 4] = ["Noto Color Emoji", "Apple Color Emoji", "Segoe UI Emoji", "Twemoji"];

static FALLBACK_FONTS: LazyLock<Database> = LazyLock::new(|| InstalledFonts::load().0);

/// One face of a font file. Clones share its data.
#[derive(Clone)]
pub struct Font(FaceInfo);

/// The fonts that were installed at one moment.
pub struct InstalledFonts(Database);

impl InstalledFonts {
    pub fn load() -> Self {
        let mut fonts = Database::new();
        fonts.load_system_fonts();
        Self(fonts)
    }

    /// The regular face of a family.
    pub fn find(&self, family: &str) -> Result<Font> {
        let query = Query { families: &[Family::Name(family)], ..Default::default() };
        let face = self.0.query(&query).and_then(|id| self.0.face(id)).ok_or_else(|| {
            let installed = self.0.faces().flat_map(|face| &face.families).map(|(name, _)| name.as_str());
            let known = ["sans", "mono"].into_iter().chain(BTreeSet::from_iter(installed));
            Diagnostic::new(format!("no font `{family}` is installed")).with_remedy(remedy(family, known))
        })?;
        Ok(Font::of(face))
    }
}

impl Font {
    /// The first face of a TrueType or OpenType file.
    pub fn parse(file: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self> {
        let mut fonts = Database::new();
        fonts.load_font_source(Source::Binary(Arc::new(file)));
        fonts.faces().next().map(Self::of).context("it is no TrueType or OpenType font")
    }

    /// The face passes for a regular one, so that the fonts which fill its gaps are regular too.
    fn of(face: &FaceInfo) -> Self {
        let (weight, style, stretch) = Default::default();
        let families = vec![(FAMILY.into(), Language::English_UnitedStates)];
        Self(FaceInfo { families, weight, style, stretch, ..face.clone() })
    }

    /// A shaper with this font as [`FAMILY`]. The first one `with_fallback` blocks while the installed fonts are listed.
    pub(super) fn shaper(&self, with_fallback: bool) -> (FontSystem, cosmic_text::fontdb::ID) {
        let mut fonts = if with_fallback { FALLBACK_FONTS.clone() } else { Database::new() };
        let id = fonts.push_face_info(self.0.clone());
        let order = EmojiFirst([&EMOJI_FAMILIES, PlatformFallback.common_fallback()].concat());
        (FontSystem::new_with_locale_and_db_and_fallback(LOCALE.into(), fonts, order), id)
    }
}

/// The system's order of fallback fonts, after the colour emoji. Some text fonts have plain drawings of a few emoji.
struct EmojiFirst(Vec<&'static str>);

impl Fallback for EmojiFirst {
    fn common_fallback(&self) -> &[&'static str] {
        &self.0
    }

    fn forbidden_fallback(&self) -> &[&'static str] {
        PlatformFallback.forbidden_fallback()
    }

    fn script_fallback(&self, script: Script, locale: &str) -> &[&'static str] {
        PlatformFallback.script_fallback(script, locale)
    }
}
