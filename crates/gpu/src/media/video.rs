//! Uploads decoded video frames, and converts their planes to linear colour on the GPU.

use std::{collections::HashMap, num::NonZeroU64, sync::Arc};

use anyhow::{Result, ensure};
use wgpu::{TextureFormat, util::StagingBelt};

use crate::{CANVAS_FORMAT, DrawCall, Gpu, Texture, device::LabelledPipeline, pipeline, shaders};
use afterimage_core::{
    size::Size,
    video_frame::{BlockFormat, FrameLayout, Planes, Primaries, Transfer, VideoFrame},
};

/// A frame that is drawn below its last mip level, a sixteenth of its size, may shimmer.
const MAX_MIP_LEVELS: u32 = 5;
const ROW_ALIGNMENT: u32 = wgpu::COPY_BYTES_PER_ROW_ALIGNMENT;

/// The frame that each video parameter shows, by its `SetlistLibrary::param_key` or `ClipPlan::key`.
pub type VideoFrames = HashMap<String, Arc<VideoFrame>>;

/// Caches every pipeline that converts a frame or draws its mip levels. Compiling a scene calls it, so that no tick has
/// to create one.
pub fn prepare_pipelines(gpu: &Gpu) {
    DrawCall::scaling(gpu, &gpu.texture("plane", Size::new(1, 1), CANVAS_FORMAT).view, CANVAS_FORMAT);
    for (kind, is_wide) in (1..=5).map(|kind| (kind, false)).chain((1..=3).map(|kind| (kind, true))) {
        conversion_pipeline(gpu, kind, is_wide);
    }
}

/// The arguments are frame.wgsl's overrides.
fn conversion_pipeline(gpu: &Gpu, kind: u8, is_wide: bool) -> LabelledPipeline {
    pipeline::fullscreen(
        gpu,
        "frame",
        shaders::FRAME,
        &[("kind", kind.into()), ("is_wide", is_wide.into())],
        CANVAS_FORMAT,
    )
}

#[derive(Default)]
pub struct VideoTextures(Vec<VideoTexture>);

struct VideoTexture {
    /// The parameters that show it. There are several if stages share a camera.
    keys: Vec<String>,
    layout: FrameLayout,
    /// The frame that `linear` holds.
    frame: Option<Arc<VideoFrame>>,
    belt: StagingBelt,
    planes: Vec<Texture>,
    conversion: DrawCall,
    /// The converted frame.
    linear: Texture,
    mip_levels: Vec<wgpu::TextureView>,
    /// Each samples one mip level, to fill the next.
    downsamples: Vec<DrawCall>,
}

impl VideoTextures {
    /// Records the upload and conversion of each new frame, and drops the textures of parameters that are not in
    /// `frames`.
    pub fn update(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, frames: &VideoFrames) -> Result<()> {
        let mut wanted: Vec<(Vec<String>, &Arc<VideoFrame>)> = Vec::new();
        for (key, frame) in frames {
            match wanted.iter_mut().find(|(_, other)| Arc::ptr_eq(frame, other)) {
                Some((keys, _)) => keys.push(key.clone()),
                None => wanted.push((vec![key.clone()], frame)),
            }
        }
        let mut previous = std::mem::take(&mut self.0);
        for (keys, frame) in wanted {
            let is_reusable =
                |video: &VideoTexture| video.layout == frame.layout && video.keys.iter().any(|key| keys.contains(key));
            let mut video = match previous.iter().position(is_reusable) {
                Some(index) => previous.swap_remove(index),
                None => VideoTexture::new(gpu, frame.layout)?,
            };
            if !video.frame.replace(frame.clone()).is_some_and(|old| Arc::ptr_eq(&old, frame)) {
                video.upload(encoder, frame)?;
            }
            self.0.push(VideoTexture { keys, ..video });
        }
        Ok(())
    }

    /// The texture of the parameter with this key. `None` while it has no frame.
    pub fn get(&self, key: &str) -> Option<&Texture> {
        self.0.iter().find(|video| video.keys.iter().any(|own| own == key)).map(|video| &video.linear)
    }
}

