//! Keeps a texture for each text parameter. A text that differs from the setlist's is rasterised on a worker thread.

use std::{collections::HashMap, thread::JoinHandle};

use super::typeset::Typeset;
use crate::{Gpu, Pace, Texture, compile::compiled::CompiledScene};
use afterimage_core::{
    graph::{ExtraImage, Resource},
    plan::StagePlan,
    text::{Font, Text, missing_glyphs},
};

pub struct TextTextures {
    pace: Pace,
    /// By `SetlistLibrary::param_key`.
    by_key: HashMap<String, TextTexture>,
}

#[derive(Default)]
struct TextTexture {
    /// The words of the last tick.
    words: String,
    worker: Option<JoinHandle<Typeset>>,
    shown: Option<Typeset>,
    /// What was shown when the words last changed.
    outgoing: Option<Typeset>,
    /// The compiled text that was last seen. A new one may mean a new font.
    compiled: Option<wgpu::TextureView>,
    /// Whether this tick has updated it.
    is_updated: bool,
}

impl TextTexture {
    /// Starts a worker on `text`, unless one is busy or that text is at hand. `compiled` is the setlist's text.
    fn request(&mut self, gpu: &Gpu, font: &Font, text: &Text, compiled: &Typeset) {
        if self.words != text.words {
            self.words.clone_from(&text.words);
            self.outgoing.clone_from(&self.shown);
        }
        if compiled.text == *text {
            (self.shown, self.worker) = (Some(compiled.clone()), None);
        } else if self.worker.is_none() {
            let is_new_font =
                self.compiled.replace(compiled.glyphs.view.clone()).as_ref() != Some(&compiled.glyphs.view);
            if is_new_font || self.shown.as_ref().is_none_or(|shown| shown.text != *text) {
                let has_new_words = self.shown.as_ref().is_none_or(|shown| shown.text.words != text.words);
                let (gpu, font, text) = (gpu.clone(), font.clone(), text.clone());
                self.worker = Some(std::thread::spawn(move || {
                    if let Some(warning) = has_new_words.then(|| missing_glyphs(&font, &text.words)).flatten() {
                        log::warn!("{warning}");
                    }
                    Typeset::new(&gpu, &font, text)
                }));
            }
        }
    }
}

impl TextTextures {
    pub fn new(pace: Pace) -> Self {
        Self { pace, by_key: HashMap::new() }
    }

    /// Call this once in each tick, before [`TextTextures::update`].
    pub fn begin_tick(&mut self) {
        self.by_key.values_mut().for_each(|entry| entry.is_updated = false);
    }

    /// Returns the newest finished texture of each text in `stages`. At `Pace::Live`, the keys of unfinished texts are
    /// added to `late`. A text whose key is in `late` keeps its previous texture, which lets a replay reproduce the
    /// delay. Any other text is waited for.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        scene: &CompiledScene,
        stages: &[StagePlan],
        late: &mut Vec<String>,
    ) -> Vec<(Resource, Option<Texture>)> {
        let mut textures = Vec::new();
        for (stage, stage_plan) in stages.iter().enumerate() {
            let declared = &scene.scene().stages[stage];
            for (param, text) in &stage_plan.texts {
                let (Some(compiled), Some(font)) = (scene.texts.get(&(stage, *param)), declared.font()) else {
                    continue;
                };
                let key = scene.key(stage, *param);
                let entry = self.by_key.entry(key.clone()).or_default();
                // The two scenes of a fade share the master chain, and `late` has room for one outcome in a tick.
                if !std::mem::replace(&mut entry.is_updated, true) {
                    entry.request(gpu, font, text, compiled);
                    if self.pace == Pace::Live && entry.worker.as_ref().is_some_and(|worker| !worker.is_finished()) {
                        late.push(key.clone());
                    }
                    if let Some(worker) = entry.worker.take_if(|_| !late.contains(&key)) {
                        // After a panic the setlist's text stands in, and is not tried again in every tick.
                        entry.shown =
                            Some(worker.join().unwrap_or_else(|_| Typeset { text: text.clone(), ..compiled.clone() }));
                    }
                }

                let (shown, outgoing) =
                    (entry.shown.as_ref().unwrap_or(compiled), entry.outgoing.as_ref().unwrap_or(compiled));
                textures.push((Resource::Image { stage, param: *param }, Some(shown.glyphs.clone())));
                if declared.effect.roles.lettering.is_some_and(|roles| roles.text == *param) {
                    let extras = [
                        (ExtraImage::Masks, shown.masks.clone()),
                        (ExtraImage::Outgoing, Some(outgoing.glyphs.clone())),
                        (ExtraImage::OutgoingMasks, outgoing.masks.clone()),
                    ];
                    textures.extend(extras.map(|(image, texture)| (Resource::Extra { stage, image }, texture)));
                }
            }
        }
        textures
    }
}
