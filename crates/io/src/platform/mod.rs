//! What differs between operating systems.

mod awake;
mod children;
mod files;
pub mod pulse;

pub use awake::keep_awake;
pub use children::{end_children, spawn};
pub use files::exchange_files;
use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};

/// Keeps the ALSA library from printing a screenful for each device that it cannot open. Its
/// errors still reach the caller. It lasts on the calling thread, and each call drops what was held back.
pub fn quiet_drivers() {
    #[cfg(target_os = "linux")]
    drop(alsa::Output::local_error_handler());
}

/// Makes a write past the file-size limit fail like one to a full disk. Left alone, SIGXFSZ ends the process.
/// Children inherit this, so FFmpeg reports the error too.
pub fn survive_file_size_limit() {
    #[cfg(unix)]
    // SAFETY: ignoring a signal installs no handler.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

/// Must come before the process's first MIDI client. CoreMIDI tells of ports that come and go only through the run loop
/// of the thread that made that client, and lists the old ones for ever if that loop does not run.
pub fn prepare_midi() {
    #[cfg(target_os = "macos")]
    {
        use std::{sync::Once, thread, time::Duration};

        static FIRST_CLIENT: Once = Once::new();
        FIRST_CLIENT.call_once(|| {
            let (made, is_made) = crossbeam_channel::bounded::<()>(0);
            thread::spawn(move || {
                let _client = midir::MidiInput::new("Afterimage");
                drop(made);
                loop {
                    // It returns at once while it has nothing to wait for.
                    core_foundation::runloop::CFRunLoop::run_current();
                    thread::sleep(Duration::from_millis(100));
                }
            });
            let _ = is_made.recv();
        });
    }
}

/// Opens a MIDI input that other programs can connect to. Windows has no such thing.
#[cfg(unix)]
pub fn virtual_input(
    system: midir::MidiInput,
    callback: impl FnMut(u64, &[u8], &mut ()) + Send + 'static,
) -> Option<midir::MidiInputConnection<()>> {
    // macOS shows a port without its client's name.
    let name = if cfg!(target_os = "macos") { "Afterimage" } else { "in" };
    midir::os::unix::VirtualInput::create_virtual(system, name, callback, ()).ok()
}

#[cfg(not(unix))]
pub fn virtual_input(
    _: midir::MidiInput,
    _: impl FnMut(u64, &[u8], &mut ()),
) -> Option<midir::MidiInputConnection<()>> {
    None
}

/// FFmpeg's name for the system's cameras, and what it wants before one's name.
pub const CAMERAS: (&str, &str) = if cfg!(target_os = "macos") {
    ("avfoundation", "")
} else if cfg!(windows) {
    ("dshow", "video=")
} else {
    ("v4l2", "")
};

/// The same for the screen: the format and the input.
pub fn screen() -> (&'static str, String) {
    if cfg!(target_os = "macos") {
        ("avfoundation", "Capture screen 0".into())
    } else if cfg!(windows) {
        ("gdigrab", "desktop".into())
    } else {
        ("x11grab", std::env::var("DISPLAY").unwrap_or_default())
    }
}

/// There, waiting for the display never ends while the window is hidden, and nothing says that it is.
pub fn is_wayland(display: &impl HasDisplayHandle) -> bool {
    display.display_handle().is_ok_and(|handle| matches!(handle.as_raw(), RawDisplayHandle::Wayland(_)))
}

/// Lets winit hear that monitors have changed. On X11 it keeps its list of them until RandR says so, but it reads events
/// through Xlib, which drops RandR's unless libXrandr has been introduced to the connection.
#[cfg(target_os = "linux")]
pub fn watch_monitors(display: &impl HasDisplayHandle) {
    let Ok(RawDisplayHandle::Xlib(handle)) = display.display_handle().map(|handle| handle.as_raw()) else { return };
    match (x11_dl::xrandr::Xrandr::open(), handle.display) {
        (Ok(randr), Some(connection)) => {
            // SAFETY: `display` keeps the connection open, and the other two pointers are to integers that it fills.
            // x11-dl never unloads the library, into which Xlib calls from now on.
            unsafe { (randr.XRRQueryExtension)(connection.as_ptr().cast(), &mut 0, &mut 0) };
        }
        _ => log::warn!("libXrandr is missing, so monitors that come and go are not noticed"),
    }
}

#[cfg(not(target_os = "linux"))]
pub fn watch_monitors(_: &impl HasDisplayHandle) {}
