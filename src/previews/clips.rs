//! Plays the clips of a preview, apart from those of the show.

use std::collections::HashMap;

use crate::{
    clip_players::{ClipPlayers, planned_clips},
    show::Show,
};
use afterimage_core::{engine::ScenePreview, size::Size};
use afterimage_gpu::VideoFrames;
use afterimage_io::video::clip::{ClipPlayer, Decoding, FrameRequest};

/// The bytes of decoded frames that each clip may keep. They have the preview's size.
const ALLOWANCE: usize = 16 << 20;

#[derive(Default)]
pub struct PreviewClips {
    /// By `ClipPlan::key`.
    players: HashMap<String, ClipPlayer>,
    /// The frames of the preview's last step.
    pub frames: VideoFrames,
}

impl PreviewClips {
    /// Gets the frames for the preview's last step. A clip that the show is playing is not decoded again, so it has no
    /// frame here. It never blocks.
    pub fn advance(&mut self, preview: &mut ScenePreview, canvas: Size, of_show: &ClipPlayers, show: &Show) {
        let (mut players, mut frames) = (std::mem::take(&mut self.players), std::mem::take(&mut self.frames));
        for clip in planned_clips(preview.plan(), &show.library).into_iter().filter(|clip| !of_show.plays(&clip.key)) {
            let kept = players.remove(&clip.key).filter(|player| *player.clip() == clip.plan.clip);
            let mut player = kept.unwrap_or_else(|| of_show.open(&clip.plan.clip, show));
            let decoding = Decoding { canvas, detail: clip.plan.detail, ..of_show.decoding };
            let request = FrameRequest { playhead: clip.plan.playhead, at: None, decoding, allowance: ALLOWANCE };
            let due = player.nearest(request, &mut 0).map(|(length, frame)| {
                preview.set_clip_length(clip.stage, &clip.plan, length as f64 / 1e6);
                frame.pixels
            });
            self.frames.extend(due.or_else(|| frames.remove(&clip.key)).map(|frame| (clip.key.clone(), frame)));
            self.players.insert(clip.key, player);
        }
    }
}
