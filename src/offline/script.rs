//! Feeds the ticks from an event file or a journal.

use anyhow::{Context, Result};

use super::Replay;
use crate::player::Player;
use afterimage_core::{analysis::Sound, engine::Request, rate_limited_log::RateLimitedLog};
use afterimage_io::journal::{Events, Note, What};

pub struct Script {
    pub(super) events: Events,
    pub(super) replay: Option<Replay>,
    /// A journal's, which takes the place of a sound file's.
    pub(super) sound: Option<Sound>,
    complaints: RateLimitedLog,
}

impl Script {
    pub fn new(events: Events, replay: Option<Replay>) -> Self {
        Self { events, replay, sound: None, complaints: RateLimitedLog::about("events ignored") }
    }

    /// Does all that comes before the next tick. Gives false if the show dropped that tick.
    pub(super) fn prompt(&mut self, player: &mut Player, seconds: f64) -> Result<bool> {
        while let Some((place, event)) = self.events.due(seconds)? {
            match event.what {
                What::Command(came, command) => {
                    player.engine.apply(&command, came, &mut |why| self.complaints.add(format_args!("{place}: {why}")))
                }
                What::Note(note) => self.heed(note, player).context(place)?,
            }
        }
        for request in player.engine.requests.drain(..) {
            match request {
                Request::Say(line) => log::info!("{line}"),
                Request::List(lines) => lines.iter().for_each(|line| log::info!("{line}")),
                Request::Save { .. } if self.replay.is_none() => self.complaints.add("`render` never saves a setlist"),
                _ => {}
            }
        }
        Ok(player.engine.seconds() <= seconds)
    }

    fn heed(&mut self, note: Note, player: &mut Player) -> Result<()> {
        let replay = self.replay.as_mut().context("this line belongs in a journal, after its `start`")?;
        match note {
            Note::File { path, holds } => replay.keep(path, holds)?,
            Note::Load(load) => {
                let show = replay.load(&load, Some(&player.show))?;
                let scenes = player.renderer.scenes.revised(show.library.clone());
                player.revise(show, scenes);
            }
            Note::Skip(ticks) => player.engine.skip(ticks.min(u32::MAX.into())),
            Note::Sound(heard) => self.sound = Some(heard.sound()?),
            Note::Late(late) => player.renderer.late = late,
            Note::Frames(numbers) => player.video_sources.numbers = numbers,
            // At another size, the picture is wanted at its best.
            Note::Scale(scale) if Some(player.renderer.whole) == replay.size() => player.rescale(scale),
            Note::Scale(_) | Note::Start(_) | Note::End(_) => {}
        }
        Ok(())
    }
}
