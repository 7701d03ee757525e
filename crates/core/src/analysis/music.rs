//! Hears the sound as music, frame by frame: its drums, beat, structure and timbre.

use super::{
    DEFAULT_BPM_SEARCH, DetectedBeat, SPECTRUM_BARS, Sound,
    beat::{BeatTracker, FRAMES_PER_STEP},
    chroma::Chroma,
    rhythm::{FrameNetworks, HitPicker},
    structure::{Heard, StructureFollower},
    timbre::{Brightness, Key},
};

#[derive(Default)]
pub struct MusicListener {
    frames: u64,
    chroma: Chroma,
    networks: FrameNetworks,
    hits: HitPicker,
    tracker: BeatTracker,
    structure: StructureFollower,
    brightness: Brightness,
    key: Key,
}

impl MusicListener {
    /// Takes a frame's amplitudes, which are 0 below the `gate`, and adds what it hears to `sound`. It asks for the `chroma` in
    /// every second frame. `bpm` is the range of tempos to search.
    pub fn listen(
        &mut self,
        bands: &[f32; SPECTRUM_BARS],
        chroma: impl FnOnce() -> Chroma,
        gate: f32,
        bpm: Option<[f64; 2]>,
        sound: &mut Sound,
    ) {
        self.frames += 1;
        let (levels, probabilities) = self.networks.hear_drums(bands);
        let drums = self.hits.pick(probabilities, &levels);
        let guess = self.frames.is_multiple_of(2).then(|| {
            self.chroma = chroma();
            self.networks.hear_beat(&self.chroma)
        });
        self.tracker.add_frame(&levels, &self.chroma);
        if let Some(guess) = guess.filter(|_| self.frames.is_multiple_of(FRAMES_PER_STEP)) {
            self.tracker.add_guess(&guess, bpm.unwrap_or(DEFAULT_BPM_SEARCH));
        }
        let mut structure = self.structure.follow(&Heard {
            bands,
            drums,
            kick_probability: probabilities[0],
            beat: self.beat(0.0, DEFAULT_BPM_SEARCH),
        });
        if structure.drop {
            self.tracker.add_drop();
        }
        structure.drop |= sound.structure.drop;
        sound.structure = structure;
        sound.drums = sound.drums.union(drums);
        sound.brightness = self.brightness.follow(bands, gate);
        sound.key = self.key.follow(&self.chroma);
    }

    /// The beat that many seconds after the newest frame, at a tempo in the range `bpm`.
    pub fn beat(&self, seconds: f64, bpm: [f64; 2]) -> Option<DetectedBeat> {
        self.tracker.predict(seconds, bpm)
    }

    /// Whether the kick is away from a groove, as in a breakdown.
    pub fn is_kick_away(&self) -> bool {
        self.structure.is_kick_away()
    }
}
