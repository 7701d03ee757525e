//! The finished picture at the canvas's size, and its ways to a window of another size and to the page.

use super::{Gpu, Scaler, Shot, Texture};
use crate::size::Size;

const PREVIEW: Size = Size::new(480, 480);

pub struct Outlet {
    pub picture: Texture,
    pub scaler: Scaler,
    preview: (Texture, Size, Scaler),
}

/// A wish for the next picture.
pub struct Order {
    pub is_preview: bool,
    /// Must not wait for anything.
    pub done: Box<dyn FnOnce(Shot) + Send>,
}

impl Outlet {
    pub fn new(gpu: &Gpu, canvas: Size, format: wgpu::TextureFormat) -> Self {
        let picture = gpu.texture("picture", canvas, format);
        let small = canvas.within(Size::new(PREVIEW.width.min(canvas.width.div_ceil(3)), PREVIEW.height));
        let preview = (gpu.texture("preview", small, format), small, Scaler::shrinking(gpu, &picture, format));
        Self { scaler: Scaler::new(gpu, &picture, format), picture, preview }
    }

    pub fn fill(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, order: Order) {
        let (preview, size, shrinker) = &self.preview;
        if order.is_preview {
            shrinker.draw(encoder, &preview.view, size.letterbox(*size));
        }
        Shot::take(gpu, encoder, if order.is_preview { preview } else { &self.picture }, order.done);
    }
}
