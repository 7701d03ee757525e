//! Estimates what a plan costs the GPU, without running it.

use crate::Scenes;
use afterimage_core::{
    plan::{Plan, ScenePlan, pass_work},
    size::Size,
};

/// The texels, threads and vertices of the plan's active scenes on this `canvas`. A scene that is not ready counts nothing.
pub fn estimate_work(scenes: &Scenes, plan: &Plan, canvas: Size) -> f64 {
    let of_scene = |ScenePlan { active, stages }: &ScenePlan| {
        let scene = scenes.warmed_up(active.scene)?;
        let on_canvas = scene.canvas_passes(stages) as f64 * pass_work([canvas.width, canvas.height]);
        let own = scene.scene().stages.iter().zip(stages).map(|(stage, plan)| plan.work(&stage.effect));
        Some(on_canvas + own.sum::<f64>())
    };
    plan.active_scenes.iter().filter_map(of_scene).sum()
}
