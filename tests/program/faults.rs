//! The show survives a lost GPU, a crash, a hidden window and overload. docs/faults.md lists these faults.

use std::{
    net::UdpSocket,
    time::{Duration, Instant},
};

use crate::{
    harness::{PROGRAM, Sandbox, Show, eventually, osc_message},
    live::{BLUE, COLORS, RED},
    replay::stop_and_compare_with_replay,
};

const HALF_LIFE: &str = "/fx/decay/half_life";
const NO_DEVICES: &str = "--audio off --midi off";

#[test]
fn a_lost_gpu_is_rebuilt_in_a_window_with_the_scene_and_its_values() {
    let mut sandbox = Sandbox::with_display();
    let show = sandbox.play(COLORS, &format!("{NO_DEVICES} --lose-gpu-every 3 --record x.mkv"));
    show.set("/scene/go", "blue");
    show.set("/fx/solid/color", "lime");
    sandbox.wait_for_screen([0.0, 1.0, 0.0]);
    eventually("the GPU has come back twice", || sandbox.log(&show).matches("The GPU is back").count() >= 2);
    show.wait_for_color([0.0, 1.0, 0.0]);
    // A window would go on showing its last frame, so only a change proves that it is drawn.
    show.set("/scene/go", "red");
    sandbox.wait_for_screen(RED);
    sandbox.write("show.yaml", COLORS.replace("color: red", "color: blue").replace("60", "0.02"));
    sandbox.wait_for_screen(BLUE);
    assert!(show.value("/master/record") == true && sandbox.stop(&show, Some("TERM")) == Some(0));
}

#[test]
fn a_shader_that_keeps_losing_the_gpu_is_switched_off_and_named() {
    let mut sandbox = Sandbox::new();
    sandbox.write("cursed.wgsl", "/* version: 1 */ fn draw(at: vec2f) -> vec4f { return vec4f(0.0, 0.0, 1.0, 1.0); }");
    let show = sandbox.play_headless(
        "scenes: [{ name: a, source: [solid: { color: red }, wgsl: { file: cursed.wgsl }] }]",
        "--lose-gpu-every 2",
    );
    show.wait_for_color(BLUE);
    show.wait_for_error("cursed.wgsl: the GPU is lost again and again");
    show.wait_for_color(RED);
    assert_eq!(show.value("/fx/cursed/enabled"), false);
}

#[test]
fn ticks_control_and_recording_go_on_while_the_window_cannot_be_seen() {
    let mut sandbox = Sandbox::with_display();
    let show = sandbox.play(COLORS, &format!("{NO_DEVICES} --windowed --size 64x36 --record x.mkv"));
    let window = sandbox.run_ok("xdotool", "search --sync --name Afterimage");
    for (action, scene, color) in
        [("windowminimize", "blue", BLUE), ("windowunmap", "red", [1.0, 0.0, 1.0]), ("windowsize", "blue", BLUE)]
    {
        sandbox.run_ok("xdotool", &format!("{action} {window} {}", if action == "windowsize" { "1 1" } else { "" }));
        show.set("/scene/go", scene);
        show.wait_ticks(60);
        show.wait_for_color(color);
        sandbox.run_ok("xdotool", &format!("windowmap {window} windowactivate {window}"));
    }
    sandbox.run_ok("xdotool", "key f");
    sandbox.wait_for_screen(BLUE);
    let ticks = show.status()["tick"].as_u64().unwrap();
    assert_eq!(sandbox.stop(&show, Some("TERM")), Some(0));
    assert!(sandbox.probe_streams("x.mkv")[0]["nb_read_frames"].as_str().unwrap().parse::<u64>().unwrap() + 30 > ticks);
}

fn wait_for_state_file(sandbox: &Sandbox, scene: &str) {
    eventually("the state is saved", || {
        std::fs::read_to_string(sandbox.path("state/show.state.json"))
            .is_ok_and(|state| state.contains(&format!("\"scene\":\"{scene}\"")))
    });
}

#[test]
fn a_killed_show_resumes_and_a_damaged_state_is_set_aside() {
    let mut sandbox = Sandbox::new();
    let first = sandbox.play_headless(COLORS, "--state-dir state");
    first.set(HALF_LIFE, 7);
    first.set("/scene/go", "blue");
    wait_for_state_file(&sandbox, "blue");
    sandbox.stop(&first, Some("KILL"));
    let second = sandbox.play_headless(COLORS, "--state-dir state --resume --journal night.jsonl");
    assert_eq!(second.value("/scenes/red/fx/decay/half_life"), 7.0);
    second.wait_for_color(BLUE);
    stop_and_compare_with_replay(&mut sandbox, &second);

    sandbox.write("state/show.state.json", "{\"version\": 1, \"mem");
    let third = sandbox.play_headless(COLORS, "--state-dir state --resume");
    third.wait_for_error("show.state.json is damaged");
    third.wait_for_color(RED);
    assert_eq!(sandbox.read("state/show.state.json.1.bak"), "{\"version\": 1, \"mem");
}

