//! The commands `render`, `check`, `effects`, `devices` and `bench`.

use serde_json::Value;

use crate::harness::{PROGRAM, Sandbox, mean_color};

const FADING: &str = "scenes: [{ name: a, source: [solid], loop: [decay] }, { name: 'b, c', source: [dot] }]";

/// An address's value in each row of a `--trace` file.
pub fn trace_column(sandbox: &Sandbox, trace: &str, address: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_path(sandbox.path(trace)).unwrap();
    let index = reader.headers().unwrap().iter().position(|name| name == address).unwrap();
    reader.records().map(|row| row.unwrap()[index].into()).collect()
}

#[test]
fn the_demo_renders_in_an_empty_folder_and_is_deterministic() {
    let sandbox = Sandbox::new();
    for name in ["a", "b"] {
        sandbox.run_ok(PROGRAM, &format!("render --out {name}.png --size 160x90 --seconds 2"));
    }
    assert!(mean_color(&sandbox.read_image("a.png")).iter().sum::<f32>() > 0.05);
    assert!(sandbox.read_image("a.png") == sandbox.read_image("b.png"));
}

#[test]
fn each_frame_of_a_sequence_shows_its_own_tick() {
    let sandbox = Sandbox::new();
    sandbox.write("show.yaml", FADING);
    sandbox.write("off.jsonl", "\u{feff}{\"t\": 0.016667, \"osc\": \"/fx/solid/enabled\", \"args\": [false]}\r\n\r\n");
    sandbox
        .run_ok(PROGRAM, "render show.yaml --out new/%03d.png --size 16x16 --seconds 0.5 --fps 24 --events off.jsonl");
    assert_eq!(std::fs::read_dir(sandbox.path("new")).unwrap().count(), 12);
    for frame in 0..12 {
        let ticks = (frame + 1) * 60 / 24;
        let expected = 1.055 * (-(ticks - 1) as f32 / 30.0).exp2().powf(1.0 / 2.4) - 0.055;
        assert!(
            (mean_color(&sandbox.read_image(&format!("new/{frame:03}.png")))[0] - expected).abs() < 0.001,
            "frame {frame}"
        );
    }
}

#[test]
fn a_trace_follows_events_and_is_empty_outside_a_scene() {
    let sandbox = Sandbox::new();
    sandbox.write("show.yaml", format!("tick_rate: 10\n{FADING}"));
    sandbox.write("config.yaml", "midi: { mappings: [{ cc: 7, to: /fx/decay/half_life }] }");
    let events = [
        r#"{"t": 0.3, "osc": "/scene/go", "args": ["b, c"]}"#,
        r#"{"t": 0.05, "midi": [176, 7, 127]}"#,
        r#"{"t": 0, "osc": "/nope"}"#,
    ];
    sandbox.write("events.jsonl", events.join("\n"));
    let printed = sandbox.expect_exit(
        0,
        "render show.yaml --out a.png --size 8x8 --seconds 0.4 --events events.jsonl --trace trace.csv",
    );
    assert!(printed.contains("events.jsonl:3: the scene `a` has no `/nope`"), "{printed}");
    assert_eq!(trace_column(&sandbox, "trace.csv", "t"), ["0.1", "0.2", "0.3", "0.4"]);
    assert_eq!(trace_column(&sandbox, "trace.csv", "/fx/decay/half_life"), ["0.5", "60", "60", ""]);
    assert_eq!(trace_column(&sandbox, "trace.csv", "/scene/go"), ["a", "a", "a", "b, c"]);
}

#[test]
fn check_prints_a_line_for_each_file() {
    let sandbox = Sandbox::new();
    sandbox.write("good.yaml", FADING);
    sandbox.write("venue.yaml", "output: { size: 1280x720 }");
    sandbox.write("bad.yaml", "scenes:\n  - name: a\n    lop: []");
    assert_eq!(sandbox.run_ok(PROGRAM, "check good.yaml venue.yaml"), "ok good.yaml\nok venue.yaml\n");
    let printed = sandbox.expect_exit(1, "check bad.yaml missing.yaml good.yaml");
    assert!(
        printed
            .starts_with("bad.yaml:3: a scene has no `lop`; did you mean `loop`?\nmissing.yaml: there is no such file"),
        "{printed}"
    );
    assert!(printed.contains("ok good.yaml"));
}

#[test]
fn a_usage_error_exits_with_2_and_a_bad_file_with_1() {
    let sandbox = Sandbox::new();
    for call in [
        "render",
        "render --out a.png --size 0x0",
        "render --out a.png --seconds nan",
        "render --out a.gif",
        "--osc nowhere",
        "check",
    ] {
        sandbox.expect_exit(2, call);
    }
    sandbox.write("bad.jsonl", "\n{\"t\": 1, \"osc\": 3}");
    sandbox.write("noise.wav", "not sound");
    sandbox.write("config.yml", "audio: { gain: loud }");
    let cases = [
        ("--events bad.jsonl", "bad.jsonl:2: "),
        ("--audio noise.wav", "noise.wav: cannot decode"),
        ("--config config.yml", "config.yml:1: `gain` takes a number"),
        ("--scene undertoe", "did you mean `undertow`?"),
        ("--trace no/folder.csv --size 8x8", "no/folder.csv: cannot write"),
    ];
    for (flags, expected) in cases {
        let printed = sandbox.expect_exit(1, &format!("render --out a.png {flags}"));
        assert!(printed.contains(expected), "{printed}");
    }
}

