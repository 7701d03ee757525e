//! Validates users' effects, and reports mistakes at the lines of their own files.

use std::error::Error;

use anyhow::{Result, anyhow};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::{
    Pass, Resource,
    accessors::Inputs,
    build::Segment,
    codegen::{Module, prefix},
};
use crate::setlist::Scene;

/// Checks each of the scene's stages that comes from a user's file, alone, so that no other can take the blame.
pub fn check(scene: &Scene) -> Result<()> {
    let inputs = vec![Inputs { picture: Resource::History(0), source: Resource::History(0) }; scene.stages.len()];
    let offsets = vec![0; scene.stages.len() + 1];
    for (index, stage) in
        scene.stages.iter().enumerate().filter(|(_, stage)| stage.from_file && stage.effect.isf.is_none())
    {
        let (effect, module) = (&stage.effect, || Module::new(scene, &inputs, &offsets));
        let alone = module().output(&Segment { base: Resource::History(0), stages: vec![index] });
        let own =
            effect.passes.iter().map(|pass| (module().own(index, pass), pass.function.as_str(), pass.signature()));
        for (pass, function, signature) in
            [(alone, effect.role.function(), effect.role.signature().into())].into_iter().chain(own)
        {
            let Err((line, reason)) = validate(&pass) else { continue };
            let reason = reason.replace(&prefix(scene, index), "").replace(&format!("stages.s{index}"), "params");
            // A fault in the code around the user's means that it called the function wrongly.
            let (line, reason) = match line {
                Some(line) => (line, reason),
                None => (effect.code.function(function).unwrap_or(1), format!("this must be `{signature}` ({reason})")),
            };
            let place = format!("the stage `{}` of the scene `{}`", stage.id, scene.name);
            return Err(anyhow!("{}:{line}: {reason}", effect.file).context(place));
        }
    }
    Ok(())
}

/// On failure, the reason and, if it lies in the last stage's code, the line there.
pub fn validate(pass: &Pass) -> Result<(), (Option<usize>, String)> {
    let before = pass.code_lines.last().map_or(usize::MAX, |(_, before)| *before);
    let last = pass.wgsl.trim_end().lines().count();
    let line = |span: naga::Span| {
        let line = (span.location(&pass.wgsl).line_number as usize).min(last);
        line.checked_sub(before).filter(|line| *line > 0 && span.is_defined())
    };
    let module = naga::front::wgsl::parse_str(&pass.wgsl).map_err(|error| {
        let first = error.labels().next();
        let detail =
            first.map(|(_, label)| label).filter(|label| !label.is_empty() && !error.message().contains(label));
        let reason = [error.message()].into_iter().chain(detail).chain(error.notes()).collect::<Vec<_>>().join("; ");
        (first.and_then(|(span, _)| line(span)), reason)
    })?;
    let validated = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module);
    validated.map(drop).map_err(|error| {
        let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |&cause| cause.source());
        let reason = causes.last().map(ToString::to_string).unwrap_or_default();
        (error.spans().filter_map(|(span, _)| line(*span)).last(), reason)
    })
}
