//! A performer's work is never lost: saves, the state for `--resume`, and the files that `render` could replace.

use std::{fs, os::unix::fs::PermissionsExt};

use crate::{
    harness::{PROGRAM, Show, Studio, eventually, free_port, message},
    live::{BLUE, RED},
    replay::ends_as_its_replay_does,
};

const SWIRL: &str =
    "tick_rate: 20\nbpm: 100\nscenes:\n  - name: a\n    source: [dot]\n    loop:\n      - swirl: { amount: 90 }\n";
const AMOUNT: &str = "/fx/swirl/amount";
const UNSEEN: &str = "--headless --size 16x9 --audio off --midi off --state-dir state";

fn start(studio: &mut Studio, args: &str) -> Show {
    studio.launch(PROGRAM, &format!("{args} {UNSEEN} --osc 127.0.0.1:0 --http 127.0.0.1:0"))
}

fn set(show: &Show, address: &str, value: f32) {
    show.set(address, value);
    eventually("the value arrives", || show.value(address) == value);
}

/// Plays a show, sets its swirl if an `amount` is given, and quits. Gives the swirl that it started with.
fn night(studio: &mut Studio, args: &str, amount: Option<f32>) -> f64 {
    let show = start(studio, args);
    let found = show.value(AMOUNT).as_f64().unwrap();
    amount.into_iter().for_each(|amount| set(&show, AMOUNT, amount));
    assert_eq!(studio.end(&show, Some("TERM")), Some(0));
    found
}

fn save(show: &Show) {
    show.send(&message("/scene/save", vec![]));
}

#[test]
fn each_setlist_has_its_own_state_however_it_is_spelled_and_wherever_the_show_moves() {
    let mut studio = Studio::new();
    ["shows/fri/set.yaml", "shows/sat/set.yaml", "shows/sun/set.yaml"]
        .iter()
        .for_each(|path| studio.write(path, SWIRL));
    night(&mut studio, "shows/fri/set.yaml", Some(11.0));
    night(&mut studio, "shows/sat/set.yaml", Some(22.0));
    assert_eq!(night(&mut studio, "./shows/sat/../fri/set.yaml --resume", None), 11.0);

    fs::rename(studio.path("shows"), studio.path("stick")).unwrap();
    let found = ["sun", "sat", "fri"].map(|day| night(&mut studio, &format!("stick/{day}/set.yaml --resume"), None));
    assert_eq!(found, [90.0, 22.0, 11.0]);

    // Folders that are renamed are told apart by their files' text.
    for (day, amount) in [("a", Some(1.0)), ("b", Some(2.0)), ("c", None)] {
        studio.write(&format!("tour/{day}/night.yaml"), format!("{SWIRL}# {day}\n"));
        amount.into_iter().for_each(|amount| _ = night(&mut studio, &format!("tour/{day}/night.yaml"), Some(amount)));
    }
    let days = ["c", "a", "b"];
    days.iter()
        .for_each(|day| fs::rename(studio.path(&format!("tour/{day}")), studio.path(&format!("tour/{day}2"))).unwrap());
    assert_eq!(days.map(|day| night(&mut studio, &format!("tour/{day}2/night.yaml --resume"), None)), [90.0, 1.0, 2.0]);
}

#[test]
fn a_start_keeps_the_state_until_the_performer_changes_something_and_then_as_the_previous_one() {
    let mut studio = Studio::new();
    studio.write("set.yaml", format!("hold: 0.1\n{SWIRL}  - {{ name: b, loop: [swirl: {{ amount: 90 }}] }}\n"));
    let first = start(&mut studio, "set.yaml");
    first.set("/scenes/*/fx/swirl/amount", 33);
    eventually("the value arrives", || first.value(AMOUNT) == 33.0);
    studio.end(&first, Some("TERM"));

    let unattended = start(&mut studio, "set.yaml");
    unattended.runs(30);
    studio.end(&unattended, Some("TERM"));
    let changed = start(&mut studio, "set.yaml --resume");
    assert_eq!(changed.value(AMOUNT), 33.0);
    studio.end(&changed, Some("TERM"));

    let changed = start(&mut studio, "set.yaml");
    set(&changed, "/master/trails", 2.0);
    studio.end(&changed, Some("TERM"));
    assert_eq!(
        ["--resume", "--resume=previous", "--resume"].map(|flag| night(&mut studio, &format!("set.yaml {flag}"), None)),
        [90.0, 33.0, 33.0]
    );
}

