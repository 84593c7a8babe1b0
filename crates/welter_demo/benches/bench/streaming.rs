//! A Bevy level of which a few entities come and go in each tick, at two sizes.

use std::collections::VecDeque;

use bevy::prelude::*;
use bevy_welter::prelude::*;

use crate::stress::{RUN_UP, Stress};
use crate::{Row, Samples};

/// This many huts are despawned in each tick, and as many are spawned.
const STREAMED: usize = 10;
/// A tile is a parent with this many huts, in a square of 100 m.
const TILE: usize = 100;

/// The scene `stress` in a zone, beside tiles of huts that are solid and can burn.
struct Level {
    stress: Stress,
    player: Entity,
    huts: VecDeque<Entity>,
    tile: Entity,
    spawned: usize,
}

impl Level {
    fn new(count: usize) -> Self {
        let mut stress = Stress::new(&[]);
        stress.skip(1);
        let player = stress.app.world_mut().spawn(ZoneAnchor::sphere(300.0)).id();
        let mut level = Self { stress, player, huts: default(), tile: Entity::PLACEHOLDER, spawned: 0 };
        (0..count).for_each(|_| level.spawn_hut());
        level.stress.skip(RUN_UP);
        level
    }

    fn spawn_hut(&mut self) {
        let (world, n) = (self.stress.app.world_mut(), self.spawned);
        if n.is_multiple_of(TILE) {
            let corner = Vec3::new((n / TILE % 40 + 1) as f32, 0.1, (n / TILE / 40) as f32) * 100.0;
            self.tile = world.spawn(Transform::from_translation(corner)).id();
        }
        let place = Transform::from_xyz((n % 10) as f32 * 10.0, 0.0, (n / 10 % 10) as f32 * 10.0);
        let hut = (Solid::new(Shape::cuboid(3.0, 3.0, 3.0)), Flammable::WOOD, place, ChildOf(self.tile));
        self.huts.push_back(world.spawn(hut).id());
        self.spawned += 1;
    }

    fn tick(&mut self) -> f64 {
        (0..STREAMED).for_each(|_| self.spawn_hut());
        let world = self.stress.app.world_mut();
        self.huts.drain(..STREAMED).for_each(|hut| _ = world.despawn(hut));
        world.get_mut::<Transform>(self.player).unwrap().translation.x += 0.01;
        let time = self.stress.tick().welter;
        assert_eq!(self.stress.state().fires().thing_count(), 20 + self.huts.len());
        time
    }
}

pub fn run(rounds: usize) -> Vec<Row> {
    let mut sides = [100_000, 10_000].map(|count| (Level::new(count), Samples::default()));
    for _ in 0..rounds.div_ceil(50) {
        sides.iter_mut().for_each(|(level, times)| (0..50).for_each(|_| times.push(level.tick())));
    }
    let work = "Welter's share of a tick of `stress` on Avian, in a zone and among 100,000 huts of which 10 come and go";
    vec![Row::new("streaming", (work, &sides[0].1), ("the same among 10,000", &sides[1].1))]
}
