//! Compares the positions of warped shapes with computed ones.

use super::{
    library::SHADER_FOLDER,
    rig::{GPU, Rig, TempFile, assert_near},
};
use afterimage_core::size::Size;

const DOT: &str = "source: [dot: { x: 0.2, radius: 0.03 }]";

#[test]
fn an_amount_is_per_second_in_the_loop_and_once_in_post() {
    let turned = 90f32.to_radians() * (1.0 - 0.2f32.powi(2)).powi(4);
    let warps = [
        ("shift: { x: -0.3, y: 0.2 }", [-0.1, 0.2]),
        ("shift: { x: -0.4, mix: 0.25 }", [0.1, 0.0]),
        ("rotate: { amount: 90 }", [0.0, 0.2]),
        ("rotate: { amount: 180, x: 0.1, mix: 0.5 }", [0.1, 0.1]),
        ("zoom: { amount: 1 }", [0.4, 0.0]),
        ("swirl: { amount: 90, radius: 0.5 }", [0.2 * turned.cos(), 0.2 * turned.sin()]),
    ];
    for (warp, expected) in warps {
        let once = Rig::scene(&format!("{DOT}, post: [{warp}]"), 160, 120).run(1).linear();
        assert_near(once.centroid(), expected, 0.003);
        for tick_rate in [30, 90] {
            let mut rig = Rig::at_rate(tick_rate, &format!("{DOT}, loop: [{warp}]"), 160, 120);
            assert_near(rig.draw_once("dot").run_for(1.0).history().centroid(), expected, 0.008);
        }
    }
}

#[test]
fn stages_act_in_order_and_earlier_warps_do_not_move_a_later_shape() {
    let post = "post: [shift: { x: 0.1 }, rotate: { amount: 90 }, dot: { id: late, x: -0.3, color: blue }]";
    let linear = Rig::scene(&format!("{DOT}, {post}"), 128, 128).run(1).linear();
    assert_near(linear.centroid(), [0.0, 0.3], 0.003);
    assert_eq!(linear.at(-0.3, 0.0)[2], 1.0);
}

#[test]
fn a_dot_is_round_in_portrait_and_has_its_area() {
    let history = Rig::scene("source: [dot: { y: 0.1, radius: 0.2 }]", 61, 101).run(1).history();
    assert_near([history.mean(0) * 61.0 / 101.0], [std::f32::consts::PI * 0.04], 0.001);
    assert_near(history.centroid(), [0.0, 0.1], 0.001);
    let mut from_centre = history.positions().map(|([x, y], texel)| (x.hypot(y - 0.1), texel[0]));
    assert!(from_centre.all(|(distance, red)| (distance - 0.2).abs() < 0.01 || (red > 0.5) == (distance < 0.2)));
}

#[test]
fn a_fast_shape_leaves_an_unbroken_line() {
    let mut rig = Rig::scene("source: [orbit: { radius: 0.02, speed: 4, width: 0.4, height: 0 }], loop: []", 128, 128);
    let history = rig.run_for(0.15).history();
    assert!((-38..38).all(|x| history.at(x as f32 / 100.0, 0.0)[0] == 1.0));
}

#[test]
fn each_edge_mode_fills_the_uncovered_area_as_documented() {
    // The left fifth is blue and the rest is red; a shift by 0.4 uncovers twice the blue.
    let source = "source: [solid: { color: red }, dot: { x: -2, radius: 1.7, color: blue }]";
    let [red, blue, black] = [[1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0], [0.0, 0.0, 0.0, 1.0]];
    let cases = [("mirror", [red, blue]), ("black", [black, black]), ("wrap", [red, red]), ("clamp", [blue, blue])];
    for (edge, expected) in cases {
        let linear =
            Rig::scene(&format!("{source}, post: [shift: {{ x: 0.4, edge: {edge} }}]"), 64, 64).run(1).linear();
        assert_eq!([linear.at(-0.45, 0.0), linear.at(-0.2, 0.0)], expected, "{edge}");
    }
}

#[test]
fn a_drift_of_less_than_half_a_pixel_a_tick_still_crosses_the_edge() {
    let drifted = |source: &str, edge: &str| {
        let place = if source == "dot" { "x: 0.4" } else { "" };
        let chains = format!("source: [{source}: {{ id: it, {place} }}], loop: [shift: {{ x: 0.25, edge: {edge} }}]");
        Rig::scene(&chains, 64, 64).draw_once("it").run_for(2.0).history()
    };
    assert_near(drifted("dot", "wrap").centroid(), [-0.1, 0.0], 0.005);
    assert_near([drifted("solid", "black").mean(0)], [0.5], 0.01);
}

