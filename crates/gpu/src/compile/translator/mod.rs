//! Translates foreign shaders to naga modules, in child processes and with a cache on disk.

mod cache;
mod glslang;
mod worker;

use afterimage_core::import::ForeignProgram;
use anyhow::{Context, Result};
pub use worker::{WORKER_COMMAND, serve};

/// Returns the vertex and the fragment shader. Blocks, for at most the worker's timeout.
pub(crate) fn compile(program: &ForeignProgram) -> Result<[naga::Module; 2]> {
    let translation = match cache::read(program) {
        Some(translation) => translation,
        None => {
            let translation = worker::translate(program).with_context(|| format!("{}:1", program.path().display()))?;
            cache::write(program, &translation);
            translation
        }
    };
    let [vertex, fragment] = translation?;
    Ok([glslang::module(&vertex)?, glslang::module(&fragment)?])
}
