//! The images, fonts and videos that stages name, and loading them.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

use ab_glyph::{FontArc, FontVec};
use anyhow::{Error, Result};

use crate::{
    diagnostic::Diagnostic,
    files::{Files, resolve, scheme},
    image_file::ImageFile,
    suggest::remedy,
};

const MAX_FILE_BYTES: u64 = 512 << 20;

/// What a parameter of the kind image, font, video or camera names. Clones share the data.
#[derive(Clone)]
pub enum Asset {
    /// The picture that the scene's `source` chain draws.
    Source,
    /// The picture that reaches the stage.
    Picture,
    /// A decoded image file.
    Image(Arc<ImageFile>),
    /// A loaded font.
    Font(FontArc),
    /// A clip, a stream or a camera.
    Video(VideoLocation),
}

/// Where a video comes from. Nothing is opened until it plays.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum VideoLocation {
    /// A video file.
    Clip(PathBuf),
    /// The URL of an incoming stream.
    Stream(String),
    /// A name from the config's `cameras`, or the system's name for a camera.
    Camera(String),
}

/// Loads the assets of one setlist. Paths are relative to one folder, and each image is decoded once.
pub(crate) struct Assets {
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

    /// Loads an image file, unless `written` is `source` or `picture`.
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

    /// A clip, or a stream if `written` is a URL.
    pub fn video(&self, written: &str) -> Asset {
        let path = self.path(written);
        let is_url = scheme(written).is_some() && !path.exists();
        Asset::Video(if is_url { VideoLocation::Stream(written.into()) } else { VideoLocation::Clip(path) })
    }

    /// Loads an embedded font, a font file, or the installed font of that family.
    pub fn font(&mut self, written: &str) -> Result<Asset> {
        let path = self.path(written);
        let extension = path.extension().unwrap_or_default();
        let font = match written {
            "sans" => FontArc::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT)?,
            "mono" => FontArc::try_from_slice(epaint_default_fonts::HACK_REGULAR)?,
            _ if ["ttf", "otf", "ttc"].iter().any(|known| extension.eq_ignore_ascii_case(known)) => {
                let file = self.files.read(&path, MAX_FILE_BYTES).map_err(|error| unreadable("font", &path, error))?;
                FontArc::try_from_vec(file.bytes.to_vec()).map_err(|error| unreadable("font", &path, error))?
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
            let known = ["sans", "mono"].into_iter().chain(BTreeSet::from_iter(installed));
            Diagnostic::new(format!("no font `{family}` is installed")).with_remedy(remedy(family, known))
        })?;
        Ok(font?.into())
    }
}

/// Reads an image file of at most 512 MiB through `files`, without decoding it.
pub fn read_image(path: &Path, files: &mut Files) -> Result<Arc<[u8]>> {
    Ok(files.read(path, MAX_FILE_BYTES).map_err(|error| unreadable("image", path, error))?.bytes)
}

/// Calls [`ImageFile::decode`], and names `path` in its error.
pub fn decode(path: &Path, bytes: &[u8]) -> Result<ImageFile> {
    ImageFile::decode(bytes).map_err(|error| unreadable("image", path, error))
}

fn unreadable(kind: &str, path: &Path, why: impl std::fmt::Display) -> Error {
    Diagnostic::new(format!("cannot read the {kind} {}", path.display())).caused_by(Diagnostic::new(why)).into()
}
