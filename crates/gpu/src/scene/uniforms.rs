//! The one buffer that carries a tick's numbers to every pass: the canvas, the sound, then the stages.

use std::num::NonZeroU64;

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use wgpu::util::StagingBelt;

use crate::{Gpu, device::upload};
use afterimage_core::{
    analysis::Shape,
    graph::{Program, Shader},
    plan::{Plan, StagePlan},
    size::Size,
};

const SOUND_AT: u64 = 256;
const STAGES_AT: u64 = (SOUND_AT + size_of::<Shape>() as u64).next_multiple_of(256);
const STAGES_BYTES: u64 = 64 << 10;

/// `Canvas` in the prelude.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Canvas {
    size: [f32; 2],
    extent: [f32; 2],
    uv_scale: [f32; 2],
    pixel: f32,
    dt: f32,
    seed: u32,
    brightness: f32,
    share: [f32; 2],
}

pub struct Uniforms {
    buffer: wgpu::Buffer,
    /// `Queue::write_buffer` would make a new staging buffer in every tick.
    belt: StagingBelt,
    canvas: Canvas,
    bytes: Vec<u8>,
}

fn stage_bytes(program: &Program) -> u64 {
    program.offsets.last().map_or(0, |floats| 4 * *floats as u64)
}

pub fn fits(gpu: &Gpu, program: &Program) -> bool {
    stage_bytes(program) <= STAGES_BYTES.min(gpu.device.limits().max_uniform_buffer_binding_size)
}

/// The prelude's first three bindings. The third holds every stage's numbers, or for an ISF file's code its own.
pub fn bindings<'a>(buffer: &'a wgpu::Buffer, program: &Program, pass: usize) -> [wgpu::BindingResource<'a>; 3] {
    let skipped = match program.passes[pass].shader {
        Shader::Foreign { stage, .. } => 4 * program.offsets[stage] as u64,
        Shader::Wgsl { .. } => 0,
    };
    let parts = [
        (0, size_of::<Canvas>() as u64),
        (SOUND_AT, size_of::<Shape>() as u64),
        (STAGES_AT + skipped, stage_bytes(program) - skipped),
    ];
    parts.map(|(offset, size)| {
        wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size: NonZeroU64::new(size) })
    })
}

impl Canvas {
    fn sized(self, size: Size) -> Self {
        let (width, height) = (size.width as f32, size.height as f32);
        Self {
            size: [width, height],
            extent: [0.5 * width / height, 0.5],
            uv_scale: [height / width, -1.0],
            pixel: height.recip(),
            ..self
        }
    }
}

impl Uniforms {
    pub fn rescale(&mut self, size: Size) {
        self.canvas = self.canvas.sized(size);
    }

    pub fn new(gpu: &Gpu, size: Size) -> Self {
        let canvas = Canvas::zeroed().sized(size);
        let storage = if gpu.software { wgpu::BufferUsages::STORAGE } else { wgpu::BufferUsages::empty() };
        let buffer = gpu.buffer(
            "uniforms",
            STAGES_AT + STAGES_BYTES,
            wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST | storage,
        );
        Self { belt: StagingBelt::new(gpu.device.clone(), buffer.size()), buffer, canvas, bytes: Vec::new() }
    }

    pub fn buffer(&self) -> wgpu::Buffer {
        self.buffer.clone()
    }

    /// `share` is the scene's weight in a fade: for light from 0 to 1, and for light beyond.
    pub fn write(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        program: &Program,
        plan: &Plan,
        stages: &[StagePlan],
        share: [f32; 2],
    ) {
        self.canvas.share = share;
        // An odd multiplier near 2³²/φ spreads each pixel's rounding evenly over the ticks.
        (self.canvas.dt, self.canvas.seed) = (plan.dt, plan.seed.wrapping_mul(0x9E37_79B9));
        self.start(plan);
        self.put(SOUND_AT, bytes_of(&plan.sound));
        for (stage, offset) in stages.iter().zip(&program.offsets) {
            self.put(STAGES_AT + 4 * *offset as u64, cast_slice(&stage.uniforms));
        }
        upload(&mut self.belt, encoder, &self.buffer, &self.bytes);
    }

    /// For a tick in which the picture holds.
    pub fn write_brightness(&mut self, encoder: &mut wgpu::CommandEncoder, plan: &Plan) {
        self.start(plan);
        upload(&mut self.belt, encoder, &self.buffer, &self.bytes);
    }

    fn start(&mut self, plan: &Plan) {
        self.bytes.clear();
        self.put(0, bytes_of(&Canvas { brightness: plan.brightness, ..self.canvas }));
    }

    fn put(&mut self, at: u64, bytes: &[u8]) {
        self.bytes.resize(at as usize, 0);
        self.bytes.extend(bytes);
    }

    pub fn finish(&mut self, encoder: &wgpu::CommandEncoder) {
        self.belt.finish_and_recall_on_submit(encoder);
    }
}
