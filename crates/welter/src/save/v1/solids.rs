//! The solids and their shapes.

use serde::{Deserialize, Serialize};

use super::basics::{Bounds, Id, Mat3, Pose, Table, Vec3};

#[derive(Serialize, Deserialize)]
pub(crate) struct Solids {
    shapes: Vec<Shape>,
    solids: Table<Solid>,
    changes: Vec<Bounds>,
}

#[derive(Serialize, Deserialize)]
struct Shape {
    convex: Vec<Part>,
    triangles: Vec<[Vec3; 3]>,
}

#[derive(Serialize, Deserialize)]
enum Part {
    Cuboid { frame: Frame, half: Vec3 },
    Cylinder { frame: Frame, radius: f32, half: f32 },
    Capsule { frame: Frame, radius: f32, half: f32 },
    Hull { planes: Vec<(Vec3, f32)>, bounds: Bounds },
}

#[derive(Serialize, Deserialize)]
struct Frame {
    inverse: Mat3,
    origin: Vec3,
}

#[derive(Serialize, Deserialize)]
struct Solid {
    shape: u64,
    pose: Pose,
    stops: u32,
    enabled: bool,
    owner: Option<Id>,
}
