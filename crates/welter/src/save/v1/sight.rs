//! The actors, what they know, and the teams' grids.

use serde::{Deserialize, Serialize};

use super::basics::{ActiveTable, Id, Pose, Vec2, Vec3};

#[derive(Serialize, Deserialize)]
pub(crate) struct Perception {
    actors: ActiveTable<ActorState>,
    alliances: [u32; 32],
    padding: f32,
    sightings: Vec<(Id, Id)>,
    reveals: Vec<Reveal>,
    grids: Vec<(u8, Grid)>,
    events: Vec<SightEvent>,
}

#[derive(Serialize, Deserialize)]
struct ActorState {
    actor: Actor,
    lock: Option<Id>,
    is_parked: bool,
    seen_by: u32,
    known_to: u32,
    last_position: Vec3,
    lost_at: Vec<Vec3>,
}

#[derive(Serialize, Deserialize)]
struct Actor {
    pose: Pose,
    team: Option<u8>,
    sight: Option<Sight>,
    height: f32,
}

#[derive(Serialize, Deserialize)]
struct Sight {
    range: f32,
    lose_range: Option<f32>,
    cone: Option<f32>,
    eye_height: f32,
}

#[derive(Serialize, Deserialize)]
struct Reveal {
    target: Id,
    team: u8,
    until: f64,
}

#[derive(Serialize, Deserialize)]
struct Grid {
    settings: GridSettings,
    explored: Vec<u64>,
    viewsheds: Vec<(Id, Viewshed)>,
}

#[derive(Serialize, Deserialize)]
struct GridSettings {
    corner: Vec3,
    height: f32,
    cell_size: f32,
    cells: [u32; 2],
}

#[derive(Serialize, Deserialize)]
struct Viewshed {
    from: Option<Viewpoint>,
    is_stale: bool,
    seen: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
struct Viewpoint {
    cell: [i32; 2],
    eye: f32,
    radius: f32,
    walled_in: bool,
    cone: Option<(Vec2, f32)>,
    smoke_epoch: Option<u64>,
}

#[derive(Serialize, Deserialize)]
struct SightEvent {
    change: SightChange,
    team: u8,
    target: Id,
    tick: u64,
    position: Vec3,
}

#[derive(Serialize, Deserialize)]
enum SightChange {
    Gained,
    Lost,
}
