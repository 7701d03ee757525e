//! Stored files keep loading. Never edit a sample in tests/formats: add a new sample for each new format version.

use serde_json::json;

use crate::harness::{PROGRAM, Sandbox, assert_near, eventually, mean_color};

fn with_samples() -> Sandbox {
    let sandbox = Sandbox::new();
    for sample in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats")).unwrap().flatten() {
        std::fs::copy(sample.path(), sandbox.path(sample.file_name().to_str().unwrap())).unwrap();
    }
    sandbox
}

#[test]
fn each_version_of_every_format_loads_completely() {
    let mut sandbox = with_samples();
    sandbox.run_ok(PROGRAM, "check setlist-1.yaml config-1.yaml effect-1.wgsl learned-1.yaml");
    sandbox.run_ok(PROGRAM, "render --events journal-1.jsonl --out night.png");
    assert_near(mean_color(&sandbox.read_image("night.png")), [0.504, 0.504, 0.0], 0.005);

    sandbox.write("state/learned.yaml", sandbox.read("learned-1.yaml"));
    assert_eq!(sandbox.run_ok(PROGRAM, "mappings setlist-1.yaml --state-dir state").matches("learned: ").count(), 4);
    // The second start resumes from what the first has written.
    for state in ["state-1.json", "state-2.json"] {
        sandbox.write(&format!("{state}.d/setlist-1.state.json"), sandbox.read(state));
        for (brightness, journal) in [(0.5, "first"), (0.25, "second")] {
            let flags = "--headless --size 16x9 --audio off --midi off --osc 127.0.0.1:0 --http 127.0.0.1:0";
            let flags = format!("--state-dir {state}.d --resume --journal {state}.d/{journal}.jsonl {flags}");
            let show = sandbox.launch(PROGRAM, &format!("./setlist-1.yaml {flags}"));
            let values = [
                "/master/brightness",
                "/tempo/bpm",
                "/macro/motion",
                "/fx/decay/half_life",
                "/fx/invert/mix",
                "/scenes/solo/fx/swirl/amount",
            ]
            .map(|address| show.value(address));
            assert!(
                values == [brightness, 100.0, 0.25, 6.0, 1.0, 45.0] && show.value("/scene/go") == "duet",
                "{values:?}"
            );
            show.wait_for_no_errors();
            show.set("/master/brightness", 0.25);
            eventually("the value arrives", || show.value("/master/brightness") == 0.25);
            sandbox.stop(&show, Some("TERM"));
        }
    }
}

#[test]
fn a_journal_that_began_with_the_first_version_of_the_state_replays_from_it() {
    let sandbox = with_samples();
    let memory = &sandbox.read("state-1.json").parse::<serde_json::Value>().unwrap()["memory"];
    let lines = [
        json!({ "start": { "folder": ".", "learned": "mappings:", "scene": 0, "size": "16x9", "memory": memory } }),
        json!({ "file": { "path": "setlist-1.yaml", "text": sandbox.read("setlist-1.yaml") } }),
        json!({ "load": { "config": null, "flash_guard": true, "numbered": [0], "setlists": [["setlist-1.yaml", false]] } }),
    ];
    let lines = lines.map(|line| line.to_string().replacen('{', "{\"t\":0,", 1) + "\n");
    sandbox.write("night.jsonl", format!("{{\"version\":1}}\n{}{{\"t\":0.1,\"end\":true}}\n", lines.concat()));
    sandbox.run_ok(PROGRAM, "render --events night.jsonl --out night.png --trace trace.csv");
    let trace = sandbox.read("trace.csv");
    let [names, row] = [0, 1].map(|line| trace.lines().nth(line).unwrap().split(','));
    let row: std::collections::HashMap<_, _> = names.zip(row).collect();
    assert_eq!(["/scene/go", "/master/brightness", "/fx/decay/half_life"].map(|name| row[name]), ["duet", "0.5", "6"]);
}

