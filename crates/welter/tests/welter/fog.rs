//! The fan, and the fog's opacity.

use std::f32::consts::TAU;

use welter::glam::Vec3;
use welter::{Fan, FogStyle, Pose, Shape, Sight};

use crate::level::{Level, clutter};

const STYLE: FogStyle = FogStyle::RESTRAINED;
const PLAYER: Sight = Sight::new(14.0);

fn update(fan: &mut Fan, level: &Level, sight: Sight, position: Vec3, seconds: f64) {
    fan.update(&sight, Pose::at(position), level.0.solids(), &level.0.perception().filter(), seconds)
        .unwrap();
}

fn fan_at(level: &Level, rays: usize, sight: Sight, position: Vec3) -> Fan {
    let mut fan = Fan::new(rays);
    update(&mut fan, level, sight, position, 0.0);
    fan
}

fn around(turns: f32, distance: f32) -> Vec3 {
    let (sin, cos) = libm::sincosf(TAU * turns);
    Vec3::new(cos, 0.0, sin) * distance
}

#[test]
fn the_ray_count_is_kept_in_its_range() {
    assert_eq!(
        [0, 96, Fan::MOBILE_RAYS, Fan::DESKTOP_RAYS, 256, 9000].map(|rays| Fan::new(rays).rays()),
        [96, 96, 128, 192, 256, 256]
    );
}

#[test]
fn in_the_open_it_is_clear_then_fades_and_the_radii_scale_with_the_range() {
    for scale in [1.0, 2.5] {
        let fan = fan_at(&Level::default(), 192, Sight::new(14.0 * scale), Vec3::ZERO);
        assert!(fan.hits().all(|hit| hit == 14.0 * scale));
        for turns in [0.0, 0.13, 0.5, 0.999] {
            let at = |distance: f32| STYLE.opacity(&fan, around(turns, distance * scale));
            assert_eq!([at(0.0), at(5.0), at(11.24), at(14.01), at(500.0)], [0.0, 0.0, 0.0, 0.38, 0.38]);
            assert!(
                0.0 < at(11.3) && at(11.3) < at(12.0) && at(13.9) < 0.38 && (at(12.625) - 0.19).abs() < 1e-5
            );
            assert_eq!(STYLE.wall_visibility(&fan, around(turns, 13.9 * scale)), 1.0);
        }
    }
    assert_eq!([11.0, 12.625, 14.0].map(|distance| STYLE.radial_visibility(distance, 14.0)), [1.0, 0.5, 0.0]);
}

#[test]
fn a_wall_is_hit_at_its_known_distance_and_casts_a_restrained_shadow() {
    let mut level = Level::default();
    level.wall(5.08);
    level.block([-3.0, -9.0], [-2.0, 9.0], 0.8);
    let fan = fan_at(&level, 192, PLAYER, Vec3::ZERO);
    for (ray, expected) in [(0, 5.0), (24, 5.0 * 2.0_f32.sqrt()), (160, 10.0), (48, 14.0), (96, 14.0)] {
        assert!((fan.hit(ray) - expected).abs() < 1e-3, "ray {ray}: {}", fan.hit(ray));
    }
    let at = |x: f32| STYLE.opacity(&fan, Vec3::X * x);
    assert!(at(3.0) == 0.0 && at(4.2) < at(5.0) && at(5.0) < at(9.0));
    // At the wall's foot the five angles are 0, 10.3° and 20.6° off its normal.
    let shadow = |degrees: f32| {
        let share = (5.0 - 5.0 / libm::cosf(degrees.to_radians()) + 1.35) / 2.7;
        share * share * (3.0 - 2.0 * share)
    };
    assert!(
        (at(5.0) - 0.1216 * (0.36 * shadow(0.0) + 0.48 * shadow(10.313) + 0.16 * shadow(20.626))).abs()
            < 1e-4
    );
    assert!(STYLE.wall_visibility(&fan, Vec3::X * 9.0) < 1e-6 && (at(9.0) - 0.1216).abs() < 1e-6);
    assert!((0..10_000).all(|n| STYLE.opacity(&fan, around(n as f32 * 0.618, n as f32 * 0.001_125)) <= 0.14));
    assert!(
        FogStyle::DARKNESS.opacity(&fan, Vec3::X * 9.0) > 0.9999
            && FogStyle::DARKNESS.opacity(&fan, Vec3::Z * 20.0) == 1.0
    );
}

