//! Makes pipelines, from fused passes and from our own shaders.

use std::sync::{Arc, LazyLock};

use wgpu::{BindingType, BufferBindingType, ShaderStages, TextureFormat};

use super::{
    CANVAS_FORMAT, Gpu,
    draw_call::{DrawCall, Drawing, dispatch, paint},
};
use afterimage_core::{
    effect::{Format, Storage},
    graph::{Pass, Resource, Target},
    import::isf::glsl::{NUMBERS_SLOT, PASS_CONSTANT},
    setlist::{Scene, Stage},
};

/// The workgroup size that compute passes declare.
const WORKGROUP: u32 = 64;
const ADD: wgpu::BlendComponent = wgpu::BlendComponent {
    src_factor: wgpu::BlendFactor::One,
    dst_factor: wgpu::BlendFactor::One,
    operation: wgpu::BlendOperation::Add,
};
const ADDING: wgpu::BlendState = wgpu::BlendState { color: ADD, alpha: ADD };

#[derive(Clone)]
pub struct Pipeline {
    pub layout: wgpu::BindGroupLayout,
    label: Arc<str>,
    full: Arc<Made>,
    lean: Option<Arc<Made>>,
}

/// A show makes each before it is needed, and a render only if it is.
type Made = LazyLock<Kind, Box<dyn FnOnce() -> Kind + Send>>;

#[derive(Clone)]
enum Kind {
    /// With the number of its corners.
    Render(wgpu::RenderPipeline, u32),
    Compute(wgpu::ComputePipeline),
}

fn texture_format(gpu: &Gpu, stage: &Stage, format: Format) -> TextureFormat {
    match format {
        Format::Rgba16Float => TextureFormat::Rgba16Float,
        Format::Rgba32Float => TextureFormat::Rgba32Uint,
        Format::Rg32Float => TextureFormat::Rg32Uint,
        Format::R32Float => TextureFormat::R32Uint,
        Format::Srgb8 => TextureFormat::Rgba8UnormSrgb,
        // In a loop, eight bits would round a fading trail back up in every tick.
        Format::Plain8 if stage.looped => gpu.precise_format,
        Format::Plain8 => TextureFormat::Rgba8Unorm,
        Format::Precise => gpu.precise_format,
    }
}

fn storage(scene: &Scene, resource: Resource) -> Option<&Storage> {
    let Resource::Buffer { stage, buffer } = resource else { return None };
    Some(&scene.stages[stage].effect.buffers[buffer].storage)
}

/// The format of a texture that passes draw into.
pub fn format_of(gpu: &Gpu, scene: &Scene, resource: Resource) -> TextureFormat {
    match (resource, storage(scene, resource)) {
        (Resource::Buffer { stage, .. }, Some(Storage::Texture { format, .. })) => {
            texture_format(gpu, &scene.stages[stage], *format)
        }
        _ => CANVAS_FORMAT,
    }
}

pub fn target_format(gpu: &Gpu, scene: &Scene, target: Target) -> TextureFormat {
    if let Target::Texture(resource) = target { format_of(gpu, scene, resource) } else { CANVAS_FORMAT }
}

fn layouts(gpu: &Gpu, scene: &Scene, pass: &Pass) -> (wgpu::BindGroupLayout, wgpu::PipelineLayout) {
    let label = Some(pass.label.as_str());
    let visibility = match pass.target {
        Target::Threads => ShaderStages::COMPUTE,
        _ if pass.isf.is_some() => ShaderStages::VERTEX_FRAGMENT,
        _ => ShaderStages::FRAGMENT,
    };
    let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    let texture = |filterable, layered| BindingType::Texture {
        sample_type: if filterable {
            wgpu::TextureSampleType::Float { filterable }
        } else {
            wgpu::TextureSampleType::Uint
        },
        view_dimension: if layered { wgpu::TextureViewDimension::D2Array } else { wgpu::TextureViewDimension::D2 },
        multisampled: false,
    };
    let mut numbers = [buffer(BufferBindingType::Uniform); 3];
    if pass.isf.is_some() && gpu.software {
        numbers[NUMBERS_SLOT as usize] = buffer(BufferBindingType::Storage { read_only: true });
    }
    let shared = numbers.into_iter().chain([BindingType::Sampler(wgpu::SamplerBindingType::Filtering); 4]);
    let own = pass.bindings.iter().map(|binding| {
        let ty = match storage(scene, binding.resource) {
            Some(Storage::Array { .. }) => buffer(BufferBindingType::Storage { read_only: false }),
            Some(Storage::Texture { format, layers, .. }) => texture(format.filters(), layers.is_some()),
            None => texture(true, false),
        };
        (binding.slot, ty)
    });
    let entries = (0..).zip(shared).chain(own).map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: if ty == buffer(BufferBindingType::Uniform) {
            visibility | ShaderStages::VERTEX
        } else {
            visibility
        },
        ty,
        count: None,
    });
    let entries: Vec<_> = entries.collect();
    let layout = gpu.create().create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
    let pipeline_layout = gpu.create().create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label,
        bind_group_layouts: &[Some(&layout)],
        immediate_size: 0,
    });
    (layout, pipeline_layout)
}

