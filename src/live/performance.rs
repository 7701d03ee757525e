//! The performance's thread: commands in, ticks on time, frames out.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    thread::JoinHandle,
    time::{Duration, Instant},
};

use anyhow::Result;
use crossbeam_channel::Sender;

use super::{
    RunOptions, Stop,
    controllers::Controllers,
    display::{preview_publisher::PreviewPublisher, surfaces::Screens},
    file_worker::{
        Job,
        editor::{Cause, Revision},
    },
    outputs::Outputs,
    pacing::{governor::Governor, meter::Meter},
    recovery::{Recovery, fault_injection::FaultInjector, open_gpu, panics},
};
use crate::{player::Player, show::Show, video_sources};
use afterimage_core::{
    command::{Arg, Command, Global},
    config::AudioInput,
    engine::SetValue,
    setlist::{Profile, SceneId, Setlist, either},
    size::Size,
    status::Topic,
    time::Pacer,
};
use afterimage_gpu::Pace;
use afterimage_io::{
    audio::AudioCapture,
    http::Ask,
    journal::{Heard, Journal, Note, Start, What, lossy},
};

/// How often control is served while the GPU is behind.
const CONTROL_EVERY: Duration = Duration::from_millis(8);
/// The seconds by which the engine's date may stray from the system's.
const DATE_SLACK: f64 = 1.0;

pub struct Performance {
    pub(super) player: Player,
    audio: AudioCapture,
    /// A headless show has none.
    pub(super) screens: Option<Screens>,
    pub(super) controllers: Controllers,
    pub(super) previews: Option<PreviewPublisher>,
    pub(super) recovery: Recovery,
    outputs: Outputs,
    pacer: Pacer,
    meter: Meter,
    governor: Governor,
    /// The show's time 0, and the last frame's start.
    start: Instant,
    last: Instant,
    gpu_drill: FaultInjector,
    panic_drill: FaultInjector,
}

impl Performance {
    pub fn new(
        show: Show,
        options: &RunOptions,
        mut screens: Option<Screens>,
        mut controllers: Controllers,
        canvas: Size,
    ) -> Result<Self> {
        let (gpu, format) = open_gpu(screens.as_mut(), None)?;
        log::info!("Picture: {canvas} on {}", gpu.name());
        let mut player = Player::new(&gpu, show.clone(), canvas, format, Pace::Live)?;
        let Player { engine, renderer, .. } = &mut player;
        renderer.scenes.compile(engine.scene())?;
        let previews = controllers
            .server_channels()
            .map(|server_channels| PreviewPublisher::new(server_channels, renderer))
            .transpose()?;
        renderer.scenes.compile_ahead(engine.scene(), show.status.clone());
        video_sources::look_ahead(show.library.clone(), show.status.clone());
        controllers.file(Job::Adopt(renderer.scenes.clone()));
        let audio =
            AudioCapture::open(&show.config.audio, &show.config.channels, engine.bands(), engine.trim(), &show.status)?;

        controllers.journal = options.journal.as_deref().map(|path| Journal::create(path, &show.status)).transpose()?;
        if let Some(journal) = &mut controllers.journal {
            let (folder, learned) =
                (lossy(&std::env::current_dir().unwrap_or_default()), Profile::text(&show.mappings.learned));
            journal.add(What::Note(Note::Start(Box::new(Start {
                folder,
                scene: show.first_scene,
                size: canvas.to_string(),
                learned,
                resumed: show.memory.clone(),
                memory: None,
            }))));
            journal.load((show.config.clone(), show.library.clone(), show.is_saved));
        }
        if options.record.is_some() {
            controllers.apply(engine, 0.0, Command::set(Global::Record.address(), [Arg::Number(1.0)]));
        }
        engine.is_touched = false;
        controllers.checkpoints.send(engine, &show);
        let tick_rate = show.library.tick_rate;
        Ok(Self {
            outputs: Outputs::open(&show.config, &show.status, canvas, tick_rate, options.record.clone()),
            pacer: Pacer::new(tick_rate, tick_rate),
            meter: Meter::new(canvas),
            governor: Governor::default(),
            recovery: Recovery::default(),
            start: Instant::now(),
            last: Instant::now(),
            gpu_drill: FaultInjector::every(options.lose_gpu_every),
            panic_drill: FaultInjector::every(options.panic_every),
            player,
            audio,
            screens,
            controllers,
            previews,
        })
    }

