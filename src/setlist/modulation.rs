//! What moves parameters from inside a setlist: signals through `modulate`, and shared knobs through `macros`.

use std::sync::Arc;

use anyhow::Result;

use super::{Setlist, Target, address_part, scene};
use crate::{
    command::{Global, split_knob},
    param::{Kind, Param, Range},
    yaml::Node,
};

#[derive(Clone, Copy)]
pub struct Modulation {
    pub signal: usize,
    pub target: Target,
    pub depth: f64,
    pub bipolar: bool,
}

pub struct MacroTarget {
    /// The macro, among the setlist's `globals`.
    pub global: usize,
    pub target: Target,
    pub range: Range,
    /// The target's values at the two ends of the macro's travel.
    pub ends: [f64; 2],
}

/// Adds each scene's macros and modulations, and the setlist's own `modulate`, to `setlist`.
pub fn read_all(setlist: &mut Setlist, everywhere: &[Node], scene_nodes: &[Node]) -> Result<()> {
    let scenes = scene_nodes.iter().map(scene::fields).collect::<Result<Vec<_>>>()?;
    for (scene, fields) in scenes.iter().enumerate() {
        super::read_all(&fields.entries("macros")?, |node| add_macro(setlist, scene, node))?;
    }
    for (scene, fields) in scenes.iter().enumerate() {
        super::read_all(&fields.items("modulate")?, |node| add_modulation(setlist, Some(scene), node))?;
    }
    super::read_all(everywhere, |node| add_modulation(setlist, None, node))?;
    Ok(())
}

/// What `to` reaches in `scene`, or with none in each scene that has it.
fn targets(setlist: &Setlist, scene: Option<usize>, to: &Node) -> Result<Vec<(usize, Target, Range)>> {
    let written = to.text()?;
    let (_, address) = split_knob(&written);
    let mut found = Vec::new();
    for scene in scene.map_or(0..setlist.scenes.len(), |scene| scene..scene + 1) {
        if let Some(target) = setlist.target(scene, address) {
            let not_a_number = || {
                to.error(format!("`{address}` is not one number; name a part, like `{address}/r` of a colour or `{address}/x` of a point"))
            };
            found.push((scene, target, setlist.range(scene, target).ok_or_else(not_a_number)?));
        }
    }
    if address == Global::Go.address() {
        return Err(to.error(format!("`{address}` cannot be moved from here; use `{}`", Global::Next.address())));
    }
    if found.is_empty() && !setlist.is_in_broken_stage(address) {
        Err(to.error(setlist.why_unknown(scene, address)))
    } else {
        Ok(found)
    }
}

fn add_macro(setlist: &mut Setlist, scene: usize, node: &Node) -> Result<()> {
    let address = format!("/macro/{}", address_part(node.key(), node)?);
    let global = setlist.addresses.entry(address.clone()).or_insert_with(|| {
        setlist.globals.push(Arc::new(Param::new(address, Kind::Number(Range::UNIT), 0.0)));
        Target { stage: None, param: setlist.globals.len() - 1, part: None }
    });
    let global = global.param;
    for item in node.one_or_more() {
        let fields = item.fields("a macro's target", &["to", "range"])?;
        let to = fields.required("to")?;
        for (_, target, range) in targets(setlist, Some(scene), to)? {
            if target.stage.is_none() || setlist.param(scene, target).is_trigger() {
                return Err(to.error("a macro turns numbers and switches of its own scene; name one under `/fx`"));
            }
            let in_numbers = |ends: [f64; 2]| ends.map(|end| setlist.param(scene, target).number_for(end));
            let ends = fields.optional("range", Node::pair)?.map_or([range.min, range.max], in_numbers);
            setlist.scenes[scene].macros.push(MacroTarget { global, target, range, ends });
        }
    }
    Ok(())
}

fn add_modulation(setlist: &mut Setlist, scene: Option<usize>, node: &Node) -> Result<()> {
    let fields = node.fields("a modulation", &["from", "to", "depth", "bipolar", "id"])?;
    fields.warn_of_unbuilt(&["id"]);
    let signal =
        fields.required("from")?.choice(&setlist.signals.iter().map(|signal| &signal.name).collect::<Vec<_>>())?;
    let depth = fields.optional("depth", |node| node.number_in(-100.0..=100.0))?.unwrap_or(1.0);
    let bipolar = fields.optional("bipolar", Node::switch)?.unwrap_or(false);
    for (scene, target, _) in targets(setlist, scene, fields.required("to")?)? {
        let scene = &mut setlist.scenes[scene];
        let modulation = Modulation { signal, target, depth, bipolar };
        scene.modulations.push(modulation);
        // Moving a macro moves each of its targets by the same share of the macro's travel.
        for through in scene.macros.iter().filter(|through| target.stage.is_none() && through.global == target.param) {
            let [from, to] = through.ends.map(|end| through.range.position(end));
            scene.modulations.push(Modulation { target: through.target, depth: depth * (to - from), ..modulation });
        }
    }
    Ok(())
}
