//! A performer's work is never lost: saves, the state for `--resume`, and the files that `render` could replace.

use std::{fs, os::unix::fs::PermissionsExt};

use crate::{
    harness::{PROGRAM, Sandbox, Show, eventually, free_port, osc_message},
    live::{BLUE, RED},
    replay::stop_and_compare_with_replay,
};

const SWIRL: &str =
    "tick_rate: 20\nbpm: 100\nscenes:\n  - name: a\n    source: [dot]\n    loop:\n      - swirl: { amount: 90 }\n";
const AMOUNT: &str = "/fx/swirl/amount";
const HEADLESS: &str = "--headless --size 16x9 --audio off --midi off --state-dir state";

fn start(sandbox: &mut Sandbox, args: &str) -> Show {
    sandbox.launch(PROGRAM, &format!("{args} {HEADLESS} --osc 127.0.0.1:0 --http 127.0.0.1:0"))
}

fn set(show: &Show, address: &str, value: f32) {
    show.set(address, value);
    eventually("the value arrives", || show.value(address) == value);
}

/// Plays a show, sets the swirl's `amount` if one is given, and quits. Returns the amount that the show started with.
fn play_and_quit(sandbox: &mut Sandbox, args: &str, amount: Option<f32>) -> f64 {
    let show = start(sandbox, args);
    let found = show.value(AMOUNT).as_f64().unwrap();
    if let Some(amount) = amount {
        set(&show, AMOUNT, amount);
    }
    assert_eq!(sandbox.stop(&show, Some("TERM")), Some(0));
    found
}

fn save(show: &Show) {
    show.send(&osc_message("/scene/save", vec![]));
}

#[test]
fn each_setlist_finds_its_own_state_by_any_path_and_after_its_folder_moves() {
    let mut sandbox = Sandbox::new();
    ["shows/fri/set.yaml", "shows/sat/set.yaml", "shows/sun/set.yaml"]
        .iter()
        .for_each(|path| sandbox.write(path, SWIRL));
    play_and_quit(&mut sandbox, "shows/fri/set.yaml", Some(11.0));
    play_and_quit(&mut sandbox, "shows/sat/set.yaml", Some(22.0));
    assert_eq!(play_and_quit(&mut sandbox, "./shows/sat/../fri/set.yaml --resume", None), 11.0);

    fs::rename(sandbox.path("shows"), sandbox.path("stick")).unwrap();
    let found =
        ["sun", "sat", "fri"].map(|day| play_and_quit(&mut sandbox, &format!("stick/{day}/set.yaml --resume"), None));
    assert_eq!(found, [90.0, 22.0, 11.0]);

    // Folders that are renamed are told apart by their files' text.
    for (day, amount) in [("a", Some(1.0)), ("b", Some(2.0)), ("c", None)] {
        sandbox.write(&format!("tour/{day}/night.yaml"), format!("{SWIRL}# {day}\n"));
        if amount.is_some() {
            play_and_quit(&mut sandbox, &format!("tour/{day}/night.yaml"), amount);
        }
    }
    let days = ["c", "a", "b"];
    days.iter().for_each(|day| {
        fs::rename(sandbox.path(&format!("tour/{day}")), sandbox.path(&format!("tour/{day}2"))).unwrap()
    });
    assert_eq!(
        days.map(|day| play_and_quit(&mut sandbox, &format!("tour/{day}2/night.yaml --resume"), None)),
        [90.0, 1.0, 2.0]
    );
}

#[test]
fn a_fresh_start_keeps_the_old_state_until_the_first_change_and_then_keeps_it_as_previous() {
    let mut sandbox = Sandbox::new();
    sandbox.write("set.yaml", format!("hold: 0.1\n{SWIRL}  - {{ name: b, loop: [swirl: {{ amount: 90 }}] }}\n"));
    let first = start(&mut sandbox, "set.yaml");
    first.set("/scenes/*/fx/swirl/amount", 33);
    eventually("the value arrives", || first.value(AMOUNT) == 33.0);
    sandbox.stop(&first, Some("TERM"));

    let unattended = start(&mut sandbox, "set.yaml");
    unattended.wait_ticks(30);
    sandbox.stop(&unattended, Some("TERM"));
    let changed = start(&mut sandbox, "set.yaml --resume");
    assert_eq!(changed.value(AMOUNT), 33.0);
    sandbox.stop(&changed, Some("TERM"));

    let changed = start(&mut sandbox, "set.yaml");
    set(&changed, "/master/trails", 2.0);
    sandbox.stop(&changed, Some("TERM"));
    assert_eq!(
        ["--resume", "--resume=previous", "--resume"].map(|flag| play_and_quit(
            &mut sandbox,
            &format!("set.yaml {flag}"),
            None
        )),
        [90.0, 33.0, 33.0]
    );
}

