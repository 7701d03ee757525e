//! Works out a clip's length from the times of its packets. The length that a container states is often another
//! stream's, includes an offset, or is missing.

use serde::Deserialize;

use super::decoding::{Micros, SECOND};

/// FFmpeg treats a larger step of a broadcast stream's clock as the start of a new recording.
const MAX_STEP_BACK: Micros = SECOND / 10;
const MAX_STEP_FORWARD: Micros = 10 * SECOND;
/// For a file that gives no frame a duration, and has only one.
const DEFAULT_INTERVAL: Micros = SECOND / 25;
/// A year. It keeps sums of damaged times from overflowing.
const MAX_SECONDS: f64 = 3.2e7;

/// A packet as `ffprobe` lists it.
#[derive(Clone, Deserialize)]
pub struct Packet {
    pts_time: Option<String>,
    dts_time: Option<String>,
    duration_time: Option<String>,
    /// `K` marks a keyframe, and `D` a frame that an edit list has cut.
    #[serde(default)]
    flags: String,
}

/// When a clip's frames are shown.
pub struct Timeline {
    /// Sorted, from 0. There is at least one.
    pub starts: Vec<Micros>,
    /// Positive.
    pub length: Micros,
    /// Whether one clock runs through the whole file, so that a time can be sought.
    pub is_continuous: bool,
}

pub fn parse_seconds(seconds: Option<&str>) -> Option<Micros> {
    let seconds = seconds?.parse::<f64>().ok().filter(|seconds| seconds.abs() < 100.0 * MAX_SECONDS)?;
    Some((seconds * SECOND as f64).round() as Micros)
}

impl Packet {
    fn pts(&self) -> Option<Micros> {
        parse_seconds(self.pts_time.as_deref())
    }

    fn dts(&self) -> Option<Micros> {
        parse_seconds(self.dts_time.as_deref())
    }
}

impl Timeline {
    /// `packets` are in the file's order, and may leave out its middle. In a broadcast stream, `may_jump` says that
    /// recordings with different clocks may have been joined. `None` if no packet is shown.
    pub fn new(packets: &[Packet], may_jump: bool) -> Option<Self> {
        let is_same_run = |a: &Packet, b: &Packet| {
            !may_jump
                || a.dts().zip(b.dts()).is_none_or(|(a, b)| (-MAX_STEP_BACK..=MAX_STEP_FORWARD).contains(&(b - a)))
        };
        let runs = packets.chunk_by(is_same_run).filter_map(Self::of_run);
        runs.reduce(|mut whole, run| {
            whole.starts.extend(run.starts.iter().map(|start| whole.length + start));
            Self {
                length: (whole.length + run.length).min(MAX_SECONDS as Micros * SECOND),
                is_continuous: false,
                ..whole
            }
        })
    }

    fn of_run(packets: &[Packet]) -> Option<Self> {
        // Nothing before the first keyframe can be decoded.
        let packets = &packets[packets.iter().position(|packet| packet.flags.contains('K')).unwrap_or(0)..];
        // AVI has only decoding times, and a raw stream only durations.
        let has_pts = packets.iter().all(|packet| packet.pts().is_some());
        let (mut shown, mut clock, mut first) = (Vec::new(), 0, None);
        for packet in packets {
            let start = if has_pts { packet.pts() } else { packet.dts() }.unwrap_or(clock);
            let duration = parse_seconds(packet.duration_time.as_deref()).filter(|duration| *duration > 0);
            clock = start.saturating_add(duration.unwrap_or(DEFAULT_INTERVAL)).min(Micros::MAX / 4);
            if start >= *first.get_or_insert(start) && !packet.flags.contains('D') {
                shown.push((start, duration));
            }
        }
        shown.sort_unstable();
        let (&(origin, _), &(last, duration)) = shown.first().zip(shown.last())?;
        let gap = shown.iter().rev().map(|(start, _)| last - start).find(|gap| *gap > 0);
        // QuickTime stretches the last frame to a whole millisecond, which would add up over many loops.
        let is_rounded = |duration: &Micros| gap.is_some_and(|gap| (1..1000).contains(&(duration - gap)));
        let length =
            last - origin + duration.filter(|duration| !is_rounded(duration)).or(gap).unwrap_or(DEFAULT_INTERVAL);
        Some(Self {
            starts: shown.iter().map(|(start, _)| start - origin).collect(),
            length: length.min(MAX_SECONDS as Micros * SECOND),
            is_continuous: packets.iter().any(|packet| packet.pts().or(packet.dts()).is_some()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each packet is its presentation time, decoding time and duration in tenths of a second, and its flags.
    fn length(packets: &str, may_jump: bool) -> (usize, Micros, bool) {
        let packet = |text: &str| {
            let fields: Vec<_> = text.split(',').collect();
            let time = |field: usize| fields[field].parse::<f64>().ok().map(|tenths| (tenths / 10.0).to_string());
            Packet { pts_time: time(0), dts_time: time(1), duration_time: time(2), flags: fields[3].into() }
        };
        let timeline = Timeline::new(&packets.split(' ').map(packet).collect::<Vec<_>>(), may_jump).unwrap();
        (timeline.starts.len(), timeline.length / 100_000, timeline.is_continuous)
    }

    #[test]
    fn the_length_counts_only_what_is_shown() {
        assert_eq!(length("14,12,1,K 17,13,1, 15,14,1, 16,15,1,", false), (4, 4, true), "an offset and B-frames");
        assert_eq!(length("-2,-2,1,KD -1,-1,1,D 0,0,1, 1,1,1, 2,2,1,D", false), (2, 2, true), "an edit list");
        assert_eq!(length("1,0,1, 4,1,1,K 3,2,1, 5,3,1,", true), (2, 2, true), "a cut inside a group");
        assert_eq!(length("0,0,1,K 1,1,9,", false), (2, 10, true), "a held last frame");
        assert_eq!(length("0,0,,K 2,2,,", false), (2, 4, true), "no durations");
        assert_eq!(length(",0,1,K ,1,1, 9,2,1,", false), (3, 3, true), "no presentation times");
        assert_eq!(length(",,1,K ,,1,", false), (2, 2, false), "no times");
        assert_eq!(length("50,50,1,K 51,51,1, 7,7,1,K", true), (3, 3, false), "joined recordings");
    }
}
