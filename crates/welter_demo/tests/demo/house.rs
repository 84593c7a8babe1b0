//! The scene `house`.

use std::time::Duration;

use bevy::prelude::*;
use bevy_welter::prelude::*;
use clap::Parser;
use welter_demo::house::{Deed, Deeds, Leaf, Opening, UPSTAIRS};
use welter_demo::{Args, offscreen};

/// Under the ceilings of the parlour, the hall and the bedroom.
const ROOMS: [Vec3; 3] =
    [Vec3::new(0.0, 2.6, -1.0), Vec3::new(2.5, 2.6, -1.0), Vec3::new(-2.0, UPSTAIRS + 2.5, 0.0)];

fn house(engine: &str) -> App {
    welter_demo::headless(&Args::parse_from(["demo", "house", "--no-render", "--physics", engine])).unwrap()
}

fn smoky_after(app: &mut App, seconds: u64) -> [bool; 3] {
    offscreen::run_ticks(app, 60 * seconds, 20).unwrap();
    ROOMS.map(|place| app.world().resource::<WelterState>().smoke(place).unwrap() > 0.1)
}

fn order(app: &mut App, deed: Deed) {
    app.world_mut().resource_mut::<Deeds>().0.push(deed);
}

fn broken_panes(app: &mut App) -> usize {
    app.world_mut().query::<&Leaf>().iter(app.world()).filter(|leaf| leaf.is_broken()).count()
}

#[test]
fn on_every_engine_the_parlour_fills_smoke_climbs_the_stair_and_a_broken_window_vents_it() {
    for engine in ["avian", "jolt", "rapier"] {
        let mut app = house(engine);
        let story = [5, 13, 34].map(|seconds| smoky_after(&mut app, seconds));
        assert_eq!(story, [[false; 3], [true, false, false], [true; 3]], "{engine}");
        let outside = |app: &App| {
            let puffs = app.world().resource::<WelterState>().smokes().puffs().iter();
            puffs.filter(|puff| puff.position.z > 3.8 && puff.position.y > UPSTAIRS + 1.0).count()
        };
        smoky_after(&mut app, 15);
        assert!(broken_panes(&mut app) > 0 && outside(&app) > 3, "{engine}");
        order(&mut app, Deed::Restart);
        offscreen::frame(&mut app, Duration::from_millis(50)).unwrap();
        assert_eq!((smoky_after(&mut app, 2), broken_panes(&mut app)), ([false; 3], 0), "{engine}");
    }
}

#[test]
fn a_shut_door_keeps_the_smoke_in_the_parlour_and_water_puts_the_fire_out() {
    let mut app = house("avian");
    order(&mut app, Deed::Swing(Opening::ParlourDoor));
    // Through an open door the hall fills at 22 s. This one is of wood, and holds until it has burnt through.
    assert_eq!(smoky_after(&mut app, 33), [true, false, false]);

    let mut app = house("avian");
    smoky_after(&mut app, 12);
    let burning = |app: &mut App| app.world_mut().query::<&OnFire>().iter(app.world()).count();
    assert!(burning(&mut app) > 1);
    order(&mut app, Deed::Douse);
    smoky_after(&mut app, 5);
    assert_eq!(burning(&mut app), 0);
}
