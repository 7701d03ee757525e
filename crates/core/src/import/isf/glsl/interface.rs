//! Adds the declarations that ISF promises a shader, and links the vertex shader's varyings to the fragment shader.

use std::collections::HashSet;

use super::{
    IsfProgram,
    rewrite::{Code, RENAMED, Varying},
};
use crate::{
    diagnostic::Diagnostic,
    import::glsl::{FIRST_IMAGE_SLOT, NUMBERS_SLOT, PASS_CONSTANT, SAMPLER_SLOT},
};

const LIBRARY: &str = include_str!("../../../../../../shaders/lib/isf.glsl");
/// Every adapter offers 15 vectors beside the position, and `isf_FragNormCoord` takes half of one.
const MAX_LANES: usize = 15 * 4;

/// The GLSL of both shaders. Varyings cross as a row of floats, because naga takes no arrays or matrices there.
pub fn link(program: &IsfProgram, vertex: Code, mut fragment: Code) -> Result<[String; 2], Diagnostic> {
    let lane = |lane: usize| format!("isf_varying{}[{}]", lane / 4, lane % 4);
    let mut sent = vec!["isf_FragNormCoord.x".to_owned(), "isf_FragNormCoord.y".into()];
    for wanted in &fragment.varyings {
        let matches = |given: &&Varying| (&given.name, &given.glsl_type) == (&wanted.name, &wanted.glsl_type);
        let Some(given) = vertex.varyings.iter().find(matches).filter(|_| !wanted.is_out) else { continue };
        let mut elements = Vec::new();
        for element in 0..wanted.length.unwrap_or(1).min(MAX_LANES) {
            let index = given.length.map_or(String::new(), |length| format!("[{}]", element.min(length.max(1) - 1)));
            let first = sent.len();
            sent.extend(parts(&wanted.glsl_type).iter().map(|part| format!("float({}{index}{part})", given.name)));
            let whole = if wanted.glsl_type.starts_with(['i', 'u', 'b']) { "round" } else { "" };
            let lanes: Vec<_> = (first..sent.len()).map(|index| format!("{whole}({})", lane(index))).collect();
            elements.push(format!("{}({})", wanted.glsl_type, lanes.join(", ")));
        }
        let array = if wanted.length.is_some() { "[]" } else { "" };
        fragment.tokens.prepend(wanted.end, &format!(" = {}{array}({})", wanted.glsl_type, elements.join(", ")));
    }
    if sent.len() > MAX_LANES {
        return Err(Diagnostic::new(format!("its varyings hold more than {} numbers", MAX_LANES - 2))
            .with_remedy("work some out in the fragment shader"));
    }
    let declared = |direction: &str| -> String {
        let one = |vector| format!("layout(location = {vector}) {direction} vec4 isf_varying{vector};\n");
        (0..sent.len().div_ceil(4)).map(one).collect()
    };
    let sending: String =
        sent.iter().enumerate().map(|(index, value)| format!("{} = {value}; ", lane(index))).collect();
    let color = fragment.varyings.iter().find(|varying| varying.is_out).map_or("isf_colors[0]", |out| &out.name);
    let is_float: String = program.float_passes.iter().map(|pass| format!("isf_pass == {pass} || ")).collect();
    Ok([
        wrap(program, &vertex, &format!("#define ISF_VERTEX\n{}", declared("out")), &format!("{sending}isf_finish();")),
        wrap(program, &fragment, &declared("in"), &format!("isf_finish({color}, {is_float}false);")),
    ])
}

/// What follows a variable's name to reach each of its numbers.
fn parts(glsl_type: &str) -> Vec<String> {
    let sizes: Vec<_> = glsl_type.chars().filter_map(|digit| digit.to_digit(5)).collect();
    match sizes[..] {
        [] => vec![String::new()],
        [columns, ..] if glsl_type.starts_with("mat") => {
            let rows = sizes[sizes.len() - 1];
            (0..columns * rows).map(|part| format!("[{}][{}]", part / rows, part % rows)).collect()
        }
        [length, ..] => (0..length).map(|part| format!("[{part}]")).collect(),
    }
}

fn wrap(program: &IsfProgram, code: &Code, varyings: &str, ending: &str) -> String {
    let mut glsl = format!(
        "#version 450
layout(constant_id = {PASS_CONSTANT}) const int isf_pass_constant = 0;
layout(binding = {NUMBERS_SLOT}) uniform isf_block {{ vec4 isf_numbers[{}]; }};
layout(binding = {SAMPLER_SLOT}) uniform sampler isf_sampler;
{varyings}{LIBRARY}",
        program.vectors
    );
    let used: HashSet<_> = code.tokens.all().map(|index| code.tokens.at(index)).collect();
    let wanted = |name: &String| {
        Some(code.renamed.get(name).unwrap_or(name).clone())
            .filter(|name| used.contains(name.as_str()) && !code.own.contains(name))
    };
    for (image, slot) in program.images.iter().zip(FIRST_IMAGE_SLOT..) {
        glsl.extend(wanted(image).map(|name| format!("layout(binding = {slot}) uniform texture2D {name};\n")));
    }
    // Variables, and not macros, because code may assign to an input or give a local its name.
    for global in &program.globals {
        glsl.extend(wanted(&global.name).map(|name| format!("{} {name} = {};\n", global.glsl_type, global.value)));
    }
    format!("{glsl}#line 1\n{}\nvoid main() {{ {RENAMED}main(); {ending} }}\n", code.tokens)
}
