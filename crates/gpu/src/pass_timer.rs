//! Times each pass on the GPU, for the benchmark.

use std::cell::RefCell;

use anyhow::Result;

use super::Gpu;

const MAX_LAPS: u32 = wgpu::QUERY_SET_MAX_QUERIES / 2;

thread_local! {
    /// While a thread is timed: where the times go, and the label of each pass so far.
    static RUNNING: RefCell<Option<(wgpu::QuerySet, Vec<String>)>> = const { RefCell::new(None) };
}

/// Where a pass is to write its two times, if it is timed.
pub(super) fn lap(label: &str) -> Option<(wgpu::QuerySet, u32)> {
    RUNNING.with_borrow_mut(|running| {
        let (times, labels) = running.as_mut().filter(|(_, labels)| labels.len() < MAX_LAPS as usize)?;
        labels.push(label.into());
        Some((times.clone(), 2 * (labels.len() as u32 - 1)))
    })
}

/// The label and the milliseconds of each pass that `work` records and submits. None where the adapter cannot tell.
pub fn time_passes(gpu: &Gpu, work: impl FnOnce() -> Result<()>) -> Result<Vec<(String, f64)>> {
    if !gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
        return Ok(Vec::new());
    }
    let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 * MAX_LAPS };
    RUNNING.set(Some((gpu.device.create_query_set(&descriptor), Vec::new())));
    let (worked, laps) = (work(), RUNNING.take());
    let Some((times, labels)) = worked.map(|()| laps)?.filter(|(_, labels)| !labels.is_empty()) else {
        return Ok(Vec::new());
    };

    let (mut encoder, bytes) = (gpu.encoder(), 16 * labels.len() as u64);
    let resolved = gpu.buffer("times", bytes, wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC);
    let read = gpu.buffer("times", bytes, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
    encoder.resolve_query_set(&times, 0..2 * labels.len() as u32, &resolved, 0);
    encoder.copy_buffer_to_buffer(&resolved, 0, &read, 0, bytes);
    encoder.map_buffer_on_submit(&read, wgpu::MapMode::Read, .., drop);
    gpu.wait(gpu.queue.submit([encoder.finish()]));
    let milliseconds = |lap: &[u8]| {
        let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(lap);
        end.saturating_sub(start) as f64 * f64::from(gpu.queue.get_timestamp_period()) / 1e6
    };
    Ok(labels.into_iter().zip(read.get_mapped_range(..)?.chunks(16).map(milliseconds)).collect())
}
