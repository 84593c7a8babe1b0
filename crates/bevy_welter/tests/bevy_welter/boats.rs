//! Boats and hulls on both engines.

use bevy::prelude::*;
use bevy_welter::prelude::*;
use bevy_welter::welter::{self, Pose};

use crate::harness::{ENGINES, Engine, Game, assert_near};

/// A box of 2 × 1 × 5 m that draws 0.3 m, and so weighs 3 t.
fn launch(game: &mut Game, transform: Transform) -> Entity {
    game.spawn_box(Vec3::new(2.0, 1.0, 5.0), 1.0, transform)
        .insert((Hull::new(-0.2, 0.5), Boat::new(Vec3::new(0.0, -0.6, 2.5))))
        .id()
}

fn afloat(engine: Engine) -> (Game, Entity) {
    let mut game = Game::new(engine);
    let boat = launch(&mut game, Transform::from_xyz(0.0, 0.2, 0.0));
    (game, boat)
}

fn helm(game: &mut Game, boat: Entity, throttle: f32, rudder: f32) {
    let helmed = game.get::<Boat>(boat).with_helm(throttle, rudder);
    game.edit(boat).insert(helmed);
}

/// Along the boat's own axes.
fn way(game: &Game, boat: Entity) -> Vec3 {
    game.pose(boat).basis().transpose() * game.velocity(boat)
}

#[test]
fn a_boat_lies_at_its_waterline_from_its_first_tick_wakes_to_the_throttle_and_reaches_a_steady_speed() {
    for engine in ENGINES {
        let (mut game, boat) = afloat(engine);
        for _ in 0..120 {
            game.tick();
            assert_near(game.height(boat), 0.2, 0.002, engine);
        }
        assert!(game.is_asleep(boat), "{engine:?}");
        helm(&mut game, boat, 1.0, 0.0);
        game.run(0.25);
        assert_near(-way(&game, boat).z, 3.0 * 0.25, 0.08, engine);
        game.run(15.0);
        let speed = -way(&game, boat).z;
        game.run(5.0);
        assert_near(-way(&game, boat).z, speed, 0.01, engine);
        // 3 = 0.15 v + 0.3 v² / 5, less what the trim adds to the frontal area.
        assert_near(speed, 5.93, 0.5, engine);
        assert!(game.pose(boat).position.x.abs() < 0.5, "{engine:?} veers to {:?}", game.pose(boat));

        helm(&mut game, boat, -1.0, 0.0);
        game.run(15.0);
        assert!((2.0..speed - 1.0).contains(&way(&game, boat).z), "{engine:?}: {}", way(&game, boat));
    }
}

#[test]
fn the_rudder_turns_it_either_way_on_about_its_radius_and_the_keel_keeps_it_from_sliding() {
    for (engine, rudder, rate) in
        ENGINES.into_iter().flat_map(|engine| [(engine, 1.0, 60.0), (engine, -1.0, 20.0)])
    {
        let turn = |keel: f32| {
            let mut game = Game::with(engine, rate, default());
            let boat = launch(&mut game, Transform::from_xyz(0.0, 0.2, 0.0));
            let fitted =
                game.get::<Boat>(boat).with_turning_radius(12.0).with_keel(keel).with_helm(1.0, rudder);
            game.edit(boat).insert(fitted);
            game.run(2.0);
            assert!(game.pose(boat).basis().z_axis.x * rudder < -0.1, "{engine:?} turns the wrong way");
            game.run(10.0);
            let before = game.pose(boat).basis().z_axis;
            game.run(1.0);
            let (turned, way) = (before.cross(game.pose(boat).basis().z_axis).length(), way(&game, boat));
            (way.length() / turned, (way.x / way.z).abs())
        };
        let ((radius, slide), (_, slide_without)) = (turn(4.0), turn(0.0));
        assert_near(radius, 12.0, 3.5, (engine, rate));
        // It turns at about 0.5 rad/s, against the keel's rate of 4.
        assert_near(turn(1000.0).0, 12.0, 3.5, (engine, rate));
        assert!(slide < 0.2 && slide_without > 2.0 * slide, "{engine:?}: {slide} against {slide_without}");
    }
}

