//! The particle pool and splashes, judged on pixels.

use std::time::Duration;

use bevy::anti_alias::taa::TemporalAntiAliasing;
use bevy::camera::Hdr;

use bevy::prelude::*;

use bevy_welter::prelude::*;
use welter_demo::offscreen;

use crate::counting::ALLOCATIONS;
use crate::drawn::{from_above, sun};
use crate::stage::Stage;

const FRAME: Duration = Duration::from_millis(50);

fn particles(stage: &mut Stage) -> Mut<'_, Particles> {
    stage.app.world_mut().resource_mut()
}

fn void() -> Stage {
    let mut stage = Stage::new(default()).flat();
    stage.app.insert_resource(Budget::pinned(Tier::Performance));
    // Until its shader has loaded, the pool starts nothing.
    stage.colors();
    stage
}

/// One particle, which hangs in place and shines.
pub fn spark(position: Vec3, color: LinearRgba) -> Burst {
    let mut burst = Burst::new(position, 1);
    (burst.gravity, burst.drag, burst.glow, burst.color, burst.size, burst.seconds) =
        (0.0, 0.0, 1.0, color, [1.0; 2], 9.0);
    burst
}

#[test]
fn particles_fly_in_arcs_take_a_clamped_step_survive_an_origin_shift_and_leave_the_pool_idle() {
    let mut stage = void();
    let bytes = |stage: &Stage| stage.app.world().resource::<BudgetUse>().gpu_memory.total();
    assert_eq!(bytes(&stage), 0);
    let mut thrown = spark(Vec3::new(-3.0, 0.0, 0.0), LinearRgba::WHITE)
        .with_velocity(Vec3::new(4.0, 5.0, 0.0), Vec3::ZERO);
    (thrown.gravity, thrown.seconds) = (1.0, 3.0);
    particles(&mut stage).emit(thrown);
    offscreen::frame(&mut stage.app, Duration::ZERO).unwrap();
    let middle = |stage: &mut Stage| {
        let lit: Vec<_> = stage
            .colors()
            .iter()
            .zip(0..)
            .filter(|(color, _)| color.x > 0.5)
            .map(|(_, n)| UVec2::new(n % 256, n / 256).as_vec2())
            .collect();
        (lit.iter().sum::<Vec2>() / lit.len() as f32 - Vec2::new(127.5, 95.5)) / Vec2::new(20.0, -20.0)
    };
    (0..25).for_each(|_| offscreen::frame(&mut stage.app, Duration::from_millis(20)).unwrap());
    let peak = middle(&mut stage);
    assert!(peak.abs_diff_eq(Vec2::new(-1.0, 5.0 * 0.5 - 0.5 * 9.81 * 0.25), 0.08), "{peak}");

    stage.app.world_mut().resource_mut::<WelterState>().shift_origin(Vec3::X * 2.0).unwrap();
    offscreen::frame(&mut stage.app, Duration::from_secs(5)).unwrap();
    assert!((middle(&mut stage).x - (peak.x + 4.0 / 15.0 - 2.0)).abs() < 0.03);

    (0..50).for_each(|_| offscreen::frame(&mut stage.app, FRAME).unwrap());
    assert!(particles(&mut stage).in_use() == 0 && bytes(&stage) > 16_384 * 80);
}

#[test]
fn one_draw_has_lit_covering_and_shining_particles_that_fade_into_what_they_touch() {
    let mut stage = void();
    stage.block(Vec3::new(20.0, 20.0, 2.0), Vec3::NEG_Z, Stage::unlit(Color::srgb(0.0, 0.0, 1.0)));
    stage.app.insert_resource(GlobalAmbientLight::NONE);
    for (x, z, glow) in [(-4.0, 2.0, 0.0), (-2.0, 2.0, 1.0), (0.0, 0.04, 1.0), (2.0, -0.1, 1.0)] {
        let mut burst = spark(Vec3::new(x, 0.0, z), LinearRgba::RED);
        burst.glow = glow;
        particles(&mut stage).emit(burst);
    }
    stage.frames(1, Duration::ZERO);
    let dark = stage.colors();
    assert!(
        Stage::at(&dark, -4.0, 0.0).max_element() < 0.05
            && Stage::at(&dark, -2.0, 0.0).abs_diff_eq(Vec3::new(1.0, 0.0, 1.0), 0.02)
    );
    assert!(
        (0.2..0.7).contains(&Stage::at(&dark, 0.0, 0.0).x) && Stage::at(&dark, 2.0, 0.0).x < 0.02,
        "{}",
        Stage::at(&dark, 0.0, 0.0)
    );
    stage.app.world_mut().spawn((PointLight::default(), Transform::from_xyz(-4.0, 3.0, 2.0)));
    assert!(Stage::at(&stage.colors(), -4.0, 0.0).x > 0.5);
}

