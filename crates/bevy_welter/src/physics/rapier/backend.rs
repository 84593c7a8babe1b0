//! Reads Rapier's bodies and colliders, and notes what is done to them.

use std::convert::Infallible;
use std::sync::Arc;

use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_rapier3d::parry::shape::SharedShape;
use bevy_rapier3d::prelude::*;
use bevy_rapier3d::rapier::dynamics::{self as raw, LockedAxes as Locks};
use welter::{BodyMotion, MassProperties, Pose, Push, Shape, WindLoad};

use self::parry::shapes;
use super::bodies::{BodyKey, BodyLink, BodyLinkItem, ContextReadOnlyItem, Contexts, gravity_on};
use super::clock::StepClock;
use super::colliders::ColliderOffset;
use super::parking::{self, ParkedVelocity};
use super::pending::PendingPushes;
use super::spawns::Spawns;
use super::twist::Twist;
use crate::game::{InWater, Parked};
use crate::physics::Watch;
use crate::physics::backend::{BodyKind, ColliderInfo, PhysicsBackend, Refloat};

#[path = "../parry"]
#[allow(clippy::duplicate_mod, reason = "each engine has a version of Parry of its own")]
mod parry {
    use bevy_rapier3d::parry::shape as parry_shape;

    mod height_field;
    pub mod shapes;
    mod voxels;
}

pub(super) struct Rapier;

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Body {
    kind: &'static RigidBody,
    link: BodyLink,
    is_disabled: Has<RigidBodyDisabled>,
    is_held: Has<ParkedVelocity>,
    velocity: Option<&'static mut Velocity>,
    force: Option<&'static ExternalForce>,
}

#[derive(QueryData)]
pub(super) struct ColliderState {
    context: Option<&'static RapierContextEntityLink>,
    handle: Option<&'static RapierColliderHandle>,
    offset: Option<&'static ColliderOffset>,
    groups: Option<&'static CollisionGroups>,
    is_sensor: Has<Sensor>,
    is_disabled: Has<ColliderDisabled>,
}

#[derive(SystemParam)]
pub(super) struct Worlds<'w, 's> {
    contexts: Contexts<'w, 's>,
    clock: Res<'w, StepClock>,
    pushes: ResMut<'w, PendingPushes>,
    spawns: Res<'w, Spawns>,
    disabled: Query<'w, 's, (), With<RigidBodyDisabled>>,
    simulations: Query<'w, 's, (Entity, &'static RapierContextSimulation)>,
    wet: Query<'w, 's, (Entity, BodyLink), (With<InWater>, Without<Parked>)>,
}

/// A body as this tick meets it.
struct Sighting<'a> {
    key: BodyKey,
    body: &'a raw::RigidBody,
    gravity: Vec3,
    /// The time from where Rapier has the body to this tick.
    time: f32,
    is_followed: bool,
    /// How far the body moves in that time, and its velocity then.
    moved: Twist,
    velocity: Twist,
}

impl Worlds<'_, '_> {
    /// Gives `None` for a body that Rapier has yet to make, or whose context is paused.
    fn sight(&self, body: &BodyLinkItem) -> Option<Sighting<'_>> {
        let (key, body) = self.contexts.find(body).filter(|(_, body)| body.is_dynamic())?;
        let context = self.contexts.active(key.context)?;
        let pending = self.pushes.get(&key).copied().unwrap_or_default();
        let (gravity, time) =
            (gravity_on(body, context.config), pending.time(self.clock.lead(context.overrun)));
        let (moved, velocity) = pending.predict(Twist::velocity_of(body), gravity, time);
        Some(Sighting { key, body, gravity, time, is_followed: pending.is_followed, moved, velocity })
    }
}

/// Gives the world axes that a body may not move along, and those that it may not turn about.
fn locked_axes(body: &raw::RigidBody) -> (BVec3, BVec3) {
    let slides = [Locks::TRANSLATION_LOCKED_X, Locks::TRANSLATION_LOCKED_Y, Locks::TRANSLATION_LOCKED_Z];
    (slides.map(|axis| body.locked_axes().contains(axis)).into(), body.is_rotation_locked().into())
}

impl PhysicsBackend for Rapier {
    const NAME: &'static str = "Rapier";
    type RigidBody = RigidBody;
    type Collider = Collider;
    type BodyData = Body;
    type ColliderData = ColliderState;
    type Engine = Worlds<'static, 'static>;
    type Shape = SharedShape;
    type Held = ParkedVelocity;
    type Error = Infallible;

    fn watch(watch: &mut Watch<Self>) {
        watch.component::<RigidBody>().component::<RapierRigidBodyHandle>().component::<RigidBodyDisabled>();
        watch.component::<Collider>().component::<RapierColliderHandle>().component::<ColliderOffset>();
        watch.component::<CollisionGroups>().component::<Sensor>().component::<ColliderDisabled>();
    }

