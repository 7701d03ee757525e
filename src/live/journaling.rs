//! What a live show writes to its journal besides commands: how it started, and the other inputs of each tick.

use std::path::Path;

use anyhow::Result;

use crate::player::Player;
use afterimage_core::{
    analysis::{ShapeParts, Sound},
    setlist::Profile,
    time::Seconds,
};
use afterimage_io::{
    journal::{EventKind, Journal, Note, Start, StoredSound},
    storage::snapshot::json_path,
};

/// Creates a journal that begins with the player's show. Call this before the first tick.
pub fn start(path: &Path, player: &Player) -> Result<Journal> {
    let show = &player.show;
    let mut journal = Journal::create(path, &show.status)?;
    journal.add(EventKind::Note(Note::Start(Box::new(Start {
        folder: json_path(&std::env::current_dir().unwrap_or_default()),
        scene: show.first_scene,
        size: player.full_canvas().to_string(),
        learned: Profile::text(&show.mappings.learned),
        resumed: show.resume_state.clone(),
        resumed_v1: None,
        own_tick_rates: true,
        long_steps: true,
    }))));
    journal.add_version(show.config.clone(), show.library.clone(), false);
    Ok(journal)
}

/// Commits the tick that started at `seconds`, with its `sound` and what other threads had ready for it.
pub fn commit_tick(journal: &mut Journal, player: &Player, sound: &Sound, seconds: Seconds) {
    let plan = player.engine.plan();
    let drawn = plan
        .scenes()
        .filter(|_| plan.advances)
        .map(|plan| player.show.library.scene(plan.active.scene).sound_parts)
        .fold(ShapeParts::default(), ShapeParts::union);
    journal.add_if_changed(Note::Sound(StoredSound::encode(sound, drawn)));
    journal.add_if_changed(Note::Late(player.late.clone()));
    journal.add_if_changed(Note::Clips(player.clips.shown.clone()));
    journal.commit(seconds);
}
