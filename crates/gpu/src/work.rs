//! Estimates what a plan costs the GPU, without running it.

use crate::Scenes;
use afterimage_core::{
    effect::Work,
    plan::{PassRun, Plan, ScenePlan, StagePlan},
    setlist::Stage,
    size::Size,
};

/// What starting a pass costs, in texels.
const PASS_OVERHEAD: f64 = 8192.0;

/// The texels, threads and vertices of the plan's active scenes on this `canvas`. A scene that is not ready counts nothing.
pub fn estimate_work(scenes: &Scenes, plan: &Plan, canvas: Size) -> f64 {
    let of_scene = |ScenePlan { active, stages }: &ScenePlan| {
        let scene = scenes.warmed_up(active.scene)?;
        let on_canvas = scene.canvas_passes(stages) as f64 * (PASS_OVERHEAD + texels([canvas.width, canvas.height]));
        let stages = scene.scene().stages.iter().zip(stages);
        let runs = stages.flat_map(|(stage, plan)| plan.runs.iter().map(move |run| of_run(stage, plan, run)));
        Some(on_canvas + runs.sum::<f64>())
    };
    plan.active_scenes.iter().filter_map(of_scene).sum()
}

fn texels([width, height]: [u32; 2]) -> f64 {
    f64::from(width) * f64::from(height)
}

fn of_run(stage: &Stage, plan: &StagePlan, run: &PassRun) -> f64 {
    PASS_OVERHEAD
        + match stage.effect.passes[run.pass].work {
            Work::Fill { buffer, .. } | Work::Foreign { buffer, .. } => {
                let [width, height, _] = plan.sizes[buffer];
                texels([width, height])
            }
            Work::Compute { .. } | Work::Raster { .. } => f64::from(run.amount) * f64::from(run.instances),
        }
}
