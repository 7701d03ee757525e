//! Replaces the renderers after a lost GPU or a panic. The engine, and with it the performer's work, carries on.

mod fault_injection;
mod panics;
mod shader_bans;

use std::time::{Duration, Instant};

pub use fault_injection::FaultInjector;
pub use panics::install_panic_hook;
use shader_bans::ShaderBans;
use wgpu::AdapterInfo;

use super::{controllers::Controllers, display::Displays, file_worker::FileJob};
use crate::player::Player;
use afterimage_core::{
    command::{Arg, Command, Global},
    setlist::SceneId,
    status::{Status, Topic},
};
use afterimage_gpu::{Gpu, OUTPUT_FORMAT};

const GPU_RETRY_INTERVAL: Duration = Duration::from_millis(250);
/// How long only the lost adapter is accepted. While a GPU resets, a software adapter answers in its place, and that is
/// far too slow for a show.
const SAME_ADAPTER_TIMEOUT: Duration = Duration::from_secs(10);
/// For how long after an outage a worker may still be using the lost device, and panic over it.
const WORKER_GRACE_PERIOD: Duration = Duration::from_secs(2);
/// The least time between two reports of panics, and between two resets. A new renderer starts from black, so a reset
/// after every panic could strobe.
const MIN_PANIC_INTERVAL: Duration = Duration::from_secs(1);
/// How long an internal fault stays in the status after its last panic.
const PANIC_SHOWN_FOR: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Recovery {
    outage: Option<Outage>,
    last_outage_ended: Option<Instant>,
    bans: ShaderBans,
    /// Whether the performance thread has panicked since the renderers were made.
    needs_reset: bool,
    has_frame_panicked: bool,
    last_panic_report: Option<Instant>,
    last_reset: Option<Instant>,
}

/// The time from the loss of the GPU until there is one again.
struct Outage {
    adapter: AdapterInfo,
    began: Instant,
    last_try: Option<Instant>,
    /// Whether the show has dropped its references to the lost device.
    is_released: bool,
}

fn is_within(since: Option<Instant>, duration: Duration) -> bool {
    since.is_some_and(|since| since.elapsed() < duration)
}

impl Recovery {
    /// Records a panic of the performance thread, after which the renderers must be reset.
    pub fn note_panic(&mut self) {
        self.needs_reset = true;
        self.has_frame_panicked = true;
    }

    /// Whether [`Recovery::note_panic`] has been called since [`Recovery::begin_frame`].
    pub fn has_frame_panicked(&self) -> bool {
        self.has_frame_panicked
    }

    /// Makes one attempt at recovery, if one is needed and due. Ticks and control go on between attempts.
    pub fn begin_frame(&mut self, player: &mut Player, displays: &mut Displays, controllers: &mut Controllers) {
        self.has_frame_panicked = false;
        let panic = panics::take_latest();
        // wgpu may panic once its device is lost. Such a panic is part of the loss, and is not reported.
        if !player.has_gpu() {
            return self.recover_from_gpu_loss(player, displays, controllers);
        }
        let may_be_part_of_the_loss = is_within(self.last_outage_ended, WORKER_GRACE_PERIOD) && !self.needs_reset;
        self.report_panic(panic.filter(|_| !may_be_part_of_the_loss), &player.show.status);
        if self.needs_reset && !is_within(self.last_reset, MIN_PANIC_INTERVAL) {
            self.last_reset = Some(Instant::now());
            match player.reset_renderers(&self.bans.banned) {
                Ok(()) => self.restart_picture(player, displays, controllers),
                Err(error) => log::error!("the picture cannot start again: {error:#}"),
            }
        }
    }

    fn report_panic(&mut self, panic: Option<String>, status: &Status) {
        if let Some(panic) = panic.filter(|_| !is_within(self.last_panic_report, MIN_PANIC_INTERVAL)) {
            self.last_panic_report = Some(Instant::now());
            let fault = format!(
                "an internal fault ({panic}); the show goes on. This is a bug in Afterimage, so please report it"
            );
            status.error(Topic::Panic, fault);
        } else if self.last_panic_report.take_if(|reported| reported.elapsed() > PANIC_SHOWN_FOR).is_some() {
            status.clear(Topic::Panic);
        }
    }

