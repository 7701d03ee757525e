//! Drives glslang and naga, and words their complaints.

use std::error::Error;

use anyhow::{Result, anyhow};
use glslang::{
    Compiler, CompilerOptions, Shader, ShaderInput, ShaderMessage, ShaderSource, ShaderStage, error::GlslangError,
};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::{
    Job, Source, interface,
    rewrite::{RENAMED, mend, set_apart},
    tokens::Tokens,
};

const USUAL_VERTEX: &str = "void main() { isf_vertShaderInit(); }";
/// How glslang refuses a function with the name and the arguments of a built-in one.
const REDEFINED: &str = "must have the same";

/// The SPIR-V of the vertex and the fragment shader, or why there is none.
pub type Outcome = Result<[Vec<u32>; 2], String>;

struct Fault {
    line: usize,
    reason: String,
}

pub fn translate(job: &Job) -> Outcome {
    let usual = Source { path: job.fragment.path.clone(), text: USUAL_VERTEX.into() };
    let (vertex, fragment) = (job.vertex.as_ref().unwrap_or(&usual), &job.fragment);
    let mut codes = [preprocess(vertex)?, preprocess(fragment)?];
    // Only glslang knows which of the code's functions redefine a built-in one, and which merely overload it.
    loop {
        let [vertex_code, fragment_code] = codes.clone().map(|tokens| mend(tokens, job));
        let glsl = interface::join(job, vertex_code, fragment_code)
            .map_err(|reason| format!("{}:1: {reason}", vertex.path.display()))?;
        let compile = |shader: usize, stage| spirv(&glsl[shader], stage).map_err(|fault| (shader, fault));
        let both =
            compile(1, ShaderStage::Fragment).and_then(|fragment| Ok([compile(0, ShaderStage::Vertex)?, fragment]));
        match both {
            Ok(both) => return Ok(both),
            Err((shader, Fault { line, reason }))
                if reason.contains(REDEFINED) && set_apart(&mut codes[shader], line) => {}
            Err((shader, fault)) => return Err(fault.in_file([vertex, fragment][shader])),
        }
    }
}

fn parse(glsl: &str, stage: ShaderStage, messages: ShaderMessage) -> Result<Shader<'static>, GlslangError> {
    let compiler = Compiler::acquire().ok_or(GlslangError::NoLanguageTarget)?;
    let (source, options) = (ShaderSource::from(glsl), CompilerOptions { messages, ..Default::default() });
    compiler.create_shader(ShaderInput::new(&source, stage, &options, None::<&[(&str, Option<&str>)]>, None)?)
}

/// The code without comments, macros and directives, each token on the line where it stood.
fn preprocess(source: &Source) -> Result<Tokens, String> {
    let directive = |line: &str, names: &[&str]| {
        line.trim_start()
            .strip_prefix('#')
            .is_some_and(|rest| names.iter().any(|name| rest.trim_start().starts_with(name)))
    };
    let line = |line: &str| match line {
        _ if directive(line, &["version", "extension", "line", "pragma"]) && !line.contains("*/") => "\n".into(),
        // The GLSL that these files were written for does not continue a comment after a backslash.
        _ if line.contains("//") => format!("{line} \n"),
        _ => format!("{line}\n"),
    };
    let text: String = source.text.replace('\0', " ").lines().map(line).collect();
    // The bindings give the preprocessor's output only after a parse. The stray bracket ends that at once, in silence.
    let shader =
        parse(&format!("#version 450\n)\n#line 1\n{text}"), ShaderStage::Fragment, ShaderMessage::ONLY_PREPROCESSOR);
    let code = shader.map_err(|error| Fault::from(error).in_file(source))?.get_preprocessed_code();
    Ok(Tokens::of(code.split_once("#line 1\n").map_or("", |(_, code)| code)))
}

fn spirv(glsl: &str, stage: ShaderStage) -> Result<Vec<u32>, Fault> {
    let words = parse(glsl, stage, ShaderMessage::SUPPRESS_WARNINGS).and_then(|shader| shader.compile())?;
    let reason = match std::panic::catch_unwind(|| validate(&words)) {
        Ok(Ok(())) => return Ok(words),
        Ok(Err(error)) => format!("{error:#}"),
        Err(panic) => {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            format!("the compiler panicked: {}", message.unwrap_or_default())
        }
    };
    Err(Fault { line: 1, reason: format!("this is GLSL that wgpu cannot run ({reason})") })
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
    let (module, info) = naga::back::pipeline_constants::process_overrides(&module, &info, None, &Default::default())?;
    naga::back::spv::write_vec(&module, &info, &Default::default(), None)?;
    Ok(())
}

/// The first of glslang's errors, which it writes like `ERROR: 0:12: 'x' : undeclared identifier`.
impl From<GlslangError> for Fault {
    fn from(error: GlslangError) -> Self {
        let log = match error {
            GlslangError::ParseError(log) | GlslangError::LinkError(log) => log.log,
            other => other.to_string(),
        };
        let first = log.lines().find_map(|line| line.strip_prefix("ERROR: ")).unwrap_or(&log);
        let placed = first.strip_prefix("0:").and_then(|rest| rest.split_once(": "));
        let (line, reason) = placed.and_then(|(line, reason)| Some((line.parse().ok()?, reason))).unwrap_or((1, first));
        let reason = reason.trim_start_matches("'' :").split_whitespace().collect::<Vec<_>>().join(" ");
        Self { line, reason: reason.replace(RENAMED, "") }
    }
}

impl Fault {
    fn in_file(self, source: &Source) -> String {
        format!("{}:{}: {}", source.path.display(), source.text.lines().count().min(self.line).max(1), self.reason)
    }
}
