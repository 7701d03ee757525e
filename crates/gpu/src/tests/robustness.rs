//! Rendering must survive NaN, a lost device, a long uptime, odd parameter values and a change of size.

use super::rig::{GPU, Rig, TempFile, assert_near, separate_gpu};
use crate::{OUTPUT_FORMAT, WindowTarget};
use afterimage_core::size::Size;

#[test]
fn the_picture_recovers_from_nan_and_infinity_wherever_a_shader_writes_them() {
    let faulty = |header: &str, code: &str| {
        let params = "params: { zero: { default: 1, range: [0, 1], smooth: false } }";
        TempFile::wgsl(&format!("/*\n{params}\n{header}\n*/ {code}"))
    };
    let (nan, infinity) = ("(params.zero / params.zero)", "(1.0 / params.zero)");
    let files = [
        faulty("", &format!("fn color(light: vec4f, at: vec2f) -> vec4f {{ return light * {nan}; }}")),
        faulty("", &format!("fn color(light: vec4f, at: vec2f) -> vec4f {{ return light * {infinity}; }}")),
        faulty("", &format!("fn warp(at: vec2f) -> vec2f {{ return at * {nan}; }}")),
        faulty(
            "buffers: { own: { format: rgba32f } }\npasses: [{ run: fill, into: own }]",
            &format!(
                "fn fill(at: vec2f, texel: vec2i) -> vec4f {{ return 0.5 * own(at) * {nan} + 0.1; }} fn draw(at: vec2f) -> vec4f {{ return own(at); }}"
            ),
        ),
        TempFile::isf(
            r#""INPUTS": [{"NAME": "zero", "TYPE": "float", "DEFAULT": 1}], "PASSES": [{"TARGET": "own", "PERSISTENT": true, "FLOAT": true}]"#,
            "void main() { gl_FragColor = 0.5 * IMG_THIS_PIXEL(own) * (zero / zero) + 0.2; }",
        ),
    ];
    for file in &files {
        let [a, b, c] = ["a", "b", "c"].map(|id| format!("wgsl: {{ id: {id}, file: {file} }}"));
        let chains = format!("source: [dot, {a}], loop: [{b}, blur, decay: {{ half_life: 0.05 }}], post: [{c}, bloom]");
        let mut rig = Rig::scene(&chains, 32, 32);
        let before = rig.run_for(1.5).srgb();
        let after = rig.send("/fx/?/zero", 0.0).run(12).send("/fx/?/zero", 1.0).run_for(2.0).srgb();
        let code = std::fs::read_to_string(file.path()).unwrap();
        assert!(before.peak() > 50.0 && after.distance(&before) < 0.5, "{code}");
    }
}

#[test]
fn a_gpu_that_is_lost_between_ticks_is_reported_and_causes_no_panic() {
    let gpu = separate_gpu();
    let scenes = "{ fade: 1, scenes: [{ name: a, source: [dot], post: [bloom] }, { name: b, source: [text, life] }] }";
    let mut rig = Rig::yaml(&gpu, scenes, Size::new(32, 32));
    rig.renderer.set_guard(Some(&[]));
    rig.run(3).send("/scene/next", 1.0);
    let window = gpu.texture("window", Size::new(48, 32), OUTPUT_FORMAT);
    let windows = [WindowTarget { view: &window.view, size: window.size(), projection: Default::default() }];
    gpu.device.destroy();
    for _ in 0..3 {
        drop(rig.tick());
        rig.renderer.draw_frame(&windows);
        rig.renderer.submit();
    }
    gpu.wait(None);
    assert!(gpu.check().unwrap_err().to_string().contains("the GPU was lost"));
}

#[test]
fn after_thirty_days_motion_is_as_smooth_as_in_the_first_second() {
    let clock = TempFile::isf("", "void main() { gl_FragColor = vec4(0.0, 0.5 + 0.4 * sin(TIME * 3.0), 0.0, 1.0); }");
    let setlist = format!(
        "{{ signals: {{ sway: {{ lfo: sine, beats: 4 }}, slow: {{ lfo: sine, seconds: 3 }} }}, scenes: [{{ name: a,
           source: [isf: {{ id: clock, file: {clock} }}, orbit: {{ color: red, radius: 0.1, blend: add }}], post: [rotate: {{ spin: 30 }}],
           modulate: [{{ from: sway, to: /fx/orbit/x, depth: 0.02 }}, {{ from: slow, to: /fx/orbit/y, depth: 0.02 }}] }}] }}"
    );
    let one_second_after = |days: u64| {
        let mut rig = Rig::yaml(&GPU, &setlist, Size::new(64, 64));
        rig.engine.skip((days * 24 + 1) * 3600 * 60);
        let frames = (0..60).map(|_| rig.run(1).linear());
        frames.map(|linear| [linear.centroid()[0], linear.centroid()[1], linear.mean(1)]).collect::<Vec<_>>()
    };
    let (first, late) = (one_second_after(0), one_second_after(30));
    first.iter().zip(&late).for_each(|(first, late)| assert_near(*late, *first, 0.002));
    assert!(late.windows(2).all(|pair| pair[0][..2] != pair[1][..2]));
}

#[test]
fn a_fractional_segment_count_draws_no_seam() {
    let srgb = |segments| {
        Rig::scene("source: [noise], post: [kaleido]", 48, 48).send("/fx/kaleido/segments", segments).run(3).srgb()
    };
    assert!(srgb(5.4) == srgb(5.0) && srgb(5.4) != srgb(6.0));
}

#[test]
fn a_rescaled_canvas_keeps_its_trails_where_they_were_and_its_simulation_alive() {
    let mut rig = Rig::scene("layers: [
            { source: [dot: { x: 0.25, color: red }], loop: [] },
            { blend: add, source: [polygon, life: { cell_size: 2, feed: once }], post: [solid: { color: blue, blend: multiply }] }]", 96, 96);
    rig.draw_once("dot").run(5);
    for side in [48, 96] {
        let linear = rig.rescale(Size::new(side, side)).run(2).linear();
        assert_near(linear.centroid(), [0.25, 0.0], 0.005);
        assert!(linear.size.width == side && linear.mean(2) > 0.0);
    }
}

#[test]
fn only_the_scenes_in_use_hold_canvas_sized_memory() {
    let texture_memory = |count: usize| {
        let gpu = separate_gpu();
        let scenes: String = (0..count).map(|n| format!("- {{ name: s{n}, source: [dot], loop: [echo] }}\n")).collect();
        let mut rig = Rig::yaml(&gpu, &format!("scenes:\n{scenes}"), Size::new(256, 256));
        (0..count).for_each(|_| _ = rig.send("/scene/next", 1.0).run(1));
        rig.run(4).srgb();
        // OpenGL counts the textures, and not their bytes.
        let counters = gpu.device.get_internal_counters().hal;
        [counters.textures.read(), counters.texture_memory.read()]
    };
    let (few, many) = (texture_memory(2), texture_memory(12));
    assert!(few[1] > 1 << 20 || GPU.adapter.get_info().backend == wgpu::Backend::Gl, "{} bytes", few[1]);
    assert!(few[0] > 4 && many[0] <= few[0] && many[1] <= few[1], "{few:?} textures and bytes became {many:?}");
}
