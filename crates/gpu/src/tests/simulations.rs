//! Compares each simulation with its mathematical model.

use std::{collections::BTreeSet, f32::consts::TAU};

use super::rig::{Pixels, Rig, TempFile, assert_near};
use afterimage_core::command::{Arg, Command};

type Cells = BTreeSet<(u32, u32)>;

const GLIDER: [(u32, u32); 5] = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];

fn live_cells(pixels: &Pixels) -> Cells {
    let all = (0..pixels.size.width).flat_map(|x| (0..pixels.size.height).map(move |y| (x, y)));
    all.filter(|&(x, y)| pixels.texel(x, y)[0] > 0.5).collect()
}

fn life(cells: &[(u32, u32)], settings: &str, tick_rate: u32) -> Rig {
    let board = TempFile::png(15, 13, |x, y| [255 * u8::from(cells.contains(&(x, y))); 4]);
    let chains = format!("source: [image: {{ file: {board} }}, life: {{ cell_size: 1, feed: once, {settings} }}]");
    Rig::at_rate(tick_rate, &chains, 15, 13)
}

fn glider_after(generations: u32) -> Cells {
    GLIDER.iter().map(|(x, y)| ((x + generations / 4) % 15, (y + generations / 4) % 13)).collect()
}

#[test]
fn a_glider_flies_across_the_edges_at_the_rate_whatever_the_tick_rate() {
    for (tick_rate, rate, ticks) in [(60, 56, 60), (30, 200, 9), (144, 7, 83)] {
        let history = life(&GLIDER, &format!("rate: {rate}"), tick_rate).run(ticks).history();
        assert_eq!(live_cells(&history), glider_after(ticks * rate / tick_rate));
    }
}

#[test]
fn life_restarts_on_reset_and_on_clear_and_pauses_while_off() {
    let mut rig = life(&GLIDER, "rate: 60", 60);
    for restart in ["/fx/life/reset", "/master/clear"] {
        assert_eq!(live_cells(&rig.run(9).send(restart, 1.0).run(4).history()), glider_after(4));
    }
    rig.send("/fx/life/enabled", 0.0).run(7).send("/fx/life/enabled", 1.0);
    assert_eq!(live_cells(&rig.run(4).history()), glider_after(8));
}

#[test]
fn life_follows_other_rules() {
    // Under Seeds every cell dies, and one with two neighbours is born.
    let seeds = life(&[(5, 5), (6, 5)], "rate: 60, rule: b2/s", 60).run(1).history();
    assert_eq!(live_cells(&seeds), Cells::from([(5, 4), (6, 4), (5, 6), (6, 6)]));
    let six = [(4, 4), (5, 4), (6, 4), (4, 6), (5, 6), (6, 6)];
    let born = |rule: &str| {
        live_cells(&life(&six, &format!("rate: 60, preset: {rule}"), 60).run(1).history()).contains(&(5, 5))
    };
    assert_eq!([born("conway"), born("highlife")], [false, true]);
}

#[test]
fn a_ripple_travels_at_its_speed_and_comes_back_from_a_wall() {
    // A ridge across a narrow pool is a wave in one dimension: half goes each way, at 0.5 cells a step.
    let ridge = TempFile::png(200, 16, |x, _| [(255.0 * (-((x as f32 - 49.5) / 6.0).powi(2)).exp()) as u8, 0, 0, 255]);
    let ripple = "ripple: { feed: once, stir: 1, tension: 0.25, rate: 600, half_life: 60 }";
    let mut rig = Rig::scene(&format!("source: [image: {{ file: {ridge} }}, {ripple}]"), 200, 16);
    let mut troughs = |ticks, halves: [std::ops::Range<u32>; 2]| {
        let water = rig.run(ticks).buffer("ripple", "water");
        halves.map(|half| half.map(|x| (water.texel(x, 8)[0], x)).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap())
    };
    let [(_, left), (_, right)] = troughs(6, [0..50, 50..200]);
    assert_near([left as f32, right as f32], [19.5, 79.5], 1.0);
    let [(depth, reflected), (_, right)] = troughs(10, [0..80, 80..200]);
    assert_near([reflected as f32, right as f32], [29.5, 129.5], 1.5);
    // A trough comes back as a trough, a little spread by the damping.
    assert_near([depth], [-0.5], 0.1);
}

