//! Image files as people save them. ImageMagick writes the files, and says what their colours should be.

use image::{DynamicImage, ImageEncoder, Rgb, RgbImage, Rgba, codecs::jpeg::JpegEncoder};

use crate::{
    harness::{Sandbox, mean_color},
    user_files::rendered,
};

/// From Debian's libgs-common.
const PROFILES: &str = "/usr/share/color/icc/ghostscript";
/// The stripes of the test card.
const STRIPES: [[u8; 3]; 4] = [[200, 60, 50], [60, 150, 80], [70, 90, 170], [110, 110, 110]];

#[test]
fn images_of_every_format_size_orientation_and_opacity_are_drawn() {
    let sandbox = Sandbox::new();
    let halves = RgbImage::from_fn(64, 32, |x, _| Rgb(if x < 32 { [255, 0, 0] } else { [0, 0, 255] }));
    halves.save(sandbox.path("a.webp")).unwrap();
    DynamicImage::from(halves.clone()).into_rgb16().save(sandbox.path("deep.png")).unwrap();
    std::fs::copy(sandbox.path("deep.png"), sandbox.path("misnamed.jpg")).unwrap();
    RgbImage::from_fn(40000, 20, |x, _| *halves.get_pixel(x / 625, 0)).save(sandbox.path("wide.png")).unwrap();
    for name in ["a.webp", "deep.png", "misnamed.jpg", "wide.png"] {
        let picture = rendered(&sandbox, &format!("image: {{ file: {name}, fit: stretch }}"), "16x8");
        assert_eq!([picture.get_pixel(2, 4).0, picture.get_pixel(13, 4).0], [[255, 0, 0], [0, 0, 255]], "{name}");
    }

    // EXIF orientation 6 rotates the image 90° clockwise, which brings the left half to the top.
    let mut encoder = JpegEncoder::new(std::fs::File::create(sandbox.path("phone.jpg")).unwrap());
    encoder.set_exif_metadata(b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0".into()).unwrap();
    encoder.write_image(&halves, 64, 32, image::ExtendedColorType::Rgb8).unwrap();
    let picture = rendered(&sandbox, "image: { file: phone.jpg }", "8x16");
    assert!(picture.get_pixel(4, 2)[0] > 240 && picture.get_pixel(4, 13)[2] > 240);

    image::RgbaImage::from_pixel(4, 4, Rgba([255, 0, 0, 128])).save(sandbox.path("veil.png")).unwrap();
    let [red, _, blue] = mean_color(&rendered(&sandbox, "solid: { color: blue }, image: { file: veil.png }", "8x8"));
    assert!((red - 0.737).abs() < 0.004 && (blue - 0.734).abs() < 0.004, "{red} {blue}");
}

/// A sandbox with the test card as `card.png`.
fn with_card() -> Sandbox {
    let sandbox = Sandbox::new();
    RgbImage::from_fn(64, 16, |x, _| Rgb(STRIPES[x as usize / 16])).save(sandbox.path("card.png")).unwrap();
    sandbox
}

/// Asserts that each stripe of `file`, drawn over black, is within `levels` of that stripe of `expected`.
#[track_caller]
fn assert_same_stripes(sandbox: &Sandbox, file: &str, expected: &str, levels: u8) {
    let [found, expected] = [file, expected].map(|file| {
        let picture = rendered(sandbox, &format!("image: {{ file: {file}, fit: stretch }}"), "64x16");
        [8, 24, 40, 56].map(|x| picture.get_pixel(x, 8).0).concat()
    });
    let is_near = found.iter().zip(&expected).all(|(found, expected)| found.abs_diff(*expected) <= levels);
    assert!(is_near, "{file}: {found:?} is not {expected:?}");
}

#[test]
fn an_icc_profile_gives_the_colours_their_meaning() {
    let sandbox = with_card();
    for (file, profile, options) in [
        ("adobe.jpg", "a98", "-quality 100"),
        ("adobe.png", "a98", "-define png:color-type=2"),
        ("prophoto.tif", "rommrgb", "-depth 16 -type TrueColor"),
        ("grey.png", "sgray", ""),
        ("print.jpg", "default_cmyk", "-quality 100"),
        ("print.tif", "default_cmyk", "-compress lzw"),
        ("planar.tif", "default_cmyk", "-depth 16 -interlace plane"),
    ] {
        let srgb = format!("-profile {PROFILES}/srgb.icc");
        sandbox.run_ok("convert", &format!("card.png {srgb} -profile {PROFILES}/{profile}.icc {options} {file}"));
        sandbox.run_ok("convert", &format!("{file} {srgb} -strip PNG24:expected.png"));
        assert_same_stripes(&sandbox, file, "expected.png", 4);
    }
}

#[test]
fn an_srgb_profile_changes_no_pixel() {
    let sandbox = with_card();
    sandbox.run_ok("convert", &format!("card.png -profile {PROFILES}/srgb.icc -type TrueColor tagged.tif"));
    assert_same_stripes(&sandbox, "tagged.tif", "card.png", 0);
}

#[test]
fn every_kind_of_tiff_looks_like_its_png() {
    let sandbox = with_card();
    let translucent = "-alpha set -channel A -evaluate set 40% +channel";
    for (file, picture, options) in [
        ("palette.tif", "", "-type Palette -depth 8 -compress lzw"),
        ("packed-palette.tif", "-depth 4", "-type Palette -define tiff:endian=msb"),
        ("TIFF64:big-palette.tif", "", "-type Palette"),
        ("packed-grey.tif", "-colorspace Gray -depth 4", ""),
        ("grey-alpha.tif", &format!("-colorspace Gray {translucent}"), "-depth 8"),
        ("deep-grey-alpha.tif", &format!("-colorspace Gray {translucent}"), "-depth 16 -define tiff:alpha=associated"),
        ("premultiplied.tif", translucent, "-type TrueColorAlpha -depth 8 -define tiff:alpha=associated"),
        ("cmyk-alpha.tif", translucent, "-colorspace CMYK -depth 8"),
    ] {
        sandbox.run_ok("convert", &format!("card.png {picture} -write PNG32:expected.png {options} {file}"));
        assert_same_stripes(&sandbox, file.trim_start_matches("TIFF64:"), "expected.png", 2);
    }
    sandbox.run_ok("convert", "card.png -rotate 270 -orient RightTop -type Palette turned.tif");
    assert_same_stripes(&sandbox, "turned.tif", "card.png", 0);
}

fn svg(contents: &str) -> String {
    format!(
        "\u{feff}<?xml version='1.0'?>\r\n<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 4 4'>{contents}</svg>"
    )
}

#[test]
fn an_svg_is_sharp_at_the_size_of_the_canvas() {
    let sandbox = Sandbox::new();
    sandbox.write("logo.svg", svg("<rect width='2' height='4' fill='#fff'/>"));
    for keys in ["fit: contain", "fit: cover", "scale: 2"] {
        let picture =
            rendered(&sandbox, &format!("solid: {{ color: blue }}, image: {{ file: logo.svg, {keys} }}"), "256x128");
        assert_eq!([127, 128].map(|x| picture.get_pixel(x, 64).0), [[255; 3], [0, 0, 255]], "{keys}");
    }
}

#[test]
fn svg_text_in_a_missing_font_is_still_drawn() {
    let sandbox = Sandbox::new();
    sandbox.write("logo.svg", svg("<text y='3' font-size='4' font-family='No Such Font' fill='#fff'>M</text>"));
    assert!(mean_color(&rendered(&sandbox, "image: { file: logo.svg }", "32x32"))[0] > 0.05);
}

#[test]
fn an_image_that_cannot_be_read_is_refused_with_the_remedy() {
    let sandbox = with_card();
    let nested = format!("{}{}", "<g>".repeat(200_000), "</g>".repeat(200_000));
    for (file, contents, expected) in [
        ("phone.heic", "\0\0\0\x18ftypheic\0\0\0\0".into(), "export a picture as JPEG or PNG"),
        ("logo.ai", "%PDF-1.6".into(), "export it as PNG"),
        ("linked.svg", svg("<image href='card.png' width='4' height='4'/>"), "with its images embedded"),
        ("nested.svg", svg(&nested), "nested.svg"),
    ] {
        sandbox.write(file, contents);
        sandbox.write("show.yaml", format!("scenes: [{{ name: a, source: [image: {{ file: {file} }}] }}]"));
        let printed = sandbox.expect_exit(1, "check show.yaml");
        assert!(printed.contains(expected), "{printed}");
    }
}
