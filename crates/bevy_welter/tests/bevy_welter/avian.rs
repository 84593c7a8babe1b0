//! What is particular to Avian.

use std::f32::consts::{FRAC_PI_2, PI};

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_welter::game::ComputedDisplacement;

use crate::harness::{Engine, Game, assert_near};

fn volume(game: &Game, body: Entity) -> f32 {
    game.get::<ComputedDisplacement>(body).get().unwrap().volume()
}

#[test]
fn every_solid_collider_floats_at_its_density_with_no_set_up() {
    let wedge = vec![Vec3::ZERO, Vec3::X * 2.0, Vec3::Y, Vec3::Z * 3.0];
    let colliders = [
        (Collider::sphere(0.5), PI / 6.0),
        (Collider::cylinder(0.5, 4.0), PI),
        (Collider::cone(1.0, 0.6), 0.2 * PI),
        (
            Collider::capsule_endpoints(0.5, Vec3::new(1.0, 0.5, 0.0), Vec3::new(1.0, -0.1, 0.8)),
            PI * 5.0 / 12.0,
        ),
        (Collider::round_cuboid(2.0, 0.5, 2.0, 0.01), 2.0),
        (Collider::convex_hull(wedge).unwrap(), 1.0),
        (Collider::trimesh_from_mesh(&Cuboid::new(2.0, 0.5, 3.0).into()).unwrap(), 3.0),
        (
            Collider::compound(
                [-1.0, 1.0]
                    .map(|z| (Vec3::Z * z, Quat::from_rotation_z(FRAC_PI_2), Collider::cylinder(0.5, 4.0)))
                    .into(),
            ),
            2.0 * PI,
        ),
        (Collider::voxels(Vec3::ONE, &[IVec3::ZERO, IVec3::X, IVec3::Z]), 3.0),
    ];
    let mut game = Game::new(Engine::Avian);
    let mut x = 0.0;
    let bodies = colliders.map(|(collider, volume)| {
        x += 20.0;
        (
            game.world_mut()
                .spawn((
                    RigidBody::Dynamic,
                    collider,
                    ColliderDensity(400.0),
                    Transform::from_xyz(x, 1.0, 0.0),
                ))
                .id(),
            volume,
        )
    });
    game.run(40.0);
    for (index, (body, expected)) in bodies.into_iter().enumerate() {
        assert_near(volume(&game, body), expected, 1e-3, index);
        assert_near(game.submerged(body), 0.4, 0.005, index);
        assert!(game.is_asleep(body), "collider {index}");
    }
}

#[test]
fn substeps_and_gravity_change_no_draught() {
    for (substeps, gravity, scale) in [(1, 9.81, 1.0), (20, 9.81, 1.0), (6, 1.62, 1.0), (6, 9.81, 3.0)] {
        let mut game = Game::with(Engine::Avian, 30.0, default());
        game.insert_resource(SubstepCount(substeps)).insert_resource(Gravity(Vec3::NEG_Y * gravity));
        let bodies = [1.0, 150.0].map(|density| {
            let at = Transform::from_xyz(density, 2.0, 0.0);
            (
                game.spawn_box(Vec3::ONE, density, at).insert((GravityScale(scale), SleepingDisabled)).id(),
                density,
            )
        });
        game.run(20.0);
        for (body, density) in bodies {
            assert_near(game.submerged(body), density / 1000.0, 0.0005, (substeps, gravity, scale));
            assert_near(game.velocity(body).length(), 0.0, 0.01, (substeps, gravity, scale));
        }
    }
}

#[test]
fn a_log_does_not_spin_about_its_axis() {
    let mut game = Game::new(Engine::Avian);
    let lying = Quat::from_rotation_y(0.6) * Quat::from_rotation_z(FRAC_PI_2 - 0.2);
    let at = Transform::from_xyz(0.0, 1.0, 0.0).with_rotation(lying);
    let log = game
        .world_mut()
        .spawn((
            RigidBody::Dynamic,
            Collider::cylinder(0.3, 6.0),
            ColliderDensity(500.0),
            SleepingDisabled,
            at,
        ))
        .id();
    game.run(30.0);
    assert!(game.pose(log).basis().z_axis.abs_diff_eq(lying * Vec3::Z, 0.005));
}

#[test]
fn a_sunken_body_sleeps_on_the_bed() {
    let mut game = Game::new(Engine::Avian);
    game.world_mut().spawn((
        RigidBody::Static,
        Collider::cuboid(20.0, 1.0, 20.0),
        Transform::from_xyz(0.0, -4.5, 0.0),
    ));
    let stone = game.spawn_box(Vec3::ONE, 1300.0, default()).id();
    game.run(12.0);
    assert!(game.is_asleep(stone));
    assert_near(game.height(stone), -3.5, 0.01, ());
}

