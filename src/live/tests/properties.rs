//! A model-based test that no sequence of sets, edits, saves, outside edits and restarts silently loses work.
//!
//! A real engine, file worker and state file are compared with a model of two tables: what plays, and what the file
//! holds.

use std::{collections::BTreeMap, fs, path::PathBuf};

use proptest::{prelude::*, sample::Index};
use serde_yaml::Value as Yaml;

use super::process::Process;
use afterimage_core::{
    command::Arg,
    setlist::{ChainOwner, Setlist, SetlistId},
    status::Topic,
};

const EFFECTS: [&str; 4] = ["hue", "invert", "vignette", "zoom"];
const START: &str = "post: [vignette]
scenes:
  - { name: a, post: [hue, zoom: { mix: 0.5 }] }
  - name: b  # the second
    post:
      - hue
  - { name: c, post: [invert] }
";
/// What the model calls the master chain.
const MASTER: &str = "";

/// The `mix` of each stage, by its scene and its id.
type Table = BTreeMap<String, BTreeMap<String, f64>>;

#[derive(Clone, Debug)]
enum Step {
    Set(StageChoice),
    Add(StageChoice),
    Remove(StageChoice),
    Reset(Index),
    OutsideEdit(OutsideEdit),
    /// Saves one scene or all. A text editor may write at the same moment, and a knob may move before the save is done.
    Save(Option<Index>, Option<OutsideEdit>, Option<StageChoice>),
    FailedSave {
        scene: Index,
        is_read_only: bool,
    },
    /// A kill and a resume, and what happens between the two.
    Restart {
        outside: Option<OutsideEdit>,
        is_moved: bool,
        forgets_resume: bool,
    },
}

/// Chooses a scene, and a stage there or in the master chain.
#[derive(Clone, Copy, Debug)]
struct StageChoice {
    scene: Index,
    is_master: bool,
    stage: Index,
}

/// A change to the file in a text editor.
#[derive(Clone, Copy, Debug)]
enum OutsideEdit {
    Value(StageChoice),
    RemoveStage(StageChoice),
    Rename(Index),
    Insert(Index),
    RemoveScene(Index),
}

fn table(setlist: &Setlist, mix: impl Fn(usize, usize) -> f64) -> Table {
    let mut table = Table::from([(MASTER.into(), BTreeMap::new())]);
    for (index, scene) in setlist.scenes.iter().enumerate() {
        table.entry(scene.name.clone()).or_default();
        for (position, stage) in scene.stages.iter().enumerate().filter(|(_, stage)| stage.is_listed()) {
            let owner = if stage.owner == ChainOwner::Master { MASTER } else { &scene.name };
            table.get_mut(owner).unwrap().insert(stage.id.clone(), mix(index, position));
        }
    }
    table
}

/// A process, its files, and the model's two tables.
struct Harness {
    root: tempfile::TempDir,
    path: PathBuf,
    process: Option<Process>,
    playing: Table,
    in_file: Table,
    /// Makes each value and each name unique.
    count: u32,
}

