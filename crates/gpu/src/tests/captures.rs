//! What video sinks are given: the pixel formats, and the picture's alpha.

use std::sync::Arc;

use super::rig::{GPU, Rig, assert_near, parse};
use crate::{CaptureFormat, CaptureRequest};
use afterimage_core::{
    command::{Arg, Command},
    config::Config,
    frame_format::{FrameFormat, OutputPixels},
    setlist::SetlistLibrary,
    size::Size,
    video_frame::YuvMatrix,
};

const SIZE: Size = Size::new(32, 32);
const LEFT_DOT: &str = "source: [dot: { x: -0.25, radius: 0.2, color: red }]";
const RIGHT_DOT: &str = "source: [dot: { x: 0.25, radius: 0.2, color: blue }]";

fn capture(rig: &mut Rig, pixels: OutputPixels, size: Size) -> Vec<u8> {
    let (done, captures) = crossbeam_channel::bounded(1);
    let format = CaptureFormat::Video(FrameFormat { pixels, size });
    rig.renderer.request_capture(CaptureRequest { format, done: Box::new(move |capture| drop(done.send(capture))) });
    rig.renderer.draw_frame(&[]);
    rig.renderer.submit();
    GPU.wait(None);
    captures.recv().unwrap().bytes().unwrap()
}

/// Red, green, blue and straight alpha: in the left dot, in the right dot, and in a corner.
fn straight(rig: &mut Rig) -> [[f32; 4]; 3] {
    let bytes = capture(rig, OutputPixels::Bgra, SIZE);
    [16 * 32 + 8, 16 * 32 + 24, 0].map(|pixel| [2, 1, 0, 3].map(|channel| bytes[4 * pixel + channel].into()))
}

fn transparent_rig(config: &str, setlist: &str) -> Rig {
    let bus = Config::parse("config.yaml".as_ref(), config).unwrap().bus;
    let library = SetlistLibrary { bus, ..SetlistLibrary::of(vec![Arc::new(parse(setlist))]) };
    let mut rig = Rig::from_library(&GPU, library, SIZE);
    rig.renderer.set_keeps_alpha(true);
    rig
}

#[test]
fn each_format_has_the_colour_at_its_own_size() {
    let (mut rig, size) = (Rig::scene("source: [solid: { color: red }]", 32, 32), Size::new(6, 4));
    let mut bytes = |pixels| capture(rig.run(1), pixels, size);
    assert_eq!(bytes(OutputPixels::Bgrx), [0, 0, 255, 255].repeat(24));
    assert_eq!(bytes(OutputPixels::Yuy2(YuvMatrix::BT601)), [81, 90, 81, 240].repeat(12));
    assert_eq!(bytes(OutputPixels::Yuy2(YuvMatrix::BT709)), [63, 102, 63, 240].repeat(12));
    assert_eq!(bytes(OutputPixels::Nv12(YuvMatrix::BT709)), [vec![63; 24], [102, 240].repeat(6)].concat());
}

#[test]
fn alpha_is_straight_and_holds_a_glow_while_windows_and_other_sinks_stay_opaque() {
    let dots =
        "[dot: { x: -0.25, radius: 0.2, color: '#c0408080' }, dot: { id: b, x: 0.25, radius: 0.2, color: black }]";
    let mut rig = transparent_rig("", &format!("scenes: [{{ name: a, source: {dots} }}]"));
    let [half, black, empty] = straight(rig.run(1));
    assert_near(half, [192.0, 64.0, 128.0, 128.0], 2.0);
    assert_eq!([black, empty], [[0.0, 0.0, 0.0, 255.0], [0.0; 4]]);
    assert_eq!((rig.srgb().mean(3), capture(&mut rig, OutputPixels::Bgrx, SIZE)[3]), (255.0, 255));
    assert_eq!(straight(rig.send("/master/freeze", 1.0).send("/master/blackout", 1.0).run(1)), [[0.0; 4]; 3]);
    rig.renderer.set_keeps_alpha(false);
    assert_eq!(straight(rig.run(1)), [[0.0, 0.0, 0.0, 255.0]; 3]);

    let boosted = "source: [solid: { color: '#ffffff20' }], post: [levels: { gain: 3 }]";
    let mut rig = transparent_rig("", &format!("scenes: [{{ name: a, {boosted} }}]"));
    let over_black = rig.run(1).linear().mean(0);
    assert!(over_black > 0.2);
    assert_near(straight(&mut rig)[2], [255.0, 255.0, 255.0, 255.0 * over_black], 3.0);
}

