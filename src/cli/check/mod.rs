//! `check`: prints `ok` or an error for each file and device.

mod devices;
mod files;
mod speed;

use std::{fmt::Display, io::Write, path::PathBuf, sync::Arc};

use anyhow::{Result, ensure};
use files::{Checker, FileKind};
use rayon::prelude::*;

use crate::args::CheckArgs;
use afterimage_core::{config::Config, setlist::Setlist, size::Size};
use afterimage_io::storage::learned_mappings;

/// How many files are checked in parallel before their lines are printed.
const BATCH_SIZE: usize = 32;

/// Prints each result, and counts the failures.
#[derive(Default)]
struct Tally {
    all: usize,
    failed: usize,
}

impl Tally {
    fn add(&mut self, outcome: Result<impl Display>) -> Result<()> {
        self.all += 1;
        self.failed += usize::from(outcome.is_err());
        let line = outcome.map_or_else(|error| format!("{error:#}"), |what| format!("ok {what}"));
        Ok(writeln!(std::io::stdout(), "{line}")?)
    }
}

pub fn run(args: &CheckArgs) -> Result<()> {
    let files: Vec<_> =
        args.files.iter().flat_map(|path| files::expand_folder(path)).map(|path| (FileKind::of(&path), path)).collect();
    let of_kind = |wanted: FileKind| files.iter().filter(move |(kind, _)| *kind == wanted).map(|(_, path)| path);
    let named = args.config_args.config.as_ref();
    // An error in a config that nothing else depends on is reported when that file is checked.
    let config = match Config::open(named.or(of_kind(FileKind::Config).next()).map(PathBuf::as_path)) {
        Err(error) if named.is_some() || args.devices || args.speed => return Err(error),
        opened => opened.unwrap_or_default(),
    };
    let folders = args.files.iter().filter(|path| path.is_dir()).cloned().collect();
    let checker = Checker::new(&config, of_kind(FileKind::Setlist).cloned().collect(), folders);
    let (mut tally, mut setlists) = (Tally::default(), Vec::<Arc<Setlist>>::new());
    for batch in files.chunks(BATCH_SIZE) {
        let outcomes: Vec<_> = batch.par_iter().map(|(kind, path)| checker.check_file(*kind, path)).collect();
        for ((_, path), outcome) in batch.iter().zip(outcomes) {
            for setlist in outcome.iter().flatten() {
                if !setlists.iter().any(|known| known.is_at(setlist.file.as_ref())) {
                    setlists.push(setlist.clone());
                }
            }
            tally.add(outcome.map(|_| path.display()))?;
        }
    }
    if of_kind(FileKind::Config).next().is_none() {
        let all: Vec<_> = setlists.iter().map(Arc::as_ref).collect();
        files::idle_entries(&config, &all)?.iter().for_each(|idle| log::warn!("{idle}"));
    }
    if !setlists.is_empty() {
        warn_of_idle_learned_mappings(args, &setlists, &config.bus);
    }
    if args.devices {
        afterimage_io::video::pipewire::keep_screen_choice_in(args.state.folder());
        devices::check(&config, &setlists).into_iter().try_for_each(|outcome| tally.add(outcome))?;
    }
    if args.speed {
        let canvas = args.size.or(config.size).unwrap_or(Size::FULL_HD);
        setlists.iter().try_for_each(|setlist| tally.add(speed::check(checker.gpu()?, setlist, &config, canvas)))?;
    }
    ensure!(tally.failed == 0, "{} of {} checks failed", tally.failed, tally.all);
    Ok(())
}

/// Learned mappings are shared by all of a user's shows, so one that reaches nothing here is only a warning.
fn warn_of_idle_learned_mappings(args: &CheckArgs, setlists: &[Arc<Setlist>], bus: &Setlist) {
    let learned = learned_mappings::read(&args.state.folder()).inspect_err(|error| log::warn!("{error:#}"));
    for mapping in learned.unwrap_or_default() {
        if setlists.iter().all(|setlist| mapping.check(setlist, bus).is_err()) {
            log::warn!("the learned mapping {mapping} is idle; `afterimage mappings --forget` removes it");
        }
    }
}
