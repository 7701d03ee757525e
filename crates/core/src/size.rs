//! A size in pixels, and how one is fitted into another.

use std::{fmt, str::FromStr};

use crate::diagnostic::Diagnostic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

/// A rectangle in pixels, from the top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl Size {
    pub const FULL_HD: Self = Self::new(1920, 1080);
    pub const HD: Self = Self::new(1280, 720);
    const LONGEST_SIDE: u32 = 16384;

    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    pub fn aspect(self) -> f64 {
        f64::from(self.width) / f64::from(self.height)
    }

    /// Each side rounded up to an even number, as encoders need it.
    pub fn even(self) -> Self {
        Self::new(self.width.next_multiple_of(2), self.height.next_multiple_of(2))
    }

    /// This shape, no larger than it is and no larger than `frame`.
    pub fn within(self, frame: Size) -> Self {
        let fitted = self.letterbox(Self::new(self.width.min(frame.width), self.height.min(frame.height)));
        Self::new(fitted.width as u32, fitted.height as u32)
    }

    /// The largest centred rectangle of this shape in `frame`, on whole pixels.
    pub fn letterbox(self, frame: Size) -> Rect {
        let (frame_width, frame_height) = (f64::from(frame.width), f64::from(frame.height));
        let width = frame_width.min((frame_height * self.aspect()).round()).max(1.0);
        let height = frame_height.min((frame_width / self.aspect()).round()).max(1.0);
        Rect {
            x: ((frame_width - width) / 2.0).floor() as f32,
            y: ((frame_height - height) / 2.0).floor() as f32,
            width: width as f32,
            height: height as f32,
        }
    }
}

impl FromStr for Size {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let side = |side: &str| side.trim().parse().ok().filter(|n| (1..=Self::LONGEST_SIDE).contains(n));
        text.split_once(['x', 'X', '×'])
            .and_then(|(width, height)| Some(Self::new(side(width)?, side(height)?)))
            .ok_or_else(|| {
                Diagnostic::new(format!("`{text}` is not a size"))
                    .with_remedy(format!("write it like 1920x1080, each side from 1 to {}", Self::LONGEST_SIDE))
            })
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_letterbox_is_centred_and_keeps_the_shape() {
        let pillars = Size::new(100, 100).letterbox(Size::HD);
        assert_eq!(pillars, Rect { x: 280.0, y: 0.0, width: 720.0, height: 720.0 });
        let bars = Size::new(400, 100).letterbox(Size::HD);
        assert_eq!(bars, Rect { x: 0.0, y: 200.0, width: 1280.0, height: 320.0 });
    }

    #[test]
    fn a_size_has_two_positive_sides() {
        assert_eq!("1280X720".parse(), Ok(Size::HD));
        for wrong in ["0x10", "10", "10x-1", "99999x1", "axb"] {
            assert!(wrong.parse::<Size>().is_err(), "{wrong}");
        }
    }
}
