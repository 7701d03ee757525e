//! Writes a stage's values as its shader's `params` lays them out.

use super::state::StageState;
use crate::{
    effect::Holds,
    param::{PALETTE_STOPS, to_linear},
};

pub fn write(stage: &StageState, floats: &mut Vec<f32>) {
    floats.clear();
    for field in &stage.effect.fields {
        let end = floats.len() + field.holds.floats();
        let mut put = |values: &mut dyn Iterator<Item = f64>| floats.extend(values.map(|value| value as f32));
        match field.holds {
            Holds::Variable(variable) => put(&mut [stage.variables[variable]].into_iter()),
            Holds::Color(param) => put(&mut light(&stage.controls[param].parts()).into_iter()),
            Holds::Parts(param) => put(&mut stage.controls[param].parts().into_iter()),
            Holds::Spans(param) => put(&mut [(stage.controls[param].list().len() / 4) as f64 - 1.0].into_iter()),
            Holds::Palette(param) => {
                let colors = stage.controls[param].list().chunks_exact(4);
                // Gradients run between the square roots of light, which is about even to the eye.
                let last = colors.clone().next_back().into_iter().cycle();
                put(&mut colors.chain(last).take(PALETTE_STOPS).flat_map(|color| light(color).map(f64::sqrt)));
            }
            Holds::List { param, .. } => {
                let control = &stage.controls[param];
                put(&mut control
                    .list()
                    .iter()
                    .copied()
                    .chain(control.text().chars().map(|letter| u32::from(letter).into())));
            }
            Holds::Firings { param, .. } => put(&mut stage.remembered[param].iter().flatten().copied()),
        }
        floats.resize(end, 0.0);
    }
}

/// A colour as linear light with premultiplied alpha.
fn light(color: &[f64]) -> [f64; 4] {
    let alpha = color[3];
    [to_linear(color[0]) * alpha, to_linear(color[1]) * alpha, to_linear(color[2]) * alpha, alpha]
}
