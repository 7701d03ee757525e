//! The render thread: commands in, ticks on time, frames out.

use std::time::Instant;

use anyhow::Result;

use super::{Stop, booth::Booth, clerk::Job, desk::Desk, meter::Meter, screen::Screen};
use crate::{
    board,
    engine::Engine,
    io::{audio::Ear, http::Ask},
    render::{Gpu, OUTPUT_FORMAT, Pace, Renderer},
    setlist::{SceneId, Setlist},
    show::Show,
    size::Size,
    time::Pacer,
};

const UNDRAWN: &str = "drawing";

pub struct Performance {
    engine: Engine,
    renderer: Renderer,
    ear: Ear,
    /// Those of the sound that are heard.
    channels: Vec<usize>,
    /// A headless show has none.
    screen: Option<Screen>,
    desk: Desk,
    booth: Option<Booth>,
    pacer: Pacer,
    meter: Meter,
}

impl Performance {
    pub fn new(show: &Show, screen: Option<Screen>, desk: Desk, canvas: Size, refresh_rate: f64) -> Result<Self> {
        let (gpu, format) = match &screen {
            Some(screen) => (screen.gpu.clone(), screen.format()),
            None => (Gpu::open(&Gpu::instance(), None)?, OUTPUT_FORMAT),
        };
        log::info!("Picture: {canvas} on {}", gpu.name());
        let engine = show.engine(show.first_scene, canvas);
        let renderer = Renderer::new(&gpu, show.repertoire.clone(), canvas, format, Pace::Live)?;
        renderer.scenes.compile(engine.scene())?;
        let booth = desk.hub().map(|hub| Booth::new(hub, &renderer, canvas)).transpose()?;
        renderer.scenes.compile_ahead(engine.scene());
        Ok(Self {
            ear: Ear::open(&show.config.audio, &show.config.channels, engine.bands())?,
            channels: show.config.channels.clone(),
            pacer: Pacer::new(show.repertoire.tick_rate(), refresh_rate),
            meter: Meter::new(canvas),
            engine,
            renderer,
            screen,
            desk,
            booth,
        })
    }

    pub fn play(mut self, stop: &Stop) {
        let start = Instant::now();
        let (mut last, mut scene) = (start, None);
        while !stop.is_asked() {
            // Vsync alone is no clock: a fast display, or a hidden window, would run the show too fast.
            std::thread::sleep(self.pacer.wait().saturating_sub(last.elapsed()));
            // All waiting comes before the commands are read, so that the frame shows the newest.
            let woke = Instant::now();
            self.renderer.wait_for_room();
            let waited = woke.elapsed();
            let frame = self.screen.as_mut().and_then(Screen::next_frame);
            let now = Instant::now();
            let due = self.pacer.due(now - std::mem::replace(&mut last, now));
            self.engine.skip(due.dropped);
            (0..due.ticks).for_each(|_| self.tick(start));

            self.booth.iter_mut().for_each(|booth| booth.order(&mut self.renderer, &self.engine));
            match &frame {
                Some(frame) => self.renderer.draw(&frame.view, frame.size),
                None => self.renderer.draw_unseen(),
            }
            self.renderer.submit();
            self.meter.frame(waited + now.elapsed(), due.dropped);
            self.screen.iter().zip(frame).for_each(|(screen, frame)| screen.present(frame));

            self.desk.answer(&mut self.engine);
            self.meter.health.hears_sound = self.ear.is_fed();
            self.booth.iter_mut().for_each(|booth| booth.publish(&self.engine, self.meter.health));
            self.log_scene(scene.replace(self.engine.scene()));
        }
    }

    fn log_scene(&self, before: Option<SceneId>) {
        let SceneId { setlist, scene } = self.engine.scene();
        let Setlist { name, scenes, .. } = &*self.engine.repertoire().setlists[setlist];
        if before.is_some_and(|before| before.setlist != setlist) {
            log::info!("Setlist: {name}");
        }
        if before != Some(self.engine.scene()) {
            log::info!("Scene {} of {}: {}", scene + 1, scenes.len(), scenes[scene].name);
        }
    }

    fn tick(&mut self, start: Instant) {
        self.serve_the_page();
        self.desk.deliver(&mut self.engine, start);
        let now = jiff::ZonedDateTime::now().datetime();
        let since_midnight = now.time().duration_since(jiff::civil::Time::midnight()).as_secs_f64();
        self.engine.date = [now.year().into(), now.month().into(), now.day().into(), since_midnight];
        self.engine.audition = self.booth.as_mut().and_then(|booth| booth.audition(&self.engine));
        let sound = self.ear.hear(self.engine.trim(), self.engine.repertoire().tick_rate().recip());
        let plan = self.engine.tick(sound, |scene| self.renderer.scenes.is_ready(scene));
        match self.renderer.tick(plan).and(self.booth.iter_mut().try_for_each(|booth| booth.tick(plan))) {
            Ok(()) => board::clear(UNDRAWN),
            Err(error) => board::raise(UNDRAWN, log::Level::Error, format!("{error:#}")),
        }
    }

    fn serve_the_page(&mut self) {
        match self.desk.asks.try_recv() {
            Ok(Ask::Edit(edit)) => {
                self.desk.file(Job::Edit(self.engine.scene().setlist, edit, self.renderer.scenes.clone()))
            }
            Ok(Ask::Listen(input)) => match Ear::open(&input, &self.channels, self.engine.bands()) {
                Ok(ear) => self.ear = ear,
                Err(error) => log::error!("{error:#}"),
            },
            Err(_) => {}
        }
        if let Ok((edited, scenes)) = self.desk.clerk.revisions.try_recv() {
            self.engine.revise(scenes.repertoire().clone());
            if let Some(booth) = &mut self.booth {
                booth.renderer.revise(scenes.clone());
                booth.forget(edited);
            }
            self.renderer.revise(scenes);
        }
    }
}
