//! Reads `modulate` and `macros` into a setlist whose scenes are loaded, resolving their addresses.

use anyhow::Result;

use super::{
    Modulation, ModulationOrigin, ParamRef, Setlist,
    address::{checked_address_part, read_address_part},
    modulation::{KEYS, MacroTarget, TARGET_KEYS},
    scene,
};
use crate::{
    command::{Global, MACROS, depth_address, split_knob},
    param::{Param, ParamKind, Range},
    yaml::{Fields, Node, read_all},
};

/// Adds each scene's macros and modulations, and the modulations of the `top_level`, to `setlist`.
pub fn add_all(setlist: &mut Setlist, top_level: &[Node], scene_nodes: &[Node]) -> Result<()> {
    let scenes = scene_nodes.iter().map(scene::fields).collect::<Result<Vec<_>>>()?;
    for (scene, fields) in scenes.iter().enumerate() {
        read_all(&fields.entries("macros")?, |node| add_macro(setlist, scene, node))?;
    }
    let mut lists = vec![(None, top_level.to_vec())];
    for (scene, fields) in scenes.iter().enumerate() {
        lists.push((Some(scene), fields.items("modulate")?));
    }
    // All depths get their addresses first, so that any modulation can move any other's depth.
    for add in [add_depth, add_modulation] {
        for (scene, nodes) in &lists {
            read_all(nodes, |node| add(setlist, *scene, node))?;
        }
    }
    Ok(())
}

/// What `to` reaches in `scene`, or with `None` in each scene that has it. Empty if it lies in a broken stage.
fn resolve_targets(setlist: &Setlist, scene: Option<usize>, to: &Node) -> Result<Vec<(ParamRef, Range)>> {
    let written = to.text()?;
    let (_, address) = split_knob(&written);
    let is_manual_only = |global: Global| {
        global.is_selector() || global.writes_a_file() || matches!(global, Global::Crossfade | Global::Follow)
    };
    if Global::at(address).is_some_and(is_manual_only) {
        let next = Global::Next.address();
        return Err(to.error(format!("`{address}` cannot be moved from here; to change scenes, use `{next}`")));
    } else if scene.is_some_and(|scene| setlist.target(scene, address).is_some_and(|target| target.scene != scene)) {
        return Err(to.error(format!("`{address}` lies in another scene; write this there")));
    }
    let mut found = Vec::new();
    for scene in scene.map_or(0..setlist.scenes.len(), |scene| scene..scene + 1) {
        if let Some(target) = setlist.target(scene, address).filter(|target| target.scene == scene) {
            let not_a_number = || {
                to.error(format!("`{address}` is not one number; name a part, like `{address}/r` of a colour or `{address}/x` of a point"))
            };
            found.push((target, setlist.range(target).ok_or_else(not_a_number)?));
        }
    }
    let is_known = !found.is_empty() || setlist.is_in_broken_stage(address);
    if is_known { Ok(found) } else { Err(to.error(setlist.unknown_address(scene, address))) }
}

/// Adds `param` to the setlist's `globals`. Its address works in `scene`, or with `None` in every scene.
fn add_global(setlist: &mut Setlist, scene: Option<usize>, param: Param) {
    let addresses = scene.map_or(&mut setlist.addresses, |scene| &mut setlist.scenes[scene].addresses);
    addresses.insert(param.name.clone(), ParamRef::stageless(setlist.stageless_params.len()));
    setlist.stageless_params.push(param.into());
}

fn add_macro(setlist: &mut Setlist, scene: usize, node: &Node) -> Result<()> {
    let address = format!("{MACROS}{}", checked_address_part(node.key(), node)?);
    if !setlist.addresses.contains_key(&address) {
        let param = Param::new(&address, ParamKind::Number(Range::UNIT), 0.0);
        add_global(setlist, None, param.with_help("A knob that every scene gives its own meaning."));
    }
    let global = setlist.addresses[&address].param;
    for item in node.one_or_more() {
        let fields = item.fields("a macro's target", &TARGET_KEYS)?;
        let to = fields.required("to")?;
        for (target, range) in resolve_targets(setlist, Some(scene), to)? {
            if setlist.is_shared(target) || setlist.param(target).is_trigger() {
                return Err(to.error("a macro turns numbers and switches of its own scene; name one under `/fx`"));
            }
            let to_numbers = |ends: [f64; 2]| {
                ends.map(|end| setlist.param(target).menu_index(end) - f64::from(setlist.is_selector(target)))
            };
            let ends = fields.optional("range", Node::pair)?.map_or(range.knob_ends(), to_numbers);
            setlist.scenes[scene].macros.push(MacroTarget { global, target, range, ends });
        }
    }
    Ok(())
}

/// Returns a modulation's fields, its depth, and the depth's address if it has an `id`.
fn read_depth<'a>(node: &Node<'a>) -> Result<(Fields<'a>, f64, Option<String>)> {
    let fields = node.fields("a modulation", &KEYS)?;
    let depth = fields.optional("depth", |node| node.number_in(-100.0..=100.0))?.unwrap_or(1.0);
    let id = fields.optional("id", read_address_part)?;
    Ok((fields, depth, id.as_deref().map(depth_address)))
}

/// Gives the depth of a modulation with an `id` its parameter.
fn add_depth(setlist: &mut Setlist, scene: Option<usize>, node: &Node) -> Result<()> {
    let (fields, depth, Some(address)) = read_depth(node)? else { return Ok(()) };
    if setlist.addresses.contains_key(&address) || scene.is_some_and(|scene| setlist.target(scene, &address).is_some())
    {
        return Err(fields.required("id")?.error(format!("another modulation answers at `{address}`; rename one")));
    }
    let max = depth.abs().max(1.0);
    let param = Param::new(address, ParamKind::Number(Range::linear(-max, max)), depth);
    add_global(setlist, scene, param.with_help("How far the signal turns its knob."));
    Ok(())
}

fn add_modulation(setlist: &mut Setlist, scene: Option<usize>, node: &Node) -> Result<()> {
    let (fields, depth, address) = read_depth(node)?;
    let signal_names: Vec<_> = setlist.signals.iter().map(|signal| &signal.name).collect();
    let signal = fields.required("from")?.choice(&signal_names)?;
    let depth_param = address.and_then(|address| setlist.target(scene.unwrap_or(0), &address)).map(|knob| knob.param);
    let depth = if depth_param.is_some() { 1.0 } else { depth };
    let bipolar = fields.optional("bipolar", Node::switch)?.unwrap_or(false);
    let origin = if scene.is_some() { ModulationOrigin::Scene } else { ModulationOrigin::Setlist };
    for (target, _) in resolve_targets(setlist, scene, fields.required("to")?)? {
        let scene = &mut setlist.scenes[target.scene];
        let modulation = Modulation { signal, target, depth, depth_param, bipolar, origin };
        scene.modulations.push(modulation);
        // Moving a macro moves each of its targets by the same share of the macro's travel.
        for moved in scene.macros.iter().filter(|moved| target.stage.is_none() && moved.global == target.param) {
            let [from, to] = moved.ends.map(|end| moved.range.position(end));
            let forwarded = Modulation { target: moved.target, origin: ModulationOrigin::Macro, ..modulation };
            scene.modulations.push(Modulation { depth: depth * (to - from), ..forwarded });
        }
    }
    Ok(())
}
