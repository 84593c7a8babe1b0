//! Wind, its volumes, and the bodies that it pushes on both engines.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use bevy::prelude::*;
use bevy_welter::prelude::*;
use bevy_welter::welter::Pose;

use crate::harness::{ENGINES, Engine, Game, assert_near};

fn blow(game: &mut Game, velocity: Vec3) {
    game.insert_resource(Wind::new(velocity).with_gustiness(0.0));
}

#[test]
fn a_volume_is_carried_by_its_entity_and_goes_with_it() {
    let mut game = Game::new(Engine::Avian);
    blow(&mut game, Vec3::Y);
    let turned = Transform::from_xyz(10.0, 0.0, 0.0)
        .with_rotation(Pose::IDENTITY.turned(Vec3::Y * FRAC_PI_2).rotation);
    let stand = game.world_mut().spawn((turned, children![WindVolume::fan(1.0, 6.0, 5.0)])).id();
    game.tick();
    let wind = |game: &mut Game, x: f32| game.ask(move |welter| welter.wind(Vec3::X * x));
    assert!(wind(&mut game, 7.0).abs_diff_eq(Vec3::new(-5.0, 1.0, 0.0), 1e-4));
    assert_eq!((wind(&mut game, 13.0), wind(&mut game, f32::NAN)), (Vec3::Y, Vec3::ZERO));
    game.edit(stand).despawn();
    game.tick();
    assert_eq!(wind(&mut game, 7.0), Vec3::Y);
}

#[test]
fn it_pushes_only_the_bodies_that_opt_in_by_the_drag_equation_and_wakes_them() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        let [plain, blown] = [0.0, 10.0].map(|x| game.spawn_pontoon(x).id());
        game.edit(blown).insert(Windage::new(4.0));
        game.run(15.0);
        assert!(game.is_asleep(blown), "{engine:?}");
        blow(&mut game, Vec3::Z * 20.0);
        game.run(0.2);
        // Half of 1.225 × 4 × 20² N, on 1,200 kg.
        assert_near(game.get::<ComputedWindLoad>(blown).force.z, 980.0, 25.0, engine);
        assert_near(game.velocity(blown).z, 0.2 * 980.0 / 1200.0, 0.03, engine);
        assert!(game.is_asleep(plain), "{engine:?}");
    }
}

#[test]
fn a_sail_on_a_mast_pushes_as_it_would_from_the_same_place_on_the_body() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        blow(&mut game, Vec3::new(9.0, 0.0, -3.0));
        let [plain, rigged] = [0.0, 40.0].map(|x| game.spawn_pontoon(x).id());
        game.edit(plain).insert(Sail::new(10.0, Vec3::new(0.0, 2.0, -0.5)));
        let mast = Transform::from_xyz(0.0, 0.5, -0.5).with_scale(Vec3::new(1.0, 2.0, 1.0));
        let mast = game.spawn((mast, ChildOf(rigged)));
        let boom = Transform::from_xyz(0.0, 0.5, 0.0).with_rotation(Quat::from_rotation_y(1.0));
        let sail = game.spawn((Sail::new(10.0, Vec3::Y * 0.5), boom, ChildOf(mast)));
        game.run(4.0);
        let [expected, found] = [plain, sail].map(|entity| **game.get::<ComputedWindLoad>(entity));
        assert!(
            expected.force.length() > 100.0 && found.torque.abs_diff_eq(expected.torque, 5.0),
            "{engine:?} {found:?}"
        );
        assert!(
            game.velocity(rigged).abs_diff_eq(game.velocity(plain), 0.005)
                && game.velocity(plain).length() > 0.1
        );

        game.edit(mast).remove::<ChildOf>();
        game.tick();
        assert_eq!(*game.get::<ComputedWindLoad>(sail), default(), "{engine:?}");
    }
}

