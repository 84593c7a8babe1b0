//! The components that a game puts on a body.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use bevy_welter::physics::rapier::ParkedVelocity;
use bevy_welter::prelude::*;

use super::Setup;
use crate::harness::{Game, assert_near};

/// The waterplane of a pontoon is 4 m², so this force in newtons presses it 0.1 m down.
const TENTH_OF_A_METRE: f32 = 0.1 * 4.0 * 1000.0 * 9.81;

#[test]
fn the_game_s_force_adds_to_the_water_s_and_stays_as_it_was_set() {
    for setup in Setup::usual() {
        let mut game = setup.start();
        let force = ExternalForce { force: Vec3::NEG_Y * TENTH_OF_A_METRE, torque: Vec3::ZERO };
        let body = game.spawn_pontoon(0.0).insert((force, Sleeping::disabled())).id();
        setup.run(&mut game, 10.0);
        assert_near(game.height(body), 0.1, 0.003, setup);
        assert_eq!(
            (*game.get::<ExternalForce>(body), game.rapier_body(body).user_force()),
            (force, force.force)
        );

        // A game that writes its force in every frame makes Rapier reset the body's.
        setup.watch(&mut game, 10.0, |game| {
            game.edit(body).insert(ExternalForce { force: -force.force, ..force });
        });
        assert_near(game.height(body), 0.3, 0.003, setup);
    }
}

#[test]
fn an_impulse_and_a_velocity_move_a_sleeper_in_full_and_it_does_not_dip() {
    let shoves: [fn(&mut Game, Entity); 2] = [
        |game, body| _ = game.edit(body).insert(ExternalImpulse { impulse: Vec3::X * 2400.0, ..default() }),
        |game, body| _ = game.edit(body).insert(Velocity::linear(Vec3::X * 2.0)),
    ];
    for (setup, case) in Setup::usual().into_iter().flat_map(|setup| [(setup, 0), (setup, 1)]) {
        let mut game = setup.start();
        let slick = Buoyancy::default().with_drag(WaterDrag::NONE.with_bobbing(0.5));
        let body = game.spawn_pontoon(0.0).insert((slick, Sleeping::default())).id();
        setup.run(&mut game, 8.0);
        assert!(game.get::<Sleeping>(body).sleeping, "{setup:?}");
        shoves[case](&mut game, body);
        setup.watch(&mut game, 2.0, |game| assert_near(game.height(body), 0.2, 0.003, (setup, case)));
        assert_near(game.velocity(body).x, 2.0, 0.001, (setup, case));
    }
}

#[test]
fn a_body_that_is_spawned_at_its_draught_stays_there_whatever_becomes_of_gravity() {
    for setup in Setup::usual() {
        let mut game = setup.start();
        setup.run(&mut game, 0.1);
        let afloat = Transform::from_xyz(0.0, 0.2, 0.0);
        let body = game.spawn_box(Vec3::new(2.0, 1.0, 2.0), 300.0, afloat).insert(Sleeping::disabled()).id();
        for gravity in [9.81, 1.62, 50.0] {
            super::config(&mut game).gravity.y = -gravity;
            setup.watch(&mut game, 2.0, |game| assert_near(game.height(body), 0.2, 0.002, (setup, gravity)));
        }
    }
}

#[test]
fn a_swimmer_whose_game_steers_by_velocity_in_every_frame_floats_and_keeps_its_pace() {
    for setup in [30, 60, 144].map(Setup::plain) {
        let mut game = setup.start();
        let body = game.spawn_pontoon(0.0).insert((Velocity::zero(), LockedAxes::ROTATION_LOCKED)).id();
        setup.watch(&mut game, 10.0, |game| game.edit(body).get_mut::<Velocity>().unwrap().linear.x = 1.0);
        assert_near(game.height(body), 0.2, 0.005, setup);
        assert_near(game.pose(body).position.x, 10.0, 0.2, setup);
    }
}

