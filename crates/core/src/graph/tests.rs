use std::path::Path;

use super::*;
use crate::{effect::EffectLibrary, setlist::Setlist};

fn program(chains: &str) -> Program {
    fuse(
        &Setlist::parse("test.yaml", &format!("scenes: [{{ name: a, {chains} }}]"), Path::new(""), &[]).unwrap().scenes
            [0],
        &[],
        |_| true,
    )
}

#[test]
fn warps_and_colours_cost_no_pass_of_their_own() {
    let fused = program(
        "source: [orbit, dot], loop: [swirl, magnet, hue, zoom, rotate, shift, limit, decay], post: [kaleido, tonemap]",
    );
    assert_eq!((fused.routes[0].canvas_passes().count(), fused.passes.len(), fused.scratch), (2, 2, 0));
}

#[test]
fn only_a_stage_that_reads_around_its_pixel_breaks_a_chain() {
    assert_eq!(program("post: [bloom, kaleido, tonemap]").routes[0].canvas_passes().count(), 2);
    assert_eq!(program("post: [kaleido, bloom, tonemap]").routes[0].canvas_passes().count(), 3);
    assert_eq!(program("source: [dot], post: [source]").routes[0].canvas_passes().count(), 3);
}

#[test]
fn a_lone_scene_fuses_with_the_master_chain_and_a_fade_adds_one_pass_for_each_scene() {
    let text = "{ post: [kaleido, tonemap], scenes: [{ name: a, source: [dot], loop: [decay], post: [hue] }] }";
    let fused = fuse(&Setlist::parse("test.yaml", text, Path::new(""), &[]).unwrap().scenes[0], &[], |_| true);
    assert_eq!((fused.routes[0].canvas_passes().count(), fused.routes[0].mixing_passes().count()), (2, 2));
    assert!(fused.passes.iter().all(|pass| check::validate(pass).is_ok()));
    assert!(program("post: [kaleido]").routes[0].mixing.is_none());
}

#[test]
fn no_pass_draws_over_what_is_still_needed() {
    let blooms = |chain: &str| {
        format!(
            "{chain}: [dot: {{id: {chain}}}, bloom: {{id: {chain}1}}, bloom: {{id: {chain}2}}, source: {{id: {chain}3}}]"
        )
    };
    let fused = program(&["source", "loop", "post"].map(blooms).join(", "));
    let scratch = |pass: &Pass| {
        if let Target::Texture(scratch @ Resource::Scratch(_)) = pass.target { Some(scratch) } else { None }
    };
    assert!(fused.passes.iter().all(|pass| scratch(pass).is_none_or(|target| !pass.reads(target))));
    assert_eq!(fused.scratch, 3);
}

#[test]
fn every_embedded_effect_is_valid_wgsl_and_documents_its_parameters() {
    let mut library = EffectLibrary::default();
    for name in EffectLibrary::names() {
        let effect = library.embedded(name).unwrap().unwrap();
        assert!(!effect.description.is_empty() && !effect.group.is_empty(), "{name}");
        assert!(effect.params.iter().all(|param| !param.help.is_empty()), "{name}");
        let file = if effect.param("file").is_some() { "file: source, " } else { "" };
        for pass in program(&format!("loop: [{name}: {{ {file}mask: source }}]")).passes {
            assert_eq!(check::validate(&pass), Ok(()), "{name}");
        }
    }
}