#[test]
fn without_a_gpu_or_a_display_the_remedy_is_named() {
    let mut sandbox = Sandbox::new();
    assert!(sandbox.expect_exit(1, "--osc off --midi off").contains("afterimage render"));
    sandbox.env.extend([("WGPU_BACKEND", "vulkan".into()), ("VK_ICD_FILENAMES", "none.json".into())]);
    assert!(sandbox.expect_exit(1, "render --out a.png").contains("mesa-vulkan-drivers"));
}

#[test]
fn effects_and_devices_are_listed() {
    let sandbox = Sandbox::new();
    let effects: Vec<Value> = serde_json::from_str(&sandbox.run_ok(PROGRAM, "effects --json")).unwrap();
    let half_life = &effects.iter().find(|effect| effect["name"] == "decay").unwrap()["params"][0];
    assert_eq!(
        (&half_life["name"], &half_life["default"], &half_life["max"]),
        (&"half_life".into(), &0.5.into(), &60.into())
    );
    assert!(sandbox.run_ok(PROGRAM, "effects").contains("half_life"));
    let devices = sandbox.run_ok(PROGRAM, "devices");
    assert!(
        devices.starts_with("GPU adapters\n")
            && !devices.starts_with("GPU adapters\n  none")
            && devices.contains("MIDI ports")
    );
}

#[test]
fn the_listed_defaults_are_what_a_setlist_takes() {
    let sandbox = Sandbox::new();
    let effects: Vec<Value> = serde_json::from_str(&sandbox.run_ok(PROGRAM, "effects --json")).unwrap();
    let stage = |effect: &Value| {
        let setting = |param: &Value| {
            let name = param["name"].as_str().unwrap();
            let needs_file = name == "file" && param["type"] != "lut" && param["type"] != "presets";
            (name.to_owned(), if needs_file { "source".into() } else { param["default"].clone() })
        };
        let settings: Value = effect["params"].as_array().unwrap().iter().map(setting).collect();
        serde_json::json!({ effect["name"].as_str().unwrap(): settings })
    };
    sandbox.ffmpeg("-f lavfi -i color=s=16x16:d=0.1 -f mp4 source");
    let stages: Value = effects.iter().map(stage).collect();
    sandbox.write("all.yaml", format!("scenes: [{{ name: all, post: {stages} }}]"));
    sandbox.run_ok(PROGRAM, "render all.yaml --out a.png --size 16x9 --seconds 0.05");
}

#[test]
fn bench_times_each_change_of_scene_and_an_open_page() {
    let sandbox = Sandbox::new();
    sandbox.write("show.yaml", "{ fade: 5, scenes: [{ name: a, source: [dot] }, { name: b, source: [ring] }] }");
    let report: Value =
        serde_json::from_str(&sandbox.run_ok(PROGRAM, "bench show.yaml --size 64x36 --frames 4 --page --json"))
            .unwrap();
    assert!(report["page_ratio"].as_f64() > Some(0.0), "{report}");
    assert!((0.01..100.0).contains(&report["analysis_percent"].as_f64().unwrap()), "{report}");
    let [change] = &report["changes"].as_array().unwrap()[..] else { panic!("{report}") };
    assert!(change["from"] == "a" && change["to"] == "b" && change["worst_ms"].as_f64() > Some(0.0), "{change}");
}

#[test]
fn bench_measures_each_output_of_a_config_and_sends_nothing_to_it() {
    let (sandbox, node) = (Sandbox::new(), std::net::UdpSocket::bind("127.0.0.1:0").unwrap());
    sandbox.write("show.yaml", "scenes: [{ name: a, source: [solid] }]");
    let outputs = |flags: &str| -> Vec<String> {
        let report = sandbox.run_ok(PROGRAM, &format!("bench show.yaml --size 32x18 --frames 1 --json {flags}"));
        let costs = serde_json::from_str::<serde_json::Value>(&report).unwrap()["outputs"].as_array().unwrap().clone();
        assert!(costs.iter().all(|cost| cost["ratio"].as_f64().unwrap() > 0.0));
        costs.iter().map(|cost| cost["output"].as_str().unwrap().into()).collect()
    };
    assert_eq!((outputs("").len(), outputs("--outputs").len()), (0, 10));

    let address = node.local_addr().unwrap();
    let leds = format!("leds: [{{ to: 'artnet://{address}', count: 5, line: [[0, 0], [1, 1]] }}]");
    sandbox.write("config.yaml", format!("{leds}\nstreams: ['udp://{address}']"));
    assert_eq!(outputs(""), ["window 1", "isolating a window", "a stream in mpegts", "5 LEDs"]);
    node.set_nonblocking(true).unwrap();
    assert!(node.recv(&mut [0]).is_err());
}

#[test]
fn bench_finds_two_passes_and_no_new_objects_in_the_reference_scene() {
    let sandbox = Sandbox::new();
    sandbox.write("reference.yaml", include_str!("../reference.yaml"));
    let report: Value =
        serde_json::from_str(&sandbox.run_ok(PROGRAM, "bench reference.yaml --size 64x36 --frames 20 --json")).unwrap();
    assert_eq!((&report["canvas_passes"], &report["gpu_objects_created"]), (&2.into(), &0.into()));
    assert!(
        report["passes"].as_array().unwrap().iter().any(|pass| pass["label"] == "guard")
            && report["median_ms"].as_f64() <= report["worst_ms"].as_f64()
            && report["adapter"].is_string()
            && report["frame_ms"].as_f64() > Some(0.0)
            && report["floor_ms"].as_f64() > Some(0.0)
    );
}
