//! What one step knows once the per-frame equations have run.

use std::sync::Arc;

use lactea_eel::GlobalMemory;

use super::{
    equations::{Budget, Code, Scope, Slots},
    file::MilkFile,
    variables::{Look, Moment, Motion, Q},
};
use crate::{
    analysis::{RECENT_SAMPLES, SPECTRUM_BINS},
    diagnostic::Diagnostic,
    size::Size,
    visualiser::StepInputs,
};

/// The cells of the warp mesh, across and down.
pub const MESH: [usize; 2] = [48, 36];
/// The length of the waveform that waves are drawn from, and of the spectrum.
pub const SAMPLES: usize = RECENT_SAMPLES;
/// A preset has no length here, so `progress` starts again after this many seconds.
const PROGRESS_SECONDS: f64 = 30.0;
/// Our waveform and spectrum fill their ranges whatever the input's level. These make them as large as MilkDrop has them
/// for a loud record.
const WAVEFORM_PEAK: f64 = 0.72;
const SPECTRUM_PEAK: f64 = 10e3;

pub struct Frame<'a> {
    pub inputs: &'a StepInputs<'a>,
    pub moment: Moment,
    pub motion: Motion,
    pub look: Look,
    pub q: Q,
}

/// The shorter side is this share of the longer, and the longer one is 1.
pub fn aspect(size: Size) -> [f64; 2] {
    [size.aspect().min(1.0), size.aspect().recip().min(1.0)]
}

impl Moment {
    /// `levels` are the bass, the middle and the treble, and then the same smoothed.
    pub fn new(time: f64, frame: u64, rate: f64, size: Size, levels: [[f64; 3]; 2]) -> Self {
        let [[bass, mid, treb], [bass_att, mid_att, treb_att]] = levels;
        let ([meshx, meshy], [aspectx, aspecty]) = (MESH.map(|cells| cells as f64), aspect(size).map(f64::recip));
        let (pixelsx, pixelsy, progress) = (size.width.into(), size.height.into(), (time / PROGRESS_SECONDS).fract());
        let (fps, frame) = (rate, frame as f64);
        Self {
            time,
            fps,
            frame,
            progress,
            bass,
            mid,
            treb,
            bass_att,
            mid_att,
            treb_att,
            meshx,
            meshy,
            pixelsx,
            pixelsy,
            aspectx,
            aspecty,
        }
    }
}

impl Frame<'_> {
    pub fn aspect(&self) -> [f64; 2] {
        aspect(self.inputs.size)
    }

    /// One of `SAMPLES`, from about -1 to 1.
    pub fn waveform(&self, sample: usize) -> f64 {
        let value = self.inputs.sound.samples[sample.min(SAMPLES - 1)];
        f64::from(value.clamp(-1.0, 1.0)) * WAVEFORM_PEAK * self.inputs.knobs.reactivity
    }

    /// One of `SAMPLES` bins, with the treble raised as MilkDrop raises it.
    pub fn spectrum(&self, bin: usize) -> f64 {
        let bin = bin.min(SAMPLES - 1) as f64;
        let index = bin * SPECTRUM_BINS as f64 / SAMPLES as f64;
        let [below, above] =
            [0, 1].map(|step| self.inputs.sound.amplitude((index as usize + step).min(SPECTRUM_BINS - 1)));
        let amplitude = below + (above - below) * index.fract();
        amplitude * SPECTRUM_PEAK * -0.02 * (1.0 - bin / SAMPLES as f64).ln() * self.inputs.knobs.reactivity
    }
}

/// The per-frame equations.
pub struct FrameEquations {
    scope: Scope,
    code: Code,
    slots: (Slots<Moment>, Slots<Motion>, Slots<Look>, Slots<Q>),
    /// What each step starts from: the file's values, and `q` as the start-up code left it.
    motion: Motion,
    look: Look,
    pub q: Q,
}

impl FrameEquations {
    pub fn start(
        file: &MilkFile,
        memory: &Arc<GlobalMemory>,
        moment: &Moment,
        budget: &mut Budget,
    ) -> Result<Self, Diagnostic> {
        let mut scope = Scope::new(memory);
        let start_up = scope.compile(file, "per_frame_init_", &file.per_frame_init)?;
        let code = scope.compile(file, "per_frame_", &file.per_frame)?;
        let slots = (scope.slots(), scope.slots(), scope.slots(), scope.slots());
        let mut equations =
            Self { scope, code, slots, motion: (&file.base).into(), look: (&file.base).into(), q: Q::default() };
        equations.reset(moment);
        equations.scope.run(&start_up, budget);
        equations.q = equations.scope.get(&equations.slots.3);
        Ok(equations)
    }

    fn reset(&mut self, moment: &Moment) {
        self.scope.set(&self.slots.0, moment);
        self.scope.set(&self.slots.1, &self.motion);
        self.scope.set(&self.slots.2, &self.look);
        self.scope.set(&self.slots.3, &self.q);
    }

    pub fn run<'a>(&mut self, inputs: &'a StepInputs, moment: Moment, budget: &mut Budget) -> Frame<'a> {
        self.reset(&moment);
        self.scope.run(&self.code, budget);
        let (scope, (_, motion, look, q)) = (&self.scope, &self.slots);
        Frame { inputs, moment, motion: scope.get(motion), look: scope.get(look), q: scope.get(q) }
    }
}
