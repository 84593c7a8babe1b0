//! The scene `manor`.

use std::time::Duration;

use bevy::prelude::*;
use bevy_welter::prelude::*;
use clap::Parser;
use welter_demo::manor::{Guard, Heist, Intent, Outcome, Thief};
use welter_demo::{Args, offscreen};

fn manor(is_scripted: bool) -> App {
    let args = Args::parse_from(["demo", "manor", "--no-render"]);
    let mut app = welter_demo::headless(&args).unwrap();
    if is_scripted {
        welter_demo::add_autopilot(&mut app, &args);
    }
    offscreen::run_ticks(&mut app, 2, 60).unwrap();
    app
}

fn run(app: &mut App, ticks: u64) -> Heist {
    offscreen::run_ticks(app, ticks, 20).unwrap();
    *app.world().resource()
}

fn place_thief(app: &mut App, place: Vec3) {
    let world = app.world_mut();
    world.query_filtered::<&mut Transform, With<Thief>>().single_mut(world).unwrap().translation = place;
}

fn guards(app: &mut App) -> Vec<Vec3> {
    app.world_mut()
        .query_filtered::<&Transform, With<Guard>>()
        .iter(app.world())
        .map(|it| it.translation)
        .collect()
}

#[test]
fn the_script_gets_away_with_the_goblet_and_a_restart_puts_all_back() {
    let mut app = manor(true);
    let heist = run(&mut app, 5400);
    assert!(
        heist.outcome == Some(Outcome::Won) && heist.worst_alertness >= Alertness::Searching,
        "{heist:?}"
    );
    let lit =
        |app: &mut App| app.world_mut().query::<&Lamp>().iter(app.world()).filter(|lamp| lamp.is_on).count();
    assert!(lit(&mut app) <= 2);
    app.world_mut().resource_mut::<Intent>().restart = true;
    // A restart sets the clock back, so it is given a frame, and no tick to run up to.
    offscreen::frame(&mut app, Duration::from_millis(50)).unwrap();
    assert_eq!((run(&mut app, 3).outcome, lit(&mut app)), (None, 6));
}

#[test]
fn a_thief_by_the_stairs_is_seized_under_their_lamp_and_safe_once_that_is_out() {
    for is_doused in [false, true] {
        let mut app = manor(false);
        place_thief(&mut app, Vec3::new(23.2, 0.0, 13.0));
        app.world_mut().resource_mut::<Intent>().work_lamp = is_doused;
        assert_eq!(run(&mut app, 3000).outcome, (!is_doused).then_some(Outcome::Lost), "doused: {is_doused}");
    }
}

#[test]
fn both_guards_find_their_way_to_a_noise_in_the_library_and_go_back() {
    let (mut app, noise) = (manor(false), Vec3::new(3.0, 0.0, 4.0));
    place_thief(&mut app, Vec3::new(6.0, 0.0, 15.0));
    for _ in 0..12 {
        app.world_mut().commands().make_noise(Noise::new(noise, Noise::SHOUT));
        app.world_mut().flush();
        assert_eq!(run(&mut app, 150).alertness, Alertness::Searching);
    }
    assert!(guards(&mut app).iter().all(|guard| guard.distance(noise) < 1.5), "{:?}", guards(&mut app));
    assert_eq!(run(&mut app, 6000).alertness, Alertness::Unaware);
    let places = guards(&mut app);
    assert!(
        places.iter().all(|guard| guard.x > 8.0) && (places[0].y - places[1].y).abs() > 3.0,
        "{places:?}"
    );
}
