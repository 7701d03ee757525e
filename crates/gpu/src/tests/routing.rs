//! Layers that read each other.

use super::rig::{GPU, Rig, TempFile, assert_near, parse};
use afterimage_core::{
    command::{Arg, Command},
    setlist::Setlist,
    size::Size,
};

fn layered(layers: &str) -> Rig {
    Rig::scene(&format!("layers: [{layers}]"), 16, 16)
}

/// The red of each of the first ticks.
fn reds<const N: usize>(rig: &mut Rig) -> [f32; N] {
    [0; N].map(|_| rig.run(1).linear().mean(0))
}

#[test]
fn a_layer_below_is_read_after_its_post_in_this_tick_and_any_other_in_the_last() {
    let reader = "{ name: reader, source: [layer: { from: lamp }] }";
    for (post, level) in [("", 1.0), ("solid: { id: veil, color: black, mix: 0.5 }", 0.5)] {
        let lamp = format!("{{ name: lamp, hidden: true, source: [solid], post: [{post}] }}");
        assert_near(reds(&mut layered(&format!("{lamp}, {reader}"))), [level; 2], 0.01);
        assert_near(reds(&mut layered(&format!("{reader}, {lamp}"))), [0.0, level], 0.01);
        assert_near(
            reds(&mut Rig::scene(&format!("layers: [{lamp}], post: [layer: {{ from: lamp }}]"), 8, 8)),
            [level],
            0.01,
        );
    }
}

#[test]
fn a_layer_feeds_itself_through_its_post_across_a_reload_a_resize_and_a_melt_until_a_clear() {
    let layers = "layers: [{ name: own, source: [layer: { from: own }], post: [solid: { blend: add, mix: 0.125 }] }]";
    let setlist = |more: &str| {
        format!("scenes: [{{ name: a, {layers}{more} }}, {{ name: b, fade: {{ seconds: 1, melt: true }}, {layers} }}]")
    };
    let mut rig = Rig::yaml(&GPU, &setlist(""), Size::new(16, 16));
    assert_near(reds(&mut rig), [0.125, 0.25], 0.01);
    assert_near(reds(rig.reload(parse(&setlist(", post: [rotate]")))), [0.375], 0.01);
    assert_near(reds(rig.rescale(Size::new(8, 8))), [0.5], 0.01);
    assert_near(reds(rig.apply(Command::set("/scene/go", [Arg::Text("b".into())]))), [0.625], 0.02);
    assert_near(reds(rig.send("/master/clear", 1.0)), [0.125], 0.01);
}

#[test]
fn a_layer_is_a_mask_an_image_and_an_isf_input_and_can_be_shown_again() {
    let matte = "{ name: matte, hidden: true, source: [solid: { id: tint, color: [1, 0, 1] }], post: [mirror] }";
    let black = "{ name: black, hidden: true, source: [solid: { id: nothing, color: black }] }";
    let isf = TempFile::isf(
        r#""INPUTS": [{ "NAME": "one", "TYPE": "image" }, { "NAME": "two", "TYPE": "image" }]"#,
        "void main() { gl_FragColor = vec4(IMG_THIS_PIXEL(two).r, IMG_THIS_PIXEL(one).r, 0.0, 1.0); }",
    );
    for reader in [
        "source: [solid: { color: red, mask: { layer: matte } }, solid: { id: b, mask: { layer: black } }]".into(),
        "mask: { layer: matte }, source: [solid: { color: red }]".into(),
        "source: [image: { file: { layer: matte }, color: red }]".into(),
        format!("source: [isf: {{ file: {isf}, one: {{ layer: black }}, two: {{ layer: matte }} }}]"),
    ] {
        let mut rig = layered(&format!("{matte}, {black}, {{ name: front, {reader} }}"));
        assert_near(rig.run(1).linear().at(0.0, 0.0), [1.0, 0.0, 0.0, 1.0], 0.01);
        rig.send("/fx/matte/hidden", 0.0).send("/fx/front/hidden", 1.0);
        assert_near(rig.run(1).linear().at(0.0, 0.0), [1.0, 0.0, 1.0, 1.0], 0.01);
    }
}

#[test]
fn a_layer_that_cannot_be_read_is_refused_with_the_remedy() {
    let error = |text: &str| Setlist::parse("test.yaml", text, "".as_ref(), &[]).err().unwrap().to_string();
    let reader = "[layer: { from: fromt }]";
    assert!(
        error(&format!("scenes: [{{ name: a, layers: [{{ name: front, source: {reader} }}] }}]"))
            .contains("did you mean `front`")
    );
    assert!(
        error(&format!("scenes: [{{ name: a, layers: [name: fromt] }}, {{ name: b, source: {reader} }}]"))
            .contains("`layers`")
    );
    assert!(
        error(&format!("post: {reader}\nscenes: [{{ name: a, layers: [name: fromt] }}]"))
            .contains("scene's own `post`")
    );
}
