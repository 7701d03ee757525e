//! Finds the user's shader that keeps losing the GPU, so that the show can play on without it.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use afterimage_core::{
    command::SCENES,
    engine::Engine,
    setlist::{ChainOwner, Setlist, Stage},
};

/// A stage is banned if it runs during two losses within this time.
const SECOND_LOSS_WITHIN: Duration = Duration::from_secs(600);

#[derive(Default)]
pub struct ShaderBans {
    /// By the stage's digest: the last loss during which it ran.
    suspects: HashMap<u64, Instant>,
    pub banned: Vec<Stage>,
}

impl ShaderBans {
    fn is_banned(&self, stage: &Stage) -> bool {
        self.banned.iter().any(|banned| banned.digest == stage.digest)
    }

    /// Suspects the users' stages in the engine's last plan, and those that ran `unseen`, in a preview or a warm-up. Bans at most
    /// one: the last that was a suspect already.
    pub fn note_gpu_loss(&mut self, engine: &Engine, unseen: Vec<Stage>) {
        let plan = engine.plan();
        let scenes = plan.scenes().filter(|_| plan.advances);
        let stages =
            scenes.flat_map(|scene| engine.library().scene(scene.active.scene).stages.iter().zip(&scene.stages));
        let playing = stages.filter(|(stage, plan)| stage.from_file && plan.is_active).map(|(stage, _)| stage);
        let running: Vec<_> = playing.chain(&unseen).filter(|stage| !self.is_banned(stage)).collect();

        let is_suspect =
            |stage: &Stage| self.suspects.get(&stage.digest).is_some_and(|loss| loss.elapsed() < SECOND_LOSS_WITHIN);
        self.banned.extend(running.iter().copied().rfind(|stage| is_suspect(stage)).cloned());
        self.suspects.extend(running.iter().map(|stage| (stage.digest, Instant::now())));
    }

    /// The `enabled` address of each banned stage in the setlist.
    pub fn enabled_addresses(&self, setlist: &Setlist) -> Vec<String> {
        let mut addresses = Vec::new();
        for (scene, number) in setlist.scenes.iter().zip(1..) {
            for stage in scene.stages.iter().filter(|stage| stage.from_file && self.is_banned(stage)) {
                let prefix =
                    if stage.owner == ChainOwner::Master { String::new() } else { format!("{SCENES}{number}") };
                addresses.push(format!("{prefix}{}/enabled", stage.address()));
            }
        }
        addresses
    }
}
