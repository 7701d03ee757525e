//! Random sequences of commands, ticks and reloads.

use proptest::{prelude::*, sample::select};

use super::*;

#[derive(Clone, Debug)]
enum Step {
    Send(Command),
    Run(u32),
    Drop(u64),
    /// Loads the setlist again, with or without its first scene.
    Reload(bool),
}

#[test]
fn any_sequence_of_commands_leaves_every_value_finite_and_in_range() {
    let sample = include_str!("../../../../../tests/formats/setlist-1.yaml");
    let texts = [sample, "scenes: [{ name: duet, source: [burst, life] }]"];
    let libraries = texts.map(|text| Rig::new(text).engine.library().clone());
    let setlist = &libraries[0].setlists[0];
    let in_scenes = setlist.scenes.iter().flat_map(|scene| scene.addresses.keys());
    let mut addresses: Vec<_> = setlist.addresses.keys().chain(in_scenes).cloned().collect();
    addresses.extend(["/fx/*/*", "/*/*", "/scenes/2/fx/*/mix", "//half_life", "/[", "/hand"].map(String::from));
    addresses.sort_unstable();
    let mut globals: Vec<_> = Global::ALL.iter().map(|global| global.address().to_owned()).collect();
    globals.push("/macro/motion".into());
    let address = (prop_oneof![select(addresses), select(globals)], select(&["", "", "/knob"][..]))
        .prop_map(|(address, knob)| format!("{knob}{address}"));
    let number =
        prop_oneof![any::<f64>(), -2.0..4.0, select(&[0.0, 1.0, 2.0, f64::NAN, f64::INFINITY, f64::MAX, f64::MIN][..])];
    let text = select(&["", "duet", "#ff8800", "midi", "auto", "bar", "all", "/fx/decay/half_life", "é"][..]);
    let arg = prop_oneof![4 => number.clone().prop_map(Arg::Number), 1 => text.prop_map(|text| Arg::Text(text.into()))];
    let step = prop_oneof![
        8 => (address.clone(), prop::collection::vec(arg, 0..4)).prop_map(|(address, args)| Step::Send(Command::Set { address, args })),
        3 => (prop_oneof![128u8.., select(&[0xB0, 0x90, 0xF8][..])], 0u8..128, 0u8..128).prop_map(|message| Step::Send(Command::Midi { port: "desk".into(), message: message.into() })),
        1 => address.prop_map(|address| Step::Send(Command::Reset(address))),
        1 => (-1e9..1e9, -2.0..2.0, any::<bool>()).prop_map(|(x, y, down)| Step::Send(Command::Pointer { x, y, down })),
        4 => (1u32..8).prop_map(Step::Run),
        1 => (1u64..100_000).prop_map(Step::Drop),
        1 => any::<bool>().prop_map(Step::Reload),
    ];
    crate::testing::check(150, prop::collection::vec(step, 1..120), |steps| {
        let engine = Engine::new(libraries[0].clone(), 0, Mappings::default(), Size::HD);
        let mut rig = Rig { engine, sound: Sound { bands: vec![0.7; 8], ..Sound::default() }, errors: Vec::new() };
        for step in steps.into_iter().chain([Step::Run(1)]) {
            match step {
                Step::Send(command) => _ = rig.apply(command),
                Step::Drop(ticks) => rig.engine.skip(ticks),
                Step::Reload(is_whole) => rig.engine.reload(libraries[usize::from(!is_whole)].clone()),
                Step::Run(ticks) => assert_in_range(&rig.run(ticks).engine),
            }
        }
    });
}

fn assert_in_range(engine: &Engine) {
    let (setlist, plan) = (engine.state.setlist(), engine.plan());
    for (address, target) in
        setlist.addresses.iter().chain(&setlist.scenes[engine.state.addressed_scene().scene].addresses)
    {
        let target = ParamRef { scene: engine.state.addressed_scene().scene, ..*target };
        let (control, part) = (engine.state.param_state(target), target.part.unwrap_or(0));
        let Some(range) = setlist.range(target) else { continue };
        for value in [control.part(part), control.unmodulated(part)] {
            assert!((range.min..=range.max).contains(&value), "{address} is {value}");
        }
    }
    assert!(engine.view(true).values().flat_map(|(_, args)| args).filter_map(Arg::number).all(f64::is_finite));
    let stages = plan.active_scenes.iter().flat_map(|scene| &scene.stages);
    assert!(stages.flat_map(|stage| &stage.uniforms).all(|number| number.is_finite()));
    let total_weight: f64 = plan.active_scenes.iter().map(|scene| scene.active.weight).sum();
    assert!(!plan.advances || (total_weight - 1.0).abs() < 1e-6);
    assert!((0.0..=1.0).contains(&plan.brightness));
}
