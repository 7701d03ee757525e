//! ISF files: the format's features, and each way in which its GLSL differs from Vulkan's.

use super::rig::{GPU, Rig, TempFile, assert_near};
use crate::CANVAS_FORMAT;
use afterimage_core::{
    command::{Arg, Command},
    size::Size,
};

const FILTER: &str = r#""INPUTS": [{ "NAME": "inputImage", "TYPE": "image" }]"#;
const COUNTER: &str = r#""PASSES": [{ "TARGET": "sum", "PERSISTENT": true, "FLOAT": true }, {}]"#;
/// Counts ticks in a target. Alpha stays 0, which must not erase the target's other channels.
const COUNT: &str = "void main() {
    float so_far = IMG_THIS_PIXEL(sum).r;
    gl_FragColor = PASSINDEX == 0 ? vec4(so_far + 1.0, 0.0, 0.0, 0.0) : vec4(so_far / 255.0, 0.0, 0.0, 1.0);
}";

fn generator(file: &TempFile, settings: &str) -> Rig {
    Rig::scene(&format!("source: [isf: {{ id: it, file: {file}, {settings} }}]"), 16, 8)
}

fn rgb(rig: &mut Rig, x: u32, y: u32) -> [f32; 3] {
    let [red, green, blue, _] = rig.srgb().texel(x, y);
    [red, green, blue].map(|level| level / 255.0)
}

