//! What the renderer draws in one tick, as plain data. The engine writes it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    analysis::{RelativeLevels, SoundShape},
    clip::{Clip, Playhead},
    effect::{Effect, Work},
    setlist::SceneId,
    text::Text,
    time::Seconds,
    visualiser::{Knobs, Preset},
};

/// The most scenes that are drawn at once, in overlapping fades.
pub const MAX_ACTIVE_SCENES: usize = 4;
/// What the test pattern can show, by name: the grid, or a flat colour as its red, green and blue signals.
pub const TEST_PICTURES: [(&str, Option<[u8; 3]>); 7] = [
    ("grid", None),
    ("white", Some([255; 3])),
    ("grey", Some([128; 3])),
    ("black", Some([0; 3])),
    ("red", Some([255, 0, 0])),
    ("green", Some([0, 255, 0])),
    ("blue", Some([0, 0, 255])),
];

/// Everything that the renderer needs from the engine for one tick.
pub struct Plan {
    /// The master brightness, with blackout applied.
    pub brightness: f32,
    /// What scales the LEDs that show the picture.
    pub led_brightness: f32,
    /// The tick's number, counting dropped ticks.
    pub tick: u64,
    /// When the tick starts.
    pub seconds: Seconds,
    /// Ticks a second, which the current setlist decides.
    pub tick_rate: f64,
    /// Which of [`TEST_PICTURES`] replaces the picture, while the test pattern is shown.
    pub test_pattern: Option<usize>,
    /// Whether the scenes are drawn. If not, the picture is frozen, and the fields below are left from the last tick
    /// that advanced.
    pub advances: bool,
    /// Whether every history is cleared first.
    pub clear: bool,
    /// The shaders' random seed for this tick.
    pub seed: u32,
    /// The tick's length in seconds, with the dropped ticks that it makes up for.
    pub dt: f32,
    /// The spectrum and waveform that shaders read.
    pub sound: SoundShape,
    /// One scene, or up to [`MAX_ACTIVE_SCENES`] during fades.
    pub active_scenes: Vec<ScenePlan>,
    /// The transition that takes the place of a plain mix. Its `history_id` and `weight` are those of the active scene
    /// that it brings in.
    pub transition: Option<ScenePlan>,
    /// The master bus. `None` in a preview.
    pub bus: Option<ScenePlan>,
    /// The scene that is most likely to be needed next.
    pub next_scene: Option<SceneId>,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            brightness: 1.0,
            led_brightness: 1.0,
            tick: 0,
            seconds: Seconds(0.0),
            tick_rate: 60.0,
            test_pattern: None,
            advances: false,
            clear: false,
            seed: 0,
            dt: 0.0,
            sound: bytemuck::Zeroable::zeroed(),
            active_scenes: Vec::new(),
            transition: None,
            bus: None,
            next_scene: None,
        }
    }
}

impl Plan {
    /// The active scenes, the transition and the master bus.
    pub fn scenes(&self) -> impl Iterator<Item = &ScenePlan> {
        self.active_scenes.iter().chain(&self.transition).chain(&self.bus)
    }
}

/// One active scene's part of a [`Plan`].
#[derive(Default)]
pub struct ScenePlan {
    /// Which scene it is, and its weight in the mix.
    pub active: ActiveScene,
    /// One for each of the scene's stages, in the same order.
    pub stages: Vec<StagePlan>,
}

/// A scene that is being drawn.
#[derive(Clone, Copy, Debug, Default)]
pub struct ActiveScene {
    /// Its place in the setlist library.
    pub scene: SceneId,
    /// Identifies the history that it draws into. A cut passes the id on to the next scene.
    pub history_id: HistoryId,
    /// Its weight in the mix, in linear colour. The weights add up to 1.
    pub weight: f64,
    /// How its history starts. `None` after its first tick.
    pub start: Option<HistoryStart>,
    /// Its weight when the current fade began.
    pub(crate) fade_start_weight: f64,
}

/// The history with which an active scene starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HistoryStart {
    /// A cleared one.
    Empty,
    /// A copy of the history with this id.
    Copy(HistoryId),
    /// The one that its id has already.
    Kept,
}

/// One stage's part of a [`Plan`].
#[derive(Clone, Default)]
pub struct StagePlan {
    /// Whether the stage is enabled with a `mix` above 0.
    pub is_active: bool,
    /// Whether the stage's buffers are cleared first.
    pub restart: bool,
    /// Whether the stage is an active warp with `edge: wrap`.
    pub wraps: bool,
    /// Whether the stage is active, and its position is a place on the screen that the renderer must trace.
    pub is_on_screen: bool,
    /// The shader's `params`, without the padding at its end.
    pub uniforms: Vec<f32>,
    /// Each buffer's width, height and layers. An array's width is its number of elements.
    pub sizes: Vec<[u32; 3]>,
    /// The stage's own passes, in the order in which they run. Empty while the stage is not active.
    pub runs: Vec<PassRun>,
    /// The index and the value of each `text` parameter.
    pub texts: Vec<(usize, Text)>,
    /// The clips that the stage shows.
    pub clips: Vec<ClipPlan>,
    /// `None` unless the stage is a visualiser that has presets.
    pub visualiser: Option<VisualiserPlan>,
    /// Whether a clip has ended, and the next scene is to follow on.
    pub(crate) asks_for_next_scene: bool,
}

