//! Plays the presets of one stage: steps the one that plays and the one that fades out, and mixes their pictures.

use std::sync::Arc;

use parking_lot::Mutex;
use wgpu::{BufferUsages, CommandEncoder};

use super::{compiler::Loaded, geometry::Geometry, pipeline::FORMAT, running::Targets};
use crate::{DrawCall, Gpu, Texture, pipeline, shaders};
use afterimage_core::{
    analysis::SoundShape,
    plan::VisualiserPlan,
    visualiser::{DrawList, StepInputs},
};

/// The scenes of a fade share the player of a stage in their master chain.
pub type SharedPlayer = Arc<Mutex<PresetPlayer>>;

pub struct PresetPlayer {
    gpu: Gpu,
    current: Option<Loaded>,
    outgoing: Option<Loaded>,
    /// Those of `current`, and those of `outgoing` once there has been one.
    targets: [Option<Targets>; 2],
    /// Whether `current` has taken no step yet.
    is_new: bool,
    /// How much of the fade is done, from 0 to 1.
    fade_progress: f64,
    /// The sound of a tick that has not been recorded yet.
    due: Option<SoundShape>,
    mixer: Option<Mixer>,
    /// What the mixer's pictures held in the last tick.
    mixed: Option<Mixed>,
    geometry: Geometry,
    list: DrawList,
}

#[derive(Clone, Copy, PartialEq)]
enum Mixed {
    /// The outgoing preset and the current one.
    Presets,
    /// The current one's last two steps.
    Steps,
}

/// Two pictures, and the draw that mixes them.
struct Mixer {
    pictures: [Texture; 2],
    share: wgpu::Buffer,
    draw: DrawCall,
}

/// Compiles the mixer's pipeline, unless the device has it.
pub fn mixing_pipeline(gpu: &Gpu) -> crate::device::LabelledPipeline {
    pipeline::fullscreen(gpu, "mix presets", shaders::MIX, &[], FORMAT)
}

impl Mixer {
    fn new(gpu: &Gpu, shown: &Texture) -> Self {
        let pictures = [(); 2].map(|()| gpu.texture("preset's picture", shown.size(), FORMAT));
        let share = gpu.buffer("share", 16, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        let resources = [pictures[0].binding(), pictures[1].binding(), share.as_entire_binding()];
        let draw = DrawCall::new(gpu, mixing_pipeline(gpu), (0..).zip(resources)).covering(true);
        Self { pictures, share, draw }
    }
}

impl PresetPlayer {
    pub fn new(gpu: &Gpu) -> Self {
        let (current, outgoing, targets, is_new, due, mixer, mixed, list) = Default::default();
        let (gpu, geometry) = (gpu.clone(), Geometry::new(gpu));
        Self { gpu, current, outgoing, targets, is_new, fade_progress: 1.0, due, mixer, mixed, geometry, list }
    }

    /// Starts a preset, which takes over the picture in the loop. Returns one that is no longer needed.
    pub fn start(&mut self, loaded: Loaded) -> Option<Loaded> {
        let before = self.current.replace(loaded);
        (self.fade_progress, self.mixed) = (0.0, None);
        if std::mem::replace(&mut self.is_new, true) { before } else { std::mem::replace(&mut self.outgoing, before) }
    }

    /// Begins a tick. Returns the outgoing preset if its fade is over.
    pub fn advance(&mut self, plan: &VisualiserPlan, restarts: bool, sound: &SoundShape) -> Option<Loaded> {
        let progress =
            if plan.fade > 0.0 && !restarts { self.fade_progress + plan.elapsed / plan.fade + 1e-9 } else { 1.0 };
        (self.fade_progress, self.due) = (progress.min(1.0), Some(*sound));
        self.outgoing.take_if(|_| progress >= 1.0)
    }

    /// Takes out the presets, which the caller frees.
    pub fn stop(&mut self) -> impl Iterator<Item = Loaded> + use<> {
        self.current.take().into_iter().chain(self.outgoing.take())
    }

