//! An engine and a renderer, driven by hand.

use std::{
    path::Path,
    sync::{Arc, LazyLock},
};

use half::f16;
use parking_lot::Mutex;

use crate::{Capture, Gpu, OUTPUT_FORMAT, Pace, Renderer, Texture, output::readback::BufferPool};
use afterimage_core::{
    analysis::Sound,
    command::{Arg, Command},
    engine::Engine,
    graph::Resource,
    param::to_linear,
    setlist::{Setlist, SetlistLibrary},
    size::Size,
};

pub static GPU: LazyLock<Gpu> = LazyLock::new(own_gpu);

/// Devices open in turn and never close, since Vulkan's loader can crash when one thread opens and another closes.
pub fn own_gpu() -> Gpu {
    static OPEN: Mutex<Vec<Gpu>> = Mutex::new(Vec::new());
    OPEN.lock().push_mut(Gpu::headless().unwrap()).clone()
}

/// Waits for the texels of the first layer: top row first, without padding. Panics after any GPU error.
fn read_texture(gpu: &Gpu, texture: &Texture) -> Vec<u8> {
    let (mut encoder, (done, captures)) = (gpu.encoder(), crossbeam_channel::bounded(1));
    Capture::read_back(gpu, &mut encoder, texture, &BufferPool::default(), move |capture| drop(done.send(capture)));
    gpu.queue.submit([encoder.finish()]);
    gpu.wait(None);
    gpu.check().unwrap();
    captures.recv().unwrap().bytes().unwrap()
}

pub struct Rig {
    pub engine: Engine,
    pub renderer: Renderer,
    pub setlist: Arc<Setlist>,
    library: Arc<SetlistLibrary>,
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
        Self::on(
            &GPU,
            &format!("{{ tick_rate: {tick_rate}, scenes: [{{ name: a, {chains} }}] }}"),
            Size::new(width, height),
        )
    }

    pub fn on(gpu: &Gpu, setlist: &str, canvas: Size) -> Self {
        Self::playing(gpu, Setlist::parse("test.yaml", setlist, Path::new(""), &[]).unwrap(), canvas)
    }

    pub fn playing(gpu: &Gpu, setlist: Setlist, canvas: Size) -> Self {
        Self::of(gpu, SetlistLibrary::of_one(setlist), canvas)
    }

    pub fn of(gpu: &Gpu, library: SetlistLibrary, canvas: Size) -> Self {
        let library = Arc::new(library);
        let renderer = Renderer::new(gpu, library.clone(), canvas, OUTPUT_FORMAT, Pace::Offline).unwrap();
        let (engine, setlist) =
            (Engine::new(library.clone(), 0, Default::default(), canvas), library.setlists[0].clone());
        Self { engine, renderer, setlist, library, sound: Sound::default() }
    }

    /// Forgets all that was set, and keeps what has been compiled.
    pub fn restart(&mut self, scene: usize, canvas: Size) -> &mut Self {
        self.engine = Engine::new(self.library.clone(), scene, Default::default(), canvas);
        self
    }

    /// Goes on with a later version of the setlist.
    pub fn reload(&mut self, setlist: Setlist) -> &mut Self {
        self.library = Arc::new(SetlistLibrary::of_one(setlist));
        self.setlist = self.library.setlists[0].clone();
        self.engine.revise(self.library.clone());
        self.renderer.revise(self.renderer.scenes.revised(self.library.clone()));
        self
    }

    pub fn rescale(&mut self, canvas: Size) -> &mut Self {
        self.engine.canvas = canvas;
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

    pub fn run(&mut self, ticks: u32) -> &mut Self {
        for _ in 0..ticks {
            self.renderer.wait_for_room();
            self.renderer.tick(self.engine.tick(&self.sound, |_| true)).unwrap();
            self.renderer.submit();
        }
        self
    }

    pub fn seconds(&mut self, seconds: f64) -> &mut Self {
        self.run((seconds * self.setlist.tick_rate).round() as u32)
    }

    /// Runs one tick, and then switches a stage off.
    pub fn release(&mut self, stage: &str) -> &mut Self {
        self.run(1).send(&format!("/fx/{stage}/enabled"), 0.0)
    }

    /// The 8-bit levels that a window of `size` would show.
    pub fn window(&mut self, size: Size) -> Pixels {
        let target = self.renderer.gpu.texture("window", size, OUTPUT_FORMAT);
        self.renderer.draw(&target.view, size);
        self.renderer.submit();
        let bytes = read_texture(&self.renderer.gpu, &target);
        Pixels { size, texels: bytes.chunks(4).map(|texel| std::array::from_fn(|part| texel[part].into())).collect() }
    }

    pub fn levels(&mut self) -> Pixels {
        self.window(self.renderer.canvas)
    }

    /// The finished picture, as linear light.
    pub fn light(&mut self) -> Pixels {
        let levels = self.levels();
        Pixels {
            texels: levels
                .texels
                .iter()
                .map(|texel| texel.map(|level| to_linear(f64::from(level) / 255.0) as f32))
                .collect(),
            ..levels
        }
    }

    pub fn history(&self) -> Pixels {
        self.read(Resource::history(0)).unwrap()
    }

    /// One of a stage's own textures.
    pub fn buffer(&self, id: &str, name: &str) -> Pixels {
        let stages = &self.setlist.scenes[self.engine.scene().scene].stages;
        let stage = stages.iter().position(|stage| stage.id == id).unwrap();
        let buffer = stages[stage].effect.buffers.iter().position(|buffer| buffer.name == name).unwrap();
        self.read(Resource::Buffer { stage, buffer }).unwrap()
    }

    /// Nothing for what is not a texture of floats.
    pub fn read(&self, resource: Resource) -> Option<Pixels> {
        let texture = self.renderer.compositor.playing.last()?.renderer.resources().get(resource).front()?;
        let (bytes, format) = (read_texture(&self.renderer.gpu, texture), texture.format());
        let floats: Vec<f32> = match format {
            wgpu::TextureFormat::Rgba16Float => {
                bytes.chunks(2).map(|half| f16::from_ne_bytes([half[0], half[1]]).into()).collect()
            }
            wgpu::TextureFormat::Rgba8UnormSrgb => return None,
            _ => bytes.chunks(4).map(bytemuck::pod_read_unaligned).collect(),
        };
        let texels = floats
            .chunks(format.components().into())
            .map(|texel| std::array::from_fn(|part| texel.get(part).copied().unwrap_or(0.0)));
        Some(Pixels { size: texture.size(), texels: texels.collect() })
    }
}

