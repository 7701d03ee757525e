//! The master chain (the setlist's `post`), which runs once on the mix of its scenes.

use super::rig::{GPU, Pixels, Rig, TempFile, assert_near, parse};
use afterimage_core::{
    command::{Arg, Command},
    setlist::SetlistLibrary,
    size::Size,
};

const SIZE: Size = Size::new(32, 32);
const SQUARE: &str = "/* version: 1 */ fn color(light: vec4f, at: vec2f) -> vec4f { return light * light; }";
/// Eight times as bright as white.
const OVERBRIGHT: &str = "source: [solid], inject: { gain: 8 }";

fn rig(post: &str, scenes: &[&str]) -> Rig {
    Rig::yaml(&GPU, &setlist(post, scenes), SIZE)
}

fn setlist(post: &str, scenes: &[&str]) -> String {
    let scenes: Vec<_> =
        scenes.iter().zip(1..).map(|(chains, number)| format!("{{ name: s{number}, {chains} }}")).collect();
    format!("{{ fade: 1, post: [{post}], scenes: [{}] }}", scenes.join(", "))
}

fn solid(color: &str) -> String {
    format!("source: [solid: {{ color: {color} }}]")
}

fn middle(rig: &mut Rig) -> [f32; 3] {
    let [red, green, blue, _] = rig.linear().at(0.0, 0.0);
    [red, green, blue]
}

#[test]
fn the_chain_receives_the_weighted_sum_of_two_to_four_scenes() {
    let (square, scenes) = (TempFile::wgsl(SQUARE), ["red", "lime", "blue", "black"].map(solid));
    let mut rig = rig(&format!("wgsl: {{ file: {square} }}"), &scenes.each_ref().map(String::as_str));
    assert_near(middle(rig.run(1).send("/scene/next", 1.0).run(30)), [0.25, 0.25, 0.0], 0.005);
    for active in [3, 4] {
        rig.send("/scene/next", 1.0).run(15);
        let weights: Vec<_> = rig.engine.plan().active_scenes.iter().map(|plan| plan.active.weight as f32).collect();
        assert_eq!(weights.len(), active);
        assert_near(middle(&mut rig), [0, 1, 2].map(|scene| weights[scene].powi(2)), 0.005);
    }
}

#[test]
fn the_crossfader_a_freeze_the_brightness_and_a_rescale_all_keep_the_mix() {
    let square = TempFile::wgsl(SQUARE);
    let mut rig = rig(&format!("wgsl: {{ file: {square} }}"), &[&solid("red"), &solid("blue")]);
    rig.renderer.set_guard(Some(&[]));
    let half = rig.run(1).send("/scene/cue", 2.0).send("/scene/crossfade", 0.5).run(20).srgb().at(0.0, 0.0);
    assert_near(half, [137.0, 0.0, 137.0, 255.0], 1.0);
    rig.send("/master/freeze", 1.0).send("/master/brightness", 0.5).run(20);
    assert_near(rig.rescale(Size::new(48, 48)).run(1).srgb().at(0.4, 0.4), [68.5, 0.0, 68.5, 255.0], 1.0);
    assert_near(rig.send("/master/freeze", 0.0).send("/master/brightness", 1.0).run(20).srgb().at(0.4, 0.4), half, 1.0);
}

#[test]
fn source_is_the_mix_of_the_scenes_sources() {
    let scenes =
        [-0.25, 0.25].map(|x| format!("source: [dot: {{ x: {x}, radius: 0.1 }}], post: [shift: {{ y: 0.3 }}]"));
    let scenes = scenes.each_ref().map(String::as_str);
    let linear = rig("source", &scenes).run(1).send("/scene/next", 1.0).run(30).linear();
    let found = [(-0.25, 0.0), (0.25, 0.0), (0.25, 0.3), (0.0, 0.0)].map(|(x, y)| linear.at(x, y)[0]);
    assert_near(found, [0.5, 0.5, 0.5, 0.0], 0.01);
    let linear = rig("solid: { mask: source }", &scenes).run(1).send("/scene/next", 1.0).run(30).linear();
    // A mask uses perceived brightness, not the linear value.
    assert_near([(-0.25, 0.0), (0.25, 0.0), (0.0, 0.0)].map(|(x, y)| linear.at(x, y)[0]), [0.735, 0.735, 0.0], 0.01);
}

