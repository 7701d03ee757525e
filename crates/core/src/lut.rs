//! Reads colour lookup tables in the `.cube` format, as Adobe and DaVinci Resolve write it.

use image::{Rgba, Rgba32FImage};

use crate::diagnostic::Diagnostic;

/// A table that is not a plain cube of up to this many points a side is resampled to one.
const MAX_SIDE: usize = 65;
const MAX_3D_SIZE: usize = 256;
const MAX_1D_SIZE: usize = 65536;
/// Far beyond any colour, and well within a half float.
const MAX_VALUE: f32 = 1000.0;

type Rgb = [f32; 3];

/// A cube of colours over the inputs from 0 to 1, as an image of one square for each level of blue, side by side. In each
/// square red rises to the right and green downward.
pub struct Lut(pub Rgba32FImage);

/// A file has a table of curves, a cube, or both. The curves come first.
struct Table {
    size: usize,
    /// The inputs at the first and at the last point.
    domain: [Rgb; 2],
    values: Vec<Rgb>,
}

impl Table {
    const EMPTY: Self = Self { size: 0, domain: [[0.0; 3], [1.0; 3]], values: Vec::new() };

    /// The point at or before an input, and how far the input lies toward the next.
    fn locate(&self, input: f32, channel: usize) -> (usize, f32) {
        let [low, high] = self.domain.map(|end| end[channel]);
        let place = ((input - low) / (high - low)).clamp(0.0, 1.0) * (self.size - 1) as f32;
        let point = (place as usize).min(self.size - 2);
        (point, place - point as f32)
    }

    fn through_curves(&self, color: Rgb) -> Rgb {
        std::array::from_fn(|channel| {
            let (point, part) = self.locate(color[channel], channel);
            self.values[point][channel] * (1.0 - part) + self.values[point + 1][channel] * part
        })
    }

    fn through_cube(&self, color: Rgb) -> Rgb {
        let mut sum = [0.0; 3];
        for corner in 0..8 {
            let (mut index, mut weight) = (0, 1.0);
            for channel in (0..3).rev() {
                let ((point, part), step) = (self.locate(color[channel], channel), corner >> channel & 1);
                index = index * self.size + point + step;
                weight *= if step == 1 { part } else { 1.0 - part };
            }
            sum = std::array::from_fn(|channel| sum[channel] + weight * self.values[index][channel]);
        }
        sum
    }
}

/// Exactly `N` numbers.
fn numbers<const N: usize>(text: &str) -> Option<[f32; N]> {
    let number =
        |word: &str| word.parse::<f32>().ok().filter(|number| number.abs() <= MAX_VALUE.max(MAX_1D_SIZE as f32));
    text.split_whitespace().map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
}

impl Lut {
    /// The error has a line where one is to blame, and no file.
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        let (mut curves, mut cube, mut rows) = (Table::EMPTY, Table::EMPTY, Vec::new());
        for (index, line) in text.trim_start_matches('\u{feff}').replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
            let line = line.split('#').next().unwrap_or_default().trim();
            let (key, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
            let wrong = |wanted: String| Diagnostic::new(format!("this line must have {wanted}")).at_line(index + 1);
            let size = |max| {
                rest.trim()
                    .parse()
                    .ok()
                    .filter(|size| (2..=max).contains(size))
                    .ok_or_else(|| wrong(format!("a size from 2 to {max}")))
            };
            let range =
                || numbers(rest).map(|ends| ends.map(|end| [end; 3])).ok_or_else(|| wrong("two numbers".into()));
            let color = |text| numbers(text).ok_or_else(|| wrong("three numbers".into()));
            match key.to_uppercase().as_str() {
                "LUT_1D_SIZE" => curves.size = size(MAX_1D_SIZE)?,
                "LUT_3D_SIZE" => cube.size = size(MAX_3D_SIZE)?,
                "LUT_1D_INPUT_RANGE" => curves.domain = range()?,
                "LUT_3D_INPUT_RANGE" => cube.domain = range()?,
                "DOMAIN_MIN" => (curves.domain[0], cube.domain[0]) = (color(rest)?, color(rest)?),
                "DOMAIN_MAX" => (curves.domain[1], cube.domain[1]) = (color(rest)?, color(rest)?),
                // Any other keyword, such as TITLE, says nothing about the colours.
                _ if !line.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) => {}
                _ => rows.push(color(line)?.map(|value| value.clamp(-MAX_VALUE, MAX_VALUE))),
            }
        }
        let wanted = curves.size + cube.size.pow(3);
        if wanted == 0 {
            return Err(Diagnostic::new("it has no `LUT_3D_SIZE`").with_remedy("export the LUT as a .cube file"));
        } else if rows.len() != wanted {
            return Err(Diagnostic::new(format!("it has {} colours, and its size needs {wanted}", rows.len())));
        } else if [&curves, &cube].iter().any(|table| (0..3).any(|part| table.domain[0][part] >= table.domain[1][part]))
        {
            return Err(Diagnostic::new("its domain must rise"));
        }
        cube.values = rows.split_off(curves.size);
        curves.values = rows;

        let is_plain = curves.size == 0 && cube.domain == Table::EMPTY.domain;
        let side = if is_plain { cube.size.min(MAX_SIDE) } else { MAX_SIDE } as u32;
        Ok(Self(Rgba32FImage::from_fn(side * side, side, |x, y| {
            let color = [x % side, y, x / side].map(|point| point as f32 / (side - 1) as f32);
            let color = if curves.size > 0 { curves.through_curves(color) } else { color };
            let [red, green, blue] = if cube.size > 0 { cube.through_cube(color) } else { color };
            Rgba([red, green, blue, 1.0])
        })))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::check_text;

    /// Swaps red and blue.
    const CUBE: &str = "0 0 0\n0 0 1\n0 1 0\n0 1 1\n1 0 0\n1 0 1\n1 1 0\n1 1 1\n";

    #[test]
    fn a_cube_curves_and_a_domain_are_applied_in_order() {
        let of_red = |text: &str| Lut::parse(text).map(|Lut(image)| image.get_pixel(image.height() - 1, 0).0);
        let plain =
            format!("\u{feff}TITLE \"1 # 2\"\r\n# made here\r\n\r\nLUT_3D_SIZE 2\r\n{}", CUBE.replace('\n', "\r\n"));
        assert_eq!(of_red(&plain), Ok([0.0, 0.0, 1.0, 1.0]));
        assert_eq!(of_red(&format!("LUT_3D_SIZE 2\nDOMAIN_MAX 2 2 2\n{CUBE}")), Ok([0.0, 0.0, 0.5, 1.0]));
        let curves = "LUT_1D_SIZE 2\n0 1 0\n0.25 0 1\n";
        assert_eq!(of_red(curves), Ok([0.25, 1.0, 0.0, 1.0]));
        assert_eq!(of_red(&format!("LUT_3D_SIZE 2\n{curves}{CUBE}")), Ok([0.0, 1.0, 0.25, 1.0]));

        let error = |text: &str| of_red(text).unwrap_err().to_string();
        assert!(error("LUT_3D_SIZE 3\n0 0 0").contains("its size needs 27"));
        assert!(error("LUT_3D_SIZE 2\n0,5 0 0").contains("three numbers"));
        assert!(error("LUT_3D_SIZE 99999").contains("from 2 to 256"));
    }

    #[test]
    fn mutated_files_do_not_panic() {
        check_text(300, &format!("LUT_3D_SIZE 2\nDOMAIN_MIN 0 0 0\n{CUBE}"), |text| Lut::parse(text).is_ok());
    }
}
