//! Keeps a window on its monitor, and tells the performance that monitor's refresh rate.

use winit::{monitor::MonitorHandle, window::Fullscreen};

use super::monitor_tracker::{Monitor, Seat};
use crate::live::display::surfaces::{Pane, USUAL_REFRESH_RATE};

type Monitors = [Monitor<MonitorHandle>];

pub struct Placement {
    pub pane: Pane,
    /// `None` if the system lists no monitor.
    seat: Option<Seat<MonitorHandle>>,
    was_fullscreen: bool,
}

/// A handle that was kept may describe its monitor as it once was.
fn listed<'a>(handle: Option<&MonitorHandle>, monitors: &'a Monitors) -> Option<&'a Monitor<MonitorHandle>> {
    monitors.iter().find(|monitor| Some(&monitor.handle) == handle)
}

fn refresh_rate(monitor: &Monitor<MonitorHandle>) -> f64 {
    let millihertz = monitor.handle.refresh_rate_millihertz().filter(|rate| *rate >= 10_000);
    millihertz.map_or(USUAL_REFRESH_RATE, |millihertz| f64::from(millihertz) / 1000.0)
}

impl Placement {
    /// For a window that has just been opened on `monitor`.
    pub fn new(pane: Pane, monitor: Option<&MonitorHandle>, is_fullscreen: bool, monitors: &Monitors) -> Self {
        let monitor = listed(monitor, monitors);
        pane.state().refresh_rate = monitor.map_or(USUAL_REFRESH_RATE, refresh_rate);
        Self { pane, seat: monitor.map(|monitor| Seat::on(monitor, monitors)), was_fullscreen: is_fullscreen }
    }

    /// The name of its monitor, while that is unplugged.
    pub fn missing_monitor(&self) -> Option<&str> {
        self.seat.as_ref().filter(|seat| seat.is_away()).map(Seat::name)
    }

    pub fn toggle_fullscreen(&mut self, monitors: &Monitors) {
        let window = &self.pane.window;
        let (enters, current) = (window.fullscreen().is_none(), window.current_monitor());
        if let Some(monitor) = listed(current.as_ref(), monitors).filter(|_| enters) {
            self.seat = Some(Seat::on(monitor, monitors));
        }
        self.was_fullscreen = enters;
        window.set_fullscreen(enters.then_some(Fullscreen::Borderless(current)));
        window.set_cursor_visible(!enters);
    }

    /// Follows what has happened to the window and the monitors since the last call.
    pub fn update(&mut self, monitors: &Monitors) {
        let window = &self.pane.window;
        let (is_fullscreen, current) =
            (window.fullscreen().is_some(), listed(window.current_monitor().as_ref(), monitors));
        let was_fullscreen = std::mem::replace(&mut self.was_fullscreen, is_fullscreen);
        let moved = self.seat.as_mut().and_then(|seat| seat.follow(monitors));
        if is_fullscreen && was_fullscreen {
            if let Some(Monitor { handle, name, .. }) = moved {
                log::info!("The picture returns to the monitor `{name}`");
                // Asking again for the fullscreen that a window believes it has does nothing.
                window.set_fullscreen(None);
                window.set_outer_position(handle.position());
                window.set_fullscreen(Some(Fullscreen::Borderless(Some(handle.clone()))));
            }
        } else if let Some(current) = current.filter(|_| is_fullscreen || self.missing_monitor().is_none()) {
            // The performer has dragged it there, or has filled that monitor through the desktop's own button.
            self.seat = Some(Seat::on(current, monitors));
        }
        if let Some((monitor, rate)) = current.map(|monitor| (monitor, refresh_rate(monitor)))
            && (std::mem::replace(&mut self.pane.state().refresh_rate, rate) - rate).abs() > 0.5
        {
            log::info!("The monitor `{}` runs at {rate:.0} Hz", monitor.name);
        }
    }
}
