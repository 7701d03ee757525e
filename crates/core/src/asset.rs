//! The images, fonts and videos that stages name, and loading them.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Error, Result};

use crate::{
    clip::{Clip, Contents, clips_at},
    diagnostic::Diagnostic,
    effect::SHADERS,
    files::{Files, resolve, scheme},
    image_file::ImageFile,
    import::{MAX_PRESETS, presets_at},
    lut::Lut,
    text::{Font, InstalledFonts},
    visualiser::{PRESET_FOLDER, Preset},
};

const MAX_FILE_BYTES: u64 = 512 << 20;
const MAX_CLIPS: usize = 10_000;

/// What a parameter of the kind image, font, video or camera names. Clones share the data.
#[derive(Clone)]
pub enum Asset {
    /// The picture that the scene's `source` chain draws.
    Source,
    /// The picture that reaches the stage.
    Picture,
    /// The finished picture of the scene's layer with this index.
    Layer(usize),
    /// A colour lookup table.
    Lut(Arc<Lut>),
    /// A decoded image file.
    Image(Arc<ImageFile>),
    /// A loaded font.
    Font(Font),
    /// The clips of a video parameter, or the pictures of a bank. There are none while their folder is empty.
    Clips(Arc<[Arc<Clip>]>),
    /// The presets of a visualiser. There are none while their folder is empty.
    Presets(Arc<[Arc<Preset>]>),
    /// A stream or a camera.
    Video(VideoLocation),
}

impl Asset {
    /// The index of the layer that it names, if it is one.
    pub(crate) fn layer(&self) -> Option<usize> {
        if let Self::Layer(layer) = self { Some(*layer) } else { None }
    }
}

/// Where live video comes from. Nothing is opened until it plays.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum VideoLocation {
    /// The URL of an incoming stream.
    Stream(String),
    /// A name from the config's `cameras`, or the system's name for a camera.
    Camera(String),
}

/// Loads the assets of one setlist. Paths are relative to `folder`, and each image is decoded once.
pub(crate) struct Assets {
    pub folder: PathBuf,
    luts: HashMap<PathBuf, Asset>,
    clips: HashMap<(PathBuf, Contents), Vec<Arc<Clip>>>,
    presets: HashMap<PathBuf, Vec<Arc<Preset>>>,
    pub files: Files,
    installed_fonts: Option<InstalledFonts>,
}

impl Assets {
    pub fn in_folder(folder: &Path, files: Files) -> Self {
        let (luts, clips, presets, installed_fonts) = Default::default();
        Self { folder: folder.into(), luts, clips, presets, files, installed_fonts }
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
        let file = self.files.read(&path, MAX_FILE_BYTES).map_err(|error| unreadable("image", &path, error))?;
        let known = self.files.images.entry(file.digest).or_default();
        let image = known.upgrade().map_or_else(|| decode(&path, &file.bytes).map(Arc::new), Ok)?;
        *known = Arc::downgrade(&image);
        Ok(Asset::Image(image))
    }

    /// Loads a `.cube` file.
    pub fn lut(&mut self, written: &str) -> Result<Asset> {
        let path = self.path(written);
        let file = self.files.read(&path, MAX_FILE_BYTES).map_err(|error| unreadable("LUT", &path, error))?;
        if !self.luts.contains_key(&path) {
            let lut =
                Lut::parse(&String::from_utf8_lossy(&file.bytes)).map_err(|error| error.in_file(path.display()))?;
            self.luts.insert(path.clone(), Asset::Lut(lut.into()));
        }
        Ok(self.luts[&path].clone())
    }

    /// Whether `written` names a folder.
    pub fn is_folder(&mut self, written: &str) -> bool {
        !matches!(written, "" | "source" | "picture") && !matches!(self.files.list(&self.path(written)), Ok(None))
    }

    /// The clips at each of the `written` paths in turn, or the stream if that is one URL.
    pub fn clips(&mut self, written: &[String], contents: Contents) -> Result<Asset> {
        if let [url] = written
            && scheme(url).is_some()
            && !self.path(url).exists()
        {
            return Ok(Asset::Video(VideoLocation::Stream(url.clone())));
        }
        let mut all = Vec::new();
        for written in written {
            let key = (self.path(written), contents);
            if !self.clips.contains_key(&key) {
                let found = clips_at(&key.0, contents, &mut self.files);
                self.clips.insert(key.clone(), found.map_err(|error| unreadable("folder", &key.0, error))?);
            }
            all.extend_from_slice(&self.clips[&key]);
            if all.len() > MAX_CLIPS {
                return Err(Diagnostic::new(format!("a bank has at most {MAX_CLIPS} clips"))
                    .with_remedy("split it")
                    .into());
            }
        }
        Ok(Asset::Clips(all.into()))
    }

    /// The presets at each of the `written` paths in turn. Without any path, they are the embedded ones.
    pub fn presets(&mut self, written: &[String]) -> Result<Arc<[Arc<Preset>]>> {
        let mut all = Vec::new();
        for file in
            SHADERS.get_dir(PRESET_FOLDER).iter().flat_map(|folder| folder.files()).filter(|_| written.is_empty())
        {
            all.push(Arc::new(Preset { path: file.path().into(), root: None, contents: Some(file.contents().into()) }));
        }
        for written in written {
            let path = self.path(written);
            if !self.presets.contains_key(&path) {
                self.presets.insert(path.clone(), presets_at(&path, &mut self.files)?);
            }
            all.extend_from_slice(&self.presets[&path]);
            if all.len() > MAX_PRESETS {
                return Err(Diagnostic::new(format!("a bank has at most {MAX_PRESETS} presets"))
                    .with_remedy("split it")
                    .into());
            }
        }
        Ok(all.into())
    }

    /// Loads an embedded font, a font file, or the installed font of that family.
    pub fn font(&mut self, written: &str) -> Result<Asset> {
        let path = self.path(written);
        let extension = path.extension().unwrap_or_default();
        let font = match written {
            "sans" => Font::parse(epaint_default_fonts::UBUNTU_LIGHT)?,
            "mono" => Font::parse(epaint_default_fonts::HACK_REGULAR)?,
            _ if ["ttf", "otf", "ttc"].iter().any(|known| extension.eq_ignore_ascii_case(known)) => {
                let file = self.files.read(&path, MAX_FILE_BYTES).map_err(|error| unreadable("font", &path, error))?;
                Font::parse(file.bytes).map_err(|error| unreadable("font", &path, error))?
            }
            family => self.installed_fonts.get_or_insert_with(InstalledFonts::load).find(family)?,
        };
        Ok(Asset::Font(font))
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
