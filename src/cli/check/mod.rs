//! `check`: a line for each file and device, or what is wrong with it.

mod devices;
mod files;
mod speed;

use std::{fmt::Display, io::Write, path::PathBuf, sync::Arc};

use anyhow::{Result, ensure};
use files::{Checker, Kind};
use rayon::prelude::*;

use super::args::CheckArgs;
use afterimage_core::{config::Config, setlist::Setlist, size::Size};
use afterimage_io::storage::learned_mappings;

/// Files that are checked side by side before their lines are printed.
const BATCH: usize = 32;

/// Prints the lines, and counts them.
#[derive(Default)]
struct Tally {
    all: usize,
    wrong: usize,
}

impl Tally {
    fn add(&mut self, outcome: Result<impl Display>) -> Result<()> {
        (self.all, self.wrong) = (self.all + 1, self.wrong + usize::from(outcome.is_err()));
        Ok(match outcome {
            Ok(what) => writeln!(std::io::stdout(), "ok {what}"),
            Err(error) => writeln!(std::io::stdout(), "{error:#}"),
        }?)
    }
}

pub fn show(args: &CheckArgs) -> Result<()> {
    let files: Vec<_> =
        args.files.iter().flat_map(|path| files::within(path)).map(|path| (Kind::of(&path), path)).collect();
    let of_kind = |wanted: Kind| files.iter().filter(move |(kind, _)| *kind == wanted).map(|(_, path)| path);
    let named = args.venue.config.as_ref();
    // A mistake in any other config is reported when that file is checked.
    let config = match Config::open(named.or(of_kind(Kind::Config).next()).map(PathBuf::as_path)) {
        Err(error) if named.is_some() || args.devices || args.speed => return Err(error),
        opened => opened.unwrap_or_default(),
    };
    let checker = Checker::new(&config, of_kind(Kind::Setlist).cloned().collect());
    let (mut tally, mut setlists) = (Tally::default(), Vec::<Arc<Setlist>>::new());
    for batch in files.chunks(BATCH) {
        let outcomes: Vec<_> = batch.par_iter().map(|(kind, path)| checker.file(*kind, path)).collect();
        for ((_, path), outcome) in batch.iter().zip(outcomes) {
            for setlist in outcome.iter().flatten() {
                setlists
                    .extend(setlists.iter().all(|known| !known.is_at(setlist.file.as_ref())).then(|| setlist.clone()));
            }
            tally.add(outcome.map(|_| path.display()))?;
        }
    }
    if of_kind(Kind::Config).next().is_none() {
        let all: Vec<_> = setlists.iter().map(Arc::as_ref).collect();
        config.idle_mappings(&all)?.iter().for_each(|idle| log::warn!("{idle}"));
    }
    warn_of_learned(args, &setlists);
    if args.devices {
        devices::compare(&config, &setlists).into_iter().try_for_each(|outcome| tally.add(outcome))?;
    }
    if args.speed {
        let canvas = args.size.or(config.size).unwrap_or(Size::FULL_HD);
        setlists.iter().try_for_each(|setlist| tally.add(speed::weigh(checker.gpu()?, setlist, &config, canvas)))?;
    }
    ensure!(tally.wrong == 0, "{} of {} checks failed", tally.wrong, tally.all);
    Ok(())
}

/// They are shared by all of a user's shows, so one that is idle here is no mistake.
fn warn_of_learned(args: &CheckArgs, setlists: &[Arc<Setlist>]) {
    if setlists.is_empty() {
        return;
    }
    for mapping in
        learned_mappings::read(&args.state.folder()).inspect_err(|error| log::warn!("{error:#}")).unwrap_or_default()
    {
        if setlists.iter().all(|setlist| mapping.check(setlist).is_err()) {
            log::warn!("the learned mapping {mapping} is idle; `afterimage mappings --forget` removes it");
        }
    }
}
