//! MilkDrop presets: what each part of one draws, the knobs over it, and changes from one to the next.

use super::rig::{GPU, Pixels, Rig, TempFile, assert_near, parse};
use afterimage_core::size::Size;

const PLAIN: &str = "fGammaAdj=1\nfWaveAlpha=0\nwarp=0\n";
const SHADERS: &str = "MILKDROP_PRESET_VERSION=201\nPSVERSION_WARP=2\nPSVERSION_COMP=2\n";
/// A red dot right of the centre and above it, which is drawn only in the first step.
const DOT: &str = "shapecode_0_enabled=1\nshapecode_0_sides=32\nshapecode_0_x=0.625\nshapecode_0_y=0.75\nshapecode_0_rad=0.12\n\
    shapecode_0_r2=1\nshapecode_0_g2=0\nshapecode_0_border_a=0\nshape_0_per_frame1=a = frame < 1; a2 = a;\n";
const DOT_PLACE: [f32; 2] = [0.25, 0.25];

fn preset(lines: &str) -> TempFile {
    TempFile::text(".milk", &format!("{lines}\n{PLAIN}"))
}

fn composite(code: &str) -> String {
    format!("{SHADERS}comp_1=`shader_body {{ {code} }}\n")
}

fn play(file: &TempFile, settings: &str) -> Rig {
    Rig::scene(&format!("source: [milk: {{ id: m, file: {file}, {settings} }}]"), 128, 64)
}

fn after(ticks: u32, lines: &str, settings: &str) -> Pixels {
    play(&preset(lines), settings).run(ticks).srgb()
}

fn rgb([red, green, blue, _]: [f32; 4]) -> [f32; 3] {
    [red, green, blue]
}

#[test]
fn the_equations_and_the_knobs_move_the_picture_the_right_way() {
    for (lines, settings, place) in [
        ("", "", DOT_PLACE),
        ("dx=0.01\ndy=0.01", "", [0.45, 0.05]),
        ("per_frame_1=zoom = pow(0.5, 0.1);", "", [0.125, 0.125]),
        ("rot=0.15708", "", [-0.25, 0.25]),
        ("per_frame_1=q1 = -0.01;\nper_pixel_1=dx = q1 * (y < 0.5);", "", [0.05, 0.25]),
        ("", "zoom: -3", [0.177, 0.177]),
        ("rot=-0.0524", "rotation: 180", DOT_PLACE),
        ("dx=0.01", "rate: 30", [0.35, 0.25]),
    ] {
        assert_near(after(11, &format!("{DOT}fDecay=1\n{lines}"), settings).centroid(), place, 0.015);
    }
    let [still, wobbled] = ["", "warp: 4"].map(|settings| after(11, &format!("{DOT}fDecay=1"), settings));
    assert!(still.distance(&wobbled) > 0.5);
}

#[test]
fn the_tick_rate_does_not_change_the_picture() {
    let file = preset(&format!("{DOT}rot=0.02\nper_frame_1=dx = 0.004*sin(9*time) + rand(1)/100;"));
    let [slow, fast] = [20, 120].map(|tick_rate| {
        Rig::at_rate(tick_rate, &format!("source: [milk: {{ file: {file} }}]"), 128, 64).run_for(0.5).srgb()
    });
    assert!(slow.peak() > 50.0 && slow.distance(&fast) < 0.01);
}

#[test]
fn the_decay_knob_acts_with_and_without_a_warp_shader() {
    let shader = format!("{SHADERS}warp_1=`shader_body {{ ret = 0.9 * GetPixel(uv); }}\n");
    for (lines, knob, kept) in
        [("fDecay=0.9", 0.0, 0.9f32), ("fDecay=0.9", -0.1, 0.8), (&shader, 0.0, 0.9), (&shader, -0.1, 0.81)]
    {
        let peak = after(4, &format!("{lines}\n{DOT}"), &format!("decay: {knob}")).peak();
        assert_near([peak], [255.0 * kept.powi(3)], 2.0);
    }
}

