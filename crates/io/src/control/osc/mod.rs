//! OSC input and feedback over UDP.

mod backlog;
mod listen;
mod packet;
mod send;

pub use listen::listen;
pub(crate) use packet::{decode, encode};
pub use send::{Feedback, start_sender};
