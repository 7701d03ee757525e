//! Runs the audio analysis for `training/evaluate.py`. It reads mono samples at 44.1 kHz from standard input, and writes a row
//! of numbers for each sixtieth of a second. Both are little-endian 32-bit floats.

use std::io::{self, Read, Write};

use afterimage_core::analysis::{Analyser, AnalysisSettings, DEFAULT_BPM_SEARCH, Drums, Structure};

const RATE: u32 = 44100;
const SETTINGS: AnalysisSettings = AnalysisSettings { gain: 0.0, gate: -60.0, bpm: Some(DEFAULT_BPM_SEARCH) };

fn main() -> io::Result<()> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    let (mut analyser, mut rows) = (Analyser::new(RATE, &[]), Vec::new());
    for tick in bytes.as_chunks().0.chunks_exact(RATE as usize / 60) {
        let sound = analyser.process(tick.iter().copied().map(f32::from_le_bytes), SETTINGS);
        let (beat, Drums { kick, snare, hat }) = (sound.beat.unwrap_or_default(), sound.drums);
        let Structure { energy, build, breakdown, drop } = sound.structure;
        let [in_bar, in_phrase] = [beat.beat_in_bar, beat.bar_in_phrase].map(|place| place.map_or(-1.0, f32::from));
        rows.extend([beat.bpm as f32, beat.phase as f32, beat.confidence, in_bar, in_phrase, beat.cuts as f32]);
        rows.extend([kick, snare, hat].map(f32::from));
        rows.extend([energy, build, breakdown, drop.into(), sound.brightness, sound.key]);
    }
    io::stdout().write_all(&rows.into_iter().flat_map(f32::to_le_bytes).collect::<Vec<u8>>())
}