#[test]
fn borders_the_echo_and_the_filters_are_drawn() {
    let borders = after(1, "ob_size=0.1\nob_a=1\nob_g=1\nib_size=0.2\nib_a=0.5\nib_r=1\nib_g=0\nib_b=0", "");
    assert_near(rgb(borders.at(0.0, 0.48)), [0.0, 255.0, 0.0], 1.0);
    assert_near(rgb(borders.at(-0.8, 0.0)), [127.0, 0.0, 0.0], 1.5);
    let echo = after(1, &format!("fVideoEchoAlpha=0.25\nfVideoEchoZoom=1\nnVideoEchoOrientation=1\n{DOT}"), "");
    assert_near([echo.at(0.25, 0.25)[0], echo.at(-0.25, 0.25)[0], echo.at(0.25, -0.25)[0]], [191.0, 64.0, 0.0], 1.5);
    for (filter, level) in [
        ("fGammaAdj=2", 128.0),
        ("bBrighten=1", 128.0),
        ("bDarken=1", 16.0),
        ("bSolarize=1", 191.0),
        ("bInvert=1", 191.0),
    ] {
        assert_near([after(1, &format!("{filter}\nob_size=1\nob_a=1\nob_r=0.252"), "").at(0.3, 0.1)[0]], [level], 1.5);
    }
}

#[test]
fn a_preset_draws_in_any_chain() {
    let file = preset(&composite("ret = float3(0, 1, 0);"));
    for chain in ["source", "loop", "post"] {
        let picture = Rig::scene(&format!("{chain}: [milk: {{ file: {file}, feed: 0.5 }}]"), 16, 16).run(3).srgb();
        assert_near(rgb(picture.at(0.0, 0.0)), [0.0, 255.0, 0.0], 1.5);
    }
}

#[test]
fn motion_vectors_a_custom_wave_and_a_textured_shape_are_drawn() {
    let vectors = after(1, "mv_a=1\nnMotionVectorsX=2\nnMotionVectorsY=2\nmv_l=1\ndx=-0.1\nfDecay=1\nbTexWrap=0", "");
    assert_near(vectors.centroid(), [-0.7, 0.3], 0.03);
    let wave = "wavecode_0_enabled=1\nwave_0_init1=t1 = 0.5;\nwave_0_per_point1=x = t1 + sample/4; y = 0.375;";
    assert_near(after(1, wave, "").centroid(), [0.25, -0.25], 0.02);
    let copy = "shapecode_1_enabled=1\nshapecode_1_textured=1\nshapecode_1_additive=1\nshapecode_1_rad=0.5\nshapecode_1_sides=32\n\
        shapecode_1_r2=1\nshapecode_1_a2=1\nshapecode_1_border_a=0\nfDecay=0";
    assert_near(after(2, &format!("{DOT}{copy}"), "").centroid(), DOT_PLACE.map(|side| side / 2.0), 0.02);
}

#[test]
fn shaders_read_the_constants_the_blurs_and_the_noise() {
    let constants = composite("ret = float3(q7, texsize.y / 256, uv.y * aspect.y);") + "per_frame_1=q7 = 0.75;";
    assert_near(rgb(after(1, &constants, "").at(0.0, -0.25)), [191.0, 64.0, 96.0], 2.0);
    let [sharp, first, third] = ["GetPixel", "GetBlur1", "GetBlur3"]
        .map(|read| after(1, &format!("{}{DOT}b1ed=0\nb1n=-1\nb3x=0.5", composite(&format!("ret = {read}(uv);"))), ""));
    assert!(first.peak() < 0.6 * sharp.peak() && third.peak() < 0.3 * first.peak() && third.peak() > 0.0);
    assert_near([first.mean(0)], [sharp.mean(0)], 1.2);
    for read in
        ["tex2D(sampler_noise_lq, uv)", "tex2D(sampler_noise_hq, uv)", "tex3D(sampler_noisevol_hq, float3(uv, 0.3))"]
    {
        let noise = after(1, &composite(&format!("ret = {read};")), "");
        assert!((noise.mean(1) - 128.0).abs() < 25.0 && noise.distance(&noise.map(|_| [128.0; 4])) > 25.0, "{read}");
    }
}

