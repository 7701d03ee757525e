//! A preset's file: its values and its code, and the lines that its errors point at.

use std::ops::Deref;

use lactea_preset::{BaseValues, Preset};

use crate::{diagnostic::Diagnostic, visualiser::PresetText};

/// The starts of the keys that hold code, or belong to a custom wave or shape.
const CODE_KEYS: [&str; 5] = ["per_", "warp_", "comp_", "wave", "shape"];

pub struct MilkFile<'a> {
    source: &'a PresetText,
    preset: Preset,
    /// Whether it was written for a MilkDrop whose `rand` gave whole numbers. Later ones give fractions, and presets for those
    /// round them or ask for one below 1.
    pub expects_whole_rand: bool,
}

impl<'a> MilkFile<'a> {
    /// MilkDrop takes any file for a preset with its defaults. This refuses one that has none of the keys.
    pub fn parse(source: &'a PresetText) -> Result<Self, Diagnostic> {
        let is_key =
            |key: &str| BaseValues::KEYS.contains(&key) || CODE_KEYS.iter().any(|start| key.starts_with(start));
        let keys = || source.text.split(['\n', '\r']).filter_map(|line| Some(line.split_once('=')?.0));
        let mut preset =
            Preset::parse(source.text.as_bytes()).ok().filter(|_| keys().any(is_key)).ok_or_else(|| {
                let error = Diagnostic::new("it has none of a MilkDrop preset's keys").in_file(source.path.display());
                error.at_line(1).with_remedy("a preset is plain text, with lines like `fDecay=0.98`")
            })?;
        // MilkDrop always writes these. Without them its wave would be black and in a corner, which no author means.
        let BaseValues { wave_r, wave_g, wave_b, wave_x, wave_y, .. } = &mut preset.base;
        let colors = [("wave_r", wave_r, 1.0), ("wave_g", wave_g, 1.0), ("wave_b", wave_b, 1.0)];
        for (key, value, default) in colors.into_iter().chain([("wave_x", wave_x, 0.5), ("wave_y", wave_y, 0.5)]) {
            *value = if keys().any(|written| written.trim_end() == key) { *value } else { default };
        }
        let code = source.text.to_lowercase().replace(' ', "");
        Ok(Self { source, preset, expects_whole_rand: !code.contains("int(rand(") && !code.contains("rand(1)") })
    }

    /// An error in a line of the code whose keys start with `key`. `line` counts from 0.
    pub fn error(&self, key: &str, line: usize, cause: impl std::fmt::Display) -> Diagnostic {
        let key = format!("{key}{}", line + 1);
        let starts_it = |text: &str| text.strip_prefix(&key).is_some_and(|rest| rest.starts_with(['=', ' ']));
        let line = self.source.text.lines().position(starts_it).unwrap_or(0) + 1;
        Diagnostic::new(format!("`{key}`: {cause}")).in_file(self.source.path.display()).at_line(line)
    }
}

impl Deref for MilkFile<'_> {
    type Target = Preset;

    fn deref(&self) -> &Preset {
        &self.preset
    }
}
