//! Makes the show of a journal again, from the files that it holds.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Error, Result, bail, ensure};

use crate::show::{Show, checked};
use afterimage_core::{
    config::Config,
    files::{Files, read_text},
    setlist::{Profile, Setlist, SetlistLibrary},
    size::Size,
    status::Status,
};
use afterimage_io::journal::{Events, Holds, Load, Note, Start, What};

pub struct Replay {
    start: Box<Start>,
    /// Whether the command switches the flash guard off.
    is_unguarded: bool,
    /// Each under the path that the show knew it by.
    files: Vec<(PathBuf, Arc<[u8]>)>,
    /// The setlist that the command names.
    named: Option<PathBuf>,
    /// That one, if it is not the journal's.
    other: Option<Arc<Setlist>>,
}

impl Replay {
    /// Reads a journal as far as its first show.
    pub fn begin(events: &mut Events, named: Option<&Path>, is_unguarded: bool) -> Result<(Self, Show)> {
        let mut notes = std::iter::from_fn(|| events.due(0.0).transpose())
            .map(|event| event.map(|(place, event)| (place, event.what)));
        let Some((_, What::Note(Note::Start(start)))) = notes.next().transpose()? else {
            bail!("a journal begins with its `start`")
        };
        let mut replay = Self { start, is_unguarded, files: Vec::new(), named: named.map(Into::into), other: None };
        for note in notes {
            match note? {
                (place, What::Note(Note::File { path, holds })) => replay.keep(path, holds).context(place)?,
                (place, What::Note(Note::Load(load))) => {
                    return replay.load(&load, None).map(|show| (replay, show)).context(place);
                }
                _ => break,
            }
        }
        bail!("the journal ends before its show begins")
    }

    /// Whether the journal's own setlist plays.
    pub fn is_exact(&self) -> bool {
        self.other.is_none()
    }

    pub fn size(&self) -> Option<Size> {
        self.start.size.parse().ok()
    }

    pub fn keep(&mut self, path: PathBuf, holds: Holds) -> Result<()> {
        self.files.retain(|(known, _)| *known != path);
        self.files.push((path, holds.bytes()?.into()));
        Ok(())
    }

    /// `before` is the show so far.
    pub fn load(&mut self, load: &Load, before: Option<&Show>) -> Result<Show> {
        let (first, _) = load.setlists.first().context("it names no setlist")?;
        // A setlist that has moved takes its folder with it.
        let moved = self.named.as_deref().filter(|named| named.file_name() == Path::new(first).file_name());
        let place =
            |path: &Path| {
                let beside =
                    || {
                        Some(moved.filter(|named| named.is_file())?.parent()?.join(
                            path.strip_prefix(Path::new(first).parent()?).ok().filter(|rest| rest.is_relative())?,
                        ))
                    };
                beside().unwrap_or_else(|| self.start.folder.join(path))
            };
        let mut files = Files::default();
        self.files.iter().for_each(|(path, bytes)| files.put(place(path), bytes.clone()));

        let config =
            load.config.as_deref().map(place).map(|path| Config::parse_with(&path, &files.text(&path)?, files.clone()));
        let mut config = config.transpose()?.unwrap_or_default();
        config.size = Some(self.start.size.parse().map_err(Error::msg)?);
        config.flash_guard = load.flash_guard && !self.is_unguarded;
        let mut setlists = Vec::new();
        for (file, is_embedded) in &load.setlists {
            let (path, mut files) = (place(Path::new(file)), files.clone());
            let text = files.text(&path)?;
            if before.is_none() && !is_embedded && read_text(&path).is_ok_and(|now| now != text) {
                log::info!("{} has changed since; it plays as the journal has it", path.display());
            }
            let setlist = Setlist::parse_at(&path.display().to_string(), &text, &config.shaders, &mut files)?;
            // `/setlist/go` may call it by its file, which is also its name if it has none.
            let name = if setlist.name == setlist.file { file.clone() } else { setlist.name };
            setlists.push(Arc::new(Setlist { name, ..setlist }));
        }
        if let Some(named) = self.named.as_deref().filter(|_| moved.is_none() && self.other.is_none()) {
            log::info!("The journal is of {first}; its commands and sound now play {}", named.display());
            self.other = Some(Arc::new(checked(Setlist::open(named, &config.shaders)?)?));
        }
        let tick_rate = before.map_or(setlists[0].tick_rate, |before| before.library.tick_rate);
        setlists[0] = self.other.clone().unwrap_or(setlists[0].clone());

        let (count, numbered) = (before.map_or(0, |before| before.library.setlists.len()), load.numbered.clone());
        let is_whole =
            numbered.iter().flatten().max().is_some_and(|last| *last < setlists.len()) && setlists.len() >= count;
        ensure!(is_whole, "its list of setlists is damaged");
        let scene = self.start.scene.min(setlists[0].scenes.len() - 1);
        let mut show = Show::new(SetlistLibrary { setlists, numbered, tick_rate }, config, scene, Status::default())?;
        show.mappings.learned = Profile::parse("the learned mappings", &self.start.learned)?.mappings;
        let name = |(file, _): &(String, bool)| Path::new(file).file_name().unwrap_or_default().display().to_string();
        let migrated =
            self.start.memory.as_ref().map(|old| old.migrated(&load.setlists.iter().map(name).collect::<Vec<_>>()));
        show.memory = self.start.resumed.clone().or(migrated);
        show.is_saved = load.saved;
        Ok(show)
    }
}
