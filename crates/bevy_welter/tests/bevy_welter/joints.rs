//! Avian's joints in the active zone.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_welter::prelude::*;

use crate::harness::{Engine, Game, assert_near, set_gravity};

fn rod(a: Entity, b: Entity, length: f32) -> DistanceJoint {
    DistanceJoint::new(a, b).with_limits(length, length)
}

/// A weightless world, high over the sea or with none, whose zone is 30 m round the origin.
fn zoned(has_water: bool) -> (Game, Entity) {
    let mut game = if has_water { Game::new(Engine::Avian) } else { Game::dry(Engine::Avian) };
    set_gravity(game.world_mut(), Vec3::ZERO);
    let anchor = game.spawn((ZoneAnchor::sphere(30.0), Transform::from_xyz(0.0, 10.0, 0.0)));
    (game, anchor)
}

fn cube(game: &mut Game, x: f32) -> Entity {
    game.spawn_box(Vec3::ONE, 500.0, Transform::from_xyz(x, 10.0, 0.0)).id()
}

fn go(game: &mut Game, anchor: Entity, x: f32) {
    game.move_to(anchor, Vec3::new(x, 10.0, 0.0));
    game.run(1.0);
}

/// Pulls `a` away from `b`, and checks that `b` comes along.
fn assert_tied(game: &mut Game, [a, b]: [Entity; 2], length: f32) {
    let (start, away) = (game.pose(b).position, (game.pose(a).position - game.pose(b).position).normalize());
    game.edit(a).insert(LinearVelocity(away * 4.0));
    game.run(1.0);
    assert_near(game.pose(a).position.distance(game.pose(b).position), length, 0.02, "the rod");
    assert!(game.pose(b).position.distance(start) > 1.0);
}

#[test]
fn a_joint_that_is_added_between_parked_bodies_holds_when_they_resume() {
    for has_water in [false, true] {
        let (mut game, anchor) = zoned(has_water);
        let [a, b, door] = [500.0, 503.0, 510.0].map(|x| cube(&mut game, x));
        let post = game.spawn((RigidBody::Static, Transform::from_xyz(512.0, 10.0, 0.0)));
        game.run(1.0);
        assert!([a, b, door].iter().all(|&it| game.has::<Parked>(it)));
        let joints = [rod(a, b, 3.0), rod(post, door, 2.0)].map(|joint| game.spawn(joint));
        game.run(1.0);
        go(&mut game, anchor, 500.0);
        assert_tied(&mut game, [a, b], 3.0);
        game.edit(door).insert(LinearVelocity(Vec3::NEG_X * 4.0));
        game.run(1.0);
        assert_near(game.pose(door).position.x, 510.0, 0.05, has_water);

        go(&mut game, anchor, 0.0);
        joints.into_iter().for_each(|joint| game.edit(joint).despawn());
        game.edit(b).despawn();
        go(&mut game, anchor, 500.0);
        assert_eq!(*game.get::<RigidBody>(a), RigidBody::Dynamic);
    }
}

#[test]
fn what_is_joined_is_parked_and_resumed_as_one_and_stays_joined() {
    for has_water in [false, true] {
        let (mut game, anchor) = zoned(has_water);
        let train = [0.0, 50.0, 100.0].map(|x| cube(&mut game, x));
        let joints = [0, 1].map(|n| game.spawn(rod(train[n], train[n + 1], 50.0)));
        let parked = |game: &Game| train.map(|it| game.has::<Parked>(it));
        for (x, is_parked) in [(0.0, false), (-100.0, true), (100.0, false), (200.0, true), (0.0, false)] {
            go(&mut game, anchor, x);
            assert_eq!(parked(&game), [is_parked; 3], "{has_water} {x}");
            assert!(joints.iter().all(|&joint| !game.has::<JointDisabled>(joint)));
        }
        game.edit(joints[1]).insert(JointDisabled);
        game.run(1.0);
        assert_eq!(parked(&game), [false, false, true]);
        game.edit(joints[1]).remove::<JointDisabled>();
        game.run(0.1);
        assert_eq!(parked(&game), [false; 3]);
        assert_tied(&mut game, [train[0], train[1]], 50.0);
    }
}

#[test]
fn doors_on_one_static_frame_are_parked_one_by_one_and_a_crane_keeps_its_load() {
    let (mut game, _) = zoned(true);
    let (frame, crane) = (
        game.spawn(RigidBody::Static),
        game.spawn((RigidBody::Kinematic, Transform::from_xyz(200.0, 15.0, 0.0))),
    );
    let [near, far, load] = [5.0, 100.0, 200.0].map(|x| cube(&mut game, x));
    for door in [near, far] {
        game.spawn(DistanceJoint::new(frame, door).with_limits(0.0, 200.0));
    }
    game.spawn(rod(crane, load, 5.0));
    game.run(1.0);
    assert_eq!([near, far, load].map(|it| game.has::<Parked>(it)), [false, true, false]);
}

#[test]
fn the_cargo_of_a_towed_barge_is_parked_and_resumed_with_the_tug() {
    let mut game = Game::new(Engine::Avian);
    let anchor = game.spawn(ZoneAnchor::sphere(200.0));
    let tug = game.spawn_pontoon(0.0).id();
    let barge = game.spawn_box(Vec3::new(6.0, 1.0, 6.0), 250.0, Transform::from_xyz(60.0, 0.3, 0.0)).id();
    let cargo = game.spawn_box(Vec3::splat(0.5), 300.0, Transform::from_xyz(60.0, 1.1, 0.0)).id();
    [barge, cargo].into_iter().for_each(|it| game.forbid_sleep(it));
    game.spawn(DistanceJoint::new(tug, barge).with_limits(0.0, 61.0));
    game.run(2.0);
    game.edit(anchor).insert(ZoneAnchor::sphere(30.0));
    for (x, is_parked) in [(0.0, false), (-100.0, true), (0.0, false)] {
        go(&mut game, anchor, x);
        assert_eq!([tug, barge, cargo].map(|it| game.has::<Parked>(it)), [is_parked; 3], "{x}");
    }
}