impl Harness {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let path = root.path().join("show/set.yaml");
        fs::create_dir(root.path().join("show")).unwrap();
        fs::write(&path, START).unwrap();
        fs::write(root.path().join("config.yaml"), "").unwrap();
        let process = Some(Process::start(root.path(), path.clone(), false));
        let mut harness = Self { root, path, process, playing: Table::new(), in_file: Table::new(), count: 0 };
        (harness.playing, harness.in_file) = (harness.read_file(), harness.read_file());
        harness
    }

    fn process(&mut self) -> &mut Process {
        self.process.as_mut().unwrap()
    }

    fn read_file(&self) -> Table {
        let setlist = Setlist::open(&self.path, &[]).unwrap();
        table(&setlist, |scene, stage| {
            let address = format!("{}/mix", setlist.scenes[scene].stages[stage].address());
            setlist.value_in_file(setlist.target(scene, &address).unwrap()).as_f64().unwrap()
        })
    }

    fn read_show(&mut self) -> Table {
        let view = self.process().engine.view(true);
        table(view.setlist(), |scene, stage| {
            let stage = &view.library.scene(SetlistId::FIRST.scene(scene)).stages[stage];
            view.value(&format!("/scenes/{}{}/mix", scene + 1, stage.address())).unwrap()[0].number().unwrap()
        })
    }

    fn unique_value(&mut self) -> f64 {
        self.count += 1;
        f64::from(self.count) / 1000.0
    }

    fn scene(&self, scene: Index) -> String {
        self.playing.keys().nth(1 + scene.index(self.playing.len() - 1)).unwrap().clone()
    }

    fn owner(&self, choice: StageChoice) -> String {
        if choice.is_master { MASTER.into() } else { self.scene(choice.scene) }
    }

    fn stage(table: &Table, owner: &str, choice: StageChoice) -> Option<String> {
        table[owner].keys().nth(choice.stage.index(table[owner].len().max(1))).cloned()
    }

    fn go(&mut self, scene: Index) -> String {
        let name = self.scene(scene);
        self.process().send("/scene/go", [Arg::Text(name.clone())]);
        name
    }

    fn set(&mut self, choice: StageChoice) -> Option<()> {
        let (owner, value) = (self.owner(choice), self.unique_value());
        let stage = Self::stage(&self.playing, &owner, choice)?;
        let prefix = if choice.is_master { "/master".into() } else { format!("/scenes/{owner}") };
        self.process().send(&format!("{prefix}/fx/{stage}/mix"), [Arg::Number(value)]);
        self.playing.get_mut(&owner)?.insert(stage, value).map(drop)
    }

    fn edit(&mut self, choice: StageChoice, step: String) {
        let edit = format!("{{ scene: {}, {step} }}", self.scene(choice.scene));
        drop(self.process().edit(&edit));
    }

    /// Writes the file as a text editor would, and returns whether that drops unsaved edits.
    fn write_outside(&mut self, outside: OutsideEdit) -> Option<bool> {
        let mut tree: Yaml = serde_yaml::from_str(&fs::read_to_string(&self.path).unwrap()).unwrap();
        let position =
            |tree: &Yaml, name: &str| tree["scenes"].as_sequence()?.iter().position(|scene| scene["name"] == name);
        let (value, mut drops_edits) = (self.unique_value(), false);
        let new_name = format!("s{}", self.count);
        match outside {
            OutsideEdit::Value(choice) | OutsideEdit::RemoveStage(choice) => {
                let owner = self.owner(choice);
                let (stage, scene) = (Self::stage(&self.in_file, &owner, choice)?, position(&tree, &owner));
                let post = match scene {
                    Some(scene) => &mut tree["scenes"][scene]["post"],
                    None => &mut tree["post"],
                };
                let post = post.as_sequence_mut()?;
                let at = post.iter().position(|written| *written == *stage || written.get(&stage).is_some())?;
                let tables = [&mut self.playing, &mut self.in_file].map(|table| table.get_mut(&owner).unwrap());
                if let OutsideEdit::Value(_) = outside {
                    post[at] = serde_yaml::from_str(&format!("{stage}: {{ mix: {value} }}")).unwrap();
                    tables.into_iter().filter_map(|stages| stages.get_mut(&stage)).for_each(|mix| *mix = value);
                } else {
                    post.remove(at);
                    tables.into_iter().for_each(|stages| _ = stages.remove(&stage));
                }
            }
            OutsideEdit::Rename(scene) => {
                let (name, scene) = (self.scene(scene), position(&tree, &self.scene(scene))?);
                tree["scenes"][scene]["name"] = new_name.clone().into();
                for table in [&mut self.playing, &mut self.in_file] {
                    let stages = table.remove(&name)?;
                    table.insert(new_name.clone(), stages);
                }
            }
            OutsideEdit::Insert(before) => {
                let scenes = tree["scenes"].as_sequence_mut()?;
                let scene = serde_yaml::from_str(&format!("name: {new_name}")).unwrap();
                scenes.insert(before.index(scenes.len() + 1), scene);
                self.playing.insert(new_name.clone(), BTreeMap::new());
                self.in_file.insert(new_name, BTreeMap::new());
            }
            OutsideEdit::RemoveScene(scene) => {
                let name = Some(self.scene(scene)).filter(|_| self.playing.len() > 2)?;
                let scene = position(&tree, &name)?;
                tree["scenes"].as_sequence_mut()?.remove(scene);
                drops_edits = !self.playing.remove(&name)?.keys().eq(self.in_file.remove(&name)?.keys());
            }
        }
        fs::write(&self.path, serde_yaml::to_string(&tree).unwrap()).unwrap();
        Some(drops_edits)
    }

    fn save_error(&self) -> bool {
        let Process { show, drafts, .. } = self.process.as_ref().unwrap();
        show.status.report().faults.contains_key(&Topic::Save(drafts[0].file.id.clone()))
    }

    fn save(&mut self, scene: Option<Index>, outside: Option<OutsideEdit>, knob: Option<StageChoice>) -> Option<bool> {
        let name = scene.map(|scene| self.go(scene));
        self.process().send(if name.is_some() { "/scene/save" } else { "/setlist/save" }, []);
        let needs_notice = outside.and_then(|outside| self.write_outside(outside));
        let is_renamed =
            |name: &String| matches!(outside, Some(OutsideEdit::Rename(_))) && !self.playing.contains_key(name);
        let name = name.map(|name| if is_renamed(&name) { format!("s{}", self.count) } else { name });
        self.process().run_requests();
        if name.as_ref().is_some_and(|name| !self.playing.contains_key(name)) {
            assert!(self.save_error());
            return needs_notice;
        }
        assert!(!self.save_error());
        let is_saved = |owner: &String| owner == MASTER || name.as_ref().is_none_or(|name| name == owner);
        self.in_file.extend(self.playing.clone().into_iter().filter(|(owner, _)| is_saved(owner)));
        knob.filter(|_| outside.is_none()).and_then(|choice| self.set(choice));
        needs_notice
    }

    fn fail_to_save(&mut self, scene: Index, is_read_only: bool) {
        let (text, writable) = (fs::read_to_string(&self.path).unwrap(), self.path.metadata().unwrap().permissions());
        let (name, mut read_only) = (self.go(scene), writable.clone());
        read_only.set_readonly(true);
        if is_read_only { fs::set_permissions(&self.path, read_only) } else { fs::write(&self.path, "scenes: [") }
            .unwrap();
        self.process().send("/scene/save", []);
        self.process().settle();
        assert!(self.save_error() || [MASTER, &name].iter().all(|owner| self.playing[*owner] == self.in_file[*owner]));

        fs::set_permissions(&self.path, writable).and_then(|()| fs::write(&self.path, text)).unwrap();
        self.process().settle();
        assert!(is_read_only || !self.save_error());
    }

    fn restart(&mut self, outside: Option<OutsideEdit>, is_moved: bool, forgets_resume: bool) -> Option<bool> {
        self.process = None;
        let needs_notice = outside.and_then(|outside| self.write_outside(outside));
        let (root, before) = (self.root.path().to_owned(), self.path.parent()?.to_owned());
        // Every second move takes the show back to its first folder.
        let folder =
            if is_moved { root.join(if before.ends_with("show") { "stick" } else { "show" }) } else { before.clone() };
        fs::rename(before, &folder).unwrap();
        self.path = folder.join("set.yaml");
        if forgets_resume {
            Process::start(&root, self.path.clone(), false).settle();
        }
        let spelling = if self.count.is_multiple_of(2) {
            self.path.clone()
        } else {
            root.join("state/..").join(folder.file_name()?).join("./set.yaml")
        };
        self.process = Some(Process::start(&root, spelling, true));
        needs_notice
    }

    /// Returns whether the performer must get a notice.
    fn run_step(&mut self, step: Step) -> Option<bool> {
        match step {
            Step::Set(choice) => self.set(choice)?,
            Step::Add(choice) => {
                let (owner, effect) = (self.owner(choice), *choice.stage.get(&EFFECTS));
                if self.playing[&owner].contains_key(effect) || self.in_file[&owner].contains_key(effect) {
                    return None;
                }
                let chain = if choice.is_master { "master" } else { "post" };
                self.edit(choice, format!("do: add, effect: {effect}, chain: {chain}"));
                self.playing.get_mut(&owner)?.insert(effect.into(), 1.0);
            }
            Step::Remove(choice) => {
                let owner = self.owner(choice);
                let stage = Self::stage(&self.playing, &owner, choice)?;
                let prefix = if choice.is_master { "/master" } else { "" };
                self.edit(choice, format!("do: remove, stage: {prefix}/fx/{stage}"));
                self.playing.get_mut(&owner)?.remove(&stage);
            }
            Step::Reset(scene) => {
                let name = self.go(scene);
                self.process().send("/scene/reset", []);
                self.playing.extend([MASTER, &name].map(|owner| (owner.to_owned(), self.in_file[owner].clone())));
            }
            Step::OutsideEdit(outside) => return self.write_outside(outside),
            Step::Save(scene, outside, knob) => return self.save(scene, outside, knob),
            Step::FailedSave { scene, is_read_only } => self.fail_to_save(scene, is_read_only),
            Step::Restart { outside, is_moved, forgets_resume } => {
                return self.restart(outside, is_moved, forgets_resume);
            }
        }
        None
    }
}

