//! Saving set values into a setlist, and resetting them.

use super::*;
use crate::setlist::with_values;

/// The text after `play` and a save.
fn saved(text: &str, trigger: &str, play: impl FnOnce(&mut Rig) -> &mut Rig) -> String {
    let mut rig = Rig::new(text);
    play(&mut rig).run(2).save(trigger)
}

impl Rig {
    /// Fires a `trigger` that saves, and loads the text that it would write, which it returns.
    pub(super) fn save(&mut self, trigger: &str) -> String {
        assert_eq!(self.send(trigger, &[]).errors, [""; 0]);
        let mut library = SetlistLibrary::clone(self.engine.library());
        let (setlist, values) = match self.engine.take_requests().pop() {
            Some(Request::File(FileRequest::Save { setlist, values, .. })) => (&mut library.setlists[setlist], values),
            Some(Request::File(FileRequest::SaveBus(values))) => (&mut library.bus, values),
            _ => panic!("nothing was to be saved"),
        };
        let text =
            with_values(setlist, &values.resolve_in(setlist).applicable, &values.snapshots_in(setlist), &[]).unwrap();
        *setlist = setlist.with_text(&text, &[], &mut setlist.files.clone()).unwrap().into();
        self.engine.reload_after_save(library.into());
        text
    }
}

#[test]
fn a_save_changes_only_what_was_set_and_keeps_every_comment() {
    let before = r##"# Früh
scenes:
  - name: a  # first
    Source:
      - Dot: { Radius: 0.1, color: "red" }  # the sun
      - ring:
          # thin
          radius: 0.2  # for now

      - solid:
      - orbit: {}
    loop: [decay, zoom: { amount: 1 }]
    modulate:
      - { id: pump, from: beat, to: /fx/zoom/amount, depth: 0.1 }
  # second
  - { name: b, post: [bloom] }
"##;
    let after = r##"# Früh
scenes:
  - name: a  # first
    Source:
      - Dot: { Radius: 0.25, color: "#00ff00", x: 0.1 }  # the sun
      - ring:
          # thin
          radius: 0.3  # for now
          enabled: false

      - solid: { blend: add }
      - orbit: { radius: 0.05 }
    loop: [decay: { half_life: 2 }, zoom: { amount: 1 }]
    modulate:
      - { id: pump, from: beat, to: /fx/zoom/amount, depth: 0.2 }
    inject: { gain: 2 }
  # second
  - { name: b, post: [bloom] }
"##;
    for newline in ["\n", "\r\n"] {
        let text = saved(&before.replace('\n', newline), "/scene/save", |rig| {
            rig.send("/fx/dot/radius", &[0.25]).send("/fx/dot/x", &[0.1f32.into()]).send("/fx/ring/radius", &[0.3]);
            rig.send("/fx/ring/enabled", &[0.0]).send("/fx/orbit/radius", &[0.05]).send(HALF_LIFE, &[2.0]);
            rig.send("/fx/inject/gain", &[2.0]).send_text("/fx/dot/color", "lime").send_text("/fx/solid/blend", "add");
            rig.send("/mod/pump/depth", &[0.2]).send("/scenes/b/fx/bloom/amount", &[1.0])
        });
        assert_eq!(text, after.replace('\n', newline));
    }
}

#[test]
fn a_save_through_an_anchor_an_alias_or_a_merge_leaves_the_other_scenes_as_they_were() {
    let text = "scenes:
- name: a
  loop: &chain
  - &slow { decay: &long { half_life: 4 } }
- { name: b, loop: *chain }
- { name: c, loop: [*slow] }
- name: d
  loop:
  - decay:
      <<: *long
";
    for set in ["a", "b", "c", "d"] {
        let text = saved(text, "/setlist/save", |rig| {
            rig.send(&format!("/scenes/{set}{HALF_LIFE}"), &[1.0]).send(&format!("/scenes/{set}/fx/decay/mix"), &[0.5])
        });
        for scene in ["a", "b", "c", "d"] {
            let mut rig = Rig::new(&text);
            let found = [HALF_LIFE, "/fx/decay/mix"].map(|address| rig.go(scene).after_glide(address));
            assert_eq!(found, if scene == set { [1.0, 0.5] } else { [4.0, 1.0] }, "{text}");
        }
    }
}

