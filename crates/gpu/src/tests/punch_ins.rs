//! Checks the timing of `strobe` and `stutter`, and that the flash guard never acts on the strobe.

use super::rig::{Rig, TempFile};
use afterimage_core::random::random_unit;

const STROBE: &str = "/fx/strobe/enabled";
const STUTTER: &str = "/fx/stutter/enabled";

/// The mean sRGB colour of each tick. `play` runs before each, with the tick's number.
fn colors(rig: &mut Rig, ticks: u32, play: impl Fn(&mut Rig, u32)) -> Vec<[f32; 3]> {
    let color = |tick| {
        play(rig, tick);
        let srgb = rig.run(1).srgb();
        [0, 1, 2].map(|channel| srgb.mean(channel).round())
    };
    (0..ticks).map(color).collect()
}

/// The ticks in which the colour becomes `color`.
fn changes_to(colors: &[[f32; 3]], color: [f32; 3]) -> Vec<usize> {
    (1..colors.len()).filter(|tick| colors[*tick] == color && colors[tick - 1] != color).collect()
}

fn strobe_over_blue(bpm: f64) -> Rig {
    let mut rig = Rig::scene("source: [solid: { color: blue }], post: [strobe: { enabled: false }]", 8, 8);
    rig.send("/tempo/bpm", bpm);
    rig
}

#[test]
fn the_strobe_flashes_at_the_press_and_then_on_the_fastest_division_that_is_allowed() {
    let cases: [(f64, &[usize]); 4] = [
        (60.0, &[5, 30, 60, 90]),
        (128.0, &[5, 29, 57, 85]),
        (175.0, &[5, 42, 62, 83, 103]),
        (200.0, &[5, 36, 72, 108]),
    ];
    for (bpm, expected) in cases {
        let shown = colors(&mut strobe_over_blue(bpm), 112, |rig, tick| _ = rig.send(STROBE, f64::from(tick >= 5)));
        assert_eq!(changes_to(&shown, [255.0; 3]), expected, "{bpm} bpm");
        assert_eq!(changes_to(&shown, [0.0; 3]).len(), expected.len(), "{bpm} bpm");
    }
}

#[test]
fn a_tap_on_each_beat_gives_one_flash_and_then_the_picture() {
    let tap = |rig: &mut Rig, tick| _ = rig.send(STROBE, f64::from((5..7).contains(&(tick % 28))));
    let shown = colors(&mut strobe_over_blue(128.0), 84, tap);
    assert_eq!(changes_to(&shown, [255.0; 3]), [5, 33, 61]);
    assert_eq!(changes_to(&shown, [0.0, 0.0, 255.0]), [25, 53, 81]);
}

#[test]
fn the_guard_never_acts_on_the_strobe_however_it_is_played() {
    let cases = [
        (60, "gray", "white"),
        (60, "white", "red"),
        (60, "red", "'#ffffff40'"),
        (24, "white", "gray"),
        (50, "gray", "red"),
        (144, "white", "blue"),
    ];
    for (seed, (tick_rate, picture, flash)) in (0u64..).zip(cases) {
        let play = |rig: &mut Rig, tick: u32| {
            let seconds = f64::from(tick) / f64::from(tick_rate);
            let random = |salt: u64, held: f64| random_unit(seed << 32 | salt << 16 | (seconds / held) as u64);
            let is_held = seconds < 2.0 || random(0, 0.02 + 0.4 * random(1, 1.5)) < 0.6;
            let bpm = [175.0, 60.0, 400.0, 128.0, 171.0, 200.0][(seconds / 2.0) as usize];
            rig.send(STROBE, is_held.into()).send("/tempo/bpm", bpm);
            rig.send("/knob/fx/strobe/length", random(2, 0.3).round());
        };
        let chains = format!("source: [solid: {{ color: {picture} }}], post: [strobe: {{ color: {flash} }}]");
        let [unguarded, guarded] = [false, true].map(|is_guarded| {
            let mut rig = Rig::at_rate(tick_rate, &chains, 8, 8);
            rig.renderer.set_guard(is_guarded.then_some(&[]));
            colors(&mut rig, 12 * tick_rate, play)
        });
        assert!(changes_to(&unguarded, [0.0; 3]).len() > 12, "{chains}");
        assert!(unguarded == guarded, "{chains} at {tick_rate} ticks a second");
    }
}

#[test]
fn the_stutter_loops_what_follows_each_press() {
    // The red rises by one level in each sixtieth of a second.
    let clock = TempFile::wgsl(
        "/* phases: { levels: { speed: 60, wrap: 256 } } */
        fn draw(at: vec2f) -> vec4f { return vec4f(from_srgb(vec3f(params.levels / 255.0, 0.0, 0.0)), 1.0); }",
    );
    // At 90 bpm a beat is longer than the buffer, so the loop is half a beat.
    for (tick_rate, bpm, beats, length) in [(60, 120.0, 1.0, 30), (120, 150.0, 0.5, 12), (60, 90.0, 1.0, 20)] {
        let chains =
            format!("source: [wgsl: {{ file: {clock} }}], post: [stutter: {{ enabled: false, beats: {beats} }}]");
        let (mut rig, every) = (Rig::at_rate(tick_rate, &chains, 8, 8), tick_rate / 60);
        let press = |frame| [10..80, 90..160].into_iter().find(|held| held.contains(&frame)).map(|held| held.start);
        let play = |rig: &mut Rig, tick: u32| _ = rig.send(STUTTER, press(tick / every).is_some().into());
        let shown = colors(rig.send("/tempo/bpm", bpm), 170 * every, play);
        for (frame, [red, ..]) in (0..).zip(shown.into_iter().step_by(every as usize)) {
            let expected = press(frame).map_or(frame, |start: u32| start + (frame - start) % length);
            assert!((red - expected as f32).abs() <= 1.0, "frame {frame} at {bpm} bpm shows {red}, not {expected}");
        }
    }
}
