//! Saves a scene or a setlist into its file, without losing what a text editor writes there at the same time.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};

use super::{
    draft::{Draft, EditApplier, EditedSetlist},
    editor::Editor,
    reload::Reloader,
};
use crate::show::RevisionCause;
use afterimage_core::{
    engine::{SetValue, SetValues},
    files::real_path,
    setlist::{Edit, EditScope, Setlist, SetlistId, with_values},
    status::Topic,
};
use afterimage_io::storage::{atomic_write, setlist_file::ReplaceOutcome};

/// How many times a save starts over because the file has changed.
const MAX_TRIES: u32 = 20;
/// How long a changed file must stay the same before it is reloaded.
const DEBOUNCE: Duration = Duration::from_millis(40);
/// How often a file that could not be written is tested for being writable again.
const WRITE_TEST_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Saver {
    recent: HashMap<SetlistId, RecentSaves>,
    failures: HashMap<SetlistId, SaveFailure>,
}

/// What the saves of one setlist have written since anything else wrote its file.
#[derive(Default)]
struct RecentSaves {
    /// The file after the last of them.
    text: Arc<str>,
    /// The [`key`] of each value that they wrote.
    keys: HashSet<(Option<String>, String)>,
    /// The values that changed the file. Each one's `in_file` is what the file held before.
    changed_values: SetValues,
    edits: Vec<Edit>,
}

enum SaveFailure {
    /// The file could not be replaced with this text.
    Unwritable { text: Arc<str>, last_try: Instant },
    /// This version of the setlist could not take the values, or its file did not reload.
    Invalid(Arc<Setlist>),
}

pub struct SaveRequest {
    pub id: SetlistId,
    /// The scene whose edits are saved, together with the master chain's. `None` saves every edit.
    pub scene: Option<String>,
    pub values: SetValues,
}

struct PreparedSave<'a> {
    /// The setlist that plays afterwards: what the file is to hold, with the edits that stay unsaved.
    after_save: EditedSetlist,
    saved_edits: Vec<Edit>,
    /// The values that the file has overridden since they were set, or has no parameter for.
    left_out: Vec<&'a SetValue>,
}

/// The scene and the address.
fn key(value: &SetValue) -> (Option<String>, String) {
    (value.scene.clone(), value.address.clone())
}

/// `outcome` is `None` if the file had everything already.
pub fn log_save(path: &Path, outcome: Option<ReplaceOutcome>, left_out: &[&SetValue]) {
    let path = path.display();
    let message = match outcome {
        None => format!("Nothing to save: {path} has these values"),
        Some(ReplaceOutcome::Replaced(Some(backup))) => {
            format!("Saved {path}. Its backup is {}", backup.file_name().unwrap_or_default().display())
        }
        Some(_) => format!("Saved {path}"),
    };
    match left_out {
        [] => log::info!("{message}"),
        _ => log::warn!("{message}. It was edited meanwhile, and so lacks {}", SetValue::list(left_out)),
    }
}

fn topic(editor: &Editor, id: SetlistId) -> Topic {
    Topic::Save(editor.drafts[id].file.id.clone())
}

impl Saver {
    /// Writes values and edits into the setlist's file. A failure stays in the status until its cause is gone.
    pub fn save(&mut self, editor: &mut Editor, reloader: &mut Reloader, mut request: SaveRequest) {
        let id = request.id;
        editor.show.status.clear(topic(editor, id));
        self.failures.remove(&id);
        // The engine may not have got the last save's revision yet. What that save wrote must not count as an edit from
        // outside, which would override these values.
        if let Some(recent) = self.recent.get(&id) {
            request.values.rebase(&editor.setlist(id), |value| recent.keys.contains(&key(value)));
        }
        if let Err(error) = self.write_file(editor, reloader, &request) {
            self.failures.entry(id).or_insert(SaveFailure::Invalid(editor.setlist(id)));
            editor.show.status.error(topic(editor, id), format!("nothing was saved: {error:#}"));
        }
    }

    /// If the file has changed since it was loaded, this reloads it and saves on top of that.
    fn write_file(&mut self, editor: &mut Editor, reloader: &mut Reloader, request: &SaveRequest) -> Result<()> {
        let id = request.id;
        let file = editor.drafts[id].file.clone();
        let path = file.path.display();
        for _ in 0..MAX_TRIES {
            let (base, on_disk) = (editor.drafts[id].base.clone(), file.read().ok());
            if on_disk.as_deref() != Some(&base) {
                std::thread::sleep(DEBOUNCE);
                if file.read().ok() == on_disk {
                    reloader.reload_setlist(id, editor)?;
                    self.check_past_saves(editor, reloader);
                }
                continue;
            }

            let PreparedSave { after_save, saved_edits, left_out } = prepare_save(editor, request)?;
            let text = after_save.base.clone();
            let outcome = match (text != base).then(|| file.replace(&base, &text)).transpose() {
                Ok(Some(ReplaceOutcome::Conflict)) => continue,
                Ok(outcome) => outcome,
                Err(error) => {
                    self.failures.insert(id, SaveFailure::Unwritable { text, last_try: Instant::now() });
                    return Err(error);
                }
            };
            if text != base {
                let written = request.values.values.iter().filter(|value| !left_out.contains(value)).cloned().collect();
                self.recent.entry(id).or_default().add(text, &after_save.setlist, written, saved_edits);
            }
            // The file is written. If this fails, the next reload picks the file up.
            drop(editor.replace_setlist(id, after_save, RevisionCause::Save));
            log_save(&file.path, outcome, &left_out);
            return Ok(());
        }
        bail!("{path} keeps being written by another program; save again when it has stopped")
    }

