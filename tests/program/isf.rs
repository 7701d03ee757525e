//! ISF files on disk, their cache, and the compiler's child process.

use crate::harness::{PROGRAM, Sandbox, mean_color};

const GREEN: &str = "/*{}*/ void main() { gl_FragColor = vec4(0.0, 1.0, 0.0, 1.0); }";
const WRONG: &str = "/*{\n}*/\n#define A 1\nvoid main() {\n  gl_FragColor = glow;\n}";

fn color(sandbox: &Sandbox, stages: &str) -> [f32; 3] {
    sandbox.write("show.yaml", format!("scenes: [{{ name: a, source: [{stages}] }}]"));
    sandbox.run_ok(PROGRAM, "render show.yaml --out out.png --seconds 0.02 --size 8x8");
    mean_color(&sandbox.read_image("out.png"))
}

#[test]
fn the_shipped_examples_check_and_the_manuals_setlist_plays_them() {
    let sandbox = Sandbox::new();
    sandbox.write("shaders/isf/Halo.fs", include_str!("../../shaders/isf/Halo.fs"));
    sandbox.write("shaders/isf/Undertow.fs", include_str!("../../shaders/isf/Undertow.fs"));
    assert_eq!(sandbox.run_ok(PROGRAM, "check shaders"), "ok shaders/isf/Halo.fs\nok shaders/isf/Undertow.fs\n");
    sandbox.write("show.yaml", crate::user_files::code_blocks(include_str!("../../docs/isf.md"), "yaml")[0]);
    sandbox.run_ok(PROGRAM, "render show.yaml --out out.png --seconds 1 --size 160x90");
    assert!(mean_color(&sandbox.read_image("out.png"))[2] > 0.02);
}

#[test]
fn check_reports_each_error_and_continues_after_the_compiler_crashes() {
    let sandbox = Sandbox::new();
    sandbox.write("all/1.fs", WRONG);
    sandbox.write("all/2.fs", "<!doctype html><html></html>");
    sandbox
        .write("all/3.fs", format!("/*{{}}*/ void main() {{ gl_FragColor = vec4(TIME{}); }}", "+TIME".repeat(300_000)));
    sandbox.write("all/4.fs", [b"\xef\xbb\xbf// caf\xe9\r\n", GREEN.as_bytes()].concat());
    let printed = sandbox.expect_exit(1, "check all");
    let lines: Vec<_> = printed.lines().collect();
    assert_eq!(lines[0], "all/1.fs:5: 'glow' : undeclared identifier");
    assert!(lines[1].starts_with("all/2.fs:1: this is an HTML page"), "{printed}");
    assert!(lines[2].starts_with("all/3.fs:1: the compiler crashed"), "{printed}");
    assert_eq!(lines[3], "ok all/4.fs");
}

#[test]
fn a_shader_that_would_hang_the_driver_is_refused_in_either_language() {
    let sandbox = Sandbox::new();
    let doubling = |first: &str| -> String {
        let function = |n: usize| {
            first.replace("f0", &format!("f{n}")).replace("sin(x)", &format!("f{0}(x) + f{0}(x + 1.0)", n - 1))
        };
        [first.to_owned()].into_iter().chain((1..30).map(function)).collect()
    };
    let isf = |functions: &str, body: &str| format!("/*{{}}*/ {functions} void main() {{ {body} }}");
    let wgsl =
        |functions: &str, body: &str| format!("/* version: 1 */ {functions}\nfn draw(at: vec2f) -> vec4f {{ {body} }}");
    let (operations, arrays) = ("over 2000000 operations", "its arrays take over 256 KiB");
    for (place, code, cause) in [
        (
            "a.fs:1",
            isf(&doubling("float f0(float x) { return sin(x); }"), "gl_FragColor = vec4(f29(TIME));"),
            operations,
        ),
        ("a.fs:1", isf("", "vec4 a[60000]; gl_FragColor = a[int(TIME)];"), arrays),
        (
            "a.wgsl:2",
            wgsl(&doubling("fn f0(x: f32) -> f32 { return sin(x); }"), "return vec4f(f29(at.x));"),
            operations,
        ),
        ("a.wgsl:2", wgsl("var<private> a: array<vec4f, 60000>;", "return a[i32(at.x)];"), arrays),
        ("a.wgsl:2", wgsl("", "let a = array<vec4f, 60000>(); return a[i32(at.x)];"), arrays),
    ] {
        let (file, _) = place.split_once(':').unwrap();
        sandbox.write(file, code);
        let printed = sandbox.expect_exit(1, &format!("check {file}"));
        assert!(printed.starts_with(place) && printed.contains(cause), "{printed}");
    }
}