#[test]
fn two_shows_of_one_setlist_at_once_each_resume_as_they_were() {
    let mut studio = Studio::new();
    studio.write("set.yaml", SWIRL);
    let args =
        [free_port(), free_port()].map(|port| format!("set.yaml {UNSEEN} --osc 127.0.0.1:{port} --http 127.0.0.1:0"));
    let shows = args.each_ref().map(|args| studio.launch(PROGRAM, args));
    shows.iter().zip([11.0, 22.0]).for_each(|(show, amount)| set(show, AMOUNT, amount));
    shows.iter().for_each(|show| _ = studio.end(show, Some("TERM")));
    assert_eq!(
        [1, 0].map(|show| studio.launch(PROGRAM, &format!("{} --resume", args[show])).value(AMOUNT)),
        [22.0, 11.0]
    );
}

#[test]
fn a_later_edit_of_the_setlist_or_the_config_wins_over_the_state_and_the_rest_is_resumed() {
    let mut studio = Studio::new();
    studio.write("set.yaml", SWIRL);
    let addresses = [AMOUNT, "/tempo/bpm", "/audio/gain", "/audio/gate", "/fx/swirl/x", "/fx/dot/x"];
    let first = start(&mut studio, "set.yaml");
    addresses.iter().zip([33.0, 140.0, 6.0, -20.0, 0.25, 0.5]).for_each(|(address, value)| set(&first, address, value));
    studio.end(&first, Some("TERM"));

    studio.write(
        "set.yaml",
        SWIRL.replace("90", "200").replace("100", "80").replace("name: a", "name: z").replace("dot", "solid"),
    );
    studio.write("config.yaml", "audio: { gain: 3 }");
    let second = start(&mut studio, "set.yaml --resume");
    assert_eq!(
        addresses[..5].iter().map(|address| second.value(address)).collect::<Vec<_>>(),
        [200.0, 80.0, 3.0, -20.0, 0.25]
    );
    second.reports("no longer has a place for what was set at `/fx/dot/x`");
    second.send(&message("/notices/dismiss", vec![]));
    second.is_well();
}