/// A step of a usual visualiser costs as much as so many passes over its picture, and so many texels for its equations.
const VISUALISER_PASSES: f64 = 3.0;
const VISUALISER_EQUATIONS: f64 = 100e3;

/// An estimate of the GPU's work for a pass over so many texels, threads or vertices, in texels.
pub fn pass_work(items: [u32; 2]) -> f64 {
    const PASS_OVERHEAD: f64 = 8192.0;
    PASS_OVERHEAD + f64::from(items[0]) * f64::from(items[1])
}

impl StagePlan {
    /// The [`pass_work`] of all its `runs`. `effect` is the stage's.
    pub fn work(&self, effect: &Effect) -> f64 {
        let items = |run: &PassRun| match effect.passes[run.pass].work {
            Work::Fill { buffer, .. } | Work::Foreign { buffer, .. } => [self.sizes[buffer][0], self.sizes[buffer][1]],
            Work::Compute { .. } | Work::Raster { .. } => [run.amount, run.instances],
        };
        let steps = self.visualiser.iter().zip(effect.roles.visualiser).map(|(plan, roles)| {
            let [width, height, _] = self.sizes[roles.shown];
            f64::from(plan.steps) * (VISUALISER_PASSES * pass_work([width, height]) + VISUALISER_EQUATIONS)
        });
        self.runs.iter().map(items).map(pass_work).chain(steps).sum()
    }
}

/// What a visualiser's stage plays in one tick.
#[derive(Clone)]
pub struct VisualiserPlan {
    /// The one that plays.
    pub preset: Arc<Preset>,
    /// Changes each time that a preset starts, even if it is the same one.
    pub start: u64,
    /// Decides the preset's random numbers.
    pub seed: u64,
    /// The presets that may start next, the likeliest first.
    pub upcoming: [Arc<Preset>; 4],
    /// The seconds in which a new preset takes the place of the old one.
    pub fade: f64,
    /// The seconds since the last tick.
    pub elapsed: f64,
    /// How many steps it takes.
    pub steps: u32,
    /// `StepInputs::rate`.
    pub rate: f64,
    /// `StepInputs::seconds`.
    pub step_seconds: f64,
    /// In slow motion, how far the picture has come from the last step but one to the last, from 0 to 1.
    pub between_steps: Option<f64>,
    /// `StepInputs::levels`.
    pub levels: RelativeLevels,
    /// `StepInputs::knobs`.
    pub knobs: Knobs,
}

/// A clip that a stage shows in one tick.
#[derive(Clone, Debug)]
pub struct ClipPlan {
    /// The parameter that names it.
    pub param: usize,
    /// Whether it is fading out, under the parameter's newer clip.
    pub is_outgoing: bool,
    /// Its files.
    pub clip: Arc<Clip>,
    /// Where it stands.
    pub playhead: Playhead,
    /// In seconds, once [`Engine::set_clip_length`](crate::engine::Engine::set_clip_length) has given it.
    pub(crate) length: Option<f64>,
    /// How its frames must be decoded.
    pub detail: Detail,
}

/// How much of a clip's detail a stage can show, and how it reads the alpha. Journals store it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Detail {
    /// The stage may draw the clip larger than the canvas by this power of two.
    #[serde(skip_serializing_if = "is_default")]
    pub zoom: i8,
    /// Whether the clip covers the canvas, and does not fit inside it.
    #[serde(skip_serializing_if = "is_default")]
    pub covers: bool,
    /// Whether the file's colours have been multiplied by its alpha.
    #[serde(skip_serializing_if = "is_default")]
    pub premultiplied: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl ClipPlan {
    /// The key of a parameter's clip, or of the one that is fading out, from the parameter's `SetlistLibrary::param_key`.
    pub fn key(param_key: String, is_outgoing: bool) -> String {
        if is_outgoing { param_key + " outgoing" } else { param_key }
    }
}

impl Detail {
    /// The `zoom` at which no clip is scaled down.
    pub const FULL_ZOOM: i8 = 14;
}

/// One run of one of an effect's own passes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PassRun {
    /// An index into `Effect::passes`.
    pub pass: usize,
    /// The layer that a fill pass writes, the threads of a compute pass, or the vertices of a raster pass.
    pub amount: u32,
    /// How often a raster pass draws its vertices.
    pub instances: u32,
}

/// One float of a stage's `params`, and the value that it is expected to keep.
#[derive(Clone, Copy, PartialEq)]
pub struct Constant {
    /// An index into the scene's stages.
    pub stage: usize,
    /// An index into `StagePlan::uniforms`.
    pub float: usize,
    /// Always finite.
    pub value: f32,
}

/// Names one set of histories for as long as some scene draws into it. No two in a show are equal.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct HistoryId(pub(crate) u64);
