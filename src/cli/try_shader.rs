//! The hidden command that compiles and draws one shader or preset for the control page. See `afterimage_io::shader_trial`.

use std::{
    io,
    path::Path,
    sync::Arc,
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
    asset::{Asset, VideoLocation},
    config::Config,
    diagnostic::Diagnostic,
    effect::{Chain, Effect, EffectKind, EffectLibrary, ForeignImage},
    files::Files,
    folders::ShowFolders,
    import::{Importer, PresetImporter},
    random::random_unit,
    setlist::{Setlist, Stage},
    size::Size,
    visualiser::Preset,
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
/// Presets count in pixels, and many take a few seconds to grow.
const PRESET_CANVAS: Size = Size::new(288, 162);
const PRESET_TICKS: u32 = 46;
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
    if let Some(importer) = PresetImporter::for_path(&trial.path) {
        return try_preset(trial, importer).map(|picture| verdict.picture = Some(picture));
    }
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
        verdict.picture = Some(picture(&mut player, PICTURE_TICKS, |_| Sound::default())?);
        return Ok(());
    }
    for _ in 0..TIMED_TICKS {
        if tick(&mut player, &Sound::default())? < MAX_TICK_TIME {
            return Ok(());
        }
    }
    bail!("it is so slow that it would stop the show; look for a loop that never ends")
}

/// Returns the picture of a preset that has heard a beat for a while.
fn try_preset(trial: &Trial, importer: &PresetImporter) -> Result<String> {
    let text = json!({ "tick_rate": TICK_RATE, "scenes": [{ "name": "trial", "source": [importer.effect] }] });
    let mut setlist = Setlist::parse("trial.yaml", &text.to_string(), Path::new(""), &[])?;
    let (root, contents) = (trial.root.as_deref().map(Arc::from), Some(trial.text.as_bytes().into()));
    let preset = Arc::new(Preset { path: trial.path.clone(), root, contents });
    for asset in setlist.scenes[0].stages[0].assets.iter_mut().flatten() {
        *asset = Asset::Presets([preset.clone()].into());
    }
    let show = Show::of_one(setlist, Config::default())?;
    picture(&mut Player::new(&Gpu::headless()?, show, PRESET_CANVAS, OUTPUT_FORMAT, Pace::Offline)?, PRESET_TICKS, beat)
}

/// The spectrum and the waveform of a kick twice a second, over noise.
fn beat(tick: u32) -> Sound {
    let (mut sound, kick) = (Sound::default(), 1.0 - (2.0 * tick as f32 / TICK_RATE as f32).fract());
    let noise = |index: usize| random_unit(u64::from(tick) << 16 | index as u64) as f32;
    sound.shape.samples = std::array::from_fn(|index| {
        0.6 * kick * (0.02 * index as f32).sin() + 0.25 * (0.16 * index as f32).sin() + 0.3 * noise(index) - 0.15
    });
    sound.shape.bins = std::array::from_fn(|bin| (0.3 + 0.5 * kick + 0.2 * noise(bin)) / (1.0 + bin as f32).sqrt());
    sound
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
fn tick(player: &mut Player, sound: &Sound) -> Result<Duration> {
    let start = Instant::now();
    player.tick(sound)?;
    player.draw_and_submit(&[]);
    player.gpu().wait(None);
    player.gpu().check().map(|()| start.elapsed())
}

/// A JPEG file as a `data:` URL, after so many `ticks`. `sound` gives each one's.
fn picture(player: &mut Player, ticks: u32, sound: impl Fn(u32) -> Sound) -> Result<String> {
    (1..ticks).try_for_each(|number| tick(player, &sound(number)).map(drop))?;
    let (sender, capture) = crossbeam_channel::bounded(1);
    let done = Box::new(move |frame| drop(sender.send(frame)));
    player.request_capture(CaptureRequest { format: CaptureFormat::Full, done });
    tick(player, &sound(ticks))?;
    let file =
        capture.recv().context("the picture cannot be read back from the GPU")?.encoded(image::ImageFormat::Jpeg)?;
    Ok(format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(file)))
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
