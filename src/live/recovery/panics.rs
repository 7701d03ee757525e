//! Notes the panics of every thread, so that the show can report them as internal faults.

use std::{collections::HashSet, panic};

use parking_lot::Mutex;

static LATEST: Mutex<Option<String>> = Mutex::new(None);

/// Only the first panic at each place is printed, since one that comes in every tick would flood the terminal.
pub fn watch() {
    let (print, printed) = (panic::take_hook(), Mutex::new(HashSet::new()));
    panic::set_hook(Box::new(move |panic| {
        let place = panic.location().map_or(String::new(), |place| format!(", at {}:{}", place.file(), place.line()));
        let message = panic.payload_as_str().and_then(|text| text.lines().next()).unwrap_or("a panic");
        *LATEST.lock() = Some(format!("{message}{place}"));
        if printed.lock().insert(place) {
            print(panic);
        }
    }));
}

/// The message and place of the latest panic since the last call.
pub fn take() -> Option<String> {
    LATEST.lock().take()
}
