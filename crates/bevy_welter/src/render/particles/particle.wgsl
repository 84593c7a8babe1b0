// The particle pool's data, and what a particle does at a wall. `burst.rs` describes the fields of a burst.
#define_import_path welter::particle

#import welter::particle_constants::{CLOUD, HIDDEN_SHIFT, MAX_BURSTS, MAX_ENCLOSURES}
#import welter::walls::Walls

// A spark leaves a wall with these shares of its speed into it and along it.
const BOUNCE: f32 = 0.35;
const SLIDE: f32 = 0.8;
// A particle that has met a wall is put this many metres in front of it.
const CLEARANCE: f32 = 0.03;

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
    flipbook_walls: u32,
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
    // The velocity of the deck that the camera is on. Streaks lie along the motion that is seen from there.
    deck: vec3<f32>,
    bursts: array<Burst, MAX_BURSTS>,
}

struct Enclosures {
    unused: vec4<u32>,
    all: array<Walls, MAX_ENCLOSURES>,
}

// Each other u32 with two names holds two half floats.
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
    // The low 16 bits hold the flipbook, the cameras that it is hidden from and `IN_THE_OPEN`. The high ones hold the slot of its
    // walls, counted from 1.
    flipbook_walls: u32,
    angle: f32,
    wind_swirl: u32,
}

fn flipbook_of(particle: Particle) -> u32 {
    return particle.flipbook_walls & ((1u << HIDDEN_SHIFT) - 1u);
}

// Stops a particle at a wall that has this normal, at a share of its way between two points. A spark bounces, a cloud slides
// along, and a drop dies.
fn meet_wall(flying: Particle, start: vec3<f32>, end: vec3<f32>, normal: vec3<f32>, share: f32) -> Particle {
    var particle = flying;
    let glows = unpack2x16float(particle.streak_glow).y > 0.5;
    if !glows && flipbook_of(particle) != CLOUD {
        particle.age = particle.life;
    }
    let into = normal * dot(particle.velocity, normal);
    particle.velocity = (particle.velocity - into) * SLIDE - into * select(0.0, BOUNCE, glows);
    // Going back the way that it came, it cannot end up behind another wall in a corner.
    particle.position = mix(start, end, max(share - CLEARANCE / abs(dot(end - start, normal)), 0.0));
    return particle;
}
