//! Tracks the monitor that a window belongs on, while monitors come and go.

/// `Handle` is the system's. On macOS only that tells twins apart, since their name is their model's number. On other
/// systems the name belongs to the socket, and the handle may change with each plugging.
#[derive(Clone)]
pub struct Monitor<Handle> {
    pub handle: Handle,
    pub name: String,
    /// Its left, top, width and height on the desktop.
    pub place: [i64; 4],
}

pub struct Seat<Handle> {
    /// As it was last seen.
    monitor: Monitor<Handle>,
    is_away: bool,
    /// The other monitors of the same name that were there with it.
    twins: Vec<Handle>,
}

impl<Handle: Clone + PartialEq> Seat<Handle> {
    /// `monitors` are all that there are.
    pub fn on(monitor: &Monitor<Handle>, monitors: &[Monitor<Handle>]) -> Self {
        let twins = monitors.iter().filter(|other| other.name == monitor.name && other.handle != monitor.handle);
        Self { monitor: monitor.clone(), is_away: false, twins: twins.map(|twin| twin.handle.clone()).collect() }
    }

    pub fn name(&self) -> &str {
        &self.monitor.name
    }

    pub fn is_away(&self) -> bool {
        self.is_away
    }

    /// The one of the `monitors` that the window is to move to, if it has come back or has been moved.
    pub fn follow<'a>(&mut self, monitors: &'a [Monitor<Handle>]) -> Option<&'a Monitor<Handle>> {
        let alike = monitors.iter().filter(|other| other.name == self.name() && !self.twins.contains(&other.handle));
        let Some(found) = alike.max_by_key(|other| other.handle == self.monitor.handle) else {
            self.is_away = true;
            return None;
        };
        let before = std::mem::replace(self, Self::on(found, monitors));
        (before.is_away || before.monitor.place != found.place).then_some(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn monitor(handle: u32, name: &str, left: i64) -> Monitor<u32> {
        Monitor { handle, name: name.into(), place: [left, 0, 1920, 1080] }
    }

    fn follow(seat: &mut Seat<u32>, monitors: &[&Monitor<u32>]) -> Option<u32> {
        seat.follow(&monitors.iter().copied().cloned().collect::<Vec<_>>()).map(|monitor| monitor.handle)
    }

    #[test]
    fn the_picture_returns_to_a_projector_that_was_unplugged_whatever_its_handle_is_now() {
        let (laptop, projector) = (monitor(1, "eDP-1", 0), monitor(2, "HDMI-1", 1920));
        let mut seat = Seat::on(&projector, &[laptop.clone(), projector.clone()]);
        assert_eq!(follow(&mut seat, &[&laptop, &projector]), None);
        let (other, back) = (monitor(2, "DP-1", 1920), monitor(3, "HDMI-1", 3840));
        assert!(follow(&mut seat, &[&laptop, &other]).is_none() && seat.is_away());
        assert_eq!([(); 2].map(|()| follow(&mut seat, &[&laptop, &other, &back])), [Some(3), None]);
        assert_eq!(follow(&mut seat, &[&monitor(3, "HDMI-1", 0)]), Some(3));
    }

    #[test]
    fn a_twin_is_not_taken_for_the_projector_even_in_its_place() {
        let (own, twin) = (monitor(1, "Monitor #41", 1920), monitor(2, "Monitor #41", 3840));
        let mut seat = Seat::on(&own, &[own.clone(), twin]);
        let moved_up = monitor(2, "Monitor #41", 1920);
        assert!(follow(&mut seat, &[&moved_up]).is_none() && seat.is_away());
        assert_eq!(follow(&mut seat, &[&monitor(1, "Monitor #41", 3840), &moved_up]), Some(1));
    }
}
