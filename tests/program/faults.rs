//! The show goes on. docs/faults.md lists these faults.

use std::{
    net::UdpSocket,
    time::{Duration, Instant},
};

use crate::{
    harness::{PROGRAM, Show, Studio, eventually, message},
    live::{BLUE, COLORS, RED},
    replay::ends_as_its_replay_does,
};

const HALF_LIFE: &str = "/fx/decay/half_life";
const QUIET: &str = "--audio off --midi off";

#[test]
fn a_lost_gpu_is_rebuilt_in_a_window_with_the_scene_and_its_values() {
    let mut studio = Studio::with_display();
    let show = studio.play(COLORS, &format!("{QUIET} --lose-gpu-every 3 --record x.mkv"));
    show.set("/scene/go", "blue");
    show.set("/fx/solid/color", "lime");
    studio.see([0.0, 1.0, 0.0]);
    eventually("the GPU has come back twice", || studio.log(&show).matches("The GPU is back").count() >= 2);
    show.shows([0.0, 1.0, 0.0]);
    // A window would go on showing its last frame, so only a change proves that it is drawn.
    show.set("/scene/go", "red");
    studio.see(RED);
    studio.write("show.yaml", COLORS.replace("color: red", "color: blue").replace("60", "0.02"));
    studio.see(BLUE);
    assert!(show.value("/master/record") == true && studio.end(&show, Some("TERM")) == Some(0));
}

#[test]
fn a_shader_that_keeps_losing_the_gpu_is_switched_off_and_named() {
    let mut studio = Studio::new();
    studio.write("cursed.wgsl", "/* version: 1 */ fn draw(at: vec2f) -> vec4f { return vec4f(0.0, 0.0, 1.0, 1.0); }");
    let show = studio.play_unseen(
        "scenes: [{ name: a, source: [solid: { color: red }, wgsl: { file: cursed.wgsl }] }]",
        "--lose-gpu-every 2",
    );
    show.shows(BLUE);
    show.reports("cursed.wgsl: the GPU is lost again and again");
    show.shows(RED);
    assert_eq!(show.value("/fx/cursed/enabled"), false);
}

#[test]
fn ticks_control_and_recording_go_on_while_the_window_cannot_be_seen() {
    let mut studio = Studio::with_display();
    let show = studio.play(COLORS, &format!("{QUIET} --windowed --size 64x36 --record x.mkv"));
    let window = studio.succeed("xdotool", "search --sync --name Afterimage");
    for (way, scene, color) in
        [("windowminimize", "blue", BLUE), ("windowunmap", "red", [1.0, 0.0, 1.0]), ("windowsize", "blue", BLUE)]
    {
        studio.succeed("xdotool", &format!("{way} {window} {}", if way == "windowsize" { "1 1" } else { "" }));
        show.set("/scene/go", scene);
        show.runs(60);
        show.shows(color);
        studio.succeed("xdotool", &format!("windowmap {window} windowactivate {window}"));
    }
    studio.succeed("xdotool", "key f");
    studio.see(BLUE);
    let ticks = show.status()["tick"].as_u64().unwrap();
    assert_eq!(studio.end(&show, Some("TERM")), Some(0));
    assert!(studio.streams("x.mkv")[0]["nb_read_frames"].as_str().unwrap().parse::<u64>().unwrap() + 30 > ticks);
}

fn saves(studio: &Studio, scene: &str) {
    eventually("the state is saved", || {
        std::fs::read_to_string(studio.path("state/show.state.json"))
            .is_ok_and(|state| state.contains(&format!("\"scene\":\"{scene}\"")))
    });
}

#[test]
fn a_killed_show_resumes_and_a_damaged_state_is_set_aside() {
    let mut studio = Studio::new();
    let first = studio.play_unseen(COLORS, "--state-dir state");
    first.set(HALF_LIFE, 7);
    first.set("/scene/go", "blue");
    saves(&studio, "blue");
    studio.end(&first, Some("KILL"));
    let second = studio.play_unseen(COLORS, "--state-dir state --resume --journal night.jsonl");
    assert_eq!(second.value("/scenes/red/fx/decay/half_life"), 7.0);
    second.shows(BLUE);
    ends_as_its_replay_does(&mut studio, &second);

    studio.write("state/show.state.json", "{\"version\": 1, \"mem");
    let third = studio.play_unseen(COLORS, "--state-dir state --resume");
    third.reports("show.state.json is damaged");
    third.shows(RED);
    assert_eq!(studio.text("state/show.state.json.1.bak"), "{\"version\": 1, \"mem");
}

