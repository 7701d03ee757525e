//! The buffers that hold one step's `DrawList`.

use wgpu::{Buffer, BufferUsages as Usages, CommandEncoder, util::StagingBelt};

use super::pipeline::numbers_layout;
use crate::{Gpu, device::upload, pipeline::bind_group};
use afterimage_core::visualiser::{DrawList, MAX_NUMBERS};

/// Room for the vertices of most presets.
const USUAL_BYTES: u64 = 1 << 19;

pub struct Geometry {
    gpu: Gpu,
    belt: StagingBelt,
    vertices: Buffer,
    indices: Buffer,
    numbers: Buffer,
    group: wgpu::BindGroup,
}

impl Geometry {
    pub fn new(gpu: &Gpu) -> Self {
        let buffer = |bytes, usage| gpu.buffer("visualiser", bytes, usage | Usages::COPY_DST);
        let numbers = buffer(4 * MAX_NUMBERS as u64, if gpu.is_software { Usages::STORAGE } else { Usages::UNIFORM });
        Self {
            gpu: gpu.clone(),
            belt: StagingBelt::new(gpu.device.clone(), USUAL_BYTES),
            vertices: buffer(USUAL_BYTES, Usages::VERTEX),
            indices: buffer(USUAL_BYTES, Usages::INDEX),
            group: bind_group(gpu, &numbers_layout(gpu), [(0, numbers.as_entire_binding())].into_iter()),
            numbers,
        }
    }

    /// Records the copy of a list's data, for the draws that follow.
    pub fn upload(&mut self, encoder: &mut CommandEncoder, list: &DrawList) {
        let (vertices, indices) = (bytemuck::cast_slice(&list.vertices), bytemuck::cast_slice(&list.indices));
        for (buffer, bytes) in [(&mut self.vertices, vertices), (&mut self.indices, indices)] {
            if buffer.size() < bytes.len() as u64 {
                *buffer = self.gpu.buffer("visualiser", bytes.len().next_power_of_two() as u64, buffer.usage());
            }
            // Pieces of one size let the belt use its chunks again, however the list's length changes.
            for (piece, offset) in bytes.chunks(USUAL_BYTES as usize).zip((0..).step_by(USUAL_BYTES as usize)) {
                upload(&self.gpu.mappings, &mut self.belt, encoder, (buffer, offset), piece);
            }
        }
        self.write(encoder, &self.numbers.clone(), &list.numbers);
    }

    /// Records the copy of `floats` to the start of a buffer.
    pub fn write(&mut self, encoder: &mut CommandEncoder, buffer: &Buffer, floats: &[f32]) {
        upload(&self.gpu.mappings, &mut self.belt, encoder, (buffer, 0), bytemuck::cast_slice(floats));
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass) {
        pass.set_bind_group(0, &self.group, &[]);
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
    }

    /// Must be called before `encoder` is submitted.
    pub fn finish(&mut self, encoder: &CommandEncoder) {
        self.belt.finish_and_recall_on_submit(encoder);
    }
}
