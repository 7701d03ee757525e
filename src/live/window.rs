//! The window and its events. The performance has a thread of its own, so that no event can stall it.

use std::{
    sync::Arc,
    thread::JoinHandle,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, ensure};
use crossbeam_channel::Sender;
use winit::{
    application::ApplicationHandler,
    dpi::{PhysicalPosition, PhysicalSize},
    event::{MouseButton, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
    keyboard::ModifiersState,
    monitor::MonitorHandle,
    window::{Fullscreen, Window, WindowId},
};

use super::{
    Stop,
    desk::Desk,
    keys::{self, Action},
    performance::Performance,
    screen::{Screen, WindowSize},
};
use crate::{
    command::{Command, Timed},
    io::platform,
    show::Show,
    size::Size,
};

const STOP_POLL: Duration = Duration::from_millis(50);
/// Presenting to a hidden window can block for ever, so quitting waits only this long for the performance.
const LAST_FRAME: Duration = Duration::from_secs(2);

fn event_loop() -> Result<EventLoop<()>> {
    // winit's message is full of its own source paths, and it panics when a library is missing.
    let made = std::panic::catch_unwind(EventLoop::new).ok().and_then(Result::ok);
    made.context(
        "no display can be opened; start from a desktop, or make pictures without one with `afterimage render`",
    )
}

fn describe(monitors: impl Iterator<Item = MonitorHandle>) -> Vec<String> {
    let line = |(monitor, number): (MonitorHandle, u32)| {
        let PhysicalSize { width, height } = monitor.size();
        format!("{number}: {} ({width}x{height})", monitor.name().unwrap_or_default())
    };
    monitors.zip(1..).map(line).collect()
}

pub fn monitor_names() -> Result<Vec<String>> {
    struct Lister(Vec<String>);
    impl ApplicationHandler for Lister {
        fn resumed(&mut self, events: &ActiveEventLoop) {
            self.0 = describe(events.available_monitors());
            events.exit();
        }

        fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
    }
    let mut lister = Lister(Vec::new());
    event_loop()?.run_app(&mut lister)?;
    Ok(lister.0)
}

/// The monitor with that number from 1, or with that in its name. Wayland has no primary one.
fn monitor(events: &ActiveEventLoop, wanted: Option<&str>) -> Result<Option<MonitorHandle>> {
    let mut monitors = events.available_monitors();
    let Some(wanted) = wanted else { return Ok(events.primary_monitor().or_else(|| monitors.next())) };
    let found = match wanted.parse::<usize>() {
        Ok(number) => number.checked_sub(1).and_then(|index| monitors.nth(index)),
        Err(_) => monitors
            .find(|monitor| monitor.name().is_some_and(|name| name.to_lowercase().contains(&wanted.to_lowercase()))),
    };
    let missing = || {
        anyhow!(
            "there is no monitor `{wanted}`; plug it in, or choose from {}",
            describe(events.available_monitors()).join(", ")
        )
    };
    found.map(Some).ok_or_else(missing)
}

/// Plays the show until it is stopped.
pub(super) fn open(show: Show, sender: Sender<Timed>, desk: Desk, stop: Stop) -> Result<()> {
    let mut app = App { show, sender, desk: Some(desk), stop, playing: None };
    event_loop()?.run_app(&mut app).context("the display was lost")?;
    let Some(playing) = app.playing.transpose()? else { return Ok(()) };
    let asked = Instant::now();
    while !playing.performance.is_finished() && asked.elapsed() < LAST_FRAME {
        std::thread::sleep(STOP_POLL / 10);
    }
    ensure!(
        !playing.performance.is_finished() || playing.performance.join().is_ok(),
        "the show ended on an internal fault"
    );
    Ok(())
}

struct App {
    show: Show,
    sender: Sender<Timed>,
    /// Until the performance takes it.
    desk: Option<Desk>,
    stop: Stop,
    playing: Option<Result<Playing>>,
}

struct Playing {
    window: Arc<Window>,
    size: WindowSize,
    canvas: Size,
    performance: JoinHandle<()>,
    modifiers: ModifiersState,
    cursor: PhysicalPosition<f64>,
    button_down: bool,
}

impl App {
    fn start(&self, events: &ActiveEventLoop, desk: Desk) -> Result<Playing> {
        let config = &self.show.config;
        let monitor = monitor(events, config.monitor.as_deref())?;
        let whole = monitor.as_ref().map(MonitorHandle::size).filter(|size| size.width > 0 && size.height > 0);
        let whole = whole.map_or(Size::FULL_HD, |size| Size::new(size.width, size.height));
        let canvas = config.size.unwrap_or(if config.fullscreen { whole } else { Size::HD });
        let refresh_rate =
            monitor.as_ref().and_then(MonitorHandle::refresh_rate_millihertz).filter(|rate| *rate >= 10_000);

        let fitted = canvas.within(whole);
        let mut attributes = Window::default_attributes()
            .with_title(format!("Afterimage: {}", self.show.setlist().name))
            .with_inner_size(PhysicalSize::new(fitted.width, fitted.height))
            .with_fullscreen(config.fullscreen.then(|| Fullscreen::Borderless(monitor.clone())));
        if let Some(monitor) = monitor.filter(|_| config.monitor.is_some()) {
            attributes = attributes.with_position(monitor.position());
        }
        let window = Arc::new(events.create_window(attributes).context("cannot open a window")?);
        window.set_cursor_visible(!config.fullscreen);

        let size = WindowSize::new(window.inner_size());
        let descriptor =
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(events.owned_display_handle()));
        let screen = Screen::new(wgpu::Instance::new(descriptor), window.clone(), size.clone())?;
        let refresh_rate = refresh_rate.map_or(60.0, |millihertz| f64::from(millihertz) / 1000.0);
        let performance = Performance::new(&self.show, Some(screen), desk, canvas, refresh_rate)?;
        platform::keep_screen_awake();
        log::info!("{}", keys::HELP);
        let stop = self.stop.clone();
        let performance = std::thread::spawn(move || performance.play(&stop));
        let (modifiers, cursor, button_down) = Default::default();
        Ok(Playing { window, size, canvas, performance, modifiers, cursor, button_down })
    }
}