    fn is_running(world: &World) -> bool {
        world.resource::<StepClock>().is_running()
    }

    fn kind(body: &RigidBody) -> BodyKind {
        match body {
            RigidBody::Dynamic => BodyKind::Dynamic,
            RigidBody::KinematicPositionBased | RigidBody::KinematicVelocityBased => BodyKind::Kinematic,
            RigidBody::Fixed => BodyKind::Static,
        }
    }

    fn is_enabled(body: &BodyReadOnlyItem) -> bool {
        !body.is_disabled
    }

    fn colliders(worlds: &Worlds, _: Entity, body: &BodyReadOnlyItem, found: &mut Vec<Entity>) {
        if let Some((key, body)) = worlds.contexts.find(&body.link)
            && let Ok(context) = worlds.contexts.get(key.context)
        {
            found.extend(body.colliders().iter().filter_map(|&it| context.colliders.collider_entity(it)));
        }
    }

    fn collider_info(worlds: &Worlds, _: Entity, state: ColliderStateItem) -> Option<ColliderInfo> {
        // Rapier decides which body a collider is on, and scales it, when it takes it in. Until then it does not count.
        let context = worlds.contexts.get(state.context?.0).ok()?;
        let collider = context.colliders.colliders.get(state.handle?.0)?;
        let body = collider.parent().and_then(|body| context.bodies.rigid_body_entity(body));
        let pose = state.offset.map_or(Pose::IDENTITY, |offset| offset.0);
        let groups = state.groups.copied().unwrap_or_default();
        let is_off =
            state.is_sensor || state.is_disabled || body.is_some_and(|it| worlds.disabled.contains(it));
        let info = ColliderInfo::new(body).with_pose(pose);
        (!is_off).then_some(info.with_layers(groups.memberships.bits(), groups.filters.bits()))
    }

    fn shape(collider: &Collider) -> &SharedShape {
        &collider.raw
    }

    fn is_same_shape(shape: &SharedShape, earlier: &SharedShape) -> bool {
        // Welter's clone keeps the old shape alive, so an edit makes a copy, and that cannot have the old address.
        Arc::ptr_eq(&shape.0, &earlier.0)
    }

    fn convert(shape: &SharedShape) -> welter::Result<Shape> {
        shapes::convert(&**shape)
    }

    fn convert_edit(shape: &SharedShape, old: &SharedShape, converted: &Shape) -> Option<Shape> {
        shapes::convert_edit(&**shape, &**old, converted)
    }

    fn motion(worlds: &Worlds, body: &BodyReadOnlyItem) -> Option<BodyMotion> {
        let Sighting { body, gravity, is_followed, moved, velocity, .. } = worlds.sight(&body.link)?;
        let (local, mut pose) =
            (&body.mass_properties().local_mprops, Pose::new(body.translation(), *body.rotation()));
        if moved != Twist::ZERO {
            // The body turns about its centre of mass.
            let center = pose.transform_point(local.local_com) + moved.linear;
            pose = pose.turned(moved.angular);
            pose.position += center - pose.transform_point(local.local_com);
        }

        // Turn the inverse inertia from the principal axes to the world's, and zero it about the locked ones.
        let (no_slide, no_turn) = locked_axes(body);
        let principal = pose.basis() * Pose::new(Vec3::ZERO, local.principal_inertia_local_frame).basis();
        let axes = Mat3::from_diagonal(Vec3::select(no_turn, Vec3::ZERO, Vec3::ONE)) * principal;
        // Rapier gives a mirrored box a negative mass.
        let inverse_inertia =
            axes * Mat3::from_diagonal(local.inv_principal_inertia.abs()) * axes.transpose();
        let mass = MassProperties::new(local.mass().abs(), local.local_com, inverse_inertia, gravity)
            .with_locked_translation(no_slide);
        let time_scale = worlds.clock.time_scale(is_followed);
        Some(BodyMotion::dynamic(pose, velocity.linear, velocity.angular, mass).with_time_scale(time_scale))
    }

    fn is_sleeping(worlds: &Worlds, body: &BodyReadOnlyItem) -> bool {
        worlds.contexts.find(&body.link).is_some_and(|(_, body)| body.is_sleeping())
    }

