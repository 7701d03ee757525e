//! The built program, used from outside: with real files, a real X server, sockets, sound and MIDI.
//! Those servers are Linux's.
#![cfg(target_os = "linux")]

mod audio;
mod check;
mod commands;
mod faults;
mod formats;
mod harness;
mod install;
mod isf;
mod live;
mod manual;
mod midi;
mod monitors;
mod osc;
mod recovery;
mod reload;
mod replay;
mod saving;
mod structure;
mod unplugging;
mod user_files;
mod video_input;
mod video_output;

// structure.rs still uses this path.
mod studio {
    pub use crate::harness::words;
}