#[test]
fn a_newer_format_version_is_refused_with_its_number() {
    let sandbox = with_samples();
    let checks = ["setlist-1.yaml", "config-1.yaml", "effect-1.wgsl", "learned-1.yaml"].map(|file| (file, "check"));
    for (file, command) in checks.into_iter().chain([("journal-1.jsonl", "render --out x.png --events")]) {
        sandbox.write(
            file,
            sandbox.read(file).replacen("version: 1", "version: 2", 1).replacen("\"version\":1", "\"version\":2", 1),
        );
        let printed = sandbox.expect_exit(1, &format!("{command} {file}"));
        assert!(printed.contains(file) && printed.contains("format version 2"), "{printed}");
    }
}

#[test]
fn configs_and_event_files_tolerate_editor_quirks_or_name_the_cause() {
    let sandbox = Sandbox::new();
    sandbox
        .write("show.yaml", "scenes: [{ name: 1999, source: [Solid], modulate: [{ from: bass, to: /fx/Solid/Mix }] }]");
    sandbox.write("config.yaml", "\u{feff}Output: { <<: { Size: 8x4 } }\r\n");
    sandbox.write("events.jsonl", "\u{feff}\r\n{\"T\": 0, \"osc\": \"/fx/SOLID/Color\", \"args\": \"red\"}\r\n\r\n");
    sandbox.run_ok(PROGRAM, "render show.yaml --events events.jsonl --seconds 0.2 --out out.png");
    assert_eq!(
        (sandbox.read_image("out.png").dimensions(), mean_color(&sandbox.read_image("out.png"))),
        ((8, 4), [1.0, 0.0, 0.0])
    );
    let events = [
        (r#"{"t": 0,5, "osc": "/a"}"#, "comma"),
        (r#"{"t": 0, "t": 1, "osc": "/a"}"#, "duplicate"),
        (r#"{"t": 0, "osc": "/a", "args": [#ff0000]}"#, "quotes"),
    ];
    let configs = [
        ("audio: { gain: 1,5 }", "comma"),
        ("audio:\n  gain: 1,5", "comma"),
        ("audio:\n\tgain: 1", "tab"),
        ("audio:\n  gain:\u{a0}1", "no-break space"),
        ("```yaml\naudio: {}\n```", "fence"),
        ("audio: {}\naudio: {}", "duplicate"),
    ];
    for (file, cases) in [("events.jsonl", &events[..]), ("config.yaml", &configs)] {
        for (text, cause) in cases {
            sandbox.write(file, format!("{text}\n"));
            let printed = sandbox.expect_exit(1, "render show.yaml --events events.jsonl --out out.png");
            assert!(printed.contains(file) && printed.contains(cause), "{printed}");
        }
        sandbox.write(file, "");
    }
}

#[test]
fn a_file_that_exceeds_a_limit_is_refused_and_the_limit_is_named() {
    let sandbox = Sandbox::new();
    let list = |count: usize, item: &dyn Fn(usize) -> String| (0..count).map(item).collect::<Vec<_>>().join(", ");
    let bomb: String = (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", list(9, &|_| format!("*a{}", n - 1)))).collect();
    let cases = [
        ("#".repeat(5 << 20), "4 MiB"),
        ("[".repeat(1 << 20), "64 deep"),
        (format!("a: {}", "- ".repeat(100_000)).replace(": ", ":\n"), "64 deep"),
        (format!("a0: &a0 x\n{bomb}"), "aliases"),
        (format!("scenes: [{}]", list(2001, &|n| format!("{{ name: s{n} }}"))), "2000 scenes"),
        (format!("scenes: [{{ name: a, post: [{}] }}]", list(129, &|n| format!("hue: {{ id: h{n} }}"))), "128 stages"),
        (format!("midi: [{}]", list(5000, &|_| "x".into())), "4096 entries"),
    ];
    for (text, limit) in cases {
        sandbox.write("show.yaml", text);
        let printed = sandbox.expect_exit(1, "check show.yaml");
        assert!(printed.contains(limit), "{limit}: {}", &printed[..printed.len().min(300)]);
    }
    assert!(sandbox.expect_exit(1, "render --size 16384x16384 --out x.png").contains("too large"));
}
