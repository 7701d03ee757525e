//! Brings a texture back from the GPU, waiting for it.

use anyhow::{Context, Result};

use super::{Gpu, Texture};

impl Gpu {
    /// The texels of the first layer, top row first, without padding.
    pub fn read(&self, Texture { texture, .. }: &Texture) -> Result<Vec<u8>> {
        let row = texture.width() * texture.format().block_copy_size(None).unwrap_or_default();
        let padded = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
        let buffer =
            self.checked(|| self.buffer("readback", u64::from(padded) * u64::from(texture.height()), usage))?;
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(padded), rows_per_image: None };
        let mut encoder = self.encoder();
        let size = wgpu::Extent3d { depth_or_array_layers: 1, ..texture.size() };
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            size,
        );
        self.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        self.wait(None);
        self.check()?;
        let mapped = buffer.get_mapped_range(..).context("the picture cannot be read back from the GPU")?;
        Ok(mapped.chunks(padded as usize).flat_map(|padded| &padded[..row as usize]).copied().collect())
    }
}