    /// At the end, `closes` gets the threads that are still closing files.
    pub fn play(mut self, stop: &Stop, closes: &Sender<Vec<JoinHandle<()>>>) {
        (self.start, self.last) = (Instant::now(), Instant::now());
        panics::watch();
        let mut scene = None;
        while !stop.is_asked() {
            if self.survives(|show| show.frame(stop)) {
                // A show in which every frame panics counts as hung, so that `--supervise` starts it again.
                if self.recovery.is_sound() {
                    stop.count_frame();
                }
            } else {
                // The performer must still be able to see the fault, and to leave the scene that has it.
                self.survives(|show| show.controllers.deliver(&mut show.player.engine, show.start));
                self.survives(Self::answer);
                std::thread::sleep(CONTROL_EVERY);
            }
            if self.gpu_drill.is_due() {
                self.player.renderer.gpu.destroy();
            }
            self.log_scene(scene.replace(self.player.engine.scene()));
        }
        let journal = self.controllers.journal.take().map(|journal| journal.finish(self.player.engine.seconds()));
        let state = self.controllers.checkpoints.thread.take();
        drop(closes.send(self.outputs.finish().into_iter().chain(journal).chain(state).collect()));
        self.controllers.checkpoints.send(&self.player.engine, &self.player.show);
        // The last pictures reach the recording, which waits for them.
        self.player.renderer.gpu.wait(None);

        // An edit or a save that was under way belongs to the state too.
        let engine = &mut self.player.engine;
        self.controllers.clerk.finish();
        for revision in self.controllers.clerk.revisions.try_iter() {
            revision.show.succeed(engine);
            self.controllers.checkpoints.revise(revision.drafts);
            self.controllers.checkpoints.send(engine, &revision.show);
        }
    }

    /// False if `work` panics. The renderer may then be half changed, so `recover` makes it again.
    fn survives(&mut self, work: impl FnOnce(&mut Self)) -> bool {
        catch_unwind(AssertUnwindSafe(|| work(self))).map_err(|_| self.recovery.note_panic()).is_ok()
    }

    fn frame(&mut self, stop: &Stop) {
        self.recover();
        if let Some(screens) = &self.screens {
            self.pacer.set_refresh_rate(screens.refresh_rate());
        }
        // Vsync alone is no clock: a fast display, or a hidden window, would run the show too fast.
        self.player.renderer.rest(self.pacer.wait().saturating_sub(self.last.elapsed()));
        // All waiting comes before the commands are read, so that the frame shows the newest.
        let woke = Instant::now();
        while !self.player.renderer.has_room(CONTROL_EVERY) && !stop.is_asked() {
            self.controllers.deliver(&mut self.player.engine, self.start);
            self.answer();
        }
        let (waited, has_gpu) = (woke.elapsed(), self.player.renderer.gpu.loss().is_none());
        let frames = self.screens.as_mut().filter(|_| has_gpu).map_or(Vec::new(), Screens::next_frames);
        let now = Instant::now();
        let due = self.pacer.due(now - std::mem::replace(&mut self.last, now));
        self.skip(due.dropped);
        for _ in 0..due.ticks {
            self.survives(Self::tick);
        }

        let (Player { engine, renderer, video_sources, show, .. }, mut guard_acts) = (&mut self.player, false);
        if has_gpu {
            self.previews.iter_mut().for_each(|previews| previews.order(renderer, engine));
            renderer.orders.extend(self.outputs.order(engine.plan().tick as f64 / show.library.tick_rate));
            renderer.present(&frames.iter().map(|frame| frame.window()).collect::<Vec<_>>());
            guard_acts = renderer.guard_acts();
            renderer.submit();
        }
        let is_measured = self.meter.frame(waited + now.elapsed(), due.dropped, guard_acts);
        frames.into_iter().for_each(|frame| frame.present(&renderer.gpu));
        self.meter.health.late_frames = video_sources.late + self.outputs.dropped();
        self.answer();
        // A held picture has no tick in which its buffers could follow the canvas.
        if is_measured && has_gpu && self.player.engine.plan().advances {
            self.govern();
        }
    }

    /// Tells the controllers, the page and the state file how things stand.
    fn answer(&mut self) {
        let engine = &mut self.player.engine;
        self.controllers.answer(engine);
        self.meter.health.hears_sound = self.audio.is_fed();
        self.previews.iter_mut().for_each(|previews| previews.publish(engine, self.meter.health));
        self.controllers.checkpoints.offer(engine, &self.player.show);
    }

    fn govern(&mut self) {
        let health = &mut self.meter.health;
        let drawn = health.fps / self.pacer.frame_rate();
        let scale = if self.player.show.config.governor { self.governor.scale(drawn) } else { 1.0 };
        if std::mem::replace(&mut health.scale, scale) != scale {
            self.player.rescale(scale);
            self.controllers.journal.iter_mut().for_each(|journal| journal.add(What::Note(Note::Scale(scale))));
            log::info!("The governor sets the canvas to {}", self.player.engine.canvas);
        }
    }

    fn log_scene(&mut self, before: Option<SceneId>) {
        let current @ SceneId { setlist, scene } = self.player.engine.scene();
        let Setlist { name, scenes, .. } = &*self.player.show.library.setlists[setlist];
        if before.is_some_and(|before| before.setlist != setlist) {
            log::info!("Setlist: {name}");
        }
        if before != Some(current) {
            self.governor.hope();
            log::info!("Scene {} of {}: {}", scene + 1, scenes.len(), scenes[scene].name);
        }
    }

    fn skip(&mut self, ticks: u64) {
        if let Some(journal) = self.controllers.journal.as_mut().filter(|_| ticks > 0) {
            journal.add(What::Note(Note::Skip(ticks)));
            journal.commit(self.player.engine.seconds());
        }
        self.player.engine.skip(ticks);
    }

