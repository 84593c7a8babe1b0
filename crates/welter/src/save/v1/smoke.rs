//! The smoke and its sources.

use serde::{Deserialize, Serialize};

use super::basics::{ActiveTable, Id, Vec3};

#[derive(Serialize, Deserialize)]
pub(crate) struct Smokes {
    sources: ActiveTable<Source>,
    puffs: Vec<Puff>,
    parked: Vec<Puff>,
    holes: Vec<Hole>,
    capacity: u64,
    made: u64,
    lost: u64,
}

#[derive(Serialize, Deserialize)]
struct Source {
    smoke: Smoke,
    position: Vec3,
    seconds: f64,
    made: f64,
}

#[derive(Serialize, Deserialize)]
struct Smoke {
    burst: u32,
    rate: f32,
    seconds: f32,
    amount: f32,
    life: f32,
    radius: [f32; 2],
    scatter: f32,
    rise: f32,
    drift: f32,
}

#[derive(Serialize, Deserialize)]
struct Puff {
    position: Vec3,
    radius: f32,
    density: f32,
    holes: u8,
    kind: PuffKind,
    velocity: Vec3,
    age: f32,
    life: f32,
    rise: f32,
    number: u64,
    source: Id,
    seed: u32,
    legs: u32,
    start: Vec3,
    amount: f32,
    radii: [f32; 2],
    drift: f32,
}

#[derive(Serialize, Deserialize)]
enum PuffKind {
    Smoke,
    Soot,
    Steam,
}

#[derive(Serialize, Deserialize)]
struct Hole {
    position: Vec3,
    max_radius: f32,
    age: f32,
    seconds: f32,
}