#[test]
fn a_body_with_a_sleeping_component_is_woken_in_the_frame_after_it_fell_asleep() {
    for setup in Setup::usual() {
        let mut game = setup.start();
        let body = game.spawn_pontoon(0.0).insert(Sleeping::default()).id();
        while !game.get::<Sleeping>(body).sleeping {
            game.tick();
            assert!(game.state().tick() < 2000, "{setup:?}");
        }
        game.water().level = -1.0;
        setup.run(&mut game, 10.0);
        assert_near(game.height(body), -0.8, 0.005, setup);
    }
}

#[test]
fn locks_gravity_scales_and_masses_mean_what_they_do_to_rapier() {
    for setup in Setup::usual() {
        let mut game = setup.start();
        game.water().current = Vec3::new(1.0, 0.0, 1.0);
        let spin = Velocity::angular(Vec3::Y * 2.0);
        let spinner = game.spawn_pontoon(0.0).insert((LockedAxes::ROTATION_LOCKED, spin)).id();
        let dry = game.spawn_pontoon(-20.0).insert((LockedAxes::ROTATION_LOCKED, spin, NoBuoyancy)).id();
        let on_rails = game.spawn_pontoon(20.0).insert(LockedAxes::TRANSLATION_LOCKED_X).id();
        let light = game.spawn_pontoon(40.0).insert(GravityScale(0.5)).id();
        let laden = game.spawn_pontoon(60.0).insert(AdditionalMassProperties::Mass(400.0)).id();
        let weighed = game.spawn_pontoon(80.0).insert(ColliderMassProperties::Mass(800.0)).id();
        let off = game.spawn_pontoon(100.0).insert(RigidBodyDisabled).id();
        setup.run(&mut game, 15.0);
        for (body, height) in
            [(spinner, 0.2), (on_rails, 0.2), (light, 0.2), (laden, 0.1), (weighed, 0.3), (off, 1.0)]
        {
            assert_near(game.height(body), height, 0.01, (setup, height));
        }
        // Rapier's own rounding changes a spin a little, in water or out of it.
        let [wet, dry] = [spinner, dry].map(|body| game.rapier_body(body).angvel().length());
        assert_near(wet, dry, 0.001, setup);
        assert_near(wet, 2.0, 0.05, setup);
        assert!(game.pose(on_rails).position.x == 20.0 && game.pose(on_rails).position.z > 10.0, "{setup:?}");

        game.edit(off).remove::<RigidBodyDisabled>();
        setup.run(&mut game, 10.0);
        assert_near(game.height(off), 0.2, 0.01, setup);
    }
}

#[test]
fn a_body_that_loses_its_heavy_part_rises_and_is_not_flung() {
    let losses: [fn(EntityWorldMut); 2] =
        [|part| part.despawn(), |mut part| _ = part.insert(ColliderDisabled)];
    for (setup, case) in Setup::usual().into_iter().flat_map(|setup| [(setup, 0), (setup, 1)]) {
        let mut game = setup.start();
        let deep = Transform::from_xyz(0.0, -50.0, 0.0);
        let body = game.spawn_box(Vec3::ONE, 1000.0, deep).id();
        let lead = (Collider::ball(0.1), ColliderMassProperties::Mass(1.0e5), Transform::IDENTITY);
        let lead = game.spawn((lead, ChildOf(body)));
        setup.run(&mut game, 0.2);
        let sinking = game.velocity(body).y;
        losses[case](game.edit(lead));
        setup.watch(&mut game, 0.2, |game| assert_near(game.velocity(body).y, sinking, 0.7, (setup, case)));
    }
}

