//! Connects to the display server, and lists and finds its monitors.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Context, Result, anyhow};
use winit::{
    application::ApplicationHandler,
    dpi::{PhysicalPosition, PhysicalSize},
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    monitor::MonitorHandle,
    window::WindowId,
};

use super::monitor_tracker::Monitor;
use afterimage_core::{size::Size, suggest::has_part};

/// winit lets a process create only one.
pub fn event_loop() -> Result<EventLoop<()>> {
    // winit's message is full of its own source paths, and it panics when a library is missing.
    let made = catch_unwind(EventLoop::new).ok().and_then(Result::ok);
    made.context("no display can be opened; start from a desktop or with `--headless`, or make pictures without one with `afterimage render`")
}

/// Runs one query in a short-lived event loop, without opening a window.
fn query_display<T>(query: impl Fn(&ActiveEventLoop) -> T) -> Result<T> {
    struct Query<F, T>(F, Option<T>);
    impl<T, F: Fn(&ActiveEventLoop) -> T> ApplicationHandler for Query<F, T> {
        fn resumed(&mut self, events: &ActiveEventLoop) {
            self.1 = Some(self.0(events));
            events.exit();
        }

        fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
    }
    let mut handler = Query(query, None);
    event_loop()?.run_app(&mut handler)?;
    handler.1.context("the display does not answer")
}

fn describe(monitor: &MonitorHandle) -> String {
    let PhysicalSize { width, height } = monitor.size();
    format!("{} ({width}x{height})", monitor.name().unwrap_or_default())
}

fn numbered_names(events: &ActiveEventLoop) -> Vec<String> {
    events.available_monitors().zip(1..).map(|(monitor, number)| format!("{number}: {}", describe(&monitor))).collect()
}

/// A line for each monitor, with its number and size.
pub fn monitor_names() -> Result<Vec<String>> {
    query_display(numbered_names)
}

/// Describes the monitor that [`find`] returns for each wanted name.
pub fn find_monitors<'a>(wanted: impl Iterator<Item = Option<&'a str>> + Clone) -> Vec<Result<String>> {
    let one = |events: &ActiveEventLoop, wanted| Ok(describe(&find(events, wanted)?.context("there is none")?));
    query_display(|events| wanted.clone().map(|wanted| one(events, wanted)).collect())
        .unwrap_or_else(|error| vec![Err(error)])
}

/// The monitor whose number, counted from 1, is `wanted`, or whose name contains it. Without `wanted`, the primary
/// monitor, or on Wayland, which has none, the first.
pub fn find(events: &ActiveEventLoop, wanted: Option<&str>) -> Result<Option<MonitorHandle>> {
    let mut monitors = events.available_monitors();
    let Some(wanted) = wanted else { return Ok(events.primary_monitor().or_else(|| monitors.next())) };
    let found = match wanted.parse::<usize>() {
        Ok(number) => number.checked_sub(1).and_then(|index| monitors.nth(index)),
        Err(_) => monitors.find(|monitor| monitor.name().is_some_and(|name| has_part(&name, wanted))),
    };
    let missing =
        || anyhow!("there is no monitor `{wanted}`; plug it in, or choose from {}", numbered_names(events).join(", "));
    found.map(Some).ok_or_else(missing)
}

/// Full HD if the size is unknown.
pub fn size_of(monitor: Option<&MonitorHandle>) -> Size {
    let size = monitor.map(MonitorHandle::size).filter(|size| size.width > 0 && size.height > 0);
    size.map_or(Size::FULL_HD, |size| Size::new(size.width, size.height))
}

/// `None` if winit panics, as it does on Windows and macOS for a monitor that is unplugged during the call.
pub fn list(events: &ActiveEventLoop) -> Option<Vec<Monitor<MonitorHandle>>> {
    let describe = |handle: MonitorHandle| {
        let (PhysicalPosition { x, y }, PhysicalSize { width, height }) = (handle.position(), handle.size());
        let bounds = [x.into(), y.into(), width.into(), height.into()];
        Monitor { name: handle.name().unwrap_or_default(), bounds, handle }
    };
    catch_unwind(AssertUnwindSafe(|| events.available_monitors().map(describe).collect())).ok()
}
