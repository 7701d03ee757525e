//! End-to-end tests of the built program, with real files, sockets, and X, audio and MIDI servers.
//! They run only on Linux, which has those servers.
#![cfg(target_os = "linux")]

mod audio;
mod banks;
mod check;
mod clips;
mod commands;
mod cues;
mod dmx;
mod editing;
mod faults;
mod formats;
mod harness;
mod images;
mod imports;
mod install;
mod isf;
mod leds;
mod live;
mod manual;
mod master_bus;
mod midi;
mod monitors;
mod ndi;
mod osc;
mod pipewire;
mod presets;
mod previews;
mod projection;
mod recovery;
mod reload;
mod replay;
mod saving;
mod schedule;
mod structure;
mod unplugging;
mod user_files;
mod video_input;
mod video_output;
mod wayland;
