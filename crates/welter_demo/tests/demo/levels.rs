//! A level with every effect, loaded and unloaded again and again.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use bevy::camera::Hdr;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy_welter::prelude::*;
use welter_demo::offscreen;

use crate::alone::is_alone;
use crate::checks::Checks;
use crate::counting::LIVE_BYTES;
use crate::gauges;
use crate::stage::{Stage, take_gpu};

const FRAME: Duration = Duration::from_millis(200);

/// Plays it for a moment. All of it, with its camera, is under the entity that it gives.
fn load(stage: &mut Stage) -> Entity {
    let size = Vec3::new(9.0, 4.0, 6.0);
    let stone = stage.block(size, Vec3::NEG_Y, Color::srgb(0.6, 0.6, 0.6).into());
    let cargo = stage.block(Vec3::ONE, Vec3::new(0.0, 1.5, -1.0), Color::srgb(0.6, 0.4, 0.2).into());
    let enemy = stage.block(Vec3::ONE, Vec3::new(30.0, 1.5, 0.0), Color::WHITE.into());
    let (world, on_top) = (stage.app.world_mut(), |x, z| Transform::from_xyz(x, 1.0, z));
    let viewer = world.spawn((Sight::new(14.0), Team(0), on_top(0.0, 2.0))).id();
    let oil = world.spawn((GroundFuel::oil(Region::circle(1.5)), on_top(-2.5, 0.5))).id();
    let eye = Transform::from_xyz(0.0, 7.0, 11.0).looking_at(Vec3::Y * 2.0, Vec3::Y);
    let off = Camera { is_active: false, ..default() };
    let camera = world.spawn((Camera3d::default(), off, Hdr, Msaa::Off, FogOfWar::of(viewer), eye)).id();
    offscreen::aim_at_image(world, camera, UVec2::new(64, 48));
    let all = [
        world.entity_mut(stone).insert(Solid::new(Shape::Cuboid { size })).id(),
        world.entity_mut(cargo).insert(Flammable::CLOTH).id(),
        world.entity_mut(enemy).insert((Team(1), WaterExclusion(Shape::cuboid(1.0, 4.0, 1.0)))).id(),
        world.spawn((Water::ocean(SeaState::SLIGHT), SmokeFocus)).id(),
        world.spawn((Smoke::grenade(), on_top(3.0, -2.5))).id(),
        world
            .spawn((DirectionalLight::default(), Transform::default().looking_to(Vec3::NEG_ONE, Vec3::Y)))
            .id(),
    ];
    let level = world.spawn((Transform::IDENTITY, Visibility::Visible)).add_children(&all).id();
    world.entity_mut(level).add_children(&[viewer, oil, camera]);
    world.commands().entity(cargo).ignite().commands().entity(oil).ignite();
    world.flush();
    stage.frames(1, FRAME);

    let world = stage.app.world_mut();
    world.commands().pour_blood(Vec3::new(1.5, 1.5, 2.0), 0.9, 0.0);
    world.flush();
    stage.frames(1, FRAME);
    let world = stage.app.world_mut();
    world.get_mut::<Camera>(camera).unwrap().is_active = true;
    world.resource_mut::<Ripples>().splat(Splat::new(Vec3::Z * 5.0, 0.5, 2.0));
    world.resource_mut::<Particles>().emit(Burst::new(Vec3::Y * 3.0, 100));
    stage.frames(1, FRAME);
    level
}

/// The meshes, materials, images, lights and other placed things, Welter's GPU memory by its own count, and its
/// buffers and textures by the driver's.
fn holdings(stage: &mut Stage) -> [usize; 7] {
    let ours = gauges::allocations(&stage.app).iter().filter(|it| it.0.starts_with("welter")).count();
    let (bytes, world) = (stage.used().gpu_memory.total() as usize, stage.app.world_mut());
    [
        world.resource::<Assets<Mesh>>().len(),
        world.resource::<Assets<StandardMaterial>>().len(),
        world.resource::<Assets<Image>>().len(),
        world.query::<&PointLight>().iter(world).count(),
        world.query::<&Transform>().iter(world).count(),
        bytes,
        ours,
    ]
}

