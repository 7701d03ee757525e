//! Choosing the presets of a visualiser's bank, and counting its steps.

use super::*;
use crate::{plan::VisualiserPlan, setlist::with_values, testing::with_folders};

const PRESET: &str = "/fx/milk/preset";
const FILES: [&str; 5] = ["p/b/10.milk", "p/b/deep/er/Z.MILK", "p/a.milk", "p/b/9.milk", "p/b/notes.txt"];

fn library(settings: &str, more: &str, files: &[&str]) -> Arc<SetlistLibrary> {
    let text = format!("bpm: 120\nscenes: [{{ name: a, source: [milk: {{ file: p, {settings} }}] }}]\n{more}");
    Arc::new(SetlistLibrary::of_one(Setlist::parse_at("test.yaml", &text, &[], &mut with_folders(files)).unwrap()))
}

fn bank(settings: &str, more: &str) -> Rig {
    let engine = Engine::new(library(settings, more, &FILES), 0, Mappings::default(), Size::HD);
    Rig { engine, sound: Sound::default(), errors: Vec::new() }
}

impl Rig {
    fn visualiser(&mut self) -> VisualiserPlan {
        self.run(1).engine.plan().active_scenes[0].stages[0].visualiser.clone().unwrap()
    }

    /// The name of the preset in the next tick.
    fn preset(&mut self) -> String {
        self.visualiser().preset.name()
    }
}

#[test]
fn a_preset_at_any_depth_is_chosen_by_name_number_and_step_and_saved_by_name() {
    let mut rig = bank("preset: z", "");
    assert_eq!(rig.preset(), "b/deep/er/Z");
    assert_eq!(rig.send("/fx/milk/next", &[]).preset(), "a");
    assert_eq!(rig.send(PRESET, &[2.0]).preset(), "b/9");
    let start = rig.visualiser().start;
    assert_ne!(rig.send_text(PRESET, "B/9").visualiser().start, start);
    assert_eq!(rig.send("/fx/milk/next", &[]).preset(), "b/10");
    let (setlist, values) = (rig.engine.library().setlists[0].clone(), rig.engine.unsaved_values(SetlistId::FIRST));
    let saved = with_values(&setlist, &values.resolve_in(&setlist).applicable, &[], &[]).unwrap();
    assert!(format!("{saved:?}").contains("preset: b/10") && rig.errors.is_empty(), "{saved:?}");
}

#[test]
fn a_change_waits_for_the_beat_and_each_step_is_known_ahead() {
    let mut rig = bank("", "quantise: beat");
    rig.run(5);
    let mut picks = Vec::new();
    for (step, slot) in [("random", 2); 12].into_iter().chain([("next", 1), ("previous", 3)]) {
        let before = rig.visualiser();
        let waiting = rig.send(&format!("/fx/milk/{step}"), &[]).visualiser();
        assert!(waiting.preset == before.preset && waiting.upcoming[0] == before.upcoming[slot]);
        assert!(rig.run(27).visualiser().preset == before.upcoming[slot] && before.upcoming[slot] != before.preset);
        picks.push(before.upcoming[slot].name());
    }
    assert!(["a", "b/9", "b/10"].iter().all(|name| picks.contains(&name.to_string())), "{picks:?}");
}

#[test]
fn a_broken_preset_is_skipped_at_once_in_the_same_direction_but_not_for_ever() {
    let mut rig = bank("", "quantise: beat");
    assert_eq!(rig.run(1).send("/fx/milk/previous", &[]).run(35).preset(), "b/deep/er/Z");
    let skip = |_| {
        rig.engine.skip_preset(SceneId::default(), 0);
        rig.preset()
    };
    assert_eq!((0..5).map(skip).collect::<Vec<_>>(), ["b/10", "b/9", "a", "a", "a"]);
}

#[test]
fn the_steps_follow_the_presets_rate_and_speed_and_its_clock_outlasts_dropped_ticks() {
    for (tick_rate, settings, steps) in [(24, "", 120), (144, "", 120), (60, "rate: 30, speed: 0.5", 30)] {
        let mut rig = bank(settings, &format!("tick_rate: {tick_rate}"));
        assert_eq!((0..2 * tick_rate).map(|_| rig.visualiser().steps).sum::<u32>(), steps);
    }
    let mut rig = bank("", "");
    rig.run(1).engine.skip(3);
    let late = rig.visualiser();
    assert_eq!(late.steps, 2);
    assert_near(2.0 * late.step_seconds, 4.0 / 60.0);
}

#[test]
fn a_preset_plays_on_while_its_folder_gains_files() {
    let mut rig = bank("", "");
    let start = rig.send(PRESET, &[2.0]).visualiser().start;
    rig.engine.reload(library("", "", &[&FILES[..], &["p/0.milk"]].concat()));
    assert_eq!((rig.preset().as_str(), rig.visualiser().start), ("b/9", start));
}
