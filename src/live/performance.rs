//! The render thread: commands in, ticks on time, frames out.

use std::time::{Duration, Instant};

use anyhow::Result;
use crossbeam_channel::Receiver;

use super::{Stop, screen::Screen};
use crate::{
    command::Command,
    complaint::Complaints,
    engine::Engine,
    io::audio::Ear,
    render::{Pace, Renderer},
    setlist::Setlist,
    show::Show,
    size::Size,
    time::Pacer,
};

const LATE_REPORTS_EVERY: Duration = Duration::from_secs(10);

pub struct Performance {
    setlist: std::sync::Arc<Setlist>,
    engine: Engine,
    renderer: Renderer,
    ear: Ear,
    screen: Screen,
    commands: Receiver<Command>,
    pacer: Pacer,
    ignored: Complaints,
    undrawn: Complaints,
}

impl Performance {
    pub fn new(
        show: &Show,
        screen: Screen,
        commands: Receiver<Command>,
        canvas: Size,
        refresh_rate: f64,
    ) -> Result<Self> {
        let engine = show.engine(canvas);
        let renderer = Renderer::new(&screen.gpu, show.setlist.clone(), canvas, screen.format(), Pace::Live)?;
        renderer.scenes.compile(engine.scene())?;
        renderer.scenes.compile_ahead();
        Ok(Self {
            setlist: show.setlist.clone(),
            ear: Ear::open(&show.config.audio, &show.config.channels, engine.bands())?,
            pacer: Pacer::new(show.setlist.tick_rate, refresh_rate),
            ignored: Complaints::about("messages ignored"),
            undrawn: Complaints::about("ticks not drawn"),
            engine,
            renderer,
            screen,
            commands,
        })
    }

    pub fn play(mut self, stop: &Stop) {
        let (mut last, mut reported, mut dropped, mut scene) = (Instant::now(), Instant::now(), 0, None);
        while !stop.is_asked() {
            // Vsync alone is no clock: a fast display, or a hidden window, would run the show too fast.
            std::thread::sleep(self.pacer.wait().saturating_sub(last.elapsed()));
            // All waiting comes before the commands are read, so that the frame shows the newest.
            self.renderer.wait_for_room();
            let frame = self.screen.next_frame();
            let now = Instant::now();
            let due = self.pacer.due(now - std::mem::replace(&mut last, now));
            self.engine.skip(due.dropped);
            (0..due.ticks).for_each(|_| self.tick());
            frame.iter().for_each(|frame| self.renderer.draw(&frame.view, frame.size));
            self.renderer.submit();
            frame.into_iter().for_each(|frame| self.screen.present(frame));

            if scene.replace(self.engine.scene()) != scene {
                let (index, scenes) = (self.engine.scene(), &self.setlist.scenes);
                log::info!("Scene {} of {}: {}", index + 1, scenes.len(), scenes[index].name);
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

    fn tick(&mut self) {
        // Only what is there now, or a flood would keep the tick from starting.
        for command in self.commands.try_iter().take(self.commands.len()) {
            self.engine.apply(&command, &mut |why| self.ignored.add(why));
        }
        let now = jiff::ZonedDateTime::now().datetime();
        let since_midnight = now.time().duration_since(jiff::civil::Time::midnight()).as_secs_f64();
        self.engine.date = [now.year().into(), now.month().into(), now.day().into(), since_midnight];
        let sound = self.ear.hear(self.engine.trim(), self.setlist.tick_rate.recip());
        let plan = self.engine.tick(sound, |scene| self.renderer.scenes.is_ready(scene));
        if let Err(error) = self.renderer.tick(plan) {
            self.undrawn.add(format_args!("{error:#}"));
        }
    }
}
