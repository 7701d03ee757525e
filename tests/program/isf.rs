//! ISF files on disk, and the compiler's own process.

use crate::harness::{PROGRAM, Studio, mean};

const GREEN: &str = "/*{}*/ void main() { gl_FragColor = vec4(0.0, 1.0, 0.0, 1.0); }";
const WRONG: &str = "/*{\n}*/\n#define A 1\nvoid main() {\n  gl_FragColor = glow;\n}";

fn color(studio: &Studio, stages: &str) -> [f32; 3] {
    studio.write("show.yaml", format!("scenes: [{{ name: a, source: [{stages}] }}]"));
    studio.succeed(PROGRAM, "render show.yaml --out out.png --seconds 0.02 --size 8x8");
    mean(&studio.picture("out.png"))
}

#[test]
fn the_shipped_examples_check_and_the_manuals_setlist_plays_them() {
    let studio = Studio::new();
    studio.write("shaders/isf/Halo.fs", include_str!("../../shaders/isf/Halo.fs"));
    studio.write("shaders/isf/Undertow.fs", include_str!("../../shaders/isf/Undertow.fs"));
    assert_eq!(studio.succeed(PROGRAM, "check shaders"), "ok shaders/isf/Halo.fs\nok shaders/isf/Undertow.fs\n");
    studio.write("show.yaml", crate::user_files::blocks(include_str!("../../docs/isf.md"), "yaml")[0]);
    studio.succeed(PROGRAM, "render show.yaml --out out.png --seconds 1 --size 160x90");
    assert!(mean(&studio.picture("out.png"))[2] > 0.02);
}

#[test]
fn check_names_each_fault_and_goes_on_even_after_the_compiler_crashes() {
    let studio = Studio::new();
    studio.write("all/1.fs", WRONG);
    studio.write("all/2.fs", "<!doctype html><html></html>");
    studio
        .write("all/3.fs", format!("/*{{}}*/ void main() {{ gl_FragColor = vec4(TIME{}); }}", "+TIME".repeat(300_000)));
    studio.write("all/4.fs", [b"\xef\xbb\xbf// caf\xe9\r\n", GREEN.as_bytes()].concat());
    let said = studio.fail(1, "check all");
    let lines: Vec<_> = said.lines().collect();
    assert_eq!(lines[0], "all/1.fs:5: 'glow' : undeclared identifier");
    assert!(lines[1].starts_with("all/2.fs:1: this is an HTML page"), "{said}");
    assert!(lines[2].starts_with("all/3.fs:1: the compiler crashed"), "{said}");
    assert_eq!(lines[3], "ok all/4.fs");
}

#[test]
fn a_vertex_shader_and_a_tiff_are_found_beside_the_file() {
    let studio = Studio::new();
    let varyings = "varying vec2 pair[2]; varying float half_way;";
    let vertex = "void main() { vv_vertShaderInit(); pair[1] = vec2(1.0, 0.0); half_way = 0.4; }";
    studio.write("fx/a.vs", format!("{varyings} {vertex}"));
    let header = r#"/*{ "IMPORTED": { "paper": { "PATH": "paper.tif" } } }*/"#;
    let fragment = "void main() { gl_FragColor = vec4(pair[1].x, half_way, IMG_THIS_PIXEL(paper).b, 1.0); }";
    studio.write("fx/a.fs", format!("{header} {varyings} {fragment}"));
    image::RgbImage::from_pixel(2, 2, [0, 0, 51].into()).save(studio.path("fx/paper.tif")).unwrap();
    assert_eq!(color(&studio, "isf: { file: fx/a.fs }").map(|part| (part * 255.0).round()), [255.0, 102.0, 51.0]);
}

#[test]
fn files_in_the_configs_folders_are_listed_and_need_no_path() {
    let studio = Studio::new();
    studio.write("ISF/more/Lawn Green.fs", GREEN);
    studio.write("config.yaml", "shaders: [~/ISF]");
    assert!(studio.succeed(PROGRAM, "effects").contains("Lawn_Green: "));
    for stage in ["isf: { file: Lawn Green.fs }", "Lawn_Green"] {
        assert_eq!(color(&studio, stage), [0.0, 1.0, 0.0]);
    }
}

#[test]
fn the_cache_is_reused_and_neither_an_edit_nor_damage_misleads_it() {
    let studio = Studio::new();
    studio.write("a.fs", GREEN);
    let play = || color(&studio, "isf: { file: a.fs }");
    play();
    let entry = std::fs::read_dir(studio.path(".cache/afterimage/isf")).unwrap().next().unwrap().unwrap().path();
    let written = || entry.metadata().unwrap().modified().unwrap();
    let first = written();
    assert_eq!((play(), written()), ([0.0, 1.0, 0.0], first));
    std::fs::write(&entry, "[1, 2").unwrap();
    assert_eq!(play(), [0.0, 1.0, 0.0]);
    studio.write("a.fs", GREEN.replace("0.0, 1.0, 0.0", "1.0, 0.0, 0.0"));
    assert_eq!(play(), [1.0, 0.0, 0.0]);
}

#[test]
fn a_show_goes_on_without_a_file_that_does_not_compile() {
    let mut studio = Studio::with_display();
    studio.write("good.fs", GREEN);
    studio.write("wrong.fs", WRONG);
    studio.write("page.fs", "<html>");
    let stages = "isf: { file: good.fs }, isf: { file: wrong.fs }, isf: { file: page.fs, gain: 2 }";
    let show = studio.play(&format!("scenes: [{{ name: a, source: [{stages}] }}]"), "--audio off --midi off");
    studio.see([0.0, 1.0, 0.0]);
    studio.hear(&show, "wrong.fs:5: 'glow' : undeclared identifier; the scene `a` plays without its stage `wrong`");
    studio.hear(&show, "page.fs:1: this is an HTML page");
}
