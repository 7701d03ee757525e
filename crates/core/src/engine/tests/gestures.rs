//! Recording a knob's movement, and looping it.

use super::*;

/// The ticks of one bar.
const BAR: usize = 120;

/// Records one bar in which the knob at `address` goes up in four steps, and rests for one more.
fn recorded(texts: &[&str], address: &str) -> Rig {
    let mut rig = Rig::of(texts);
    rig.send("/gesture/bars", &[1.0]).send("/gesture/record", &[1.0]).run(BAR as u32);
    for step in 1..=4 {
        rig.send(&format!("/knob{address}"), &[f64::from(step) / 4.0]).run(30);
    }
    rig.run(BAR as u32);
    rig
}

impl Rig {
    /// The value in the middle of each of the next four beats.
    fn steps(&mut self, address: &str) -> [f64; 4] {
        let bar = self.trace(address, BAR);
        [15, 45, 75, 105].map(|tick| bar[tick])
    }
}

const STEPS: [f64; 4] = [-360.0, 0.0, 360.0, 720.0];

#[test]
fn a_gesture_loops_in_time_until_its_knob_is_touched() {
    for mut rig in recorded(&[SCENES], AMOUNT).resumed_and_reloaded() {
        assert_eq!((rig.steps(AMOUNT), rig.number("/gesture/record")), (STEPS, 0.0));
        assert_eq!(rig.send(HALF_LIFE, &[3.0]).go("b").run(50).go("a").run(70).steps(AMOUNT), STEPS);
        assert_eq!(rig.send("/tempo/bpm", &[60.0]).steps(AMOUNT), [-360.0, -360.0, 0.0, 0.0]);
        assert_eq!(rig.send(AMOUNT, &[5.0]).steps(AMOUNT), [5.0; 4]);
    }
}

#[test]
fn a_gesture_of_a_macro_goes_on_in_the_next_setlist_until_all_are_cleared() {
    let text = format!("{SCENES}macros: {{ motion: {{ to: /fx/swirl/amount }} }}");
    for mut rig in recorded(&[&text, &text], "/macro/motion").resumed_and_reloaded() {
        assert_eq!(rig.send("/setlist/next", &[]).steps(AMOUNT), STEPS);
        assert_eq!(rig.send("/gesture/clear", &[]).steps(AMOUNT), [720.0; 4]);
    }
}

#[test]
fn a_recording_that_is_switched_off_ends_at_the_nearest_bar_and_holds_every_knob_that_moved() {
    let mut rig = Rig::new(SCENES);
    rig.send("/gesture/bars", &[8.0]).send("/gesture/record", &[1.0]).run(1).send(AMOUNT, &[1.0]).send(TRAILS, &[2.0]);
    rig.run(60).send(AMOUNT, &[2.0]).send(TRAILS, &[4.0]).run(70).send("/gesture/record", &[0.0]).run(110);
    assert_eq!([AMOUNT, TRAILS].map(|address| rig.steps(address)), [[1.0, 1.0, 2.0, 2.0], [2.0, 2.0, 4.0, 4.0]]);
}

#[test]
fn a_hand_that_is_still_moving_when_the_recording_ends_does_not_stop_the_loop() {
    let mut rig = Rig::new(SCENES);
    rig.send("/gesture/bars", &[1.0]).send("/gesture/record", &[1.0]);
    (0..150).for_each(|tick| _ = rig.send(AMOUNT, &[tick.into()]).run(1));
    let steps = rig.run(90).steps(AMOUNT);
    assert!(steps.iter().zip([15.0, 45.0, 75.0, 105.0]).all(|(found, sent)| (found - sent).abs() < 6.0), "{steps:?}");
}

#[test]
fn a_reset_stops_the_scenes_gestures() {
    assert_eq!(recorded(&[SCENES], AMOUNT).send("/scene/reset", &[]).steps(AMOUNT), [0.0; 4]);
}
