//! Pads that are held down.

use super::*;

const AMOUNT: &str = "/fx/swirl/amount";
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

impl Player {
    fn press(&mut self, note: u8) -> &mut Self {
        self.midi([0x90, note, 127])
    }

    fn lift(&mut self, note: u8) -> &mut Self {
        self.midi([0x80, note, 0])
    }
}

#[test]
fn a_release_gives_back_the_value_that_the_press_found_in_the_scene_that_it_pressed() {
    for (note, held) in [(1, 500.0), (2, 300.0), (3, 100.0)] {
        let mut player = Player::new(PADS);
        assert_eq!(player.send(AMOUNT, &[33.0]).press(note).constant_numbers(AMOUNT), held);
        assert_eq!(player.say("/scene/go", "b").lift(note).constant_numbers(AMOUNT), 20.0);
        assert_eq!(player.say("/scene/go", "a").constant_numbers(AMOUNT), 33.0);
    }
    let mut player = Player::new(PADS);
    assert_eq!([1.0, 0.0].map(|down| player.send("/push", &[down]).constant_numbers(AMOUNT)), [400.0, 10.0]);
    assert_eq!([player.press(6).scene(), player.lift(6).scene()], ["b", "a"]);
}

#[test]
fn two_pads_on_one_value_are_released_in_either_order_and_a_knob_that_moved_it_keeps_it() {
    for (order, between) in [([1, 2], 300.0), ([2, 1], 500.0)] {
        let mut player = Player::new(PADS);
        player.press(1).press(2);
        assert_eq!(order.map(|note| player.lift(note).constant_numbers(AMOUNT)), [between, 10.0]);
    }
    assert_eq!(Player::new(PADS).press(1).send(AMOUNT, &[77.0]).lift(1).constant_numbers(AMOUNT), 77.0);
}

#[test]
fn all_notes_off_unplugging_and_a_release_in_another_setlist_let_go_of_everything() {
    let ways: [fn(&mut Player) -> &mut Player; 3] = [
        |player| player.midi([0xB0, 123, 0]),
        |player| player.apply(Command::Port { name: "desk".into(), present: false }),
        |player| {
            player.send("/setlist/go", &[2.0]).lift(1).lift(4).lift(5).midi([0xB0, 7, 0]).send("/setlist/go", &[1.0])
        },
    ];
    for let_go in ways {
        let mut player = Player::with(&[PADS, SCENES], Mappings::default());
        let read = |player: &mut Player| {
            [AMOUNT, "/master/blackout", "/signal/swell", "/master/freeze"]
                .map(|address| player.constant_numbers(address))
        };
        player.run(1).press(1).press(4).press(5).midi([0xB0, 7, 127]).midi([0xB1, 123, 0]);
        assert_eq!(read(&mut player), [500.0, 1.0, 1.0, 1.0]);
        assert_eq!(read(let_go(&mut player)), [10.0, 0.0, 0.0, 0.0]);
    }
}

#[test]
fn a_held_value_is_neither_saved_nor_resumed_and_a_reload_changes_what_it_goes_back_to() {
    let mut player = Player::new(PADS);
    player.press(1).press(3).press(4).run(9);
    assert_eq!(player.engine.set_values(0).values, []);
    let mut later = Player::new(PADS);
    later.engine.resume(&player.engine.memory());
    assert_eq!([AMOUNT, "/master/blackout"].map(|address| later.constant_numbers(address)), [10.0, 0.0]);

    player.lift(3).reload(&PADS.replace("amount: 10 }", "amount: 11 }").replace("[decay, ", "["));
    assert_eq!([player.constant_numbers(AMOUNT), player.lift(1).constant_numbers(AMOUNT)], [500.0, 11.0]);
}

#[test]
fn a_pad_on_one_part_of_a_colour_gives_back_that_part_alone() {
    let pads = "midi: [{ note: 1, to: /fx/solid/color/r, mode: momentary }, { note: 2, to: /fx/solid/color/g, mode: momentary }]";
    let mut player = Player::new(&format!("scenes: [{{ name: a, source: [solid: {{ color: black }}] }}]\n{pads}"));
    let color =
        |player: &mut Player| ["r", "g", "b"].map(|part| player.constant_numbers(&format!("/fx/solid/color/{part}")));
    assert_eq!(color(player.press(1).press(2).send("/fx/solid/color/b", &[0.5]).lift(1)), [0.0, 1.0, 0.5]);
    assert_eq!(color(player.lift(2)), [0.0, 0.0, 0.5]);
}
