//! The windows and their events. The performance has a thread of its own, so that no event can stall it.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use crossbeam_channel::Sender;
use winit::{
    application::ApplicationHandler,
    dpi::{PhysicalPosition, PhysicalSize},
    event::{MouseButton, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow},
    keyboard::ModifiersState,
    monitor::MonitorHandle,
    window::{Fullscreen, Window, WindowId},
};

use super::{
    LAST_FRAME, RunOptions, Running, STOP_POLL, Stop,
    controllers::Controllers,
    display::surfaces::{Pane, PaneState, Screens},
    keys::{self, Action},
    performance::Performance,
    window::{
        monitors::{event_loop, size_of},
        placement::Placement,
    },
};
use crate::show::Show;
use afterimage_core::{
    command::{Command, Timed},
    config,
    size::Size,
    status::{Status, Topic},
};
use afterimage_io::platform;

/// winit gives no notice when a monitor comes or goes.
const MONITOR_POLL: Duration = Duration::from_millis(500);

/// Plays the show until it is stopped.
pub(super) fn open(
    show: Show,
    options: RunOptions,
    sender: Sender<Timed>,
    controllers: Controllers,
    stop: Stop,
) -> Result<()> {
    let mut app = App { show, options, sender, controllers: Some(controllers), stop, playing: None, outcome: Ok(()) };
    let ran = event_loop()?.run_app(&mut app).context("the display was lost");
    app.finish();
    app.outcome.and(ran)
}

struct App {
    show: Show,
    options: RunOptions,
    sender: Sender<Timed>,
    /// Until the performance takes it.
    controllers: Option<Controllers>,
    stop: Stop,
    playing: Option<Playing>,
    outcome: Result<()>,
}

struct Playing {
    windows: Vec<Placement>,
    canvas: Size,
    running: Running,
    looked: Instant,
    modifiers: ModifiersState,
    cursor: PhysicalPosition<f64>,
    button_down: bool,
}

impl App {
    fn start(&self, events: &ActiveEventLoop, controllers: Controllers) -> Result<Playing> {
        platform::watch_monitors(events);
        let windows = &self.show.config.windows;
        let monitors = windows
            .iter()
            .map(|window| monitors::find(events, window.monitor.as_deref()))
            .collect::<Result<Vec<_>>>()?;
        let usual = if windows[0].fullscreen {
            windows[0].projection.canvas_for(size_of(monitors[0].as_ref()))
        } else {
            Size::HD
        };
        let canvas = self.show.config.size.unwrap_or(usual);
        let panes = windows
            .iter()
            .zip(&monitors)
            .zip(1..)
            .map(|((window, monitor), number)| self.pane(events, window, monitor.as_ref(), canvas, number));
        let panes = panes.collect::<Result<Vec<_>>>()?;

        let screens = Screens::new(events.owned_display_handle(), &panes, !platform::is_wayland(events));
        let listed = monitors::list(events).unwrap_or_default();
        let windows = (panes.into_iter().zip(&monitors).zip(&self.show.config.windows))
            .map(|((pane, monitor), wanted)| Placement::new(pane, monitor.as_ref(), wanted.fullscreen, &listed))
            .collect();
        let performance = Performance::new(self.show.clone(), &self.options, Some(screens), controllers, canvas)?;
        log::info!("{}", keys::HELP);
        let running = Running::start(performance, &self.stop);
        let (modifiers, cursor, button_down) = Default::default();
        Ok(Playing { windows, canvas, running, looked: Instant::now(), modifiers, cursor, button_down })
    }

    /// Ends the show, and waits for its files to be closed.
    fn finish(&mut self) {
        self.stop.ask();
        // The windows outlive the performance: on macOS, another thread that closed one would wait for this thread.
        if let Some(Playing { running, windows: _windows, .. }) = self.playing.take() {
            self.outcome = running.finish();
        }
    }

