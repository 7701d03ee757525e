//! Hands the finished picture and the sound on, to whatever takes them, without ever making the show wait.

mod codecs;
pub(super) mod encoder;
mod matroska;
mod soundtrack;

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, AtomicUsize, Ordering},
    },
    thread::JoinHandle,
};

use anyhow::Result;
use crossbeam_channel::{Receiver, Sender};
use soundtrack::Soundtrack;

pub const SAMPLE_RATE: u32 = 48000;
/// Several seconds' worth of ticks.
const QUEUED_PACKETS: usize = 1024;

/// All that a new kind of output has to do. It runs on a thread of its own, and may wait. Its times start at 0.
pub trait Sink {
    /// In BT.709, at video levels.
    fn picture(&mut self, seconds: f64, nv12: &[u8]) -> Result<()>;

    /// Left and right at `SAMPLE_RATE`, without gaps.
    fn sound(&mut self, seconds: f64, samples: &[[f32; 2]]) -> Result<()>;

    fn finish(&mut self) -> Result<()>;
}

/// What an input gave since the tick before.
#[derive(Clone, Default)]
pub struct Samples {
    pub rate: u32,
    pub pairs: Vec<[f32; 2]>,
    /// Whether the user named that input. The system's default is usually the computer's microphone.
    pub is_named: bool,
}

/// Gets a picture's bytes, on the output's thread.
pub type Picture = Arc<dyn Fn() -> Result<Vec<u8>> + Send + Sync>;

/// Each with the show's seconds: at which the picture shows, or at which the sound ends.
enum Packet {
    Picture(f64, Picture, Seat),
    Sound(f64, Samples),
}

/// The show's end of an output. Dropping it lets the output finish.
pub struct Output {
    packets: Sender<Packet>,
    fps: f64,
    /// The number of the last frame that it asked for.
    frame: Option<u64>,
    /// How many more pictures may be on their way.
    room: Arc<AtomicUsize>,
    pub dropped: Arc<AtomicU64>,
}

/// The place of one picture in an output's queue.
struct Seat(Arc<AtomicUsize>);

/// Takes a picture to an output, once the GPU has finished it.
pub struct Courier {
    seconds: f64,
    packets: Sender<Packet>,
    seat: Seat,
}

/// The sink's end.
pub struct Supply {
    packets: Receiver<Packet>,
    fps: f64,
    pub dropped: Arc<AtomicU64>,
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }
}

impl Output {
    /// `work` runs on a new thread. At most `pictures` wait for it.
    pub fn start(fps: f64, pictures: usize, work: impl FnOnce(Supply) + Send + 'static) -> (Self, JoinHandle<()>) {
        let ((packets, queued), dropped) = (crossbeam_channel::bounded(QUEUED_PACKETS), Arc::<AtomicU64>::default());
        let supply = Supply { packets: queued, fps, dropped: dropped.clone() };
        (
            Self { packets, fps, frame: None, room: Arc::new(pictures.into()), dropped },
            std::thread::spawn(move || work(supply)),
        )
    }

    /// Nothing if no frame is due at these seconds, or if there is no room for it.
    pub fn courier(&mut self, seconds: f64) -> Option<Courier> {
        let frame = (seconds * self.fps + 1e-6) as u64;
        if self.frame.replace(frame) == Some(frame) {
            return None;
        } else if self.room.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |room| room.checked_sub(1)).is_err() {
            self.dropped.fetch_add(1, Ordering::Relaxed);
            return None;
        }
        Some(Courier { seconds: frame as f64 / self.fps, packets: self.packets.clone(), seat: Seat(self.room.clone()) })
    }

    pub fn sound(&self, seconds: f64, samples: &Samples) {
        drop(self.packets.try_send(Packet::Sound(seconds, samples.clone())));
    }
}

impl Courier {
    pub fn deliver(self, picture: Picture) {
        drop(self.packets.try_send(Packet::Picture(self.seconds, picture, self.seat)));
    }
}

impl Supply {
    /// Feeds a sink until the show lets go, and gives the seconds that it got. A pause in the supply of more than
    /// `longest_gap` seconds is cut out. `flows` is told the seconds so far with each picture.
    pub fn feed(&self, sink: &mut dyn Sink, longest_gap: f64, mut flows: impl FnMut(f64)) -> Result<f64> {
        let (mut origin, mut last, mut shown, mut soundtrack) = (None, 0.0, None, Soundtrack::default());
        for packet in &self.packets {
            let (Packet::Picture(at, ..) | Packet::Sound(at, _)) = packet;
            let on_a_frame = |seconds: f64| (seconds * self.fps + 1e-6).floor() / self.fps;
            let origin = origin.get_or_insert(on_a_frame(at));
            if at - *origin - last > longest_gap {
                *origin = on_a_frame(at - last);
            }
            last = f64::max(last, at - *origin);
            match packet {
                Packet::Picture(_, picture, _seat) => {
                    // The first picture stands for the time before it too.
                    let seconds = shown.map_or(0.0, |shown: f64| (at - *origin).max(shown + self.fps.recip()));
                    // A picture is lost with its GPU.
                    if let Ok(nv12) = picture() {
                        sink.picture(*shown.insert(seconds), &nv12)?;
                        flows(seconds);
                    }
                }
                Packet::Sound(_, samples) => soundtrack.add(at - *origin, &samples, sink)?,
            }
        }
        sink.finish().map(|()| last)
    }

    /// Throws away what comes for a while. False once the show has let go.
    pub fn idle(&self, length: std::time::Duration) -> bool {
        let until = std::time::Instant::now() + length;
        std::iter::repeat_with(|| self.packets.recv_deadline(until))
            .find_map(Result::err)
            .is_some_and(|error| error.is_timeout())
    }
}
