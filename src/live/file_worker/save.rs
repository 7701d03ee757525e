//! Saves a scene or a setlist into its file, without losing what an editor writes there meanwhile.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};

use super::{
    draft::{Draft, Edited, Redo},
    editor::{Cause, Editor},
    reload::Reloader,
};
use afterimage_core::{
    engine::{SetValue, SetValues},
    setlist::{Edit, Setlist, with_values},
    status::Topic,
};
use afterimage_io::storage::{atomic_write, setlist_file::Replacement};

/// How often a save starts over because the file has changed, and how long the file must then rest before it is read.
const TRIES: u32 = 20;
const REST: Duration = Duration::from_millis(40);
/// How often a file that could not be written is tried, to see whether that is over.
const PROBE_EVERY: Duration = Duration::from_millis(500);

/// Both go by the setlist's place in the show.
#[derive(Default)]
pub struct Saver {
    last: HashMap<usize, LastSave>,
    failures: HashMap<usize, Failure>,
}

/// What the saves in a row have done. It is kept until something else writes the file.
#[derive(Default)]
struct LastSave {
    text: Arc<str>,
    /// The scenes and addresses that they wrote.
    places: HashSet<(Option<String>, String)>,
    /// Each value that they replaced, as its `in_file`.
    replaced: SetValues,
    edits: Vec<Edit>,
}

enum Failure {
    /// This text could not be written, at that time.
    Writing(String, Instant),
    /// This version of the setlist could not take the values, or its file did not load.
    Composing(Arc<Setlist>),
}

/// A file's text with the work in it, and the setlist that plays afterwards.
struct Composed<'a> {
    text: String,
    playing: Edited,
    saved_edits: Vec<Edit>,
    left_out: Vec<&'a SetValue>,
}

fn place(value: &SetValue) -> (Option<String>, String) {
    (value.scene.clone(), value.address.clone())
}

fn fault(editor: &Editor, index: usize) -> Topic {
    Topic::Save(editor.drafts[index].file.id.clone())
}

impl Saver {
    /// Writes the `values`, and the edits to one scene and the master chain or without a `scene` all. A failure stays on
    /// the board until its cause is gone.
    pub fn save(
        &mut self,
        editor: &mut Editor,
        reloader: &mut Reloader,
        index: usize,
        scene: Option<&str>,
        mut values: SetValues,
    ) {
        editor.show.status.clear(fault(editor, index));
        self.failures.remove(&index);
        self.catch_up(editor, index, &mut values);
        if let Err(error) = self.write(editor, reloader, index, scene, &values) {
            self.failures.entry(index).or_insert(Failure::Composing(editor.setlist(index)));
            editor.show.status.error(fault(editor, index), format!("nothing was saved: {error:#}"));
        }
    }

    /// The engine may not have had the last save's version yet. What that save wrote is no edit from outside.
    fn catch_up(&mut self, editor: &Editor, index: usize, values: &mut SetValues) {
        if let Some(last) = self.last.get(&index) {
            values.rebase(&editor.setlist(index), |value| last.places.contains(&place(value)));
        }
    }

    fn write(
        &mut self,
        editor: &mut Editor,
        reloader: &mut Reloader,
        index: usize,
        scene: Option<&str>,
        values: &SetValues,
    ) -> Result<()> {
        for _ in 0..TRIES {
            let Draft { file, base, .. } = editor.drafts[index].clone();
            let (path, on_disk) = (file.path.display(), file.read().ok());
            if on_disk.as_deref() != Some(&base) {
                std::thread::sleep(REST);
                if file.read().ok() == on_disk {
                    reloader.load_setlist(index, editor)?;
                    self.review(editor, reloader);
                }
                continue;
            }

            let Composed { text, playing, saved_edits, left_out } = compose(editor, index, scene, values)?;
            let unwritten = |_: &_| drop(self.failures.insert(index, Failure::Writing(text.clone(), Instant::now())));
            let said = match (text != *base).then(|| file.replace(&base, &text)).transpose().inspect_err(unwritten)? {
                Some(Replacement::Overtaken) => continue,
                Some(Replacement::Done(None)) => format!("Saved {path}"),
                Some(Replacement::Done(Some(backup))) => {
                    format!("Saved {path}, and kept it as it was in {}", backup.display())
                }
                None => format!("Nothing to save: {path} has these values"),
            };
            let after = Arc::<str>::from(text);
            if after != base {
                let written = values.values.iter().filter(|value| !left_out.contains(value));
                self.last.entry(index).or_default().add(after.clone(), &playing.setlist, written, saved_edits);
            }
            // The file is written. Should this fail, the next reload takes it.
            drop(editor.take(index, after, playing, Cause::Save));
            match left_out.is_empty() {
                true => log::info!("{said}"),
                false => log::warn!("{said}. It was edited meanwhile, and so lacks {}", SetValue::list(&left_out)),
            }
            return Ok(());
        }
        bail!(
            "{} keeps being written by another program; save again when it has stopped",
            editor.drafts[index].file.path.display()
        )
    }

