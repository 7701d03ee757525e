//! The one frame that `run`, `render` and `bench` each repeat: wait for the GPU, tick, draw and submit.

use std::{ops::ControlFlow, time::Duration};

use anyhow::Result;

use crate::player::Player;
use afterimage_gpu::{GuardReport, WindowTarget};

/// How often a driver gets a turn while the GPU is behind.
pub const GPU_POLL_INTERVAL: Duration = Duration::from_millis(8);

/// What differs between a live show, a render and the benchmark. [`frame`] calls the methods in this order.
pub trait Driver {
    /// Called once in each [`GPU_POLL_INTERVAL`] while the GPU has no room for another frame. `Break` ends the wait.
    fn while_gpu_is_busy(&mut self, _player: &mut Player) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    /// Begins the frame, and returns how many ticks it runs. With 0, the last tick is drawn again.
    fn begin_frame(&mut self, player: &mut Player) -> u64;

    /// Applies one tick's commands, and calls [`Player::tick`] with its sound.
    fn tick(&mut self, player: &mut Player) -> Result<()>;

    /// Returns the windows to draw in, and requests any captures from the player. Not called while the GPU is lost.
    fn targets(&mut self, player: &mut Player) -> Result<Vec<WindowTarget<'_>>>;
}

/// Runs one frame and submits it, without waiting for the GPU to finish it. Only the driver's errors are returned.
///
/// All waiting comes before the ticks, which read the commands, so that the frame shows the newest input.
pub fn frame(player: &mut Player, driver: &mut impl Driver) -> Result<GuardReport> {
    while !player.wait_for_room(GPU_POLL_INTERVAL) && driver.while_gpu_is_busy(player).is_continue() {}
    let has_gpu = player.has_gpu();
    for _ in 0..driver.begin_frame(player) {
        driver.tick(player)?;
    }
    if !has_gpu {
        return Ok(GuardReport::default());
    }
    let windows = driver.targets(player)?;
    Ok(player.draw_and_submit(&windows))
}