#[test]
fn a_supervisor_restarts_a_crashed_or_hung_show_which_exits_when_the_supervisor_dies() {
    let mut sandbox = Sandbox::new();
    let (osc, http) = (crate::harness::free_port(), crate::harness::free_port());
    let flags = format!(
        "--headless --size 16x9 {NO_DEVICES} --osc 127.0.0.1:{osc} --http 127.0.0.1:{http} --state-dir state --supervise"
    );
    assert!(sandbox.expect_exit(1, &format!("show.yaml {flags}")).contains("not started again"));
    sandbox.write("show.yaml", COLORS);
    let show = sandbox.launch(PROGRAM, &format!("show.yaml {flags}"));
    show.set("/scene/go", "blue");
    wait_for_state_file(&sandbox, "blue");
    show.wait_ticks(90);
    for (signal, text) in [("ABRT", "the show crashed"), ("STOP", "the show hung")] {
        sandbox.run_ok("kill", &format!("-s {signal} {}", sandbox.children(&show, "supervise")[0]));
        sandbox.wait_for_log(&show, text);
        show.wait_for_color(BLUE);
        show.wait_ticks(30);
    }
    sandbox.stop(&show, Some("KILL"));
    eventually("the show ends", || show.status().is_null());
}

fn resident_kib(sandbox: &Sandbox, show: &Show) -> i64 {
    sandbox.run_ok("ps", &format!("-o rss= -p {}", sandbox.pid(show.process))).trim().parse().unwrap()
}

#[test]
fn after_an_osc_flood_the_last_value_wins_and_memory_has_not_grown() {
    let mut sandbox = Sandbox::new();
    let show = sandbox.play_headless(COLORS, "");
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let packets: Vec<_> = (1..=100)
        .map(|step| rosc::encoder::encode(&osc_message(HALF_LIFE, vec![(step as f32 / 4.0).into()])).unwrap())
        .collect();
    let flood = || {
        let start = Instant::now();
        for batch in 0..3000 {
            packets.iter().for_each(|packet| {
                _ = socket.send_to(packet, show.osc.parse::<std::net::SocketAddr>().unwrap()).unwrap()
            });
            std::thread::sleep(Duration::from_millis(batch).saturating_sub(start.elapsed()));
        }
        show.wait_ticks(6);
        show.set(HALF_LIFE, 42);
        eventually("the last value stands", || show.value(HALF_LIFE) == 42.0);
        resident_kib(&sandbox, &show)
    };
    let (before, after) = (flood(), flood());
    assert!(after - before < 8 << 10, "{before} KiB became {after}");
}

#[test]
fn the_governor_lowers_the_canvas_under_load_keeps_the_trail_raises_it_again_and_replays() {
    let mut sandbox = Sandbox::new();
    let heavy = "/* params: { load: { default: 0, range: [0, 100000], smooth: false } } */
        fn draw(at: vec2f) -> vec4f { var x = at.x; for (var n = 0.0; n < params.load; n += 1.0) { x = sin(x + at.y); } return vec4f(1e-9 * x); }";
    sandbox.write("heavy.wgsl", heavy);
    let setlist = "scenes: [{ name: a, source: [solid: { color: red }, wgsl: { file: heavy.wgsl }], loop: [] }]";
    let show = sandbox.play_headless(setlist, "--size 96x54 --governor --journal night.jsonl");
    show.wait_for_color(RED);
    show.set("/fx/solid/enabled", 0);
    let mut load = 500;
    eventually("the canvas is lowered", || {
        load = (load + load / 30).min(60_000);
        show.set("/fx/heavy/load", load);
        show.status()["scale"] != 1.0
    });
    show.set("/fx/heavy/load", 0);
    let lowered = show.status()["scale"].as_f64().unwrap();
    eventually("the canvas is raised", || show.status()["scale"].as_f64().unwrap() > lowered);
    show.wait_for_color(RED);
    let (tick, beat) = (show.status()["tick"].as_f64().unwrap(), show.value("/tempo/beat").as_f64().unwrap());
    assert!((beat - tick / 30.0).abs() < 1.0 && show.frame().dimensions() == (96, 54));
    stop_and_compare_with_replay(&mut sandbox, &show);
}

#[test]
fn the_flash_guard_is_on_by_default_and_reports_when_it_acts() {
    let mut sandbox = Sandbox::new();
    let strobe = "signals: { fast: { lfo: square, seconds: 0.2 } }
scenes: [{ name: a, source: [solid: { enabled: false }], modulate: [{ from: fast, to: /fx/solid/enabled }] }]";
    let show = sandbox.play_headless(strobe, "");
    eventually("the guard acts", || show.status()["guard_acts"] == true);
    sandbox.write("config.yaml", "output: { flash_guard: false }");
    eventually("the guard rests", || show.status()["guard_acts"] == false);
    std::fs::remove_file(sandbox.path("config.yaml")).unwrap();
    let levels = ["", "--no-flash-guard"].map(|flag| {
        sandbox.run_ok(PROGRAM, &format!("render show.yaml --size 8x8 --seconds 2.85 --out out.png {flag}"));
        sandbox.read_image("out.png").get_pixel(4, 4)[0]
    });
    assert!((50..90).contains(&levels[0]) && levels[1] == 255, "{levels:?}");
}
