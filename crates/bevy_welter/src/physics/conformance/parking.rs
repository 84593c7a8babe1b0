//! Bodies stop outside the zone, and go on inside it.

use bevy::prelude::*;
use welter::Stops;

use super::adapter::Change;
use super::stage::{Cases, PONTOON, Stage, Verdict, require, require_near};
use crate::game::{Parked, ZoneAnchor};
use crate::physics::backend::BodyKind;

pub(super) const CASES: Cases = &[
    ("parking/alone", stops_and_goes_on),
    ("parking/joined", joined_bodies_park_as_one),
    ("parking/joined-meanwhile", joint_between_parked_bodies_holds),
    ("parking/made-static", body_made_static_stays_so),
    ("parking/reshaped", new_collider_counts_while_parked),
];

/// The zone is a ball of this radius, in metres.
const ZONE_RADIUS: f32 = 10.0;
/// The length of the rod between two bodies, in metres. One end can be in the zone while the other is well outside.
const ROD_LENGTH: f32 = 30.0;
const FAR: Vec3 = Vec3::new(0.0, 0.0, 500.0);

fn spawn_anchor(stage: &mut Stage, place: Vec3) -> Entity {
    stage.app.world_mut().spawn((ZoneAnchor::sphere(ZONE_RADIUS), Transform::from_translation(place))).id()
}

/// Runs long enough for the zone to look at every body, and checks which are parked.
fn require_parked(stage: &mut Stage, bodies: &[Entity], should_be: bool) -> Verdict {
    stage.run(1.0);
    let parked: Vec<_> = bodies.iter().map(|&body| stage.has::<Parked>(body)).collect();
    require(!parked.contains(&!should_be), format!("which bodies are parked is {parked:?}"))
}

fn stops_and_goes_on(stage: &mut Stage) -> Verdict {
    let anchor = spawn_anchor(stage, Vec3::ZERO);
    stage.flood(0.0, Vec3::X * 0.5);
    let body = stage.spawn(BodyKind::Dynamic, &PONTOON, 300.0, Vec3::Y * 0.2)?;
    require_parked(stage, &[body], false)?;
    stage.move_to(anchor, FAR);
    require_parked(stage, &[body], true)?;
    let held = stage.position(body);
    stage.run(1.0);
    require_near("how far it has moved while parked", stage.position(body).distance(held), 0.0, 1.0e-4)?;
    stage.move_to(anchor, Vec3::ZERO);
    stage.require_rests_at(body, 0.2)?;
    require(stage.position(body).x > held.x + 2.0, "it does not drift on once it is resumed")
}

fn launch_parked(stage: &mut Stage) -> Verdict<[Entity; 2]> {
    let (body, anchor) = (stage.launch(0.0)?, spawn_anchor(stage, FAR));
    require_parked(stage, &[body], true).map(|()| [body, anchor])
}

fn body_made_static_stays_so(stage: &mut Stage) -> Verdict {
    let [body, anchor] = launch_parked(stage)?;
    stage.change(body, Change::Kind(BodyKind::Static))?;
    stage.move_to(anchor, Vec3::ZERO);
    stage.run(1.0);
    stage.flood(0.5, Vec3::ZERO);
    stage.require_rests_at(body, 0.2)?;
    stage.require_blocks(0.0, Stops::WAVES, true, "for waves, the static body")
}

fn new_collider_counts_while_parked(stage: &mut Stage) -> Verdict {
    let [body, anchor] = launch_parked(stage)?;
    stage.attach(body, &PONTOON, 300.0, Vec3::X * 2.0)?;
    stage.require_blocks(2.0, Stops::SIGHT, true, "a collider that was added to a parked body")?;
    stage.flood(0.5, Vec3::ZERO);
    require_parked(stage, &[body], true)?;
    require_near("the parked body's height", stage.position(body).y, 0.2, 0.01)?;
    stage.move_to(anchor, Vec3::ZERO);
    stage.require_rests_at(body, 0.7)?;
    require_near("the volume in m³", stage.volume(body), 8.0, 0.01)
}

fn launch_pair(stage: &mut Stage) -> Verdict<[Entity; 2]> {
    Ok([stage.launch(0.0)?, stage.launch(ROD_LENGTH)?])
}

fn join(stage: &mut Stage, [near, far]: [Entity; 2]) -> Verdict {
    stage.change(near, Change::Joint { other: far, length: ROD_LENGTH })
}

/// Pulls one body away from the other, which has to follow it.
fn require_joint_holds(stage: &mut Stage, [near, far]: [Entity; 2]) -> Verdict {
    let start = stage.position(far);
    stage.throw(near, Vec3::NEG_X * 4.0)?;
    stage.run(2.0);
    let (near, far) = (stage.position(near), stage.position(far));
    require_near("the rod's length", near.distance(far), ROD_LENGTH, 0.05)?;
    require(far.x < start.x - 1.0, format!("the far body has been towed from {start} only to {far}"))?;
    require_near("the far body's height", far.y, 0.2, 0.05)
}

fn joined_bodies_park_as_one(stage: &mut Stage) -> Verdict {
    let pair = launch_pair(stage)?;
    join(stage, pair)?;
    let anchor = spawn_anchor(stage, Vec3::ZERO);
    for (place, should_be_parked) in [(Vec3::ZERO, false), (FAR, true), (Vec3::ZERO, false)] {
        stage.move_to(anchor, place);
        require_parked(stage, &pair, should_be_parked)?;
    }
    require_joint_holds(stage, pair)
}

fn joint_between_parked_bodies_holds(stage: &mut Stage) -> Verdict {
    let pair = launch_pair(stage)?;
    let anchor = spawn_anchor(stage, FAR);
    require_parked(stage, &pair, true)?;
    join(stage, pair)?;
    require_parked(stage, &pair, true)?;
    stage.move_to(anchor, Vec3::ZERO);
    require_parked(stage, &pair, false)?;
    require_joint_holds(stage, pair)
}
