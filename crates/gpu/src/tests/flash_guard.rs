//! Checks the flash guard's output, pixel by pixel, against the flash rule: at most a quarter of the picture may flash
//! more than three times in a second.

use super::{
    library::flashing_area,
    rig::{GPU, Pixels, Rig, TempFile},
};
use afterimage_core::{random::random_unit, size::Size};

const HALVES: &str = "source: [dot: { id: a, x: -0.5, radius: 0.5 }, dot: { id: b, x: 0.5, radius: 0.5 }]";

/// Records `count` frames at 60 Hz, in linear colour. `play` runs before each, with the frame's number.
fn frames(mut rig: Rig, guarded: bool, count: u32, play: impl Fn(&mut Rig, u32)) -> Vec<Pixels> {
    rig.renderer.set_guard(guarded.then_some(&[]));
    record(&mut rig, count, play)
}

fn record(rig: &mut Rig, count: u32, play: impl Fn(&mut Rig, u32)) -> Vec<Pixels> {
    let frame = |number| {
        play(rig, number);
        rig.run_for(1.0 / 60.0).linear()
    };
    (0..count).map(frame).collect()
}

/// The `frames` of two fresh rigs: without the guard, and with it.
fn both_ways(rig: impl Fn() -> Rig, count: u32, play: impl Fn(&mut Rig, u32)) -> [Vec<Pixels>; 2] {
    [false, true].map(|guarded| frames(rig(), guarded, count, &play))
}

/// The largest fraction of the picture that flashes more than three times in any second.
fn worst_area(frames: &[Pixels]) -> f32 {
    frames.windows(61).step_by(2).map(flashing_area).fold(0.0, f32::max)
}

/// Plays 2 s of `play` and 1.5 s without it. That must break the rule without the guard, keep it with the guard, and end
/// in the same frame either way. Returns the guarded frames.
#[track_caller]
fn assert_guarded(rig: impl Fn() -> Rig, play: impl Fn(&mut Rig, u32)) -> Vec<Pixels> {
    let [unguarded, guarded] = both_ways(rig, 210, |rig, frame| _ = (frame < 120).then(|| play(rig, frame)));
    let (before, after) = (worst_area(&unguarded), worst_area(&guarded));
    assert!(before > 0.25 && after <= 0.25, "{before} becomes {after}");
    assert!(unguarded.last() == guarded.last());
    guarded
}

/// A square wave between 0 and 1, at 60 frames a second.
fn square(hertz: f64, frame: u32) -> f64 {
    f64::from((f64::from(frame) * hertz / 60.0).fract() >= 0.5)
}

/// Plays a square wave to `address`.
fn strobe(address: &str, hertz: f64) -> impl Fn(&mut Rig, u32) {
    move |rig, frame| _ = rig.send(address, square(hertz, frame))
}

#[test]
fn a_strobe_of_any_rate_is_dimmed_at_any_tick_rate() {
    for (hertz, tick_rate) in [(3.4, 60), (4.0, 240), (7.5, 60), (30.0, 60)] {
        let rig = || Rig::at_rate(tick_rate, "source: [solid]", 16, 9);
        let guarded = assert_guarded(rig, strobe("/fx/solid/enabled", hertz));
        let brightest = guarded[70..118].iter().map(Pixels::peak).fold(0.0, f32::max);
        assert!((0.03..0.1).contains(&brightest), "{hertz} Hz gives {brightest}");
    }
}

#[test]
fn a_strobe_is_never_made_brighter_and_the_picture_is_back_soon_after_it() {
    let cases = [(3.4, true, true), (8.0, false, true), (8.0, true, false), (20.0, true, true)];
    for (hertz, starts_lit, ends_lit) in cases {
        let play = |rig: &mut Rig, frame| {
            let is_lit = if frame < 120 { (square(hertz, frame) == 0.0) == starts_lit } else { ends_lit };
            rig.send("/fx/solid/enabled", is_lit.into());
        };
        let [unguarded, guarded] = both_ways(|| Rig::scene("source: [solid]", 16, 9), 150, play);
        assert!(unguarded.iter().zip(&guarded).all(|(before, after)| after.peak() <= before.peak()), "{hertz} Hz");
        let back = 122 + (60.0 * (1.5 / hertz).min(0.4)) as usize;
        assert!(unguarded[back..] == guarded[back..], "{hertz} Hz");
    }
}

