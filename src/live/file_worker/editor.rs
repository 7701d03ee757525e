//! Makes each later version of the show: after an edit, an undo, a reload or a save.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Error, Result};

use super::draft::{Draft, Edited, Redo, dropped};
use crate::show::Show;
use afterimage_core::{
    files::Files,
    graph,
    setlist::{Edit, Scene, SceneId, Setlist, SetlistLibrary},
};
use afterimage_gpu::Scenes;
use afterimage_io::storage::setlist_file::SetlistFile;

/// A later version of the show, ready to be played.
pub struct Revision {
    pub show: Show,
    pub cause: Cause,
    /// None before the editor has been given any.
    pub scenes: Option<Scenes>,
    /// Those that look different now, or have another place.
    pub changed: Vec<SceneId>,
    pub drafts: Arc<[Draft]>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    Edit,
    Reload,
    Save,
}

pub struct Editor {
    /// With every edit so far, which the performance may not have taken yet.
    pub show: Show,
    /// One for each setlist.
    pub drafts: Vec<Draft>,
    pub state_folder: PathBuf,
    scenes: Option<Scenes>,
    revisions: Vec<Revision>,
}

fn unedited(setlist: &Setlist, state_folder: &Path) -> Draft {
    Draft { file: SetlistFile::of(setlist, state_folder), base: setlist.text.as_str().into(), edits: Vec::new() }
}

impl Editor {
    /// `show` is as its files have it.
    pub fn new(show: Show, state_folder: &Path) -> Self {
        let drafts = show.library.setlists.iter().map(|setlist| unedited(setlist, state_folder)).collect();
        Self { show, drafts, state_folder: state_folder.into(), scenes: None, revisions: Vec::new() }
    }

    pub fn setlist(&self, index: usize) -> Arc<Setlist> {
        self.show.library.setlists[index].clone()
    }

    /// Those that have been made since the last call, oldest first.
    pub fn take_revisions(&mut self) -> Vec<Revision> {
        std::mem::take(&mut self.revisions)
    }

    pub fn adopt(&mut self, scenes: &Scenes) {
        let is_current = Arc::ptr_eq(scenes.library(), &self.show.library);
        self.scenes = Some(if is_current { scenes.clone() } else { scenes.revised(self.show.library.clone()) });
    }

    /// Before the show begins, does the `edits` of an earlier run, whose scenes had these names. False if any is dropped.
    pub fn resume(&mut self, index: usize, scenes: &[String], edits: &[Edit]) -> Result<bool> {
        if edits.is_empty() {
            return Ok(true);
        }
        let (setlist, shaders) = (self.setlist(index), &self.show.config.shaders);
        let mut redo = Redo { scenes: scenes.into(), shaders, files: &mut setlist.files.clone(), check: graph::check };
        let Edited { setlist, edits, misfits } = redo.run(&setlist, &setlist.text, edits)?;
        misfits.iter().for_each(|misfit| self.show.status.notify(dropped(&setlist, misfit)));
        Arc::make_mut(&mut self.show.library).setlists[index] = Arc::new(setlist);
        self.drafts[index].edits = edits;
        Ok(misfits.is_empty())
    }

    /// On an error, here and below, nothing has changed.
    pub fn edit(&mut self, index: usize, mut edit: Edit) -> Result<()> {
        let (playing, Draft { base, edits, .. }) = (self.setlist(index), self.drafts[index].clone());
        let setlist =
            Redo::of(&playing, &self.show.config.shaders, &mut playing.files.clone()).apply(&playing, &mut edit)?;
        self.take(
            index,
            base,
            Edited { setlist, edits: [edits, vec![edit]].concat(), misfits: Vec::new() },
            Cause::Edit,
        )
    }

    /// Undoes the edits to a scene and to the master chain.
    pub fn undo(&mut self, index: usize, scene: &str) -> Result<()> {
        let (playing, Draft { base, mut edits, .. }) = (self.setlist(index), self.drafts[index].clone());
        if edits.extract_if(.., |edit| edit.scene == scene || edit.is_shared()).count() == 0 {
            return Ok(());
        }
        let edited =
            Redo::of(&playing, &self.show.config.shaders, &mut playing.files.clone()).run(&playing, &base, &edits)?;
        self.take(index, base, edited, Cause::Edit)
    }

