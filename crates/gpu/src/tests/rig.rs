//! The test rig: an engine and a renderer that a test ticks itself, and ways to read and measure their pixels.

use std::{
    path::Path,
    sync::{Arc, LazyLock},
};

use half::f16;
use parking_lot::Mutex;

use crate::{Gpu, OUTPUT_FORMAT, Pace, Renderer, Texture, output::readback::BufferPool};
use afterimage_core::{
    analysis::Sound,
    command::{Arg, Command},
    engine::Engine,
    graph::Resource,
    param::to_linear,
    projection::Projection,
    setlist::{Setlist, SetlistLibrary},
    size::Size,
};

/// The device that most tests share.
pub static GPU: LazyLock<Gpu> = LazyLock::new(separate_gpu);

/// A device for one test alone. Devices open one at a time and never close, because Vulkan's loader can crash when one
/// thread opens a device while another closes one.
pub fn separate_gpu() -> Gpu {
    static OPEN: Mutex<Vec<Gpu>> = Mutex::new(Vec::new());
    OPEN.lock().push_mut(Gpu::headless().unwrap()).clone()
}

/// Waits for the texels of the first layer: top row first, without padding. Panics after any GPU error.
fn read_texture(gpu: &Gpu, texture: &Texture) -> Vec<u8> {
    let (mut encoder, (done, captures)) = (gpu.encoder(), crossbeam_channel::bounded(1));
    BufferPool::default().read_back(gpu, &mut encoder, texture, Box::new(move |capture| drop(done.send(capture))));
    gpu.queue.submit([encoder.finish()]);
    gpu.wait(None);
    gpu.check().unwrap();
    captures.recv().unwrap().bytes().unwrap()
}

pub fn parse(yaml: &str) -> Setlist {
    Setlist::parse("test.yaml", yaml, Path::new(""), &[]).unwrap()
}

pub struct Rig {
    pub engine: Engine,
    pub renderer: Renderer,
    pub setlist: Arc<Setlist>,
    /// What the engine hears in each tick.
    pub sound: Sound,
}

/// Texels, top row first.
#[derive(Clone, PartialEq)]
pub struct Pixels {
    pub size: Size,
    pub texels: Vec<[f32; 4]>,
}

impl Rig {
    /// One scene with these chains, at 60 ticks a second.
    pub fn scene(chains: &str, width: u32, height: u32) -> Self {
        Self::at_rate(60, chains, width, height)
    }

    pub fn at_rate(tick_rate: u32, chains: &str, width: u32, height: u32) -> Self {
        let setlist = format!("{{ tick_rate: {tick_rate}, scenes: [{{ name: a, {chains} }}] }}");
        Self::yaml(&GPU, &setlist, Size::new(width, height))
    }

    /// A whole setlist, from its text.
    pub fn yaml(gpu: &Gpu, setlist: &str, canvas: Size) -> Self {
        Self::from_library(gpu, SetlistLibrary::of_one(parse(setlist)), canvas)
    }

    pub fn from_library(gpu: &Gpu, library: SetlistLibrary, canvas: Size) -> Self {
        let library = Arc::new(library);
        let renderer = Renderer::new(gpu, library.clone(), canvas, OUTPUT_FORMAT, Pace::Offline).unwrap();
        let engine = Engine::new(library.clone(), 0, Default::default(), canvas);
        Self { engine, renderer, setlist: library.setlists[0].clone(), sound: Sound::default() }
    }

    /// Starts a new engine at `scene`. The renderer stays, with its compiled scenes.
    pub fn restart(&mut self, scene: usize, canvas: Size) -> &mut Self {
        self.engine = Engine::new(self.renderer.scenes().library().clone(), scene, Default::default(), canvas);
        self
    }

    /// Continues with a later version of the setlist.
    pub fn reload(&mut self, setlist: Setlist) -> &mut Self {
        let library = Arc::new(SetlistLibrary::of_one(setlist));
        self.setlist = library.setlists[0].clone();
        self.engine.reload(library.clone());
        self.renderer.revise(self.renderer.scenes().revised(library));
        self
    }

