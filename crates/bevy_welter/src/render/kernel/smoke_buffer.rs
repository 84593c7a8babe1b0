//! The smoke of one camera or one grid, as shaders read it. Flames and particles read a camera's too, so that they are
//! dimmed by just the smoke that is in front of them.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::render_resource::{BufferUsages, ShaderType};
use bevy::shader::load_shader_library;
use welter::Smokes;

use super::activity::AddEffect;
use super::fog_fans::HiddenFrom;
use super::walls::Walls;
use crate::render::gpu::{Gpu, GpuArray, shader_constants};

/// The most fires that light the smoke.
const MAX_GLOWS: usize = 16;

/// The WGSL struct `Sphere`. A list of them ends at the first whose radius is 0.
#[derive(ShaderType, Clone, Copy, Default)]
pub struct GpuSphere {
    pub center: Vec3,
    pub radius: f32,
}

/// The WGSL struct `Hole`.
#[derive(ShaderType, Clone, Copy, Default)]
pub struct GpuHole {
    pub start: Vec3,
    pub radius: f32,
    pub axis: Vec3,
}

/// The WGSL struct `Puff`, which describes the fields.
#[derive(ShaderType, Clone, Copy, Default)]
pub struct GpuPuff {
    pub position: Vec3,
    pub radius: f32,
    pub color: Vec3,
    pub density: f32,
    pub velocity: Vec3,
    pub lift: f32,
    pub half_size: Vec3,
    pub underside: f32,
    pub walls: Walls,
    pub holes: u32,
    pub seed: f32,
    pub age: f32,
    pub share: f32,
}

/// The fields of the WGSL struct `SmokeBuffer` that come before its puffs.
#[derive(ShaderType, Clone, Copy, Default)]
pub struct SmokeHeader {
    pub sun: Vec3,
    pub count: u32,
    pub grid_brightness: Vec2,
    pub pixels_per_texel: f32,
    pub holes: [GpuHole; Smokes::MAX_HOLES],
    pub glows: [GpuSphere; MAX_GLOWS],
}

/// The places and reaches of the fires that light the smoke most in this frame.
#[derive(Resource, Default)]
pub struct FireGlows(pub [(GpuSphere, HiddenFrom); MAX_GLOWS]);

impl FireGlows {
    /// Those that a camera may show, as a list for a shader.
    pub fn shown(&self, is_shown: impl Fn(HiddenFrom) -> bool) -> [GpuSphere; MAX_GLOWS] {
        let mut shown = self.0.iter().filter(|glow| is_shown(glow.1));
        std::array::from_fn(|_| shown.next().map(|glow| glow.0).unwrap_or_default())
    }
}

/// The set in `PostUpdate` that writes [`FireGlows`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FindGlows;

/// The WGSL struct `SmokeBuffer`.
#[derive(Deref, DerefMut)]
pub struct SmokeBuffer(GpuArray<GpuPuff, SmokeHeader>);

impl SmokeBuffer {
    pub fn new(gpu: &Gpu, label: &'static str, puffs: usize) -> Self {
        Self(GpuArray::with_header(gpu, label, BufferUsages::STORAGE, puffs))
    }

    pub fn for_view(gpu: &Gpu, puffs: usize) -> Self {
        Self::new(gpu, "welter_smoke", puffs)
    }

    /// Uploads the puffs, with their number as the header's `count`.
    pub fn write(&mut self, gpu: &Gpu, header: SmokeHeader, puffs: impl ExactSizeIterator<Item = GpuPuff>) {
        self.0.write_with_header(gpu, &SmokeHeader { count: puffs.len() as u32, ..header }, puffs);
    }
}

/// This render-world resource holds each camera's smoke buffer, keyed by the camera's entity in the main world.
#[derive(Resource, Default)]
pub struct ViewSmokeBuffers(pub EntityHashMap<SmokeBuffer>);

impl ViewSmokeBuffers {
    /// Gives `None` while the camera sees no smoke.
    pub fn get(&self, camera: Entity) -> Option<&SmokeBuffer> {
        self.0.get(&camera).filter(|buffer| buffer.count() > 0)
    }
}

pub(super) fn plugin(app: &mut App) {
    shader_constants!(app, "welter::smoke_buffer_constants", { MAX_HOLES = Smokes::MAX_HOLES, MAX_GLOWS });
    load_shader_library!(app, "smoke_buffer.wgsl");
    app.init_resource::<FireGlows>().sub_app_mut(RenderApp).init_pooled_resource::<ViewSmokeBuffers>();
}
