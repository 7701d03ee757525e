//! Compares single effects with computed values.

use super::rig::{GPU, Pixels, Rig, TempFile, assert_near};
use afterimage_core::{command::Command, size::Size};

const WHITE: f32 = 1.0;

/// The variance along x of the red channel's distribution.
fn variance(pixels: &Pixels) -> f32 {
    let centre = pixels.centroid()[0];
    pixels.positions().map(|([x, _], texel)| (x - centre).powi(2) * texel[0]).sum::<f32>()
        / (pixels.mean(0) * pixels.texels.len() as f32)
}

#[test]
fn an_image_of_the_canvass_size_maps_pixel_to_pixel() {
    let pixel = |x, y| [(x * 7 + y * 31) as u8, (x * y) as u8, (x ^ y) as u8 * 4, 255];
    let image = TempFile::png(37, 23, pixel);
    let srgb = Rig::scene(&format!("source: [image: {{ file: {image} }}]"), 37, 23).run(1).srgb();
    for (x, y) in (0..37).flat_map(|x| (0..23).map(move |y| (x, y))) {
        assert_near(srgb.texel(x, y), pixel(x, y).map(f32::from), 1.0);
    }
}

#[test]
fn an_image_is_fitted_anchored_and_filtered() {
    let square = TempFile::png(8, 8, |_, _| [255; 4]);
    let stripes = TempFile::png(1000, 500, |x, _| [255 * (x % 2) as u8, 0, 0, 255]);
    let placed = |settings: &str| {
        let history =
            Rig::scene(&format!("source: [image: {{ file: {square}, {settings} }}]"), 64, 32).run(1).history();
        [history.mean(0), history.centroid()[0], history.centroid()[1]]
    };
    assert_near(placed(""), [0.5, 0.0, 0.0], 0.002);
    assert_near(placed("fit: cover"), [1.0, 0.0, 0.0], 0.002);
    assert_near(placed("fit: stretch, scale: 0.5, anchor: left"), [0.25, -0.5, 0.0], 0.002);
    assert_near(placed("scale: 0.25, anchor: bottom_right, x: -0.125"), [1.0 / 32.0, 0.75, -0.375], 0.002);
    let shrunk = Rig::scene(&format!("source: [image: {{ file: {stripes} }}]"), 62, 31).run(1).history();
    assert!(shrunk.texels.iter().all(|texel| (texel[0] - 0.5).abs() < 0.02));
}

#[test]
fn outlines_have_their_length() {
    let lengths = [
        ("ring: { radius: 0.3,", 0.6 * std::f32::consts::PI),
        ("ring: { radius: 0.3, arcs: 2, gap: 0.5,", 0.97),
        ("polygon: { sides: 6, radius: 0.3,", 1.8),
    ];
    for (shape, length) in lengths {
        let history = Rig::scene(&format!("source: [{shape} thickness: 0.02 }}]"), 200, 200).run(1).history();
        assert_near([history.mean(0) / 0.02], [length], 0.02);
    }
}

#[test]
fn spectrum_and_waveform_draw_the_sound() {
    let mut rig =
        Rig::scene("source: [spectrum: { width: 1, bars: 4, rest: 0, height: 0.4, palette: [white, white] }]", 64, 64);
    rig.sound.shape.spectrum[48..].fill(0.5);
    let history = rig.run(1).history();
    assert_near([history.mean(0), history.centroid()[0]], [0.25 * 0.6 * 0.4, 0.375], 0.003);
    let mut rig = Rig::scene("source: [waveform: { width: 2, height: 0.4, thickness: 0.03 }]", 64, 64);
    rig.sound.shape.waveform.fill(-0.5);
    assert_near(rig.run(1).history().centroid(), [0.0, -0.2], 0.003);
}

#[test]
fn a_note_spawns_a_burst_placed_by_pitch_and_sized_by_velocity() {
    let setlist = "{ scenes: [{ name: a, source: [burst: { shape: disc, scatter: 0, width: 0.5, palette: [white, white] }] }], midi: [{ notes: [48, 96], to: /fx/burst/spawn }] }";
    let play = |note, velocity| {
        let mut rig = Rig::yaml(&GPU, setlist, Size::new(128, 64));
        rig.apply(Command::Midi { port: "".into(), message: [0x90, note, velocity] })
            .apply(Command::Midi { port: "".into(), message: [0x80, note, 64] });
        (rig.run(30).history(), rig.run(20).history().peak())
    };
    let ((low, left), (high, _)) = (play(48, 127), play(84, 64));
    let found = [low.centroid()[0], high.centroid()[0], high.mean(0) / low.mean(0), left];
    assert_near(found, [-0.5, 0.25, 0.254, 0.0], 0.01);
    assert_eq!(play(47, 127).0.peak(), 0.0);
}

