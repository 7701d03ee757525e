//! An outgoing stream's thread, which opens its sink again after each failure.

use std::time::Duration;

use anyhow::Result;

use super::{VideoSink, queue::SinkSender};
use afterimage_core::status::{Status, Topic};

/// A longer queue would only add latency.
const QUEUED_FRAMES: usize = 4;
/// A longer pause, such as the wait for a receiver, is cut out of the stream's timestamps.
const MAX_GAP_SECONDS: f64 = 0.5;
const RETRY_INTERVAL: Duration = Duration::from_secs(1);

/// Where an outgoing stream goes, and how to open a sink for it.
pub struct Destination {
    /// How messages name the stream. It holds no secrets.
    pub name: String,
    /// Whether the stream has an audio track.
    pub has_sound: bool,
    /// Runs on the stream's thread, and may block.
    pub(super) open_sink: Box<dyn Fn() -> Result<Box<dyn VideoSink>> + Send>,
}

impl Destination {
    /// Starts the stream's thread, which runs until the sender is dropped. It reports each failure to `status`, and
    /// retries after a second.
    pub fn start(self, fps: f64, status: Status) -> SinkSender {
        let (sender, _) = SinkSender::spawn(fps, QUEUED_FRAMES, move |receiver| {
            log::info!("Video: sending {}", self.name);
            let topic = Topic::Stream(self.name);
            // An encoder accepts its first frames before it has connected, so the fault stays for the first second.
            let on_frame = |seconds: f64| {
                if (1.0..1.5).contains(&seconds) {
                    status.clear(topic.clone());
                }
            };
            let send = |mut sink: Box<dyn VideoSink>| receiver.write_to(&mut *sink, MAX_GAP_SECONDS, on_frame);
            while let Err(error) = (self.open_sink)().and_then(send) {
                status.error(topic.clone(), format!("{error:#}. It is tried again."));
                if !receiver.discard_for(RETRY_INTERVAL) {
                    return;
                }
            }
        });
        sender
    }
}