    /// Follows up on earlier saves. Call it whenever the files may have changed.
    pub fn check_past_saves(&mut self, editor: &Editor, reloader: &Reloader) {
        self.clear_resolved_failures(editor, reloader);
        self.back_up_overwritten_saves(editor);
    }

    fn clear_resolved_failures(&mut self, editor: &Editor, reloader: &Reloader) {
        let path = |id: SetlistId| &editor.drafts[id].file.path;
        let is_resolved = |id: &SetlistId, failure: &mut SaveFailure| match failure {
            SaveFailure::Invalid(setlist) => !Arc::ptr_eq(setlist, &editor.setlist(*id)) && !reloader.has_failed(*id),
            SaveFailure::Unwritable { last_try, .. } if last_try.elapsed() < WRITE_TEST_INTERVAL => false,
            SaveFailure::Unwritable { text, last_try } => {
                *last_try = Instant::now();
                atomic_write::write_temporary(&real_path(path(*id)), &**text).is_ok()
            }
        };
        for (id, _) in self.failures.extract_if(is_resolved) {
            editor.show.status.clear(topic(editor, id));
            log::warn!("{} can be saved again. The save that failed is not in it.", path(id).display());
        }
    }

    /// A text editor that still has the file from before a save may write that back. The performer is told if so.
    fn back_up_overwritten_saves(&mut self, editor: &Editor) {
        for (id, recent) in self.recent.extract_if(|id, recent| recent.text != editor.drafts[*id].base) {
            // Deleting the saved copy of an embedded setlist is how the user discards its saves.
            let Some(path) = Some(&editor.drafts[id].file.path).filter(|path| path.exists()) else { continue };
            let outcome = match atomic_write::back_up(path, recent.text.as_bytes()) {
                Ok(backup) => format!("That is kept as {}", backup.display()),
                Err(error) => format!("{error:#}"),
            };
            if recent.are_undone_in(&editor.setlist(id)) {
                let path = path.display();
                let notice = format!("{path} has been replaced by a version without the last save. {outcome}");
                editor.show.status.notify(notice);
            }
        }
    }
}

impl RecentSaves {
    /// `saved` is the setlist after this save.
    fn add(&mut self, text: Arc<str>, saved: &Setlist, values: Vec<SetValue>, edits: Vec<Edit>) {
        self.text = text;
        self.keys.extend(values.iter().map(key));
        self.changed_values.values.extend(values);
        self.changed_values.scenes = saved.scene_names();
        // Keeps only the values that changed the file. They are `overruled`, since it now differs from their `in_file`.
        self.changed_values.values = self.changed_values.resolve_in(saved).overruled.into_iter().cloned().collect();
        self.edits.extend(edits);
        self.edits.retain(|edit| edit.is_done_in(saved));
    }

    /// Whether a `later` version has gone back to a value or a stage from before these saves.
    fn are_undone_in(&self, later: &Setlist) -> bool {
        let is_undone = |edit: &Edit| {
            (edit.scope() == EditScope::Setlist || later.find_scene(&edit.scene).is_some()) && !edit.is_done_in(later)
        };
        !self.changed_values.resolve_in(later).applicable.is_empty() || self.edits.iter().any(is_undone)
    }
}

fn prepare_save<'a>(editor: &Editor, SaveRequest { id, scene, values }: &'a SaveRequest) -> Result<PreparedSave<'a>> {
    let (playing, Draft { base, edits, .. }) = (editor.setlist(*id), &editor.drafts[*id]);
    // A reload may have renamed the scene since the save was requested.
    let find_scene = |name| {
        let found = playing.successor_by_name(&values.scenes, name);
        found.with_context(|| format!("{} no longer has the scene `{name}`", playing.file))
    };
    let scene = scene.as_deref().map(find_scene).transpose()?.map(|scene| &playing.scenes[scene].name);
    // Edits to the list of scenes or to the top level may build on any earlier one.
    let always_saved = edits.iter().rposition(|edit| edit.scope() == EditScope::Setlist).map_or(0, |last| last + 1);
    let (mut to_save, later) = (edits[..always_saved].to_vec(), edits[always_saved..].iter().cloned());
    let is_saved = |edit: &Edit| edit.scope() == EditScope::Master || scene.is_none_or(|scene| *scene == edit.scene);
    let (own, unsaved): (Vec<_>, Vec<_>) = later.partition(is_saved);
    to_save.extend(own);

    let (shaders, mut files) = (&editor.show.config.shaders, playing.files.clone());
    let mut applier = EditApplier::new(&playing, shaders, &mut files);
    let (base, to_apply) = if unsaved.is_empty() { (&*playing.text, &[][..]) } else { (&**base, &*to_save) };
    let EditedSetlist { setlist, mut dropped, .. } = applier.reapply(&playing, base, to_apply)?;
    if let Some((edit, error)) = dropped.pop() {
        return Err(error
            .context(format!("{edit} needs the edits to another scene; save the whole setlist with `/setlist/save`")));
    }
    let fit = values.resolve_in(&setlist);
    let text = with_values(&setlist, &fit.applicable, &values.snapshots_in(&setlist), shaders)?;
    let left_out = [fit.overruled, fit.orphaned].concat();
    Ok(PreparedSave { after_save: applier.reapply(&playing, &text, &unsaved)?, saved_edits: to_save, left_out })
}
