//! Builds the [`Layout`] message from the current setlist and its scene in focus.

use super::{
    channels::Snapshot,
    messages::{Layout, ModulationInfo, ParamInfo, StageInfo},
};
use afterimage_core::{
    param::{Param, ParamKind},
    setlist::ModulationOrigin,
};

fn param_info(param: &Param, address: String, is_written: Option<bool>) -> ParamInfo {
    let lists = match &param.kind {
        ParamKind::Palette(presets) | ParamKind::Numbers { presets, .. } => Some(presets.lists.clone()),
        _ => None,
    };
    ParamInfo { address, lists, is_written, ..serde_json::from_value(param.declaration_json()).unwrap_or_default() }
}

pub fn layout(Snapshot { view, health }: &Snapshot) -> Layout<'_> {
    let setlist = view.setlist();
    let scene = &setlist.scenes[view.focus];
    let chains = scene.chains();
    let stages = scene.stages.iter().map(|stage| {
        let effect = &stage.effect;
        let address = |param: &Param| format!("{}/{}", stage.address(), param.name);
        let params = effect.params.iter().zip(&stage.values);
        let params = params.map(|(param, value)| param_info(param, address(param), Some(*value != param.default)));
        let chain = chains.iter().find(|(_, home, chain)| (*home, *chain) == (stage.owner, stage.chain));
        StageInfo {
            id: &stage.id,
            effect: &effect.name,
            description: &effect.description,
            address: stage.address(),
            is_listed: stage.is_listed(),
            chain: chain.map(|(name, ..)| name.clone()),
            pointer: effect.rules.pointer.map(|params| params.map(|param| address(&effect.params[param]))),
            editor: effect.roles.editor,
            params: params.filter(|param| scene.addresses.contains_key(&param.address)).collect(),
        }
    });
    let modulations = scene.modulations.iter().filter(|modulation| modulation.origin != ModulationOrigin::Macro);
    let modulations = modulations.map(|modulation| ModulationInfo {
        from: &setlist.signals[modulation.signal].name,
        to: setlist.address(modulation.target),
        depth: modulation.depth,
        knob: modulation.depth_param.map(|knob| &*setlist.stageless_params[knob].name),
        is_own: modulation.origin == ModulationOrigin::Scene,
    });
    // The globals include those of other scenes, which no address reaches from this one.
    let reached = |param: &Param| setlist.target(view.focus, &param.name).map(|target| target.param);
    let globals = setlist.stageless_params.iter().enumerate().filter(|(index, param)| reached(param) == Some(*index));
    let setlists = (1..).zip(&view.library.numbered);
    let setlists = setlists.filter_map(|(number, index)| Some((number, &*view.library.setlists[(*index)?].name)));
    Layout {
        setlist: view.current.setlist.0,
        setlists: setlists.collect(),
        aspect: health.canvas.aspect(),
        scenes: setlist.scenes.iter().map(|scene| &*scene.name).collect(),
        scene: &scene.name,
        chains: chains.iter().map(|(name, ..)| name.clone()).collect(),
        signals: setlist.signals.iter().map(|signal| &*signal.name).collect(),
        globals: globals.map(|(_, param)| param_info(param, param.name.clone(), None)).collect(),
        stages: stages.collect(),
        modulations: modulations.collect(),
    }
}

#[cfg(test)]
mod tests {
    use afterimage_core::effect::EffectLibrary;

    use super::*;

    #[test]
    fn the_page_gets_every_key_of_a_parameters_description() {
        let effects = EffectLibrary::with_folders(&[]).all();
        for param in effects.into_iter().flat_map(|effect| effect.unwrap().params.clone()) {
            let sent = serde_json::to_value(param_info(&param, String::new(), None)).unwrap();
            for (key, value) in param.declaration_json().as_object().unwrap() {
                assert_eq!(sent.get(key), Some(value), "`{key}` of `{}`", param.name);
            }
        }
    }
}