    /// Takes the `text` that a setlist's file now holds, with each unsaved edit that still fits. `files` come to hold
    /// all that it names.
    pub fn rebase(&mut self, index: usize, text: &str, files: &mut Files) -> Result<()> {
        let (playing, Draft { base, edits, .. }) = (self.setlist(index), &self.drafts[index]);
        let mut redo = Redo::of(&playing, &self.show.config.shaders, files);
        let edited = redo.run(&playing, text, edits)?;
        // An edit that fails on the text that it was made for names a broken file, and will fit again once that is mended.
        if !edited.misfits.is_empty()
            && let Some((_, error)) = redo.run(&playing, base, edits).ok().and_then(|mut before| before.misfits.pop())
        {
            return Err(error);
        }
        self.take(index, text.into(), edited, Cause::Reload)
    }

    /// Goes on with a setlist whose file holds `base`.
    pub fn take(&mut self, index: usize, base: Arc<str>, edited: Edited, cause: Cause) -> Result<()> {
        let (mut library, mut drafts) = (SetlistLibrary::clone(&self.show.library), self.drafts.clone());
        let notices: Vec<_> = edited.misfits.iter().map(|misfit| dropped(&edited.setlist, misfit)).collect();
        library.setlists[index] = Arc::new(edited.setlist);
        (drafts[index].base, drafts[index].edits) = (base, edited.edits);
        self.publish(Show { library: Arc::new(library), ..self.show.clone() }, drafts, cause)?;
        notices.into_iter().for_each(|notice| self.show.status.notify(notice));
        Ok(())
    }

    /// Goes on with another config, which may have brought further setlists.
    pub fn reconfigure(&mut self, show: Show) -> Result<()> {
        let further = show.library.setlists[self.drafts.len()..].iter();
        let further = further.map(|setlist| unedited(setlist, &self.state_folder));
        self.publish(show.clone(), self.drafts.iter().cloned().chain(further).collect(), Cause::Reload)
    }

    /// Compiles each scene that needs it. A fault that the scene did not have before is an error.
    fn publish(&mut self, show: Show, drafts: Vec<Draft>, cause: Cause) -> Result<()> {
        let (show, before) = (Show { is_saved: cause == Cause::Save, ..show }, &self.show.library);
        let were: HashMap<_, _> =
            before.scenes().filter_map(|was| Some((show.library.successor(before, was)?, was))).collect();
        let (scenes, mut changed) = (self.scenes.as_ref().map(|old| old.revised(show.library.clone())), Vec::new());
        for id in show.library.scenes() {
            let (scene, was) = (show.library.scene(id), were.get(&id).copied());
            let same_shape = was.filter(|was| before.scene(*was).shape() == scene.shape());
            if same_shape.is_none() {
                graph::check(scene)?;
                self.scenes.iter().zip(&scenes).try_for_each(|(old, new)| compile(old, was, new, id))?;
            }
            let values = |scene: &Scene| scene.stages.iter().map(|stage| stage.values.clone()).collect::<Vec<_>>();
            changed.extend((same_shape != Some(id) || values(before.scene(id)) != values(scene)).then_some(id));
        }
        self.revisions.push(Revision {
            show: show.clone(),
            cause,
            scenes: scenes.clone(),
            changed,
            drafts: drafts.as_slice().into(),
        });
        (self.show, self.scenes, self.drafts) = (show, scenes, drafts);
        Ok(())
    }
}

fn compile(old: &Scenes, was: Option<SceneId>, new: &Scenes, id: SceneId) -> Result<()> {
    let is_new = |fault: &&(String, String)| {
        !was.and_then(|was| old.compile(was).ok()).is_some_and(|before| before.faults.contains(fault))
    };
    new.compile(id)?.faults.iter().find(is_new).map_or(Ok(()), |(_, fault)| Err(Error::msg(fault.clone())))
}
