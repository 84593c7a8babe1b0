//! Runs a scene's bodies in Rapier. It steps right after each tick, so a run repeats and can be rewound.

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy::transform::systems::mark_dirty_trees;
use bevy_rapier3d::plugin::systems::writeback_rigid_bodies;
use bevy_rapier3d::prelude::*;
use bevy_rapier3d::rapier::dynamics as raw;
use welter::{Displacement, Pose, Shape};

use crate::scenes::Body;

/// A body's pose at the last tick. Its `Transform` is interpolated between ticks.
#[derive(Component)]
struct TickPose(Pose);

pub fn add(app: &mut App) -> Result<(), String> {
    let dt = app.world().resource::<Time<Fixed>>().timestep().as_secs_f32();
    app.insert_resource(TimestepMode::Fixed { dt, substeps: 1 })
        .add_plugins(RapierPhysicsPlugin::<NoUserData>::default().in_schedule(FixedPostUpdate))
        // This part of Avian's interpolates any `Transform`, and the scenes' actors use it too.
        .add_plugins(avian3d::prelude::PhysicsInterpolationPlugin::default())
        .add_systems(
            FixedPostUpdate,
            (
                // Without this Rapier would miss the teleport of a body that has a child, such as its mesh.
                mark_dirty_trees.before(PhysicsSet::SyncBackend),
                record_poses.after(PhysicsSet::Writeback),
            ),
        );
    Ok(())
}

fn record_poses(
    mut commands: Commands,
    bodies: Query<(Entity, &Transform, Option<&mut TickPose>), With<RigidBody>>,
) {
    for (entity, transform, known) in bodies {
        let pose = TickPose(Pose::new(transform.translation, transform.rotation));
        match known {
            Some(mut known) => *known = pose,
            None => _ = commands.entity(entity).insert(pose),
        }
    }
}

fn collider(shape: &Shape) -> Option<Collider> {
    Some(match *shape {
        Shape::Cuboid { size } => Collider::cuboid(0.5 * size.x, 0.5 * size.y, 0.5 * size.z),
        Shape::Sphere { radius } => Collider::ball(radius),
        Shape::Cylinder { radius, height } => Collider::cylinder(0.5 * height, radius),
        Shape::Compound { ref parts } => {
            let placed = |(at, part): &(Pose, Shape)| Some((at.position, at.rotation, collider(part)?));
            Collider::compound(parts.iter().map(placed).collect::<Option<_>>()?)
        }
        _ => Collider::convex_hull(
            &shape.leaves().ok()?[0].hull_corners(Displacement::MAX_MESH_VERTICES).ok()?,
        )?,
    })
}

pub fn insert(entity: &mut EntityWorldMut, body: &Body) -> Result<(), String> {
    let collider = collider(&body.shape).ok_or(format!("Rapier finds no hull for {}", body.name))?;
    let density = ColliderMassProperties::Density(body.density);
    entity.insert((RigidBody::Dynamic, collider, density, avian3d::prelude::TransformInterpolation));
    Ok(())
}

pub fn insert_static(entity: &mut EntityWorldMut, shape: &Shape) {
    let collider = match shape {
        Shape::Mesh { vertices, triangles } => Collider::trimesh(vertices.to_vec(), triangles.to_vec()).ok(),
        _ => collider(shape),
    };
    entity.insert((RigidBody::Fixed, collider.unwrap_or_default()));
}

pub fn pose(entity: EntityRef) -> Option<Pose> {
    entity.get::<TickPose>().map(|it| it.0)
}

fn handle(world: &World, entity: Entity) -> Option<(Entity, raw::RigidBodyHandle)> {
    Some((world.get::<RapierContextEntityLink>(entity)?.0, world.get::<RapierRigidBodyHandle>(entity)?.0))
}

pub fn velocities(world: &World, entity: Entity) -> Option<[Vec3; 2]> {
    let (context, handle) = handle(world, entity)?;
    let body = world.get::<RapierRigidBodySet>(context)?.bodies.get(handle)?;
    Some([body.linvel(), body.angvel()])
}

/// Sets the motion on Rapier's own body, since it would round a rotation that it read from a `Transform`. Gives `None` for an
/// entity that is no body of Rapier's.
pub fn restore(world: &mut World, entity: Entity, pose: Pose, [linear, angular]: [Vec3; 2]) -> Option<()> {
    let (context, handle) = handle(world, entity)?;
    let body = world.get_mut::<RapierRigidBodySet>(context)?.into_inner().bodies.get_mut(handle)?;
    body.set_translation(pose.position, true);
    body.set_rotation(pose.rotation, true);
    body.set_vels(raw::RigidBodyVelocity { linvel: linear, angvel: angular }, true);
    world.entity_mut(entity).insert(TickPose(pose));
    // Rapier then knows the new `Transform` for its own, and does not take it for a teleport.
    world.run_system_once(writeback_rigid_bodies).ok()
}

/// Copies Rapier's whole world, and gives a function that puts it back.
pub fn hidden(world: &mut World) -> Option<impl Fn(&mut World) + use<>> {
    type Sets<'a> = (&'a RapierRigidBodySet, &'a RapierContextColliders);
    let (context, it, (bodies, colliders)) =
        world.query::<(Entity, &RapierContextSimulation, Sets)>().single(world).ok()?;
    let sets = (bodies.clone(), colliders.clone());
    let caches = (it.islands.clone(), it.broad_phase.clone(), it.narrow_phase.clone(), it.ccd_solver.clone());
    Some(move |world: &mut World| {
        let mut context = world.entity_mut(context);
        if let Some(it) =
            context.insert(sets.clone()).get_mut::<RapierContextSimulation>().map(Mut::into_inner)
        {
            (it.islands, it.broad_phase, it.narrow_phase, it.ccd_solver) = caches.clone();
            it.pipeline = default();
        }
    })
}