    pub fn rescale(&mut self, canvas: Size) -> &mut Self {
        self.engine.set_canvas(canvas);
        self.renderer.rescale(canvas);
        self
    }

    pub fn apply(&mut self, command: Command) -> &mut Self {
        self.engine.apply(&command, self.engine.seconds(), &mut |why| panic!("{why}"));
        self
    }

    pub fn send(&mut self, address: &str, number: f64) -> &mut Self {
        self.apply(Command::set(address, [Arg::Number(number)]))
    }

    /// Records one tick, and does not submit it.
    pub fn tick(&mut self) -> anyhow::Result<()> {
        self.renderer.tick(self.engine.tick(&self.sound, |_| true), &Default::default(), &mut Vec::new())
    }

    pub fn run(&mut self, ticks: u32) -> &mut Self {
        for _ in 0..ticks {
            while !self.renderer.wait_for_room(std::time::Duration::from_secs(1)) {}
            self.tick().unwrap();
            self.renderer.submit();
        }
        self
    }

    pub fn run_for(&mut self, seconds: f64) -> &mut Self {
        self.run((seconds * self.setlist.tick_rate).round() as u32)
    }

    /// Runs one tick and then switches `stage` off, which leaves what it drew in the history.
    pub fn draw_once(&mut self, stage: &str) -> &mut Self {
        self.run(1).send(&format!("/fx/{stage}/enabled"), 0.0)
    }

    /// What a window of `size` would show, as sRGB values from 0 to 255.
    pub fn draw_window(&mut self, size: Size) -> Pixels {
        self.project(size, Projection::default())
    }

    /// The same through a projection.
    pub fn project(&mut self, size: Size, projection: Projection) -> Pixels {
        let target = self.renderer.gpu().texture("window", size, OUTPUT_FORMAT);
        self.renderer.draw_frame(&[crate::WindowTarget { view: &target.view, size, projection }]);
        self.renderer.submit();
        let bytes = read_texture(self.renderer.gpu(), &target);
        let texels = bytes.chunks(4).map(|texel| std::array::from_fn(|channel| texel[channel].into())).collect();
        Pixels { size, texels }
    }

    /// The finished frame, as sRGB values from 0 to 255.
    pub fn srgb(&mut self) -> Pixels {
        self.draw_window(self.engine.canvas())
    }

    /// The finished frame, as linear values from 0 to 1.
    pub fn linear(&mut self) -> Pixels {
        self.srgb().map(|texel| texel.map(|level| to_linear(f64::from(level) / 255.0) as f32))
    }

    /// The first layer's history.
    pub fn history(&self) -> Pixels {
        self.read(Resource::history(0)).unwrap()
    }

    /// The texture buffer `name` of the stage `id`.
    pub fn buffer(&self, id: &str, name: &str) -> Pixels {
        let stages = &self.setlist.scenes[self.engine.scene().scene].stages;
        let stage = stages.iter().position(|stage| stage.id == id).unwrap();
        let buffer = stages[stage].effect.buffers.iter().position(|buffer| buffer.name == name).unwrap();
        self.read(Resource::Buffer { stage, buffer }).unwrap()
    }

    /// A resource of the last active scene. `None` unless it is a texture of floats.
    pub fn read(&self, resource: Resource) -> Option<Pixels> {
        let texture = self.renderer.compositor.slots.last()?.renderer.resources().get(resource).front()?;
        let (bytes, format) = (read_texture(self.renderer.gpu(), texture), texture.format());
        let floats: Vec<f32> = match format {
            wgpu::TextureFormat::Rgba16Float => {
                bytes.chunks(2).map(|half| f16::from_ne_bytes([half[0], half[1]]).into()).collect()
            }
            wgpu::TextureFormat::Rgba8UnormSrgb | wgpu::TextureFormat::Rgba8Unorm => return None,
            _ => bytes.chunks(4).map(bytemuck::pod_read_unaligned).collect(),
        };
        let padded = |texel: &[f32]| std::array::from_fn(|channel| texel.get(channel).copied().unwrap_or(0.0));
        Some(Pixels { size: texture.size(), texels: floats.chunks(format.components().into()).map(padded).collect() })
    }
}

