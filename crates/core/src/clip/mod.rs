//! Clips: the files of a bank, and where a stage stands in the one that it plays.

mod file;
mod folder;
mod playhead;

pub use file::{Clip, ClipKind, SEQUENCE_FPS, has_extension, is_still, is_video};
pub(crate) use folder::{Contents, clip_names, clips_at};
pub(crate) use playhead::Transport;
pub use playhead::{Play, Playhead};