#[test]
fn legacy_glsl_keeps_its_meaning() {
    let float = |name: &str| format!(r#""INPUTS": [{{ "NAME": "{name}", "TYPE": "float", "DEFAULT": 0.5 }}]"#);
    let (gain, mix) = (float("gain"), float("mix"));
    let count = r#""INPUTS": [{ "NAME": "n", "TYPE": "long", "DEFAULT": 4, "MIN": 0, "MAX": 9 }]"#;
    let precision = "#version 120\n#ifdef GL_ES\nprecision mediump float;\n#endif\nprecision highp int;";
    let overloads = "float round(float x) { return 0.25; } float sin(int x) { return 0.25; }";
    // The header, the declarations, and the statements that leave 0.5 in `v`.
    let cases = [
        ("", precision, "lowp float w = 0.5; v = w;"),
        ("", "float f(float x) { if (x > 0.0) return 0.5; }", "v = f(1.0) + f(-1.0);"),
        ("", "uniform float loose, TIME; uniform sampler2D unset;", "v = 0.5 + loose + texture2D(unset, vec2(0.5)).a;"),
        ("", overloads, "v = round(7.0) + sin(1) + sin(0.0);"),
        ("", "float sample = 0.25; float filter(float input) { return input; }", "v = sample + filter(0.25);"),
        ("", "", "float sum; vec2 a, b; sum += 0.5; v = sum + a.x + b.y;"),
        ("", "// a comment that ends in a backslash \\\nconst float c = 0.5;", "v = c;"),
        ("", "", "gl_FragCoord.x = 0.5; v = gl_FragCoord.x * normalize(3.0);"),
        (&gain, "float twice = gain * 2.0;", "v = twice / 2.0;"),
        (&gain, "float f(float gain) { return gain; }", "gain -= 0.25; v = gain + f(0.25);"),
        (&mix, "", "v = mix(0.0, 1.0, mix);"),
        (count, "", "for (int i = 0; i < n; i++) { v += 0.125; }"),
    ];
    for (header, declarations, body) in cases {
        let code =
            format!("{declarations}\nvoid main() {{ float v = 0.0; {body} gl_FragColor = vec4(v, v, v, 1.0); }}");
        let [red, ..] = rgb(generator(&TempFile::isf(header, &code), "").run(1), 3, 3);
        assert!((red - 0.5).abs() < 0.005, "{code}\ngave {red}");
    }
}

#[test]
fn y_is_up_in_coordinates_and_in_every_way_of_reading_an_image() {
    let code = "void main() { gl_FragColor = vec4(gl_FragCoord.y / RENDERSIZE.y, vv_FragNormCoord.yx, 1.0); }";
    assert_near(rgb(generator(&TempFile::isf("", code), "").run(1), 0, 0), [7.5 / 8.0, 7.5 / 8.0, 0.5 / 16.0], 0.005);

    let image = TempFile::png(16, 8, |x, y| [16 * x as u8, 32 * y as u8, 99, 255]);
    for read in [
        "IMG_THIS_PIXEL(inputImage)",
        "IMG_THIS_NORM_PIXEL(inputImage)",
        "IMG_PIXEL(inputImage, gl_FragCoord.xy)",
        "IMG_NORM_PIXEL(inputImage, gl_FragCoord.xy / IMG_SIZE(inputImage))",
        "through(inputImage)",
        "MM_SHADER_THIS_NORM_PIXEL() * modulationColor",
        "MM_SHADER_NORM_PIXEL(isf_FragNormCoord)",
    ] {
        let helper =
            "uniform vec4 modulationColor; vec4 through(sampler2D s) { return texture2D(s, isf_FragNormCoord); }";
        let file = TempFile::isf(FILTER, &format!("{helper} void main() {{ gl_FragColor = {read}; }}"));
        let mut rig =
            Rig::scene(&format!("source: [image: {{ file: {image} }}], post: [isf: {{ file: {file} }}]"), 16, 8);
        assert_near(rig.run(1).srgb().texel(5, 1), [80.0, 32.0, 99.0, 255.0], 1.0);
    }
}

#[test]
fn a_filter_sees_srgb_with_straight_alpha_and_replaces_the_picture() {
    let file = TempFile::isf(FILTER, "void main() { gl_FragColor = vec4(IMG_THIS_PIXEL(inputImage).rga, 1.0); }");
    let mut rig =
        Rig::scene(&format!("source: [solid: {{ color: [0.5, 0.2, 0, 0.25] }}, isf: {{ file: {file} }}]"), 8, 8);
    assert_near(rgb(rig.run(1), 1, 1), [0.5, 0.2, 0.25], 0.005);

    let clear = "void main() { gl_FragColor = vec4(1.0, 1.0, 1.0, 0.0); }";
    for (header, expected) in [(FILTER, 0.0), ("", 1.0)] {
        let file = TempFile::isf(header, clear);
        let mut rig = Rig::scene(&format!("source: [solid, isf: {{ file: {file} }}]"), 8, 8);
        assert_eq!(rgb(rig.run(1), 1, 1), [expected; 3]);
    }
}

#[test]
fn every_type_of_input_reaches_the_shader_and_has_an_address() {
    let header = r#""INPUTS": [
        { "NAME": "on", "TYPE": "bool" }, { "NAME": "spot", "TYPE": "point2D", "DEFAULT": [0.25, 0.5] },
        { "NAME": "mix", "TYPE": "float", "DEFAULT": 0.1 }, { "NAME": "tint", "TYPE": "color" },
        { "NAME": "hit", "TYPE": "event" }, { "NAME": "kind", "TYPE": "long", "VALUES": [2, 6], "LABELS": ["a", "b"] }]"#;
    let code = "void main() {
        gl_FragColor = gl_FragCoord.x < 8.0 ? vec4(on, spot.y, mix, 1.0) : vec4(tint.g, hit, float(kind) / 10.0, 1.0);
    }";
    let mut rig = generator(&TempFile::isf(header, code), "tint: [0, 0.4, 0], inputs: { mix: 0.3 }");
    assert_near(rgb(rig.run(1), 0, 0), [0.0, 0.5, 0.3], 0.005);
    assert_near(rgb(&mut rig, 15, 0), [0.4, 0.0, 0.2], 0.005);
    rig.send("/fx/it/on", 1.0).send("/fx/it/spot/y", 0.75).send("/fx/it/inputs/mix", 0.6).send("/fx/it/tint/g", 0.8);
    rig.apply(Command::set("/fx/it/kind", [Arg::Text("b".into())])).run(9).send("/fx/it/hit", 1.0);
    assert_near(rgb(rig.run(1), 0, 0), [1.0, 0.75, 0.6], 0.005);
    assert_near(rgb(&mut rig, 15, 0), [0.8, 1.0, 0.6], 0.005);
    assert_eq!(rgb(rig.run(1), 15, 0)[1], 0.0);
}

