//! The scene `wildfire`.

use bevy::prelude::*;
use bevy_welter::prelude::*;
use clap::Parser;
use welter_demo::wildfire::{BARREL, DOOR, Deed, Deeds, Prop, WALL_X};
use welter_demo::{Args, offscreen};

use crate::Scratch;

#[test]
fn the_fire_takes_the_crates_and_the_grass_as_far_as_the_wall_and_the_path_and_a_grenade_screens_the_door() {
    let mut app = welter_demo::headless(&Args::parse_from(["demo", "wildfire", "--no-render"])).unwrap();
    let mut view_of_door = |ticks: u64| {
        offscreen::run_ticks(&mut app, ticks, 20).unwrap();
        app.world().resource::<WelterState>().transmittance(DOOR + Vec3::new(-3.0, 0.6, 12.0), DOOR).unwrap()
    };
    let views = [400, 200, 600, 1200].map(&mut view_of_door);
    assert!(views[0] > 0.8 && views[1] < 0.02 && views[2] < 0.02 && views[3] > 0.5, "{views:?}");
    view_of_door(4800);

    let world = app.world_mut();
    let mut props = world.query::<(&Prop, &Transform, Option<&Burnt>)>();
    for (_, placed, burnt) in props.iter(world).filter(|(prop, ..)| **prop == Prop::Crate) {
        let is_safe = placed.translation.x > WALL_X || placed.translation.z > 6.0;
        assert_eq!(burnt.map(|it| it.share), (!is_safe).then_some(1.0), "{}", placed.translation);
    }
    let (_, meadow) = world.resource::<WelterState>().fires().patches().next().unwrap();
    let scorched = |x: f32, z: f32| meadow.is_scorched(Vec3::new(x, 0.0, z));
    assert!((-3..=3).all(|z| scorched(WALL_X - 0.8, z as f32)) && (-5..=3).all(|x| scorched(x as f32, 3.2)));
    assert!((-15..15).all(|n| !scorched(WALL_X + 0.8, n as f32) && !scorched(n as f32, 6.2)));
}

#[test]
fn a_trail_of_petrol_sets_the_barrel_off_and_rain_puts_all_out() {
    let mut app = welter_demo::headless(&Args::parse_from(["demo", "wildfire", "--no-render"])).unwrap();
    let mut play = |deed: Option<Deed>, seconds: u64| {
        app.world_mut().resource_mut::<Deeds>().0.extend(deed);
        offscreen::run_ticks(&mut app, 60 * seconds, 20).unwrap();
        let state = app.world().resource::<WelterState>();
        let blasts =
            state.impacts().fireballs().iter().filter(|it| it.explosion.position.distance(BARREL) < 0.5);
        (blasts.count(), state.fires().plumes().count() > 0)
    };
    assert_eq!(play(Some(Deed::Petrol), 6), (0, true));
    assert_eq!(play(None, 14), (1, true));
    assert_eq!(play(Some(Deed::Rain), 60), (1, false));
    assert_eq!(play(Some(Deed::Restart), 1), (0, true));
}

#[test]
fn its_checksum_is_the_same_on_every_tier_and_thread_count() {
    let report = |options: &str| Scratch::new().report(format!("wildfire --ticks 660 {options}").split(' '));
    let plain = report("--no-render --threads 1");
    assert!(
        plain["fire"]["burning"].as_u64() > Some(4) && plain["fire"]["puffs"].as_u64() > Some(50),
        "{plain}"
    );
    assert_eq!(report("--no-render --threads 8 --fps 144")["checksum"], plain["checksum"]);
    for (tier, threads) in [("performance", 2), ("balanced", 8), ("high", 1)] {
        let drawn = report(&format!("--size 160x90 --fps 5 --tier {tier} --threads {threads}"));
        assert_eq!(drawn["checksum"], plain["checksum"], "{tier}");
        assert_eq!(
            drawn["budget"]["gpu_bytes_by_use"]["smoke_grid"].as_u64() > Some(0),
            tier != "performance"
        );
    }
}

#[test]
fn the_line_at_the_bottom_shows_the_keys_and_the_figures() {
    use bevy::prelude::Text;
    use clap::Parser;
    for (scene, figure) in [("wildfire", "puffs"), ("crates", "/100 wet")] {
        let args = welter_demo::Args::parse_from(["demo", scene, "--size", "32x32", "--tier", "performance"]);
        let mut app = welter_demo::drawn(&args).unwrap();
        welter_demo::offscreen::run_ticks(&mut app, 1, 60).unwrap();
        let world = app.world_mut();
        assert!(
            world.query::<&Text>().iter(world).any(|text| text.contains("   |   ") && text.contains(figure))
        );
    }
}
