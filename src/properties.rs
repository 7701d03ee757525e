//! No input makes a parser panic. Each gets a sound sample with pieces cut out, repeated and swapped for others.
//!
//! The seed is fixed and the cases are few, unless `PROPTEST_RNG_SEED` and `PROPTEST_CASES` say otherwise, as in
//! `scripts/fuzz`.

use std::path::Path;

use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::{RngSeed, TestRunner},
};

use crate::{
    config::Config,
    effect::{Effect, isf},
    engine::{Engine, Memory, rehearsal},
    fuse, glsl,
    io::{events, osc, state::State, video},
    setlist::{Edit, Profile, Repertoire, Setlist},
    size::Size,
};

const PIECES: [&str; 40] = [
    "",
    "0",
    "-1",
    "1e308",
    "-1e-320",
    "99999999999999999999",
    ".nan",
    "NaN",
    ".inf",
    "0,5",
    "null",
    "true",
    "[",
    "]",
    "{",
    "}",
    "[]",
    "{}",
    ",",
    ":",
    "- ",
    "#",
    "\"",
    "'",
    "\\",
    "\n",
    "\r",
    "\t",
    "\0",
    "é",
    "\u{feff}",
    "\u{2028}",
    "&a ",
    "*a",
    "<<: ",
    "/*",
    "*/",
    "(",
    ")",
    ";",
];

pub fn check<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    run(cases, 1, strategy, test);
}

/// The same for a test that works on the disk, of which a long run has a twentieth of the cases.
pub fn check_slow<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    run(cases, 20, strategy, test);
}

fn run<S: Strategy>(cases: u32, slowness: u32, strategy: S, test: impl Fn(S::Value)) {
    let mut config = ProptestConfig { failure_persistence: None, max_shrink_iters: 500, ..Default::default() };
    config.cases = config.cases.div_ceil(slowness);
    if std::env::var_os("PROPTEST_CASES").is_none() {
        (config.cases, config.rng_seed) = (cases, RngSeed::Fixed(1));
    }
    let passes = |value| {
        test(value);
        Ok(())
    };
    TestRunner::new(config).run(&strategy, passes).unwrap_or_else(|error| panic!("{error}"));
}

fn mutants(sample: &[u8]) -> impl Strategy<Value = Vec<u8>> + use<> {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.".contains(byte);
    let words: Vec<Vec<u8>> = sample.chunk_by(|a, b| in_word(a) && in_word(b)).map(Vec::from).collect();
    let piece = prop_oneof![4 => select(&PIECES[..]).prop_map(Vec::from), 4 => select(words.clone()), 1 => any::<[u8; 1]>().prop_map(Vec::from)];
    prop::collection::vec((any::<Index>(), select(&[0, 1, 1, 1, 1, 2, 9][..]), piece), 1..4).prop_map(move |changes| {
        let mut words = words.clone();
        for (place, length, piece) in changes {
            let start = place.index(words.len());
            words.splice(start..(start + length).min(words.len()), [piece]);
        }
        words.concat()
    })
}

/// `parse` says whether it took the text, as it must take the sample.
pub fn check_text(cases: u32, sample: &str, parse: impl Fn(&str) -> bool) {
    assert!(parse(sample));
    check(cases, mutants(sample.as_bytes()).prop_map(|bytes| String::from_utf8_lossy(&bytes).into_owned()), |text| {
        _ = parse(&text)
    });
}