impl VideoTexture {
    fn new(gpu: &Gpu, layout: FrameLayout) -> Result<Self> {
        let (size, max_side) = (layout.size, gpu.max_texture_side());
        let fits = size.width.max(size.height) <= max_side;
        ensure!(fits, "a video of {size} is too large for {}; scale it down", gpu.name());
        let shown = layout.display_size().within(Size::new(max_side, max_side));
        let (formats, kind): (&[_], _) = match (layout.pixels.planes, layout.planes()[0]) {
            (Planes::Blocks(BlockFormat::Bc1), _) => (&[TextureFormat::Bc1RgbaUnorm], 4),
            (Planes::Blocks(BlockFormat::Bc3), _) => (&[TextureFormat::Bc3RgbaUnorm], 4),
            (Planes::Blocks(BlockFormat::YCoCg), _) => (&[TextureFormat::Bc3RgbaUnorm, TextureFormat::Bc4RUnorm], 5),
            (_, (_, 4)) => (&[TextureFormat::Rgba8Unorm], 1),
            (_, (_, 1)) => (&[TextureFormat::R8Unorm], 2),
            _ => (&[TextureFormat::Rg8Unorm], 3),
        };
        let plane = |((size, _), format): ((Size, u32), &TextureFormat)| {
            let (across, down) = format.block_dimensions();
            gpu.texture("plane", Size::new(size.width * across, size.height * down), *format)
        };
        let planes: Vec<_> = layout.planes().into_iter().zip(formats.iter().cycle()).map(plane).collect();
        let count = MAX_MIP_LEVELS.min(shown.width.max(shown.height).ilog2() + 1);
        let linear = gpu.texture_with("video", [shown.width, shown.height, 1], count, CANVAS_FORMAT);
        let one_level = wgpu::TextureViewDescriptor { mip_level_count: Some(1), ..Default::default() };
        let levels = (0..count).map(|base_mip_level| wgpu::TextureViewDescriptor { base_mip_level, ..one_level });
        let mip_levels: Vec<_> = levels.map(|level| linear.texture.create_view(&level)).collect();

        // `Conversion` in frame.wgsl.
        let scalars = [f32::from(layout.transfer as u8), layout.premultiplied.into(), layout.reduction as f32, 0.0];
        let uniforms =
            [&layout.conversion()[..], &[chroma_transform(layout)], &layout.primaries.to_srgb(), &[scalars]].concat();
        let is_wide = (layout.transfer, layout.primaries) != (Transfer::Srgb, Primaries::Bt709);
        let uniforms = gpu.constant_buffer("conversion", uniforms.as_flattened());
        let sampler = gpu.sampler(wgpu::AddressMode::ClampToEdge);
        let shared = [uniforms.as_entire_binding(), wgpu::BindingResource::Sampler(&sampler)];
        let resources = shared.into_iter().chain(planes.iter().cycle().take(4).map(Texture::binding));
        let conversion = DrawCall::new(gpu, conversion_pipeline(gpu, kind, is_wide), (0..).zip(resources));
        Ok(Self {
            downsamples: mip_levels.iter().map(|level| DrawCall::scaling(gpu, level, CANVAS_FORMAT)).collect(),
            belt: StagingBelt::new(gpu.device.clone(), ROW_ALIGNMENT.into()),
            conversion,
            keys: Vec::new(),
            frame: None,
            layout,
            planes,
            linear,
            mip_levels,
        })
    }

    /// Uses the encoder and not `Queue::write_texture`, so that each of two ticks in one submission sees its own frame.
    fn upload(&mut self, encoder: &mut wgpu::CommandEncoder, frame: &VideoFrame) -> Result<()> {
        let mut bytes = &frame.bytes[..];
        for ((size, sample), Texture { texture, .. }) in self.layout.planes().into_iter().zip(&self.planes) {
            let (row, rows) = ((size.width * sample) as usize, size.height as usize);
            let padded = row.next_multiple_of(ROW_ALIGNMENT as usize);
            let [length, alignment] = [(padded * rows) as u64, ROW_ALIGNMENT.into()]
                .map(|bytes| NonZeroU64::new(bytes).unwrap_or(NonZeroU64::MIN));
            let slice = self.belt.allocate(length, alignment);
            let mut mapped = slice.get_mapped_range_mut()?;
            for (line, offset) in bytes.chunks(row).take(rows).zip((0..).step_by(padded)) {
                mapped.slice(offset..offset + row).copy_from_slice(line);
            }
            bytes = &bytes[row * rows..];
            let bytes_per_row = Some(padded as u32);
            let layout = wgpu::TexelCopyBufferLayout { offset: slice.offset(), bytes_per_row, rows_per_image: None };
            let staged = wgpu::TexelCopyBufferInfo { buffer: slice.buffer(), layout };
            encoder.copy_buffer_to_texture(staged, texture.as_image_copy(), texture.size());
        }
        self.belt.finish_and_recall_on_submit(encoder);
        self.conversion.fill(encoder, &self.mip_levels[0]);
        for (downsample, level) in self.downsamples.iter().zip(&self.mip_levels[1..]) {
            downsample.fill(encoder, level);
        }
        Ok(())
    }
}

/// `chroma_transform` in frame.wgsl. Chroma is sited on the leftmost of its pixels, and midway between its rows.
fn chroma_transform(layout: FrameLayout) -> [f32; 4] {
    let filled = |pixels: u32| pixels as f32 / pixels.next_multiple_of(4) as f32;
    let [across, down] = match layout.pixels.planes {
        Planes::Yuv(subsampling) => subsampling,
        Planes::Blocks(_) => return [filled(layout.size.width), filled(layout.size.height), 0.0, 0.0],
        _ => return [1.0, 1.0, 0.0, 0.0],
    };
    let (luma, (chroma, _)) = (layout.size, layout.planes()[1]);
    let [width, height] = [chroma.width * across, chroma.height * down].map(|pixels| pixels as f32);
    [luma.width as f32 / width, luma.height as f32 / height, 0.5 * (across - 1) as f32 / width, 0.0]
}
