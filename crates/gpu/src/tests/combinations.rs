//! Every effect in the master chain and in a layer, through cuts, fades, melts, crossfades, reloads, resizes and
//! freezes.
//!
//! `COMBINATIONS_SEED` chooses which effects play together, in which chains, and the actions. scripts/fuzz varies it.

use std::cell::Cell;

use super::{
    library::{effects, isf_examples, music, required_params},
    rig::{Pixels, Rig, TempFile, assert_near, parse, separate_gpu},
};
use crate::Gpu;
use afterimage_core::{graph::Resource, random::random_unit, setlist::ChainOwner, size::Size};

/// How many effects play in one show.
const EFFECTS_PER_SHOW: usize = 4;
const SIZES: [Size; 4] = [Size::new(32, 18), Size::new(21, 33), Size::new(48, 27), Size::new(17, 17)];
/// Each scene's colour in the middle of the picture, and its `fade`.
const SCENES: [([u8; 3], &str); 4] =
    [([1, 0, 0], "0"), ([0, 1, 0], "0.3"), ([0, 0, 1], "{ seconds: 0.3, melt: true }"), ([1, 1, 1], "0.5")];

#[derive(Clone, Copy, Debug)]
enum Action {
    Go(usize),
    Crossfade,
    /// Reloads the same text, which must change nothing.
    Reload,
    Edit,
    Resize,
    Freeze,
    SetKnob,
    Clear,
}

/// Every show has all of these, in a random order and a few ticks apart, so that they overlap.
fn all_actions() -> Vec<Action> {
    use Action::*;
    let others = [Crossfade, Crossfade, Reload, Edit, Resize, Resize, Freeze, SetKnob, SetKnob, Clear];
    [1, 2, 2, 3, 3, 4].map(Go).into_iter().chain(others).collect()
}

/// A seeded random number generator.
struct Random(Cell<u64>);

impl Random {
    fn unit(&self) -> f64 {
        random_unit(self.0.replace(self.0.get().wrapping_add(1)))
    }

    fn below(&self, count: usize) -> usize {
        (self.unit() * count as f64) as usize
    }

    fn shuffled<T>(&self, mut all: Vec<T>) -> Vec<T> {
        (1..all.len()).for_each(|index| all.swap(index, self.below(index + 1)));
        all
    }
}

/// The files that give the middle of the picture a predictable colour. Each scene draws its own colour there, and the
/// master chain ends by squaring their mix. Earlier master stages are either masked out there, or bypassed by reading
/// `source`.
struct KnownPatch {
    mask: TempFile,
    of_picture: TempFile,
    of_source: TempFile,
}

impl KnownPatch {
    fn new() -> Self {
        let squaring = |what: &str| {
            TempFile::wgsl(&format!(
                "/* version: 1 */ fn color(light: vec4f, at: vec2f) -> vec4f {{ return select(light, {what} * {what}, length(at) < 0.1); }}"
            ))
        };
        let is_middle = |x, y| (4..12).contains(&x) && (4..12).contains(&y);
        let mask = TempFile::png(16, 16, |x, y| if is_middle(x, y) { [0, 0, 0, 255] } else { [255; 4] });
        Self { mask, of_picture: squaring("light"), of_source: squaring("source(at)") }
    }

    /// `stages` are each effect's name, and its required settings.
    fn setlist(&self, stages: &[(String, String)], random: &Random) -> String {
        let listed = |stages: &[&(usize, &(String, String))], more: &str| -> String {
            stages.iter().map(|(id, (name, settings))| format!("{name}: {{ id: e{id}, {settings}{more} }}, ")).collect()
        };
        let numbered = random.shuffled(stages.iter().enumerate().collect());
        let (mask, last) = match random.below(2) {
            0 => (format!("mask: {}", self.mask), &self.of_picture),
            _ => (String::new(), &self.of_source),
        };
        let master = listed(&numbered.iter().collect::<Vec<_>>(), &mask);
        let mut text = format!("tick_rate: 20\npost: [{master}wgsl: {{ id: witness, file: {last} }}]\nscenes:\n");
        let chains: Vec<_> = stages.iter().map(|_| random.below(3)).collect();
        for (number, (color, fade)) in SCENES.iter().enumerate() {
            // One scene is plain, so that layers and buffers come and go.
            let [source, looped, post] = [0, 1, 2].map(|chain| {
                listed(&numbered.iter().filter(|(id, _)| chains[*id] == chain && number != 3).collect::<Vec<_>>(), "")
            });
            text += &format!(
                "  - name: s{number}\n    fade: {fade}\n    layers:
      - {{ source: [orbit: {{ id: shape, radius: 0.2 }}, {source}], loop: [{looped}decay: {{ id: tail }}], post: [{post}] }}
      - {{ source: [dot: {{ id: mark, radius: 0.15, color: {color:?} }}] }}\n"
            );
        }
        text
    }
}

/// Two rigs play one show. The second skips `Action::Reload`, and submits all of an action's ticks at once.
struct Show {
    rigs: [Rig; 2],
    text: String,
    ticks: u32,
}

impl Show {
    /// Gives the second rig the first one's compiled scenes, because compiling takes most of the time.
    fn share_pipelines(&mut self) {
        let scenes = self.rigs[0].renderer.scenes().clone();
        self.rigs[1].renderer.revise(scenes);
    }

    fn send(&mut self, address: &str, number: f64) {
        self.rigs.iter_mut().for_each(|rig| _ = rig.send(address, number));
    }

