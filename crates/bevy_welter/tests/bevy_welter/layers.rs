//! What an engine's collision layers mean for its solids.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_welter::prelude::*;

use crate::harness::Engine;
use crate::sight::{BETWEEN, duel, is_seen};

const WINDOWS: u32 = 1 << 1;
const BUSHES: u32 = 1 << 2;
const BOUNDARIES: u32 = 1 << 31;

#[test]
fn a_door_that_collides_with_nothing_blocks_nothing() {
    let (mut game, _, enemy) = duel(Engine::Avian);
    let door = game.spawn_wall(Vec3::new(0.2, 4.0, 4.0), BETWEEN);
    let opened = [CollisionLayers::NONE, CollisionLayers::new(1, 0), CollisionLayers::new(0, 1)];
    for layers in opened {
        game.edit(door).insert(layers);
        assert!(is_seen(&mut game, enemy), "{layers:?}");
        game.edit(door).insert((CollisionLayers::DEFAULT, Solid::default()));
        assert!(!is_seen(&mut game, enemy), "{layers:?}");
    }
}

#[test]
fn the_resource_says_what_a_layer_stops_from_the_next_tick() {
    let (mut game, _, enemy) = duel(Engine::Avian);
    let wall = game.spawn_wall(Vec3::new(0.2, 4.0, 4.0), BETWEEN);
    game.edit(wall).insert(CollisionLayers::new(BOUNDARIES, u32::MAX));
    assert!(!is_seen(&mut game, enemy));
    let map = LayerStops::default().with(WINDOWS, Stops::GLASS).with(BUSHES, Stops::SIGHT | Stops::SMOKE);
    game.insert_resource(map.with(BOUNDARIES, Stops::NOTHING));
    assert!(is_seen(&mut game, enemy));

    for (memberships, filters, expected) in [
        (1, 1, Stops::ALL),
        (u32::MAX, 1, Stops::ALL),
        (1 | WINDOWS, 1, Stops::GLASS),
        (BUSHES, 0, Stops::SIGHT | Stops::SMOKE),
        (BUSHES | WINDOWS, 1, Stops::SMOKE),
    ] {
        game.edit(wall).insert(CollisionLayers::new(memberships, filters));
        game.tick();
        let stops = game.state().solids().get(game.get::<WelterId>(wall).0).unwrap().stops;
        assert_eq!(stops, expected, "{memberships:b}");
    }
}