#[test]
fn a_boat_floats_whatever_sheets_and_lines_it_carries() {
    let corners = vec![Vec3::ZERO, Vec3::Y * 4.0, Vec3::Z * 2.0, Vec3::new(0.0, 3.0, 1.5)];
    let rigging = [
        Collider::trimesh(corners.clone(), vec![[0, 1, 2], [1, 3, 2]]),
        Collider::triangle(corners[0], corners[1], corners[2]),
        Collider::segment(corners[0], corners[1]),
        Collider::polyline(corners, None),
        Collider::cuboid(0.0, 2.0, 1.0),
    ];
    for (index, part) in rigging.into_iter().enumerate() {
        let (mut game, name) = (Game::new(Engine::Avian), format!("rigged boat {index}"));
        let boat = game
            .spawn_pontoon(0.0)
            .insert(Name::new(name.clone()))
            .with_child((part, Transform::from_xyz(0.0, 0.5, 0.0)))
            .id();
        game.run(10.0);
        assert_near(game.height(boat), 0.2, 0.005, index);
        crate::log::assert_names_once(&name, []);
    }
}

#[test]
fn water_never_speeds_up_a_spin_about_a_locked_axis() {
    let locks = [LockedAxes::ROTATION_LOCKED, LockedAxes::new().lock_rotation_y(), LockedAxes::ALL_LOCKED];
    for (locks, spin) in
        locks.into_iter().flat_map(|locks| [Vec3::Y, Vec3::X].map(|axis| (locks, axis * 2.0)))
    {
        if !locks.is_rotation_x_locked() && spin.x != 0.0 {
            continue;
        }
        let mut game = Game::new(Engine::Avian);
        let swimmer = game.spawn((
            RigidBody::Dynamic,
            Collider::capsule(0.3, 1.2),
            ColliderDensity(950.0),
            locks,
            AngularVelocity(spin),
        ));
        for _ in 0..600 {
            game.tick();
            let speed = game.get::<AngularVelocity>(swimmer).dot(spin / 2.0).abs();
            assert!(speed <= 2.0001, "{speed} rad/s with {locks:?}");
        }
    }
}

#[test]
fn a_slowed_physics_clock_gives_the_same_bobbing_more_slowly() {
    let heights = |speed: f32| {
        let mut game = Game::new(Engine::Avian);
        game.world_mut().resource_mut::<Time<Physics>>().set_relative_speed(speed);
        let body = game.spawn_pontoon(0.0).insert(SleepingDisabled).id();
        [0.5, 0.25, 0.25, 0.5, 0.5, 8.0].map(|seconds| {
            game.run(seconds / f64::from(speed));
            game.height(body)
        })
    };
    let expected = heights(1.0);
    for speed in [0.25, 0.5] {
        let found = heights(speed);
        assert!(
            found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.04),
            "{found:?} at {speed}, not {expected:?}"
        );
        assert_near(found[5], 0.2, 0.005, speed);
    }
}

#[test]
fn a_stay_changes_nothing_about_a_hull_whose_parts_lie_over_and_under_its_waterline() {
    let mut game = Game::new(Engine::Avian);
    let [plain, rigged] = [0.0, 20.0].map(|x| {
        let keel = (Collider::cuboid(0.2, 1.0, 1.0), Transform::from_xyz(0.0, -1.0, 0.0));
        game.spawn_pontoon(x).insert(bevy_welter::prelude::Hull::new(0.0, 0.5)).with_child(keel).id()
    });
    game.edit(rigged).with_child(Collider::segment(Vec3::new(0.0, 0.5, 1.0), Vec3::new(0.3, 9.0, -1.0)));
    game.run(0.1);
    let [plain, rigged] =
        [plain, rigged].map(|boat| game.get::<ComputedDisplacement>(boat).hull().unwrap().mass);
    // The pontoon displaces 2 m³, and the keel 0.2.
    assert!((plain / 2200.0 - 1.0).abs() < 0.01 && (rigged / plain - 1.0).abs() < 1.0e-3, "{plain} {rigged}");
}

#[test]
fn a_collider_that_its_body_lists_twice_displaces_once() {
    let mut game = Game::new(Engine::Avian);
    let raft = game.spawn_box(Vec3::new(2.0, 1.0, 2.0), 600.0, Transform::default()).id();
    game.edit(raft).get_mut::<RigidBodyColliders>().unwrap().collection_mut_risky().push(raft);
    game.run(0.1);
    assert_eq!(game.get::<RigidBodyColliders>(raft).len(), 2);
    assert_near(volume(&game, raft), 4.0, 0.001, "the raft");
}

#[test]
fn a_collider_that_is_taken_off_its_parent_is_a_solid_where_avian_has_it() {
    let mut game = Game::dry(Engine::Avian);
    game.spawn(bevy_welter::prelude::Sight::new(5.0));
    let wall = game.spawn((RigidBody::Static, Transform::from_xyz(10.0, 0.0, 0.0)));
    let part = game.spawn((Collider::sphere(0.5), Transform::from_xyz(0.0, 0.0, 3.0), ChildOf(wall)));
    for x in [10.0, 0.0] {
        game.run(0.1);
        let id = game.get::<bevy_welter::prelude::WelterId>(part).0;
        let places = [game.state().solids().get(id).unwrap().pose.position, game.get::<Position>(part).0];
        assert_eq!(places, [Vec3::new(x, 0.0, 3.0); 2]);
        game.edit(part).remove::<ChildOf>();
    }
}