#[test]
fn magnet_moves_the_picture_along_its_field_and_never_brightens_it() {
    for strength in [0.3f32, -0.3] {
        let speed = |x: f32| -strength * x * 0.16 / ((x * x + 0.04 * 0.16).sqrt() * (x * x + 0.16));
        let expected = (0..3000).fold(0.2, |x, _| x + speed(x) * 1e-4);
        let mut rig = Rig::scene(&format!("{DOT}, loop: [magnet: {{ strength: {strength}, radius: 0.4 }}]"), 128, 128);
        assert_near(rig.draw_once("dot").run_for(0.3).history().centroid(), [expected, 0.0], 0.004);
        assert!(rig.run_for(2.0).history().peak() <= 1.0);
    }
}

#[test]
fn kaleido_repeats_and_mirrors_its_wedge() {
    for (segments, angle) in [(1, 0f32), (5, 0.0), (6, 10.0)] {
        let position = |degrees: f32| (0.4 * degrees.to_radians().cos(), 0.4 * degrees.to_radians().sin());
        let (x, y) = position(angle + 12.0);
        let post = format!("post: [kaleido: {{ segments: {segments}, angle: {angle}, edge: black }}]");
        let chains = format!("source: [dot: {{ x: {x}, y: {y}, radius: 0.03 }}], {post}");
        let linear = Rig::scene(&chains, 201, 201).run(1).linear();
        for (sector, side) in (0..segments).flat_map(|sector| [(sector, 12.0), (sector, -12.0)]) {
            let (x, y) = position(angle + side + 360.0 * sector as f32 / segments as f32);
            assert_eq!(linear.at(x, y)[0], 1.0);
        }
        assert_near([linear.mean(0)], [2.0 * segments as f32 * std::f32::consts::PI * 0.0009], 0.001);
    }
}

#[test]
fn uniforms_and_varyings_carry_the_same_numbers() {
    let setlist =
        "scenes: [{ name: a, source: [orbit], loop: [swirl, magnet, hue, decay], post: [kaleido, bloom, tonemap] }]";
    let [none, some, all] = [0, 3, 14].map(|varyings| {
        let mut gpu = GPU.clone();
        gpu.varyings = varyings;
        Rig::yaml(&gpu, setlist, Size::new(64, 36)).run(8).srgb()
    });
    assert!(all.peak() > 100.0 && none.distance(&all) < 0.05 && some.distance(&all) < 0.05);
}

/// Each position is traced back through a second of ticks, once by the shader's own code and once exactly.
#[test]
fn a_second_of_the_short_forms_of_swirl_and_magnet_stays_within_a_quarter_of_a_pixel() {
    type Field<'a> = &'a dyn Fn([f64; 2]) -> [f64; 2];
    let swirl = |degrees: f64| {
        move |[x, y]: [f64; 2]| {
            [y, -x].map(|component| component * degrees.to_radians() * (1.0 - x * x - y * y).max(0.0).powi(4))
        }
    };
    let magnet = |strength: f64, twist: f64| {
        move |[x, y]: [f64; 2]| {
            let (far, reach) = (x * x + y * y, 0.09);
            [x - twist * y, y + twist * x]
                .map(|component| component * strength * reach / ((far + 0.04 * reach).sqrt() * (far + reach)))
        }
    };
    let cases: [(&str, &str, Field); 4] = [
        ("swirl", "amount: 100", &swirl(100.0)),
        ("swirl", "amount: 720", &swirl(720.0)),
        ("magnet", "strength: 0.2", &magnet(0.2, 0.0)),
        ("magnet", "strength: 0.25, twist: 1", &magnet(0.25, 1.0)),
    ];
    for (effect, settings, backward) in cases {
        let code = std::fs::read_to_string(format!("{SHADER_FOLDER}/{effect}.wgsl")).unwrap();
        let header = "buffers: { path: { format: rgba32f } }\npasses: [{ run: follow, into: path }]\n*/";
        let follow = "fn follow(at: vec2f, texel: vec2i) -> vec4f { return vec4f(step_back(select(path_texel(texel).xy, at, params.first > 0.0)), params.gentle, 0.0); }
            fn warp(at: vec2f) -> vec2f { return path(at).xy; }";
        let file = TempFile::wgsl(&(code.replacen("*/", header, 1).replace("fn warp(", "fn step_back(") + follow));
        let chains = format!("loop: [wgsl: {{ id: it, file: {file}, {settings} }}]");
        let path = Rig::scene(&chains, 32, 32).run(60).buffer("it", "path");
        for (start, [x, y, is_short, _]) in path.positions() {
            let step = |at: [f64; 2], by: [f64; 2], seconds: f64| [0, 1].map(|axis| at[axis] + by[axis] * seconds);
            let exact = (0..4000).fold(start.map(f64::from), |at, _| {
                step(at, backward(step(at, backward(at), 0.5 / 4000.0)), 1.0 / 4000.0)
            });
            let pixels = 1080.0 * (exact[0] - f64::from(x)).hypot(exact[1] - f64::from(y));
            assert!(is_short == 1.0 && pixels < 0.25, "{effect} {settings} is {pixels} pixels out at {start:?}");
        }
    }
}
