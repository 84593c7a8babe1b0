//! Rapier's colliders as solids.

use bevy::prelude::*;
use bevy_rapier3d::parry::shape::HeightFieldCellStatus;
use bevy_rapier3d::prelude::*;
use bevy_welter::prelude::*;

use super::Setup;
use crate::harness::{Engine, Game};
use crate::sight::{BETWEEN, duel, is_seen};

#[test]
fn a_wall_blocks_unless_it_is_a_sensor_disabled_or_in_no_group() {
    type Switch = fn(&mut Game, [Entity; 2], bool);
    fn toggle<C: Component>(game: &mut Game, entity: Entity, component: C, is_on: bool) {
        match is_on {
            true => game.edit(entity).insert(component),
            false => game.edit(entity).remove::<C>(),
        };
    }
    let switches: [Switch; 4] = [
        |game, [_, wall], is_open| toggle(game, wall, Sensor, is_open),
        |game, [_, wall], is_open| toggle(game, wall, ColliderDisabled, is_open),
        |game, [body, _], is_open| toggle(game, body, RigidBodyDisabled, is_open),
        |game, [_, wall], is_open| {
            let filters = if is_open { Group::NONE } else { Group::ALL };
            game.edit(wall).insert(CollisionGroups::new(Group::GROUP_2, filters));
        },
    ];
    for (case, switch) in switches.into_iter().enumerate() {
        let (mut game, _, enemy) = duel(Engine::Rapier);
        let body = game.spawn((RigidBody::Fixed, BETWEEN));
        let wall = game.spawn((Collider::cuboid(0.5, 2.0, 2.0), Transform::IDENTITY, ChildOf(body)));
        assert!(!is_seen(&mut game, enemy));
        for is_open in [true, false] {
            switch(&mut game, [body, wall], is_open);
            assert_eq!(is_seen(&mut game, enemy), is_open, "{case}");
        }
    }
}

#[test]
fn a_group_can_be_mapped_to_what_it_stops() {
    let (mut game, _, enemy) = duel(Engine::Rapier);
    game.spawn((Collider::ball(2.0), CollisionGroups::new(Group::GROUP_3, Group::ALL), BETWEEN));
    assert!(!is_seen(&mut game, enemy));
    game.insert_resource(LayerStops::default().with(Group::GROUP_3.bits(), Stops::GLASS));
    assert!(is_seen(&mut game, enemy));
}

#[test]
fn terrain_and_voxels_that_are_edited_in_place_let_sight_through() {
    let heights = [[-1.0; 3], [2.0; 3], [-1.0; 3]].concat();
    let ridge = Collider::heightfield(heights, 3, 3, Vec3::new(8.0, 1.0, 8.0));
    let cells: Vec<_> = (-2..2).flat_map(|y| (-2..2).map(move |z| IVec3::new(0, y, z))).collect();
    for collider in [ridge, Collider::voxels(Vec3::ONE, &cells)] {
        let (mut game, _, enemy) = duel(Engine::Rapier);
        let ground = game.spawn((collider, BETWEEN));
        assert!(!is_seen(&mut game, enemy));
        let mut collider = game.world_mut().get_mut::<Collider>(ground).unwrap();
        if let Some(field) = collider.as_heightfield_mut() {
            let hole = HeightFieldCellStatus::CELL_REMOVED;
            (0..4).for_each(|cell| field.raw.set_cell_status(cell / 2, cell % 2, hole));
        } else if let Some(voxels) = collider.as_voxels_mut() {
            cells.iter().filter(|cell| cell.z > -2).for_each(|&cell| _ = voxels.raw.set_voxel(cell, false));
        }
        assert!(is_seen(&mut game, enemy) && game.state().solids().solid_count() == 1);
    }
}

/// Rapier scales a collider once a frame by default, and several ticks may come first.
#[test]
fn a_scaled_wall_that_is_replaced_in_a_tick_never_has_the_wrong_size() {
    for setup in Setup::usual() {
        let mut game = setup.start();
        game.spawn((Sight::new(14.0), Team(0), Transform::IDENTITY));
        game.spawn((Team(1), Transform::from_xyz(10.0, 0.0, 0.0)));
        game.spawn((
            Collider::cuboid(0.1, 0.1, 0.1),
            BETWEEN.with_translation(Vec3::X * 5.0).with_scale(Vec3::splat(30.0)),
        ));
        setup.run(&mut game, 0.5);
        let replace = |mut wall: Single<&mut Collider>| **wall = Collider::cuboid(0.1, 0.1, 0.1);
        let check = |enemy: Single<&SeenBy, Without<Sight>>| assert!(!enemy.contains(Team(0)));
        game.add_systems(FixedUpdate, replace.after(PhysicsSet::Writeback)).add_systems(FixedLast, check);
        setup.run(&mut game, 0.2);
    }
}