#[test]
fn a_supervisor_restarts_a_crashed_and_a_hung_show_and_takes_it_along_at_its_end() {
    let mut studio = Studio::new();
    let (osc, http) = (crate::harness::free_port(), crate::harness::free_port());
    let flags = format!(
        "--headless --size 16x9 {QUIET} --osc 127.0.0.1:{osc} --http 127.0.0.1:{http} --state-dir state --supervise"
    );
    assert!(studio.fail(1, &format!("show.yaml {flags}")).contains("not started again"));
    studio.write("show.yaml", COLORS);
    let show = studio.launch(PROGRAM, &format!("show.yaml {flags}"));
    show.set("/scene/go", "blue");
    saves(&studio, "blue");
    show.runs(90);
    for (signal, words) in [("ABRT", "the show crashed"), ("STOP", "the show hung")] {
        studio.succeed("kill", &format!("-s {signal} {}", studio.children(&show, "supervise")[0]));
        studio.hear(&show, words);
        show.shows(BLUE);
        show.runs(30);
    }
    studio.end(&show, Some("KILL"));
    eventually("the show ends", || show.status().is_null());
}

fn resident_kib(studio: &Studio, show: &Show) -> i64 {
    studio.succeed("ps", &format!("-o rss= -p {}", studio.id(show.process))).trim().parse().unwrap()
}

#[test]
fn after_a_flood_the_last_value_stands_and_memory_is_flat() {
    let mut studio = Studio::new();
    let show = studio.play_unseen(COLORS, "");
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let packets: Vec<_> = (1..=100)
        .map(|step| rosc::encoder::encode(&message(HALF_LIFE, vec![(step as f32 / 4.0).into()])).unwrap())
        .collect();
    let flood = || {
        let start = Instant::now();
        for batch in 0..3000 {
            packets.iter().for_each(|packet| {
                _ = socket.send_to(packet, show.osc.parse::<std::net::SocketAddr>().unwrap()).unwrap()
            });
            std::thread::sleep(Duration::from_millis(batch).saturating_sub(start.elapsed()));
        }
        show.runs(6);
        show.set(HALF_LIFE, 42);
        eventually("the last value stands", || show.value(HALF_LIFE) == 42.0);
        resident_kib(&studio, &show)
    };
    let (before, after) = (flood(), flood());
    assert!(after - before < 8 << 10, "{before} KiB became {after}");
}

#[test]
fn the_governor_lowers_the_canvas_under_load_keeps_the_trail_raises_it_again_and_replays() {
    let mut studio = Studio::new();
    let heavy = "/* params: { load: { default: 0, range: [0, 100000], smooth: false } } */
        fn draw(at: vec2f) -> vec4f { var x = at.x; for (var n = 0.0; n < params.load; n += 1.0) { x = sin(x + at.y); } return vec4f(1e-9 * x); }";
    studio.write("heavy.wgsl", heavy);
    let setlist = "scenes: [{ name: a, source: [solid: { color: red }, wgsl: { file: heavy.wgsl }], loop: [] }]";
    let show = studio.play_unseen(setlist, "--size 96x54 --governor --journal night.jsonl");
    show.shows(RED);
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
    show.shows(RED);
    let (tick, beat) = (show.status()["tick"].as_f64().unwrap(), show.value("/tempo/beat").as_f64().unwrap());
    assert!((beat - tick / 30.0).abs() < 1.0 && show.frame().dimensions() == (96, 54));
    ends_as_its_replay_does(&mut studio, &show);
}

#[test]
fn the_guard_is_on_unless_it_is_switched_off_and_says_when_it_acts() {
    let mut studio = Studio::new();
    let strobe = "signals: { fast: { lfo: square, seconds: 0.2 } }
scenes: [{ name: a, source: [solid: { enabled: false }], modulate: [{ from: fast, to: /fx/solid/enabled }] }]";
    let show = studio.play_unseen(strobe, "");
    eventually("the guard acts", || show.status()["guard_acts"] == true);
    studio.write("config.yaml", "output: { flash_guard: false }");
    eventually("the guard rests", || show.status()["guard_acts"] == false);
    std::fs::remove_file(studio.path("config.yaml")).unwrap();
    let levels = ["", "--no-flash-guard"].map(|flag| {
        studio.succeed(PROGRAM, &format!("render show.yaml --size 8x8 --seconds 2.85 --out out.png {flag}"));
        studio.picture("out.png").get_pixel(4, 4)[0]
    });
    assert!((50..90).contains(&levels[0]) && levels[1] == 255, "{levels:?}");
}
