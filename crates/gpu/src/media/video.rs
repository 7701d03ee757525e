//! Puts frames of video on the GPU, and turns them into light there.

use std::{collections::HashMap, num::NonZeroU64, sync::Arc};

use anyhow::{Result, ensure};
use wgpu::{TextureFormat, util::StagingBelt};

use crate::{CANVAS_FORMAT, DrawCall, Gpu, Texture, device::LabelledPipeline, pipeline, shaders};
use afterimage_core::{
    size::Size,
    video_frame::{Frame, Layout, Planes},
};

/// A frame that is drawn smaller than a sixteenth of its size may shimmer.
const MAX_LEVELS: u32 = 5;
const ROW_ALIGNMENT: u32 = wgpu::COPY_BYTES_PER_ROW_ALIGNMENT;

/// The frame that each video parameter shows, by its `SetlistLibrary::key`.
pub type Frames = HashMap<String, Arc<Frame>>;

/// For each `kind` of the shader. The compiling of a scene asks for them first, so that no tick has to make them.
pub fn converters(gpu: &Gpu) -> [LabelledPipeline; 3] {
    DrawCall::scaling(gpu, &gpu.texture("plane", Size::new(1, 1), CANVAS_FORMAT).view, CANVAS_FORMAT);
    [1.0, 2.0, 3.0]
        .map(|kind| pipeline::fullscreen_with(gpu, "frame", shaders::FRAME, &[("kind", kind)], CANVAS_FORMAT))
}

#[derive(Default)]
pub struct VideoTextures {
    /// Stages that show one camera share its picture.
    pictures: Vec<(Vec<String>, Picture)>,
}

struct Picture {
    layout: Layout,
    /// What `light` holds.
    shown: Option<Arc<Frame>>,
    belt: StagingBelt,
    planes: Vec<Texture>,
    conversion: DrawCall,
    light: Texture,
    levels: Vec<wgpu::TextureView>,
    halvings: Vec<DrawCall>,
}

impl VideoTextures {
    /// Records the conversion of each frame that is new, and lets go of what is no longer among the `frames`.
    pub fn show(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, frames: &Frames) -> Result<()> {
        let mut wanted: Vec<(Vec<String>, &Arc<Frame>)> = Vec::new();
        for (key, frame) in frames {
            match wanted.iter_mut().find(|(_, other)| Arc::ptr_eq(frame, other)) {
                Some((keys, _)) => keys.push(key.clone()),
                None => wanted.push((vec![key.clone()], frame)),
            }
        }
        let mut before = std::mem::take(&mut self.pictures);
        for (keys, frame) in wanted {
            let suits = |(had, picture): &(Vec<String>, Picture)| {
                picture.layout == frame.layout && had.iter().any(|key| keys.contains(key))
            };
            let mut picture = match before.iter().position(suits) {
                Some(place) => before.swap_remove(place).1,
                None => Picture::new(gpu, frame.layout)?,
            };
            if !picture.shown.replace(frame.clone()).is_some_and(|shown| Arc::ptr_eq(&shown, frame)) {
                picture.fill(encoder, frame)?;
            }
            self.pictures.push((keys, picture));
        }

        Ok(())
    }

    pub fn get(&self, key: &str) -> Option<&Texture> {
        self.pictures.iter().find(|(keys, _)| keys.iter().any(|own| own == key)).map(|(_, picture)| &picture.light)
    }
}

