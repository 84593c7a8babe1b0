//! The clock, the count of ids, the origin and the couplings.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) struct ClockSection {
    clock: Clock,
    ids_given: u64,
    origin: [f64; 3],
    couplings: Couplings,
}

#[derive(Serialize, Deserialize)]
struct Clock {
    tick: u64,
    rate: f32,
    epoch: (u64, f64),
}

#[derive(Serialize, Deserialize)]
struct Couplings {
    water_douses: bool,
    smoke_hides: bool,
    burning_range: f32,
    blood_dissolves: bool,
    water_washes: bool,
    wind_carries_scent: bool,
    wind_drives_sea: bool,
}
