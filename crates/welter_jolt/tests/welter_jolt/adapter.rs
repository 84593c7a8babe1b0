use welter::glam::Vec3;
use welter::{Displacement, Pose, SeaState, Shape, Water};
use welter_jolt::oxijolt::{self, BodySettings};
use welter_jolt::{Error, exchange, moving_collider, static_collider};

use crate::{Harbour, at};

const CUBE: Shape = Shape::cuboid(1.0, 1.0, 1.0);

#[test]
fn light_cubes_settle_with_any_number_of_collision_steps() {
    for (rate, steps) in [(30.0, 1), (30.0, 2), (60.0, 4), (120.0, 3)] {
        for density in [1.0, 10.0, 50.0, 600.0] {
            let mut harbour = Harbour::still(rate);
            let (id, body) =
                harbour.create(&CUBE, density, at(Pose::at(Vec3::Y * 2.0)).allow_sleeping(false));
            for tick in 0..(20.0 * rate) as u32 {
                harbour.run(0.5 / rate, steps);
                let body = harbour.world.body(body).unwrap();
                let case = format_args!("{density} kg/m³ at {rate} Hz in {steps} steps");
                assert!(body.position().y <= 2.0, "{case}");
                if tick as f32 >= 18.0 * rate {
                    assert!(
                        Vec3::from(body.linear_velocity()).length() < 0.01 && harbour.submerged(id) > 0.0,
                        "{case}"
                    );
                    assert!((harbour.submerged(id) - density / 1000.0).abs() < 0.005, "{case}");
                }
            }
        }
    }
}

#[test]
fn bodies_sleep_and_wake_with_any_number_of_collision_steps() {
    for steps in [1, 4] {
        let mut harbour = Harbour::still(60.0);
        let (id, body) = harbour.create(&Shape::cuboid(2.0, 1.0, 2.0), 300.0, at(Pose::at(Vec3::Y)));
        harbour.run(15.0, steps);
        assert!(harbour.world.body(body).unwrap().is_sleeping() && harbour.env.buoyancy().pieces_read() == 0);
        assert!((harbour.submerged(id) - 0.3).abs() < 0.005);

        harbour.env.waters_mut().set(harbour.ocean, &Water::ocean(SeaState::STILL).with_level(1.0)).unwrap();
        harbour.run(15.0, steps);
        assert!((harbour.world.body(body).unwrap().position().y - 1.2).abs() < 0.005);

        harbour.buoyancy.remove(&mut harbour.env, &mut harbour.world, id).unwrap();
        harbour.run(1.0, steps);
        assert!(harbour.world.body(body).unwrap().position().y < -3.0);
    }
}

#[test]
fn a_nearly_round_capsule_floats_as_high_as_a_ball() {
    let mut harbour = Harbour::still(60.0);
    let ball = harbour.create(&Shape::sphere(0.5), 100.0, at(Pose::IDENTITY)).1;
    let capsule = harbour.create(&Shape::capsule(0.5, 0.002), 100.0, at(Pose::at(Vec3::X * 3.0))).1;
    harbour.run(15.0, 1);
    let [ball, capsule] = [ball, capsule].map(|body| harbour.world.body(body).unwrap().position().y);
    assert!((ball - capsule).abs() < 0.005);
}

#[test]
fn every_collider_fills_the_space_that_its_displacement_does() {
    let tilted = Pose::at(Vec3::new(1.0, 0.5, 0.0)).turned(Vec3::new(0.4, 0.2, 0.9));
    let primitives = [
        CUBE,
        Shape::sphere(0.6),
        Shape::capsule(0.3, 1.0),
        Shape::cylinder(0.4, 1.5),
        Shape::cone(0.5, 1.0),
    ];
    let mut world = Harbour::still(60.0).world;
    for primitive in primitives {
        for scale in [Vec3::ONE, Vec3::new(2.0, -2.0, 2.0), Vec3::new(-1.0, 2.0, 0.7)] {
            let part = |shape: Shape| Shape::compound([(tilted, shape)]);
            for shape in [part(primitive.clone().scaled(scale)), part(primitive.clone()).scaled(scale)] {
                let displacement = Displacement::new(&shape).unwrap();
                let id = world
                    .create_body(&moving_collider(&shape).unwrap(), &BodySettings::new_dynamic())
                    .unwrap();
                let mut body = world.body_mut(id).unwrap();
                // Jolt fills a shape at 1,000 kg/m³. Its hulls of stretched round shapes are faceted.
                let volume = body.mass().unwrap() / 1000.0;
                assert!((volume / displacement.volume() - 1.0).abs() < 0.05, "{volume} m³: {shape:?}");
                body.add_impulse_at_point(
                    Vec3::splat(volume * 1000.0).into(),
                    exchange::position(displacement.center()),
                )
                .unwrap();
                assert!(Vec3::from(body.angular_velocity()).length() < 0.05, "the centres differ: {shape:?}");
            }
        }
    }
}

#[test]
fn a_static_mesh_keeps_its_hollows() {
    let mut harbour = Harbour::still(60.0);
    let rim = [(-4.0, -4.0), (-4.0, 4.0), (4.0, 4.0), (4.0, -4.0)].map(|(x, z)| Vec3::new(x, -1.0, z));
    let bowl = Shape::mesh(rim.into_iter().chain([Vec3::Y * -3.0]), (0..4).map(|n| [n, (n + 1) % 4, 4]));
    let mirrored = static_collider(&bowl.scaled(Vec3::new(-1.0, 1.0, 1.0))).unwrap();
    harbour.world.create_body(&mirrored, &BodySettings::new_static()).unwrap();
    let stone = harbour.create(&Shape::sphere(0.3), 2500.0, at(Pose::IDENTITY)).1;
    harbour.run(10.0, 1);
    let stone = harbour.world.body(stone).unwrap();
    assert!(stone.is_sleeping() && (-2.8..-2.5).contains(&stone.position().y), "{:?}", stone.position());
}

