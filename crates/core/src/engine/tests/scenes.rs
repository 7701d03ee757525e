//! Fades, the crossfader, quantised changes and the autopilot.

use super::*;

const FADING: &str = "
fade: 1
scenes:
  - { name: a, loop: [zoom], macros: { motion: { to: /fx/zoom/amount, range: [0, 1] } } }
  - { name: b, loop: [zoom], fade: { beats: 4, melt: true } }
  - { name: c }
  - { name: d }
  - { name: e }
  - { name: f }
midi: [{ cc: 1, to: /scene/crossfade }]
";

impl Rig {
    /// The share of each of six scenes after one more tick.
    pub(super) fn shares(&mut self) -> [f64; 6] {
        let mut shares = [0.0; 6];
        self.run(1).active().iter().for_each(|active| shares[active.scene.scene] += active.weight);
        shares
    }

    /// The ticks in which the scene changes, among that many.
    pub(super) fn changes(&mut self, ticks: u32) -> Vec<u64> {
        let mut changed = |_| (self.scene() != self.run(1).scene()).then(|| self.engine.state.clock.tick - 1);
        (0..ticks).filter_map(&mut changed).collect()
    }
}

#[test]
fn a_fade_lasts_its_beats_with_both_scenes_active_and_fx_on_the_arriving_one() {
    let mut rig = Rig::new(FADING);
    rig.run(1).go("b").send("/fx/zoom/amount", &[3.0]).run(1);
    assert_eq!(rig.active()[1].start, Some(HistoryStart::Copy(rig.active()[0].history_id)));
    assert_near(rig.run(58).shares()[1], 0.5);
    assert_eq!(rig.send("/macro/motion", &[0.25]).after_glide("/scenes/a/fx/zoom/amount"), 0.25);
    assert_eq!((rig.number("/fx/zoom/amount"), rig.run(50).active().len()), (3.0, 2));
    assert_eq!((rig.shares()[1], rig.active().len()), (1.0, 1));
}

#[test]
fn no_order_of_fades_cues_and_crossfades_makes_the_picture_jump() {
    let mut rig = Rig::new(FADING);
    let (mut before, mut travel, mut max_active) = (rig.shares(), 0.0, 0);
    for tick in 0..20_000 {
        let [what, scene] = [0, 1].map(|salt| random::random_unit(2 * tick + salt));
        let scene = (scene * 6.0).floor() + 1.0;
        match (what * 100.0) as u32 {
            0..4 => _ = rig.send("/scene/go", &[scene]),
            4..6 => _ = rig.send("/scene/cue", &[scene]),
            _ if tick / 500 % 2 == 0 => {
                travel = rig.engine.unmodulated(Global::Crossfade) + 0.02;
                rig.send("/scene/crossfade", &[travel]);
            }
            _ => {}
        }
        let now = rig.shares();
        assert_near(now.iter().sum(), 1.0);
        let jump = now.iter().zip(before).map(|(now, before)| (now - before).abs()).fold(0.0, f64::max);
        assert!(jump < 0.12, "tick {tick} at {travel}: {before:?} to {now:?}");
        (before, max_active) = (now, max_active.max(rig.active().len()));
    }
    assert_eq!(max_active, MAX_ACTIVE_SCENES);
    assert_eq!(rig.go("c").run(200).shares()[2], 1.0);
}

#[test]
fn the_crossfader_fades_to_the_cue_and_back_and_hands_over_at_its_end() {
    let mut rig = Rig::new(FADING);
    assert_eq!(rig.send("/scene/crossfade", &[0.5]).run(9).shares()[0], 1.0);
    assert_near(rig.send_text("/scene/cue", "c").send("/scene/crossfade", &[0.5]).run(9).shares()[2], 0.5);
    assert_eq!((rig.scene(), rig.send("/scene/crossfade", &[0.0]).run(9).shares()[0]), ("a".into(), 1.0));
    let slide = |rig: &mut Rig, to: &[u8]| to.iter().fold(rig, |rig, to| rig.midi([0xB0, 1, *to]).run(9)).shares();
    assert_eq!((slide(&mut rig, &[0, 60, 127])[2], rig.scene()), (1.0, "c".into()));
    assert_eq!(slide(rig.send_text("/scene/cue", "d"), &[126, 60])[2], 1.0);
    assert_eq!((slide(&mut rig, &[0, 127])[3], rig.scene()), (1.0, "d".into()));
}

