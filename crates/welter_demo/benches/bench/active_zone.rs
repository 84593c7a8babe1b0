//! The scene `stress` with and without a crowd of bodies, fires and viewers outside its zone, on Jolt.

use std::time::Instant;

use bevy::prelude::*;
use bevy_welter::prelude::*;
use clap::Parser;
use welter_demo::{Args, offscreen};

use crate::{Row, Times};

/// How many there are of each kind: 10,000 in all, 10,000 each, and none.
const CROWDS: [usize; 3] = [3334, 10_000, 0];

#[derive(Resource)]
struct Start(Instant);

#[derive(Resource)]
struct Ticks(Times);

/// Welter's own time in a tick, which is the budget's CPU line, and the whole tick with Jolt's step.
pub fn run() -> [Row; 3] {
    let mut apps = CROWDS.map(|crowd| {
        let mut app = welter_demo::headless(&Args::parse_from([
            "demo",
            "stress",
            "--physics",
            "jolt",
            "--threads",
            "1",
        ]))
        .unwrap();
        app.world_mut().resource_mut::<Budget>().limits[2].cpu_milliseconds = f32::INFINITY;
        let stop = |start: Res<Start>, mut ticks: If<ResMut<Ticks>>| {
            ticks.0.0.0.push(start.0.elapsed().as_nanos() as f64)
        };
        app.insert_resource(Start(Instant::now()))
            .add_systems(FixedFirst, |mut start: ResMut<Start>| start.0 = Instant::now())
            .add_systems(FixedLast, stop);
        offscreen::run_ticks(&mut app, 1, 60).unwrap();
        let world = app.world_mut();
        let places = (0..crowd)
            .map(|n| Transform::from_xyz(300.0 + 6.0 * (n % 100) as f32, 0.0, 6.0 * (n / 100) as f32));
        for (n, place) in places.enumerate() {
            world.spawn((
                JoltBody::DYNAMIC,
                JoltCollider::new(Shape::cuboid(1.0, 1.0, 1.0)).with_density(400.0),
                place,
            ));
            world.spawn((Fire::campfire(), place));
            world.spawn((Sight::new(18.0), Team((n % 2) as u8), place));
        }
        let player = world.spawn((ZoneAnchor::sphere(100.0), Sight::new(18.0), Team(0))).id();
        offscreen::run_ticks(&mut app, 600, 60).unwrap();
        assert_eq!(app.world().resource::<WelterState>().zone().parked().count(), 3 * crowd);
        app.insert_resource(Ticks(Times::default()));
        (app, player, Times::default())
    });
    for _ in 0..2000 {
        for (app, player, times) in &mut apps {
            app.world_mut().get_mut::<Transform>(*player).unwrap().translation.x += 0.01;
            offscreen::run_ticks(app, 1, 60).unwrap();
            times.0.push(1.0e6 * f64::from(app.world().resource::<BudgetUse>().ticking_milliseconds));
        }
    }
    let [crowded, thrice, alone] = apps.map(|(mut app, _, own)| {
        [own, app.world_mut().remove_resource::<Ticks>().unwrap().0].map(Times::median)
    });
    let row = |name, ours_ns, peer_ns, goal| Row {
        name,
        ours_ns,
        peer: "the same with nothing outside",
        peer_ns,
        goal: (goal, None),
    };
    [
        row("active_zone", crowded[0], alone[0], 1.0 / 1.05),
        row("active_zone_30k", thrice[0], alone[0], 0.0),
        row("active_zone_whole", crowded[1], alone[1], 0.0),
    ]
}
