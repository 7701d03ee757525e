//! The README and the pages in docs: their examples load, and their links resolve, and they cover every command.

use std::path::{Path, PathBuf};

use crate::{
    harness::{PROGRAM, Sandbox},
    install::schema_errors,
    user_files::code_blocks,
};

fn pages() -> Vec<(PathBuf, String)> {
    let docs = std::fs::read_dir("docs").unwrap().flatten().map(|entry| entry.path());
    let pages = docs.filter(|path| path.extension().is_some_and(|end| end == "md")).chain(["README.md".into()]);
    pages.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn every_example_loads_and_fits_its_schema() {
    let sandbox = Sandbox::new();
    sandbox.run_ok(PROGRAM, "init made");
    sandbox.run_ok("cp", &format!("-r {}/shaders .", env!("CARGO_MANIFEST_DIR")));
    sandbox.run_ok("cp", "-r shaders/presets milkdrop");
    sandbox.write("rings.wgsl", code_blocks(include_str!("../../docs/writing-effects.md"), "wgsl")[1]);
    sandbox.write("clips/dancer.mov", "");
    sandbox.ffmpeg("-f lavfi -i testsrc2=s=32x18:d=0.2 clips/dancer.mov");
    sandbox.ffmpeg("-f lavfi -i testsrc2=s=32x18 -frames:v 1 logo.png");
    let mut count = 0;
    for (path, page) in pages() {
        for example in code_blocks(&page, "yaml") {
            let kind = if example.lines().any(|line| line.starts_with("scenes:")) { "setlist" } else { "config" };
            let name = format!("{}-{count}-{kind}.yaml", path.file_stem().unwrap().display());
            sandbox.write(&name, example);
            assert_eq!(sandbox.expect_exit(0, &format!("check {name}")), format!("ok {name}\n"));
            assert_eq!(schema_errors(&sandbox, &format!("made/schemas/{kind}.json"), example), "", "{name}");
            count += 1;
        }
    }
    assert!(count > 12, "{count}");
}

#[test]
fn every_link_points_to_an_existing_file_and_heading() {
    let anchor = |heading: &str| {
        let kept = |letter: char| letter.is_alphanumeric() || " -_".contains(letter);
        heading.trim_start_matches(['#', ' ']).to_lowercase().replace(|letter| !kept(letter), "").replace(' ', "-")
    };
    let mut dead = Vec::new();
    for (path, page) in pages() {
        let prose: String = page.split("```").step_by(2).collect();
        for link in prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0)) {
            let (file, fragment) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.parent().unwrap_or(Path::new("")).join(file) };
            let has_heading = |text: String| text.lines().any(|line| line.starts_with('#') && anchor(line) == fragment);
            let exists =
                target.exists() && (fragment.is_empty() || std::fs::read_to_string(target).is_ok_and(has_heading));
            dead.extend((!exists && !link.contains("://")).then(|| format!("{}: {link}", path.display())));
        }
    }
    assert_eq!(dead, [""; 0]);
}

#[test]
fn every_command_flag_and_effect_is_described() {
    let (sandbox, playing_page) = (Sandbox::new(), include_str!("../../docs/playing.md"));
    let help = sandbox.run_ok(PROGRAM, "--help");
    let commands = help.split_once("Commands:\n").unwrap().1.lines().map_while(|line| line.split_whitespace().next());
    for command in commands.filter(|command| *command != "help") {
        let help = sandbox.run_ok(PROGRAM, &format!("{command} --help"));
        let flags = help.split_whitespace().filter(|word| word.starts_with("--") && *word != "--help");
        for word in flags.map(|flag| flag.split(['[', ',', '`']).next().unwrap()).chain([command]) {
            assert!(playing_page.contains(word), "{command}: {word}");
        }
    }
    let effects: Vec<serde_json::Value> = serde_json::from_str(&sandbox.run_ok(PROGRAM, "effects --json")).unwrap();
    for effect in &effects {
        let [name, description] = ["name", "description"].map(|key| effect[key].as_str().unwrap());
        assert!(include_str!("../../docs/effects.md").contains(description), "{name}: run scripts/gallery");
    }
    assert!(include_str!("../../README.md").contains(&format!("[{} effects]", effects.len())));
}
