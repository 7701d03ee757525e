//! The master bus, which follows every setlist, and the transitions, which take the place of a fade's mix.

use std::sync::Arc;

use super::rig::{GPU, Rig, TempFile, assert_near, parse};
use afterimage_core::{
    command::{Arg, Command},
    config::Config,
    setlist::SetlistLibrary,
    size::Size,
};

const SQUARE: &str = "/* version: 1 */ fn color(light: vec4f, at: vec2f) -> vec4f { return light * light; }";
/// Shows the new scene left of a line that crosses the picture.
const SLIDE: &str = r#"/*{ "INPUTS": [{ "NAME": "startImage", "TYPE": "image" }, { "NAME": "endImage", "TYPE": "image" },
    { "NAME": "progress", "TYPE": "float", "MIN": 0, "MAX": 1 }] }*/
    void main() { gl_FragColor = isf_FragNormCoord.x < progress ? IMG_THIS_PIXEL(endImage) : IMG_THIS_PIXEL(startImage); }"#;

/// A setlist of a red scene and a blue one.
fn red_and_blue(keys: &str) -> String {
    let scene = |color| format!("{{ name: {color}, source: [solid: {{ color: {color} }}] }}");
    format!("{{ scenes: [{}, {}], {keys} }}", scene("red"), scene("blue"))
}

fn rig(config: &str, setlists: &[String]) -> Rig {
    let library = SetlistLibrary::of(setlists.iter().map(|text| Arc::new(parse(text))).collect());
    let bus = Config::parse("config.yaml".as_ref(), config).unwrap().bus;
    Rig::from_library(&GPU, SetlistLibrary { bus, ..library }, Size::new(32, 32))
}

fn light_at(rig: &mut Rig, x: f32) -> [f32; 3] {
    let [red, green, blue, _] = rig.linear().at(x, 0.0);
    [red, green, blue]
}

fn choose<'a>(rig: &'a mut Rig, address: &str, name: &str) -> &'a mut Rig {
    rig.apply(Command::set(address, [Arg::Text(name.into())]))
}

#[test]
fn the_bus_runs_once_on_the_mix_of_two_setlists_and_the_brightness_comes_after_it() {
    let square = TempFile::wgsl(SQUARE);
    let setlists =
        [red_and_blue("fade: 1"), "{ fade: 1, scenes: [{ name: a, source: [solid: { color: lime }] }] }".into()];
    let new_rig = || {
        let mut rig = rig(&format!("post: [wgsl: {{ id: square, file: {square} }}]"), &setlists);
        rig.renderer.set_guard(Some(&[]));
        rig
    };
    let mut rig = new_rig();
    let mixed = light_at(rig.send("/master/fx/square/enabled", 0.0).run(20).send("/setlist/next", 1.0).run(30), 0.0);
    let mut rig = new_rig();
    assert_near(light_at(rig.run(1).send("/setlist/next", 1.0).run(30), 0.0), mixed.map(|light| light * light), 0.01);
    let dimmed = rig.srgb().at(0.0, 0.0)[0] / 2.0;
    rig.send("/master/freeze", 1.0).send("/master/brightness", 0.5).run(20);
    assert_near(rig.rescale(Size::new(48, 48)).run(1).srgb().at(0.4, 0.4), [dimmed, dimmed, 0.0, 255.0], 1.5);
    rig.send("/master/freeze", 0.0).send("/master/fx/square/enabled", 0.0).run(60);
    assert_near(rig.srgb().at(0.0, 0.0), [0.0, 127.5, 0.0, 255.0], 1.0);
}

#[test]
fn a_bus_that_draws_nothing_changes_no_pixel_by_more_than_a_level() {
    let setlist = ["scenes: [{ name: a, source: [oscillator] }]".into()];
    let clear = rig("post: [solid: { color: '#00000000' }]", &setlist).run(5).srgb();
    let plain = rig("", &setlist).run(5).srgb();
    clear.texels.iter().zip(plain.texels).for_each(|(found, expected)| assert_near(*found, expected, 1.0));
}

#[test]
fn the_additive_transition_shows_both_scenes_in_full_before_the_master_chain() {
    let square = TempFile::wgsl(SQUARE);
    for post in [String::new(), format!("wgsl: {{ file: {square} }}")] {
        let mut rig =
            rig("", &[red_and_blue(&format!("fade: {{ seconds: 1, transition: additive }}, post: [{post}]"))]);
        assert_near(light_at(rig.run(1).send("/scene/next", 1.0).run(30), 0.0), [1.0, 0.0, 1.0], 0.02);
        let progress = rig.run(10).engine.plan().transition.as_ref().unwrap().active.weight as f32;
        let red = (2.0 * (1.0 - progress)).powi(if post.is_empty() { 1 } else { 2 });
        assert_near(light_at(&mut rig, 0.0), [red, 0.0, 1.0], 0.02);
        assert_near(light_at(rig.run(30), 0.0), [0.0, 0.0, 1.0], 0.002);
    }
}

#[test]
fn an_isf_transition_plays_within_and_between_setlists_and_on_the_crossfader() {
    let slide = TempFile::text(".fs", SLIDE);
    let config = format!("transitions: [isf: {{ id: slide, file: {slide} }}]");
    let with_chain = red_and_blue("fade: 1, post: [solid: { color: '#00000000' }]");
    for setlist in [red_and_blue("fade: 1"), with_chain] {
        let mut rig = rig(&config, &[setlist.clone(), setlist]);
        choose(rig.run(1), "/scene/transition", "slide").send("/scene/cue", 2.0).send("/scene/crossfade", 0.5).run(20);
        assert_near(light_at(&mut rig, -0.2), [0.0, 0.0, 1.0], 0.002);
        assert_near(light_at(&mut rig, 0.2), [1.0, 0.0, 0.0], 0.002);
        rig.send("/scene/crossfade", 1.0).run(20).send("/setlist/next", 1.0).run(30);
        assert_near(light_at(&mut rig, -0.2), [1.0, 0.0, 0.0], 0.002);
        assert_near(light_at(&mut rig, 0.2), [0.0, 0.0, 1.0], 0.002);
    }
}

#[test]
fn every_transition_starts_on_the_old_scene_and_ends_on_the_new() {
    for name in ["additive", "wipe", "displacement"] {
        let mut rig = rig("", &[red_and_blue("fade: 2")]);
        choose(rig.run(1), "/scene/transition", name).send("/scene/next", 1.0).run(1);
        assert_near(light_at(&mut rig, 0.1), [1.0, 0.0, 0.0], 0.03);
        assert!(rig.run(117).engine.plan().transition.is_some());
        assert_near(light_at(&mut rig, 0.1), [0.0, 0.0, 1.0], 0.03);
    }
}

#[test]
fn the_palette_colours_a_scene_unless_the_scene_declines() {
    let setlist = red_and_blue("").replace("name: blue", "name: blue, recolor: 0");
    let mut rig = rig("palette: [black, lime]", &[setlist]);
    let [red, green, blue] = light_at(rig.run(2), 0.0);
    assert!(green > 0.3 && red + blue < 0.01, "{red} {green} {blue}");
    assert_near(light_at(rig.send("/scene/next", 1.0).run(300), 0.0), [0.0, 0.0, 1.0], 0.002);
}
