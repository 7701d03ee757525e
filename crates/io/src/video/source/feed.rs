//! A camera or a stream, of which only the newest frame counts.

use std::{
    collections::HashMap,
    ffi::OsString,
    sync::{Arc, LazyLock, Weak},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use parking_lot::Mutex;

use super::{RETRY, cameras, decoder::Decoder};
use crate::video::ffmpeg;
use afterimage_core::{
    asset::Video,
    config::Camera,
    files::scheme,
    size::Size,
    status::{Status, Topic},
    video_frame::Frame,
};

/// For the first frame, and for each after it.
const PATIENCE: [Duration; 2] = [Duration::from_secs(10), Duration::from_secs(3)];

/// The devices that are open, by FFmpeg's arguments. Two names may mean one device, which opens only once.
static OPEN: LazyLock<Mutex<HashMap<Vec<OsString>, Watchers>>> = LazyLock::new(Mutex::default);

type Watchers = Vec<Weak<Newest>>;

#[derive(Default)]
struct Newest(Mutex<Option<Arc<Frame>>>);

/// It is closed when it is dropped.
pub struct Feed(Arc<Newest>);

impl Feed {
    /// What messages call a camera or a stream.
    pub fn name(video: &Video) -> String {
        match video {
            Video::Camera(name) => format!("the camera `{name}`"),
            Video::Stream(url) => format!("the stream {}", ffmpeg::public(url)),
            Video::Clip(path) => path.display().to_string(),
        }
    }

    /// `camera` is what the config says of it.
    pub fn open(video: &Video, camera: Option<Camera>, status: Status) -> Self {
        let (name, video) = (Self::name(video), video.clone());
        let feed = Self(Arc::default());
        let own = Arc::downgrade(&feed.0);
        std::thread::spawn(move || {
            while own.strong_count() > 0 {
                if let Err(error) = input(&video, camera.as_ref()).and_then(|input| share(&name, &input, &own, &status))
                {
                    status.error(
                        Topic::VideoSource(name.clone()),
                        format!("{name}: {error:#}. Its picture stands still, and it is tried again."),
                    );
                }
                std::thread::sleep(RETRY);
            }
            status.clear(Topic::VideoSource(name.clone()));
        });
        feed
    }

    /// Opens it for one frame, and gives the size of that.
    pub fn try_out(video: &Video, camera: Option<&Camera>) -> Result<Size> {
        let first = input(video, camera)?.open()?.next(PATIENCE[0], || true)?;
        Ok(first.context("it gives no picture")?.1.layout.size)
    }

    pub fn newest(&self) -> Option<Arc<Frame>> {
        self.0.0.lock().clone()
    }
}

/// What FFmpeg is to open.
struct Input {
    /// They end in `-i` and the source.
    arguments: Vec<OsString>,
    /// A camera as the config has it, and as it was found.
    camera: Option<(Camera, Camera)>,
}

impl Input {
    fn open(&self) -> Result<Decoder> {
        let mode = self.camera.iter().flat_map(|(wanted, found)| cameras::mode_options(wanted, found));
        let (mut arguments, source) = (self.arguments.clone(), self.arguments.len() - 2);
        arguments.splice(source..source, mode.map(OsString::from));
        Decoder::open(&arguments, |_| {})
    }
}

/// Generators, and what a server has ready, have no clock of their own, and would race by.
fn input(video: &Video, camera: Option<&Camera>) -> Result<Input> {
    let (is_paced, options, source, camera) = match video {
        Video::Camera(name) => {
            let wanted = camera.cloned().unwrap_or_else(|| Camera { device: name.clone(), ..Camera::default() });
            let found = cameras::find(&wanted)?;
            let Camera { device, format, options } = found.clone();
            let is_paced = format.as_deref() == Some("lavfi");
            (is_paced, [vec!["-f".into(), format.unwrap_or_default()], options].concat(), device, Some((wanted, found)))
        }
        Video::Stream(url) => (
            matches!(scheme(url), Some("http" | "https" | "file")),
            vec!["-analyzeduration".into(), "200000".into()],
            url.clone(),
            None,
        ),
        Video::Clip(_) => bail!("it is a clip"),
    };
    let hurried = ["-thread_type", "slice", "-fpsprobesize", "0"].into_iter().chain(is_paced.then_some("-re"));
    let arguments = hurried.map(String::from).chain(options).chain(["-i".into(), source]).map(OsString::from).collect();
    Ok(Input { arguments, camera })
}

/// Opens the source for all who want it, or joins the one who has it open.
fn share(name: &str, input: &Input, own: &Weak<Newest>, status: &Status) -> Result<()> {
    let mut open = OPEN.lock();
    if let Some(watchers) = open.get_mut(&input.arguments) {
        watchers.retain(|other| !other.ptr_eq(own));
        watchers.push(own.clone());
        status.clear(Topic::VideoSource(name.into()));
        return Ok(());
    }
    open.insert(input.arguments.clone(), vec![own.clone()]);
    drop(open);
    let outcome = watch(name, input, status);
    OPEN.lock().remove(&input.arguments);
    outcome
}

fn watch(name: &str, input: &Input, status: &Status) -> Result<()> {
    let watchers = || OPEN.lock()[&input.arguments].iter().filter_map(Weak::upgrade).collect::<Vec<_>>();
    let (mut decoder, mut has_begun) = (input.open()?, false);
    while let Some((_, frame)) = decoder.next(PATIENCE[usize::from(has_begun)], || !watchers().is_empty())? {
        if !std::mem::replace(&mut has_begun, true) {
            log::info!("Video: {name} gives {}", frame.layout.size);
            status.clear(Topic::VideoSource(name.into()));
        }
        let frame = Arc::new(frame);
        for watcher in watchers() {
            // The frame before is freed after the lock.
            let before = watcher.0.lock().replace(frame.clone());
            drop(before);
        }
    }
    if !watchers().is_empty() {
        bail!("it has ended");
    }
    Ok(())
}
