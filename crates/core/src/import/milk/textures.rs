//! Finds and reads the textures that a preset's shaders name.

use std::{
    io::Cursor,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use image::{ImageReader, Limits, imageops};
use lactea_abi::NoiseTex;

use super::noise;
use crate::{
    asset::read_image,
    clip::has_extension,
    diagnostic::Diagnostic,
    files::{Files, real_path},
    random::random_unit,
    visualiser::{Pixels, Preset},
};

/// Of several files with one name, the earlier extension counts.
const EXTENSIONS: [&str; 7] = ["jpg", "dds", "png", "tga", "bmp", "jpeg", "gif"];
const FOLDER: &str = "textures";
/// A larger texture is scaled down.
const MAX_SIDE: u32 = 2048;
const MAX_DECODED_BYTES: u64 = 512 << 20;
/// `rand00` to `rand99` stand for any texture.
const LAST_RANDOM_SLOT: u8 = 99;

/// See `PresetImporter::image`.
pub fn image(preset: &Preset, name: &str, is_volume: bool, seed: u64) -> (Pixels, Option<Diagnostic>) {
    let kind = noise::KINDS.into_iter().find(|(_, known)| *known == name).map(|(kind, _)| noise::texture(kind));
    let read = || match kind.filter(|noise| (noise.size[2] > 1) == is_volume) {
        Some(noise) => Ok(noise),
        None if is_volume => Err(anyhow::anyhow!("only noise can be read in three dimensions")),
        None => read(&find(preset, name, seed).context("there is no such file beside it, or in a folder `textures`")?),
    };
    match read() {
        Ok(pixels) => (pixels, None),
        Err(error) => {
            let warning = Diagnostic::new(format!("noise stands in for the texture `{name}`")).caused_by(error);
            let stand_in = if is_volume { noise::texture(NoiseTex::VolHq) } else { noise::clouds() };
            (stand_in, Some(warning.in_file(preset.path.display())))
        }
    }
}

/// The pictures in the preset's folder and in those above it as far as its root, and in a folder `textures` in each. The
/// nearest come first.
fn candidates(preset: &Preset) -> Vec<PathBuf> {
    let (mut files, mut found) = (Files::default(), Vec::new());
    let mut list = |folder: &Path| files.list(folder).ok().flatten().unwrap_or_default();
    let is_within_root = |folder: &&Path| preset.root.as_ref().is_some_and(|root| folder.starts_with(root));
    for parent in preset.path.ancestors().skip(1).take_while(is_within_root) {
        let inner = list(parent).folders.into_iter().filter(|name| name.eq_ignore_ascii_case(FOLDER));
        for folder in [parent.to_owned()].into_iter().chain(inner.map(|name| parent.join(name))) {
            let names = list(&folder).files;
            let pictures =
                EXTENSIONS.iter().flat_map(|end| names.iter().filter(|name| has_extension(name.as_ref(), &[end])));
            found.extend(pictures.map(|name| folder.join(name)));
        }
    }
    found
}

/// `name` is in lower case. It is only compared with those of the candidates, and never made into a path.
fn find(preset: &Preset, name: &str, seed: u64) -> Option<PathBuf> {
    let stem = |file: &Path| file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let folders = [real_path(preset.root.as_ref()?), real_path(preset.path.parent()?)];
    // A link may lead anywhere.
    let is_inside = |file: &Path| folders.iter().any(|folder| real_path(file).starts_with(folder));
    let mut candidates = candidates(preset);
    let Some(slot) = lactea_hlsl::rand_slot(name, LAST_RANDOM_SLOT, true) else {
        return candidates.into_iter().find(|file| stem(file) == name && is_inside(file));
    };
    // Some packs have a picture of each preset beside it, which is no texture.
    let is_preview = |file: &Path| file.with_extension("milk").exists();
    let prefix = name.get("rand00_".len()..).unwrap_or_default();
    candidates.retain(|file| stem(file).starts_with(prefix) && !is_preview(file) && is_inside(file));
    candidates.get((random_unit(seed.wrapping_add(slot as u64)) * candidates.len() as f64) as usize).cloned()
}

/// As in MilkDrop, the values are taken as they are, without a colour profile.
fn read(path: &Path) -> Result<Pixels> {
    let mut reader = ImageReader::new(Cursor::new(read_image(path, &mut Files::default())?));
    // A TGA file has no signature.
    reader.set_format(image::ImageFormat::from_path(path)?);
    let (mut reader, mut limits) = (reader.with_guessed_format()?, Limits::default());
    limits.max_alloc = Some(MAX_DECODED_BYTES);
    reader.limits(limits);
    let image = reader.decode().with_context(|| format!("cannot read {}", path.display()))?;
    let [width, height] = [image.width(), image.height()].map(|side| side.clamp(1, MAX_SIDE));
    let first = image.resize_exact(width, height, imageops::FilterType::Triangle).into_rgba8();
    let levels = std::iter::successors(Some(first), |level| {
        let [width, height] = [level.width(), level.height()].map(|side| (side / 2).max(1));
        (level.dimensions() != (1, 1)).then(|| imageops::resize(level, width, height, imageops::FilterType::Triangle))
    });
    Ok(Pixels { size: [width, height, 1], levels: levels.map(|level| level.into_raw()).collect() })
}
