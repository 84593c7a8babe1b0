//! The wind, its volumes and its blasts.

use serde::{Deserialize, Serialize};

use super::basics::{Table, Vec3};

#[derive(Serialize, Deserialize)]
pub(crate) struct Winds {
    wind: Wind,
    volumes: Table<WindVolume>,
    blasts: Vec<Blast>,
    air_offset: [f64; 3],
    air_distance: f64,
    step_seconds: f32,
}

#[derive(Serialize, Deserialize)]
struct Wind {
    velocity: Vec3,
    gustiness: f32,
    gust_size: f32,
    seed: u64,
}

#[derive(Serialize, Deserialize)]
struct WindVolume {
    position: Vec3,
    axis: Vec3,
    radius: f32,
    velocity: Vec3,
    outward: f32,
    shelter: f32,
}

#[derive(Serialize, Deserialize)]
struct Blast {
    volume: WindVolume,
    seconds_left: f32,
}
