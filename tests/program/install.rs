//! What an installed program brings: `init`, the schemas, completions, man pages, and the crate's files.

use crate::harness::{PROGRAM, Studio, mean};

/// What a validator that is not ours says of some YAML. Nothing if it fits the schema.
pub fn objections(studio: &Studio, schema: &str, yaml: &str) -> String {
    let mut value: serde_yaml::Value = serde_yaml::from_str(yaml).unwrap();
    // Merges may nest.
    (0..3).for_each(|_| value.apply_merge().unwrap());
    studio.write("instance.json", serde_json::to_string(&value).unwrap());
    let output = studio.call("/usr/bin/python3", &format!("-W ignore -m jsonschema -i instance.json {schema}"));
    let said = crate::harness::words(&output);
    assert_eq!(output.status.success(), said.is_empty(), "{said}");
    said
}

#[test]
fn init_writes_a_show_that_checks_and_overwrites_nothing() {
    let studio = Studio::new();
    studio.write("gig/setlists/club.yaml", "scenes: [{ name: mine }]");
    assert!(studio.fail(0, "init gig").contains("the others were there"));
    let lines = studio.succeed(PROGRAM, "check gig gig/setlists gig/shaders gig/profiles");
    assert!(lines.starts_with("ok gig/config.yaml\n") && lines.contains("ok gig/shaders/video.wgsl"), "{lines}");
    assert!(lines.contains("ok gig/shaders/isf/Halo.fs"), "{lines}");

    studio.write("gig/config.yaml", "# mine");
    std::fs::remove_file(studio.path("gig/shaders/dot.wgsl")).unwrap();
    assert!(studio.fail(0, "init gig").contains("Wrote 1 of"));
    assert_eq!(
        [studio.text("gig/config.yaml"), studio.text("gig/setlists/club.yaml")],
        ["# mine", "scenes: [{ name: mine }]"]
    );
    assert!(studio.fail(1, "init gig/config.yaml").contains("gig/config.yaml: cannot make the folder"));
}

#[test]
fn an_edited_copy_takes_the_place_of_its_effect_while_the_show_plays() {
    let mut studio = Studio::new();
    studio.succeed(PROGRAM, "init .");
    let show = studio.play_unseen("scenes: [{ name: a, source: [solid] }]", "");
    show.set("/fx/solid/color", "red");
    show.shows([1.0, 0.0, 0.0]);
    let swapped = "/* { version: 1, description: Swapped., params: { color: { type: color } } } */
        fn draw(at: vec2f) -> vec4f { return params.color.bgra; }";
    studio.write("shaders/solid.wgsl", swapped);
    show.shows([0.0, 0.0, 1.0]);
    assert_eq!(studio.succeed(PROGRAM, "effects").matches("solid: ").collect::<Vec<_>>(), ["solid: "]);
    assert!(studio.succeed(PROGRAM, "effects").contains("solid: Swapped."));

    // Its `file` is still the picture's.
    studio.write("shaders/image.wgsl", studio.text("shaders/image.wgsl") + "// changed\n");
    image::RgbImage::from_pixel(2, 2, [0, 255, 0].into()).save(studio.path("logo.png")).unwrap();
    studio.write("logo.yaml", "scenes: [{ name: a, source: [image: { file: logo.png }] }]");
    studio.succeed(PROGRAM, "render logo.yaml --size 8x8 --seconds 0.1 --out out.png");
    assert_eq!(mean(&studio.picture("out.png")), [0.0, 1.0, 0.0]);
    studio.write("shaders/image.wgsl", "/* version: 1 */\nfn draw(at: vec2f) -> vec4f { return oops; }");
    assert!(studio.fail(1, "check shaders/image.wgsl").contains("shaders/image.wgsl:2: "));
}

#[test]
fn the_schemas_take_every_shipped_file_and_refuse_mistakes() {
    let studio = Studio::new();
    studio.succeed(PROGRAM, "init .");
    for setlist in std::fs::read_dir(studio.path("setlists")).unwrap().flatten() {
        let text = std::fs::read_to_string(setlist.path()).unwrap();
        let (_, schema) = text.lines().next().unwrap().split_once("$schema=").unwrap();
        assert_eq!(objections(&studio, &format!("setlists/{schema}"), &text), "");
    }
    assert_eq!(objections(&studio, "schemas/setlist.json", include_str!("../formats/setlist-1.yaml")), "");
    for config in [&studio.text("config.yaml"), include_str!("../formats/config-1.yaml")] {
        assert_eq!(objections(&studio, "schemas/config.json", config), "");
    }
    for stage in ["swril", "decay: { halflife: 1 }", "decay: { half_life: 61 }", "swirl: { edge: round }", "rings"] {
        assert_ne!(
            objections(&studio, "schemas/setlist.json", &format!("scenes: [{{ name: a, loop: [{stage}] }}]")),
            ""
        );
    }
    assert!(objections(&studio, "schemas/config.json", "output: { fulscreen: true }").contains("fulscreen"));

    studio.write("shaders/rings.wgsl", include_str!("../formats/effect-1.wgsl"));
    studio.write("own.json", studio.succeed(PROGRAM, "schema setlist"));
    assert_eq!(objections(&studio, "own.json", "scenes: [{ name: a, loop: [rings] }]"), "");
}

#[test]
fn bash_completes_a_flag_and_man_shows_it() {
    let studio = Studio::new();
    let ask = "COMP_WORDS=(afterimage check --dev) COMP_CWORD=2; _afterimage afterimage --dev check; echo \"${COMPREPLY[@]}\"";
    studio.write("ask", studio.succeed(PROGRAM, "completions bash") + ask);
    assert_eq!(studio.succeed("bash", "ask"), "--devices\n");
    studio.succeed(PROGRAM, "man pages");
    assert!(studio.succeed("man", "-l pages/afterimage-check.1").contains("--devices"));
    assert!(!studio.path("pages/afterimage-compile-isf.1").exists());
}