#[test]
fn the_brush_joins_a_stroke_and_lifts_between_strokes() {
    let mut rig = Rig::scene("source: [brush: { down: false, radius: 0.04, softness: 0 }], loop: []", 64, 64);
    for (x, y, down) in [(-0.4, 0.3, true), (0.4, 0.3, true), (0.4, 0.3, false), (0.4, -0.3, true)] {
        rig.apply(Command::Pointer { x, y, down }).run(1);
    }
    let history = rig.history();
    let found = [(0.0, 0.3), (0.4, -0.3), (0.4, 0.0), (-0.2, 0.15)].map(|(x, y)| history.at(x, y)[0]);
    assert_eq!(found, [WHITE, WHITE, 0.0, 0.0]);
}

#[test]
fn static_warps_move_a_dot_to_its_computed_positions() {
    let cases: [(&str, &[(f32, f32)]); 5] = [
        ("mirror: { keep: top_right }", &[(0.3, 0.15), (-0.3, 0.15), (-0.3, -0.15)]),
        ("tile: { count: 3, edge: wrap }", &[(0.1, 0.05), (0.433, 0.05), (-0.233, -0.283)]),
        ("polar: { radius: 0.5 }", &[(0.309, -0.1)]),
        ("polar: { radius: 0.5 }, polar: { id: back, mode: unroll, radius: 0.5 }", &[(0.3, 0.15)]),
        ("wave: { amount: 0.2, length: 1.2, speed: 0 }", &[(0.3, 0.35)]),
    ];
    for (post, lit) in cases {
        let chains = format!("source: [dot: {{ x: 0.3, y: 0.15, radius: 0.04 }}], post: [{post}]");
        let linear = Rig::scene(&chains, 200, 200).run(1).linear();
        assert!(lit.iter().all(|&(x, y)| linear.at(x, y)[0] > 0.9) && linear.mean(0) < 0.025, "{post}");
    }
}

#[test]
fn flow_preserves_area_and_is_the_same_at_any_tick_rate() {
    let [slow, fast] = [30, 120].map(|tick_rate| {
        let chains = "source: [dot: { radius: 0.12 }], loop: [flow: { amount: 0.1, scale: 1.5 }]";
        Rig::at_rate(tick_rate, chains, 128, 128).draw_once("dot").run_for(1.0).history()
    });
    assert_near([slow.mean(0), fast.mean(0)], [std::f32::consts::PI * 0.0144; 2], 0.002);
    assert_near(slow.centroid(), fast.centroid(), 0.004);
    assert!(slow.centroid()[0].hypot(slow.centroid()[1]) > 0.02);
}

#[test]
fn drag_measures_the_sources_velocity_and_points_toward_it() {
    // In its first ticks this orbit moves straight up at 0.5 heights a second.
    let orbit = "orbit: { radius: 0.06, width: 0, height: 2, ratio: 1, speed: 0.04 }";
    let mut rig = Rig::scene(&format!("source: [{orbit}], loop: [drag: {{ inertia: 0.01 }}]"), 144, 144);
    let field = rig.run(12).buffer("drag", "field");
    let [across, up, ..] = field.at(0.0, 0.1);
    assert_near([across, up], [0.0, 0.5], 0.1);
    assert!(field.at(0.2, 0.1)[2] < -0.5 && field.at(0.0, -0.1)[3] > 0.5);
}

#[test]
fn rumble_sends_red_and_blue_opposite_ways_after_an_onset() {
    let mut rig =
        Rig::scene("source: [dot], post: [rumble: { amount: 0.2, speed: 0, rest: 0, shake: 0, fall: 0.1 }]", 100, 100);
    assert_eq!(rig.run(1).linear().at(0.0, 0.0), [WHITE; 4]);
    rig.sound.onset = true;
    let linear = rig.run(1).linear();
    assert_eq!([linear.at(0.2, 0.0), linear.at(-0.2, 0.0)], [[1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]]);
    rig.sound.onset = false;
    assert_near(rig.run(6).linear().centroid(), [0.1, 0.0], 0.002);
}

#[test]
fn echo_follows_its_equation_at_any_tick_rate() {
    let loss = 3.0 + std::f32::consts::LN_2 / 0.5;
    for tick_rate in [30, 120] {
        let mut rig = Rig::at_rate(tick_rate, "source: [solid, echo: { amount: 3, half_life: 0.5 }]", 8, 8);
        assert_near([rig.run_for(0.5).history().mean(0)], [3.0 / loss * (1.0 - (-0.5 * loss).exp())], 0.002);
    }
}

#[test]
fn delay_repeats_on_time_and_dies_away() {
    for tick_rate in [30, 60] {
        let mut rig =
            Rig::at_rate(tick_rate, "source: [solid, delay: { time: 0.5, amount: 0.8, feedback: 0.5 }]", 8, 8);
        rig.draw_once("solid");
        let seen: Vec<_> = (0..tick_rate).map(|_| rig.run(1).history().mean(0)).collect();
        let found = [seen[tick_rate as usize / 2 - 1], seen[tick_rate as usize - 1], seen.iter().sum()];
        assert_near(found, [0.8, 0.4, 1.2], 0.01);
    }
    let mut rig = Rig::scene("source: [solid], loop: [delay: { time: 0.01, amount: 1, feedback: 0.95 }]", 8, 8);
    assert_eq!(rig.run(200).history().peak(), WHITE);
    let mut rig = Rig::scene("source: [solid, delay: { time: 0.01, feedback: 0.95 }]", 8, 8);
    assert_eq!(rig.draw_once("solid").run(200).history().peak(), 0.0);
}

