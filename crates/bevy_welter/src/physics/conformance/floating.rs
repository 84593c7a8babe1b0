//! Bodies float as Archimedes says.

use bevy::prelude::*;
use welter::Shape;

use super::shapes::ring;
use super::stage::{Cases, PONTOON, Stage, Verdict, require, require_near};
use crate::physics::backend::BodyKind;

pub(super) const CASES: Cases = &[
    ("floating/light", |stage| floats_at_its_draught(stage, 100.0)),
    ("floating/heavy", |stage| floats_at_its_draught(stage, 800.0)),
    ("floating/stone", |stage| sinks(stage, &PONTOON)),
    ("floating/stone-ring", |stage| sinks(stage, &ring())),
    ("floating/wooden-ring", ring_floats_at_its_draught),
    ("floating/rising-water", follows_rising_water),
    ("floating/sail", floats_with_a_sail),
];

fn drop_in(stage: &mut Stage, shape: &Shape, density: f32) -> Verdict<Entity> {
    stage.flood(0.0, Vec3::ZERO);
    stage.spawn(BodyKind::Dynamic, shape, density, Vec3::Y * 0.6)
}

fn floats_at_its_draught(stage: &mut Stage, density: f32) -> Verdict {
    let body = drop_in(stage, &PONTOON, density)?;
    stage.require_rests_at(body, 0.5 - density / 1000.0)?;
    require_near("the submerged share", stage.submerged(body), density / 1000.0, 0.01)
}

fn sinks(stage: &mut Stage, shape: &Shape) -> Verdict {
    let body = drop_in(stage, shape, 1200.0)?;
    stage.run(6.0);
    let height = stage.position(body).y;
    require(height < -3.0, format!("at 1,200 kg/m³ it has sunk only to {height} m"))
}

/// The ring is 0.8 m high with upright walls, so it has the same draught whether an engine takes it as it is or as its hull.
fn ring_floats_at_its_draught(stage: &mut Stage) -> Verdict {
    let body = drop_in(stage, &ring(), 700.0)?;
    stage.require_rests_at(body, 0.8 * (0.5 - 0.7))
}

/// By the time that the water rises, an engine that lets bodies sleep has put this one to sleep.
fn follows_rising_water(stage: &mut Stage) -> Verdict {
    let body = stage.launch(0.0)?;
    stage.require_rests_at(body, 0.2)?;
    stage.flood(0.5, Vec3::ZERO);
    stage.require_rests_at(body, 0.7)
}

fn floats_with_a_sail(stage: &mut Stage) -> Verdict {
    let boat = drop_in(stage, &PONTOON, 300.0)?;
    let corners = [Vec3::ZERO, Vec3::Y * 4.0, Vec3::Z * 2.0, Vec3::new(0.0, 3.0, 1.5)];
    stage.attach(boat, &Shape::mesh(corners, [[0, 1, 2], [1, 3, 2]]), 300.0, Vec3::Y * 0.5)?;
    stage.require_rests_at(boat, 0.2)
}
