//! A night's work in a live show: the master bus and included scenes are saved, reloaded, resumed and replayed.

use rosc::OscType;

use crate::{
    harness::{PROGRAM, Sandbox, Show, eventually, osc_message},
    live::{BLUE, RED},
    replay::stop_and_compare_with_replay,
};

const CONFIG: &str = "# the venue\npost:\n  - solid: { id: cover, color: blue, enabled: false }\n";
const SETLIST: &str = "scenes: [{ name: a, source: [solid: { color: red }] }]";
const COVER: &str = "/master/fx/cover/enabled";

fn press(show: &Show, address: &str) {
    show.send(&osc_message(address, Vec::new()));
}

#[test]
fn the_bus_stays_through_a_change_of_setlist_a_reload_and_a_resume_and_is_saved_only_when_asked() {
    let mut sandbox = Sandbox::new();
    let config = format!("{CONFIG}setlists: [show.yaml, other.yaml]\n");
    sandbox.write("config.yaml", &config);
    sandbox.write("other.yaml", SETLIST.replace("name: a", "name: b"));
    let show = sandbox.play_headless(SETLIST, "");
    show.wait_for_color(RED);
    show.set(COVER, 1);
    show.set("/setlist/go", "other");
    eventually("the other setlist plays", || show.status()["scene"] == "b");
    press(&show, "/setlist/save");
    sandbox.wait_for_log(&show, "Nothing to save");
    sandbox.write("config.yaml", config.replace("venue", "club"));
    sandbox.wait_for_log(&show, "Reloaded config.yaml");
    show.wait_for_color(BLUE);
    sandbox.stop(&show, Some("TERM"));

    let show = sandbox.play_headless(SETLIST, "--resume");
    show.wait_for_color(BLUE);
    assert!(sandbox.read("config.yaml").contains("enabled: false"));
    for color in ["#00ff00", "#ffff00"] {
        show.set("/master/fx/cover/color", color);
        press(&show, "/master/save");
    }
    eventually("the last colour is saved", || sandbox.read("config.yaml").contains("#ffff00"));
    assert!(sandbox.read("config.yaml").starts_with("# the club\n"));
    sandbox.stop(&show, Some("TERM"));
    sandbox.play_headless(SETLIST, "").wait_for_color([1.0, 1.0, 0.0]);
}

#[test]
fn a_config_whose_logo_is_missing_loads_once_the_file_appears() {
    let mut sandbox = Sandbox::new();
    sandbox.write("config.yaml", CONFIG);
    let show = sandbox.play_headless(SETLIST, "");
    sandbox.write("config.yaml", "post: [image: { file: logo.png, scale: 4 }]");
    show.wait_for_error("logo.png");
    image::RgbImage::from_pixel(8, 8, [0, 0, 255].into()).save(sandbox.path("logo.png")).unwrap();
    show.wait_for_color(BLUE);
    show.wait_for_no_errors();
}

#[test]
fn a_save_leaves_an_included_file_alone_and_an_edit_to_that_file_is_followed() {
    let mut sandbox = Sandbox::new();
    sandbox.write("part.yaml", SETLIST);
    let show = sandbox.play_headless("scenes:\n  - include: part.yaml\n", "");
    show.wait_for_color(RED);
    sandbox.write("part.yaml", SETLIST.replace("red", "lime"));
    show.wait_for_color([0.0, 1.0, 0.0]);
    show.set("/fx/solid/color", "#0000ff");
    press(&show, "/scene/save");
    sandbox.wait_for_log(&show, "Saved show.yaml");
    sandbox.stop(&show, Some("TERM"));
    assert_eq!(sandbox.read("part.yaml"), SETLIST.replace("red", "lime"));
    let saved = sandbox.read("show.yaml");
    sandbox.play_headless(&saved, "").wait_for_color(BLUE);
}

#[test]
fn a_night_with_glides_snapshots_gestures_and_transitions_replays_exactly_without_its_files() {
    let mut sandbox = Sandbox::new();
    sandbox.write("config.yaml", "post: [text: { id: name, size: 0.3, enabled: false }, strobe: { enabled: false }]");
    sandbox
        .write("part.yaml", "scenes: [{ name: b, source: [oscillator] }, { name: c, source: [orbit], loop: [zoom] }]");
    let setlist = "{ bpm: 240, fade: 2, autopilot: { enabled: false, order: shuffle },
        scenes: [{ name: a, source: [orbit], loop: [swirl, decay] }, { include: part.yaml }] }";
    let show = sandbox.play_headless(setlist, "--journal night.jsonl");
    show.set("/master/palette", "ember");
    show.set("/snapshot/store", 1);
    press(&show, "/scene/mutate");
    show.set("/snapshot/store", 2);
    show.set("/snapshot/morph", 0.4);
    show.set("/gesture/bars", 1);
    show.set("/gesture/record", 1);
    for step in 0..5 {
        show.set("/fx/orbit/radius", 0.1 + 0.05 * step as f32);
        show.wait_ticks(15);
    }
    show.set("/master/fx/name/text", "live");
    show.set("/master/fx/name/enabled", 1);
    show.send(&osc_message("/glide/master/brightness", vec![OscType::Float(0.5), OscType::Float(1.0)]));
    show.set("/scene/transition", "wipe");
    press(&show, "/autopilot/next");
    show.wait_ticks(30);
    stop_and_compare_with_replay(&mut sandbox, &show);
    ["show.yaml", "config.yaml", "part.yaml"].iter().for_each(|file| std::fs::remove_file(sandbox.path(file)).unwrap());
    sandbox.run_ok(PROGRAM, "render --events night.jsonl --out alone.png");
    assert!(sandbox.read_image("alone.png") == sandbox.read_image("again.png"));
}

#[test]
fn a_profile_that_broke_the_configs_reload_is_still_watched() {
    let mut sandbox = Sandbox::new();
    let profile = "mappings: [{ cc: 1, to: /master/trails }]";
    sandbox.write("desk.yaml", profile);
    sandbox.write("config.yaml", "midi: { profile: desk.yaml }");
    let show = sandbox.play_headless(SETLIST, "");
    show.wait_ticks(30);
    sandbox.write("desk.yaml", profile.replace("mappings", "mapings"));
    show.wait_for_error("mapings");
    sandbox.write("desk.yaml", profile);
    show.wait_for_no_errors();
}