impl Pixels {
    pub fn map(&self, change: impl Fn([f32; 4]) -> [f32; 4]) -> Self {
        Self { size: self.size, texels: self.texels.iter().copied().map(change).collect() }
    }

    pub fn texel(&self, x: u32, y: u32) -> [f32; 4] {
        self.texels[(y * self.size.width + x) as usize]
    }

    /// The texel at a position in picture heights from the centre.
    pub fn at(&self, x: f32, y: f32) -> [f32; 4] {
        let (width, height) = (self.size.width as f32, self.size.height as f32);
        self.texel((width / 2.0 + x * height) as u32, (height / 2.0 - y * height) as u32)
    }

    /// Each texel with its position, in the units of `at`.
    pub fn positions(&self) -> impl Iterator<Item = ([f32; 2], [f32; 4])> {
        let (width, height) = (self.size.width as usize, self.size.height as f32);
        let position = move |n: usize| {
            [((n % width) as f32 + 0.5 - width as f32 / 2.0) / height, 0.5 - ((n / width) as f32 + 0.5) / height]
        };
        self.texels.iter().enumerate().map(move |(n, texel)| (position(n), *texel))
    }

    pub fn mean(&self, channel: usize) -> f32 {
        (self.texels.iter().map(|texel| f64::from(texel[channel])).sum::<f64>() / self.texels.len() as f64) as f32
    }

    /// The largest magnitude in red, green or blue.
    pub fn peak(&self) -> f32 {
        self.texels.iter().flat_map(|texel| &texel[..3]).fold(0.0, |peak, value| value.abs().max(peak))
    }

    /// The centre of mass of the red channel.
    pub fn centroid(&self) -> [f32; 2] {
        let total: f32 = self.texels.iter().map(|texel| texel[0]).sum();
        [0, 1].map(|axis| self.positions().map(|(position, texel)| position[axis] * texel[0]).sum::<f32>() / total)
    }

    /// The mean absolute difference in red, green and blue.
    pub fn distance(&self, other: &Self) -> f32 {
        let pairs = self.texels.iter().zip(&other.texels);
        pairs.flat_map(|(a, b)| (0..3).map(|channel| (a[channel] - b[channel]).abs())).sum::<f32>()
            / (3 * self.texels.len()) as f32
    }
}

/// A temporary file that is deleted on drop. It displays as its quoted path, for use in YAML.
pub struct TempFile(tempfile::NamedTempFile);

impl TempFile {
    pub fn wgsl(text: &str) -> Self {
        Self::text(".wgsl", text)
    }

    /// `header` is the JSON header without its outer braces.
    pub fn isf(header: &str, code: &str) -> Self {
        Self::text(".fs", &format!("/*{{ {header} }}*/\n{code}"))
    }

    pub fn text(suffix: &str, text: &str) -> Self {
        let file = tempfile::Builder::new().suffix(suffix).tempfile().unwrap();
        std::fs::write(&file, text).unwrap();
        Self(file)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn png(width: u32, height: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Self {
        let file = Self::text(".png", "");
        image::RgbaImage::from_fn(width, height, |x, y| pixel(x, y).into()).save(file.path()).unwrap();
        file
    }
}

impl std::fmt::Display for TempFile {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:?}", self.0.path())
    }
}

#[track_caller]
pub fn assert_near<const N: usize>(found: [f32; N], expected: [f32; N], tolerance: f32) {
    let near = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= tolerance);
    assert!(near, "{found:?} is not within {tolerance} of {expected:?}");
}
