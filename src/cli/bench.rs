//! Prints `bench`'s measurements.

use std::io::Write;

use anyhow::Result;
use serde_json::json;

use super::args::{BenchArgs, ShowArgs};
use crate::{
    bench::{measure, measure_changes, measure_page, measure_targets, measure_video},
    player::open_headless_gpu,
};
use afterimage_core::{setlist::embedded_names, size::Size};

pub fn bench(args: &BenchArgs) -> Result<()> {
    let shows = match args.show {
        ShowArgs { setlist: None, scene: None, .. } => {
            let embedded = |name: &str| ShowArgs { setlist: Some(name.into()), ..args.show.clone() }.open();
            embedded_names().into_iter().map(embedded).collect::<Result<_>>()?
        }
        _ => vec![args.show.open()?],
    };
    let (gpu, canvas) = (open_headless_gpu()?, shows[0].config.size.unwrap_or(Size::FULL_HD));
    let mut out: Box<dyn Write> = if args.json { Box::new(std::io::stderr()) } else { Box::new(std::io::stdout()) };
    writeln!(out, "{} at {canvas}, {} frames a scene", gpu.name(), args.frames)?;
    writeln!(
        out,
        "{:<30} frame ms  median    99%  worst  floor ms  x floor  CPU ms  passes  GPU MiB  new objects  growth MiB",
        "scene"
    )?;

    let (mut measures, mut changes) = (Vec::new(), Vec::new());
    for show in &shows {
        let scenes = if args.show.scene.is_some() {
            show.first_scene..show.first_scene + 1
        } else {
            0..show.setlist().scenes.len()
        };
        let first = measures.len();
        let is_alone = scenes.len() == 1 && shows.len() == 1;
        for scene in scenes {
            let mut m = measure(&gpu, show, scene, canvas, args.frames)?;
            m.page_ratio = args.page.then(|| measure_page(&gpu, show, scene, canvas, args.frames)).transpose()?;
            let name = if shows.len() > 1 { format!("{}: {}", m.setlist, m.scene) } else { m.scene.clone() };
            writeln!(
                out,
                "{name:<30} {:>8.2}  {:>6.2} {:>6.2} {:>6.2}  {:>8.2}  {:>7.2}  {:>6.2}  {:>6}  {:>7.1}  {:>11}  {:>10.1}",
                m.frame_ms,
                m.median_ms,
                m.p99_ms,
                m.worst_ms,
                m.floor_ms,
                m.ratio,
                m.cpu_ms,
                m.canvas_passes,
                m.gpu_memory_mib,
                m.gpu_objects_created,
                m.memory_growth_mib
            )?;
            m.page_ratio.iter().try_for_each(|ratio| writeln!(out, "  with a page open: {ratio:.3} times as long"))?;
            for pass in m.passes.iter().filter(|_| is_alone) {
                writeln!(out, "  {:>8.3} ms on the GPU in {} x {}", pass.ms, pass.count, pass.label)?;
            }
            measures.push(m);
        }
        if measures.len() > first + 1 {
            changes.extend(measure_changes(&gpu, show, canvas)?);
        }
    }
    if !changes.is_empty() {
        writeln!(out, "\n{:<30} worst ms  steady ms  x steady", "change")?;
    }
    for c in &changes {
        writeln!(
            out,
            "{:<30} {:>8.2}  {:>9.2}  {:>8.2}",
            format!("{} > {}", c.from, c.to),
            c.worst_ms,
            c.steady_ms,
            c.ratio
        )?;
    }
    let targets = args.targets.then(|| measure_targets(&gpu, canvas, args.frames)).transpose()?;
    targets
        .iter()
        .flatten()
        .try_for_each(|figure| writeln!(out, "{:<40} {:>6.2} {}", figure.what, figure.value, figure.unit))?;
    let video = match (args.video || shows.len() > 1).then(|| measure_video(&gpu, canvas, args.frames)).transpose() {
        Err(error) if !args.video => {
            log::warn!("video is not measured: {error:#}");
            None
        }
        measured => measured?,
    };
    if let Some(video) = &video {
        writeln!(out, "\n{:<30} frame ms  CPU ms", "video")?;
        for (name, [cpu, whole]) in [
            ("a plain scene", video.plain_ms),
            ("a 1080p clip", video.clip_ms),
            ("a plain scene, recorded", video.recording_ms),
        ] {
            writeln!(out, "{name:<30} {whole:>8.2}  {cpu:>6.2}")?;
        }
        writeln!(
            out,
            "The recording dropped {} frames. A stream over UDP is {:.0} ms late.",
            video.recording_dropped, video.stream_delay_ms
        )?;
    }
    if args.json {
        // The first scene's figures stand at the top level too.
        let mut report = json!(measures[0]);
        for (key, value) in [
            ("adapter", json!(gpu.name())),
            ("size", json!(canvas.to_string())),
            ("frames", json!(args.frames)),
            ("scenes", json!(measures)),
            ("changes", json!(changes)),
            ("video", json!(video)),
            ("targets", json!(targets)),
        ] {
            report[key] = value;
        }
        writeln!(std::io::stdout(), "{report:#}")?;
    }
    Ok(())
}
