//! Compiles scenes to wgpu pipelines, and draws each tick's `Plan` with them. Start at [`Renderer`].

mod compile;
mod device;
mod draw_call;
mod media;
mod output;
mod pace;
mod pass_timer;
mod pipeline;
mod preview;
mod raster;
mod renderer;
mod resource;
mod scene;
mod shaders;
#[cfg(test)]
mod tests;
mod visualiser;
mod work;

pub use compile::{foreign::compile_foreign_stages, scenes::Scenes, translator};
pub use device::{CANVAS_FORMAT, Gpu, OUTPUT_FORMAT, Texture};
pub use draw_call::DrawCall;
pub use media::video::VideoFrames;
pub use output::{
    capture::{CaptureFormat, CaptureRequest},
    flash_guard::GuardReport,
    presenter::WindowTarget,
    readback::Capture,
    relay::{RelayReceiver, RelayTarget, RelayedFrame},
};
pub use pace::Pace;
pub use pass_timer::time_passes;
pub use preview::PreviewRenderer;
pub use renderer::Renderer;
pub use visualiser::{checker::PresetChecker, compiler::PresetCompiler, players::PresetReport};
pub use work::estimate_work;
