//! The suite on Jolt.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_welter::physics::BodyKind;
use bevy_welter::physics::conformance::{
    self, Adapter, BodyState, Change, ColliderDesc, Supported, Unsupported,
};
use bevy_welter::physics::jolt::oxijolt::{
    Activation, DistanceConstraintSettings, MotionType, ObjectLayer, QueryFilter, RayCast,
};
use bevy_welter::prelude::*;
use welter_jolt::{exchange, moving_collider};

struct JoltAdapter;

#[test]
fn jolt_conforms() {
    conformance::run(&JoltAdapter).assert_conforms(&[
        "rays/half-space/*/kinematic|dynamic",
        "mass/half-space",
        "children/sensor",
        "switches/layers/none",
        "switches/paused",
    ]);
}

/// Makes a change that goes through Jolt's world.
fn change_in_jolt(world: &mut World, entity: Entity, change: Change) -> Supported {
    let id_of =
        |entity| world.get(entity).map(JoltLink::body).ok_or(Unsupported("it switches only whole bodies"));
    let (id, shape) = (id_of(entity)?, world.get::<JoltCollider>(entity).map(|it| it.shape.clone()));
    if let Change::Joint { other, .. } = change {
        let (other, mut jolt) = (id_of(other)?, world.resource_mut::<JoltWorld>());
        let [from, to] = [id, other].map(|end| jolt.body(end).unwrap().position());
        jolt.create_constraint(id, other, &DistanceConstraintSettings::new(from, to)).unwrap();
        return Ok(());
    }
    let mut jolt = world.resource_mut::<JoltWorld>();
    let (mut body, wake) = (jolt.body_mut(id).unwrap(), Activation::Activate);
    let changed = match change {
        Change::Velocity { linear, angular } => {
            body.set_linear_velocity(linear.into()).and(body.set_angular_velocity(angular.into()))
        }
        Change::Sensor(is_on) => body.set_is_sensor(is_on, wake),
        Change::Layer(layer) => body.set_object_layer(ObjectLayer::new(layer), wake),
        Change::Mass(mass) => {
            body.set_shape(&moving_collider(&shape.unwrap()).unwrap(), Some(mass), Activation::DontActivate)
        }
        Change::GravityScale(scale) => body.set_gravity_factor(scale),
        Change::Kind(BodyKind::Dynamic) => body.set_motion_type(MotionType::Dynamic, wake),
        Change::Kind(BodyKind::Kinematic) => body.set_motion_type(MotionType::Kinematic, wake),
        Change::Kind(BodyKind::Static) => body.set_motion_type(MotionType::Static, wake),
        Change::NoLayers => return Err(Unsupported("a body is always on one layer")),
        _ => return Err(Unsupported("it has no such switch")),
    };
    changed.unwrap();
    Ok(())
}

impl Adapter for JoltAdapter {
    fn app(&self) -> App {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, WelterPlugins::default(), JoltPlugin::default()));
        app
    }

    fn insert_body(&self, entity: &mut EntityWorldMut, kind: BodyKind) -> Supported {
        entity.insert(match kind {
            BodyKind::Dynamic => JoltBody::DYNAMIC,
            BodyKind::Kinematic => JoltBody::KINEMATIC,
            BodyKind::Static => JoltBody::STATIC,
        });
        Ok(())
    }

    fn insert_collider(&self, entity: &mut EntityWorldMut, desc: &ColliderDesc) -> Supported {
        if matches!(desc.shape, Shape::HalfSpace { .. }) && desc.body != BodyKind::Static {
            return Err(Unsupported("a plane has to be static"));
        }
        entity.insert(JoltCollider::new(desc.shape.clone()).with_density(desc.density));
        Ok(())
    }

    fn body_state(&self, world: &mut World, body: Entity) -> BodyState {
        let body = world.resource::<JoltWorld>().body(world.get::<JoltLink>(body).unwrap().body()).unwrap();
        let [linear, angular] = [body.linear_velocity(), body.angular_velocity()].map(Vec3::from);
        BodyState::new(exchange::pose(&body), linear, angular, body.mass().unwrap_or_default())
    }

    fn cast_ray(&self, world: &mut World, ray: Ray3d, reach: f32) -> Supported<Option<f32>> {
        let cast = RayCast::new(exchange::position(ray.origin), (ray.direction * reach).into());
        Ok(world
            .resource::<JoltWorld>()
            .cast_ray(&cast, &QueryFilter::default())
            .unwrap()
            .map(|hit| hit.distance))
    }

    fn change(&self, world: &mut World, entity: Entity, change: Change) -> Supported {
        let mut edited = world.entity_mut(entity);
        match change {
            Change::ColliderEnabled(true) | Change::BodyEnabled(true) => edited.remove::<Disabled>(),
            Change::ColliderEnabled(false) | Change::BodyEnabled(false) => edited.insert(Disabled),
            Change::LockedAxes { translation, rotation } => {
                edited.insert(JoltBody::DYNAMIC.with_locked_axes(translation, rotation))
            }
            // A parked body is static in Jolt already, so only the component can say this.
            Change::Kind(BodyKind::Static) if edited.contains::<Parked>() => edited.insert(JoltBody::STATIC),
            _ => return change_in_jolt(world, entity, change),
        };
        Ok(())
    }
}