/// The fraction of the selected texels that the guard changed. `selects` receives a texel's position and its unguarded
/// colour.
fn changed_fraction(unguarded: &[Pixels], guarded: &[Pixels], selects: impl Fn([f32; 2], [f32; 4]) -> bool) -> f32 {
    let pairs =
        unguarded.iter().zip(guarded).flat_map(|(unguarded, guarded)| unguarded.positions().zip(&guarded.texels));
    let differ: Vec<_> = pairs.filter(|((at, linear), _)| selects(*at, *linear)).map(|((_, a), b)| a != *b).collect();
    differ.iter().filter(|differs| **differs).count() as f32 / differ.len() as f32
}

#[test]
fn a_moving_shape_and_a_slow_pulse_beside_a_strobe_are_unchanged() {
    let chains = "source: [dot: { id: a, x: -0.6, radius: 0.55 }, dot: { id: b, x: 0.8, y: 0.3 }, ring: { x: 0.5, y: -0.2, radius: 0.15 }]";
    let play = |rig: &mut Rig, frame| {
        rig.send("/fx/a/enabled", square(8.0, frame)).send("/fx/b/enabled", square(2.0, frame));
        rig.send("/fx/ring/x", 0.5 + 0.25 * (f64::from(frame) / 30.0).sin());
    };
    let [unguarded, guarded] = both_ways(|| Rig::scene(chains, 128, 64), 150, play);
    assert!(worst_area(&unguarded) > 0.25 && worst_area(&guarded) < 0.02);
    assert_eq!(changed_fraction(&unguarded[60..], &guarded[60..], |[x, _], _| x > 0.0), 0.0);
}

#[test]
fn a_singer_moving_in_front_of_a_strobe_stays_sharp_and_leaves_no_flashes() {
    let chains = "source: [solid, dot: { radius: 0.25, color: '#b08060' }]";
    let play = |rig: &mut Rig, frame| {
        rig.send("/fx/solid/enabled", square(8.0, frame)).send("/fx/dot/x", f64::from(frame) / 150.0 - 0.5);
    };
    let [unguarded, guarded] = both_ways(|| Rig::scene(chains, 256, 144), 150, play);
    let (unguarded, guarded) = (&unguarded[70..], &guarded[70..]);
    let is_singer = |_, [red, _, blue, _]: [f32; 4]| (red - 0.434).abs() < 0.006 && (blue - 0.117).abs() < 0.004;
    let singer = changed_fraction(unguarded, guarded, is_singer);
    let strobe = changed_fraction(unguarded, guarded, |_, linear| linear[2] == 1.0);
    assert!(singer < 0.03 && strobe > 0.998, "{singer} of her is changed, and {strobe} of the strobe");
}

#[test]
fn a_fader_that_moves_under_a_strobe_lets_no_flash_out() {
    let play = |rig: &mut Rig, frame| {
        rig.send("/fx/solid/enabled", square(8.0, frame))
            .send("/master/brightness", if frame < 90 { 1.0 } else { 0.7 });
    };
    let guarded = frames(Rig::scene("source: [solid]", 16, 9), true, 150, play);
    assert!(guarded[60..].iter().all(|frame| frame.peak() < 0.1));
}

#[test]
fn a_windows_region_is_checked_as_its_own_screen_also_in_a_fade_and_after_a_resize() {
    let scene = |name| format!("{{ name: {name}, source: [dot: {{ x: 0.75, y: 0.25, radius: 0.1 }}] }}");
    let (region, other) = ([0.8125, 0.125, 0.125, 0.25], [0.0, 0.0, 0.5, 1.0]);
    for post in ["", "levels"] {
        let setlist = format!("{{ fade: 9, post: [{post}], scenes: [{}, {}] }}", scene("a"), scene("b"));
        let [elsewhere, there] = [&[other][..], &[other, region]].map(|regions| {
            let mut rig = Rig::yaml(&GPU, &setlist, Size::new(64, 32));
            rig.renderer.set_guard(Some(regions));
            let shown = record(rig.run(1).send("/scene/next", 1.0), 130, |rig, frame| {
                rig.send("/scenes/*/fx/dot/enabled", square(10.0, frame));
                if frame == 100 {
                    rig.rescale(Size::new(96, 48));
                }
            });
            shown[60..].iter().map(|linear| linear.at(0.75, 0.25)[0]).fold(0.0, f32::max)
        });
        assert!(elsewhere > 0.99 && there < 0.1, "{elsewhere} and {there}");
    }
}

