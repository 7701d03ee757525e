//! Keeps a player for each visualiser's stage in a plan, and gives it the presets that the plan asks for.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;

use super::{
    loader::{PresetLoader, Request},
    player::{PresetPlayer, SharedPlayer},
};
use crate::{Gpu, Pace};
use afterimage_core::{
    plan::{Plan, VisualiserPlan},
    setlist::{SceneId, SetlistLibrary},
};

/// What has become of a stage's preset. `key` is the stage's own, as from `SetlistLibrary::param_key`.
#[expect(missing_docs, reason = "the fields are described with their variants")]
pub enum PresetReport {
    /// It has started, and plays without what the `warnings` name. Or its stage no longer plays.
    Fine { key: String, warnings: Vec<String> },
    /// It cannot be loaded. `stage` is an index into the stages of the `scene`.
    Broken { key: String, scene: SceneId, stage: usize, error: anyhow::Error },
}

pub struct PresetPlayers {
    gpu: Gpu,
    pub loader: Arc<PresetLoader>,
    pace: Pace,
    /// Whether the presets that may come next are loaded ahead.
    loads_ahead: bool,
    /// By the key of the stage's `file`.
    by_key: HashMap<String, Entry>,
}

struct Entry {
    player: SharedPlayer,
    /// The `start` and the `seed` of the last preset that has started, or has failed to.
    started: Option<(u64, u64)>,
    /// The preset that plays or is waited for, and those that may come next.
    requests: Vec<Request>,
}

impl PresetPlayers {
    pub fn new(gpu: &Gpu, loader: PresetLoader, pace: Pace) -> Self {
        Self { gpu: gpu.clone(), loader: loader.into(), pace, loads_ahead: pace == Pace::Live, by_key: HashMap::new() }
    }

    /// Players for a preview, which share these ones' loader.
    pub fn for_preview(&self) -> Self {
        Self {
            gpu: self.gpu.clone(),
            loader: self.loader.clone(),
            pace: Pace::Live,
            loads_ahead: false,
            by_key: HashMap::new(),
        }
    }

    /// Begins a tick that advances the picture. While a preset is not ready, the one before plays on. At `Pace::Live`, its
    /// stage's key is then added to `late`. A replay holds back those in `late`, and waits for any other.
    pub fn advance(&mut self, library: &SetlistLibrary, plan: &Plan, late: &mut Vec<String>) -> Vec<PresetReport> {
        let (mut before, mut reports) = (std::mem::take(&mut self.by_key), Vec::new());
        for (scene, stages) in plan.scenes().map(|planned| (planned.active.scene, &planned.stages)) {
            for (stage, planned) in stages.iter().enumerate() {
                let Some(visualiser) = &planned.visualiser else { continue };
                let Some(key) = key_of(library, scene, stage).filter(|key| !self.by_key.contains_key(key)) else {
                    continue;
                };
                let mut entry = before.remove(&key).unwrap_or_else(|| Entry {
                    player: Arc::new(Mutex::new(PresetPlayer::new(&self.gpu))),
                    started: None,
                    requests: Vec::new(),
                });
                let outcome = self.start_if_due(&mut entry, visualiser, &key, late);
                reports.extend(outcome.map(|outcome| match outcome {
                    Ok(warnings) => PresetReport::Fine { key: key.clone(), warnings },
                    Err(error) => PresetReport::Broken { key: key.clone(), scene, stage, error },
                }));
                if let Some(ended) = entry.player.lock().advance(visualiser, planned.restart, &plan.sound) {
                    self.loader.free(ended);
                }
                if self.loads_ahead {
                    self.load_ahead(&mut entry, visualiser);
                }
                self.by_key.insert(key, entry);
            }
        }
        for (key, entry) in before {
            self.loader.cancel(&entry.requests);
            reports.push(PresetReport::Fine { key, warnings: Vec::new() });
            entry.player.lock().stop().for_each(|ended| self.loader.free(ended));
        }
        reports
    }

    fn start_if_due(
        &self,
        entry: &mut Entry,
        plan: &VisualiserPlan,
        key: &String,
        late: &mut Vec<String>,
    ) -> Option<anyhow::Result<Vec<String>>> {
        let (wanted, request) = (Some((plan.start, plan.seed)), (plan.preset.clone(), plan.seed));
        let loaded = match self.pace {
            _ if entry.started == wanted => return None,
            Pace::Live => self.loader.take(&request).or_else(|| {
                late.push(key.clone());
                None
            })?,
            _ if late.contains(key) => return None,
            _ => self.loader.load(&request),
        };
        entry.started = wanted;
        Some(loaded.map(|mut loaded| {
            let warnings = std::mem::take(&mut loaded.warnings);
            entry.player.lock().start(loaded).into_iter().for_each(|ended| self.loader.free(ended));
            warnings
        }))
    }

    /// Also withdraws the requests that the stage has moved on from, as it does under a knob.
    fn load_ahead(&self, entry: &mut Entry, plan: &VisualiserPlan) {
        let others = plan.upcoming.iter().filter(|preset| **preset != plan.preset);
        let requests: Vec<_> =
            [&plan.preset].into_iter().chain(others).map(|preset| (preset.clone(), plan.seed)).collect();
        if requests != entry.requests {
            entry.requests.retain(|request| *request != requests[0]);
            self.loader.cancel(&entry.requests);
            requests[1..].iter().for_each(|request| _ = self.loader.request(request, false));
            entry.requests = requests;
        }
    }

    /// The player of each of a scene's stages that has one.
    pub fn of_scene(&self, library: &SetlistLibrary, scene: SceneId) -> Vec<(usize, SharedPlayer)> {
        let player = |stage| Some((stage, self.by_key.get(&key_of(library, scene, stage)?)?.player.clone()));
        (0..library.scene(scene).stages.len()).filter_map(player).collect()
    }

    /// The GPU memory of their loops.
    pub fn bytes(&self) -> u64 {
        self.by_key.values().map(|entry| entry.player.lock().bytes()).sum()
    }
}

/// `None` unless the stage is a visualiser.
fn key_of(library: &SetlistLibrary, scene: SceneId, stage: usize) -> Option<String> {
    let roles = &library.scene(scene).stages[stage].effect.roles;
    Some(library.param_key(scene, stage, roles.visualiser.and(roles.bank)?.file))
}
