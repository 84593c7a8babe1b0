//! The drawn ocean, judged on depth and pixels.

use std::time::Duration;

use bevy::anti_alias::taa::TemporalAntiAliasing;
use bevy::camera::{Hdr, ScalingMode};
use bevy::math::DVec3;
use bevy::prelude::*;
use bevy_welter::prelude::*;
use welter::{Settings, Surface};
use welter_demo::offscreen;

use crate::stage::Stage;

pub fn from_above(height: f32) -> Projection {
    let scaling_mode = ScalingMode::FixedVertical { viewport_height: height };
    OrthographicProjection { scaling_mode, far: 100.0, ..OrthographicProjection::default_3d() }.into()
}

pub fn sun(stage: &mut Stage) -> Entity {
    let light = DirectionalLight { shadow_maps_enabled: true, ..default() };
    stage
        .app
        .world_mut()
        .spawn((light, Transform::default().looking_to(Vec3::new(1.0, -1.0, 0.0), Vec3::Y)))
        .id()
}

pub fn mean(colors: &[Vec3]) -> Vec3 {
    colors.iter().sum::<Vec3>() / colors.len() as f32
}

fn is_sea(color: Vec3) -> bool {
    color.z > 0.1 && color.z > 1.3 * color.x
}

#[test]
fn the_drawn_surface_is_within_a_centimetre_of_the_game_s_near_the_camera_between_ticks() {
    let mut stage = Stage::new(Settings::default().with_start_tick(30 * 86_400 * 60));
    let origin = Vec3::new(100_000.0, 0.0, -30_000.0);
    stage.app.world_mut().resource_mut::<WelterState>().shift_origin(origin).unwrap();
    for tier in Tier::ALL {
        stage.app.insert_resource(Budget::pinned(tier));
        for sea in [SeaState::CALM, SeaState::SLIGHT, SeaState::MODERATE, SeaState::STORM] {
            let water = welter::Water::ocean(sea).with_level(2.0);
            stage.set_water(&water);
            let (mut worst, mut count) = (0.0_f32, 0);
            for toward in [Vec3::new(1.0, -0.35, 0.0), Vec3::new(-1.0, -0.6, 1.0), Vec3::new(0.2, -0.3, -1.0)]
            {
                let eye = Vec3::new(317.3, 0.0, -41.9);
                let seconds = stage.app.world().resource::<WelterState>().clock().seconds();
                let eye = eye.with_y(
                    Surface::new(&water, seconds, origin.into()).unwrap().height(eye.xz()).unwrap() + 3.0,
                );
                stage.look(eye, toward);
                let points = stage.points(Duration::from_millis(7));

                // Interpolated bodies are drawn one tick behind the clock, and so must the water be.
                let world = stage.app.world();
                let overstep = world.resource::<Time<Fixed>>().overstep().as_secs_f64();
                let seconds = (world.resource::<WelterState>().tick() - 1) as f64 / 60.0 + overstep;
                let surface = Surface::new(&water, seconds, DVec3::from(origin)).unwrap();
                for point in
                    points.iter().filter_map(|&(_, point)| point).filter(|point| point.distance(eye) < 15.0)
                {
                    worst = worst.max((point.y - surface.height(point.xz()).unwrap()).abs());
                    count += 1;
                }
            }
            println!("{tier:?}: {:.1} mm at worst over {count} pixels of {:?}", 1e3 * worst, water.sea);
            assert!(count > 30_000 && worst < 0.01, "{worst} m over {count} pixels on {tier:?}: {water:?}");
        }
    }
}

#[test]
fn the_ocean_reaches_the_horizon_with_no_cracks() {
    let mut stage = Stage::new(default());
    stage.set_water(&welter::Water::ocean(SeaState::STORM));
    for (n, tier) in Tier::ALL.into_iter().enumerate() {
        stage.app.insert_resource(Budget::pinned(tier));
        offscreen::frame(&mut stage.app, Duration::ZERO).unwrap();
        // From above, the first views hold the joins of the inner rings, where the waves are largest.
        for (height, dip) in
            [(25.0, 9.0), (60.0, 9.0), (250.0, 9.0), (15.0, 0.3), (100.0, 0.2), (1500.0, 0.2)]
        {
            let turn = height + n as f32;
            stage.look(Vec3::new(13.7 * turn, height, -5.1 * turn), Vec3::new(turn.cos(), -dip, turn.sin()));
            for (ray, point) in stage.points(Duration::from_millis(20)) {
                // A pixel is 0.004 rad high.
                assert!(point.is_some() || ray.direction.y > -0.002, "a hole along {ray:?} on {tier:?}");
                assert!(point.is_none() || ray.direction.y < 0.0, "water in the sky along {ray:?}");
            }
        }
    }
}

