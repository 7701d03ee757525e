//! The flash guard's work on every pixel. The GPU's verdict switches it on, so it costs nothing while the picture is calm.

use wgpu::BindingResource;

use crate::{DrawCall, Gpu, Texture, pipeline, shaders};
use afterimage_core::size::Size;

/// `Pixel` in limiter.wgsl, packed.
const PIXEL_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;
/// Where `Verdict` has the arguments of its draws.
const FOLLOWS_AT: u64 = 0;
const LIMITS_AT: u64 = 16;
const SHOWS_AT: u64 = 32;

pub struct Limiter {
    gpu: Gpu,
    tick: wgpu::Buffer,
    verdict: wgpu::Buffer,
    /// The picture as it comes, which is drawn only while its pixels are followed.
    pub picture: Texture,
    /// The first holds the last tick's pixels.
    sides: [Side; 2],
}

struct Side {
    pixels: Texture,
    /// These read `pixels`: to fill the other side, to show them, and to judge.
    limit: DrawCall,
    show: DrawCall,
    judge: Option<wgpu::BindGroup>,
}

/// The bindings from 7 on, which the limiter and the judge have in common.
fn resources<'a>([tick, verdict]: [&'a wgpu::Buffer; 2], textures: [&'a Texture; 2]) -> [BindingResource<'a>; 4] {
    let [picture, pixels] = textures.map(|texture| BindingResource::TextureView(&texture.view));
    [tick.as_entire_binding(), verdict.as_entire_binding(), picture, pixels]
}

impl Side {
    fn new(gpu: &Gpu, [tick, verdict]: [&wgpu::Buffer; 2], picture: &Texture, pixels: Texture) -> Self {
        let limit = pipeline::fullscreen(gpu, "limit", shaders::LIMIT, PIXEL_FORMAT);
        let show = pipeline::fullscreen(gpu, "limited", shaders::LIMITED, picture.texture.format());
        Self {
            limit: DrawCall::new(gpu, limit, (7..).zip(resources([tick, verdict], [picture, &pixels])))
                .when(verdict, LIMITS_AT),
            show: DrawCall::new(gpu, show, [(0, BindingResource::TextureView(&pixels.view))]).when(verdict, SHOWS_AT),
            judge: None,
            pixels,
        }
    }
}

impl Limiter {
    pub fn new(
        gpu: &Gpu,
        canvas: Size,
        format: wgpu::TextureFormat,
        tick: &wgpu::Buffer,
        verdict: &wgpu::Buffer,
    ) -> Self {
        let picture = gpu.texture("unguarded", canvas, format);
        let sides =
            [0; 2].map(|_| Side::new(gpu, [tick, verdict], &picture, gpu.texture("pixels", canvas, PIXEL_FORMAT)));
        Self { gpu: gpu.clone(), tick: tick.clone(), verdict: verdict.clone(), picture, sides }
    }

    /// The last tick's pixels keep their size until they have been read.
    pub fn resize(&mut self, canvas: Size) {
        self.picture = self.gpu.texture("unguarded", canvas, self.picture.texture.format());
        self.sides = [0, 1].map(|side| self.side(self.sides[side].pixels.clone()));
    }

    fn side(&self, pixels: Texture) -> Side {
        Side::new(&self.gpu, [&self.tick, &self.verdict], &self.picture, pixels)
    }

    /// The stroke, for only while the pixels are followed.
    pub fn gated(&self, draw_call: DrawCall) -> DrawCall {
        draw_call.when(&self.verdict, FOLLOWS_AT)
    }

    /// The `judge`'s bind group for this tick. Its `own` bindings must be the same until `unbind_judge`.
    pub fn bind_judge(&mut self, judge: &wgpu::ComputePipeline, own: [BindingResource; 2]) -> wgpu::BindGroup {
        let Side { pixels, judge: group, .. } = &mut self.sides[0];
        let all = resources([&self.tick, &self.verdict], [&self.picture, pixels]).into_iter().chain(own);
        group
            .get_or_insert_with(|| pipeline::bind_group(&self.gpu, &judge.get_bind_group_layout(0), (7..).zip(all)))
            .clone()
    }

    pub fn unbind_judge(&mut self) {
        self.sides.iter_mut().for_each(|side| side.judge = None);
    }

    /// Records the limiting of the `picture`, by the verdict.
    pub fn limit(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let size = self.picture.texture.size();
        if self.sides[1].pixels.texture.size() != size {
            self.sides[1] = self.side(self.gpu.texture("pixels", Size::new(size.width, size.height), PIXEL_FORMAT));
        }
        self.sides[0].limit.fill(encoder, &self.sides[1].pixels.view);
        self.sides.swap(0, 1);
    }

    /// Covers the picture while the guard acts.
    pub fn draw_call(&self) -> &DrawCall {
        &self.sides[0].show
    }
}