#[test]
fn ballast_that_jolt_knows_of_stands_a_spar_upright() {
    let mut harbour = Harbour::still(60.0);
    let (spar, ballast) = (Shape::cylinder(0.3, 4.0), Vec3::Y * -1.2);
    let collider =
        oxijolt::Shape::new_offset_center_of_mass(&moving_collider(&spar).unwrap(), ballast.into()).unwrap();
    let displacement = Displacement::new(&spar).unwrap();
    let settings = at(Pose::IDENTITY.turned(Vec3::Z * 1.4)).mass(displacement.mass(700.0).unwrap());
    let body = harbour.world.create_body(&collider, &settings).unwrap();
    let id = harbour.buoyancy.add(&mut harbour.env, &harbour.world, body, &displacement).unwrap();
    harbour.buoyancy.set_center_of_mass(id, ballast).unwrap();
    harbour.run(30.0, 1);
    let pose = exchange::pose(&harbour.world.body(body).unwrap());
    assert!((pose.transform_point(Vec3::Y * 2.0).y - 1.2).abs() < 0.02, "{pose:?}");
}

#[test]
fn a_body_removed_from_jolt_in_the_water_is_forgotten_and_bad_calls_change_nothing() {
    let mut harbour = Harbour::still(60.0);
    let [(gone_id, gone), (kept_id, kept)] =
        [0.0, 3.0].map(|x| harbour.create(&CUBE, 100.0, at(Pose::at(Vec3::X * x))));
    harbour.run(0.5, 1);
    harbour.world.remove_body(gone).unwrap();
    harbour.run(10.0, 1);
    assert!(harbour.buoyancy.body_of(gone_id).is_none() && harbour.env.buoyancy().body_count() == 1);
    assert!((harbour.submerged(kept_id) - 0.1).abs() < 0.005);

    let Harbour { env, world, buoyancy, .. } = &mut harbour;
    let (before, cube) = (env.checksum(), Displacement::new(&CUBE).unwrap());
    assert!(buoyancy.add(env, world, gone, &cube).is_err() && buoyancy.add(env, world, kept, &cube).is_err());
    assert!(buoyancy.remove(env, world, gone_id).is_err() && buoyancy.step(env, world, 0).is_err());
    for (shape, density, field) in [(Shape::sphere(-1.0), 500.0, "radius"), (CUBE, f32::NAN, "density")] {
        let refused = buoyancy.create_body(env, world, &shape, density, BodySettings::new_dynamic());
        assert!(matches!(refused, Err(Error::Welter(error)) if error.field() == field));
    }
    assert_eq!((env.checksum(), world.body_count()), (before, 1));
}

#[test]
fn slender_and_tiny_bodies_are_taken_and_lie_flat() {
    for size in [Vec3::new(1.5, 0.01, 0.025), Vec3::new(20.0, 0.1, 0.2), Vec3::new(0.02, 0.01, 0.02)] {
        let mut harbour = Harbour::still(60.0);
        let askew = Pose::IDENTITY.turned(Vec3::new(0.1, 0.5, 0.02));
        let shape = Shape::compound([(askew, Shape::Cuboid { size })]);
        let (id, body) = harbour.create(&shape, 400.0, at(Pose::IDENTITY).allow_sleeping(false));
        harbour.run(20.0, 1);
        let up = exchange::pose(&harbour.world.body(body).unwrap()).transform_pose(askew).basis().y_axis;
        assert!(up.y.abs() > 0.9999 && (harbour.submerged(id) - 0.4).abs() < 0.005, "{up} for {size}");
    }
}

#[test]
fn a_body_outside_the_zone_is_held_still_and_comes_back_afloat_even_if_another_was_removed_meanwhile() {
    let mut harbour = Harbour::still(60.0);
    harbour
        .env
        .waters_mut()
        .set(harbour.ocean, &Water::ocean(SeaState::MODERATE).with_blend_seconds(0.0))
        .unwrap();
    let [(id, body), (lost, other)] =
        [0.0, 9.0].map(|x| harbour.create(&Shape::cuboid(2.0, 1.0, 2.0), 400.0, at(Pose::at(Vec3::X * x))));
    harbour.run(8.0, 1);
    let (player, volume) = (harbour.env.new_id(), welter::ZoneVolume::sphere(30.0));
    harbour.env.zone_mut().set_anchor(player, &volume, Vec3::X * 500.0).unwrap();
    harbour.run(0.01, 1);
    let parked = exchange::pose(&harbour.world.body(body).unwrap());
    harbour.run(2.4, 2);
    assert_eq!(exchange::pose(&harbour.world.body(body).unwrap()), parked);
    assert_eq!((harbour.buoyancy.body_of(id), harbour.env.visits().buoyancy), (Some(body), 0));

    harbour.world.remove_body(other).unwrap();
    harbour.env.zone_mut().set_anchor(player, &volume, Vec3::ZERO).unwrap();
    for _ in 0..120 {
        harbour.run(0.01, 1);
        assert!((harbour.submerged(id) - 0.4).abs() < 0.15);
    }
    assert!(
        harbour.buoyancy.body_of(lost).is_none()
            && exchange::pose(&harbour.world.body(body).unwrap()) != parked
    );
}
