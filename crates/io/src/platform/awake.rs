//! Keeps the display on and the system from sleeping.

/// Lasts until the program ends. Without a window, a desktop that cannot be asked is not worth a warning.
pub fn keep_awake(has_window: bool) {
    let level = if has_window { log::Level::Warn } else { log::Level::Debug };
    // On Linux these go to two services, and one request for both fails whole if either is missing.
    hold(|request| request.display(true), level, "the screensaver");
    hold(|request| request.idle(true), level, "the system's sleep");
}

fn hold(ask: fn(&mut keepawake::Builder) -> &mut keepawake::Builder, level: log::Level, what: &'static str) {
    // Asking can take seconds, and so can letting go. Windows holds a request for as long as its thread lives, and
    // every system lets go when the process ends.
    std::thread::spawn(move || {
        let mut request = keepawake::Builder::default();
        request.reason("A show is playing").app_name("Afterimage").app_reverse_domain("afterimage");
        match ask(&mut request).create() {
            Ok(_held) => loop {
                std::thread::park();
            },
            Err(error) => log::log!(level, "{what} cannot be held off, so switch it off yourself ({error})"),
        }
    });
}
