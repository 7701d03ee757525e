//! Every shipped shader must translate to MSL and HLSL. If `HLSL_FOLDER` is set, the HLSL is kept there, for
//! `scripts/compilers` to compile.

use std::{collections::HashSet, path::Path, sync::Arc};

use naga::{
    back::{hlsl, msl, pipeline_constants::process_overrides},
    valid::{Capabilities, ValidationFlags, Validator},
};

use super::{
    library::{effects, isf_examples, required_params},
    rig::GPU,
};
use crate::{
    OUTPUT_FORMAT, Pace, Scenes,
    compile::{compiler::Compiler, translator},
    shaders,
};
use afterimage_core::{
    effect::Chain,
    graph::Shader,
    setlist::{Setlist, SetlistLibrary, embedded_names},
    size::Size,
};

/// Targets the oldest language versions that wgpu uses on a system that is still supported.
fn translate(module: &naga::Module) -> anyhow::Result<()> {
    let capabilities = Capabilities::default() & msl::supported_capabilities() & hlsl::supported_capabilities();
    let info = Validator::new(ValidationFlags::all(), capabilities).validate(module)?;
    let name = |constant: &naga::Override| constant.id.map(|id| id.to_string()).or(constant.name.clone());
    let constants = module.overrides.iter().filter_map(|(_, constant)| Some((name(constant)?, 1.0))).collect();
    for entry in &module.entry_points {
        let (module, info) = process_overrides(module, &info, Some((entry.stage, &entry.name)), &constants)?;
        let options = msl::Options { lang_version: (2, 3), ..Default::default() };
        let (_, metal) = msl::write_string(&module, &info, &options, &Default::default())?;
        let (options, pipeline) = Default::default();
        let mut code = String::new();
        let direct3d = hlsl::Writer::new(&mut code, &options, &pipeline).write(&module, &info, None)?;
        anyhow::ensure!(matches!(metal.entry_point_names[..], [Ok(_)]), "Metal: {:?}", metal.entry_point_names);
        anyhow::ensure!(matches!(direct3d.entry_point_names[..], [Ok(_)]), "HLSL: {:?}", direct3d.entry_point_names);
        if let (Some(folder), [Ok(name)]) = (std::env::var_os("HLSL_FOLDER"), &direct3d.entry_point_names[..]) {
            let profile = match entry.stage {
                naga::ShaderStage::Vertex => "vs",
                naga::ShaderStage::Fragment => "ps",
                _ => "cs",
            };
            let file = format!("{:016x}.{}_6_0.{name}.hlsl", afterimage_core::files::digest(&code), profile);
            std::fs::write(Path::new(&folder).join(file), code)?;
        }
    }
    anyhow::ensure!(!module.entry_points.is_empty(), "it has no entry point");
    Ok(())
}

fn translate_wgsl(name: &str, wgsl: &str) {
    translate(&naga::front::wgsl::parse_str(wgsl).unwrap()).unwrap_or_else(|error| panic!("{name}: {error:#}"));
}

#[test]
fn a_feature_that_one_target_lacks_fails_to_translate() {
    let doubles = "enable wgpu_f64; @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f { return vec4f(f32(f64(at.x))); }";
    assert!(translate(&naga::front::wgsl::parse_str(doubles).unwrap()).is_err());
}

#[test]
fn the_renderers_own_shaders_translate() {
    shaders::ALL.iter().for_each(|(name, wgsl)| translate_wgsl(name, wgsl));
}

#[test]
fn every_effect_scene_and_isf_example_translates() {
    let mut scenes = Vec::new();
    for effect in effects() {
        let file = required_params(&effect);
        let mask = if effect.chain == Chain::Loop { "" } else { "mask: source" };
        scenes.push(format!("{{ name: {0}, sampling: catmull_rom, loop: [{0}: {{ {file}{mask} }}], post: [{0}: {{ {file}id: shown }}] }}", effect.name));
    }
    for (number, path) in isf_examples().iter().enumerate() {
        scenes.push(format!("{{ name: isf{number}, layers: [{{ source: [isf: {{ file: {path:?} }}] }}] }}"));
    }
    let own = Setlist::parse("effects", &format!("scenes: [{}]", scenes.join(", ")), Path::new(""), &[]);
    // Hardware adapters read uniforms directly.
    let mut gpu = GPU.clone();
    gpu.varyings = 0;
    let mut seen = HashSet::new();
    for setlist in embedded_names().into_iter().map(|name| Setlist::open(name.as_ref(), &[])).chain([own]) {
        let library = Arc::new(SetlistLibrary::of_one(setlist.unwrap()));
        let scenes = Scenes::new(Compiler::new(&gpu, library.clone(), Size::HD, OUTPUT_FORMAT, Pace::Offline));
        for compiled in library.scenes().map(|scene| scenes.load(scene).unwrap()) {
            for pass in &compiled.program.passes {
                let Shader::Wgsl { full, specialised } = &pass.shader else { continue };
                for wgsl in [full].into_iter().chain(specialised.as_ref().map(|form| &form.wgsl)) {
                    if seen.insert(afterimage_core::files::digest(wgsl)) {
                        translate_wgsl(&format!("{}: {}", compiled.scene().name, pass.label), wgsl);
                    }
                }
            }
            for foreign in compiled.scene().stages.iter().filter_map(|stage| stage.effect.foreign.as_ref()) {
                translator::compile(&foreign.program).unwrap().iter().for_each(|module| translate(module).unwrap());
            }
        }
    }
    assert!(seen.len() > 2 * effects().len(), "{}", seen.len());
}
