//! The flash guard's per-pixel limiter. Its draws are indirect, and the analysis pass switches them on, so it costs
//! nothing while the picture is calm.

use wgpu::{BindingResource, BlendComponent, BlendFactor, BlendOperation, BlendState, Buffer, TextureFormat};

use crate::{DrawCall, Gpu, Texture, pipeline, shaders};
use afterimage_core::size::Size;

/// Holds a packed `PixelState` of limiter.wgsl.
const STATE_FORMAT: TextureFormat = TextureFormat::Rgba32Uint;
/// The byte offsets of the indirect draw arguments in `Verdict`.
const CAPTURE_ARGS_OFFSET: u64 = 0;
const LIMIT_ARGS_OFFSET: u64 = 16;
const SHOW_ARGS_OFFSET: u64 = 32;
/// Replaces the colour, and keeps the greater alpha.
const GREATER_ALPHA: BlendState = BlendState {
    color: BlendComponent::REPLACE,
    alpha: BlendComponent {
        src_factor: BlendFactor::One,
        dst_factor: BlendFactor::One,
        operation: BlendOperation::Max,
    },
};

pub struct Limiter {
    gpu: Gpu,
    tick: Buffer,
    verdict: Buffer,
    /// The limiter's input. It is drawn only while flashing may be about to start, or goes on.
    pub picture: Texture,
    /// A ping-pong pair. The first holds the last tick's states.
    sides: [StateSide; 2],
}

/// The state of every pixel, and the passes that read it.
struct StateSide {
    states: Texture,
    /// Writes the next states to the other side.
    limit: DrawCall,
    /// Draws the limited colours that the states hold.
    show: DrawCall,
    /// The analysis pass's bind group, created when first used.
    analysis: Option<wgpu::BindGroup>,
}

/// Bindings 7 to 10, which the limiting pass and the analysis pass have in common.
fn bindings<'a>([tick, verdict]: [&'a Buffer; 2], [picture, states]: [&'a Texture; 2]) -> [BindingResource<'a>; 4] {
    [tick.as_entire_binding(), verdict.as_entire_binding(), picture.binding(), states.binding()]
}

impl StateSide {
    fn new(gpu: &Gpu, [tick, verdict]: [&Buffer; 2], picture: &Texture, states: Texture) -> Self {
        let limit = pipeline::fullscreen(gpu, "limit", shaders::LIMIT, &[], STATE_FORMAT);
        let target = wgpu::ColorTargetState { blend: Some(GREATER_ALPHA), ..picture.format().into() };
        let show = pipeline::fullscreen(gpu, "limited", shaders::LIMITED, &[], target);
        let limit = DrawCall::new(gpu, limit, (7..).zip(bindings([tick, verdict], [picture, &states])));
        let show = DrawCall::new(gpu, show, [(0, states.binding())]).indirect(verdict, SHOW_ARGS_OFFSET);
        Self { limit: limit.indirect(verdict, LIMIT_ARGS_OFFSET), show, analysis: None, states }
    }
}

impl Limiter {
    pub fn new(gpu: &Gpu, canvas: Size, format: TextureFormat, tick: &Buffer, verdict: &Buffer) -> Self {
        let picture = gpu.texture("unguarded", canvas, format);
        let states = [0; 2].map(|_| gpu.texture("pixel states", canvas, STATE_FORMAT));
        let sides = states.map(|states| StateSide::new(gpu, [tick, verdict], &picture, states));
        Self { gpu: gpu.clone(), tick: tick.clone(), verdict: verdict.clone(), picture, sides }
    }

    /// The states keep their old size until `limit` has read them.
    pub fn resize(&mut self, canvas: Size) {
        self.picture = self.gpu.texture("unguarded", canvas, self.picture.format());
        self.sides = [0, 1].map(|side| self.side(self.sides[side].states.clone()));
    }

    fn side(&self, states: Texture) -> StateSide {
        StateSide::new(&self.gpu, [&self.tick, &self.verdict], &self.picture, states)
    }

    /// Makes a draw run only in ticks in which the limiter needs its `picture`.
    pub fn while_capturing(&self, draw_call: DrawCall) -> DrawCall {
        draw_call.indirect(&self.verdict, CAPTURE_ARGS_OFFSET)
    }

    /// The analysis pass's bind group for this tick. It is cached, so `own` must not change without
    /// `clear_analysis_groups`.
    pub fn analysis_group(&mut self, analysis: &wgpu::ComputePipeline, own: [BindingResource; 3]) -> wgpu::BindGroup {
        let StateSide { states, analysis: group, .. } = &mut self.sides[0];
        let all = bindings([&self.tick, &self.verdict], [&self.picture, states]).into_iter().chain(own);
        let create = || pipeline::bind_group(&self.gpu, &analysis.get_bind_group_layout(0), (7..).zip(all));
        group.get_or_insert_with(create).clone()
    }

    pub fn clear_analysis_groups(&mut self) {
        self.sides.iter_mut().for_each(|side| side.analysis = None);
    }

    /// Records the limiting pass, which advances each pixel's state by this tick's `picture`.
    pub fn limit(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let size = self.picture.size();
        if self.sides[1].states.size() != size {
            self.sides[1] = self.side(self.gpu.texture("pixel states", size, STATE_FORMAT));
        }
        self.sides[0].limit.fill(encoder, &self.sides[1].states.view);
        self.sides.swap(0, 1);
    }

    /// Draws the limited picture over the original while the guard acts, and otherwise nothing.
    pub fn show(&self) -> &DrawCall {
        &self.sides[0].show
    }
}
