//! Translates foreign shaders in child processes: to naga modules with a cache on disk, and a preset's to its `Program`.

mod cache;
mod glslang;
mod worker;

use afterimage_core::{
    diagnostic::Diagnostic,
    import::ForeignProgram,
    visualiser::{PresetText, Program},
};
use anyhow::{Context, Result};
use worker::Request;
pub use worker::{WORKER_COMMAND, serve};

/// Returns the vertex and the fragment shader. Blocks, for at most the worker's timeout.
pub(crate) fn compile(program: &ForeignProgram) -> Result<[naga::Module; 2]> {
    let translate = || {
        let translation = worker::translate(&Request::Program(program.clone()))
            .inspect(|translation| cache::write(program, translation));
        translation.with_context(|| format!("{}:1", program.path().display()))
    };
    let [vertex, fragment] = cache::read(program).map_or_else(translate, Ok)??;
    Ok([glslang::module(&vertex)?, glslang::module(&fragment)?])
}

/// Blocks, for at most the worker's timeout.
pub(crate) fn compile_preset(text: &PresetText) -> Result<Program> {
    let translation = worker::translate::<Result<Program, Diagnostic>>(&Request::Preset(text.clone()));
    Ok(translation.with_context(|| format!("{}:1", text.path.display()))??)
}