#[test]
fn particles_ride_the_game_s_wind() {
    let mut stage = void();
    stage.app.insert_resource(Wind::new(Vec3::X * 2.0).with_gustiness(0.0));
    stage.app.world_mut().spawn((WindVolume::shelter(3.0), Transform::from_xyz(-3.0, 3.0, 0.0)));
    stage.run(0.1);
    for y in [-3.0, 3.0] {
        let mut mote = spark(Vec3::new(-3.0, y, 0.0), LinearRgba::WHITE);
        mote.drag = 50.0;
        particles(&mut stage).emit(mote);
    }
    stage.frames(40, FRAME);
    let colors = stage.colors();
    assert!(Stage::at(&colors, 1.0, -3.0).x > 0.9 && Stage::at(&colors, -3.0, 3.0).x > 0.9);
}

#[test]
fn a_flipbook_blends_from_frame_to_frame() {
    let mut stage = void();
    let mut sheet = spark(Vec3::ZERO, LinearRgba::WHITE);
    (sheet.flipbook, sheet.size, sheet.seconds) = (Flipbook::Spray, [6.0; 2], 2.0);
    particles(&mut stage).emit(sheet);
    let light: Vec<f32> = (0..16)
        .map(|_| {
            offscreen::frame(&mut stage.app, Duration::from_millis(25)).unwrap();
            stage.colors().iter().map(|color| color.x).sum()
        })
        .collect();
    // Each of its frames lasts over 0.1 s, so without blending most of these would be equal.
    assert!(light.array_windows().all(|[before, after]| after < before), "{light:?}");
}

#[test]
fn under_taa_a_particle_leaves_no_trail() {
    let mut stage = void();
    stage.app.insert_resource(ClearColor(Color::srgb(0.2, 0.2, 0.2)));
    stage.edit(stage.camera).insert((Hdr, TemporalAntiAliasing::default()));
    let empty = stage.colors();
    particles(&mut stage)
        .emit(spark(Vec3::X * -5.0, LinearRgba::WHITE).with_velocity(Vec3::X * 10.0, Vec3::ZERO));
    (0..11).for_each(|_| offscreen::frame(&mut stage.app, FRAME).unwrap());
    let colors = crate::stage::colors(&offscreen::capture_frame(&mut stage.app, FRAME).unwrap());
    let differs: Vec<_> = (0..empty.len())
        .filter(|&n| !colors[n].abs_diff_eq(empty[n], 0.005))
        .map(|n| (n % 256) as f32 / 20.0 - 6.4)
        .collect();
    assert!(
        Stage::at(&colors, 0.5, 0.0).x > 0.95 && differs.iter().all(|x| (x - 0.5).abs() < 0.8),
        "{differs:?}"
    );
}