#[test]
fn two_strobes_that_overlap_in_stripes_keep_the_rule() {
    let stripes = moving_bars(0.0, 1.0);
    let chains = format!(
        "source: [wgsl: {{ id: a, file: {stripes}, mix: 0.4 }}, solid: {{ id: b, color: red, blend: difference }}]"
    );
    assert_guarded(
        || Rig::scene(&chains, 96, 54),
        |rig, frame| _ = rig.send("/fx/a/enabled", square(8.5, frame)).send("/fx/b/enabled", square(3.6, frame)),
    );
}

#[test]
fn random_flicker_and_ramps_keep_the_rule() {
    let shapes: [fn(u32) -> f64; 3] = [
        |frame| random_unit(frame.into()),
        |frame| 0.5 + 0.5 * (f64::from(frame) * 0.5).sin(),
        |frame| (-f64::from(frame % 9) / 2.0).exp(),
    ];
    let greys = TempFile::wgsl(
        "/* params: { grey: { default: 0, range: [0, 1], smooth: false } } */ fn draw(at: vec2f) -> vec4f { return vec4f(vec3f(params.grey), 1.0); }",
    );
    for shape in shapes {
        let rig = || Rig::scene(&format!("source: [wgsl: {{ id: it, file: {greys} }}]"), 16, 9);
        assert_guarded(rig, |rig, frame| _ = rig.send("/fx/it/grey", shape(frame)));
    }
}

#[test]
fn halves_in_opposition_a_fine_chessboard_cuts_and_the_test_pattern_are_caught() {
    let opposed = |rig: &mut Rig, frame| {
        rig.send("/fx/a/enabled", square(10.0, frame)).send("/fx/b/enabled", 1.0 - square(10.0, frame));
    };
    assert_guarded(|| Rig::scene(HALVES, 32, 16), opposed);
    let board = TempFile::wgsl(
        "/* params: { odd: { default: false } } */ fn draw(at: vec2f) -> vec4f { return vec4f(2.0 * fract(0.5 * (dot(floor(at * 36.0), vec2f(1.0)) + params.odd))); }",
    );
    let chains = format!("source: [wgsl: {{ id: board, file: {board} }}]");
    assert_guarded(|| Rig::scene(&chains, 64, 36), strobe("/fx/board/odd", 6.0));
    for fade in [0.0, 0.05] {
        let setlist = format!("{{ fade: {fade}, scenes: [{{ name: a, source: [solid] }}, {{ name: b }}] }}");
        let rig = || Rig::yaml(&GPU, &setlist, Size::new(16, 9));
        assert_guarded(rig, |rig, frame| _ = rig.send("/scene/go", 1.0 + square(6.0, frame)));
    }
    assert_guarded(|| Rig::scene("source: [solid]", 160, 90), strobe("/master/test_pattern", 10.0));
}

/// Moving bars that pass each position `hertz` times a second.
fn moving_bars(hertz: f64, width: f64) -> TempFile {
    TempFile::wgsl(&format!(
        "/* {{ params: {{ on: {{ default: true }} }}, phases: {{ gone: {{ speed: {hertz} * on }} }} }} */
        fn draw(at: vec2f) -> vec4f {{ return vec4f(f32(abs(at.x) < {width:?} && fract(at.x * 3.0 - params.gone) < 0.3)); }}"
    ))
}

#[test]
fn bars_that_sweep_by_keep_the_rule_however_fast_and_wide() {
    for (hertz, width) in [(3.6, 1.0), (5.0, 0.5), (8.0, 1.0), (17.0, 0.3)] {
        let bars = moving_bars(hertz, width);
        let rig = || Rig::scene(&format!("source: [wgsl: {{ id: bars, file: {bars} }}]"), 128, 72);
        assert_guarded(rig, |rig, frame| _ = rig.send("/fx/bars/on", f64::from(frame < 119)));
    }
}

