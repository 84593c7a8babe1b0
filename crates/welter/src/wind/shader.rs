//! The wind as a shader reads it.

use glam::Vec3;

use super::{GUSTS, Winds};

/// The bytes of the WGSL struct `Wind`, for `wind_at(point)`. That is the wind [in the open](Winds::in_the_open).
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct WindUniform {
    velocity: [f32; 3],
    volume_count: f32,
    gust_waves: [[f32; 4]; GUSTS.len()],
    gust_velocities: [[f32; 4]; GUSTS.len()],
    volumes: [[[f32; 4]; 3]; WindUniform::MAX_VOLUMES],
}

impl WindUniform {
    /// The most volumes and blasts that the uniform holds.
    pub const MAX_VOLUMES: usize = 8;

    /// Packs this tick's wind, with the volumes whose edges are nearest to the point `near`.
    pub fn new(winds: &Winds, near: Vec3) -> Self {
        let four = |three: Vec3, last: f32| [three.x, three.y, three.z, last];
        // The nearest volumes are kept sorted by insertion, so that nothing is allocated.
        let mut nearest = [(f32::INFINITY, [[0.0; 4]; 3]); Self::MAX_VOLUMES];
        for it in winds.all_volumes() {
            let gap = it.offset(near).length() - it.radius;
            if let Some(place) = nearest.iter().position(|&(other, _)| gap < other) {
                nearest[place..].rotate_right(1);
                nearest[place] = (
                    gap,
                    [four(it.position, it.radius), four(it.axis, it.shelter), four(it.velocity, it.outward)],
                );
            }
        }
        Self {
            velocity: winds.wind.velocity.into(),
            volume_count: nearest.iter().filter(|(gap, _)| gap.is_finite()).count() as f32,
            gust_waves: winds.gusts.map(|gust| four(gust.waves, gust.phase)),
            gust_velocities: winds.gusts.map(|gust| four(gust.velocity, 0.0)),
            volumes: nearest.map(|(_, volume)| volume),
        }
    }

    /// WGSL that declares the struct `Wind`, its uniform at this group and binding, and the function
    /// `wind_at`.
    pub fn wgsl(group: u32, binding: u32) -> String {
        let (gusts, volumes) = (GUSTS.len(), Self::MAX_VOLUMES);
        let code = include_str!("wind.wgsl");
        format!(
            "const GUSTS: u32 = {gusts}u;\nconst MAX_WIND_VOLUMES: u32 = {volumes}u;\n{code}\n\
             @group({group}) @binding({binding}) var<uniform> wind: Wind;\n"
        )
    }
}
