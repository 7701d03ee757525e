//! Compiles a show's scenes: each when it is needed, or all ahead on a worker.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
};

use anyhow::{Error, Result, ensure};

use super::{Gpu, IsfStages, Pace, Texture, deck::Deck, image, lettering, pipeline::Pipeline, uniforms};
use crate::{
    asset::Asset,
    board,
    engine::{StagePlan, rehearsal},
    fuse::{Pass, Program, Resource, fuse},
    setlist::{Repertoire, Scene, SceneId, Setlist},
    size::Size,
};

/// An image keeps this many pixels a side even on a smaller canvas, for stages that enlarge it.
const IMAGE_SIDE: u32 = 4096;

pub struct Compiled {
    repertoire: Arc<Repertoire>,
    pub id: SceneId,
    pub program: Program,
    /// Its first tick, as its file has it.
    pub rehearsal: Vec<StagePlan>,
    pub pipelines: Vec<Pipeline>,
    pub images: HashMap<Resource, Texture>,
}

impl Compiled {
    pub fn scene(&self) -> &Scene {
        self.repertoire.scene(self.id)
    }
}

#[derive(Clone)]
pub struct Scenes(Arc<Shared>);

type Outcome = OnceLock<Result<Arc<Compiled>, String>>;

struct Shared {
    gpu: Gpu,
    repertoire: Arc<Repertoire>,
    canvas: Size,
    format: wgpu::TextureFormat,
    pace: Pace,
    compiled: HashMap<SceneId, Arc<Outcome>>,
    /// By the address of the decoded image and whether it is for ISF, so that scenes share them.
    uploaded: Mutex<HashMap<(usize, bool), Texture>>,
    /// Where the worker goes on.
    wanted: Arc<Mutex<SceneId>>,
}

impl Scenes {
    pub(super) fn new(
        gpu: &Gpu,
        repertoire: Arc<Repertoire>,
        canvas: Size,
        format: wgpu::TextureFormat,
        pace: Pace,
    ) -> Self {
        let compiled = repertoire.scenes().map(|scene| (scene, Arc::default())).collect();
        let (uploaded, wanted) = Default::default();
        Self(Arc::new(Shared { gpu: gpu.clone(), repertoire, canvas, format, pace, compiled, uploaded, wanted }))
    }

    pub fn repertoire(&self) -> &Arc<Repertoire> {
        &self.0.repertoire
    }

    /// The same with another `setlist`, which differs in one scene. That is compiled now, and the others are shared.
    pub fn revised(&self, scene: SceneId, setlist: Setlist) -> Result<Self> {
        let Shared { gpu, repertoire, canvas, format, pace, compiled, wanted, .. } = &*self.0;
        let (mut repertoire, mut compiled) = (Repertoire::clone(repertoire), compiled.clone());
        repertoire.setlists[scene.setlist] = Arc::new(setlist);
        compiled.insert(scene, Arc::default());
        let (gpu, repertoire, wanted, uploaded) = (gpu.clone(), Arc::new(repertoire), wanted.clone(), Mutex::default());
        let revised = Self(Arc::new(Shared {
            gpu,
            repertoire,
            canvas: *canvas,
            format: *format,
            pace: *pace,
            compiled,
            uploaded,
            wanted,
        }));
        revised.compile(scene)?;
        Ok(revised)
    }

    /// Compiles a scene now, unless that has been done.
    pub fn compile(&self, scene: SceneId) -> Result<Arc<Compiled>> {
        let name = &self.0.repertoire.scene(scene).name;
        let compile = || {
            let compiled = self.0.compile(scene).map(Arc::new).and_then(|compiled| self.0.rehearse(compiled));
            compiled.map_err(|error| format!("the scene `{name}` cannot be drawn: {error:#}"))
        };
        self.0.compiled[&scene].get_or_init(compile).clone().map_err(Error::msg)
    }

    /// Whether a scene can be drawn without waiting. If not, the worker takes it next.
    pub fn is_ready(&self, scene: SceneId) -> bool {
        *self.0.wanted() = scene;
        self.rehearsed(scene).is_some()
    }

    /// A scene that a show has compiled, and drawn once.
    pub(super) fn rehearsed(&self, scene: SceneId) -> Option<&Compiled> {
        self.0.compiled[&scene].get().filter(|_| self.0.pace == Pace::Live)?.as_deref().ok()
    }

    /// Compiles every scene on a worker, starting from `first`.
    pub fn compile_ahead(&self, first: SceneId) {
        let scenes = self.clone();
        *self.0.wanted() = first;
        std::thread::spawn(move || {
            let all = || scenes.0.repertoire.scenes();
            let from = |wanted: SceneId| all().skip_while(move |scene| *scene != wanted).chain(all());
            let next = || {
                let wanted = *scenes.0.wanted();
                from(wanted).find(|scene| scenes.0.compiled[scene].get().is_none())
            };
            while let Some(scene) = next() {
                if let Err(error) = scenes.compile(scene) {
                    board::raise(
                        &format!("{scene:?}"),
                        log::Level::Error,
                        format!("{error}; while it is chosen, the scene before plays on"),
                    );
                }
            }
        });
    }
}

impl Shared {
    fn wanted(&self) -> MutexGuard<'_, SceneId> {
        self.wanted.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn rehearse(&self, scene: Arc<Compiled>) -> Result<Arc<Compiled>> {
        if self.pace == Pace::Live {
            let gpu = &self.gpu;
            gpu.checked(|| Deck::rehearse(gpu, &scene, &gpu.texture("rehearsal", self.canvas, self.format)))??;
        }
        Ok(scene)
    }

    fn compile(&self, id: SceneId) -> Result<Compiled> {
        let (gpu, scene) = (&self.gpu, self.repertoire.scene(id));
        let isf = IsfStages::load(gpu, scene);
        ensure!(isf.faults.is_empty() || self.pace == Pace::Live, "{}", isf.faults.join("\n"));
        let without = |(stage, fault): (&usize, _)| {
            format!("{fault}; the scene `{}` plays without its stage `{}`", scene.name, scene.stages[*stage].id)
        };
        match isf.broken.iter().zip(&isf.faults).map(without).collect::<Vec<_>>() {
            none if none.is_empty() => board::clear(&format!("{id:?}")),
            faults => board::raise(&format!("{id:?}"), log::Level::Error, faults.join("\n")),
        }
        let program = fuse(scene, &isf.broken);
        ensure!(uniforms::fits(gpu, &program), "its stages have too many parameters for {}; remove some", gpu.name());
        gpu.checked(|| {
            let pipeline = |pass: &Pass| match pass.isf {
                Some(pass) => isf.pipelines[&(pass.stage, pass.index)].clone(),
                None => Pipeline::new(gpu, scene, pass, self.format),
            };
            let pipelines = program.passes.iter().map(pipeline).collect();
            let (mut images, rehearsal) = (isf.imported, rehearsal(&self.repertoire, id, self.canvas));
            for (stage, declared) in scene.stages.iter().enumerate() {
                for ((param, text), font) in rehearsal[stage].texts.iter().zip(lettering::font(declared).iter().cycle())
                {
                    images.insert(Resource::Image { stage, param: *param }, lettering::picture(gpu, font, text));
                }
                for (param, asset) in declared.assets.iter().enumerate() {
                    if let Some(Asset::Image(image)) = asset {
                        let is_input = param >= declared.effect.own_params().len();
                        images.insert(Resource::Image { stage, param }, self.upload(image, is_input));
                    }
                }
            }
            Compiled { repertoire: self.repertoire.clone(), id, rehearsal, program, pipelines, images }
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