    /// Records the tick that `advance` has begun, unless that has been done. If it `restarts`, the loop is cleared first.
    pub fn record(
        &mut self,
        encoder: &mut CommandEncoder,
        plan: &VisualiserPlan,
        restarts: bool,
        [fed, shown]: [&Texture; 2],
    ) {
        let Some(sound) = self.due.take().filter(|_| self.current.is_some()) else { return };
        // A preset shows itself at once, even between two steps.
        let steps = plan.steps.max(u32::from(self.is_new));
        let between_steps = plan.between_steps.filter(|_| !self.is_new);
        self.prepare_targets(encoder, shown, restarts);
        let mix = match (&self.outgoing, between_steps) {
            (Some(_), _) => Some((Mixed::Presets, self.fade_progress.powi(2) * (3.0 - 2.0 * self.fade_progress))),
            (None, between_steps) => between_steps.map(|share| (Mixed::Steps, share)),
        };
        let pictures = self.prepare_mixer(encoder, shown, mix.map(|(mixed, _)| mixed), restarts);
        for step in 1..=steps {
            if let Some([older, newer]) = pictures.as_ref().filter(|_| self.mixed == Some(Mixed::Steps)) {
                older.copy_from(encoder, newer);
            }
            let (rate, levels, knobs, is_shown) = (plan.rate, plan.levels, plan.knobs, step == steps);
            let inputs = StepInputs {
                size: shown.size(),
                rate,
                seconds: plan.step_seconds,
                is_shown,
                sound: &sound,
                levels,
                knobs,
            };
            let into = pictures.as_ref().map_or([shown; 2], |[older, newer]| [newer, older]);
            for ((loaded, targets), into) in
                [&mut self.current, &mut self.outgoing].into_iter().zip(&mut self.targets).zip(into)
            {
                let Some((loaded, targets)) = loaded.as_mut().zip(targets.as_mut()) else { continue };
                self.list.clear();
                loaded.visualiser.step(&inputs, &mut self.list);
                self.geometry.upload(encoder, &self.list);
                targets.draw((&self.gpu, encoder), &loaded.compiled, (&self.list, &self.geometry), [fed, into]);
            }
        }
        if let Some((mixer, (_, share))) = self.mixer.as_ref().zip(mix) {
            self.geometry.write(encoder, &mixer.share, &[share as f32; 4]);
            mixer.draw.fill(encoder, &shown.view);
        }
        self.geometry.finish(encoder);
    }

    /// Gives each preset targets of the picture's size.
    fn prepare_targets(&mut self, encoder: &mut CommandEncoder, shown: &Texture, restarts: bool) {
        let (gpu, is_new, has_outgoing) = (&self.gpu, std::mem::take(&mut self.is_new), self.outgoing.is_some());
        if is_new && has_outgoing {
            self.targets.swap(0, 1);
        }
        for targets in &mut self.targets[..=usize::from(has_outgoing)] {
            let old = targets.take_if(|targets| targets.size() != shown.size());
            let targets = targets.get_or_insert_with(|| Targets::new(gpu, shown.size()));
            old.inspect(|old| targets.continue_from(gpu, encoder, old));
        }
        let [Some(current), outgoing] = &mut self.targets else { return };
        if is_new {
            current.unbind();
            outgoing
                .as_ref()
                .filter(|_| has_outgoing)
                .inspect(|outgoing| current.continue_from(gpu, encoder, outgoing));
        }
        if restarts {
            current.clear(encoder);
        }
    }

    /// The pictures to draw into, older first, if any are `mixed`. Each starts as what was shown last.
    fn prepare_mixer(
        &mut self,
        encoder: &mut CommandEncoder,
        shown: &Texture,
        mixed: Option<Mixed>,
        restarts: bool,
    ) -> Option<[Texture; 2]> {
        let is_resized = self.mixer.take_if(|mixer| mixer.pictures[0].size() != shown.size()).is_some();
        let has_changed = std::mem::replace(&mut self.mixed, mixed) != mixed;
        let mixer = mixed.map(|_| self.mixer.get_or_insert_with(|| Mixer::new(&self.gpu, shown)))?;
        if has_changed || is_resized || restarts {
            mixer.pictures.iter().for_each(|picture| picture.copy_from(encoder, shown));
        }
        Some(mixer.pictures.clone())
    }

    pub fn bytes(&self) -> u64 {
        let pictures = self.mixer.iter().flat_map(|mixer| &mixer.pictures).map(Texture::bytes);
        self.targets.iter().flatten().map(Targets::bytes).chain(pictures).sum()
    }
}