#[test]
fn setlists_load_play_and_take_edits_or_are_refused() {
    let edit: Edit =
        serde_json::from_str(r#"{"scene": "duet", "do": "move", "stage": "zoom", "chain": "post"}"#).unwrap();
    check_text(150, include_str!("../tests/formats/setlist-1.yaml"), |text| {
        let Ok(setlist) = Setlist::parse("test.yaml", text, Path::new(""), &[]) else { return false };
        setlist.scenes.iter().for_each(|scene| drop(fuse::fuse(scene, &[], |_| true)));
        let is_edited = edit.clone().apply(&setlist, &[]).is_ok();
        Engine::new(Repertoire::of_one(setlist).into(), 0, Default::default(), Size::HD)
            .tick(&Default::default(), |_| true);
        is_edited
    });
}

#[test]
fn configs_and_profiles() {
    // A mutant of a host's name would be looked up on the network.
    let sample = include_str!("../tests/formats/config-1.yaml");
    let sample: String = sample.split_inclusive('\n').filter(|line| !line.contains("127.0.0.1")).collect();
    check_text(300, &sample, |text| Config::parse(Path::new("config.yaml"), text).is_ok());
    check_text(300, include_str!("../tests/formats/learned-1.yaml"), |text| {
        Profile::parse("learned.yaml", text).is_ok()
    });
}

#[test]
fn effect_headers_formulas_and_code() {
    check_text(300, include_str!("../tests/formats/effect-1.wgsl"), |text| {
        let Ok(effect) = Effect::parse("dot", "dot.wgsl", text) else { return false };
        let mut setlist =
            Setlist::parse("test.yaml", "scenes: [{ name: a, source: [dot] }]", Path::new(""), &[]).unwrap();
        let stage = &mut setlist.scenes[0].stages[0];
        (stage.values, stage.assets) = effect.params.iter().map(|param| (param.default.clone(), None)).unzip();
        (stage.effect, stage.from_file) = (effect.into(), true);
        let repertoire = Repertoire::of_one(setlist);
        rehearsal(&repertoire, Default::default(), Size::HD);
        fuse::check(repertoire.scene(Default::default())).is_ok()
    });
}

#[test]
fn isf_headers_and_code() {
    check_text(300, include_str!("../shaders/isf/Undertow.fs"), |text| {
        let shader =
            isf::Shader::parse(glsl::Source { path: "Mine.fs".into(), text: text.into() }, &mut Default::default());
        let Ok(effect) = shader.and_then(|shader| shader.effect(Default::default())) else { return false };
        effect.isf.iter().for_each(|isf| glsl::mend_only(&isf.job));
        true
    });
}

#[test]
fn journals_and_state_files() {
    for line in include_str!("../tests/formats/journal-1.jsonl").lines() {
        check_text(40, line, |text| match serde_json::from_str(text).map(events::parse_line) {
            Ok(Ok(Some(events::Event { what: events::What::Note(events::Note::Sound(heard)), .. }))) => {
                heard.sound().is_ok()
            }
            parsed => parsed.is_ok_and(|event| event.is_ok()),
        });
    }
    let setlist =
        Setlist::parse("setlist-1.yaml", include_str!("../tests/formats/setlist-1.yaml"), Path::new(""), &[]).unwrap();
    let repertoire = std::sync::Arc::new(Repertoire::of_one(setlist));
    for sample in [include_str!("../tests/formats/state-1.json"), include_str!("../tests/formats/state-2.json")] {
        check_text(300, sample, |text| {
            let Ok(State { master, setlists, .. }) = State::parse(text) else { return false };
            let mut engine = Engine::new(repertoire.clone(), 0, Default::default(), Size::HD);
            engine.resume(&Memory { master, setlists: setlists.into_iter().map(|setlist| setlist.set).collect() });
            engine.tick(&Default::default(), |_| true).advances
        });
    }
}

#[test]
fn comments_and_quotes_in_any_layout_survive_an_edit() {
    let sample = "scenes:
  - name: a  # first
    loop: [ # one
      zoom, \"hue\", # two
      # three
      'swirl': { edge: !!str \"wrap\" } ]
    post:
      # four
      - text: { text: \"a \\\" # b\" }  # five
      - bloom
";
    let steps =
        ["do: remove, stage: hue", "do: move, stage: text, chain: loop", "do: add, effect: invert, chain: post"];
    check_text(400, sample, |text| {
        let Ok(setlist) = Setlist::parse("test.yaml", text, Path::new(""), &[]) else { return false };
        steps.iter().all(|step| {
            let mut edit: Edit = serde_yaml::from_str(&format!("{{ scene: a, {step} }}")).unwrap();
            let Ok(edited) = edit.apply(&setlist, &[]) else { return false };
            let is_comment = |words: &&&str| {
                text.contains(**words)
                    && Setlist::parse("", &text.replace(**words, " #\"{["), Path::new(""), &[]).is_ok()
            };
            let mut comments =
                [" # first", " # one", " # two", " # three", " # four", " # five"].iter().filter(is_comment);
            assert!(comments.all(|comment| edited.contains(comment.trim())), "{text}\nbecomes\n{edited}");
            true
        })
    });
}

#[test]
fn osc_packets_and_ffmpegs_log() {
    let packet = b"#bundle\0\0\0\0\0\0\0\0\x01\0\0\0\x1c/a/b\0\0\0\0,s[fi]T\0hi\0\0\x3f\0\0\0\0\0\0\x07";
    assert_eq!(osc::decode(packet, &mut |why| panic!("{why}")).len(), 1);
    check(3000, mutants(packet), |packet| drop(osc::decode(&packet, &mut drop)));
    let line = "n:   1 pts:  40000 pts_time:0.04 fmt:yuva444p10le sar:4/3 s:33x17 i:P color_range:tv color_space:bt709";
    check_text(1000, line, |text| {
        video::note(text).1.map(|layout| (layout.bytes(), layout.shown(), layout.conversion())).is_some()
    });
}