#[test]
fn reaction_matches_gray_scott_integrated_on_the_cpu() {
    let (feed, kill) = (0.03f32, 0.062f32);
    let reaction = "reaction: { preset: spots, feed: once, diffusion: 1, rate: 600 }";
    let mut rig = Rig::scene(&format!("source: [dot: {{ x: 0.4, radius: 0.15 }}, {reaction}]"), 32, 32);
    let mut dish = rig.run(1).buffer("reaction", "dish");
    for _ in 0..300 {
        let step = |n: u32| {
            let near = |dx: u32, dy: u32| dish.texel((n % 32 + dx + 31) % 32, (n / 32 + dy + 31) % 32);
            let weights = [0.05, 0.2, 0.05, 0.2, -1.0, 0.2, 0.05, 0.2, 0.05];
            let laplacian =
                |channel: usize| (0..9).map(|tap| weights[tap as usize] * near(tap % 3, tap / 3)[channel]).sum::<f32>();
            let [a, b, ..] = near(1, 1);
            let next_a = a + laplacian(0) - a * b * b + feed * (1.0 - a);
            let next_b = b + 0.5 * laplacian(1) + a * b * b - (feed + kill) * b;
            [next_a, next_b, 0.0, 0.0]
        };
        dish.texels = (0..32 * 32).map(step).collect();
    }
    let found = rig.run(30).buffer("reaction", "dish");
    assert!(dish.mean(1) > 0.01 && found.distance(&dish) < 1e-5, "{} apart", found.distance(&dish));
}

#[test]
fn projection_leaves_the_fluid_almost_without_divergence() {
    let rms = |values: Vec<f32>| (values.iter().map(|value| value * value).sum::<f32>() / values.len() as f32).sqrt();
    for (iterations, max_ratio) in [(16, 0.25), (200, 0.03)] {
        let chains = format!("source: [orbit: {{ radius: 0.1 }}, fluid: {{ jet: 8, iterations: {iterations} }}]");
        let mut rig = Rig::scene(&chains, 64, 64);
        let (velocity, before) = (rig.run(20).buffer("fluid", "velocity"), rig.buffer("fluid", "outflow"));
        let face = |x: u32, y: u32, channel: usize| if x < 32 && y < 32 { velocity.texel(x, y)[channel] } else { 0.0 };
        let outflow = |(x, y): (u32, u32)| {
            face(x, y, 0) - face(x.wrapping_sub(1), y, 0) + face(x, y, 1) - face(x, y.wrapping_sub(1), 1)
        };
        let after = rms((0..32 * 32).map(|n| outflow((n % 32, n / 32))).collect());
        let before = rms(before.texels.iter().map(|texel| texel[0]).collect());
        assert!(velocity.peak() > 0.1 && after < max_ratio * before, "{before} became {after} in {iterations} rounds");
        assert!((0..32).all(|along| face(31, along, 0) == 0.0 && face(along, 31, 1) == 0.0));
    }
}

#[test]
fn particles_spawn_in_bright_areas_and_move_with_the_lift() {
    let particles =
        "particles: { count: 20000, flow: 0, speed: 0, lift: 0.3, inertia: 0.01, life: 30, palette: mono, gain: 8 }";
    let mut rig = Rig::scene(&format!("source: [dot: {{ x: -0.2, y: -0.3, radius: 0.1 }}, {particles}]"), 64, 64);
    let early = rig.run(5).draw_once("dot").run_for(1.0).history().centroid();
    assert_near(early, [-0.2, 0.01], 0.015);
    assert_near(rig.run_for(0.5).history().centroid(), [-0.2, early[1] + 0.15], 0.005);
    assert_eq!(Rig::scene("source: [particles]", 16, 16).run(5).history().peak(), 0.0);
}

