//! The performance thread's work: the order in which a live show calls its parts, in each frame and each tick.

use std::{
    ops::ControlFlow,
    panic::{AssertUnwindSafe, catch_unwind},
    thread::JoinHandle,
    time::{Duration, Instant},
};

use anyhow::Result;
use crossbeam_channel::{Receiver, Sender};

use super::{
    checkpoint::CheckpointSender,
    controllers::Controllers,
    display::{Displays, WindowFrame, WindowSurfaces},
    file_worker::{FileJob, draft::lost_values_message, editor::Revision},
    journaling,
    leds::Leds,
    outputs::VideoSinks,
    pacing::Pacing,
    recovery::{FaultInjector, Recovery, install_panic_hook},
    run_state::RunState,
    schedule::LiveSchedule,
};
use crate::{
    args::RunArgs,
    frame_loop::{self, Driver, GPU_POLL_INTERVAL},
    player::Player,
    show::{RevisionCause, Show},
};
use afterimage_core::{
    command::{Arg, Command, Global},
    config::AudioInput,
    engine::Engine,
    setlist::{SceneId, Setlist},
    size::Size,
    status::Topic,
    time::Date,
};
use afterimage_gpu::{Pace, WindowTarget};
use afterimage_io::{
    audio::{AudioCapture, AudioSource},
    http::Health,
    journal::{EventKind, Note, StoredSound},
};

/// How many seconds the engine's date may drift from the system's before it is set again.
const MAX_DATE_DRIFT: f64 = 1.0;

/// The inputs and outputs that make a [`Player`] a live show.
pub struct Performance {
    audio: AudioCapture,
    /// The input that replaces `audio` once it is open.
    next_audio: Option<Receiver<Result<AudioSource>>>,
    displays: Displays,
    controllers: Controllers,
    checkpoints: CheckpointSender,
    schedule: LiveSchedule,
    outputs: VideoSinks,
    leds: Leds,
    pacing: Pacing,
    recovery: Recovery,
    injected_gpu_loss: FaultInjector,
    injected_panic: FaultInjector,
}

impl Performance {
    /// Opens the GPU, the audio input and the outputs, and compiles the first scene. A headless show has no `windows`.
    pub fn open(
        show: Show,
        args: &RunArgs,
        windows: Option<WindowSurfaces>,
        mut controllers: Controllers,
        mut checkpoints: CheckpointSender,
        canvas: Size,
    ) -> Result<(Self, Player)> {
        let mut displays = Displays::new(windows, controllers.server_channels(), show.alignment.clone());
        let (gpu, format) = displays.open_gpu(None)?;
        log::info!("Picture: {canvas} on {}", gpu.name());
        let mut player = Player::new(&gpu, show, canvas, format, Pace::Live)?;
        player.scenes().compile(player.engine.scene())?;
        player.scenes().compile(SceneId::BUS)?;
        prepare_in_background(&mut player);
        controllers.queue_file_job(FileJob::use_scenes_of(&player));
        let audio = start_audio(AudioSource::open(&player.show.config.audio, &player.show.config.channels)?, &player);

        controllers.set_journal(args.journal.as_deref().map(|path| journaling::start(path, &player)).transpose()?);
        let Player { engine, show, .. } = &mut player;
        let mut schedule = LiveSchedule::new(show);
        checkpoints.schedule = schedule.send_due(engine, &mut controllers).cloned().unwrap_or_default();
        if args.record.is_some() {
            controllers.apply(engine, engine.seconds(), set_recording(true));
        }
        engine.clear_touched();
        checkpoints.send(engine);
        let tick_rate = engine.tick_rate();
        let performance = Self {
            outputs: VideoSinks::open(&show.config, &show.status, canvas, tick_rate, args.record.clone()),
            leds: Leds::open(&show.config, &show.status, canvas),
            pacing: Pacing::new(tick_rate, canvas),
            recovery: Recovery::default(),
            injected_gpu_loss: FaultInjector::every(args.lose_gpu_every),
            injected_panic: FaultInjector::every(args.panic_every),
            audio,
            next_audio: None,
            displays,
            controllers,
            checkpoints,
            schedule,
        };
        Ok((performance, player))
    }