#[test]
fn two_shows_of_one_setlist_at_once_each_resume_as_they_were() {
    let mut sandbox = Sandbox::new();
    sandbox.write("set.yaml", SWIRL);
    let args =
        [free_port(), free_port()].map(|port| format!("set.yaml {HEADLESS} --osc 127.0.0.1:{port} --http 127.0.0.1:0"));
    let shows = args.each_ref().map(|args| sandbox.launch(PROGRAM, args));
    shows.iter().zip([11.0, 22.0]).for_each(|(show, amount)| set(show, AMOUNT, amount));
    shows.iter().for_each(|show| _ = sandbox.stop(show, Some("TERM")));
    assert_eq!(
        [1, 0].map(|show| sandbox.launch(PROGRAM, &format!("{} --resume", args[show])).value(AMOUNT)),
        [22.0, 11.0]
    );
}

#[test]
fn a_later_edit_of_the_setlist_or_the_config_wins_over_the_state_and_the_rest_is_resumed() {
    let mut sandbox = Sandbox::new();
    sandbox.write("set.yaml", SWIRL);
    let addresses = [AMOUNT, "/tempo/bpm", "/audio/gain", "/audio/gate", "/fx/swirl/x", "/fx/dot/x"];
    let first = start(&mut sandbox, "set.yaml");
    addresses.iter().zip([33.0, 140.0, 6.0, -20.0, 0.25, 0.5]).for_each(|(address, value)| set(&first, address, value));
    sandbox.stop(&first, Some("TERM"));

    sandbox.write(
        "set.yaml",
        SWIRL.replace("90", "200").replace("100", "80").replace("name: a", "name: z").replace("dot", "solid"),
    );
    sandbox.write("config.yaml", "audio: { gain: 3 }");
    let second = start(&mut sandbox, "set.yaml --resume");
    assert_eq!(
        addresses[..5].iter().map(|address| second.value(address)).collect::<Vec<_>>(),
        [200.0, 80.0, 3.0, -20.0, 0.25]
    );
    second.wait_for_error("no longer has a place for what was set at `/fx/dot/x`");
    second.send(&osc_message("/notices/dismiss", vec![]));
    second.wait_for_no_errors();
}

