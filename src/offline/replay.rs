//! Rebuilds each version of a journal's show from the files that the journal holds.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Error, Result, bail, ensure};

use crate::{
    args::ShowArgs,
    show::{Show, checked},
};
use afterimage_core::{
    config::Config,
    files::{Files, read_text},
    setlist::{Profile, Setlist, SetlistLibrary},
    size::Size,
    status::Status,
};
use afterimage_io::journal::{EMBEDDED_PREFIX, EventKind, EventReader, FileContents, Load, Note, Start};

/// A journal that has no copy of an embedded setlist which its show included was written with these versions.
const EARLIER_SETLISTS: [(&str, &str); 2] =
    [("club", include_str!("earlier_setlists/club.yaml")), ("techno", include_str!("earlier_setlists/techno.yaml"))];

pub struct Replay {
    start: Box<Start>,
    args: ShowArgs,
    /// The journal's files so far, each under the path that the show knew it by.
    files: Vec<(PathBuf, Arc<[u8]>)>,
    /// The setlist on the command line, if it has another file name than the journal's and so plays in its place.
    substitute: Option<Arc<Setlist>>,
}

impl Replay {
    /// Reads a journal up to its first `load`, and returns the show that starts there.
    pub fn begin(events: &mut EventReader, args: ShowArgs) -> Result<(Self, Show)> {
        let mut notes = std::iter::from_fn(|| events.next_due(0.0).transpose())
            .map(|event| event.map(|(location, event)| (location, event.kind)));
        let Some((_, EventKind::Note(Note::Start(start)))) = notes.next().transpose()? else {
            bail!("a journal begins with its `start`")
        };
        let mut replay = Self { start, args, files: Vec::new(), substitute: None };
        for note in notes {
            match note? {
                (location, EventKind::Note(Note::File { path, contents })) => {
                    replay.add_file(path, contents).context(location)?
                }
                (location, EventKind::Note(Note::Load(load))) => {
                    return replay.load(&load, None).map(|show| (replay, show)).context(location);
                }
                _ => break,
            }
        }
        bail!("the journal ends before its show begins")
    }

    /// Whether the journal's own setlist plays.
    pub fn is_exact(&self) -> bool {
        self.substitute.is_none()
    }

    /// Whether the show made up for the ticks that it dropped.
    pub fn takes_long_steps(&self) -> bool {
        self.start.long_steps
    }

    /// The canvas of the journal's show.
    pub fn size(&self) -> Option<Size> {
        self.start.size.parse().ok()
    }

    pub fn add_file(&mut self, path: PathBuf, contents: FileContents) -> Result<()> {
        self.files.retain(|(known, _)| *known != path);
        self.files.push((path, contents.decode()?.into()));
        Ok(())
    }

    /// `before` is the version that plays, and `None` at the start.
    pub fn load(&mut self, load: &Load, before: Option<&Show>) -> Result<Show> {
        let (first, _) = load.setlists.first().context("it names no setlist")?;
        // If the command line names the journal's setlist in another folder, the files beside it have moved there too.
        let moved = self.args.setlist.as_deref().filter(|named| named.file_name() == Path::new(first).file_name());
        let new_folder = moved.filter(|named| named.is_file()).and_then(Path::parent);
        let in_new_folder = |path: &Path| {
            let relative = path.strip_prefix(Path::new(first).parent()?).ok().filter(|rest| rest.is_relative())?;
            Some(new_folder?.join(relative))
        };
        let resolve = |path: &Path| in_new_folder(path).unwrap_or_else(|| self.start.folder.join(path));
        let mut files = Files::default();
        EARLIER_SETLISTS.iter().for_each(|(name, text)| files.put_embedded(name, text));
        for (path, bytes) in &self.files {
            match path.to_str().and_then(|path| path.strip_prefix(EMBEDDED_PREFIX)) {
                Some(name) => files.put_embedded(name, &String::from_utf8_lossy(bytes)),
                None => files.put(resolve(path), bytes.clone()),
            }
        }

        let read_config = |path: PathBuf| Config::parse_with(&path, &files.text(&path)?, files.clone());
        let mut config = load.config.as_deref().map(resolve).map(read_config).transpose()?.unwrap_or_default();
        config.size = Some(self.start.size.parse().map_err(Error::msg)?);
        config.flash_guard = load.flash_guard && !self.args.no_flash_guard;
        let mut setlists = Vec::new();
        for (file, is_embedded) in &load.setlists {
            let (path, mut files) = (resolve(Path::new(file)), files.clone());
            let text = files.text(&path)?;
            if before.is_none() && !is_embedded && read_text(&path).is_ok_and(|now| now != text) {
                log::info!("{} has changed since; it plays as the journal has it", path.display());
            }
            let setlist = Setlist::parse_at(&path.display().to_string(), &text, &config.shaders, &mut files)?;
            // A setlist without a name is named after its file, and `/setlist/go` may use that, so keep the show's
            // spelling.
            let name = if setlist.name == setlist.file { file.clone() } else { setlist.name };
            let first = before.map(Show::setlist).or(setlists.first().map(Arc::as_ref));
            let tick_rate = first.filter(|_| !self.start.own_tick_rates).map_or(setlist.tick_rate, |of| of.tick_rate);
            setlists.push(Arc::new(Setlist { name, tick_rate, ..setlist }));
        }
        if let Some(named) = self.args.setlist.as_deref().filter(|_| moved.is_none() && self.substitute.is_none()) {
            log::info!("The journal is of {first}; its commands and sound now play {}", named.display());
            let substitute = checked(Setlist::open(named, &config.shaders)?)?;
            // The journal counts in its own ticks.
            self.substitute = Some(Arc::new(Setlist { tick_rate: setlists[0].tick_rate, ..substitute }));
        }
        setlists[0] = self.substitute.clone().unwrap_or(setlists[0].clone());

        let (count, numbered) = (before.map_or(0, |before| before.library.setlists.len()), load.numbered.clone());
        let last = numbered.iter().flatten().map(|id| id.0).max();
        let is_valid = last.is_some_and(|last| last < setlists.len()) && setlists.len() >= count;
        ensure!(is_valid, "its list of setlists is damaged");
        let scene = self.start.scene.min(setlists[0].scenes.len() - 1);
        let mut show =
            Show::new(SetlistLibrary { numbered, ..SetlistLibrary::of(setlists) }, config, scene, Status::default())?;
        show.mappings.learned = Profile::parse("the learned mappings", &self.start.learned)?.mappings;
        let name = |(file, _): &(String, bool)| Path::new(file).file_name().unwrap_or_default().display().to_string();
        let names: Vec<_> = load.setlists.iter().map(name).collect();
        show.resume_state =
            self.start.resumed.clone().or(self.start.resumed_v1.as_ref().map(|old| old.migrated(&names)));
        Ok(show)
    }
}
