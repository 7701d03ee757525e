//! OSC over UDP.

mod backlog;
mod listen;
mod packet;
mod send;

pub use listen::listen;
pub use packet::decode;
pub use send::{Report, send};
