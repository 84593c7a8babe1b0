//! The scene `stress`: a minute of it, each effect's first use, and the frame bench.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy_welter::prelude::*;
use clap::Parser;
use welter_demo::frame_bench::first_use;
use welter_demo::{Args, offscreen};

use crate::alone::is_alone;
use crate::counting::{ALL_ALLOCATIONS, LIVE_BYTES};
use crate::meter::Meter;
use crate::stage::{Stage, take_gpu};
use crate::{Scratch, gauges};

fn args(options: &str) -> Args {
    Args::parse_from(["demo", "stress"].into_iter().chain(options.split(' ')))
}

fn entities(app: &App) -> u32 {
    app.world().entities().count_spawned()
}

/// Runs 15 s, warms up for a round or 2 s, and then runs twelve rounds of `frames` frames, in which `counts` must stay the same and the
/// heap flat.
fn hold_steady<T: PartialEq + std::fmt::Debug>(
    name: &str,
    mut app: App,
    (fps, frames): (u32, u32),
    counts: impl Fn(&App) -> T,
) {
    // A busy machine goes over the time budget at any moment, and the warning of that allocates.
    if let Some(mut budget) = app.world_mut().get_resource_mut::<Budget>() {
        Tier::ALL.into_iter().for_each(|tier| budget.limits_mut(tier).cpu_milliseconds = 1.0e4);
    }
    let [main, render] = [(); 2].map(|()| Meter::default());
    main.install(&mut app);
    app.get_sub_app_mut(RenderApp).into_iter().for_each(|gpu| render.install_in(gpu.world_mut()));
    let run = |app: &mut App, frames| {
        (0..frames).for_each(|_| offscreen::frame(app, Duration::from_secs(1) / fps).unwrap())
    };
    offscreen::run_ticks(&mut app, 900, fps).unwrap();
    offscreen::wait_until_ready(&mut app).unwrap();
    run(&mut app, frames.max(2 * fps));
    [&main, &render].into_iter().for_each(Meter::reset);

    let (first, mut heap, mut all) = (counts(&app), Vec::with_capacity(12), 0);
    for _ in 0..12 {
        let before = ALL_ALLOCATIONS.load(Relaxed);
        run(&mut app, frames);
        all += ALL_ALLOCATIONS.load(Relaxed) - before;
        heap.push(LIVE_BYTES.load(Relaxed));
        assert_eq!(counts(&app), first);
    }
    let each = |count: usize| count / (12 * frames as usize);
    println!(
        "{name}: {} allocations a frame, {} of them under Welter's render systems; heap {heap:?}",
        each(all),
        each(render.total())
    );
    main.assert_none("tick::step");
    // The physics engine's contacts come and go.
    let [early, late] = [&heap[..6], &heap[6..]].map(|half| *half.iter().max().unwrap());
    assert!(late < early + early / 100, "{name}: {heap:?}");

    let (state, used) = (app.world().resource::<WelterState>(), app.world().resource::<BudgetUse>());
    assert_eq!((state.buoyancy().body_count(), state.fires().plumes().count()), (100, 20));
    assert!(used.exceeded.is_empty(), "{used:?}");
}

#[test]
fn a_minute_of_it_keeps_the_heap_flat_and_creates_nothing() {
    if !is_alone() {
        return;
    }
    for engine in ["avian", "jolt", "rapier"] {
        hold_steady(
            engine,
            welter_demo::headless(&args(&format!("--physics {engine}"))).unwrap(),
            (60, 300),
            entities,
        );
    }
}

#[test]
fn drawn_frames_of_it_keep_the_heap_flat_and_create_nothing() {
    hold_steady_while_drawn(1);
}

#[test]
#[ignore = "it takes minutes on a software driver"]
fn a_drawn_minute_of_it_keeps_the_heap_flat_and_creates_nothing() {
    hold_steady_while_drawn(25);
}

