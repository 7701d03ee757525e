//! Compiles a setlist's scenes: each when it is needed, or all ahead on a worker.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex, OnceLock, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
};

use anyhow::{Error, Result, ensure};

use super::{Gpu, IsfStages, Pace, Texture, image, pipeline::Pipeline, uniforms};
use crate::{
    asset::Asset,
    fuse::{Pass, Program, Resource, fuse},
    setlist::{Scene, Setlist},
    size::Size,
};

/// An image keeps this many pixels a side even on a smaller canvas, for stages that enlarge it.
const IMAGE_SIDE: u32 = 4096;

pub struct Compiled {
    setlist: Arc<Setlist>,
    pub index: usize,
    pub program: Program,
    pub pipelines: Vec<Pipeline>,
    pub images: HashMap<Resource, Texture>,
}

impl Compiled {
    pub fn scene(&self) -> &Scene {
        &self.setlist.scenes[self.index]
    }
}

#[derive(Clone)]
pub struct Scenes(Arc<Shared>);

struct Shared {
    gpu: Gpu,
    setlist: Arc<Setlist>,
    canvas: Size,
    format: wgpu::TextureFormat,
    pace: Pace,
    compiled: Vec<OnceLock<Result<Arc<Compiled>, String>>>,
    /// By the address of the decoded image and whether it is for ISF, so that scenes share them.
    uploaded: Mutex<HashMap<(usize, bool), Texture>>,
    /// Where the worker goes on.
    wanted: AtomicUsize,
}

impl Scenes {
    pub(super) fn new(gpu: &Gpu, setlist: Arc<Setlist>, canvas: Size, format: wgpu::TextureFormat, pace: Pace) -> Self {
        let compiled = setlist.scenes.iter().map(|_| OnceLock::new()).collect();
        let (uploaded, wanted) = Default::default();
        Self(Arc::new(Shared { gpu: gpu.clone(), setlist, canvas, format, pace, compiled, uploaded, wanted }))
    }

    /// Compiles a scene now, unless that has been done.
    pub fn compile(&self, scene: usize) -> Result<Arc<Compiled>> {
        let name = &self.0.setlist.scenes[scene].name;
        let compile = || {
            self.0
                .compile(scene)
                .map(Arc::new)
                .map_err(|error| format!("the scene `{name}` cannot be drawn: {error:#}"))
        };
        self.0.compiled[scene].get_or_init(compile).clone().map_err(Error::msg)
    }

    /// Whether a scene can be drawn without waiting. If not, the worker takes it next.
    pub fn is_ready(&self, scene: usize) -> bool {
        self.0.wanted.store(scene, Ordering::Relaxed);
        matches!(self.0.compiled[scene].get(), Some(Ok(_)))
    }

    /// Compiles every scene on a worker, those next in the setlist first.
    pub fn compile_ahead(&self) {
        let scenes = self.clone();
        std::thread::spawn(move || {
            let Shared { compiled, wanted, .. } = &*scenes.0;
            let from_wanted =
                || (0..compiled.len()).map(|ahead| (wanted.load(Ordering::Relaxed) + ahead) % compiled.len());
            while let Some(scene) = from_wanted().find(|scene| compiled[*scene].get().is_none()) {
                if let Err(error) = scenes.compile(scene) {
                    log::error!("{error}; the picture will hold while it is chosen");
                }
            }
        });
    }
}

impl Shared {
    fn compile(&self, index: usize) -> Result<Compiled> {
        let (gpu, scene) = (&self.gpu, &self.setlist.scenes[index]);
        let isf = IsfStages::load(gpu, scene);
        ensure!(isf.faults.is_empty() || self.pace == Pace::Live, "{}", isf.faults.join("\n"));
        for (stage, fault) in isf.broken.iter().zip(&isf.faults) {
            log::error!("{fault}; the scene `{}` plays without its stage `{}`", scene.name, scene.stages[*stage].id);
        }
        let program = fuse(scene, &isf.broken);
        ensure!(uniforms::fits(gpu, &program), "its stages have too many parameters for {}; remove some", gpu.name());
        gpu.checked(|| {
            let pipeline = |pass: &Pass| match pass.isf {
                Some(pass) => isf.pipelines[&(pass.stage, pass.index)].clone(),
                None => Pipeline::new(gpu, scene, pass, self.format),
            };
            let pipelines = program.passes.iter().map(pipeline).collect();
            let mut images = isf.imported;
            for (stage, declared) in scene.stages.iter().enumerate() {
                for (param, asset) in declared.assets.iter().enumerate() {
                    if let Some(Asset::Image(image)) = asset {
                        let is_input = param >= declared.effect.own_params().len();
                        images.insert(Resource::Image { stage, param }, self.upload(image, is_input));
                    }
                }
            }
            Compiled { setlist: self.setlist.clone(), index, program, pipelines, images }
        })
    }

    fn upload(&self, picture: &Arc<::image::DynamicImage>, for_isf: bool) -> Texture {
        let longest = IMAGE_SIDE.max(self.canvas.width).max(self.canvas.height);
        let mut uploaded = self.uploaded.lock().unwrap_or_else(PoisonError::into_inner);
        uploaded
            .entry((Arc::as_ptr(picture).addr(), for_isf))
            .or_insert_with(|| {
                if for_isf {
                    image::upload_as_it_is(&self.gpu, picture)
                } else {
                    image::upload(&self.gpu, picture, longest)
                }
            })
            .clone()
    }
}
