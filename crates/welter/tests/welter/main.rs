//! The core, through its public API.

mod aboard;
mod allocation;
#[path = "../armies/mod.rs"]
mod armies;
mod awareness;
mod bad_input;
mod blood;
mod bounded;
mod closed_meshes;
#[path = "../counting/mod.rs"]
mod counting;
mod couplings;
mod cover;
mod creep;
mod crossings;
mod crowds;
mod determinism;
mod elements;
mod engine;
mod explosions;
mod exposure;
mod far;
mod fire;
mod floating;
mod flooding;
mod fog;
mod fog_agreement;
mod fold;
#[path = "../forgery/mod.rs"]
mod forgery;
mod governor;
mod grid;
mod grid_agreement;
mod ground_fire;
mod hearing;
mod hulls;
mod indoor_fire;
mod indoor_smoke;
mod lamps;
#[path = "../last_stand/mod.rs"]
mod last_stand;
mod level;
mod light;
mod moving_solids;
mod old_saves;
mod painted_ground;
mod perception;
mod pinned;
mod rain;
mod records;
mod replication;
mod rollback;
mod rooms;
mod rough;
mod salvage;
mod save_growth;
mod saves;
mod sea_battle;
mod seas;
mod shelter;
mod shipyard;
mod shore;
mod smoke;
mod solids;
mod spills;
mod stormy_day;
mod strategy;
mod terrain;
mod terrain_edits;
mod text;
mod threads;
mod underwater;
mod volumes;
mod wakes;
mod waves;
mod wetness;
mod wind;
mod zone;

use welter::{Checksum, glam::Vec3};

/// A number in -1..1 that depends on its arguments alone.
fn draw(trial: usize, what: u32) -> f32 {
    let mut sum = Checksum::default();
    sum.add((trial, what));
    (sum.to_bits() >> 40) as f32 / (1 << 23) as f32 - 1.0
}

fn draw_vector(trial: usize, what: u32) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| draw(trial, 1000 + 3 * what + axis)))
}
