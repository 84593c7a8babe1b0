//! The structs of `marks.wgsl`, which describes their fields.

use bevy::prelude::*;
use bevy::render::render_resource::ShaderType;
use welter::{BloodSettings, Mark, Plot, Pose};

use super::look::BloodLook;

/// The WGSL struct `Mark`.
#[derive(ShaderType, Clone, Copy, PartialEq)]
pub struct GpuMark {
    pub center: Vec3,
    plot: u32,
    axes: UVec3,
    seed: u32,
    half_size: Vec2,
    style: f32,
    wet_since: f32,
    pub walls: [Vec2; 2],
}

impl GpuMark {
    /// `epoch` is the game time from which times on the GPU count.
    pub fn new(mark: &Mark, walls: [Vec2; 2], epoch: f64) -> Self {
        let snorm = |value: f32| u32::from((value * f32::from(i16::MAX)) as i16 as u16);
        let pack = |low: f32, high: f32| snorm(low) | snorm(high) << 16;
        let (normal, along) = (mark.normal, mark.along);
        Self {
            center: mark.pool.center,
            plot: mark.plot,
            axes: UVec3::new(pack(normal.x, normal.y), pack(normal.z, along.x), pack(along.y, along.z)),
            seed: mark.pool.seed,
            half_size: mark.half_size().into(),
            style: mark.streak.map_or(mark.first_length(), |length| -length),
            wet_since: (mark.wet_since - epoch) as f32,
            walls,
        }
    }

    /// Places on the mark, along it and across it: its centre, and if it is large four near its rim that no wall cuts off.
    pub fn sample_places(&self) -> impl Iterator<Item = Vec2> {
        const LARGE_HALF_SIZE: f32 = 0.2;
        let count = if self.half_size.max_element() > LARGE_HALF_SIZE { 5 } else { 1 };
        let places =
            [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(|way| 0.7 * way * self.half_size);
        places
            .into_iter()
            .take(count)
            .filter(|place| self.walls.iter().all(|&wall| place.dot(wall) <= wall.length_squared()))
    }

    /// The same mark on another plot, and some seconds younger.
    pub fn as_remembered(self, plot: u32, seconds: f32) -> Self {
        Self { plot, wet_since: self.wet_since + seconds, ..self }
    }
}

/// The WGSL struct `Plot`.
#[derive(ShaderType)]
pub struct GpuPlot {
    position: Vec3,
    corner: u32,
    rotation: Vec4,
}

impl GpuPlot {
    /// `solid` is where the plot's solid is drawn in this frame, which may fall between ticks.
    pub fn new(plot: &Plot, solid: Option<Pose>) -> Self {
        let (position, rotation) = solid.map_or((plot.pose.position, plot.pose.rotation), |solid| {
            (solid.transform_point(plot.corner()), solid.rotation)
        });
        let bytes = plot.corner().map(|metres| metres.rem_euclid(256.0));
        let corner = bytes.dot(Vec3::new(1.0, 256.0, 65_536.0)) as u32;
        Self { position, corner, rotation: rotation.normalize().into() }
    }
}

/// The WGSL struct `Look`.
#[derive(ShaderType)]
pub struct LookUniform {
    wet: Vec3,
    depth: f32,
    dry: Vec3,
    count: u32,
    now: f32,
    drying: f32,
    lasting: f32,
    fading: f32,
}

impl LookUniform {
    /// `now` is the seconds since the marks' epoch.
    pub fn new(look: &BloodLook, settings: &BloodSettings, count: u32, now: f32) -> Self {
        let look = look.checked();
        Self {
            wet: look.wet,
            depth: look.depth,
            dry: look.dry,
            count,
            now,
            drying: settings.drying_time(1.0),
            lasting: settings.lasting_seconds.min(1.0e30),
            fading: settings.fading_seconds,
        }
    }
}