#[test]
fn delay_stays_within_its_memory_on_any_canvas() {
    let mut rig = Rig::scene("source: [delay]", 8, 8);
    for (width, height) in [(1920, 1080), (7680, 4320), (1080, 3840)] {
        let engine = &mut rig.restart(0, Size::new(width, height)).engine;
        let sizes = &engine.tick(&Default::default(), |_| true).active_scenes[0].stages[0].sizes;
        let [line, late] = [0, 1].map(|buffer| sizes[buffer].iter().product::<u32>());
        assert!((250 << 20..=256 << 20).contains(&(4 * line + 8 * late)), "{sizes:?}");
    }
}

#[test]
fn colour_effects_follow_their_formulas() {
    let cases = [
        ("'#4080c0'", "invert", [191.0, 127.0, 63.0]),
        ("red", "saturate: { amount: 0 }", [127.1; 3]),
        ("'#bcbcbc'", "levels: { black: 0.25, white: 0.75, gamma: 0.5 }", [138.4; 3]),
        ("'#808080'", "palette: { palette: [red, lime, blue] }", [0.0, 254.0, 0.0]),
        ("'#3070d0'", "posterize: { bits: 2 }", [85.0, 85.0, 170.0]),
        ("'#202020'", "key", [0.0; 3]),
        ("'#108018'", "key: { mode: chroma }", [0.0; 3]),
        ("'#e0a080'", "key: { mode: chroma, spill: 0 }", [224.0, 160.0, 128.0]),
        ("'#e0a080'", "edges", [0.0; 3]),
        ("'#e0a080'", "sharpen, blur, chroma, pixelate", [224.0, 160.0, 128.0]),
        ("white", "vignette: { amount: 0.5, radius: 0, softness: 0, x: 2 }", [187.5; 3]),
    ];
    for (color, post, expected) in cases {
        let srgb = Rig::scene(&format!("source: [solid: {{ color: {color} }}], post: [{post}]"), 16, 16).run(1).srgb();
        assert_near([0, 1, 2].map(|channel| srgb.mean(channel)), expected, 1.0);
    }
}

#[test]
fn blur_adds_its_variance_once_or_per_second() {
    let dot = "dot: { radius: 0.05 }";
    let before = variance(&Rig::scene(&format!("source: [{dot}]"), 256, 256).run(1).history());
    for radius in [0.004, 0.02, 0.06] {
        let once = Rig::scene(&format!("source: [{dot}, blur: {{ radius: {radius} }}]"), 256, 256).run(1).history();
        let chains = format!("source: [{dot}], loop: [blur: {{ radius: {radius} }}]");
        let looped = Rig::at_rate(20, &chains, 256, 256).draw_once("dot").run_for(1.0).history();
        assert_near([once, looped].map(|blurred| (variance(&blurred) - before).sqrt() / radius), [1.0; 2], 0.05);
    }
}

#[test]
fn a_mask_limits_where_any_stage_acts() {
    let left_half = TempFile::png(8, 8, |x, _| if x < 4 { [255; 4] } else { [0, 0, 0, 255] });
    let linear = Rig::scene(&format!("source: [solid: {{ mask: {left_half} }}]"), 32, 16).run(1).linear();
    assert_eq!([linear.at(-0.5, 0.0)[0], linear.at(0.5, 0.0)[0]], [WHITE, 0.0]);
    let chains = "source: [dot: { radius: 0.2, color: red }], post: [invert: { mask: source }]";
    let linear = Rig::scene(chains, 32, 32).run(1).linear();
    assert_eq!([linear.at(0.0, 0.0), linear.at(0.4, 0.0)], [[0.0, 1.0, 1.0, 1.0], [0.0, 0.0, 0.0, 1.0]]);
    let chains = format!("source: [solid], loop: [decay: {{ mask: {left_half} }}]");
    let history = Rig::scene(&chains, 32, 16).draw_once("solid").run_for(0.5).history();
    assert_near([history.at(-0.5, 0.0)[0], history.at(0.5, 0.0)[0]], [0.5, WHITE], 0.005);
}

#[test]
fn catmull_rom_keeps_stripes_that_bilinear_loses_and_preserves_the_mean() {
    let stripes = TempFile::png(64, 8, |x, _| if x / 8 % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    let [bilinear, sharp] = ["bilinear", "catmull_rom"].map(|sampling| {
        let source = format!("source: [image: {{ file: {stripes} }}]");
        let chains = format!("sampling: {sampling}, {source}, loop: [shift: {{ x: 2, edge: wrap }}]");
        Rig::scene(&chains, 64, 8).draw_once("image").run_for(2.0).history()
    });
    assert!(bilinear.peak() < 0.65 && sharp.peak() > 0.95);
    assert_near([bilinear.mean(0), sharp.mean(0)], [0.5; 2], 0.002);
}