#[test]
fn a_full_pool_replaces_its_oldest_and_neither_it_nor_the_splat_list_allocates() {
    let mut stage = void();
    let mut unseen = spark(Vec3::Y * 500.0, LinearRgba::WHITE);
    unseen.count = 16_382;
    for burst in [
        spark(Vec3::X * -2.0, LinearRgba::RED),
        unseen,
        spark(Vec3::ZERO, LinearRgba::RED),
        spark(Vec3::X * 2.0, LinearRgba::RED),
    ] {
        particles(&mut stage).emit(burst);
        offscreen::frame(&mut stage.app, FRAME).unwrap();
    }
    let colors = stage.colors();
    assert_eq!([-2.0, 0.0, 2.0].map(|x| Stage::at(&colors, x, 0.0).x > 0.5), [false, true, true]);
    assert_eq!((particles(&mut stage).in_use(), particles(&mut stage).replaced()), (16_384, 1));
    particles(&mut stage).emit(Burst::new(Vec3::NAN, 1));
    assert_eq!(particles(&mut stage).refused(), 1);

    stage.ocean = stage.app.world_mut().spawn(RippleFocus).id();
    stage.set_water(&welter::Water::default());
    let _gpu = stage.stop_drawing();
    offscreen::frame(&mut stage.app, FRAME).unwrap();
    let bytes = stage.app.world().resource::<BudgetUse>().gpu_memory.total();
    // Bevy's own systems allocate in every frame, so the lists behind these are checked in unit tests.
    for _ in 0..50 {
        let before = ALLOCATIONS.get();
        for _ in 0..400 {
            particles(&mut stage).emit(unseen);
            stage.app.world_mut().resource_mut::<Ripples>().splat(Splat::new(Vec3::ZERO, 1.0, 1.0));
        }
        assert_eq!(ALLOCATIONS.get(), before);
        offscreen::frame(&mut stage.app, FRAME).unwrap();
    }
    assert_eq!(
        (particles(&mut stage).refused(), stage.app.world().resource::<Ripples>().refused()),
        (1 + 50 * 144, 50 * 144)
    );
    assert_eq!(stage.app.world().resource::<BudgetUse>().gpu_memory.total(), bytes);
}

fn splash(side: f32, speed: f32) -> Stage {
    let mut stage = Stage::new(default());
    stage.app.insert_resource(Budget::pinned(Tier::Performance));
    sun(&mut stage);
    stage.look(Vec3::new(0.0, 4.0, 6.0), Vec3::new(0.0, -3.0, -6.0));
    dive(&mut stage, side, speed);
    stage
}

pub fn dive(stage: &mut Stage, side: f32, speed: f32) {
    let start = Vec3::Y * (0.5 * side + 1.5 * speed / 60.0);
    let diver = stage
        .app
        .world_mut()
        .spawn((WaterSensor::new(Shape::cuboid(side, side, side)), Transform::from_translation(start)))
        .id();
    for _ in 0..4 {
        offscreen::run_ticks(&mut stage.app, 1, 60).unwrap();
        stage.edit(diver).get_mut::<Transform>().unwrap().translation.y -= speed / 60.0;
    }
    stage.edit(diver).despawn();
    stage.frames(5, FRAME);
}

/// How many pixels of water the particles lighten.
pub fn shown_over_water(stage: &mut Stage) -> usize {
    let [without, with] = [1, 0].map(|layer| {
        particles(stage).layers = bevy::camera::visibility::RenderLayers::layer(layer);
        stage.colors()
    });
    let points = stage.points(Duration::ZERO);
    (0..with.len()).filter(|&n| points[n].1.is_some() && with[n].x > without[n].x + 0.15).count()
}

#[test]
fn splashes_grow_with_speed_and_size() {
    let [gentle, small, slow, large] = [(1.0, 0.8), (0.3, 8.0), (1.0, 3.0), (1.0, 8.0)]
        .map(|(side, speed)| particles(&mut splash(side, speed)).in_use());
    assert!(
        gentle == 0 && small > 20 && slow > 20 && large > 2 * small.max(slow),
        "{gentle}, {small}, {slow}, {large}"
    );
}

#[test]
fn a_splash_shows_over_the_water_from_every_side_and_with_every_kind_of_camera() {
    let mut stage = splash(1.0, 8.0);
    for eye in [[6.0, 4.0, 0.0], [-6.0, 4.0, 0.0], [0.0, 4.0, -6.0], [0.0, 8.0, 0.0], [0.0, 2.5, 6.0]]
        .map(Vec3::from)
    {
        stage.look(eye, Vec3::Y * 0.5 - eye);
        let count = shown_over_water(&mut stage);
        assert!(count > 800, "{count} pixels from {eye}");
    }
    let changes: [fn(&mut EntityWorldMut); 3] = [
        |camera| _ = camera.insert(Msaa::Sample4),
        |camera| _ = camera.insert((Hdr, Msaa::Off, TemporalAntiAliasing::default())),
        |camera| _ = camera.insert(from_above(6.0)),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        change(&mut stage.edit(stage.camera));
        let [with, without] = [0, 1].map(|layer| {
            particles(&mut stage).layers = bevy::camera::visibility::RenderLayers::layer(layer);
            stage.colors()
        });
        assert!(
            with.iter().zip(without).filter(|(with, without)| with.x > without.x + 0.15).count() > 800,
            "camera {index}"
        );
    }
}
