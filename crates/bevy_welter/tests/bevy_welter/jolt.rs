//! What the Jolt plugin adds to Bevy.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_welter::prelude::*;

use crate::harness::{Engine, Game, assert_near};

fn dry() -> Game {
    let mut game = Game::new(Engine::Jolt);
    game.edit(game.ocean).despawn();
    game
}

fn slab(game: &mut Game, body: JoltBody, y: f32) -> Entity {
    game.world_mut()
        .spawn((body, JoltCollider::new(Shape::cuboid(10.0, 1.0, 10.0)), Transform::from_xyz(0.0, y, 0.0)))
        .id()
}

fn body_count(game: &Game) -> u32 {
    game.world().resource::<JoltWorld>().body_count()
}

#[test]
fn transforms_are_interpolated_between_the_last_two_ticks_on_avian_and_jolt() {
    for engine in [Engine::Avian, Engine::Jolt] {
        let mut game = Game::new(engine);
        game.water().current = Vec3::X * 3.0;
        let body = game.spawn_pontoon(0.0).id();
        if engine == Engine::Avian {
            game.edit(body).insert(avian3d::prelude::TransformInterpolation);
        }
        game.run(5.0);
        game.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 144));
        for _ in 0..50 {
            game.tick();
            let behind = (1.0 - game.world().resource::<Time<Fixed>>().overstep_fraction()) / 60.0;
            let expected = game.pose(body).position.x - behind * game.velocity(body).x;
            assert_near(game.get::<Transform>(body).translation.x, expected, 1e-3, engine);
        }
    }
}

#[test]
fn static_and_kinematic_bodies_hold_up_and_lift_dynamic_ones() {
    for kind in [JoltBody::STATIC, JoltBody::KINEMATIC] {
        let mut game = dry();
        let (floor, body) = (slab(&mut game, kind, -2.0), game.spawn_pontoon(0.0).id());
        game.run(3.0);
        assert_near(game.height(body), -1.0, 0.03, kind);
        if kind == JoltBody::KINEMATIC {
            for _ in 0..120 {
                game.edit(floor).get_mut::<Transform>().unwrap().translation.y += 1.0 / 60.0;
                game.tick();
            }
            assert_near(game.velocity(body).y, 1.0, 0.05, ());
            assert_near(game.height(body), 1.0, 0.05, ());
        }
    }
}

#[test]
fn setting_a_transform_teleports_even_a_sleeper() {
    let mut game = Game::new(Engine::Jolt);
    let body = game.spawn_pontoon(0.0).id();
    game.run(12.0);
    assert!(game.is_asleep(body));
    game.edit(body).get_mut::<Transform>().unwrap().translation = Vec3::new(30.0, 5.0, 0.0);
    game.tick();
    assert!(game.get::<Transform>(body).translation.distance(Vec3::new(30.0, 5.0, 0.0)) < 0.01);
    game.run(12.0);
    assert!(game.pose(body).position.distance(Vec3::new(30.0, 0.2, 0.0)) < 0.01);
    assert_eq!((game.entries.len(), game.exits.len()), (2, 1));
}

#[test]
fn a_body_under_a_turned_and_scaled_parent_is_drawn_where_jolt_has_it() {
    let mut game = Game::new(Engine::Jolt);
    let frame = Transform::from_xyz(5.0, 1.0, -3.0)
        .with_rotation(Quat::from_rotation_y(1.0))
        .with_scale(Vec3::splat(2.0));
    let parent = game.world_mut().spawn(frame).id();
    let body = game.spawn_pontoon(1.0).insert(ChildOf(parent)).id();
    game.run(20.0);
    let expected = frame.transform_point(Vec3::X).with_y(0.4);
    assert!(game.pose(body).position.distance(expected) < 0.01, "{:?}", game.pose(body));
    assert!(game.get::<GlobalTransform>(body).translation().distance(expected) < 0.01);
}