#[test]
fn growth_is_one_connected_fractal_and_repeats_exactly() {
    let grow = || {
        let chains = "source: [dot: { radius: 0.012 }, growth: { feed: once, life: 600, density: 0.04, rate: 480 }]";
        live_cells(&Rig::scene(chains, 128, 128).run(70).buffer("growth", "frost"))
    };
    let frost = grow();
    let (mut unreached, mut open) = (frost.clone(), vec![(64u32, 64u32)]);
    while let Some((x, y)) = open.pop() {
        if unreached.remove(&(x, y)) {
            open.extend([(x + 1, y), (x.wrapping_sub(1), y), (x, y + 1), (x, y.wrapping_sub(1))]);
        }
    }
    // The mass within a radius grows as its 1.7th power in the limit, and as its square in a solid disc.
    let within =
        |radius: f32| frost.iter().filter(|(x, y)| (*x as f32 - 63.5).hypot(*y as f32 - 63.5) < radius).count() as f32;
    let dimension = (within(24.0) / within(6.0)).ln() / 4f32.ln();
    let (cells, apart) = (frost.len(), unreached.len());
    assert!(apart == 0 && (1.45..1.9).contains(&dimension), "{cells} cells, {apart} apart, dimension {dimension}");
    assert!(frost == grow());
}

#[test]
fn lsystem_matches_turtle_graphics_of_the_expanded_string() {
    let rewrite = |text: String, _| text.replace('F', "FF").replace('X', "F[+X]F[-X]+X");
    let (mut turtle, mut stack, mut middles, mut reach) = ((0f32, 0f32, 0f32), Vec::new(), Vec::new(), 0f32);
    for letter in (0..3).fold("X".to_owned(), rewrite).chars() {
        let (x, y, angle) = turtle;
        match letter {
            'F' => {
                turtle = (x - angle.sin(), y + angle.cos(), angle);
                middles.push(((x + turtle.0) / 2.0, (y + turtle.1) / 2.0));
                reach = reach.max(turtle.0.hypot(turtle.1));
            }
            '+' => turtle.2 += 30f32.to_radians(),
            '-' => turtle.2 -= 30f32.to_radians(),
            '[' => stack.push(turtle),
            ']' => turtle = stack.pop().unwrap(),
            _ => {}
        }
    }
    let plant = "lsystem: { preset: weed, depth: 3, angle: 30, sway: 0, size: 0.7, maturity: 2, thickness: 0.02, palette: [white, white] }";
    let history = Rig::scene(&format!("source: [dot: {{ x: 0.1, y: -0.3 }}, {plant}]"), 256, 256).run(2).history();
    let middles: Vec<_> = middles.iter().map(|(x, y)| (0.1 + 0.7 * x / reach, -0.3 + 0.7 * y / reach)).collect();
    assert!(middles.iter().all(|&(x, y)| history.at(x, y)[0] > 0.3));
    let is_near_a_stem = |[x, y]: [f32; 2]| middles.iter().any(|m| (m.0 - x).hypot(m.1 - y) < 0.04);
    assert!(history.positions().all(|(at, texel)| texel[0] == 0.0 || is_near_a_stem(at)));
}

/// An asymmetric kernel whose sum is not 1.
fn kernel() -> [f32; 25] {
    std::array::from_fn(|n| ((n * n * 7 + n) % 23) as f32 / 100.0 - 0.09)
}

/// The kernel after `contrast` and `drift`, with its centre adjusted.
fn shaped(contrast: f32, drift: f32) -> [f32; 25] {
    let w = kernel();
    let mut shaped =
        std::array::from_fn(|n| 0.04 + contrast * ((w[n] + w[24 - n]) / 2.0 - 0.04 + drift * (w[n] - w[24 - n]) / 2.0));
    shaped[12] += 1.0 - shaped.iter().sum::<f32>();
    shaped
}

