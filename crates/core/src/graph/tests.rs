use std::path::Path;

use super::{
    node::{Call, Node, Segment},
    *,
};
use crate::{effect::EffectLibrary, plan::Constant, setlist::Setlist};

fn program_of(setlist: &str, options: &ProgramOptions) -> Program {
    Program::new(&Setlist::parse("test.yaml", setlist, Path::new(""), &[]).unwrap().scenes[0], options)
}

fn program(chains: &str) -> Program {
    program_of(&format!("scenes: [{{ name: a, {chains} }}]"), &ProgramOptions::default())
}

fn canvas_passes(chains: &str) -> usize {
    program(chains).routes[0].alone.canvas_passes().count()
}

fn assert_valid(program: &Program) {
    for pass in &program.passes {
        let Shader::Wgsl { full, specialised } = &pass.shader else { panic!("{} is foreign", pass.label) };
        for wgsl in [full].into_iter().chain(specialised.as_ref().map(|form| &form.wgsl)) {
            assert_eq!(check::validate(wgsl, 0).map(drop), Ok(()), "{}", pass.label);
        }
    }
}

#[test]
fn warps_and_colours_cost_no_pass_of_their_own() {
    let fused = program(
        "source: [orbit, dot], loop: [swirl, magnet, hue, zoom, rotate, shift, limit, decay], post: [kaleido, tonemap]",
    );
    assert_eq!((fused.routes[0].alone.canvas_passes().count(), fused.scratch), (2, 0));
    assert_eq!(fused.passes.len() - fused.traces.len(), 2);
}

#[test]
fn only_a_stage_that_reads_around_its_pixel_breaks_a_chain() {
    assert_eq!(canvas_passes("post: [bloom, kaleido, tonemap]"), 2);
    assert_eq!(canvas_passes("post: [palette, bloom, tonemap]"), 3);
    assert_eq!(canvas_passes("post: [kaleido, blur, tonemap]"), 3);
    assert_eq!(canvas_passes("source: [dot], post: [source]"), 3);
}

#[test]
fn linear_stages_before_a_bloom_are_repeated_and_not_stored() {
    let repeated = program("source: [dot], post: [source, kaleido, vignette, bloom, tonemap]");
    assert_eq!(repeated.routes[0].alone.canvas_passes().count(), 3);
    assert_valid(&repeated);
    assert_eq!(canvas_passes("loop: [kaleido, bloom]"), 3);
}

#[test]
fn a_lone_scene_fuses_with_the_master_chain_and_a_fade_adds_one_pass_for_each_scene() {
    let text = "{ post: [kaleido, tonemap], scenes: [{ name: a, source: [dot], loop: [decay], post: [hue] }] }";
    let fused = program_of(text, &ProgramOptions::default());
    let Route { alone, fade: Some(fade), .. } = &fused.routes[0] else { panic!("it has no fade") };
    assert_eq!(alone.canvas_passes().count(), 2);
    assert_eq!((fade.steps.len(), fade.sums.len(), fade.master.canvas_passes().count()), (1, 1, 1));
    assert_eq!(fused.passes.len(), 4, "both share the inject pass");
    assert_valid(&fused);
    assert!(program("post: [kaleido]").routes[0].fade.is_none());
}

#[test]
fn no_pass_draws_over_what_is_still_needed() {
    let blooms = |chain: &str| {
        let stages = [("dot", ""), ("bloom", "1"), ("bloom", "2"), ("source", "3")];
        format!("{chain}: [{}]", stages.map(|(effect, n)| format!("{effect}: {{id: {chain}{n}}}")).join(", "))
    };
    let fused = program(&["source", "loop", "post"].map(blooms).join(", "));
    let overwrites =
        |pass: &Pass| matches!(pass.target, PassTarget::Texture(to @ Resource::Scratch(_)) if pass.reads(to));
    assert!(!fused.passes.iter().any(overwrites));
    assert_eq!(fused.scratch, 3);
}

#[test]
fn the_sources_of_layers_are_stacked_only_if_a_stage_reads_them() {
    let layers = "layers: [{ source: [dot] }, { source: [ring] }]";
    assert_eq!(canvas_passes(layers), 3);
    assert_eq!(canvas_passes(&format!("{layers}, post: [source]")), 6);
}

/// A layer whose loop continues `history`, and whose inject also reads `other`.
fn layer_node(layer: usize, other: Option<Resource>) -> Node {
    let looped = Segment::of(Resource::History { layer, tap: Tap::Loop, tick: Tick::Previous });
    let inject = Call { stage: layer, reads: vec![other] };
    Node::Inject { layer, looped, source: Segment::of(Resource::Transparent), inject }
}

#[test]
fn order_and_removal_follow_from_reads_alone() {
    let output = Node::Draw { segment: Segment::of(Resource::history(0)), target: PassTarget::Output };
    // Layer 0 reads this tick of layer 1 and layer 1 the last tick of layer 2. Nothing reads layer 3.
    let nodes = [
        output.clone(),
        layer_node(0, Some(Resource::history(1))),
        layer_node(3, Some(Resource::history(0))),
        layer_node(2, Some(Resource::history(0))),
        layer_node(1, Some(Resource::History { layer: 2, tap: Tap::Loop, tick: Tick::Previous })),
    ];
    let setlist = Setlist::parse("test.yaml", "scenes: [{ name: a }]", Path::new(""), &[]).unwrap();
    assert_eq!(
        schedule::schedule(&setlist.scenes[0], &nodes),
        [nodes[4].clone(), nodes[1].clone(), nodes[3].clone(), output]
    );
}

#[test]
fn every_form_of_a_pass_is_valid_and_only_constants_that_it_reads_specialise_it() {
    let text = "scenes: [{ name: a, source: [dot], loop: [swirl, decay], post: [bloom, palette] }]";
    let constants: Vec<_> = (0..4).map(|float| Constant { stage: 0, float, value: 0.0 }).collect();
    for varyings in [0, 2, 14] {
        let program = program_of(text, &ProgramOptions { constants: &constants, varyings, ..Default::default() });
        assert_valid(&program);
        let specialised: Vec<_> = program.passes.iter().filter(|pass| pass.specialised().is_some()).collect();
        assert!(matches!(specialised[..], [only] if only.target == PassTarget::Texture(Resource::history(0))));
    }
}

#[test]
fn every_embedded_effect_is_valid_wgsl_and_documents_its_parameters() {
    let mut library = EffectLibrary::default();
    for name in EffectLibrary::names() {
        let effect = library.embedded(name).unwrap().unwrap();
        assert!(!effect.description.is_empty() && !effect.group.is_empty(), "{name}");
        assert!(effect.params.iter().all(|param| !param.help.is_empty()), "{name}");
        let file = if effect.roles.bank.is_some() && effect.roles.visualiser.is_none() { "file: source, " } else { "" };
        assert_valid(&program(&format!("loop: [{name}: {{ {file}mask: source }}]")));
    }
}
