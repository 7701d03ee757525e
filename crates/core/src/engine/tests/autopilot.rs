//! The autopilot's order, tags, weights and phrases.

use std::collections::BTreeSet;

use super::*;

/// Scenes named by one letter each, with these further keys.
fn setlist(autopilot: &str, scenes: &[&str]) -> String {
    let scenes: String = ('a'..).zip(scenes).map(|(name, keys)| format!("{{ name: {name}, {keys} }},")).collect();
    format!("{{ hold: 0.05, autopilot: {{ {autopilot} }}, scenes: [{scenes}] }}")
}

impl Rig {
    /// The names of the next `count` scenes.
    fn next_scenes(&mut self, count: usize) -> String {
        let tick = |_| (self.scene(), self.run(1).scene());
        (0..count * 10).map(tick).filter(|(before, now)| before != now).map(|(_, now)| now).take(count).collect()
    }
}

fn distinct(names: &[u8]) -> usize {
    BTreeSet::from_iter(names).len()
}

#[test]
fn the_shuffle_plays_each_scene_once_a_round_and_none_again_soon() {
    let played = format!("a{}", Rig::new(&setlist("order: shuffle", &[""; 9])).next_scenes(179));
    let rounds: BTreeSet<_> = played.as_bytes().chunks(9).collect();
    assert!(rounds.len() == 20 && rounds.iter().all(|round| distinct(round) == 9), "{played}");
    assert!(played.as_bytes().windows(4).all(|names| distinct(names) == 4), "{played}");
    assert_eq!(Rig::new(&setlist("order: shuffle", &[""; 2])).next_scenes(4), "baba");
    assert_eq!(Rig::new(&setlist("order: shuffle", &[""])).next_scenes(4), "");
}

#[test]
fn a_round_goes_on_after_a_resume_or_a_reload_and_counts_the_performers_choices() {
    let mut rig = Rig::new(&setlist("", &[""; 9]));
    let begun = format!("ai{}", rig.send_text("/autopilot/order", "shuffle").run(1).go("i").next_scenes(3));
    for mut rig in rig.resumed_and_reloaded() {
        assert_eq!(distinct(format!("{begun}{}", rig.next_scenes(4)).as_bytes()), 9);
    }
}

#[test]
fn weights_say_how_often_a_scene_plays() {
    let scenes = ["weight: 2", "weight: 0.5", "weight: 0", "", "", "", "", "", "", ""];
    let played = Rig::new(&setlist("order: shuffle", &scenes)).next_scenes(950);
    for (name, expected) in [('a', 200), ('b', 50), ('c', 0), ('d', 100)] {
        let count = played.matches(name).count();
        assert!(count.abs_diff(expected) <= expected / 10, "{name} played {count} times");
    }
    assert_eq!(Rig::new(&setlist("", &scenes[..4])).next_scenes(4), "bdab");
}

#[test]
fn a_tag_limits_the_scenes_and_stays_chosen_when_the_file_gains_another() {
    let scenes = ["tags: calm", "tags: [Peak, dark]", "tags: dark", "tags: peak", "tags: calm"];
    let mut rig = Rig::new(&setlist("tags: [calm, peak]", &scenes));
    assert_eq!(rig.next_scenes(4), "bdea");
    rig.send_text("/autopilot/tag", "dark");
    rig.reload(&setlist("tags: [calm, peak]", &[&["tags: new"], &scenes[1..]].concat()));
    for mut rig in rig.resumed_and_reloaded() {
        assert_eq!(rig.next_scenes(4), "bcbc");
        assert_eq!(rig.send_text("/autopilot/tag", "any").next_scenes(3), "dea");
    }
}

#[test]
fn changes_wait_for_the_phrase_which_a_downbeat_starts() {
    let mut rig = Rig::new("{ hold: 3, autopilot: { phrase: 16 }, scenes: [{ name: a }, { name: b }] }");
    assert_eq!(rig.changes(1080), [480, 960]);
    assert_eq!(rig.send("/tempo/downbeat", &[]).changes(1000), [1560, 2040]);
    rig.send("/autopilot/phrase", &[8.0]);
    assert_eq!(rig.resumed_and_reloaded().map(|mut rig| rig.changes(500)), [[240, 480], [2280, 2520]]);
}

#[test]
fn the_performer_can_ask_for_the_scene_that_is_being_made_ready() {
    let mut rig = Rig::new(&setlist("order: shuffle", &[""; 9]));
    for _ in 0..9 {
        let ready = rig.run(1).engine.plan().next_scene;
        assert_eq!(Some(rig.send("/autopilot/next", &[]).engine.scene()), ready);
    }
}
