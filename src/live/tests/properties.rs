//! Whatever a performer does, in whatever order and with whatever going wrong, it is there afterwards or they were told.
//!
//! A real engine, file worker and state file are held against a model that is only two tables: what plays, and what
//! the file holds.

use std::{collections::BTreeMap, fs, path::PathBuf, sync::Arc};

use proptest::{prelude::*, sample::Index};
use serde_yaml::Value as Yaml;

use crate::{
    live::{
        checkpoint::{Checkpoint, StateWriter},
        file_worker::{
            FileWorker, Job,
            draft::Draft,
            reload::{ConfigSource, Reloader},
        },
        resume::{Opening, Resume},
    },
    show::Show,
};
use afterimage_core::{
    command::{Arg, Command},
    engine::{Engine, Request},
    setlist::{Home, SceneId, Setlist},
    size::Size,
    status::{Status, Topic},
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

/// Each chooses a scene, and a stage there or in the master chain.
#[derive(Clone, Debug)]
enum Step {
    Set(Spot),
    Add(Spot),
    Remove(Spot),
    Reset(Index),
    Outside(Outside),
    /// Of one scene or of all. An editor writes in the same moment, and the knob moves on before the save is done.
    Save {
        scene: Option<Index>,
        outside: Option<Outside>,
        then_set: Option<Spot>,
    },
    FailedSave {
        scene: Index,
        is_read_only: bool,
    },
    /// A kill and a resume, and what happens between the two.
    Restart {
        outside: Option<Outside>,
        is_moved: bool,
        forgets_the_flag: bool,
    },
}

#[derive(Clone, Copy, Debug)]
struct Spot {
    scene: Index,
    is_master: bool,
    stage: Index,
}

#[derive(Clone, Copy, Debug)]
enum Outside {
    Value(Spot),
    RemoveStage(Spot),
    Rename(Index),
    Insert(Index),
    RemoveScene(Index),
}

/// A show without its GPU, threads and clock.
struct Process {
    show: Show,
    drafts: Arc<[Draft]>,
    engine: Engine,
    worker: FileWorker,
    state: StateWriter,
}

impl Process {
    fn start(root: &std::path::Path, setlist: PathBuf, resume: Option<Resume>) -> Self {
        let config = ConfigSource { path: Some(root.join("config.yaml")), with_flags: Box::new(|config| config) };
        let opening = Opening {
            setlist: Some(setlist),
            scene: None,
            state_folder: root.join("state"),
            resume,
            status: Status::default(),
        };
        let (editor, state) = opening.open(&config, None).unwrap();
        let (show, drafts, reloader) =
            (editor.show.clone(), editor.drafts.clone().into(), Reloader::new(config, &editor.show.config));
        let mut process =
            Self { engine: show.engine(0, Size::HD), show, drafts, worker: FileWorker::new(editor, reloader), state };
        process.settle();
        process
    }

    fn send(&mut self, address: &str, args: impl Into<Vec<Arg>>) {
        self.engine.apply(&Command::set(address, args), 0.0, &mut |why| panic!("{why}"));
    }

    /// Has the worker do what the engine asks. The engine does not get its revisions yet.
    fn work(&mut self) {
        for request in std::mem::take(&mut self.engine.requests) {
            match request {
                Request::Save { setlist, scene, values } => self.worker.work(Job::Save(setlist, scene, values)),
                Request::Reset { setlist, scene } => self.worker.work(Job::Undo(setlist, scene)),
                _ => {}
            }
        }
    }

    fn settle(&mut self) {
        self.work();
        self.worker.work(Job::Reload);
        for revision in self.worker.editor.take_revisions() {
            revision.show.succeed(&mut self.engine);
            (self.show, self.drafts) = (revision.show, revision.drafts);
        }
        self.engine.tick(&Default::default(), |_| true);
        self.state.write(&Checkpoint::new(&self.engine, &self.show, &self.drafts));
    }
}

fn table(setlist: &Setlist, mix: impl Fn(usize, usize) -> f64) -> Table {
    let mut table = Table::from([(MASTER.into(), BTreeMap::new())]);
    for (index, scene) in setlist.scenes.iter().enumerate() {
        table.entry(scene.name.clone()).or_default();
        for (place, stage) in scene.stages.iter().enumerate().filter(|(_, stage)| stage.is_listed()) {
            let holder = if stage.home == Home::Master { MASTER } else { &scene.name };
            table.get_mut(holder).unwrap().insert(stage.id.clone(), mix(index, place));
        }
    }
    table
}

struct Night {
    root: tempfile::TempDir,
    path: PathBuf,
    process: Option<Process>,
    playing: Table,
    in_file: Table,
    /// Makes each value and each name a new one.
    count: u32,
}

impl Night {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let path = root.path().join("show/set.yaml");
        fs::create_dir(root.path().join("show")).unwrap();
        fs::write(&path, START).unwrap();
        fs::write(root.path().join("config.yaml"), "").unwrap();
        let process = Some(Process::start(root.path(), path.clone(), None));
        let mut night = Self { root, path, process, playing: Table::new(), in_file: Table::new(), count: 0 };
        (night.playing, night.in_file) = (night.read_file(), night.read_file());
        night
    }

    fn process(&mut self) -> &mut Process {
        self.process.as_mut().unwrap()
    }

    fn read_file(&self) -> Table {
        let setlist = Setlist::open(&self.path, &[]).unwrap();
        table(&setlist, |scene, stage| {
            let address = format!("{}/mix", setlist.scenes[scene].stages[stage].address());
            setlist.written(setlist.target(scene, &address).unwrap()).as_f64().unwrap()
        })
    }

    fn read_show(&mut self) -> Table {
        let view = self.process().engine.view(true);
        table(view.setlist(), |scene, stage| {
            let stage = &view.library.scene(SceneId { setlist: 0, scene }).stages[stage];
            view.value(&format!("/scenes/{}{}/mix", scene + 1, stage.address())).unwrap()[0].number().unwrap()
        })
    }

    fn fresh(&mut self) -> f64 {
        self.count += 1;
        f64::from(self.count) / 1000.0
    }

    fn scene(&self, scene: Index) -> String {
        self.playing.keys().nth(1 + scene.index(self.playing.len() - 1)).unwrap().clone()
    }

    fn holder(&self, spot: Spot) -> String {
        if spot.is_master { MASTER.into() } else { self.scene(spot.scene) }
    }

    fn stage(table: &Table, holder: &str, spot: Spot) -> Option<String> {
        table[holder].keys().nth(spot.stage.index(table[holder].len().max(1))).cloned()
    }

    fn go(&mut self, scene: Index) -> String {
        let name = self.scene(scene);
        self.process().send("/scene/go", [Arg::Text(name.clone())]);
        name
    }

    fn set(&mut self, spot: Spot) -> Option<()> {
        let (holder, value) = (self.holder(spot), self.fresh());
        let stage = Self::stage(&self.playing, &holder, spot)?;
        let prefix = if spot.is_master { "/master".into() } else { format!("/scenes/{holder}") };
        self.process().send(&format!("{prefix}/fx/{stage}/mix"), [Arg::Number(value)]);
        self.playing.get_mut(&holder)?.insert(stage, value).map(drop)
    }

    fn edit(&mut self, spot: Spot, step: String) {
        let edit = serde_yaml::from_str(&format!("{{ scene: {}, {step} }}", self.scene(spot.scene))).unwrap();
        self.process().worker.work(Job::Edit(0, edit));
    }

    /// Writes the file as a text editor would, and says whether that takes unsaved stages with it.
    fn write_outside(&mut self, outside: Outside) -> Option<bool> {
        let mut tree: Yaml = serde_yaml::from_str(&fs::read_to_string(&self.path).unwrap()).unwrap();
        let place =
            |tree: &Yaml, name: &str| tree["scenes"].as_sequence()?.iter().position(|scene| scene["name"] == name);
        let (value, mut drops_edits) = (self.fresh(), false);
        let new_name = format!("s{}", self.count);
        match outside {
            Outside::Value(spot) | Outside::RemoveStage(spot) => {
                let holder = self.holder(spot);
                let (stage, scene) = (Self::stage(&self.in_file, &holder, spot)?, place(&tree, &holder));
                let post = match scene {
                    Some(scene) => &mut tree["scenes"][scene]["post"],
                    None => &mut tree["post"],
                };
                let post = post.as_sequence_mut()?;
                let at = post.iter().position(|written| *written == *stage || written.get(&stage).is_some())?;
                let tables = [&mut self.playing, &mut self.in_file].map(|table| table.get_mut(&holder).unwrap());
                if let Outside::Value(_) = outside {
                    post[at] = serde_yaml::from_str(&format!("{stage}: {{ mix: {value} }}")).unwrap();
                    tables
                        .into_iter()
                        .for_each(|stages| _ = stages.entry(stage.clone()).and_modify(|mix| *mix = value));
                } else {
                    post.remove(at);
                    tables.into_iter().for_each(|stages| _ = stages.remove(&stage));
                }
            }
            Outside::Rename(scene) => {
                let (name, scene) = (self.scene(scene), place(&tree, &self.scene(scene))?);
                tree["scenes"][scene]["name"] = new_name.clone().into();
                for table in [&mut self.playing, &mut self.in_file] {
                    let stages = table.remove(&name)?;
                    table.insert(new_name.clone(), stages);
                }
            }
            Outside::Insert(before) => {
                let scenes = tree["scenes"].as_sequence_mut()?;
                scenes.insert(
                    before.index(scenes.len() + 1),
                    serde_yaml::from_str(&format!("name: {new_name}")).unwrap(),
                );
                [&mut self.playing, &mut self.in_file]
                    .into_iter()
                    .for_each(|table| _ = table.insert(new_name.clone(), BTreeMap::new()));
            }
            Outside::RemoveScene(scene) => {
                let name = Some(self.scene(scene)).filter(|_| self.playing.len() > 2)?;
                let scene = place(&tree, &name)?;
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

    fn save(&mut self, scene: Option<Index>, outside: Option<Outside>, then_set: Option<Spot>) -> Option<bool> {
        let name = scene.map(|scene| self.go(scene));
        self.process().send(if name.is_some() { "/scene/save" } else { "/setlist/save" }, []);
        let is_told = outside.and_then(|outside| self.write_outside(outside));
        let is_renamed =
            |name: &String| matches!(outside, Some(Outside::Rename(_))) && !self.playing.contains_key(name);
        let name = name.map(|name| if is_renamed(&name) { format!("s{}", self.count) } else { name });
        self.process().work();
        if name.as_ref().is_some_and(|name| !self.playing.contains_key(name)) {
            assert!(self.save_error());
            return is_told;
        }
        assert!(!self.save_error());
        let is_saved = |holder: &String| holder == MASTER || name.as_ref().is_none_or(|name| name == holder);
        self.in_file.extend(self.playing.clone().into_iter().filter(|(holder, _)| is_saved(holder)));
        then_set.filter(|_| outside.is_none()).and_then(|spot| self.set(spot));
        is_told
    }

    fn fail_to_save(&mut self, scene: Index, is_read_only: bool) {
        let (text, writable) = (fs::read_to_string(&self.path).unwrap(), self.path.metadata().unwrap().permissions());
        let (name, mut read_only) = (self.go(scene), writable.clone());
        read_only.set_readonly(true);
        if is_read_only { fs::set_permissions(&self.path, read_only) } else { fs::write(&self.path, "scenes: [") }
            .unwrap();
        self.process().send("/scene/save", []);
        self.process().settle();
        assert!(
            self.save_error() || [MASTER, &name].iter().all(|holder| self.playing[*holder] == self.in_file[*holder])
        );

        fs::set_permissions(&self.path, writable).and_then(|()| fs::write(&self.path, text)).unwrap();
        self.process().settle();
        assert!(is_read_only || !self.save_error());
    }

    fn restart(&mut self, outside: Option<Outside>, is_moved: bool, forgets_the_flag: bool) -> Option<bool> {
        self.process = None;
        let is_told = outside.and_then(|outside| self.write_outside(outside));
        let (root, before) = (self.root.path().to_owned(), self.path.parent()?.to_owned());
        // It comes back to its first folder every other time.
        let folder =
            if is_moved { root.join(if before.ends_with("show") { "stick" } else { "show" }) } else { before.clone() };
        fs::rename(before, &folder).unwrap();
        self.path = folder.join("set.yaml");
        if forgets_the_flag {
            Process::start(&root, self.path.clone(), None).settle();
        }
        let spelling = if self.count.is_multiple_of(2) {
            self.path.clone()
        } else {
            root.join("state/..").join(folder.file_name()?).join("./set.yaml")
        };
        self.process = Some(Process::start(&root, spelling, Some(Resume::Last)));
        is_told
    }

    /// Says whether the performer has to be told of something.
    fn take(&mut self, step: Step) -> Option<bool> {
        match step {
            Step::Set(spot) => self.set(spot)?,
            Step::Add(spot) => {
                let (holder, effect) = (self.holder(spot), *spot.stage.get(&EFFECTS));
                (!self.playing[&holder].contains_key(effect) && !self.in_file[&holder].contains_key(effect))
                    .then_some(())?;
                self.edit(
                    spot,
                    format!("do: add, effect: {effect}, chain: {}", if spot.is_master { "master" } else { "post" }),
                );
                self.playing.get_mut(&holder)?.insert(effect.into(), 1.0);
            }
            Step::Remove(spot) => {
                let holder = self.holder(spot);
                let stage = Self::stage(&self.playing, &holder, spot)?;
                self.edit(
                    spot,
                    format!("do: remove, stage: {}/fx/{stage}", if spot.is_master { "/master" } else { "" }),
                );
                self.playing.get_mut(&holder)?.remove(&stage);
            }
            Step::Reset(scene) => {
                let name = self.go(scene);
                self.process().send("/scene/reset", []);
                self.playing.extend([MASTER, &name].map(|holder| (holder.to_owned(), self.in_file[holder].clone())));
            }
            Step::Outside(outside) => return self.write_outside(outside),
            Step::Save { scene, outside, then_set } => return self.save(scene, outside, then_set),
            Step::FailedSave { scene, is_read_only } => self.fail_to_save(scene, is_read_only),
            Step::Restart { outside, is_moved, forgets_the_flag } => {
                return self.restart(outside, is_moved, forgets_the_flag);
            }
        }
        None
    }
}

#[test]
fn what_the_performer_did_is_there_afterwards_or_they_were_told() {
    let spot = || {
        (any::<Index>(), prop::bool::weighted(0.3), any::<Index>()).prop_map(|(scene, is_master, stage)| Spot {
            scene,
            is_master,
            stage,
        })
    };
    let outside = || {
        prop_oneof![
            3 => spot().prop_map(Outside::Value),
            1 => spot().prop_map(Outside::RemoveStage),
            2 => any::<Index>().prop_map(Outside::Rename),
            1 => any::<Index>().prop_map(Outside::Insert),
            1 => any::<Index>().prop_map(Outside::RemoveScene),
        ]
    };
    let step = prop_oneof![
        6 => spot().prop_map(Step::Set),
        4 => spot().prop_map(Step::Add),
        2 => spot().prop_map(Step::Remove),
        1 => any::<Index>().prop_map(Step::Reset),
        3 => outside().prop_map(Step::Outside),
        3 => (any::<Option<Index>>(), prop::option::of(outside()), prop::option::of(spot()))
            .prop_map(|(scene, outside, then_set)| Step::Save { scene, outside, then_set }),
        1 => any::<(Index, bool)>().prop_map(|(scene, is_read_only)| Step::FailedSave { scene, is_read_only }),
        3 => (prop::option::of(outside()), any::<[bool; 2]>())
            .prop_map(|(outside, [is_moved, forgets_the_flag])| Step::Restart { outside, is_moved, forgets_the_flag }),
    ];
    afterimage_core::testing::check_slow(25, prop::collection::vec(step, 1..30), |steps| {
        let mut night = Night::new();
        for step in steps {
            let is_told = night.take(step).unwrap_or(false);
            night.process().settle();
            assert_eq!((night.read_show(), night.read_file()), (night.playing.clone(), night.in_file.clone()));
            let status = &night.process().show.status;
            assert!(!is_told || status.report().notices.iter().any(|notice| notice.contains("no longer fits")));
            status.dismiss_notices();
        }
    });
}
