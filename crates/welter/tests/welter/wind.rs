//! The wind, and what it pushes.

use welter::glam::{Mat3, Vec3};
use welter::{BodyMotion, Environment, MassProperties, Pose, Sail, Wind, WindVolume, Windage};

use crate::draw_vector;
use crate::engine::GRAVITY;
use crate::level::Level;

fn at(env: &Environment, point: Vec3) -> Vec3 {
    env.winds().at(point).unwrap()
}

fn body(mass: f32, velocity: Vec3) -> BodyMotion {
    BodyMotion::dynamic(
        Pose::IDENTITY,
        velocity,
        Vec3::ZERO,
        MassProperties::new(mass, Vec3::ZERO, Mat3::ZERO, GRAVITY),
    )
}

#[test]
fn gusts_keep_their_mean_and_their_bound_and_travel_with_the_wind() {
    let mut env = Environment::default();
    env.winds_mut().set_wind(&Wind::new(Vec3::X * 6.0).with_gustiness(0.5)).unwrap();
    let record: Vec<_> = (0..36_000)
        .map(|_| {
            env.step();
            [0.0, 3.0, -3.0].map(|x| at(&env, Vec3::X * x))
        })
        .collect();
    let mean = record.iter().map(|speeds| speeds[0].as_dvec3()).sum::<welter::glam::DVec3>() / 36_000.0;
    assert!(mean.as_vec3().abs_diff_eq(Vec3::X * 6.0, 0.1), "{mean}");
    let (least, most) =
        record.iter().fold((6.0_f32, 6.0_f32), |(a, b), now| (a.min(now[0].x), b.max(now[0].x)));
    assert!((3.0..4.0).contains(&least) && (8.0..9.0).contains(&most), "{least}, {most}");
    // Half a second later the air is 3 m downwind.
    let gap =
        |place: usize| record.iter().zip(&record[30..]).map(|(a, b)| a[0].distance(b[place])).sum::<f32>();
    assert!(gap(1) < 0.4 * gap(2), "{} against {}", gap(1), gap(2));
}

#[test]
fn neither_the_tick_rate_nor_an_origin_shift_nor_a_turning_wind_makes_the_gusts_jump() {
    let after_a_minute = |rate: f32| {
        let mut level = Level::at_rate(rate).blowing(Wind::new(Vec3::new(5.0, 0.0, 2.0)));
        level.run(60.0);
        level.0
    };
    let (mut env, slow, shift) =
        (after_a_minute(120.0), after_a_minute(30.0), Vec3::new(4096.0, 8.0, -512.0));
    env.shift_origin(shift).unwrap();
    for point in (0..50).map(|trial| draw_vector(trial, 0) * 100.0) {
        assert!(at(&env, point - shift).abs_diff_eq(at(&slow, point), 0.01));
    }
    for tick in 0..600 {
        let (before, turn) = (at(&env, Vec3::ZERO), Pose::IDENTITY.turned(Vec3::Y * 0.002 * tick as f32));
        env.winds_mut().set_wind(&Wind::new(turn.transform_point(Vec3::new(5.0, 0.0, 2.0)))).unwrap();
        env.step();
        assert!(at(&env, Vec3::ZERO).distance(before) < 0.1);
    }
}

#[test]
fn a_fan_an_updraught_a_shelter_and_a_blast_act_only_where_and_while_they_should() {
    let breeze = Vec3::Z * 2.0;
    let mut env = Level::default().blowing(Wind::new(breeze).with_gustiness(0.0)).0;
    let facing_x = Pose::at(Vec3::X * 100.0).turned(Vec3::Y * -std::f32::consts::FRAC_PI_2);
    for volume in [
        WindVolume::fan(1.0, 6.0, 10.0).carried(facing_x),
        WindVolume::updraught(2.0, 20.0, 7.0).carried(Pose::at(Vec3::X * 200.0)),
        WindVolume::shelter(8.0).carried(Pose::at(Vec3::X * 300.0)),
    ] {
        let id = env.new_id();
        env.winds_mut().set_volume(id, &volume).unwrap();
    }
    env.blast(Vec3::ZERO, 3.0).unwrap();
    for (point, added) in [
        ([105.0, 0.4, 0.0], Vec3::X * 10.0),
        ([105.0, 0.75, 0.0], Vec3::X * 5.0),
        ([107.1, 0.0, 0.0], Vec3::ZERO),
        ([200.0, 15.0, 0.9], Vec3::Y * 7.0),
        ([303.0, 0.0, 0.0], -breeze),
        ([-2.0, 0.0, 0.0], Vec3::X * -40.0),
        ([6.1, 0.0, 0.0], Vec3::ZERO),
    ] {
        assert!(at(&env, point.into()).abs_diff_eq(breeze + added, 0.03), "{point:?}");
    }
    (0..15).for_each(|_| env.step());
    assert_eq!(at(&env, Vec3::X * -2.0), breeze);
}

#[test]
fn windage_is_quadratic_drag_and_never_blows_a_leaf_faster_than_the_wind() {
    let env = Level::default().blowing(Wind::new(Vec3::X * 12.0).with_gustiness(0.0)).0;
    let force = |body| env.winds().load(&body, Some(&Windage::new(2.0)), None).unwrap().force;
    assert!(force(body(500.0, Vec3::X * 2.0)).abs_diff_eq(Vec3::X * 0.5 * 1.225 * 2.0 * 100.0, 0.1));
    assert!((11.0..12.0).contains(&(force(body(0.001, Vec3::ZERO)).x / 0.001 / 60.0)));
    assert_eq!(force(BodyMotion::sensor(Pose::IDENTITY)), Vec3::ZERO);
}

#[test]
fn a_sail_drives_close_hauled_on_either_tack_and_not_head_to_wind() {
    let load = |degrees_off_bow: f32, sheet: Option<f32>| {
        let wind =
            Pose::IDENTITY.turned(Vec3::Y * degrees_off_bow.to_radians()).transform_point(Vec3::Z * 10.0);
        let (env, mut sail) =
            (Level::default().blowing(Wind::new(wind).with_gustiness(0.0)).0, Sail::new(20.0, Vec3::Y * 3.0));
        sail.sheet = sheet;
        env.winds().load(&body(1000.0, Vec3::ZERO), None, Some(&sail)).unwrap()
    };
    let pressure = 0.5 * 1.225 * 20.0 * 100.0;
    let (port, starboard) = (load(35.0, None), load(-35.0, None));
    assert!(-port.force.z > 0.5 * pressure && port.force.x > pressure && port.boom > 0.0, "{port:?}");
    assert!(starboard.force.abs_diff_eq(port.force * Vec3::new(-1.0, 1.0, 1.0), 0.1) && starboard.boom < 0.0);
    assert!((port.torque.z + 3.0 * port.force.x).abs() < 0.1, "it heels to leeward");
    assert!(load(0.0, None).force.z > 0.0 && load(35.0, Some(1.5)).force.z > 0.0, "it luffs");
    assert!((1.1..1.5).contains(&(-load(180.0, None).force.z / pressure)));
}