    fn recover_from_gpu_loss(&mut self, player: &mut Player, displays: &mut Displays, controllers: &mut Controllers) {
        let status = player.show.status.clone();
        let outage = self.outage.get_or_insert_with(|| {
            let cause = player.gpu().loss().unwrap_or_default();
            status.error(Topic::Gpu, format!("the GPU was lost ({cause}); the picture starts again"));
            let previewed = player.previews.stages(&player.show.library).filter(|stage| stage.from_file).cloned();
            self.bans.note_gpu_loss(&player.engine, previewed.chain(player.scenes().warming_up()).collect());
            let adapter = player.gpu().adapter.get_info();
            Outage { adapter, began: Instant::now(), last_try: None, is_released: false }
        });
        if is_within(outage.last_try, GPU_RETRY_INTERVAL) {
            return;
        }
        outage.last_try = Some(Instant::now());
        let (lost, began) = (outage.adapter.clone(), outage.began);
        let opened = displays
            .open_gpu(Some(&lost))
            .or_else(|error| if began.elapsed() < SAME_ADAPTER_TIMEOUT { Err(error) } else { displays.open_gpu(None) });
        if let Err(error) = opened.and_then(|(gpu, format)| player.replace_renderers(&gpu, format, &self.bans.banned)) {
            status.error(Topic::Gpu, format!("the GPU was lost, and is tried again: {error:#}"));
            return self.release_lost_device(player, displays, controllers);
        }
        self.outage = None;
        self.last_outage_ended = Some(Instant::now());
        let name = player.gpu().name();
        if player.gpu().is_on_adapter(&lost) {
            status.clear(Topic::Gpu);
        } else {
            let lost = Gpu::describe(&lost);
            let fault = format!("{lost} has not come back, so the show plays on {name} until its next start");
            status.warn(Topic::Gpu, fault);
        }
        self.restart_picture(player, displays, controllers);
        log::info!("The GPU is back, after {:.2} s: {name}", began.elapsed().as_secs_f64());
    }

    /// Direct3D 12 hides an adapter for as long as anything refers to its lost device. Ticks need a renderer, so a
    /// placeholder takes over, on whichever adapter answers. That device is given up at once, and nothing is drawn on
    /// it.
    fn release_lost_device(&mut self, player: &mut Player, displays: &mut Displays, controllers: &mut Controllers) {
        displays.close_surfaces();
        let Some(outage) = self.outage.as_mut().filter(|outage| !outage.is_released) else { return };
        let Ok(placeholder) = Gpu::headless() else { return };
        outage.is_released = player.replace_renderers(&placeholder, OUTPUT_FORMAT, &self.bans.banned).is_ok();
        placeholder.lose("it was only a placeholder");
        if outage.is_released {
            self.announce_renderer(player, displays, controllers);
            if let Some(server) = controllers.server_channels() {
                server.drop_pictures();
            }
        }
    }

    /// Tells the parts that depend on the renderers that those have been replaced.
    fn announce_renderer(&mut self, player: &Player, displays: &mut Displays, controllers: &mut Controllers) {
        self.needs_reset = false;
        if let Some(page) = &mut displays.page {
            page.thumbnails.redo();
        }
        controllers.queue_file_job(FileJob::use_scenes_of(player));
    }

    fn restart_picture(&mut self, player: &mut Player, displays: &mut Displays, controllers: &mut Controllers) {
        self.announce_renderer(player, displays, controllers);
        // The histories are gone, so there is nothing to freeze. As commands, these reach the journal and the
        // controllers.
        let (scene, seconds) = (player.engine.scene(), player.engine.seconds());
        let set = |address: &str, number| Command::set(address, [Arg::Number(number)]);
        let mut commands = vec![set(Global::Freeze.address(), 0.0), set(Global::Clear.address(), 1.0)];
        let library = &player.show.library;
        let banned = [library.setlist(scene.setlist), &library.bus].map(|setlist| self.bans.enabled_addresses(setlist));
        commands.extend(banned.iter().flatten().map(|address| set(address, 0.0)));
        controllers.apply(&mut player.engine, seconds, Command::Bundle(commands));
        player.compile_ahead();
        drop([scene, SceneId::BUS].map(|scene| player.scenes().compile(scene)));
    }
}
