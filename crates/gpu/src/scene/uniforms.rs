//! The uniform buffer that all of a scene's passes share. It holds the canvas, the sound, and each stage's `params`.

use std::num::NonZeroU64;

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use wgpu::{BindingResource, BufferBinding, CommandEncoder, util::StagingBelt};

use super::resources::SceneTick;
use crate::{
    Gpu, Texture,
    device::{MappedMemory, upload},
};
use afterimage_core::{
    analysis::SoundShape,
    graph::{Program, Shader},
    plan::Plan,
    size::Size,
};

/// Offsets are in bytes. Every adapter can start a binding at a multiple of 256.
const SOUND_OFFSET: u64 = 256;
const STAGES_OFFSET: u64 = (SOUND_OFFSET + size_of::<SoundShape>() as u64).next_multiple_of(256);
const MAX_STAGE_BYTES: u64 = 64 << 10;

/// Mirrors `Canvas` in prelude.wgsl, which describes the fields.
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
    share: Share,
    least_alpha: f32,
    padding: f32,
}

/// A scene's weights in the sums of a fade, each from `master_chain::share`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Share {
    pub picture: [f32; 2],
    pub source: [f32; 2],
}

impl Default for Share {
    fn default() -> Self {
        Self { picture: [1.0; 2], source: [1.0; 2] }
    }
}

pub struct Uniforms {
    pub buffer: wgpu::Buffer,
    /// Whether the output pass applies the master brightness. False while a transition or the master bus follows it.
    pub is_last: bool,
    /// Whether the output pass writes the picture's alpha. Otherwise it is opaque.
    pub keeps_alpha: bool,
    /// `Queue::write_buffer` would create a new staging buffer in every tick.
    belt: StagingBelt,
    memory: MappedMemory,
    canvas: Canvas,
    /// The data of the next upload. It is kept to reuse its allocation.
    bytes: Vec<u8>,
}

fn stage_bytes(program: &Program) -> u64 {
    program.offsets.last().map_or(0, |floats| 4 * *floats as u64)
}

/// Whether all stages' `params` fit in the buffer, and in one binding on this GPU.
pub fn fits(gpu: &Gpu, program: &Program) -> bool {
    stage_bytes(program) <= MAX_STAGE_BYTES.min(gpu.device.limits().max_uniform_buffer_binding_size)
}

/// Bindings 0 to 2: the canvas, the sound and the stages' `params`. For a foreign shader, the last starts at its own
/// stage.
pub fn bindings<'a>(buffer: &'a wgpu::Buffer, program: &Program, pass: usize) -> [BindingResource<'a>; 3] {
    let skipped = match program.passes[pass].shader {
        Shader::Foreign { stage, .. } => 4 * program.offsets[stage] as u64,
        Shader::Wgsl { .. } => 0,
    };
    let ranges = [
        (0, size_of::<Canvas>() as u64),
        (SOUND_OFFSET, size_of::<SoundShape>() as u64),
        (STAGES_OFFSET + skipped, stage_bytes(program) - skipped),
    ];
    ranges.map(|(offset, size)| BindingResource::Buffer(BufferBinding { buffer, offset, size: NonZeroU64::new(size) }))
}

impl Canvas {
    fn resize(&mut self, size: Size) {
        let (width, height) = (size.width as f32, size.height as f32);
        self.size = [width, height];
        self.extent = [0.5 * width / height, 0.5];
        self.uv_scale = [height / width, -1.0];
        self.pixel = height.recip();
    }
}

impl Uniforms {
    pub fn rescale(&mut self, size: Size) {
        self.canvas.resize(size);
    }

    pub fn new(gpu: &Gpu, size: Size) -> Self {
        let mut canvas = Canvas::zeroed();
        canvas.resize(size);
        // On a software adapter, foreign shaders bind their `params` as storage.
        let storage = if gpu.is_software { wgpu::BufferUsages::STORAGE } else { wgpu::BufferUsages::empty() };
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST | storage;
        let buffer = gpu.buffer("uniforms", STAGES_OFFSET + MAX_STAGE_BYTES, usage);
        Self {
            belt: StagingBelt::new(gpu.device.clone(), buffer.size()),
            memory: gpu.mappings.clone(),
            is_last: true,
            keeps_alpha: false,
            buffer,
            canvas,
            bytes: Vec::new(),
        }
    }

    /// Records the upload of a tick's values.
    pub fn write(&mut self, encoder: &mut CommandEncoder, plan: &Plan, tick: &SceneTick, share: Share) {
        self.canvas.share = share;
        // An odd multiplier near 2³²/φ spreads each pixel's stochastic rounding evenly over the ticks.
        (self.canvas.dt, self.canvas.seed) = (plan.dt, plan.seed.wrapping_mul(0x9E37_79B9));
        self.begin(plan);
        self.put(SOUND_OFFSET, bytes_of(&plan.sound));
        for (stage, offset) in tick.stages.iter().zip(&tick.scene.program.offsets) {
            self.put(STAGES_OFFSET + 4 * *offset as u64, cast_slice(&stage.uniforms));
        }
        upload(&self.memory, &mut self.belt, encoder, (&self.buffer, 0), &self.bytes);
    }

    /// Records the copy of one texel of a row over the float at this index among all stages' `params`.
    pub fn replace_float(&self, encoder: &mut CommandEncoder, float: usize, row: &Texture, texel: u32) {
        let origin = wgpu::Origin3d { x: texel, y: 0, z: 0 };
        let from = wgpu::TexelCopyTextureInfo { origin, ..row.texture.as_image_copy() };
        let layout = wgpu::TexelCopyBufferLayout { offset: STAGES_OFFSET + 4 * float as u64, ..Default::default() };
        let to = wgpu::TexelCopyBufferInfo { buffer: &self.buffer, layout };
        encoder.copy_texture_to_buffer(from, to, wgpu::Extent3d::default());
    }

    /// Records an upload that changes only the master brightness, for a tick in which the picture is frozen.
    pub fn write_brightness(&mut self, encoder: &mut CommandEncoder, plan: &Plan) {
        self.begin(plan);
        upload(&self.memory, &mut self.belt, encoder, (&self.buffer, 0), &self.bytes);
    }

    fn begin(&mut self, plan: &Plan) {
        self.bytes.clear();
        let brightness = if self.is_last { plan.brightness } else { 1.0 };
        self.put(0, bytes_of(&Canvas { brightness, least_alpha: (!self.keeps_alpha).into(), ..self.canvas }));
    }

    fn put(&mut self, offset: u64, bytes: &[u8]) {
        self.bytes.resize(offset as usize, 0);
        self.bytes.extend(bytes);
    }

    /// Must be called before `encoder` is submitted.
    pub fn finish(&mut self, encoder: &CommandEncoder) {
        self.belt.finish_and_recall_on_submit(encoder);
    }
}
