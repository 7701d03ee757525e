//! The preset's main waveform, in its eight modes.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use lactea_preset::BaseValues;

use super::{
    frame::{Frame, SAMPLES},
    pen::{Pen, WIDE_PIXELS, smoothed, vertex},
};

/// The points of a mode that uses the whole waveform. Some read up to `LAG` samples further.
const POINTS: usize = 480;
/// The modes that plot the sound against itself take the second value this many samples later.
const LAG: usize = 32;
/// A straight waveform ends this far from the centre, a little outside the picture.
const EDGE: f64 = 1.1;

type Line = Vec<[f64; 2]>;

pub fn draw(base: &BaseValues, frame: &Frame, pen: &mut Pen) {
    let look = &frame.look;
    let mode = (look.wave_mode as i32).rem_euclid(8);
    let alpha = opacity(base, frame, mode).clamp(0.0, 1.0);
    if alpha.is_nan() || alpha < 0.004 {
        return;
    }
    let color = [look.wave_r, look.wave_g, look.wave_b].map(|channel| channel.clamp(0.0, 1.0));
    let brightest = color.into_iter().fold(0.0, f64::max);
    let [red, green, blue] =
        color.map(|channel| channel / if look.wave_brighten != 0.0 && brightest > 0.01 { brightest } else { 1.0 });
    let color = [red, green, blue, alpha].map(|channel| channel as f32);

    let mut sound: Vec<_> = (0..SAMPLES).map(|sample| frame.waveform(sample) * f64::from(base.wave_scale)).collect();
    (1..SAMPLES)
        .for_each(|sample| sound[sample] += (sound[sample - 1] - sound[sample]) * f64::from(base.wave_smoothing));
    pen.adds = look.wave_additive != 0.0;
    for line in lines(frame, mode, &sound) {
        let points = smoothed(&line.into_iter().map(|position| vertex(position, color)).collect::<Vec<_>>());
        if look.wave_usedots != 0.0 { pen.dots(&points, 2.0) } else { pen.line(&points, look.wave_thick != 0.0) }
    }
}

fn opacity(base: &BaseValues, Frame { look, moment, inputs, .. }: &Frame, mode: i32) -> f64 {
    // The scattered modes cross themselves often, and more so in fewer pixels.
    let size = usize::from(inputs.size.width >= WIDE_PIXELS) + usize::from(inputs.size.width >= 2 * WIDE_PIXELS);
    let of_mode = match mode {
        1 => 1.25,
        2 | 5 => [0.09, 0.11, 0.13][size],
        3 => [0.15, 0.22, 0.33][size] * 1.3 * moment.treb * moment.treb,
        _ => 1.0,
    };
    let (volume, [start, end]) = (
        (moment.bass + moment.mid + moment.treb) / 3.0,
        [base.mod_wave_alpha_start, base.mod_wave_alpha_end].map(f64::from),
    );
    look.wave_a * of_mode * if base.mod_wave_alpha_by_volume { (volume - start) / (end - start) } else { 1.0 }
}

fn lines(frame: &Frame, mode: i32, sound: &[f64]) -> Vec<Line> {
    let (look, time, [aspect_x, aspect_y]) = (&frame.look, frame.moment.time, frame.aspect());
    let center = [2.0 * look.wave_x - 1.0, 2.0 * look.wave_y - 1.0];
    let around = |[x, y]: [f64; 2]| [center[0] + x * aspect_y, center[1] + y * aspect_x];
    let polar = |radius: f64, angle: f64| around([radius * angle.cos(), radius * angle.sin()]);
    let mystery =
        if look.wave_mystery.abs() > 1.0 { (look.wave_mystery + 1.0).rem_euclid(2.0) - 1.0 } else { look.wave_mystery };
    let most_across = (frame.inputs.size.width as usize / 3).max(2);
    let half = POINTS / 2;
    vec![match mode {
        0 => {
            let point = |index: usize| {
                // The start fades in from what follows the end, so that the circle closes.
                let share = 0.5 - 0.5 * (PI * (10.0 * index as f64 / half as f64).min(1.0)).cos();
                let [own, after_end] = [0, half].map(|offset| sound[(index + half / 2 + offset).min(SAMPLES - 1)]);
                polar(
                    0.5 + 0.4 * (after_end + (own - after_end) * share) + mystery,
                    TAU * index as f64 / (half - 1) as f64 + 0.2 * time,
                )
            };
            (0..half).chain([0]).map(point).collect()
        }
        1 => (0..half)
            .map(|index| polar(0.53 + 0.43 * sound[index] + mystery, FRAC_PI_2 * sound[index + LAG] + 2.3 * time))
            .collect(),
        2 | 3 => (0..POINTS).map(|index| around([sound[index], sound[index + LAG]])).collect(),
        4 => script(sound, POINTS.min(most_across), center, 0.7 + 0.25 * mystery),
        5 => {
            let (sine, cosine) = (0.3 * time).sin_cos();
            let point = |(now, later): (&f64, &f64)| {
                let (x, y) = (2.0 * now * later, now * now - later * later);
                around([x * cosine - y * sine, x * sine + y * cosine])
            };
            sound.iter().zip(&sound[LAG..]).map(point).collect()
        }
        _ => {
            let offsets = if mode == 6 { vec![0.0] } else { vec![look.wave_y.powi(2), -look.wave_y.powi(2)] };
            let line =
                |offset| straight(sound, half.min(most_across), FRAC_PI_2 * look.wave_mystery, center[0], offset);
            return offsets.into_iter().map(line).collect();
        }
    }]
}

/// A line from left to right that keeps some of its `momentum` from point to point, like handwriting.
fn script(sound: &[f64], count: usize, center: [f64; 2], momentum: f64) -> Line {
    let (mut line, sound) = (Line::new(), &sound[(POINTS - count) / 2..]);
    for index in 0..count {
        let own = [
            2.0 * index as f64 / count as f64 - 1.0 + 0.44 * sound[index + 25] + center[0],
            0.47 * sound[index] + center[1],
        ];
        line.push(match line[..] {
            [.., before, last] => {
                [0, 1].map(|axis| own[axis] + (2.0 * last[axis] - before[axis] - own[axis]) * momentum)
            }
            _ => own,
        });
    }
    line
}

/// A line across the picture at an `angle`, whose ends lie `shift` beside the centre. `offset` moves it further.
fn straight(sound: &[f64], count: usize, angle: f64, shift: f64, offset: f64) -> Line {
    let (along, across) = ([angle.cos(), angle.sin()], [-angle.sin(), angle.cos()]);
    let [mut start, mut end] = [-3.0f64, 3.0];
    for axis in (0..2).filter(|axis| along[*axis].abs() > 1e-9) {
        let [a, b] = [-EDGE, EDGE].map(|edge| (edge - shift * across[axis]) / along[axis]);
        (start, end) = (start.max(a.min(b)), end.min(a.max(b)));
    }
    let point = |index: usize| {
        let (length, height) = (
            start + (end - start) * index as f64 / count as f64,
            shift + offset + 0.25 * sound[index + (POINTS - count) / 2],
        );
        [0, 1].map(|axis| length * along[axis] + height * across[axis])
    };
    (0..count).map(point).collect()
}
