//! Output mapping: which part of the canvas a window shows, and its flip, rotation and corner pin.

use crate::size::Size;

/// The rows of a projective transform. Multiply (x, y, 1) by it, and divide by the third component.
pub type Homography = [[f64; 3]; 3];

/// The left, top, width and height of a part of the canvas, as fractions of it.
pub type Region = [f64; 4];

/// How one window shows the canvas. Coordinates run from 0 to 1, from the top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projection {
    /// The part of the canvas that it shows.
    pub region: Region,
    /// Whether it is mirrored horizontally, and vertically.
    pub flip: [bool; 2],
    /// Its rotation counter-clockwise, after the flip, in steps of 90°.
    pub quarter_turns: usize,
    /// The corner pin: where in the window the rotated picture's corners lie, clockwise from the top left. They must be
    /// convex. With `None` the picture is letterboxed.
    pub corners: Option<[[f64; 2]; 4]>,
}

impl Default for Projection {
    fn default() -> Self {
        Self { region: [0.0, 0.0, 1.0, 1.0], flip: [false; 2], quarter_turns: 0, corners: None }
    }
}

fn transform(rows: Homography, [x, y]: [f64; 2]) -> [f64; 2] {
    let [x, y, w] = rows.map(|row| row[0] * x + row[1] * y + row[2]);
    [x / w, y / w]
}

/// Whether the corners go clockwise round a convex shape.
pub(crate) fn is_convex(corners: [[f64; 2]; 4]) -> bool {
    (0..4).all(|first| {
        let [a, b, c] = [0, 1, 2].map(|step| corners[(first + step) % 4]);
        (b[0] - a[0]) * (c[1] - b[1]) - (b[1] - a[1]) * (c[0] - b[0]) > 1e-6
    })
}

impl Projection {
    /// The size of the region in pixels of `canvas`, after the rotation.
    pub fn shown_size(&self, canvas: Size) -> Size {
        let side = |pixels: u32, share: f64| (f64::from(pixels) * share).round().max(1.0) as u32;
        let (width, height) = (side(canvas.width, self.region[2]), side(canvas.height, self.region[3]));
        if self.quarter_turns.is_multiple_of(2) { Size::new(width, height) } else { Size::new(height, width) }
    }

    /// The size of the canvas whose region fills `window` pixel for pixel.
    pub fn canvas_for(&self, window: Size) -> Size {
        let [left, top, width, height] = self.region;
        let turned = Self { region: Self::default().region, ..*self }.shown_size(window);
        Self { region: [left, top, width.recip(), height.recip()], ..Self::default() }.shown_size(turned)
    }

    /// The transform from the window's coordinates to the region's, which also run from 0 to 1.
    pub fn to_region(self, window: Size, canvas: Size) -> Homography {
        let mut corners = self.corners.unwrap_or_else(|| {
            let [x, y, width, height] = self.shown_size(canvas).letterbox(window);
            let corners = [[x, y], [x + width, y], [x + width, y + height], [x, y + height]];
            corners.map(|[x, y]| [x / f64::from(window.width), y / f64::from(window.height)])
        });
        corners.rotate_right(self.quarter_turns % 4);
        if self.flip[0] {
            corners = [1, 0, 3, 2].map(|corner| corners[corner]);
        }
        if self.flip[1] {
            corners.reverse();
        }
        inverse(from_square(corners))
    }

    /// Maps a point in the window to the canvas. A point outside the picture lands outside the region.
    pub fn to_canvas(self, window: Size, canvas: Size, point: [f64; 2]) -> [f64; 2] {
        let [x, y] = transform(self.to_region(window, canvas), point);
        let [left, top, width, height] = self.region;
        [left + x * width, top + y * height]
    }
}

/// The transform that takes the corners of the unit square to these.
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

    fn on_canvas(projection: Projection, point: [f64; 2]) -> [f64; 2] {
        projection.to_canvas(Size::new(100, 100), Size::new(100, 100), point).map(|part| (part * 1e6).round() / 1e6)
    }

    #[test]
    fn pinned_corners_show_the_corners_and_the_diagonals_cross_at_the_centre() {
        let corners = [[0.25, 0.0], [0.75, 0.0], [1.0, 0.9], [0.0, 0.9]];
        let pinned = Projection { corners: Some(corners), ..Projection::default() };
        assert_eq!(corners.map(|corner| on_canvas(pinned, corner)), [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]);
        assert_eq!(on_canvas(pinned, [0.5, 0.3]), [0.5, 0.5]);
        assert!(is_convex(corners) && !is_convex([corners[1], corners[0], corners[2], corners[3]]));
    }

    #[test]
    fn rotation_is_counter_clockwise_and_follows_the_flip() {
        let turned = Projection { quarter_turns: 1, ..Projection::default() };
        assert_eq!(on_canvas(turned, [0.0, 0.0]), [1.0, 0.0]);
        assert_eq!(on_canvas(Projection { flip: [true, false], ..turned }, [0.0, 0.0]), [0.0, 0.0]);
        let quarter = Projection { region: [0.5, 0.0, 0.5, 0.5], flip: [false, true], ..Projection::default() };
        assert_eq!(on_canvas(quarter, [0.0, 0.0]), [0.5, 0.5]);
    }
}
