//! Converts between a message's arguments and the values that parameters take.

use serde_json::{Value as Json, json};

use super::refusal::{Outcome, Refusal};
use crate::{
    command::{Arg, Global},
    param::{Color, PALETTE_STOPS, Param, ParamKind, ParamValue, parse_color, to_hex},
    setlist::{MAX_SPAN, ParamRef},
    stage_state::Firing,
    time::TimeSpan,
};

const MAX_TEXT_CHARS: usize = 512;

/// The name or the number of a scene or a setlist. `None` for 0, which is a button's release.
pub fn name(args: &[Arg]) -> Outcome<Option<String>> {
    match args {
        [Arg::Text(name), ..] => Ok(Some(name.clone())),
        [Arg::Number(number), ..] => {
            // OSC's floats have 32 bits, and a sender's arithmetic may miss a whole number slightly.
            let number = if (number - number.round()).abs() < 1e-4 { number.round() } else { *number } as f32;
            Ok((number != 0.0).then(|| number.to_string()))
        }
        _ => Err(Refusal::Takes("a name, or a number from 1")),
    }
}

/// A trigger's arguments. A button's release has a velocity of 0.
pub fn firing(args: &[Arg]) -> Outcome<Firing> {
    let (pitch, velocity) = match *args {
        [] => (None, 1.0),
        [Arg::Number(velocity)] => (None, velocity),
        [Arg::Number(pitch), Arg::Number(velocity), ..] => (Some(pitch.clamp(0.0, 1.0)), velocity),
        _ => return Err(Refusal::Takes("no argument, a number, or a pitch and a velocity from 0 to 1")),
    };
    Ok(Firing { pitch, velocity: velocity.abs().min(1.0) })
}

/// Takes the time off the end of the arguments of a `/glide` to `target`: a number of seconds, or a number and `beats`.
/// `None` if all of them are needed for the value.
pub fn split_time<'a>(param: &Param, target: ParamRef, args: &'a [Arg]) -> Outcome<(&'a [Arg], Option<TimeSpan>)> {
    let is_all_value = |count: usize| match param.kind {
        ParamKind::Trigger { .. } => false,
        ParamKind::Color if target.part.is_none() => matches!(count, 1 | 3),
        ParamKind::Point(_) if target.part.is_none() => count == 2,
        _ => count == 1,
    };
    let (value, length, unit): (_, _, fn(f64) -> TimeSpan) = match args {
        [value @ .., Arg::Number(length), Arg::Text(unit)] => match unit.to_lowercase().as_str() {
            "beats" | "beat" => (value, length, TimeSpan::Beats),
            "seconds" => (value, length, TimeSpan::Seconds),
            _ => return Err(Refusal::Takes("a value and its seconds, or a value, a number and `beats`")),
        },
        [value @ .., Arg::Number(length)] if !is_all_value(args.len()) => (value, length, TimeSpan::Seconds),
        _ => return Ok((args, None)),
    };
    let is_in_range = (0.0..=MAX_SPAN).contains(length);
    if is_in_range { Ok((value, Some(unit(*length)))) } else { Err(Refusal::Takes("a time from 0 to 1000000")) }
}

/// How many arguments a parameter uses at most.
pub fn max_count(param: &Param, target: ParamRef) -> usize {
    match param.kind {
        _ if target.global() == Some(Global::Learn) => usize::MAX,
        ParamKind::Trigger { .. } => 2,
        _ if target.global().is_some() || target.part.is_some() => 1,
        ParamKind::Color | ParamKind::Point(_) | ParamKind::Palette(_) | ParamKind::Numbers { .. } => usize::MAX,
        ParamKind::Text | ParamKind::Letters { .. } => usize::MAX,
        _ => 1,
    }
}

