//! The player, who walks the moving deck and swims. He has no body in the physics engine: he feels his way with rays.

use bevy::prelude::*;
use bevy_welter::prelude::*;
use welter::{Pose, SolidFilter};

use super::plan::DECK;
use super::ship::{Orders, Voyage, pose_of};
use crate::physics::Bodies;

/// His middle is this many metres over his feet, and he is twice the second number wide.
pub(super) const HALF_HEIGHT: f32 = 0.9;
const RADIUS: f32 = 0.33;
/// Where his middle starts, in the ship's frame.
pub(super) const START: Vec3 = Vec3::new(1.9, DECK + HALF_HEIGHT, 7.6);
/// His speeds on foot, in the water and at the start of a jump, in m/s.
const WALK: f32 = 2.6;
const SWIM: f32 = 1.6;
const JUMP: f32 = 4.6;
/// He steps up or down by this many metres.
const STEP: f32 = 0.45;
/// He swims once this share of him is under, and floats with the second share under.
const SWIMMING: [f32; 2] = [0.7, 0.78];
/// He can climb aboard from this many metres off the ship's middle.
const BOARDING: f32 = 15.0;

/// The player.
#[derive(Component, Debug)]
pub struct Sailor;

pub(super) fn walk(
    (welter, time): (Welter, Res<Time>),
    (mut orders, mut voyage): (ResMut<Orders>, ResMut<Voyage>),
    sailor: Single<(&mut Transform, Option<&InWater>), With<Sailor>>,
    (bodies, placed): (Res<Bodies>, Query<&Transform, Without<Sailor>>),
) {
    let ((mut transform, wet), [mut middle, mut velocity]) = (sailor.into_inner(), voyage.sailor);
    let (solids, seconds, jumps) =
        (welter.environment().solids(), time.delta_secs(), std::mem::take(&mut orders.jump));
    let cast = |from: Vec3, way: Vec3| {
        solids.first_entry(from, from + way, &SolidFilter::new(Stops::ALL)).ok().flatten()
    };
    let floor = cast(middle + Vec3::Y * (STEP - HALF_HEIGHT), Vec3::NEG_Y * 2.0 * STEP)
        .filter(|it| it.normal.y > 0.6);
    let (deck, way) = (welter.deck_velocity(middle), orders.walk.clamp_length_max(1.0));
    let rest = floor.map(|it| it.point.y + HALF_HEIGHT);

    if let Some(wet) = wet.filter(|wet| wet.submerged > SWIMMING[0]) {
        let floating = 6.0 * (wet.submerged - SWIMMING[1]);
        let wanted = wet.flow + SWIM * way + Vec3::Y * if way.y < -0.3 { 0.0 } else { floating };
        velocity += (wanted - velocity) * (4.0 * seconds);
        middle.y = middle.y.max(rest.unwrap_or(f32::MIN));
        let ship = placed.get(bodies.0[0]).map(pose_of).ok();
        if let Some(ship) = ship.filter(|ship| jumps && ship.position.distance(middle) < BOARDING) {
            middle = ship.transform_point(START);
        }
    } else if let Some(rest) =
        rest.filter(|&rest| velocity.y < deck.y + 0.5 && (middle.y < rest || velocity.y > deck.y - 0.5))
    {
        let pace = WALK * (1.0 - 0.7 * wet.map_or(0.0, |wet| wet.submerged));
        middle.y = rest;
        velocity = deck + pace * way.with_y(0.0).normalize_or_zero() + Vec3::Y * JUMP * f32::from(jumps);
    } else {
        velocity.y -= 9.81 * seconds;
    }
    middle += velocity * seconds;

    // Walls and beams push him back.
    let around = (0..8).map(|n| {
        Pose::IDENTITY
            .turned(Vec3::Y * std::f32::consts::FRAC_PI_4 * n as f32)
            .transform_point(Vec3::X * RADIUS)
    });
    let feelers = around
        .flat_map(|way| [(STEP + 0.1 - HALF_HEIGHT, way), (0.6, way)])
        .chain([(0.0, Vec3::Y * HALF_HEIGHT)]);
    for (height, way) in feelers {
        if let Some(wall) = cast(middle + Vec3::Y * height, way).filter(|it| it.normal.y < 0.6) {
            middle +=
                wall.normal * (wall.point - (middle + Vec3::Y * height + way)).dot(wall.normal).max(0.0);
        }
    }
    (voyage.sailor, transform.translation) = ([middle, velocity], middle);
}
