//! Turns a preset's file into a visualiser that is ready for its first step.

use std::{
    collections::{HashMap, VecDeque},
    sync::OnceLock,
};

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
    visualiser::{DrawList, Pixels, Preset, Program, Sampled, Target, Vertex, Visualiser},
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

/// The texels of each `Image::Named`, by its name and whether it is a volume.
type Images = HashMap<(String, bool), Pixels>;

/// Loads presets for one device. Any thread may use it.
pub struct PresetCompiler {
    gpu: Gpu,
    /// What presets' start-up code is told.
    canvas: Size,
    /// By the digest of all that each is made from, the most recently used last.
    pipelines: Mutex<VecDeque<(u64, Pipeline)>>,
    /// A software driver compiles on its queue, which would stop the show for a tenth of a second a shader. So there each
    /// shader is drawn on a second device first, and the show's device finds it in the driver's cache.
    second_device: OnceLock<Option<Box<Self>>>,
}

/// The part of loading a preset that needs no GPU. `seed` is the preset's own.
pub(super) fn translate_and_start(preset: &Preset, seed: u64, canvas: Size) -> Result<(Program, Box<dyn Visualiser>)> {
    let text = preset.read()?;
    let program = translator::compile_preset(&text)?;
    let visualiser = (PresetImporter::of(&preset.path).start)(&text, &program, seed, canvas)?;
    Ok((program, visualiser))
}

impl PresetCompiler {
    /// For a show with this `canvas`.
    pub fn new(gpu: &Gpu, canvas: Size) -> Self {
        Self { gpu: gpu.clone(), canvas, pipelines: Mutex::default(), second_device: OnceLock::new() }
    }

    /// Blocks on the disk and on the compilers. An error names the file, and the line if it has one.
    pub fn load(&self, preset: &Preset, seed: u64) -> Result<Loaded> {
        self.load_with(preset, seed, |program, images| Ok(self.compile(program, images)?.0))
    }

    /// Like `load`, and also draws once with each new shader, because drivers finish compiling at the first draw.
    pub(super) fn load_and_warm_up(&self, preset: &Preset, seed: u64) -> Result<Loaded> {
        let open = || Some(Box::new(Self::new(&Gpu::open_adapter(self.gpu.adapter.clone()).ok()?, self.canvas)));
        let second = self.second_device.get_or_init(|| self.gpu.is_software.then(open).flatten());
        self.load_with(preset, seed, |program, images| {
            second.as_ref().map(|second| second.compile_and_warm_up(program, images)).transpose()?;
            self.compile_and_warm_up(program, images)
        })
    }

    fn load_with(
        &self,
        preset: &Preset,
        seed: u64,
        compile: impl FnOnce(&Program, &Images) -> Result<Compiled>,
    ) -> Result<Loaded> {
        let (importer, seed) = (PresetImporter::of(&preset.path), preset.seed(seed));
        let (program, visualiser) = translate_and_start(preset, seed, self.canvas)?;
        let (mut images, mut warnings) = (Images::new(), Vec::new());
        for key in program.shaders.iter().flat_map(|shader| &shader.images).filter_map(Sampled::named) {
            images.entry(key).or_insert_with_key(|(name, is_volume)| {
                let (pixels, warning) = (importer.image)(preset, name, *is_volume, seed);
                warnings.extend(warning.as_ref().map(ToString::to_string));
                pixels
            });
        }
        let compiled = compile(&program, &images).with_context(|| format!("{}:1", preset.path.display()))?;
        Ok(Loaded { visualiser, compiled, warnings })
    }

    /// Also returns the indices of the shaders that are new to the device.
    fn compile(&self, program: &Program, images: &Images) -> Result<(Compiled, Vec<usize>)> {
        let (gpu, mut pipelines, mut new_shaders) = (&self.gpu, Vec::new(), Vec::new());
        for (index, shader) in program.shaders.iter().enumerate() {
            let has_levels = |sampled: &Sampled| sampled.named().is_some_and(|key| images[&key].levels.len() > 1);
            let has_mip_levels: Vec<_> = shader.images.iter().map(has_levels).collect();
            pipelines.push(self.pipeline(digest((shader, &has_mip_levels)), || {
                new_shaders.push(index);
                gpu.checked(|| Pipeline::new(gpu, shader, &has_mip_levels))?
            })?);
        }
        let images =
            gpu.checked(|| images.iter().map(|(key, pixels)| (key.clone(), upload_pixels(gpu, pixels))).collect())?;
        Ok((Compiled { program: program.clone(), pipelines, images }, new_shaders))
    }

    fn compile_and_warm_up(&self, program: &Program, images: &Images) -> Result<Compiled> {
        let (gpu, (compiled, new_shaders)) = (&self.gpu, self.compile(program, images)?);
        let (mut targets, mut geometry) = (Targets::new(gpu, WARM_UP_SIZE), Geometry::new(gpu));
        let [input, shown] = [(); 2].map(|()| gpu.texture("warm-up", WARM_UP_SIZE, FORMAT));
        for shader in new_shaders {
            let (mut list, mut encoder) = (DrawList::default(), gpu.encoder());
            let small = |corner: Vertex| Vertex { position: corner.position.map(|side| side / 16.0), ..corner };
            list.cover((Target::Shown, shader), small);
            geometry.upload(&mut encoder, &list);
            targets.draw((gpu, &mut encoder), &compiled, (&list, &geometry), [&input, &shown]);
            geometry.finish(&encoder);
            gpu.wait(gpu.queue.submit([encoder.finish()]).into_iter().next());
        }
        Ok(compiled)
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
