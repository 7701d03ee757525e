//! A setlist's file and the edits that are not in it yet, and how those are done again to another text.

use std::{path::PathBuf, sync::Arc};

use anyhow::{Error, Result, anyhow};

use afterimage_core::{
    engine::SetValues,
    files::{Files, digest},
    setlist::{Edit, Scene, Setlist},
};
use afterimage_io::storage::{setlist_file::SetlistFile, state::SetlistState};

/// The setlist that plays is `base` with the `edits`.
#[derive(Clone)]
pub struct Draft {
    pub file: SetlistFile,
    /// What the file held when it last loaded or was saved.
    pub base: Arc<str>,
    pub edits: Vec<Edit>,
}

impl Draft {
    /// With the values that are `set`, it is all the unsaved work on the setlist.
    pub fn state(&self, set: SetValues) -> SetlistState {
        SetlistState { id: self.file.id.clone(), digest: Some(digest(&self.base)), edits: self.edits.clone(), set }
    }
}

/// A setlist with as many of some edits as fit.
pub struct Edited {
    pub setlist: Setlist,
    pub edits: Vec<Edit>,
    pub misfits: Vec<(Edit, Error)>,
}

/// What edits are done again with.
pub struct Redo<'a> {
    /// The names of the scenes when the edits were made.
    pub scenes: Vec<String>,
    pub shaders: &'a [PathBuf],
    pub files: &'a mut Files,
    /// An edit fits only if its scene passes this afterwards.
    pub check: fn(&Scene) -> Result<()>,
}

impl<'a> Redo<'a> {
    /// For the edits of the version that is `playing`.
    pub fn of(playing: &Setlist, shaders: &'a [PathBuf], files: &'a mut Files) -> Self {
        Self { scenes: playing.scene_names(), shaders, files, check: |_| Ok(()) }
    }

    /// Does the `edits` to the `text` of another version of `setlist`. Only a mistake in that text is an error.
    pub fn run(&mut self, setlist: &Setlist, text: &str, edits: &[Edit]) -> Result<Edited> {
        let mut setlist = setlist.with_text(text, self.shaders, self.files)?;
        let (mut left, mut done, mut misfits) = (edits.to_vec(), Vec::new(), Vec::new());
        for edit in &mut left {
            if let Some(scene) = setlist.scene_after(&self.scenes, &edit.scene) {
                edit.scene.clone_from(&setlist.scenes[scene].name);
            }
        }
        while !left.is_empty() {
            let before = left.remove(0);
            // The file may have been given the same change, by hand or by a save just before a crash.
            let lasts = !left.iter().any(|later| later.undoes(&before));
            if lasts && before.is_done_in(&setlist) {
                continue;
            }
            let mut edit = before.clone();
            match self.apply(&setlist, &mut edit) {
                // Values go by id, so under another the stage would lose its own to the file's.
                Ok(_) if lasts && before.added().is_some_and(|added| Some(added) != edit.added()) => {
                    misfits.push((before, anyhow!("the file now has a stage with that id")));
                }
                Ok(edited) => {
                    left.iter_mut().for_each(|later| later.follow_renaming(&before, &edit));
                    setlist = edited;
                    done.push(edit);
                }
                Err(error) => misfits.push((edit, error)),
            }
        }
        Ok(Edited { setlist, edits: done, misfits })
    }

    pub fn apply(&mut self, setlist: &Setlist, edit: &mut Edit) -> Result<Setlist> {
        let edited = setlist.with_text(&edit.apply(setlist, self.shaders)?, self.shaders, self.files)?;
        (self.check)(&edited.scenes[edited.find_scene(&edit.scene).unwrap_or(0)])?;
        Ok(edited)
    }
}

/// What the performer is told of an edit that has been dropped.
pub fn dropped(setlist: &Setlist, (edit, why): &(Edit, Error)) -> String {
    format!("An unsaved edit to {} no longer fits, and is dropped: {edit} ({why:#})", setlist.file)
}

#[cfg(test)]
mod tests {
    use super::*;

    const BEFORE: &str =
        "scenes: [{ name: a, loop: [swirl, decay], modulate: [{ from: bass, to: /fx/swirl/amount, depth: 0.2 }] }]";

    /// Makes edits to `BEFORE`, and does them again to `after`. Gives the text, and the number of misfits.
    fn redone(steps: &[&str], after: &str) -> (String, usize) {
        let (mut files, mut edits) = (Files::default(), Vec::new());
        let mut setlist = Setlist::parse("test.yaml", BEFORE, "".as_ref(), &[]).unwrap();
        let mut redo = Redo::of(&setlist, &[], &mut files);
        for step in steps {
            let edit = edits.push_mut(serde_yaml::from_str(&format!("{{ scene: a, {step} }}")).unwrap());
            setlist = redo.apply(&setlist, edit).unwrap();
        }
        let edited = redo.run(&setlist, after, &edits).unwrap();
        (edited.setlist.text, edited.misfits.len())
    }

    #[test]
    fn a_depth_from_the_page_stays_unless_the_file_has_changed_or_removed_that_modulation() {
        let steps = ["0.5", "0.6"].map(|depth| format!("do: attach, from: bass, to: /fx/swirl/amount, depth: {depth}"));
        let redone = |after: &str| redone(&steps.each_ref().map(String::as_str), after);
        assert!(
            redone(BEFORE).0.contains("depth: 0.6,") && redone(&BEFORE.replace("0.2", "0.9")).0.contains("depth: 0.9,")
        );
        let without = "scenes: [{ name: a, loop: [swirl] }]";
        assert_eq!(redone(without), (without.into(), 2));
    }

    #[test]
    fn an_edit_that_the_file_has_is_done_and_one_whose_id_has_another_meaning_now_is_a_misfit() {
        let (add, remove) = ("do: add, effect: blur, chain: loop", "do: remove, stage: decay");
        for (steps, stages, misfits) in [
            (&[add][..], "[swirl, blur]", 0),
            (&[add], "[swirl], post: [blur]", 1),
            (&[add, "do: remove, stage: blur"], "[swirl, blur]", 0),
            (&[remove], "[swirl]", 0),
            (&[remove], "[swirl, decay: { id: tail }]", 1),
        ] {
            let after = BEFORE.replace("[swirl, decay]", stages);
            assert_eq!(redone(steps, &after), (after, misfits));
        }
    }
}
