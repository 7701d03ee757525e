//! Brings a texture back from the GPU.

use std::sync::Arc;

use anyhow::{Context, Result};
use parking_lot::Mutex;

use crate::{Gpu, Texture};
use afterimage_core::size::Size;

/// A texture's first layer in a buffer. Any thread can read it once it is mapped.
pub struct Capture {
    buffer: wgpu::Buffer,
    size: Size,
    format: wgpu::TextureFormat,
    /// Where the buffer goes back to, once it has been mapped.
    pool: Option<BufferPool>,
}

/// Buffers that have been read, so that a steady stream of pictures makes none.
#[derive(Clone, Default)]
pub(crate) struct BufferPool(Arc<Mutex<Vec<wgpu::Buffer>>>);

impl BufferPool {
    const MOST: usize = 8;

    fn take(&self, bytes: u64) -> Option<wgpu::Buffer> {
        self.0.lock().extract_if(.., |buffer| buffer.size() == bytes).next()
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        let Some(pool) = &self.pool else { return };
        self.buffer.unmap();
        let mut buffers = pool.0.lock();
        buffers.insert(0, self.buffer.clone());
        buffers.truncate(BufferPool::MOST);
    }
}

impl Capture {
    fn record(
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        Texture { texture, .. }: &Texture,
        pool: &BufferPool,
    ) -> Self {
        let (size, format) = (Size::new(texture.width(), texture.height()), texture.format());
        let (_, padded) = row_bytes(size, format);
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
        let bytes = u64::from(padded) * u64::from(size.height);
        let buffer = pool.take(bytes).unwrap_or_else(|| gpu.buffer("readback", bytes, usage));
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(padded), rows_per_image: None };
        let extent = wgpu::Extent3d { depth_or_array_layers: 1, ..texture.size() };
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            extent,
        );
        Self { buffer, size, format, pool: None }
    }

    /// Records a copy of `texture`. `done` gets it during a later submission, and must not wait for anything.
    pub(crate) fn take(
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        texture: &Texture,
        pool: &BufferPool,
        done: impl FnOnce(Self) + Send + 'static,
    ) {
        let (mut capture, pool) = (Self::record(gpu, encoder, texture, pool), pool.clone());
        encoder.map_buffer_on_submit(&capture.buffer.clone(), wgpu::MapMode::Read, .., |mapped| {
            if mapped.is_ok() {
                capture.pool = Some(pool);
                done(capture);
            }
        });
    }

    /// The texels, top row first, without padding.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        let (row, padded) = row_bytes(self.size, self.format);
        let mapped = self.buffer.get_mapped_range(..).context("the picture cannot be read back from the GPU")?;
        Ok(mapped.chunks(padded as usize).map(|padded| &padded[..row as usize]).collect::<Vec<_>>().concat())
    }

    /// A finished picture in a file's format.
    pub fn encoded(&self, format: image::ImageFormat) -> Result<Vec<u8>> {
        let order = if self.format == wgpu::TextureFormat::Bgra8Unorm { [2, 1, 0] } else { [0, 1, 2] };
        let rgb: Vec<_> = self.bytes()?.chunks_exact(4).flat_map(|texel| order.map(|part| texel[part])).collect();
        let mut file = std::io::Cursor::new(Vec::new());
        image::write_buffer_with_format(
            &mut file,
            &rgb,
            self.size.width,
            self.size.height,
            image::ColorType::Rgb8,
            format,
        )?;
        Ok(file.into_inner())
    }
}

/// Without padding, and with it.
fn row_bytes(size: Size, format: wgpu::TextureFormat) -> (u32, u32) {
    let row = size.width * format.block_copy_size(None).unwrap_or_default();
    (row, row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT))
}

#[cfg(test)]
impl Gpu {
    /// Waits for the texels of the first layer: top row first, without padding.
    pub fn read(&self, texture: &Texture) -> Result<Vec<u8>> {
        let (mut encoder, (done, captures)) = (self.encoder(), crossbeam_channel::bounded(1));
        Capture::take(self, &mut encoder, texture, &BufferPool::default(), move |capture| drop(done.send(capture)));
        self.queue.submit([encoder.finish()]);
        self.wait(None);
        self.check()?;
        captures.recv()?.bytes()
    }
}
