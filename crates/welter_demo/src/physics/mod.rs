//! Puts a scene's bodies into any of the engines.

#[cfg(not(target_arch = "wasm32"))]
mod rapier;
mod rewind;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_welter::prelude::*;
use welter::{Displacement, Pose};

pub use self::rewind::{Hidden, Motion};
use crate::args::Engine;
use crate::scenes::{Body, Scene};

/// The engine that runs the scene.
#[derive(Resource, Clone, Copy)]
pub struct ActiveEngine(pub Engine);

impl ActiveEngine {
    pub fn name(self) -> &'static str {
        match self.0 {
            Engine::Avian => "avian",
            Engine::Jolt => "jolt",
            Engine::Rapier => "rapier",
        }
    }
}

/// The scene's body entities, in its order.
#[derive(Resource)]
pub struct Bodies(pub Vec<Entity>);

pub fn spawn(app: &mut App, scene: &Scene, engine: Engine, threads: u32) -> Result<(), String> {
    match engine {
        Engine::Avian => {
            _ = app.add_plugins(PhysicsPlugins::default().set(PhysicsInterpolationPlugin::interpolate_all()))
        }
        Engine::Jolt => jolt::add(app, threads)?,
        Engine::Rapier => rapier::add(app)?,
    }
    let world = app.insert_resource(ActiveEngine(engine)).world_mut();
    world.spawn_batch(scene.water.clone().map(Water));
    let mut bodies = Vec::new();
    for body in &scene.bodies {
        let transform = Transform::from_translation(body.pose.position).with_rotation(body.pose.rotation);
        let mut entity = world.spawn((Name::new(body.name.clone()), transform));
        match engine {
            Engine::Avian => {
                let collider =
                    collider(&body.shape).ok_or(format!("Avian finds no hull for {}", body.name))?;
                entity.insert((RigidBody::Dynamic, collider, ColliderDensity(body.density)));
            }
            Engine::Jolt => jolt::insert(&mut entity, body)?,
            Engine::Rapier => rapier::insert(&mut entity, body)?,
        }
        bodies.push(entity.id());
    }
    world.insert_resource(Bodies(bodies));
    Ok(())
}

/// Spawns a static body in the scene's engine. A mesh collides by its triangles, and not by its hull.
pub fn spawn_static<'w>(world: &'w mut World, shape: &Shape, place: Vec3) -> EntityWorldMut<'w> {
    let engine = world.resource::<ActiveEngine>().0;
    let mut entity = world.spawn(Transform::from_translation(place));
    match (engine, shape) {
        (Engine::Jolt, _) => jolt::insert_static(&mut entity, shape),
        (Engine::Rapier, _) => rapier::insert_static(&mut entity, shape),
        (Engine::Avian, Shape::Mesh { vertices, triangles }) => {
            _ = entity.insert((RigidBody::Static, Collider::trimesh(vertices.to_vec(), triangles.to_vec())))
        }
        (Engine::Avian, _) => _ = entity.insert((RigidBody::Static, collider(shape).unwrap_or_default())),
    }
    entity
}

fn collider(shape: &Shape) -> Option<Collider> {
    match shape {
        Shape::Cuboid { size } => Some(Collider::cuboid(size.x, size.y, size.z)),
        Shape::Sphere { radius } => Some(Collider::sphere(*radius)),
        Shape::Cylinder { radius, height } => Some(Collider::cylinder(*radius, *height)),
        Shape::Mesh { .. } | Shape::ConvexHull { .. } => {
            Collider::convex_hull(shape.leaves().ok()?[0].hull_corners(Displacement::MAX_MESH_VERTICES).ok()?)
        }
        Shape::Compound { parts } => {
            let parts =
                parts.iter().map(|(pose, part)| Some((pose.position, pose.rotation, collider(part)?)));
            Some(Collider::compound(parts.collect::<Option<_>>()?))
        }
        _ => None,
    }
}

/// A body's pose at the last tick, as its engine has it, or `None` before its first tick.
pub fn pose(entity: EntityRef) -> Option<Pose> {
    let avian =
        entity.get::<Position>().zip(entity.get::<Rotation>()).filter(|_| entity.contains::<WelterId>());
    avian
        .map(|(position, rotation)| Pose::new(position.0, rotation.0))
        .or_else(|| jolt::pose(entity))
        .or_else(|| rapier::pose(entity))
}

#[cfg(feature = "jolt")]
mod jolt {
    use welter_jolt::oxijolt::{WorldSettings, limits};

    use super::*;

    pub fn add(app: &mut App, threads: u32) -> Result<(), String> {
        // The thread that steps the world works too.
        let settings = WorldSettings::default();
        app.add_plugins(JoltPlugin::new(if threads > 1 {
            settings.worker_threads(threads - 1)
        } else {
            settings.single_threaded()
        }));
        Ok(())
    }

    pub fn insert(entity: &mut EntityWorldMut, body: &Body) -> Result<(), String> {
        let refuse = |cause: &dyn std::fmt::Display| format!("Jolt cannot take {}: {cause}", body.name);
        let mass = Displacement::new(&body.shape).and_then(|filled| filled.mass(body.density));
        let mass = mass.map_err(|error| refuse(&error))?;
        if !(limits::MIN_MASS..=limits::MAX_MASS).contains(&mass) {
            return Err(refuse(&format!(
                "its mass of {mass} kg is outside {} to {}",
                limits::MIN_MASS,
                limits::MAX_MASS
            )));
        }
        welter_jolt::moving_collider(&body.shape).map_err(|error| refuse(&error))?;
        entity.insert((JoltBody::DYNAMIC, JoltCollider::new(body.shape.clone()).with_density(body.density)));
        Ok(())
    }

    pub fn insert_static(entity: &mut EntityWorldMut, shape: &Shape) {
        entity.insert((JoltBody::STATIC, JoltCollider::new(shape.clone())));
    }

    pub fn pose(entity: EntityRef) -> Option<Pose> {
        entity.get::<JoltLink>().map(JoltLink::pose)
    }
}

#[cfg(not(feature = "jolt"))]
mod jolt {
    use super::*;

    const MISSING: &str = "this build has no Jolt: use scripts/demo, or cargo run --features jolt";

    pub fn add(_: &mut App, _: u32) -> Result<(), String> {
        Err(MISSING.into())
    }

    pub fn insert(_: &mut EntityWorldMut, _: &Body) -> Result<(), String> {
        Err(MISSING.into())
    }

    pub fn insert_static(_: &mut EntityWorldMut, _: &Shape) {}

    pub fn pose(_: EntityRef) -> Option<Pose> {
        None
    }
}

#[cfg(target_arch = "wasm32")]
mod rapier {
    use super::*;

    const MISSING: &str = "the browser's build has no Rapier: use scripts/demo";

    pub fn add(_: &mut App) -> Result<(), String> {
        Err(MISSING.into())
    }

    pub fn insert(_: &mut EntityWorldMut, _: &Body) -> Result<(), String> {
        Err(MISSING.into())
    }

    pub fn insert_static(_: &mut EntityWorldMut, _: &Shape) {}

    pub fn pose(_: EntityRef) -> Option<Pose> {
        None
    }

    pub fn velocities(_: &World, _: Entity) -> Option<[Vec3; 2]> {
        None
    }

    pub fn restore(_: &mut World, _: Entity, _: Pose, _: [Vec3; 2]) -> Option<()> {
        None
    }

    pub fn hidden(_: &mut World) -> Option<fn(&mut World)> {
        None
    }
}
