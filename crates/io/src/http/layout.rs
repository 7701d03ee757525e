//! What the page builds its controls from: the declarations of the setlist and of the scene in focus.

use serde_json::{Value, json};

use super::Snapshot;
use afterimage_core::{
    param::{Kind, Param},
    setlist::Origin,
};

fn declaration(param: &Param, address: String) -> Value {
    let mut described = param.described();
    described["address"] = json!(address);
    if let Kind::Palette(presets) | Kind::Numbers { presets, .. } = &param.kind {
        described["lists"] = json!(presets.lists);
    }
    described
}

pub fn layout(Snapshot { view, health }: &Snapshot) -> Value {
    let setlist = view.setlist();
    let scene = &setlist.scenes[view.focus];
    let chains = scene.chains();
    let stages = scene.stages.iter().map(|stage| {
        let (effect, at) = (&stage.effect, |param: &Param| format!("{}/{}", stage.address(), param.name));
        let params =
            effect.params.iter().zip(&stage.values).filter(|(param, _)| scene.addresses.contains_key(&at(param)));
        let params = params.map(|(param, value)| {
            let mut declared = declaration(param, at(param));
            declared["is_written"] = json!(*value != param.default);
            declared
        });
        json!({
            "id": stage.id,
            "effect": effect.name,
            "description": effect.description,
            "address": stage.address(),
 "is_listed": stage.is_listed(),
 "chain": chains.iter().find(|(_, home, chain)| (*home, *chain) == (stage.home, stage.chain)).map(|(name, ..)| name),
            "pointer": effect.rules.pointer.map(|params| params.map(|param| at(&effect.params[param]))),
            "params": params.collect::<Value>(),
        })
    });
    let modulations =
        scene.modulations.iter().filter(|modulation| modulation.origin != Origin::Macro).map(|modulation| {
            json!({
                "from": setlist.signals[modulation.signal].name,
                "to": setlist.address(modulation.target),
                "depth": modulation.depth,
                "knob": modulation.knob.map(|knob| &setlist.globals[knob].name),
                "is_own": modulation.origin == Origin::Scene,
            })
        });
    let reachable = |(index, param): &(usize, &std::sync::Arc<Param>)| {
        setlist.target(view.focus, &param.name).is_some_and(|target| target.param == *index)
    };
    let numbered = view
        .library
        .numbered
        .iter()
        .zip(1..)
        .filter_map(|(setlist, number)| Some((number, &view.library.setlists[(*setlist)?].name)));
    json!({
           "setlist": view.current.setlist,
           "setlists": numbered.collect::<Vec<_>>(),
           "aspect": health.canvas.aspect(),
           "scenes": setlist.scenes.iter().map(|scene| &scene.name).collect::<Vec<_>>(),
           "scene": scene.name,
    "chains": chains.iter().map(|(name, ..)| name).collect::<Vec<_>>(),
           "signals": setlist.signals.iter().map(|signal| &signal.name).collect::<Vec<_>>(),
           "globals": setlist.globals.iter().enumerate().filter(reachable).map(|(_, param)| declaration(param, param.name.clone())).collect::<Value>(),
           "stages": stages.collect::<Value>(),
           "modulations": modulations.collect::<Value>(),
       })
}
