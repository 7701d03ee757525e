//! Applies the events of an event file or a journal to a player, tick by tick.

use anyhow::{Context, Result};

use super::replay::Replay;
use crate::{player::Player, show::RevisionCause};
use afterimage_core::{
    analysis::Sound,
    engine::{Engine, FileRequest, Request},
    rate_limited_log::RateLimitedLog,
};
use afterimage_io::journal::{EventKind, EventReader, Note};

pub struct Script {
    events: EventReader,
    /// `None` unless the events are a journal.
    replay: Option<Replay>,
    sound: Option<Sound>,
    ignored: RateLimitedLog,
}

impl Script {
    pub fn new(events: EventReader, replay: Option<Replay>) -> Self {
        Self { events, replay, sound: None, ignored: RateLimitedLog::about("events ignored") }
    }

    /// Applies every event that is due before the tick that starts at `seconds`. Returns the journal's sound for that
    /// tick, which takes precedence over `--audio`.
    pub fn apply_until(&mut self, seconds: f64, player: &mut Player) -> Result<Option<&Sound>> {
        while let Some((location, event)) = self.events.next_due(seconds)? {
            match event.kind {
                EventKind::Command(arrived, command) => player
                    .engine
                    .apply(&command, arrived, &mut |why| self.ignored.add(format_args!("{location}: {why}"))),
                EventKind::Note(note) => self.apply_note(note, player).context(location)?,
            }
        }
        for request in player.engine.take_requests() {
            match request {
                Request::Log(line) => log::info!("{line}"),
                Request::ListMappings(lines) => lines.iter().for_each(|line| log::info!("{line}")),
                Request::File(FileRequest::Save { .. } | FileRequest::SaveBus(_)) if self.replay.is_none() => {
                    self.ignored.add("`render` never saves a setlist")
                }
                Request::File(FileRequest::SaveAlignment) if self.replay.is_none() => {
                    self.ignored.add("`render` has no windows to align")
                }
                _ => {}
            }
        }
        Ok(self.sound.as_ref())
    }

    fn apply_note(&mut self, note: Note, player: &mut Player) -> Result<()> {
        let replay = self.replay.as_mut().context("this line belongs in a journal, after its `start`")?;
        match note {
            Note::File { path, contents } => replay.add_file(path, contents)?,
            Note::Load(load) => {
                let cause = if load.saved { RevisionCause::Save } else { RevisionCause::Reload };
                player.revise(replay.load(&load, Some(&player.show))?.into(), cause, None);
            }
            Note::Skip(ticks) => {
                let skip = if replay.takes_long_steps() { Engine::skip } else { Engine::skip_with_motion_lost };
                skip(&mut player.engine, ticks.min(u32::MAX.into()));
            }
            Note::Sound(sound) => self.sound = Some(sound.decode()?),
            Note::Late(keys) => player.late = keys,
            Note::Clips(shown) => player.clips.shown = shown,
            Note::Frames(numbers) => player.clips.frame_numbers = numbers,
            // A replay at another size is wanted at full quality, so it ignores the governor.
            Note::Scale(scale) if Some(player.full_canvas()) == replay.size() => player.rescale(scale),
            Note::Scale(_) | Note::Start(_) | Note::End(_) => {}
        }
        Ok(())
    }
}
