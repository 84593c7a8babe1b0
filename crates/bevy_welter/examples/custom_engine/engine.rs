//! A tiny physics engine, and the backend that ties it to Welter. Its bodies fall, sleep and are pushed, and neither turn nor
//! collide.

use std::convert::Infallible;

use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::prelude::*;
use bevy_welter::physics::{BodyKind, ColliderInfo, PhysicsBackend, Refloat};
use bevy_welter::prelude::*;
use bevy_welter::welter::{self, BodyMotion, MassProperties, Pose, Push, WindLoad};

/// A body falls asleep once it has been slower than this, in m/s, for a second.
const SLEEP_SPEED: f32 = 0.02;

#[derive(Resource)]
pub struct Gravity(pub Vec3);

#[derive(Component, Clone, Copy)]
#[require(Transform, Dynamics)]
pub enum Body {
    Dynamic { mass: f32 },
    Static,
}

#[derive(Component)]
pub struct Collider(pub Shape);

#[derive(Component, Default)]
pub struct Dynamics {
    pub velocity: Vec3,
    /// What acts through the next step, besides gravity.
    acceleration: Vec3,
    slow_seconds: f32,
}

impl Dynamics {
    pub fn is_asleep(&self) -> bool {
        self.slow_seconds > 1.0
    }
}

/// The step leaves a body with this alone.
#[derive(Component)]
pub struct Frozen;

fn step(
    (time, gravity): (Res<Time>, Res<Gravity>),
    bodies: Query<(&Body, &mut Transform, &mut Dynamics), Without<Frozen>>,
) {
    let seconds = time.delta_secs();
    for (body, mut transform, mut dynamics) in bodies {
        if matches!(body, Body::Dynamic { .. }) && !dynamics.is_asleep() {
            let acceleration = gravity.0 + std::mem::take(&mut dynamics.acceleration);
            dynamics.velocity += acceleration * seconds;
            transform.translation += dynamics.velocity * seconds;
            let is_slow = dynamics.velocity.length() < SLEEP_SPEED;
            dynamics.slow_seconds = if is_slow { dynamics.slow_seconds + seconds } else { 0.0 };
        }
    }
}

pub struct TinyEngine;

// These are what `BodyData` gives to a method that reads a body, and to one that writes it.
type ReadBody<'a> = (&'a Body, &'a Transform, &'a Dynamics);
type WriteBody<'a> = (&'a Body, Mut<'a, Transform>, Mut<'a, Dynamics>);

impl PhysicsBackend for TinyEngine {
    const NAME: &'static str = "Tiny";
    type RigidBody = Body;
    type Collider = Collider;
    type BodyData = (&'static Body, &'static mut Transform, &'static mut Dynamics);
    type ColliderData = Has<Body>;
    type Engine = Res<'static, Gravity>;
    type Shape = Shape;
    type Held = Frozen;
    type Error = Infallible;

    fn build(app: &mut App, schedule: InternedScheduleLabel) {
        app.insert_resource(Gravity(Vec3::NEG_Y * 9.81));
        app.add_systems(schedule, step.after(WelterSystems::Publish));
    }

    fn kind(body: &Body) -> BodyKind {
        match body {
            Body::Dynamic { .. } => BodyKind::Dynamic,
            Body::Static => BodyKind::Static,
        }
    }

    fn collider_info(_: &Res<Gravity>, entity: Entity, has_body: bool) -> Option<ColliderInfo> {
        Some(ColliderInfo::new(has_body.then_some(entity)))
    }

    fn shape(collider: &Collider) -> &Shape {
        &collider.0
    }

    fn is_same_shape(shape: &Shape, earlier: &Shape) -> bool {
        shape == earlier
    }

    fn convert(shape: &Shape) -> welter::Result<Shape> {
        Ok(shape.clone())
    }

    fn motion(gravity: &Res<Gravity>, &(body, transform, dynamics): &ReadBody) -> Option<BodyMotion> {
        let &Body::Dynamic { mass } = body else { return None };
        // An inverse inertia of zero says that the body cannot turn.
        let mass = MassProperties::new(mass, Vec3::ZERO, Mat3::ZERO, gravity.0);
        let pose = Pose::new(transform.translation, transform.rotation);
        Some(BodyMotion::dynamic(pose, dynamics.velocity, Vec3::ZERO, mass))
    }

    fn is_sleeping(_: &Res<Gravity>, (.., dynamics): &ReadBody) -> bool {
        dynamics.is_asleep()
    }

    fn wake(_: &mut Res<Gravity>, (.., mut dynamics): WriteBody, _: &mut EntityCommands) {
        dynamics.slow_seconds = 0.0;
    }

    fn push(_: &mut Res<Gravity>, (.., mut dynamics): WriteBody, push: &Push) {
        dynamics.velocity = push.linear_velocity;
        dynamics.acceleration += push.linear_acceleration;
        if push.keep_awake {
            dynamics.slow_seconds = 0.0;
        }
    }

    fn apply_wind(
        _: &mut Res<Gravity>,
        (body, _, mut dynamics): WriteBody,
        _: &BodyMotion,
        load: &WindLoad,
    ) -> Result<(), Infallible> {
        if let &Body::Dynamic { mass } = body {
            dynamics.acceleration += load.force / mass;
        }
        Ok(())
    }

    fn hold(
        _: &mut Res<Gravity>,
        _: WriteBody,
        _: &mut EntityCommands,
    ) -> Result<Option<Frozen>, Infallible> {
        Ok(Some(Frozen))
    }

    fn release(
        _: &mut Res<Gravity>,
        (_, mut transform, mut dynamics): WriteBody,
        _: &Frozen,
        refloat: Refloat,
        _: &mut EntityCommands,
    ) -> Result<(), Infallible> {
        let pose = Pose::new(transform.translation, transform.rotation);
        if let Some(motion) = refloat.apply(pose, dynamics.velocity, Vec3::ZERO) {
            (transform.translation, dynamics.velocity) = (motion.pose.position, motion.linear_velocity);
        }
        dynamics.slow_seconds = 0.0;
        Ok(())
    }
}