impl Playing {
    fn handle(&mut self, event: WindowEvent) -> Option<Action> {
        match event {
            WindowEvent::CloseRequested => return Some(Action::Quit),
            WindowEvent::Resized(size) => self.size.set(size),
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            // Keys that are down when the window gains focus were meant for another.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. }
                if event.state.is_pressed() && !event.repeat =>
            {
                return keys::action(&event.logical_key, self.modifiers);
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.cursor = position;
                return self.button_down.then(|| self.pointer());
            }
            WindowEvent::MouseInput { button: MouseButton::Left, state, .. } => {
                self.button_down = state.is_pressed();
                return Some(self.pointer());
            }
            _ => {}
        }
        None
    }

    fn pointer(&self) -> Action {
        let picture = self.canvas.letterbox(self.size.get());
        let x = (self.cursor.x as f32 - picture.x - picture.width / 2.0) / picture.height;
        let y = (picture.y + picture.height / 2.0 - self.cursor.y as f32) / picture.height;
        Action::Send(Command::Pointer { x: x.into(), y: y.into(), down: self.button_down })
    }

    fn toggle_fullscreen(&self) {
        let windowed = self.window.fullscreen().is_none();
        self.window.set_fullscreen(windowed.then(|| Fullscreen::Borderless(self.window.current_monitor())));
        self.window.set_cursor_visible(!windowed);
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some(desk) = self.desk.take() {
            self.playing = Some(self.start(events, desk));
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(Ok(playing)) = &mut self.playing else { return };
        match playing.handle(event) {
            // Waiting for ever on a full queue would leave no way to quit.
            Some(Action::Send(command)) => drop(self.sender.send_timeout((Instant::now(), command), LAST_FRAME)),
            Some(Action::ToggleFullscreen) => playing.toggle_fullscreen(),
            Some(Action::Quit) => self.stop.ask(),
            None => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let over =
            |playing: &Result<Playing>| playing.as_ref().map_or(true, |playing| playing.performance.is_finished());
        if self.stop.is_asked() || self.playing.as_ref().is_some_and(over) {
            events.exit();
        }
        events.set_control_flow(ControlFlow::wait_duration(STOP_POLL));
    }
}
