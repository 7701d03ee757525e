//! Translates foreign shaders to naga modules, in child processes and with a cache on disk.

mod cache;
mod glslang;
mod worker;

use afterimage_core::import::ForeignProgram;
use anyhow::{Context, Result};
pub use worker::{WORKER_COMMAND, serve};

/// Returns the vertex and the fragment shader. Blocks, for at most the worker's timeout.
pub(crate) fn compile(program: &ForeignProgram) -> Result<[naga::Module; 2]> {
    let translate = || {
        let translation = worker::translate(program).inspect(|translation| cache::write(program, translation));
        translation.with_context(|| format!("{}:1", program.path().display()))
    };
    let [vertex, fragment] = cache::read(program).map_or_else(translate, Ok)??;
    Ok([glslang::module(&vertex)?, glslang::module(&fragment)?])
}
