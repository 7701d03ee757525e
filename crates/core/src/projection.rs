//! Which part of the canvas a window shows, and where.

use crate::size::{Rect, Size};

/// Rows that map a point (x, y, 1) to another, to be divided by its last part.
pub type Homography = [[f64; 3]; 3];

/// The left, the top, the width and the height of a part of the canvas, as shares of it.
pub type Region = [f64; 4];

/// Places run from 0 to 1, from the top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projection {
    pub region: Region,
    /// Left for right, and top for bottom.
    pub flip: [bool; 2],
    /// Counter-clockwise, after the flip.
    pub quarter_turns: usize,
    /// Where in the window the turned picture has its corners, clockwise from the top left. Otherwise it is letterboxed.
    pub corners: Option<[[f64; 2]; 4]>,
}

impl Default for Projection {
    fn default() -> Self {
        Self { region: [0.0, 0.0, 1.0, 1.0], flip: [false; 2], quarter_turns: 0, corners: None }
    }
}

pub fn map(rows: Homography, [x, y]: [f64; 2]) -> [f64; 2] {
    let [x, y, w] = rows.map(|row| row[0] * x + row[1] * y + row[2]);
    [x / w, y / w]
}

/// Whether corners go clockwise round a shape without dents.
pub fn is_convex(corners: [[f64; 2]; 4]) -> bool {
    (0..4).all(|first| {
        let [a, b, c] = [0, 1, 2].map(|step| corners[(first + step) % 4]);
        (b[0] - a[0]) * (c[1] - b[1]) - (b[1] - a[1]) * (c[0] - b[0]) > 1e-6
    })
}

impl Projection {
    /// The size of what is shown of a canvas.
    pub fn shown(&self, canvas: Size) -> Size {
        let side = |pixels: u32, share: f64| (f64::from(pixels) * share).round().max(1.0) as u32;
        let (width, height) = (side(canvas.width, self.region[2]), side(canvas.height, self.region[3]));
        if self.quarter_turns.is_multiple_of(2) { Size::new(width, height) } else { Size::new(height, width) }
    }

    /// The canvas of which a window of that size shows pixel for pixel.
    pub fn canvas_for(&self, window: Size) -> Size {
        let [left, top, width, height] = self.region;
        let turned = Self { region: Self::default().region, ..*self }.shown(window);
        Self { region: [left, top, width.recip(), height.recip()], ..Self::default() }.shown(turned)
    }

    /// From the window to the region, which runs from 0 to 1 too.
    pub fn to_region(self, window: Size, canvas: Size) -> Homography {
        let mut corners = self.corners.unwrap_or_else(|| {
            let Rect { x, y, width, height } = self.shown(canvas).letterbox(window);
            let corners = [[x, y], [x + width, y], [x + width, y + height], [x, y + height]];
            corners.map(|[x, y]| [f64::from(x) / f64::from(window.width), f64::from(y) / f64::from(window.height)])
        });
        corners.rotate_right(self.quarter_turns % 4);
        for (_, pairs) in self.flip.into_iter().zip([[(0, 1), (2, 3)], [(0, 3), (1, 2)]]).filter(|(flips, _)| *flips) {
            pairs.into_iter().for_each(|(one, other)| corners.swap(one, other));
        }
        inverse(from_square(corners))
    }

    /// Where a place in the window lies on the canvas.
    pub fn to_canvas(self, window: Size, canvas: Size, place: [f64; 2]) -> [f64; 2] {
        let ([x, y], [left, top, width, height]) = (map(self.to_region(window, canvas), place), self.region);
        [left + x * width, top + y * height]
    }
}

/// The map that takes the corners of the unit square to these.
fn from_square([a, b, c, d]: [[f64; 2]; 4]) -> Homography {
    let cross = |p: [f64; 2], q: [f64; 2]| p[0] * q[1] - p[1] * q[0];
    let [side, base] = [b, d].map(|corner| [corner[0] - c[0], corner[1] - c[1]]);
    let bend = [0, 1].map(|axis| a[axis] - b[axis] + c[axis] - d[axis]);
    let [g, h] = [cross(bend, base), cross(side, bend)].map(|part| part / cross(side, base));
    let row = |axis: usize| [b[axis] * (1.0 + g) - a[axis], d[axis] * (1.0 + h) - a[axis], a[axis]];
    [row(0), row(1), [g, h, 1.0]]
}

fn inverse(rows: Homography) -> Homography {
    let at = |row: usize, column: usize| rows[row % 3][column % 3];
    let cofactor = |row, column| {
        at(row + 1, column + 1) * at(row + 2, column + 2) - at(row + 1, column + 2) * at(row + 2, column + 1)
    };
    let determinant: f64 = (0..3).map(|column| at(0, column) * cofactor(0, column)).sum();
    std::array::from_fn(|row| std::array::from_fn(|column| cofactor(column, row) / determinant))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lands(projection: Projection, place: [f64; 2]) -> [f64; 2] {
        projection.to_canvas(Size::new(100, 100), Size::new(100, 100), place).map(|part| (part * 1e6).round() / 1e6)
    }

    #[test]
    fn pinned_corners_show_the_corners_and_the_diagonals_cross_at_the_centre() {
        let corners = [[0.25, 0.0], [0.75, 0.0], [1.0, 0.9], [0.0, 0.9]];
        let pinned = Projection { corners: Some(corners), ..Projection::default() };
        assert_eq!(corners.map(|corner| lands(pinned, corner)), [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]);
        assert_eq!(lands(pinned, [0.5, 0.3]), [0.5, 0.5]);
        assert!(is_convex(corners) && !is_convex([corners[1], corners[0], corners[2], corners[3]]));
    }

    #[test]
    fn a_turn_is_counter_clockwise_and_follows_the_flip() {
        let turned = Projection { quarter_turns: 1, ..Projection::default() };
        assert_eq!(lands(turned, [0.0, 0.0]), [1.0, 0.0]);
        assert_eq!(lands(Projection { flip: [true, false], ..turned }, [0.0, 0.0]), [0.0, 0.0]);
        let quarter = Projection { region: [0.5, 0.0, 0.5, 0.5], flip: [false, true], ..Projection::default() };
        assert_eq!(lands(quarter, [0.0, 0.0]), [0.5, 0.5]);
    }
}
