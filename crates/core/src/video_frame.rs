//! A frame of video as a decoder gives it, and what its numbers mean.

use crate::size::Size;

pub struct Frame {
    pub layout: Layout,
    /// The planes one after another, without padding.
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    pub size: Size,
    /// A pixel's width over its height.
    pub pixel_aspect: f64,
    pub pixels: Pixels,
    pub matrix: Matrix,
    /// Whether black and white are the ends of the numbers' range, and not 16 and 235.
    pub full_range: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pixels {
    pub planes: Planes,
    pub bits: u32,
    pub has_alpha: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Planes {
    /// One, with four bytes for each pixel.
    Rgba,
    Bgra,
    /// Green, blue and red.
    Gbr,
    /// Luma, and two of chroma with one sample for so many pixels across and down.
    Yuv([u32; 2]),
}

/// The shares of red and of blue in luma.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Matrix(f32, f32);

impl Matrix {
    pub const BT601: Self = Self(0.299, 0.114);
    pub const BT709: Self = Self(0.2126, 0.0722);
    pub const BT2020: Self = Self(0.2627, 0.0593);
    pub const SMPTE240: Self = Self(0.212, 0.087);
}

impl Layout {
    /// The size of each plane, and the bytes in one of its samples.
    pub fn planes(&self) -> Vec<(Size, u32)> {
        let (Size { width, height }, bytes) = (self.size, self.pixels.bits.div_ceil(8));
        let [across, down] = match self.pixels.planes {
            Planes::Rgba | Planes::Bgra => return vec![(self.size, 4)],
            Planes::Gbr => [1, 1],
            Planes::Yuv(shared) => shared,
        };
        let chroma = Size::new(width.div_ceil(across), height.div_ceil(down));
        let sizes = [self.size, chroma, chroma].into_iter().chain(self.pixels.has_alpha.then_some(self.size));
        sizes.map(|size| (size, bytes)).collect()
    }

    pub fn bytes(&self) -> usize {
        self.planes().iter().map(|(size, bytes)| size.width as usize * size.height as usize * *bytes as usize).sum()
    }

    /// Its size in square pixels.
    pub fn shown(&self) -> Size {
        Size::new((f64::from(self.size.width) * self.pixel_aspect).round().max(1.0) as u32, self.size.height)
    }

    /// What each of a pixel's four numbers adds to its sRGB values and alpha, and then what is always added.
    /// The numbers count from 0 to 1 over one byte's range.
    pub fn conversion(&self) -> [[f32; 4]; 5] {
        let (Pixels { planes, bits, has_alpha }, Matrix(red, blue)) = (self.pixels, self.matrix);
        let (most, step) = (((1 << bits) - 1) as f32 / 255.0, (1 << (bits - 8)) as f32 / 255.0);
        let [r, g, b] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(|color| (color, 0.0, most));
        // Each number's colour, its zero and its span.
        let parts = match planes {
            Planes::Rgba => [r, g, b],
            Planes::Bgra => [b, g, r],
            Planes::Gbr => [g, b, r],
            Planes::Yuv(_) => {
                let (black, luma, chroma) =
                    if self.full_range { (0.0, most, most) } else { (16.0 * step, 219.0 * step, 224.0 * step) };
                let (green, [u, v]) = (1.0 - red - blue, [2.0 - 2.0 * blue, 2.0 - 2.0 * red]);
                [
                    ([1.0; 3], black, luma),
                    ([0.0, -u * blue / green, u], 128.0 * step, chroma),
                    ([v, -v * red / green, 0.0], 128.0 * step, chroma),
                ]
            }
        };
        let mut columns = [[0.0; 4]; 5];
        for (number, (color, zero, span)) in parts.into_iter().enumerate() {
            for (part, share) in color.into_iter().enumerate() {
                columns[number][part] = share / span;
                columns[4][part] -= share * zero / span;
            }
        }
        (columns[3][3], columns[4][3]) = if has_alpha { (most.recip(), 0.0) } else { (0.0, 1.0) };
        columns
    }
}
