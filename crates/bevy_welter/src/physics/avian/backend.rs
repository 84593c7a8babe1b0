//! Reads and writes Avian's components.

use std::convert::Infallible;
use std::sync::Arc;

use avian3d::dynamics::integrator::VelocityIntegrationData;
use avian3d::dynamics::solver::joint_graph::JointGraph;
use avian3d::parry::shape::SharedShape;
use avian3d::prelude::*;
use bevy::ecs::query::QueryData;
use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{BodyMotion, MassProperties, Pose, Push, Shape, WindLoad};

use self::parry::shapes;
use super::hold::{self, Held};
use crate::game::{ComputedDisplacement, EvenDisabled, Parked, WelterSystems, for_each_changed};
use crate::physics::Watch;
use crate::physics::backend::{BodyKind, ColliderInfo, PhysicsBackend, Refloat};

#[path = "../parry"]
#[allow(clippy::duplicate_mod, reason = "each engine has a version of Parry of its own")]
mod parry {
    use avian3d::parry::shape as parry_shape;

    mod height_field;
    pub mod shapes;
    mod voxels;
}

pub(super) struct Avian;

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

type IsAsleep = (With<Sleeping>, EvenDisabled);

/// An app may have this feature without Avian's plugins, and then has none of these resources.
#[derive(SystemParam)]
pub(super) struct Resources<'w, 's> {
    gravity: Option<Res<'w, Gravity>>,
    time: Option<Res<'w, Time<Physics>>>,
    joints: Option<Res<'w, JointGraph>>,
    awake: Query<
        'w,
        's,
        Entity,
        (With<RigidBody>, With<ComputedDisplacement>, Without<Parked>, Without<Sleeping>),
    >,
    masses: Query<'w, 's, (Entity, Ref<'static, ComputedMass>), IsAsleep>,
    centers: Query<'w, 's, (Entity, Ref<'static, ComputedCenterOfMass>), IsAsleep>,
}

#[derive(QueryData)]
pub(super) struct ColliderState {
    attached: Option<&'static ColliderOf>,
    transform: Option<&'static ColliderTransform>,
    layers: Option<&'static CollisionLayers>,
    has_parent: Has<ChildOf>,
    is_sensor: Has<Sensor>,
    is_disabled: Has<ColliderDisabled>,
}

/// Has a collider read again when it gains or loses a parent. That costs less than watching every child in the world.
fn note_parent<E: EntityEvent>(event: On<E, ChildOf>, mut colliders: Query<&mut ColliderTransform>) {
    if let Ok(mut transform) = colliders.get_mut(event.event_target()) {
        transform.set_changed();
    }
}

/// Gives the world axes that a body may not move along, and those that it may not turn about.
fn locked_axes(locks: Option<&LockedAxes>) -> (BVec3, BVec3) {
    let locks = locks.copied().unwrap_or_default();
    (
        BVec3::new(
            locks.is_translation_x_locked(),
            locks.is_translation_y_locked(),
            locks.is_translation_z_locked(),
        ),
        BVec3::new(locks.is_rotation_x_locked(), locks.is_rotation_y_locked(), locks.is_rotation_z_locked()),
    )
}

impl PhysicsBackend for Avian {
    const NAME: &'static str = "Avian";
    type RigidBody = RigidBody;
    type Collider = Collider;
    type BodyData = Body;
    type ColliderData = ColliderState;
    type Engine = Resources<'static, 'static>;
    type Shape = SharedShape;
    type Held = Held;
    type Error = Infallible;

    fn build(app: &mut App, schedule: InternedScheduleLabel) {
        app.configure_sets(schedule, WelterSystems::Identify.after(PhysicsSystems::Prepare))
            .configure_sets(schedule, WelterSystems::Publish.before(PhysicsSystems::StepSimulation))
            .add_observer(note_parent::<Add>)
            .add_observer(note_parent::<Remove>);
    }

    fn watch(watch: &mut Watch<Self>) {
        watch.component::<RigidBody>().component::<RigidBodyDisabled>();
        watch.component::<Collider>().component::<ColliderOf>().component::<ColliderTransform>();
        watch.component::<CollisionLayers>().component::<Sensor>().component::<ColliderDisabled>();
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

    fn colliders(_: &Resources, _: Entity, body: &BodyReadOnlyItem, found: &mut Vec<Entity>) {
        found.extend(body.colliders.into_iter().flatten());
    }

    fn collider_info(_: &Resources, entity: Entity, collider: ColliderStateItem) -> Option<ColliderInfo> {
        let pose = collider.transform.map_or(Pose::IDENTITY, |it| Pose::new(it.translation, it.rotation.0));
        let layers = collider.layers.copied().unwrap_or_default();
        // A collider that is taken off its parent still names its old body, but no longer follows it.
        let body = collider.attached.map(|it| it.body).filter(|&body| body == entity || collider.has_parent);
        let info =
            ColliderInfo::new(body).with_pose(pose).with_layers(layers.memberships.0, layers.filters.0);
        (!collider.is_sensor && !collider.is_disabled).then_some(info)
    }

    fn shape(collider: &Collider) -> &SharedShape {
        collider.shape_scaled()
    }

    fn is_same_shape(shape: &SharedShape, earlier: &SharedShape) -> bool {
        // Welter's clone keeps the old shape alive, so a new one cannot have its address.
        Arc::ptr_eq(&shape.0, &earlier.0)
    }

    fn convert(shape: &SharedShape) -> welter::Result<Shape> {
        shapes::convert(&**shape)
    }

    fn convert_edit(shape: &SharedShape, old: &SharedShape, converted: &Shape) -> Option<Shape> {
        shapes::convert_edit(&**shape, &**old, converted)
    }

    fn motion(resources: &Resources, body: &BodyReadOnlyItem) -> Option<BodyMotion> {
        // Turn the inverse inertia from the body's axes to the world's, and zero it about the locked ones.
        let (pose, (no_slide, no_turn)) =
            (Pose::new(body.position.0, body.rotation.0), locked_axes(body.locks));
        let axes = Mat3::from_diagonal(Vec3::select(no_turn, Vec3::ZERO, Vec3::ONE)) * pose.basis();
        let inverse_inertia = axes * body.inertia.inverse().to_mat3() * axes.transpose();
        let gravity = resources.gravity.as_ref()?.0 * body.gravity_scale.map_or(1.0, |scale| scale.0);
        let mass = MassProperties::new(body.mass.value(), body.center.0, inverse_inertia, gravity)
            .with_locked_translation(no_slide);
        let (slowest, fastest) = BodyMotion::TIME_SCALES.into_inner();
        let time_scale = resources.time.as_ref()?.relative_speed().clamp(slowest, fastest);
        Some(
            BodyMotion::dynamic(pose, body.linear_velocity.0, body.angular_velocity.0, mass)
                .with_time_scale(time_scale),
        )
    }

    fn is_sleeping(_: &Resources, body: &BodyReadOnlyItem) -> bool {
        body.is_sleeping
    }

    fn has_mass_changed(body: &BodyReadOnlyItem) -> bool {
        body.mass.is_changed() || body.center.is_changed()
    }

    fn list_awake(resources: &Resources, found: &mut Vec<Entity>) -> bool {
        found.extend(&resources.awake);
        for_each_changed(&resources.masses, |body| found.push(body));
        for_each_changed(&resources.centers, |body| found.push(body));
        true
    }

    fn wake(_: &mut Resources, body: BodyItem, commands: &mut EntityCommands) {
        if body.is_sleeping && body.kind.is_dynamic() {
            let entity = commands.id();
            commands.commands_mut().queue_silenced(WakeBody(entity));
        }
    }

    fn push(_: &mut Resources, mut body: BodyItem, push: &Push) {
        let Some(mut integration) = body.integration else { return };
        // Avian's locks hold back forces, but not a velocity that is set.
        body.linear_velocity.0 =
            Vec3::select(locked_axes(body.locks).0, body.linear_velocity.0, push.linear_velocity);
        body.angular_velocity.0 = push.angular_velocity;
        integration.apply_linear_acceleration(push.linear_acceleration);
        integration.apply_angular_acceleration(push.angular_acceleration);
        if let Some(mut timer) = body.sleep_timer.filter(|_| push.keep_awake) {
            timer.0 = 0.0;
        }
    }

    fn apply_wind(
        _: &mut Resources,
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

    fn joints(resources: &Resources, found: &mut Vec<[Entity; 2]>) {
        let joints = resources.joints.iter().flat_map(|joints| joints.graph().all_edge_weights());
        found.extend(joints.map(|joint| [joint.body1, joint.body2]));
    }

    fn hold(
        _: &mut Resources,
        _: BodyItem,
        commands: &mut EntityCommands,
    ) -> Result<Option<Held>, Infallible> {
        hold::hold(commands);
        Ok(Some(Held))
    }

    fn release(
        _: &mut Resources,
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
        hold::release(commands);
        Ok(())
    }
}