    /// Rapier's own list lacks the bodies that have been woken since its last step. A wet one would fall freely through the next,
    /// so the flag of each of those is read.
    fn list_awake(worlds: &Worlds, found: &mut Vec<Entity>) -> bool {
        for (context, simulation) in &worlds.simulations {
            let Ok(ContextReadOnlyItem { bodies, .. }) = worlds.contexts.get(context) else { continue };
            found.extend(simulation.islands.active_bodies().filter_map(|it| bodies.rigid_body_entity(it)));
        }
        let is_awake = |link: &BodyLinkItem| worlds.contexts.find(link).is_some_and(|it| !it.1.is_sleeping());
        found.extend(worlds.wet.iter().filter(|(_, link)| is_awake(link)).map(|(entity, _)| entity));
        found.sort_unstable();
        found.dedup();
        true
    }

    fn spawned_at(worlds: &Worlds, body: &BodyReadOnlyItem) -> Option<(Pose, Vec3)> {
        worlds.spawns.get(&worlds.contexts.find(&body.link)?.0).copied()
    }

    fn wake(worlds: &mut Worlds, body: BodyItem, _: &mut EntityCommands) {
        if let Some((key, mut context)) = worlds.contexts.find_mut(&body.link)
            && *body.kind == RigidBody::Dynamic
        {
            context.bodies.bodies[key.handle()].wake_up(true);
            worlds.pushes.entry(key).or_default().wakes = true;
        }
    }

    fn push(worlds: &mut Worlds, body: BodyItem, push: &Push) {
        let Some(Sighting { key, body, gravity, time, velocity, .. }) = worlds.sight(&body.link) else {
            return;
        };
        let mut change = Twist::new(push.linear_velocity, push.angular_velocity) - velocity;
        // Rapier's locks hold back forces, but not a velocity that is set.
        change.linear = Vec3::select(locked_axes(body).0, Vec3::ZERO, change.linear);
        let pending = worlds.pushes.entry(key).or_default();
        pending.add_velocity(change, time);
        pending.add_acceleration(Twist::new(push.linear_acceleration, push.angular_acceleration), time);
        (pending.afloat_in, pending.is_followed) = (Some(gravity), true);
        pending.wakes |= push.keep_awake;
    }

    fn apply_wind(
        worlds: &mut Worlds,
        body: BodyItem,
        motion: &BodyMotion,
        load: &WindLoad,
    ) -> Result<(), Infallible> {
        if let (Some(mass), Some(Sighting { key, time, .. })) = (motion.mass, worlds.sight(&body.link)) {
            let slide = Vec3::select(mass.locked_translation, Vec3::ZERO, load.force / mass.mass);
            let acceleration = Twist::new(slide, mass.inverse_inertia * load.torque);
            worlds.pushes.entry(key).or_default().add_acceleration(acceleration, time);
        }
        Ok(())
    }

    fn joints(worlds: &Worlds, found: &mut Vec<[Entity; 2]>) {
        for context in worlds.contexts.iter() {
            let RapierContextJoints { impulse_joints, multibody_joints, .. } = context.joints;
            let in_force = impulse_joints.iter().filter(|(_, joint)| joint.data.is_enabled());
            let links = multibody_joints.multibodies().flat_map(|whole| {
                whole.links().filter_map(|link| {
                    Some([whole.link(link.parent_id()?)?.rigid_body_handle(), link.rigid_body_handle()])
                })
            });
            let pairs = in_force.map(|(_, joint)| [joint.body1(), joint.body2()]).chain(links);
            let entity = |body| context.bodies.rigid_body_entity(body);
            found.extend(pairs.filter_map(|[a, b]| Some([entity(a)?, entity(b)?])));
        }
    }

    fn hold(
        worlds: &mut Worlds,
        body: BodyItem,
        _: &mut EntityCommands,
    ) -> Result<Option<ParkedVelocity>, Infallible> {
        let found = worlds.contexts.find_mut(&body.link).filter(|_| !body.is_held);
        Ok(found.map(|(key, mut context)| {
            worlds.pushes.remove(&key);
            parking::hold(&mut context, key)
        }))
    }

    fn release(
        worlds: &mut Worlds,
        body: BodyItem,
        held: &ParkedVelocity,
        refloat: Refloat,
        _: &mut EntityCommands,
    ) -> Result<(), Infallible> {
        let velocity = match worlds.contexts.find_mut(&body.link) {
            Some((key, mut context)) => {
                let velocity = parking::release(&mut context, key, *body.kind, held, refloat);
                // Rapier drops a force that the game sets while a body is fixed.
                if let Some(force) = body.force {
                    Twist::new(force.force, force.torque)
                        .set_force_on(&mut context.bodies.bodies[key.handle()]);
                }
                velocity
            }
            None => **held,
        };
        // Rapier may yet apply the zero that it wrote there while the body was held.
        if let Some(mut component) = body.velocity.filter(|_| *body.kind == RigidBody::Dynamic) {
            *component = velocity;
        }
        Ok(())
    }
}
