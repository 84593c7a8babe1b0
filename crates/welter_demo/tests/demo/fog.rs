//! The fog overlay and hiding, on real frames.

use std::time::Duration;

use bevy::camera::{RenderTarget, Viewport};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::prelude::*;
use bevy_welter::prelude::*;
use bevy_welter::render::FogFans;
use welter_demo::offscreen;

use crate::drawn::from_above;
use crate::gauges;
use crate::stage::Stage;

/// A white floor with a wall and a pillar that stop sight and are not drawn, and a fogged player.
pub fn yard(lit: bool) -> (Stage, Entity) {
    yard_in(Stage::new(default()), lit)
}

fn yard_in(mut stage: Stage, lit: bool) -> (Stage, Entity) {
    stage.edit(stage.ocean).despawn();
    let world = stage.app.world_mut();
    let floor = world.resource_mut::<Assets<Mesh>>().add(Plane3d::new(Vec3::Y, Vec2::splat(200.0)));
    let white =
        world.resource_mut::<Assets<StandardMaterial>>().add(StandardMaterial { unlit: !lit, ..default() });
    world.spawn((Mesh3d(floor), MeshMaterial3d(white)));
    world.spawn((Solid::new(Shape::cuboid(1.0, 3.0, 6.0)), Transform::from_xyz(5.0, 1.5, -3.0)));
    world.spawn((Solid::new(Shape::cylinder(0.6, 3.0)), Transform::from_xyz(-3.0, 1.5, 2.0)));
    let player = world.spawn((Sight::new(14.0), Team(0))).id();
    stage.edit(stage.camera).insert((FogOfWar::of(player), Tonemapping::None, DebandDither::Disabled));
    stage.look(Vec3::new(0.0, 32.0, 16.0), Vec3::new(0.0, -2.0, -1.0));
    offscreen::run_ticks(&mut stage.app, 2, 60).unwrap();
    (stage, player)
}

/// The fog's opacity in each pixel of the white floor, from its red.
pub fn opacities(stage: &mut Stage) -> Vec<f32> {
    let [red, ..] = stage.app.world().get::<FogOfWar>(stage.camera).map_or([0; 3], |fog| fog.style.color);
    let fog = Srgba::gamma_function(f32::from(red) / 255.0);
    stage.colors().iter().map(|color| (1.0 - Srgba::gamma_function(color.x)) / (1.0 - fog)).collect()
}

/// Each pixel must hold, to one step in 255, what the CPU gives for the floor under it.
#[track_caller]
pub fn assert_matches_cpu(stage: &mut Stage) {
    let colors = stage.colors();
    let entity = stage.app.world().entity(stage.camera);
    let (camera, placed) = (entity.get::<Camera>().unwrap(), entity.get::<GlobalTransform>().unwrap());
    let (style, fans) = (entity.get::<FogOfWar>().unwrap().style, entity.get::<FogFans>().unwrap());
    let ([r, g, b], width, mut shaded) = (style.color, camera.physical_target_size().unwrap().x, 0);
    for (color, n) in colors.iter().zip(0..) {
        let ray = camera.viewport_to_world(placed, UVec2::new(n % width, n / width).as_vec2() + 0.5).unwrap();
        let point = ray.plane_intersection_point(Vec3::ZERO, InfinitePlane3d::new(Vec3::Y)).unwrap();
        let opacity = style.team_opacity(fans.iter().map(|(_, fan)| fan), point);
        let expected = Srgba::from(LinearRgba::WHITE.mix(&Color::srgb_u8(r, g, b).into(), opacity)).to_vec3();
        assert!(color.abs_diff_eq(expected, 1.0 / 255.0), "{color} against {expected} at {point}");
        shaded += usize::from(opacity > 0.05 && opacity < 0.9 * style.opacity);
    }
    assert!(shaded > colors.len() / 50, "too little of the picture is in half shade");
}

/// The live GPU allocations and the pipelines that have this in their label.
fn on_gpu(stage: &Stage, label: &str) -> (usize, usize) {
    let pipelines = gauges::pipelines(&stage.app).iter().filter(|name| name.contains(label)).count();
    (gauges::allocations(&stage.app).iter().filter(|(name, _)| name.contains(label)).count(), pipelines)
}

#[test]
fn the_shader_matches_the_cpu_under_any_camera_size_and_ray_count() {
    let (mut stage, player) = yard(false);
    for rays in [96, 192, 256] {
        stage.edit(stage.camera).insert(FogOfWar::of(player).with_rays(rays));
        assert_matches_cpu(&mut stage);
    }
    stage.edit(stage.camera).insert(from_above(34.0));
    assert_matches_cpu(&mut stage);
    offscreen::aim_at_image(stage.app.world_mut(), stage.camera, UVec2::new(150, 211));
    assert_matches_cpu(&mut stage);
    // Too small a move for a refill, and no tick runs: the fog must follow all the same.
    stage.edit(player).insert(Transform::from_xyz(0.07, 0.0, 0.0));
    assert_matches_cpu(&mut stage);
    assert_eq!(stage.edit(stage.camera).get::<FogFans>().unwrap().iter().next().unwrap().1.eye().x, 0.07);

    let plain = opacities(&mut stage);
    stage.edit(stage.camera).insert(Msaa::Sample4);
    assert!(opacities(&mut stage).iter().zip(plain).all(|(a, b)| (a - b).abs() < 0.012));
}

