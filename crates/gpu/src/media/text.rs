//! Keeps a texture for each text parameter. A text that differs from the setlist's is rasterised on a worker thread.

use std::{collections::HashMap, thread::JoinHandle};

use super::typeset;
use crate::{Gpu, Pace, Texture, compile::compiled::CompiledScene};
use afterimage_core::{graph::Resource, plan::StagePlan};

pub struct TextTextures {
    pace: Pace,
    /// By `SetlistLibrary::param_key`.
    by_key: HashMap<String, TextTexture>,
}

#[derive(Default)]
struct TextTexture {
    /// The text that the latest worker was given.
    text: Option<String>,
    worker: Option<JoinHandle<Texture>>,
    texture: Option<Texture>,
}

impl TextTextures {
    pub fn new(pace: Pace) -> Self {
        Self { pace, by_key: HashMap::new() }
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
            for (param, text) in &stage_plan.texts {
                let (key, resource) = (scene.key(stage, *param), Resource::Image { stage, param: *param });
                let entry = self.by_key.entry(key.clone()).or_default();
                if scene.warm_up_plan[stage].texts.contains(&(*param, text.clone())) {
                    let texture = scene.images.get(&resource).map(|image| Texture::clone(image));
                    *entry = TextTexture { texture, ..TextTexture::default() };
                } else if entry.worker.is_none() && entry.text.as_ref() != Some(text) {
                    let (gpu, text) = (gpu.clone(), entry.text.insert(text.clone()).clone());
                    let font = typeset::font(&scene.scene().stages[stage]);
                    entry.worker =
                        font.map(|font| std::thread::spawn(move || typeset::text_texture(&gpu, &font, &text)));
                }
                if self.pace == Pace::Live && entry.worker.as_ref().is_some_and(|worker| !worker.is_finished()) {
                    late.push(key.clone());
                }
                if let Some(worker) = entry.worker.take_if(|_| !late.contains(&key)) {
                    entry.texture = worker.join().ok();
                }
                textures.extend(entry.texture.clone().map(|texture| (resource, Some(texture))));
            }
        }
        textures
    }
}
