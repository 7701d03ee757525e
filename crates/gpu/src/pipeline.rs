//! Creates wgpu pipelines and bind groups.

use crate::device::{Gpu, LabelledPipeline};

/// The entry point is `main`. Without a `layout`, wgpu derives one from the shader.
pub fn compute(gpu: &Gpu, label: &str, wgsl: &str, layout: Option<&wgpu::PipelineLayout>) -> wgpu::ComputePipeline {
    gpu.create().create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(label),
        layout,
        module: &module(gpu, label, wgsl),
        entry_point: Some("main"),
        compilation_options: Default::default(),
        cache: None,
    })
}

pub fn module(gpu: &Gpu, label: &str, wgsl: &str) -> wgpu::ShaderModule {
    gpu.create().create_shader_module(wgpu::ShaderModuleDescriptor {
        label: Some(label),
        source: wgpu::ShaderSource::Wgsl(wgsl.into()),
    })
}

/// The shaders of a render pipeline.
pub struct Shaders<'a> {
    /// The module and its entry point.
    pub vertex: (&'a wgpu::ShaderModule, &'a str),
    /// Its entry point is `main`.
    pub fragment: &'a wgpu::ShaderModule,
    /// Values for `override` declarations.
    pub constants: &'a [(&'a str, f64)],
}

impl<'a> Shaders<'a> {
    /// For a module with `main` and the fullscreen vertex shader `cover`.
    pub fn fullscreen(module: &'a wgpu::ShaderModule) -> Self {
        Self { vertex: (module, "cover"), fragment: module, constants: &[] }
    }
}

/// Draws a triangle strip, without vertex buffers, into one target.
pub fn render_pipeline(
    gpu: &Gpu,
    label: &str,
    layout: Option<&wgpu::PipelineLayout>,
    Shaders { vertex, fragment, constants }: Shaders,
    target: impl Into<wgpu::ColorTargetState>,
) -> wgpu::RenderPipeline {
    let options = || wgpu::PipelineCompilationOptions { constants, ..Default::default() };
    gpu.create().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(label),
        layout,
        vertex: wgpu::VertexState {
            module: vertex.0,
            entry_point: Some(vertex.1),
            compilation_options: options(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module: fragment,
            entry_point: Some("main"),
            compilation_options: options(),
            targets: &[Some(target.into())],
        }),
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

/// A fullscreen pipeline whose layout is derived from the shader. The device caches it by label, constants and format.
pub fn fullscreen_with(
    gpu: &Gpu,
    label: &str,
    wgsl: &str,
    constants: &[(&str, f64)],
    target: impl Into<wgpu::ColorTargetState>,
) -> LabelledPipeline {
    let target = target.into();
    let key = format!("{label} {constants:?} {:?}", target.format);
    // The lock is released while the pipeline compiles.
    let cached = gpu.pipelines.lock().get(&key).cloned();
    cached.unwrap_or_else(|| {
        let module = module(gpu, label, wgsl);
        let pipeline = render_pipeline(gpu, label, None, Shaders { constants, ..Shaders::fullscreen(&module) }, target);
        gpu.pipelines.lock().entry(key).or_insert(LabelledPipeline { label: label.into(), pipeline }).clone()
    })
}

/// `fullscreen_with` for a shader without constants.
pub fn fullscreen(gpu: &Gpu, label: &str, wgsl: &str, target: impl Into<wgpu::ColorTargetState>) -> LabelledPipeline {
    fullscreen_with(gpu, label, wgsl, &[], target)
}

pub fn bind_group<'a>(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    resources: impl Iterator<Item = (u32, wgpu::BindingResource<'a>)>,
) -> wgpu::BindGroup {
    let entries: Vec<_> = resources.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    gpu.create().create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}
