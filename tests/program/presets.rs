//! MilkDrop presets in the built program: `check`, textures, folders, reloading and replay.

use std::{fs::create_dir_all, os::unix::fs::symlink};

use crate::{
    harness::{PROGRAM, Sandbox, assert_near, eventually, mean_color},
    replay::stop_and_compare_with_replay,
};

const BROKEN: &str = "[preset00]\r\nper_frame_1=a = 1;\r\nper_frame_2=b = (;\r\n";

/// A preset whose composite shader is this `code`, after some `declarations`.
fn shader(declarations: &str, code: &str) -> String {
    let lines = declarations.lines().chain(["shader_body {", code, "}"]).zip(1..);
    let lines: String = lines.map(|(line, number)| format!("comp_{number}=`{line}\n")).collect();
    format!("\u{feff}MILKDROP_PRESET_VERSION=201\n{lines}")
}

fn flat(color: &str) -> String {
    shader("", &format!("ret = float3({color});"))
}

#[test]
fn check_names_each_broken_preset_in_a_folder_and_survives_those_that_break_the_translator() {
    let sandbox = Sandbox::new();
    create_dir_all(sandbox.path("p/deep/er")).unwrap();
    symlink("..", sandbox.path("p/deep/loop")).unwrap();
    sandbox.write("p/deep/er/good.MILK", [flat("1, 0, 0").as_bytes(), b"per_frame_1=// caf\xe9\n"].concat());
    sandbox.write("p/broken.milk", BROKEN);
    sandbox.write("p/nested.milk", shader("", &format!("ret = {}1{};", "(".repeat(15_000), ")".repeat(15_000))));
    let printed = sandbox.expect_exit(1, "check p");
    for part in [
        "ok p/deep/er/good.MILK",
        "p/broken.milk:3: `per_frame_2`: ",
        "p/nested.milk:1: the compiler crashed",
        "2 of 3",
    ] {
        assert!(printed.contains(part), "{printed}");
    }
    sandbox.write("show.yaml", "scenes: [{ name: a, source: [milk: { file: p/broken.milk }] }]");
    for command in ["check show.yaml", "render show.yaml --seconds 0.1 --size 64x36 --out a.png"] {
        assert!(sandbox.expect_exit(1, command).contains("p/broken.milk:3: "));
    }
}

#[test]
fn textures_come_from_the_presets_folders_and_from_nowhere_else() {
    let sandbox = Sandbox::new();
    create_dir_all(sandbox.path("pack/Textures")).and(create_dir_all(sandbox.path("pack/sub"))).unwrap();
    for (color, file) in [("red", "pack/sub/Near.tga"), ("blue", "pack/Textures/far.dds"), ("lime", "secret.png")] {
        sandbox.run_ok("convert", &format!("-size 8x4 xc:{color} -type TrueColor {file}"));
    }
    symlink("../../secret.png", sandbox.path("pack/sub/linked.png")).unwrap();
    sandbox.write("show.yaml", "scenes: [{ name: a, source: [milk: { file: pack }] }]");
    let color = |name: &str| {
        let code = format!("ret = tex2D(sampler_{name}, uv) * texsize_{name}.y / 4;");
        sandbox.write("pack/sub/a.milk", shader(&format!("sampler sampler_{name};\nfloat4 texsize_{name};"), &code));
        sandbox.run_ok(PROGRAM, "render show.yaml --seconds 0.1 --size 64x36 --out a.png");
        mean_color(&sandbox.read_image("a.png"))
    };
    for (name, expected) in
        [("near", [1.0, 0.0, 0.0]), ("rand03_fa", [0.0, 0.0, 1.0]), ("secret", [1.0; 3]), ("linked", [1.0; 3])]
    {
        assert_near(color(name), expected, 0.02);
    }
    assert!(sandbox.expect_exit(0, "check pack").contains("noise stands in for the texture `linked`"));
}

