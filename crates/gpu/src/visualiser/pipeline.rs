//! The pipeline of one of a visualiser's shaders.

use anyhow::Result;
use wgpu::{BindGroupLayout, BindGroupLayoutEntry, BindingType, BufferBindingType, TextureFormat};

use crate::{Gpu, compile::foreign::shader_module};
use afterimage_core::visualiser::{Sampled, Shader, Vertex};

/// The format of all that a visualiser draws into.
pub const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

/// Clones share it.
#[derive(Clone)]
pub struct Pipeline {
    pub pipeline: wgpu::RenderPipeline,
    /// Of group 1.
    pub images: BindGroupLayout,
    /// One for each of the shader's images.
    pub samplers: Vec<wgpu::Sampler>,
}

fn layout(gpu: &Gpu, types: impl Iterator<Item = (u32, BindingType)>) -> BindGroupLayout {
    let entry = |(binding, ty)| BindGroupLayoutEntry {
        binding,
        ty,
        visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
        count: None,
    };
    let entries: Vec<_> = types.map(entry).collect();
    gpu.create().create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

/// The layout of group 0. `shader_module` says why a software adapter gets storage.
pub fn numbers_layout(gpu: &Gpu) -> BindGroupLayout {
    let ty = if gpu.is_software { BufferBindingType::Storage { read_only: true } } else { BufferBindingType::Uniform };
    layout(gpu, [(0, BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None })].into_iter())
}

fn sampler(gpu: &Gpu, sampled: &Sampled, has_mip_levels: bool) -> wgpu::Sampler {
    let edge = if sampled.wraps { wgpu::AddressMode::Repeat } else { wgpu::AddressMode::ClampToEdge };
    let filter = if sampled.filters { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest };
    let uses_levels = has_mip_levels && sampled.filters;
    gpu.create().create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: edge,
        address_mode_v: edge,
        address_mode_w: edge,
        mag_filter: filter,
        min_filter: filter,
        mipmap_filter: if uses_levels { wgpu::MipmapFilterMode::Linear } else { wgpu::MipmapFilterMode::Nearest },
        // This spares a software adapter the search for a level.
        lod_max_clamp: if uses_levels { 32.0 } else { 0.0 },
        ..Default::default()
    })
}

impl Pipeline {
    /// `has_mip_levels` has an entry for each of the shader's images.
    pub fn new(gpu: &Gpu, shader: &Shader, has_mip_levels: &[bool]) -> Result<Self> {
        let bindings = shader.images.iter().flat_map(|sampled| {
            let view_dimension =
                if sampled.is_volume { wgpu::TextureViewDimension::D3 } else { wgpu::TextureViewDimension::D2 };
            let texture = BindingType::Texture { sample_type: Default::default(), view_dimension, multisampled: false };
            [texture, BindingType::Sampler(wgpu::SamplerBindingType::Filtering)]
        });
        let images = layout(gpu, (1..).zip(bindings));
        let groups = [Some(&numbers_layout(gpu)), Some(&images)];
        let layout = gpu.create().create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &groups,
            ..Default::default()
        });
        let module = &shader_module(gpu, &shader.label, naga::front::wgsl::parse_str(&shader.wgsl)?);
        let vertices = wgpu::VertexBufferLayout {
            array_stride: size_of::<Vertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x4, 2 => Float32x4, 3 => Float32x2],
        };
        let topology =
            if shader.draws_lines { wgpu::PrimitiveTopology::LineList } else { wgpu::PrimitiveTopology::TriangleList };
        let blend = shader.blends.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let pipeline = gpu.create().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(&shader.label),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("place"),
                compilation_options: Default::default(),
                buffers: &[Some(vertices)],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some("main"),
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState { blend, ..FORMAT.into() })],
            }),
            primitive: wgpu::PrimitiveState { topology, ..Default::default() },
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let samplers = shader.images.iter().zip(has_mip_levels).map(|(sampled, levels)| sampler(gpu, sampled, *levels));
        Ok(Self { pipeline, images, samplers: samplers.collect() })
    }
}
