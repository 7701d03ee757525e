//! Reads textures back from the GPU without waiting for it.

use std::sync::Arc;

use anyhow::{Context, Result};
use parking_lot::Mutex;

use crate::{Gpu, Texture, device::MappedMemory};
use afterimage_core::size::Size;

/// A frame that has been read back, in a mapped buffer. Any thread can read it. Dropping it frees the buffer for reuse.
pub struct Capture {
    buffer: wgpu::Buffer,
    size: Size,
    format: wgpu::TextureFormat,
    memory: MappedMemory,
    /// The pool that the buffer returns to.
    pool: BufferPool,
}

type OnCapture = Box<dyn FnOnce(Capture) + Send>;

/// Unused readback buffers, so that a steady stream of captures creates none.
#[derive(Clone, Default)]
pub(crate) struct BufferPool(Arc<Mutex<Vec<wgpu::Buffer>>>);

impl BufferPool {
    const MAX_BUFFERS: usize = 8;

    /// Records a copy of the first layer of `from`. `done` receives it in a later submission or poll, and must not
    /// block.
    pub fn read_back(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, from: &Texture, done: OnCapture) {
        let (size, format, memory, pool) = (from.size(), from.format(), gpu.mappings.clone(), self.clone());
        let (_, padded) = row_bytes(size, format);
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
        let bytes = u64::from(padded) * u64::from(size.height);
        let unused = self.0.lock().extract_if(.., |buffer| buffer.size() == bytes).next();
        let buffer = unused.unwrap_or_else(|| gpu.buffer("readback", bytes, usage));
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(padded), rows_per_image: None };
        let extent = wgpu::Extent3d { depth_or_array_layers: 1, ..from.texture.size() };
        let to = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(from.texture.as_image_copy(), to, extent);
        encoder.map_buffer_on_submit(&buffer.clone(), wgpu::MapMode::Read, .., move |mapped| {
            if mapped.is_ok() {
                done(Capture { buffer, size, format, memory, pool });
            }
        });
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        self.buffer.unmap();
        let mut buffers = self.pool.0.lock();
        buffers.insert(0, self.buffer.clone());
        buffers.truncate(BufferPool::MAX_BUFFERS);
    }
}

impl Capture {
    /// Copies out the texels, top row first, without padding. Fails if the device has been lost.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        let (row, padded) = row_bytes(self.size, self.format);
        self.read(|bytes| {
            bytes.chunks(padded as usize).map(|padded| &padded[..row as usize]).collect::<Vec<_>>().concat()
        })
    }

    pub(crate) fn layout(&self) -> (Size, wgpu::TextureFormat) {
        (self.size, self.format)
    }

    /// Copies it into a texture with the same `layout` on another device, with that device's next submission.
    pub(crate) fn write_to(&self, gpu: &Gpu, texture: &wgpu::Texture) -> Result<()> {
        let bytes_per_row = Some(row_bytes(self.size, self.format).1);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
        self.read(|bytes| gpu.queue.write_texture(texture.as_image_copy(), bytes, layout, texture.size()))
    }

    /// Lends the padded texels to `read`. Fails if the device has been lost.
    pub(crate) fn read<T>(&self, read: impl FnOnce(&[u8]) -> T) -> Result<T> {
        const FAULT: &str = "the picture cannot be read back from the GPU";
        let view = || {
            let mapped = self.buffer.get_mapped_range(..).context(FAULT)?;
            self.memory.read(|| read(&mapped)).context(FAULT)
        };
        self.memory.with_views(view).context(FAULT)?
    }

    /// Encodes the frame as an RGB image file. Not for NV12 captures, and too slow for the performance thread.
    pub fn encoded(&self, format: image::ImageFormat) -> Result<Vec<u8>> {
        let channels = if self.format == wgpu::TextureFormat::Bgra8Unorm { [2, 1, 0] } else { [0, 1, 2] };
        let rgb: Vec<_> =
            self.bytes()?.chunks_exact(4).flat_map(|texel| channels.map(|channel| texel[channel])).collect();
        let mut file = std::io::Cursor::new(Vec::new());
        let Size { width, height } = self.size;
        image::write_buffer_with_format(&mut file, &rgb, width, height, image::ColorType::Rgb8, format)?;
        Ok(file.into_inner())
    }
}

/// The bytes in a row: without padding, and padded as a copy to a buffer requires.
fn row_bytes(size: Size, format: wgpu::TextureFormat) -> (u32, u32) {
    let row = size.width * format.block_copy_size(None).unwrap_or_default();
    (row, row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT))
}
