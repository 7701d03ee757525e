//! One tick's audio analysis, as a journal stores it.

use std::collections::BTreeMap;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use half::f16;
use serde::{Deserialize, Serialize};
use serde_json::Number;

use afterimage_core::{
    analysis::{DetectedBeat, ShapeParts, Sound},
    setlist::BPM,
};

/// A level from 0 to 1 is stored as a whole number up to this.
const FULL_LEVEL: f32 = 10_000.0;
/// The letters of the kick, the snare, the hat and the drop.
const HIT_LETTERS: [char; 4] = ['k', 's', 'h', 'd'];

/// One tick's [`Sound`], as a journal stores it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StoredSound {
    bands: Vec<f32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    onset: bool,
    /// One of `HIT_LETTERS` for each hit.
    #[serde(skip_serializing_if = "String::is_empty")]
    hits: String,
    /// The energy, build, breakdown, brightness, key and confidence, without the zeros at the end.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    levels: Vec<Number>,
    /// The tracked beat in its bar, and then that bar in its phrase, as far as they are known.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    bar: Vec<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cuts: Option<Number>,
    /// The tempo and the phase.
    #[serde(skip_serializing_if = "Option::is_none")]
    pulse: Option<[f64; 2]>,
    /// `Sound::parts` by their indices, as half floats in base64. Only those that were drawn.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    shape: BTreeMap<usize, String>,
}

fn hits(sound: &mut Sound) -> [&mut bool; 4] {
    [&mut sound.drums.kick, &mut sound.drums.snare, &mut sound.drums.hat, &mut sound.structure.drop]
}

/// The confidence comes last, since it is there only with a beat.
fn levels(Sound { structure, brightness, key, beat, .. }: &mut Sound) -> impl Iterator<Item = &mut f32> {
    let always = [&mut structure.energy, &mut structure.build, &mut structure.breakdown, brightness, key];
    always.into_iter().chain(beat.as_mut().map(|beat| &mut beat.confidence))
}

fn store_level(level: f32) -> u32 {
    (level.clamp(0.0, 1.0) * FULL_LEVEL).round() as u32
}

/// The nearest whole number from 0 to `max`.
fn whole(number: &Number, max: u32) -> u32 {
    (number.as_f64().unwrap_or(0.0).round() as u32).min(max)
}

impl StoredSound {
    /// Rounds `sound` to the precision of a journal. A show does this before each tick, so that its replay is exact.
    pub fn round(sound: &mut Sound) {
        sound.parts().into_iter().flatten().for_each(|value| *value = f16::from_f32(*value).into());
        levels(sound).for_each(|level| *level = store_level(*level) as f32 / FULL_LEVEL);
    }

    /// `drawn` says which of its parts the tick used. The others are left out.
    pub fn encode(sound: &Sound, drawn: ShapeParts) -> Self {
        let encode = |values: &[f32]| {
            let bytes: Vec<_> = values.iter().flat_map(|value| f16::from_f32(*value).to_le_bytes()).collect();
            BASE64_STANDARD.encode(bytes)
        };
        let mut copy = sound.clone();
        let mut levels: Vec<_> = levels(&mut copy).map(|level| store_level(*level)).collect();
        while levels.pop_if(|last| *last == 0).is_some() {}
        let bar = sound.beat.into_iter().flat_map(|beat| [beat.beat_in_bar, beat.bar_in_phrase]);
        let ShapeParts { spectrum, waveform, bins, visualiser } = drawn;
        let is_drawn = [spectrum, waveform, bins, visualiser, visualiser, visualiser];
        let parts = copy.parts().into_iter().enumerate().filter(|(part, _)| is_drawn[*part]);
        let shape = parts.map(|(part, values)| (part, encode(values))).collect();
        Self {
            bands: sound.bands.clone(),
            onset: sound.onset,
            hits: hits(&mut copy)
                .into_iter()
                .zip(HIT_LETTERS)
                .filter_map(|(is_hit, letter)| is_hit.then_some(letter))
                .collect(),
            levels: levels.into_iter().map(Number::from).collect(),
            bar: bar.map_while(|count| count.map(Number::from)).collect(),
            cuts: sound.beat.filter(|beat| beat.cuts > 0).map(|beat| beat.cuts.into()),
            pulse: sound.beat.map(|pulse| [pulse.bpm, pulse.phase]),
            shape,
        }
    }

