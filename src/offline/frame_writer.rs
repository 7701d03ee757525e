//! Writes rendered pictures on a thread, while the next are drawn.

use std::path::PathBuf;

use anyhow::{Context, Result};
use crossbeam_channel::{Receiver, Sender};

use super::Job;
use afterimage_core::size::Size;
use afterimage_gpu::{Capture, CaptureRequest, Form, Renderer};
use afterimage_io::{
    pictures::Pictures,
    storage::atomic_write,
    video::{Encoder, Recipe, sink::Sink},
};

pub struct FrameWriter {
    form: Form,
    shots: Option<Sender<Capture>>,
    thread: Option<std::thread::JoinHandle<Result<()>>>,
}

impl FrameWriter {
    pub fn open(job: &Job, canvas: Size, fps: f64, seconds: f64) -> Result<Self> {
        let (out, (shots, taken)) = (job.out.clone(), crossbeam_channel::bounded(2));
        let path = PathBuf::from(out.name(0));
        atomic_write::make_folder_of(&path)?;
        let is_video = matches!(out, Pictures::Video(_));
        let encoder = is_video
            .then(|| Encoder::start(&Recipe::render(&path, canvas.even(), fps, job.audio.as_deref(), seconds)))
            .transpose()?;
        let thread = std::thread::spawn(move || Self::develop(&out, encoder, fps, &taken));
        Ok(Self {
            form: if is_video { Form::Nv12(canvas.even()) } else { Form::Whole },
            shots: Some(shots),
            thread: Some(thread),
        })
    }

    fn develop(out: &Pictures, mut encoder: Option<Encoder>, fps: f64, shots: &Receiver<Capture>) -> Result<()> {
        for (shot, frame) in shots.iter().zip(0..) {
            match (&mut encoder, out.name(frame)) {
                (Some(encoder), _) => encoder.picture(frame as f64 / fps, &shot.bytes()?)?,
                (None, name) => std::fs::write(&name, shot.encoded(image::ImageFormat::Png)?)
                    .with_context(|| format!("{name}: cannot write the picture"))?,
            }
        }
        encoder.as_mut().map_or(Ok(()), Encoder::finish)
    }

    pub fn take(&mut self, renderer: &mut Renderer) -> Result<()> {
        let (done, shot) = crossbeam_channel::bounded(1);
        renderer.orders.push(CaptureRequest { form: self.form, done: Box::new(move |shot| drop(done.send(shot))) });
        renderer.present(&[]);
        renderer.submit();
        renderer.gpu.wait(None);
        renderer.gpu.check()?;
        let shot = shot.recv().context("the picture cannot be read back from the GPU")?;
        if self.shots.as_ref().is_some_and(|shots| shots.send(shot).is_ok()) { Ok(()) } else { self.finish() }
    }

    pub fn finish(&mut self) -> Result<()> {
        self.shots = None;
        self.thread.take().and_then(|thread| thread.join().ok()).context("the pictures were not written")?
    }
}