impl Pixels {
    pub fn texel(&self, x: u32, y: u32) -> [f32; 4] {
        self.texels[(y * self.size.width + x) as usize]
    }

    /// The texel at a place in picture heights from the centre.
    pub fn at(&self, x: f32, y: f32) -> [f32; 4] {
        let (width, height) = (self.size.width as f32, self.size.height as f32);
        self.texel((width / 2.0 + x * height) as u32, (height / 2.0 - y * height) as u32)
    }

    pub fn places(&self) -> impl Iterator<Item = ([f32; 2], [f32; 4])> {
        let (width, height) = (self.size.width as usize, self.size.height as f32);
        let place = move |n: usize| {
            [((n % width) as f32 + 0.5 - width as f32 / 2.0) / height, 0.5 - ((n / width) as f32 + 0.5) / height]
        };
        self.texels.iter().enumerate().map(move |(n, texel)| (place(n), *texel))
    }

    pub fn mean(&self, part: usize) -> f32 {
        (self.texels.iter().map(|texel| f64::from(texel[part])).sum::<f64>() / self.texels.len() as f64) as f32
    }

    /// The largest magnitude in red, green or blue.
    pub fn peak(&self) -> f32 {
        self.texels.iter().flat_map(|texel| &texel[..3]).fold(0.0, |peak, value| value.abs().max(peak))
    }

    /// Where the red light is.
    pub fn centroid(&self) -> [f32; 2] {
        let total: f32 = self.texels.iter().map(|texel| texel[0]).sum();
        [0, 1].map(|axis| self.places().map(|(place, texel)| place[axis] * texel[0]).sum::<f32>() / total)
    }

    /// The mean difference in red, green and blue.
    pub fn distance(&self, other: &Self) -> f32 {
        let pairs = self.texels.iter().zip(&other.texels);
        pairs.flat_map(|(a, b)| (0..3).map(|part| (a[part] - b[part]).abs())).sum::<f32>()
            / (3 * self.texels.len()) as f32
    }
}

/// A file that lasts as long as this does, and prints as its path in quotes.
pub struct Scratch(tempfile::NamedTempFile);

impl Scratch {
    pub fn wgsl(text: &str) -> Self {
        Self::text(".wgsl", text)
    }

    /// `header` is what stands inside the braces.
    pub fn isf(header: &str, code: &str) -> Self {
        Self::text(".fs", &format!("/*{{ {header} }}*/\n{code}"))
    }

    fn text(ending: &str, text: &str) -> Self {
        let file = tempfile::Builder::new().suffix(ending).tempfile().unwrap();
        std::fs::write(&file, text).unwrap();
        Self(file)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn png(width: u32, height: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Self {
        let file = tempfile::Builder::new().suffix(".png").tempfile().unwrap();
        image::RgbaImage::from_fn(width, height, |x, y| pixel(x, y).into()).save(&file).unwrap();
        Self(file)
    }
}

impl std::fmt::Display for Scratch {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:?}", self.0.path())
    }
}

#[track_caller]
pub fn assert_near<const N: usize>(found: [f32; N], expected: [f32; N], within: f32) {
    let near = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= within);
    assert!(near, "{found:?} is not within {within} of {expected:?}");
}