impl Picture {
    fn new(gpu: &Gpu, layout: Layout) -> Result<Self> {
        let longest = gpu.longest_side();
        ensure!(
            layout.size.width.max(layout.size.height) <= longest,
            "a video of {} is too large for {}; scale it down",
            layout.size,
            gpu.name()
        );
        let shown = layout.shown().within(Size::new(longest, longest));
        let (format, kind) = match layout.planes()[0] {
            (_, 4) => (TextureFormat::Rgba8Unorm, 0),
            (_, 1) => (TextureFormat::R8Unorm, 1),
            _ => (TextureFormat::Rg8Unorm, 2),
        };
        let planes: Vec<_> = layout.planes().into_iter().map(|(size, _)| gpu.texture("plane", size, format)).collect();
        let count = MAX_LEVELS.min(shown.width.max(shown.height).ilog2() + 1);
        let light = gpu.texture_of("video", [shown.width, shown.height, 1], count, CANVAS_FORMAT);
        let level = |base_mip_level| {
            light.texture.create_view(&wgpu::TextureViewDescriptor {
                base_mip_level,
                mip_level_count: Some(1),
                ..Default::default()
            })
        };
        let levels: Vec<_> = (0..count).map(level).collect();

        let numbers = [layout.conversion().as_flattened(), &chroma_place(layout)].concat();
        let (numbers, sampler) = (gpu.uniforms("conversion", &numbers), gpu.sampler(wgpu::AddressMode::ClampToEdge));
        let views = planes.iter().cycle().take(4).map(|plane| wgpu::BindingResource::TextureView(&plane.view));
        let resources =
            [numbers.as_entire_binding(), wgpu::BindingResource::Sampler(&sampler)].into_iter().chain(views);
        let conversion = DrawCall::new(gpu, converters(gpu)[kind].clone(), (0..).zip(resources));
        Ok(Self {
            halvings: levels.iter().map(|level| DrawCall::scaling(gpu, level, CANVAS_FORMAT)).collect(),
            belt: StagingBelt::new(gpu.device.clone(), ROW_ALIGNMENT.into()),
            conversion,
            shown: None,
            layout,
            planes,
            light,
            levels,
        })
    }

    /// The copies are recorded, and not queued, so that each of two ticks in one submission sees its own frame.
    fn fill(&mut self, encoder: &mut wgpu::CommandEncoder, frame: &Frame) -> Result<()> {
        let mut bytes = &frame.bytes[..];
        for ((size, sample), Texture { texture, .. }) in self.layout.planes().into_iter().zip(&self.planes) {
            let (row, rows) = ((size.width * sample) as usize, size.height as usize);
            let padded = row.next_multiple_of(ROW_ALIGNMENT as usize);
            let [room, alignment] = [(padded * rows) as u64, ROW_ALIGNMENT.into()]
                .map(|bytes| NonZeroU64::new(bytes).unwrap_or(NonZeroU64::MIN));
            let slice = self.belt.allocate(room, alignment);
            let mut mapped = slice.get_mapped_range_mut()?;
            for (line, at) in bytes.chunks(row).take(rows).zip((0..).step_by(padded)) {
                mapped.slice(at..at + row).copy_from_slice(line);
            }
            bytes = &bytes[row * rows..];
            let layout = wgpu::TexelCopyBufferLayout {
                offset: slice.offset(),
                bytes_per_row: Some(padded as u32),
                rows_per_image: None,
            };
            encoder.copy_buffer_to_texture(
                wgpu::TexelCopyBufferInfo { buffer: slice.buffer(), layout },
                texture.as_image_copy(),
                texture.size(),
            );
        }
        self.belt.finish_and_recall_on_submit(encoder);
        self.conversion.fill(encoder, &self.levels[0]);
        self.halvings.iter().zip(&self.levels[1..]).for_each(|(halving, level)| halving.fill(encoder, level));
        Ok(())
    }
}

/// A sample of chroma lies on the first pixel of its row, and midway between its rows.
fn chroma_place(layout: Layout) -> [f32; 4] {
    let Planes::Yuv([across, down]) = layout.pixels.planes else { return [1.0, 1.0, 0.0, 0.0] };
    let (luma, (chroma, _)) = (layout.size, layout.planes()[1]);
    let [width, height] = [chroma.width * across, chroma.height * down].map(|pixels| pixels as f32);
    [luma.width as f32 / width, luma.height as f32 / height, 0.5 * (across - 1) as f32 / width, 0.0]
}
