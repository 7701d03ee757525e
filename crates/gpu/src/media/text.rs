//! Sets text parameters in type, on a worker, whenever they change from what the file says.

use std::{collections::HashMap, thread::JoinHandle};

use super::typeset::{font, picture};
use crate::{Gpu, Pace, Texture, compile::compiled::CompiledScene};
use afterimage_core::{graph::Resource, plan::StagePlan};

pub struct TextTextures {
    pace: Pace,
    /// By `SetlistLibrary::key`.
    all: HashMap<String, TextTexture>,
}

#[derive(Default)]
struct TextTexture {
    /// What the newest job was asked to set.
    text: Option<String>,
    job: Option<JoinHandle<Texture>>,
    texture: Option<Texture>,
}

impl TextTextures {
    pub fn new(pace: Pace) -> Self {
        Self { pace, all: HashMap::new() }
    }

    /// The newest finished picture of each text in the plan. A show adds the keys of those that are still being set to
    /// `late`, and a replay holds back those that it finds there.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        scene: &CompiledScene,
        stages: &[StagePlan],
        late: &mut Vec<String>,
    ) -> Vec<(Resource, Option<Texture>)> {
        let mut newest = Vec::new();
        for (stage, stage_plan) in stages.iter().enumerate() {
            for (param, text) in &stage_plan.texts {
                let (key, resource) = (scene.key(stage, *param), Resource::Image { stage, param: *param });
                let entry = self.all.entry(key.clone()).or_default();
                if scene.warm_up_plan[stage].texts.contains(&(*param, text.clone())) {
                    *entry = TextTexture {
                        texture: scene.images.get(&resource).map(|image| Texture::clone(image)),
                        ..TextTexture::default()
                    };
                } else if entry.job.is_none() && entry.text.as_ref() != Some(text) {
                    let (gpu, text) = (gpu.clone(), entry.text.insert(text.clone()).clone());
                    let font = font(&scene.scene().stages[stage]);
                    entry.job = font.map(|font| std::thread::spawn(move || picture(&gpu, &font, &text)));
                }
                if self.pace == Pace::Live && entry.job.as_ref().is_some_and(|job| !job.is_finished()) {
                    late.push(key.clone());
                }
                if let Some(job) = entry.job.take_if(|_| !late.contains(&key)) {
                    entry.texture = job.join().ok();
                }
                newest.extend(entry.texture.clone().map(|texture| (resource, Some(texture))));
            }
        }
        newest
    }
}
