//! Plays for an off-screen run: goes below, watches the hold fill, patches the hole and pumps her out.

use bevy::prelude::*;
use bevy_welter::prelude::*;

use super::ship::{Fitting, Orders, REACH, Voyage, pose_of};
use crate::physics::Bodies;

/// From each tick on the sailor makes for a place, as the ship's X and Z. He sets to work at the last number.
const ROUTE: [(u64, [f32; 2]); 4] =
    [(0, [1.9, 7.6]), (360, [0.0, 7.6]), (420, [0.0, 1.2]), (600, [0.0, -0.9])];
const WORKING: u64 = 3400;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(FixedUpdate, play.before(super::sailor::walk));
}

fn play(
    (state, voyage, bodies): (Res<WelterState>, Res<Voyage>, Res<Bodies>),
    placed: Query<&Transform>,
    mut orders: ResMut<Orders>,
) {
    let (tick, Ok(ship)) = (state.tick(), placed.get(bodies.0[0]).map(pose_of)) else { return };
    let here = ship.inverse().transform_point(voyage.sailor[0]);
    let hole = voyage.holes.iter().position(|&is_open| is_open).map(|n| Fitting::Hole(n).place());
    let (goal, works) = match hole {
        _ if tick < WORKING => {
            (ROUTE.iter().rfind(|leg| leg.0 <= tick).map_or(Vec2::ZERO, |leg| leg.1.into()), false)
        }
        Some(hole) => (hole.xz(), hole.distance(here) < REACH - 0.2),
        // He lines up with the door, goes through it, and starts the pump.
        None if here.z < -0.3 && here.x.abs() > 0.3 => (Vec2::new(0.0, -0.9), false),
        None if here.z < 0.7 => (Vec2::new(0.0, 1.0), false),
        None => (Vec2::new(-1.6, 1.2), here.x < -1.3 && !voyage.is_pumping),
    };
    let way = goal - here.xz();
    orders.walk = if way.length() > 0.15 {
        ship.basis() * Vec3::new(way.x, 0.0, way.y).normalize()
    } else {
        Vec3::ZERO
    };
    orders.work = works;
}
