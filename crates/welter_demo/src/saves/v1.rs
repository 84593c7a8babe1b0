//! The demo's own bytes in a save, as release 0.1.0 wrote them. **Nothing in this file may change.**
//!
//! They are positional postcard, so the order and the types of the fields are the format. The names are those of the
//! live types, so that writing these out with `welter::to_record` migrates them.
//!
//! The file imports no live type. The tests compile it by itself, which holds it to that.

use serde::{Deserialize, Serialize};

type Id = u64;
type Vec2 = [f32; 2];
type Vec3 = [f32; 3];

#[derive(Serialize, Deserialize)]
pub(crate) struct Extra {
    scene: String,
    bodies: Vec<(String, Option<Motion>)>,
    ids: Vec<(u32, Id)>,
    coast: Option<Coast>,
    wildfire: Option<Vec<Id>>,
    dungeon: Option<Dungeon>,
    harbour: Option<Harbour>,
}

#[derive(Serialize, Deserialize)]
struct Motion {
    pose: Pose,
    velocities: [Vec3; 2],
}

#[derive(Serialize, Deserialize)]
struct Pose {
    position: Vec3,
    rotation: [f32; 4],
}

#[derive(Serialize, Deserialize)]
struct Coast {
    helm: Helm,
    boat: Boat,
    crates_sent: u64,
    swimmer: (Pose, Option<Id>),
}

#[derive(Serialize, Deserialize)]
struct Helm {
    throttle: f32,
    rudder: f32,
    drop_crate: bool,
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
struct Dungeon {
    stage: u64,
    leaving: Option<(u64, u32)>,
    is_gate_shut: bool,
    actors: Vec<Actor>,
}

#[derive(Serialize, Deserialize)]
struct Actor {
    slot: u32,
    pose: Pose,
    health: i32,
    player: Option<Player>,
    enemy: Option<Enemy>,
    hound: Option<Hound>,
    wounds: Vec<(Id, Wound)>,
}

#[derive(Serialize, Deserialize)]
struct Player {
    cooldown: u32,
}

#[derive(Serialize, Deserialize)]
struct Enemy {
    mind: Mind,
    gave_up: Option<GiveUp>,
    posts: [Vec2; 2],
    last_saw: Vec2,
    crumbs: Vec<Vec2>,
}

#[derive(Serialize, Deserialize)]
enum Mind {
    Patrol,
    Pursue,
    Telegraph(u32),
    Recover(u32),
    Search(u32),
    Watch(u32),
    Return,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum GiveUp {
    LostSight,
    TooFarFromPost,
}

#[derive(Serialize, Deserialize)]
struct Hound {
    is_tracking: bool,
    cooldown: u32,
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
struct Harbour {
    progress: Progress,
    cue: (u64, u32),
    boat: Boat,
    cast: Vec<Actor>,
    missiles: Vec<(Missile, Option<Id>)>,
}

#[derive(Serialize, Deserialize)]
struct Progress {
    outcome: Option<Outcome>,
    is_aboard: bool,
    smoke_pots: u32,
    torches: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Won,
    Lost,
}

#[derive(Serialize, Deserialize)]
struct Missile {
    kind: MissileKind,
    way: [Vec3; 2],
    age: u32,
}

#[derive(Serialize, Deserialize)]
enum MissileKind {
    SmokePot,
    Torch,
}
