//! The three blurred copies of the loop that shaders read. Each is blurred across, and then down, from the one before.

use super::{frame::Frame, variables::Look};
use crate::visualiser::{DrawList, Target, Vertex};

/// `Program::reductions`: for each level, that of the pass across and that of the pass down.
pub const REDUCTIONS: [u32; 6] = [2, 4, 8, 8, 16, 16];
/// A level's range of values is at least this wide.
const MIN_RANGE: f64 = 0.1;

/// The lowest and the highest value that each level stores. Each range lies within the one before.
pub fn ranges(look: &Look) -> [[f64; 2]; 3] {
    let mut before = [f64::MIN, f64::MAX];
    [[look.blur1_min, look.blur1_max], [look.blur2_min, look.blur2_max], [look.blur3_min, look.blur3_max]].map(
        |[min, max]| {
            let (min, max) = (min.max(before[0]), max.min(before[1]));
            before = if max - min < MIN_RANGE {
                [-0.5, 0.5].map(|side| (min + max) / 2.0 + side * MIN_RANGE)
            } else {
                [min, max]
            };
            before
        },
    )
}

/// `shaders` has one for each pass that is needed.
pub fn draw(frame: &Frame, shaders: std::ops::Range<usize>, list: &mut DrawList) {
    let ranges = ranges(&frame.look);
    for (pass, shader) in shaders.enumerate() {
        let ([min, max], [from_min, from_max]) =
            (ranges[pass / 2], (pass / 2).checked_sub(1).map_or([0.0, 1.0], |level| ranges[level]));
        let read = frame.inputs.size.reduced(pass.checked_sub(1).map_or(1, |before| REDUCTIONS[before]));
        let (color, extra) = match pass % 2 {
            0 => (
                [(from_max - from_min) / (max - min), (from_min - min) / (max - min), 0.0, 0.0],
                [1.0 / read.width as f32, 0.0],
            ),
            // Darkening every level's edges would leave thick black lines.
            _ => ([if pass == 1 { frame.look.blur1_edge_darken } else { 0.0 }; 4], [0.0, 1.0 / read.height as f32]),
        };
        list.cover((Target::Reduced(pass), shader), |corner| Vertex {
            color: color.map(|number| number as f32),
            extra,
            ..corner
        });
    }
}
