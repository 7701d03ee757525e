//! Records fullscreen draws and compute dispatches.

use wgpu::{BindGroup, CommandEncoder, ComputePipeline, RenderPass, TextureView};

use super::{Gpu, device::LabelledPipeline, pass_timer, pipeline, shaders};

/// One fullscreen draw with its pipeline and bind group. It is cheap to clone, and can be recorded any number of times.
#[derive(Clone)]
pub struct DrawCall {
    pipeline: LabelledPipeline,
    group: Option<BindGroup>,
    vertices: u32,
    /// Whether it writes every pixel without blending, so that its target needs no clearing.
    covers: bool,
    /// The buffer and byte offset of its indirect arguments, by which a shader can switch the draw off.
    indirect_args: Option<(wgpu::Buffer, u64)>,
}

/// A part of a target to draw into. The whole picture is mapped to `viewport`, and clipped to `scissor`. Both are left,
/// top, width and height in pixels.
pub struct Tile {
    pub viewport: [f32; 4],
    pub scissor: [u32; 4],
}

impl DrawCall {
    /// A fullscreen triangle with `resources` in bind group 0.
    pub(crate) fn new<'a>(
        gpu: &Gpu,
        pipeline: LabelledPipeline,
        resources: impl IntoIterator<Item = (u32, wgpu::BindingResource<'a>)>,
    ) -> Self {
        let group = pipeline::bind_group(gpu, &pipeline.pipeline.get_bind_group_layout(0), resources.into_iter());
        Self::with_bind_group(pipeline, Some(group), 3)
    }

    pub(crate) fn with_bind_group(pipeline: LabelledPipeline, group: Option<BindGroup>, vertices: u32) -> Self {
        Self { pipeline, group, vertices, covers: false, indirect_args: None }
    }

    /// For a shader that has a texture at binding 0, and a bilinear sampler at binding 1.
    pub(crate) fn sampling(gpu: &Gpu, pipeline: LabelledPipeline, from: &TextureView) -> Self {
        let sampler = gpu.sampler(wgpu::AddressMode::ClampToEdge);
        let resources = [wgpu::BindingResource::TextureView(from), wgpu::BindingResource::Sampler(&sampler)];
        Self::new(gpu, pipeline, (0..).zip(resources))
    }

    /// Scales `from` to a target of this `format`, with one bilinear sample for each pixel. The first call for a format
    /// compiles a pipeline.
    pub fn scaling(gpu: &Gpu, from: &TextureView, format: wgpu::TextureFormat) -> Self {
        Self::sampling(gpu, pipeline::fullscreen(gpu, "scale", shaders::SCALE, &[], format), from)
    }

    /// Makes it draw a strip of this many `vertices`, in place of the fullscreen triangle.
    pub(crate) fn of_strip(self, vertices: u32) -> Self {
        Self { vertices, ..self }
    }

    /// Declares whether it writes every pixel of its target, without blending. Otherwise `true` would show stale memory.
    pub(crate) fn covering(self, covers: bool) -> Self {
        Self { covers, ..self }
    }

    /// Makes the draw take its arguments from `args`.
    pub(crate) fn indirect(self, args: &wgpu::Buffer, offset: u64) -> Self {
        Self { indirect_args: Some((args.clone(), offset)), ..self }
    }

    /// Records a render pass that draws this over the whole of `target`.
    pub fn fill(&self, encoder: &mut CommandEncoder, target: &TextureView) {
        render_pass(encoder, target, [self]);
    }

    /// Like `fill`, but draws once in each tile if there are any.
    pub(crate) fn fill_tiles(&self, encoder: &mut CommandEncoder, target: &TextureView, tiles: &[Tile]) {
        if tiles.is_empty() {
            return self.fill(encoder, target);
        }
        let mut pass = begin_pass(encoder, target, Some(&self.clone().covering(false)));
        for &Tile { viewport: [x, y, width, height], scissor } in tiles {
            pass.set_viewport(x, y, width, height, 0.0, 1.0);
            pass.set_scissor_rect(scissor[0], scissor[1], scissor[2], scissor[3]);
            self.draw(&mut pass);
        }
    }

    fn draw(&self, pass: &mut RenderPass) {
        pass.set_pipeline(&self.pipeline.pipeline);
        if let Some(group) = &self.group {
            pass.set_bind_group(0, group, &[]);
        }
        match &self.indirect_args {
            Some((args, offset)) => pass.draw_indirect(args, *offset),
            None => pass.draw(0..self.vertices, 0..1),
        }
    }
}

/// Records a render pass that clears `target` and runs the `draw_calls`. If the first is indirect, it may draw nothing,
/// so the target keeps its content instead.
pub fn render_pass<'a>(
    encoder: &mut CommandEncoder,
    target: &TextureView,
    draw_calls: impl IntoIterator<Item = &'a DrawCall>,
) {
    let mut draw_calls = draw_calls.into_iter().peekable();
    let mut pass = begin_pass(encoder, target, draw_calls.peek().copied());
    draw_calls.for_each(|draw_call| draw_call.draw(&mut pass));
}

fn begin_pass<'a>(encoder: &'a mut CommandEncoder, target: &TextureView, first: Option<&DrawCall>) -> RenderPass<'a> {
    let load = match first {
        Some(DrawCall { indirect_args: Some(_), .. }) => wgpu::LoadOp::Load,
        // SAFETY: the first draw writes every pixel, and reads none.
        Some(DrawCall { covers: true, .. }) => wgpu::LoadOp::DontCare(unsafe { wgpu::LoadOpDontCare::enabled() }),
        _ => wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT),
    };
    labelled_pass(encoder, target, load, first.map_or("clear", |first| &first.pipeline.label))
}

/// Begins a render pass over what `target` holds. `label` is its name in `bench`.
pub fn continue_pass<'a>(encoder: &'a mut CommandEncoder, target: &TextureView, label: &str) -> RenderPass<'a> {
    labelled_pass(encoder, target, wgpu::LoadOp::Load, label)
}

fn labelled_pass<'a>(
    encoder: &'a mut CommandEncoder,
    target: &TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
    label: &str,
) -> RenderPass<'a> {
    let queries = pass_timer::next_queries(label);
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    let attachment = wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(attachment)],
        timestamp_writes: queries.as_ref().map(pass_timer::render_writes),
        ..Default::default()
    })
}

/// Records a compute pass with one dispatch of `count` workgroups.
pub fn dispatch(encoder: &mut CommandEncoder, label: &str, pipeline: &ComputePipeline, group: &BindGroup, count: u32) {
    let mut pass = begin_compute_pass(encoder, label);
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, group, &[]);
    pass.dispatch_workgroups(count, 1, 1);
}

/// `label` is its name in `bench`.
pub fn begin_compute_pass<'a>(encoder: &'a mut CommandEncoder, label: &str) -> wgpu::ComputePass<'a> {
    let queries = pass_timer::next_queries(label);
    let timestamp_writes = queries.as_ref().map(|(query_set, first)| wgpu::ComputePassTimestampWrites {
        query_set,
        beginning_of_pass_write_index: Some(*first),
        end_of_pass_write_index: Some(first + 1),
    });
    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes })
}
