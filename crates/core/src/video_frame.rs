//! A decoded frame of video: its planes, and how their samples convert to RGB.

use crate::size::Size;

/// A frame as the decoder delivers it, on the CPU.
pub struct VideoFrame {
    /// How to interpret `bytes`.
    pub layout: FrameLayout,
    /// The planes one after another, without padding: `layout.bytes()` in all.
    pub bytes: Vec<u8>,
}

/// A frame's size, pixel format and colour encoding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrameLayout {
    /// In stored pixels, which may not be square.
    pub size: Size,
    /// A pixel's width over its height.
    pub pixel_aspect: f64,
    /// The pixel format.
    pub pixels: PixelFormat,
    /// The colour matrix, which only YUV uses.
    pub matrix: YuvMatrix,
    /// Whether YUV uses the samples' whole range, and not the limited one in which black and white are 16 and 235.
    pub full_range: bool,
}

/// A pixel format.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PixelFormat {
    /// The components, and how they are split into planes.
    pub planes: Planes,
    /// Bits per sample, from 8 to 16. Above 8, a sample takes two bytes.
    pub bits: u32,
    /// Whether alpha counts. A planar format then has a fourth plane, of full size.
    pub has_alpha: bool,
}

/// How a frame's components are split into planes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Planes {
    /// One packed plane: a byte each of red, green, blue and alpha.
    Rgba,
    /// One packed plane: a byte each of blue, green, red and alpha.
    Bgra,
    /// A plane each of green, blue and red.
    Gbr,
    /// A luma plane and two chroma planes, subsampled by these factors across and down: `[2, 2]` is 4:2:0.
    Yuv([u32; 2]),
}

/// A YUV colour matrix, as the weights of red and of blue in luma (Kr and Kb).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct YuvMatrix(f32, f32);

impl YuvMatrix {
    /// Standard definition.
    pub const BT601: Self = Self(0.299, 0.114);
    /// High definition.
    pub const BT709: Self = Self(0.2126, 0.0722);
    /// Ultra-high definition.
    pub const BT2020: Self = Self(0.2627, 0.0593);
    /// SMPTE 240M, from early high definition.
    pub const SMPTE240: Self = Self(0.212, 0.087);
}

impl FrameLayout {
    /// For each plane, its size and the bytes per sample. A packed pixel counts as one sample.
    pub fn planes(&self) -> Vec<(Size, u32)> {
        let Size { width, height } = self.size;
        let [across, down] = match self.pixels.planes {
            Planes::Rgba | Planes::Bgra => return vec![(self.size, 4)],
            Planes::Gbr => [1, 1],
            Planes::Yuv(subsampling) => subsampling,
        };
        let chroma = Size::new(width.div_ceil(across), height.div_ceil(down));
        let sizes = [self.size, chroma, chroma].into_iter().chain(self.pixels.has_alpha.then_some(self.size));
        sizes.map(|size| (size, self.pixels.bits.div_ceil(8))).collect()
    }

    /// The length of a whole frame.
    pub fn bytes(&self) -> usize {
        self.planes().iter().map(|(size, bytes)| size.width as usize * size.height as usize * *bytes as usize).sum()
    }

    /// The size in square pixels.
    pub fn display_size(&self) -> Size {
        Size::new((f64::from(self.size.width) * self.pixel_aspect).round().max(1.0) as u32, self.size.height)
    }

    /// The affine transform from a pixel's four components to sRGB-encoded colour and alpha: a column for each
    /// component, and then the offset. It expects each sample divided by 255, whatever its depth.
    pub fn conversion(&self) -> [[f32; 4]; 5] {
        let (PixelFormat { planes, bits, has_alpha }, YuvMatrix(red, blue)) = (self.pixels, self.matrix);
        let (max, step) = (((1 << bits) - 1) as f32 / 255.0, (1 << (bits - 8)) as f32 / 255.0);
        let [r, g, b] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(|color| (color, 0.0, max));
        // For each component: the colour that it adds, the sample that means zero, and its span.
        let components = match planes {
            Planes::Rgba => [r, g, b],
            Planes::Bgra => [b, g, r],
            Planes::Gbr => [g, b, r],
            Planes::Yuv(_) => {
                let (black, luma, chroma) =
                    if self.full_range { (0.0, max, max) } else { (16.0 * step, 219.0 * step, 224.0 * step) };
                let (green, [u, v]) = (1.0 - red - blue, [2.0 - 2.0 * blue, 2.0 - 2.0 * red]);
                [
                    ([1.0; 3], black, luma),
                    ([0.0, -u * blue / green, u], 128.0 * step, chroma),
                    ([v, -v * red / green, 0.0], 128.0 * step, chroma),
                ]
            }
        };
        let mut columns = [[0.0; 4]; 5];
        for (component, (color, zero, span)) in components.into_iter().enumerate() {
            for (channel, weight) in color.into_iter().enumerate() {
                columns[component][channel] = weight / span;
                columns[4][channel] -= weight * zero / span;
            }
        }
        (columns[3][3], columns[4][3]) = if has_alpha { (max.recip(), 0.0) } else { (0.0, 1.0) };
        columns
    }
}
