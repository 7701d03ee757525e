//! Analyses the sound as it arrives, on a thread of its own, and hands each tick the newest.

use std::{
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use anyhow::Result;
use crossbeam_channel::Receiver;
use parking_lot::Mutex;

use super::{Ring, SoundFile, device_capture, playback};
use afterimage_core::{
    analysis::{Analyser, Band, Sound, Trim},
    config::AudioInput,
    status::{InputKind, Status, Topic},
};

/// An input that has said nothing for this long is heard as silence.
const STALL: Duration = Duration::from_millis(200);
/// An audio callback must not wake a thread, so this one looks.
const NAP: Duration = Duration::from_millis(2);
/// Of sound for the outputs that no tick has fetched.
const MAX_SECONDS: usize = 2;

/// The samples that the input has delivered since the last tick, for recordings and streams.
#[derive(Clone, Default)]
pub struct StereoSamples {
    /// In Hz. 0 until an input has been opened.
    pub rate: u32,
    /// Left and right, with full scale at ±1.
    pub pairs: Vec<[f32; 2]>,
    /// Whether the user chose this input. The system's default input is usually the computer's microphone.
    pub is_named: bool,
}

pub struct AudioCapture {
    heard: Arc<Mutex<Heard>>,
    /// The input's thread ends when this goes.
    _alive: Arc<()>,
}

/// It is locked only for copying.
struct Heard {
    trim: Trim,
    /// Until the analyser has taken them.
    bands: Option<Vec<Band>>,
    sound: Sound,
    samples: StereoSamples,
    is_fed: bool,
}

impl AudioCapture {
    /// Only a file that cannot be read is an error. An input that is missing is waited for.
    pub fn open(input: &AudioInput, channels: &[usize], bands: Vec<Band>, trim: Trim, status: &Status) -> Result<Self> {
        let ((sender, rings), alive) = (crossbeam_channel::bounded(1), Arc::new(()));
        let audio = Arc::downgrade(&alive);
        status.clear(Topic::Audio);
        status.note_input(InputKind::Sound, "off");
        match input {
            AudioInput::Off => log::info!("Audio: off"),
            AudioInput::Default => device_capture::start(None, channels.into(), sender, audio, status.clone()),
            AudioInput::Device(name) => {
                device_capture::start(Some(name.clone()), channels.into(), sender, audio, status.clone())
            }
            AudioInput::File(path) => playback::start(SoundFile::open(path, channels)?, sender, audio, status),
        }
        let (sound, is_fed) = Default::default();
        let samples = StereoSamples { is_named: *input != AudioInput::Default, ..Default::default() };
        let heard = Arc::new(Mutex::new(Heard { trim, bands: Some(bands), sound, samples, is_fed }));
        let shared = Arc::downgrade(&heard);
        std::thread::spawn(move || analyse(&rings, &shared));
        Ok(Self { heard, _alive: alive })
    }

    pub fn retune(&self, bands: Vec<Band>) {
        self.heard.lock().bands = Some(bands);
    }

    /// Whether samples are coming in, however quiet.
    pub fn is_fed(&self) -> bool {
        self.heard.lock().is_fed
    }

    /// The sound as it stands, and the samples since the last call. `trim` holds from now on.
    pub fn hear(&self, trim: Trim) -> (Sound, StereoSamples) {
        let heard = &mut *self.heard.lock();
        heard.trim = trim;
        let samples = StereoSamples { pairs: std::mem::take(&mut heard.samples.pairs), ..heard.samples };
        (Sound { onset: std::mem::take(&mut heard.sound.onset), ..heard.sound.clone() }, samples)
    }
}

/// Returns when the ear has gone, or if there is no input.
fn analyse(rings: &Receiver<Ring>, heard: &Weak<Mutex<Heard>>) -> Option<()> {
    let mut ring = rings.recv().ok()?;
    let (mut bands, mut analyser) = (Vec::new(), Analyser::new(ring.rate, &[]));
    let (mut fed, mut looked, mut pairs) = (Instant::now(), Instant::now(), Vec::new());
    loop {
        std::thread::sleep(NAP);
        let heard = heard.upgrade()?;
        let (trim, retuned) = Some(heard.lock()).map(|mut heard| (heard.trim, heard.bands.take()))?;
        if let Some(retuned) = retuned {
            analyser.retune(&retuned);
            bands = retuned;
        }
        if let Ok(next) = rings.try_recv() {
            (analyser, ring) = (Analyser::new(next.rate, &bands), next);
        }
        let (arrived, passed) = (ring.samples.slots(), std::mem::replace(&mut looked, Instant::now()).elapsed());
        if arrived > 0 {
            fed = looked;
        }
        let is_fed = fed.elapsed() < STALL;
        let zeros = if is_fed { 0 } else { (passed.min(STALL).as_secs_f64() * f64::from(ring.rate)) as usize };
        let mixed = ring.samples.read_chunk(arrived).into_iter().flatten().map(|[mixed, left, right]| {
            pairs.push([left, right]);
            mixed
        });
        let sound = analyser.hear(mixed.chain(std::iter::repeat_n(0.0, zeros)), trim);

        let heard = &mut *heard.lock();
        (heard.sound, heard.is_fed) = (Sound { onset: sound.onset || heard.sound.onset, ..sound.clone() }, is_fed);
        if heard.samples.rate != ring.rate || heard.samples.pairs.len() > MAX_SECONDS * ring.rate as usize {
            heard.samples = StereoSamples { rate: ring.rate, pairs: Vec::new(), ..heard.samples };
        }
        heard.samples.pairs.append(&mut pairs);
    }
}
