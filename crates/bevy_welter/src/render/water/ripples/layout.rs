//! The ripples' structs on the GPU. `step.wgsl` and `water.wgsl` describe their fields.

use bevy::prelude::*;
use bevy::render::render_resource::ShaderType;
use welter::Limits;

/// The most windows on any tier.
pub const MAX_WINDOWS: usize = Limits::MAX_SIMULATIONS;
/// The most splats in a frame, and in one step of a window.
pub const MAX_SPLATS: usize = 256;

/// The WGSL struct `RippleWindow`.
#[derive(ShaderType, Clone, Copy, Default)]
pub struct GpuWindow {
    pub corner: Vec2,
    pub side: f32,
    pub blend: f32,
}

/// The WGSL struct `Resampling`.
#[derive(ShaderType, Clone, Copy, Default)]
pub struct Resampling {
    pub offset: Vec2,
    pub scale: f32,
}

/// The WGSL struct `Step`.
#[derive(ShaderType, Clone, Copy, Default)]
pub struct GpuStep {
    pub scroll: IVec2,
    pub layer: u32,
    pub first_splat: u32,
    pub splat_count: u32,
    pub seconds: f32,
    pub stiffness: f32,
    pub repeats: u32,
}

/// The WGSL struct `Splat`.
#[derive(ShaderType, Clone, Copy)]
pub struct GpuSplat {
    pub start: Vec2,
    pub end: Vec2,
    pub radius: f32,
    pub speed: f32,
    pub foam: f32,
}

/// The fields of the WGSL struct `Job` that come before its splats.
#[derive(ShaderType, Default)]
pub struct JobHeader {
    pub resamplings: [Resampling; MAX_WINDOWS],
    pub steps: [GpuStep; MAX_WINDOWS],
}

/// What the GPU is to do in this frame: the windows that step, and their splats.
pub struct Job {
    pub header: JobHeader,
    pub splats: Vec<GpuSplat>,
    /// How many of the header's steps are in use.
    pub windows: u32,
}

impl Default for Job {
    fn default() -> Self {
        Self { header: default(), splats: Vec::with_capacity(MAX_WINDOWS * MAX_SPLATS), windows: 0 }
    }
}

impl Job {
    pub fn clear(&mut self) {
        self.windows = 0;
        self.splats.clear();
    }

    /// Adds one window's step and its splats, and fills in where the step finds them.
    pub fn push(&mut self, step: GpuStep, splats: impl ExactSizeIterator<Item = GpuSplat>) {
        let (first_splat, splat_count) = (self.splats.len() as u32, splats.len() as u32);
        self.header.steps[self.windows as usize] = GpuStep { first_splat, splat_count, ..step };
        self.splats.extend(splats);
        self.windows += 1;
    }
}
