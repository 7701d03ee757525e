//! Layers, the master chain across scene changes, and the test pattern.

use super::rig::{GPU, Rig, assert_near};
use afterimage_core::size::Size;

const SIZE: Size = Size::new(48, 48);

#[test]
fn each_layer_has_its_own_history_decay_and_post() {
    let layers = "layers: [
           { name: back, source: [dot: { id: a, x: -0.25, color: red }], loop: [decay: { id: slow, half_life: 1 }] },
           { name: front, source: [dot: { id: b, color: lime }], loop: [decay: { half_life: 0.25 }], post: [shift: { x: 0.25 }] }]";
    let mut rig = Rig::scene(layers, 48, 48);
    let linear = rig.run(1).send("/fx/a/enabled", 0.0).send("/fx/b/enabled", 0.0).run_for(0.5).linear();
    assert_near([linear.at(-0.25, 0.0)[0], linear.at(0.25, 0.0)[1], linear.at(0.0, 0.0)[1]], [0.707, 0.25, 0.0], 0.01);
    assert_eq!(rig.send("/master/clear", 1.0).run(1).linear().peak(), 0.0);
}

#[test]
fn layers_blend_from_the_bottom_and_are_addressed_by_name() {
    let layers = "layers: [{ source: [solid: { id: a, color: red }] }, { name: top, mix: 0.25, source: [solid: { color: blue }] }]";
    let mut rig = Rig::scene(layers, 8, 8);
    assert_near(rig.run(1).linear().texel(4, 4), [0.75, 0.0, 0.25, 1.0], 0.01);
    rig.send("/fx/top/blend", 1.0).send("/fx/top/mix", 1.0).send("/fx/layer1/inject/gain", 0.5);
    assert_near(rig.run(9).linear().texel(4, 4), [0.5, 0.0, 1.0, 1.0], 0.01);
}

#[test]
fn sixteen_layers_draw_and_the_scenes_source_includes_each_layers_source() {
    let layer = |n: i32| {
        let x = f64::from(n - 8) / 17.0;
        format!("{{ source: [dot: {{ id: d{n}, radius: 0.02, x: {x} }}], post: [shift: {{ id: s{n}, y: 0.25 }}] }}")
    };
    let layers = (0..16).map(layer).collect::<Vec<_>>().join(", ");
    let linear = Rig::scene(&format!("layers: [{layers}], post: [source]"), 136, 136).run(1).linear();
    assert!((-8..8).all(|n| [0.0, 0.25].map(|y| linear.at(n as f32 / 17.0, y)[0]) == [1.0; 2]));
}

#[test]
fn a_cut_hands_each_history_to_the_layer_of_its_name() {
    let setlist = "scenes:
      - { name: a, layers: [{ name: x, source: [solid: { color: red }], loop: [] }, { name: y, source: [dot: { color: blue }], loop: [] }] }
      - { name: b, layers: [{ name: y, loop: [] }] }
      - { name: c, loop: [] }";
    let mut rig = Rig::yaml(&GPU, setlist, SIZE);
    for _ in 0..2 {
        let linear = rig.run(1).send("/scene/next", 1.0).run(1).linear();
        assert_eq!([linear.at(0.0, 0.0), linear.at(0.4, 0.4)], [[0.0, 0.0, 1.0, 1.0], [0.0, 0.0, 0.0, 1.0]]);
    }
}

#[test]
fn the_master_chain_keeps_its_state_through_cuts_and_fades() {
    let setlist = "post: [polygon: { spin: 50, radius: 0.3 }, life: { cell_size: 1, feed: once }, orbit]
scenes: [{ name: a }, { name: b, layers: [{}, {}] }, { name: c, fade: 0.5 }]
modulate: [{ from: phase, to: /master/fx/orbit/radius, depth: 0.1 }]";
    let [mut changed, mut unchanged] = [0; 2].map(|_| Rig::yaml(&GPU, setlist, SIZE));
    for rig in [&mut changed, &mut unchanged] {
        rig.send("/master/fx/life/rate", 20.0).run(10);
    }
    for ticks in [10, 15, 30] {
        let (found, expected) = (changed.send("/scene/next", 1.0).run(ticks).srgb(), unchanged.run(ticks).srgb());
        assert!(found.distance(&expected) < 0.05 && expected.mean(0) > 5.0);
    }
}

#[test]
fn the_test_pattern_replaces_the_picture_and_obeys_a_blackout() {
    let mut rig = Rig::scene("", 160, 90);
    let pattern = rig.send("/master/test_pattern", 1.0).run(1).srgb();
    assert_eq!([pattern.texel(0, 40), pattern.texel(9, 9)], [[255.0; 4], [255.0, 0.0, 0.0, 255.0]]);
    assert_eq!(rig.send("/master/blackout", 1.0).run(1).srgb().peak(), 0.0);
}
