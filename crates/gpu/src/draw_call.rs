//! Records draws that cover their target, and dispatches.

use super::{Gpu, device::LabelledPipeline, pass_timer, pipeline, shaders};

/// One draw over a whole target.
#[derive(Clone)]
pub struct DrawCall {
    pipeline: LabelledPipeline,
    group: Option<wgpu::BindGroup>,
    corners: u32,
    /// Where the GPU has written the draw's arguments, which may say to draw nothing.
    gate: Option<(wgpu::Buffer, u64)>,
}

/// A part of a target, and where a stroke's whole picture is laid for it. Each is a left, a top, a width and a height.
pub struct Tile {
    pub viewport: [f32; 4],
    pub scissor: [u32; 4],
}

impl DrawCall {
    pub(super) fn new<'a>(
        gpu: &Gpu,
        pipeline: LabelledPipeline,
        resources: impl IntoIterator<Item = (u32, wgpu::BindingResource<'a>)>,
    ) -> Self {
        let group = pipeline::bind_group(gpu, &pipeline.pipeline.get_bind_group_layout(0), resources.into_iter());
        Self::bound(pipeline, Some(group), 3)
    }

    pub(super) fn bound(pipeline: LabelledPipeline, group: Option<wgpu::BindGroup>, corners: u32) -> Self {
        Self { pipeline, group, corners, gate: None }
    }

    /// For a pipeline that `pipeline::reading` made, whose shader reads one texture through a sampler.
    pub(super) fn reading(gpu: &Gpu, pipeline: LabelledPipeline, from: &wgpu::TextureView) -> Self {
        let sampler = gpu.sampler(wgpu::AddressMode::ClampToEdge);
        Self::new(
            gpu,
            pipeline,
            [(0, wgpu::BindingResource::TextureView(from)), (1, wgpu::BindingResource::Sampler(&sampler))],
        )
    }

    /// One bilinear read for each pixel of a target in that `format`.
    pub fn scaling(gpu: &Gpu, from: &wgpu::TextureView, format: wgpu::TextureFormat) -> Self {
        Self::reading(gpu, pipeline::fullscreen(gpu, "scale", shaders::SCALE, format), from)
    }

    pub(super) fn when(self, arguments: &wgpu::Buffer, at: u64) -> Self {
        Self { gate: Some((arguments.clone(), at)), ..self }
    }

    pub fn fill(&self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView) {
        render_pass(encoder, target, [self]);
    }

    /// Draws once for each tile, or without any over the whole target.
    pub(super) fn fill_tiles(&self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView, tiles: &[Tile]) {
        if tiles.is_empty() {
            return self.fill(encoder, target);
        }
        let mut pass = begin(encoder, target, Some(self));
        for &Tile { viewport: [x, y, width, height], scissor } in tiles {
            pass.set_viewport(x, y, width, height, 0.0, 1.0);
            pass.set_scissor_rect(scissor[0], scissor[1], scissor[2], scissor[3]);
            self.draw(&mut pass);
        }
    }

    fn draw(&self, pass: &mut wgpu::RenderPass) {
        pass.set_pipeline(&self.pipeline.pipeline);
        self.group.iter().for_each(|group| pass.set_bind_group(0, group, &[]));
        match &self.gate {
            Some((arguments, at)) => pass.draw_indirect(arguments, *at),
            None => pass.draw(0..self.corners, 0..1),
        }
    }
}

/// Records one pass. Without strokes it empties the target, and if the first has a gate, what the target held stays.
pub fn render_pass<'a>(
    encoder: &mut wgpu::CommandEncoder,
    target: &wgpu::TextureView,
    draw_calls: impl IntoIterator<Item = &'a DrawCall>,
) {
    let mut draw_calls = draw_calls.into_iter().peekable();
    let mut pass = begin(encoder, target, draw_calls.peek().copied());
    draw_calls.for_each(|draw_call| draw_call.draw(&mut pass));
}

fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    target: &wgpu::TextureView,
    first: Option<&DrawCall>,
) -> wgpu::RenderPass<'a> {
    let is_gated = first.is_some_and(|first| first.gate.is_some());
    let load = if is_gated { wgpu::LoadOp::Load } else { wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT) };
    let lap = pass_timer::lap(first.map_or("clear", |first| &first.pipeline.label));
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: target,
            depth_slice: None,
            resolve_target: None,
            ops,
        })],
        timestamp_writes: lap.as_ref().map(|(query_set, first)| wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(*first),
            end_of_pass_write_index: Some(first + 1),
        }),
        ..Default::default()
    })
}

pub fn dispatch(
    encoder: &mut wgpu::CommandEncoder,
    label: &str,
    pipeline: &wgpu::ComputePipeline,
    group: &wgpu::BindGroup,
    groups: u32,
) {
    let lap = pass_timer::lap(label);
    let timestamp_writes = lap.as_ref().map(|(query_set, first)| wgpu::ComputePassTimestampWrites {
        query_set,
        beginning_of_pass_write_index: Some(*first),
        end_of_pass_write_index: Some(first + 1),
    });
    let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, group, &[]);
    pass.dispatch_workgroups(groups, 1, 1);
}
