//! Makes the renderer again after a lost GPU or a panic, and finds the shader that keeps losing the GPU.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use anyhow::Result;
use wgpu::{AdapterInfo, TextureFormat};

use super::{
    display::{preview_publisher::PreviewPublisher, surfaces::Screens},
    file_worker::Job,
    performance::Performance,
};
use crate::player;
use afterimage_core::{
    command::{Arg, Command, Global, SCENES},
    setlist::{Home, Stage},
    status::{Status, Topic},
};
use afterimage_gpu::{Gpu, OUTPUT_FORMAT, Pace};

const RETRY: Duration = Duration::from_millis(250);
/// While a GPU resets, a software adapter answers in its place, and is far too slow for a show.
const SAME_ADAPTER_FOR: Duration = Duration::from_secs(10);
/// A shader is banned at its second loss in this time.
const PROBATION: Duration = Duration::from_secs(600);
/// For how long after an outage a worker may still be using the lost device.
const WORKERS_END: Duration = Duration::from_secs(2);
/// A new renderer starts from black, so making one after every panic could strobe.
const REBUILD_REST: Duration = Duration::from_secs(1);
/// How long an internal fault stays among the errors after its last panic.
const PANIC_SHOWN_FOR: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Recovery {
    outage: Option<Outage>,
    /// When each user's stage last ran as the device was lost, by its digest.
    suspects: HashMap<u64, Instant>,
    banned: Vec<Stage>,
    /// Whether the performance's thread has panicked since the renderer was made, and whether any thread has.
    is_broken: bool,
    has_panicked: bool,
    /// Whether the current frame has panicked.
    frame_panicked: bool,
    /// When a panic was last reported, and when one last had the renderer made again.
    reported: Option<Instant>,
    rebuilt: Option<Instant>,
    /// When the last outage ended.
    returned: Option<Instant>,
}

/// The time from the loss of the GPU until there is one again.
struct Outage {
    adapter: AdapterInfo,
    began: Instant,
    tried: Option<Instant>,
    /// Whether the show has let go of the lost device.
    is_released: bool,
}

/// Opens the `wanted` adapter, or without one the best. Also gives the format to draw in.
pub fn open_gpu(screens: Option<&mut Screens>, wanted: Option<&AdapterInfo>) -> Result<(Gpu, TextureFormat)> {
    match (screens, wanted) {
        (Some(screens), _) => screens.open(wanted),
        (None, Some(wanted)) => Ok((Gpu::reopen(&Gpu::instance(), None, wanted)?, OUTPUT_FORMAT)),
        (None, None) => Ok((Gpu::open(&Gpu::instance(), None)?, OUTPUT_FORMAT)),
    }
}

fn is_within(moment: Option<Instant>, length: Duration) -> bool {
    moment.is_some_and(|moment| moment.elapsed() < length)
}

impl Recovery {
    /// Says that the performance's thread has panicked.
    pub fn note_panic(&mut self) {
        (self.is_broken, self.frame_panicked) = (true, true);
    }

    /// Whether the current frame has run without a panic.
    pub fn is_sound(&self) -> bool {
        !self.frame_panicked
    }

    /// Puts the latest panic of any thread on the board, at most once in a `REBUILD_REST`.
    fn report(&mut self, panic: Option<String>, status: &Status) {
        self.has_panicked |= panic.is_some();
        if let Some(panic) = panic.filter(|_| !is_within(self.reported, REBUILD_REST)) {
            self.reported = Some(Instant::now());
            let fault = format!(
                "an internal fault ({panic}); the show goes on. This is a bug in Afterimage, so please report it"
            );
            status.error(Topic::Panic, fault);
        } else if self.reported.take_if(|reported| reported.elapsed() > PANIC_SHOWN_FOR).is_some() {
            status.clear(Topic::Panic);
        }
    }

    /// Of several stages that have all run twice, the last goes first.
    fn accuse(&mut self, running: Vec<Stage>) {
        let running: Vec<_> = running
            .into_iter()
            .filter(|stage| self.banned.iter().all(|banned| banned.digest != stage.digest))
            .collect();
        let is_known = |stage: &&Stage| self.suspects.get(&stage.digest).is_some_and(|last| last.elapsed() < PROBATION);
        self.banned.extend(running.iter().rfind(is_known).cloned());
        self.suspects.extend(running.iter().map(|stage| (stage.digest, Instant::now())));
    }
}

impl Performance {
    /// Runs at the start of each frame. Ticks and control go on between the tries.
    pub(super) fn recover(&mut self) {
        self.recovery.frame_panicked = false;
        let panic = panics::take();
        match self.player.renderer.gpu.loss().map(String::from) {
            // wgpu may panic once its device is lost. Such a panic is part of the loss, and is not reported.
            Some(why) => self.recover_gpu(&why),
            None => {
                let may_be_of_the_loss = is_within(self.recovery.returned, WORKERS_END) && !self.recovery.is_broken;
                self.recovery.report(panic.filter(|_| !may_be_of_the_loss), &self.player.show.status);
                if self.recovery.is_broken && !is_within(self.recovery.rebuilt, REBUILD_REST) {
                    self.recovery.rebuilt = Some(Instant::now());
                    self.recover_renderer();
                }
            }
        }
    }

    /// After a panic the device and the compiled scenes are still good.
    fn recover_renderer(&mut self) {
        let format = self.screens.as_ref().and_then(Screens::format).unwrap_or(OUTPUT_FORMAT);
        let (gpu, compiled) = (self.player.renderer.gpu.clone(), self.player.renderer.scenes.clone());
        match self.replace_renderer(&gpu, format) {
            Ok(()) => {
                self.player.renderer.scenes.adopt(&compiled);
                self.restart_picture();
            }
            Err(error) => log::error!("the picture cannot start again: {error:#}"),
        }
    }

