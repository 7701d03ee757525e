//! The hidden command that compiles and draws one shader for the control page. See `afterimage_io::shader_trial`.

use std::{
    io,
    path::Path,
    time::{Duration, Instant},
};

use anyhow::{Context, Error, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::{
    player::Player,
    show::{Show, checked},
};
use afterimage_core::{
    analysis::Sound,
    asset::VideoLocation,
    config::Config,
    diagnostic::Diagnostic,
    effect::{Chain, Effect, EffectKind, EffectLibrary, ForeignImage},
    files::Files,
    folders::ShowFolders,
    import::Importer,
    setlist::{Setlist, Stage},
    size::Size,
};
use afterimage_gpu::{CaptureFormat, CaptureRequest, Gpu, OUTPUT_FORMAT, Pace, compile_foreign_stages};
use afterimage_io::{
    platform,
    shader_trial::{Mistake, Trial, Verdict},
};

const CANVAS: Size = Size::new(192, 108);
const STAGE_ID: &str = "shader";
const TICK_RATE: u32 = 15;
const PICTURE_TICKS: u32 = 24;
/// The driver may still compile during the first ticks, so one quick tick among these is enough.
const TIMED_TICKS: u32 = 4;
/// A full canvas has a hundred times the pixels, so a shader that needs longer here would stop the show.
const MAX_TICK_TIME: Duration = Duration::from_millis(250);

pub fn run() -> Result<()> {
    let trial: Trial = serde_json::from_reader(io::stdin().lock())?;
    if trial.takes_picture {
        platform::lower_priority();
    }
    let mut verdict = Verdict::default();
    verdict.mistake = try_shader(&trial, &mut verdict).err().map(|error| locate(&error, &trial.path));
    Ok(serde_json::to_writer(io::stdout().lock(), &verdict)?)
}

/// Fills in the `verdict` as far as it gets.
fn try_shader(trial: &Trial, verdict: &mut Verdict) -> Result<()> {
    let mut files = trial.folders.clone().confine(Files::default());
    files.put(trial.path.clone(), trial.text.as_bytes().into());
    let effect = EffectLibrary::default().load(&trial.path, Importer::for_path(&trial.path), &mut files)?;
    effect.check()?;
    verdict.description.clone_from(&effect.description);
    verdict.chain = Some(effect.chain.name().into());

    // The files that its parameters name by default are relative to the setlist.
    let name = trial.folders.resolve("trial.yaml").unwrap_or("trial.yaml".into());
    let setlist = Setlist::parse_at(&name.display().to_string(), &setlist_around(&effect), &[], &mut files)?;
    if let Some(outside) = first_outside(&trial.folders, &setlist.scenes[0].stages) {
        verdict.reaches_outside = true;
        return Err(Diagnostic::new(format!("it names `{outside}`")).caused_by(ShowFolders::refusal()).into());
    }
    let (setlist, gpu) = (checked(setlist)?, Gpu::headless()?);
    for (_, stage) in compile_foreign_stages(&gpu, &setlist.scenes[0], &setlist.files) {
        stage?;
    }
    let show = Show::of_one(setlist, Config::default())?;
    let mut player = Player::new(&gpu, show, CANVAS, OUTPUT_FORMAT, Pace::Offline)?;
    if trial.takes_picture {
        verdict.picture = Some(format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(picture(&mut player)?)));
        return Ok(());
    }
    for _ in 0..TIMED_TICKS {
        if tick(&mut player)? < MAX_TICK_TIME {
            return Ok(());
        }
    }
    bail!("it is so slow that it would stop the show; look for a loop that never ends")
}

/// A setlist whose one scene shows what the effect does.
fn setlist_around(effect: &Effect) -> String {
    let stage = json!({ "wgsl": { "id": STAGE_ID, "file": effect.file } });
    let star = json!({ "polygon": { "sides": 5, "star": 0.5, "radius": 0.25, "color": "#ffb050" } });
    let card = json!([{ "noise": { "palette": "dusk", "cover": 0.6, "speed": 0 } }, star]);
    let scene = match (effect.chain, effect.kind) {
        (Chain::Loop, _) => json!({ "name": "trial", "source": [star], "loop": [stage, "decay"] }),
        (Chain::Source, EffectKind::Draw) => json!({ "name": "trial", "source": [stage] }),
        _ => json!({ "name": "trial", "source": card, "post": [stage] }),
    };
    json!({ "tick_rate": TICK_RATE, "scenes": [scene] }).to_string()
}

/// A stream, or a file outside the `folders`, among what the stages only open when they are compiled or played.
fn first_outside(folders: &ShowFolders, stages: &[Stage]) -> Option<String> {
    let stream = stages.iter().flat_map(Stage::videos).find_map(|(_, video)| match video {
        VideoLocation::Stream(url) => Some(url.clone()),
        VideoLocation::Camera(_) => None,
    });
    let clips = stages.iter().flat_map(Stage::clips).flat_map(|(_, clips)| clips.iter()).map(|clip| &clip.path);
    let images = stages.iter().flat_map(|stage| &stage.effect.foreign).flat_map(|foreign| &foreign.images);
    let imported =
        images.filter_map(|image| if let ForeignImage::Imported(paths) = image { Some(paths) } else { None });
    stream.or_else(|| Some(clips.chain(imported.flatten()).find(|path| !folders.contains(path))?.display().to_string()))
}

/// Returns how long it took, with the GPU's part.
fn tick(player: &mut Player) -> Result<Duration> {
    let start = Instant::now();
    player.tick(&Sound::default())?;
    player.draw_and_submit(&[]);
    player.gpu().wait(None);
    player.gpu().check().map(|()| start.elapsed())
}

fn picture(player: &mut Player) -> Result<Vec<u8>> {
    (1..PICTURE_TICKS).try_for_each(|_| tick(player).map(drop))?;
    let (sender, capture) = crossbeam_channel::bounded(1);
    let done = Box::new(move |frame| drop(sender.send(frame)));
    player.request_capture(CaptureRequest { format: CaptureFormat::Full, done });
    tick(player)?;
    capture.recv().context("the picture cannot be read back from the GPU")?.encoded(image::ImageFormat::Jpeg)
}

/// Finds the error's place in the shader, and leaves out the stage and the scene around it, which are not the user's.
fn locate(error: &Error, path: &Path) -> Mistake {
    let (file, text) = (path.display().to_string(), format!("{error:#}"));
    // Not every error is a diagnostic, but each is displayed like one.
    let place = text.split_once(&format!("{file}:")).and_then(|(_, rest)| rest.split_once(": "));
    let Some((line, message)) = place.and_then(|(line, message)| Some((line.parse().ok()?, message))) else {
        let message = text.split_once(&format!("the stage `{STAGE_ID}`: ")).map_or(&*text, |(_, cause)| cause);
        return Mistake { message: message.into(), line: None, column: None };
    };
    let outermost = Diagnostic::all_in(error).into_iter().next();
    let mut nested = std::iter::successors(outermost, |diagnostic| diagnostic.inner.as_deref());
    let position = nested.find(|diagnostic| diagnostic.file.as_ref() == Some(&file)).and_then(|own| own.position);
    Mistake { message: message.into(), line: Some(line), column: position.and_then(|position| position.column) }
}
