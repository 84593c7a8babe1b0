//! The scene `stress` with and without a crowd of bodies, fires and viewers outside its zone, on Jolt.

use bevy::prelude::*;
use bevy_welter::prelude::*;

use crate::stress::Stress;
use crate::{Row, Samples};

/// One app, with the times of Welter's systems and of its whole ticks.
struct Side {
    stress: Stress,
    player: Entity,
    welter: Samples,
    whole: Samples,
}

impl Side {
    /// Parks `count` bodies, and as many fires and viewers.
    fn new(count: usize) -> Self {
        let mut stress = Stress::new(&["--physics", "jolt"]);
        stress.skip(1);
        let world = stress.app.world_mut();
        for n in 0..count {
            let place = Transform::from_xyz(300.0 + 6.0 * (n % 100) as f32, 0.0, 6.0 * (n / 100) as f32);
            let collider = JoltCollider::new(Shape::cuboid(1.0, 1.0, 1.0)).with_density(400.0);
            world.spawn((JoltBody::DYNAMIC, collider, place));
            world.spawn((Fire::campfire(), place));
            world.spawn((Sight::new(18.0), Team((n % 2) as u8), place));
        }
        let player = world.spawn((ZoneAnchor::sphere(100.0), Sight::new(18.0), Team(0))).id();
        stress.skip(600);
        assert_eq!(stress.state().zone().parked().count(), 3 * count);
        Self { stress, player, welter: default(), whole: default() }
    }

    /// The player walks on, so that the zone moves in every tick.
    fn tick(&mut self) {
        self.stress.app.world_mut().get_mut::<Transform>(self.player).unwrap().translation.x += 0.01;
        let time = self.stress.tick();
        self.welter.push(time.welter);
        self.whole.push(time.whole);
    }
}

pub fn run(rounds: usize) -> Vec<Row> {
    let mut sides = [3334, 10_000, 0].map(Side::new);
    for _ in 0..2 * rounds {
        sides.iter_mut().for_each(Side::tick);
    }
    let ([crowded, thrice, alone], peer) = (sides, "the same with nothing parked");
    let work = "Welter's share of a tick of `stress` on Jolt, with 10,000 things parked";
    vec![
        Row::new("active_zone", (work, &crowded.welter), (peer, &alone.welter)).with_goal_ratio(1.0 / 1.05),
        Row::new("active_zone_30k", ("The same with 30,000", &thrice.welter), (peer, &alone.welter)),
        Row::new(
            "active_zone_whole",
            ("The whole tick with 10,000, Jolt's step included", &crowded.whole),
            (peer, &alone.whole),
        ),
    ]
}
