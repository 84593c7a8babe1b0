//! The fires, the flammable things and the ground fuel.

use serde::{Deserialize, Serialize};

use super::basics::{ActiveTable, Bounds, Id, Pose, Region, Sphere, Table, Vec2, Vec3};

#[derive(Serialize, Deserialize)]
pub(crate) struct Fires {
    combustibles: Table<Combustible>,
    burning: Vec<Id>,
    patches: ActiveTable<Patch>,
    max_cells: u64,
    refused_cells: u64,
    soaked: Vec<SoakedGround>,
    pending_ignitions: Vec<Sphere>,
    events: Vec<FireEvent>,
    pending_orders: Vec<FireOrder>,
    order_events: Vec<FireEvent>,
    moved: Vec<Id>,
}

#[derive(Serialize, Deserialize)]
struct Combustible {
    desc: CombustibleDesc,
    lit: Option<FlameState>,
    burnt: f64,
    warmth: f32,
    wetness: f32,
    updated_at: f64,
}

#[derive(Serialize, Deserialize)]
struct CombustibleDesc {
    settings: Flammable,
    pose: Pose,
    bounds: Bounds,
    is_source: bool,
}

#[derive(Serialize, Deserialize)]
struct Flammable {
    ignition: f32,
    warm_seconds: f32,
    fuel: f32,
    wetness: f32,
    drying_seconds: f32,
    flame: Flame,
    is_waterproof: bool,
}

#[derive(Serialize, Deserialize)]
struct Flame {
    heat: f32,
    height: f32,
    reach: f32,
    smoke: f32,
}

#[derive(Serialize, Deserialize)]
struct FlameState {
    grown: f32,
    lean: Vec3,
    travelled: f32,
}

#[derive(Serialize, Deserialize)]
struct Patch {
    fuel: GroundFuel,
    position: Vec3,
    heading: Vec2,
    scorched: Vec<Option<f32>>,
    front: Vec<BurningCell>,
    is_alight: bool,
    is_ignition_pending: bool,
}

#[derive(Serialize, Deserialize)]
struct GroundFuel {
    outline: Region,
    bare: Vec<Region>,
    cell_size: f32,
    speed: f32,
    burn_seconds: f32,
    ignition: f32,
    wetness: f32,
    allowance: f32,
    floats: bool,
    flame: Flame,
}

#[derive(Serialize, Deserialize)]
struct BurningCell {
    cell: u32,
    seconds: f64,
    lean: Vec3,
    travelled: f32,
    arrivals: [f32; 8],
}

#[derive(Serialize, Deserialize)]
struct SoakedGround {
    center: Vec3,
    radius: f32,
    dry_at: f64,
}

#[derive(Serialize, Deserialize)]
struct FireEvent {
    id: Id,
    change: FireChange,
    tick: u64,
    position: Vec3,
}

#[derive(Serialize, Deserialize)]
enum FireChange {
    Ignited,
    Extinguished,
    BurntOut,
}

#[derive(Serialize, Deserialize)]
enum FireOrder {
    Ignite(Id),
    Douse(Id),
    IgniteAt(Vec3, f32),
    DouseAt(Vec3, f32),
}
