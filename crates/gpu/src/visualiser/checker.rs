//! Tries the presets that a show's setlists name, so that a broken one is reported long before its scene plays.

use std::{
    panic::catch_unwind,
    sync::{Arc, OnceLock},
};

use crossbeam_channel::{Receiver, Sender};

use super::compiler::translate_and_start;
use afterimage_core::{
    size::Size,
    status::{Status, Topic},
    visualiser::Preset,
};

/// Its thread starts with the first preset, and ends with this. It needs no GPU.
#[derive(Default)]
pub struct PresetChecker {
    thread: OnceLock<Sender<Vec<Arc<Preset>>>>,
}

impl PresetChecker {
    /// Has the faults of these `presets` reported to the show's `status`, in place of those of the presets before. Never blocks.
    pub fn check(&self, presets: Vec<Arc<Preset>>, status: &Status) {
        if presets.is_empty() && self.thread.get().is_none() {
            return;
        }
        let thread = self.thread.get_or_init(|| {
            let ((sender, lists), status) = (crossbeam_channel::unbounded(), status.clone());
            std::thread::spawn(move || serve(&lists, &status));
            sender
        });
        drop(thread.send(presets));
    }
}

fn serve(lists: &Receiver<Vec<Arc<Preset>>>, status: &Status) {
    let mut checked = Vec::<(Arc<Preset>, Option<String>)>::new();
    let report = |checked: &[(Arc<Preset>, Option<String>)]| {
        let faults = checked.iter().filter_map(|(_, fault)| fault.clone());
        status.replace_all(Topic::PresetFile, faults.map(|fault| (fault.clone(), fault)));
    };
    for presets in lists {
        checked.retain(|(preset, _)| presets.contains(preset));
        report(&checked);
        for preset in presets.into_iter().take_while(|_| lists.is_empty()) {
            if checked.iter().all(|(known, _)| *known != preset) {
                // The loader names a preset that panics, if it is ever played.
                let error = catch_unwind(|| translate_and_start(&preset, 0, Size::HD)).ok().and_then(Result::err);
                checked.push((preset, error.map(|error| format!("{error:#}"))));
                report(&checked);
            }
        }
    }
}
