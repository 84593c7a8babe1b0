//! The smoke that one camera or one grid has, as shaders read it. Flames and particles read it too, to be
//! hidden by just the smoke that is in front of them.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::render_resource::{Buffer, BufferUsages};
use bevy::render::renderer::RenderQueue;
use bevy::render::{GpuResourceAppExt, RenderApp};
use bevy::shader::load_shader_library;
use welter::Smokes;

use super::gpu::{Counted, Gpu, add_shader_library, constants};

/// The most fires that light the smoke, and the most walls that cut one puff.
pub const MAX_GLOWS: usize = 16;
pub const MAX_WALLS: usize = 3;

/// The WGSL struct `Puff`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct DrawnPuff {
    pub position: Vec3,
    pub radius: f32,
    pub color: Vec3,
    pub density: f32,
    pub velocity: Vec3,
    pub lift: f32,
    pub walls: [[f32; 4]; MAX_WALLS],
    pub holes: u32,
    pub seed: f32,
    pub age: f32,
    pub share: f32,
}

/// The WGSL struct `Cover`, up to its puffs.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Header {
    pub sun: Vec3,
    pub count: u32,
    pub grid_brightness: [f32; 2],
    pub coarseness: f32,
    pub padding: f32,
    pub holes: [[f32; 4]; Smokes::MAX_HOLES],
    pub glows: [[f32; 4]; MAX_GLOWS],
}

/// The fires that matter most in this frame, each as its place and its reach. The list ends at a reach of 0.
#[derive(Resource, Default)]
pub struct Glows(pub [[f32; 4]; MAX_GLOWS]);

pub struct Cover(pub Counted<Buffer>);

impl Cover {
    pub const fn bytes(puffs: usize) -> u64 {
        (size_of::<Header>() + puffs * size_of::<DrawnPuff>()) as u64
    }

    pub fn new(device: &Gpu, label: &'static str, puffs: usize) -> Self {
        Self(device.buffer(label, Self::bytes(puffs.max(1)), BufferUsages::STORAGE | BufferUsages::COPY_DST))
    }

    pub fn write(&self, queue: &RenderQueue, header: &Header, puffs: &[DrawnPuff]) {
        queue.write_buffer(&self.0, 0, bytemuck::bytes_of(&Header { count: puffs.len() as u32, ..*header }));
        if !puffs.is_empty() {
            queue.write_buffer(&self.0, Self::bytes(0), bytemuck::cast_slice(puffs));
        }
    }
}

/// In the render world.
#[derive(Resource, Default)]
pub struct Covers {
    /// By main-world camera, each with its count of puffs in this frame.
    pub views: EntityHashMap<(Cover, u32)>,
}

impl Covers {
    /// `None` while the camera sees no smoke.
    pub fn of(&self, camera: Entity) -> Option<&Cover> {
        self.views.get(&camera).filter(|(_, count)| *count > 0).map(|(cover, _)| cover)
    }
}

pub fn plugin(app: &mut App) {
    let counts = [("MAX_HOLES", Smokes::MAX_HOLES), ("MAX_GLOWS", MAX_GLOWS), ("MAX_WALLS", MAX_WALLS)];
    add_shader_library(app, "welter::cover_constants", &constants(&counts, &[]));
    load_shader_library!(app, "cover.wgsl");
    app.init_resource::<Glows>().sub_app_mut(RenderApp).init_gpu_resource::<Covers>();
}
