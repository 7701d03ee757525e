//! A show's compiled scenes. A worker compiles those that may be needed soon, and checks the rest for faults.

use std::{
    collections::{HashMap, HashSet},
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{Arc, OnceLock, Weak},
    time::Duration,
};

use anyhow::{Error, Result, anyhow};
use crossbeam_channel::{Receiver, Sender};
use parking_lot::Mutex;
use rayon::prelude::*;

use super::{cache::Cache, compiled::CompiledScene, compiler::Compiler, focus::Focus};
use crate::{Gpu, OUTPUT_FORMAT, Pace, scene::renderer::SceneRenderer};
use afterimage_core::{
    diagnostic::Diagnostic,
    files::digest,
    setlist::{Scene, SceneId, SetlistLibrary, Stage},
    size::Size,
    stage_state::warm_up_plan,
    status::{Status, Topic},
};

/// The longest pause between two warm-up draws.
const MAX_REST: Duration = Duration::from_millis(100);

/// The compiled scenes of one version of a show, on one device. Clones share them, and any thread may use one.
#[derive(Clone)]
pub struct Scenes(Arc<ScenesInner>);

/// What is known of a scene that can be drawn.
#[derive(Clone)]
pub struct CheckedScene {
    /// The id of each stage that is left out, and why.
    pub faults: Vec<(String, String)>,
}

struct ScenesInner {
    compiler: Compiler,
    cache: Cache,
    /// For each scene, a digest of all that its faults depend on.
    keys: HashMap<SceneId, OnceLock<u64>>,
    /// The scene from `Scenes::request`, which the worker compiles when none is more urgent.
    requested: Mutex<Option<SceneId>>,
    /// Wakes the worker, and ends it by being dropped.
    wake: (Sender<()>, Receiver<()>),
    shared: Arc<Shared>,
}

/// What all versions of a show share.
#[derive(Default)]
struct Shared {
    /// The digests of stages that have repeatedly lost the device.
    banned: Mutex<Vec<u64>>,
    warming_up: Mutex<Vec<Stage>>,
    focus: Mutex<Option<Focus>>,
    /// By `ScenesInner::keys`, so that an unchanged scene is not checked again.
    checked: Mutex<HashMap<u64, CheckedScene>>,
}

fn cannot_be_drawn(scene: &Scene, error: &Error) -> Diagnostic {
    Diagnostic::new(format!("the scene `{}` cannot be drawn: {error:#}", scene.name))
}

/// Runs `work`, and once more if it panics. A panic over one scene must not end the worker, which all scenes need, and a
/// single one must not keep that scene off the screen until the next reload.
fn retry_on_panic<T>(work: impl Fn() -> Result<T>) -> Result<T> {
    let attempt = || catch_unwind(AssertUnwindSafe(&work));
    attempt().or_else(|_| attempt()).unwrap_or_else(|_| Err(anyhow!("an internal fault, which is a bug in Afterimage")))
}

impl Scenes {
    pub(crate) fn new(compiler: Compiler) -> Self {
        Self::of(compiler, Arc::default())
    }

    fn of(compiler: Compiler, shared: Arc<Shared>) -> Self {
        let keys = compiler.library.drawables().map(|scene| (scene, OnceLock::new())).collect();
        let ((cache, requested), wake) = (Default::default(), crossbeam_channel::bounded(1));
        Self(Arc::new(ScenesInner { compiler, cache, keys, requested, wake, shared }))
    }

