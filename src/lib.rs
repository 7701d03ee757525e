//! Afterimage, a live video-feedback instrument.
//!
//! The program's commands, files and addresses are its interface; the README describes them.
//!
//! `cli` parses the `args`, and runs `live`, `offline` or `bench`. Each of those gives a `show` to a `player`, and
//! drives that through the `frame_loop`.

mod args;
mod bench;
mod cli;
mod clip_players;
mod frame_loop;
mod live;
mod live_sources;
mod offline;
mod player;
mod previews;
mod show;

pub use cli::main;