    /// Sets any one of the effects' numbers, switches and choices, in the master chain or in the current scene.
    fn set_knob(&mut self, random: &Random) {
        let scene = &self.rigs[0].setlist.scenes[self.rigs[0].engine.scene().scene];
        let stages: Vec<_> = scene.stages.iter().filter(|stage| stage.id.starts_with('e')).collect();
        let stage = stages[random.below(stages.len())];
        let numbers = stage.effect.params.iter().filter(|param| param.range(0).is_some() && param.range(1).is_none());
        let names: Vec<_> = numbers.map(|param| param.name.as_str()).chain(["enabled"; 2]).collect();
        let owner = if stage.owner == ChainOwner::Master { String::new() } else { format!("/scenes/{}", scene.name) };
        let address = format!("/knob{owner}{}/{}", stage.address(), names[random.below(names.len())]);
        println!("  {address}");
        self.send(&address, random.unit());
    }

    fn run(&mut self, ticks: u32) -> Pixels {
        let [stepped, batched] = &mut self.rigs;
        for tick in self.ticks..self.ticks + ticks {
            stepped.sound = music(tick);
            stepped.run(1);
            batched.sound = music(tick);
            batched.tick().unwrap();
        }
        self.ticks += ticks;
        // Requests the guard's report, which is read back with the frame.
        stepped.renderer.guard_report();
        let srgb = stepped.srgb();
        assert!(srgb == batched.srgb(), "an idle reload, or the frame rate, has changed the picture");

        let expected = [0, 1, 2].map(|channel| {
            let active = stepped.engine.plan().active_scenes.iter().map(|plan| &plan.active);
            let shares = active.map(|active| active.weight * f64::from(SCENES[active.scene.scene].0[channel]));
            shares.sum::<f64>().powi(2) as f32
        });
        if !stepped.renderer.guard_report().is_active {
            let [red, green, blue, _] = stepped.linear().at(0.0, 0.0);
            assert_near([red, green, blue], expected, 0.02);
        }
        let history = stepped.read(Resource::history(0)).unwrap();
        assert!(history.texels.as_flattened().iter().all(|value| value.is_finite()));
        srgb
    }
}

fn play(gpu: &Gpu, patch: &KnownPatch, stages: &[(String, String)], random: &Random) {
    let (text, size) = (patch.setlist(stages, random), SIZES[random.below(SIZES.len())]);
    println!("at {size}:\n{text}");
    let rigs = [0; 2].map(|_| {
        let mut rig = Rig::yaml(gpu, &text, size);
        rig.renderer.set_guard(Some(&[[0.0, 0.0, 0.4, 1.0]]));
        rig
    });
    let mut show = Show { rigs, text, ticks: 0 };
    show.share_pipelines();
    let (mut shown, mut actions) = (show.run(3), random.shuffled(all_actions()).into_iter());
    // How many more actions a freeze lasts.
    let mut frozen = 0;
    while let Some(next) = actions.next().or((frozen > 0).then_some(Action::SetKnob)) {
        println!("{next:?}");
        match next {
            Action::Go(scene) => show.send("/scene/go", scene as f64),
            Action::Crossfade => {
                show.send("/scene/cue", (1 + (show.rigs[0].engine.scene().scene + 1 + random.below(3)) % 4) as f64);
                show.send("/scene/crossfade", (1.3 * random.unit()).min(1.0));
            }
            Action::Reload => _ = show.rigs[0].reload(parse(&show.text)),
            Action::Edit => {
                show.text = patch.setlist(stages, random);
                println!("{}", show.text);
                show.rigs.iter_mut().for_each(|rig| _ = rig.reload(parse(&show.text)));
                show.share_pipelines();
            }
            Action::Resize => {
                let size = SIZES[random.below(SIZES.len())];
                show.rigs.iter_mut().for_each(|rig| _ = rig.rescale(size));
            }
            Action::Freeze => {
                show.send("/master/freeze", 1.0);
                frozen = 1 + random.below(3);
            }
            Action::SetKnob => show.set_knob(random),
            Action::Clear => show.send("/master/clear", 1.0),
        }
        let was_limited = show.rigs[0].renderer.guard_report().is_active;
        let before = std::mem::replace(&mut shown, show.run(1 + random.below(4) as u32));
        if frozen > 0 {
            assert!(shown == before || was_limited || matches!(next, Action::Resize), "a frozen picture has changed");
            frozen -= 1;
            show.send("/master/freeze", f64::from(frozen > 0));
        }
    }
    show.run(12);
}

#[test]
fn every_effect_plays_in_the_master_chain_and_in_a_layer_through_every_change() {
    let seed: u32 = std::env::var("COMBINATIONS_SEED").map_or(0, |seed| seed.parse().unwrap());
    println!("COMBINATIONS_SEED={seed}");
    let embedded = effects().into_iter().map(|effect| (effect.name.clone(), required_params(&effect).to_owned()));
    let isf = isf_examples().into_iter().map(|path| ("isf".into(), format!("file: {path:?}, ")));
    let random = Random(Cell::new(u64::from(seed) << 32));
    // Errors are counted for each device, and another test's must not be taken for this one's.
    let (gpu, patch) = (separate_gpu(), KnownPatch::new());
    for stages in random.shuffled(embedded.chain(isf).collect()).chunks(EFFECTS_PER_SHOW) {
        play(&gpu, &patch, stages, &random);
    }
    gpu.check().unwrap();
}
