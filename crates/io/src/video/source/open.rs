//! Chooses the kind of source for a setlist's [`VideoLocation`].

use super::{VideoSource, feed::Feed};
use afterimage_core::{asset::VideoLocation, config::Config, status::Status};

/// Starts opening `video` in the background, and returns at once. Failures are reported to `status`.
pub fn open_source(video: &VideoLocation, config: &Config, status: &Status) -> Box<dyn VideoSource> {
    Box::new(Feed::open(video, config.camera(video).cloned(), status.clone()))
}
