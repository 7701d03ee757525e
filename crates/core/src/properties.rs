//! Property tests: no input makes a parser panic. Each parser gets mutants of a valid sample.

use std::path::Path;

use crate::{
    config::Config,
    diagnostic::Diagnostic,
    effect::Effect,
    engine::Engine,
    graph,
    import::{glsl::GlslCompiler, isf},
    setlist::{Edit, Profile, Setlist, SetlistLibrary},
    size::Size,
    stage_state::warm_up_plan,
    testing::check_text,
};

#[test]
fn setlists_load_play_and_take_edits_or_are_refused() {
    let edit: Edit =
        serde_json::from_str(r#"{"scene": "duet", "do": "move", "stage": "zoom", "chain": "post"}"#).unwrap();
    check_text(150, include_str!("../../../tests/formats/setlist-1.yaml"), |text| {
        let Ok(setlist) = Setlist::parse("test.yaml", text, Path::new(""), &[]) else { return false };
        setlist.scenes.iter().for_each(|scene| drop(graph::Program::new(scene, &Default::default())));
        let is_edited = edit.clone().apply(&setlist, &[]).is_ok();
        Engine::new(SetlistLibrary::of_one(setlist).into(), 0, Default::default(), Size::HD)
            .tick(&Default::default(), |_| true);
        is_edited
    });
}

#[test]
fn configs_and_profiles_load_or_are_refused() {
    // Leave out the addresses, because a mutant of one could be a host name, which would be looked up on the network.
    let sample = include_str!("../../../tests/formats/config-1.yaml");
    let sample: String = sample.split_inclusive('\n').filter(|line| !line.contains("127.0.0.1")).collect();
    check_text(300, &sample, |text| Config::parse(Path::new("config.yaml"), text).is_ok());
    check_text(300, include_str!("../../../tests/formats/learned-1.yaml"), |text| {
        Profile::parse("learned.yaml", text).is_ok()
    });
}

#[test]
fn effect_headers_formulas_and_code() {
    check_text(300, include_str!("../../../tests/formats/effect-1.wgsl"), |text| {
        let Ok(effect) = Effect::parse("dot", "dot.wgsl", text) else { return false };
        let mut setlist =
            Setlist::parse("test.yaml", "scenes: [{ name: a, source: [dot] }]", Path::new(""), &[]).unwrap();
        let stage = &mut setlist.scenes[0].stages[0];
        (stage.values, stage.assets) = effect.params.iter().map(|param| (param.default.clone(), None)).unzip();
        (stage.effect, stage.from_file) = (effect.into(), true);
        let library = SetlistLibrary::of_one(setlist);
        warm_up_plan(&library, Default::default(), Size::HD);
        graph::check(library.scene(Default::default())).is_ok()
    });
}

/// Stands in for glslang, so that only our own share of a translation runs.
struct NoCompiler;

impl GlslCompiler for NoCompiler {
    fn preprocess(&self, code: &str) -> Result<String, Diagnostic> {
        Ok(code.split_once("*/").map_or(code, |(_, code)| code).into())
    }

    fn compile(&self, _: &str, _: bool) -> Result<Vec<u32>, Diagnostic> {
        Ok(Vec::new())
    }
}

#[test]
fn isf_headers_and_code() {
    check_text(300, include_str!("../../../shaders/isf/Undertow.fs"), |text| {
        let foreign = isf::tests::parse(text).ok().and_then(|effect| effect.foreign);
        foreign.is_some_and(|foreign| foreign.program.translate(&NoCompiler).is_ok())
    });
}
