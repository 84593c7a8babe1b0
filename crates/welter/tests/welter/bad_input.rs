//! Nonsense gets an error that names its field, and changes nothing.

use welter::glam::{Mat3, Quat, Vec2, Vec3};
use welter::{
    BodyMotion, Displacement, Environment, Error, MassProperties, Pose, SeaState, Settings, Shape, SimdLevel,
    Water, WaterDrag, Wave,
};

use crate::engine::{GRAVITY, World};
use crate::{draw, draw_vector, pinned};

const NAN: f32 = f32::NAN;

#[test]
fn a_senseless_shape_is_refused_by_name() {
    let ball = || Shape::sphere(1.0);
    let mut cases = vec![
        (Shape::mesh([], []), "triangles"),
        (Shape::mesh([Vec3::X; 3], [[0, 1, 3]]), "triangles"),
        (Shape::mesh([Vec3::X, Vec3::Y, Vec3::NAN], [[0, 1, 2]]), "vertices"),
        (Shape::mesh(Vec3::AXES, [[0, 1, 2]]), "points"),
        (Shape::convex_hull([]), "points"),
        (Shape::convex_hull([Vec3::ONE; 9]), "points"),
        (Shape::convex_hull((0..9).map(|n| Vec3::ONE * n as f32)), "points"),
        (Shape::convex_hull((0..50).map(|n| draw_vector(n, 0).reject_from(Vec3::ONE))), "points"),
        (Shape::compound([]), "parts"),
        (Shape::compound([(Pose::at(Vec3::NAN), ball())]), "position"),
        (
            Shape::compound([(Pose::new(Vec3::ZERO, Quat::from_xyzw(0.0, 0.0, 0.0, 0.0)), ball())]),
            "rotation length",
        ),
        (Shape::capsule(1.0, -1.0), "length"),
        (ball().scaled(Vec3::new(1.0, 0.0, 1.0)), "scale"),
        (ball().scaled(Vec3::NAN), "scale"),
        (ball().scaled(Vec3::splat(1.0e5)), "scaled size"),
        ((0..40).fold(ball(), |shape, _| shape.scaled(Vec3::NEG_ONE)), "shape nesting"),
        // 2³⁰ parts if it were ever multiplied out.
        ((0..30).fold(ball(), |shape, _| Shape::compound(vec![(Pose::IDENTITY, shape); 2])), "parts"),
    ];
    for bad in [NAN, f32::INFINITY, 0.0, -1.0] {
        cases.extend([
            (Shape::sphere(bad), "radius"),
            (Shape::cuboid(1.0, bad, 1.0), "size"),
            (Shape::capsule(bad, 1.0), "radius"),
            (Shape::cylinder(1.0, bad), "height"),
            (Shape::cone(bad, 1.0), "radius"),
        ]);
    }
    for (index, (shape, field)) in cases.into_iter().enumerate() {
        let error = Displacement::new(&shape).expect_err(field);
        assert!(error.field() == field && error.to_string().contains(field), "case {index}: {error}");
    }
}

#[test]
fn a_refused_call_leaves_game_state_as_it_was() {
    let mut world = pinned::start(SimdLevel::best());
    world.run(2.0);
    let (ocean, body, stale) = (world.ocean, world.bodies[0].id, world.bodies[1].id);
    let env = &mut world.env;
    env.buoyancy_mut().remove(stale).unwrap();
    let before = env.checksum();

    let listed = |wave| Water::ocean(SeaState::from_waves([wave]));
    for (water, field) in [
        (Water::default().with_level(NAN), "level"),
        (Water::default().with_density(0.0), "density"),
        (Water::default().with_current(Vec3::INFINITY), "current"),
        (Water::default().with_blend_seconds(-1.0), "blend_seconds"),
        (Water::ocean(SeaState::from_wind(-1.0, Vec2::X)), "speed"),
        (Water::ocean(SeaState::from_wind(5.0, Vec2::ZERO)), "direction"),
        (Water::ocean(SeaState::CALM.with_wave_count(0)), "wave_count"),
        (Water::ocean(SeaState::from_waves([Wave::new(Vec2::X, 9.0, 0.1); 17])), "waves"),
        (listed(Wave::new(Vec2::NAN, 9.0, 1.0)), "direction"),
        (listed(Wave::new(Vec2::X, 0.0, 1.0)), "wavelength"),
        (listed(Wave::new(Vec2::X, 9.0, -1.0)), "amplitude"),
        (listed(Wave::new(Vec2::X, 9.0, 1.0).with_phase(NAN)), "phase"),
    ] {
        for id in [ocean, stale] {
            assert_eq!(env.waters_mut().set(id, &water).unwrap_err().field(), field);
        }
    }

    let mass = MassProperties::new(1.0, Vec3::ZERO, Mat3::IDENTITY, GRAVITY);
    let with = |mass| BodyMotion::dynamic(Pose::IDENTITY, Vec3::ZERO, Vec3::ZERO, mass);
    for (motion, field) in [
        (BodyMotion::sensor(Pose::at(Vec3::NAN)), "position"),
        (BodyMotion::sensor(Pose::new(Vec3::ZERO, Quat::NAN)), "rotation length"),
        (BodyMotion::dynamic(Pose::IDENTITY, Vec3::NAN, Vec3::ZERO, mass), "linear_velocity"),
        (BodyMotion::dynamic(Pose::IDENTITY, Vec3::ZERO, Vec3::INFINITY, mass), "angular_velocity"),
        (with(MassProperties::new(0.0, Vec3::ZERO, Mat3::IDENTITY, GRAVITY)), "mass"),
        (with(MassProperties::new(1.0, Vec3::ZERO, Mat3::NAN, GRAVITY)), "inverse_inertia"),
        (with(MassProperties::new(1.0, Vec3::ZERO, Mat3::IDENTITY, Vec3::NAN)), "gravity"),
    ] {
        assert_eq!(env.buoyancy_mut().report(body, &motion).unwrap_err().field(), field);
    }

    let ball = Displacement::new(&Shape::sphere(1.0)).unwrap();
    assert_eq!(
        env.buoyancy_mut().set(body, &ball, WaterDrag::NONE.with_linear(-1.0)).unwrap_err().field(),
        "drag.linear"
    );
    let gone = Error::Unknown { field: "body", id: stale };
    assert_eq!(env.buoyancy_mut().report(stale, &with(mass)), Err(gone));
    assert_eq!(env.buoyancy_mut().remove(stale), Err(gone));
    assert_eq!(env.buoyancy().in_water(stale), Err(gone));
    assert_eq!(env.waters_mut().remove(stale), Err(Error::Unknown { field: "water", id: stale }));
    assert_eq!(env.shift_origin(Vec3::NAN).unwrap_err().field(), "shift");
    assert_eq!(env.set_tick_rate(1000.0).unwrap_err().field(), "tick_rate");
    assert_eq!(env.checksum(), before);

    let surface = env.waters().surface(ocean).unwrap();
    assert_eq!(surface.height(Vec2::NAN).unwrap_err().field(), "point");
    assert_eq!(surface.heights(&[Vec2::X; 3], &mut [0.0; 2]).unwrap_err().field(), "heights");
    assert_eq!(Environment::new(Settings::default().with_tick_rate(NAN)).unwrap_err().field(), "tick_rate");
}