#[test]
fn windage_on_children_turns_a_body_and_together_never_blows_it_faster_than_the_wind() {
    for engine in ENGINES {
        let mut game = Game::dry(engine);
        crate::harness::set_gravity(game.world_mut(), Vec3::ZERO);
        blow(&mut game, Vec3::Z * 10.0);
        let vane =
            game.spawn_pontoon(0.0).with_child((Windage::new(2.0), Transform::from_xyz(3.0, 0.0, 0.0))).id();
        let feather = game.spawn_box(Vec3::ONE, 0.05, Transform::from_xyz(50.0, 0.0, 0.0)).id();
        (0..8).for_each(|_| _ = game.spawn((Windage::new(5.0), ChildOf(feather))));
        for _ in 0..60 {
            game.tick();
            assert!(game.velocity(feather).z < 10.001, "{engine:?}: {}", game.velocity(feather));
        }
        assert!(game.velocity(feather).z > 9.5, "{engine:?}");
        // ½ × 1.225 × 2 × 10² N, 3 m from the middle of a box of 800 kg m², turn it by 0.23 rad in a second.
        assert_near(game.pose(vane).basis().x_axis.z, 0.22, 0.03, engine);
    }
}

/// A dinghy of 0.9 t under 16 m² of sail, in 7 m/s of wind from -Z. Every 25 s it is steered for the next
/// heading, in degrees to starboard of the wind. It gives where it is after each.
fn sail<const N: usize>(engine: Engine, headings: [f32; N]) -> [Vec3; N] {
    let mut game = Game::new(engine);
    game.insert_resource(Wind::new(Vec3::Z * 7.0));
    let start = Pose::IDENTITY.turned(Vec3::NEG_Y * headings[0].to_radians()).rotation;
    let rig = (
        Hull::new(-0.41, 0.5),
        Boat::new(Vec3::new(0.0, -0.6, 2.5)).with_turning_radius(3.0),
        Sail::new(16.0, Vec3::Y * 1.6),
        Windage::new(1.0),
    );
    let placed = Transform::from_xyz(0.0, 0.41, 0.0).with_rotation(start);
    let boat = game.spawn_box(Vec3::new(2.0, 1.0, 5.0), 1.0, placed).insert(rig).id();
    headings.map(|wanted| {
        for _ in 0..25 * 60 {
            game.tick();
            let basis = game.pose(boat).basis();
            let error =
                (wanted.to_radians() - (-basis.z_axis.x).atan2(basis.z_axis.z) + PI).rem_euclid(TAU) - PI;
            game.edit(boat).get_mut::<Boat>().unwrap().rudder = (3.0 * error).clamp(-1.0, 1.0);
            assert!(basis.y_axis.y > 0.8, "{engine:?} capsizes");
        }
        game.pose(boat).position
    })
}

#[test]
fn a_boat_under_sail_alone_tacks_upwind_and_cannot_sail_straight_into_it() {
    for engine in ENGINES {
        let legs = sail(engine, [45.0, -45.0, 45.0, -45.0]);
        println!("{engine:?} tacks through {legs:?}");
        for (leg, [from, to]) in legs.array_windows().enumerate() {
            let side = if leg % 2 == 0 { -1.0 } else { 1.0 };
            assert!(from.z - to.z > 12.0 && (to.x - from.x) * side > 12.0, "{engine:?}: {legs:?}");
        }
        assert!(sail(engine, [0.0])[0].z > 0.0, "{engine:?}");
    }
}

#[test]
fn a_bad_sail_or_volume_is_logged_once_and_a_bad_wind_leaves_the_old_one() {
    for engine in ENGINES {
        let (mut game, name) = (Game::new(engine), Name::new(format!("bad rig {engine:?}")));
        blow(&mut game, Vec3::X);
        let body = game.spawn_pontoon(0.0).insert((name.clone(), Sail::new(f32::NAN, Vec3::Y))).id();
        game.world_mut().spawn((name.clone(), WindVolume::updraught(-1.0, 1.0, 1.0)));
        game.tick();
        blow(&mut game, Vec3::NAN);
        game.run(8.0);
        assert_near(game.height(body), 0.2, 0.01, engine);
        assert_eq!(game.ask(|welter| welter.wind(Vec3::ZERO)), Vec3::X);
        crate::log::assert_names_once(&name, ["`area`", "`radius`"]);
    }
}
