//! What the picture has to survive.

use std::path::Path;

use super::rig::{GPU, Rig, Scratch, assert_near, own_gpu};
use crate::OUTPUT_FORMAT;
use afterimage_core::{setlist::Setlist, size::Size};

#[test]
fn the_picture_recovers_from_nan_and_infinity_wherever_a_shader_writes_them() {
    let poisoned = |header: &str, code: &str| {
        Scratch::wgsl(&format!(
            "/*\nparams: {{ zero: {{ default: 1, range: [0, 1], smooth: false }} }}\n{header}\n*/ {code}"
        ))
    };
    let (nan, infinity) = ("(params.zero / params.zero)", "(1.0 / params.zero)");
    let files = [
        poisoned("", &format!("fn color(light: vec4f, at: vec2f) -> vec4f {{ return light * {nan}; }}")),
        poisoned("", &format!("fn color(light: vec4f, at: vec2f) -> vec4f {{ return light * {infinity}; }}")),
        poisoned("", &format!("fn warp(at: vec2f) -> vec2f {{ return at * {nan}; }}")),
        poisoned(
            "buffers: { own: { format: rgba32f } }\npasses: [{ run: fill, into: own }]",
            &format!(
                "fn fill(at: vec2f, texel: vec2i) -> vec4f {{ return 0.5 * own(at) * {nan} + 0.1; }} fn draw(at: vec2f) -> vec4f {{ return own(at); }}"
            ),
        ),
        Scratch::isf(
            r#""INPUTS": [{"NAME": "zero", "TYPE": "float", "DEFAULT": 1}], "PASSES": [{"TARGET": "own", "PERSISTENT": true, "FLOAT": true}]"#,
            "void main() { gl_FragColor = 0.5 * IMG_THIS_PIXEL(own) * (zero / zero) + 0.2; }",
        ),
    ];
    for file in &files {
        let stage = |id| format!("wgsl: {{ id: {id}, file: {file} }}");
        let chains = format!(
            "source: [dot, {}], loop: [{}, blur, decay: {{ half_life: 0.05 }}], post: [{}, bloom]",
            stage("a"),
            stage("b"),
            stage("c")
        );
        let mut rig = Rig::scene(&chains, 32, 32);
        let before = rig.seconds(1.5).levels();
        let after = rig.send("/fx/?/zero", 0.0).run(12).send("/fx/?/zero", 1.0).seconds(2.0).levels();
        assert!(
            before.peak() > 50.0 && after.distance(&before) < 0.5,
            "{}",
            std::fs::read_to_string(file.path()).unwrap()
        );
    }
}

#[test]
fn a_gpu_that_is_lost_between_ticks_is_reported_and_causes_no_panic() {
    let gpu = own_gpu();
    let scenes = "{ fade: 1, scenes: [{ name: a, source: [dot], post: [bloom] }, { name: b, source: [text, life] }] }";
    let mut rig = Rig::on(&gpu, scenes, Size::new(32, 32));
    rig.renderer.set_guard(Some(&[]));
    rig.run(3).send("/scene/next", 1.0);
    let window = gpu.texture("window", Size::new(48, 32), OUTPUT_FORMAT);
    gpu.device.destroy();
    for _ in 0..3 {
        drop(rig.renderer.tick(rig.engine.tick(&rig.sound, |_| true)));
        rig.renderer.draw(&window.view, Size::new(48, 32));
        rig.renderer.submit();
    }
    gpu.wait(None);
    assert!(gpu.check().unwrap_err().to_string().contains("the GPU was lost"));
}

#[test]
fn after_thirty_days_motion_is_as_smooth_as_in_the_first_second() {
    let clock = Scratch::isf("", "void main() { gl_FragColor = vec4(0.0, 0.5 + 0.4 * sin(TIME * 3.0), 0.0, 1.0); }");
    let setlist = format!(
        "{{ signals: {{ sway: {{ lfo: sine, beats: 4 }}, slow: {{ lfo: sine, seconds: 3 }} }}, scenes: [{{ name: a,
           source: [isf: {{ id: clock, file: {clock} }}, orbit: {{ color: red, radius: 0.1, blend: add }}], post: [rotate: {{ spin: 30 }}],
           modulate: [{{ from: sway, to: /fx/orbit/x, depth: 0.02 }}, {{ from: slow, to: /fx/orbit/y, depth: 0.02 }}] }}] }}"
    );
    let second = |days: u64| {
        let mut rig = Rig::on(&GPU, &setlist, Size::new(64, 64));
        rig.engine.skip(days * 24 * 3600 * 60);
        (0..60)
            .map(|_| rig.run(1).light())
            .map(|light| [light.centroid()[0], light.centroid()[1], light.mean(1)])
            .collect::<Vec<_>>()
    };
    let (first, late) = (second(0), second(30));
    first.iter().zip(&late).for_each(|(first, late)| assert_near(*late, *first, 0.002));
    assert!(late.windows(2).all(|pair| pair[0][..2] != pair[1][..2]));
}

#[test]
fn a_fractional_segment_count_draws_no_seam() {
    let levels = |segments| {
        Rig::scene("source: [noise], post: [kaleido]", 48, 48).send("/fx/kaleido/segments", segments).run(3).levels()
    };
    assert!(levels(5.4) == levels(5.0) && levels(5.4) != levels(6.0));
}

#[test]
fn a_rescaled_canvas_keeps_its_trails_where_they_were_and_its_simulation_alive() {
    let mut rig = Rig::scene("layers: [
            { source: [dot: { x: 0.25, color: red }], loop: [] },
            { blend: add, source: [polygon, life: { cell_size: 2, feed: once }], post: [solid: { color: blue, blend: multiply }] }]", 96, 96);
    rig.release("dot").run(5);
    for side in [48, 96] {
        let light = rig.rescale(Size::new(side, side)).run(2).light();
        assert_near(light.centroid(), [0.25, 0.0], 0.005);
        assert!(light.size.width == side && light.mean(2) > 0.0);
    }
}

#[test]
fn only_the_scenes_in_use_hold_canvas_sized_memory() {
    let held = |count: usize| {
        let gpu = own_gpu();
        let scenes: String = (0..count).map(|n| format!("- {{ name: s{n}, source: [dot], loop: [echo] }}\n")).collect();
        let mut rig = Rig::playing(
            &gpu,
            Setlist::parse("test.yaml", &format!("scenes:\n{scenes}"), Path::new(""), &[]).unwrap(),
            Size::new(256, 256),
        );
        (0..count).for_each(|_| _ = rig.send("/scene/next", 1.0).run(1));
        rig.run(4).levels();
        gpu.device.get_internal_counters().hal.texture_memory.read()
    };
    let (few, many) = (held(2), held(12));
    assert!(few > 1 << 20 && many <= few, "{few} bytes became {many}");
}
