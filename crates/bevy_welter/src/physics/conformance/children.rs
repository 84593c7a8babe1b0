//! Colliders on a body's descendants are parts of that body.

use bevy::prelude::*;
use welter::{Shape, Stops};

use super::adapter::Change;
use super::stage::{Cases, PONTOON, Stage, Verdict, require_near};
use crate::game::Solid;
use crate::physics::backend::BodyKind;

pub(super) const CASES: Cases = &[
    ("children/densities", each_has_its_own_density),
    ("children/added", added_one_counts),
    ("children/moved", moved_ones_count),
    ("children/despawned", |stage| lost_one_does_not_count(stage, None)),
    ("children/disabled", |stage| lost_one_does_not_count(stage, Some(Change::ColliderEnabled(false)))),
    ("children/sensor", |stage| lost_one_does_not_count(stage, Some(Change::Sensor(true)))),
    ("children/glass", each_is_a_solid_of_its_own),
];

/// One float of a raft. It holds 4 m³.
const FLOAT: Shape = Shape::cuboid(4.0, 1.0, 1.0);

/// Puts a raft of three floats on the water, with no collider of its own. It gives the raft and its floats.
fn launch_raft(stage: &mut Stage, densities: [f32; 3]) -> Verdict<(Entity, Vec<Entity>)> {
    stage.flood(0.0, Vec3::ZERO);
    let raft = stage.spawn_body(BodyKind::Dynamic, Transform::from_xyz(0.0, 0.25, 0.0))?;
    let floats = densities.into_iter().zip([-1.5, 0.0, 1.5]);
    let floats = floats.map(|(density, z)| stage.attach(raft, &FLOAT, density, Vec3::Z * z));
    Ok((raft, floats.collect::<Verdict<_>>()?))
}

fn each_has_its_own_density(stage: &mut Stage) -> Verdict {
    let (raft, _) = launch_raft(stage, [100.0, 1000.0, 100.0])?;
    stage.require_rests_at(raft, 0.5 - 0.4)
}

/// The body flies over no water, so only the change could slow it.
fn added_one_counts(stage: &mut Stage) -> Verdict {
    let body = stage.spawn(BodyKind::Dynamic, &PONTOON, 300.0, Vec3::ZERO)?;
    stage.run(0.05);
    stage.throw(body, Vec3::X * 5.0)?;
    stage.attach(body, &FLOAT, 600.0, Vec3::Y)?;
    stage.run(0.05);
    let state = stage.state(body);
    require_near("the volume in m³", stage.volume(body), 8.0, 0.01)?;
    require_near("the mass in kg", state.mass, 4.0 * 300.0 + 4.0 * 600.0, 5.0)?;
    require_near("the speed in m/s", state.linear_velocity.x, 5.0, 0.05)
}

fn moved_ones_count(stage: &mut Stage) -> Verdict {
    let (raft, floats) = launch_raft(stage, [250.0; 3])?;
    stage.require_rests_at(raft, 0.25)?;
    for (float, z) in floats.into_iter().zip([-1.5, 0.0, 1.5]) {
        stage.move_to(float, Vec3::new(0.0, -1.0, z));
    }
    stage.require_rests_at(raft, 1.25)
}

/// The raft's heavy middle float is changed, or with no change it is despawned.
fn lost_one_does_not_count(stage: &mut Stage, change: Option<Change>) -> Verdict {
    let (raft, floats) = launch_raft(stage, [100.0, 1000.0, 100.0])?;
    stage.run(0.1);
    match change {
        Some(change) => stage.change(floats[1], change)?,
        None => stage.entity(floats[1]).despawn(),
    }
    stage.require_blocks(0.0, Stops::SIGHT, false, "the lost float")?;
    require_near("the volume in m³", stage.volume(raft), 8.0, 0.01)?;
    // Engines differ on whether a collider that is turned off still weighs.
    let density = stage.state(raft).mass / 8.0;
    stage.require_rests_at(raft, 0.5 - density / 1000.0)
}

fn each_is_a_solid_of_its_own(stage: &mut Stage) -> Verdict {
    let house = stage.spawn(BodyKind::Static, &PONTOON, 300.0, Vec3::ZERO)?;
    let window = stage.attach(house, &PONTOON, 300.0, Vec3::X * 2.0)?;
    stage.attach(house, &PONTOON, 300.0, Vec3::X * 4.0)?;
    stage.entity(window).insert(Solid::default().with_stops(Stops::GLASS));
    stage.require_blocks(0.0, Stops::SIGHT, true, "the body's own collider")?;
    stage.require_blocks(2.0, Stops::SIGHT, false, "for sight, the window")?;
    stage.require_blocks(2.0, Stops::SMOKE, true, "for smoke, the window")?;
    stage.require_blocks(4.0, Stops::SIGHT, true, "the wall beside the window")
}
