//! A size in pixels, and how one is fitted into another.

use std::{fmt, str::FromStr};

use crate::diagnostic::Diagnostic;

/// A size in pixels. It displays and parses as `1920x1080`, and parsing allows sides from 1 to 16384.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
}

impl Size {
    /// 1920 by 1080.
    pub const FULL_HD: Self = Self::new(1920, 1080);
    /// 1280 by 720.
    pub const HD: Self = Self::new(1280, 720);
    const MAX_SIDE: u32 = 16384;

    /// A size with these sides, which are not checked.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    /// The width over the height.
    pub fn aspect(self) -> f64 {
        f64::from(self.width) / f64::from(self.height)
    }

    /// Rounds each side up to an even number, as video encoders need.
    pub fn even(self) -> Self {
        Self::new(self.width.next_multiple_of(2), self.height.next_multiple_of(2))
    }

    /// This size with each side divided `by` a number, and rounded up.
    pub fn reduced(self, by: u32) -> Self {
        Self::new(self.width.div_ceil(by), self.height.div_ceil(by))
    }

    /// Shrinks this size to fit into `frame`, keeping its aspect ratio. It never enlarges.
    pub fn within(self, frame: Size) -> Self {
        let [.., width, height] = self.letterbox(Self::new(self.width.min(frame.width), self.height.min(frame.height)));
        Self::new(width as u32, height as u32)
    }

    /// The left, top, width and height of the largest centred rectangle with this aspect ratio in `frame`, in whole
    /// pixels.
    pub(crate) fn letterbox(self, frame: Size) -> [f64; 4] {
        let (frame_width, frame_height) = (f64::from(frame.width), f64::from(frame.height));
        let width = frame_width.min((frame_height * self.aspect()).round()).max(1.0);
        let height = frame_height.min((frame_width / self.aspect()).round()).max(1.0);
        [((frame_width - width) / 2.0).floor(), ((frame_height - height) / 2.0).floor(), width, height]
    }
}

impl FromStr for Size {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let side = |side: &str| side.trim().parse().ok().filter(|n| (1..=Self::MAX_SIDE).contains(n));
        let size = text.split_once(['x', 'X', '×']).and_then(|(x, y)| Some(Self::new(side(x)?, side(y)?)));
        let remedy = format!("write it like 1920x1080, each side from 1 to {}", Self::MAX_SIDE);
        size.ok_or_else(|| Diagnostic::new(format!("`{text}` is not a size")).with_remedy(remedy))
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
    fn a_letterbox_is_centred_and_keeps_the_aspect_ratio() {
        assert_eq!(Size::new(100, 100).letterbox(Size::HD), [280.0, 0.0, 720.0, 720.0]);
        assert_eq!(Size::new(400, 100).letterbox(Size::HD), [0.0, 200.0, 1280.0, 320.0]);
    }

    #[test]
    fn a_size_has_two_positive_sides() {
        assert_eq!("1280X720".parse(), Ok(Size::HD));
        for wrong in ["0x10", "10", "10x-1", "99999x1", "axb"] {
            assert!(wrong.parse::<Size>().is_err(), "{wrong}");
        }
    }
}
