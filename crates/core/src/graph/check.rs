//! Validates users' WGSL effects with naga, and reports each error at its line in the user's file.

use std::error::Error;

use anyhow::Result;
use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::{
    accessors::{self, Inputs},
    codegen::{Generator, prefix},
    node::{Node, Segment},
    resource::PassTarget,
};
use crate::{
    diagnostic::{Diagnostic, Position},
    effect::WgslCode,
    setlist::Scene,
    shader_size::SizeLimit,
};

/// Checks each of the scene's stages that comes from a user's WGSL file. Needs no GPU.
///
/// Each is generated alone, so that no other stage can take the blame. The error holds a [`Diagnostic`].
pub fn check(scene: &Scene) -> Result<()> {
    let inputs = Inputs::SUMS;
    let generator = Generator { scene, offsets: &vec![0; scene.stages.len()], varyings: 0, broken: &[] };
    let stages = scene.stages.iter().enumerate();
    for (index, stage) in stages.filter(|(_, stage)| stage.from_file && stage.effect.foreign.is_none()) {
        let effect = &stage.effect;
        let segment = Segment { base: inputs.picture, calls: vec![accessors::fused_call(scene, index, inputs)] };
        let draw = Node::Draw { segment, target: PassTarget::Output };
        let passes = accessors::pass_calls(scene, index, inputs).collect();
        let own = Node::StagePasses { stage: index, passes, picture: None };
        let own = effect.passes.iter().enumerate().map(|(n, pass)| (&own, n, pass.function.as_str(), pass.signature()));
        let fused = (&draw, 0, effect.kind.function(), effect.kind.signature().into());
        for (node, pass, function, signature) in [fused].into_iter().chain(own) {
            let module = generator.module(node, pass, &[]);
            let as_written =
                |cause: String| cause.replace(&prefix(scene, index), "").replace(&format!("stages.s{index}"), "params");
            let at_function = |cause| Diagnostic::new(cause).at_line(effect.code.function_line(function).unwrap_or(1));
            let validated = validate(&module.wgsl, module.lines_before_code);
            let diagnostic = match validated.map(|module| SizeLimit::EFFECT.check(&module)) {
                Ok(Ok(())) => continue,
                Ok(Err(cause)) => at_function(format!("this is too large for a GPU's driver: {cause}")),
                Err((Some((line, marks)), cause)) => {
                    Diagnostic::new(as_written(cause)).at(Position { line, column: effect.code.column(line, marks) })
                }
                // An error in the generated code means that the user's function has the wrong signature.
                Err((None, cause)) => at_function(format!("this must be `{signature}` ({})", as_written(cause))),
            };
            let error = anyhow::Error::new(diagnostic.in_file(&effect.file));
            return Err(error.context(format!("the stage `{}` of the scene `{}`", stage.id, scene.name)));
        }
    }
    Ok(())
}

/// A line, and the `WgslCode::marks_before` a place in it.
type Place = (usize, usize);

/// On failure returns the place, counted after the first `skipped_lines` if it lies beyond them, and the cause.
pub fn validate(wgsl: &str, skipped_lines: usize) -> Result<naga::Module, (Option<Place>, String)> {
    let last = wgsl.trim_end().lines().count();
    let line = |span: naga::Span| {
        let line = (span.location(wgsl).line_number as usize).min(last);
        let line = line.checked_sub(skipped_lines).filter(|line| *line > 0)?;
        Some((line, WgslCode::marks_before(wgsl, span.to_range()?.start)))
    };
    let module = naga::front::wgsl::parse_str(wgsl).map_err(|error| {
        let first = error.labels().next();
        let detail =
            first.map(|(_, label)| label).filter(|label| !label.is_empty() && !error.message().contains(label));
        let cause = [error.message()].into_iter().chain(detail).chain(error.notes()).collect::<Vec<_>>().join("; ");
        (first.and_then(|(span, _)| line(span)), cause)
    })?;
    let validated = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module);
    validated.map(|_| module).map_err(|error| {
        let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |&cause| cause.source());
        let cause = causes.last().map(ToString::to_string).unwrap_or_default();
        (error.spans().filter_map(|(span, _)| line(*span)).last(), cause)
    })
}
