//! Compiles GLSL to naga modules, in child processes and with a cache.

mod cache;
mod translate;
mod worker;

use afterimage_core::import::isf::glsl::{Job, Source, interface, rewrite, tokens};
use anyhow::{Error, Result};
pub use worker::{VERB, serve};

/// The vertex and the fragment shader. Both draw upside down, so that the first row of a target is its bottom, as in OpenGL.
pub fn compile(job: &Job) -> Result<[naga::Module; 2]> {
    let outcome = match cache::read(job) {
        Some(outcome) => outcome,
        None => {
            let outcome =
                worker::ask(job).map_err(|error| error.context(format!("{}:1", job.fragment.path.display())))?;
            cache::write(job, &outcome);
            outcome
        }
    };
    let [vertex, fragment] = outcome.map_err(Error::msg)?;
    Ok([translate::module(&vertex)?, translate::module(&fragment)?])
}
