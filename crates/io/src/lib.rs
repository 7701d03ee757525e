//! The outside world: one protocol or file format in each module.

pub mod audio;
pub mod events;
pub mod http;
pub mod learned;
#[cfg(feature = "link")]
pub mod link;
pub mod midi;
pub mod osc;
pub mod output;
pub mod pictures;
pub mod platform;
#[cfg(test)]
mod properties;
pub mod setlist_file;
pub mod state;
pub mod storing;
pub mod trace;
pub mod video;
pub mod watch;
