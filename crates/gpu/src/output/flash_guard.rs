//! The flash guard. It is judged on the GPU, whose verdict switches draws on and off, so it is never a tick late.

use std::{
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use parking_lot::Mutex;
use wgpu::{BindingResource, BufferUsages, util::StagingBelt};

use super::{
    limiter::Limiter,
    probe::{GRID, MAX_REGIONS, Probe},
};
use crate::{Gpu, device::upload, draw_call::dispatch, pipeline, shaders};
use afterimage_core::{plan::Plan, projection::Region, size::Size};

/// These go with the structs in guard.wgsl and limiter.wgsl.
const REGION_BYTES: u64 = 64 * (GRID.width * GRID.height) as u64;
const TICK_BYTES: u64 = 32 + 16 * MAX_REGIONS as u64;
const VERDICT_BYTES: u64 = 112;
const REPORT_AT: u64 = 48;
const REPORT_BYTES: u64 = 12;
/// The seconds after a blackout in which another is expected.
const WARY: f32 = 2.0;

pub struct FlashGuard {
    pub probe: Probe,
    pub limiter: Limiter,
    judge: wgpu::ComputePipeline,
    tick: wgpu::Buffer,
    belt: StagingBelt,
    verdict: wgpu::Buffer,
    samples: wgpu::Buffer,
    last_tick: u64,
    wary: f32,
    readback: Arc<Readback>,
}

/// What the guard has done, as of a few ticks ago.
#[derive(Clone, Default)]
pub struct GuardReport {
    /// The latest stretch in which it changed the picture, with no pause of half a second. Empty before the first.
    pub ticks: Range<u32>,
    /// Whether that stretch may still go on.
    pub acts: bool,
}

struct Readback {
    buffer: wgpu::Buffer,
    is_under_way: AtomicBool,
    report: Mutex<GuardReport>,
}

impl FlashGuard {
    pub fn new(gpu: &Gpu, canvas: Size, format: wgpu::TextureFormat) -> Self {
        let usages = BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::INDIRECT | BufferUsages::COPY_SRC;
        let (probe, verdict) =
            (Probe::new(gpu, Probe::regions(&[]), format), gpu.buffer("verdict", VERDICT_BYTES, usages));
        let tick = gpu.buffer("guard", TICK_BYTES, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        let samples =
            gpu.buffer("samples", REGION_BYTES * MAX_REGIONS as u64, BufferUsages::STORAGE | BufferUsages::COPY_DST);
        let judge = pipeline::compute(gpu, "guard", shaders::GUARD, None);
        let buffer = gpu.buffer("report", REPORT_BYTES, BufferUsages::COPY_DST | BufferUsages::MAP_READ);
        Self {
            limiter: Limiter::new(gpu, canvas, format, &tick, &verdict),
            belt: StagingBelt::new(gpu.device.clone(), 1024),
            readback: Arc::new(Readback { buffer, is_under_way: false.into(), report: Mutex::default() }),
            judge,
            last_tick: 0,
            wary: 0.0,
            probe,
            tick,
            verdict,
            samples,
        }
    }

    /// Judges the regions that windows show, beside the canvas. One that stays in its place keeps its count of flashes.
    pub fn watch(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, shown: &[Region]) {
        let regions = Probe::regions(shown);
        if regions == self.probe.regions {
            return;
        }
        for place in (0..regions.len()).filter(|place| self.probe.regions.get(*place) != regions.get(*place)) {
            encoder.clear_buffer(&self.samples, REGION_BYTES * place as u64, Some(REGION_BYTES));
        }
        self.probe = Probe::new(gpu, regions, self.probe.texture.texture.format());
        self.limiter.unbind_judge();
    }

    /// Records the judging and the limiting of a tick, whose picture is in the `probe` and, if it is followed, in the `limiter`.
    pub fn judge(&mut self, encoder: &mut wgpu::CommandEncoder, plan: &Plan, tick_rate: f64) {
        let elapsed =
            plan.tick.saturating_sub(std::mem::replace(&mut self.last_tick, plan.tick)).clamp(1, u16::MAX.into());
        let (dt, is_black) = ((elapsed as f64 / tick_rate) as f32, plan.brightness == 0.0);
        self.wary = if is_black { WARY } else { self.wary - dt };
        let numbers = [
            elapsed as u32,
            tick_rate.ceil() as u32,
            dt.to_bits(),
            if is_black { 1 } else { 2 * u32::from(self.wary > 0.0) },
            plan.tick as u32,
            self.probe.regions.len() as u32,
        ];
        let places = self.probe.regions.as_flattened().iter().map(|part| (*part as f32).to_bits());
        let numbers: Vec<_> = numbers.into_iter().chain([0; 2]).chain(places).collect();
        upload(&mut self.belt, encoder, &self.tick, bytemuck::cast_slice(&numbers));
        self.belt.finish_and_recall_on_submit(encoder);
        let own = [BindingResource::TextureView(&self.probe.texture.view), self.samples.as_entire_binding()];
        dispatch(encoder, "guard", &self.judge, &self.limiter.bind_judge(&self.judge, own), 1);
        self.limiter.limit(encoder);
    }

    /// The newest that has come back. Each call asks again.
    pub fn report(&self, encoder: &mut wgpu::CommandEncoder) -> GuardReport {
        if !self.readback.is_under_way.swap(true, Ordering::AcqRel) {
            let readback = self.readback.clone();
            encoder.copy_buffer_to_buffer(&self.verdict, REPORT_AT, &readback.buffer, 0, REPORT_BYTES);
            encoder.map_buffer_on_submit(&self.readback.buffer, wgpu::MapMode::Read, .., move |mapped| {
                if mapped.is_ok() {
                    if let Ok(bytes) = readback.buffer.get_mapped_range(..) {
                        let [first, end, acts]: [u32; 3] = bytemuck::pod_read_unaligned(&bytes);
                        *readback.report.lock() = GuardReport { ticks: first..end, acts: acts > 0 };
                    }
                    readback.buffer.unmap();
                }
                readback.is_under_way.store(false, Ordering::Release);
            });
        }
        self.readback.report.lock().clone()
    }
}
