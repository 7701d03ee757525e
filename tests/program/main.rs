//! The built program, used from outside: with real files, a real X server, sockets, sound and MIDI.
//! Those servers are Linux's.
#![cfg(target_os = "linux")]

mod check;
mod commands;
mod controllers;
mod faults;
mod files;
mod formats;
mod install;
mod isf;
mod live;
mod manual;
mod monitors;
mod osc;
mod outputs;
mod recovery;
mod reload;
mod replay;
mod sound;
mod structure;
mod studio;
mod unplugging;
mod video;
mod work;
