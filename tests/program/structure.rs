//! Rules about the source tree that Cargo cannot enforce.

use std::process::Command;

/// Each package with its source folder.
const PACKAGES: [(&str, &str); 4] = [
    ("afterimage", "src"),
    ("afterimage-core", "crates/core/src"),
    ("afterimage-gpu", "crates/gpu/src"),
    ("afterimage-io", "crates/io/src"),
];

/// The path and code of each file under `folder`, without comments and tests.
pub fn sources(folder: &str) -> Vec<(String, String)> {
    let files = walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let paths = files.map(|entry| entry.path().display().to_string()).filter(|path| path.ends_with(".rs"));
    let source = |path: String| {
        let text = std::fs::read_to_string(&path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        (path, code.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n"))
    };
    paths.filter(|path| !path.contains("tests") && !path.ends_with("properties.rs")).map(source).collect()
}

fn cargo(args: &str) -> String {
    let output = Command::new(env!("CARGO")).args(args.split(' ')).output().unwrap();
    assert!(output.status.success(), "{}", crate::harness::output_text(&output));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn platform_specific_code_stays_in_one_module() {
    let names_a_system = |line: &str| ["unix", "windows", "target_"].iter().any(|word| line.contains(word));
    for (path, code) in PACKAGES.iter().flat_map(|(_, folder)| sources(folder)) {
        let line = code.lines().find(|line| line.contains("::os::") || line.contains("cfg") && names_a_system(line));
        assert!(line.is_none() || path.starts_with("crates/io/src/platform"), "{path} has {line:?}");
    }
}

#[test]
fn the_library_promises_only_its_main() {
    let public: Vec<_> = include_str!("../../src/lib.rs").lines().filter(|line| line.starts_with("pub ")).collect();
    assert_eq!(public, ["pub use cli::main;"]);
}

#[test]
fn every_dependency_is_used() {
    for (package, folder) in PACKAGES {
        let code: String = sources(folder).into_iter().map(|(_, code)| code).collect();
        let tree =
            cargo(&format!("tree --locked -p {package} --edges normal --depth 1 --prefix none --format {{lib}}"));
        for name in tree.lines().skip(1).map(|line| line.replace("yaml_serde", "serde_yaml")) {
            assert!(code.contains(&format!("{name}::")), "{package} does not use {name}");
        }
    }
}

#[test]
fn every_dependency_may_be_shipped() {
    let allowed = [
        "MIT",
        "Apache-2.0",
        "BSD-2-Clause",
        "BSD-3-Clause",
        "ISC",
        "Zlib",
        "CC0-1.0",
        "Unlicense",
        "Unicode-3.0",
        "MPL-2.0",
        "OFL-1.1",
        "Ubuntu-font-1.0",
    ];
    for line in cargo("tree --locked --edges normal --prefix none --format {l};{p}").lines() {
        let (licence, _) = line.split_once(';').unwrap();
        let has_one = |choices: &str| choices.split([' ', '/', '(', ')']).any(|choice| allowed.contains(&choice));
        assert!(licence.split(" AND ").all(has_one), "{line}");
    }
    let bundled = include_str!("../../web/vendor/LICENSES.txt").lines().filter(|line| line.starts_with("======== "));
    let bundled: Vec<_> = bundled.collect();
    assert!(!bundled.is_empty() && bundled.iter().all(|line| line.ends_with(" (MIT)")), "{bundled:?}");
}