    /// Plays until a stop is requested. Then `closing` gets the threads that are still closing files.
    pub fn play(mut self, mut player: Player, run: &RunState, closing: &Sender<Vec<JoinHandle<()>>>) {
        self.pacing.start();
        install_panic_hook();
        let mut logged_scene = None;
        while !run.is_stopping() {
            if !self.catch_panic(|this| this.frame(&mut player, run)) {
                // The performer must still be able to see the fault, and to leave the scene that causes it.
                self.catch_panic(|this| this.apply_commands(&mut player));
                self.catch_panic(|this| this.publish_state(&mut player));
                std::thread::sleep(GPU_POLL_INTERVAL);
            } else if !self.recovery.has_frame_panicked() {
                run.count_frame();
            }
            if self.injected_gpu_loss.is_due() {
                player.gpu().destroy();
            }
            if logged_scene != Some(player.engine.scene()) {
                self.pacing.note_scene_change();
                log_scene(&player, logged_scene.replace(player.engine.scene()));
            }
        }

        let (controllers, checkpoints) = (&mut self.controllers, &mut self.checkpoints);
        let journal_thread = controllers.finish_journal(player.engine.seconds());
        let threads = self.outputs.finish().into_iter().chain(journal_thread).chain(checkpoints.thread.take());
        drop(closing.send(threads.chain(self.leds.finish()).collect()));
        checkpoints.send(&player.engine);
        // The recording waits for the last frames.
        player.gpu().wait(None);

        // An edit or a save that was in progress belongs in the state file too.
        while let Some(revision) = controllers.next_revision_at_exit(&mut player.engine) {
            revision.show.revise_engine(&mut player.engine, revision.cause);
            checkpoints.revise(revision.show, revision.drafts);
        }
        checkpoints.send(&player.engine);
    }

    /// Returns false if `work` panics. The renderer may then be half changed, so `Recovery` replaces it.
    fn catch_panic(&mut self, work: impl FnOnce(&mut Self)) -> bool {
        catch_unwind(AssertUnwindSafe(|| work(self))).map_err(|_| self.recovery.note_panic()).is_ok()
    }

    fn frame(&mut self, player: &mut Player, run: &RunState) {
        self.recovery.begin_frame(player, &mut self.displays, &mut self.controllers);
        // Vsync alone is no clock: a fast display, or a hidden window, would run the show too fast.
        player.sleep(self.pacing.time_to_next_tick(player.engine.tick_rate(), self.displays.refresh_rate()));

        let mut driver =
            LiveDriver { performance: self, run, woke: Instant::now(), gpu_wait: Duration::ZERO, frames: Vec::new() };
        // The live driver puts its errors in the status, and returns none.
        let guard = frame_loop::frame(player, &mut driver).unwrap_or_default();
        let LiveDriver { gpu_wait, frames, .. } = driver;
        let has_new_rates = self.pacing.end_frame(gpu_wait, guard.is_active);
        frames.into_iter().for_each(|frame| frame.present(player.gpu()));
        self.publish_state(player);

        // A frozen picture has no tick in which its buffers could follow the canvas.
        if has_new_rates
            && player.has_gpu()
            && player.engine.plan().advances
            && let Some(scale) = self.pacing.next_scale(player.show.config.governor)
        {
            player.rescale(scale);
            if let Some(journal) = self.controllers.journal() {
                journal.add(EventKind::Note(Note::Scale(scale)));
            }
            log::info!("The governor sets the canvas to {}", player.engine.canvas());
        }
    }

    fn apply_commands(&mut self, player: &mut Player) {
        self.controllers.deliver(&mut player.engine, self.pacing.started());
    }

