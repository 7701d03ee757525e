//! Makes and keeps the thumbnails of clips, for the control page.

use std::{collections::HashMap, io::Cursor, path::PathBuf};

use anyhow::{Context, Result};
use image::ImageFormat;
use parking_lot::Mutex;

use super::{
    decoding::Decoding,
    probe::{Stamp, probe, stamp},
    reader::Reader,
};
use afterimage_core::{clip::Clip, size::Size, status::Status};

const SIZE: Size = Size::new(192, 108);

/// Each clip's thumbnail, for as long as its file stays the same.
#[derive(Default)]
pub struct Thumbnails(Mutex<HashMap<PathBuf, (Stamp, Vec<u8>)>>);

impl Thumbnails {
    /// A JPEG file. Blocks while this or any other is made, so that thumbnails never run more than one decoder.
    pub fn get(&self, clip: &Clip) -> Result<Vec<u8>> {
        let (mut made, stamp) = (self.0.lock(), stamp(clip));
        if made.get(&clip.path).is_none_or(|(made_from, _)| *made_from != stamp) {
            made.insert(clip.path.clone(), (stamp, make(clip)?));
        }
        Ok(made[&clip.path].1.clone())
    }
}

/// It shows a third of the way into the clip, since many start from black.
fn make(clip: &Clip) -> Result<Vec<u8>> {
    let info = probe(clip)?;
    let decoding = Decoding { canvas: SIZE, detail: Default::default(), takes_blocks: false };
    let mut reader = Reader::open(clip, &info, decoding, info.length / 3, &Status::default())?;
    let mut frames = std::iter::from_fn(|| reader.next().ok().flatten());
    let frame = frames.find(|frame| frame.end > info.length / 3).context("it ends early")?;
    let mut file = Cursor::new(Vec::new());
    frame.pixels.over_black().write_to(&mut file, ImageFormat::Jpeg)?;
    Ok(file.into_inner())
}
