//! Tests of the engine, the history, the file worker and the state file together.

mod building;
mod process;
mod properties;
