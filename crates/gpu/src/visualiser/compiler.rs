//! Turns a preset's file into a visualiser that is ready for its first step.

use std::collections::{HashMap, VecDeque};

use anyhow::{Context, Result};
use parking_lot::Mutex;

use super::{
    geometry::Geometry,
    pipeline::{FORMAT, Pipeline},
    running::{Compiled, Targets},
};
use crate::{Gpu, compile::translator, media::image::upload_pixels};
use afterimage_core::{
    files::digest,
    import::PresetImporter,
    size::Size,
    visualiser::{DrawList, Image, Preset, Target, Visualiser},
};

/// Those of about twenty presets, and the ones that all share.
const MAX_PIPELINES: usize = 64;
/// Lavapipe compiles a shader again if the sides of a texture are powers of two, and those of few canvases are.
const WARM_UP_SIZE: Size = Size::new(112, 80);

/// A preset that has not taken a step yet.
pub struct Loaded {
    pub(super) visualiser: Box<dyn Visualiser>,
    pub(super) compiled: Compiled,
    /// What it lacks, and plays without.
    pub warnings: Vec<String>,
}

/// Loads presets for one device. Any thread may use it.
pub struct PresetCompiler {
    gpu: Gpu,
    /// What presets' start-up code is told.
    canvas: Size,
    /// By the digest of all that each is made from, the most recently used last.
    pipelines: Mutex<VecDeque<(u64, Pipeline)>>,
}

impl PresetCompiler {
    /// For a show with this `canvas`.
    pub fn new(gpu: &Gpu, canvas: Size) -> Self {
        Self { gpu: gpu.clone(), canvas, pipelines: Mutex::default() }
    }

    /// Blocks on the disk and on the compilers. An error names the file, and the line if it has one.
    pub fn load(&self, preset: &Preset, seed: u64) -> Result<Loaded> {
        Ok(self.load_with_new_shaders(preset, seed)?.0)
    }

    /// Like `load`, and also draws once with each new shader, because drivers finish compiling at the first draw.
    pub(super) fn load_and_warm_up(&self, preset: &Preset, seed: u64) -> Result<Loaded> {
        let (loaded, new_shaders) = self.load_with_new_shaders(preset, seed)?;
        let gpu = &self.gpu;
        let (mut targets, mut geometry) = (Targets::new(gpu, WARM_UP_SIZE), Geometry::new(gpu));
        let [input, shown] = [(); 2].map(|()| gpu.texture("warm-up", WARM_UP_SIZE, FORMAT));
        for shader in new_shaders {
            let (mut list, mut encoder) = (DrawList::default(), gpu.encoder());
            list.cover((Target::Shown, shader), |mut corner| {
                corner.position = corner.position.map(|side| side / 16.0);
                corner
            });
            geometry.upload(&mut encoder, &list);
            targets.draw((gpu, &mut encoder), &loaded.compiled, (&list, &geometry), [&input, &shown]);
            geometry.finish(&encoder);
            gpu.wait(gpu.queue.submit([encoder.finish()]).into_iter().next());
        }
        Ok(loaded)
    }

    fn load_with_new_shaders(&self, preset: &Preset, seed: u64) -> Result<(Loaded, Vec<usize>)> {
        let (text, importer, seed) = (preset.read()?, PresetImporter::of(&preset.path), preset.seed(seed));
        let program = translator::compile_preset(&text)?;
        let visualiser = (importer.start)(&text, &program, seed, self.canvas)?;
        let (mut warnings, mut new_shaders) = (Vec::new(), Vec::new());
        let create = || {
            let (mut images, mut pipelines) = (HashMap::new(), Vec::new());
            for (index, shader) in program.shaders.iter().enumerate() {
                let mut has_mip_levels = vec![false; shader.images.len()];
                for (sampled, has_mip_levels) in shader.images.iter().zip(&mut has_mip_levels) {
                    let Image::Named(name) = &sampled.image else { continue };
                    let texture = images.entry((name.clone(), sampled.is_volume)).or_insert_with(|| {
                        let (pixels, warning) = (importer.image)(preset, name, sampled.is_volume, seed);
                        warnings.extend(warning.as_ref().map(ToString::to_string));
                        upload_pixels(&self.gpu, &pixels)
                    });
                    *has_mip_levels = texture.texture.mip_level_count() > 1;
                }
                pipelines.push(self.pipeline(digest((shader, &has_mip_levels)), || {
                    new_shaders.push(index);
                    self.gpu.checked(|| Pipeline::new(&self.gpu, shader, &has_mip_levels))?
                })?);
            }
            anyhow::Ok((images, pipelines))
        };
        let (images, pipelines) =
            self.gpu.checked(create).flatten().with_context(|| format!("{}:1", preset.path.display()))?;
        Ok((Loaded { visualiser, compiled: Compiled { program, pipelines, images }, warnings }, new_shaders))
    }

    fn pipeline(&self, key: u64, create: impl FnOnce() -> Result<Pipeline>) -> Result<Pipeline> {
        let known = self.pipelines.lock().iter().find(|(known, _)| *known == key).map(|(_, pipeline)| pipeline.clone());
        let pipeline = known.map_or_else(create, Ok)?;
        let mut pipelines = self.pipelines.lock();
        pipelines.retain(|(known, _)| *known != key);
        if pipelines.len() == MAX_PIPELINES {
            pipelines.pop_front();
        }
        pipelines.push_back((key, pipeline.clone()));
        Ok(pipeline)
    }
}
