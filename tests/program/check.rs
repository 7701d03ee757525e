//! `check`, before the doors open.

use crate::{
    audio::start_server,
    harness::{PROGRAM, Studio},
};

const SHOW: &str = "scenes: [{ name: a, source: [dot], loop: [decay] }]";

#[test]
fn a_config_is_followed_into_its_setlists_their_files_and_its_mappings() {
    let studio = Studio::new();
    studio.write("show.yaml", SHOW);
    studio.write("clip.yaml", "scenes: [{ name: a, source: [video: { file: gone.mp4 }] }]");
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
        studio.write("config.yaml", config);
        let said = studio.fail(1, "check config.yaml show.yaml");
        assert!(said.contains(expected) && said.contains("ok show.yaml") && !said.contains("config.yaml:3"), "{said}");
    }
    studio.write("state/learned.yaml", "mappings: [{ cc: 9, to: /fx/swirl/amount }]");
    let said = studio.fail(0, "check show.yaml --state-dir state");
    assert!(
        said.contains("warning: config.yaml:1") && said.contains("cc: 9, to: /fx/swirl/amount } is idle"),
        "{said}"
    );
}

#[test]
fn a_scene_that_only_the_gpu_can_refuse_is_named() {
    let studio = Studio::new();
    let buffers: Vec<_> = (0..40).map(|number| format!("b{number}")).collect();
    let header = format!(
        "{{ version: 1, params: {{ {} }} }}",
        buffers.iter().map(|name| format!("{name}: {{ type: numbers, count: 256 }}")).collect::<Vec<_>>().join(", ")
    );
    studio.write("vast.wgsl", format!("/* {header} */ fn draw(at: vec2f) -> vec4f {{ return vec4f(1.0); }}"));
    let stages: Vec<_> = (0..8).map(|number| format!("wgsl: {{ id: v{number}, file: vast.wgsl }}")).collect();
    studio.write("show.yaml", format!("scenes: [{{ name: fine }}, {{ name: vast, source: [{}] }}]", stages.join(", ")));
    let said = studio.fail(1, "check show.yaml");
    assert!(
        said.contains("show.yaml: the scene `vast` cannot be drawn: its stages have too many parameters"),
        "{said}"
    );
}

#[test]
fn devices_are_compared_with_what_is_plugged_in() {
    let mut studio = Studio::with_display();
    start_server(&mut studio, "");
    let camera = "cameras: { stage: { format: lavfi, device: testsrc2=s=32x18 } }";
    studio.write("config.yaml", format!("audio: {{ input: monitor }}\nstreams: udp://127.0.0.1:9/key\n{camera}"));
    let lines = studio.succeed(PROGRAM, "check --devices");
    for expected in
        ["(320x180)", "ok sound: `Monitor", "ok the camera `stage`: 32x18", "ok the stream udp://127.0.0.1:9: "]
    {
        assert!(lines.contains(expected), "{lines}");
    }

    let rig =
        "output: { monitor: 2 }\naudio: { input: monitor, channels: 5 }\nmidi: { ports: nano }\nstreams: /dev/video99";
    studio.write("config.yaml", rig);
    studio.write("show.yaml", "scenes: [{ name: a, source: [camera: { device: Cam Link }] }]");
    studio.succeed(PROGRAM, "check config.yaml show.yaml");
    let said = studio.fail(1, "check config.yaml show.yaml --devices");
    for expected in
        ["no monitor `2`", "asks for number 5", "\nMIDI: there is no", "like `Cam Link`", "no such device", "5 of 7"]
    {
        assert!(said.contains(expected), "{said}");
    }
}

/// The two lie so far from any adapter's speed that this times nothing.
#[test]
fn a_scene_that_is_too_heavy_is_named() {
    let studio = Studio::new();
    studio.write("light.yaml", format!("tick_rate: 1\n{SHOW}"));
    assert!(studio.succeed(PROGRAM, "check light.yaml --speed --size 8x8").contains("ok light.yaml at 8x8: "));
    let blooms: Vec<_> = (0..32).map(|number| format!("bloom: {{ id: s{number} }}")).collect();
    studio.write("heavy.yaml", format!("tick_rate: 1000\nscenes: [{{ name: lead, post: [{}] }}]", blooms.join(", ")));
    let said = studio.fail(1, "check heavy.yaml --speed --size 640x360");
    assert!(said.contains("heavy.yaml: the scene `lead` takes") && said.contains("try a canvas of"), "{said}");
}
