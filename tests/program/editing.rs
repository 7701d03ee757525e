//! A show that is built while it plays replays exactly, and comes back whole after a crash.

use serde_json::{Value, json};

use crate::{
    harness::{PROGRAM, Sandbox, Show, eventually, free_port},
    replay::stop_and_compare_with_replay,
};

const SETLIST: &str = "fade: 1\nscenes: [{ name: a, source: [orbit], loop: [swirl, decay] }]";

#[track_caller]
fn edit(show: &Show, setlist: usize, edit: Value) {
    let reply = show.post("/api/edit", &json!({ "setlist": setlist, "edits": [edit] }));
    assert!(reply.contains("version"), "{reply}");
}

fn make_and_play_a_setlist(show: &Show) {
    let reply = show.post("/api/setlists", &json!({ "do": "new", "name": "Friday" }));
    assert!(reply.contains("version"), "{reply}");
    show.set("/setlist/go", "Friday");
    eventually("it plays", || show.status()["setlist"] == "Friday");
}

#[test]
fn edits_undos_and_a_new_setlist_replay_to_the_same_bytes() {
    let mut sandbox = Sandbox::new();
    let show = sandbox.play_headless(SETLIST, "--journal night.jsonl");
    edit(&show, 0, json!({ "scene": "a", "do": "add", "effect": "hue", "chain": "loop" }));
    make_and_play_a_setlist(&show);
    show.set("/fx/swirl/amount", -200);
    show.wait_ticks(10);
    edit(&show, 1, json!({ "scene": "first", "do": "add_layer", "name": "top" }));
    edit(&show, 1, json!({ "scene": "first", "do": "add_layer", "name": "twin", "copy_of": "base" }));
    edit(&show, 1, json!({ "scene": "first", "do": "rename", "what": "scene", "from": "first", "to": "one" }));
    assert_eq!(show.value("/fx/swirl2/amount"), -200.0);
    show.set("/scene/reset", 1);
    eventually("the copy is gone", || show.value("/fx/swirl2/amount").is_null());
    show.set("/edit/undo", 1);
    eventually("the copy is back", || show.value("/fx/swirl2/amount") == -200.0);
    show.wait_ticks(30);
    stop_and_compare_with_replay(&mut sandbox, &show);
}

#[test]
fn a_supervised_show_keeps_a_new_setlist_and_its_unsaved_edits_through_a_crash() {
    let mut sandbox = Sandbox::new();
    sandbox.write("show.yaml", SETLIST);
    let (osc, http) = (free_port(), free_port());
    let flags = format!("--headless --size 16x9 --audio off --midi off --osc 127.0.0.1:{osc} --http 127.0.0.1:{http}");
    let show = sandbox.launch(PROGRAM, &format!("show.yaml {flags} --state-dir state --supervise"));
    make_and_play_a_setlist(&show);
    let origin = json!({ "setlist": "demo", "scene": "undertow" });
    edit(&show, 1, json!({ "scene": "", "do": "add_scene", "name": "mine", "from": origin }));
    edit(&show, 1, json!({ "scene": "first", "do": "remove_scene" }));
    show.set("/fx/swirl/amount", 77);
    eventually("the state is written", || sandbox.read("state/show.state.json").contains("[77.0]"));
    show.wait_ticks(30);

    sandbox.run_ok("kill", &format!("-s KILL {}", sandbox.children(&show, "supervise")[0]));
    eventually("it has restarted", || sandbox.log(&show).matches("Page: http").count() == 2);
    eventually("it plays again", || show.value("/fx/swirl/amount") == 77.0);
    assert_eq!((&show.status()["scene"], &show.status()["errors"]), (&json!("mine"), &json!([])));
}
