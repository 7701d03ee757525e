//! Video sources: clips, cameras and incoming streams.

mod avfoundation;
pub(super) mod cameras;
pub(super) mod clip;
pub(super) mod decoder;
pub(super) mod feed;
pub(super) mod probe;

use std::time::Duration;

/// How long a source that has failed rests before it is opened again.
const RETRY: Duration = Duration::from_secs(1);
