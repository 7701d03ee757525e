//! Ableton Link. Nothing goes on the network until the tempo follows it.

use rusty_link::{AblLink, SessionState};

use afterimage_core::time::{BEATS_PER_BAR, Grid};

pub struct Link {
    link: AblLink,
    state: SessionState,
    peers: u64,
}

impl Link {
    /// `bpm` holds until a session that is under way says otherwise.
    pub fn join(bpm: f64) -> Self {
        let link = AblLink::new(bpm);
        link.enable(true);
        log::info!("Link: looking for peers");
        Self { link, state: SessionState::new(), peers: 0 }
    }

    /// Where the session stands now, which is the grid's time 0.
    pub fn grid(&mut self) -> Grid {
        if self.peers != self.link.num_peers() {
            self.peers = self.link.num_peers();
            log::info!("Link: peers: {}", self.peers);
        }
        self.link.capture_audio_session_state(&mut self.state);
        Grid {
            seconds: 0.0,
            beat: self.state.beat_at_time(self.link.clock_micros(), BEATS_PER_BAR),
            bpm: self.state.tempo(),
        }
    }

    pub fn propose(&mut self, bpm: f64) {
        self.link.capture_audio_session_state(&mut self.state);
        self.state.set_tempo(bpm, self.link.clock_micros());
        self.link.commit_audio_session_state(&self.state);
    }
}