    fn recover_gpu(&mut self, why: &str) {
        if self.recovery.outage.is_none() {
            self.player.show.status.error(Topic::Gpu, format!("the GPU was lost ({why}); the picture starts again"));
            let running = self.running();
            self.recovery.accuse(running);
        }
        let outage = self.recovery.outage.get_or_insert_with(|| Outage {
            adapter: self.player.renderer.gpu.adapter.get_info(),
            began: Instant::now(),
            tried: None,
            is_released: false,
        });
        if is_within(outage.tried, RETRY) {
            return;
        }
        outage.tried = Some(Instant::now());
        let (lost, began) = (outage.adapter.clone(), outage.began);
        let opened = open_gpu(self.screens.as_mut(), Some(&lost)).or_else(|error| {
            if began.elapsed() < SAME_ADAPTER_FOR { Err(error) } else { open_gpu(self.screens.as_mut(), None) }
        });
        match opened.and_then(|(gpu, format)| self.replace_renderer(&gpu, format).map(|()| gpu)) {
            Ok(gpu) => {
                (self.recovery.outage, self.recovery.returned) = (None, Some(Instant::now()));
                if gpu.is_on(&lost) {
                    self.player.show.status.clear(Topic::Gpu);
                } else {
                    let (lost, other) = (Gpu::describe(&lost), gpu.name());
                    let fault = format!("{lost} has not come back, so the show plays on {other} until its next start");
                    self.player.show.status.warn(Topic::Gpu, fault);
                }
                self.restart_picture();
                log::info!("The GPU is back, after {:.2} s: {}", began.elapsed().as_secs_f64(), gpu.name());
            }
            Err(error) => {
                self.player.show.status.error(Topic::Gpu, format!("the GPU was lost, and is tried again: {error:#}"));
                self.release_lost_device();
            }
        }
    }

    /// Direct3D 12 hides an adapter for as long as anything refers to its lost device. Ticks need a renderer, so a
    /// placeholder takes over, on whichever adapter answers. That device is given up at once, and nothing is drawn on it.
    fn release_lost_device(&mut self) {
        self.screens.iter_mut().for_each(Screens::close);
        if self.recovery.outage.as_ref().is_none_or(|outage| outage.is_released) {
            return;
        }
        let Ok((gpu, format)) = open_gpu(None, None) else { return };
        let is_replaced = self.replace_renderer(&gpu, format).is_ok();
        gpu.lose("it was only a placeholder");
        if let Some(outage) = self.recovery.outage.as_mut().filter(|_| is_replaced) {
            outage.is_released = true;
            self.controllers.file(Job::Adopt(self.player.renderer.scenes.clone()));
            if let Some(server_channels) = self.controllers.server_channels() {
                server_channels.drop_pictures();
            }
        }
    }

    /// The users' stages that the GPU was running.
    fn running(&self) -> Vec<Stage> {
        let (plan, library) = (self.player.engine.plan(), &self.player.show.library);
        let active_scenes = plan
            .active_scenes
            .iter()
            .chain(plan.preview.iter().flat_map(|preview| &preview.active_scenes))
            .filter(|_| plan.advances);
        let stages =
            active_scenes.flat_map(|active| library.scene(active.active.scene).stages.iter().zip(&active.stages));
        let playing = stages.filter(|(stage, plan)| stage.from_file && plan.is_active).map(|(stage, _)| stage.clone());
        // A worker that panics in a first draw leaves its stages on trial.
        let on_trial = self.player.renderer.scenes.on_trial().into_iter().filter(|_| !self.recovery.has_panicked);
        playing.chain(on_trial).collect()
    }

    /// The new renderer has compiled nothing yet.
    fn replace_renderer(&mut self, gpu: &Gpu, format: TextureFormat) -> Result<()> {
        let mut renderer = player::renderer(gpu, &self.player.show, self.player.renderer.whole, format, Pace::Live)?;
        self.recovery.banned.iter().for_each(|stage| renderer.scenes.ban(stage));
        if renderer.canvas != self.player.engine.canvas {
            renderer.rescale(self.player.engine.canvas);
        }
        self.previews = self
            .controllers
            .server_channels()
            .map(|server_channels| PreviewPublisher::new(server_channels, &renderer))
            .transpose()?;
        (self.recovery.is_broken, self.recovery.has_panicked) = (false, false);
        self.player.renderer = renderer;
        Ok(())
    }

    fn restart_picture(&mut self) {
        let (scenes, current) = (self.player.renderer.scenes.clone(), self.player.engine.scene());
        self.controllers.file(Job::Adopt(scenes.clone()));

        // The histories are gone. As commands, these reach the journal and the controllers too.
        let setlist = self.player.show.library.setlists[current.setlist].clone();
        let mut sets = vec![(Global::Freeze.address().to_owned(), 0.0), (Global::Clear.address().to_owned(), 1.0)];
        for (scene, number) in setlist.scenes.iter().zip(1..) {
            for stage in scene.stages.iter().filter(|stage| {
                stage.from_file && self.recovery.banned.iter().any(|banned| banned.digest == stage.digest)
            }) {
                let place = if stage.home == Home::Master { String::new() } else { format!("{SCENES}{number}") };
                sets.push((format!("{place}{}/enabled", stage.address()), 0.0));
            }
        }
        let (engine, commands) = (
            &mut self.player.engine,
            sets.iter().map(|(address, number)| Command::set(address, [Arg::Number(*number)])),
        );
        self.controllers.apply(engine, engine.seconds(), Command::Bundle(commands.collect()));
        scenes.compile_ahead(current, self.player.show.status.clone());
        drop(scenes.compile(current));
    }
}
pub mod fault_injection;
pub mod panics;
