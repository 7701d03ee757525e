//! Gives a scene's colours other hues that go together. Saturation and brightness stay, so that however often it is done,
//! nothing fades to grey.

use crate::param::{ParamValue, Range};

/// Hues in degrees, each with its place on a wheel from 0 to 1. The wheel gives little room to the hues from yellow to
/// green, whose dark shades look muddy.
const WHEEL: [[f64; 2]; 6] = [[0.0, 0.0], [45.0, 0.2], [150.0, 0.27], [240.0, 0.62], [320.0, 0.86], [360.0, 1.0]];
/// The part of the wheel by which a full twist parts white from black.
const MAX_TWIST: f64 = 0.45;
/// A colour whose channels differ by less than this is a grey.
const MIN_CHROMA: f64 = 0.05;

/// A change of every hue. Both numbers are from -1 to 1.
#[derive(Clone, Copy)]
pub struct Recoloring {
    /// At 1, all colours go half round the wheel.
    pub turn: f64,
    /// Turns light colours further than dark ones.
    pub twist: f64,
}

/// Whether any of the colours, of four numbers each, is visible and no grey.
pub fn is_colored(colors: &[f64]) -> bool {
    let has_hue = |[red, green, blue, alpha]: &[f64; 4]| {
        *alpha > 0.0 && red.max(*green).max(*blue) - red.min(*green).min(*blue) > MIN_CHROMA
    };
    colors.as_chunks().0.iter().any(has_hue)
}

/// Converts a `number` in one column of `WHEEL` to the other.
fn across_wheel(number: f64, column: usize) -> f64 {
    let end = WHEEL.iter().position(|row| row[column] > number).unwrap_or(WHEEL.len() - 1).max(1);
    let [from, to] = [WHEEL[end - 1], WHEEL[end]];
    let share = (number - from[column]) / (to[column] - from[column]);
    from[1 - column] + share * (to[1 - column] - from[1 - column])
}

impl Recoloring {
    /// Changes a colour or a palette's list. Any other value stays.
    pub fn of(self, mut value: ParamValue) -> ParamValue {
        let parts: &mut [f64] = match &mut value {
            ParamValue::Color(color) => color,
            ParamValue::List(colors) => colors,
            _ => &mut [],
        };
        for [red, green, blue, _] in parts.as_chunks_mut().0 {
            [*red, *green, *blue] = self.of_color([*red, *green, *blue]);
        }
        value
    }

    fn of_color(self, color: [f64; 3]) -> [f64; 3] {
        let [red, green, blue] = color.map(|part| part as f32);
        let [hue, saturation, value, _] = csscolorparser::Color::new(red, green, blue, 1.0).to_hsva();
        let lightness = color.iter().sum::<f64>() / 3.0;
        let place = across_wheel(hue.into(), 0) + self.turn / 2.0 + self.twist * MAX_TWIST * (lightness - 0.5);
        let hue = across_wheel(place.rem_euclid(1.0), 1) as f32;
        // Whole bytes, which a save writes without a loss.
        let [red, green, blue, _] = csscolorparser::Color::from_hsva(hue, saturation, value, 1.0).to_rgba8();
        [red, green, blue].map(|part| f64::from(f32::from(part) / 255.0))
    }

    /// Turns a parameter that is an angle of hue.
    pub fn of_angle(self, degrees: f64, range: Range) -> f64 {
        let turned = degrees + 180.0 * self.turn;
        let in_range =
            [turned, turned - 360.0, turned + 360.0].into_iter().find(|same| range.constrain(*same) == *same);
        in_range.unwrap_or(range.constrain(turned))
    }
}