    /// Makes every pipeline of these `scenes`, and returns an error text for each scene that fails. Among scenes that differ
    /// only in their numbers, only the first is tried.
    pub fn check_all(gpu: &Gpu, library: &Arc<SetlistLibrary>, scenes: &[SceneId]) -> Vec<String> {
        let mut shapes = HashSet::new();
        let distinct: Vec<_> =
            scenes.iter().copied().filter(|id| shapes.insert(library.scene(*id).structure_digest())).collect();
        let scenes = Self::new(Compiler::new(gpu, library.clone(), Size::HD, OUTPUT_FORMAT, Pace::Offline));
        let fault = |id: &SceneId| {
            let prepare = |compiled: CompiledScene| {
                gpu.checked(|| compiled.pipelines.iter().for_each(|pipeline| pipeline.prepare(false)))
            };
            Some(cannot_be_drawn(library.scene(*id), &scenes.0.compile(*id).and_then(prepare).err()?).to_string())
        };
        distinct.par_iter().filter_map(fault).collect()
    }

    /// The version of the show that these belong to.
    pub fn library(&self) -> &Arc<SetlistLibrary> {
        &self.0.compiler.library
    }

    /// The scenes of a later version of the show. A scene that differs only in its numbers is not compiled again.
    pub fn revised(&self, library: Arc<SetlistLibrary>) -> Self {
        let Compiler { gpu, canvas, format, pace, .. } = &self.0.compiler;
        let revised = Self::of(Compiler::new(gpu, library, *canvas, *format, *pace), self.0.shared.clone());
        revised.adopt(self);
        revised
    }

    /// Takes over the unchanged scenes that `before` has compiled. Call it before `compile_ahead`.
    pub fn adopt(&self, before: &Self) {
        let ScenesInner { compiler: Compiler { library, canvas, .. }, cache, .. } = &*self.0;
        for old in before.0.cache.compiled() {
            let is_missing = |id: &SceneId| {
                cache.peek(*id).is_none() && library.scene(*id).structure_digest() == old.scene().structure_digest()
            };
            let Some(id) = library.successor(before.library(), old.id).filter(is_missing) else { continue };
            let (program, pipelines, images, broken_stages) =
                (old.program.clone(), old.pipelines.clone(), old.images.clone(), old.broken_stages.clone());
            let (library, warm_up_plan) = (library.clone(), warm_up_plan(library, id, *canvas));
            let texts = old.texts.clone();
            let adopted = CompiledScene { library, id, program, warm_up_plan, pipelines, images, texts, broken_stages };
            drop(cache.get_or_insert(id, || Ok(Arc::new(adopted))));
        }
    }

    /// Tells the worker which scenes are urgent: first the current one, then those that are cued, waiting or fading.
    pub fn set_urgent_scenes(&self, scenes: Vec<SceneId>) {
        let (mut focus, library) = (self.0.shared.focus.lock(), self.library());
        if focus.as_ref().is_none_or(|focus| focus.scenes != scenes || !Arc::ptr_eq(&focus.library, library)) {
            *focus = Some(Focus { library: library.clone(), scenes });
            _ = self.0.wake.0.try_send(());
        }
    }

    /// Blocks until it is known whether a scene can be drawn. The scene stays compiled unless the show is too long to
    /// keep them all, and this one is far from the current scene.
    pub fn compile(&self, scene: SceneId) -> Result<CheckedScene> {
        let Some(focus) = self.0.focus().filter(|focus| !focus.wanted().contains(&scene)) else {
            return self.load(scene).map(|compiled| CheckedScene { faults: compiled.broken_stages.clone() });
        };
        let checked = self.0.check(scene);
        // The show moves on while a long revision is checked, and that one must be able to take over at any time.
        focus.scenes.iter().for_each(|playing| drop(self.load(*playing)));
        checked
    }

    /// Returns the compiled scene, and blocks to compile it if it is not cached.
    pub fn load(&self, scene: SceneId) -> Result<Arc<CompiledScene>> {
        let outcome = self.0.cache.get(scene).unwrap_or_else(|| {
            let outcome = self.0.cache.get_or_insert(scene, || {
                let compiled = retry_on_panic(|| self.0.warm_up(Arc::new(self.0.compile(scene)?)));
                compiled.map_err(|error| cannot_be_drawn(self.library().scene(scene), &error))
            });
            self.0.cache.trim(&self.0.wanted());
            outcome
        });
        Ok(outcome?)
    }

