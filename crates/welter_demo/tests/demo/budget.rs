//! The budget's lines, the governor in an app, and changes of tier.

use std::time::Duration;

use bevy::camera::Hdr;
use bevy::diagnostic::{DiagnosticPath, DiagnosticsStore};
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::diagnostic::RenderDiagnosticsPlugin;
use bevy_welter::prelude::*;
use bevy_welter::render::{BudgetPanel, BudgetPanelPlugin, FireLight, FrameBusyTime};
use welter::Settings;
use welter_demo::offscreen;

use crate::gauges;
use crate::stage::Stage;

const FRAME: Duration = Duration::from_millis(50);

fn line(stage: &Stage, name: &str) -> u64 {
    stage.used().gpu_memory.lines().find(|line| line.0 == name).map_or(0, |line| line.1)
}

/// Runs some frames, and gives the messages of a kind that they wrote.
fn told<M: Message>(stage: &mut Stage, frames: u32, each: Duration) -> Vec<M> {
    let mut messages = Vec::new();
    for _ in 0..frames {
        stage.frames(1, each);
        messages.extend(stage.app.world_mut().resource_mut::<Messages<M>>().drain());
    }
    messages
}

#[test]
fn gpu_memory_is_what_the_driver_has_allocated_on_every_tier() {
    let mut stage = Stage::new(default());
    stage.edit(stage.camera).insert(Hdr);
    stage.show_everything();
    assert!(stage.app.sub_app(RenderApp).world().get_resource::<WelterState>().is_none());
    for tier in Tier::ALL.into_iter().rev() {
        stage.app.insert_resource(Budget::pinned(tier));
        stage.frames(1, FRAME);
        stage.run(4.0);
        stage.frames(5, Duration::from_millis(5));
        let all = gauges::allocations(&stage.app);
        let held = |label: &str| all.iter().filter(|it| it.0.starts_with(label)).map(|it| it.1).sum::<u64>();
        let (counted, real) = (stage.used().gpu_memory.total(), held("welter"));
        // Bevy keeps meshes in slabs that it shares, and the driver pads each allocation.
        let counted = counted - line(&stage, "water_mesh") - line(&stage, "underwater_mesh");
        assert!(
            (counted..counted + counted / 20).contains(&real),
            "{tier:?}: {:?} against {all:?}",
            stage.used()
        );
        assert_eq!([held("view_transmission"), held("prepass")], [0; 2], "{all:?}");
        assert_eq!([held("opaque_depth"), stage.used().gpu_memory.prepass_bytes], [256 * 192 * 4; 2]);
        assert_eq!(line(&stage, "smoke_grid") > 0, tier != Tier::Performance);
    }
}

#[test]
fn memory_over_the_limit_is_reported_once_and_all_is_freed_with_the_water() {
    let mut stage = Stage::new(default());
    stage.edit(stage.camera).insert(Hdr);
    stage.look(Vec3::Y * 5.0, Vec3::NEG_ONE);
    stage.set_water(&welter::Water::default());
    for tier in Tier::ALL {
        stage.app.insert_resource(Budget::pinned(tier));
        stage.frames(3, Duration::ZERO);
        let (gpu, held) = (stage.stop_drawing(), stage.used().gpu_memory.total());
        // A larger screen needs a larger copy of its depth, and nothing else.
        for (size, limit) in [(UVec2::new(3840, 2160), held), (UVec2::new(1920, 1080), held - 1)] {
            stage.app.world_mut().resource_mut::<Budget>().limits[tier as usize].gpu_bytes = limit;
            offscreen::aim_at_image(stage.app.world_mut(), stage.camera, size);
            let (messages, over) = (told::<OverBudget>(&mut stage, 9, Duration::ZERO), limit < held);
            let counts = (
                messages.iter().filter(|it| it.name == "gpu_bytes").count(),
                stage.used().exceeded.contains(&"gpu_bytes"),
            );
            assert_eq!(counts, (usize::from(over), over), "{tier:?} at {size}: {:?}", stage.used());
            assert_eq!(stage.used().gpu_memory.prepass_bytes, u64::from(size.element_product()) * 4);
        }
        offscreen::aim_at_image(stage.app.world_mut(), stage.camera, Stage::SIZE);
        stage.app.insert_sub_app(RenderApp, gpu.unwrap());
    }
    stage.edit(stage.ocean).despawn();
    stage.frames(3, Duration::ZERO);
    assert_eq!((stage.used().gpu_memory.total(), stage.used().gpu_memory.prepass_bytes), (0, 0));
}

