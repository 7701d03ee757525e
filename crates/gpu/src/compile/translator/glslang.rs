//! The GLSL compiler that importers use: glslang, with naga as a check.

use std::error::Error;

use ::glslang::{
    Compiler, CompilerOptions, Shader, ShaderInput, ShaderMessage, ShaderSource, ShaderStage, error::GlslangError,
};
use anyhow::{Result, anyhow};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use afterimage_core::{
    diagnostic::Diagnostic,
    import::glsl::{GlslCompiler, Spirv},
    shader_size::SizeLimit,
};

/// The result of translating a file. An error is one in the file, and is cached too.
pub type Translation = Result<Spirv, Diagnostic>;

pub struct Glslang;

impl GlslCompiler for Glslang {
    fn preprocess(&self, code: &str) -> Result<String, Diagnostic> {
        // The bindings return the preprocessor's output only after a parse. The stray bracket ends that parse at once.
        let glsl = format!("#version 450\n)\n#line 1\n{code}");
        let shader = parse(&glsl, ShaderStage::Fragment, ShaderMessage::ONLY_PREPROCESSOR);
        let code = shader.map_err(first_error)?.get_preprocessed_code();
        Ok(code.split_once("#line 1\n").map_or("", |(_, code)| code).into())
    }

    fn compile(&self, glsl: &str, is_fragment: bool) -> Result<Vec<u32>, Diagnostic> {
        let stage = if is_fragment { ShaderStage::Fragment } else { ShaderStage::Vertex };
        let shader = parse(glsl, stage, ShaderMessage::SUPPRESS_WARNINGS);
        let words = shader.and_then(|shader| shader.compile()).map_err(first_error)?;
        let cause = match std::panic::catch_unwind(|| validate(&words)) {
            Ok(Ok(())) => return Ok(words),
            Ok(Err(error)) => format!("{error:#}"),
            Err(panic) => {
                let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                format!("the compiler panicked: {}", message.unwrap_or_default())
            }
        };
        Err(Diagnostic::new(format!("this is GLSL that wgpu cannot run ({cause})")))
    }
}

fn parse(glsl: &str, stage: ShaderStage, messages: ShaderMessage) -> Result<Shader<'static>, GlslangError> {
    let compiler = Compiler::acquire().ok_or(GlslangError::NoLanguageTarget)?;
    let (source, options) = (ShaderSource::from(glsl), CompilerOptions { messages, ..Default::default() });
    compiler.create_shader(ShaderInput::new(&source, stage, &options, None::<&[(&str, Option<&str>)]>, None)?)
}

pub fn module(words: &[u32]) -> Result<naga::Module> {
    Ok(naga::front::spv::Frontend::new(words.iter().copied(), &Default::default()).parse()?)
}

/// Takes the module as far as wgpu will, so that a panic on the way happens in the worker.
fn validate(words: &[u32]) -> Result<()> {
    let module = module(words)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).map_err(|error| {
        let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |&cause| cause.source());
        anyhow!(causes.map(ToString::to_string).collect::<Vec<_>>().join(": "))
    })?;
    SizeLimit::EFFECT.check(&module).map_err(anyhow::Error::msg)?;
    let (module, info) = naga::back::pipeline_constants::process_overrides(&module, &info, None, &Default::default())?;
    naga::back::spv::write_vec(&module, &info, &Default::default(), None)?;
    Ok(())
}

/// The first of glslang's errors, which it writes like `ERROR: 0:12: 'x' : undeclared identifier`.
fn first_error(error: GlslangError) -> Diagnostic {
    let log = match error {
        GlslangError::ParseError(log) | GlslangError::LinkError(log) => log.log,
        other => other.to_string(),
    };
    let first = log.lines().find_map(|line| line.strip_prefix("ERROR: ")).unwrap_or(&log);
    let located = first.strip_prefix("0:").and_then(|rest| rest.split_once(": "));
    let (line, cause) = located.and_then(|(line, cause)| Some((line.parse().ok()?, cause))).unwrap_or((1, first));
    Diagnostic::new(cause.trim_start_matches("'' :").split_whitespace().collect::<Vec<_>>().join(" ")).at_line(line)
}