#[test]
fn busy_motion_is_dimmed_and_keeps_its_shapes() {
    let specks = TempFile::wgsl(
        "/* phases: { gone: { speed: 9 } } */
        fn draw(at: vec2f) -> vec4f { return vec4f(0.2 * f32(at.x < -0.3 && fract(at.x * 6.0 - params.gone) < 0.4)); }",
    );
    let rig = || Rig::scene(&format!("source: [wgsl: {{ file: {specks} }}]"), 128, 72);
    let [unguarded, guarded] = both_ways(rig, 180, |_, _| {});
    assert!(worst_area(&unguarded) > 0.25 && worst_area(&guarded) <= 0.25);
    let row: Vec<_> = (4..40).map(|x| guarded[179].texel(x, 9)[1]).collect();
    let contrast = row.iter().copied().fold(0.0, f32::max) - row.iter().copied().fold(1.0, f32::min);
    assert!(contrast > 0.04, "{contrast}");
}

#[test]
fn saturated_red_is_caught_against_a_grey_of_its_luminance_and_against_a_darker_red() {
    let red = |[r, g, b, _]: [f32; 4]| [if r >= 0.8 * (r + g + b) { 1.6 * (r - g - b).min(0.4) } else { 0.0 }; 4];
    let redness = |frames: &[Pixels]| frames.iter().map(|frame| frame.map(red)).collect::<Vec<_>>();
    for (under, luminance_flashes) in [("#7f7f7f", 0.0), ("#700000", 1.0)] {
        let chains = format!("source: [solid: {{ id: under, color: '{under}' }}, solid: {{ color: red }}]");
        let [unguarded, guarded] = both_ways(|| Rig::scene(&chains, 16, 9), 120, strobe("/fx/solid/enabled", 10.0));
        assert_eq!([worst_area(&unguarded), worst_area(&redness(&unguarded))], [luminance_flashes, 1.0]);
        assert!(worst_area(&guarded) <= 0.25 && worst_area(&redness(&guarded)) <= 0.25, "over {under}");
    }
}

#[test]
fn a_rapidly_toggled_blackout_is_black_at_once_and_only_its_release_waits() {
    for (hertz, is_frozen) in [(3.5, false), (5.0, true), (15.0, false)] {
        let play = |rig: &mut Rig, frame| {
            rig.send("/master/freeze", f64::from(is_frozen && frame > 0));
            rig.send("/master/blackout", square(hertz, frame) * f64::from(frame < 119));
        };
        let guarded = assert_guarded(|| Rig::scene("source: [solid]", 16, 9), play);
        assert!((0..119).all(|frame| square(hertz, frame) == 0.0 || guarded[frame as usize].peak() == 0.0));
    }
}

#[test]
fn no_rhythm_gets_a_fourth_flash_through() {
    for seed in 0..6 {
        let play = |rig: &mut Rig, frame: u32| {
            let random = |salt: u64, held: u32| random_unit(seed << 32 | salt << 16 | u64::from(frame / held));
            let held = 1 + (12.0 * random(0, 45)) as u32;
            rig.send("/fx/a/enabled", random(1, held).round()).send("/fx/b/enabled", random(2, held).round());
            rig.send("/master/blackout", f64::from(seed % 2 == 0 && random(3, held) > 0.7));
        };
        assert!(worst_area(&frames(Rig::scene(HALVES, 32, 16), true, 360, play)) <= 0.25, "seed {seed}");
    }
}

#[test]
fn a_slow_pulse_a_small_strobe_and_a_calm_scene_are_unchanged() {
    for (chains, hertz) in [
        ("source: [solid: { id: a }]", 2.9),
        ("source: [dot: { id: a, radius: 0.25 }]", 15.0),
        ("source: [orbit, dot: { id: a }], loop: [zoom, swirl, decay], post: [kaleido]", 0.5),
    ] {
        let [unguarded, guarded] = both_ways(|| Rig::scene(chains, 64, 36), 150, strobe("/fx/a/enabled", hertz));
        assert!(unguarded == guarded, "{chains}");
    }
}