    /// Whether a live show can draw the scene without waiting. Never blocks.
    pub fn is_ready(&self, scene: SceneId) -> bool {
        self.warmed_up(scene).is_some()
    }

    /// Marks a compiled scene as recently used. Any other goes to the worker, unless an earlier request still waits.
    pub fn request(&self, scene: SceneId) {
        if self.0.cache.get(scene).is_none() {
            self.0.requested.lock().get_or_insert(scene);
            _ = self.0.wake.0.try_send(());
        }
    }

    /// Whether both were compiled on the same device.
    pub fn shares_device_with(&self, other: &Self) -> bool {
        self.0.compiler.gpu.device == other.0.compiler.gpu.device
    }

    /// Leaves out every stage that is made from the same files as this one.
    pub fn ban(&self, stage: &Stage) {
        self.0.shared.banned.lock().push(stage.digest);
    }

    /// The users' stages whose warm-up draw has begun and not ended. They are suspects if the device is lost.
    pub fn warming_up(&self) -> Vec<Stage> {
        self.0.shared.warming_up.lock().clone()
    }

    /// A scene that a live show has compiled and drawn once.
    pub(crate) fn warmed_up(&self, scene: SceneId) -> Option<Arc<CompiledScene>> {
        self.0.cache.peek(scene).filter(|_| self.0.compiler.pace == Pace::Live)?.ok()
    }

    /// Starts the worker thread, which begins with `first` and lives as long as any clone of this. It reports the scenes'
    /// errors to `status`.
    pub fn compile_ahead(&self, first: SceneId, status: Status) {
        if self.0.focus().is_none_or(|focus| focus.scenes.first() != Some(&first)) {
            self.set_urgent_scenes(vec![first]);
        }
        let (version, woken) = (Arc::downgrade(&self.0), self.0.wake.1.clone());
        std::thread::spawn(move || work(&version, &woken, &status));
    }
}

/// The worker: compiles the wanted scenes, then checks the rest for errors, then sleeps until the focus changes.
fn work(version: &Weak<ScenesInner>, woken: &Receiver<()>, status: &Status) {
    let mut reported = None;
    while let Some(scenes) = version.upgrade().map(Scenes).filter(|scenes| scenes.0.compiler.gpu.loss().is_none()) {
        let is_missing = |scene: &SceneId| scenes.0.cache.peek(*scene).is_none();
        let requested = *scenes.0.requested.lock();
        let next = scenes.0.wanted().into_iter().chain(requested).find(is_missing);
        let unchecked = || scenes.library().drawables().find(|scene| scenes.0.known_result(*scene).is_none());
        let is_idle = match next {
            Some(scene) => {
                drop(scenes.load(scene));
                false
            }
            None => unchecked().map(|scene| scenes.0.check(scene)).is_none(),
        };
        scenes.0.requested.lock().take_if(|requested| !is_missing(requested));
        // Only a change is reported, so that an earlier version's worker does not overwrite a later one's report.
        let faults = scenes.0.faults();
        if reported.as_ref() != Some(&faults) {
            status.replace_all(Topic::Scene, faults.iter().map(|fault| (fault.clone(), fault.clone())));
            reported = Some(faults);
        }
        drop(scenes);
        if is_idle && woken.recv().is_err() {
            return;
        }
    }
}

impl ScenesInner {
    fn focus(&self) -> Option<Focus> {
        let focus = self.shared.focus.lock().clone();
        focus.map(|focus| focus.in_library(&self.compiler.library))
    }

    fn wanted(&self) -> Vec<SceneId> {
        self.focus().map_or(Vec::new(), |focus| focus.wanted())
    }

    fn key(&self, id: SceneId) -> u64 {
        let Compiler { library, canvas, .. } = &self.compiler;
        *self.keys[&id].get_or_init(|| {
            let sizes: Vec<_> = warm_up_plan(library, id, *canvas).into_iter().map(|stage| stage.sizes).collect();
            digest((library.scene(id).structure_digest(), sizes))
        })
    }

