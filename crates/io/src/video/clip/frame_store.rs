//! The decoded frames of one playing clip: which to decode next, and which to drop.

use std::{collections::BTreeMap, ops::RangeInclusive};

use super::decoding::{ClipFrame, HEAD, Micros, SECOND};
use afterimage_core::{
    clip::{Play, Playhead},
    plan::Detail,
};

/// Containers round their timestamps to a millisecond.
const TOLERANCE: Micros = 600;
/// How far a clip is decoded ahead, at normal speed.
const LOOKAHEAD: Micros = SECOND;
/// The most that is kept of a clip which does not fit in memory. Backward play decodes half of it at a time, because
/// each stretch has to be decoded from the keyframe before it.
const MAX_WINDOW: Micros = 4 * SECOND;

/// Where a clip stands in its own time, and what may be spent on it.
#[derive(Clone, Copy)]
pub struct Demand {
    pub at: Micros,
    pub playhead: Playhead,
    pub length: Micros,
    /// The mean time of a frame.
    pub interval: Micros,
    pub detail: Detail,
    /// The bytes that the frames may take.
    pub allowance: usize,
}

/// A stretch that is played in one direction.
struct Leg {
    from: Micros,
    to: Micros,
    /// How much is played before it.
    distance: Micros,
    is_backward: bool,
}

/// The first and the last time between the in and out points.
fn span(playhead: &Playhead, length: Micros) -> [Micros; 2] {
    let [first, last] = playhead.span.map(|end| (end * length as f64).round() as Micros);
    let first = (first + TOLERANCE).min(length - 1);
    [first, (last - TOLERANCE).max(first)]
}

/// The time of the frame that `playhead` shows in a clip of this length.
pub fn time_of(playhead: &Playhead, length: Micros) -> Micros {
    let [first, last] = span(playhead, length);
    let ahead = if playhead.is_backward() { -TOLERANCE } else { TOLERANCE };
    ((playhead.position * length as f64).round() as Micros + ahead).clamp(first, last)
}

/// What is played in the first `duration` from `playhead`, without any turn at an end.
pub fn stretch_from(playhead: &Playhead, length: Micros, duration: Micros) -> RangeInclusive<Micros> {
    let ([first, last], at) = (span(playhead, length), time_of(playhead, length));
    if playhead.is_backward() { first.max(at - duration)..=at } else { at..=last.min(at + duration) }
}

pub fn overlaps(frame: &ClipFrame, stretch: &RangeInclusive<Micros>) -> bool {
    frame.start <= *stretch.end() && frame.end > *stretch.start()
}

impl Demand {
    /// The legs to come, until every frame has been played.
    fn legs(&self) -> impl Iterator<Item = Leg> {
        let (is_backward, at) = (self.playhead.is_backward(), self.at);
        let [first, last] = span(&self.playhead, self.length);
        let [first, last] = [first.min(at), last.max(at)];
        let (start, end) = if is_backward { (last, first) } else { (first, last) };
        let rest = (end - at).abs();
        let second = match self.playhead.play {
            Play::Loop => Some(Leg { from: start, to: at, distance: rest, is_backward }),
            Play::Bounce => Some(Leg { from: at, to: start, distance: 2 * rest, is_backward: !is_backward }),
            Play::Once => None,
        };
        [Leg { from: at, to: end, distance: 0, is_backward }].into_iter().chain(second)
    }

    /// `duration` of the show's time in the clip's time, or more.
    pub fn scaled(&self, duration: Micros) -> Micros {
        (duration as f64 * self.playhead.speed.abs().clamp(1.0, 64.0)) as Micros
    }
}

impl Leg {
    /// The part that is played within `distance`. `None` if the leg starts later.
    fn within(&self, distance: Micros) -> Option<RangeInclusive<Micros>> {
        let rest = Some(distance - self.distance).filter(|rest| *rest >= 0)?;
        Some(if self.is_backward {
            self.to.max(self.from - rest)..=self.from
        } else {
            self.from..=self.to.min(self.from + rest)
        })
    }
}

/// A frame of another `Detail` stands in until it is replaced.
#[derive(Default)]
pub struct FrameStore {
    frames: BTreeMap<Micros, ClipFrame>,
    /// The length of the largest frame so far.
    frame_bytes: usize,
}

impl FrameStore {
    pub fn insert(&mut self, frame: ClipFrame) {
        self.frames.extract_if(frame.start..frame.end, |_, _| true).for_each(drop);
        self.frame_bytes = self.frame_bytes.max(frame.pixels.bytes.len());
        self.frames.insert(frame.start, frame);
    }

    pub fn frames(&self) -> impl Iterator<Item = &ClipFrame> {
        self.frames.values()
    }

    /// The frame that shows at this time, if it has been decoded with this `detail`.
    pub fn exact(&self, at: Micros, detail: Detail) -> Option<&ClipFrame> {
        let (_, frame) = self.frames.range(..=at).next_back()?;
        (at < frame.end && frame.detail == detail).then_some(frame)
    }

