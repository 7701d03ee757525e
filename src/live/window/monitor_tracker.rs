//! Tracks the monitor that a window belongs on, while monitors are plugged in and unplugged.

/// `Handle` is the system's. On macOS a monitor is named after its model, so only the handle tells two of one model
/// apart. On other systems the name belongs to the connector, and the handle may change each time it is plugged in.
#[derive(Clone)]
pub struct Monitor<Handle> {
    pub handle: Handle,
    pub name: String,
    /// Left, top, width and height on the desktop, in pixels.
    pub bounds: [i64; 4],
}

pub struct MonitorTracker<Handle> {
    /// As it was last seen.
    monitor: Monitor<Handle>,
    is_unplugged: bool,
    /// The other monitors with the same name that were plugged in at that time.
    namesakes: Vec<Handle>,
}

impl<Handle: Clone + PartialEq> MonitorTracker<Handle> {
    /// Tracks `monitor`, which is one of all the current `monitors`.
    pub fn new(monitor: &Monitor<Handle>, monitors: &[Monitor<Handle>]) -> Self {
        let namesakes = monitors.iter().filter(|other| other.name == monitor.name && other.handle != monitor.handle);
        let namesakes = namesakes.map(|namesake| namesake.handle.clone()).collect();
        Self { monitor: monitor.clone(), is_unplugged: false, namesakes }
    }

    /// The monitor's name, while it is unplugged.
    pub fn missing_monitor(&self) -> Option<&str> {
        self.is_unplugged.then_some(&self.monitor.name)
    }

    /// Finds the tracked monitor among the current `monitors`. Returns it if it has come back or has moved on the
    /// desktop.
    pub fn follow<'a>(&mut self, monitors: &'a [Monitor<Handle>]) -> Option<&'a Monitor<Handle>> {
        let alike =
            monitors.iter().filter(|other| other.name == self.monitor.name && !self.namesakes.contains(&other.handle));
        let Some(found) = alike.max_by_key(|other| other.handle == self.monitor.handle) else {
            self.is_unplugged = true;
            return None;
        };
        let before = std::mem::replace(self, Self::new(found, monitors));
        (before.is_unplugged || before.monitor.bounds != found.bounds).then_some(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn monitor(handle: u32, name: &str, left: i64) -> Monitor<u32> {
        Monitor { handle, name: name.into(), bounds: [left, 0, 1920, 1080] }
    }

    fn follow(tracker: &mut MonitorTracker<u32>, monitors: &[&Monitor<u32>]) -> Option<u32> {
        tracker.follow(&monitors.iter().copied().cloned().collect::<Vec<_>>()).map(|monitor| monitor.handle)
    }

    #[test]
    fn the_picture_returns_to_a_projector_that_was_unplugged_whatever_its_handle_is_now() {
        let (laptop, projector) = (monitor(1, "eDP-1", 0), monitor(2, "HDMI-1", 1920));
        let mut tracker = MonitorTracker::new(&projector, &[laptop.clone(), projector.clone()]);
        assert_eq!(follow(&mut tracker, &[&laptop, &projector]), None);
        let (other, back) = (monitor(2, "DP-1", 1920), monitor(3, "HDMI-1", 3840));
        assert!(follow(&mut tracker, &[&laptop, &other]).is_none() && tracker.is_unplugged);
        assert_eq!([(); 2].map(|()| follow(&mut tracker, &[&laptop, &other, &back])), [Some(3), None]);
        assert_eq!(follow(&mut tracker, &[&monitor(3, "HDMI-1", 0)]), Some(3));
    }

    #[test]
    fn a_monitor_of_the_same_model_is_not_taken_for_the_projector_even_in_its_position() {
        let (own, namesake) = (monitor(1, "Monitor #41", 1920), monitor(2, "Monitor #41", 3840));
        let mut tracker = MonitorTracker::new(&own, &[own.clone(), namesake]);
        let moved_up = monitor(2, "Monitor #41", 1920);
        assert!(follow(&mut tracker, &[&moved_up]).is_none() && tracker.is_unplugged);
        assert_eq!(follow(&mut tracker, &[&monitor(1, "Monitor #41", 3840), &moved_up]), Some(1));
    }
}
