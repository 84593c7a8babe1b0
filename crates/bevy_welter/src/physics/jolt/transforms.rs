//! Keeps `Transform`s and Jolt's poses together.
//!
//! A dynamic body's `Transform` holds its pose at the tick while the fixed schedules run, and an
//! interpolated one for the rest of the frame. Any other value was put there by the game.

use bevy::prelude::*;
use welter::Pose;
use welter_jolt::exchange;
use welter_jolt::oxijolt::Activation;

use super::{JoltBody, JoltLink, JoltMotion, JoltWorld};
use crate::game::{Complaints, Placement, Placements, WelterState};

pub(super) fn local_pose(transform: &Transform) -> Pose {
    Pose::new(transform.translation, transform.rotation)
}

impl JoltLink {
    fn write(&mut self, transform: &mut Mut<Transform>, pose: Pose) {
        self.written = pose;
        if local_pose(transform) != pose {
            (transform.translation, transform.rotation) = (pose.position, pose.rotation);
        }
    }
}

/// Moves kinematic bodies toward their `Transform`, and teleports others whose `Transform` was set.
pub(super) fn follow_transforms(
    state: Res<WelterState>,
    mut world: ResMut<JoltWorld>,
    mut bodies: Query<(Entity, &JoltBody, &Transform, &mut JoltLink)>,
    placements: Placements,
    mut complaints: Complaints,
) {
    for (entity, body, transform, mut link) in &mut bodies {
        let local = local_pose(transform);
        if body.motion == JoltMotion::Dynamic && local == link.written {
            continue;
        }
        let pose = placements.of(entity).pose;
        let moves = body.motion != JoltMotion::Static || pose != link.pose;
        if !moves || complaints.check(entity, pose.check()).is_none() {
            continue;
        }
        let (position, rotation) = (exchange::position(pose.position), exchange::rotation(pose.rotation));
        let moved = world.body_mut(link.body).and_then(|mut jolt| {
            let glides = body.motion == JoltMotion::Kinematic
                && jolt.move_kinematic(position, rotation, state.clock().step_seconds()).is_ok();
            // A kinematic body that would have to outrun Jolt's speed limit jumps.
            if glides {
                Ok(())
            } else {
                jolt.set_position_and_rotation(position, rotation, Activation::Activate)
            }
        });
        match moved {
            Ok(()) => (link.pose, link.current, link.written) = (pose, local, local),
            Err(error) => complaints.log(entity, "Jolt pose", &error),
        }
    }
}

pub(super) fn write_poses(
    world: Res<JoltWorld>,
    mut links: Query<(Entity, &JoltBody, &mut JoltLink, Option<&ChildOf>)>,
    mut transforms: ParamSet<(Placements, Query<&mut Transform>)>,
) {
    // A body inside a body is placed after its parent.
    let mut depth = 0;
    loop {
        let mut deeper = false;
        for (entity, body, mut link, parent) in &mut links {
            let (JoltMotion::Dynamic, Ok(jolt)) = (body.motion, world.body(link.body)) else { continue };
            let own_depth = transforms.p0().depth(entity);
            deeper |= own_depth > depth;
            if own_depth == depth {
                link.pose = exchange::pose(&jolt);
                (link.previous, link.current) =
                    (link.current, inside(transforms.p0().under(parent), link.pose));
                if let Ok(mut transform) = transforms.p1().get_mut(entity) {
                    let pose = link.current;
                    link.write(&mut transform, pose);
                }
            }
        }
        if !deeper {
            return;
        }
        depth += 1;
    }
}

fn inside(frame: Placement, pose: Pose) -> Pose {
    if frame == Placement::IDENTITY {
        return pose;
    }
    let relative = frame.pose.inverse().transform_pose(pose);
    Pose::new(relative.position / frame.scale, relative.rotation)
}

pub(super) fn restore_poses(bodies: Query<(&JoltBody, &mut Transform, &mut JoltLink)>) {
    show(bodies, |link| link.current);
}

#[expect(clippy::disallowed_methods, reason = "the interpolated pose is only seen")]
pub(super) fn interpolate_poses(
    time: Res<Time<Fixed>>,
    bodies: Query<(&JoltBody, &mut Transform, &mut JoltLink)>,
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

/// Writes a pose to each dynamic body's `Transform`, unless the game has set that.
fn show(mut bodies: Query<(&JoltBody, &mut Transform, &mut JoltLink)>, pose: impl Fn(&JoltLink) -> Pose) {
    for (body, mut transform, mut link) in &mut bodies {
        if body.motion == JoltMotion::Dynamic && local_pose(&transform) == link.written {
            let pose = pose(&link);
            link.write(&mut transform, pose);
        }
    }
}
