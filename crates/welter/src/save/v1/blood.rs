//! The wounds, and their blood in the air, on the solids and in the water.

use serde::{Deserialize, Serialize};

use super::basics::{ActiveTable, Bounds, Id, Pose, Vec3};

#[derive(Serialize, Deserialize)]
pub(crate) struct Blood {
    settings: BloodSettings,
    wounds: ActiveTable<WoundState>,
    droplets: Vec<Droplet>,
    rivulets: Vec<Rivulet>,
    pours: Vec<Pour>,
    marks: Marks,
    plumes: Vec<BloodPlume>,
    stains: Vec<Stain>,
    max_droplets: u64,
    hits: u64,
    refused: u64,
}

#[derive(Serialize, Deserialize)]
struct BloodSettings {
    droplets_per_area: f32,
    max_pulse_droplets: u32,
    cone: f32,
    diameters: [f32; 2],
    stain_radii: [f32; 2],
    range: f32,
    heart_rate: f32,
    bleeding_seconds: [f32; 2],
    drip_spacing: f32,
    ground: Option<f32>,
    run_radius: f32,
    pools: PoolRules,
    drying_seconds: f32,
    lasting_seconds: f32,
    fading_seconds: f32,
    scent_reach: f32,
}

#[derive(Serialize, Deserialize)]
struct PoolRules {
    merge_radius: f32,
    max_pools: u64,
    full_reach: f32,
    spread: f32,
    spread_rate: f32,
}

#[derive(Serialize, Deserialize)]
struct WoundState {
    wound: Wound,
    last_point: Vec3,
    age: f64,
    pulses: u32,
    drips: u32,
    moved: f32,
}

#[derive(Serialize, Deserialize)]
struct Wound {
    kind: WoundKind,
    point: Vec3,
    direction: Vec3,
    area: f32,
    severity: f32,
    body: Option<Id>,
}

#[derive(Serialize, Deserialize)]
enum WoundKind {
    Cut,
    Shot,
    Severance,
}

#[derive(Serialize, Deserialize)]
struct Droplet {
    start: Vec3,
    velocity: Vec3,
    diameter: f32,
    launched: f64,
    seed: u32,
    drag: f32,
    position: Vec3,
    body: Option<Id>,
    age_at_launch: f32,
    is_spray: bool,
}

#[derive(Serialize, Deserialize)]
struct Rivulet {
    position: Vec3,
    solid: Id,
    point: Vec3,
    normal: Vec3,
    wetted: f32,
    seed: u32,
    streak: Option<u64>,
    times: [f64; 2],
    is_spray: bool,
}

#[derive(Serialize, Deserialize)]
struct Pour {
    point: Vec3,
    radius: f32,
    age: f32,
}

#[derive(Serialize, Deserialize)]
struct Marks {
    list: Vec<Mark>,
    plots: Vec<Plot>,
    spreading: Vec<u32>,
    capacity: u64,
    made: u64,
    dropped: u64,
    followed: u64,
    digest: u64,
}

#[derive(Serialize, Deserialize)]
struct Mark {
    pool: Pool,
    normal: Vec3,
    along: Vec3,
    extent: f32,
    first: [f32; 2],
    streak: Option<f32>,
    wet_since: f64,
    shed: f64,
    number: u64,
    plot: u32,
    is_spreading: bool,
}

#[derive(Serialize, Deserialize)]
struct Pool {
    center: Vec3,
    wetted: f32,
    radius: f32,
    age: u32,
    seed: u32,
}

#[derive(Serialize, Deserialize)]
struct Plot {
    solid: Option<Id>,
    pose: Pose,
    is_worn: bool,
    cell: [i64; 3],
    bounds: Bounds,
}

#[derive(Serialize, Deserialize)]
struct BloodPlume {
    water: Id,
    position: Vec3,
    velocity: Vec3,
    age: f32,
    seed: u32,
    wetted: f32,
    shed: f64,
}

#[derive(Serialize, Deserialize)]
struct Stain {
    position: Vec3,
    normal: Vec3,
    radius: f32,
    seed: u32,
    along: Vec3,
    aspect: f32,
    solid: Option<Id>,
}
