//! The suite on the engine of the example `custom_engine`, with its own backend and with a wrong one.

use std::convert::Infallible;

use bevy::ecs::query::{QueryItem, ROQueryItem};
use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::prelude::*;
use bevy_welter::physics::conformance;
use bevy_welter::physics::{BodyKind, ColliderInfo, PhysicsBackend, Refloat};
use bevy_welter::welter::{self, BodyMotion, Push, Shape, WindLoad};

use crate::custom_engine::adapter::TinyAdapter;
use crate::custom_engine::engine::{Body, Collider, Frozen, Gravity, TinyEngine};

const SKIPPED: [&str; 7] = [
    "*/capsule|cylinder|cone|hull|rounded|compound|triangle|closed-mesh|open-mesh|heightfield|voxels|half-space",
    "*/*/scaled|stretched|mirrored|nested|nested-mirrored|moving",
    "rays/*/*/kinematic",
    "floating/stone-ring|wooden-ring|sail",
    "children",
    "switches/sensor|disabled|layers|locked|gravity-scale|kind|paused",
    "parking/joined|joined-meanwhile|made-static|reshaped",
];

#[test]
fn the_tiny_engine_conforms() {
    conformance::run(&TinyAdapter(TinyEngine)).assert_conforms(&SKIPPED);
}

#[test]
fn a_wrong_backend_fails_the_cases_that_its_faults_touch() {
    let report = conformance::run(&TinyAdapter(Wrong));
    let failed: Vec<_> = report.failed().map(|case| case.name.as_str()).collect();
    let swollen_ball = ["rays/sphere/plain/static", "rays/sphere/plain/dynamic", "mass/sphere/plain"];
    assert_eq!(failed, [&swollen_ball[..], &["floating/rising-water", "parking/alone"]].concat(), "{report}");
    assert!(report.to_string().contains("parking/alone failed: it panicked: this backend cannot resume"));
}

#[test]
fn a_report_is_refused_for_a_failure_and_for_any_other_skips_than_those_listed() {
    let is_refused = |report: &conformance::Report, skipped: &[&str]| {
        std::panic::catch_unwind(|| report.assert_conforms(skipped)).is_err()
    };
    let report = conformance::run_matching(&TinyAdapter(TinyEngine), "mass/sphere|cone/plain");
    assert!(!is_refused(&report, &["mass/cone"]));
    for skipped in [&[][..], &["mass"], &["mass/cone", "mass/cones"]] {
        assert!(is_refused(&report, skipped), "{skipped:?}");
    }
    assert!(is_refused(&conformance::run_matching(&TinyAdapter(Wrong), "mass/sphere/plain"), &[]));
    assert!(is_refused(&conformance::run_matching(&TinyAdapter(TinyEngine), "nothing"), &[]));
}

/// The tiny engine's backend with three faults: its balls are 3% too wide, it wakes nothing, and it panics on a release.
struct Wrong;

type Data = <TinyEngine as PhysicsBackend>::BodyData;

impl PhysicsBackend for Wrong {
    const NAME: &'static str = "Wrong";
    type RigidBody = Body;
    type Collider = Collider;
    type BodyData = Data;
    type ColliderData = Has<Body>;
    type Engine = Res<'static, Gravity>;
    type Shape = Shape;
    type Held = Frozen;
    type Error = Infallible;

    fn convert(shape: &Shape) -> welter::Result<Shape> {
        Ok(if let Shape::Sphere { radius } = shape { Shape::sphere(1.03 * radius) } else { shape.clone() })
    }

    fn wake(_: &mut Res<Gravity>, _: QueryItem<Data>, _: &mut EntityCommands) {}

    fn push(gravity: &mut Res<Gravity>, body: QueryItem<Data>, push: &Push) {
        if !body.2.is_asleep() {
            TinyEngine::push(gravity, body, push);
        }
    }

    fn release(
        _: &mut Res<Gravity>,
        _: QueryItem<Data>,
        _: &Frozen,
        _: Refloat,
        _: &mut EntityCommands,
    ) -> Result<(), Infallible> {
        panic!("this backend cannot resume");
    }

    fn build(app: &mut App, schedule: InternedScheduleLabel) {
        TinyEngine::build(app, schedule);
    }

    fn kind(body: &Body) -> BodyKind {
        TinyEngine::kind(body)
    }

    fn collider_info(gravity: &Res<Gravity>, entity: Entity, has_body: bool) -> Option<ColliderInfo> {
        TinyEngine::collider_info(gravity, entity, has_body)
    }

    fn shape(collider: &Collider) -> &Shape {
        TinyEngine::shape(collider)
    }

    fn is_same_shape(shape: &Shape, earlier: &Shape) -> bool {
        TinyEngine::is_same_shape(shape, earlier)
    }

    fn motion(gravity: &Res<Gravity>, body: &ROQueryItem<Data>) -> Option<BodyMotion> {
        TinyEngine::motion(gravity, body)
    }

    fn is_sleeping(gravity: &Res<Gravity>, body: &ROQueryItem<Data>) -> bool {
        TinyEngine::is_sleeping(gravity, body)
    }

    fn apply_wind(
        _: &mut Res<Gravity>,
        _: QueryItem<Data>,
        _: &BodyMotion,
        _: &WindLoad,
    ) -> Result<(), Infallible> {
        Ok(())
    }

    fn hold(
        gravity: &mut Res<Gravity>,
        body: QueryItem<Data>,
        commands: &mut EntityCommands,
    ) -> Result<Option<Frozen>, Infallible> {
        TinyEngine::hold(gravity, body, commands)
    }
}