#[test]
fn a_fade_between_equal_scenes_changes_nothing_in_a_chain_with_state() {
    let trail = TempFile::isf(
        r#""INPUTS": [{ "NAME": "inputImage", "TYPE": "image" }], "PASSES": [{ "TARGET": "past", "PERSISTENT": true }]"#,
        "void main() { gl_FragColor = max(0.97 * IMG_THIS_PIXEL(past), IMG_THIS_PIXEL(inputImage)); }",
    );
    let image = TempFile::png(4, 4, |x, y| [60 * x as u8, 60 * y as u8, 0, 128]);
    let scene = "source: [ring], inject: { gain: 3 }";
    for post in [
        "orbit, delay: { time: 0.1, longest: 0.3, rotate: 20 }".to_owned(),
        "orbit, echo, bloom, tonemap".into(),
        format!("orbit, isf: {{ file: {trail} }}"),
        format!("levels, image: {{ file: {image} }}, text, particles"),
    ] {
        let [mut faded, mut unchanged] = [0; 2].map(|_| rig(&post, &[scene; 3]));
        for tick in 0..110 {
            if [10, 30].contains(&tick) {
                faded.send("/scene/next", 1.0);
            }
            let [found, expected] = [&mut faded, &mut unchanged].map(|rig| rig.run(1).srgb());
            assert!(found.distance(&expected) < 0.3, "{post} at tick {tick}");
        }
        assert!(unchanged.srgb().peak() > 100.0, "{post}");
    }
}

#[test]
fn the_chains_buffers_exist_once_however_many_scenes_are_active() {
    let mut rig = rig("delay", &["source: [dot]"; 4]);
    let alone = rig.run(2).renderer.gpu_bytes();
    (0..3).for_each(|_| _ = rig.send("/scene/next", 1.0).run(5));
    assert!(rig.engine.plan().active_scenes.len() == 4 && rig.renderer.gpu_bytes() < alone + alone / 5);
}

#[test]
fn values_above_one_fade_out_early_unless_the_chain_has_a_filter() {
    for post in ["", "dot: { x: 0.4, color: [0, 0, 0, 0.9] }, rotate"] {
        let mut rig = rig(post, &[OVERBRIGHT, ""]);
        let before = rig.run(1).srgb();
        assert!(rig.send("/scene/next", 1.0).run(1).srgb().distance(&before) < 0.5, "{post}");
        assert_near(middle(rig.run(29)), [0.5; 3], 0.05);
    }
    // Half of 8 is 4, and Reinhard's curve takes that to 4/5.
    let mut rig = rig("tonemap: { curve: reinhard }", &[OVERBRIGHT, ""]);
    assert_near(middle(rig.run(1).send("/scene/next", 1.0).run(30)), [0.8; 3], 0.01);
}

#[test]
fn each_setlist_in_a_fade_has_its_own_chain() {
    let setlists =
        [setlist("invert", &[&solid("cyan"), &solid("cyan")]), setlist("delay, solid: { color: blue }", &[""])];
    let setlists = setlists.iter().map(|text| parse(text).into()).collect();
    let mut rig = Rig::from_library(&GPU, SetlistLibrary::of(setlists), SIZE);
    rig.run(1).send("/scene/next", 1.0).run(20).apply(Command::set("/setlist/go", [Arg::Number(2.0)]));
    assert_near(middle(rig.run(30)), [0.5, 0.0, 0.5], 0.05);
    assert_eq!((rig.engine.plan().active_scenes.len(), middle(rig.run(30))), (3, [0.0, 0.0, 1.0]));
}

/// The frame in which a delay repeats a dot that was drawn half a second before. `between` runs in the meantime.
fn delayed_dot(between: impl Fn(&mut Rig)) -> Pixels {
    let mut rig = rig("delay: { time: 0.5, longest: 1, amount: 1 }", &["source: [dot: { x: 0.25, radius: 0.1 }]", ""]);
    between(rig.draw_once("dot").send("/scene/next", 1.0).run(10));
    rig.run(20).linear()
}

#[test]
fn a_delay_line_outlasts_a_reload_and_a_rescale_during_a_fade() {
    let post = "hue: { mix: 0 }, delay: { time: 0.5, longest: 1, amount: 1 }";
    let edited = setlist(post, &["source: [ring: { mix: 0 }]", "loop: []"]);
    let changes: [&dyn Fn(&mut Rig); 3] =
        [&|_| {}, &|rig| _ = rig.reload(parse(&edited)), &|rig| _ = rig.rescale(Size::new(64, 64))];
    for linear in changes.map(delayed_dot) {
        assert_near([linear.centroid()[0], linear.at(0.25, 0.0)[0]], [0.25, 1.0], 0.02);
    }
}

#[test]
fn a_longer_delay_line_takes_over_what_the_shorter_held() {
    let mut rig = rig("delay: { time: 0.5, longest: 1, amount: 1 }", &["source: [dot]"]);
    let linear = rig.draw_once("dot").send("/master/fx/delay/longest", 1.02).run(30).linear();
    assert_near([linear.at(0.0, 0.0)[0]], [1.0], 0.02);
}

#[test]
fn two_ticks_in_one_submission_each_have_their_own_weights() {
    let [together, apart] = [2, 1].map(|ticks| {
        let mut rig = rig("echo", &[&solid("red"), &solid("blue")]);
        rig.run(1).send("/scene/next", 1.0);
        for _ in 0..30 / ticks {
            (0..ticks).for_each(|_| rig.tick().unwrap());
            rig.renderer.submit();
        }
        rig.srgb()
    });
    assert!(together == apart && apart.mean(2) > 50.0);
}