#[test]
fn whatever_is_set_in_an_embedded_setlist_reads_back_the_same() {
    for name in crate::setlist::embedded_names() {
        let text =
            std::fs::read_to_string(format!("{}/../../setlists/{name}.yaml", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let mut expected = Vec::new();
        let values = |rig: &Rig| {
            let controls = rig.engine.state.params.setlists[0].scenes.iter().flatten().flat_map(|stage| &stage.params);
            controls.map(|control| control.param.value_to_json(&control.unmodulated_value())).collect::<Vec<_>>()
        };
        let after = saved(&text, "/setlist/save", |rig| {
            let mut addresses: Vec<_> = rig.engine.state.setlist().scene_addresses().collect();
            addresses.sort();
            for (seed, address) in (0..).zip(addresses).filter(|(seed, _)| random::random_unit(*seed) < 0.3) {
                rig.send(&format!("/knob{address}"), &[random::random_unit(seed << 20)]);
            }
            rig.errors.clear();
            expected = values(rig);
            rig
        });
        assert_eq!(values(&Rig::new(&after)), expected);
        assert!(text.lines().filter(|line| line.trim_start().starts_with('#')).all(|comment| after.contains(comment)));
    }
}

#[test]
fn a_reset_goes_back_to_what_the_file_holds_whether_or_not_a_save_has_reached_it() {
    let mut rig = Rig::new(SCENES);
    rig.send(HALF_LIFE, &[3.0]).send("/scene/save", &[]).send("/scene/reset", &[]);
    assert_eq!(rig.after_glide(HALF_LIFE), 0.5);
    rig.reload_after_save(&SCENES.replace("[decay,", "[decay: { half_life: 3 },"));
    assert_eq!(rig.after_glide(HALF_LIFE), 3.0);
    assert_eq!(rig.send(HALF_LIFE, &[9.0]).send("/scene/reset", &[]).after_glide(HALF_LIFE), 3.0);
}

#[test]
fn a_scenes_save_and_reset_take_in_the_master_chain_and_the_depths_at_the_top() {
    let text = "post: [vignette]\nmodulate: [{ id: all, from: bass, to: /master/trails, depth: 0.5 }]\nscenes: [{ name: a }, { name: b, post: [hue] }]";
    let addresses = ["/master/fx/vignette/mix", "/mod/all/depth"];
    fn play<'a>(rig: &'a mut Rig, addresses: &[&str]) -> &'a mut Rig {
        addresses.iter().fold(rig.go("b"), |rig, address| rig.send(address, &[0.25]))
    }
    let mut again = Rig::new(&saved(text, "/scene/save", |rig| play(rig, &addresses)));
    assert_eq!(again.each_after_glide(addresses), [0.25; 2]);
    let mut rig = Rig::new(text);
    play(&mut rig, &addresses).send("/scene/reset", &[]);
    assert_eq!(rig.each_after_glide(addresses), [1.0, 0.5]);
}

#[test]
fn after_a_reset_a_macro_stands_where_each_scenes_values_are_so_that_a_nudge_does_not_jump() {
    let body = "loop: [swirl: { amount: 0 }], macros: { motion: { to: /fx/swirl/amount, range: [0, 127] } }";
    let midi = "midi: [{ cc: 1, mode: offset, to: /macro/motion }]";
    let mut rig = Rig::new(&format!("scenes: [{{ name: a, {body} }}, {{ name: b, {body} }}]\n{midi}"));
    rig.send("/macro/motion", &[0.5]).send("/scene/reset", &[]);
    assert_eq!(rig.engine.view(false).value("/macro/motion"), Some(vec![Arg::Number(0.0)]));
    assert_near(rig.midi([0xB0, 1, 65]).after_glide(AMOUNT), 1.0);

    rig.send("/macro/motion", &[0.5]).send("/scene/reset", &[]).go("b").run(60);
    assert_near(rig.midi([0xB0, 1, 65]).after_glide(AMOUNT), 64.5);
}

#[test]
fn a_save_takes_tags_and_keeps_the_comments_beside_quoted_values_and_inside_lists_of_them() {
    let before = "scenes:
  - name: a
    source:
      - dot:
          radius: !!float 0.2  # small
          x: &x !!int 0
          color: \"#ff0000\"  # warm
      - noise: { mix: !!float 1 }
    post:
      - palette:
          palette: [  # mine
            red,  # hot
            blue ]
";
    let after = saved(before, "/scene/save", |rig| {
        let colors = ["red", "lime", "white"].map(|color| Arg::Text(color.into()));
        rig.apply(Command::set("/fx/palette/palette", colors));
        rig.send("/fx/dot/radius", &[1.0]).send("/fx/dot/x", &[0.5]);
        rig.send("/fx/noise/mix", &[0.0]).send_text("/fx/dot/color", "blue")
    });
    let values = ["radius: 1  # small\n", "x: &x 0.5\n", "color: \"#0000ff\"  # warm\n", "{ mix: 0 }"];
    let palette = ["# mine\n", "# hot\n", "#00ff00"];
    for line in values.iter().chain(&palette) {
        assert!(after.contains(line), "{line} is not in {after}");
    }
}

#[test]
fn neither_a_nan_nor_a_modulated_value_is_saved() {
    let text = "scenes: [{ name: a, loop: [decay, swirl], modulate: [{ from: phase, to: /fx/swirl/amount }] }]";
    let after = saved(text, "/setlist/save", |rig| {
        assert!(rig.send(HALF_LIFE, &[f64::NAN]).errors.pop().is_some());
        rig.run(10)
    });
    assert_eq!(after, text);
}

#[test]
fn layers_and_the_setlists_post_are_saved_in_their_places() {
    let text = "post: [vignette]\nscenes: [{ name: a, layers: [{ name: x, loop: [decay] }] }, { name: b }]\n";
    let sets = [("/fx/x/mix", 0.5), ("/fx/x/inject/gain", 2.0), (HALF_LIFE, 3.0), ("/master/fx/vignette/amount", 0.25)];
    let mut again = Rig::new(&saved(text, "/setlist/save", |rig| {
        sets.iter().fold(rig, |rig, (address, value)| rig.send(address, &[*value]))
    }));
    assert_eq!(sets.map(|(address, _)| again.run(1).number(address)), sets.map(|(_, value)| value));
}

#[test]
fn a_macro_that_was_reset_does_not_come_back_from_another_setlist() {
    let text = "scenes: [{ name: a, loop: [swirl], macros: { motion: { to: /fx/swirl/amount, range: [0, 100] } } }]";
    let mut rig = Rig::of(&[text, text]);
    let visit = |rig: &mut Rig| _ = rig.send("/setlist/go", &[2.0]).send("/setlist/go", &[1.0]);
    visit(rig.send("/macro/motion", &[0.7]));
    visit(rig.send("/scene/reset", &[]).send(AMOUNT, &[25.0]));
    assert_eq!(rig.after_glide(AMOUNT), 25.0);
}
