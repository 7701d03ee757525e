//! Windows on two monitors that are unplugged and plugged in, through Xorg's dummy driver.

use crate::{
    harness::{Sandbox, eventually},
    live::{COLORS, RED},
};

const SERVER: &str = r#"
Section "ServerFlags"
  Option "AutoAddDevices" "false"
  Option "AutoAddGPU" "false"
EndSection
Section "Device"
  Identifier "card"
  Driver "dummy"
  VideoRam 16000
EndSection
Section "Screen"
  Identifier "desktop"
  Device "card"
  DefaultDepth 24
  SubSection "Display"
    Virtual 1280 480
  EndSubSection
EndSection
"#;
const LAPTOP: &str = "--output DUMMY0 --mode 60Hz --primary --pos 0x0";
const PROJECTOR: &str = "--output DUMMY1 --mode 50Hz --pos 320x0";

fn two_monitors() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.write("xorg.conf", SERVER);
    let (config, log) = (sandbox.path("xorg.conf"), sandbox.path("xorg.log"));
    // /usr/bin/Xorg may be a wrapper that admits only the user at the console.
    let flags = format!("-config {} -logfile {} -novtswitch -sharevts", config.display(), log.display());
    sandbox.open_display("/usr/lib/xorg/Xorg", &flags);
    for (mode, megahertz) in [("60Hz", 6), ("50Hz", 5)] {
        sandbox.run_ok("xrandr", &format!("--newmode {mode} {megahertz} 320 330 340 400 240 242 244 250"));
        for output in ["DUMMY0", "DUMMY1"] {
            sandbox.run_ok("xrandr", &format!("--addmode {output} {mode}"));
        }
    }
    sandbox.run_ok("xrandr", &format!("{LAPTOP} {PROJECTOR}"));
    sandbox
}

#[test]
fn a_window_dragged_to_the_projector_returns_there_and_follows_its_refresh_rate() {
    let mut sandbox = two_monitors();
    let show = sandbox.play(COLORS, "--audio off --midi off --windowed --size 64x36");
    let window = sandbox.run_ok("xdotool", "search --sync --name Afterimage");
    let fills_the_projector = || {
        eventually("the window fills the projector", || {
            let geometry = sandbox.run_ok("xdotool", &format!("getwindowgeometry {window}"));
            geometry.contains("Position: 320,0 ") && geometry.contains("320x240")
        })
    };
    sandbox.run_ok("xdotool", &format!("windowmove {window} 450 80"));
    sandbox.wait_for_log(&show, "The monitor `DUMMY1` runs at 50 Hz");
    sandbox.run_ok("xdotool", "key f");
    fills_the_projector();

    sandbox.run_ok("xrandr", "--output DUMMY1 --off");
    show.wait_for_error("the monitor `DUMMY1` is gone");
    sandbox.run_ok("xrandr", PROJECTOR);
    show.wait_for_no_errors();
    fills_the_projector();

    sandbox.run_ok("xrandr", "--output DUMMY0 --off");
    show.wait_ticks(90);
    sandbox.run_ok("xrandr", &format!("{LAPTOP} {PROJECTOR}"));
    show.wait_ticks(90);
    fills_the_projector();
    assert!(!sandbox.log(&show).contains("`DUMMY0` is gone"), "{}", sandbox.log(&show));

    sandbox.run_ok("xrandr", "--output DUMMY1 --mode 60Hz");
    sandbox.wait_for_log(&show, "The monitor `DUMMY1` runs at 60 Hz");
}

#[test]
fn a_window_whose_surface_cannot_be_configured_is_reported_and_the_show_goes_on() {
    let mut sandbox = Sandbox::with_display();
    let show = sandbox.play(COLORS, "--audio off --midi off --size 64x36");
    sandbox.wait_for_screen(RED);
    sandbox.run_ok("xdotool", "search --sync --name Afterimage windowclose");
    show.wait_for_error("window 1 cannot be drawn in");
    show.wait_ticks(30);
    show.wait_for_color(RED);
    assert!(!sandbox.log(&show).contains("panicked"), "{}", sandbox.log(&show));
}