    fn tick(&mut self) {
        self.serve_the_page();
        if let Ok(revision) = self.controllers.clerk.revisions.try_recv() {
            self.revise(revision);
        }
        let Player { engine, show, .. } = &mut self.player;
        let (seconds, now) = (engine.seconds(), jiff::ZonedDateTime::now().datetime());
        self.controllers.deliver(engine, self.start);
        assert!(!self.panic_drill.is_due(), "a drill");
        let date = [
            now.year().into(),
            now.month().into(),
            now.day().into(),
            now.time().duration_since(jiff::civil::Time::midnight()).as_secs_f64(),
        ];
        if date[..3] != engine.date()[..3] || (date[3] - engine.date()[3]).abs() > DATE_SLACK {
            self.controllers.apply(engine, seconds, Command::Date(date));
        }
        if !self.outputs.record(engine.setting(Global::Record) > 0.0, &show.config.record) {
            self.controllers.apply(engine, seconds, Command::set(Global::Record.address(), [Arg::Number(0.0)]));
        }
        engine.preview = self.previews.as_mut().and_then(|previews| previews.preview(engine));

        let (mut sound, samples) = self.audio.hear(engine.trim());
        Heard::round(&mut sound);
        self.outputs.sound(self.start.elapsed().as_secs_f64(), &samples);
        let ticked = self.player.tick(&sound);
        let Player { engine, show, renderer, video_sources, preview_frames, .. } = &self.player;
        let mut previews = self.previews.iter_mut().filter(|_| renderer.gpu.loss().is_none());
        match ticked.and(previews.try_for_each(|previews| previews.tick(engine.plan(), preview_frames))) {
            Ok(()) => show.status.clear(Topic::Drawing),
            Err(error) => show.status.error(Topic::Drawing, format!("{error:#}")),
        }
        if let Some(journal) = &mut self.controllers.journal {
            let active_scenes = engine.plan().active_scenes.iter().filter(|_| engine.plan().advances);
            let drawn = active_scenes.map(|plan| show.library.scene(plan.active.scene).hears).fold([false; 3], either);
            journal.keep(Note::Sound(Heard::of(&sound, drawn)));
            journal.keep(Note::Late(renderer.late.clone()));
            journal.keep(Note::Frames(video_sources.numbers.clone()));
            journal.commit(seconds);
        }
    }

    fn serve_the_page(&mut self) {
        match self.controllers.asks.try_recv() {
            Ok(Ask::Edit(edit)) => self.controllers.file(Job::Edit(self.player.engine.scene().setlist, edit)),
            Ok(Ask::Listen(input)) => self.listen(&input),
            Err(_) => {}
        }
    }

    fn listen(&mut self, input: &AudioInput) {
        match AudioCapture::open(
            input,
            &self.player.show.config.channels,
            self.player.engine.bands(),
            self.player.engine.trim(),
            &self.player.show.status,
        ) {
            Ok(audio) => self.audio = audio,
            Err(error) => log::error!("{error:#}"),
        }
    }

    fn warn_of_lost_values(&self, next: &Show) {
        let versions = self.player.show.library.setlists.iter().zip(&next.library.setlists).enumerate();
        for (index, (_, setlist)) in versions.filter(|(_, (playing, next))| !Arc::ptr_eq(playing, next)) {
            let set = self.player.engine.set_values(index);
            if let lost @ [_, ..] = &set.fit(setlist).misfits[..] {
                log::warn!("{} no longer has a place for what was set at {}", setlist.file, SetValue::list(lost));
            }
        }
    }

    fn revise(&mut self, Revision { show, cause, scenes, changed, drafts }: Revision) {
        self.controllers.checkpoints.revise(drafts);
        let (before, playing) = (self.player.show.clone(), self.player.renderer.scenes.clone());
        let scenes = match scenes.filter(|scenes| scenes.is_beside(&playing)) {
            Some(scenes) => {
                scenes.adopt(&playing);
                scenes
            }
            None => playing.revised(show.library.clone()),
        };
        if cause == Cause::Reload {
            self.warn_of_lost_values(&show);
        }
        self.previews.iter_mut().for_each(|previews| previews.revise(scenes.clone(), &changed));
        self.controllers
            .journal
            .iter_mut()
            .for_each(|journal| journal.load((show.config.clone(), show.library.clone(), show.is_saved)));
        video_sources::look_ahead(show.library.clone(), show.status.clone());
        let config = show.config.clone();
        self.player.revise(show, scenes.clone());
        scenes.compile_ahead(self.player.engine.scene(), self.player.show.status.clone());
        self.audio.retune(self.player.engine.bands());

        self.controllers.revise(&mut self.player.engine, &self.player.show, &before.config);
        for (pane, window) in self.screens.iter().flat_map(|screens| &screens.panes).zip(&config.windows) {
            pane.state().projection = window.projection;
        }
        if (&config.audio, &config.channels) != (&before.config.audio, &before.config.channels) {
            self.listen(&config.audio);
        }
        // Freeing a long setlist's pipelines and images takes longer than a frame has.
        std::thread::spawn(move || drop((before, playing)));
    }
}