#[test]
fn a_propeller_out_of_the_water_gives_no_thrust_and_no_turn() {
    for engine in ENGINES {
        let (mut game, boat) = afloat(engine);
        game.edit(boat).insert(Boat::new(Vec3::new(0.0, -0.15, 2.5)).with_helm(1.0, 1.0));
        let flying = launch(&mut game, Transform::from_xyz(20.0, 300.0, 0.0));
        helm(&mut game, flying, 1.0, 1.0);
        game.run(3.0);
        for body in [boat, flying] {
            assert!(
                game.velocity(body).xz().length() < 0.001 && game.pose(body).basis().z_axis.x.abs() < 0.001,
                "{engine:?}"
            );
        }
    }
}

#[test]
fn it_rights_itself_from_thirty_degrees_where_the_same_box_evenly_filled_falls_over() {
    for engine in ENGINES {
        let (mut game, heeled) =
            (Game::new(engine), Pose::IDENTITY.turned(Vec3::Z * 30_f32.to_radians()).rotation);
        let boat = launch(&mut game, Transform::from_xyz(0.0, 0.2, 0.0).with_rotation(heeled));
        let mut tall = |x: f32| {
            game.spawn_box(
                Vec3::new(1.0, 3.0, 5.0),
                333.0,
                Transform::from_xyz(x, 0.5, 0.0).with_rotation(heeled),
            )
            .id()
        };
        let (ballasted, plain) = (tall(10.0), tall(20.0));
        game.edit(ballasted).insert(Hull::new(-0.5, 1.5));
        game.run(15.0);
        let upright = |body| game.pose(body).basis().y_axis.y;
        assert!(upright(boat) > 0.9999 && upright(ballasted) > 0.9999 && upright(plain) < 0.5, "{engine:?}");
        assert_near(game.height(ballasted), 0.5, 0.005, engine);
    }
}

#[test]
fn it_sits_lower_by_what_its_cargo_displaces() {
    for engine in ENGINES {
        let (mut game, boat) = afloat(engine);
        game.spawn_box(Vec3::new(1.0, 0.5, 2.0), 1500.0, Transform::from_xyz(0.0, 0.96, 0.0));
        game.run(12.0);
        assert_near(game.height(boat), 0.2 - 1.5 / 10.0, 0.01, engine);
    }
}

#[test]
fn a_mast_displaces_nothing_and_without_its_hull_a_body_floats_by_its_density_again() {
    let ship = Shape::compound([
        (Pose::IDENTITY, Shape::cuboid(2.0, 1.0, 5.0)),
        (Pose::at(Vec3::Y * 4.5), Shape::cylinder(0.3, 9.0)),
    ]);
    let hull = welter::Hull::new(&ship, -0.2, 0.5, 1000.0).unwrap();
    assert_near(hull.displacement.volume(), 10.0, 0.01, "volume");
    assert_near(hull.mass, 3000.0, 3.0, "mass");
    for (waterline, deck, field) in [
        (-0.6, 0.5, "waterline"),
        (0.2, 0.1, "deck"),
        (f32::NAN, 0.5, "waterline"),
        (20.0, 30.0, "waterline"),
    ] {
        assert_eq!(welter::Hull::new(&ship, waterline, deck, 1000.0).unwrap_err().field(), field);
    }

    for engine in ENGINES {
        let mut game = Game::new(engine);
        let scaled = Transform::from_xyz(0.0, 0.4, 0.0).with_scale(Vec3::splat(2.0));
        let body = game.spawn_box(Vec3::new(3.0, 1.0, 5.0), 600.0, scaled).insert(Hull::new(-0.2, 0.5)).id();
        game.run(3.0);
        assert_near(game.height(body), 0.4, 0.005, engine);
        game.edit(body).remove::<Hull>();
        game.run(15.0);
        assert_near(game.height(body), -0.2, 0.01, engine);
    }
}

#[test]
fn a_bad_helm_or_hull_is_logged_once_and_the_body_floats_on() {
    for engine in ENGINES {
        let (mut game, name) = (Game::new(engine), format!("bad boat {engine:?}"));
        let bad = Boat::new(Vec3::Z).with_helm(f32::NAN, 0.0);
        let boat = game.spawn_pontoon(0.0).insert((Name::new(name.clone()), bad, Hull::new(-9.0, 0.5))).id();
        game.run(8.0);
        assert_near(game.height(boat), 0.2, 0.01, engine);
        crate::log::assert_names_once(&name, ["`throttle`", "`waterline`"]);
    }
}
