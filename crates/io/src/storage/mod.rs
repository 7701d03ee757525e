//! The files that a show reads and writes while it plays. Every function here blocks on the disk.

pub mod atomic_write;
pub(crate) mod favourites;
pub mod learned_mappings;
pub mod setlist_file;
pub(crate) mod shader_file;
pub mod snapshot;
pub mod state;
pub mod watcher;
