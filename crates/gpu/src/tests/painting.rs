//! Paint lands under the pointer whatever warps follow the brush, and goes into a simulation that is paused or slow.

use afterimage_core::{command::Command, size::Size};

use super::rig::{GPU, Rig, TempFile, assert_near};

const BRUSH: &str = "brush: { down: false, radius: 0.04, softness: 0 }";
const SIDE: u32 = 96;
const PIXEL: f32 = 1.0 / SIDE as f32;

fn touch(rig: &mut Rig, x: f32, y: f32, down: bool) -> &mut Rig {
    rig.apply(Command::Pointer { x: x.into(), y: y.into(), down }).run(1)
}

fn reds<const N: usize>(rig: &mut Rig, places: [(f32, f32); N]) -> [f32; N] {
    let picture = rig.linear();
    places.map(|(x, y)| picture.at(x, y)[0].round())
}

#[test]
fn paint_lands_under_the_pointer_through_every_chain() {
    let shear = TempFile::wgsl("/* version: 1 */ fn warp(at: vec2f) -> vec2f { return at + vec2f(0.4 * at.y, 0.0); }");
    let setlist = format!(
        "signals: {{ sway: {{ lfo: sine, seconds: 1 }} }}
post: [shift: {{ x: 0.1, edge: black }}]
scenes:
  - name: a
    layers:
      - {{ name: other, post: [zoom: {{ id: elsewhere, amount: 2 }}] }}
      - name: painted
        source: [{BRUSH}, rotate: {{ amount: 40, spin: 90, edge: black }}]
        post: [zoom: {{ amount: 0.5 }}, bloom: {{ amount: 0 }}, swirl: {{ amount: 60, mix: 0.5 }}]
    post: [wgsl: {{ id: shear, file: {shear}, mix: 0.7, edge: black }}]
    modulate: [{{ from: sway, to: /fx/zoom/amount, depth: 0.05 }}]"
    );
    let mut rig = Rig::yaml(&GPU, &setlist, Size::new(SIDE, SIDE));
    for [x, y] in [[0.3, 0.2], [-0.2, -0.25], [0.0, 0.0]] {
        assert_near(touch(rig.run(10), x, y, true).linear().centroid(), [x, y], PIXEL);
        touch(&mut rig, x, y, false);
    }
}

#[test]
fn a_position_that_is_set_stays_in_the_brushes_own_picture() {
    let mut rig = Rig::scene(&format!("source: [{BRUSH}], post: [zoom: {{ amount: 1 }}]"), SIDE, SIDE);
    touch(touch(&mut rig, 0.3, 0.3, true), 0.3, 0.3, false).send("/fx/brush/down", 1.0);
    assert_near(rig.run(1).linear().centroid(), [0.3, 0.3], PIXEL);
    rig.send("/fx/brush/x", 0.1).send("/fx/brush/y", -0.15);
    assert_near(rig.run(2).linear().centroid(), [0.2, -0.3], PIXEL);
}

#[test]
fn a_stroke_is_joined_in_a_kaleidoscope_and_lifts_at_a_seam() {
    let mut rig = Rig::scene(&format!("source: [{BRUSH}], loop: [], post: [kaleido]"), SIDE, SIDE);
    touch(touch(&mut rig, -0.05, -0.2, true), -0.1, -0.45, true);
    assert_eq!(reds(&mut rig, [(-0.05, -0.2), (-0.075, -0.325), (-0.1, -0.45), (0.0, 0.0)]), [1.0, 1.0, 1.0, 0.0]);

    let tiled = format!("source: [{BRUSH}], loop: [], post: [tile: {{ count: 2, edge: wrap }}]");
    let mut rig = Rig::scene(&tiled, SIDE, SIDE);
    touch(touch(&mut rig, 0.22, 0.1, true), 0.28, 0.1, true);
    assert_eq!(reds(&mut rig, [(0.22, 0.1), (0.28, 0.1), (0.0, 0.1)]), [1.0, 1.0, 0.0]);
}

#[test]
fn a_magnet_on_the_screen_pulls_toward_that_place() {
    let chains = "source: [dot: { radius: 0.02 }], post: [zoom: { amount: 1 }],
        loop: [magnet: { x: 0.3, y: -0.2, strength: 1, radius: 1, on_screen: true }]";
    let mut rig = Rig::scene(chains, SIDE, SIDE);
    // It also shrinks what it pulls, so the dot is caught while it can still be seen.
    let [x, y] = rig.draw_once("dot").run(25).history().centroid();
    assert_near([x, y], [0.15, -0.1], 0.03);
}

#[test]
fn a_paused_or_slow_fir_takes_the_whole_stroke_and_nothing_else() {
    for fir in ["paused: true", "paused: true, feed: once", "rate: 1"] {
        let chains = format!("source: [dot: {{ enabled: false }}, {BRUSH}, fir: {{ {fir} }}], post: [zoom]");
        let mut rig = Rig::scene(&chains, SIDE, SIDE);
        rig.run(1).send("/fx/dot/enabled", 1.0);
        for (x, down) in [(-0.4, true), (0.0, true), (0.4, true), (0.4, false)] {
            touch(&mut rig, x, 0.35, down);
        }
        assert_eq!(reds(rig.run(2), [(-0.2, 0.35), (0.2, 0.35), (0.0, 0.0)]), [1.0, 1.0, 0.0], "{fir}");
    }
}
