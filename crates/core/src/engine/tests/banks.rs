//! Choosing and playing the clips of a bank.

use super::*;
use crate::{setlist::with_values, testing::with_folders};

const CLIP: &str = "/fx/video/clip";
const LOOPS: [&str; 3] = ["loops/1 red.mp4", "loops/10 blue.mp4", "loops/2 green.mov"];

fn library(text: &str, files: &[&str]) -> Arc<SetlistLibrary> {
    Arc::new(SetlistLibrary::of_one(Setlist::parse_at("test.yaml", text, &[], &mut with_folders(files)).unwrap()))
}

/// Two scenes that play the folder, each with its `settings`, at ten ticks a second and two beats.
fn setlist(settings: [&str; 2], more: &str) -> String {
    let [a, b] = settings.map(|settings| format!("source: [video: {{ file: loops, {settings} }}]"));
    format!("tick_rate: 10\nbpm: 120\nscenes: [{{ name: a, {a} }}, {{ name: b, {b} }}]\n{more}")
}

fn bank(settings: &str, more: &str) -> Rig {
    of_library(library(&setlist([settings, ""], more), &LOOPS))
}

fn of_library(library: Arc<SetlistLibrary>) -> Rig {
    Rig { engine: Engine::new(library, 0, Mappings::default(), Size::HD), sound: Sound::default(), errors: Vec::new() }
}

impl Rig {
    /// Runs ticks in which every clip is one second long. Returns the newest scene's clips in the last, each as its
    /// number and its position in tenths.
    fn play(&mut self, ticks: u32) -> String {
        let mut shown = Vec::new();
        for _ in 0..ticks {
            let plans = &self.run(1).engine.plan().active_scenes;
            let scenes: Vec<_> = plans.iter().map(|plan| (plan.active.scene, plan.stages[0].clips.clone())).collect();
            for (scene, clips) in scenes {
                clips.iter().for_each(|clip| self.engine.set_clip_length(scene, 0, clip, 1.0));
                shown = clips;
            }
        }
        let describe = |clip: &ClipPlan| {
            let name = clip.clip.path.file_name().unwrap().to_str().unwrap();
            format!("{}@{}", name.split(' ').next().unwrap(), (10.0 * clip.playhead.position).round() + 0.0)
        };
        shown.iter().map(describe).collect::<Vec<_>>().join(" ")
    }
}

#[test]
fn a_clip_is_chosen_by_name_number_and_step_and_the_same_one_restarts() {
    let mut rig = bank("clip: 2", "");
    assert_eq!(rig.play(4), "2@3");
    assert_eq!(rig.send_text(CLIP, "10 BLUE").play(2), "10@1");
    assert_eq!(rig.send(CLIP, &[0.0]).play(1), "10@2");
    assert_eq!(rig.send(CLIP, &[3.0]).play(1), "10@0");
    assert_eq!(rig.send("/fx/video/next", &[]).play(1), "1@0");
    assert_eq!(rig.send("/fx/video/previous", &[]).send("/fx/video/previous", &[]).play(1), "2@0");
    let picks: Vec<_> = (0..40).map(|_| rig.send("/fx/video/random", &[]).play(1)).collect();
    assert!(picks.windows(2).all(|pair| pair[0] != pair[1]));
    assert!(["1@0", "2@0", "10@0"].iter().all(|clip| picks.contains(&clip.to_string())));
    assert_eq!(rig.send("/scenes/b/fx/video/next", &[]).go("b").play(1), "2@0");
    assert!(rig.errors.is_empty());
    rig.send(CLIP, &[4.0]).send_text(CLIP, "2 gren");
    assert!(
        rig.errors[0].contains("no number 4") && rig.errors[1].contains("did you mean `2 green`"),
        "{:?}",
        rig.errors
    );
}

#[test]
fn a_change_waits_for_its_bar_and_fades_over_the_clip_that_plays_on() {
    let mut rig = bank("fade: 0.3", "quantise: bar");
    rig.play(3);
    assert_eq!(rig.send(CLIP, &[2.0]).play(17), "1@9");
    assert_eq!([0; 3].map(|_| rig.play(1)), ["2@0 1@0", "2@1 1@1", "2@2"]);
}

#[test]
fn one_mapping_plays_the_bank_and_lights_the_playing_pad() {
    let mut rig = bank("", &format!("quantise: bar\nmidi: [{{ notes: [36, 39], port: desk, to: {CLIP} }}]"));
    let leds =
        |rig: &mut Rig| rig.engine.midi_feedback().into_iter().map(|(_, [_, note, on])| (note, on)).collect::<Vec<_>>();
    rig.apply(Command::Port { name: "desk".into(), present: true }).play(3);
    assert_eq!(leds(&mut rig), [(36, 127), (37, 0), (38, 0), (39, 0)]);
    rig.midi([0x90, 38, 90]).midi([0x80, 38, 0]).midi([0x90, 39, 90]).play(1);
    assert!(leds(&mut rig).iter().all(|(_, on)| *on == 0));
    assert_eq!((rig.play(17), leds(&mut rig)), ("10@0".into(), vec![(36, 0), (38, 127)]));
    assert!(rig.errors.is_empty());

    let mut rig = bank("", "");
    rig.send_text("/midi/learn", CLIP).midi([0x90, 60, 90]);
    assert_eq!(rig.midi([0x90, 61, 90]).play(1), "2@0");
}

