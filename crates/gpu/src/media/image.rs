//! Uploads decoded images as textures.

use std::sync::LazyLock;

use half::f16;
use image::{DynamicImage, ImageBuffer, Rgba, Rgba32FImage, imageops};

use crate::{CANVAS_FORMAT, Gpu, Texture};
use afterimage_core::{image_file::Svg, param::to_linear, size::Size, visualiser::Pixels};

/// The linear value of each 16-bit sRGB value.
static LINEAR: LazyLock<Vec<f32>> =
    LazyLock::new(|| (0..=u16::MAX).map(|value| to_linear(f64::from(value) / 65535.0) as f32).collect());

/// Uploads an image as linear colour with premultiplied alpha, with mipmaps. It is scaled down if a side exceeds
/// `max_side` or the GPU's limit.
pub fn upload(gpu: &Gpu, image: &DynamicImage, max_side: u32) -> Texture {
    let max_side = max_side.min(gpu.max_texture_side());
    let too_large = image.width().max(image.height()) > max_side;
    let encoded = if too_large { image.thumbnail(max_side, max_side).into_rgba16() } else { image.to_rgba16() };
    upload_mip_chain(gpu, linear_premultiplied(&encoded), |larger, size| {
        imageops::resize(larger, size.width, size.height, imageops::FilterType::Triangle)
    })
}

/// Like [`upload`], at a size that suits `canvas`. Each mip level is rasterised by itself, which keeps its edges sharp.
pub fn upload_svg(gpu: &Gpu, svg: &Svg, canvas: Size) -> Texture {
    let level = |size| linear_premultiplied(&svg.rasterise(size).into_rgba16());
    upload_mip_chain(gpu, level(svg.raster_size(canvas, gpu.max_texture_side())), |_, size| level(size))
}

/// The result has at least one pixel.
fn linear_premultiplied(encoded: &ImageBuffer<Rgba<u16>, Vec<u16>>) -> Rgba32FImage {
    let linear = &*LINEAR;
    Rgba32FImage::from_fn(encoded.width().max(1), encoded.height().max(1), |x, y| {
        let [red, green, blue, alpha] = encoded.get_pixel_checked(x, y).map_or([0; 4], |pixel| pixel.0);
        let alpha = f32::from(alpha) / 65535.0;
        let [red, green, blue] = [red, green, blue].map(|value| linear[usize::from(value)] * alpha);
        Rgba([red, green, blue, alpha])
    })
}

/// `next_level` makes each further mip level, from the one before it and its own size.
fn upload_mip_chain(
    gpu: &Gpu,
    mut level: Rgba32FImage,
    next_level: impl Fn(&Rgba32FImage, Size) -> Rgba32FImage,
) -> Texture {
    let levels = level.width().max(level.height()).ilog2() + 1;
    let uploaded = gpu.texture_with("image", [level.width(), level.height(), 1], levels, CANVAS_FORMAT);
    for mip_level in 0..levels {
        if mip_level > 0 {
            level = next_level(&level, Size::new((level.width() / 2).max(1), (level.height() / 2).max(1)));
        }
        write_floats(gpu, &uploaded, mip_level, &level);
    }
    uploaded
}

/// Uploads numbers as they are, without mipmaps.
pub fn upload_values(gpu: &Gpu, values: &Rgba32FImage) -> Texture {
    let uploaded = gpu.texture("table", Size::new(values.width(), values.height()), CANVAS_FORMAT);
    write_floats(gpu, &uploaded, 0, values);
    uploaded
}

fn write_floats(gpu: &Gpu, texture: &Texture, mip_level: u32, floats: &[f32]) {
    let halves: Vec<_> = floats.iter().copied().map(f16::from_f32).collect();
    write_mip_level(gpu, texture, mip_level, bytemuck::cast_slice(&halves));
}

/// Uploads an image as ISF shaders expect it: sRGB-encoded, with straight alpha and the bottom row first.
pub fn upload_encoded(gpu: &Gpu, image: &DynamicImage) -> Texture {
    let side = |pixels: u32| pixels.clamp(1, gpu.max_texture_side());
    let (width, height) = (side(image.width()), side(image.height()));
    let texels = image.resize_exact(width, height, imageops::FilterType::Triangle).flipv().into_rgba8();
    let uploaded = gpu.texture_with("image", [width, height, 1], 1, wgpu::TextureFormat::Rgba8Unorm);
    write_mip_level(gpu, &uploaded, 0, &texels);
    uploaded
}

/// Uploads a visualiser's image as it is.
pub fn upload_pixels(gpu: &Gpu, Pixels { size: [width, height, depth], levels }: &Pixels) -> Texture {
    let texture = gpu.create().create_texture(&wgpu::TextureDescriptor {
        label: Some("image"),
        size: wgpu::Extent3d { width: *width, height: *height, depth_or_array_layers: *depth },
        mip_level_count: levels.len() as u32,
        sample_count: 1,
        dimension: if *depth > 1 { wgpu::TextureDimension::D3 } else { wgpu::TextureDimension::D2 },
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    let uploaded = Texture { view: texture.create_view(&Default::default()), texture };
    (0..).zip(levels).for_each(|(mip_level, bytes)| write_mip_level(gpu, &uploaded, mip_level, bytes));
    uploaded
}

fn write_mip_level(gpu: &Gpu, Texture { texture, .. }: &Texture, mip_level: u32, bytes: &[u8]) {
    let size = texture.size().mip_level_size(mip_level, texture.dimension());
    let bytes_per_row = Some(bytes.len() as u32 / (size.height * size.depth_or_array_layers));
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, rows_per_image: Some(size.height), offset: 0 };
    gpu.queue.write_texture(wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() }, bytes, layout, size);
}
