//! Keeps the display on and the system from sleeping.

/// Inhibits the screensaver and system sleep until the program ends. Never blocks. A failure is logged, as a warning
/// only if the show `has_window`.
pub fn keep_awake(has_window: bool) {
    let level = if has_window { log::Level::Warn } else { log::Level::Debug };
    // On Linux these go to two services, and a combined request fails if either is missing.
    inhibit(|request| request.display(true), level, "the screensaver");
    inhibit(|request| request.idle(true), level, "the system's sleep");
}

fn inhibit(configure: fn(&mut keepawake::Builder) -> &mut keepawake::Builder, level: log::Level, what: &'static str) {
    // Making or releasing a request can take seconds. Windows keeps one for as long as its thread lives, and every
    // system releases it when the process ends.
    std::thread::spawn(move || {
        let mut request = keepawake::Builder::default();
        request.reason("A show is playing").app_name("Afterimage").app_reverse_domain("afterimage");
        match configure(&mut request).create() {
            Ok(_inhibitor) => loop {
                std::thread::park();
            },
            Err(error) => log::log!(level, "{what} cannot be held off, so switch it off yourself ({error})"),
        }
    });
}
