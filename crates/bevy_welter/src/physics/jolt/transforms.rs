//! Keeps `Transform`s and Jolt's poses together.
//!
//! A dynamic body's `Transform` holds its pose at the tick while the fixed schedules run, and an
//! interpolated one for the rest of the frame. Any other value was put there by the game.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::Pose;
use welter_jolt::exchange;
use welter_jolt::oxijolt::{Activation, BodyError, BodyId, PhysicsWorld, limits};

use super::changes::{Changes, Family};
use super::components::{Held, JoltBody, JoltLink, JoltMotion};
use super::world::{JoltWorld, Outskirt};
use crate::game::{EntityMap, ErrorLog, Placement, Placements, WelterId, WelterState};

/// The bodies whose poses the last tick has written. All others are at rest, and need no interpolation.
#[derive(Resource, Default)]
pub(super) struct Written(Vec<Entity>);

pub(super) fn local_pose(transform: &Transform) -> Pose {
    Pose::new(transform.translation, transform.rotation)
}

/// Moves kinematic bodies toward their `Transform`, and teleports others whose `Transform`, or an ancestor's, was set.
pub(super) fn follow_transforms(
    (state, changes): (Res<WelterState>, Res<Changes>),
    mut jolt: ResMut<JoltWorld>,
    mut bodies: Query<(&WelterId, &Transform, &mut JoltLink, Option<&ChildOf>), Without<Held>>,
    (parents, kinds): (Query<&ChildOf>, Query<&JoltBody>),
    (placements, mut errors): (Placements, ErrorLog),
    mut due: Local<EntityMap>,
) {
    // A kinematic body that is awake has to be stopped, even if its `Transform` has not changed.
    let candidates = changes.moved.iter().copied().chain(jolt.awake());
    due.refill(candidates.filter_map(|entity| Some((entity, bodies.get(entity).ok()?.0.0))));
    let seconds = state.clock().step_seconds();
    for entity in due.entities() {
        let Ok((_, transform, mut link, parent)) = bodies.get_mut(entity) else { continue };
        let local = local_pose(transform);
        if link.motion == JoltMotion::Dynamic && local == link.written {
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
        let moves = link.motion == JoltMotion::Dynamic || pose != link.pose || jolt.is_awake(link.body);
        if !moves || errors.check(entity, pose.check()).is_none() {
            continue;
        }
        let JoltWorld { world, outskirts, .. } = &mut *jolt;
        let moved = match link.motion {
            JoltMotion::Dynamic => teleport(world, link.body, pose),
            JoltMotion::Kinematic => move_kinematic(world, link.body, pose, seconds),
            JoltMotion::Static => move_static(world, outskirts, &link, pose),
        };
        match moved {
            Ok(()) => (link.pose, link.current, link.written) = (pose, local, local),
            Err(error) => errors.log(entity, "Jolt pose", &error),
        }
    }
    // This is the last part of a tick that can wake a body before the bodies are read.
    jolt.find_awake();
}

/// Whether a kinematic body can get from one place to another in a tick, within Jolt's speed limit.
fn can_glide(from: &Placement, to: &Placement, seconds: f32) -> bool {
    to.pose.position.distance(from.pose.position) <= limits::MAX_LINEAR_VELOCITY * seconds
}

fn teleport(world: &mut PhysicsWorld, body: BodyId, pose: Pose) -> Result<(), BodyError> {
    let (position, rotation) = (exchange::position(pose.position), exchange::rotation(pose.rotation));
    world.body_mut(body)?.set_position_and_rotation(position, rotation, Activation::Activate)
}

fn move_kinematic(world: &mut PhysicsWorld, body: BodyId, pose: Pose, seconds: f32) -> Result<(), BodyError> {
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

fn move_static(
    world: &mut PhysicsWorld,
    outskirts: &[Outskirt],
    link: &JoltLink,
    pose: Pose,
) -> Result<(), BodyError> {
    teleport(world, link.body, pose)?;
    for outskirt in outskirts.iter().filter(|it| it.main == link.body) {
        teleport(world, outskirt.body, pose.transform_pose(Pose::at(outskirt.offset)))?;
    }
    // Jolt does not wake what slept on a static body, or what that body now overlaps, so all that is near either place is woken.
    let reach = Vec3::splat(1.05 * link.radius + 0.1);
    [link.pose.position, pose.position].into_iter().try_for_each(|center| {
        let limit = Vec3::splat(limits::MAX_POSITION);
        let [low, high] =
            [center - reach, center + reach].map(|it| exchange::position(it.clamp(-limit, limit)));
        world.activate_bodies_in_box(low, high)
    })
}

/// Writes the dynamic bodies' poses to their `Transform`s. With `REWOUND` the world has been put back, so nothing is
/// interpolated, and a `Transform` that the game has set stays.
pub(super) fn write_poses<const REWOUND: bool>(
    (mut world, changes, mut written): (ResMut<JoltWorld>, Res<Changes>, ResMut<Written>),
    family: Family,
    mut links: Query<(&mut JoltLink, Option<&ChildOf>), Without<Held>>,
    mut transforms: ParamSet<(Placements, Query<&mut Transform>)>,
) {
    // A body that was awake before the step may have moved in it, and then fallen asleep.
    let due = &mut written.0;
    due.clear();
    due.extend(&changes.moved);
    world.awake().chain(world.lent()).for_each(|entity| family.bodies_under(entity, due));
    world.find_awake();
    world.awake().for_each(|entity| family.bodies_under(entity, due));
    due.extend(if REWOUND { &world.owned[..] } else { &[] }.iter().map(|owned| owned.2));
    due.sort_unstable();
    due.dedup();

    // A body inside a body has to be placed after its parent, so each pass places the bodies of one depth.
    let mut depth = 0;
    loop {
        let mut deeper = false;
        for &entity in &*due {
            let Ok((mut link, parent)) = links.get_mut(entity) else { continue };
            let (JoltMotion::Dynamic, Ok(jolt)) = (link.motion, world.body(link.body)) else { continue };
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
pub(super) fn restore_poses(shown: ShownBodies) {
    shown.show(|link| link.current);
}

/// After the fixed schedules, shows each body between its last two ticks.
#[expect(clippy::disallowed_methods, reason = "the interpolated pose is only seen")]
pub(super) fn interpolate_poses(time: Res<Time<Fixed>>, shown: ShownBodies) {
    let share = time.overstep_fraction();
    shown.show(|JoltLink { previous, current, .. }| {
        if previous == current {
            return *current;
        }
        Pose::new(
            previous.position.lerp(current.position, share),
            previous.rotation.slerp(current.rotation, share),
        )
    });
}

/// The bodies that are shown between ticks.
#[derive(SystemParam)]
pub(super) struct ShownBodies<'w, 's> {
    written: Res<'w, Written>,
    bodies: Query<'w, 's, (&'static mut Transform, &'static mut JoltLink), Without<Held>>,
}

impl ShownBodies<'_, '_> {
    /// Writes a pose to each dynamic body's `Transform`. A position or rotation that the game has set
    /// is left for the next tick to find, and does not hold the other back.
    fn show(mut self, pose: impl Fn(&JoltLink) -> Pose) {
        let mut bodies = self.bodies.iter_many_mut(&self.written.0);
        while let Some((mut transform, mut link)) = bodies.fetch_next() {
            if link.motion != JoltMotion::Dynamic {
                continue;
            }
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
}