#[test]
fn the_scene_before_plays_on_until_the_next_can_be_drawn() {
    let mut rig = Rig::new(SCENES);
    rig.run(1).go("b");
    let plan = rig.engine.tick(&rig.sound, |_| false);
    assert_eq!((plan.advances, plan.active_scenes[0].active.scene.scene), (true, 0));
    assert_eq!((rig.shares()[1], rig.active()[0].start), (1.0, Some(HistoryStart::Kept)));
}

#[test]
fn a_change_waits_for_its_beat_or_bar_unless_it_only_just_missed_it() {
    let mut rig = Rig::with_scenes("quantise: bar");
    assert_eq!(rig.run(40).send("/scene/next", &[]).send("/scene/next", &[]).changes(100), [120]);
    assert_eq!(rig.scene(), "c");
    assert_eq!(rig.send_text("/scene/quantise", "beat").send("/scene/next", &[]).changes(12), [150]);
    assert_eq!(rig.send("/scene/next", &[]).scene(), "b");
}

#[test]
fn the_autopilot_follows_hold_without_drifting_and_can_be_switched_off() {
    let mut rig = Rig::new("{ bpm: 127, hold: { beats: 4 }, scenes: [{ name: a }, { name: b }] }");
    let expected: Vec<_> = (1..=63).map(|bar| (f64::from(bar) * 4.0 * 3600.0 / 127.0 - 1e-6).ceil() as u64).collect();
    assert_eq!(rig.changes(7200), expected);
    assert!(rig.send("/scene/autopilot", &[0.0]).changes(600).is_empty());
    assert_eq!(Rig::new("scenes: [{ name: a, hold: 0.5 }, { name: b, hold: 1 }, { name: c }]").changes(3000), [30, 90]);
    assert!(Rig::new(SCENES).changes(3000).is_empty());
}

#[test]
fn another_setlist_fades_in_and_takes_over_the_masters_and_the_macros() {
    let other =
        "{ name: Late, bpm: 90, signals: { low: { band: [20, 60] } }, scenes: [{ name: z, fade: 1, loop: [swirl],
        macros: { motion: { to: /fx/swirl/amount, range: [0, 100] } } }] }";
    let mut rig = Rig::of(&[FADING, other]);
    rig.sound.bands = vec![0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.75];
    rig.send("/macro/motion", &[0.5]).send(TRAILS, &[2.0]).run(9).send_text("/setlist/go", "late").run(30);
    let found = [AMOUNT, TRAILS, "/tempo/bpm", "/signal/low"].map(|address| rig.number(address));
    assert_eq!(found, [50.0, 2.0, 90.0, 0.75]);
    assert_eq!((rig.scene(), rig.active().len()), ("z".into(), 2));
    assert_eq!(rig.send("/macro/motion", &[1.0]).send("/setlist/go", &[1.0]).after_glide("/fx/zoom/amount"), 1.0);
    assert_eq!(rig.send("/setlist/next", &[]).send_text("/setlist/go", "lat").scene(), "z");
    assert!(rig.errors[0].ends_with("did you mean `Late`?"));
}

#[test]
fn each_setlist_plays_at_its_own_tick_rate() {
    let mut rig = Rig::of(&[&format!("{SCENES}tick_rate: 10"), &format!("{SCENES}tick_rate: 40")]);
    rig.run(9).send("/setlist/go", &[2.0]).run(41);
    assert_eq!((rig.engine.seconds().0, rig.engine.plan().dt), (2.0, 0.025));
    assert_near(rig.run(1).number("/tempo/beat"), 4.0);
    assert_near(rig.send("/setlist/go", &[1.0]).run(11).engine.seconds().0, 3.05);
}
