//! A setlist's unsaved edits, and how they are reapplied to another version of its text.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Error, Result, anyhow};

use afterimage_core::{
    engine::{SetValue, SetValues},
    files::{Files, digest},
    setlist::{AppliedEdit, Edit, Scene, Setlist},
};
use afterimage_io::storage::{setlist_file::SetlistFile, state::UnsavedWork};

/// The setlist that plays is `base` with the `edits` applied.
#[derive(Clone)]
pub struct Draft {
    pub file: SetlistFile,
    /// What the file held when it was last loaded or saved.
    pub base: Arc<str>,
    pub edits: Vec<Edit>,
}

impl Draft {
    pub fn unedited(setlist: &Setlist, state_folder: &Path) -> Self {
        Self { file: SetlistFile::of(setlist, state_folder), base: setlist.text.as_str().into(), edits: Vec::new() }
    }

    /// The names that the scenes which have edits have now.
    pub fn edited_scenes(&self) -> Vec<String> {
        let edits = self.edits.iter().enumerate();
        edits.filter_map(|(index, edit)| Some(edit.scene_after(&self.edits[index + 1..])?.into())).collect()
    }

    /// The edits, together with the values that are `set` in the engine.
    pub fn unsaved_work(&self, set: SetValues) -> UnsavedWork {
        UnsavedWork { id: self.file.id.clone(), digest: Some(digest(&self.base)), edits: self.edits.clone(), set }
    }
}

/// A setlist with the edits that fit it, and the others with their errors.
pub struct EditedSetlist {
    pub setlist: Setlist,
    /// The text without the edits.
    pub base: Arc<str>,
    pub edits: Vec<Edit>,
    pub dropped: Vec<(Edit, Error)>,
}

impl EditedSetlist {
    /// A notice to the performer for each dropped edit.
    pub fn notices(&self) -> Vec<String> {
        let file = &self.setlist.file;
        let notice = |(edit, error): &(Edit, Error)| {
            format!("An unsaved edit to {file} no longer fits, and is dropped: {edit} ({error:#})")
        };
        self.dropped.iter().map(notice).collect()
    }
}

/// Tells the performer of set values whose scene, stage or choice the `setlist` lacks. `None` if there are none.
pub fn lost_values_message(setlist: &Setlist, lost: &[&SetValue]) -> Option<String> {
    (!lost.is_empty())
        .then(|| format!("{} no longer has a place for what was set at {}", setlist.file, SetValue::list(lost)))
}

/// Applies edits to a setlist's text, and parses the result.
pub struct EditApplier<'a> {
    /// The names of the scenes when the edits were made, by which a renamed scene is followed.
    pub scene_names: Vec<String>,
    pub shaders: &'a [PathBuf],
    pub files: &'a mut Files,
    /// An edit fits only if its scene passes this afterwards.
    pub check: fn(&Scene) -> Result<()>,
}

impl<'a> EditApplier<'a> {
    /// For edits that were made to the version that is `playing`.
    pub fn new(playing: &Setlist, shaders: &'a [PathBuf], files: &'a mut Files) -> Self {
        Self { scene_names: playing.scene_names(), shaders, files, check: |_| Ok(()) }
    }

    /// Applies one edit. That may change it, as when a new stage needs another id.
    pub fn apply(&mut self, setlist: &Setlist, edit: &mut Edit) -> Result<AppliedEdit> {
        let applied = edit.apply(setlist, self.shaders, self.files)?;
        let scene = applied.setlist.find_scene(edit.new_scene_name().unwrap_or(&edit.scene));
        (self.check)(&applied.setlist.scenes[scene.unwrap_or(0)])?;
        Ok(applied)
    }

