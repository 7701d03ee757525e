//! Pads that are held down.

use super::*;

const PADS: &str = "
signals: { swell: { envelope: { attack: 0, sustain: 1, release: 0 } } }
scenes:
  - { name: a, loop: [decay, swirl: { amount: 10 }], macros: { motion: { to: /fx/swirl/amount, range: [0, 100] } } }
  - { name: b, loop: [swirl: { amount: 20 }] }
midi:
  - { note: 1, to: /fx/swirl/amount, mode: momentary, range: [0, 500] }
  - { note: 2, to: /fx/swirl/amount, mode: momentary, value: 300 }
  - { note: 3, to: /macro/motion, mode: momentary }
  - { note: 4, to: /master/blackout }
  - { note: 5, to: /envelope/swell }
  - { note: 6, to: /scene/go, value: b, mode: momentary }
  - { cc: 7, to: /master/freeze, mode: momentary }
osc: [{ address: /push, to: /fx/swirl/amount, mode: momentary, range: [0, 400] }]
";

impl Rig {
    fn press(&mut self, note: u8) -> &mut Self {
        self.midi([0x90, note, 127])
    }

    fn release(&mut self, note: u8) -> &mut Self {
        self.midi([0x80, note, 0])
    }
}

#[test]
fn a_release_gives_back_the_value_that_the_press_found_in_the_scene_that_it_pressed() {
    for (note, held) in [(1, 500.0), (2, 300.0), (3, 100.0)] {
        let mut rig = Rig::new(PADS);
        assert_eq!(rig.send(AMOUNT, &[33.0]).press(note).after_glide(AMOUNT), held);
        assert_eq!(rig.go("b").release(note).after_glide(AMOUNT), 20.0);
        assert_eq!(rig.go("a").after_glide(AMOUNT), 33.0);
    }
    let mut rig = Rig::new(PADS);
    assert_eq!([1.0, 0.0].map(|down| rig.send("/push", &[down]).after_glide(AMOUNT)), [400.0, 10.0]);
    assert_eq!([rig.press(6).scene(), rig.release(6).scene()], ["b", "a"]);
}

#[test]
fn two_pads_on_one_value_are_released_in_either_order_and_a_knob_that_moved_it_keeps_it() {
    for (order, between) in [([1, 2], 300.0), ([2, 1], 500.0)] {
        let mut rig = Rig::new(PADS);
        rig.press(1).press(2);
        assert_eq!(order.map(|note| rig.release(note).after_glide(AMOUNT)), [between, 10.0]);
    }
    assert_eq!(Rig::new(PADS).press(1).send(AMOUNT, &[77.0]).release(1).after_glide(AMOUNT), 77.0);
}

#[test]
fn all_notes_off_unplugging_and_a_release_in_another_setlist_release_every_pad() {
    let ways: [fn(&mut Rig) -> &mut Rig; 3] = [
        |rig| rig.midi([0xB0, 123, 0]),
        |rig| rig.apply(Command::Port { name: "desk".into(), present: false }),
        |rig| {
            rig.send("/setlist/go", &[2.0]).release(1).release(4).release(5);
            rig.midi([0xB0, 7, 0]).send("/setlist/go", &[1.0])
        },
    ];
    for release in ways {
        let mut rig = Rig::of(&[PADS, SCENES]);
        let read = |rig: &mut Rig| rig.each_after_glide([AMOUNT, BLACKOUT, "/signal/swell", "/master/freeze"]);
        rig.run(1).press(1).press(4).press(5).midi([0xB0, 7, 127]).midi([0xB1, 123, 0]);
        assert_eq!(read(&mut rig), [500.0, 1.0, 1.0, 1.0]);
        assert_eq!(read(release(&mut rig)), [10.0, 0.0, 0.0, 0.0]);
    }
}

#[test]
fn a_held_value_is_neither_saved_nor_resumed_and_a_reload_changes_what_it_goes_back_to() {
    let mut rig = Rig::new(PADS);
    rig.press(1).press(3).press(4).run(9);
    assert_eq!(rig.engine.unsaved_values(SetlistId::FIRST).values, []);
    let mut later = Rig::new(PADS);
    later.engine.resume(&rig.engine.resume_state());
    assert_eq!(later.each_after_glide([AMOUNT, BLACKOUT]), [10.0, 0.0]);

    rig.release(3).reload(&PADS.replace("amount: 10 }", "amount: 11 }").replace("[decay, ", "["));
    assert_eq!([rig.after_glide(AMOUNT), rig.release(1).after_glide(AMOUNT)], [500.0, 11.0]);
}

#[test]
fn a_pad_on_one_part_of_a_colour_gives_back_that_part_alone() {
    let pads = "midi: [{ note: 1, to: /fx/solid/color/r, mode: momentary }, { note: 2, to: /fx/solid/color/g, mode: momentary }]";
    let mut rig = Rig::new(&format!("scenes: [{{ name: a, source: [solid: {{ color: black }}] }}]\n{pads}"));
    let color = |rig: &mut Rig| ["r", "g", "b"].map(|part| rig.after_glide(&format!("/fx/solid/color/{part}")));
    assert_eq!(color(rig.press(1).press(2).send("/fx/solid/color/b", &[0.5]).release(1)), [0.0, 1.0, 0.5]);
    assert_eq!(color(rig.release(2)), [0.0, 0.0, 0.5]);
}
