//! Afterimage, a live video-feedback instrument.
//!
//! The program's commands, files and addresses are its interface; the README describes them.
//!
//! `cli` opens a `show`, and hands it to `live`, `offline` or `bench`. Each of those drives a `player` through the
//! `frame_loop`.

mod args;
mod bench;
mod cli;
mod frame_loop;
mod live;
mod offline;
mod player;
mod show;
mod video_sources;

pub use cli::main;
