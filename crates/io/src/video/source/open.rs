//! Chooses the kind of source for a setlist's [`VideoLocation`].

use std::path::Path;

use super::{VideoSource, clip::Clip, feed::Feed};
use afterimage_core::{asset::VideoLocation, config::Config, status::Status};

/// Starts opening `video` in the background, and returns at once. Failures are reported to `status`.
pub fn open_source(video: &VideoLocation, config: &Config, status: &Status) -> Box<dyn VideoSource> {
    match video {
        VideoLocation::Clip(path) => Box::new(Clip::open(path.clone(), status.clone())),
        VideoLocation::Camera(_) | VideoLocation::Stream(_) => {
            Box::new(Feed::open(video, config.camera(video).cloned(), status.clone()))
        }
    }
}

/// The file that `video` plays, or `None` if it is live.
pub fn clip_path(video: &VideoLocation) -> Option<&Path> {
    if let VideoLocation::Clip(path) = video { Some(path) } else { None }
}

/// Whether `video` runs on its own clock, as a camera does, and does not follow a stage's playhead.
pub fn is_live(video: &VideoLocation) -> bool {
    clip_path(video).is_none()
}
