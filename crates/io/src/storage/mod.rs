//! The files that a show reads and writes while it plays.

pub mod atomic_write;
pub mod learned_mappings;
pub mod setlist_file;
pub mod state;
pub mod watcher;
