//! The recording and the streams of a show.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, atomic::Ordering},
    thread::JoinHandle,
};

use super::encoding::{record, send, usual_file};
use afterimage_core::{
    config::{Config, Encoding, Record},
    size::Size,
    status::{Status, Topic},
};
use afterimage_gpu::{CaptureRequest, Form};
use afterimage_io::video::{
    Recipe,
    sink::{Output, Picture, Samples},
};

const MAX_FPS: f64 = 60.0;
/// How many pictures may wait. A recording rides out its encoder's start, and a stream would only be later for more.
const RECORDING_QUEUE: usize = 24;
const STREAM_QUEUE: usize = 4;
static SILENCE: Samples = Samples { rate: 0, pairs: Vec::new(), is_named: false };

pub struct Outputs {
    status: Status,
    size: Size,
    tick_rate: f64,
    /// What `--record` names.
    file: Option<PathBuf>,
    recording: Option<(Output, JoinHandle<()>)>,
    /// Recordings that are closing their files.
    closing: Vec<JoinHandle<()>>,
    streams: Vec<Stream>,
    /// The frames that earlier recordings dropped.
    dropped: u64,
}

struct Stream {
    output: Output,
    name: String,
    /// Whether it has an audio track, which must stay silent while the input is one that the user did not name.
    needs_named_input: bool,
    is_muted: bool,
}

impl Stream {
    /// A muted stream keeps its audio track, because some services refuse a stream without one.
    fn sound(&mut self, seconds: f64, samples: &Samples) {
        let is_muted = self.needs_named_input && !samples.is_named;
        if is_muted && !self.is_muted {
            log::info!(
                "Video: {} is silent, since the default input may be a microphone. Name an input, or give the stream `sound: true`.",
                self.name
            );
        }
        self.is_muted = is_muted;
        self.output.sound(seconds, if is_muted { &SILENCE } else { samples });
    }
}

impl Outputs {
    pub fn open(config: &Config, status: &Status, canvas: Size, tick_rate: f64, file: Option<PathBuf>) -> Self {
        let mut outputs = Self {
            status: status.clone(),
            size: canvas.even(),
            tick_rate,
            file,
            recording: None,
            closing: Vec::new(),
            streams: Vec::new(),
            dropped: 0,
        };
        for stream in &config.streams {
            let fps = outputs.fps(&stream.encoding);
            let recipe = Recipe::stream(stream, outputs.size, fps);
            let (name, needs_named_input) = (recipe.name.clone(), recipe.has_sound && !stream.carries_any_input);
            let status = status.clone();
            let (output, _) = Output::start(fps, STREAM_QUEUE, move |supply| send(&recipe, &supply, &status));
            outputs.streams.push(Stream { output, name, needs_named_input, is_muted: false });
        }
        outputs
    }

    fn fps(&self, encoding: &Encoding) -> f64 {
        encoding.fps.unwrap_or(self.tick_rate.min(MAX_FPS))
    }

    /// Starts or ends the recording. False if one is wanted, and has failed.
    pub fn record(&mut self, is_wanted: bool, settings: &Record) -> bool {
        let has_failed = self.recording.as_ref().is_some_and(|(_, thread)| thread.is_finished());
        if let Some((output, thread)) = self.recording.take_if(|_| has_failed || !is_wanted) {
            self.dropped += output.dropped.load(Ordering::Relaxed);
            self.closing.retain(|thread| !thread.is_finished());
            self.closing.push(thread);
        } else if is_wanted && self.recording.is_none() {
            let (size, fps, file, settings) =
                (self.size, self.fps(&settings.encoding), self.file.clone(), settings.clone());
            let status = self.status.clone();
            self.recording = Some(Output::start(fps, RECORDING_QUEUE, move |supply| {
                status.clear(Topic::Recording);
                let recipe = |path: &Path| Recipe::recording(path, size, fps, &settings.encoding);
                if let Err(error) = record(&file.unwrap_or_else(|| usual_file(&settings)), recipe, &supply) {
                    status.error(
                        Topic::Recording,
                        format!("{error:#}. The recording has stopped, and the show goes on."),
                    );
                }
            }));
        }
        !(has_failed && is_wanted)
    }

    fn all(&mut self) -> impl Iterator<Item = &mut Output> {
        self.recording
            .iter_mut()
            .map(|(output, _)| output)
            .chain(self.streams.iter_mut().map(|stream| &mut stream.output))
    }

    /// `samples` end at these `seconds` of the show.
    pub fn sound(&mut self, seconds: f64, samples: &Samples) {
        if let Some((recording, _)) = &self.recording {
            recording.sound(seconds, samples);
        }
        self.streams.iter_mut().for_each(|stream| stream.sound(seconds, samples));
    }

    /// The order for the picture of the tick that starts at these `seconds`, if any output wants it.
    pub fn order(&mut self, seconds: f64) -> Option<CaptureRequest> {
        let couriers: Vec<_> = self.all().filter_map(|output| output.courier(seconds)).collect();
        (!couriers.is_empty()).then(|| CaptureRequest {
            form: Form::Nv12(self.size),
            done: Box::new(move |shot| {
                let picture: Picture = Arc::new(move || shot.bytes());
                couriers.into_iter().for_each(|courier| courier.deliver(picture.clone()));
            }),
        })
    }

    /// Frames that an encoder had no room for.
    pub fn dropped(&mut self) -> u64 {
        self.dropped + self.all().map(|output| output.dropped.load(Ordering::Relaxed)).sum::<u64>()
    }

    /// Gives the threads that are still closing files.
    pub fn finish(mut self) -> Vec<JoinHandle<()>> {
        self.record(false, &Record::default());
        self.closing
    }
}
