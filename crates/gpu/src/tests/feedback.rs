//! The arithmetic of the feedback loop, and what must leave its history unchanged.

use super::rig::{GPU, Rig, TempFile, assert_near, parse, separate_gpu};
use afterimage_core::size::Size;

#[test]
fn the_history_halves_in_one_half_life_over_the_whole_range() {
    for (half_life, tick_rate) in [(0.02, 100), (0.5, 30), (0.5, 144), (60.0, 60)] {
        let mut rig =
            Rig::at_rate(tick_rate, &format!("source: [solid], loop: [decay: {{ half_life: {half_life} }}]"), 16, 16);
        let history = rig.draw_once("solid").run_for(half_life).history();
        assert_near([history.mean(0), history.mean(3)], [0.5; 2], 0.002);
    }
}

#[test]
fn a_trail_decays_to_exactly_zero() {
    let mut rig = Rig::scene("source: [solid], loop: [decay: { half_life: 0.2 }]", 16, 16);
    assert_eq!(rig.draw_once("solid").run_for(2.6).srgb().peak(), 0.0);
    assert_eq!(rig.run_for(6.0).history().peak(), 0.0);
}

#[test]
fn trails_and_mix_scale_the_half_life() {
    let mut rig = Rig::scene("source: [solid], loop: [decay: { half_life: 0.1, mix: 0.5 }]", 8, 8);
    let history = rig.send("/master/trails", 4.0).run(10).draw_once("solid").run_for(0.8).history();
    assert_near([history.mean(0)], [0.5], 0.002);
}

#[test]
fn breathe_moves_the_half_life_on_a_logarithmic_scale() {
    let mut rig = Rig::scene("source: [solid], loop: [breathe: { min: 0.5, max: 8, period: 2 }]", 8, 8);
    let half_life = |tick: u32| 0.5 * 16f32.powf(0.5 - 0.5 * (tick as f32 / 120.0 * std::f32::consts::TAU).cos());
    let halvings: f32 = (1..=90).map(|tick| 1.0 / 60.0 / half_life(tick)).sum();
    assert_near([rig.draw_once("solid").run(90).history().mean(0)], [(-halvings).exp2()], 0.003);
}

#[test]
fn each_inject_mode_follows_its_formula_at_any_tick_rate() {
    for tick_rate in [30, 120] {
        let after_a_second = |chains: &str| {
            Rig::at_rate(tick_rate, &format!("source: [solid], {chains}"), 8, 8).run_for(1.0).history().mean(0)
        };
        let undecayed = tick_rate as f32 * (1.0 - (-1.0 / tick_rate as f32).exp2());
        let found = [
            "loop: [decay], inject: { gain: 3 }",
            "loop: [], inject: { mode: mix, rate: 2 }",
            "loop: [decay, decay: { id: more }], inject: { mode: add, gain: 0.4 }",
            "loop: [decay: { enabled: false }], inject: { mode: add }",
            "inject: { mode: add, gain: 0.4 }",
            "loop: [decay], inject: { enabled: false }",
        ];
        let expected = [3.0, 1.0 - (-2f32).exp(), 0.4 * 15.0 / 16.0, undecayed, 0.4, 0.0];
        assert_near(found.map(after_a_second), expected, 0.003);
    }
    let over =
        "source: [solid: { color: [0, 1, 0, 0.25] }], loop: [solid: { id: under, color: red }], inject: { mode: over }";
    assert_near(Rig::scene(over, 8, 8).run(2).history().texel(0, 0), [0.75, 0.25, 0.0, 1.0], 0.002);
}

#[test]
fn a_faint_source_accumulates_in_a_long_trail() {
    let mut rig =
        Rig::scene("source: [solid], loop: [decay: { half_life: 60 }], inject: { mode: add, gain: 0.05 }", 16, 16);
    assert_near([rig.run_for(5.0).history().mean(0)], [0.05 * (1.0 - (-5f32 / 60.0).exp2())], 2e-5);
}

#[test]
fn each_blend_follows_its_formula() {
    let (under, over) = (0.2f32, 0.6f32);
    let blends =
        [("over", over), ("add", 0.8), ("max", over), ("screen", 0.68), ("multiply", 0.12), ("difference", 0.4)];
    let grey = |linear: f32| format!("color: [{0}, {0}, {0}]", 1.055 * linear.powf(1.0 / 2.4) - 0.055);
    for (blend, expected) in blends {
        let source =
            format!("source: [solid: {{ {} }}, solid: {{ id: top, blend: {blend}, {} }}]", grey(under), grey(over));
        let mut rig = Rig::scene(&source, 8, 8);
        let found = [rig.run(1).history().mean(0), rig.send("/fx/top/mix", 0.0).run(9).history().mean(0)];
        assert_near(found, [expected, under], 0.002);
    }
}

#[test]
fn hue_rotates_per_second_in_the_loop_and_once_in_post() {
    let red = "source: [solid: { color: red }]";
    for tick_rate in [30, 120] {
        let mut rig = Rig::at_rate(tick_rate, &format!("{red}, loop: [hue: {{ amount: 80, spin: 40 }}]"), 8, 8);
        assert_near(rig.draw_once("solid").run_for(1.0).history().texel(0, 0), [0.0, 1.0, 0.0, 1.0], 0.005);
    }
    let mut rig = Rig::scene(&format!("{red}, post: [hue: {{ amount: 120, spin: 120 }}]"), 8, 8);
    assert_eq!(rig.run(1).srgb().texel(0, 0), [0.0, 255.0, 0.0, 255.0]);
    assert_eq!(rig.run(60).srgb().texel(0, 0), [0.0, 0.0, 255.0, 255.0]);
}

