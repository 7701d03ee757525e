//! Windows on two monitors that come and go, through Xorg's dummy driver.

use crate::{
    harness::{Studio, eventually},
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

fn two_monitors() -> Studio {
    let mut studio = Studio::new();
    studio.write("xorg.conf", SERVER);
    let (config, log) = (studio.path("xorg.conf"), studio.path("xorg.log"));
    // /usr/bin/Xorg may be a wrapper that admits only the user at the console.
    let flags = format!("-config {} -logfile {} -novtswitch -sharevts", config.display(), log.display());
    studio.open_display("/usr/lib/xorg/Xorg", &flags);
    for (mode, megahertz) in [("60Hz", 6), ("50Hz", 5)] {
        studio.succeed("xrandr", &format!("--newmode {mode} {megahertz} 320 330 340 400 240 242 244 250"));
        for output in ["DUMMY0", "DUMMY1"] {
            studio.succeed("xrandr", &format!("--addmode {output} {mode}"));
        }
    }
    studio.succeed("xrandr", &format!("{LAPTOP} {PROJECTOR}"));
    studio
}

#[test]
fn a_window_that_was_dragged_to_the_projector_belongs_there_and_follows_its_refresh_rate() {
    let mut studio = two_monitors();
    let show = studio.play(COLORS, "--audio off --midi off --windowed --size 64x36");
    let window = studio.succeed("xdotool", "search --sync --name Afterimage");
    let fills_the_projector = || {
        eventually("the window fills the projector", || {
            let geometry = studio.succeed("xdotool", &format!("getwindowgeometry {window}"));
            geometry.contains("Position: 320,0 ") && geometry.contains("320x240")
        })
    };
    studio.succeed("xdotool", &format!("windowmove {window} 450 80"));
    studio.hear(&show, "The monitor `DUMMY1` runs at 50 Hz");
    studio.succeed("xdotool", "key f");
    fills_the_projector();

    studio.succeed("xrandr", "--output DUMMY1 --off");
    show.reports("the monitor `DUMMY1` is gone");
    studio.succeed("xrandr", PROJECTOR);
    show.is_well();
    fills_the_projector();

    studio.succeed("xrandr", "--output DUMMY0 --off");
    show.runs(90);
    studio.succeed("xrandr", &format!("{LAPTOP} {PROJECTOR}"));
    show.runs(90);
    fills_the_projector();
    assert!(!studio.log(&show).contains("`DUMMY0` is gone"), "{}", studio.log(&show));

    studio.succeed("xrandr", "--output DUMMY1 --mode 60Hz");
    studio.hear(&show, "The monitor `DUMMY1` runs at 60 Hz");
}

#[test]
fn a_window_whose_surface_cannot_be_configured_is_reported_and_the_show_goes_on() {
    let mut studio = Studio::with_display();
    let show = studio.play(COLORS, "--audio off --midi off --size 64x36");
    studio.see(RED);
    studio.succeed("xdotool", "search --sync --name Afterimage windowclose");
    show.reports("window 1 cannot be drawn in");
    show.runs(30);
    show.shows(RED);
    assert!(!studio.log(&show).contains("panicked"), "{}", studio.log(&show));
}
