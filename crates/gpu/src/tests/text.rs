//! Text: shaping, fallback fonts, and the settings of the `text` effect.

use super::rig::{GPU, Pixels, Rig, assert_near, parse};
use crate::{OUTPUT_FORMAT, Pace, Renderer};
use afterimage_core::{
    command::{Arg, Command},
    size::Size,
};

fn drawn(settings: &str) -> Pixels {
    Rig::scene(&format!("source: [text: {{ size: 0.4, {settings} }}]"), 256, 128).run(1).history()
}

/// The left, bottom, right and top of what is mostly opaque.
fn bounds(picture: &Pixels) -> [f32; 4] {
    let inked = picture.positions().filter(|(_, texel)| texel[3] > 0.5).map(|(position, _)| position);
    inked.fold([9.0, 9.0, -9.0, -9.0], |[left, bottom, right, top], [x, y]| {
        [left.min(x), bottom.min(y), right.max(x), top.max(y)]
    })
}

fn width(picture: &Pixels) -> f32 {
    bounds(picture)[2] - bounds(picture)[0]
}

#[test]
fn text_follows_osc_and_shrinks_to_fit() {
    let mut rig = Rig::scene("source: [text: { text: I, font: mono, size: 0.5 }]", 256, 128);
    let mut render_text =
        |text: &str| rig.apply(Command::set("/fx/text/text", [Arg::Text(text.into())])).run(1).history();
    let (one, three) = (render_text("I"), render_text("III"));
    assert_near([three.mean(0) / one.mean(0), three.centroid()[0]], [3.0, 0.0], 0.05);
    let long = render_text(&"W".repeat(400));
    assert!(long.peak() > 0.0 && long.positions().all(|([x, _], texel)| x.abs() < 0.96 || texel[0] == 0.0));
    assert_eq!(render_text("").peak(), 0.0);
}

/// Needs the fonts DejaVu Sans and Noto Color Emoji.
#[test]
fn text_is_shaped_runs_either_way_and_falls_back_on_installed_fonts() {
    assert!(drawn("text: Bjo\u{308}rk").distance(&drawn("text: Björk")) < 1e-4);
    assert!(width(&drawn("text: بببب")) < 0.8 * width(&drawn("text: ب\u{200c}ب\u{200c}ب\u{200c}ب")));
    // Two small letters and then two large ones, which must stand on the left, with or without tracking.
    assert!(drawn("text: ייםם").centroid()[0] < -0.02 && drawn("text: ייםם, tracking: 0.3").centroid()[0] < -0.02);
    let emoji = drawn("text: 🍋, color: blue");
    assert!(emoji.mean(0) > 0.01 && emoji.mean(0) > 2.0 * emoji.mean(2));

    let warnings = |text: &str| parse(&format!("scenes: [{{ name: a, source: [text: {{ text: {text} }}] }}]")).warnings;
    assert!(warnings("ế ب 🍋 👩\u{200d}🎤 ❤\u{fe0f}").is_empty());
    assert!(warnings("a\u{10fffd}")[0].to_string().contains("(U+10FFFD)"));
}

#[test]
fn text_is_tracked_aligned_and_anchored() {
    assert_near([width(&drawn("text: III, tracking: 0.5")) - width(&drawn("text: III"))], [0.4 * 320.0 / 352.0], 0.02);
    let short_line = |align: &str| {
        let picture = drawn(&format!("text: \"MMMMMM\\nI\", align: {align}"));
        picture.positions().find(|([_, y], texel)| *y < 0.0 && texel[3] > 0.3).unwrap().0[0]
    };
    let [left, centre, right] = ["left", "center", "right"].map(short_line);
    assert!(left < -0.3 && centre.abs() < 0.03 && right > 0.3, "{left} {centre} {right}");
    let [.., bottom, right, top] = bounds(&drawn("text: I, anchor: bottom_right, backing: red, padding: 0.05"));
    assert_near([bottom, right, top], [-0.5, 1.0, 0.0], 0.01);
    assert_eq!(drawn("text: '', backing: red").peak(), 0.0);
}

#[test]
fn an_outline_surrounds_the_letters_and_leaves_them_as_they_were() {
    let (plain, outlined) =
        (drawn("text: HI, color: red"), drawn("text: HI, color: red, outline: 0.1, outline_color: lime"));
    assert_near([outlined.mean(0)], [plain.mean(0)], 1e-4);
    assert_near([width(&outlined) - width(&plain)], [2.0 * 0.1 * 0.4 * 320.0 / 352.0], 0.016);
    assert!(outlined.mean(1) > 2.0 * plain.mean(0));
}

#[test]
fn new_words_fade_in_over_the_old() {
    let mut rig = Rig::scene("source: [text: { text: 'I   ', font: mono, size: 0.5, fade: 1 }]", 256, 128);
    let before = rig.run(1).history();
    let halfway = rig.apply(Command::set("/fx/text/text", [Arg::Text("   I".into())])).run(30).history();
    let after = rig.run(30).history();
    assert_near([halfway.centroid()[0], after.centroid()[0]], [0.0, -before.centroid()[0]], 0.01);
    assert!(before.centroid()[0] < -0.2 && (halfway.peak() - 0.5).abs() < 0.02);
}

#[test]
fn a_live_text_in_the_master_chain_is_rasterised_once_through_a_fade() {
    let canvas = Size::new(64, 36);
    let mut rig = Rig::yaml(&GPU, "{ post: [text], fade: 1, scenes: [name: a, name: b] }", canvas);
    let library = rig.renderer.scenes().library().clone();
    rig.renderer = Renderer::new(&GPU, library.clone(), canvas, OUTPUT_FORMAT, Pace::Live).unwrap();
    library.drawables().for_each(|scene| _ = rig.renderer.scenes().compile(scene).unwrap());
    let late_texts = |rig: &mut Rig| {
        let mut late = Vec::new();
        rig.renderer.tick(rig.engine.tick(&rig.sound, |_| true), &Default::default(), &mut late).unwrap();
        rig.renderer.submit();
        GPU.wait(None);
        late.len()
    };
    rig.apply(Command::set("/master/fx/text/text", [Arg::Text("next".into())]));
    while late_texts(&mut rig) > 0 {}
    rig.send("/scene/next", 1.0);
    assert_eq!((0..30).map(|_| late_texts(&mut rig)).sum::<usize>(), 0);
    assert_eq!(rig.engine.plan().active_scenes.len(), 2);
}