#[test]
fn an_endless_loop_in_a_shader_ends() {
    let counted = after(1, &composite("while (q1 < 1) { for (;;) { ret += 0.0005; } }"), "");
    assert_near(rgb(counted.at(0.0, 0.0)), [130.0; 3], 2.0);
}

#[test]
fn the_incoming_picture_is_fed_into_the_loop_by_its_alpha() {
    let file = preset("fDecay=1\ndx=-0.02");
    let chains = format!(
        "source: [polygon: {{ radius: 0.1, sides: 4, fill: 1, color: '#00ff00' }}, milk: {{ id: m, file: {file} }}]"
    );
    let mut rig = Rig::scene(&chains, 128, 64);
    assert_eq!(rig.run(5).srgb().peak(), 0.0);
    let fed = rig.send("/fx/m/feed", 1.0).run(20).srgb();
    assert!(fed.at(0.0, 0.0)[1] > 240.0 && fed.at(-0.3, 0.0)[1] > 200.0 && fed.at(0.3, 0.0)[1] == 0.0);
    assert_eq!(rig.send("/fx/m/feed", 0.0).run(10).send("/master/clear", 1.0).run(2).srgb().at(-0.5, 0.0)[1], 0.0);
}

#[test]
fn a_new_preset_takes_over_the_loop_and_fades_in_while_the_old_one_runs_on() {
    let first = preset(&format!("{DOT}fDecay=1\ndx=-0.005"));
    let second = preset(&format!("{}fDecay=1", composite("ret = GetPixel(uv).yxz;")));
    let chains = format!("source: [milk: {{ file: [{first}, {second}], fade: 0.5 }}]");
    let mut rig = Rig::scene(&chains, 128, 64);
    let halfway = rig.run(1).send("/fx/milk/next", 1.0).run(15).srgb();
    assert_near(rgb(halfway.at(0.25, 0.25)), [0.0, 128.0, 0.0], 3.0);
    assert_near(rgb(halfway.at(0.1, 0.25)), [124.0, 0.0, 0.0], 8.0);
    let done = rig.run(16).srgb();
    assert!(done.mean(0) == 0.0 && done.at(0.25, 0.25)[1] == 255.0);
}

#[test]
fn slow_motion_moves_in_every_tick() {
    let mut rig = play(&preset(&composite("ret = frame / 4;")), "speed: 0.25");
    let levels = [(); 6].map(|()| rig.run(1).srgb().at(0.0, 0.0)[0]);
    let later = [(); 6].map(|()| rig.run(1).srgb().at(0.0, 0.0)[0]);
    assert!(later.windows(2).all(|pair| (pair[1] - pair[0] - 16.0).abs() <= 2.0), "{levels:?} {later:?}");
}

#[test]
fn a_preset_in_the_master_chain_steps_once_through_a_fade_a_reload_and_a_resize() {
    let file = preset(&format!("{DOT}fDecay=1\nper_frame_1=dx = -0.005 * (frame < 31);"));
    let setlist = |more| {
        format!("{{ post: [milk: {{ file: {file} }}], scenes: [{{ name: a }}, {{ name: b, fade: 0.25{more} }}] }}")
    };
    let mut rig = Rig::yaml(&GPU, &setlist(""), Size::new(128, 64));
    rig.run(3).send("/scene/next", 1.0).run(8).reload(parse(&setlist(", source: [solid]"))).run(10);
    assert_near(rig.srgb().centroid(), [0.05, 0.25], 0.015);
    assert_near(rig.rescale(Size::new(96, 48)).run(20).srgb().centroid(), [-0.05, 0.25], 0.02);
}

#[test]
fn a_steady_tick_creates_nothing() {
    let gpu = super::rig::separate_gpu();
    let mut rig = Rig::yaml(&gpu, "scenes: [{ name: a, source: [milk: { preset: Tidepool }] }]", Size::new(64, 36));
    let mut run =
        |ticks| (0..ticks).for_each(|_| gpu.wait(rig.run(1).renderer.gpu().queue.submit([]).into_iter().next()));
    run(6);
    let before = gpu.objects_created();
    run(12);
    assert_eq!(gpu.objects_created(), before);
}
