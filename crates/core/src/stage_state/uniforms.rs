//! Writes a stage's values as its shader's `params` lays them out.

use super::control::ParamState;
use crate::{
    effect::{UniformField, UniformSource},
    param::{PALETTE_STOPS, to_linear},
};

/// Replaces the contents of `floats`. `controls` and `firing_history` have an entry for each parameter.
pub fn write(
    fields: &[UniformField],
    variables: &[f64],
    controls: &[ParamState],
    firing_history: &[Vec<[f64; 4]>],
    floats: &mut Vec<f32>,
) {
    floats.clear();
    for field in fields {
        let end = floats.len() + field.source.floats();
        let mut put = |values: &mut dyn Iterator<Item = f64>| floats.extend(values.map(|value| value as f32));
        match field.source {
            UniformSource::Variable(variable) => put(&mut [variables[variable]].into_iter()),
            UniformSource::Color(param) => put(&mut linear_premultiplied(&controls[param].parts()).into_iter()),
            UniformSource::Parts(param) => put(&mut controls[param].parts().into_iter()),
            UniformSource::Spans(param) => put(&mut [(controls[param].list().len() / 4) as f64 - 1.0].into_iter()),
            UniformSource::Palette(param) => {
                let colors = controls[param].list().chunks_exact(4);
                let padding = colors.clone().next_back().into_iter().cycle();
                let stops = colors.chain(padding).take(PALETTE_STOPS);
                // Gradients interpolate the square roots of linear colour, which is about perceptually even.
                put(&mut stops.flat_map(|color| linear_premultiplied(color).map(f64::sqrt)));
            }
            UniformSource::List { param, .. } => {
                let codes = controls[param].text().chars().map(|letter| u32::from(letter).into());
                put(&mut controls[param].list().iter().copied().chain(codes));
            }
            UniformSource::Firings { param, .. } => put(&mut firing_history[param].iter().flatten().copied()),
        }
        floats.resize(end, 0.0);
    }
}

/// Converts from sRGB with straight alpha.
fn linear_premultiplied(color: &[f64]) -> [f64; 4] {
    let alpha = color[3];
    [to_linear(color[0]) * alpha, to_linear(color[1]) * alpha, to_linear(color[2]) * alpha, alpha]
}