/// The value that `args` give to `target`, which is `param` or a part of it.
pub fn value(param: &Param, target: ParamRef, args: &[Arg]) -> Outcome<ParamValue> {
    let numbers = || args.iter().map(Arg::number).collect::<Option<Vec<_>>>();
    let named = |name: &str| param.choices()?.iter().position(|choice| choice.eq_ignore_ascii_case(name));
    let index = |index: usize| ParamValue::Number(index as f64);
    match (&param.kind, args) {
        (ParamKind::Color, _) if target.part.is_none() => match (args, numbers().as_deref()) {
            (_, Some(&[red, green, blue])) => Ok(ParamValue::Color([red, green, blue, 1.0])),
            (_, Some(&[red, green, blue, alpha])) => Ok(ParamValue::Color([red, green, blue, alpha])),
            ([one], _) if let Some(color) = color(one) => Ok(ParamValue::Color(color)),
            _ => Err(Refusal::Takes("\"#rrggbb\", an OSC colour, or 3 or 4 numbers from 0 to 1")),
        },
        (ParamKind::Point(_), _) if target.part.is_none() => match *args {
            [Arg::Number(x), Arg::Number(y)] => Ok(ParamValue::Point([x, y])),
            _ => Err(Refusal::Takes("two numbers")),
        },
        (ParamKind::Text | ParamKind::Letters { .. }, _) => {
            // Some senders split text at its spaces.
            let word = |arg: &Arg| match arg {
                Arg::Text(text) => Ok(text.clone()),
                Arg::Number(number) => Ok((*number as f32).to_string()),
                Arg::Color(_) => Err(Refusal::Takes("text")),
            };
            let words = args.iter().map(word).collect::<Result<Vec<_>, _>>()?;
            Ok(ParamValue::Text(words.join(" ").chars().take(MAX_TEXT_CHARS).collect()))
        }
        (ParamKind::Palette(_), [_, _, ..]) => match args.iter().map(color).collect::<Option<Vec<_>>>() {
            Some(colors) if colors.len() <= PALETTE_STOPS => Ok(ParamValue::List(colors.concat())),
            _ => Err(Refusal::Takes("a palette's name, or 2 to 16 colours")),
        },
        (ParamKind::Numbers { count, presets }, _) if args.len() > 1 || presets.names.is_empty() => {
            let list = numbers().filter(|list| list.len() == *count && list.iter().all(|number| number.abs() <= 1e6));
            list.map(ParamValue::List).ok_or(Refusal::Takes("a preset's name, or all of its numbers"))
        }
        (ParamKind::Clip(names), [Arg::Text(name), ..]) => {
            param.kind.find_clip(name).map(index).ok_or_else(|| Refusal::UnknownChoice(names.clone(), name.clone()))
        }
        (ParamKind::Clip(names), [Arg::Number(number), ..]) => match number.round() {
            whole if (1.0..=names.len() as f64).contains(&whole) => Ok(ParamValue::Number(whole - 1.0)),
            _ => Err(Refusal::UnknownClip(names.len(), *number)),
        },
        (_, [Arg::Text(name), ..]) if param.choices().is_some() => named(name)
            .map(index)
            .ok_or_else(|| Refusal::UnknownChoice(param.choices().unwrap_or_default().into(), name.clone())),
        (ParamKind::Choice(_), [Arg::Number(number), ..]) => {
            Ok(named(&number.to_string()).map_or(ParamValue::Number(*number), index))
        }
        (ParamKind::Switch, [Arg::Number(number), ..]) => Ok(ParamValue::Number((*number != 0.0).into())),
        (_, [Arg::Number(number), ..]) => Ok(ParamValue::Number(param.menu_index(*number))),
        _ => Err(Refusal::Takes("a number")),
    }
}

fn color(arg: &Arg) -> Option<Color> {
    match arg {
        Arg::Color(color) => Some(*color),
        Arg::Text(text) => parse_color(text),
        Arg::Number(_) => None,
    }
}

/// The arguments that would set a parameter to `value`, as they are stored. `None` for a trigger.
pub fn to_json(param: &Param, value: ParamValue) -> Option<Json> {
    let arg = |arg: Arg| if let Arg::Text(text) = arg { json!(text) } else { json!(arg.number()) };
    Some(from_value(param, None, value)?.into_iter().map(arg).collect())
}

/// The inverse of `to_json`. `None` if the parameter no longer takes those arguments.
pub fn from_json(param: &Param, target: ParamRef, args: &Json) -> Option<ParamValue> {
    value(param, target, &Arg::from_json(args.clone())?).ok()
}

/// The arguments that would set a parameter, or one `part` of it, to `value`. `None` for a trigger.
pub fn from_value(param: &Param, part: Option<usize>, value: ParamValue) -> Option<Vec<Arg>> {
    let numbers =
        |numbers: &[f64]| part.map_or(numbers, |part| &numbers[part..=part]).iter().copied().map(Arg::Number).collect();
    Some(match (value, &param.kind, param.choices()) {
        _ if param.is_trigger() => return None,
        (ParamValue::Number(number), ParamKind::Menu { .. }, _) | (ParamValue::Number(number), _, None) => {
            numbers(&[param.menu_value(number)])
        }
        (ParamValue::Number(index), _, Some(choices)) => vec![Arg::Text(choices.get(index as usize)?.clone())],
        (ParamValue::Color(color), ..) => numbers(&color),
        (ParamValue::Point(point), ..) => numbers(&point),
        (ParamValue::List(colors), ParamKind::Palette(_), _) => {
            colors.chunks(4).map(|color| Arg::Text(to_hex(color))).collect()
        }
        (ParamValue::List(list), ..) => numbers(&list),
        (ParamValue::Text(text) | ParamValue::Layer(text), ..) => vec![Arg::Text(text)],
    })
}
