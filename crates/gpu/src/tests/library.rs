//! Properties that every embedded effect and scene must have.

use std::path::{Path, PathBuf};

use super::rig::{GPU, Pixels, Rig, TempFile};
use afterimage_core::{
    analysis::{Drums, Sound},
    effect::{Chain, Effect, EffectLibrary, SHADERS},
    graph::Resource,
    param::ParamKind,
    setlist::{Setlist, SetlistLibrary, embedded_names},
    size::Size,
};

/// Writing to a texture replaces NaN with 0, so this stage directly follows the effect. It turns NaN, infinity and any
/// magnitude above 1000 into 4000.
const MARK_INVALID: &str = "/* version: 1 */
fn color(light: vec4f, at: vec2f) -> vec4f {
    return select(light, vec4f(4000.0), any((bitcast<vec4u>(light) & vec4u(0x7fffffffu)) > vec4u(bitcast<u32>(1000.0f))));
}";
/// Shows white where `MARK_INVALID` marked a pixel, and black elsewhere.
const SHOW_MARKS: &str = "/* version: 1 */
fn color(light: vec4f, at: vec2f) -> vec4f { return vec4f(f32(brightest(light.rgb) > 1000.0)); }";

pub fn effects() -> Vec<std::sync::Arc<Effect>> {
    EffectLibrary::names().into_iter().map(|name| EffectLibrary::default().embedded(name).unwrap().unwrap()).collect()
}

/// The repository's `shaders` folder. Cargo runs these tests in the crate's own folder.
pub const SHADER_FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shaders");

/// The path of every shipped ISF file.
pub fn isf_examples() -> Vec<PathBuf> {
    let examples = EffectLibrary::files_in(&Path::new(SHADER_FOLDER).join("isf"));
    assert_eq!(examples.len(), SHADERS.get_dir("isf").unwrap().files().count());
    examples
}

/// What a stage of this effect cannot do without, to go at the start of its parameters.
pub fn required_params(effect: &Effect) -> &'static str {
    if effect.roles.bank.is_some() && effect.roles.visualiser.is_none() { "file: source, " } else { "" }
}

/// A moving picture with a trail, and the effect in the chain that its header recommends. The stages `after` directly
/// follow it, and `last` ends `post`.
fn chains(effect: &Effect, after: &str, last: &str) -> String {
    let file = required_params(effect);
    let stage = |chain| {
        if effect.chain == chain { format!("{}: {{ id: it, {file} }}, {after}", effect.name) } else { String::new() }
    };
    let [source, looped, post] = [Chain::Source, Chain::Loop, Chain::Post].map(stage);
    format!(
        "source: [polygon: {{ id: a, thickness: 0.06, color: orange }}, orbit: {{ id: b, radius: 0.1 }}, {source}], loop: [decay: {{ id: c }}, {looped}], post: [{post}{last}]"
    )
}

/// Synthetic sound with a kick every 30 ticks, a snare on every second one, and a hat in between.
pub fn music(tick: u32) -> Sound {
    let pulse = (-((tick % 30) as f32) / 8.0).exp();
    let mut sound = Sound { bands: vec![pulse; 8], onset: tick.is_multiple_of(30), ..Sound::default() };
    sound.drums = Drums { kick: sound.onset, snare: tick % 60 == 30, hat: tick % 30 == 15 };
    sound.shape.spectrum.fill(pulse);
    sound.shape.waveform = std::array::from_fn(|point| pulse * (point as f32 / 7.0).sin());
    sound.shape.samples = std::array::from_fn(|point| sound.shape.waveform[point / 2]);
    sound
}

/// The fraction of the picture that flashes more than three times in `frames`, which should span one second.
pub fn flashing_area(frames: &[Pixels]) -> f32 {
    let flashes = |texel: &usize| {
        let mut luminances =
            frames.iter().map(|frame| frame.texels[*texel]).map(|[r, g, b, _]| 0.2126 * r + 0.7152 * g + 0.0722 * b);
        let first = luminances.next().unwrap();
        let (mut low, mut high, mut rising, mut transitions) = (first, first, None, 0);
        for now in luminances {
            (low, high) = (low.min(now), high.max(now));
            if now - low >= 0.1 && rising != Some(true) || high - now >= 0.1 && rising != Some(false) {
                (rising, low, high, transitions) =
                    (Some(rising.map_or(now - low >= 0.1, |was| !was)), now, now, transitions + 1);
            }
        }
        transitions > 6
    };
    (0..frames[0].texels.len()).filter(flashes).count() as f32 / frames[0].texels.len() as f32
}

fn one_second(rig: &mut Rig) -> Vec<Pixels> {
    (0..60).map(|_| rig.run(1).linear()).collect()
}

