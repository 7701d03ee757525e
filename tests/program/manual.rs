//! The README and the pages in docs: their examples load, and their links lead somewhere.

use std::path::{Path, PathBuf};

use crate::{
    harness::{PROGRAM, Studio},
    install::objections,
    user_files::blocks,
};

fn pages() -> Vec<(PathBuf, String)> {
    let docs = std::fs::read_dir("docs").unwrap().flatten().map(|entry| entry.path());
    let pages = docs.filter(|path| path.extension().is_some_and(|end| end == "md")).chain(["README.md".into()]);
    pages.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn every_example_loads_and_fits_its_schema() {
    let studio = Studio::new();
    studio.succeed(PROGRAM, "init made");
    studio.succeed("cp", &format!("-r {}/shaders .", env!("CARGO_MANIFEST_DIR")));
    studio.write("rings.wgsl", blocks(include_str!("../../docs/writing-effects.md"), "wgsl")[1]);
    studio.write("clips/dancer.mov", "");
    studio.ffmpeg("-f lavfi -i testsrc2=s=32x18:d=0.2 clips/dancer.mov");
    studio.ffmpeg("-f lavfi -i testsrc2=s=32x18 -frames:v 1 logo.png");
    let mut count = 0;
    for (path, page) in pages() {
        for example in blocks(&page, "yaml") {
            let kind = if example.lines().any(|line| line.starts_with("scenes:")) { "setlist" } else { "config" };
            let name = format!("{}-{count}-{kind}.yaml", path.file_stem().unwrap().display());
            studio.write(&name, example);
            assert_eq!(studio.fail(0, &format!("check {name}")), format!("ok {name}\n"));
            assert_eq!(objections(&studio, &format!("made/schemas/{kind}.json"), example), "", "{name}");
            count += 1;
        }
    }
    assert!(count > 12, "{count}");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let kept = |letter: char| letter.is_alphanumeric() || " -_".contains(letter);
        heading.trim_start_matches(['#', ' ']).to_lowercase().replace(|letter| !kept(letter), "").replace(' ', "-")
    };
    let mut dead = Vec::new();
    for (path, page) in pages() {
        let prose: String = page.split("```").step_by(2).collect();
        for link in prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0)) {
            let (file, part) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.parent().unwrap_or(Path::new("")).join(file) };
            let has_part = |text: String| text.lines().any(|line| line.starts_with('#') && anchor(line) == part);
            let leads = target.exists() && (part.is_empty() || std::fs::read_to_string(target).is_ok_and(has_part));
            dead.extend((!leads && !link.contains("://")).then(|| format!("{}: {link}", path.display())));
        }
    }
    assert_eq!(dead, [""; 0]);
}

#[test]
fn every_command_flag_and_effect_is_described() {
    let (studio, playing) = (Studio::new(), include_str!("../../docs/playing.md"));
    let help = studio.succeed(PROGRAM, "--help");
    let commands = help.split_once("Commands:\n").unwrap().1.lines().map_while(|line| line.split_whitespace().next());
    for command in commands.filter(|command| *command != "help") {
        let help = studio.succeed(PROGRAM, &format!("{command} --help"));
        let flags = help.split_whitespace().filter(|word| word.starts_with("--") && *word != "--help");
        for word in flags.map(|flag| flag.split(['[', ',', '`']).next().unwrap()).chain([command]) {
            assert!(playing.contains(word), "{command}: {word}");
        }
    }
    let effects: Vec<serde_json::Value> = serde_json::from_str(&studio.succeed(PROGRAM, "effects --json")).unwrap();
    for effect in &effects {
        let [name, description] = ["name", "description"].map(|key| effect[key].as_str().unwrap());
        assert!(include_str!("../../docs/effects.md").contains(description), "{name}: run scripts/gallery");
    }
    assert!(include_str!("../../README.md").contains(&format!("[{} effects]", effects.len())));
}
