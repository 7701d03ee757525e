//! Runs a show's recording and outgoing streams, and hands them each frame and each tick's sound.

use std::{path::PathBuf, sync::Arc, thread::JoinHandle};

use afterimage_core::{
    config::{Config, Encoding, RecordConfig},
    size::Size,
    status::Status,
};
use afterimage_gpu::{CaptureFormat, CaptureRequest};
use afterimage_io::{
    audio::StereoSamples,
    video::sink::{FrameReader, SinkSender, start_recording, stream_destination},
};

/// A sink without an `fps` runs at the tick rate, up to this.
const MAX_DEFAULT_FPS: f64 = 60.0;

/// The show's video sinks. No method blocks.
pub struct VideoSinks {
    status: Status,
    /// The canvas size, rounded up to even sides for NV12.
    size: Size,
    tick_rate: f64,
    /// The file given with `--record`.
    record_file: Option<PathBuf>,
    recording: Option<(SinkSender, JoinHandle<()>)>,
    /// The threads of stopped recordings that are still closing their files.
    closing: Vec<JoinHandle<()>>,
    streams: Vec<OutgoingStream>,
    dropped_by_past_recordings: u64,
}

struct OutgoingStream {
    sender: SinkSender,
    name: String,
    /// Whether it has an audio track that must stay silent unless the user chose the input.
    needs_named_input: bool,
    is_muted: bool,
}

impl OutgoingStream {
    /// A muted stream keeps its audio track, because some services refuse a stream without one.
    fn send_sound(&mut self, seconds: f64, samples: &StereoSamples) {
        let is_muted = self.needs_named_input && !samples.is_named;
        if is_muted && !self.is_muted {
            log::info!(
                "Video: {} is silent, since the default input may be a microphone. Name an input, or give the stream `sound: true`.",
                self.name
            );
        }
        self.is_muted = is_muted;
        let silence = StereoSamples::default();
        self.sender.send_sound(seconds, if is_muted { &silence } else { samples });
    }
}

fn frame_rate(encoding: &Encoding, tick_rate: f64) -> f64 {
    encoding.fps.unwrap_or(tick_rate.min(MAX_DEFAULT_FPS))
}

impl VideoSinks {
    /// Starts the config's streams. A recording, once started, goes to `record_file` if that is given.
    pub fn open(config: &Config, status: &Status, canvas: Size, tick_rate: f64, record_file: Option<PathBuf>) -> Self {
        let size = canvas.even();
        let streams = config.streams.iter().map(|stream| {
            let fps = frame_rate(&stream.encoding, tick_rate);
            let destination = stream_destination(stream, size, fps);
            let name = destination.name.clone();
            let needs_named_input = destination.has_sound && !stream.carries_any_input;
            OutgoingStream { sender: destination.start(fps, status.clone()), name, needs_named_input, is_muted: false }
        });
        Self {
            status: status.clone(),
            size,
            tick_rate,
            record_file,
            recording: None,
            closing: Vec::new(),
            streams: streams.collect(),
            dropped_by_past_recordings: 0,
        }
    }

    /// Starts or stops the recording. Returns false if a wanted recording has failed. The next such call starts a new
    /// one.
    pub fn set_recording(&mut self, is_wanted: bool, settings: &RecordConfig) -> bool {
        let has_failed = self.recording.as_ref().is_some_and(|(_, thread)| thread.is_finished());
        if let Some((sender, thread)) = self.recording.take_if(|_| has_failed || !is_wanted) {
            self.dropped_by_past_recordings += sender.dropped_frames();
            self.closing.retain(|thread| !thread.is_finished());
            self.closing.push(thread);
        } else if is_wanted && self.recording.is_none() {
            let (file, fps) = (self.record_file.clone(), frame_rate(&settings.encoding, self.tick_rate));
            self.recording = Some(start_recording(file, settings.clone(), self.size, fps, self.status.clone()));
        }
        !(has_failed && is_wanted)
    }

    fn senders(&mut self) -> impl Iterator<Item = &mut SinkSender> {
        let recording = self.recording.iter_mut().map(|(sender, _)| sender);
        recording.chain(self.streams.iter_mut().map(|stream| &mut stream.sender))
    }

    /// Sends `samples`, which end at the show's `seconds`, to every sink.
    pub fn send_sound(&mut self, seconds: f64, samples: &StereoSamples) {
        if let Some((recording, _)) = &self.recording {
            recording.send_sound(seconds, samples);
        }
        self.streams.iter_mut().for_each(|stream| stream.send_sound(seconds, samples));
    }

    /// A request to read back the frame of the tick that starts at `seconds`, or `None` if no sink wants it.
    pub fn capture_request(&mut self, seconds: f64) -> Option<CaptureRequest> {
        let slots: Vec<_> = self.senders().filter_map(|sender| sender.reserve_frame(seconds)).collect();
        (!slots.is_empty()).then(|| CaptureRequest {
            format: CaptureFormat::Nv12(self.size),
            done: Box::new(move |capture| {
                let reader: FrameReader = Arc::new(move || capture.bytes());
                slots.into_iter().for_each(|slot| slot.send(reader.clone()));
            }),
        })
    }

    /// How many frames have been dropped, since the show started, because a sink was behind.
    pub fn dropped_frames(&mut self) -> u64 {
        self.dropped_by_past_recordings + self.senders().map(|sender| sender.dropped_frames()).sum::<u64>()
    }

    /// Stops every sink, and returns the threads that are still closing files.
    pub fn finish(mut self) -> Vec<JoinHandle<()>> {
        self.set_recording(false, &RecordConfig::default());
        self.closing
    }
}