    /// What an earlier compile found, of this scene or of one like it.
    fn known_result(&self, id: SceneId) -> Option<Result<CheckedScene, Diagnostic>> {
        if let Some(outcome) = self.cache.peek(id) {
            return Some(outcome.map(|compiled| CheckedScene { faults: compiled.broken_stages.clone() }));
        }
        let key = self.key(id);
        self.shared.checked.lock().get(&key).cloned().map(Ok)
    }

    /// Compiles a scene without drawing it, and keeps only its faults.
    fn check(&self, id: SceneId) -> Result<CheckedScene> {
        let outcome = self.known_result(id).unwrap_or_else(|| {
            let checked =
                retry_on_panic(|| self.compile(id)).map(|compiled| CheckedScene { faults: compiled.broken_stages });
            let checked = checked.map_err(|error| cannot_be_drawn(self.compiler.library.scene(id), &error));
            checked.inspect_err(|error| drop(self.cache.get_or_insert(id, || Err(error.clone()))))
        });
        Ok(outcome?)
    }

    /// Why each scene cannot be drawn, or only in part, as far as that is known.
    fn faults(&self) -> Vec<String> {
        let (library, mut all) = (&self.compiler.library, Vec::new());
        for id in library.drawables() {
            let name = &library.scene(id).name;
            let without = |(stage, fault)| format!("{fault}; the scene `{name}` plays without its stage `{stage}`");
            match self.known_result(id) {
                Some(Ok(checked)) => all.extend(checked.faults.into_iter().map(without)),
                Some(Err(error)) => all.push(format!("{error}; while it is chosen, the scene before plays on")),
                None => {}
            }
        }
        all
    }

    fn compile(&self, id: SceneId) -> Result<CompiledScene> {
        let Compiler { gpu, canvas, pace, .. } = &self.compiler;
        let banned = self.shared.banned.lock().clone();
        let compiled = self.compiler.compile(id, &banned)?;
        if *pace == Pace::Live {
            compiled.check_sizes(gpu, *canvas, &compiled.warm_up_plan)?;
        }
        let key = self.key(id);
        self.shared.checked.lock().insert(key, CheckedScene { faults: compiled.broken_stages.clone() });
        Ok(compiled)
    }

    /// Draws a scene once, because drivers finish compiling at the first draw.
    fn warm_up(&self, scene: Arc<CompiledScene>) -> Result<Arc<CompiledScene>> {
        let Compiler { gpu, canvas, format, pace, .. } = &self.compiler;
        if *pace == Pace::Live {
            *self.shared.warming_up.lock() =
                scene.scene().stages.iter().filter(|stage| stage.from_file).cloned().collect();
            // The show gets the queue for as long again, unless it waits for a scene.
            let rest = |busy: Duration| {
                let is_waiting = |focus: Focus| focus.scenes.iter().any(|urgent| self.cache.peek(*urgent).is_none());
                if self.focus().is_some_and(|focus| !is_waiting(focus)) && self.requested.lock().is_none() {
                    std::thread::sleep(busy.min(MAX_REST));
                }
            };
            let target = || gpu.texture("warm-up", *canvas, *format);
            let draw = || gpu.checked(|| SceneRenderer::warm_up(gpu, &scene, &target(), rest));
            let drawn = catch_unwind(AssertUnwindSafe(draw));
            self.shared.warming_up.lock().retain(|_| gpu.loss().is_some());
            drawn.unwrap_or_else(|panic| resume_unwind(panic))?;
        }
        Ok(scene)
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn one_panic_is_retried_and_a_second_becomes_an_error() {
        for (panics, succeeds) in [(0, true), (1, true), (2, false)] {
            let attempts = Cell::new(0);
            let work = || if attempts.replace(attempts.get() + 1) < panics { panic!("on purpose") } else { Ok(()) };
            assert_eq!(retry_on_panic(work).is_ok(), succeeds);
        }
    }
}
