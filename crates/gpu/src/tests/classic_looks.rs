//! Compares the effects behind the classic feedback looks with computed values.

use super::rig::{Rig, TempFile, assert_near};

#[test]
fn displace_moves_the_picture_by_the_maps_colour_per_second() {
    let map = TempFile::png(2, 2, |_, _| [255, 0, 0, 255]);
    for tick_rate in [30, 120] {
        let chains = format!("source: [dot: {{ radius: 0.08 }}], loop: [displace: {{ map: {map}, amount: 0.4 }}]");
        let history = Rig::at_rate(tick_rate, &chains, 64, 64).draw_once("dot").run_for(0.5).history();
        assert_near(history.centroid(), [0.2, -0.2], 0.015);
    }
}

#[test]
fn copies_are_shrunk_and_placed_at_their_own_rate() {
    let dot = "source: [dot: { radius: 0.2 }]";
    let once = Rig::scene(&format!("{dot}, post: [copies: {{ count: 4, scale: 0.5 }}]"), 64, 64).run(1).linear();
    assert_near(
        [(0.3, 0.0), (0.0, -0.3), (0.0, 0.0), (0.3, 0.13)].map(|(x, y)| once.at(x, y)[0]),
        [1., 1., 0., 0.],
        0.02,
    );
    // Two steps take the dot to 0.2, and then to 0.2 + 0.5 · 0.2.
    for tick_rate in [30, 120] {
        let chains = format!("{dot}, loop: [copies: {{ count: 1, scale: 0.5, distance: 0.2, rate: 4 }}]");
        let history = Rig::at_rate(tick_rate, &chains, 64, 64).draw_once("dot").run_for(0.55).history();
        assert_near(history.centroid(), [0.3, 0.0], 0.01);
    }
}

#[test]
fn hsb_and_the_channel_mixer_follow_their_formulas() {
    let cases = [
        ("red", "hsb: { hue: 120 }", [0.0, 255.0, 0.0]),
        ("'#cc0000'", "hsb: { hue: 0, brightness: 0.4, brightness_edge: wrap }", [51.0, 0.0, 0.0]),
        ("'#cc0000'", "hsb: { hue: 0, brightness: 0.6, brightness_edge: fold }", [153.0, 0.0, 0.0]),
        ("'#c86428'", "channels: { preset: swap }", [40.0, 100.0, 200.0]),
    ];
    for (color, post, expected) in cases {
        let srgb = Rig::scene(&format!("source: [solid: {{ color: {color} }}], post: [{post}]"), 8, 8).run(1).srgb();
        assert_near([0, 1, 2].map(|channel| srgb.mean(channel)), expected, 2.0);
    }
}

#[test]
fn a_subtractive_fade_ends_on_time() {
    for tick_rate in [30, 120] {
        let mut rig = Rig::at_rate(tick_rate, "source: [solid], loop: [subtract: { amount: 1 }]", 8, 8);
        // It takes the square root of light as the brightness.
        assert_near([rig.draw_once("solid").run_for(0.5).linear().mean(0).sqrt()], [0.5], 0.02);
        assert_eq!(rig.run_for(0.55).srgb().peak(), 0.0);
    }
}

#[test]
fn a_slit_scan_shows_the_past_toward_the_bottom() {
    for tick_rate in [30, 120] {
        let mut rig = Rig::at_rate(tick_rate, "source: [solid], post: [slitscan: { time: 1 }]", 8, 32);
        let linear = rig.run_for(1.2).send("/fx/solid/enabled", 0.0).run_for(0.5).linear();
        assert_near([0.1, -0.1].map(|y| linear.at(0.0, y)[0]), [0.0, 1.0], 0.02);
    }
}

#[test]
fn mosh_drags_the_held_picture_along_with_its_guide_until_a_refresh() {
    let chains = "layers: [
        { name: guide, hidden: true, source: [noise: { scale: 6, speed: 0, cover: 0.7 }], loop: [shift: { x: 0.2 }] },
        { source: [dot: { radius: 0.1 }], post: [mosh: { guide: { layer: guide }, blocks: 0, bleed: 0 }] }]";
    let mut rig = Rig::scene(chains, 144, 144);
    assert_near(rig.draw_once("noise").run_for(0.5).linear().centroid(), [0.1, 0.0], 0.03);
    assert_near(rig.send("/fx/mosh/refresh", 1.0).run(1).linear().centroid(), [0.0, 0.0], 0.01);
}

#[test]
fn pixel_sorting_carries_bright_pixels_down_and_keeps_their_light() {
    let stripes = TempFile::png(32, 32, |_, y| if y % 2 == 0 { [255; 4] } else { [90, 90, 90, 255] });
    let chains = format!("source: [image: {{ file: {stripes} }}], post: [pixelsort: {{ length: 4, slide: 0 }}]");
    let mut rig = Rig::scene(&chains, 32, 32);
    let sorted = rig.run_for(1.0).linear();
    assert!(sorted.centroid()[1] < -0.1, "{:?}", sorted.centroid());
    assert_near([sorted.mean(0)], [0.55], 0.03);
}

#[test]
fn relief_lights_the_slope_that_faces_the_lamp() {
    let chains = "source: [solid: { color: '#404040' }, dot: { radius: 0.3, color: '#c0c0c0' }],
        post: [relief: { preset: matte, angle: 0, spin: 0, radius: 0.05 }]";
    let linear = Rig::scene(chains, 64, 64).run(1).linear();
    assert!(linear.at(0.27, 0.0)[0] > 1.5 * linear.at(-0.27, 0.0)[0]);
}
