//! Translates the GLSL of an ISF file to SPIR-V: preprocesses it, rewrites it for Vulkan, and compiles it.

mod interface;
mod program;
mod rewrite;
mod tokens;

pub use program::{Global, IsfProgram, Source};
use tokens::Tokens;

use crate::{
    diagnostic::Diagnostic,
    import::glsl::{GlslCompiler, Spirv},
};

const DEFAULT_VERTEX_SHADER: &str = "void main() { isf_vertShaderInit(); }";
/// Part of glslang's error for a function with the name and the arguments of a built-in one.
const REDEFINED: &str = "must have the same";

pub fn translate(program: &IsfProgram, compiler: &dyn GlslCompiler) -> Result<Spirv, Diagnostic> {
    let default = Source { path: program.fragment.path.clone(), text: DEFAULT_VERTEX_SHADER.into() };
    let sources = [program.vertex.as_ref().unwrap_or(&default), &program.fragment];
    let mut codes = [preprocess(sources[0], compiler)?, preprocess(sources[1], compiler)?];
    // Only the compiler knows which functions redefine a built-in one, and which merely overload it. So each one that it
    // refuses is renamed, and the code is compiled again.
    loop {
        let [vertex, fragment] = codes.clone().map(|tokens| rewrite::for_vulkan(tokens, program));
        let glsl = interface::link(program, vertex, fragment).map_err(|error| locate(error, sources[0]))?;
        let compile = |shader: usize| compiler.compile(&glsl[shader], shader == 1).map_err(|error| (shader, error));
        let (shader, error) = match compile(1).and_then(|fragment| Ok([compile(0)?, fragment])) {
            Ok(spirv) => return Ok(spirv),
            Err(failure) => failure,
        };
        if !(error.cause.contains(REDEFINED) && rewrite::rename_function(&mut codes[shader], line_of(&error))) {
            return Err(locate(error, sources[shader]));
        }
    }
}

fn preprocess(source: &Source, compiler: &dyn GlslCompiler) -> Result<Tokens, Diagnostic> {
    let is_host_directive = |line: &str| {
        let directive = line.trim_start().strip_prefix('#').unwrap_or_default().trim_start();
        ["version", "extension", "line", "pragma"].iter().any(|name| directive.starts_with(name))
    };
    let line = |line: &str| match line {
        _ if is_host_directive(line) && !line.contains("*/") => "\n".into(),
        // The GLSL that these files were written for does not continue a comment after a backslash.
        _ if line.contains("//") => format!("{line} \n"),
        _ => format!("{line}\n"),
    };
    let text: String = source.text.replace('\0', " ").lines().map(line).collect();
    Ok(Tokens::of(&compiler.preprocess(&text).map_err(|error| locate(error, source))?))
}

fn line_of(error: &Diagnostic) -> usize {
    error.position.map_or(1, |position| position.line)
}

/// Puts an error in the user's file, with the user's own names.
fn locate(error: Diagnostic, source: &Source) -> Diagnostic {
    let line = line_of(&error).min(source.text.lines().count()).max(1);
    let cause = error.cause.replace(rewrite::RENAMED, "");
    Diagnostic { cause, ..error }.in_file(source.path.display()).at_line(line)
}
