//! Reads and writes Avian's components.

use std::convert::Infallible;
use std::sync::Arc;

use avian3d::dynamics::integrator::VelocityIntegrationData;
use avian3d::parry::shape::SharedShape;
use avian3d::prelude::*;
use bevy::ecs::query::QueryData;
use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::prelude::*;
use welter::{BodyMotion, MassProperties, Pose, Push, Shape, WindLoad};

use super::shapes;
use crate::game::WelterSystems;
use crate::physics::backend::{BodyKind, ColliderInfo, PhysicsBackend, Refloat, Surfaces};

pub(super) struct Avian;

/// On a dynamic body that is static while it is parked. Avian keeps its velocities meanwhile.
#[derive(Component, Clone, Reflect)]
#[reflect(Component, Clone)]
#[type_path = "bevy_welter::physics::avian::hold"]
pub(super) struct Held;

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Body {
    kind: &'static RigidBody,
    colliders: Option<&'static RigidBodyColliders>,
    is_disabled: Has<RigidBodyDisabled>,
    is_sleeping: Has<Sleeping>,
    position: &'static Position,
    rotation: &'static Rotation,
    linear_velocity: &'static mut LinearVelocity,
    angular_velocity: &'static mut AngularVelocity,
    mass: Ref<'static, ComputedMass>,
    center: Ref<'static, ComputedCenterOfMass>,
    inertia: &'static ComputedAngularInertia,
    gravity_scale: Option<&'static GravityScale>,
    locks: Option<&'static LockedAxes>,
    integration: Option<&'static mut VelocityIntegrationData>,
    sleep_timer: Option<&'static mut SleepTimer>,
}

/// Gives two masks, of the world axes that a body may move along and of those that it may turn about. A locked axis has zero.
fn free_axes(locks: Option<&LockedAxes>) -> (Vec3, Vec3) {
    let locks = locks.copied().unwrap_or_default();
    let free = |locked: [bool; 3]| Vec3::select(locked.into(), Vec3::ZERO, Vec3::ONE);
    (
        free([
            locks.is_translation_x_locked(),
            locks.is_translation_y_locked(),
            locks.is_translation_z_locked(),
        ]),
        free([locks.is_rotation_x_locked(), locks.is_rotation_y_locked(), locks.is_rotation_z_locked()]),
    )
}

impl PhysicsBackend for Avian {
    const NAME: &'static str = "Avian";
    type RigidBody = RigidBody;
    type Collider = Collider;
    type BodyData = Body;
    type ColliderData =
        (Option<&'static ColliderOf>, Option<&'static ColliderTransform>, Has<Sensor>, Has<ColliderDisabled>);
    // An app may have this feature without Avian's plugins, and then has no gravity.
    type Engine = Option<Res<'static, Gravity>>;
    type Shape = SharedShape;
    type Held = Held;
    type Error = Infallible;

    fn build(app: &mut App, schedule: InternedScheduleLabel) {
        app.configure_sets(schedule, WelterSystems::Identify.after(PhysicsSystems::Prepare))
            .configure_sets(schedule, WelterSystems::Publish.before(PhysicsSystems::StepSimulation));
    }

    fn is_running(world: &World) -> bool {
        // Avian takes one more step after it is paused, and none at a speed of zero.
        world.get_resource::<Time<Physics>>().is_some_and(|time| {
            if time.is_paused() { !time.delta().is_zero() } else { time.relative_speed_f64() > 0.0 }
        })
    }

    fn kind(body: &RigidBody) -> BodyKind {
        match body {
            RigidBody::Dynamic => BodyKind::Dynamic,
            RigidBody::Kinematic => BodyKind::Kinematic,
            RigidBody::Static => BodyKind::Static,
        }
    }

    fn is_enabled(body: &BodyReadOnlyItem) -> bool {
        !body.is_disabled
    }

    fn colliders(_: &Option<Res<Gravity>>, _: Entity, body: &BodyReadOnlyItem, found: &mut Vec<Entity>) {
        found.extend(body.colliders.into_iter().flatten());
    }

    fn collider_info(
        _: &Option<Res<Gravity>>,
        _: Entity,
        (attached, transform, is_sensor, is_disabled): (
            Option<&ColliderOf>,
            Option<&ColliderTransform>,
            bool,
            bool,
        ),
    ) -> Option<ColliderInfo> {
        let pose = transform.map_or(Pose::IDENTITY, |it| Pose::new(it.translation, it.rotation.0));
        (!is_sensor && !is_disabled).then_some(ColliderInfo::new(attached.map(|it| it.body)).with_pose(pose))
    }

