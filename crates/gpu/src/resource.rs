//! One place on the GPU that passes read and write: a texture, a pair that take turns, or an array.

use super::{CANVAS_FORMAT, DrawCall, Gpu, Texture, draw_call::render_pass};
use afterimage_core::size::Size;

#[derive(Clone)]
pub enum GpuResource {
    /// A pass that reads what it writes needs two sides. It reads the front, and fills the other.
    Texture {
        sides: Vec<Side>,
        front: usize,
    },
    Array(wgpu::Buffer),
}

#[derive(Clone)]
pub struct Side {
    pub texture: Texture,
    /// A view to draw into, for each layer.
    layers: Vec<wgpu::TextureView>,
}

/// What a store is made to.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Texture { size: [u32; 3], format: wgpu::TextureFormat, doubled: bool },
    Array { bytes: u64 },
}

impl Layout {
    /// Light, at the canvas's size.
    pub fn picture(canvas: Size, doubled: bool) -> Self {
        Self::Texture { size: [canvas.width, canvas.height, 1], format: CANVAS_FORMAT, doubled }
    }

    pub fn bytes(self) -> u64 {
        match self {
            Self::Texture { size, format, doubled } => {
                let texel = format.block_copy_size(None).unwrap_or_default();
                (size.into_iter().map(u64::from).product::<u64>() * u64::from(texel)) << u8::from(doubled)
            }
            Self::Array { bytes } => bytes,
        }
    }

    /// Whether the GPU can make it at all.
    pub fn fits(self, gpu: &Gpu) -> bool {
        match self {
            Self::Texture { size: [width, height, _], .. } => width.max(height) <= gpu.longest_side(),
            Self::Array { bytes } => bytes <= gpu.device.limits().max_storage_buffer_binding_size,
        }
    }
}

impl GpuResource {
    pub fn new(gpu: &Gpu, label: &str, layout: Layout) -> Self {
        use wgpu::BufferUsages as Usages;
        match layout {
            Layout::Texture { size, format, doubled } => Self::texture(gpu, label, size, format, doubled),
            Layout::Array { bytes } => {
                Self::Array(gpu.buffer(label, bytes, Usages::STORAGE | Usages::COPY_SRC | Usages::COPY_DST))
            }
        }
    }

    pub fn layout(&self) -> Layout {
        match self {
            Self::Texture { sides, .. } => {
                let texture = &sides[0].texture.texture;
                let size = [texture.width(), texture.height(), texture.depth_or_array_layers()];
                Layout::Texture { size, format: texture.format(), doubled: self.is_doubled() }
            }
            Self::Array(buffer) => Layout::Array { bytes: buffer.size() },
        }
    }

    fn texture(gpu: &Gpu, label: &str, size: [u32; 3], format: wgpu::TextureFormat, doubled: bool) -> Self {
        let side = |_| {
            let texture = gpu.texture_of(label, size, 1, format);
            let layer = |base_array_layer| {
                texture.texture.create_view(&wgpu::TextureViewDescriptor {
                    dimension: Some(wgpu::TextureViewDimension::D2),
                    base_array_layer,
                    array_layer_count: Some(1),
                    ..Default::default()
                })
            };
            Side { layers: (0..size[2]).map(layer).collect(), texture }
        };
        Self::Texture { sides: (0..=usize::from(doubled)).map(side).collect(), front: 0 }
    }

    /// An image that passes only read.
    pub fn image(texture: Texture) -> Self {
        Self::Texture { sides: vec![Side { texture, layers: Vec::new() }], front: 0 }
    }

    pub fn is_doubled(&self) -> bool {
        matches!(self, Self::Texture { sides, .. } if sides.len() == 2)
    }

    pub fn front_side(&self) -> usize {
        if let Self::Texture { front, .. } = self { *front } else { 0 }
    }

    /// The texture that was filled last.
    pub fn front(&self) -> Option<&Texture> {
        if let Self::Texture { sides, front } = self { Some(&sides[*front].texture) } else { None }
    }

    pub fn binding(&self, side: usize) -> wgpu::BindingResource<'_> {
        match self {
            Self::Texture { sides, .. } => wgpu::BindingResource::TextureView(&sides[side].texture.view),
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

    /// Empties what the next pass reads.
    pub fn clear(&self, encoder: &mut wgpu::CommandEncoder) {
        match self {
            Self::Texture { sides, front } => {
                sides[*front].layers.iter().for_each(|layer| render_pass(encoder, layer, []));
            }
            Self::Array(buffer) => encoder.clear_buffer(buffer, 0, None),
        }
    }

    /// Empties one layer of one side, which makes the driver find memory for it. False if there is no such `piece`.
    pub fn wipe(&self, encoder: &mut wgpu::CommandEncoder, piece: usize) -> bool {
        match self {
            Self::Texture { sides, .. } => {
                let layer = sides.iter().flat_map(|side| &side.layers).nth(piece);
                layer.map(|layer| render_pass(encoder, layer, [])).is_some()
            }
            Self::Array(_) => (piece == 0).then(|| self.clear(encoder)).is_some(),
        }
    }

    /// Takes over the middle of a texture of another size, or the start of an array, so that resizing wipes nothing.
    pub fn inherit(&self, encoder: &mut wgpu::CommandEncoder, old: &Self) {
        if let (Self::Array(new), Self::Array(old)) = (self, old) {
            encoder.copy_buffer_to_buffer(old, 0, new, 0, old.size().min(new.size()));
        } else if let (Some(Texture { texture: new, .. }), Some(Texture { texture: old, .. })) =
            (self.front(), old.front())
            && new.format() == old.format()
        {
            let (width, height) = (old.width().min(new.width()), old.height().min(new.height()));
            // wgpu panics on a copy of several layers.
            for z in 0..old.depth_or_array_layers().min(new.depth_or_array_layers()) {
                let [from, to] = [old, new].map(|texture| wgpu::TexelCopyTextureInfo {
                    origin: wgpu::Origin3d {
                        x: texture.width() / 2 - width / 2,
                        y: texture.height() / 2 - height / 2,
                        z,
                    },
                    ..texture.as_image_copy()
                });
                encoder.copy_texture_to_texture(from, to, wgpu::Extent3d { width, height, depth_or_array_layers: 1 });
            }
        }
    }

    /// Takes over pictures of another size, stretched, layer by layer. False unless both hold colours that can be filtered.
    pub fn stretch(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, old: &Self) -> bool {
        let pictures = |allocated: &Self| {
            let Self::Texture { sides, front } = allocated else { return None };
            let side = &sides[*front];
            side.texture
                .texture
                .format()
                .sample_type(None, None)
                .filter(|kind| *kind != wgpu::TextureSampleType::Uint)?;
            Some(side.clone())
        };
        let Some((new, old)) = pictures(self).zip(pictures(old)) else { return false };
        for (to, from) in new.layers.iter().zip(&old.layers) {
            DrawCall::scaling(gpu, from, new.texture.texture.format()).fill(encoder, to);
        }
        true
    }

    pub fn bytes(&self) -> u64 {
        match self {
            Self::Texture { sides, .. } => sides.iter().map(|side| side.texture.bytes()).sum(),
            Self::Array(buffer) => buffer.size(),
        }
    }
}
