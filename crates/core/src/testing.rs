//! The runner of every crate's property tests.
//!
//! The seed is fixed and the cases are few, unless `PROPTEST_RNG_SEED` and `PROPTEST_CASES` say otherwise, as in
//! `scripts/fuzz`.

use std::{collections::BTreeMap, path::Path};

use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::{RngSeed, TestRunner},
};

use crate::files::{Files, Listing};

/// Text that tends to break parsers.
#[rustfmt::skip]
const FRAGMENTS: [&str; 40] = [
    "", "0", "-1", "1e308", "-1e-320", "99999999999999999999", ".nan", "NaN", ".inf", "0,5", "null", "true", "[", "]",
    "{", "}", "[]", "{}", ",", ":", "- ", "#", "\"", "'", "\\", "\n", "\r", "\t",
    "\0", "é", "\u{feff}", "\u{2028}", "&a ", "*a", "<<: ", "/*", "*/", "(", ")", ";",
];

/// Runs `test` on `cases` values of `strategy`. If it panics for one, this panics with the shrunk value.
pub fn check<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    run(cases, 1, strategy, test);
}

/// Like [`check`], for a test that works on the disk. It runs a twentieth of `PROPTEST_CASES`.
pub fn check_slow<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    run(cases, 20, strategy, test);
}

fn run<S: Strategy>(cases: u32, cost: u32, strategy: S, test: impl Fn(S::Value)) {
    let mut config = ProptestConfig { failure_persistence: None, max_shrink_iters: 500, ..Default::default() };
    config.cases = config.cases.div_ceil(cost);
    if std::env::var_os("PROPTEST_CASES").is_none() {
        (config.cases, config.rng_seed) = (cases, RngSeed::Fixed(1));
    }
    let passes = |value| {
        test(value);
        Ok(())
    };
    TestRunner::new(config).run(&strategy, passes).unwrap_or_else(|error| panic!("{error}"));
}

/// Copies of `sample`, each with one to three pieces deleted, inserted or replaced. `sample` must not be empty.
pub fn mutants(sample: &[u8]) -> impl Strategy<Value = Vec<u8>> + use<> {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.".contains(byte);
    let words: Vec<Vec<u8>> = sample.chunk_by(|a, b| in_word(a) && in_word(b)).map(Vec::from).collect();
    let fragment = prop_oneof![4 => select(&FRAGMENTS[..]).prop_map(Vec::from), 4 => select(words.clone()), 1 => any::<[u8; 1]>().prop_map(Vec::from)];
    let change = (any::<Index>(), select(&[0, 1, 1, 1, 1, 2, 9][..]), fragment);
    prop::collection::vec(change, 1..4).prop_map(move |changes| {
        let mut words = words.clone();
        for (position, length, fragment) in changes {
            let start = position.index(words.len());
            words.splice(start..(start + length).min(words.len()), [fragment]);
        }
        words.concat()
    })
}

/// Checks that `parse` accepts `sample`, and panics on none of its mutants. `parse` returns whether it accepted the
/// text.
pub fn check_text(cases: u32, sample: &str, parse: impl Fn(&str) -> bool) {
    assert!(parse(sample));
    let texts = mutants(sample.as_bytes()).prop_map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    check(cases, texts, |text| _ = parse(&text));
}

/// Files that hold the listings of the folders in which these `paths` would lie, without the disk.
pub fn with_folders(paths: &[&str]) -> Files {
    let mut listings = BTreeMap::<&str, Listing>::new();
    for path in paths {
        let mut parts = path.match_indices('/').map(|(slash, _)| (&path[..slash], &path[slash + 1..])).peekable();
        while let Some((folder, rest)) = parts.next() {
            let listing = listings.entry(folder).or_default();
            let names = if parts.peek().is_some() { &mut listing.folders } else { &mut listing.files };
            let name = rest.split('/').next().unwrap_or_default().to_owned();
            names.extend(Some(name).filter(|name| !names.contains(name)));
        }
    }
    let mut files = Files::default();
    for (folder, listing) in listings {
        files.put(Path::new(folder).join("*"), serde_json::to_vec(&listing).unwrap_or_default().into());
    }
    files
}
