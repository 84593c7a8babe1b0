//! The numbers, poses, regions and tables that several systems store.

use serde::{Deserialize, Serialize};

pub(super) type Id = u64;
pub(super) type Vec2 = [f32; 2];
pub(super) type Vec3 = [f32; 3];
pub(super) type Mat3 = [f32; 9];

#[derive(Serialize, Deserialize)]
pub(super) struct Pose {
    position: Vec3,
    rotation: [f32; 4],
}

#[derive(Serialize, Deserialize)]
pub(super) struct Bounds {
    low: Vec3,
    high: Vec3,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Sphere {
    center: Vec3,
    radius: f32,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Region {
    Circle { center: Vec2, radius: f32 },
    Rectangle { center: Vec2, size: Vec2 },
    Polygon { corners: Vec<Vec2> },
}

#[derive(Serialize, Deserialize)]
pub(super) struct Table<T> {
    ids: Vec<Id>,
    rows: Vec<T>,
    capacity: u64,
    refused: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ActiveTable<T> {
    table: Table<T>,
    active: Vec<u64>,
    parked_moves: Vec<(Id, Option<Vec3>)>,
}