#[test]
fn limit_drains_the_excess_without_changing_the_half_life() {
    for tick_rate in [30, 120] {
        let remaining = |gain: u32, limit: &str| {
            let chains = format!("source: [solid], loop: [{limit}], inject: {{ gain: {gain} }}");
            Rig::at_rate(tick_rate, &chains, 8, 8).draw_once("solid").run_for(0.5).history().mean(0)
        };
        let cases = [(5, "limit: { rate: 2 }"), (5, "limit: { mode: hard }"), (1, "limit, decay")];
        assert_near(cases.map(|(gain, limit)| remaining(gain, limit)), [1.8, 1.0, 0.5], 0.005);
    }
}

#[test]
fn a_cut_keeps_the_history_and_a_clear_or_no_loop_does_not() {
    let mut rig =
        Rig::yaml(&GPU, "scenes: [{ name: a, source: [solid] }, { name: b, loop: [] }, { name: c }]", Size::new(8, 8));
    let mut after = |address, number| rig.send(address, number).run(2).history().peak();
    let steps =
        [("/scene/go", 1.0), ("/scene/go", 2.0), ("/master/clear", 1.0), ("/scene/go", 1.0), ("/scene/go", 3.0)];
    assert_eq!(steps.map(|(address, number)| after(address, number)), [1.0, 1.0, 0.0, 1.0, 0.0]);
}

#[test]
fn a_steady_tick_creates_nothing_on_the_gpu() {
    // Its own device, because other tests create things on the shared one.
    let gpu = separate_gpu();
    let setlist = "scenes: [{ name: a, source: [orbit], loop: [swirl, decay], post: [kaleido, bloom] }]";
    let mut rig = Rig::yaml(&gpu, setlist, Size::new(64, 36));
    let mut run = |ticks| {
        for _ in 0..ticks {
            rig.run(1);
            gpu.wait(None);
        }
        gpu.objects_created()
    };
    assert_eq!(run(3), run(30));
}

#[test]
fn an_edit_keeps_the_history_the_simulations_and_what_was_set() {
    let chains = "source: [polygon, life: { cell_size: 1, feed: once }], loop: [decay]";
    let [mut edited, mut plain] = [0; 2].map(|_| Rig::scene(chains, 48, 48));
    for rig in [&mut edited, &mut plain] {
        rig.send("/fx/decay/half_life", 3.0).run(20);
    }
    let text = edited.setlist.text.replace("polygon", "dot: { mix: 0 }, polygon");
    edited.reload(parse(&text));
    assert!(edited.run(20).srgb() == plain.run(20).srgb() && plain.srgb().peak() > 0.0);
}

#[test]
fn a_stage_that_is_off_costs_no_pass_and_comes_on_in_the_next_tick() {
    let mut rig =
        Rig::scene("source: [dot], loop: [drag, decay], post: [rotate, bloom: { enabled: false, amount: 2 }]", 48, 48);
    let passes = |rig: &mut Rig| {
        let compiled = rig.renderer.scenes().load(rig.engine.scene()).unwrap();
        compiled.canvas_passes(&rig.run(1).engine.plan().active_scenes[0].stages)
    };
    assert_eq!(passes(&mut rig), 3);
    let plain = rig.srgb();
    assert_eq!(passes(rig.send("/fx/bloom/enabled", 1.0)), 4);
    assert!(rig.srgb().mean(0) > plain.mean(0) + 1.0);
    assert_eq!(passes(rig.send("/fx/bloom/mix", 0.0).send("/fx/drag/enabled", 0.0).run(9)), 2);
    assert!(rig.srgb().distance(&plain) < 0.1);
}

#[test]
fn specialised_passes_run_for_the_reference_scene_and_match_the_full_ones() {
    let text = include_str!("../../../../tests/reference.yaml");
    // This version is specialised for other values. Setting it to the reference's values makes it run its full passes.
    let other = text
        .replace("amount: 100", "amount: 100, edge: wrap")
        .replace("segments: 6", "segments: 6, x: 0.1, y: 0.1, edge: black");
    let [mut specialised, mut full] = [text, &other].map(|text| Rig::yaml(&GPU, text, Size::new(96, 54)));
    full.send("/fx/*/edge", 0.0).send("/fx/kaleido/[xy]", 0.0);
    let forms = [&mut specialised, &mut full].map(|rig| {
        let scene = rig.run(300).engine.scene();
        let compiled = rig.renderer.scenes().load(scene).unwrap();
        let (route, stages) = (&compiled.program.routes[0], &rig.engine.plan().active_scenes[0].stages);
        route.alone.canvas_passes().map(|pass| compiled.is_specialised(pass, stages)).collect::<Vec<_>>()
    });
    assert_eq!(forms, [[true; 2], [false; 2]]);
    assert!(specialised.srgb().distance(&full.srgb()) < 0.05 && specialised.srgb().mean(1) > 5.0);
}

#[test]
fn one_function_can_fill_buffers_of_two_formats() {
    let file = TempFile::wgsl(
        "/*\nversion: 1\nbuffers: { a: { height: 4 }, b: { height: 4, format: srgb8 } }
passes: [{ run: fill, into: a }, { run: fill, into: b }]\n*/
        fn fill(at: vec2f, texel: vec2i) -> vec4f { return vec4f(0.25); }
        fn draw(at: vec2f) -> vec4f { return a(at) + b(at); }",
    );
    let mut rig = Rig::scene(&format!("source: [wgsl: {{ file: {file} }}]"), 8, 8);
    assert!((rig.run(1).srgb().mean(0) - 188.0).abs() < 2.0);
}