/// Draws twelve rounds of this many frames, at five frames a second.
fn hold_steady_while_drawn(frames: u32) {
    let _turn = take_gpu();
    if !is_alone() {
        return;
    }
    let drawn = welter_demo::drawn(&args("--physics jolt --tier balanced --size 96x54")).unwrap();
    hold_steady("drawn", drawn, (5, frames), |app| {
        let world = app.world();
        let assets = [
            world.resource::<Assets<Mesh>>().len(),
            world.resource::<Assets<Image>>().len(),
            world.resource::<Assets<StandardMaterial>>().len(),
            world.resource::<Assets<Shader>>().len(),
        ];
        let (ours, others): (Vec<_>, Vec<_>) =
            gauges::allocations(app).into_iter().partition(|it| it.0.starts_with("welter"));
        assert!(ours.len() > 20);
        (assets, ours, others.len(), gauges::pipelines(app).len(), entities(app))
    });
}

#[test]
fn after_the_ready_signal_no_first_use_creates_a_pipeline() {
    let _turn = take_gpu();
    let mut app = first_use::ready_app(&args("--tier performance --size 96x54")).unwrap();
    let ready = gauges::pipelines(&app).len();
    assert_eq!(app.world().resource::<Particles>().in_use(), 0);
    for (name, start) in first_use::USES {
        start(app.world_mut());
        first_use::worst_frame(&mut app, 9).unwrap();
        assert_eq!(gauges::pipelines(&app)[ready..], [""; 0], "{name}");
        let memory = match (name, app.world().resource::<Budget>().tier) {
            ("splash", _) => "particles",
            ("fire", _) => "flames",
            ("blood", _) => "blood_droplets",
            (_, Tier::Performance) => "smoke",
            _ => "smoke_grid",
        };
        let used = app.world().resource::<BudgetUse>();
        assert!(
            used.gpu_memory.lines().any(|line| line.0 == memory),
            "the {name} was not drawn: {:?}",
            used.gpu_memory
        );
        assert!(app.world().resource::<Readiness>().is_ready());
    }
}

#[test]
fn with_pipelines_compiled_in_the_background_the_first_splash_is_as_large_as_the_second() {
    let mut stage = Stage::warm();
    stage.app.insert_resource(Budget::pinned(Tier::Performance));
    crate::drawn::sun(&mut stage);
    stage.look(Vec3::new(0.0, 4.0, 6.0), Vec3::new(0.0, -3.0, -6.0));
    assert!(!stage.app.world().resource::<Readiness>().is_ready());
    offscreen::wait_until_ready(&mut stage.app).unwrap();
    let [first, second] = [(); 2].map(|()| {
        crate::particles::dive(&mut stage, 1.0, 8.0);
        let count = stage.app.world().resource::<Particles>().in_use();
        let pixels = crate::particles::shown_over_water(&mut stage);
        stage.frames(50, Duration::from_millis(100));
        (count, pixels as f32)
    });
    assert!(
        first.0 == second.0 && first.1 > 800.0 && (first.1 / second.1 - 1.0).abs() < 0.25,
        "{first:?}, {second:?}"
    );
}

#[test]
#[ignore = "it runs a benchmark"]
fn the_frame_bench_judges_each_line_and_does_not_vouch_for_a_software_driver() {
    let _turn = take_gpu();
    let output = Scratch::new().run("--frame-bench 2 --tier performance --size 96x54".split(' '));
    let [printed, log] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    let verdict = |name: &str| {
        printed
            .lines()
            .find(|line| line.trim_start().starts_with(name))
            .unwrap_or_else(|| panic!("{printed}{log}"))
    };
    assert!(verdict("performance: 4 waves, 96x54").contains(" on "));
    assert!(
        ["gpu_bytes", "particles", "fire_lights", "simulations", "max_bodies"]
            .iter()
            .all(|name| verdict(name).ends_with("pass")),
        "{printed}"
    );
    for name in ["gpu_milliseconds", "first_use_milliseconds"] {
        assert_eq!(
            verdict(name).ends_with("not verified"),
            printed.contains("a software driver"),
            "{printed}"
        );
    }
    assert_eq!(output.status.success(), !printed.contains("FAIL"), "{log}");
}
