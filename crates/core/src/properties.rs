//! Property tests: no input makes a parser panic. Each parser gets mutants of a valid sample.

use std::path::Path;

use crate::{
    config::Config,
    effect::Effect,
    engine::Engine,
    graph,
    import::isf::{self, glsl},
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

#[test]
fn isf_headers_and_code() {
    check_text(300, include_str!("../../../shaders/isf/Undertow.fs"), |text| {
        let shader =
            isf::Shader::parse(glsl::Source { path: "Mine.fs".into(), text: text.into() }, &mut Default::default());
        let Ok(effect) = shader.and_then(|shader| shader.effect(Default::default())) else { return false };
        effect.isf.iter().for_each(|isf| glsl::mend_only(&isf.job));
        true
    });
}

#[test]
fn comments_and_quotes_in_any_layout_survive_an_edit() {
    let sample = "scenes:
  - name: a  # first
    loop: [ # one
      zoom, \"hue\", # two
      # three
      'swirl': { edge: !!str \"wrap\" } ]
    post:
      # four
      - text: { text: \"a \\\" # b\" }  # five
      - bloom
";
    let steps =
        ["do: remove, stage: hue", "do: move, stage: text, chain: loop", "do: add, effect: invert, chain: post"];
    check_text(400, sample, |text| {
        let Ok(setlist) = Setlist::parse("test.yaml", text, Path::new(""), &[]) else { return false };
        steps.iter().all(|step| {
            let mut edit: Edit = serde_yaml::from_str(&format!("{{ scene: a, {step} }}")).unwrap();
            let Ok(edited) = edit.apply(&setlist, &[]) else { return false };
            let is_comment = |words: &&&str| {
                text.contains(**words)
                    && Setlist::parse("", &text.replace(**words, " #\"{["), Path::new(""), &[]).is_ok()
            };
            let mut comments =
                [" # first", " # one", " # two", " # three", " # four", " # five"].iter().filter(is_comment);
            assert!(comments.all(|comment| edited.contains(comment.trim())), "{text}\nbecomes\n{edited}");
            true
        })
    });
}