    /// Sends the current state to the controllers, the page and the state file, where each is due.
    fn publish_state(&mut self, player: &mut Player) {
        if !player.has_gpu() {
            self.leds.follow_without_picture(player.engine.plan());
        }
        self.controllers.send_feedback(&mut player.engine, self.leds.leading_colors());
        if let Some(page) = &mut self.displays.page {
            let late_frames = player.clips.late_frames + self.outputs.dropped_frames();
            let health = Health { late_frames, hears_sound: self.audio.is_receiving(), ..self.pacing.health() };
            page.publish_snapshots(player, health, self.controllers.edit_status());
        }
        self.checkpoints.send_if_due(&player.engine);
    }

    fn skip_ticks(&mut self, engine: &mut Engine, ticks: u64) {
        if let Some(journal) = self.controllers.journal().filter(|_| ticks > 0) {
            journal.add(EventKind::Note(Note::Skip(ticks)));
            journal.commit(engine.seconds());
        }
        engine.skip(ticks);
    }

    fn tick(&mut self, player: &mut Player) {
        if let Some(input) = self.controllers.take_page_requests() {
            self.open_audio(input, player);
        }
        if let Some(revision) = self.controllers.next_revision(&mut player.engine) {
            self.apply_revision(revision, player);
        }
        self.switch_audio_when_open(player);
        let seconds = player.engine.seconds();
        self.apply_commands(player);
        assert!(!self.injected_panic.is_due(), "injected by --panic-every");
        let Player { engine, show, .. } = player;
        if let Some(progress) = self.schedule.send_due(engine, &mut self.controllers) {
            self.checkpoints.schedule.clone_from(progress);
        }
        if let Some(correction) = date_correction(engine) {
            self.controllers.apply(engine, seconds, correction);
        }
        if !self.outputs.set_recording(engine.unmodulated(Global::Record) > 0.0, &show.config.record) {
            self.controllers.apply(engine, seconds, set_recording(false));
        }

        let (mut sound, samples) = self.audio.take_sound(player.engine.analysis_settings());
        StoredSound::round(&mut sound);
        self.outputs.send_sound(self.pacing.started().elapsed().as_secs_f64(), &samples);
        match player.tick(&sound) {
            Ok(()) => player.show.status.clear(Topic::Drawing),
            Err(error) => player.show.status.error(Topic::Drawing, format!("{error:#}")),
        }
        if let Some(journal) = self.controllers.journal() {
            journaling::commit_tick(journal, player, &sound, seconds);
        }
    }

    fn open_audio(&mut self, input: AudioInput, player: &Player) {
        self.next_audio = Some(AudioSource::open_in_background(input, player.show.config.channels.clone()));
    }

    /// If the next input does not open, the current one stays.
    fn switch_audio_when_open(&mut self, player: &Player) {
        match self.next_audio.as_ref().and_then(|opened| opened.try_recv().ok()) {
            Some(Ok(source)) => self.audio = start_audio(source, player),
            Some(Err(error)) => log::error!("{error:#}"),
            None => {}
        }
    }

    /// Switches every part to the version of the show that an edit, a reload or a save has made.
    fn apply_revision(&mut self, revision: Revision, player: &mut Player) {
        let Revision { show, cause, setlist, scenes, changed_scenes, drafts } = revision;
        let (before, scenes_before) = (player.show.clone(), player.scenes().clone());
        let reloaded = setlist.filter(|_| cause == RevisionCause::Reload);
        let reloaded = reloaded.map(|id| (show.library.setlists[id].clone(), player.engine.unsaved_values(id)));

        self.checkpoints.revise(show.clone(), drafts);
        if let Some(journal) = self.controllers.journal() {
            journal.add_version(show.config.clone(), show.library.clone(), cause == RevisionCause::Save);
        }
        self.displays.revise(&before, &show, &changed_scenes);
        player.revise(show, cause, scenes);
        prepare_in_background(player);
        self.outputs.follow(&player.show.config.streams);
        self.leds.reload(&player.show.config);
        self.audio.set_bands(player.engine.bands());
        self.controllers.reload(&mut player.engine, &player.show, &before.config);
        self.schedule.revise(&player.show);
        let config = &player.show.config;
        if (&config.audio, &config.channels) != (&before.config.audio, &before.config.channels) {
            self.open_audio(config.audio.clone(), player);
        }
        // For a long setlist, matching the values and freeing the pipelines and images take longer than a frame.
        std::thread::spawn(move || {
            if let Some((setlist, values)) = reloaded
                && let Some(message) = lost_values_message(&setlist, &values.resolve_in(&setlist).orphaned)
            {
                log::warn!("{message}");
            }
            drop((before, scenes_before));
        });
    }
}