#[test]
fn a_hull_has_its_own_mass_whatever_the_game_sets_and_gives_the_game_s_back() {
    for setup in Setup::usual() {
        let mut game = setup.start();
        let parts =
            (Hull::new(-0.2, 0.5), AdditionalMassProperties::Mass(50.0), ReadMassProperties::default());
        let boat = game
            .spawn_box(Vec3::new(2.0, 1.0, 5.0), 7.0, Transform::from_xyz(0.0, 0.2, 0.0))
            .insert(parts)
            .id();
        setup.watch(&mut game, 6.0, |game| assert_near(game.height(boat), 0.2, 0.04, setup));
        game.set_density(boat, 20.0);
        setup.watch(&mut game, 1.0, |game| assert_near(game.height(boat), 0.2, 0.003, setup));
        assert_near(game.get::<ReadMassProperties>(boat).mass, 3000.0, 1.0, setup);

        game.edit(boat).remove::<Hull>();
        setup.run(&mut game, 10.0);
        assert_near(game.get::<ReadMassProperties>(boat).mass, 250.0, 0.1, setup);
        assert_near(game.height(boat), 0.475, 0.003, setup);
    }
}

#[test]
fn the_wind_gives_the_same_speed_in_every_schedule_and_mode() {
    for setup in Setup::all() {
        let mut game = setup.start();
        game.insert_resource(Wind::new(Vec3::X * 20.0).with_gustiness(0.0));
        let [heavy, leaf] = [(1000.0, 0.0), (0.001, 9.0)].map(|(density, z)| {
            let parts = (Windage::new(4.0), GravityScale(0.0));
            game.spawn_box(Vec3::ONE, density, Transform::from_xyz(0.0, 10.0, z)).insert(parts).id()
        });
        setup.watch(&mut game, 4.0, |game| assert!(game.velocity(leaf).x < 20.5, "{setup:?}"));
        // Under quadratic drag the wind that a body feels falls as u / (1 + k u t), with k = ρ A / 2 m.
        let expected = 20.0 - 20.0 / (1.0 + 0.5 * 1.225 * 4.0 / 1000.0 * 20.0 * 4.0);
        assert_near(game.velocity(heavy).x, expected, 0.06, setup);
        assert_near(game.velocity(leaf).x, 20.0, 0.5, setup);
    }
}

#[test]
fn a_parked_body_keeps_its_components_and_goes_on_as_it_went() {
    for setup in Setup::usual() {
        let mut game = setup.start();
        let anchor = game.spawn((ZoneAnchor::sphere(30.0), Transform::from_xyz(0.0, 20.0, 0.0)));
        let flight = Velocity { linear: Vec3::X * 2.0, angular: Vec3::Y };
        let placed = Transform::from_xyz(0.0, 20.0, 0.0);
        let body = game.spawn_box(Vec3::ONE, 1.0, placed).insert((flight, GravityScale(0.0))).id();
        let post =
            (Flammable::WOOD, RigidBody::Fixed, Collider::ball(1.0), Transform::from_xyz(0.0, 20.0, 9.0));
        let post = game.spawn(post);
        setup.run(&mut game, 0.5);
        game.move_to(anchor, Vec3::X * 500.0);
        setup.run(&mut game, 0.2);
        let parked_at = game.pose(body);
        // Rapier takes any write to the component as an order to set the body's type.
        game.edit(body).get_mut::<RigidBody>().unwrap().set_changed();
        *game.edit(post).get_mut::<RigidBody>().unwrap() = RigidBody::Dynamic;
        setup.run(&mut game, 2.0);
        assert_eq!((game.pose(body), *game.get::<RigidBody>(body)), (parked_at, RigidBody::Dynamic));
        assert!(game.get::<ParkedVelocity>(body).linear.abs_diff_eq(flight.linear, 1.0e-4), "{setup:?}");
        assert_near(game.height(post), 20.0, 0.03, setup);

        game.edit(anchor).despawn();
        setup.run(&mut game, 0.5);
        let velocity = game.get::<Velocity>(body);
        assert!(velocity.linear.abs_diff_eq(flight.linear, 1.0e-4), "{setup:?} {velocity:?}");
        assert!(velocity.angular.abs_diff_eq(flight.angular, 1.0e-3), "{setup:?} {velocity:?}");
        assert!(game.height(post) < 19.2, "{setup:?}");
    }
}
