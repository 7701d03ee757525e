//! The `check` command, with `--devices` and `--speed`.

use crate::{
    audio::start_pulseaudio,
    harness::{PROGRAM, Sandbox},
};

const SETLIST: &str = "scenes: [{ name: a, source: [dot], loop: [decay] }]";

#[test]
fn checking_a_config_checks_its_setlists_their_files_and_its_mappings() {
    let sandbox = Sandbox::new();
    sandbox.write("show.yaml", SETLIST);
    sandbox.write("clip.yaml", "scenes: [{ name: a, source: [video: { file: gone.mp4 }] }]");
    let mappings =
        "midi:\n  mappings:\n    - { cc: 1, to: /fx/decay/half_life }\n    - { cc: 2, to: /fx/decay/halflife }";
    for (config, expected) in [
        ("setlists: [show.yaml, clip.yaml]", "gone.mp4"),
        ("setlists: [lost.yaml]", "lost.yaml: there is no such file"),
        ("audio: { input: set.mp3 }", "set.mp3: cannot open"),
        (
            mappings,
            "config.yaml:4: this mapping is idle: no scene has `/fx/decay/halflife`; did you mean `/fx/decay/half_life`?",
        ),
        (
            "osc: { mappings: [{ address: /a, to: /scene/go, value: b }] }",
            "config.yaml:1: this mapping is idle: there is no scene `b`",
        ),
    ] {
        sandbox.write("config.yaml", config);
        let printed = sandbox.expect_exit(1, "check config.yaml show.yaml");
        assert!(
            printed.contains(expected) && printed.contains("ok show.yaml") && !printed.contains("config.yaml:3"),
            "{printed}"
        );
    }
    sandbox.write("state/learned.yaml", "mappings: [{ cc: 9, to: /fx/swirl/amount }]");
    let printed = sandbox.expect_exit(0, "check show.yaml --state-dir state");
    assert!(
        printed.contains("warning: config.yaml:1") && printed.contains("cc: 9, to: /fx/swirl/amount } is idle"),
        "{printed}"
    );
}

#[test]
fn a_scene_that_exceeds_the_gpus_limits_is_named() {
    let sandbox = Sandbox::new();
    let buffers: Vec<_> = (0..40).map(|number| format!("b{number}")).collect();
    let header = format!(
        "{{ version: 1, params: {{ {} }} }}",
        buffers.iter().map(|name| format!("{name}: {{ type: numbers, count: 256 }}")).collect::<Vec<_>>().join(", ")
    );
    sandbox.write("vast.wgsl", format!("/* {header} */ fn draw(at: vec2f) -> vec4f {{ return vec4f(1.0); }}"));
    let stages: Vec<_> = (0..8).map(|number| format!("wgsl: {{ id: v{number}, file: vast.wgsl }}")).collect();
    sandbox
        .write("show.yaml", format!("scenes: [{{ name: fine }}, {{ name: vast, source: [{}] }}]", stages.join(", ")));
    let printed = sandbox.expect_exit(1, "check show.yaml");
    assert!(
        printed.contains("show.yaml: the scene `vast` cannot be drawn: its stages have too many parameters"),
        "{printed}"
    );
}

#[test]
fn devices_are_compared_with_what_is_plugged_in() {
    let mut sandbox = Sandbox::with_display();
    start_pulseaudio(&mut sandbox, "");
    let camera = "cameras: { stage: { format: lavfi, device: testsrc2=s=32x18 } }";
    sandbox.write("config.yaml", format!("audio: {{ input: monitor }}\nstreams: udp://127.0.0.1:9/key\n{camera}"));
    let lines = sandbox.run_ok(PROGRAM, "check --devices");
    for expected in
        ["(320x180)", "ok sound: `Monitor", "ok the camera `stage`: 32x18", "ok the stream udp://127.0.0.1:9: "]
    {
        assert!(lines.contains(expected), "{lines}");
    }

    let rig =
        "output: { monitor: 2 }\naudio: { input: monitor, channels: 5 }\nmidi: { ports: nano }\nstreams: /dev/video99";
    sandbox.write("config.yaml", rig);
    sandbox.write("show.yaml", "scenes: [{ name: a, source: [camera: { device: Cam Link }] }]");
    sandbox.run_ok(PROGRAM, "check config.yaml show.yaml");
    let printed = sandbox.expect_exit(1, "check config.yaml show.yaml --devices");
    for expected in
        ["no monitor `2`", "asks for number 5", "\nMIDI: there is no", "like `Cam Link`", "no such device", "5 of 7"]
    {
        assert!(printed.contains(expected), "{printed}");
    }
}

/// One setlist is far too slow for any adapter and the other is trivial, so the result does not depend on timing.
#[test]
fn a_scene_that_is_too_slow_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("light.yaml", format!("tick_rate: 1\n{SETLIST}"));
    assert!(sandbox.run_ok(PROGRAM, "check light.yaml --speed --size 8x8").contains("ok light.yaml at 8x8: "));
    let blooms: Vec<_> = (0..32).map(|number| format!("bloom: {{ id: s{number} }}")).collect();
    sandbox.write("heavy.yaml", format!("tick_rate: 1000\nscenes: [{{ name: lead, post: [{}] }}]", blooms.join(", ")));
    let printed = sandbox.expect_exit(1, "check heavy.yaml --speed --size 640x360");
    assert!(printed.contains("heavy.yaml: the scene `lead` takes") && printed.contains("try a canvas of"), "{printed}");
}