impl Pipeline {
    /// `shaders` are the vertex and the fragment shader of the pass's ISF file.
    pub fn of_isf(gpu: &Gpu, scene: &Scene, pass: &Pass, [vertex, fragment]: &[wgpu::ShaderModule; 2]) -> Self {
        let (layout, pipeline_layout) = layouts(gpu, scene, pass);
        let constants = [(PASS_CONSTANT, pass.isf.map_or(0.0, |pass| pass.index as f64))];
        let shaders = Shaders { vertex: (vertex, "main"), fragment, constants: &constants };
        let pipeline =
            render_pipeline(gpu, &pass.label, Some(&pipeline_layout), shaders, target_format(gpu, scene, pass.target));
        Self {
            layout,
            label: pass.label.as_str().into(),
            full: Arc::new(Made::new(Box::new(|| Kind::Render(pipeline, 4)))),
            lean: None,
        }
    }

    pub fn new(gpu: &Gpu, scene: &Scene, pass: &Pass, output: TextureFormat) -> Self {
        let ((layout, pipeline_layout), label) = (layouts(gpu, scene, pass), Arc::<str>::from(pass.label.as_str()));
        let format = match pass.target {
            Target::Output => Some(output.into()),
            Target::Texture(_) => Some(target_format(gpu, scene, pass.target).into()),
            Target::Sum(_) => Some(wgpu::ColorTargetState { blend: Some(ADDING), ..CANVAS_FORMAT.into() }),
            Target::Threads => None,
        };

        let made = |wgsl: &str| {
            let (gpu, label, layout, wgsl) =
                (gpu.clone(), label.clone(), pipeline_layout.clone(), pass.carrying(wgsl, gpu.carried_vectors));
            let format = format.clone();
            Arc::new(Made::new(Box::new(move || match format {
                Some(format) => Kind::Render(
                    render_pipeline(
                        &gpu,
                        &label,
                        Some(&layout),
                        Shaders::covering(&module(&gpu, &label, &wgsl)),
                        format,
                    ),
                    3,
                ),
                None => Kind::Compute(computing(&gpu, &label, &wgsl, Some(&layout))),
            })))
        };
        Self { full: made(&pass.wgsl), lean: pass.lean.as_ref().map(|lean| made(&lean.wgsl)), layout, label }
    }

    /// Makes one of its forms now.
    pub fn prepare(&self, is_lean: bool) {
        self.kind(is_lean);
    }

    fn kind(&self, is_lean: bool) -> &Kind {
        self.lean.as_ref().filter(|_| is_lean).unwrap_or(&self.full)
    }

    /// Nothing for a compute pass.
    pub fn stroke(&self, group: wgpu::BindGroup, is_lean: bool) -> Option<DrawCall> {
        let Kind::Render(pipeline, corners) = self.kind(is_lean) else { return None };
        Some(DrawCall::bound(Drawing { label: self.label.clone(), pipeline: pipeline.clone() }, Some(group), *corners))
    }

    /// Fills `target`, or runs `threads` if this is a compute pass.
    pub fn run(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        group: wgpu::BindGroup,
        is_lean: bool,
        target: Option<&wgpu::TextureView>,
        threads: u32,
    ) {
        match (self.kind(is_lean), target) {
            (Kind::Compute(pipeline), _) => {
                dispatch(encoder, &self.label, pipeline, &group, threads.div_ceil(WORKGROUP))
            }
            (Kind::Render(..), Some(target)) => paint(encoder, target, &self.stroke(group, is_lean)),
            (Kind::Render(..), None) => {}
        }
    }
}

pub fn computing(gpu: &Gpu, label: &str, wgsl: &str, layout: Option<&wgpu::PipelineLayout>) -> wgpu::ComputePipeline {
    gpu.create().create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(label),
        layout,
        module: &module(gpu, label, wgsl),
        entry_point: Some("main"),
        compilation_options: Default::default(),
        cache: None,
    })
}

fn module(gpu: &Gpu, label: &str, wgsl: &str) -> wgpu::ShaderModule {
    gpu.create().create_shader_module(wgpu::ShaderModuleDescriptor {
        label: Some(label),
        source: wgpu::ShaderSource::Wgsl(wgsl.into()),
    })
}

struct Shaders<'a> {
    /// With its entry point.
    vertex: (&'a wgpu::ShaderModule, &'a str),
    fragment: &'a wgpu::ShaderModule,
    constants: &'a [(&'a str, f64)],
}

impl<'a> Shaders<'a> {
    fn covering(module: &'a wgpu::ShaderModule) -> Self {
        Self { vertex: (module, "cover"), fragment: module, constants: &[] }
    }
}

fn render_pipeline(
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

/// A pipeline that lays out its own bindings. It is made once for each device.
pub fn covering(
    gpu: &Gpu,
    label: &str,
    wgsl: &str,
    constants: &[(&str, f64)],
    target: impl Into<wgpu::ColorTargetState>,
) -> Drawing {
    let target = target.into();
    let (key, made) = (format!("{label} {constants:?} {:?}", target.format), || gpu.pipelines.lock());
    let known = made().get(&key).cloned();
    known.unwrap_or_else(|| {
        let pipeline = render_pipeline(
            gpu,
            label,
            None,
            Shaders { constants, ..Shaders::covering(&module(gpu, label, wgsl)) },
            target,
        );
        made().entry(key).or_insert(Drawing { label: label.into(), pipeline }).clone()
    })
}

/// The same for a shader without constants.
pub fn plain(gpu: &Gpu, label: &str, wgsl: &str, target: impl Into<wgpu::ColorTargetState>) -> Drawing {
    covering(gpu, label, wgsl, &[], target)
}

pub fn bind_group<'a>(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    resources: impl Iterator<Item = (u32, wgpu::BindingResource<'a>)>,
) -> wgpu::BindGroup {
    let entries: Vec<_> = resources.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    gpu.create().create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}