#[test]
fn sixteen_viewers_share_one_draw_and_one_texture_which_are_freed_once() {
    let (mut stage, player) = yard(false);
    stage.colors();
    let census = |stage: &mut Stage| {
        let world = stage.app.world_mut();
        (
            world.query::<&Camera>().iter(world).count(),
            world.resource::<Assets<Mesh>>().len(),
            world.resource::<Assets<Image>>().len(),
        )
    };
    let (alone, textures) = (census(&mut stage), on_gpu(&stage, "texture").0);
    for n in 1..20 {
        let place = Vec2::from_angle(2.4 * n as f32) * (12.0 + 0.5 * n as f32);
        stage.app.world_mut().spawn((Sight::new(4.0), Team(0), Transform::from_xyz(place.x, 0.0, place.y)));
    }
    // A second draw would blend twice, and not match.
    assert_matches_cpu(&mut stage);
    assert_eq!(stage.edit(stage.camera).get::<FogFans>().unwrap().iter().len(), 16);
    assert_eq!(census(&mut stage), alone);
    assert_eq!((on_gpu(&stage, "welter_fog_fans").0, on_gpu(&stage, "welter_fog")), (1, (2, 1)));

    stage.app.insert_resource(FogEnabled(false));
    assert!(opacities(&mut stage).iter().all(|&opacity| opacity < 1e-4));
    stage.app.insert_resource(FogEnabled(true));
    stage.edit(stage.camera).remove::<FogOfWar>();
    assert!(opacities(&mut stage).iter().all(|&opacity| opacity < 1e-4));
    assert_eq!(
        (on_gpu(&stage, "welter_fog").0, stage.app.world().resource::<BudgetUse>().gpu_memory.total()),
        (0, 0)
    );
    assert_eq!(on_gpu(&stage, "texture").0, textures, "the fog made Bevy hold another render target");
    stage.edit(stage.camera).insert(FogOfWar::of(player));
    assert_matches_cpu(&mut stage);
}

#[test]
fn the_grid_shows_memory_and_an_army_in_one_more_texture() {
    let (mut stage, player) = yard(false);
    stage.edit(stage.camera).insert((from_above(96.0), FogOfWar::of(player).with_style(FogStyle::MEMORY)));
    stage.look(Vec3::Y * 30.0, Vec3::NEG_Y);
    let world = stage.app.world_mut();
    world.spawn(TeamGrid::new(
        Team(0),
        GridSettings::new(Vec3::new(-64.0, 0.0, -48.0), Vec3::new(128.0, 5.0, 96.0), 2.0),
    ));
    (0..100).for_each(|n| {
        _ = world.spawn((Sight::new(6.0), Team(0), Transform::from_xyz(n as f32 - 50.0, 0.0, 35.0)))
    });
    offscreen::run_ticks(&mut stage.app, 1, 60).unwrap();
    stage.edit(player).insert(Transform::from_xyz(-40.0, 0.0, 0.0));
    offscreen::run_ticks(&mut stage.app, 1, 60).unwrap();

    let fog = opacities(&mut stage);
    let at = |x: f32, z: f32| fog[(96.0 + 2.0 * z) as usize * 256 + (128.0 + 2.0 * x) as usize];
    assert!(
        at(-40.0, 0.0) < 0.01
            && at(45.0, 35.0) < 0.01
            && (at(-2.0, -6.0) - 0.8).abs() < 0.01
            && at(40.0, -20.0) > 0.999
    );
    // Four pixels to a cell: a hard edge would step by the whole 0.2 from explored to unexplored.
    assert!((0..40).map(|n| at(-2.0, -5.0 - 0.5 * n as f32)).is_sorted_by(|a, b| (b - a).abs() < 0.07));
    assert_eq!(on_gpu(&stage, "welter_fog").0, 3);
}

fn spawn_torch_bearer(stage: &mut Stage, at: Vec3, torch: bool) -> (Entity, Entity) {
    let world = stage.app.world_mut();
    let mesh = Mesh3d(world.resource_mut::<Assets<Mesh>>().add(Cuboid::new(2.0, 4.0, 2.0)));
    let red =
        MeshMaterial3d(world.resource_mut::<Assets<StandardMaterial>>().add(Color::srgb(1.0, 0.0, 0.0)));
    let enemy = world.spawn((Team(1), Transform::from_translation(at), Visibility::Visible)).id();
    let body = world.spawn((mesh, red, ChildOf(enemy))).id();
    if torch {
        world.spawn((
            PointLight { shadow_maps_enabled: true, ..default() },
            Transform::from_xyz(2.0, 3.0, 0.0),
            ChildOf(body),
        ));
    }
    offscreen::run_ticks(&mut stage.app, 1, 60).unwrap();
    (enemy, body)
}