#[test]
fn neighbouring_angles_differ_little_even_across_angle_zero() {
    let mut level = Level::default();
    // One edge of this shadow lies along angle 0.
    level.block([3.0, 0.08], [4.0, 2.0], 3.0);
    level.solid(&Shape::cylinder(0.5, 3.0), Pose::at(Vec3::new(-3.0, 1.5, 1.0)));
    for rays in [96, 128, 192] {
        let fan = fan_at(&level, rays, PLAYER, Vec3::ZERO);
        for distance in [1.0, 4.0, 7.0, 11.0] {
            let at = |ray: f32| STYLE.opacity(&fan, around(ray / rays as f32, distance));
            for step in -40..10 * rays as i32 + 40 {
                // No more than the heaviest weight's share of a shadow lies between two rays.
                let (ray, bound) = (step as f32 / 10.0, 0.36 * 0.1216);
                assert!(
                    (at(ray + 1.0) - at(ray)).abs() <= bound + 1e-4
                        && (at(ray + 0.1) - at(ray)).abs() <= 0.1 * bound + 1e-4
                );
            }
            assert!(
                distance < 7.0 || (at(-0.06 * rays as f32) == 0.0 && at(0.048 * rays as f32) > 0.1),
                "the shadow is not where it was put"
            );
        }
    }
}

#[test]
fn a_fan_is_its_rays_cast_one_by_one_and_fills_repeat() {
    let mut level = Level::default();
    (0..300).map(|n| clutter(n, 30.0)).for_each(|(shape, pose)| _ = level.solid(&shape, pose));
    let (before, mut stopped) = (level.0.checksum(), 0);
    for n in 0..60 {
        let (rays, position) = ([96, 192, 256][n % 3], crate::draw_vector(n, 9).with_y(0.0) * 25.0);
        let fan = fan_at(&level, rays, PLAYER, position);
        assert!(fan.hits().eq(fan_at(&level, rays, PLAYER, position).hits()));
        for (ray, hit) in fan.hits().enumerate() {
            let to = fan.eye() + around(ray as f32 / rays as f32, 14.0);
            let single = level.0.solids().first_hit(fan.eye(), to, &level.0.perception().filter()).unwrap();
            assert!(
                (hit - single.map_or(14.0, |hit| hit.distance)).abs() < 0.01,
                "ray {ray} of fan {n}: {hit}, {single:?}"
            );
            stopped += usize::from(single.is_some());
        }
    }
    assert!(stopped > 3000 && level.0.checksum() == before);
}

#[test]
fn it_refills_only_after_a_move_a_wait_or_a_change_in_range() {
    let mut level = Level::default();
    let (near, far) =
        (level.block([5.0, 0.0], [6.0, 1.0], 3.0), level.block([12.0, 12.0], [13.0, 13.0], 3.0));
    let mut fan = Fan::new(192);
    let mut refills = |level: &Level, x: f32, seconds: f64| {
        let before = fan.refills();
        update(&mut fan, level, PLAYER, Vec3::X * x, seconds);
        assert_eq!(fan.eye(), Vec3::new(x, 1.18, 0.0));
        fan.refills() - before
    };
    assert_eq!(
        [(0.0, 0.0), (0.05, 0.01), (0.079, 0.079), (0.081, 0.079)]
            .map(|(x, seconds)| refills(&level, x, seconds)),
        [1, 0, 0, 1]
    );
    assert_eq!([0.158, 0.16].map(|seconds| refills(&level, 0.081, seconds)), [0, 1]);
    for (solid, expected) in [(far, 0), (near, 1)] {
        level.change_solid(solid, |solid| solid.enabled = false);
        assert_eq!(refills(&level, 0.081, 0.16), expected);
    }
    assert_eq!(
        (1..=600).map(|frame| refills(&level, 0.081, 0.16 + f64::from(frame) / 60.0)).sum::<u64>(),
        120
    );
}

#[test]
fn a_team_takes_the_least_opacity_and_a_cone_shades_what_is_behind() {
    let level = Level::default();
    let fans = [0.0, 30.0].map(|x| fan_at(&level, 128, PLAYER, Vec3::X * x));
    assert_eq!([0.0, 15.0, 30.0].map(|x| STYLE.team_opacity(&fans, Vec3::X * x)), [0.0, 0.38, 0.0]);
    assert_eq!(STYLE.team_opacity([], Vec3::ZERO), 0.38);
    let guard = fan_at(&level, 128, PLAYER.with_cone(1.0), Vec3::ZERO);
    assert!(STYLE.opacity(&guard, Vec3::Z * -6.0) == 0.0 && STYLE.opacity(&guard, Vec3::Z * 6.0) > 0.12);
}
