//! The system's cameras, and which of them a name means.

use std::{
    collections::HashMap,
    path::Path,
    sync::{Arc, LazyLock},
};

use anyhow::{Context, Result, bail};
use parking_lot::Mutex;

use super::avfoundation::{self, Mode};
use crate::{
    platform,
    video::ffmpeg::{self, Ffmpeg},
};
use afterimage_core::{
    config::Camera,
    suggest::{has_part, remedy},
};

const AVFOUNDATION: &str = "avfoundation";

/// The camera that each `device` meant when it was first found. Once that camera is unplugged, the same words could mean
/// the computer's webcam.
static CHOSEN: LazyLock<Mutex<HashMap<String, Chosen>>> = LazyLock::new(Mutex::default);

/// A camera's name and id.
type Listed = [String; 2];

struct Chosen {
    camera: Listed,
    /// The ids of all cameras of its name, as they were when it was last found. Its own is among them.
    alike: Vec<String>,
}

impl Chosen {
    fn new(camera: &Listed, all: &[Listed]) -> Self {
        let alike = all.iter().filter(|[name, _]| *name == camera[0]).map(|[_, id]| id.clone()).collect();
        Self { camera: camera.clone(), alike }
    }

    /// An id lasts while its camera is plugged in, unless ids are indices, which shift when any camera goes.
    fn find_again<'a>(&self, all: &'a [Listed], ids_are_indices: bool) -> Option<&'a Listed> {
        let [name, id] = &self.camera;
        let alike: Vec<_> = all.iter().filter(|[other, _]| other == name).collect();
        if ids_are_indices {
            // While one of two twins is missing, nothing tells which.
            let place = self.alike.iter().position(|other| other == id).filter(|_| alike.len() >= self.alike.len())?;
            return alike.get(place).copied();
        }
        let replugged = || alike.iter().find(|[_, other]| !self.alike.contains(other));
        alike.iter().find(|[_, other]| other == id).or_else(replugged).copied()
    }
}

/// What FFmpeg prints, and what it logs. It ends as a failure whenever it has only listed.
fn ask(arguments: &[&str]) -> Result<(String, String)> {
    let log = Arc::<Mutex<String>>::default();
    let noted = log.clone();
    let mut process = Ffmpeg::start(ffmpeg::command("ffmpeg", "info").args(arguments), move |line| {
        noted.lock().extend([line, "\n"])
    })?;
    let printed = process.output()?;
    drop(process.wait());
    Ok((String::from_utf8_lossy(&printed).into(), log.lock().clone()))
}

/// Each camera's name and id.
pub fn camera_names() -> Result<Vec<Listed>> {
    Ok(match platform::CAMERAS.0 {
        AVFOUNDATION => avfoundation::devices(&ask(&["-f", AVFOUNDATION, "-list_devices", "true", "-i", ""])?.1),
        format => sources(&ask(&["-sources", format])?.0),
    })
}

/// From lines like `* /dev/video0 [Name] (video)`.
fn sources(printed: &str) -> Vec<[String; 2]> {
    let source = |line: &str| {
        let (id, rest) = line.trim_start_matches(['*', ' ']).split_once(" [")?;
        let (name, kinds) = rest.rsplit_once(']')?;
        (kinds.trim() != "(audio)").then(|| [name.into(), id.into()])
    };
    let mut sources: Vec<_> = printed.lines().filter_map(source).collect();
    sources.sort_by_key(|[_, id]: &[String; 2]| (id.len(), id.clone()));
    sources
}

/// The one of `all` that `wanted` names: by its name, its id or a link to that, or else by a part of its name.
fn first_match<'a>(wanted: &str, all: &'a [Listed]) -> Option<&'a Listed> {
    if wanted.starts_with('/') {
        let device = Path::new(wanted).canonicalize().unwrap_or_else(|_| wanted.into());
        return all.iter().find(|[_, id]| id == wanted || device == Path::new(id));
    }
    let cameras = || all.iter().filter(|[name, _]| !avfoundation::is_screen(name) || has_part(wanted, "screen"));
    let exact = cameras().find(|camera| camera.iter().any(|name| name == wanted));
    exact.or_else(|| cameras().find(|[name, _]| wanted == "default" || has_part(name, wanted)))
}

