//! Floats ordinary Avian bodies, and makes solids of its colliders.

mod ballast;
mod colliders;
mod hold;
mod obstacles;
mod wind;

use avian3d::dynamics::integrator::VelocityIntegrationData;
use avian3d::prelude::*;
use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use welter::{BodyMotion, MassProperties, Pose};

use self::colliders::AvianParts;
use crate::game::{
    ComputedDisplacement, ErrorLog, Flammable, FloaterEntities, Parked, SolidsInUse, Source, TickSchedule,
    WantsId, Water, WaterInUse, WelterId, WelterState, WelterSystems, ZoneAnchor,
};
use crate::metering::AddMetered;

/// Floats every dynamic Avian body, lets the wind push those that opt in, and offers static and kinematic colliders as solids.
/// It does nothing in an app without Avian's plugins.
#[derive(Clone, Copy, Debug, Default)]
pub struct AvianPlugin;

impl Plugin for AvianPlugin {
    fn build(&self, app: &mut App) {
        use WelterSystems::{Describe, Identify, Publish, Reconcile, Report};
        let schedule = TickSchedule::of(app).0;
        // Avian takes one more step after it is paused, and none at a speed of zero.
        let running = |time: Option<Res<Time<Physics>>>| {
            time.is_some_and(|time| {
                if time.is_paused() { !time.delta().is_zero() } else { time.relative_speed_f64() > 0.0 }
            })
        };
        let describe_obstacles =
            obstacles::describe_obstacles.in_set(Source::Avian(Describe)).after(colliders::describe_bodies);
        let shapes_are_needed = |users: Query<
            (),
            Or<(With<Water>, With<Flammable>, With<ZoneAnchor>, (With<AvianParts>, Without<RigidBody>))>,
        >| !users.is_empty();
        let blow = wind::blow_bodies.run_if(running).in_set(Source::Avian(Report)).after(report_bodies);
        app.add_observer(queue_for_id)
            .add_observer(hold::hold)
            .add_observer(hold::release)
            .add_observer(hold::note_late_body)
            .add_metered(schedule, hold::catch_up.in_set(Source::Avian(Identify)))
            .add_metered(schedule, ballast::ballast_hulls.in_set(Source::Avian(Reconcile)))
            .add_metered(
                schedule,
                colliders::describe_bodies.in_set(Source::Avian(Describe)).run_if(shapes_are_needed),
            )
            .add_metered(schedule, blow)
            .add_metered(schedule, describe_obstacles.in_set(SolidsInUse))
            .configure_sets(schedule, Identify.after(PhysicsSystems::Prepare))
            .configure_sets(schedule, Publish.before(PhysicsSystems::StepSimulation))
            .add_metered(
                schedule,
                (
                    report_bodies.in_set(Source::Avian(Report)).run_if(running),
                    // Only one tick tells that the water has changed, and that may be in a pause.
                    (wake_bodies, push_bodies.run_if(running)).chain().in_set(Source::Avian(Publish)),
                )
                    .in_set(WaterInUse)
                    .run_if(resource_exists::<FloaterEntities>),
            );
    }
}

fn queue_for_id(added: On<Add, (RigidBody, Collider)>, mut commands: Commands) {
    commands.entity(added.entity).try_insert_if_new(WantsId::default());
}

#[derive(QueryData)]
struct Body {
    position: &'static Position,
    rotation: &'static Rotation,
    linear_velocity: &'static LinearVelocity,
    angular_velocity: &'static AngularVelocity,
    mass: Ref<'static, ComputedMass>,
    center: Ref<'static, ComputedCenterOfMass>,
    inertia: &'static ComputedAngularInertia,
    gravity_scale: Option<&'static GravityScale>,
    locks: Option<&'static LockedAxes>,
}

/// One on each world axis that a body may move along and turn about, and zero on the locked ones.
fn freedom(locks: Option<&LockedAxes>) -> (Vec3, Vec3) {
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

impl BodyItem<'_, '_> {
    fn motion(&self, gravity: Vec3) -> BodyMotion {
        let pose = Pose::new(self.position.0, self.rotation.0);
        let axes = Mat3::from_diagonal(freedom(self.locks).1) * pose.basis();
        let inverse_inertia = axes * self.inertia.inverse().to_mat3() * axes.transpose();
        let gravity = gravity * self.gravity_scale.map_or(1.0, |scale| scale.0);
        let mass = MassProperties::new(self.mass.value(), self.center.0, inverse_inertia, gravity);
        BodyMotion::dynamic(pose, self.linear_velocity.0, self.angular_velocity.0, mass)
    }
}

fn report_bodies(
    mut state: ResMut<WelterState>,
    gravity: Res<Gravity>,
    bodies: Query<
        (Entity, &WelterId, &ComputedDisplacement, Has<Sleeping>, Body),
        (With<AvianParts>, Without<Parked>),
    >,
    mut errors: ErrorLog,
) {
    for (entity, id, computed, sleeping, body) in &bodies {
        // Avian lets a body sleep on when its mass changes.
        let is_laden = body.mass.is_changed() || body.center.is_changed();
        if computed.is_body() && (!sleeping || is_laden || state.buoyancy().needs_report(id.0)) {
            let result = state.buoyancy_mut().report(id.0, &body.motion(gravity.0));
            errors.check_report(&mut state, entity, id.0, result);
        }
    }
}

/// Wakes the sleepers that the water moves, and those that it no longer holds up because they opted out.
fn wake_bodies(
    mut commands: Commands,
    state: Res<WelterState>,
    sleepers: Query<(Entity, &WelterId), (With<Sleeping>, With<AvianParts>)>,
    remeasured: Query<(Entity, &ComputedDisplacement), (With<Sleeping>, Changed<ComputedDisplacement>)>,
    mut lost: RemovedComponents<ComputedDisplacement>,
) {
    let pushes = state.buoyancy().pushes();
    if !pushes.is_empty() {
        let pushed = |id: &WelterId| pushes.binary_search_by_key(&id.0, |push| push.body).is_ok();
        for (entity, _) in sleepers.iter().filter(|(_, id)| pushed(id)) {
            commands.queue_silenced(WakeBody(entity));
        }
    }
    let unfit = remeasured.iter().filter(|(_, computed)| !computed.is_body()).map(|(entity, _)| entity);
    for entity in lost.read().chain(unfit).filter(|&entity| sleepers.contains(entity)) {
        commands.queue_silenced(WakeBody(entity));
    }
}

fn push_bodies(
    state: Res<WelterState>,
    roster: Res<FloaterEntities>,
    mut bodies: Query<
        (
            &mut LinearVelocity,
            &mut AngularVelocity,
            &mut VelocityIntegrationData,
            Option<&mut SleepTimer>,
            Option<&LockedAxes>,
        ),
        With<AvianParts>,
    >,
) {
    for push in state.buoyancy().pushes() {
        let body = roster.entity(push.body).and_then(|entity| bodies.get_mut(entity).ok());
        let Some((mut linear, mut angular, mut integration, timer, locks)) = body else { continue };
        // Avian's locks hold back forces, but not a velocity that is set.
        let slides = freedom(locks).0;
        linear.0 = push.linear_velocity * slides + linear.0 * (Vec3::ONE - slides);
        angular.0 = push.angular_velocity;
        integration.apply_linear_acceleration(push.linear_acceleration);
        integration.apply_angular_acceleration(push.angular_acceleration);
        if let Some(mut timer) = timer.filter(|_| push.keep_awake) {
            timer.0 = 0.0;
        }
    }
}
