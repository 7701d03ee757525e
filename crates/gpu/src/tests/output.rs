//! From linear colour to the screen: dither, brightness, freezing, letterboxing, tone mapping and fades.

use super::rig::{GPU, Rig, assert_near};
use afterimage_core::size::Size;

fn grey(level: f32, post: &str) -> Rig {
    let chains = format!("source: [solid: {{ color: [{0}, {0}, {0}] }}], post: [{post}]", level / 255.0);
    let mut rig = Rig::scene(&chains, 32, 32);
    rig.run(1);
    rig
}

#[test]
fn dither_keeps_the_mean_between_two_levels_and_black_exactly_black() {
    for level in [0.75, 3.25, 12.5, 128.0, 200.3, 255.0] {
        let srgb = grey(level, "").srgb();
        assert_near([srgb.mean(0)], [level], 0.04);
        assert!(srgb.texels.iter().all(|texel| (texel[0] - level).abs() <= 1.0));
    }
    assert_eq!(grey(0.48, "").srgb().peak(), 0.0);
}

#[test]
fn brightness_scales_the_encoded_picture_and_blackout_acts_at_once_even_when_frozen() {
    let mut rig = grey(200.0, "");
    assert_near([rig.send("/master/brightness", 0.5).run(9).srgb().mean(0)], [100.0], 0.1);
    assert_eq!(rig.send("/master/freeze", 1.0).run(1).send("/master/blackout", 1.0).run(1).srgb().peak(), 0.0);
    assert_near([rig.send("/master/blackout", 0.0).run(1).srgb().mean(0)], [100.0], 0.1);
}

#[test]
fn a_message_shows_in_the_very_next_tick() {
    let mut rig = grey(200.0, "");
    assert!(rig.send("/master/brightness", 0.0).run(1).srgb().mean(0) < 170.0);
}

#[test]
fn a_frozen_picture_stays_the_same_to_the_last_bit() {
    let mut rig = Rig::scene("source: [orbit], loop: [zoom, decay], post: [kaleido: { spin: 90 }, bloom]", 64, 36);
    let before = rig.run(30).srgb();
    let frozen = rig.send("/master/freeze", 1.0).send("/fx/kaleido/angle", 20.0).run(20).srgb();
    assert!(before.peak() > 0.0 && before == frozen);
    assert!(before != rig.send("/master/freeze", 0.0).run(1).srgb());
}

#[test]
fn a_window_of_another_shape_is_letterboxed_and_does_not_change_the_history() {
    let mut rig = Rig::scene("source: [solid], loop: []", 32, 32);
    let window = rig.draw_once("solid").run(1).draw_window(Size::new(120, 40));
    assert_eq!([39, 40, 79, 80].map(|x| window.texel(x, 20)[0]), [0.0, 255.0, 255.0, 0.0]);
    assert_eq!(rig.run(1).srgb().mean(0), 255.0);
}

#[test]
fn tone_mapping_follows_reinhard_and_the_filmic_curve_keeps_hue() {
    assert_near([grey(255.0, "tonemap: { curve: reinhard, exposure: 2 }").linear().mean(0)], [0.8], 0.003);
    let chains = "source: [solid: { color: [1, 0.7354, 0] }], post: [tonemap: { exposure: 1.5 }]";
    let [red, green, blue, _] = Rig::scene(chains, 8, 8).run(1).linear().texel(4, 4);
    assert!(red < 1.0);
    assert_near([(green - blue) / (red - blue)], [0.5], 0.02);
}

#[test]
fn bloom_adds_the_same_energy_at_any_canvas_size() {
    for height in [90, 400] {
        let mut rig =
            Rig::scene("source: [dot: { radius: 0.05 }], loop: [bloom: { amount: 3, threshold: 0 }]", height, height);
        let before = rig.draw_once("dot").history().mean(0);
        let after = rig.run(1).history();
        assert_near([after.mean(0) / before], [1.05], 0.003);
        assert!(after.at(0.07, 0.0)[0] > after.at(0.15, 0.0)[0] && after.at(0.15, 0.0)[0] > 0.0);
    }
}

#[test]
fn the_source_effect_draws_the_clean_source_over_what_post_did() {
    let linear = Rig::scene("source: [dot: { x: 0.2 }], post: [shift: { y: 0.3 }, source]", 64, 64).run(1).linear();
    assert_eq!([linear.at(0.2, 0.0)[0], linear.at(0.2, 0.3)[0], linear.at(0.2, 0.15)[0]], [1.0, 1.0, 0.0]);
}

#[test]
fn a_fade_keeps_its_brightness_and_a_melt_starts_from_the_history() {
    let setlist = "scenes:
          - { name: red, source: [solid: { color: red }], loop: [] }
          - { name: blue, fade: 1, source: [solid: { color: blue }], loop: [] }
          - { name: green, fade: { seconds: 1, melt: true }, source: [solid: { color: lime }], loop: [] }
          - { name: black, fade: 1, loop: [] }";
    let mut rig = Rig::yaml(&GPU, setlist, Size::new(8, 8));
    let half = 255.0 * 0.5f32.sqrt();
    assert_near(rig.run(1).send("/scene/next", 1.0).run(30).srgb().texel(4, 4), [half, 0.0, half, 255.0], 1.0);
    assert_near(rig.draw_window(Size::new(20, 20)).texel(9, 9), [half, 0.0, half, 255.0], 1.0);
    assert_eq!(rig.run(30).srgb().texel(4, 4), [0.0, 0.0, 255.0, 255.0]);
    assert_eq!(rig.send("/scene/next", 1.0).run(60).srgb().texel(4, 4), [0.0, 255.0, 255.0, 255.0]);

    // A third scene joins the first two, and a reused renderer starts empty.
    rig.send("/scene/go", 1.0).send("/master/clear", 1.0).run(1).send("/scene/go", 2.0).run(30).send("/scene/go", 4.0);
    assert_near(rig.run(30).srgb().texel(4, 4), [127.5, 0.0, 127.5, 255.0], 1.0);
    let frozen = rig.send("/master/freeze", 1.0).send("/master/brightness", 0.5).run(60).srgb();
    assert_near(frozen.texel(4, 4), [63.75, 0.0, 63.75, 255.0], 1.0);
    assert_eq!(rig.send("/master/freeze", 0.0).run(30).srgb().peak(), 0.0);
}

#[test]
fn a_bloom_that_repeats_the_stages_before_it_looks_like_one_that_reads_them_stored() {
    for height in [72, 400] {
        // `rotate` is not declared linear, so the picture after it is stored.
        let [repeated, stored] = ["", "rotate: { amount: 0 },"].map(|between| {
            let chains = format!(
                "source: [ring: {{ x: 0.2, color: orange }}], loop: [zoom, decay],
                post: [source: {{ blend: add }}, kaleido: {{ edge: wrap }}, vignette, {between} bloom: {{ amount: 2 }}]"
            );
            Rig::scene(&chains, height, height).run(5).srgb()
        });
        assert!(repeated.distance(&stored) < 0.5 && stored.mean(0) > 10.0, "{}", repeated.distance(&stored));
    }
}
