//! Puts an image on the GPU as linear, premultiplied light, with its smaller levels.

use half::f16;
use image::{DynamicImage, Rgba, Rgba32FImage, imageops};

use super::{CANVAS_FORMAT, Gpu, Texture};
use crate::param::to_linear;

/// An image with a side over `longest`, or over what the GPU takes, is scaled down to fit.
pub fn upload(gpu: &Gpu, image: &DynamicImage, longest: u32) -> Texture {
    let longest = longest.min(gpu.longest_side());
    let too_large = image.width().max(image.height()) > longest;
    let encoded = if too_large { image.thumbnail(longest, longest).into_rgba16() } else { image.to_rgba16() };
    let linear: Vec<_> = (0..=u16::MAX).map(|value| to_linear(f64::from(value) / 65535.0) as f32).collect();
    let mut level = Rgba32FImage::from_fn(encoded.width().max(1), encoded.height().max(1), |x, y| {
        let [red, green, blue, alpha] = encoded.get_pixel_checked(x, y).map_or([0; 4], |pixel| pixel.0);
        let alpha = f32::from(alpha) / 65535.0;
        let [red, green, blue] = [red, green, blue].map(|value| linear[usize::from(value)] * alpha);
        Rgba([red, green, blue, alpha])
    });

    let levels = level.width().max(level.height()).ilog2() + 1;
    let uploaded = gpu.texture_of("image", [level.width(), level.height(), 1], levels, CANVAS_FORMAT);
    for mip_level in 0..levels {
        let (width, height) = level.dimensions();
        let halves: Vec<_> = level.iter().copied().map(f16::from_f32).collect();
        gpu.queue.write_texture(
            wgpu::TexelCopyTextureInfo { mip_level, ..uploaded.texture.as_image_copy() },
            bytemuck::cast_slice(&halves),
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(8 * width), rows_per_image: None },
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
        level = imageops::resize(&level, (width / 2).max(1), (height / 2).max(1), imageops::FilterType::Triangle);
    }
    uploaded
}
