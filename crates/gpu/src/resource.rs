//! The GPU memory behind a render graph's `Resource`: a texture, a ping-pong pair of textures, or a storage buffer.

use super::{CANVAS_FORMAT, DrawCall, Gpu, Texture, draw_call::render_pass};
use afterimage_core::size::Size;

/// Holds the bits of a float, because not every adapter can render to 32-bit floats.
pub const TRACED_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R32Uint;

/// A texture has two sides if a pass both reads and writes it, and otherwise one. `front` indexes the side written
/// last. A clone refers to the same GPU memory, and has its own `front`.
#[derive(Clone)]
pub enum GpuResource {
    Texture { sides: Vec<Side>, front: usize },
    Array(wgpu::Buffer),
}

/// One texture of a ping-pong pair.
#[derive(Clone)]
pub struct Side {
    texture: Texture,
    /// A render target for each array layer.
    layers: Vec<wgpu::TextureView>,
}

impl Side {
    fn new(texture: Texture) -> Self {
        let layer = |base_array_layer| {
            texture.texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_array_layer,
                array_layer_count: Some(1),
                ..Default::default()
            })
        };
        Self { layers: (0..texture.texture.depth_or_array_layers()).map(layer).collect(), texture }
    }
}

/// Describes a resource to create. A texture's `size` is its width, height and number of array layers.
#[derive(Clone, Copy, PartialEq)]
pub enum ResourceLayout {
    Texture { size: [u32; 3], format: wgpu::TextureFormat, double_buffered: bool },
    Array { bytes: u64 },
}

impl ResourceLayout {
    /// One texture of linear colour.
    pub fn color(size: Size) -> Self {
        Self::Texture { size: [size.width, size.height, 1], format: CANVAS_FORMAT, double_buffered: false }
    }

    /// A ping-pong pair of those.
    pub fn history(size: Size) -> Self {
        Self::Texture { size: [size.width, size.height, 1], format: CANVAS_FORMAT, double_buffered: true }
    }

    /// That of `Resource::Traced`. Its pass reads the last tick's result.
    pub const TRACED: Self = Self::Texture { size: [4, 1, 1], format: TRACED_FORMAT, double_buffered: true };

    pub fn bytes(self) -> u64 {
        match self {
            Self::Texture { size, format, double_buffered } => {
                let texel = format.block_copy_size(None).unwrap_or_default();
                (size.into_iter().map(u64::from).product::<u64>() * u64::from(texel)) << u8::from(double_buffered)
            }
            Self::Array { bytes } => bytes,
        }
    }

    /// Whether it is within the device's limits.
    pub fn fits(self, gpu: &Gpu) -> bool {
        match self {
            Self::Texture { size: [width, height, _], .. } => width.max(height) <= gpu.max_texture_side(),
            Self::Array { bytes } => bytes <= gpu.device.limits().max_storage_buffer_binding_size,
        }
    }
}

impl GpuResource {
    pub fn new(gpu: &Gpu, label: &str, layout: ResourceLayout) -> Self {
        use wgpu::BufferUsages as Usages;
        match layout {
            ResourceLayout::Texture { size, format, double_buffered } => {
                let side = |_| Side::new(gpu.texture_with(label, size, 1, format));
                Self::Texture { sides: (0..=usize::from(double_buffered)).map(side).collect(), front: 0 }
            }
            ResourceLayout::Array { bytes } => {
                Self::Array(gpu.buffer(label, bytes, Usages::STORAGE | Usages::COPY_SRC | Usages::COPY_DST))
            }
        }
    }

    pub fn layout(&self) -> ResourceLayout {
        match self {
            Self::Texture { sides, .. } => {
                let texture = &sides[0].texture.texture;
                let size = [texture.width(), texture.height(), texture.depth_or_array_layers()];
                ResourceLayout::Texture { size, format: texture.format(), double_buffered: self.is_double_buffered() }
            }
            Self::Array(buffer) => ResourceLayout::Array { bytes: buffer.size() },
        }
    }

    /// An image that passes only read.
    pub fn image(texture: Texture) -> Self {
        Self::Texture { sides: vec![Side { texture, layers: Vec::new() }], front: 0 }
    }

    /// A texture that was made elsewhere, and can be stretched.
    pub fn render_target(texture: Texture) -> Self {
        Self::Texture { sides: vec![Side::new(texture)], front: 0 }
    }

    pub fn is_double_buffered(&self) -> bool {
        matches!(self, Self::Texture { sides, .. } if sides.len() == 2)
    }

    pub fn front_side(&self) -> usize {
        if let Self::Texture { front, .. } = self { *front } else { 0 }
    }