#[test]
fn a_failed_save_changes_nothing_and_its_error_ends_with_its_cause() {
    let mut studio = Studio::new();
    let show = studio.play_unseen(&format!("\u{feff}{SWIRL}"), "--journal night.jsonl");
    let mode = |studio: &Studio, mode| {
        fs::set_permissions(studio.path("show.yaml"), fs::Permissions::from_mode(mode)).unwrap()
    };
    set(&show, AMOUNT, 33.0);
    mode(&studio, 0o444);
    save(&show);
    show.reports("show.yaml: it is read-only");
    show.send(&message("/scene/reset", vec![]));
    eventually("the file's value is back", || show.value(AMOUNT) == 90.0);
    mode(&studio, 0o640);
    show.is_well();

    set(&show, AMOUNT, 44.0);
    studio.write("show.yaml", "scenes: [");
    save(&show);
    show.reports("nothing was saved");
    studio.write("show.yaml", format!("\u{feff}{SWIRL}"));
    show.is_well();

    // The knob moves on in the tick of the save, and neither the show nor its replay takes it back.
    let content = vec![message("/scene/save", vec![]), message(AMOUNT, vec![300.into()])];
    show.send(&rosc::OscPacket::Bundle(rosc::OscBundle { timetag: (0, 1).into(), content }));
    studio.hear(&show, "Saved show.yaml");
    show.runs(10);
    assert_eq!(
        (show.value(AMOUNT), studio.text("show.yaml")),
        (300.0.into(), format!("\u{feff}{}", SWIRL.replace("90", "44")))
    );
    assert_eq!(studio.path("show.yaml").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    ends_as_its_replay_does(&mut studio, &show);
    studio.succeed(PROGRAM, "render --events night.jsonl --out again.png --trace trace.csv");
    assert!(studio.text("trace.csv").lines().last().unwrap().contains(",300,"));
}

#[test]
fn a_save_keeps_what_an_editor_writes_in_the_same_moment_and_ten_backups() {
    let mut studio = Studio::new();
    let show = studio.play_unseen(SWIRL, "");
    let saves = |studio: &Studio| studio.log(&show).matches("Saved show.yaml").count();
    for round in 0..14 {
        set(&show, AMOUNT, round as f32);
        let edited = format!("{}# line {round}\n", studio.text("show.yaml"));
        save(&show);
        std::thread::sleep(std::time::Duration::from_millis(round as u64 * 6));
        studio.write("show.yaml", &edited);
        eventually("the save is done", || saves(&studio) > round);
        show.runs(8);

        // An editor that writes after the save has replaced it, and then the save is kept beside the file.
        let (text, saved) = (studio.text("show.yaml"), format!("amount: {round} "));
        assert!(text.contains(&format!("# line {round}\n")), "{text}");
        if !text.contains(&saved) {
            show.reports("a version without the last save");
            let log = studio.log(&show);
            assert!(
                studio.text(log.rsplit("That is kept as ").next().unwrap().lines().next().unwrap()).contains(&saved)
            );
            show.send(&message("/notices/dismiss", vec![]));
            show.is_well();
        }
    }
    let names = fs::read_dir(studio.path("")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    assert_eq!(names.filter(|name| name.ends_with(".bak") || name.starts_with(".tmp")).count(), 10);
    assert!(studio.text("show.yaml.1.bak").contains("amount: 90"));
}

#[test]
fn an_editors_old_buffer_over_several_saves_is_noticed_and_the_saves_are_kept() {
    let mut studio = Studio::new();
    let show = studio.play_unseen(SWIRL, "");
    for amount in [20.0, 33.0] {
        set(&show, AMOUNT, amount);
        save(&show);
        eventually("it is saved", || studio.text("show.yaml").contains(&format!("amount: {amount} ")));
    }
    studio.write("show.yaml", SWIRL.replace("90", "90, x: 0.1"));
    show.reports("a version without the last save. That is kept as");
    assert!(studio.text("show.yaml.3.bak").contains("amount: 33 "));
}

#[test]
fn an_embedded_setlist_plays_as_it_was_saved_until_its_copy_is_deleted() {
    let mut studio = Studio::new();
    let (mix, radius) = ("/fx/orbit/mix", "/fx/orbit/radius");
    for address in [mix, radius] {
        let show = start(&mut studio, "tutorial");
        set(&show, address, 0.125);
        save(&show);
        studio.hear(&show, "Saved state/tutorial.yaml");
        studio.end(&show, Some("TERM"));
    }
    let show = start(&mut studio, "tutorial");
    assert_eq!([show.value(mix), show.value(radius)], [0.125, 0.125]);
    studio.write("state/tutorial.yaml", "scenes: [");
    show.reports("state/tutorial.yaml, the saved copy of `tutorial`");
    fs::remove_file(studio.path("state/tutorial.yaml")).unwrap();
    eventually("the original plays", || show.value(mix) == 1.0);
    show.is_well();
}

#[test]
fn after_a_crash_a_supervised_show_plays_the_last_good_version_of_every_file_and_not_an_older_nights_state() {
    let mut studio = Studio::new();
    let setlist = "scenes: [{ name: a, source: [wgsl: { file: paint.wgsl }], post: [swirl: { amount: 90 }] }]";
    let paint = |color: &str| format!("/* version: 1 */ fn draw(at: vec2f) -> vec4f {{ return vec4f({color}, 1.0); }}");
    studio.write("set.yaml", setlist);
    studio.write("paint.wgsl", paint("1.0, 0.0, 0.0"));
    studio.write("config.yaml", "audio: { gain: 3 }");
    night(&mut studio, "set.yaml", Some(33.0));

    let (osc, http) = (free_port(), free_port());
    let show =
        studio.launch(PROGRAM, &format!("set.yaml {UNSEEN} --osc 127.0.0.1:{osc} --http 127.0.0.1:{http} --supervise"));
    show.runs(60);
    studio.write("set.yaml", setlist.replace("swirl", "swril"));
    studio.write("paint.wgsl", paint("oops"));
    studio.write("config.yaml", "audoi: {}");
    show.reports("swril");
    studio.succeed("kill", &format!("-s KILL {}", studio.children(&show, "supervise")[0]));
    studio.hear(&show, "the show crashed");
    show.shows(RED);
    ["swril", "audoi"].iter().for_each(|typo| show.reports(typo));
    assert_eq!([show.value(AMOUNT), show.value("/audio/gain")], [90.0, 3.0]);

    studio.write("set.yaml", setlist);
    studio.write("paint.wgsl", paint("0.0, 0.0, 1.0"));
    studio.write("config.yaml", "");
    show.shows(BLUE);
    show.is_well();
    studio.end(&show, Some("TERM"));
    assert_eq!(night(&mut studio, "set.yaml --resume", None), 33.0);
}

#[test]
fn render_replaces_only_what_it_wrote_unless_it_is_forced() {
    let studio = Studio::new();
    studio.write(
        "show.yaml",
        "scenes: [{ name: '=1+1', source: [image: { file: f007.png }, video: { file: clip.mkv }] }]",
    );
    studio.write("events.csv", "{\"t\": 0, \"osc\": \"/master/trails\", \"args\": [2]}\n");
    studio.write("other.jsonl", "a journal");
    studio.ffmpeg("-f lavfi -i testsrc2=s=32x18 -frames:v 1 f007.png");
    studio.ffmpeg("-f lavfi -i testsrc2=s=32x18:d=0.2 night.mkv");
    let small = "--size 32x18 --seconds 0.1";
    studio.succeed(PROGRAM, &format!("render {small} --out clip.mkv"));
    fs::hard_link(studio.path("events.csv"), studio.path("link.csv")).unwrap();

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
        let before = fs::read(studio.path(kept)).unwrap();
        let said = studio.fail(1, &render(outputs));
        assert!(
            said.contains(kept) && said.contains("--force") && fs::read(studio.path(kept)).unwrap() == before,
            "{said}"
        );
    }
    for outputs in ["--out x.mp4 --trace x.txt", "--out x.webm", "--out x.mov"] {
        (0..2).for_each(|_| _ = studio.succeed(PROGRAM, &render(outputs)));
    }
    studio.succeed(PROGRAM, &render("--out night.mkv --force"));
    studio.succeed(PROGRAM, &render("--out night.mkv"));
    assert!(studio.text("x.txt").lines().nth(1).unwrap().contains(",'=1+1,"));
}

#[test]
fn a_flood_of_patterns_is_reported_and_does_not_hold_up_what_follows_it() {
    let mut studio = Studio::new();
    let scenes: String = (0..30).map(|n| format!("- {{ name: s{n}, loop: [swirl, decay] }}\n")).collect();
    let show = studio.play_unseen(&format!("tick_rate: 20\nscenes:\n{scenes}"), "");
    for step in 0..600 {
        // Each is new to the show, so that together they would take it minutes.
        let pattern = |n| message(&format!("/scenes/*/fx/{{swirl,decay,x{step}x{n}}}/mix"), vec![0.5.into()]);
        show.send(&rosc::OscPacket::Bundle(rosc::OscBundle {
            timetag: (0, 1).into(),
            content: (0..50).map(pattern).collect(),
        }));
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    show.set("/master/blackout", 1);
    eventually("the blackout acts", || show.value("/master/blackout") == true);
    assert!(studio.log(&show).contains("faster than the show can take them"));
    show.is_well();
}
