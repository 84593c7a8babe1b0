//! How lit a place is, and how darkness shortens sight.

use std::f32::consts::PI;

use welter::glam::Vec3;
use welter::{Fire, GroundFuel, Id, Lamp, Lighting, Pose, Region, Shape, Smoke, Stops, Unseen};

use crate::level::Level;

const LAMP: Id = Id::from_key(1);

fn lit(lighting: Lighting) -> Level {
    let mut level = Level::default();
    level.0.lights_mut().set_lighting(Some(&lighting)).unwrap();
    level
}

fn lux(level: &Level, x: f32) -> f32 {
    level.0.light(Vec3::new(x, 1.0, 0.0)).unwrap().lux
}

#[test]
fn a_lamp_follows_the_inverse_square_law_through_glass_foliage_and_smoke_and_not_through_walls() {
    let mut level = lit(Lighting::DARK);
    level.0.lights_mut().set_lamp(LAMP, &Lamp::new(400.0 * PI), Pose::at(Vec3::Y)).unwrap();
    level.solid(&Shape::sphere(0.2), Pose::at(Vec3::Y));
    assert!([1.0, 2.0, 10.0].iter().all(|x| (lux(&level, *x) * x * x - 100.0).abs() < 0.2));
    let wall = level.wall(5.0);
    assert_eq!((lux(&level, 10.0), level.0.light(Vec3::new(5.0, 1.0, 0.0)).unwrap().lux.round()), (0.0, 4.0));
    level.change_solid(wall, |wall| wall.transmittance = 0.5);
    assert!((lux(&level, 10.0) - 0.5).abs() < 0.01);
    level.change_solid(wall, |wall| wall.stops = Stops::GLASS);
    assert!((lux(&level, 10.0) - 1.0).abs() < 0.01);
    level.0.smokes_mut().set_source(Id::from_key(2), &Smoke::grenade(), Vec3::X * -6.0).unwrap();
    level.run(0.6);
    let through = level.0.transmittance(Vec3::Y, Vec3::new(-10.0, 1.0, 0.0)).unwrap();
    assert!(through < 0.5 && (lux(&level, -10.0) - through).abs() < 0.01, "{through}");
}

#[test]
fn a_beam_points_along_minus_z_and_a_lamp_can_be_switched_off() {
    let (mut level, mut lamp) = (lit(Lighting::DARK), Lamp::new(1000.0).with_cone(0.3));
    let pose = Pose::at(Vec3::Y).turned(Vec3::Y * -0.5 * PI);
    level.0.lights_mut().set_lamp(LAMP, &lamp, pose).unwrap();
    assert!(lux(&level, 5.0) > 3.0 && lux(&level, -5.0) == 0.0);
    lamp.is_on = false;
    level.0.lights_mut().set_lamp(LAMP, &lamp, pose).unwrap();
    assert_eq!(lux(&level, 5.0), 0.0);
    assert_eq!(
        level.0.lights_mut().set_lamp(LAMP, &Lamp::new(f32::NAN), pose).unwrap_err().field(),
        "lumens"
    );
    let no_sun = Lighting::DAY.with_sun(1.0, Vec3::ZERO);
    assert_eq!(level.0.lights_mut().set_lighting(Some(&no_sun)).unwrap_err().field(), "sun_direction");
}

#[test]
fn the_sun_casts_shadows_and_an_actor_does_not_shade_itself() {
    let mut level = lit(Lighting::DARK.with_ambient(0.01).with_sun(2.0, Vec3::new(1.0, -1.0, 0.0)));
    level.block([0.0, -5.0], [1.0, 5.0], 5.0);
    assert_eq!([-2.0, 2.0, 4.9, 5.1].map(|x| lux(&level, x)), [2.01, 0.01, 0.01, 2.01]);
    let (man, hat) = (
        level.player([9.0, 0.0]),
        level.solid(&Shape::cylinder(1.0, 0.1), Pose::at(Vec3::new(9.0, 1.8, 0.0))),
    );
    assert_eq!(level.0.light_on(man).unwrap().level, 0.0);
    level.change_solid(hat, |hat| hat.owner = Some(man));
    assert_eq!(level.0.light_on(man).unwrap().lux, 2.01);
}

#[test]
fn a_doused_torch_makes_a_hiding_place_only_once_light_counts() {
    let (mut level, torch) = (Level::default(), Id::from_key(3));
    let (guard, thief) = (level.enemy([0.0, 0.0]), level.player([12.0, 0.0]));
    assert!(level.look(guard, thief).visible);
    level.0.lights_mut().set_lighting(Some(&Lighting::DARK)).unwrap();
    level.0.fires_mut().set_source(torch, &Fire::torch(), Vec3::new(12.0, 2.0, 2.0)).unwrap();
    level.run(1.0);
    assert!(level.look(guard, thief).visible && level.0.light_on(thief).unwrap().lux > 3.0);
    level.0.fires_mut().douse(torch).unwrap();
    assert_eq!(level.look(guard, thief).reason, Some(Unseen::Darkness));
    // The guard sees 18 m, and 15% of that in the dark.
    for (x, is_seen) in [(2.71, false), (2.69, true)] {
        level.walk(thief, [x, 0.0]);
        assert_eq!(level.look(guard, thief).visible, is_seen);
    }
}

#[test]
fn a_grass_fire_lights_its_side_of_a_wall() {
    let mut level = lit(Lighting::DARK);
    level.0.fires_mut().set_patch(LAMP, &GroundFuel::oil(Region::circle(4.0)), Pose::IDENTITY).unwrap();
    level.0.fires_mut().ignite_at(Vec3::ZERO, 4.0).unwrap();
    level.wall(10.0);
    level.run(2.0);
    let point = Vec3::new(-12.0, 1.0, 0.0);
    let each =
        level.0.fires().plumes().map(|it| it.luminous_intensity() / it.center().distance_squared(point));
    assert!((lux(&level, -12.0) / each.sum::<f32>() - 1.0).abs() < 0.05 && lux(&level, -12.0) > 100.0);
    assert_eq!(lux(&level, 12.0), 0.0);
}

#[test]
fn a_lamp_on_the_face_of_a_wall_lights_only_its_own_side() {
    let mut level = lit(Lighting::DARK);
    level.wall(1.0);
    level.0.lights_mut().set_lamp(LAMP, &Lamp::new(400.0), Pose::at(Vec3::new(1.0, 1.0, 0.0))).unwrap();
    assert!(lux(&level, 0.0) > 20.0 && lux(&level, 2.5) == 0.0);
}
