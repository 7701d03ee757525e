//! Which scenes of a long show are compiled.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::rig::{GPU, TempFile, parse};
use crate::{
    OUTPUT_FORMAT, Pace, Scenes,
    compile::{cache::MAX_COMPILED, compiler::Compiler},
};
use afterimage_core::{
    setlist::{SceneId, SetlistId, SetlistLibrary},
    size::Size,
    status::Status,
};

const LONG: usize = 2 * MAX_COMPILED;

fn library(count: usize, chains: impl Fn(usize) -> String) -> Arc<SetlistLibrary> {
    let scenes: String = (0..count).map(|n| format!("- {{ name: s{n}, {} }}\n", chains(n))).collect();
    Arc::new(SetlistLibrary::of_one(parse(&format!("scenes:\n{scenes}"))))
}

fn scenes(library: Arc<SetlistLibrary>, pace: Pace) -> Scenes {
    Scenes::new(Compiler::new(&GPU, library, Size::new(8, 8), OUTPUT_FORMAT, pace))
}

fn id(scene: usize) -> SceneId {
    SetlistId::FIRST.scene(scene)
}

fn compiled(scenes: &Scenes) -> Vec<usize> {
    scenes.library().scenes().filter(|id| scenes.warmed_up(*id).is_some()).map(|id| id.scene).collect()
}

#[track_caller]
fn eventually(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(120));
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[test]
fn the_cache_evicts_the_least_recently_used_scenes_except_one_in_use() {
    let scenes = scenes(library(LONG, |_| String::new()), Pace::Offline);
    let playing = scenes.load(id(0)).unwrap();
    let loaded: Vec<_> = (0..LONG).map(|scene| Arc::downgrade(&scenes.load(id(scene)).unwrap())).collect();
    let alive: Vec<_> = (0..LONG).filter(|scene| loaded[*scene].strong_count() > 0).collect();
    assert_eq!(alive, [0].into_iter().chain(LONG + 1 - MAX_COMPILED..LONG).collect::<Vec<_>>());
    assert!(Arc::ptr_eq(&playing, &scenes.load(id(0)).unwrap()));
}

#[test]
fn the_worker_compiles_around_the_current_scene_and_reports_a_distant_broken_one() {
    let short = scenes(library(40, |_| String::new()), Pace::Live);
    short.compile_ahead(id(3), Status::default());
    eventually(|| compiled(&short).len() == 40);

    let broken = TempFile::isf("", "void main() { gl_FragColor = nothing; }");
    let chains = |n| if n == 90 { format!("source: [isf: {{ file: {broken} }}]") } else { String::new() };
    let long = scenes(library(LONG, chains), Pace::Live);
    let status = Status::default();
    long.compile_ahead(id(0), status.clone());
    eventually(|| status.report().faults.values().any(|fault| fault.contains("the scene `s90` plays without")));
    assert_eq!(compiled(&long), (0..=24).chain(LONG - 8..LONG).collect::<Vec<_>>());

    // A jump with a cue, and then a scene that only a thumbnail needs.
    long.set_urgent_scenes(vec![id(60), id(100)]);
    eventually(|| (52..=84).chain([100]).all(|scene| compiled(&long).contains(&scene)));
    long.request(id(40));
    eventually(|| long.is_ready(id(40)));
    eventually(|| long.library().drawables().filter(|id| long.is_ready(*id)).count() == MAX_COMPILED);
}

#[test]
fn a_reload_that_changes_every_scene_keeps_only_those_near_the_shows_position() {
    let old = scenes(library(LONG, |_| String::new()), Pace::Live);
    old.set_urgent_scenes(vec![id(0)]);
    let new = old.revised(library(LONG, |_| "source: [solid]".into()));
    for scene in 0..LONG {
        if scene == 110 {
            old.set_urgent_scenes(vec![id(70)]);
        }
        assert!(new.compile(id(scene)).unwrap().faults.is_empty());
    }
    assert_eq!(compiled(&new), (0..=24).chain([70]).collect::<Vec<_>>());
}