    /// The texture that was written last. `None` for an array.
    pub fn front(&self) -> Option<&Texture> {
        if let Self::Texture { sides, front } = self { Some(&sides[*front].texture) } else { None }
    }

    pub fn binding(&self, side: usize) -> wgpu::BindingResource<'_> {
        match self {
            Self::Texture { sides, .. } => sides[side].texture.binding(),
            Self::Array(buffer) => buffer.as_entire_binding(),
        }
    }

    /// Makes the other side the front, if there are two.
    pub fn swap(&mut self) {
        if let Self::Texture { sides, front } = self {
            *front = (*front + 1) % sides.len();
        }
    }

    /// One layer of the front side, to draw into. A layer past the end means the last one.
    pub fn layer(&self, layer: u32) -> Option<&wgpu::TextureView> {
        let Self::Texture { sides, front } = self else { return None };
        let layers = &sides[*front].layers;
        layers.get(layer as usize).or(layers.last())
    }

    /// Clears the front side, or the whole array.
    pub fn clear(&self, encoder: &mut wgpu::CommandEncoder) {
        match self {
            Self::Texture { sides, front } => sides[*front].layers.iter().for_each(|to| render_pass(encoder, to, [])),
            Self::Array(buffer) => encoder.clear_buffer(buffer, 0, None),
        }
    }

    /// Clears one layer of one side, which makes the driver allocate its memory. An array is a single part. Returns
    /// false if `part` is past the last.
    pub fn clear_part(&self, encoder: &mut wgpu::CommandEncoder, part: usize) -> bool {
        match self {
            Self::Texture { sides, .. } => {
                let layer = sides.iter().flat_map(|side| &side.layers).nth(part);
                layer.map(|layer| render_pass(encoder, layer, [])).is_some()
            }
            Self::Array(_) => (part == 0).then(|| self.clear(encoder)).is_some(),
        }
    }

    /// Copies as much of `old` as fits, so that a resize keeps the content. Textures are aligned at their centres, and
    /// arrays at their starts. Does nothing if the formats differ.
    pub fn copy_from(&self, encoder: &mut wgpu::CommandEncoder, old: &Self) {
        if let (Self::Array(new), Self::Array(old)) = (self, old) {
            encoder.copy_buffer_to_buffer(old, 0, new, 0, old.size().min(new.size()));
        } else if let Some((Texture { texture: new, .. }, Texture { texture: old, .. })) = self.front().zip(old.front())
            && new.format() == old.format()
        {
            let (width, height) = (old.width().min(new.width()), old.height().min(new.height()));
            // wgpu panics on a copy of several layers.
            for z in 0..old.depth_or_array_layers().min(new.depth_or_array_layers()) {
                let [from, to] = [old, new].map(|texture| {
                    let (x, y) = (texture.width() / 2 - width / 2, texture.height() / 2 - height / 2);
                    wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z }, ..texture.as_image_copy() }
                });
                encoder.copy_texture_to_texture(from, to, wgpu::Extent3d { width, height, depth_or_array_layers: 1 });
            }
        }
    }

    /// Draws each layer of `old` into this, scaled to fit. Returns false, and does nothing, unless both are textures
    /// that can be filtered.
    pub fn stretch_from(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, old: &Self) -> bool {
        let Some((new, old)) = self.filterable_front().zip(old.filterable_front()) else { return false };
        // OpenGL cannot sample one layer of an array as a plain texture, so each is copied out first.
        let layer = (old.layers.len() > 1).then(|| gpu.texture("layer", old.texture.size(), old.texture.format()));
        let scaling = DrawCall::scaling(gpu, &layer.as_ref().unwrap_or(&old.texture).view, new.texture.format());
        for (z, to) in (0..).zip(new.layers.iter().take(old.layers.len())) {
            if let Some(Texture { texture: layer, .. }) = &layer {
                let origin = wgpu::Origin3d { x: 0, y: 0, z };
                let from = wgpu::TexelCopyTextureInfo { origin, ..old.texture.texture.as_image_copy() };
                encoder.copy_texture_to_texture(from, layer.as_image_copy(), layer.size());
            }
            scaling.fill(encoder, to);
        }
        true
    }

    fn filterable_front(&self) -> Option<&Side> {
        let Self::Texture { sides, front } = self else { return None };
        let sample_type = sides[*front].texture.format().sample_type(None, None)?;
        (sample_type != wgpu::TextureSampleType::Uint).then_some(&sides[*front])
    }

    pub fn bytes(&self) -> u64 {
        match self {
            Self::Texture { sides, .. } => sides.iter().map(|side| side.texture.bytes()).sum(),
            Self::Array(buffer) => buffer.size(),
        }
    }
}
