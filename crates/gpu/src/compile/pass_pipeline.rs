//! The pipeline of one pass of the render graph, in its full and its specialised form.

use std::sync::{Arc, LazyLock};

use wgpu::{BindingType, BufferBindingType, CommandEncoder, ShaderStages, TextureFormat, TextureSampleType};

use crate::{
    CANVAS_FORMAT, Gpu,
    device::LabelledPipeline,
    draw_call::{DrawCall, dispatch},
    pipeline::{Shaders, compute, module, render_pipeline},
    raster,
    resource::TRACED_FORMAT,
};
use afterimage_core::{
    effect::{BufferFormat, Storage},
    graph::{Pass, PassTarget, Resource, Shader},
    import::glsl::{NUMBERS_SLOT, PASS_CONSTANT},
    setlist::Scene,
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
pub struct PassPipeline {
    pub layout: wgpu::BindGroupLayout,
    full: Arc<LazyPipeline>,
    specialised: Option<Arc<LazyPipeline>>,
}

/// A live show makes every pipeline in the warm-up draw. A render makes only those that it uses.
type LazyPipeline = LazyLock<Kind, Box<dyn FnOnce() -> Kind + Send>>;

enum Kind {
    /// A generated pass, and whether it replaces every pixel.
    Fullscreen(LabelledPipeline, bool),
    /// Its own vertex shader places a quad.
    Foreign(LabelledPipeline),
    Raster(LabelledPipeline),
    /// With its label.
    Compute(wgpu::ComputePipeline, Arc<str>),
}

fn storage(scene: &Scene, resource: Resource) -> Option<&Storage> {
    let Resource::Buffer { stage, buffer } = resource else { return None };
    Some(&scene.stages[stage].effect.buffers[buffer].storage)
}

/// The format of a texture that passes draw into.
pub fn format_of(gpu: &Gpu, scene: &Scene, resource: Resource) -> TextureFormat {
    let stage = match resource {
        Resource::Buffer { stage, .. } => &scene.stages[stage],
        Resource::Traced(_) => return TRACED_FORMAT,
        _ => return CANVAS_FORMAT,
    };
    let Some(Storage::Texture { format, .. }) = storage(scene, resource) else { return CANVAS_FORMAT };
    match format {
        BufferFormat::Rgba16Float => TextureFormat::Rgba16Float,
        BufferFormat::Rgba32Float => TextureFormat::Rgba32Uint,
        BufferFormat::Rg32Float => TextureFormat::Rg32Uint,
        BufferFormat::R32Float => TextureFormat::R32Uint,
        BufferFormat::Srgb8 => TextureFormat::Rgba8UnormSrgb,
        // In a loop, eight bits would round a fading trail back up in every tick. A visualiser has a loop of its own.
        BufferFormat::Unorm8 if stage.looped && stage.effect.roles.visualiser.is_none() => gpu.precise_format,
        BufferFormat::Unorm8 => TextureFormat::Rgba8Unorm,
        BufferFormat::Precise => gpu.precise_format,
    }
}

pub fn target_format(gpu: &Gpu, scene: &Scene, target: PassTarget) -> TextureFormat {
    if let PassTarget::Texture(resource) = target { format_of(gpu, scene, resource) } else { CANVAS_FORMAT }
}

fn layouts(gpu: &Gpu, scene: &Scene, pass: &Pass) -> (wgpu::BindGroupLayout, wgpu::PipelineLayout) {
    let label = Some(pass.label.as_str());
    let is_foreign = matches!(pass.shader, Shader::Foreign { .. });
    let visibility = match pass.target {
        PassTarget::Compute => ShaderStages::COMPUTE,
        _ if is_foreign || pass.raster.is_some() => ShaderStages::VERTEX_FRAGMENT,
        _ => ShaderStages::FRAGMENT,
    };
    let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    let texture = |filterable, layered| BindingType::Texture {
        sample_type: if filterable { TextureSampleType::Float { filterable } } else { TextureSampleType::Uint },
        view_dimension: if layered { wgpu::TextureViewDimension::D2Array } else { wgpu::TextureViewDimension::D2 },
        multisampled: false,
    };
    let uniform = buffer(BufferBindingType::Uniform);
    let mut numbers = [uniform; 3];
    if is_foreign && gpu.is_software {
        numbers[NUMBERS_SLOT as usize] = buffer(BufferBindingType::Storage { read_only: true });
    }
    let shared = numbers.into_iter().chain([BindingType::Sampler(wgpu::SamplerBindingType::Filtering); 4]);
    let own = pass.bindings.iter().map(|binding| {
        let ty = match storage(scene, binding.resource) {
            Some(Storage::Array { .. }) => buffer(BufferBindingType::Storage { read_only: false }),
            Some(Storage::Texture { format, layers, .. }) => texture(format.is_filterable(), layers.is_some()),
            None => texture(!matches!(binding.resource, Resource::Traced(_)), false),
        };
        (binding.slot, ty)
    });
    let entry = |(binding, ty)| {
        let visibility = if ty == uniform { visibility | ShaderStages::VERTEX } else { visibility };
        wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
    };
    let entries: Vec<_> = (0..).zip(shared).chain(own).map(entry).collect();
    let layout = gpu.create().create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
    let descriptor = wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&layout)], immediate_size: 0 };
    let pipeline_layout = gpu.create().create_pipeline_layout(&descriptor);
    (layout, pipeline_layout)
}

