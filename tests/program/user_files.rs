//! Users' own effects, and files that are missing or broken.

use image::RgbImage;

use crate::harness::{PROGRAM, Sandbox, mean_color};

/// The code blocks in one language in a Markdown page.
pub fn code_blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// The first frame of a scene with these `source` stages.
pub fn rendered(sandbox: &Sandbox, stages: &str, size: &str) -> RgbImage {
    sandbox.write("show.yaml", format!("scenes: [{{ name: a, source: [{stages}] }}]"));
    sandbox.run_ok(PROGRAM, &format!("render show.yaml --out out.png --seconds 0.02 --size {size}"));
    sandbox.read_image("out.png")
}

#[test]
fn the_effects_of_the_guide_are_valid_and_its_knob_works() {
    let (sandbox, guide) = (Sandbox::new(), include_str!("../../docs/writing-effects.md"));
    let effects = code_blocks(guide, "wgsl");
    for effect in &effects {
        sandbox.write("rings.wgsl", effect);
        sandbox.run_ok(PROGRAM, "check rings.wgsl");
    }
    sandbox.write("rings.wgsl", format!("\u{feff}{}", effects[1].replace('\n', "\r\n")));
    sandbox.write("rings.yaml", code_blocks(guide, "yaml")[0]);
    let brightness = [10, 120].map(|value| {
        sandbox.write("knob.jsonl", format!(r#"{{"t": 0, "midi": [176, 16, {value}]}}"#));
        sandbox.run_ok(PROGRAM, "render rings.yaml --out out.png --seconds 0.2 --size 96x54 --events knob.jsonl");
        mean_color(&sandbox.read_image("out.png"))[2]
    });
    assert!(brightness[0] > 0.0 && brightness[1] > brightness[0] + 0.1, "{brightness:?}");
}

#[test]
fn an_error_in_an_effect_is_reported_with_its_line_and_stage() {
    let sandbox = Sandbox::new();
    sandbox.write("show.yaml", "scenes:\n- name: a\n  post:\n  - swirl\n  - wgsl: { file: my fx.wgsl }\n  - bloom");
    let header = "/*\nparams:\n  gain: { range: [0, 1] }\n*/\n";
    let color =
        |body: &str| format!("{header}fn color(light: vec4f, at: vec2f) -> vec4f {{\n  let a = 1.0;\n  {body}\n}}\n");
    let mistakes = [
        (color("return light * params.gian;"), ":7: invalid field accessor `gian`"),
        (color("return light * a"), ":8: expected `;`"),
        (color("return glow(light);"), ":7: no definition in scope for identifier: `glow`"),
        (color("return at * a;"), ":7: "),
        (
            format!("{header}\nfn color(at: vec2f) -> vec4f {{ return vec4f(); }}"),
            ":6: this must be `fn color(light: vec4f, at: vec2f) -> vec4f`",
        ),
        (format!("{header}fn shade() {{}}"), ":1: the effect does nothing"),
        (color("").replace("range", "rnge"), ":3: the parameter `gain` has no `rnge`; did you mean `range`?"),
        (color("").replace("gain", "mix"), ":3: every stage of this kind has `mix` already"),
        (color("").replace("gain", "type"), ":3: WGSL reserves the word `type`"),
        (
            color("").replace("*/", "values: { a: 2 * gian }\n*/"),
            ":4: in `a`: nothing is called `gian` at this point; did you mean `gain`?",
        ),
        (color("").replace("params", "version: 2\nparams"), ":2: this file is in format version 2"),
        ("<html>".into(), ":1: an effect opens with its header"),
    ];
    for (text, expected) in mistakes {
        sandbox.write("my fx.wgsl", &text);
        let printed = sandbox.expect_exit(1, "check show.yaml");
        assert!(
            printed.contains(&format!("my fx.wgsl{expected}")) && printed.contains("the stage `my_fx`"),
            "{text}\ngave: {printed}"
        );
    }
}

#[test]
fn an_effect_that_asks_for_too_much_memory_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("huge.wgsl", "/*\nbuffers: { all: { width: 4096, height: 4096, layers: 256 } }\n*/ fn draw(at: vec2f) -> vec4f { return all(at, 0); }".replace("all", "big"));
    sandbox.write("show.yaml", "scenes: [{ name: a, source: [wgsl: { file: huge.wgsl }] }]");
    assert!(sandbox.expect_exit(1, "render show.yaml --out out.png --size 8x8").contains("need 32768 MiB"));
}

#[test]
fn a_missing_or_broken_file_is_named_with_its_stage() {
    let sandbox = Sandbox::new();
    sandbox.write("cut.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    let stages = [
        ("image: { id: logo, file: gone.png }", "gone.png"),
        ("image: { id: logo, file: cut.png }", "cut.png"),
        ("invert: { id: logo, mask: gone.png }", "gone.png"),
        ("wgsl: { id: logo, file: gone.wgsl }", "gone.wgsl"),
        ("text: { id: logo, font: gone.ttf }", "gone.ttf"),
        ("text: { id: logo, font: No Such Face }", "No Such Face"),
        ("image: { id: logo }", "needs a `file`"),
    ];
    for (stage, expected) in stages {
        sandbox.write("show.yaml", format!("scenes:\n- name: a\n  post:\n  - {stage}"));
        let printed = sandbox.expect_exit(1, "check show.yaml");
        assert!(printed.starts_with("show.yaml:4: the stage `logo`") && printed.contains(expected), "{printed}");
    }
}
