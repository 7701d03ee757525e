//! The flash guard. Two compute shaders (watch.wgsl, guard.wgsl) analyse the probe, and write a `Verdict` whose indirect
//! draw arguments switch the limiter on and off. The decision needs no readback, so it is never a tick late.

use std::{
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use parking_lot::Mutex;
use wgpu::{BufferUsages, util::StagingBelt};

use super::{
    limiter::Limiter,
    probe::{GRID, MAX_REGIONS, Probe},
};
use crate::{Gpu, device::upload, draw_call::begin_compute_pass, pipeline, shaders};
use afterimage_core::{plan::Plan, projection::Region, size::Size};

/// One `Sample` of flashes.wgsl for each point of a region's grid.
const REGION_BYTES: u64 = 64 * (GRID.width * GRID.height) as u64;
/// The size of `Verdict` in limiter.wgsl.
const VERDICT_BYTES: u64 = 112;
/// The size of `Trend` in flashes.wgsl.
const TREND_BYTES: u64 = 32;
/// Where `Verdict` has `span_start`, `span_end` and `is_active`.
const SPAN_OFFSET: u64 = 48;
const SPAN_BYTES: u64 = 12;
/// For how long after a blackout the guard expects another.
const BLACKOUT_SECONDS: f32 = 2.0;

/// Mirrors `Tick` in limiter.wgsl, which describes the fields.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct TickUniform {
    elapsed: u32,
    rate: u32,
    dt: f32,
    blackout: u32,
    number: u32,
    region_count: u32,
    padding: [u32; 2],
    region_rects: [[f32; 4]; MAX_REGIONS],
}

pub struct FlashGuard {
    pub probe: Probe,
    pub limiter: Limiter,
    watch: wgpu::ComputePipeline,
    /// Created when first used, and again for a new probe.
    watch_group: Option<wgpu::BindGroup>,
    analysis: wgpu::ComputePipeline,
    trend: wgpu::Buffer,
    tick: wgpu::Buffer,
    belt: StagingBelt,
    verdict: wgpu::Buffer,
    samples: wgpu::Buffer,
    last_tick: u64,
    /// The seconds that are left of `BLACKOUT_SECONDS`.
    blackout_timer: f32,
    readback: Arc<ReportReadback>,
}

/// What the flash guard has done, as of a few ticks ago.
#[derive(Clone, Default)]
pub struct GuardReport {
    /// The latest span of ticks in which it changed the picture. A pause of half a second ends a span. Empty before the
    /// first.
    pub ticks: Range<u32>,
    /// Whether that span is still open.
    pub is_active: bool,
}

struct ReportReadback {
    buffer: wgpu::Buffer,
    is_pending: AtomicBool,
    report: Mutex<GuardReport>,
}

