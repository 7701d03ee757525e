//! After dropped ticks, the next tick takes a longer step.

use super::{
    library::effects,
    rig::{Rig, TempFile, assert_near},
};

/// Uneven frames of a slow GPU, as the ticks that each covers. They add up to a quarter of a second.
const SPANS: [u64; 5] = [3, 1, 5, 2, 4];

impl Rig {
    fn run_overloaded(&mut self, quarter_seconds: usize) -> &mut Self {
        for span in SPANS.repeat(quarter_seconds) {
            self.engine.skip(span - 1);
            self.run(1);
        }
        self
    }

    fn runs_of_first_stage(&self) -> usize {
        self.engine.plan().active_scenes[0].stages[0].runs.len()
    }
}

#[test]
fn trails_move_and_fade_at_their_own_speed() {
    let chains = "source: [dot: { x: 0.1, radius: 0.05 }], loop: [rotate: { amount: 90 }, zoom: { amount: 1 }, decay]";
    let [mut smooth, mut overloaded] = [0; 2].map(|_| Rig::scene(chains, 96, 96));
    let [smooth, overloaded] =
        [smooth.draw_once("dot").run_for(1.0), overloaded.draw_once("dot").run_overloaded(4)].map(|rig| rig.history());
    assert_near(overloaded.centroid(), [0.0, 0.2], 0.005);
    assert_near([overloaded.mean(0) / smooth.mean(0)], [1.0], 0.03);
}

#[test]
fn a_source_is_where_it_would_have_been() {
    let [mut smooth, mut overloaded] = [0; 2].map(|_| Rig::scene("source: [orbit: { radius: 0.1 }]", 64, 64));
    let expected = smooth.run_for(1.0).run(2).history().centroid();
    assert_near(overloaded.run_overloaded(4).run(2).history().centroid(), expected, 0.002);
}

#[test]
fn a_stall_moves_the_picture_by_half_a_second_and_an_old_journals_by_one_tick() {
    let mut rig = Rig::scene("source: [solid], loop: [decay: { half_life: 0.5 }]", 8, 8);
    rig.draw_once("solid").engine.skip(100_000);
    assert_near([rig.run(1).history().mean(0)], [0.5], 0.002);
    rig.engine.skip_with_motion_lost(29);
    assert_near([rig.run(1).history().mean(0)], [0.5 * (-1.0f32 / 30.0).exp2()], 0.002);
}

#[test]
fn a_light_simulation_catches_up_and_a_heavy_one_takes_its_usual_steps() {
    let runs = |side: u32| {
        let effect = TempFile::wgsl(&format!(
            "/* {{ steps: 120, buffers: {{ grid: {{ height: {side} }} }}, passes: [{{ run: advance, into: grid, repeat: steps }}] }} */
            fn advance(at: vec2f, texel: vec2i) -> vec4f {{ return grid_texel(texel); }}
            fn draw(at: vec2f) -> vec4f {{ return grid(at); }}"
        ));
        let mut rig = Rig::scene(&format!("source: [wgsl: {{ file: {effect} }}]"), 64, 64);
        rig.run(1).engine.skip(2);
        [rig.run(1).runs_of_first_stage(), rig.run(1).runs_of_first_stage()]
    };
    assert_eq!([16, 256].map(runs), [[6, 2], [2, 2]]);
}

#[test]
fn no_effect_resizes_a_buffer_for_a_longer_step() {
    for effect in effects().iter().filter(|effect| !effect.buffers.is_empty()) {
        let mut rig = Rig::scene(&format!("loop: [{}]", effect.name), 16, 16);
        let sizes = SPANS.map(|span| {
            rig.engine.skip(span - 1);
            rig.engine.tick(&rig.sound, |_| true).active_scenes[0].stages[0].sizes.clone()
        });
        assert!(sizes.iter().all(|size| *size == sizes[0]), "{}", effect.name);
    }
}

#[test]
fn delays_keep_their_time() {
    for delay in ["delay: { time: 0.5, amount: 1, feedback: 0 }", "slitscan: { by: flat, time: 0.5 }"] {
        let mut rig = Rig::scene(&format!("source: [solid, {delay}]"), 8, 8);
        rig.run_overloaded(20).send("/fx/solid/enabled", 0.0);
        let levels = [1, 2].map(|quarter_seconds| rig.run_overloaded(quarter_seconds).history().mean(0));
        assert_near(levels, [1.0, 0.0], 0.02);
    }
}

#[test]
fn an_effect_may_have_its_own_ticks() {
    let effect = TempFile::wgsl(
        "/* { params: { ticks: { default: 12, range: [1, 60] } }, values: { level: ticks / 24 } } */
        fn draw(at: vec2f) -> vec4f { return vec4f(params.level); }",
    );
    let mut rig = Rig::scene(&format!("source: [wgsl: {{ file: {effect} }}]"), 8, 8);
    assert_near([rig.run_overloaded(1).history().mean(0)], [0.5], 0.002);
}