#[test]
fn a_live_bank_skips_a_broken_preset_and_a_single_one_follows_its_file() {
    let mut sandbox = Sandbox::new();
    create_dir_all(sandbox.path("p")).unwrap();
    for (name, text) in
        [("p/1", flat("1, 0, 0")), ("p/2", BROKEN.into()), ("p/3", flat("0, 0, 1")), ("my own", flat("0, 1, 0"))]
    {
        sandbox.write(&format!("{name}.milk"), text);
    }
    let setlist =
        "scenes: [{ name: a, source: [milk: { file: p }] }, { name: b, source: [milk: { file: my own.milk }] }]";
    let show = sandbox.play_headless(setlist, "");
    show.wait_for_color([1.0, 0.0, 0.0]);
    show.set("/fx/milk/next", 1);
    show.wait_for_color([0.0, 0.0, 1.0]);
    show.wait_for_error("a preset is skipped: p/2.milk:3: ");
    assert_eq!(show.value("/fx/milk/preset"), "3");

    show.set("/scene/go", "b");
    show.wait_for_color([0.0, 1.0, 0.0]);
    sandbox.write("my own.milk", BROKEN);
    show.wait_for_error("my own.milk:3: ");
    show.wait_ticks(30);
    assert_eq!(show.status()["errors"].to_string().matches("my own.milk:3: ").count(), 1);
    assert_near(mean_color(&show.frame()), [0.0, 1.0, 0.0], 0.02);
    sandbox.write("my own.milk", flat("1, 1, 0"));
    show.wait_for_color([1.0, 1.0, 0.0]);
    eventually("the error has gone", || !show.status()["errors"].to_string().contains("my own"));
    show.set("/fx/my_own/mix", 0);
    show.wait_for_color([0.0; 3]);
}

#[test]
fn a_broken_preset_is_named_long_before_its_scene_plays_until_it_is_mended_or_removed() {
    let mut sandbox = Sandbox::new();
    let setlist = |last: &str| {
        format!("scenes: [{{ name: a, source: [solid] }}, {{ name: b }}, {{ name: c, source: [{last}] }}]")
    };
    for name in ["one.milk", "two.milk"] {
        sandbox.write(name, BROKEN);
    }
    let show = sandbox.play_headless(&setlist("milk: { file: [one.milk, two.milk] }"), "");
    let named = || ["one.milk:3: ", "two.milk:3: "].map(|name| show.status()["errors"].to_string().contains(name));
    eventually("both are named", || named() == [true, true]);
    sandbox.write("one.milk", flat("1, 0, 0"));
    eventually("the mended one is not", || named() == [false, true]);
    sandbox.write("show.yaml", setlist("ring"));
    eventually("the removed one is not", || named() == [false, false]);
    assert_eq!(show.value("/scene/go"), "a");
}

#[test]
fn a_replay_has_the_same_bytes_after_changes_of_preset_and_a_fade_between_scenes() {
    let mut sandbox = Sandbox::new();
    sandbox.ffmpeg("-f lavfi -i aevalsrc='sin(380*t)*exp(-9*mod(t,0.45))+0.05*random(0)':d=30 beat.wav");
    let setlist = "
scenes:
  - { name: a, source: [orbit, milk: { fade: 0.5, feed: 0.5 }], loop: [swirl, decay] }
  - { name: b, fade: 8, layers: [{ source: [milk: { preset: Tidepool, speed: 0.5 }] }, { source: [ring] }] }";
    let show = sandbox.play_headless(setlist, "--audio beat.wav --journal night.jsonl");
    eventually("the scene has started", || mean_color(&show.frame()).iter().sum::<f32>() > 0.01);
    for (address, value) in [("/fx/milk/random", 1), ("/fx/milk/seed", 7), ("/fx/milk/previous", 1), ("/scene/next", 1)]
    {
        show.set(address, value);
        show.wait_ticks(45);
    }
    stop_and_compare_with_replay(&mut sandbox, &show);
    assert!(sandbox.read("night.jsonl").contains("/fx/milk/file"), "no preset was late");
}