/// The device that `wanted` means, as FFmpeg takes it.
fn choose(wanted: &str) -> Result<String> {
    let ((format, prefix), all) = (platform::CAMERAS, camera_names()?);
    let mut chosen = CHOSEN.lock();
    let found = match (chosen.get(wanted), first_match(wanted, &all)) {
        // A link such as those in /dev/v4l/by-id names one camera better than its listed name does.
        (_, Some(found)) if wanted.starts_with('/') && Path::new(wanted).is_symlink() => found,
        (Some(before), _) => before
            .find_again(&all, format == AVFOUNDATION)
            .with_context(|| format!("`{}` is unplugged", before.camera[0]))?,
        (None, Some(found)) => found,
        (None, None) if wanted.starts_with('/') => return Ok(wanted.into()),
        (None, None) => {
            bail!("nothing like `{wanted}` is plugged in; {}", remedy(wanted, all.iter().map(|[name, _]| name)))
        }
    };
    chosen.insert(wanted.into(), Chosen::new(found, &all));
    Ok(format!("{prefix}{}", if format == AVFOUNDATION { avfoundation::address(found, &all) } else { &found[1] }))
}

/// The camera with its format, and its device as FFmpeg takes it.
pub fn find(camera: &Camera) -> Result<Camera> {
    let (format, device) = match camera.device.as_str() {
        _ if camera.format.is_some() => return Ok(camera.clone()),
        "screen" => platform::screen(),
        wanted => (platform::CAMERAS.0, choose(wanted)?),
    };
    // Left to itself, FFmpeg asks for 29.97 frames a second. Of two options the later wins.
    let usual = ["-framerate", "30"].into_iter().filter(|_| format == AVFOUNDATION || camera.device == "screen");
    let options = usual.map(String::from).chain(camera.options.clone()).collect();
    Ok(Camera { device, format: Some(format.into()), options })
}

/// Further options for a camera that `find` gave for `wanted`, which only the camera itself can tell. It is opened to ask.
pub fn mode_options(wanted: &Camera, found: &Camera) -> Vec<String> {
    if wanted.format.is_some()
        || found.format.as_deref() != Some(AVFOUNDATION)
        || avfoundation::is_screen(&found.device)
    {
        return Vec::new();
    }
    let given = |option: &str| wanted.options.windows(2).rfind(|pair| pair[0] == option).map(|pair| pair[1].as_str());
    let best = || {
        // A value in a form of FFmpeg's own, like `hd720`, is left to FFmpeg.
        let size = given("-video_size").map(str::parse).transpose().ok()?;
        let fps = given("-framerate").map(str::parse).transpose().ok()?;
        let (_, log) = ask(&["-f", AVFOUNDATION, "-framerate", avfoundation::NO_RATE, "-i", &found.device]).ok()?;
        avfoundation::best(&avfoundation::modes(&log), size, fps)
    };
    best().map_or(Vec::new(), |Mode { size, fps }| {
        vec!["-video_size".into(), size.to_string(), "-framerate".into(), fps.to_string()]
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_lists_its_cameras_and_not_its_microphones() {
        let v4l2 = "Auto-detected sources for video4linux2,v4l2:\n  /dev/video10 [Loop [2]]\n* /dev/video2 [Cam Link] (none)\n";
        assert_eq!(sources(v4l2), [["Cam Link", "/dev/video2"], ["Loop [2]", "/dev/video10"]]);
        assert_eq!(
            sources("  @device_pnp_a [Webcam] (video)\n  @device_cm_b [Mic] (audio)\n"),
            [["Webcam", "@device_pnp_a"]]
        );
    }

    fn listed(cameras: &[(&str, &str)]) -> Vec<Listed> {
        cameras.iter().map(|(name, id)| [name.to_string(), id.to_string()]).collect()
    }

    #[test]
    fn a_screen_is_no_camera_unless_it_is_asked_for() {
        let all = listed(&[("Capture screen 0", "0")]);
        assert_eq!(["default", "Capture", "0"].map(|wanted| first_match(wanted, &all)), [None; 3]);
        assert_eq!(first_match("screen 0", &all), all.first());
    }

    #[test]
    fn a_camera_is_known_again_under_another_id_and_no_other_is_taken_for_it() {
        let all = listed(&[("Card", "0"), ("Card", "1"), ("Webcam", "2")]);
        let again = |now: &[(&str, &str)], are_indices| {
            Chosen::new(&all[0], &all).find_again(&listed(now), are_indices).map(|[_, id]| id.clone())
        };
        assert_eq!(again(&[("Webcam", "0"), ("Card", "1")], false), None);
        assert_eq!(again(&[("Webcam", "0"), ("Card", "1"), ("Card", "3")], false).unwrap(), "3");
        assert_eq!(again(&[("Card", "0")], false).unwrap(), "0");
        assert_eq!(again(&[("Card", "0"), ("Webcam", "1")], true), None);
        assert_eq!(again(&[("Webcam", "0"), ("Card", "1"), ("Card", "2")], true).unwrap(), "1");
    }
}
