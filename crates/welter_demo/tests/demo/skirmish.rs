//! The scene `skirmish`.

use bevy_welter::prelude::*;
use clap::Parser;
use welter_demo::skirmish::{Battle, Kind, Unit};
use welter_demo::{Args, offscreen};

#[test]
fn the_script_scouts_a_hut_remembers_it_once_it_is_gone_scans_the_keep_and_wins() {
    let args = Args::parse_from(["demo", "skirmish", "--no-render"]);
    let mut app = welter_demo::headless(&args).unwrap();
    welter_demo::add_autopilot(&mut app, &args);
    let mut run_to = |tick: u64| {
        let ticks = tick - app.world().resource::<WelterState>().tick();
        offscreen::run_ticks(&mut app, ticks, 20).unwrap();
        let huts =
            app.world_mut().query::<&Unit>().iter(app.world()).filter(|unit| unit.kind == Kind::Hut).count();
        (*app.world().resource::<Battle>(), huts)
    };
    let (start, _) = run_to(30);
    assert!(start.visible_enemies == 0 && start.remembered == 0 && start.blips > 5, "{start:?}");
    let (scouted, huts) = run_to(950);
    assert_eq!((scouted.remembered, huts), (1, 1), "{scouted:?}");
    let (scanned, _) = run_to(990);
    assert!(scanned.visible_enemies > 8, "{scanned:?}");
    let (after, _) = run_to(1260);
    assert!(after.remembered >= 2, "{after:?}");
    let (end, _) = run_to(5400);
    assert_eq!(end.winner, Some(0), "{end:?}");
}