impl FlashGuard {
    pub fn new(gpu: &Gpu, canvas: Size, format: wgpu::TextureFormat) -> Self {
        let usages = BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::INDIRECT | BufferUsages::COPY_SRC;
        let verdict = gpu.buffer("verdict", VERDICT_BYTES, usages);
        let tick = gpu.buffer("guard", size_of::<TickUniform>() as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        let samples =
            gpu.buffer("samples", REGION_BYTES * MAX_REGIONS as u64, BufferUsages::STORAGE | BufferUsages::COPY_DST);
        let analysis = pipeline::compute(gpu, "guard", shaders::GUARD, None);
        let buffer = gpu.buffer("report", SPAN_BYTES, BufferUsages::COPY_DST | BufferUsages::MAP_READ);
        Self {
            limiter: Limiter::new(gpu, canvas, format, &tick, &verdict),
            belt: StagingBelt::new(gpu.device.clone(), 1024),
            readback: Arc::new(ReportReadback { buffer, is_pending: false.into(), report: Mutex::default() }),
            watch: pipeline::compute(gpu, "watch", shaders::WATCH, None),
            watch_group: None,
            analysis,
            trend: gpu.buffer("trend", TREND_BYTES, usages),
            last_tick: 0,
            blackout_timer: 0.0,
            probe: Probe::new(gpu, Probe::regions(&[]), format),
            tick,
            verdict,
            samples,
        }
    }

    /// Sets the windows' regions, which are analysed as well as the canvas. A region that keeps its index keeps its
    /// count of flashes.
    pub fn set_regions(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, shown: &[Region]) {
        let regions = Probe::regions(shown);
        if regions == self.probe.regions {
            return;
        }
        for index in (0..regions.len()).filter(|index| self.probe.regions.get(*index) != regions.get(*index)) {
            encoder.clear_buffer(&self.samples, REGION_BYTES * index as u64, Some(REGION_BYTES));
        }
        self.probe = Probe::new(gpu, regions, self.probe.texture.format());
        self.watch_group = None;
        self.limiter.clear_analysis_groups();
    }

    /// Records the analysis and the limiting pass. The tick's picture must have been drawn into the probe and,
    /// with `Limiter::while_capturing`, into the limiter.
    pub fn analyse(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, plan: &Plan) {
        let elapsed =
            plan.tick.saturating_sub(std::mem::replace(&mut self.last_tick, plan.tick)).clamp(1, u16::MAX.into());
        let (dt, is_blackout) = ((elapsed as f64 / plan.tick_rate) as f32, plan.brightness == 0.0);
        self.blackout_timer = if is_blackout { BLACKOUT_SECONDS } else { self.blackout_timer - dt };
        let regions = &self.probe.regions;
        let tick = TickUniform {
            elapsed: elapsed as u32,
            rate: plan.tick_rate.ceil() as u32,
            dt,
            blackout: if is_blackout { 1 } else { 2 * u32::from(self.blackout_timer > 0.0) },
            number: plan.tick as u32,
            region_count: regions.len() as u32,
            padding: [0; 2],
            region_rects: std::array::from_fn(|n| regions.get(n).map_or([0.0; 4], |rect| rect.map(|part| part as f32))),
        };
        upload(&gpu.mappings, &mut self.belt, encoder, (&self.tick, 0), bytemuck::bytes_of(&tick));
        self.belt.finish_and_recall_on_submit(encoder);
        self.dispatch(gpu, encoder);
        self.limiter.limit(encoder);
    }

    fn dispatch(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) {
        let own = [self.probe.texture.binding(), self.samples.as_entire_binding(), self.trend.as_entire_binding()];
        let watch_group = self.watch_group.get_or_insert_with(|| {
            let shared = (7..).zip([self.tick.as_entire_binding(), self.verdict.as_entire_binding()]);
            pipeline::bind_group(gpu, &self.watch.get_bind_group_layout(0), shared.chain((11..).zip(own.clone())))
        });
        let mut pass = begin_compute_pass(encoder, "guard");
        pass.set_pipeline(&self.watch);
        pass.set_bind_group(0, &*watch_group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
        pass.set_pipeline(&self.analysis);
        pass.set_bind_group(0, &self.limiter.analysis_group(&self.analysis, own), &[]);
        pass.dispatch_workgroups_indirect(&self.trend, 0);
    }

    /// Returns the newest report that has been read back, and records another readback unless one is pending.
    pub fn report(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) -> GuardReport {
        if !self.readback.is_pending.swap(true, Ordering::AcqRel) {
            let (readback, memory) = (self.readback.clone(), gpu.mappings.clone());
            encoder.copy_buffer_to_buffer(&self.verdict, SPAN_OFFSET, &readback.buffer, 0, SPAN_BYTES);
            encoder.map_buffer_on_submit(&self.readback.buffer, wgpu::MapMode::Read, .., move |mapped| {
                if mapped.is_ok() {
                    let read = || {
                        readback
                            .buffer
                            .get_mapped_range(..)
                            .map(|bytes| bytemuck::pod_read_unaligned::<[u32; 3]>(&bytes))
                    };
                    if let Some(Ok([start, end, is_active])) = memory.with_views(read) {
                        *readback.report.lock() = GuardReport { ticks: start..end, is_active: is_active > 0 };
                    }
                    readback.buffer.unmap();
                }
                readback.is_pending.store(false, Ordering::Release);
            });
        }
        self.readback.report.lock().clone()
    }
}
