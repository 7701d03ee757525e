//! The importer without a GPU: its errors, its limits, and the draws of a step.

use std::{path::Path, sync::Arc};

use lactea_eel::{Context, GlobalMemory};

use super::{rewrite::rewritten, start, translate};
use crate::{
    analysis::{RelativeLevels, SoundShape},
    diagnostic::Diagnostic,
    size::Size,
    testing::check_text,
    visualiser::{DrawList, Knobs, Preset, PresetText, StepInputs, Target, Vertex, Visualiser},
};

const QUIET: &str = "[preset00]\nfWaveAlpha=0\nwarp=0\n";
const SHADERS: &str = "MILKDROP_PRESET_VERSION=201\nPSVERSION_WARP=2\nPSVERSION_COMP=2\n";
/// One triangle, whose centre its equations place.
const SHAPE: &str = "shapecode_0_enabled=1\nshapecode_0_sides=3\nshapecode_0_border_a=0\n";

fn load(text: &str, seed: u64) -> Result<Box<dyn Visualiser>, Diagnostic> {
    let source = PresetText { path: Path::new("a.milk").into(), text: text.into() };
    start(&source, &translate(&source)?, seed, Size::HD)
}

fn step(visualiser: &mut dyn Visualiser) -> DrawList {
    let mut sound: SoundShape = bytemuck::Zeroable::zeroed();
    sound.samples = std::array::from_fn(|point| (point as f32 / 18.0).sin());
    sound.bins.fill(0.5);
    let (levels, knobs) = (RelativeLevels::default(), Knobs { reactivity: 1.0, ..Knobs::default() });
    let inputs =
        StepInputs { size: Size::HD, rate: 60.0, seconds: 1.0 / 60.0, is_shown: true, sound: &sound, levels, knobs };
    let mut list = DrawList::default();
    visualiser.step(&inputs, &mut list);
    list
}

/// The vertices that are drawn over the warped loop.
fn drawn(list: &DrawList) -> Vec<Vertex> {
    let draws = list.draws.iter().filter(|draw| draw.target == Target::Current).skip(1);
    draws
        .flat_map(|draw| draw.indices.clone())
        .map(|index| list.vertices[list.indices[index as usize] as usize])
        .collect()
}

/// The value of `q1` in each of so many steps, as a shape shows it.
fn q1(code: &str, seed: u64, steps: usize) -> Vec<f32> {
    let mut visualiser = load(&format!("{QUIET}{SHAPE}shape_0_per_frame1=x = 0.5 + q1/2;\n{code}"), seed).unwrap();
    (0..steps).map(|_| drawn(&step(&mut *visualiser))[0].position[0]).collect()
}

#[test]
fn own_variables_last_and_q_starts_from_the_start_up_code_in_each_step() {
    let code = "per_frame_init_1=q1 = 10; n = 1;\nper_frame_1=n = n*2; // doubles\nper_frame_2=q1 = q\nper_frame_3=1 + n + zoom; zoom = 5;";
    assert_eq!(q1(code, 0, 3), [13.0, 15.0, 19.0]);
}

#[test]
fn random_numbers_depend_on_the_seed_alone() {
    let [a, again, b] = [1, 1, 2].map(|seed| q1("per_frame_1=q1 = rand(1000);", seed, 4));
    assert!(a == again && a != b && a[0] != a[1], "{a:?} {b:?}");
}

#[test]
fn rand_gives_whole_numbers_unless_the_preset_was_written_for_fractions() {
    for (more, is_whole) in [("", true), ("a = int (rand(5));", false), ("a = rand(1);", false)] {
        let numbers = q1(&format!("per_frame_1=q1 = RAND(4); {more}"), 0, 8);
        assert_eq!(numbers.iter().all(|number| number.fract() == 0.0), is_whole, "{numbers:?}");
    }
}

#[test]
fn an_error_has_the_line_of_its_equation_or_statement() {
    let comp = |lines: &[&str]| {
        let lines = (1..).zip(lines).map(|(number, line)| format!("comp_{number}=`{line}\r\n"));
        SHADERS.to_owned() + &lines.collect::<String>()
    };
    for (text, start) in [
        (format!("{QUIET}per_frame_2=b = (2;\nper_frame_1=a = 1;\nper_frame_3=c = 3;"), "a.milk:4: `per_frame_2`: "),
        (
            format!("{QUIET}{SHAPE}shape_0_per_frame1=// x\nshape_0_per_frame2=x = sine(1);"),
            "a.milk:8: `shape_0_per_frame2`: ",
        ),
        (
            comp(&["shader_body {", "if (q1 > 0) {", "ret = 1;", "ret = nothing;", "}", "}"]),
            "a.milk:7: `comp_4`: undefined",
        ),
        (
            comp(&["float f(float x) {", "return (x;", "}", "shader_body { ret = f(1); }"]),
            "a.milk:5: `comp_2`: expected",
        ),
        ("A shopping list".into(), "a.milk:1: it has none of a MilkDrop preset's keys"),
    ] {
        let error = load(&text, 0).err().unwrap().to_string();
        assert!(error.starts_with(start), "{error}");
    }
}

#[test]
fn a_shader_that_would_hang_the_driver_is_refused() {
    let doubling: String =
        (1..30).map(|n| format!("float f{n}(float x) {{ return f{0}(x) + f{0}(x + 1); }} ", n - 1)).collect();
    for (code, cause) in [
        ("shader_body { float4 a[60000]; ret = a[int(time)]; }".into(), "its arrays take over 2 KiB"),
        ("static float4 a[60000]; shader_body { ret = a[int(time)]; }".into(), "its arrays take over 2 KiB"),
        (format!("float f0(float x) {{ return sin(x); }} {doubling} shader_body {{ ret = f29(time); }}"), "operations"),
    ] {
        let error = load(&format!("{SHADERS}comp_1=`{code}"), 0).err().unwrap().to_string();
        assert!(error.starts_with("a.milk:4: ") && error.ends_with(cause), "{error}");
    }
}

