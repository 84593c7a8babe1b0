// This file declares the particle pool's data. `burst.rs` describes the fields of a burst.
#define_import_path welter::particle

#import welter::particle_constants::MAX_BURSTS

struct Burst {
    position: vec3<f32>,
    floor: f32,
    velocity: vec3<f32>,
    seconds: f32,
    spread: vec3<f32>,
    // The index after the burst's last particle, among this frame's new ones.
    end: u32,
    color: vec4<f32>,
    size: vec2<f32>,
    gravity: f32,
    drag: f32,
    radius: f32,
    outward: f32,
    streak: f32,
    glow: f32,
    wind: f32,
    swirl: f32,
    flipbook: u32,
}

// What one frame does to the pool.
struct Job {
    // How far the origin has moved since the last frame.
    shift: vec3<f32>,
    seconds: f32,
    // The oldest slot in use, how many follow it, and how many of the last of those are new.
    first: u32,
    live: u32,
    born: u32,
    burst_count: u32,
    seed: u32,
    // The seconds of the last frame in which any passed.
    last_step: f32,
    // The seconds in which the pool was out of view and not updated.
    skipped: f32,
    bursts: array<Burst, MAX_BURSTS>,
}

// Each u32 with two names holds two half floats.
struct Particle {
    position: vec3<f32>,
    // The particle is dead once its age reaches `life`.
    age: f32,
    previous: vec3<f32>,
    life: f32,
    velocity: vec3<f32>,
    floor: f32,
    red_green: u32,
    blue_alpha: u32,
    size_growth: u32,
    gravity_drag: u32,
    streak_glow: u32,
    flipbook: u32,
    angle: f32,
    wind_swirl: u32,
}