#[test]
fn unsaved_work_is_kept_or_its_loss_is_reported() {
    let to_choice = |(scene, is_master, stage)| StageChoice { scene, is_master, stage };
    let choice = || (any::<Index>(), prop::bool::weighted(0.3), any::<Index>()).prop_map(to_choice);
    let outside = || {
        prop_oneof![
            3 => choice().prop_map(OutsideEdit::Value),
            1 => choice().prop_map(OutsideEdit::RemoveStage),
            2 => any::<Index>().prop_map(OutsideEdit::Rename),
            1 => any::<Index>().prop_map(OutsideEdit::Insert),
            1 => any::<Index>().prop_map(OutsideEdit::RemoveScene),
        ]
    };
    let step = prop_oneof![
        6 => choice().prop_map(Step::Set),
        4 => choice().prop_map(Step::Add),
        2 => choice().prop_map(Step::Remove),
        1 => any::<Index>().prop_map(Step::Reset),
        3 => outside().prop_map(Step::OutsideEdit),
        3 => (any::<Option<Index>>(), prop::option::of(outside()), prop::option::of(choice()))
            .prop_map(|(scene, outside, knob)| Step::Save(scene, outside, knob)),
        1 => any::<(Index, bool)>().prop_map(|(scene, is_read_only)| Step::FailedSave { scene, is_read_only }),
        3 => (prop::option::of(outside()), any::<[bool; 2]>())
            .prop_map(|(outside, [is_moved, forgets_resume])| Step::Restart { outside, is_moved, forgets_resume }),
    ];
    afterimage_core::testing::check_slow(25, prop::collection::vec(step, 1..30), |steps| {
        let mut harness = Harness::new();
        for step in steps {
            let needs_notice = harness.run_step(step).unwrap_or(false);
            harness.process().settle();
            assert_eq!((harness.read_show(), harness.read_file()), (harness.playing.clone(), harness.in_file.clone()));
            let status = &harness.process().show.status;
            assert!(!needs_notice || status.report().notices.iter().any(|notice| notice.contains("no longer fits")));
            status.dismiss_notices();
        }
    });
}