#[test]
fn bodies_follow_their_components_as_those_change_and_go() {
    let mut game = Game::new(Engine::Jolt);
    let [changed, stripped, despawned] = [0.0, 5.0, 10.0].map(|x| game.spawn_pontoon(x).id());
    game.run(1.0);
    let link = game.get::<JoltLink>(changed).body();
    assert_eq!((body_count(&game), game.world().resource::<JoltWorld>().entity_of(link)), (3, Some(changed)));

    game.edit(changed).get_mut::<JoltCollider>().unwrap().density = 100.0;
    game.edit(stripped).remove::<JoltBody>();
    game.edit(despawned).despawn();
    game.run(12.0);
    assert_eq!((body_count(&game), game.state().buoyancy().body_count()), (1, 1));
    assert_near(game.submerged(changed), 0.1, 0.003, ());
    assert!(!game.edit(stripped).contains::<JoltLink>() && !game.edit(stripped).contains::<InWater>());
}

#[test]
fn a_force_through_the_world_gives_the_speed_that_drag_allows() {
    let mut game = Game::new(Engine::Jolt);
    let body = game
        .spawn_pontoon(0.0)
        .insert(Buoyancy::default().with_drag(WaterDrag::DEFAULT.with_quadratic(0.0)))
        .id();
    game.add_systems(FixedUpdate, |mut world: ResMut<JoltWorld>, link: Single<&JoltLink>| {
        world.body_mut(link.body()).unwrap().add_force((Vec3::X * 600.0).into()).unwrap();
    });
    game.run(20.0);
    // F = m (drag + Jolt's damping) v
    assert_near(game.velocity(body).x, 600.0 / (1200.0 * (0.6 + 0.05)), 0.002, ());
}

#[test]
fn steering_by_rotation_each_frame_does_not_hold_a_body_back() {
    let mut game = Game::new(Engine::Jolt);
    game.water().current = Vec3::X * 3.0;
    let body = game.spawn_pontoon(0.0).id();
    game.run(10.0);
    game.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 144));
    game.add_systems(Update, |time: Res<Time>, mut boat: Single<&mut Transform, With<JoltBody>>| {
        boat.rotation = Quat::from_rotation_y(time.elapsed_secs());
    });
    let start = game.pose(body).position.x;
    (0..288).for_each(|_| game.tick());
    assert_near(game.pose(body).position.x - start, 2.0 * game.velocity(body).x, 0.1, ());
    assert!(game.pose(body).rotation.angle_between(Quat::from_rotation_y(12.0)) < 0.05);
}

#[test]
fn a_sleeper_falls_when_its_static_floor_is_moved_away() {
    let mut game = dry();
    let (floor, body) = (slab(&mut game, JoltBody::STATIC, -2.0), game.spawn_pontoon(0.0).id());
    game.run(3.0);
    assert!(game.is_asleep(body));
    game.edit(floor).get_mut::<Transform>().unwrap().translation.x = 100.0;
    game.run(2.0);
    assert!(game.height(body) < -15.0);
}

#[test]
fn a_body_that_was_refused_for_its_pose_is_made_once_that_is_mended() {
    let mut game = Game::new(Engine::Jolt);
    let body = game.spawn_pontoon(f32::NAN).id();
    game.run(0.1);
    game.edit(body).insert(Transform::IDENTITY);
    game.run(12.0);
    assert_near(game.height(body), 0.2, 0.005, ());
}

#[test]
fn a_chunk_of_voxels_whose_last_cell_is_dug_out_neither_hides_nor_carries() {
    let (mut game, _, enemy) = crate::sight::duel(Engine::Jolt);
    let mut chunk = bevy_welter::welter::Voxels::new(Vec3::splat(2.0), [IVec3::ZERO]).unwrap();
    let placed = (Name::new("dug chunk"), Transform::from_xyz(4.0, 0.0, -1.0));
    let ground = game.spawn((JoltBody::STATIC, JoltCollider::new(Shape::Voxels(chunk.clone())), placed));
    let load = game.spawn_box(Vec3::ONE, 500.0, Transform::from_xyz(5.0, 2.6, 0.0)).id();
    game.forbid_sleep(load);
    game.run(1.0);
    assert!(!crate::sight::is_seen(&mut game, enemy) && game.height(load) > 2.4);

    chunk.set([(IVec3::ZERO, false)]).unwrap();
    game.edit(ground).insert(JoltCollider::new(Shape::Voxels(chunk)));
    game.run(1.5);
    assert!(crate::sight::is_seen(&mut game, enemy) && game.height(load) < -2.0);
    crate::log::assert_names_once("dug chunk", []);
}
