//! Makes a parked body static, and dynamic again, without harm to its joints or its colliders.
//!
//! Avian keeps joints and contacts in simulation islands, and takes a static body out of its island. That leaves the body's
//! joints linked to an island that may be gone, and Avian panics on a new joint if neither of its bodies is in one.
//!
//! Avian also attaches a body's colliders again when its kind is inserted, and places them by their `GlobalTransform`s. That
//! drops the body's scale, and the age of a `GlobalTransform` depends on the frame rate.

use avian3d::dynamics::solver::islands::BodyIslandNode;
use avian3d::dynamics::solver::joint_graph::JointGraph;
use avian3d::prelude::*;
use bevy::prelude::*;

/// Changes a body's kind, gives it an island of its own even if it is static, and links its joints to that.
pub(super) fn set_kind(body: EntityWorldMut, kind: RigidBody) {
    let (entity, has_island, world) = (body.id(), body.contains::<BodyIslandNode>(), body.into_world_mut());
    let graph = world.get_resource::<JointGraph>().filter(|_| has_island);
    let joints: Vec<_> =
        graph.iter().flat_map(|graph| graph.joints_of(entity)).map(|joint| joint.entity).collect();
    let colliders = world.get::<RigidBodyColliders>(entity).into_iter().flatten();
    let placements: Vec<_> = colliders
        .filter_map(|collider| Some((collider, *world.get::<ColliderTransform>(collider)?)))
        .collect();
    // Each of these commands is followed by those that Avian's observers give, before the next is run.
    let mut commands = world.commands();
    joints.iter().for_each(|&joint| _ = commands.entity(joint).try_insert(JointDisabled));
    // Avian drops the contacts and the island of a body that is made static, even if it was static already.
    let mut body = commands.entity(entity);
    body.try_remove::<Sleeping>().try_insert(RigidBody::Static);
    if kind.is_static() {
        body.try_insert_if(BodyIslandNode::default(), || has_island);
    } else {
        body.try_insert(kind);
    }
    joints.iter().for_each(|&joint| _ = commands.entity(joint).try_remove::<JointDisabled>());
    world.flush();
    for (collider, placement) in placements {
        world.get_mut(collider).into_iter().for_each(|mut it| *it = placement);
    }
}
