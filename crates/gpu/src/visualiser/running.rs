//! One preset on the GPU: its pipelines, its textures, and the recording of its draws.

use std::collections::HashMap;

use wgpu::{BindingResource, CommandEncoder, TextureView};

use super::{
    geometry::Geometry,
    pipeline::{FORMAT, Pipeline},
};
use crate::{
    DrawCall, Gpu, Texture,
    draw_call::{continue_pass, render_pass},
    pipeline::bind_group,
};
use afterimage_core::{
    size::Size,
    visualiser::{DrawList, Image, Program, Sampled, Target},
};

/// What a preset draws with. It holds nothing of the canvas's size.
pub struct Compiled {
    pub program: Program,
    /// One for each of its shaders.
    pub pipelines: Vec<Pipeline>,
    /// By `Image::Named`'s name, and whether it is a volume.
    pub images: HashMap<(String, bool), Texture>,
}

/// The textures that a preset draws into.
pub struct Targets {
    /// `Target::Current` is the one at `front`.
    sides: [Texture; 2],
    front: usize,
    reduced: Vec<Texture>,
    /// By shader and `front`.
    groups: HashMap<(usize, usize), wgpu::BindGroup>,
    /// The `Image::Input` that those bind.
    input: Option<TextureView>,
}

impl Targets {
    pub fn new(gpu: &Gpu, size: Size) -> Self {
        let sides = [(); 2].map(|()| gpu.texture("visualiser's loop", size, FORMAT));
        Self { sides, front: 0, reduced: Vec::new(), groups: HashMap::new(), input: None }
    }

    pub fn size(&self) -> Size {
        self.sides[0].size()
    }

    /// Must be called before another preset draws into them.
    pub fn unbind(&mut self) {
        self.groups.clear();
    }

    pub fn clear(&self, encoder: &mut CommandEncoder) {
        self.reduced
            .iter()
            .chain([&self.sides[self.front]])
            .for_each(|texture| render_pass(encoder, &texture.view, []));
    }

    /// Gives the loop the picture that `other`'s has, at any size.
    pub fn continue_from(&self, gpu: &Gpu, encoder: &mut CommandEncoder, other: &Self) {
        let (from, to) = (&other.sides[other.front], &self.sides[self.front]);
        if from.size() == to.size() {
            to.copy_from(encoder, from);
        } else {
            DrawCall::scaling(gpu, &from.view, FORMAT).fill(encoder, &to.view);
        }
    }

    /// Records one step. `geometry` must hold the `list`.
    pub fn draw(
        &mut self,
        (gpu, encoder): (&Gpu, &mut CommandEncoder),
        compiled: &Compiled,
        (list, geometry): (&DrawList, &Geometry),
        [input, shown]: [&Texture; 2],
    ) {
        for (index, by) in compiled.program.reductions.iter().enumerate() {
            let size = self.size().reduced(*by);
            if self.reduced.get(index).is_none_or(|texture| texture.size() != size) {
                self.reduced.truncate(index);
                self.reduced.push(gpu.texture("visualiser's reduction", size, FORMAT));
            }
        }
        if self.input.replace(input.view.clone()).as_ref() != Some(&input.view) {
            self.unbind();
        }
        self.front ^= 1;
        for draws in list.draws.chunk_by(|a, b| a.target == b.target) {
            let target = match draws[0].target {
                Target::Previous => &self.sides[self.front ^ 1],
                Target::Current => &self.sides[self.front],
                Target::Reduced(index) => &self.reduced[index],
                Target::Shown => shown,
            };
            let mut pass = continue_pass(encoder, &target.view, &compiled.program.shaders[draws[0].shader].label);
            geometry.bind(&mut pass);
            for draw in draws {
                if !self.groups.contains_key(&(draw.shader, self.front)) {
                    self.groups.insert((draw.shader, self.front), self.bind(gpu, compiled, draw.shader, input));
                }
                pass.set_pipeline(&compiled.pipelines[draw.shader].pipeline);
                pass.set_bind_group(1, &self.groups[&(draw.shader, self.front)], &[]);
                pass.draw_indexed(draw.indices.clone(), 0, 0..1);
            }
        }
    }

    fn bind(&self, gpu: &Gpu, compiled: &Compiled, shader: usize, input: &Texture) -> wgpu::BindGroup {
        let texture = |sampled: &Sampled| match &sampled.image {
            Image::Previous => &self.sides[self.front ^ 1],
            Image::Current => &self.sides[self.front],
            Image::Reduced(index) => &self.reduced[*index],
            Image::Input => input,
            Image::Named(name) => &compiled.images[&(name.clone(), sampled.is_volume)],
        };
        let pipeline = &compiled.pipelines[shader];
        let pairs = compiled.program.shaders[shader].images.iter().zip(&pipeline.samplers);
        let resources =
            pairs.flat_map(|(sampled, sampler)| [texture(sampled).binding(), BindingResource::Sampler(sampler)]);
        bind_group(gpu, &pipeline.images, (1..).zip(resources))
    }

    pub fn bytes(&self) -> u64 {
        self.sides.iter().chain(&self.reduced).map(Texture::bytes).sum()
    }
}