#[test]
fn alpha_passes_through_fades_transitions_the_master_chain_and_the_bus() {
    for (bus, master, transition) in
        [("", "", ""), ("", "hue", ""), ("hue", "", ""), ("", "", "additive"), ("hue", "hue", "wipe")]
    {
        let scenes = format!("[{{ name: a, {LEFT_DOT} }}, {{ name: b, {RIGHT_DOT} }}]");
        let mut rig =
            transparent_rig(&format!("post: [{bus}]"), &format!("{{ fade: 1, post: [{master}], scenes: {scenes} }}"));
        if !transition.is_empty() {
            rig.apply(Command::set("/scene/transition", [Arg::Text(transition.into())]));
        }
        let alphas = |rig: &mut Rig| straight(rig).map(|pixel| pixel[3]);
        assert_eq!(alphas(rig.run(1)), [255.0, 0.0, 0.0]);
        let [left, right, corner] = alphas(rig.send("/scene/next", 1.0).run(30));
        assert!(corner == 0.0 && (left == right || transition == "wipe"), "{transition}: {left} {right} {corner}");
        assert!(!transition.is_empty() || (left - 127.5).abs() < 2.0, "{bus}, {master}: {left}");
        assert_eq!(alphas(rig.run(40)), [0.0, 255.0, 0.0]);
    }
}

#[test]
fn a_strobe_that_the_guard_limits_does_not_flash_in_alpha() {
    let mut rig = transparent_rig("", "scenes: [{ name: a, source: [dot: { x: -0.25, radius: 0.45 }] }]");
    rig.renderer.set_guard(Some(&[]));
    for tick in 0..120 {
        let [strobe, beside, _] = straight(rig.send("/fx/dot/enabled", f64::from(tick / 3 % 2)).run(1));
        assert!(tick < 60 || (strobe[3], beside[3]) == (255.0, 0.0), "tick {tick}: {strobe:?} {beside:?}");
    }
}

#[test]
fn a_capture_stays_whole_while_it_is_read_though_the_gpu_is_lost() {
    let gpu = crate::Gpu::headless().unwrap();
    let target = crate::RelayTarget::new(&gpu, Size::new(4096, 4096), crate::OUTPUT_FORMAT);
    let capture = target.send().wait().unwrap();
    std::thread::scope(|scope| {
        let is_black = capture.read(|bytes| {
            scope.spawn(|| gpu.lose("a test"));
            std::thread::sleep(std::time::Duration::from_millis(300));
            bytes.iter().step_by(4096).all(|byte| *byte == 0)
        });
        assert!(is_black.unwrap());
    });
    assert!(capture.bytes().is_err());
}

#[test]
fn the_gpu_can_be_destroyed_while_another_thread_keeps_reading_a_capture() {
    let gpu = super::rig::separate_gpu();
    let capture = crate::RelayTarget::new(&gpu, Size::new(64, 64), crate::OUTPUT_FORMAT).send().wait().unwrap();
    let (has_read, first_read) = crossbeam_channel::bounded(1);
    std::thread::scope(|scope| {
        scope.spawn(|| while capture.read(|_| has_read.try_send(())).is_ok() {});
        first_read.recv().unwrap();
        gpu.destroy();
    });
    assert!(gpu.loss().is_some());
}