#[test]
fn the_mesh_stays_fixed_in_the_world_as_the_camera_moves() {
    let mut stage = Stage::new(default());
    // So short a wave that a vertex moved by part of a cell would change the height by centimetres.
    stage.set_water(&welter::Water::ocean(SeaState::from_waves([Wave::new(Vec2::new(2.0, 1.0), 0.7, 0.08)])));
    let pixel = 0.05;
    stage.edit(stage.camera).insert(from_above(pixel * Stage::SIZE.y as f32));
    let mut heights_after = |pixels: usize| {
        stage.look(Vec3::new(pixel * pixels as f32, 10.0, 0.0), Vec3::NEG_Y);
        let points = stage.points(Duration::ZERO);
        let rows = points.chunks(Stage::SIZE.x as usize);
        rows.flat_map(|row| &row[20 - pixels..][..200]).map(|(_, point)| point.unwrap().y).collect::<Vec<_>>()
    };
    let first = heights_after(0);
    assert!(first.iter().any(|&height| height > 0.07));
    for pixels in [1, 3, 7, 19] {
        let change = heights_after(pixels).iter().zip(&first).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        assert!(change < 1e-3, "the surface moved {change} m when the camera moved {pixels} pixels");
    }
}

#[test]
fn the_water_takes_bevy_s_lights_and_shadows_and_shows_what_is_just_under_it() {
    let mut stage = Stage::new(default());
    stage.app.insert_resource(GlobalAmbientLight::NONE);
    stage.set_water(&welter::Water::ocean(SeaState::STILL));
    stage.edit(stage.camera).insert(from_above(19.2));
    stage.look(Vec3::Y * 10.0, Vec3::NEG_Y);
    let at = |colors: &[Vec3], x: f32, z: f32| {
        colors[(96.0 + 10.0 * z) as usize * 256 + (128.0 + 10.0 * x) as usize]
    };
    assert!(mean(&stage.colors()).max_element() < 0.02, "it glows in the dark");

    let lamp = stage.app.world_mut().spawn((PointLight::default(), Transform::from_xyz(-8.0, 2.0, 0.0))).id();
    let lamplit = stage.colors();
    assert!(at(&lamplit, -7.0, 0.0).z > 0.2 && at(&lamplit, 11.0, 0.0).z < 0.03);
    stage.edit(lamp).despawn();

    sun(&mut stage);
    let world = stage.app.world_mut();
    let mesh = world.resource_mut::<Assets<Mesh>>().add(Cuboid::new(2.0, 0.1, 2.0));
    let white = world.resource_mut::<Assets<StandardMaterial>>().add(Color::WHITE);
    for place in [Vec3::Y * 4.0, Vec3::new(-6.0, -0.3, 5.0), Vec3::new(-6.0, -15.0, -5.0)] {
        world.spawn((
            Mesh3d(mesh.clone()),
            MeshMaterial3d(white.clone()),
            Transform::from_translation(place),
        ));
    }
    let sunlit = stage.colors();
    let open = at(&sunlit, 8.0, 5.0);
    assert!(is_sea(open), "{open}");
    assert!(at(&sunlit, 4.0, 0.0).z < 0.5 * open.z, "no shadow falls on it");
    assert!(at(&sunlit, -6.0, 5.0).y > open.y + 0.2, "a slab just under the surface is hidden");
    assert!(at(&sunlit, -6.0, -5.0).abs_diff_eq(open, 0.02), "a slab 15 m down shows");
}

#[test]
fn every_kind_of_camera_draws_it() {
    let mut stage = Stage::new(default());
    stage.app.insert_resource(Budget::pinned(Tier::Performance));
    sun(&mut stage);
    stage.set_water(&welter::Water::default());
    stage.look(Vec3::Y * 12.0, Vec3::new(0.0, -1.0, -1.0));
    let plain = mean(&stage.colors());
    assert!(is_sea(plain), "{plain}");

    let changes: [fn(&mut EntityWorldMut); 4] = [
        |camera| _ = camera.insert(Msaa::Sample4),
        |camera| _ = camera.insert(Hdr),
        |camera| _ = camera.insert((Msaa::Off, TemporalAntiAliasing::default())),
        |camera| _ = camera.insert(from_above(12.0)),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        change(&mut stage.edit(stage.camera));
        let colors = stage.colors();
        assert!(colors.iter().all(|color| color.z > 0.1), "black pixels with camera {index}");
        assert!(
            mean(&colors).abs_diff_eq(plain, 0.05),
            "{} against {plain} with camera {index}",
            mean(&colors)
        );
    }
}

#[test]
fn two_cameras_far_apart_each_get_what_they_would_alone() {
    let mut stage = Stage::new(default());
    stage.app.insert_resource(Budget::pinned(Tier::Performance));
    sun(&mut stage);
    stage.set_water(&welter::Water::default());
    let alone = stage.split(Vec3::new(2000.0, 6.0, 0.0), Vec3::Y * 6.0, Vec3::new(0.0, -1.0, -1.0));
    let both = stage.colors();
    for (row, row_alone) in both.chunks(256).zip(alone.chunks(256)) {
        assert!(is_sea(mean(&row[..128])));
        assert!(row[128..].iter().zip(&row_alone[128..]).all(|(a, b)| a.abs_diff_eq(*b, 0.01)));
    }
}
