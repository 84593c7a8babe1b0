//! Keeps `Transform`s and Jolt's poses together.
//!
//! A dynamic body's `Transform` holds its pose at the tick while the fixed schedules run, and an
//! interpolated one for the rest of the frame. Any other value was put there by the game.

use bevy::prelude::*;
use welter::Pose;
use welter_jolt::exchange;
use welter_jolt::oxijolt::{Activation, BodyError, BodyId, limits};

use super::backend::Held;
use super::components::{JoltBody, JoltLink, JoltMotion};
use super::world::JoltWorld;
use crate::game::{ErrorLog, Placement, Placements, WelterState};

pub(super) fn local_pose(transform: &Transform) -> Pose {
    Pose::new(transform.translation, transform.rotation)
}

/// Moves kinematic bodies toward their `Transform`, and teleports others whose `Transform`, or an ancestor's, was set.
pub(super) fn follow_transforms(
    state: Res<WelterState>,
    mut world: ResMut<JoltWorld>,
    mut bodies: Query<(Entity, &JoltBody, &Transform, &mut JoltLink, Option<&ChildOf>), Without<Held>>,
    (parents, kinds): (Query<&ChildOf>, Query<&JoltBody>),
    placements: Placements,
    mut errors: ErrorLog,
) {
    let seconds = state.clock().step_seconds();
    for (entity, body, transform, mut link, parent) in &mut bodies {
        let local = local_pose(transform);
        if body.motion == JoltMotion::Dynamic && local == link.written {
            let frame = placements.under(parent);
            // A kinematic deck that glides takes its cargo along by friction, so the cargo is not teleported.
            let is_on_deck = || {
                kinds
                    .iter_many(parents.iter_ancestors(entity))
                    .any(|kind| kind.motion == JoltMotion::Kinematic)
            };
            if frame == link.frame || (is_on_deck() && can_glide(&link.frame, &frame, seconds)) {
                continue;
            }
        }
        let pose = placements.of(entity).pose;
        let moves = body.motion != JoltMotion::Static || pose != link.pose;
        if !moves || errors.check(entity, pose.check()).is_none() {
            continue;
        }
        let moved = match body.motion {
            JoltMotion::Dynamic => teleport(&mut world, link.body, pose),
            JoltMotion::Kinematic => move_kinematic(&mut world, link.body, pose, seconds),
            JoltMotion::Static => move_static(&mut world, &link, pose),
        };
        match moved {
            Ok(()) => (link.pose, link.current, link.written) = (pose, local, local),
            Err(error) => errors.log(entity, "Jolt pose", &error),
        }
    }
}

/// Whether a kinematic body can get from one place to another in a tick, within Jolt's speed limit.
fn can_glide(from: &Placement, to: &Placement, seconds: f32) -> bool {
    to.pose.position.distance(from.pose.position) <= limits::MAX_LINEAR_VELOCITY * seconds
}

fn teleport(world: &mut JoltWorld, body: BodyId, pose: Pose) -> Result<(), BodyError> {
    let (position, rotation) = (exchange::position(pose.position), exchange::rotation(pose.rotation));
    world.body_mut(body)?.set_position_and_rotation(position, rotation, Activation::Activate)
}

fn move_kinematic(world: &mut JoltWorld, body: BodyId, pose: Pose, seconds: f32) -> Result<(), BodyError> {
    let mut jolt = world.body_mut(body)?;
    if jolt
        .move_kinematic(exchange::position(pose.position), exchange::rotation(pose.rotation), seconds)
        .is_ok()
    {
        return Ok(());
    }
    // The move would exceed Jolt's speed limit, so the body is teleported instead, and arrives at rest.
    jolt.set_linear_velocity(Vec3::ZERO.into())?;
    jolt.set_angular_velocity(Vec3::ZERO.into())?;
    teleport(world, body, pose)
}

fn move_static(world: &mut JoltWorld, link: &JoltLink, pose: Pose) -> Result<(), BodyError> {
    teleport(world, link.body, pose)?;
    // Jolt does not wake what slept on a static body, or what that body now overlaps, so all that is near either place is woken.
    let reach = Vec3::splat(1.05 * link.radius + 0.1);
    [link.pose.position, pose.position].into_iter().try_for_each(|center| {
        world.activate_bodies_in_box(exchange::position(center - reach), exchange::position(center + reach))
    })
}

/// Writes the dynamic bodies' poses to their `Transform`s. With `REWOUND` the world has been put back, so nothing is
/// interpolated, and a `Transform` that the game has set stays.
pub(super) fn write_poses<const REWOUND: bool>(
    world: Res<JoltWorld>,
    mut links: Query<(Entity, &JoltBody, &mut JoltLink, Option<&ChildOf>), Without<Held>>,
    mut transforms: ParamSet<(Placements, Query<&mut Transform>)>,
) {
    // A body inside a body has to be placed after its parent, so each pass places the bodies of one depth.
    let mut depth = 0;
    loop {
        let mut deeper = false;
        for (entity, body, mut link, parent) in &mut links {
            let (JoltMotion::Dynamic, Ok(jolt)) = (body.motion, world.body(link.body)) else { continue };
            let own_depth = transforms.p0().ancestry(entity).0;
            deeper |= own_depth > depth;
            let is_set =
                REWOUND && transforms.p1().get(entity).is_ok_and(|it| local_pose(it) != link.written);
            if own_depth == depth && !is_set {
                (link.pose, link.frame) = (exchange::pose(&jolt), transforms.p0().under(parent));
                if let Ok(mut transform) = transforms.p1().get_mut(entity) {
                    let local = link.frame.inside(link.pose, transform.scale).unwrap_or(link.current);
                    link.previous = if REWOUND { local } else { link.current };
                    (link.current, link.written) = (local, local);
                    let Pose { position: translation, rotation } = link.current;
                    transform.set_if_neq(Transform { translation, rotation, scale: transform.scale });
                }
            }
        }
        if !deeper {
            return;
        }
        depth += 1;
    }
}

/// Before the fixed schedules, puts back the poses of the last tick.
pub(super) fn restore_poses(bodies: Query<(&JoltBody, &mut Transform, &mut JoltLink), Without<Held>>) {
    show(bodies, |link| link.current);
}

/// After the fixed schedules, shows each body between its last two ticks.
#[expect(clippy::disallowed_methods, reason = "the interpolated pose is only seen")]
pub(super) fn interpolate_poses(
    time: Res<Time<Fixed>>,
    bodies: Query<(&JoltBody, &mut Transform, &mut JoltLink), Without<Held>>,
) {
    let share = time.overstep_fraction();
    show(bodies, |JoltLink { previous, current, .. }| {
        if previous == current {
            return *current;
        }
        Pose::new(
            previous.position.lerp(current.position, share),
            previous.rotation.slerp(current.rotation, share),
        )
    });
}

/// Writes a pose to each dynamic body's `Transform`. A position or rotation that the game has set
/// is left for the next tick to find, and does not hold the other back.
fn show(
    mut bodies: Query<(&JoltBody, &mut Transform, &mut JoltLink), Without<Held>>,
    pose: impl Fn(&JoltLink) -> Pose,
) {
    for (_, mut transform, mut link) in
        bodies.iter_mut().filter(|(body, ..)| body.motion == JoltMotion::Dynamic)
    {
        let (pose, mut shown) = (pose(&link), *transform);
        if shown.translation == link.written.position {
            (shown.translation, link.written.position) = (pose.position, pose.position);
        }
        if shown.rotation == link.written.rotation {
            (shown.rotation, link.written.rotation) = (pose.rotation, pose.rotation);
        }
        transform.set_if_neq(shown);
    }
}