/// Drives one live frame. A panic drops it, which gives the windows' textures back.
struct LiveDriver<'a> {
    performance: &'a mut Performance,
    run: &'a RunState,
    /// When the frame's sleep ended, and how long it then waited for the GPU.
    woke: Instant,
    gpu_wait: Duration,
    frames: Vec<WindowFrame>,
}

impl Driver for LiveDriver<'_> {
    fn while_gpu_is_busy(&mut self, player: &mut Player) -> ControlFlow<()> {
        if self.run.is_stopping() {
            return ControlFlow::Break(());
        }
        self.performance.apply_commands(player);
        self.performance.publish_state(player);
        ControlFlow::Continue(())
    }

    fn begin_frame(&mut self, player: &mut Player) -> u64 {
        self.gpu_wait = self.woke.elapsed();
        if player.has_gpu() {
            self.frames = self.performance.displays.wait_for_frames();
        }
        let (ticks, dropped) = self.performance.pacing.begin_frame();
        self.performance.skip_ticks(&mut player.engine, dropped);
        ticks
    }

    fn tick(&mut self, player: &mut Player) -> Result<()> {
        self.performance.catch_panic(|performance| performance.tick(player));
        Ok(())
    }

    fn targets(&mut self, player: &mut Player) -> Result<Vec<WindowTarget<'_>>> {
        if let Some(page) = &mut self.performance.displays.page {
            page.request_captures(player);
        }
        for request in self.performance.outputs.capture_requests(player.engine.plan().seconds.0) {
            player.request_capture(request);
        }
        for request in self.performance.leds.capture_requests(player.engine.plan()) {
            player.request_capture(request);
        }
        Ok(self.frames.iter().map(WindowFrame::target).collect())
    }
}

/// Starts compiling the scenes, checking the presets and preloading the clips of the version that plays.
fn prepare_in_background(player: &mut Player) {
    player.compile_ahead();
    player.check_presets();
    player.clips.preload(&player.show);
}

fn start_audio(source: AudioSource, Player { engine, show, .. }: &Player) -> AudioCapture {
    AudioCapture::start(source, engine.bands(), engine.analysis_settings(), &show.status)
}

fn set_recording(is_on: bool) -> Command {
    Command::set(Global::Record.address(), [Arg::Number(is_on.into())])
}

/// The command that sets the engine's date, if that has drifted from the system's. As a command, it is journalled.
fn date_correction(engine: &Engine) -> Option<Command> {
    let now = jiff::ZonedDateTime::now().datetime();
    let second = now.time().duration_since(jiff::civil::Time::midnight()).as_secs_f64();
    let date = Date { year: now.year().into(), month: now.month().into(), day: now.day().into(), second };
    let has_drifted =
        date != Date { second, ..engine.date() } || (second - engine.date().second).abs() > MAX_DATE_DRIFT;
    has_drifted.then_some(Command::Date(date))
}

fn log_scene(player: &Player, before: Option<SceneId>) {
    let SceneId { setlist, scene } = player.engine.scene();
    let Setlist { name, scenes, .. } = &*player.show.library.setlists[setlist];
    if before.is_some_and(|before| before.setlist != setlist) {
        log::info!("Setlist: {name}");
    }
    log::info!("Scene {} of {}: {}", scene + 1, scenes.len(), scenes[scene].name);
}
