//! The files that the program can write for its user: `init`, the JSON Schemas, completions and man pages.

use crate::harness::{PROGRAM, Sandbox, mean_color};

/// The errors that Python's `jsonschema` finds in some YAML. Empty if it is valid.
pub fn schema_errors(sandbox: &Sandbox, schema: &str, yaml: &str) -> String {
    let mut value: serde_yaml::Value = serde_yaml::from_str(yaml).unwrap();
    // YAML merge keys may be nested, and each pass resolves one level.
    (0..3).for_each(|_| value.apply_merge().unwrap());
    sandbox.write("instance.json", serde_json::to_string(&value).unwrap());
    let output = sandbox.run("/usr/bin/python3", &format!("-W ignore -m jsonschema -i instance.json {schema}"));
    let printed = crate::harness::output_text(&output);
    assert_eq!(output.status.success(), printed.is_empty(), "{printed}");
    printed
}

#[test]
fn init_writes_a_show_that_checks_and_overwrites_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("gig/setlists/club.yaml", "scenes: [{ name: mine }]");
    assert!(sandbox.expect_exit(0, "init gig").contains("the others were there"));
    let lines = sandbox.run_ok(PROGRAM, "check gig gig/setlists gig/shaders gig/profiles");
    assert!(lines.starts_with("ok gig/config.yaml\n") && lines.contains("ok gig/shaders/video.wgsl"), "{lines}");
    assert!(lines.contains("ok gig/shaders/isf/Halo.fs"), "{lines}");

    sandbox.write("gig/config.yaml", "# mine");
    std::fs::remove_file(sandbox.path("gig/shaders/dot.wgsl")).unwrap();
    assert!(sandbox.expect_exit(0, "init gig").contains("Wrote 1 of"));
    assert_eq!(
        [sandbox.read("gig/config.yaml"), sandbox.read("gig/setlists/club.yaml")],
        ["# mine", "scenes: [{ name: mine }]"]
    );
    assert!(sandbox.expect_exit(1, "init gig/config.yaml").contains("gig/config.yaml: cannot make the folder"));
}

#[test]
fn an_edited_copy_takes_the_place_of_its_effect_while_the_show_plays() {
    let mut sandbox = Sandbox::new();
    sandbox.run_ok(PROGRAM, "init .");
    let show = sandbox.play_headless("scenes: [{ name: a, source: [solid] }]", "");
    show.set("/fx/solid/color", "red");
    show.wait_for_color([1.0, 0.0, 0.0]);
    let swapped = "/* { version: 1, description: Swapped., params: { color: { type: color } } } */
        fn draw(at: vec2f) -> vec4f { return params.color.bgra; }";
    sandbox.write("shaders/solid.wgsl", swapped);
    show.wait_for_color([0.0, 0.0, 1.0]);
    assert_eq!(sandbox.run_ok(PROGRAM, "effects").matches("solid: ").collect::<Vec<_>>(), ["solid: "]);
    assert!(sandbox.run_ok(PROGRAM, "effects").contains("solid: Swapped."));

    // In an edited copy of `image`, `file` still names the image and not a shader.
    sandbox.write("shaders/image.wgsl", sandbox.read("shaders/image.wgsl") + "// changed\n");
    image::RgbImage::from_pixel(2, 2, [0, 255, 0].into()).save(sandbox.path("logo.png")).unwrap();
    sandbox.write("logo.yaml", "scenes: [{ name: a, source: [image: { file: logo.png }] }]");
    sandbox.run_ok(PROGRAM, "render logo.yaml --size 8x8 --seconds 0.1 --out out.png");
    assert_eq!(mean_color(&sandbox.read_image("out.png")), [0.0, 1.0, 0.0]);
    sandbox.write("shaders/image.wgsl", "/* version: 1 */\nfn draw(at: vec2f) -> vec4f { return oops; }");
    assert!(sandbox.expect_exit(1, "check shaders/image.wgsl").contains("shaders/image.wgsl:2: "));
}

#[test]
fn the_schemas_accept_every_shipped_file_and_reject_mistakes() {
    let sandbox = Sandbox::new();
    sandbox.run_ok(PROGRAM, "init .");
    for setlist in std::fs::read_dir(sandbox.path("setlists")).unwrap().flatten() {
        let text = std::fs::read_to_string(setlist.path()).unwrap();
        let (_, schema) = text.lines().next().unwrap().split_once("$schema=").unwrap();
        assert_eq!(schema_errors(&sandbox, &format!("setlists/{schema}"), &text), "");
    }
    assert_eq!(schema_errors(&sandbox, "schemas/setlist.json", include_str!("../formats/setlist-1.yaml")), "");
    for config in [&sandbox.read("config.yaml"), include_str!("../formats/config-1.yaml")] {
        assert_eq!(schema_errors(&sandbox, "schemas/config.json", config), "");
    }
    for stage in ["swril", "decay: { halflife: 1 }", "decay: { half_life: 61 }", "swirl: { edge: round }", "rings"] {
        assert_ne!(
            schema_errors(&sandbox, "schemas/setlist.json", &format!("scenes: [{{ name: a, loop: [{stage}] }}]")),
            ""
        );
    }
    assert!(schema_errors(&sandbox, "schemas/config.json", "output: { fulscreen: true }").contains("fulscreen"));

    sandbox.write("shaders/rings.wgsl", include_str!("../formats/effect-1.wgsl"));
    sandbox.write("own.json", sandbox.run_ok(PROGRAM, "schema setlist"));
    assert_eq!(schema_errors(&sandbox, "own.json", "scenes: [{ name: a, loop: [rings] }]"), "");
}

#[test]
fn bash_completes_a_flag_and_man_shows_it() {
    let sandbox = Sandbox::new();
    let ask = "COMP_WORDS=(afterimage check --dev) COMP_CWORD=2; _afterimage afterimage --dev check; echo \"${COMPREPLY[@]}\"";
    sandbox.write("ask", sandbox.run_ok(PROGRAM, "completions bash") + ask);
    assert_eq!(sandbox.run_ok("bash", "ask"), "--devices\n");
    sandbox.run_ok(PROGRAM, "man pages");
    assert!(sandbox.run_ok("man", "-l pages/afterimage-check.1").contains("--devices"));
    assert!(!sandbox.path("pages/afterimage-translate-shaders.1").exists());
}
