//! Blends one palette into another.

use super::PALETTE_STOPS;

/// The palette that lies `share` of the way from one to the other. Each has four numbers for each of at least two
/// colours. A transparent colour adds no colour of its own.
pub fn blend_palettes(from: &[f64], to: &[f64], share: f64) -> Vec<f64> {
    let stop = |stop: usize| {
        let place = stop as f64 / (PALETTE_STOPS - 1) as f64;
        let [from, to] = [from, to].map(|palette| color_at(palette, place));
        let alpha = from[3] + (to[3] - from[3]) * share;
        let share = if alpha > 0.0 { to[3] * share / alpha } else { share };
        let [red, green, blue] = std::array::from_fn(|part| from[part] + (to[part] - from[part]) * share);
        [red, green, blue, alpha]
    };
    (0..PALETTE_STOPS).flat_map(stop).collect()
}

fn color_at(palette: &[f64], place: f64) -> [f64; 4] {
    let (colors, _) = palette.as_chunks::<4>();
    let along = place * (colors.len() - 1) as f64;
    let first = (along as usize).min(colors.len() - 2);
    let [from, to] = [colors[first], colors[first + 1]];
    std::array::from_fn(|part| from[part] + (to[part] - from[part]) * (along - first as f64))
}