#[test]
fn a_frame_with_a_hidden_torch_bearer_equals_the_frame_without_it() {
    let (mut stage, _) = yard(true);
    crate::drawn::sun(&mut stage);
    let without = stage.colors();
    let (enemy, body) = spawn_torch_bearer(&mut stage, Vec3::new(9.0, 0.0, -4.0), true);
    for (z, hidden) in [(-4.0, true), (5.0, false), (-4.0, true)] {
        stage.edit(enemy).insert(Transform::from_xyz(9.0, 0.0, z));
        offscreen::frame(&mut stage.app, Duration::from_millis(17)).unwrap();
        assert_eq!(stage.colors() == without, hidden, "at z = {z}");
        // Bevy's mesh picking goes by this and by the layers.
        offscreen::frame(&mut stage.app, Duration::ZERO).unwrap();
        assert_eq!(stage.edit(body).get::<ViewVisibility>().unwrap().get(), !hidden);
    }
}

#[test]
fn a_character_is_hidden_whole_and_its_fog_is_cast_from_its_eyes_through_its_own_body() {
    use avian3d::prelude::*;
    let (mut stage, _) =
        yard_in(Stage::with(default(), |app| _ = app.add_plugins(PhysicsPlugins::default())), true);
    crate::drawn::sun(&mut stage);
    let man = |place: Vec3| {
        (
            RigidBody::Kinematic,
            Collider::capsule(0.3, 1.2),
            Transform::from_translation(place + Vec3::Y * 0.9),
        )
    };
    let player = stage.app.world_mut().spawn((man(Vec3::ZERO), Team(3), children![Sight::new(14.0)])).id();
    stage.edit(stage.camera).insert(FogOfWar::of(player));
    offscreen::run_ticks(&mut stage.app, 2, 60).unwrap();
    let without = stage.colors();
    let (_, fan) = stage.app.world().get::<FogFans>(stage.camera).unwrap().iter().next().unwrap();
    assert!(fan.eye().abs_diff_eq(Vec3::Y * 1.62, 1e-5) && fan.hit(0) > 4.0, "{}", fan.eye());

    let enemy = stage.block(Vec3::new(0.6, 1.8, 0.6), Vec3::ZERO, Color::srgb(1.0, 0.0, 0.0).into());
    stage.edit(enemy).with_child(Team(1));
    for (z, hidden) in [(-4.0, true), (5.0, false), (-4.0, true)] {
        stage.edit(enemy).insert(man(Vec3::new(9.0, 0.0, z)));
        offscreen::run_ticks(&mut stage.app, 2, 60).unwrap();
        assert_eq!(stage.colors() == without, hidden, "at z = {z}");
    }
}

#[test]
fn in_split_screen_each_half_equals_its_solo_picture() {
    let (mut stage, _) = yard(true);
    crate::drawn::sun(&mut stage);
    let rival =
        stage.app.world_mut().spawn((Sight::new(8.0), Team(2), Transform::from_xyz(12.0, 0.0, -4.0))).id();
    // Only the rival sees it.
    spawn_torch_bearer(&mut stage, Vec3::new(8.0, 0.0, -4.0), false);
    let half = |x| {
        Some(Viewport { physical_position: UVec2::X * x, physical_size: UVec2::new(128, 192), ..default() })
    };
    let first = stage.camera;
    stage.edit(first).get_mut::<Camera>().unwrap().viewport = half(0);
    let left_alone = stage.colors();

    let shared = (
        stage.edit(first).get::<RenderTarget>().unwrap().clone(),
        *stage.edit(first).get::<Transform>().unwrap(),
    );
    let camera = Camera { order: 1, viewport: half(128), ..default() };
    stage.app.world_mut().spawn((
        Camera3d::default(),
        camera,
        shared,
        Msaa::Off,
        Tonemapping::None,
        DebandDither::Disabled,
        FogOfWar::of(rival),
    ));
    let both = stage.colors();
    stage.edit(first).despawn();
    let right_alone = stage.colors();

    let reds = |colors: &[Vec3]| colors.iter().filter(|color| color.x > color.y + 0.2).count();
    assert!(reds(&left_alone) == 0 && reds(&right_alone) > 20);
    for ((both, left), right) in both.chunks(256).zip(left_alone.chunks(256)).zip(right_alone.chunks(256)) {
        assert!(both[..128] == left[..128] && both[128..] == right[128..]);
    }
}
