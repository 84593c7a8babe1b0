//! The active zone's anchors, and what it has parked.

use serde::{Deserialize, Serialize};

use super::basics::{Id, Sphere, Table, Vec3};

#[derive(Serialize, Deserialize)]
pub(crate) struct Zone {
    anchors: Table<Anchor>,
    spheres: Table<Sphere>,
    placed: Vec<PlacedSphere>,
    released: Vec<Id>,
    newly_parked: Vec<Id>,
    resumed: Vec<Id>,
    is_dirty: bool,
    are_lists_final: bool,
}

#[derive(Serialize, Deserialize)]
struct Anchor {
    volume: ZoneVolume,
    center: Vec3,
}

#[derive(Serialize, Deserialize)]
struct ZoneVolume {
    radius: f32,
    size: Vec3,
}

#[derive(Serialize, Deserialize)]
struct PlacedSphere {
    id: Id,
    center: Vec3,
    radius: f32,
}
