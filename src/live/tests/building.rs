//! Building a show as the page does: undo and redo, the list of setlists, and the files that an edit may name.

use std::{collections::BTreeMap, fs, path::PathBuf};

use proptest::{prelude::*, sample::Index};
use serde_yaml::Value as Yaml;

use super::process::Process;
use crate::live::history::Task;
use afterimage_core::{
    command::{Arg, Command},
    setlist::{Setlist, SetlistId},
    time::Seconds,
};

const START: &str = "# Friday
signals:
  sway: { lfo: sine, beats: 8 }
post: [vignette]
scenes:
  # The first.
  - name: a
    source: [orbit]
    loop: [swirl, decay]
    modulate:
      - { id: wobble, from: sway, to: /fx/swirl/amount, depth: 0.1 }
    macros:
      motion: { to: /fx/swirl/amount }

  - name: b
    layers:
      - { name: back, source: [dot] }
      - { name: front, source: [ring], mask: { layer: back } }

  - { include: tutorial }
midi:
  - { cc: 1, to: /macro/motion }
  - { cc: 2, to: /mod/wobble/depth }
  - { note: 3, to: /scene/go, value: b }
";

struct Venue {
    root: tempfile::TempDir,
    show: Process,
}

impl Venue {
    fn new(setlist: &str) -> Self {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("venue");
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("set.yaml"), setlist).unwrap();
        fs::write(folder.join("config.yaml"), "# The rig\nsetlists:\n  # none yet\n").unwrap();
        Self { show: Process::start(&folder, folder.join("set.yaml"), false), root }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join("venue").join(name)
    }

    fn setlist(&self) -> &Setlist {
        self.show.show.setlist()
    }

    fn fire(&mut self, address: &str) {
        self.show.send(address, []);
        self.show.settle();
    }

    /// Moves a fader as the page does.
    fn set(&mut self, address: &str, value: f64) {
        self.show.engine.apply(&Command::Remember(vec![address.into()]), Seconds(0.0), &mut |why| panic!("{why}"));
        self.show.send(address, [Arg::Number(value)]);
        self.show.settle();
    }

    fn value(&self, address: &str) -> f64 {
        self.show.engine.view(true).value(address).unwrap()[0].number().unwrap()
    }

    /// What plays, however much of it is saved: each stage's place and mix, the modulations, signals and mappings.
    fn outline(&self) -> Vec<(String, BTreeMap<String, String>)> {
        let (setlist, view) = (self.setlist(), self.show.engine.view(true));
        let scenes = setlist.scenes.iter().enumerate().map(|(index, scene)| {
            let stages = scene.stages.iter().enumerate().map(|(place, stage)| {
                let mix = view.value(&format!("/scenes/{}{}/mix", index + 1, stage.address()));
                (stage.address(), format!("{place} {:?} {mix:?}", stage.chain))
            });
            (format!("{} {} {}", scene.name, scene.modulations.len(), scene.weight), stages.collect())
        });
        let mut signals: Vec<_> = setlist.signals.iter().map(|signal| &signal.name).collect();
        signals.sort();
        scenes.chain([(format!("{signals:?} {}", setlist.midi.len()), BTreeMap::new())]).collect()
    }

    fn change_setlists(&mut self, change: &str) -> Result<Option<String>, String> {
        let reply = self.show.ask(|answer| Task::Setlists(serde_yaml::from_str(change).unwrap(), answer));
        self.show.settle();
        reply.map(|reply| reply.added)
    }

    fn setlist_names(&self) -> Vec<&str> {
        let library = &self.show.show.library;
        library.numbered.iter().map(|id| &*library.setlists[id.unwrap()].name).collect()
    }

    /// Does one of many things, to the scene and the stage that the indices choose.
    fn act(&mut self, (kind, scene, part, other): (u8, Index, Index, Index), count: usize) {
        let setlist = self.show.show.library.setlists[0].clone();
        let (scene, before) =
            (scene.get(&setlist.scenes[..setlist.scenes.len().min(4)]), &other.get(&setlist.scenes).name);
        let (stage, chain) = (part.get(&scene.stages).address(), other.get(&scene.chains()).0.clone());
        let layer = part.get(&scene.layers).clone().unwrap_or_default();
        let (name, signal) = (&scene.name, &setlist.signals.last().unwrap().name);
        self.show.send("/scene/go", [Arg::Text(name.clone())]);
        let step = match kind {
            0..=2 if !stage.ends_with("inject") => return self.set(&format!("{stage}/mix"), count as f64 / 64.0),
            3 => return self.fire("/scene/reset"),
            4 => return self.fire("/scene/save"),
            5 => return self.fire("/setlist/save"),
            6 => format!("do: remove, stage: {stage}"),
            7 => format!("do: move, stage: {stage}, chain: {chain}"),
            8 => format!("do: rename, what: stage, from: {stage}, to: s{count}"),
            9 => format!("do: rename, what: scene, from: '{name}', to: scene {count}"),
            10 => format!("do: add_scene, name: copy {count}, from: {{ scene: '{name}' }}, before: '{before}'"),
            11 => format!(
                "do: add_scene, name: new {count}, from: {{ setlist: demo, scene: undertow }}, before: '{name}'"
            ),
            12 => format!("do: move_scene, before: '{before}'"),
            13 => "do: remove_scene".into(),
            14 => "do: add_layer, name: extra".into(),
            15 => format!("do: add_layer, name: twin, copy_of: '{layer}'"),
            16 => format!("do: move_layer, layer: '{layer}'"),
            17 => format!("do: remove_layer, layer: '{layer}'"),
            18 => format!("do: rename, what: layer, from: '{layer}', to: l{count}"),
            19 => format!("do: attach, from: bass, to: {stage}/mix, depth: 0.5"),
            20 => format!("do: set, path: [weight], value: {count}"),
            21 => format!("do: rename, what: signal, from: {signal}, to: g{count}"),
            22 => format!("do: remove_signal, name: {signal}"),
            _ => format!("do: add, effect: hue, chain: {chain}"),
        };
        // An edit may be refused for what it asks, but never because its result does not load.
        let refusal = self.show.edit(&format!("{{ scene: '{name}', {step} }}")).err().unwrap_or_default();
        assert!(!refusal.contains("set.yaml") || refusal.contains("cannot read a layer"), "{step}: {refusal}");
        self.show.settle();
    }
}