#[test]
fn a_failed_save_changes_nothing_and_its_error_clears_once_the_cause_is_gone() {
    let mut sandbox = Sandbox::new();
    let show = sandbox.play_headless(&format!("\u{feff}{SWIRL}"), "--journal night.jsonl");
    let mode = |sandbox: &Sandbox, mode| {
        fs::set_permissions(sandbox.path("show.yaml"), fs::Permissions::from_mode(mode)).unwrap()
    };
    set(&show, AMOUNT, 33.0);
    mode(&sandbox, 0o444);
    save(&show);
    show.wait_for_error("show.yaml: it is read-only");
    show.send(&osc_message("/scene/reset", vec![]));
    eventually("the file's value is back", || show.value(AMOUNT) == 90.0);
    mode(&sandbox, 0o640);
    show.wait_for_no_errors();

    set(&show, AMOUNT, 44.0);
    sandbox.write("show.yaml", "scenes: [");
    save(&show);
    show.wait_for_error("nothing was saved");
    sandbox.write("show.yaml", format!("\u{feff}{SWIRL}"));
    show.wait_for_no_errors();

    // A value that is set in the same tick as a save is not reverted by the save, in the show or in its replay.
    let content = vec![osc_message("/scene/save", vec![]), osc_message(AMOUNT, vec![300.into()])];
    show.send(&rosc::OscPacket::Bundle(rosc::OscBundle { timetag: (0, 1).into(), content }));
    sandbox.wait_for_log(&show, "Saved show.yaml");
    show.wait_ticks(10);
    assert_eq!(
        (show.value(AMOUNT), sandbox.read("show.yaml")),
        (300.0.into(), format!("\u{feff}{}", SWIRL.replace("90", "44")))
    );
    assert_eq!(sandbox.path("show.yaml").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    stop_and_compare_with_replay(&mut sandbox, &show);
    sandbox.run_ok(PROGRAM, "render --events night.jsonl --out again.png --trace trace.csv");
    assert!(sandbox.read("trace.csv").lines().last().unwrap().contains(",300,"));
}

#[test]
fn a_save_keeps_what_an_editor_writes_in_the_same_moment_and_ten_backups() {
    let mut sandbox = Sandbox::new();
    let show = sandbox.play_headless(SWIRL, "");
    let saves = |sandbox: &Sandbox| sandbox.log(&show).matches("Saved show.yaml").count();
    for round in 0..14 {
        set(&show, AMOUNT, round as f32);
        let edited = format!("{}# line {round}\n", sandbox.read("show.yaml"));
        save(&show);
        std::thread::sleep(std::time::Duration::from_millis(round as u64 * 6));
        sandbox.write("show.yaml", &edited);
        eventually("the save is done", || saves(&sandbox) > round);
        show.wait_ticks(8);

        // If the editor wrote last, it overwrote the save, which must then be kept beside the file.
        let (text, saved) = (sandbox.read("show.yaml"), format!("amount: {round} "));
        assert!(text.contains(&format!("# line {round}\n")), "{text}");
        if !text.contains(&saved) {
            show.wait_for_error("a version without the last save");
            let log = sandbox.log(&show);
            assert!(
                sandbox.read(log.rsplit("That is kept as ").next().unwrap().lines().next().unwrap()).contains(&saved)
            );
            show.send(&osc_message("/notices/dismiss", vec![]));
            show.wait_for_no_errors();
        }
    }
    let names = fs::read_dir(sandbox.path("")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    assert_eq!(names.filter(|name| name.ends_with(".bak") || name.starts_with(".tmp")).count(), 10);
    assert!(sandbox.read("show.yaml.1.bak").contains("amount: 90"));
}

#[test]
fn an_editors_old_buffer_over_several_saves_is_noticed_and_the_saves_are_kept() {
    let mut sandbox = Sandbox::new();
    let show = sandbox.play_headless(SWIRL, "");
    for amount in [20.0, 33.0] {
        set(&show, AMOUNT, amount);
        save(&show);
        eventually("it is saved", || sandbox.read("show.yaml").contains(&format!("amount: {amount} ")));
    }
    sandbox.write("show.yaml", SWIRL.replace("90", "90, x: 0.1"));
    show.wait_for_error("a version without the last save. That is kept as");
    assert!(sandbox.read("show.yaml.3.bak").contains("amount: 33 "));
}

#[test]
fn an_embedded_setlist_plays_as_it_was_saved_until_its_copy_is_deleted() {
    let mut sandbox = Sandbox::new();
    let (mix, radius) = ("/fx/orbit/mix", "/fx/orbit/radius");
    for address in [mix, radius] {
        let show = start(&mut sandbox, "tutorial");
        set(&show, address, 0.125);
        save(&show);
        sandbox.wait_for_log(&show, "Saved state/tutorial.yaml");
        sandbox.stop(&show, Some("TERM"));
    }
    let show = start(&mut sandbox, "tutorial");
    assert_eq!([show.value(mix), show.value(radius)], [0.125, 0.125]);
    sandbox.write("state/tutorial.yaml", "scenes: [");
    show.wait_for_error("state/tutorial.yaml, the saved copy of `tutorial`");
    fs::remove_file(sandbox.path("state/tutorial.yaml")).unwrap();
    eventually("the original plays", || show.value(mix) == 1.0);
    show.wait_for_no_errors();
}

#[test]
fn a_restarted_show_plays_the_last_good_version_of_every_file_and_ignores_an_earlier_runs_state() {
    let mut sandbox = Sandbox::new();
    let setlist = "scenes: [{ name: a, source: [wgsl: { file: paint.wgsl }], post: [swirl: { amount: 90 }] }]";
    let paint = |color: &str| format!("/* version: 1 */ fn draw(at: vec2f) -> vec4f {{ return vec4f({color}, 1.0); }}");
    sandbox.write("set.yaml", setlist);
    sandbox.write("paint.wgsl", paint("1.0, 0.0, 0.0"));
    sandbox.write("config.yaml", "audio: { gain: 3 }");
    play_and_quit(&mut sandbox, "set.yaml", Some(33.0));

    let (osc, http) = (free_port(), free_port());
    let show = sandbox
        .launch(PROGRAM, &format!("set.yaml {HEADLESS} --osc 127.0.0.1:{osc} --http 127.0.0.1:{http} --supervise"));
    show.wait_ticks(60);
    sandbox.write("set.yaml", setlist.replace("swirl", "swril"));
    sandbox.write("paint.wgsl", paint("oops"));
    sandbox.write("config.yaml", "audoi: {}");
    show.wait_for_error("swril");
    sandbox.run_ok("kill", &format!("-s KILL {}", sandbox.children(&show, "supervise")[0]));
    sandbox.wait_for_log(&show, "the show crashed");
    show.wait_for_color(RED);
    ["swril", "audoi"].iter().for_each(|typo| show.wait_for_error(typo));
    assert_eq!([show.value(AMOUNT), show.value("/audio/gain")], [90.0, 3.0]);

    sandbox.write("set.yaml", setlist);
    sandbox.write("paint.wgsl", paint("0.0, 0.0, 1.0"));
    sandbox.write("config.yaml", "");
    show.wait_for_color(BLUE);
    show.wait_for_no_errors();
    sandbox.stop(&show, Some("TERM"));
    assert_eq!(play_and_quit(&mut sandbox, "set.yaml --resume", None), 33.0);
}

#[test]
fn render_replaces_only_what_it_wrote_unless_it_is_forced() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "show.yaml",
        "scenes: [{ name: '=1+1', source: [image: { file: f007.png }, video: { file: clip.mkv }] }]",
    );
    sandbox.write("events.csv", "{\"t\": 0, \"osc\": \"/master/trails\", \"args\": [2]}\n");
    sandbox.write("other.jsonl", "a journal");
    sandbox.ffmpeg("-f lavfi -i testsrc2=s=32x18 -frames:v 1 f007.png");
    sandbox.ffmpeg("-f lavfi -i testsrc2=s=32x18:d=0.2 night.mkv");
    let small = "--size 32x18 --seconds 0.1";
    sandbox.run_ok(PROGRAM, &format!("render {small} --out clip.mkv"));
    fs::hard_link(sandbox.path("events.csv"), sandbox.path("link.csv")).unwrap();

    let render = |outputs: &str| format!("render show.yaml --events events.csv {small} {outputs}");
    for (outputs, kept) in [
        ("--out x.png --trace ./show.yaml", "show.yaml"),
        ("--out x.png --trace link.csv", "events.csv"),
        ("--out x.png --trace other.jsonl", "other.jsonl"),
        ("--out f007.png", "f007.png"),
        ("--out f%03d.png", "f007.png"),
        ("--out clip.mkv", "clip.mkv"),
        ("--out night.mkv", "night.mkv"),
    ] {
        let before = fs::read(sandbox.path(kept)).unwrap();
        let printed = sandbox.expect_exit(1, &render(outputs));
        assert!(
            printed.contains(kept) && printed.contains("--force") && fs::read(sandbox.path(kept)).unwrap() == before,
            "{printed}"
        );
    }
    for outputs in ["--out x.mp4 --trace x.txt", "--out x.webm", "--out x.mov"] {
        (0..2).for_each(|_| _ = sandbox.run_ok(PROGRAM, &render(outputs)));
    }
    sandbox.run_ok(PROGRAM, &render("--out night.mkv --force"));
    sandbox.run_ok(PROGRAM, &render("--out night.mkv"));
    assert!(sandbox.read("x.txt").lines().nth(1).unwrap().contains(",'=1+1,"));
}

#[test]
fn a_flood_of_patterns_is_reported_and_does_not_hold_up_what_follows_it() {
    let mut sandbox = Sandbox::new();
    let scenes: String = (0..30).map(|n| format!("- {{ name: s{n}, loop: [swirl, decay] }}\n")).collect();
    let show = sandbox.play_headless(&format!("tick_rate: 20\nscenes:\n{scenes}"), "");
    for step in 0..600 {
        // Every pattern is different, so matching them all would take minutes.
        let pattern = |n| osc_message(&format!("/scenes/*/fx/{{swirl,decay,x{step}x{n}}}/mix"), vec![0.5.into()]);
        show.send(&rosc::OscPacket::Bundle(rosc::OscBundle {
            timetag: (0, 1).into(),
            content: (0..50).map(pattern).collect(),
        }));
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    show.set("/master/blackout", 1);
    eventually("the blackout acts", || show.value("/master/blackout") == true);
    assert!(sandbox.log(&show).contains("faster than the show can take them"));
    show.wait_for_no_errors();
}
