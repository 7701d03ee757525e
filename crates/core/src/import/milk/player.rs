//! A preset that has been started, and the order of what each of its steps draws.

use std::sync::Arc;

use lactea_eel::GlobalMemory;
use lactea_preset::BaseValues;

use super::{
    blur, composite, constants,
    custom_shape::CustomShape,
    custom_wave::CustomWave,
    equations::Budget,
    file::MilkFile,
    frame::{Frame, FrameEquations},
    mesh::Mesh,
    overlays,
    pen::Pen,
    shaders::{BuiltIn, Layout, own_code},
    variables::Moment,
    waveform,
};
use crate::{
    diagnostic::Diagnostic,
    size::Size,
    visualiser::{DrawList, PresetText, Program, StepInputs, Target, Vertex, Visualiser},
};

/// The `fps` that start-up code sees.
const USUAL_RATE: f64 = 60.0;

struct Player {
    base: BaseValues,
    shaders: Layout,
    has_warp_shader: bool,
    has_composite_shader: bool,
    per_frame: FrameEquations,
    mesh: Mesh,
    shapes: Vec<CustomShape>,
    waves: Vec<CustomWave>,
    seed: u64,
    time: f64,
    steps: u64,
    budget: Budget,
}

/// See `PresetImporter::start`.
pub fn start(source: &PresetText, program: &Program, seed: u64, size: Size) -> Result<Box<dyn Visualiser>, Diagnostic> {
    let (file, memory, mut budget) = (MilkFile::parse(source)?, Arc::new(GlobalMemory::new()), Budget::START_UP);
    memory.set_rng_seed(seed);
    let moment = Moment::new(0.0, 0, USUAL_RATE, size, [[1.0; 3]; 2]);
    let per_frame = FrameEquations::start(&file, &memory, &moment, &mut budget)?;
    let given = (&moment, &per_frame.q);
    let waves = (0..file.waves.len()).filter(|index| file.waves[*index].enabled != 0);
    let waves =
        waves.map(|index| CustomWave::start((&file, index), &memory, given, &mut budget)).collect::<Result<_, _>>()?;
    let shapes = (0..file.shapes.len()).filter(|index| file.shapes[*index].enabled != 0);
    let shapes = shapes
        .map(|index| CustomShape::start((&file, index), &memory, given, &mut budget))
        .collect::<Result<_, _>>()?;
    let [has_warp_shader, has_composite_shader] = own_code(&file).map(|code| code.is_some());
    Ok(Box::new(Player {
        base: file.base.clone(),
        shaders: Layout::new(&file, program),
        has_warp_shader,
        has_composite_shader,
        mesh: Mesh::new(&file, &memory)?,
        per_frame,
        shapes,
        waves,
        seed,
        time: 0.0,
        steps: 0,
        budget: Budget::STEP,
    }))
}

impl Visualiser for Player {
    fn step(&mut self, inputs: &StepInputs, list: &mut DrawList) {
        let levels = [inputs.levels.now, inputs.levels.smoothed];
        let levels =
            levels.map(|bands| bands.map(|level| (1.0 + (f64::from(level) - 1.0) * inputs.knobs.reactivity).max(0.0)));
        self.time += inputs.seconds;
        let moment = Moment::new(self.time, self.steps, inputs.rate, inputs.size, levels);
        let frame = self.per_frame.run(inputs, moment, &mut self.budget);
        if self.has_warp_shader || self.has_composite_shader {
            list.numbers.extend(bytemuck::cast_slice::<_, f32>(&[constants::uniforms(&frame, self.seed)]));
        }
        self.warp(&frame, list);
        self.draw_over(&frame, list);
        blur::draw(&frame, self.shaders.blur.clone(), list);
        if inputs.is_shown {
            self.composite(&frame, list);
        }
        (self.steps, self.budget) = (self.steps + 1, self.budget.next());
    }
}

impl Player {
    fn warp(&mut self, frame: &Frame, list: &mut DrawList) {
        // A warp shader fades the picture itself, and `decay` means nothing to it.
        let gain = match frame.inputs.knobs.decay {
            offset if self.has_warp_shader => 1.0 + offset,
            offset => (frame.look.decay + offset).clamp(0.0, 1.0),
        };
        self.mesh.update(frame, gain, &mut self.budget);
        overlays::motion_vectors(frame, &self.mesh, &mut Pen::new(list, Target::Previous, frame.inputs.size));
        self.mesh.draw(self.shaders.warp[usize::from(frame.look.wrap > 0.5)], list);
    }

    fn draw_over(&mut self, frame: &Frame, list: &mut DrawList) {
        let feed = frame.inputs.knobs.feed as f32;
        if feed > 0.0 {
            list.cover((Target::Current, BuiltIn::Feed as usize), |corner| Vertex { color: [feed; 4], ..corner });
        }
        let pen = &mut Pen::new(list, Target::Current, frame.inputs.size);
        self.shapes.iter_mut().for_each(|shape| shape.draw(frame, pen, &mut self.budget));
        self.waves.iter_mut().for_each(|wave| wave.draw(frame, pen, &mut self.budget));
        waveform::draw(&self.base, frame, pen);
        overlays::dark_center(frame, pen);
        overlays::borders(frame, pen);
    }

    fn composite(&self, frame: &Frame, list: &mut DrawList) {
        let [red, green, blue, _] = constants::random_vector(self.seed, 1).map(|unit| unit * std::f64::consts::TAU);
        if self.has_composite_shader {
            composite::with_shader(frame, [red, green, blue], self.shaders.composite[0], list);
        } else {
            let tint = f64::from(self.base.shader).clamp(0.0, 1.0);
            composite::without_shader(frame, [red, green, blue], tint, self.shaders.composite, list);
        }
    }
}
