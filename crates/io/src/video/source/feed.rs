//! A camera or an incoming stream, read through FFmpeg. Only the newest frame is kept.

use std::{
    collections::HashMap,
    ffi::OsString,
    sync::{Arc, LazyLock, Weak},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;

use super::{VideoSource, cameras};
use crate::{
    ffmpeg,
    video::{
        RETRY_INTERVAL,
        decoder::{Decoder, Filters},
    },
};
use afterimage_core::{
    asset::VideoLocation,
    config::CameraConfig,
    files::scheme,
    size::Size,
    status::{Status, Topic},
    video_frame::VideoFrame,
};

const FIRST_FRAME_TIMEOUT: Duration = Duration::from_secs(10);
const FRAME_TIMEOUT: Duration = Duration::from_secs(3);

/// The feeds of each open device, by FFmpeg's arguments. Two names may mean one device, which can be opened only once.
static SUBSCRIBERS: LazyLock<Mutex<HashMap<Vec<OsString>, Vec<Subscriber>>>> = LazyLock::new(Mutex::default);

type NewestFrame = Mutex<Option<Arc<VideoFrame>>>;
type Subscriber = Weak<NewestFrame>;

/// A live [`VideoSource`]: a camera or an incoming stream. The device closes when its last feed is dropped.
pub struct Feed(Arc<NewestFrame>);

impl Feed {
    /// How messages name `video`. A URL's secrets are left out.
    pub fn name(video: &VideoLocation) -> String {
        match video {
            VideoLocation::Camera(name) => format!("the camera `{name}`"),
            VideoLocation::Stream(url) => format!("the stream {}", ffmpeg::redact_url(url)),
        }
    }

    /// Starts a thread that opens `video`, and reopens it after each failure. `camera` is its entry in the config.
    pub(super) fn open(video: &VideoLocation, camera: Option<CameraConfig>, status: Status) -> Self {
        let (name, video) = (Self::name(video), video.clone());
        let feed = Self(Arc::default());
        let subscriber = Arc::downgrade(&feed.0);
        std::thread::spawn(move || {
            while subscriber.strong_count() > 0 {
                let input = FeedInput::resolve(&video, camera.as_ref());
                if let Err(error) = input.and_then(|input| subscribe(&name, &input, &subscriber, &status)) {
                    let fault = format!("{name}: {error:#}. Its picture stands still, and it is tried again.");
                    status.error(Topic::VideoSource(name.clone()), fault);
                }
                std::thread::sleep(RETRY_INTERVAL);
            }
            status.clear(Topic::VideoSource(name));
        });
        feed
    }

    /// Opens `video`, and returns the size of its first frame. Waits up to 10 s for it.
    pub fn probe_size(video: &VideoLocation, camera: Option<&CameraConfig>) -> Result<Size> {
        let first = FeedInput::resolve(video, camera)?.open()?.next_frame(FIRST_FRAME_TIMEOUT, || true)?;
        Ok(first.context("it gives no picture")?.1.layout.size)
    }
}

impl VideoSource for Feed {
    fn frame(&mut self) -> Option<Arc<VideoFrame>> {
        self.0.lock().clone()
    }
}

/// What FFmpeg opens for a feed.
struct FeedInput {
    /// Ends with `-i` and the source.
    arguments: Vec<OsString>,
    /// For a camera: as configured, and as resolved to a device.
    camera: Option<(CameraConfig, CameraConfig)>,
}

impl FeedInput {
    fn resolve(video: &VideoLocation, camera: Option<&CameraConfig>) -> Result<Self> {
        // Generators and files on a server have no clock of their own, so without `-re` they would play too fast.
        let (needs_pacing, options, source, camera) = match video {
            VideoLocation::Camera(name) => {
                let configured =
                    camera.cloned().unwrap_or_else(|| CameraConfig { device: name.clone(), ..CameraConfig::default() });
                let resolved = cameras::resolve(&configured)?;
                let CameraConfig { device, format, options } = resolved.clone();
                let is_generator = format.as_deref() == Some("lavfi");
                let options = [vec!["-f".into(), format.unwrap_or_default()], options].concat();
                (is_generator, options, device, Some((configured, resolved)))
            }
            VideoLocation::Stream(url) => {
                let is_file = matches!(scheme(url), Some("http" | "https" | "file"));
                (is_file, vec!["-analyzeduration".into(), "200000".into()], url.clone(), None)
            }
        };
        let low_latency =
            ["-thread_type", "slice", "-fpsprobesize", "0"].into_iter().chain(needs_pacing.then_some("-re"));
        let arguments = low_latency.map(String::from).chain(options).chain(["-i".into(), source]);
        Ok(Self { arguments: arguments.map(OsString::from).collect(), camera })
    }

    fn open(&self) -> Result<Decoder> {
        let mode = self.camera.iter().flat_map(|(configured, resolved)| cameras::mode_options(configured, resolved));
        let (mut arguments, before_input) = (self.arguments.clone(), self.arguments.len() - 2);
        arguments.splice(before_input..before_input, mode.map(OsString::from));
        Decoder::open(&arguments, Filters::default(), |_| {})
    }
}

/// If another thread has `input` open, joins its subscribers and returns. Otherwise decodes it on this thread.
fn subscribe(name: &str, input: &FeedInput, subscriber: &Subscriber, status: &Status) -> Result<()> {
    let mut devices = SUBSCRIBERS.lock();
    if let Some(subscribers) = devices.get_mut(&input.arguments) {
        subscribers.retain(|other| !other.ptr_eq(subscriber));
        subscribers.push(subscriber.clone());
        status.clear(Topic::VideoSource(name.into()));
        return Ok(());
    }
    devices.insert(input.arguments.clone(), vec![subscriber.clone()]);
    drop(devices);
    let outcome = publish_frames(name, input, status);
    SUBSCRIBERS.lock().remove(&input.arguments);
    outcome
}

/// Hands each frame to all subscribers, until none is left or the input fails.
fn publish_frames(name: &str, input: &FeedInput, status: &Status) -> Result<()> {
    let subscribers = || SUBSCRIBERS.lock()[&input.arguments].iter().filter_map(Weak::upgrade).collect::<Vec<_>>();
    let (mut decoder, mut timeout) = (input.open()?, FIRST_FRAME_TIMEOUT);
    while let Some((_, frame)) = decoder.next_frame(timeout, || !subscribers().is_empty())? {
        if timeout == FIRST_FRAME_TIMEOUT {
            log::info!("Video: {name} gives {}", frame.layout.size);
            status.clear(Topic::VideoSource(name.into()));
            timeout = FRAME_TIMEOUT;
        }
        let frame = Arc::new(frame);
        for subscriber in subscribers() {
            // Free the previous frame outside the lock, which the performance thread also takes.
            let previous = subscriber.lock().replace(frame.clone());
            drop(previous);
        }
    }
    ensure!(subscribers().is_empty(), "it has ended");
    Ok(())
}
