//! The images, fonts and videos that stages name. Each file is read once.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use ab_glyph::{FontArc, FontVec};
use anyhow::{Context, Result, anyhow};
use image::{DynamicImage, ImageDecoder, ImageReader, Limits};

use crate::{
    files::{Files, resolve, scheme},
    suggest::remedy,
};

const MAX_FILE_BYTES: u64 = 512 << 20;
const MAX_IMAGE_BYTES: u64 = 2 << 30;

#[derive(Clone)]
pub enum Asset {
    /// The picture that the scene's `source` chain draws.
    Source,
    /// The picture that reaches the stage.
    Picture,
    Image(Arc<DynamicImage>),
    Font(FontArc),
    Video(Video),
}

/// Where moving pictures come from. Nothing is opened until they are played.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Video {
    Clip(PathBuf),
    Stream(String),
    Camera(String),
}

/// Finds files relative to one folder.
pub struct Assets {
    folder: PathBuf,
    images: HashMap<PathBuf, Asset>,
    pub files: Files,
    system_fonts: Option<fontdb::Database>,
}

impl Assets {
    pub fn in_folder(folder: &Path, files: Files) -> Self {
        Self { folder: folder.into(), images: HashMap::new(), files, system_fonts: None }
    }

    pub fn path(&self, written: &str) -> PathBuf {
        resolve(&self.folder, written)
    }

    /// An image file, `source` or `picture`.
    pub fn image(&mut self, written: &str) -> Result<Asset> {
        let path = match written {
            "source" => return Ok(Asset::Source),
            "picture" => return Ok(Asset::Picture),
            _ => self.path(written),
        };
        let bytes = read_image(&path, &mut self.files)?;
        if !self.images.contains_key(&path) {
            let image = decode(&path, &bytes)?;
            self.images.insert(path.clone(), Asset::Image(Arc::new(image)));
        }
        Ok(self.images[&path].clone())
    }

    /// A file, or the URL of a stream.
    pub fn video(&self, written: &str) -> Asset {
        let is_url = scheme(written).is_some() && !self.path(written).exists();
        Asset::Video(if is_url { Video::Stream(written.into()) } else { Video::Clip(self.path(written)) })
    }

    /// An embedded font, a font file, or the family name of an installed font.
    pub fn font(&mut self, written: &str) -> Result<Asset> {
        let path = self.path(written);
        let is_file =
            path.extension().is_some_and(|end| ["ttf", "otf", "ttc"].iter().any(|font| end.eq_ignore_ascii_case(font)));
        let font = match written {
            "sans" => FontArc::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT)?,
            "mono" => FontArc::try_from_slice(epaint_default_fonts::HACK_REGULAR)?,
            _ if is_file => {
                let cannot = || format!("cannot read the font {}", path.display());
                FontArc::try_from_vec(self.files.read(&path, MAX_FILE_BYTES).with_context(cannot)?.bytes.to_vec())
                    .with_context(cannot)?
            }
            family => self.installed_font(family)?,
        };
        Ok(Asset::Font(font))
    }

    fn installed_font(&mut self, family: &str) -> Result<FontArc> {
        let fonts = self.system_fonts.get_or_insert_with(|| {
            let mut fonts = fontdb::Database::new();
            fonts.load_system_fonts();
            fonts
        });
        let query = fontdb::Query { families: &[fontdb::Family::Name(family)], ..Default::default() };
        let open = |data: &[u8], index| FontVec::try_from_vec_and_index(data.to_vec(), index);
        let font = fonts.query(&query).and_then(|id| fonts.with_face_data(id, open)).ok_or_else(|| {
            let installed = fonts.faces().flat_map(|face| &face.families).map(|(name, _)| name.as_str());
            let installed: std::collections::BTreeSet<_> = installed.collect();
            anyhow!(
                "no font `{family}` is installed; {}",
                remedy(family, ["sans", "mono"].into_iter().chain(installed))
            )
        })?;
        Ok(font?.into())
    }
}

pub fn read_image(path: &Path, files: &mut Files) -> Result<Arc<[u8]>> {
    Ok(files.read(path, MAX_FILE_BYTES).map_err(|error| unreadable(path, error))?.bytes)
}

pub fn decode(path: &Path, bytes: &[u8]) -> Result<DynamicImage> {
    read_upright(bytes).map_err(|error| unreadable(path, error))
}

fn unreadable(path: &Path, why: impl std::fmt::Display) -> anyhow::Error {
    anyhow!("cannot read the image {}: {why}", path.display())
}

fn read_upright(bytes: &[u8]) -> image::ImageResult<DynamicImage> {
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_IMAGE_BYTES);
    let mut reader = ImageReader::new(std::io::Cursor::new(bytes)).with_guessed_format()?;
    reader.limits(limits.clone());
    let mut decoder = reader.into_decoder()?;
    limits.reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok(image)
}