#[test]
fn each_line_is_a_diagnostic_and_on_the_panel_and_limits_can_be_adjusted() {
    let settings = Settings::default().with_max_puffs(16);
    let mut stage = Stage::with(settings, |app| _ = app.add_plugins(BudgetPanelPlugin));
    let mut budget = Budget::pinned(Tier::High);
    budget.cap = Tier::Performance;
    (budget.limits[0].fire_lights, budget.limits[0].cpu_milliseconds) = (1, 0.0);
    stage
        .app
        .insert_resource(budget)
        .world_mut()
        .spawn((Fire::campfire(), Transform::from_xyz(0.0, 1.0, 0.0)));
    stage.show_everything();
    stage.app.world_mut().resource_mut::<Ripples>().splat(Splat::new(Vec3::Z * 5.0, 0.5, 2.0));
    let _gpu = stage.stop_drawing();
    stage.frames(40, FRAME);

    let (used, store) = (stage.used().clone(), stage.app.world().resource::<DiagnosticsStore>());
    for line in &used.lines {
        assert_eq!(
            store.get(&DiagnosticPath::new(format!("welter/{}", line.name))).unwrap().value(),
            Some(line.used)
        );
    }
    let read = |name| used.line(name).map(|line| [line.used, line.limit]).unwrap();
    // A full pool makes room for an eighth of its capacity at once.
    let puffs = stage.app.world().resource::<WelterState>().smokes().puffs().len() as f64;
    assert!(puffs >= 14.0);
    assert_eq!(["fire_lights", "max_puffs", "simulations"].map(read), [[1.0; 2], [puffs, 16.0], [1.0; 2]]);
    assert!(
        read("particles")[0] > 16.0 && read("particles")[1] == 16_384.0 && used.drawing_milliseconds > 0.0
    );
    assert!(
        used.exceeded.len() == 2
            && used.exceeded.contains(&"cpu_milliseconds")
            && used.exceeded.contains(&"max_puffs"),
        "{used:?}"
    );
    let world = stage.app.world_mut();
    let text = &world.query_filtered::<&Text, With<BudgetPanel>>().single(world).unwrap().0;
    assert!(
        text.starts_with("performance tier")
            && text.lines().any(|it| it.starts_with("puffs") && it.ends_with("OVER")),
        "{text}"
    );

    stage.app.world_mut().resource_mut::<Budget>().limits[0].particles = 0;
    stage.frames(1, FRAME);
    assert_eq!(
        stage.used().line("fire_lights").unwrap().limit,
        2.0,
        "limits that make no sense are not taken"
    );
}

#[test]
fn the_governor_follows_whole_frames_while_water_is_in_view_within_its_cap() {
    let mut stage = Stage::new(default());
    stage.app.insert_resource(Budget::up_to(Tier::Balanced));
    stage.look(Vec3::Y * 5.0, Vec3::Y);
    stage.set_water(&welter::Water::default());
    let _gpu = stage.stop_drawing();
    let tiers = |stage: &mut Stage, frames, each| {
        told::<TierChanged>(stage, frames, each).iter().map(|it| it.to).collect::<Vec<_>>()
    };
    assert_eq!(tiers(&mut stage, 100, FRAME), []);
    stage.look(Vec3::Y * 5.0, Vec3::NEG_ONE);
    assert_eq!(tiers(&mut stage, 40, FRAME), [Tier::Performance]);

    let refresh = Duration::from_secs(1) / 60;
    assert_eq!(tiers(&mut stage, 600, refresh), []);
    stage.app.add_systems(Update, |mut busy: ResMut<FrameBusyTime>| busy.0 = Some(0.004));
    assert_eq!(
        (tiers(&mut stage, 270, refresh), tiers(&mut stage, 900, refresh)),
        (vec![Tier::Balanced], vec![])
    );
    stage.app.world_mut().resource_mut::<Budget>().is_pinned = true;
    assert_eq!(tiers(&mut stage, 100, FRAME), []);
}