#[test]
fn a_persistent_target_steps_once_a_tick_is_not_shared_and_can_be_cleared() {
    let old = r#""PERSISTENT_BUFFERS": ["sum"], "PASSES": [{ "TARGET": "sum", "float": true }, {}]"#;
    for header in [COUNTER, old] {
        let file = TempFile::isf(header, COUNT);
        let mut rig =
            Rig::scene(&format!("source: [isf: {{ id: a, file: {file} }}, isf: {{ id: b, file: {file} }}]"), 8, 8);
        assert_eq!([rig.run(10).srgb().peak(), rig.srgb().peak()], [10.0; 2]);
        assert_eq!(rig.send("/master/clear", 1.0).run(3).srgb().peak(), 3.0);
    }
    let not_persistent = TempFile::isf(&COUNTER.replace(r#""PERSISTENT": true,"#, ""), COUNT);
    assert_eq!(generator(&not_persistent, "").run(10).srgb().peak(), 1.0);
}

#[test]
fn a_slow_trail_ends_in_black_through_any_target_and_on_any_adapter() {
    let fading = |from: &str| format!("max(IMG_THIS_PIXEL({from}).rgb * 0.995, vec3(FRAMEINDEX == 0))");
    let in_two_passes = |from| format!("PASSINDEX == 0 ? {} : IMG_THIS_PIXEL(via).rgb", fading(from));
    let cases = [
        (r#"{ "TARGET": "past", "PERSISTENT": true }"#, fading("past"), "source"),
        (r#"{ "TARGET": "via" }, { "TARGET": "past", "PERSISTENT": true }"#, in_two_passes("past"), "source"),
        (r#"{ "TARGET": "via" }, {}"#, in_two_passes("inputImage"), "loop"),
    ];
    for format in [GPU.precise_format, CANVAS_FORMAT] {
        let mut gpu = GPU.clone();
        gpu.precise_format = format;
        for (passes, color, chain) in &cases {
            let code = format!("void main() {{ gl_FragColor = vec4({color}, 1.0); }}");
            let file = TempFile::isf(&format!(r#"{FILTER}, "PASSES": [{passes}]"#), &code);
            let setlist = format!("scenes: [{{ name: a, {chain}: [isf: {{ file: {file} }}] }}]");
            let mut rig = Rig::yaml(&gpu, &setlist, Size::new(4, 4));
            assert_near([rgb(rig.run(101), 1, 1)[0]], [0.995f32.powi(100)], 0.05);
            assert_eq!(rig.run(1200).srgb().peak(), 0.0, "{passes} in {format:?}");
        }
    }
}

#[test]
fn a_target_without_float_is_clamped_and_keeps_bytes_exactly() {
    let header = r#""PASSES": [{ "TARGET": "data", "PERSISTENT": true }, {}]"#;
    let code = "void main() {
        vec4 kept = IMG_THIS_PIXEL(data);
        gl_FragColor = PASSINDEX == 0 ? vec4((floor(kept.r * 255.0 + 0.001) + 1.0) / 255.0, 7.0, -1.0, 0.0)
            : vec4(kept.r, 0.2 * kept.g, 0.2 + kept.b, 1.0);
    }";
    assert_eq!(generator(&TempFile::isf(header, code), "").run(200).srgb().texel(3, 3), [200.0, 51.0, 51.0, 255.0]);
}

#[test]
fn a_target_has_the_size_of_its_expression_and_shows_if_it_is_the_last() {
    let header = r#""INPUTS": [{ "NAME": "cut", "TYPE": "float", "DEFAULT": 3, "MAX": 8 }],
        "PASSES": [{ "TARGET": "small", "WIDTH": "max(floor($WIDTH / $cut), 2)", "HEIGHT": 7 }, { "TARGET": "last" }]"#;
    let code = "void main() {
        gl_FragColor = vec4(PASSINDEX == 0 ? RENDERSIZE / 255.0 : IMG_THIS_PIXEL(small).xy, IMG_SIZE(small).x / 255.0, 1.0);
    }";
    let mut rig = generator(&TempFile::isf(header, code), "");
    assert_eq!(rig.run(1).srgb().texel(2, 2), [5.0, 7.0, 5.0, 255.0]);
    assert_eq!(rig.send("/fx/it/cut", 8.0).run(9).srgb().texel(2, 2), [2.0, 7.0, 2.0, 255.0]);
}

#[test]
fn time_counts_from_the_scene_at_its_speed_and_the_date_stands_still() {
    let code = "void main() {
        gl_FragColor = gl_FragCoord.x < 8.0 ? vec4(TIME, TIMEDELTA * 6.0, float(FRAMEINDEX) / 255.0, 1.0) : vec4(DATE.x / 4000.0, DATE.yw, 1.0);
    }";
    let mut rig = generator(&TempFile::isf("", code), "");
    assert_eq!(rgb(rig.run(1), 0, 0), [0.0; 3]);
    assert_near(rgb(rig.run(30), 0, 0), [0.5, 0.1, 30.0 / 255.0], 0.005);
    assert_near(rgb(&mut rig, 15, 0), [0.5, 1.0, 0.0], 0.005);
    let slowed = rgb(rig.send("/fx/it/speed", 0.0).run(9), 0, 0)[0];
    assert!((0.5..0.58).contains(&slowed) && rgb(rig.run(30), 0, 0)[0] == slowed);
}

#[test]
fn further_images_take_a_file_or_the_source_and_are_otherwise_transparent() {
    let header = r#""INPUTS": [{ "NAME": "other", "TYPE": "image" }]"#;
    let file = TempFile::isf(header, "void main() { gl_FragColor = vec4(IMG_THIS_PIXEL(other).rga, 1.0); }");
    let image = TempFile::png(1, 2, |_, y| [200 * y as u8, 51, 0, 255]);
    let cases = [("null", [0.0; 3]), ("source", [1.0, 0.0, 1.0]), (&image.to_string(), [0.0, 0.2, 1.0])];
    for (given, top) in cases {
        let chains = format!("source: [solid: {{ color: red }}], post: [isf: {{ file: {file}, other: {given} }}]");
        assert_near(rgb(Rig::scene(&chains, 8, 8).run(1), 0, 0), top, 0.005);
    }
}

#[test]
fn a_cube_map_shows_the_face_that_a_direction_points_to() {
    let faces = [1, 2, 3, 4, 5, 6].map(|face| TempFile::png(2, 2, |_, _| [face * 10, 0, 0, 255]));
    let paths = faces.each_ref().map(TempFile::to_string).join(", ");
    let header = format!(r#""IMPORTED": [{{ "NAME": "sky", "TYPE": "cube", "PATH": [{paths}] }}]"#);
    let code = "void main() {
        int face = int(gl_FragCoord.x); vec3 toward = vec3(0.0); toward[face / 2 % 3] = face % 2 == 0 ? 1.0 : -1.0;
        gl_FragColor = textureCube(sky, toward);
    }";
    let srgb = generator(&TempFile::isf(&header, code), "").run(1).srgb();
    assert_eq!([0, 1, 2, 3, 4, 5].map(|x| srgb.texel(x, 0)[0]), [10.0, 20.0, 30.0, 40.0, 50.0, 60.0]);
}

#[test]
fn sound_arrives_as_a_wave_and_as_a_spectrum() {
    let header = r#""INPUTS": [{ "NAME": "wave", "TYPE": "audio" }, { "NAME": "bins", "TYPE": "audioFFT", "MAX": 2 }]"#;
    let code = "void main() { gl_FragColor = vec4(IMG_THIS_PIXEL(wave).r, IMG_THIS_PIXEL(bins).r, IMG_SIZE(bins).x / 10.0, 1.0); }";
    let mut rig = generator(&TempFile::isf(header, code), "");
    assert_near(rgb(rig.run(1), 0, 0), [0.5, 0.0, 0.2], 0.005);
    (rig.sound.shape.waveform, rig.sound.shape.bins[3]) = ([-0.5; 256], 0.8);
    assert_near(rgb(rig.run(1), 0, 0), [0.25, 0.8, 0.2], 0.005);
    assert_eq!(rgb(&mut rig, 15, 0)[1], 0.0);
}
