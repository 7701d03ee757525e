//! Raster passes, and the effects that are drawn with them.

use super::rig::{Pixels, Rig, TempFile, assert_near};
use afterimage_core::effect::Effect;

/// Instance 0 is a near red square over the middle quarter of the picture, and instance 1 a far, half-transparent green
/// one over its right half.
const SQUARES: &str = "
fn corner(index: u32, instance: u32) -> Vertex {
    let unit = vec2f(f32(index & 1u), f32(index >> 1u));
    if instance == 0u {
        return Vertex(0.5 * unit - 0.25, 1.0, vec4f(1.0, 0.0, 0.0, 1.0), vec4f());
    }
    return Vertex(unit * vec2f(0.5, 1.0) - vec2f(0.0, 0.5), 2.0, vec4f(0.0, 0.5, 0.0, 0.5), vec4f());
}
fn shade(vertex: Vertex) -> vec4f { return vertex.color; }
fn draw(at: vec2f) -> vec4f { return drawn(at); }";

fn effect(settings: &str) -> String {
    let pass = format!("{{ place: corner, run: shade, into: drawn, shape: triangle_strip, vertices: 4, {settings} }}");
    format!("/*\nbuffers: {{ drawn: {{}} }}\npasses: [{pass}]\n*/{SQUARES}")
}

fn drawn(settings: &str) -> Pixels {
    let file = TempFile::wgsl(&effect(settings));
    Rig::scene(&format!("source: [wgsl: {{ file: {file} }}]"), 32, 32).run(2).history()
}

#[test]
fn shapes_are_instanced_blended_and_hidden_by_depth() {
    assert_near([drawn("").mean(0), drawn("").mean(1)], [0.25, 0.0], 1e-3);
    let overlap = |settings: &str| drawn(&format!("instances: 2, {settings}")).at(0.1, 0.0);
    assert_near(overlap(""), [0.5, 0.5, 0.0, 1.0], 1e-3);
    assert_near(overlap("blend: max"), [1.0, 0.5, 0.0, 1.0], 1e-3);
    assert_near(overlap("depth: true"), [1.0, 0.0, 0.0, 1.0], 1e-3);
    assert_near([overlap("blend: add")[0], overlap("blend: add, keep: true")[0]], [1.0, 2.0], 1e-3);
}

#[test]
fn a_raster_pass_that_no_gpu_could_run_is_refused() {
    let error =
        |from: &str, to: &str| Effect::parse("e", "e.wgsl", &effect("").replace(from, to)).err().unwrap().to_string();
    assert!(error("drawn: {}", "drawn: { format: r32f }").contains("`rgba16f` or `srgb8`"));
    assert!(error("vertex.color", "drawn(vertex.at)").contains("cannot read the buffer that it draws into"));
    assert!(error("place: corner", "place: cornr").contains("did you mean `corner`"));
}

#[test]
fn scan_lines_rise_by_brightness_and_have_the_same_light_at_any_size() {
    let lines = |color: &str, settings: &str, height: u32| {
        let stage = format!("scanlines: {{ lines: 8, lift: 0, thickness: 0.02, gain: 1, ground: white, {settings} }}");
        Rig::scene(&format!("source: [solid: {{ color: {color} }}, {stage}]"), height, height).run(1).history()
    };
    let (flat, lifted) = (lines("black", "rise: 0.05", 64), lines("white", "rise: 0.05", 64));
    assert_near([lifted.centroid()[1] - flat.centroid()[1]], [0.05], 0.005);
    assert_near([flat.mean(0), lines("black", "", 256).mean(0)], [7.0 * 0.02; 2], 0.01);
    // Tipping the top away crowds the upper lines, which also get shorter.
    assert!(lines("black", "tilt: 50", 64).centroid()[1] < -0.02);
}

#[test]
fn a_lut_maps_srgb_colours() {
    let cube =
        TempFile::text(".cube", "LUT_3D_SIZE 2\n0 0 0\n0 0 1\n0 0.5 0\n0 0.5 1\n1 0 0\n1 0 1\n1 0.5 0\n1 0.5 1\n");
    let chains = format!("source: [solid: {{ color: '#c86428' }}], post: [lut: {{ file: {cube} }}]");
    assert_near(Rig::scene(&chains, 4, 4).run(1).srgb().at(0.0, 0.0), [40.0, 50.0, 200.0, 255.0], 1.0);
}