    /// Applies the `edits` to `text`, another version of `setlist`. Fails only if `text` itself has an error.
    pub fn reapply(&mut self, setlist: &Setlist, text: &str, edits: &[Edit]) -> Result<EditedSetlist> {
        let mut setlist = setlist.with_text(text, self.shaders, self.files)?;
        let (mut pending, mut applied, mut dropped) = (edits.to_vec(), Vec::new(), Vec::new());
        // A scene that the edits add, rename or remove only seems to have been renamed in the file.
        let is_given = |name: &str| edits.iter().any(|edit| edit.new_scene_name() == Some(name));
        let is_named = |name: &str| edits.iter().any(|edit| edit.scene == name);
        let in_file: Vec<_> = self.scene_names.iter().filter(|name| !is_given(name)).collect();
        for edit in &mut pending {
            let successor = setlist.successor_by_name(in_file.iter().copied(), &edit.scene);
            if let Some(scene) = successor.map(|scene| &setlist.scenes[scene]).filter(|scene| !is_named(&scene.name)) {
                edit.scene.clone_from(&scene.name);
            }
        }
        while !pending.is_empty() {
            let original = pending.remove(0);
            let is_lasting = !pending.iter().any(|later| later.undoes(&original));
            // The file may have got the same change, by hand or from a save just before a crash.
            if is_lasting && original.is_done_in(&setlist) {
                continue;
            }
            let mut edit = original.clone();
            match self.apply(&setlist, &mut edit) {
                // Set values go by stage id, so under another id the added stage would lose its values to the file's
                // stage.
                Ok(_) if is_lasting && original.added().is_some_and(|added| Some(added) != edit.added()) => {
                    dropped.push((original, anyhow!("the file now has a stage with that id")));
                }
                Ok(edited) => {
                    pending.iter_mut().for_each(|later| later.follow_renaming(&original, &edit));
                    setlist = edited.setlist;
                    applied.push(edit);
                }
                Err(error) => dropped.push((edit, error)),
            }
        }
        Ok(EditedSetlist { setlist, base: text.into(), edits: applied, dropped })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BEFORE: &str =
        "scenes: [{ name: a, loop: [swirl, decay], modulate: [{ from: bass, to: /fx/swirl/amount, depth: 0.2 }] }]";

    /// Makes edits to `BEFORE`, and reapplies them to `after`. Returns the text, and the number of dropped edits.
    fn reapplied(steps: &[&str], after: &str) -> (String, usize) {
        let (mut files, mut edits) = (Files::default(), Vec::new());
        let mut setlist = Setlist::parse("test.yaml", BEFORE, "".as_ref(), &[]).unwrap();
        let mut applier = EditApplier::new(&setlist, &[], &mut files);
        for step in steps {
            let edit = edits.push_mut(serde_yaml::from_str(&format!("{{ scene: a, {step} }}")).unwrap());
            setlist = applier.apply(&setlist, edit).unwrap().setlist;
        }
        let edited = applier.reapply(&setlist, after, &edits).unwrap();
        (edited.setlist.text, edited.dropped.len())
    }

    #[test]
    fn a_depth_from_the_page_stays_unless_the_file_has_changed_or_removed_that_modulation() {
        let steps = ["0.5", "0.6"].map(|depth| format!("do: attach, from: bass, to: /fx/swirl/amount, depth: {depth}"));
        let reapplied = |after: &str| reapplied(&steps.each_ref().map(String::as_str), after);
        assert!(reapplied(BEFORE).0.contains("depth: 0.6,"));
        assert!(reapplied(&BEFORE.replace("0.2", "0.9")).0.contains("depth: 0.9,"));
        let without = "scenes: [{ name: a, loop: [swirl] }]";
        assert_eq!(reapplied(without), (without.into(), 2));
    }

    #[test]
    fn an_edit_that_the_file_has_is_skipped_and_one_whose_id_has_changed_its_meaning_is_dropped() {
        let (add, remove) = ("do: add, effect: blur, chain: loop", "do: remove, stage: decay");
        for (steps, stages, dropped) in [
            (&[add][..], "[swirl, blur]", 0),
            (&[add], "[swirl], post: [blur]", 1),
            (&[add, "do: remove, stage: blur"], "[swirl, blur]", 0),
            (&[remove], "[swirl]", 0),
            (&[remove], "[swirl, decay: { id: tail }]", 1),
        ] {
            let after = BEFORE.replace("[swirl, decay]", stages);
            let (text, count) = reapplied(steps, &after);
            let value = |text| serde_yaml::from_str::<serde_yaml::Value>(text).unwrap();
            assert_eq!((value(&text), count), (value(&after), dropped));
        }
    }
}