#[test]
fn a_vertex_shader_and_a_tiff_are_found_beside_the_file() {
    let sandbox = Sandbox::new();
    let varyings = "varying vec2 pair[2]; varying float half_way;";
    let vertex = "void main() { vv_vertShaderInit(); pair[1] = vec2(1.0, 0.0); half_way = 0.4; }";
    sandbox.write("fx/a.vs", format!("{varyings} {vertex}"));
    let header = r#"/*{ "IMPORTED": { "paper": { "PATH": "paper.tif" } } }*/"#;
    let fragment = "void main() { gl_FragColor = vec4(pair[1].x, half_way, IMG_THIS_PIXEL(paper).b, 1.0); }";
    sandbox.write("fx/a.fs", format!("{header} {varyings} {fragment}"));
    image::RgbImage::from_pixel(2, 2, [0, 0, 51].into()).save(sandbox.path("fx/paper.tif")).unwrap();
    assert_eq!(color(&sandbox, "isf: { file: fx/a.fs }").map(|part| (part * 255.0).round()), [255.0, 102.0, 51.0]);
}

#[test]
fn files_in_the_configs_folders_are_listed_and_need_no_path() {
    let sandbox = Sandbox::new();
    sandbox.write("ISF/more/Lawn Green.fs", GREEN);
    sandbox.write("config.yaml", "shaders: [~/ISF]");
    assert!(sandbox.run_ok(PROGRAM, "effects").contains("Lawn_Green: "));
    for stage in ["isf: { file: Lawn Green.fs }", "Lawn_Green"] {
        assert_eq!(color(&sandbox, stage), [0.0, 1.0, 0.0]);
    }
}

#[test]
fn the_cache_is_reused_unless_the_file_is_edited_or_the_entry_is_corrupt() {
    let sandbox = Sandbox::new();
    sandbox.write("a.fs", GREEN);
    let play = || color(&sandbox, "isf: { file: a.fs }");
    play();
    let entry = std::fs::read_dir(sandbox.path(".cache/afterimage/isf")).unwrap().next().unwrap().unwrap().path();
    let written = || entry.metadata().unwrap().modified().unwrap();
    let first = written();
    assert_eq!((play(), written()), ([0.0, 1.0, 0.0], first));
    std::fs::write(&entry, "[1, 2").unwrap();
    assert_eq!(play(), [0.0, 1.0, 0.0]);
    sandbox.write("a.fs", GREEN.replace("0.0, 1.0, 0.0", "1.0, 0.0, 0.0"));
    assert_eq!(play(), [1.0, 0.0, 0.0]);
}

#[test]
fn a_show_goes_on_without_a_file_that_does_not_compile() {
    let mut sandbox = Sandbox::with_display();
    sandbox.write("good.fs", GREEN);
    sandbox.write("wrong.fs", WRONG);
    sandbox.write("page.fs", "<html>");
    let stages = "isf: { file: good.fs }, isf: { file: wrong.fs }, isf: { file: page.fs, gain: 2 }";
    let show = sandbox.play(&format!("scenes: [{{ name: a, source: [{stages}] }}]"), "--audio off --midi off");
    sandbox.wait_for_screen([0.0, 1.0, 0.0]);
    sandbox.wait_for_log(
        &show,
        "wrong.fs:5: 'glow' : undeclared identifier; the scene `a` plays without its stage `wrong`",
    );
    sandbox.wait_for_log(&show, "page.fs:1: this is an HTML page");
}
