//! Users' own effects and images.

use image::{DynamicImage, ImageEncoder, Rgb, RgbImage, Rgba, codecs::jpeg::JpegEncoder};

use crate::harness::{PROGRAM, Studio, mean};

/// The code blocks in one language on a page of the docs.
pub fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

fn rendered(studio: &Studio, stages: &str, size: &str) -> RgbImage {
    studio.write("show.yaml", format!("scenes: [{{ name: a, source: [{stages}] }}]"));
    studio.succeed(PROGRAM, &format!("render show.yaml --out out.png --seconds 0.02 --size {size}"));
    studio.picture("out.png")
}

#[test]
fn the_effects_of_the_guide_are_valid_and_its_knob_works() {
    let (studio, guide) = (Studio::new(), include_str!("../../docs/writing-effects.md"));
    let effects = blocks(guide, "wgsl");
    for effect in &effects {
        studio.write("rings.wgsl", effect);
        studio.succeed(PROGRAM, "check rings.wgsl");
    }
    studio.write("rings.wgsl", format!("\u{feff}{}", effects[1].replace('\n', "\r\n")));
    studio.write("rings.yaml", blocks(guide, "yaml")[0]);
    let brightness = [10, 120].map(|value| {
        studio.write("knob.jsonl", format!(r#"{{"t": 0, "midi": [176, 16, {value}]}}"#));
        studio.succeed(PROGRAM, "render rings.yaml --out out.png --seconds 0.2 --size 96x54 --events knob.jsonl");
        mean(&studio.picture("out.png"))[2]
    });
    assert!(brightness[0] > 0.0 && brightness[1] > brightness[0] + 0.1, "{brightness:?}");
}

#[test]
fn a_mistake_in_an_effect_is_named_at_its_own_line_with_its_stage() {
    let studio = Studio::new();
    studio.write("show.yaml", "scenes:\n- name: a\n  post:\n  - swirl\n  - wgsl: { file: my fx.wgsl }\n  - bloom");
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
        studio.write("my fx.wgsl", &text);
        let said = studio.fail(1, "check show.yaml");
        assert!(
            said.contains(&format!("my fx.wgsl{expected}")) && said.contains("the stage `my_fx`"),
            "{text}\ngave: {said}"
        );
    }
}

#[test]
fn an_effect_that_asks_for_too_much_memory_is_refused() {
    let studio = Studio::new();
    studio.write("huge.wgsl", "/*\nbuffers: { all: { width: 4096, height: 4096, layers: 256 } }\n*/ fn draw(at: vec2f) -> vec4f { return all(at, 0); }".replace("all", "big"));
    studio.write("show.yaml", "scenes: [{ name: a, source: [wgsl: { file: huge.wgsl }] }]");
    assert!(studio.fail(1, "render show.yaml --out out.png --size 8x8").contains("need 32768 MiB"));
}

#[test]
fn images_as_people_have_them_are_drawn() {
    let studio = Studio::new();
    let halves = RgbImage::from_fn(64, 32, |x, _| Rgb(if x < 32 { [255, 0, 0] } else { [0, 0, 255] }));
    halves.save(studio.path("a.webp")).unwrap();
    DynamicImage::from(halves.clone()).into_rgb16().save(studio.path("deep.png")).unwrap();
    std::fs::copy(studio.path("deep.png"), studio.path("misnamed.jpg")).unwrap();
    RgbImage::from_fn(40000, 20, |x, _| *halves.get_pixel(x / 625, 0)).save(studio.path("wide.png")).unwrap();
    for name in ["a.webp", "deep.png", "misnamed.jpg", "wide.png"] {
        let picture = rendered(&studio, &format!("image: {{ file: {name}, fit: stretch }}"), "16x8");
        assert_eq!([picture.get_pixel(2, 4).0, picture.get_pixel(13, 4).0], [[255, 0, 0], [0, 0, 255]], "{name}");
    }

    // Orientation 6 turns it a quarter clockwise, which brings the left half to the top.
    let mut encoder = JpegEncoder::new(std::fs::File::create(studio.path("phone.jpg")).unwrap());
    encoder.set_exif_metadata(b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0".into()).unwrap();
    encoder.write_image(&halves, 64, 32, image::ExtendedColorType::Rgb8).unwrap();
    let picture = rendered(&studio, "image: { file: phone.jpg }", "8x16");
    assert!(picture.get_pixel(4, 2)[0] > 240 && picture.get_pixel(4, 13)[2] > 240);

    image::RgbaImage::from_pixel(4, 4, Rgba([255, 0, 0, 128])).save(studio.path("veil.png")).unwrap();
    let [red, _, blue] = mean(&rendered(&studio, "solid: { color: blue }, image: { file: veil.png }", "8x8"));
    assert!((red - 0.737).abs() < 0.004 && (blue - 0.734).abs() < 0.004, "{red} {blue}");
}

#[test]
fn a_missing_or_broken_file_is_named_with_its_stage() {
    let studio = Studio::new();
    studio.write("cut.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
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
        studio.write("show.yaml", format!("scenes:\n- name: a\n  post:\n  - {stage}"));
        let said = studio.fail(1, "check show.yaml");
        assert!(said.starts_with("show.yaml:4: the stage `logo`") && said.contains(expected), "{said}");
    }
}
