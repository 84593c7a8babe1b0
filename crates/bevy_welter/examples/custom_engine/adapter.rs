//! Lets Welter's conformance suite drive the tiny engine. It measures and casts rays by itself, with no help from Welter, and
//! does that for boxes and balls only.

use bevy::math::bounding::{Aabb3d, BoundingSphere, RayCast3d};
use bevy::prelude::*;
use bevy_welter::physics::conformance::{Adapter, BodyState, Change, ColliderDesc, Supported, Unsupported};
use bevy_welter::physics::{BodyKind, PhysicsBackend, PhysicsBackendPlugin};
use bevy_welter::prelude::*;
use bevy_welter::welter::Pose;

use super::engine::{Body, Collider, Dynamics};

/// It takes any backend for the tiny engine.
pub struct TinyAdapter<B>(pub B);

impl<B: PhysicsBackend> Adapter for TinyAdapter<B> {
    fn app(&self) -> App {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, WelterPlugins::default(), PhysicsBackendPlugin::<B>::default()));
        app
    }

    fn insert_body(&self, entity: &mut EntityWorldMut, kind: BodyKind) -> Supported {
        entity.insert(match kind {
            BodyKind::Dynamic => Body::Dynamic { mass: 1.0 },
            BodyKind::Static => Body::Static,
            BodyKind::Kinematic => return Err(Unsupported("it has no kinematic bodies")),
        });
        Ok(())
    }

    fn insert_collider(&self, entity: &mut EntityWorldMut, collider: &ColliderDesc) -> Supported {
        let volume = match collider.shape {
            _ if collider.is_child => return Err(Unsupported("it has no child colliders")),
            _ if collider.scale != Vec3::ONE => return Err(Unsupported("it scales nothing")),
            Shape::Cuboid { size } => Cuboid::from_size(size).volume(),
            Shape::Sphere { radius } => Sphere::new(radius).volume(),
            _ => return Err(Unsupported("it has only boxes and balls")),
        };
        if collider.body == BodyKind::Dynamic {
            entity.insert(Body::Dynamic { mass: volume * collider.density });
        }
        entity.insert(Collider(collider.shape.clone()));
        Ok(())
    }

    fn body_state(&self, world: &mut World, body: Entity) -> BodyState {
        let (kind, transform, dynamics) =
            world.query::<(&Body, &Transform, &Dynamics)>().get(world, body).unwrap();
        let mass = if let Body::Dynamic { mass } = *kind { mass } else { 0.0 };
        BodyState::new(
            Pose::new(transform.translation, transform.rotation),
            dynamics.velocity,
            Vec3::ZERO,
            mass,
        )
    }

    fn cast_ray(&self, world: &mut World, ray: Ray3d, reach: f32) -> Supported<Option<f32>> {
        let hit = |(Collider(shape), transform): (&Collider, &Transform)| {
            let inverse = transform.to_isometry().inverse();
            let cast = RayCast3d::new(inverse * ray.origin, inverse * ray.direction, reach);
            match *shape {
                Shape::Cuboid { size } => cast.aabb_intersection_at(&Aabb3d::new(Vec3::ZERO, 0.5 * size)),
                Shape::Sphere { radius } => {
                    cast.sphere_intersection_at(&BoundingSphere::new(Vec3::ZERO, radius))
                }
                _ => None,
            }
        };
        Ok(world.query::<(&Collider, &Transform)>().iter(world).filter_map(hit).reduce(f32::min))
    }

    fn change(&self, world: &mut World, entity: Entity, change: Change) -> Supported {
        let Change::Mass(mass) = change else { return Err(Unsupported("it has no such switch")) };
        // New dynamics are at rest, and awake.
        world.entity_mut(entity).insert((Body::Dynamic { mass }, Dynamics::default()));
        Ok(())
    }
}
