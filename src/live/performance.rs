//! The render thread: commands in, ticks on time, frames out.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Stop, desk::Desk, screen::Screen};
use crate::{
    complaint::Complaints,
    engine::Engine,
    io::audio::Ear,
    render::{Pace, Renderer},
    setlist::{Repertoire, SceneId, Setlist},
    show::Show,
    size::Size,
    time::Pacer,
};

const LATE_REPORTS_EVERY: Duration = Duration::from_secs(10);

pub struct Performance {
    repertoire: std::sync::Arc<Repertoire>,
    engine: Engine,
    renderer: Renderer,
    ear: Ear,
    screen: Screen,
    desk: Desk,
    pacer: Pacer,
    undrawn: Complaints,
}

impl Performance {
    pub fn new(show: &Show, screen: Screen, desk: Desk, canvas: Size, refresh_rate: f64) -> Result<Self> {
        let engine = show.engine(show.first_scene, canvas);
        let renderer = Renderer::new(&screen.gpu, show.repertoire.clone(), canvas, screen.format(), Pace::Live)?;
        renderer.scenes.compile(engine.scene())?;
        renderer.scenes.compile_ahead(engine.scene());
        Ok(Self {
            repertoire: show.repertoire.clone(),
            ear: Ear::open(&show.config.audio, &show.config.channels, engine.bands())?,
            pacer: Pacer::new(show.repertoire.tick_rate(), refresh_rate),
            undrawn: Complaints::about("ticks not drawn"),
            engine,
            renderer,
            screen,
            desk,
        })
    }

    pub fn play(mut self, stop: &Stop) {
        let start = Instant::now();
        let (mut last, mut reported, mut dropped, mut scene) = (start, start, 0, None);
        while !stop.is_asked() {
            // Vsync alone is no clock: a fast display, or a hidden window, would run the show too fast.
            std::thread::sleep(self.pacer.wait().saturating_sub(last.elapsed()));
            // All waiting comes before the commands are read, so that the frame shows the newest.
            self.renderer.wait_for_room();
            let frame = self.screen.next_frame();
            let now = Instant::now();
            let due = self.pacer.due(now - std::mem::replace(&mut last, now));
            self.engine.skip(due.dropped);
            (0..due.ticks).for_each(|_| self.tick(start));
            frame.iter().for_each(|frame| self.renderer.draw(&frame.view, frame.size));
            self.renderer.submit();
            frame.into_iter().for_each(|frame| self.screen.present(frame));
            self.desk.answer(&mut self.engine);

            let before = scene.replace(self.engine.scene());
            if before != scene {
                let SceneId { setlist, scene } = self.engine.scene();
                let Setlist { name, scenes, .. } = &*self.repertoire.setlists[setlist];
                if before.is_some_and(|before| before.setlist != setlist) {
                    log::info!("Setlist: {name}");
                }
                log::info!("Scene {} of {}: {}", scene + 1, scenes.len(), scenes[scene].name);
            }
            dropped += due.dropped;
            if reported.elapsed() > LATE_REPORTS_EVERY {
                if dropped > 0 {
                    log::warn!(
                        "the GPU fell behind, and {dropped} ticks were dropped; if that goes on, choose a smaller `--size`"
                    );
                }
                (reported, dropped) = (now, 0);
            }
        }
    }

    fn tick(&mut self, start: Instant) {
        self.desk.deliver(&mut self.engine, start);
        let now = jiff::ZonedDateTime::now().datetime();
        let since_midnight = now.time().duration_since(jiff::civil::Time::midnight()).as_secs_f64();
        self.engine.date = [now.year().into(), now.month().into(), now.day().into(), since_midnight];
        let sound = self.ear.hear(self.engine.trim(), self.repertoire.tick_rate().recip());
        let plan = self.engine.tick(sound, |scene| self.renderer.scenes.is_ready(scene));
        if let Err(error) = self.renderer.tick(plan) {
            self.undrawn.add(format_args!("{error:#}"));
        }
    }
}
