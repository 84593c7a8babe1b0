//! What a game switches in its engine means the same to Welter.

use bevy::prelude::*;
use welter::{Shape, Stops};

use super::adapter::Change;
use super::stage::{Cases, PONTOON, Stage, Verdict, require, require_near};
use crate::physics::backend::BodyKind;
use crate::physics::layers::LayerStops;

pub(super) const CASES: Cases = &[
    ("switches/sensor/solid", |stage| opens_and_shuts(stage, Change::Sensor(true), Change::Sensor(false))),
    ("switches/sensor/body", sensor_displaces_nothing),
    ("switches/disabled/solid", |stage| {
        opens_and_shuts(stage, Change::ColliderEnabled(false), Change::ColliderEnabled(true))
    }),
    ("switches/disabled/body", |stage| {
        stores_up_no_push(stage, Change::BodyEnabled(false), Change::BodyEnabled(true))
    }),
    ("switches/layers/none", |stage| opens_and_shuts(stage, Change::NoLayers, Change::Layer(0))),
    ("switches/layers/mapped", layer_stops_what_it_is_mapped_to),
    ("switches/locked/current", locked_axes_hold),
    ("switches/locked/spin", locked_spin_does_not_grow),
    ("switches/mass", floats_by_its_new_mass),
    ("switches/gravity-scale", gravity_changes_no_draught),
    ("switches/kind/static", |stage| stops_floating_as(stage, BodyKind::Static)),
    ("switches/kind/kinematic", |stage| stops_floating_as(stage, BodyKind::Kinematic)),
    ("switches/paused", |stage| stores_up_no_push(stage, Change::Paused(true), Change::Paused(false))),
];

fn spawn_door(stage: &mut Stage) -> Verdict<Entity> {
    let door = stage.spawn(BodyKind::Static, &PONTOON, 300.0, Vec3::ZERO)?;
    stage.require_blocks(0.0, Stops::SIGHT, true, "a plain collider").map(|()| door)
}

fn opens_and_shuts(stage: &mut Stage, open: Change, shut: Change) -> Verdict {
    let door = spawn_door(stage)?;
    for (change, should_block) in [(open, false), (shut, true)] {
        stage.change(door, change)?;
        stage.require_blocks(0.0, Stops::SIGHT, should_block, &format!("after {change:?} the collider"))?;
    }
    Ok(())
}

fn layer_stops_what_it_is_mapped_to(stage: &mut Stage) -> Verdict {
    let door = spawn_door(stage)?;
    stage.app.insert_resource(LayerStops::default().with(1 << 1, Stops::GLASS));
    stage.change(door, Change::Layer(1))?;
    stage.require_blocks(0.0, Stops::SIGHT, false, "for sight, the glass")?;
    stage.require_blocks(0.0, Stops::SMOKE, true, "for smoke, the glass")?;
    stage.change(door, Change::Layer(0))?;
    stage.require_blocks(0.0, Stops::SIGHT, true, "a collider on a layer that is not mapped")
}

fn sensor_displaces_nothing(stage: &mut Stage) -> Verdict {
    let body = stage.launch(0.0)?;
    stage.change(body, Change::Sensor(true))?;
    stage.run(0.05);
    require_near("a sensor's volume in m³", stage.volume(body), 0.0, 0.0)?;
    stage.change(body, Change::Sensor(false))?;
    stage.require_rests_at(body, 0.2)
}

/// The water rises while the body is stopped, so it would be pushed hard in every tick if Welter took it to be running.
fn stores_up_no_push(stage: &mut Stage, stop: Change, start: Change) -> Verdict {
    let body = stage.launch(0.0)?;
    stage.change(body, stop)?;
    stage.run(0.05);
    stage.flood(0.3, Vec3::ZERO);
    stage.run(2.0);
    stage.change(body, start)?;
    stage.run(0.05);
    // At twice its draught it gains 9.81 m/s each second.
    require_near("the speed in m/s just after it goes on", stage.state(body).linear_velocity.y, 0.3, 0.3)?;
    stage.require_rests_at(body, 0.5)
}

/// A post that would topple stands in a current that runs across one locked axis and along a free one.
fn locked_axes_hold(stage: &mut Stage) -> Verdict {
    let post = stage.spawn(BodyKind::Dynamic, &Shape::cuboid(0.3, 2.0, 0.3), 500.0, Vec3::ZERO)?;
    stage.run(0.05);
    stage.change(
        post,
        Change::LockedAxes { translation: BVec3::new(true, false, false), rotation: BVec3::TRUE },
    )?;
    stage.flood(0.0, Vec3::new(1.0, 0.0, 1.0));
    stage.require_rests_at(post, 0.0)?;
    let pose = stage.state(post).pose;
    require_near("the drift along the locked axis", pose.position.x, 0.0, 1.0e-4)?;
    require(pose.position.z > 5.0, format!("it has drifted only {} m along its free axis", pose.position.z))?;
    require(pose.basis().abs_diff_eq(Mat3::IDENTITY, 1.0e-4), format!("it has turned to {}", pose.rotation))
}

fn locked_spin_does_not_grow(stage: &mut Stage) -> Verdict {
    let body = stage.launch(0.0)?;
    stage.change(body, Change::LockedAxes { translation: BVec3::FALSE, rotation: BVec3::TRUE })?;
    stage.run(0.05);
    stage.change(body, Change::Velocity { linear: Vec3::ZERO, angular: Vec3::Y * 2.0 })?;
    stage.run(5.0);
    let spin = stage.state(body).angular_velocity.length();
    require(spin <= 2.001, format!("a spin of 2 rad/s has grown to {spin}"))
}

fn floats_by_its_new_mass(stage: &mut Stage) -> Verdict {
    let body = stage.launch(0.0)?;
    stage.require_rests_at(body, 0.2)?;
    stage.change(body, Change::Mass(2400.0))?;
    stage.require_rests_at(body, 0.5 - 0.6)
}

fn gravity_changes_no_draught(stage: &mut Stage) -> Verdict {
    let body = stage.launch(0.0)?;
    stage.change(body, Change::GravityScale(2.0))?;
    // The rise wakes the body, which may have fallen asleep.
    stage.flood(0.2, Vec3::ZERO);
    stage.require_rests_at(body, 0.4)
}

fn stops_floating_as(stage: &mut Stage, kind: BodyKind) -> Verdict {
    let body = stage.launch(0.0)?;
    stage.throw(body, Vec3::ZERO)?;
    stage.change(body, Change::Kind(kind))?;
    stage.require_blocks(0.0, Stops::WAVES, kind == BodyKind::Static, "for waves, the body")?;
    require_near("the volume in m³", stage.volume(body), 0.0, 0.0)?;
    stage.flood(0.5, Vec3::ZERO);
    stage.require_rests_at(body, 0.2)?;
    stage.change(body, Change::Kind(BodyKind::Dynamic))?;
    stage.require_rests_at(body, 0.7)?;
    stage.require_blocks(0.0, Stops::WAVES, false, "for waves, the body that is dynamic again")
}
