//! Measures what an open control page costs the show, with each of the previews that it may watch.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;

use super::{Bench, WARM_UP_FRAMES, median};
use crate::{
    live::SNAPSHOT_INTERVAL,
    previews::{Purpose, Subject},
    show::Show,
};
use afterimage_core::size::Size;
use afterimage_gpu::{Capture, CaptureFormat, CaptureRequest, Gpu, Pace};

/// How many times longer frames take while they serve one page. The field names are keys of `bench --json`.
#[derive(Clone, Copy, Serialize)]
pub struct PageCost {
    /// With the live picture alone. Each of the others adds a preview of the same scene to that.
    pub page_ratio: f64,
    pub cue_ratio: f64,
    pub prepare_ratio: f64,
    pub explore_ratio: f64,
    pub thumbnail_ratio: f64,
}

/// As in a live show, snapshots and pictures are made at their usual intervals, here counted in ticks, and the pictures
/// are encoded on another thread. Rounds with and without the page alternate, so that both meet the same load.
pub fn measure_page(gpu: &Gpu, show: &Show, scene: usize, canvas: Size, frames: u32) -> Result<PageCost> {
    let (captures, queued) = crossbeam_channel::unbounded::<Capture>();
    std::thread::spawn(move || queued.iter().for_each(|capture| drop(capture.encoded(image::ImageFormat::Jpeg))));
    let encode = || {
        let captures = captures.clone();
        move |capture| drop(captures.send(capture))
    };
    let in_ticks = |interval: Duration| (interval.as_secs_f64() * show.setlist().tick_rate).ceil() as u32;
    let serve_page = |bench: &mut Bench, preview: Option<Subject>, frame: u32| {
        let player = &mut bench.player;
        player.set_previews(preview.as_slice());
        let [_, interval] = player.previews.picture_intervals(gpu);
        if frame == 0 {
            player.request_capture(CaptureRequest { format: CaptureFormat::Preview, done: Box::new(encode()) });
        }
        match preview.map(|subject| subject.purpose).filter(|purpose| player.previews.new_picture(*purpose).is_some()) {
            // The next thumbnail starts afresh.
            Some(Purpose::Thumbnail) => player.set_previews(&[]),
            Some(purpose) if frame.is_multiple_of(in_ticks(interval)) => player.previews.capture(purpose, encode()),
            _ => {}
        }
        std::hint::black_box(frame.is_multiple_of(in_ticks(SNAPSHOT_INTERVAL)).then(|| player.engine.view(false)));
    };

    let mut alone = Bench::new(gpu, show, scene, canvas, Pace::Live)?;
    let mut watched = Bench::new(gpu, show, scene, canvas, Pace::Live)?;
    let scene = alone.player.engine.scene();
    let mut ratio = |preview: Option<Subject>| -> Result<f64> {
        watched.player.set_previews(preview.as_slice());
        let round = in_ticks(watched.player.previews.picture_intervals(gpu)[0]);
        let mut ratios = Vec::new();
        for _ in 0..WARM_UP_FRAMES.div_ceil(round) + frames.div_ceil(round) {
            let start = Instant::now();
            for frame in 0..round {
                serve_page(&mut watched, preview, frame);
                watched.frame()?;
            }
            let (with_page, start) = (start.elapsed(), Instant::now());
            alone.frames(round)?;
            ratios.push(with_page.div_duration_f64(start.elapsed()));
        }
        Ok(median(&mut ratios[WARM_UP_FRAMES.div_ceil(round) as usize..]))
    };
    let preview = |purpose, is_large| Some(Subject { purpose, scene, is_large });
    Ok(PageCost {
        page_ratio: ratio(None)?,
        cue_ratio: ratio(preview(Purpose::Cue, false))?,
        prepare_ratio: ratio(preview(Purpose::Cue, true))?,
        explore_ratio: ratio(preview(Purpose::Variations, false))?,
        thumbnail_ratio: ratio(preview(Purpose::Thumbnail, false))?,
    })
}