#[test]
fn after_a_drop_of_tier_particles_finish_and_lights_fade() {
    let mut stage = Stage::new(default()).flat();
    stage.app.insert_resource(Budget::pinned(Tier::Balanced));
    stage.colors();
    for (x, count, seconds) in [(-3.0, 1, 2.0), (-500.0, 30_000, 1.0), (3.0, 1, 9.0)] {
        let mut burst = crate::particles::spark(Vec3::X * x, LinearRgba::WHITE);
        (burst.count, burst.seconds) = (count, seconds);
        stage.app.world_mut().resource_mut::<Particles>().emit(burst);
        stage.frames(1, FRAME);
    }
    let before = stage.colors();
    stage.app.insert_resource(Budget::pinned(Tier::Performance));
    stage.frames(4, Duration::ZERO);
    assert!(stage.colors() == before && [-3.0, 3.0].iter().all(|&x| Stage::at(&before, x, 0.0).x > 0.9));
    assert!(!stage.used().exceeded.contains(&"particles") && line(&stage, "particles") > 49_152 * 80);
    stage.frames(45, FRAME);
    let after = stage.colors();
    assert_eq!([-3.0, 3.0].map(|x| Stage::at(&after, x, 0.0).x > 0.5), [false, true]);
    assert!(line(&stage, "particles") < 2 * 16_384 * 80);

    stage.app.insert_resource(Budget::pinned(Tier::High));
    (-4..4).for_each(|x| {
        _ = stage.app.world_mut().spawn((Fire::torch(), Transform::from_xyz(x as f32, 0.0, 0.0)))
    });
    let _gpu = stage.stop_drawing();
    let lit = |stage: &mut Stage, frames| {
        stage.frames(frames, FRAME);
        let world = stage.app.world_mut();
        let mut lights = world.query_filtered::<(&PointLight, &Visibility), With<FireLight>>();
        lights
            .iter(world)
            .filter(|it| it.1 != Visibility::Hidden)
            .map(|it| it.0.intensity)
            .collect::<Vec<_>>()
    };
    let whole = lit(&mut stage, 30).into_iter().fold(f32::MAX, f32::min);
    stage.app.insert_resource(Budget::pinned(Tier::Performance));
    let [soon, later, last] = [1, 5, 3].map(|frames| lit(&mut stage, frames));
    assert!(soon.len() == 8 && soon.iter().all(|&light| light > 0.5 * whole), "{soon:?} after {whole}");
    assert!(
        later.iter().filter(|&&light| light < 0.3 * whole).count() == 6 && last.len() == 2,
        "{later:?}, {last:?}"
    );
}

#[test]
fn what_no_camera_sees_runs_no_pass() {
    let mut stage = Stage::with(default(), |app| _ = app.add_plugins(RenderDiagnosticsPlugin));
    stage.app.insert_resource(Budget::pinned(Tier::Balanced));
    stage.show_everything();
    stage.app.world_mut().resource_mut::<Ripples>().splat(Splat::new(Vec3::Z * 5.0, 0.5, 2.0));
    let seen = gauges::passes(&mut stage.app);
    for pass in ["water", "ripples", "flames", "haze", "scorch", "smoke_grid", "puffs", "blood", "particle"] {
        assert!(seen.iter().any(|name| name.contains(pass)), "no {pass} in {seen:?}");
    }
    stage.look(Vec3::new(0.0, 9.0, 50.0), Vec3::new(0.0, 1.0, 0.6));
    assert_eq!((gauges::passes(&mut stage.app), stage.used().shows_effects), (Vec::new(), false));
}