#[test]
fn fir_follows_its_formula() {
    let fir = "fir: { start: noise, feed: once, rate: 60, spacing: 2.7, jitter: 0, persistence: -0.2, contrast: 0.8, drift: 1.5 }";
    let mut rig = Rig::scene(&format!("source: [{fir}]"), 23, 17);
    rig.apply(Command::set("/fx/fir/kernel", kernel().map(|weight| Arg::Number(weight.into()))));
    let (before, after, weights) =
        (rig.run(1).buffer("fir", "image"), rig.run(1).buffer("fir", "image"), shaped(0.8, 1.5));
    for (x, y) in (0..23).flat_map(|x| (0..17).map(move |y| (x, y))) {
        let along = |at: u32, tap: usize, size: i32| {
            (at as i32 + (2.7 * (tap as f32 - 2.0)).round() as i32).rem_euclid(size) as u32
        };
        let expected = [0, 1, 2].map(|channel| {
            let sum: f32 =
                (0..25).map(|n| weights[n] * before.texel(along(x, n % 5, 23), along(y, n / 5, 17))[channel]).sum();
            (-0.2 * before.texel(x, y)[channel] + 1.2 * sum).clamp(0.0, 1.0)
        });
        assert_near([0, 1, 2].map(|channel| after.texel(x, y)[channel]), expected, 1e-5);
    }
}

#[test]
fn fir_multiplies_stripes_by_its_frequency_response() {
    let (spacing, jitter, persistence, weights) = (10.0, 0.2, 0.25, shaped(1.0, 1.0));
    for (fx, fy) in [(2.0 / 128.0, 0.0), (3.0 / 128.0, -5.0 / 128.0)] {
        let fir = format!(
            "kernel: {:?}, start: stripes, stripes_x: {fx}, stripes_y: {fy}, spacing: {spacing}, jitter: {jitter}, persistence: {persistence}",
            kernel()
        );
        let chains = format!("source: [fir: {{ {fir}, feed: once, rate: 60 }}]");
        let image = Rig::scene(&chains, 128, 128).run(1).buffer("fir", "image");
        let predicted = [f32::cos, f32::sin].map(|wave| {
            let tap = |n: usize| {
                let phase = TAU * spacing * (fx * ((n % 5) as f32 - 2.0) + fy * ((n / 5) as f32 - 2.0));
                weights[n] * wave(phase) * if phase == 0.0 { 1.0 } else { (jitter * phase).sin() / (jitter * phase) }
            };
            persistence * wave(0.0) + (1.0 - persistence) * (0..25).map(tap).sum::<f32>()
        });
        // The stripes start with an amplitude of 0.1.
        let found = [f32::cos, f32::sin].map(|wave| {
            let term = |n: u32| {
                (image.texel(n % 128, n / 128)[0] - 0.5) * wave(-TAU * (fx * (n % 128) as f32 + fy * (n / 128) as f32))
            };
            (0..128 * 128).map(term).sum::<f32>() / (0.05 * 128.0 * 128.0)
        });
        assert_near(found, predicted, 0.015);
    }
}

#[test]
fn fir_stamps_its_dots_and_keeps_to_its_bit_depth() {
    let chains = "source: [fir: { start: dots, bit_depth: 8, rate: 60, spacing: 2 }]";
    let image = Rig::scene(chains, 96, 48).run(5).buffer("fir", "image");
    let dots = [16, 48, 80].map(|x| image.texel(x, 24));
    assert_eq!(dots, [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]]);
    assert!(image.texels.as_flattened().iter().all(|value| (value * 255.0 - (value * 255.0).round()).abs() < 1e-3));
}

#[test]
fn a_new_cell_size_keeps_the_cells() {
    let block = [(6, 5), (7, 5), (6, 6), (7, 6)];
    let history = life(&block, "rate: 60", 60).run(2).send("/fx/life/cell_size", 2.0).run(2).history();
    assert_eq!(live_cells(&history).len(), 16);
}
