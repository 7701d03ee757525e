//! What the thread of a recording, and that of a stream, does.

use std::{
    path::{Path, PathBuf},
    sync::atomic::Ordering,
    time::Duration,
};

use anyhow::Result;

use afterimage_core::{
    config::{CONTAINERS, Record},
    status::{Status, Topic},
};
use afterimage_io::{
    storage::atomic_write,
    video::{Encoder, Recipe, sink::Supply},
};

/// A stream that has waited longer than these seconds for its receiver goes on as if it had not.
const LONGEST_GAP: f64 = 0.5;
const RETRY: Duration = Duration::from_secs(1);

pub fn usual_file(settings: &Record) -> PathBuf {
    let name = format!(
        "afterimage-{}.{}",
        jiff::ZonedDateTime::now().datetime().strftime("%Y-%m-%d-%H%M%S"),
        CONTAINERS[settings.container]
    );
    settings.folder.clone().or_else(dirs::video_dir).unwrap_or_default().join(name)
}

pub fn record(wanted: &Path, recipe: impl Fn(&Path) -> Recipe, supply: &Supply) -> Result<()> {
    let (path, _) = atomic_write::create_new(wanted)?;
    log::info!("Recording to {}", path.display());
    let recorded =
        Encoder::start(&recipe(&path)).and_then(|mut encoder| supply.feed(&mut encoder, f64::INFINITY, |_| {}));
    if path.metadata().is_ok_and(|file| file.len() == 0) {
        drop(std::fs::remove_file(&path));
    }
    let (seconds, dropped) = (recorded?, supply.dropped.load(Ordering::Relaxed));
    log::info!("Recorded {seconds:.1} s to {}; {dropped} frames were dropped", path.display());
    Ok(())
}

pub fn send(recipe: &Recipe, supply: &Supply, status: &Status) {
    log::info!("Video: sending {}", recipe.name);
    // An encoder takes its first frames before it knows whether anybody listens.
    let flows =
        |seconds: f64| _ = (1.0..1.5).contains(&seconds).then(|| status.clear(Topic::Stream(recipe.name.clone())));
    while let Err(error) = Encoder::start(recipe).and_then(|mut encoder| supply.feed(&mut encoder, LONGEST_GAP, flows))
    {
        status.error(Topic::Stream(recipe.name.clone()), format!("{error:#}. It is tried again."));
        if !supply.idle(RETRY) {
            return;
        }
    }
}
