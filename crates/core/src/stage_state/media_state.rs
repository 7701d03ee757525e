//! The clips, texts and presets of one playing stage, and the fade from one clip or text to the next.

use super::{
    inputs::TickInputs,
    playback::{Controls, Playback},
    preset_bank::PresetBank,
};
use crate::{
    param::ParamKind,
    plan::StagePlan,
    setlist::Stage,
    text::{Align, Text},
};

/// The choices of `align` in shaders/lib/common.yaml.
const ALIGNMENTS: [Align; 3] = [Align::Center, Align::Left, Align::Right];

pub struct MediaState {
    /// One for each parameter that names clips.
    pub playbacks: Vec<Playback>,
    /// `None` unless the stage is a visualiser.
    pub presets: Option<PresetBank>,
    /// The words of the last tick, in an effect with `lettering`.
    words: Option<String>,
    /// How much of the fade is done, from 0 to 1.
    fade_progress: f64,
}

impl MediaState {
    pub fn new(stage: &Stage) -> Self {
        let playbacks = stage.clips().map(|(param, clips)| Playback::new(param, clips.clone())).collect();
        Self { playbacks, presets: stage.presets().cloned().map(PresetBank::new), words: None, fade_progress: 1.0 }
    }

    /// Makes the next tick the first.
    pub fn restart(&mut self) {
        self.playbacks.iter_mut().for_each(Playback::stop);
        self.presets.iter_mut().for_each(PresetBank::stop);
        (self.words, self.fade_progress) = (None, 1.0);
    }

    /// Goes on from `old`, the same stage's before a reload.
    pub fn carry_over(&mut self, old: &Self) {
        self.playbacks.iter_mut().zip(&old.playbacks).for_each(|(playback, old)| playback.carry_over(old));
        self.presets.iter_mut().zip(&old.presets).for_each(|(bank, old)| bank.carry_over(old));
        (self.words, self.fade_progress) = (old.words.clone(), old.fade_progress);
    }

    /// Writes the clips, texts and presets of `plan`, whose `is_active` must be set. Returns the share of the picture that the
    /// newest clip or text has.
    pub fn tick(&mut self, controls: &mut Controls, inputs: &TickInputs, plan: &mut StagePlan) -> f64 {
        plan.clips.clear();
        plan.asks_for_next_scene = false;
        let visualiser = self.presets.as_mut().zip(controls.roles.bank.zip(controls.roles.visualiser));
        plan.visualiser =
            visualiser.and_then(|(bank, roles)| bank.tick(roles, controls.params, inputs, plan.is_active));
        let mut has_changed = self.plan_texts(controls, plan);
        for playback in &mut self.playbacks {
            has_changed |= playback.tick(controls, inputs, plan);
        }
        let seconds = controls.roles.fade.map_or(0.0, |fade| controls.params[fade.seconds].value());
        let before = if has_changed { 0.0 } else { self.fade_progress };
        let progress = if seconds > 0.0 { (before + inputs.elapsed.0 / seconds + 1e-9).min(1.0) } else { 1.0 };
        self.fade_progress = progress;
        self.playbacks.iter_mut().for_each(|playback| playback.plan_outgoing(progress < 1.0, controls, plan));
        progress * progress * (3.0 - 2.0 * progress)
    }

    /// Returns whether the words that fade have changed.
    fn plan_texts(&mut self, Controls { roles, params }: &Controls, plan: &mut StagePlan) -> bool {
        let texts = params.iter().enumerate().filter(|(_, state)| matches!(state.param.kind, ParamKind::Text));
        plan.texts =
            texts.map(|(param, state)| (param, Text { words: state.text().into(), ..Text::default() })).collect();
        let Some(roles) = roles.lettering else { return false };
        let Some((_, text)) = plan.texts.iter_mut().find(|(param, _)| *param == roles.text) else { return false };
        text.align = ALIGNMENTS[params[roles.align].value() as usize];
        text.tracking = params[roles.tracking].value() as f32;
        text.outline = params[roles.outline].value() as f32;
        self.words.replace(text.words.clone()).is_some_and(|before| before != text.words)
    }
}