#[test]
fn a_clip_is_scrubbed_between_its_in_and_out_points() {
    let mut rig = bank("in: 0.2, out: 0.6", "");
    assert_eq!([1, 3, 1].map(|ticks| rig.play(ticks)), ["1@2", "1@5", "1@2"]);
    for _ in 0..2 {
        assert_eq!([rig.send("/fx/video/position", &[0.5]).play(1), rig.play(1)], ["1@4", "1@5"]);
    }
    assert_eq!(rig.send("/fx/video/next", &[]).play(1), "2@2");
}

#[test]
fn a_knob_and_modulation_keep_to_forward_speeds_unless_told_otherwise() {
    const SPEED: &str = "/fx/video/speed";
    let mut rig = bank("", &format!("midi: [{{ cc: 1, to: {SPEED} }}, {{ cc: 2, to: {SPEED}, range: [-2, 2] }}]"));
    assert_eq!(
        [[1, 0], [1, 127], [2, 0]].map(|[cc, value]| rig.midi([0xB0, cc, value]).after_glide(SPEED)),
        [0.0, 8.0, -2.0]
    );
    let pushed = |speed: &str| {
        let more = format!(
            "signals: {{ on: {{ lfo: square, seconds: 100 }} }}\nmodulate: [{{ from: on, to: {SPEED}, depth: 0.125 }}]"
        );
        bank(speed, &more).after_glide(SPEED)
    };
    assert_eq!(["speed: 1", "speed: -1"].map(pushed), [2.0, -2.0]);
}

#[test]
fn a_clip_in_beats_is_back_on_the_beat_after_a_freeze() {
    let mut rig = bank("beats: 2", "");
    rig.play(3);
    rig.send("/master/freeze", &[1.0]).run(4).send("/master/freeze", &[0.0]);
    assert_eq!(rig.play(36_004), "1@0");
}

#[test]
fn the_next_clip_or_scene_follows_on_and_a_shared_clip_carries_on() {
    assert_eq!([10, 11, 21].map(|ticks| bank("then: next_clip", "").play(ticks)), ["1@9", "2@0", "10@0"]);
    let mut rig = bank("then: next_scene, clip: 2", "");
    assert_eq!((rig.play(11), rig.play(1), rig.scene()), ("2@10".into(), "1@0".into(), "b".into()));

    let mut rig = of_library(library(&setlist(["clip: 3", "carry_on: true"], "fade: 0.5"), &LOOPS));
    rig.play(4);
    assert_eq!([rig.go("b").play(1), rig.play(8)], ["10@4", "10@2"]);
    assert_eq!(rig.go("a").play(1), "10@0");
}

#[test]
fn the_chosen_clip_outlasts_new_files_a_resume_and_a_save() {
    let text = setlist(["", "clip: gone"], "");
    let more = library(&text, &[&LOOPS[..], &["loops/0 intro.mp4"]].concat());
    assert!(more.setlists[0].warnings[0].to_string().contains("there is no clip `gone`"));
    let mut untouched = of_library(library(&text, &LOOPS));
    untouched.play(3);
    untouched.engine.reload(more.clone());
    assert_eq!(untouched.play(1), "1@3");

    let mut rig = of_library(library(&text, &LOOPS));
    rig.send(CLIP, &[2.0]).play(3);
    let mut resumed = of_library(more.clone());
    resumed.engine.resume(&rig.engine.resume_state());
    assert_eq!(resumed.play(1), "2@0");
    rig.engine.reload(more.clone());
    assert_eq!(rig.play(1), "2@3");
    let values = rig.engine.unsaved_values(SetlistId::FIRST);
    let saved = with_values(&more.setlists[0], &values.resolve_in(&more.setlists[0]).applicable, &[], &[]).unwrap();
    assert!(saved.contains("clip: 2 green") || saved.contains("clip: \"2 green\""), "{saved}");

    rig.engine.reload(library(&text, &LOOPS[..2]));
    assert_eq!(rig.play(1), "1@0");
    rig.engine.reload(library(&text, &["loops/notes.txt"]));
    assert_eq!(rig.send("/fx/video/random", &[]).play(1), "");
}

#[test]
fn a_clip_in_beats_plays_on_when_the_tracker_moves_the_bar() {
    use super::bars::{RECORD, UNSURE};
    let [plain, moved] = [UNSURE, RECORD].map(|record| {
        let mut rig = bank("beats: 8", "");
        rig.send_text("/tempo/follow", "auto");
        (0..30).for_each(|_| _ = rig.hear(record));
        (rig.engine.plan().active_scenes[0].stages[0].clips[0].playhead.position, rig.number("/tempo/beat"))
    });
    assert_near(moved.0, plain.0);
    assert_near(moved.1, plain.1 + 1.0);
}