#[test]
fn a_body_removed_in_the_water_after_its_report_leaves_no_trace() {
    let mut world = World::new(Settings::default(), &Water::ocean(SeaState::STILL));
    let id = world.add_box(Vec3::ONE, 500.0, Pose::IDENTITY).id;
    world.run(1.0);
    let env = &mut world.env;
    env.buoyancy_mut().report(id, &BodyMotion::sensor(Pose::IDENTITY)).unwrap();
    env.buoyancy_mut().remove(id).unwrap();
    env.step();
    assert!(env.buoyancy().pushes().is_empty() && env.buoyancy().events().is_empty());
    assert_eq!(env.buoyancy().body_count(), 0);
}

#[test]
fn a_full_pool_refuses_and_counts_and_keeps_what_it_has() {
    let mut env = Environment::new(Settings::default().with_max_bodies(2).with_max_waters(0)).unwrap();
    let ball = Displacement::new(&Shape::sphere(1.0)).unwrap();
    let ids = [(); 3].map(|()| env.new_id());
    let results = ids.map(|id| env.buoyancy_mut().set(id, &ball, WaterDrag::DEFAULT));
    assert_eq!(results, [Ok(()), Ok(()), Err(Error::Full { field: "max_bodies", capacity: 2 })]);
    assert_eq!(env.buoyancy_mut().set(ids[0], &ball, WaterDrag::NONE), Ok(()));
    assert_eq!(env.waters_mut().set(ids[2], &Water::default()).unwrap_err().field(), "max_waters");
    assert_eq!((env.buoyancy().body_count(), env.buoyancy().refused(), env.waters().refused()), (2, 1, 1));
}

#[test]
fn extreme_but_lawful_bodies_never_make_a_nan() {
    let mut env = Environment::default();
    let (ocean, id) = (env.new_id(), env.new_id());
    env.waters_mut().set(ocean, &Water::ocean(SeaState::STORM)).unwrap();
    let mut pushes = 0;
    for trial in 0..20_000 {
        let power = |what: u32, decades: f32| libm::exp10f(decades * draw(trial, what));
        let (a, b) = (power(0, 3.9), power(1, 3.9));
        let shapes = [Shape::cuboid(a, b, a), Shape::capsule(a, b), Shape::cone(a, b), Shape::cylinder(b, a)];
        let Ok(displacement) = Displacement::new(&shapes[trial % 4]) else { continue };
        let drag = WaterDrag::DEFAULT.with_linear(power(2, 2.9)).with_quadratic(power(3, 2.9));
        env.buoyancy_mut().set(id, &displacement, drag).unwrap();
        let pose = Pose::at(draw_vector(trial, 0) * power(4, 5.0))
            .turned(draw_vector(trial, 1) * (trial % 3) as f32);
        let inverse_inertia = Mat3::from_diagonal(Vec3::new(power(5, 15.0), 0.0, power(6, 15.0)));
        let mass =
            MassProperties::new(power(7, 8.9), Vec3::ZERO, inverse_inertia, GRAVITY * (trial % 5) as f32);
        let [linear, angular] = [2, 3].map(|what| draw_vector(trial, what) * power(8 + what, 4.9));
        env.buoyancy_mut().report(id, &BodyMotion::dynamic(pose, linear, angular, mass)).unwrap();
        env.step();
        pushes += env.buoyancy().pushes().len();
        let state =
            format!("{:?}", (env.buoyancy().pushes(), env.buoyancy().events(), env.buoyancy().in_water(id)));
        assert!(!state.contains("NaN") && !state.contains("inf"), "{:?}: {state}", shapes[trial % 4]);
    }
    assert!(pushes > 5000, "{pushes}");
}