#[test]
fn any_edits_resume_and_are_undone_and_redone_across_saves() {
    let action = (0..25_u8, any::<Index>(), any::<Index>(), any::<Index>());
    afterimage_core::testing::check_slow(20, prop::collection::vec(action, 1..12), |actions| {
        let mut venue = Venue::new(START);
        let (start, count) = (venue.outline(), actions.len());
        (1..).zip(actions).for_each(|(count, action)| venue.act(action, count));
        let end = venue.outline();
        (0..count).for_each(|_| venue.fire("/edit/undo"));
        assert_eq!(venue.outline(), start);
        (0..count).for_each(|_| venue.fire("/edit/redo"));
        assert_eq!(venue.outline(), end);

        let (folder, file) = (venue.path(""), venue.path("set.yaml"));
        drop(venue.show);
        venue.show = Process::start(&folder, file.clone(), true);
        assert_eq!(venue.outline(), end);
        venue.fire("/setlist/save");
        drop(venue.show);
        venue.show = Process::start(&folder, file, false);
        assert_eq!(venue.outline(), end);
    });
}

#[test]
fn undoing_a_removal_restores_its_text_and_its_values_and_leaves_other_values_alone() {
    let mut venue = Venue::new(START);
    venue.set("/fx/swirl/amount", 12.0);
    venue.show.edit("{ scene: a, do: remove_scene }").unwrap();
    assert_eq!(venue.setlist().midi.len(), 2);
    venue.show.send("/scenes/b/fx/dot/x", [Arg::Number(0.25)]);
    venue.fire("/edit/undo");
    assert_eq!(venue.setlist().text, START);
    assert_eq!((venue.value("/scenes/a/fx/swirl/amount"), venue.value("/scenes/b/fx/dot/x")), (12.0, 0.25));
    assert!(venue.show.history.status().edited.is_empty());
}

#[test]
fn a_reset_is_undone_with_its_stages_and_values() {
    let mut venue = Venue::new(START);
    venue.show.edit("{ scene: a, do: add, effect: hue, chain: post }").unwrap();
    venue.set("/fx/hue/amount", 45.0);
    venue.fire("/scene/reset");
    assert!(venue.show.engine.view(false).unsaved.setlists.is_empty() && venue.setlist().text == START);
    venue.fire("/edit/undo");
    assert_eq!(venue.value("/fx/hue/amount"), 45.0);
    assert_eq!(venue.show.engine.view(false).unsaved.addresses, ["/fx/hue/amount"]);
}

#[test]
fn resetting_the_cued_scene_leaves_the_master_chain_alone() {
    let mut venue = Venue::new(START);
    venue.show.edit("{ scene: b, do: add, effect: hue, chain: master }").unwrap();
    let with_hue = venue.setlist().text.clone();
    venue.show.edit("{ scene: b, do: add, effect: bloom, chain: post }").unwrap();
    venue.show.send("/scene/cue", [Arg::Text("b".into())]);
    venue.fire("/cue/scene/reset");
    assert_eq!(venue.setlist().text, with_hue);
}