/// Bevy keeps some of its own from their first use on: each world's entities, and the pipelines.
fn totals(stage: &Stage) -> [usize; 3] {
    let [main, render] = [stage.app.world(), stage.app.sub_app(RenderApp).world()]
        .map(|it| it.entities().count_spawned() as usize);
    [main, render, gauges::pipelines(&stage.app).len()]
}

#[test]
fn a_level_that_is_loaded_a_hundred_times_leaves_nothing_behind() {
    let turn = take_gpu();
    if !is_alone() {
        return;
    }
    drop(turn);
    let stage = &mut Checks::on(Stage::new(default()));
    // The coarsest sea and small grids, since a software driver may have to draw all this.
    let mut budget = Budget::pinned(Tier::Performance);
    let limits = budget.limits_mut(Tier::Performance);
    (limits.ripple_grid, limits.smoke_grid, limits.simulations) = (64, Some(16), 2);
    stage.app.insert_resource(budget);
    [stage.camera, stage.ocean].into_iter().for_each(|entity| stage.edit(entity).despawn());
    stage.frames(3, FRAME);
    let (empty, bare) = (Save::new(stage.state()), holdings(stage));

    let mut rounds = Vec::with_capacity(5);
    for _ in 0..5 {
        let mut loaded = [0; 7];
        for number in 0..20 {
            let level = load(stage);
            if number == 19 {
                // Memory is counted in the frame after it is taken.
                stage.frames(1, FRAME);
                loaded = holdings(stage);
                stage.check_drawn(
                    "water ripples particles flames haze scorch coals smoke smoke_grid blood_marks fog_fans",
                );
            }
            stage.edit(level).despawn();
            // Smoke outlives its source, unless game state is replaced. The next level may come in the same frame.
            if number % 2 == 1 {
                stage.app.world_mut().load_state(empty.clone());
                stage.frames(1, FRAME);
            }
        }
        // In a menu the last particles die, by at most a fifteenth of a second in a frame. Then eleven seconds pass.
        for _ in 0..300 {
            let are_flying = stage.app.world().resource::<Particles>().in_use() > 0;
            stage.frames(are_flying.into(), FRAME);
        }
        stage.frames(11, 5 * FRAME);
        // The count follows what the render world has freed a frame later.
        stage.frames(2, FRAME);
        let unloaded = holdings(stage);
        stage.check("what is left", [bare, unloaded], |_| unloaded == bare);
        rounds.push((loaded, totals(stage), LIVE_BYTES.load(Relaxed)));
    }
    let (first, last) = (rounds[1], rounds[4]);
    stage.check("every twentieth level", rounds, |rounds| {
        rounds.iter().all(|round| (round.0, round.1) == (last.0, last.1)) && last.2 < first.2 + first.2 / 100
    });
}

#[test]
fn nothing_that_drawing_adds_to_the_world_stops_a_scene_from_being_written() {
    let mut stage = Stage::new(default());
    load(&mut stage);
    let world = stage.app.world();
    let registry = world.resource::<AppTypeRegistry>().read();
    // Bevy cannot write all of its own cameras, so only Welter's components count on those.
    let mut scene = DynamicWorld::from_world(world);
    let is_welters = |it: &dyn PartialReflect| it.reflect_type_path().contains("bevy_welter");
    for camera in scene.entities.iter_mut().filter(|it| world.get::<Camera>(it.entity).is_some()) {
        camera.components.retain(|it| is_welters(&**it));
    }
    scene.resources.retain(|it| is_welters(&**it));
    let text = scene.serialize(&registry).unwrap();
    assert!(["::Water\"", "::FireLight\"", "Under water", "::FogOfWar\""].iter().all(|it| text.contains(it)));
}
