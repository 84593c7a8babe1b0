//! Twenty ships under way on a rough sea, each with eight compartments that all leak.

use avian3d::prelude::{Collider, RigidBody};
use bevy::prelude::*;
use bevy_welter::prelude::*;
use clap::Parser;
use welter_demo::{Args, offscreen};

use crate::reference::Reference;
use crate::{Row, Samples};

/// In this many ticks the ships reach their speed, and their wakes their length.
const RUN_UP: u64 = 2400;

fn launch(world: &mut World, place: Vec3) {
    let boat = Boat::new(Vec3::new(0.0, -2.0, 14.0)).with_top_speed(4.0).with_helm(1.0, 0.0);
    let body = (RigidBody::Dynamic, Collider::cuboid(8.0, 6.0, 28.0), Hull::new(-0.5, 3.0), boat);
    let ship = world.spawn((body, Transform::from_translation(place))).id();
    let at = |x: f32, y: f32, z: f32| (Transform::from_xyz(x, y, z), ChildOf(ship));
    for z in (0..8).map(|n| 3.4 * n as f32 - 11.9) {
        world.spawn((Compartment::new(Shape::cuboid(7.6, 5.6, 3.2)), at(0.0, 0.0, z)));
        world.spawn((Opening::hole(0.005), at(4.0_f32.copysign(z), -2.4, z)));
        world.spawn_batch((z < 11.0).then(|| (Opening::door(0.8, 2.0), at(0.0, -1.8, z + 1.7))));
    }
    world.spawn((Pump::new(0.01), at(0.0, -2.0, 1.7)));
}

pub fn run(rounds: usize) -> Vec<Row> {
    let mut app = welter_demo::headless(&Args::parse_from(["demo", "crates", "--threads", "1"])).unwrap();
    let world = app.world_mut();
    let crates = Vec::from_iter(world.query_filtered::<Entity, With<RigidBody>>().iter(world));
    crates.into_iter().for_each(|body| _ = world.despawn(body));
    world.query::<&mut Water>().single_mut(world).unwrap().sea = SeaState::ROUGH;
    world.resource_mut::<Budget>().limits_mut(Tier::High).cpu_milliseconds = f32::INFINITY;
    (0..20).for_each(|n| launch(world, Vec3::new(80.0 * (n % 5) as f32, 0.5, 120.0 * (n / 5) as f32)));
    offscreen::run_ticks(&mut app, RUN_UP, 60).unwrap();

    let (mut ours, mut reference) = (Samples::default(), Reference::new());
    for _ in 0..2 * rounds {
        offscreen::run_ticks(&mut app, 1, 60).unwrap();
        ours.push(1.0e6 * f64::from(app.world().resource::<BudgetUse>().ticking_milliseconds));
        reference.sample();
    }
    let world = app.world_mut();
    let flooded = world.query::<&Flooding>().iter(world).filter(|it| it.volume > 0.0).count();
    let afloat = world.query::<&InWater>().iter(world).filter(|it| it.submerged < 0.9).count();
    assert!(
        flooded > 150 && afloat == 20,
        "{flooded} compartments hold water, and {afloat} ships are afloat"
    );
    let work =
        "Welter's systems in a tick of 20 ships on Avian, each with 8 leaking compartments, on a rough sea";
    let goal = Samples::from_iter([5.0e5]);
    vec![
        Row::new("fleet", (work, &ours), ("its goal", &goal))
            .with_reference(&reference.times)
            .with_goal_ns(5.0e5),
    ]
}
