//! Reads `modulate` and `macros`.

use anyhow::Result;

use super::{
    Modulation, Origin, Setlist, Target,
    address::address_part,
    modulation::{KEYS, MacroTarget, TARGET_KEYS},
    scene,
};
use crate::{
    command::{Global, MACROS, depth_address, split_knob},
    param::{Kind, Param, Range},
    yaml::{self, Fields, Node},
};

/// Adds each scene's macros and modulations, and the setlist's own `modulate`, to `setlist`.
pub fn read_all(setlist: &mut Setlist, everywhere: &[Node], scene_nodes: &[Node]) -> Result<()> {
    let scenes = scene_nodes.iter().map(scene::fields).collect::<Result<Vec<_>>>()?;
    for (scene, fields) in scenes.iter().enumerate() {
        yaml::read_all(&fields.entries("macros")?, |node| add_macro(setlist, scene, node))?;
    }
    let mut lists = vec![(None, everywhere.to_vec())];
    for (scene, fields) in scenes.iter().enumerate() {
        lists.push((Some(scene), fields.items("modulate")?));
    }
    // Every depth has its address first, so that any modulation can move any other.
    for add in [add_depth, add_modulation] {
        for (scene, nodes) in &lists {
            yaml::read_all(nodes, |node| add(setlist, *scene, node))?;
        }
    }
    Ok(())
}

/// What `to` reaches in `scene`, or with none in each scene that has it.
fn targets(setlist: &Setlist, scene: Option<usize>, to: &Node) -> Result<Vec<(Target, Range)>> {
    let written = to.text()?;
    let (_, address) = split_knob(&written);
    let by_hand = |global: Global| {
        global.counts_from_one() || global.writes_a_file() || matches!(global, Global::Crossfade | Global::Follow)
    };
    if Global::at(address).is_some_and(by_hand) {
        return Err(to.error(format!(
            "`{address}` cannot be moved from here; to change scenes, use `{}`",
            Global::Next.address()
        )));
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
    if found.is_empty() && !setlist.is_in_broken_stage(address) {
        Err(to.error(setlist.why_unknown(scene, address)))
    } else {
        Ok(found)
    }
}

fn add_macro(setlist: &mut Setlist, scene: usize, node: &Node) -> Result<()> {
    let address = format!("{MACROS}{}", address_part(node.key(), node)?);
    if !setlist.addresses.contains_key(&address) {
        let knob = setlist.declare(
            Param::new(&address, Kind::Number(Range::UNIT), 0.0)
                .with_help("A knob that every scene gives its own meaning."),
        );
        setlist.addresses.insert(address.clone(), knob);
    }
    let global = setlist.addresses[&address].param;
    for item in node.one_or_more() {
        let fields = item.fields("a macro's target", &TARGET_KEYS)?;
        let to = fields.required("to")?;
        for (target, range) in targets(setlist, Some(scene), to)? {
            if setlist.is_shared(target) || setlist.param(target).is_trigger() {
                return Err(to.error("a macro turns numbers and switches of its own scene; name one under `/fx`"));
            }
            let in_numbers = |ends: [f64; 2]| ends.map(|end| setlist.param(target).number_for(end));
            let ends = fields.optional("range", Node::pair)?.map_or([range.min, range.max], in_numbers);
            setlist.scenes[scene].macros.push(MacroTarget { global, target, range, ends });
        }
    }
    Ok(())
}

/// A modulation's keys, its depth, and the address of that if it has one.
fn fields<'a>(node: &Node<'a>) -> Result<(Fields<'a>, f64, Option<String>)> {
    let fields = node.fields("a modulation", &KEYS)?;
    let depth = fields.optional("depth", |node| node.number_in(-100.0..=100.0))?.unwrap_or(1.0);
    let id = fields.optional("id", |id| address_part(&id.text()?, id))?;
    Ok((fields, depth, id.as_deref().map(depth_address)))
}

fn add_depth(setlist: &mut Setlist, scene: Option<usize>, node: &Node) -> Result<()> {
    let (fields, depth, Some(address)) = fields(node)? else { return Ok(()) };
    if setlist.addresses.contains_key(&address) || scene.is_some_and(|scene| setlist.target(scene, &address).is_some())
    {
        return Err(fields.required("id")?.error(format!("another modulation answers at `{address}`; rename one")));
    }
    let reach = depth.abs().max(1.0);
    let knob = setlist.declare(
        Param::new(&address, Kind::Number(Range::linear(-reach, reach)), depth)
            .with_help("How far the signal turns its knob."),
    );
    scene.map_or(&mut setlist.addresses, |scene| &mut setlist.scenes[scene].addresses).insert(address, knob);
    Ok(())
}

fn add_modulation(setlist: &mut Setlist, scene: Option<usize>, node: &Node) -> Result<()> {
    let (fields, depth, address) = fields(node)?;
    let signal =
        fields.required("from")?.choice(&setlist.signals.iter().map(|signal| &signal.name).collect::<Vec<_>>())?;
    let knob = address.and_then(|address| setlist.target(scene.unwrap_or(0), &address)).map(|knob| knob.param);
    let depth = if knob.is_some() { 1.0 } else { depth };
    let bipolar = fields.optional("bipolar", Node::switch)?.unwrap_or(false);
    let origin = if scene.is_some() { Origin::Scene } else { Origin::Setlist };
    for (target, _) in targets(setlist, scene, fields.required("to")?)? {
        let scene = &mut setlist.scenes[target.scene];
        let modulation = Modulation { signal, target, depth, knob, bipolar, origin };
        scene.modulations.push(modulation);
        // Moving a macro moves each of its targets by the same share of the macro's travel.
        for through in scene.macros.iter().filter(|through| target.stage.is_none() && through.global == target.param) {
            let [from, to] = through.ends.map(|end| through.range.position(end));
            scene.modulations.push(Modulation {
                target: through.target,
                depth: depth * (to - from),
                origin: Origin::Macro,
                ..modulation
            });
        }
    }
    Ok(())
}
