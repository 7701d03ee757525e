//! Records the panics of every thread, so that the show can report them as internal faults.

use std::{collections::HashSet, panic};

use parking_lot::Mutex;

static LATEST: Mutex<Option<String>> = Mutex::new(None);

/// Installs the process's panic hook. It prints only the first panic at each location, because one that comes in every
/// tick would flood the terminal.
pub fn install_panic_hook() {
    let default_hook = panic::take_hook();
    let printed = Mutex::new(HashSet::new());
    panic::set_hook(Box::new(move |panic| {
        let location = panic.location().map_or(String::new(), |at| format!(", at {}:{}", at.file(), at.line()));
        let message = panic.payload_as_str().and_then(|text| text.lines().next()).unwrap_or("a panic");
        *LATEST.lock() = Some(format!("{message}{location}"));
        if printed.lock().insert(location) {
            default_hook(panic);
        }
    }));
}

/// The message and location of the latest panic since the last call.
pub fn take_latest() -> Option<String> {
    LATEST.lock().take()
}