#[test]
fn the_detectors_of_this_file_catch_a_strobe_and_a_nan() {
    assert_eq!(flashing_area(&one_second(&mut Rig::scene("loop: [invert]", 8, 8))), 1.0);
    let nan = TempFile::wgsl("/* version: 1 */ fn draw(at: vec2f) -> vec4f { return vec4f(sqrt(at.x)); }");
    let (mark, show) = (TempFile::wgsl(MARK_INVALID), TempFile::wgsl(SHOW_MARKS));
    let chains = format!(
        "source: [wgsl: {{ id: a, file: {nan} }}, wgsl: {{ id: b, file: {mark} }}], post: [wgsl: {{ id: c, file: {show} }}]"
    );
    assert_eq!(Rig::scene(&chains, 8, 8).run(1).linear().mean(0), 0.5);
    let history = Rig::scene(&format!("loop: [wgsl: {{ file: {nan} }}]"), 8, 8).run(2).history();
    assert!(history.texels.as_flattened().iter().all(|value| value.is_finite()));
}

#[test]
fn every_effect_is_finite_and_bounded_at_each_end_of_each_parameter() {
    let (mark, show) = (TempFile::wgsl(MARK_INVALID), TempFile::wgsl(SHOW_MARKS));
    for effect in effects() {
        let after = format!("wgsl: {{ id: mark, file: {mark} }}, ");
        let chains = chains(&effect, &after, &format!("wgsl: {{ id: show, file: {show} }}"));
        for (width, height) in [(33, 19), (17, 31)] {
            let mut rig = Rig::scene(&chains, width, height);
            rig.sound = music(0);
            let stage = rig.setlist.scenes[0].stages.iter().position(|stage| stage.id == "it").unwrap();
            let check = |rig: &mut Rig, case: &str| {
                let case = format!("`{}` with {case} at {width}x{height}", effect.name);
                assert_eq!(rig.run(7).srgb().peak(), 0.0, "{case}");
                let mut buffers =
                    (0..effect.buffers.len()).filter_map(|buffer| rig.read(Resource::Buffer { stage, buffer }));
                assert!(buffers.all(|buffer| buffer.peak() < 1000.0), "a buffer of {case}");
            };
            check(&mut rig, "its defaults");
            for param in effect.params.iter().filter(|param| param.range(0).is_some()) {
                let address =
                    format!("/fx/it/{}{}", param.name, if matches!(param.kind, ParamKind::Color) { "/a" } else { "" });
                let range = param.range(0).unwrap();
                let positions = match param.choices() {
                    Some(choices) if choices.len() < 10 => {
                        (0..choices.len()).map(|choice| range.position(choice as f64)).collect()
                    }
                    _ => vec![0.0, 1.0],
                };
                for position in positions {
                    rig.restart(0, Size::new(width, height)).send("/master/clear", 1.0);
                    check(rig.send(&format!("/knob{address}"), position), &format!("{address} at {position}"));
                }
            }
        }
    }
}

#[test]
fn no_effect_strobes_at_its_defaults() {
    for effect in effects() {
        let share = flashing_area(&one_second(Rig::scene(&chains(&effect, "", ""), 65, 37).run(30)));
        assert!(share <= 0.25, "`{}` flashes over {share} of the picture", effect.name);
    }
}

#[test]
fn every_embedded_scene_moves_in_silence_and_reacts_to_music() {
    let mut count = 0;
    for name in embedded_names() {
        let library = SetlistLibrary::of_one(Setlist::open(Path::new(name), &[]).unwrap());
        let mut rig = Rig::from_library(&GPU, library, Size::new(128, 72));
        for (index, scene) in rig.setlist.clone().scenes.iter().enumerate() {
            let mut play = |sound: fn(u32) -> Sound| {
                rig.restart(index, Size::new(128, 72)).send("/master/clear", 1.0);
                let mut last_second = Vec::new();
                let pictures = [0..100, 100..154].map(|ticks| {
                    for tick in ticks {
                        rig.sound = sound(tick);
                        rig.run(1);
                        last_second.extend((tick > 93).then(|| rig.linear()));
                    }
                    rig.srgb()
                });
                assert!(flashing_area(&last_second) < 0.2, "the flash guard would limit `{}`", scene.name);
                pictures
            };
            let ([before, after], [_, with_music]) = (play(|_| Sound::default()), play(music));
            let share = |lit: fn(&&[f32; 4]) -> bool| {
                after.texels.iter().filter(lit).count() as f32 / after.texels.len() as f32
            };
            let scene = &scene.name;
            assert!(share(|texel| texel[..3].iter().any(|level| *level > 25.0)) > 0.04, "`{scene}` is nearly black");
            assert!(share(|texel| texel[..3].iter().all(|level| *level > 240.0)) < 0.1, "`{scene}` is blown out");
            assert!(after.distance(&before) > 0.75, "`{scene}` is still");
            assert!(after.distance(&with_music) > 1.5, "`{scene}` hardly reacts to the music");
            count += 1;
        }
    }
    assert!(count >= 24);
}