#[test]
fn a_copy_and_a_new_name_keep_the_unsaved_values() {
    let mut venue = Venue::new(START);
    venue.set("/fx/swirl/amount", 12.0);
    for step in [
        "do: rename, what: stage, from: swirl, to: twist",
        "do: add_layer, name: top",
        "do: add_layer, name: twin, copy_of: base",
        "do: add_scene, name: a, from: { scene: a }",
    ] {
        venue.show.edit(&format!("{{ scene: a, {step} }}")).unwrap();
    }
    for address in ["/fx/twist/amount", "/fx/twist2/amount", "/scenes/a 2/fx/twist2/amount"] {
        assert_eq!(venue.value(address), 12.0, "{address}");
    }
}

#[test]
fn setlists_are_made_copied_moved_and_removed_in_the_config() {
    let mut venue = Venue::new(&format!("name: One\n{START}"));
    venue.set("/fx/swirl/amount", 12.0);
    venue.change_setlists("{ do: new, name: ../Été 2/ }").unwrap();
    let copy = venue.change_setlists("{ do: duplicate, setlist: 0, name: set }").unwrap().unwrap();
    venue.change_setlists("{ do: move, setlist: 1, before: 0 }").unwrap();
    assert_eq!(venue.setlist_names(), ["../Été 2/", "One", "set"]);
    assert!(fs::read_to_string(venue.path("set-2.yaml")).unwrap().contains("amount: 12"));
    let config = fs::read_to_string(venue.path("config.yaml")).unwrap();
    assert!(config.contains("# The rig") && config.contains("# none yet"));
    let listed = serde_yaml::from_str::<Yaml>(&config).unwrap()["setlists"].clone();
    assert_eq!(listed, Yaml::from(vec!["été-2.yaml", "set.yaml", "set-2.yaml"]));

    venue.show.send("/setlist/go", [Arg::Text(copy)]);
    assert_eq!(venue.show.engine.scene().setlist, SetlistId(2));
    assert!(venue.change_setlists("{ do: remove, setlist: 2 }").unwrap_err().contains("is playing"));
    assert!(venue.change_setlists("{ do: remove, setlist: 0 }").unwrap_err().contains("was started with"));
    assert!(venue.change_setlists("{ do: duplicate, setlist: 9, name: x }").is_err());
    venue.change_setlists("{ do: remove, setlist: 1 }").unwrap();
    assert!(venue.setlist_names() == ["One", "set"] && venue.path("été-2.yaml").exists());
    assert!(venue.show.show.library.find("été-2").is_err());
    venue.fire("/edit/undo");
    assert_eq!(venue.setlist_names(), ["../Été 2/", "One", "set"]);
}

#[test]
fn an_edit_names_no_file_outside_the_shows_folders() {
    let mut venue = Venue::new("scenes: [{ name: a, source: [dot] }]");
    let outside = venue.root.path().join("private.yaml");
    for path in [&outside, &venue.path(".hidden.yaml"), &venue.path("own.yaml")] {
        fs::write(path, "scenes: [{ name: secret }]").unwrap();
    }
    let outside = outside.display().to_string();
    for file in ["../private.yaml", &outside, ".hidden.yaml", "missing/../../private.yaml"] {
        for step in [
            "do: add, chain: post, effect: wgsl, settings: { file: FILE }",
            "do: add, chain: post, effect: image, settings: { file: [FILE] }",
            "do: add, chain: post, effect: video, settings: { file: FILE }",
            "do: add, chain: post, effect: lut, settings: { file: FILE }",
            "do: add, chain: post, effect: text, settings: { font: FILE.ttf }",
            "do: set, stage: dot, path: [mask], value: FILE",
            "do: set, path: [fade], value: { seconds: 1, transition: { isf: { file: FILE } } }",
            "do: include, setlist: FILE",
            "do: merge, from: '{}', to: 'profile: FILE'",
        ] {
            let refusal = venue.show.edit(&format!("{{ scene: a, {} }}", step.replace("FILE", file))).err();
            assert!(refusal.is_some_and(|refusal| !refusal.contains("secret")), "{step} with {file}");
        }
    }
    for settings in [
        format!("video, settings: {{ file: 'file://{outside}' }}"),
        format!("camera, settings: {{ device: {outside} }}"),
    ] {
        let refusal = venue.show.edit(&format!("{{ scene: a, do: add, chain: post, effect: {settings} }}")).err();
        assert!(refusal.unwrap().contains("outside the show's folders"));
    }
    venue.show.edit("{ scene: a, do: include, setlist: own.yaml }").unwrap();
    assert_eq!(venue.setlist().scene_names(), ["a", "secret"]);
}