#[test]
fn the_limits_do_not_change_what_code_within_them_computes() {
    let run = |code: &str| {
        let mut context = Context::new(Arc::new(GlobalMemory::new()));
        let (program, fuel) = (context.compile(code).unwrap(), context.var("fuel"));
        context.set(fuel, 1e6);
        context.run(&program)
    };
    for (code, result) in [
        ("loop(3, loop(2.5, n += 1; m += 2)); n + m", 18.0),
        ("LOOP (-1, n += 1); n", 0.0),
        ("while(n += 1; /* ) */ n < 5); n", 5.0),
        ("megabuf(4) = 7; b = 3; b[1] + (b + 1)[] + 2[2]", 21.0),
        ("gmem[2] = $'('; i = 0; i[0] = 2; gmegabuf(i[0]) + gmem[i[0]]", 80.0),
        ("memset(2, 3, 2); memcpy(9, 3, 2); megabuf(9) + megabuf(10) + if(1, megabuf(2), 0)", 6.0),
    ] {
        assert_eq!(
            [run(code), run(&rewritten(code, "fuel", false))],
            [result; 2],
            "{}",
            rewritten(code, "fuel", false)
        );
    }
}

#[test]
fn endless_loops_get_ever_fewer_rounds_and_what_follows_them_still_runs() {
    for endless in
        ["while(while(n += 1; 1); 1)", "loop(1e9, n += 1; loop(1e9, n += 1))", "loop(1e9, n += 1; memset(0, 1, 1e9))"]
    {
        let rounds = q1(&format!("per_frame_1=n = 0; {endless}; q1 = n/1000;"), 0, 6);
        assert!(rounds[0] < 2e3 && rounds[5] < rounds[0] / 50.0, "{endless}: {rounds:?}");
    }
}

#[test]
fn a_buffer_ends_where_milkdrops_does() {
    let code = "per_frame_1=megabuf(8000000) = 1; gmem[7000000] = 2; q1 = megabuf(1048575) + gmegabuf(1048575);";
    assert_eq!(q1(code, 0, 1), [3.0]);
}

#[test]
fn every_mode_of_the_waveform_draws_another_line_near_the_picture() {
    let lines = (0..8).map(|mode| {
        let text = format!("nWaveMode={mode}\nfWaveAlpha=1\nper_frame_1=wave_x = 0.5 + (wave_mode == 3)/8;");
        drawn(&step(&mut *load(&text, 0).unwrap())).iter().map(|vertex| vertex.position).collect::<Vec<_>>()
    });
    let lines: Vec<_> = lines.collect();
    for (mode, line) in lines.iter().enumerate() {
        assert!(line.len() > 400 && line.as_flattened().iter().all(|side| side.abs() < 1.5), "{mode}");
        assert!(!lines[..mode].contains(line), "{mode}");
    }
}

#[test]
fn a_wave_lies_in_the_centre_and_has_full_colours_unless_its_file_says_otherwise() {
    let ring = drawn(&step(&mut *load("fWaveAlpha=1\nfWaveScale=0\nwave_b=0", 0).unwrap()));
    let sum = |axis: usize| ring.iter().map(|vertex| vertex.position[axis]).sum::<f32>() / ring.len() as f32;
    assert!(sum(0).abs() < 0.01 && sum(1).abs() < 0.01);
    assert_eq!(ring[0].color, [1.0, 1.0, 0.0, 1.0]);
}

#[test]
fn the_grid_of_motion_vectors_starts_at_the_top() {
    let text = format!("{QUIET}mv_a=1\nnMotionVectorsX=1.25\nnMotionVectorsY=1.25\nmv_dy=0.4");
    let list = step(&mut *load(&text, 0).unwrap());
    let [x, y] = list.vertices[0].position;
    assert!(list.draws[0].target == Target::Previous && x.abs() < 0.01 && (y - 0.8).abs() < 0.01, "{x} {y}");
}

#[test]
fn mutated_presets_play_or_are_refused() {
    let samples = [
        include_str!("../../../../../shaders/presets/Lantern.milk"),
        include_str!("../../../../../shaders/presets/Tidepool.milk"),
    ];
    let extreme = "mv_a=1\nbDarkenCenter=1\nnWaveMode=4\nwavecode_1_enabled=1\nwavecode_1_bSpectrum=1\nwavecode_1_sep=3\nwavecode_1_samples=1\n\
        per_frame_1=loop(3, i[n] = 1); while(n += 1; n < 4); zoom = 1; sx = 1; mv_x = 9; wave_mode = 7; echo_zoom = 1; blur1_max = 1;";
    for sample in samples.into_iter().chain([extreme]) {
        check_text(100, sample, |text| {
            let Ok(mut visualiser) = load(text, 0) else { return false };
            let list = step(&mut *visualiser);
            assert!(list.indices.iter().all(|index| (*index as usize) < list.vertices.len()));
            assert!(list.vertices.iter().flat_map(|vertex| vertex.position).all(f32::is_finite));
            true
        });
    }
}

#[test]
fn a_file_is_read_alike_with_any_line_ends() {
    for end in ["\n", "\r\n", "\r"] {
        let contents = Some(format!("\u{feff}{}", QUIET.replace('\n', end)).into_bytes().into());
        assert_eq!(Preset { path: "a.milk".into(), root: None, contents }.read().unwrap().text, QUIET);
    }
}