    fn pane(
        &self,
        events: &ActiveEventLoop,
        wanted: &config::Window,
        monitor: Option<&MonitorHandle>,
        canvas: Size,
        number: usize,
    ) -> Result<Pane> {
        let fitted = wanted.projection.shown(canvas).within(size_of(monitor));
        let number = if number > 1 { format!(" ({number})") } else { String::new() };
        let mut attributes = Window::default_attributes()
            .with_title(format!("Afterimage: {}{number}", self.show.setlist().name))
            .with_inner_size(PhysicalSize::new(fitted.width, fitted.height))
            .with_fullscreen(wanted.fullscreen.then(|| Fullscreen::Borderless(monitor.cloned())));
        if let Some(monitor) = monitor.filter(|_| wanted.monitor.is_some()) {
            attributes = attributes.with_position(monitor.position());
        }
        let window = events.create_window(attributes).context("cannot open a window")?;
        window.set_cursor_visible(!wanted.fullscreen);
        Ok(Pane::new(window, wanted.projection, self.show.status.clone()))
    }
}

impl Playing {
    fn follow_monitors(&mut self, events: &ActiveEventLoop, status: &Status) {
        if self.looked.elapsed() < MONITOR_POLL {
            return;
        }
        self.looked = Instant::now();
        let Some(monitors) = monitors::list(events) else { return };
        self.windows.iter_mut().for_each(|window| window.update(&monitors));
        let gone = self.windows.iter().filter_map(Placement::missing_monitor);
        status.replace_all(
            Topic::Monitor,
            gone.map(|name| {
                (name.into(), format!("the monitor `{name}` is gone; the picture returns to it when it is back"))
            }),
        );
    }

    fn handle(&mut self, pane: &Pane, event: WindowEvent) -> Option<Action> {
        match event {
            WindowEvent::CloseRequested => return Some(Action::Quit),
            WindowEvent::Resized(size) => pane.state().size = Size::new(size.width, size.height),
            WindowEvent::Occluded(is_hidden) => pane.state().is_hidden = is_hidden,
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            // Keys that are down when the window gains focus were meant for another.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. }
                if event.state.is_pressed() && !event.repeat =>
            {
                return keys::action(&event.logical_key, event.physical_key, self.modifiers);
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.cursor = position;
                return self.pointer(pane).filter(|_| self.button_down);
            }
            WindowEvent::MouseInput { button: MouseButton::Left, state, .. } => {
                self.button_down = state.is_pressed();
                return self.pointer(pane);
            }
            _ => {}
        }
        None
    }

    fn pointer(&self, pane: &Pane) -> Option<Action> {
        let PaneState { size, projection, .. } = *pane.state();
        let place = [self.cursor.x / f64::from(size.width), self.cursor.y / f64::from(size.height)];
        let [across, down] = projection.to_canvas(size, self.canvas, place);
        let (x, y) = ((across - 0.5) * self.canvas.aspect(), 0.5 - down);
        (x + y).is_finite().then_some(Action::Send(Command::Pointer { x, y, down: self.button_down }))
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some(controllers) = self.controllers.take() {
            self.outcome = self.start(events, controllers).map(|playing| self.playing = Some(playing));
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let Some(playing) = &mut self.playing else { return };
        let Some(place) = playing.windows.iter().position(|window| window.pane.window.id() == id) else { return };
        match playing.handle(&playing.windows[place].pane.clone(), event) {
            // Waiting for ever on a full queue would leave no way to quit.
            Some(Action::Send(command)) => drop(self.sender.send_timeout((Instant::now(), command), LAST_FRAME)),
            Some(Action::ToggleFullscreen) => {
                playing.windows[place].toggle_fullscreen(&monitors::list(events).unwrap_or_default())
            }
            Some(Action::Quit) => self.stop.ask(),
            None => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let has_ended = self.playing.as_ref().is_some_and(|playing| playing.running.thread.is_finished());
        if self.stop.is_asked() || self.outcome.is_err() || has_ended {
            events.exit();
        }
        if let Some(playing) = &mut self.playing {
            playing.windows.iter().for_each(|window| window.pane.fill_orders());
            playing.follow_monitors(events, &self.show.status);
        }
        events.set_control_flow(ControlFlow::wait_duration(STOP_POLL));
    }

    /// After Cmd+Q, the Dock's Quit or a logout, macOS ends the process from here, and `run_app` never returns.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.finish();
    }
}
pub mod monitor_tracker;
pub mod monitors;
pub mod placement;