    /// Follows the files: ends the errors whose cause is gone, and keeps a save that an editor has written over.
    pub fn review(&mut self, editor: &Editor, reloader: &Reloader) {
        let is_over = |index: &usize, failure: &mut Failure| match failure {
            Failure::Composing(setlist) => {
                !Arc::ptr_eq(setlist, &editor.setlist(*index)) && !reloader.has_failed(*index)
            }
            Failure::Writing(_, tried) if tried.elapsed() < PROBE_EVERY => false,
            Failure::Writing(text, tried) => {
                *tried = Instant::now();
                atomic_write::stage(&atomic_write::real_path(&editor.drafts[*index].file.path), text).is_ok()
            }
        };
        for (index, _) in self.failures.extract_if(is_over) {
            editor.show.status.clear(fault(editor, index));
            log::warn!(
                "{} can be saved again. The save that failed is not in it.",
                editor.drafts[index].file.path.display()
            );
        }

        for (index, last) in self.last.extract_if(|index, last| last.text != editor.drafts[*index].base) {
            // Deleting the copy of an embedded setlist is how its saves are thrown away.
            let Some(path) = Some(&editor.drafts[index].file.path).filter(|path| path.exists()) else { continue };
            let kept = atomic_write::back_up(path, last.text.as_bytes());
            if last.is_undone_in(&editor.setlist(index)) {
                let kept = kept
                    .map_or_else(|error| format!("{error:#}"), |copy| format!("That is kept as {}", copy.display()));
                editor
                    .show
                    .status
                    .notify(format!("{} has been replaced by a version without the last save. {kept}", path.display()));
            }
        }
    }
}

impl LastSave {
    /// `saved` is the setlist after one more save.
    fn add<'a>(
        &mut self,
        text: Arc<str>,
        saved: &Setlist,
        values: impl Iterator<Item = &'a SetValue>,
        edits: Vec<Edit>,
    ) {
        for value in values {
            self.places.insert(place(value));
            self.replaced.values.push(value.clone());
        }
        (self.text, self.replaced.scenes) = (text, saved.scene_names());
        self.replaced.values = self.replaced.fit(saved).overruled.into_iter().cloned().collect();
        self.edits.extend(edits);
        self.edits.retain(|edit| edit.is_done_in(saved));
    }

    /// Whether a later version has gone back to a value or a stage from before, as an editor's old buffer would.
    fn is_undone_in(&self, later: &Setlist) -> bool {
        let is_undone = |edit: &Edit| later.find_scene(&edit.scene).is_some() && !edit.is_done_in(later);
        !self.replaced.fit(later).fitting.is_empty() || self.edits.iter().any(is_undone)
    }
}

fn compose<'a>(editor: &Editor, index: usize, scene: Option<&str>, values: &'a SetValues) -> Result<Composed<'a>> {
    let (playing, Draft { base, edits, .. }) = (editor.setlist(index), &editor.drafts[index]);
    let follow = |name| {
        playing
            .scene_after(&values.scenes, name)
            .with_context(|| format!("{} no longer has the scene `{name}`", playing.file))
    };
    let scene = scene.map(follow).transpose()?.map(|scene| &playing.scenes[scene].name);
    let (saved, others): (Vec<_>, Vec<_>) =
        edits.iter().cloned().partition(|edit| edit.is_shared() || scene.is_none_or(|scene| *scene == edit.scene));

    let (shaders, mut files) = (&editor.show.config.shaders, playing.files.clone());
    let mut redo = Redo::of(&playing, shaders, &mut files);
    let Edited { setlist, mut misfits, edits: saved_edits } = redo.run(&playing, base, &saved)?;
    if let Some((edit, error)) = misfits.pop() {
        return Err(error
            .context(format!("{edit} needs the edits to another scene; save the whole setlist with `/setlist/save`")));
    }
    let fit = values.fit(&setlist);
    let text = with_values(&setlist, &fit.fitting, shaders)?;
    Ok(Composed {
        playing: redo.run(&playing, &text, &others)?,
        text,
        saved_edits,
        left_out: [fit.overruled, fit.misfits].concat(),
    })
}
