//! Times each GPU pass with timestamp queries, for `bench`.

use std::cell::RefCell;

use anyhow::Result;

use super::Gpu;

const MAX_PASSES: u32 = wgpu::QUERY_SET_MAX_QUERIES / 2;

thread_local! {
    /// During `time_passes`: the queries, two for each pass, and the label of each pass so far.
    static TIMING: RefCell<Option<(wgpu::QuerySet, Vec<String>)>> = const { RefCell::new(None) };
}

/// Reserves two queries for a pass's start and end, and returns the index of the first. `None` unless it is timed.
pub(crate) fn next_queries(label: &str) -> Option<(wgpu::QuerySet, u32)> {
    TIMING.with_borrow_mut(|timing| {
        let (query_set, labels) = timing.as_mut().filter(|(_, labels)| labels.len() < MAX_PASSES as usize)?;
        labels.push(label.into());
        Some((query_set.clone(), 2 * (labels.len() as u32 - 1)))
    })
}

/// Returns the label and the milliseconds of each pass that `work` records on this thread. `work` must also submit
/// them. Blocks until the GPU has finished. If the adapter has no timestamps, this returns no passes and does not run
/// `work`.
pub fn time_passes(gpu: &Gpu, work: impl FnOnce() -> Result<()>) -> Result<Vec<(String, f64)>> {
    if !gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
        return Ok(Vec::new());
    }
    let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 * MAX_PASSES };
    TIMING.set(Some((gpu.device.create_query_set(&descriptor), Vec::new())));
    let result = work();
    let timing = TIMING.take().filter(|(_, labels)| !labels.is_empty());
    let Some((query_set, labels)) = result.map(|()| timing)? else { return Ok(Vec::new()) };

    let (mut encoder, bytes) = (gpu.encoder(), 16 * labels.len() as u64);
    let resolved = gpu.buffer("times", bytes, wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC);
    let readback = gpu.buffer("times", bytes, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
    encoder.resolve_query_set(&query_set, 0..2 * labels.len() as u32, &resolved, 0);
    encoder.copy_buffer_to_buffer(&resolved, 0, &readback, 0, bytes);
    encoder.map_buffer_on_submit(&readback, wgpu::MapMode::Read, .., drop);
    gpu.wait(gpu.queue.submit([encoder.finish()]));
    let milliseconds = |pair: &[u8]| {
        let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(pair);
        end.saturating_sub(start) as f64 * f64::from(gpu.queue.get_timestamp_period()) / 1e6
    };
    Ok(labels.into_iter().zip(readback.get_mapped_range(..)?.chunks(16).map(milliseconds)).collect())
}

/// For the queries from `next_queries`.
pub fn render_writes((query_set, first): &(wgpu::QuerySet, u32)) -> wgpu::RenderPassTimestampWrites<'_> {
    let [beginning_of_pass_write_index, end_of_pass_write_index] = [Some(*first), Some(first + 1)];
    wgpu::RenderPassTimestampWrites { query_set, beginning_of_pass_write_index, end_of_pass_write_index }
}