impl PassPipeline {
    /// The pipeline of a foreign pass, made at once.
    pub fn foreign(gpu: &Gpu, scene: &Scene, pass: &Pass, [vertex, fragment]: &[wgpu::ShaderModule; 2]) -> Self {
        let (layout, pipeline_layout) = layouts(gpu, scene, pass);
        let index = if let Shader::Foreign { index, .. } = pass.shader { index } else { 0 };
        let shaders = Shaders { vertex: (vertex, "main"), fragment, constants: &[(PASS_CONSTANT, index as f64)] };
        let format = target_format(gpu, scene, pass.target);
        let pipeline = render_pipeline(gpu, &pass.label, Some(&pipeline_layout), shaders, format);
        let kind = Kind::Foreign(LabelledPipeline { label: pass.label.as_str().into(), pipeline });
        Self { layout, full: Arc::new(LazyPipeline::new(Box::new(|| kind))), specialised: None }
    }

    /// The pipelines of a generated pass, whose full form is `wgsl`. Each is made by `prepare`, or when first used.
    pub fn wgsl(gpu: &Gpu, scene: &Scene, pass: &Pass, wgsl: &str, output: TextureFormat) -> Self {
        let (layout, pipeline_layout) = layouts(gpu, scene, pass);
        let label = Arc::<str>::from(pass.label.as_str());
        let target = match pass.target {
            PassTarget::Output => Some(output.into()),
            PassTarget::Texture(_) => Some(target_format(gpu, scene, pass.target).into()),
            PassTarget::Sum(_) => Some(wgpu::ColorTargetState { blend: Some(ADDING), ..CANVAS_FORMAT.into() }),
            PassTarget::Compute => None,
        };
        let raster = pass.raster;
        let lazy = |wgsl: &str| {
            let (gpu, label, layout, target, wgsl) =
                (gpu.clone(), label.clone(), pipeline_layout.clone(), target.clone(), wgsl.to_owned());
            Arc::new(LazyPipeline::new(Box::new(move || {
                let Some(target) = target else {
                    return Kind::Compute(compute(&gpu, &label, &wgsl, Some(&layout)), label);
                };
                let module = module(&gpu, &label, &wgsl);
                if let Some(state) = raster {
                    let pipeline = raster::pipeline(&gpu, &label, &layout, &module, state, target.format);
                    return Kind::Raster(LabelledPipeline { label, pipeline });
                }
                let covers = target.blend.is_none() && !wgsl.contains("discard");
                let pipeline = render_pipeline(&gpu, &label, Some(&layout), Shaders::fullscreen(&module), target);
                Kind::Fullscreen(LabelledPipeline { label, pipeline }, covers)
            })))
        };
        Self { full: lazy(wgsl), specialised: pass.specialised().map(|form| lazy(&form.wgsl)), layout }
    }

    /// Makes one of its forms now.
    pub fn prepare(&self, is_specialised: bool) {
        self.kind(is_specialised);
    }

    fn kind(&self, is_specialised: bool) -> &Kind {
        self.specialised.as_ref().filter(|_| is_specialised).unwrap_or(&self.full)
    }

    /// `None` unless it is a raster pass.
    pub fn raster(&self, is_specialised: bool) -> Option<&LabelledPipeline> {
        if let Kind::Raster(pipeline) = self.kind(is_specialised) { Some(pipeline) } else { None }
    }

    /// `None` for a compute pass and for a raster pass.
    pub fn draw_call(&self, group: wgpu::BindGroup, is_specialised: bool) -> Option<DrawCall> {
        let (pipeline, corners, covers) = match self.kind(is_specialised) {
            Kind::Fullscreen(pipeline, covers) => (pipeline, 3, *covers),
            Kind::Foreign(pipeline) => (pipeline, 4, false),
            Kind::Raster(_) | Kind::Compute(..) => return None,
        };
        Some(DrawCall::with_bind_group(pipeline.clone(), Some(group), corners).covering(covers))
    }

    /// Runs `threads` of a compute pass. Does nothing for any other pass.
    pub fn dispatch(&self, encoder: &mut CommandEncoder, group: &wgpu::BindGroup, is_specialised: bool, threads: u32) {
        if let Kind::Compute(pipeline, label) = self.kind(is_specialised) {
            dispatch(encoder, label, pipeline, group, threads.div_ceil(WORKGROUP));
        }
    }
}