    /// Clamps every number to its range, and leaves a missing part as in silence. Fails on invalid base64.
    pub fn decode(self) -> Result<Sound> {
        let beat = self.pulse.map(|[bpm, phase]| DetectedBeat {
            bpm: BPM.constrain(bpm),
            phase: phase.clamp(-1e3, 1e3),
            confidence: 0.0,
            beat_in_bar: self.bar.first().map(|beat| whole(beat, 3) as u8),
            bar_in_phrase: self.bar.get(1).map(|bar| whole(bar, 7) as u8),
            cuts: self.cuts.as_ref().map_or(0, |cuts| whole(cuts, u32::MAX)),
        });
        let bands = self.bands.iter().map(|band| band.clamp(0.0, 1.0)).collect();
        let mut sound = Sound { bands, onset: self.onset, beat, ..Sound::default() };
        hits(&mut sound).into_iter().zip(HIT_LETTERS).for_each(|(is_hit, letter)| *is_hit = self.hits.contains(letter));
        for (level, stored) in levels(&mut sound).zip(&self.levels) {
            *level = whole(stored, FULL_LEVEL as u32) as f32 / FULL_LEVEL;
        }
        for (part, values) in sound.parts().into_iter().enumerate() {
            let bytes = BASE64_STANDARD.decode(self.shape.get(&part).map_or("", String::as_str))?;
            for (value, half) in values.iter_mut().zip(bytes.as_chunks().0) {
                *value = f16::from_le_bytes(*half).into();
            }
        }
        Ok(sound)
    }
}

#[cfg(test)]
mod tests {
    use afterimage_core::{
        analysis::{Drums, Structure},
        testing::check,
    };
    use proptest::{option, prelude::*};

    use super::*;

    fn read(json: &str) -> Sound {
        serde_json::from_str::<StoredSound>(json).unwrap().decode().unwrap()
    }

    fn write(sound: &Sound) -> String {
        serde_json::to_string(&StoredSound::encode(sound, ShapeParts::default())).unwrap()
    }

    #[test]
    fn a_rounded_sound_reads_back_to_the_last_bit() {
        let level = prop_oneof![Just(0.0), Just(f32::NAN), -0.1f32..1.1, 0f32..1.0];
        let beat =
            (40.0..300.0, 0.0..1.0, option::of((0u8..4, option::of(0u8..8))), prop_oneof![0u32..2, any::<u32>()]);
        let sounds = (any::<[bool; 4]>(), prop::array::uniform6(level), option::of(beat));
        check(
            500,
            sounds,
            |([kick, snare, hat, drop], [energy, build, breakdown, brightness, key, confidence], beat)| {
                let beat = beat.map(|(bpm, phase, bar, cuts)| {
                    let (beat_in_bar, bar_in_phrase) = bar.unzip();
                    DetectedBeat { bpm, phase, confidence, beat_in_bar, bar_in_phrase: bar_in_phrase.flatten(), cuts }
                });
                let (drums, structure) = (Drums { kick, snare, hat }, Structure { energy, build, breakdown, drop });
                let mut sound = Sound { drums, structure, brightness, key, beat, ..Sound::default() };
                StoredSound::round(&mut sound);
                assert_eq!(format!("{:?}", read(&write(&sound))), format!("{sound:?}"));
            },
        );
    }

    #[test]
    fn silence_takes_no_room_and_numbers_out_of_range_are_clamped() {
        assert_eq!(write(&Sound::default()), r#"{"bands":[]}"#);
        let wild = r#"{"hits":"dxk","levels":[-1,1e300,2.6,0,99999,20000,7],"bar":[9,-4,1],"cuts":1e30,"pulse":[0,0]}"#;
        let tame = r#""hits":"kd","levels":[0,10000,3,0,10000,10000],"bar":[3,0],"cuts":4294967295,"pulse":[20.0,0.0]"#;
        assert_eq!(write(&read(wild)), format!(r#"{{"bands":[],{tame}}}"#));
    }
}
