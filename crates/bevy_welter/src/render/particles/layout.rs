//! The structs of `particle.wgsl`, which describes their fields.

use bevy::prelude::*;
use bevy::render::render_resource::ShaderType;

use super::burst::Burst;

/// The first of the bits of `flipbook_walls` for the cameras that must not show a particle. The flipbook is in the bits under it.
pub const HIDDEN_SHIFT: u32 = 7;
/// The bit for `Burst::starts_in_the_open`.
pub const IN_THE_OPEN: u32 = 1 << 15;

/// The fields of the WGSL struct `Job` that come before its bursts: what one frame does to the pool.
#[derive(ShaderType, Clone, Copy, Default)]
pub struct JobHeader {
    pub shift: Vec3,
    pub seconds: f32,
    pub first: u32,
    pub live: u32,
    pub born: u32,
    pub burst_count: u32,
    pub seed: u32,
    pub last_step: f32,
    pub skipped: f32,
    pub deck: Vec3,
}

/// The WGSL struct `Burst`.
#[derive(ShaderType, Clone, Copy)]
pub struct GpuBurst {
    position: Vec3,
    floor: f32,
    velocity: Vec3,
    seconds: f32,
    spread: Vec3,
    end: u32,
    color: Vec4,
    size: Vec2,
    gravity: f32,
    drag: f32,
    radius: f32,
    outward: f32,
    streak: f32,
    glow: f32,
    wind: f32,
    swirl: f32,
    flipbook_walls: u32,
}

impl GpuBurst {
    /// `end` is the index after the burst's last particle, among the frame's new ones. `walls` is the slot of its walls.
    pub fn new(burst: &Burst, end: u32, walls: Option<usize>) -> Self {
        Self {
            position: burst.position,
            floor: burst.floor,
            velocity: burst.velocity,
            seconds: burst.seconds,
            spread: burst.spread,
            end,
            color: burst.color.to_vec4(),
            size: burst.size.into(),
            gravity: burst.gravity,
            drag: burst.drag,
            radius: burst.radius,
            outward: burst.outward,
            streak: burst.streak,
            glow: burst.glow,
            wind: burst.wind,
            swirl: burst.swirl,
            flipbook_walls: burst.flipbook as u32
                | u32::from(burst.hidden.unwrap_or_default().0) << HIDDEN_SHIFT
                | if burst.starts_in_the_open { IN_THE_OPEN } else { 0 }
                | walls.map_or(0, |slot| slot as u32 + 1) << 16,
        }
    }
}

/// The WGSL struct `Particle`. Only the GPU writes one, and Rust needs only its size.
#[derive(ShaderType)]
pub struct GpuParticle {
    position: Vec3,
    age: f32,
    previous: Vec3,
    life: f32,
    velocity: Vec3,
    floor: f32,
    red_green: u32,
    blue_alpha: u32,
    size_growth: u32,
    gravity_drag: u32,
    streak_glow: u32,
    flipbook_walls: u32,
    angle: f32,
    wind_swirl: u32,
}
