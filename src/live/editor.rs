//! The edits that have been made to scenes during the show, until they are saved or undone.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::{
    fuse,
    render::Scenes,
    setlist::{Change, Edit, SceneId, Setlist, edited, saved_text},
    storing,
    yaml::read_text,
};

pub struct Editor {
    shaders: Vec<PathBuf>,
    /// With every edit so far, which the show may not have taken yet.
    newest: Option<Scenes>,
    /// By the setlist's file: its text before the edits that are not saved, and those.
    drafts: HashMap<String, (String, Vec<Edit>)>,
}

impl Editor {
    pub fn new(shaders: Vec<PathBuf>) -> Self {
        Self { shaders, newest: None, drafts: HashMap::new() }
    }

    /// `playing` are the show's scenes. On an error, nothing has changed.
    pub fn edit(&mut self, setlist: usize, edit: Edit, playing: Scenes) -> Result<(SceneId, Scenes)> {
        let before = self.newest.get_or_insert(playing).repertoire().setlists[setlist].clone();
        let text = edited(&before.file, &before.text, std::slice::from_ref(&edit), &self.shaders)?;
        let revised =
            self.revise(SceneId { setlist, scene: before.scene(&edit.scene).map_err(anyhow::Error::msg)? }, &text)?;
        self.drafts.entry(before.file.clone()).or_insert_with(|| (before.text.clone(), Vec::new())).1.push(edit);
        Ok(revised)
    }

    /// Nothing if the scene has no edits.
    pub fn undo(&mut self, scene: SceneId) -> Result<Option<(SceneId, Scenes)>> {
        let Some(repertoire) = self.newest.as_ref().map(|scenes| scenes.repertoire().clone()) else { return Ok(None) };
        let (file, name) = (&repertoire.setlists[scene.setlist].file, &repertoire.scene(scene).name);
        let Some((base, edits)) =
            self.drafts.get(file).filter(|(_, edits)| edits.iter().any(|edit| edit.scene == *name))
        else {
            return Ok(None);
        };
        let (base, others): (_, Vec<_>) =
            (base.clone(), edits.iter().filter(|edit| edit.scene != *name).cloned().collect());
        let revised = self.revise(scene, &edited(file, &base, &others, &self.shaders)?)?;
        self.drafts.insert(file.clone(), (base, others));
        Ok(Some(revised))
    }

    fn revise(&mut self, scene: SceneId, text: &str) -> Result<(SceneId, Scenes)> {
        let scenes = self.newest.as_ref().context("nothing has been edited")?;
        let before = &scenes.repertoire().setlists[scene.setlist];
        let setlist =
            Setlist { is_embedded: before.is_embedded, ..Setlist::parse_at(&before.file, text, &self.shaders)? };
        fuse::check(&setlist.scenes[scene.scene])?;
        Ok((scene, self.newest.insert(scenes.revised(scene, setlist)?).clone()))
    }

    /// Writes one scene, or without one all, into the setlist's file as that is now. An embedded setlist has no file,
    /// so a copy goes to the `state` folder. Afterwards an undo goes back to what was saved.
    pub fn save(&mut self, setlist: &Setlist, scene: Option<&str>, changes: &[Change], state: &Path) -> Result<()> {
        let file = &setlist.file;
        let (base, edits) = self.drafts.entry(file.clone()).or_insert_with(|| (setlist.text.clone(), Vec::new()));
        let (saved, others): (Vec<_>, _) =
            edits.iter().cloned().partition(|edit| scene.is_none_or(|scene| scene == edit.scene));
        let new_base = saved_text(file, base, &saved, changes, &self.shaders)?;
        if setlist.is_embedded {
            write(&state.join(format!("{file}.yaml")), &new_base)?;
        } else {
            write(Path::new(file), &saved_text(file, &read_text(Path::new(file))?, &saved, changes, &self.shaders)?)?;
        }
        (*base, *edits) = (new_base, others);
        Ok(())
    }
}

fn write(path: &Path, text: &str) -> Result<()> {
    if read_text(path).is_ok_and(|before| before == text) {
        log::info!("Nothing to save: {} has these values", path.display());
        return Ok(());
    }
    let backup = path.exists().then(|| storing::back_up(path)).transpose()?;
    storing::replace(path, text)?;
    let backup = backup.map_or(String::new(), |backup| format!(", and kept it as it was in {}", backup.display()));
    log::info!("Saved {}{backup}", path.display());
    Ok(())
}
