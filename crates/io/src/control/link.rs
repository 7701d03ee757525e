//! Ableton Link. Nothing is sent on the network until [`Link::join`].

use rusty_link::{AblLink, SessionState};

use afterimage_core::time::{BEATS_PER_BAR, BeatGrid};

/// Membership of the local network's Link session. Dropping it leaves the session, and waits for Link's own thread.
pub struct Link {
    link: AblLink,
    state: SessionState,
    peers: u64,
}

impl Link {
    /// Starts looking for peers. The tempo is `bpm` unless a running session has another.
    pub fn join(bpm: f64) -> Self {
        let link = AblLink::new(bpm);
        link.enable(true);
        log::info!("Link: looking for peers");
        Self { link, state: SessionState::new(), peers: 0 }
    }

    /// The session's beat and tempo at this moment, which is the grid's time 0. It does not block.
    pub fn grid(&mut self) -> BeatGrid {
        if self.peers != self.link.num_peers() {
            self.peers = self.link.num_peers();
            log::info!("Link: peers: {}", self.peers);
        }
        self.link.capture_audio_session_state(&mut self.state);
        let beat = self.state.beat_at_time(self.link.clock_micros(), BEATS_PER_BAR);
        BeatGrid { seconds: 0.0, beat, bpm: self.state.tempo() }
    }

    /// Sets the session's tempo, in beats a minute, for all peers. It does not block.
    pub fn propose(&mut self, bpm: f64) {
        self.link.capture_audio_session_state(&mut self.state);
        self.state.set_tempo(bpm, self.link.clock_micros());
        self.link.commit_audio_session_state(&self.state);
    }
}
