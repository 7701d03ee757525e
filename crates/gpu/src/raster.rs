//! The pipeline and the render pass of an effect's raster pass.

use wgpu::{BlendComponent, BlendFactor, BlendOperation, BlendState, LoadOp, PrimitiveTopology, StoreOp, TextureView};

use crate::{Gpu, device::LabelledPipeline, pass_timer};
use afterimage_core::{
    effect::{RasterBlend, RasterState, Topology},
    plan::PassRun,
};

/// Depth is reversed: the nearest is 1, and infinity is 0.
pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// `module` has the vertex shader `place` and the fragment shader `main`.
pub fn pipeline(
    gpu: &Gpu,
    label: &str,
    layout: &wgpu::PipelineLayout,
    module: &wgpu::ShaderModule,
    state: RasterState,
    format: wgpu::TextureFormat,
) -> wgpu::RenderPipeline {
    let of_both = |operation| {
        let component = BlendComponent { src_factor: BlendFactor::One, dst_factor: BlendFactor::One, operation };
        BlendState { color: component, alpha: component }
    };
    let blend = match state.blend {
        RasterBlend::Over => BlendState::PREMULTIPLIED_ALPHA_BLENDING,
        RasterBlend::Add => of_both(BlendOperation::Add),
        RasterBlend::Max => of_both(BlendOperation::Max),
    };
    let topology = match state.topology {
        Topology::Points => PrimitiveTopology::PointList,
        Topology::Lines => PrimitiveTopology::LineList,
        Topology::LineStrip => PrimitiveTopology::LineStrip,
        Topology::Triangles => PrimitiveTopology::TriangleList,
        Topology::TriangleStrip => PrimitiveTopology::TriangleStrip,
    };
    gpu.create().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(label),
        layout: Some(layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some("place"),
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some("main"),
            compilation_options: Default::default(),
            targets: &[Some(wgpu::ColorTargetState { blend: Some(blend), ..format.into() })],
        }),
        primitive: wgpu::PrimitiveState { topology, ..Default::default() },
        depth_stencil: state.has_depth.then(|| wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

/// What a raster pass draws into.
pub struct RasterTarget<'a> {
    pub color: &'a TextureView,
    /// Of the same size, if the pass has depth.
    pub depth: Option<&'a TextureView>,
    /// Whether `color` keeps its content.
    pub keeps: bool,
}

/// Records the draw of the vertices and instances that `run` has.
pub fn draw(
    encoder: &mut wgpu::CommandEncoder,
    pipeline: &LabelledPipeline,
    group: &wgpu::BindGroup,
    RasterTarget { color, depth, keeps }: RasterTarget,
    run: PassRun,
) {
    let load = if keeps { LoadOp::Load } else { LoadOp::Clear(wgpu::Color::TRANSPARENT) };
    let ops = wgpu::Operations { load, store: StoreOp::Store };
    let queries = pass_timer::next_queries(&pipeline.label);
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: color,
            depth_slice: None,
            resolve_target: None,
            ops,
        })],
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations { load: LoadOp::Clear(0.0), store: StoreOp::Discard }),
            stencil_ops: None,
        }),
        timestamp_writes: queries.as_ref().map(pass_timer::render_writes),
        ..Default::default()
    });
    pass.set_pipeline(&pipeline.pipeline);
    pass.set_bind_group(0, group, &[]);
    pass.draw(0..run.amount, 0..run.instances);
}
