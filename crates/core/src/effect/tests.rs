//! Tests of whole headers.

use super::{Effect, StageEditor, roles::ClipRoles};

const FIR: &str = include_str!("../../../../shaders/fir.wgsl");

fn drawing(header: &str) -> anyhow::Result<Effect> {
    Effect::parse("mine", "mine.wgsl", &format!("/*\n{header}\n*/ fn draw(at: vec2f) -> vec4f {{ return vec4f(); }}"))
}

fn error_of(effect: anyhow::Result<Effect>) -> String {
    format!("{:#}", effect.err().expect("the header is refused"))
}

#[test]
fn the_fir_editor_is_declared_or_implied_by_the_name() {
    let editor = |name, text: &str| Effect::parse(name, "a.wgsl", text).unwrap().roles.editor;
    let undeclared = FIR.replace("editor: fir\n", "");
    assert_eq!(editor("mine", FIR), Some(StageEditor::Fir));
    assert_eq!(editor("fir", &undeclared), Some(StageEditor::Fir));
    assert_eq!(editor("mine", &undeclared), None);
    assert_eq!(editor("fir", &undeclared.replace("single_step", "once_more")), None);
    assert!(error_of(drawing("editor: fir")).starts_with("mine.wgsl:2: this editor needs the parameter `kernel`"));
}

#[test]
fn a_clip_follows_the_declared_parameters_or_else_the_default_names() {
    let params = "params: { reel: { type: video }, speed: { range: [0, 1] }, pace: { range: [0, 1] } }";
    let with = |clip: &str| drawing(&format!("{params}\n{clip}"));
    let at_speed = |speed| Some(ClipRoles { speed, beats: None, restart: None });
    assert_eq!(with("").unwrap().roles.clip, at_speed(Some(1)));
    assert_eq!(with("clip: { speed: pace }").unwrap().roles.clip, at_speed(Some(2)));
    assert_eq!(with("clip: {}").unwrap().roles.clip, at_speed(None));
    assert!(error_of(with("clip: { speed: pase }")).contains("did you mean `pace`?"));
    assert!(error_of(with("clip: { speed: reel }")).contains("a parameter that holds a number"));
    assert!(error_of(drawing("clip: {}")).contains("needs a parameter of type `video`"));
}

#[test]
fn reset_and_edge_have_roles_only_in_simulations_and_warps() {
    let own = drawing("params: { reset: { type: trigger }, edge: { choices: [wrap] } }").unwrap().roles;
    assert_eq!((own.reset, own.edge_wrap, own.clip), (None, None, None));
    let text = "/* steps: 1 */ fn warp(at: vec2f) -> vec2f { return at; }";
    let warp = Effect::parse("mine", "mine.wgsl", text).unwrap();
    assert_eq!(warp.roles.reset, Some(warp.param("reset").unwrap()));
    assert_eq!(warp.roles.edge_wrap, Some((warp.param("edge").unwrap(), 2)));
}

#[test]
fn a_handle_and_a_hue_name_numbers() {
    let params = "params: { a: { range: [0, 1] }, b: { range: [0, 1] }, hue: { range: [0, 9], unit: degrees } }";
    let with = |keys: &str| drawing(&format!("{params}\n{keys}"));
    let handled = with("handle: [b, a]").unwrap();
    assert_eq!((handled.handle(), handled.roles.hue), (Some([1, 0]), Some(2)));
    assert!(!handled.follows_pointer(handled.param("on_screen").unwrap()));
    let pointed = with("pointer: [a, b, enabled]\nhue: a").unwrap();
    assert_eq!((pointed.handle(), pointed.roles.hue), (None, Some(0)));
    assert!(pointed.follows_pointer(pointed.param("on_screen").unwrap()));
    assert!(error_of(with("handle: [a]")).contains("names two parameters"));
    assert!(error_of(with("handle: [a, mask]")).contains("a parameter that holds a number"));
    assert!(error_of(with("handle: [a, b]\npointer: [a, b, enabled]")).contains("either `pointer` or `handle`"));
}