    fn shape(collider: &Collider) -> &SharedShape {
        collider.shape_scaled()
    }

    fn is_same_shape(shape: &SharedShape, earlier: &SharedShape) -> bool {
        // Welter's clone keeps the old shape alive, so a new one cannot have its address.
        Arc::ptr_eq(&shape.0, &earlier.0)
    }

    fn convert(shape: &SharedShape, surfaces: Surfaces) -> Option<Shape> {
        shapes::convert(&**shape, surfaces)
    }

    fn motion(gravity: &Option<Res<Gravity>>, body: &BodyReadOnlyItem) -> Option<BodyMotion> {
        // Turn the inverse inertia from the body's axes to the world's, and zero it about the locked ones.
        let pose = Pose::new(body.position.0, body.rotation.0);
        let axes = Mat3::from_diagonal(free_axes(body.locks).1) * pose.basis();
        let inverse_inertia = axes * body.inertia.inverse().to_mat3() * axes.transpose();
        let gravity = gravity.as_ref()?.0 * body.gravity_scale.map_or(1.0, |scale| scale.0);
        let mass = MassProperties::new(body.mass.value(), body.center.0, inverse_inertia, gravity);
        Some(BodyMotion::dynamic(pose, body.linear_velocity.0, body.angular_velocity.0, mass))
    }

    fn is_sleeping(_: &Option<Res<Gravity>>, body: &BodyReadOnlyItem) -> bool {
        body.is_sleeping
    }

    fn has_mass_changed(body: &BodyReadOnlyItem) -> bool {
        body.mass.is_changed() || body.center.is_changed()
    }

    fn wake(_: &mut Option<Res<Gravity>>, body: BodyItem, commands: &mut EntityCommands) {
        if body.is_sleeping && body.kind.is_dynamic() {
            let entity = commands.id();
            commands.commands_mut().queue_silenced(WakeBody(entity));
        }
    }

    fn push(_: &mut Option<Res<Gravity>>, mut body: BodyItem, push: &Push) {
        let Some(mut integration) = body.integration else { return };
        // Avian's locks hold back forces, but not a velocity that is set.
        let free = free_axes(body.locks).0;
        body.linear_velocity.0 = push.linear_velocity * free + body.linear_velocity.0 * (Vec3::ONE - free);
        body.angular_velocity.0 = push.angular_velocity;
        integration.apply_linear_acceleration(push.linear_acceleration);
        integration.apply_angular_acceleration(push.angular_acceleration);
        if let Some(mut timer) = body.sleep_timer.filter(|_| push.keep_awake) {
            timer.0 = 0.0;
        }
    }

    fn apply_wind(
        _: &mut Option<Res<Gravity>>,
        body: BodyItem,
        motion: &BodyMotion,
        load: &WindLoad,
    ) -> Result<(), Infallible> {
        if let (Some(mass), Some(mut integration)) = (motion.mass, body.integration) {
            integration.apply_linear_acceleration(load.force / mass.mass);
            integration.apply_angular_acceleration(mass.inverse_inertia * load.torque);
        }
        Ok(())
    }

    fn hold(
        _: &mut Option<Res<Gravity>>,
        _: BodyItem,
        commands: &mut EntityCommands,
    ) -> Result<Option<Held>, Infallible> {
        commands.try_remove::<Sleeping>().try_insert(RigidBody::Static);
        Ok(Some(Held))
    }

    fn release(
        _: &mut Option<Res<Gravity>>,
        mut body: BodyItem,
        _: &Held,
        refloat: Refloat,
        commands: &mut EntityCommands,
    ) -> Result<(), Infallible> {
        let pose = Pose::new(body.position.0, body.rotation.0);
        if let Some(motion) = refloat.apply(pose, body.linear_velocity.0, body.angular_velocity.0) {
            // A command moves it, so that no system of Welter's conflicts with a game's that reads poses.
            commands.queue_silenced(move |mut entity: EntityWorldMut| {
                entity.get_mut::<Position>().into_iter().for_each(|mut it| it.0 = motion.pose.position);
                entity.get_mut::<Rotation>().into_iter().for_each(|mut it| it.0 = motion.pose.rotation);
            });
            (body.linear_velocity.0, body.angular_velocity.0) =
                (motion.linear_velocity, motion.angular_velocity);
        }
        // The game may have made it something else meanwhile.
        commands.try_insert_if(RigidBody::Dynamic, || body.kind.is_static());
        Ok(())
    }
}