    /// The frame that shows at this time, or else the nearest one.
    pub fn nearest(&self, at: Micros) -> Option<&ClipFrame> {
        let neighbours = self.frames.range(..=at).next_back().into_iter().chain(self.frames.range(at + 1..).next());
        neighbours.map(|(_, frame)| frame).min_by_key(|frame| (frame.start - at).max(at + 1 - frame.end))
    }

    /// How much is kept ahead of the playhead and at the clip's start. `None` if the whole clip fits in memory.
    fn windows(&self, demand: &Demand) -> Option<(Micros, Micros)> {
        // A frame at each end of a window lies partly outside it.
        let frames = (demand.allowance / self.frame_bytes.max(1)).saturating_sub(4).min(1 << 24) as Micros;
        let capacity = frames.saturating_mul(demand.interval);
        let [first, last] = span(&demand.playhead, demand.length);
        let head = HEAD.min(capacity / 4);
        (capacity < last - first).then(|| ((capacity - head).min(demand.scaled(MAX_WINDOW)).max(demand.interval), head))
    }

    /// The stretch that must be decoded next. `None` if enough is ready.
    pub fn next_stretch(&self, demand: &Demand) -> Option<RangeInclusive<Micros>> {
        let window = self.windows(demand).map_or(demand.scaled(MAX_WINDOW), |(window, _)| window);
        demand.legs().find_map(|leg| {
            let soon = leg.within(if leg.is_backward { window / 2 } else { window.min(demand.scaled(LOOKAHEAD)) })?;
            let mut time = leg.from;
            while let Some(frame) = self.exact(time, demand.detail) {
                time = Some(if leg.is_backward { frame.start - 1 } else { frame.end })
                    .filter(|time| soon.contains(time))?;
            }
            Some(if leg.is_backward { leg.to.max(time - window / 2)..=time } else { time..=time })
        })
    }

    /// Removes the frames that are not worth their memory, and returns them for the caller to drop outside its lock.
    pub fn evict(&mut self, demand: &Demand) -> Vec<ClipFrame> {
        let (window, head) = self.windows(demand).unwrap_or((2 * demand.length, demand.length));
        let start = stretch_from(&demand.playhead.restarted(), demand.length, head);
        let kept: Vec<_> = demand.legs().filter_map(|leg| leg.within(window)).chain([start]).collect();
        let shown = self.nearest(demand.at).map(|frame| frame.start);
        let is_needless = |start: &Micros, frame: &mut ClipFrame| {
            Some(*start) != shown && !kept.iter().any(|stretch| overlaps(frame, stretch))
        };
        self.frames.extract_if(.., is_needless).map(|(_, frame)| frame).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use afterimage_core::{
        size::Size,
        video_frame::{FrameLayout, VideoFrame},
    };

    use super::*;

    const INTERVAL: Micros = SECOND / 10;

    /// Plays a clip of 100 frames of one byte each, three times over. Returns how many frames were decoded, and the
    /// most that were in memory.
    fn play(play: Play, speed: f64, allowance: usize) -> (usize, usize) {
        let pixels = Arc::new(VideoFrame { layout: FrameLayout::rgba(Size::new(1, 1)), bytes: vec![0] });
        let (mut store, mut decoded, mut most) = (FrameStore::default(), 0, 0);
        for tick in 0..300 {
            let is_returning = play == Play::Bounce && tick / 100 == 1;
            let playhead = Playhead { play, speed, is_returning, ..Playhead::default() };
            let progress = f64::from(tick % 100) / 100.0;
            let playhead =
                Playhead { position: if playhead.is_backward() { 1.0 - progress } else { progress }, ..playhead };
            let (length, detail) = (100 * INTERVAL, Detail::default());
            let demand =
                Demand { at: time_of(&playhead, length), playhead, length, interval: INTERVAL, detail, allowance };
            assert!(tick == 0 || store.exact(demand.at, detail).is_some(), "tick {tick} was not decoded ahead");
            while let Some(stretch) = store.next_stretch(&demand) {
                for start in (stretch.start() / INTERVAL..=stretch.end() / INTERVAL).map(|frame| frame * INTERVAL) {
                    store.insert(ClipFrame { start, end: start + INTERVAL, detail, pixels: pixels.clone() });
                    store.evict(&demand);
                    (decoded, most) = (decoded + 1, most.max(store.frames.len()));
                }
            }
        }
        (decoded, most)
    }

    #[test]
    fn a_clip_that_fits_is_decoded_once_and_any_other_stays_within_its_allowance() {
        for (kind, speed) in [(Play::Loop, 1.0), (Play::Loop, -1.0), (Play::Bounce, 1.0), (Play::Bounce, -1.0)] {
            let (decoded, most) = play(kind, speed, 200);
            assert!(decoded <= 105 && most == 100, "{kind:?} at {speed}: {decoded} decoded, {most} in memory");
            let (decoded, most) = play(kind, speed, 20);
            assert!(decoded < 340 && most <= 20, "{kind:?} at {speed}: {decoded} decoded, {most} in memory");
        }
    }
}
