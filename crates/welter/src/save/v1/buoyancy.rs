//! The floating bodies and the sensors.

use serde::{Deserialize, Serialize};

use super::basics::{ActiveTable, Id, Mat3, Pose, Vec2, Vec3};

#[derive(Serialize, Deserialize)]
pub(crate) struct Buoyancy {
    shapes: Vec<Vec<Piece>>,
    floaters: ActiveTable<Floater>,
    due: Vec<Id>,
    pushes: Vec<Push>,
    events: Vec<WaterEvent>,
}

#[derive(Serialize, Deserialize)]
struct Piece {
    form: Form,
    basis: Mat3,
    origin: Vec3,
    thinness: Mat3,
}

#[derive(Serialize, Deserialize)]
enum Form {
    Cube,
    Revolution(Revolution),
    Hull(Polytope),
}

#[derive(Serialize, Deserialize)]
struct Revolution {
    half: f32,
    waist: f32,
    taper: f32,
    low: f32,
    high: f32,
}

#[derive(Serialize, Deserialize)]
struct Polytope {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

#[derive(Serialize, Deserialize)]
struct Floater {
    shape: u64,
    drag: WaterDrag,
    boat: Option<Boat>,
    motion: Option<BodyMotion>,
    reported: bool,
    contact: Contact,
    parked_pose: Option<ParkedPose>,
    external_load: ExternalLoad,
}

#[derive(Serialize, Deserialize)]
struct WaterDrag {
    linear: f32,
    angular: f32,
    quadratic: f32,
    bobbing: f32,
}

#[derive(Serialize, Deserialize)]
struct Boat {
    throttle: f32,
    rudder: f32,
    propeller: Vec3,
    acceleration: f32,
    turning_radius: f32,
    keel: f32,
}

#[derive(Serialize, Deserialize)]
struct BodyMotion {
    pose: Pose,
    linear_velocity: Vec3,
    angular_velocity: Vec3,
    mass: Option<MassProperties>,
}

#[derive(Serialize, Deserialize)]
struct MassProperties {
    mass: f32,
    center: Vec3,
    inverse_inertia: Mat3,
    gravity: Vec3,
}

#[derive(Serialize, Deserialize)]
struct Contact {
    wet: Option<(InWater, WaterEvent)>,
    seen: Option<(Vec3, u64)>,
}

#[derive(Serialize, Deserialize)]
struct InWater {
    water: Id,
    submerged: f32,
    depth: f32,
    flow: Vec3,
    velocity: Vec3,
    surface: Vec3,
}

#[derive(Serialize, Deserialize)]
struct WaterEvent {
    change: WaterChange,
    body: Id,
    water: Id,
    tick: u64,
    position: Vec3,
    velocity: Vec3,
    speed: f32,
}

#[derive(Serialize, Deserialize)]
enum WaterChange {
    Entered,
    Exited,
}

#[derive(Serialize, Deserialize)]
struct ParkedPose {
    water: Id,
    center: Vec3,
    arms: [Vec2; 2],
    plane: WaterPlane,
}

#[derive(Serialize, Deserialize)]
struct WaterPlane {
    height: f32,
    slope: Vec2,
    velocity: Vec3,
    spin: Vec3,
}

#[derive(Serialize, Deserialize)]
struct ExternalLoad {
    unloaded: Option<(u64, [Vec3; 2])>,
    seen: [[Vec3; 2]; 2],
}

#[derive(Serialize, Deserialize)]
struct Push {
    body: Id,
    linear_velocity: Vec3,
    angular_velocity: Vec3,
    linear_acceleration: Vec3,
    angular_acceleration: Vec3,
    keep_awake: bool,
}
