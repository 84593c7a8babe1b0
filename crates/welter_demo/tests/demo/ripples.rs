//! The ripple simulation, read back from its textures.

use std::time::Duration;

use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy_welter::prelude::*;
use bevy_welter::render::RippleGrids;
use welter_demo::{offscreen, scenes::draw};

use crate::drawn::sun;
use crate::stage::Stage;

const STEP: Duration = Duration::from_nanos(33_333_334);
/// The performance tier's grid: its cells along a side, and their size.
const SIDE: usize = 256;
const CELL: f32 = 0.1875;

/// Still water with a window around the origin, and no camera drawing.
fn pond() -> (Stage, Entity) {
    let mut stage = Stage::new(default());
    stage.app.insert_resource(Budget::pinned(Tier::Performance));
    stage.set_water(&welter::Water::ocean(SeaState::STILL));
    stage.edit(stage.camera).get_mut::<Camera>().unwrap().is_active = false;
    let focus = stage.app.world_mut().spawn(RippleFocus).id();
    (stage, focus)
}

fn ripples(stage: &mut Stage) -> Mut<'_, Ripples> {
    stage.app.world_mut().resource_mut()
}

fn run(stage: &mut Stage, steps: u32) {
    (0..steps).for_each(|_| offscreen::frame(&mut stage.app, STEP).unwrap());
}

fn grid(stage: &Stage) -> Vec<[f32; 4]> {
    stage.texels(stage.app.sub_app(RenderApp).world().resource::<RippleGrids>().texture().unwrap())
}

fn most(grid: &[[f32; 4]], channel: usize) -> f32 {
    assert!(grid.as_flattened().iter().all(|value| value.is_finite()));
    grid.iter().map(|texel| texel[channel].abs()).fold(0.0, f32::max)
}

#[test]
fn a_ring_spreads_evenly_at_its_speed_whatever_the_frame_rate_and_scrolls_without_smearing() {
    let ring = |frame: Duration, frames: u32, stride: Vec3| {
        let (mut stage, focus) = pond();
        ripples(&mut stage).splat(Splat::new(Vec3::ZERO, 0.5, 4.0).with_foam(1.0));
        for _ in 0..frames {
            stage.edit(focus).get_mut::<Transform>().unwrap().translation += stride;
            offscreen::frame(&mut stage.app, frame).unwrap();
        }
        assert_eq!(ripples(&mut stage).steps(), 90);
        grid(&stage)
    };
    let still = ring(STEP, 90, Vec3::ZERO);
    for way in [Vec2::X, Vec2::NEG_Y, Vec2::ONE.normalize()] {
        let height = |cells: usize| {
            let at = (SIDE as f32 / 2.0 + way * cells as f32).as_usizevec2();
            still[at.y * SIDE + at.x][0].abs()
        };
        let front = (0..100).max_by(|&a, &b| height(a).total_cmp(&height(b))).unwrap();
        assert!(
            (front as f32 * CELL - 1.6 * 3.0).abs() < 0.8 && height(front) > 0.005,
            "{} m at {front} cells along {way}",
            height(front)
        );
    }
    // Foam lingers: after three seconds some of it is left, and not all.
    assert!((0.03..0.4).contains(&most(&still, 2)), "{}", most(&still, 2));

    for other in [ring(STEP / 4 + Duration::from_nanos(1), 360, Vec3::ZERO), ring(3 * STEP, 30, Vec3::ZERO)] {
        assert!(still.iter().zip(other).all(|(a, b)| a[..3] == b[..3]));
    }
    // The window ends 30 cells along X and 15 back along Z.
    let moved = ring(STEP, 90, Vec3::new(30.0, 0.0, -15.0) * CELL / 90.0);
    assert!((60..200).all(|z| (60..200).all(|x| still[z * SIDE + x] == moved[(z + 15) * SIDE + x - 30])));
}

#[test]
fn ripples_stay_bounded_through_thousands_of_steps_of_the_most_splats_and_frame_spikes_then_stop() {
    let (mut stage, _) = pond();
    for frame in 0..1000_usize {
        for n in 0..Ripples::MAX_SPLATS + 10 {
            let place =
                Vec3::new(draw([frame, n]), 0.0, draw([n, frame, 1])) * if n % 2 == 0 { 20.0 } else { 0.5 };
            ripples(&mut stage)
                .splat(Splat::new(place, 0.01 + draw(n), [1e30, -50.0, 5.0][frame / 50 % 3]).with_foam(1e3));
        }
        offscreen::frame(&mut stage.app, [STEP, 3 * STEP, Duration::from_secs(2)][frame % 3]).unwrap();
        if frame % 100 == 99 {
            let grid = grid(&stage);
            assert!((0.1..=0.5).contains(&most(&grid, 0)) && most(&grid, 1) <= 4.0 && most(&grid, 2) < 1.31);
        }
    }
    assert!(ripples(&mut stage).steps() > 2300 && ripples(&mut stage).refused() == 10_000);

    let (start, mut last) = (ripples(&mut stage).steps(), 0);
    while ripples(&mut stage).running() > 0 {
        last = ripples(&mut stage).steps();
        offscreen::frame(&mut stage.app, 3 * STEP).unwrap();
        assert!(last <= start + 14 * 30, "it never stops");
    }
    let left = grid(&stage);
    assert!(
        most(&left, 0) < 0.005 && most(&left, 2) < 0.01,
        "it stopped at {} m and {} of foam",
        most(&left, 0),
        most(&left, 2)
    );
    run(&mut stage, 10);
    assert_eq!(ripples(&mut stage).steps(), last);

    // Nothing old comes back with the next splat.
    ripples(&mut stage).splat(Splat::new(Vec3::X * -20.0, 0.3, 1.0));
    run(&mut stage, 1);
    assert!(grid(&stage).chunks(SIDE).all(|row| row[60..].iter().all(|texel| *texel == [0.0; 4])));
}

#[test]
fn far_water_steps_a_third_as_often() {
    let mut stage = Stage::new(default());
    stage.app.insert_resource(Budget::pinned(Tier::Performance));
    stage.set_water(&welter::Water::ocean(SeaState::STILL));
    let _gpu = stage.stop_drawing();
    for (height, steps) in [(10.0, 30), (150.0, 10)] {
        stage.look(Vec3::Y * height, Vec3::NEG_Y);
        ripples(&mut stage).splat(Splat::new(Vec3::ZERO, 0.5, 1.0));
        let before = ripples(&mut stage).steps();
        run(&mut stage, 30);
        assert_eq!(ripples(&mut stage).steps() - before, steps);
    }
}

#[test]
fn two_cameras_two_kilometres_apart_both_see_ripples_from_one_step() {
    let mut stage = Stage::new(default());
    stage.app.insert_resource(Budget::pinned(Tier::Balanced));
    sun(&mut stage);
    stage.set_water(&welter::Water::ocean(SeaState::STILL).with_animate(true));
    stage.edit(stage.ocean).insert(WaterLook::OCEAN.with_chop(0.0));
    stage.split(Vec3::new(2000.0, 3.0, 4.0), Vec3::new(0.0, 3.0, 4.0), Vec3::new(0.0, -3.0, -4.0));
    let calm = stage.colors();
    for x in [0.0, 2000.0] {
        ripples(&mut stage).splat(Splat::new(Vec3::X * x, 0.4, 3.0));
    }
    (0..5).for_each(|_| offscreen::frame(&mut stage.app, 3 * STEP).unwrap());
    assert_eq!((ripples(&mut stage).running(), ripples(&mut stage).steps()), (2, 15));
    let rippled = stage.colors();
    for half in [0..128, 128..256] {
        let changed = (0..calm.len())
            .filter(|n| half.contains(&(n % 256)) && !calm[*n].abs_diff_eq(rippled[*n], 0.02))
            .count();
        assert!((500..15_000).contains(&changed), "{changed} pixels in {half:?}");
    }
}

#[test]
fn a_boat_leaves_a_wake_behind_it_unless_it_is_hidden_or_opts_out() {
    let wake = |change: fn(&mut EntityWorldMut)| {
        let mut stage = Stage::with(default(), |app| _ = app.add_plugins(JoltPlugin::default()));
        stage.app.insert_resource(Budget::pinned(Tier::Performance));
        stage.edit(stage.camera).get_mut::<Camera>().unwrap().is_active = false;
        stage.app.world_mut().spawn(RippleFocus);
        let boat = Boat::new(Vec3::new(0.0, -0.4, 2.0)).with_helm(1.0, 0.0);
        let body = (JoltBody::DYNAMIC, JoltCollider::new(Shape::cuboid(1.6, 1.0, 4.0)), Hull::new(-0.2, 0.5));
        change(&mut stage.app.world_mut().spawn((boat, body, Transform::from_xyz(0.0, 0.2, 15.0))));
        run(&mut stage, 125);
        (grid(&stage), stage.app.world().resource::<Particles>().in_use())
    };
    let (grid, spray) = wake(|_| {});
    let row = |z: f32| &grid[(SIDE as f32 / 2.0 + z / CELL) as usize * SIDE..][..SIDE];
    let width = |z: f32| {
        row(z).iter().rposition(|texel| texel[0].abs() > 0.003).map_or(0.0, |x| (x as f32 - 128.0) * CELL)
    };
    assert!(
        spray > 20 && most(row(6.0), 2) > 0.3 && most(row(-9.0), 2) == 0.0,
        "{spray}, {}",
        most(row(6.0), 2)
    );
    assert!(width(-9.0) == 0.0 && width(9.0) > width(2.0) + 1.5, "{} and {}", width(9.0), width(2.0));

    let quiet: [fn(&mut EntityWorldMut); 2] = [
        |boat| _ = boat.insert(NoSplashes),
        |boat| _ = boat.insert(bevy::camera::visibility::RenderLayers::none()),
    ];
    for (grid, spray) in quiet.map(wake) {
        assert_eq!((most(&grid, 0), most(&grid, 2), spray), (0.0, 0.0, 0));
    }
}

#[test]
fn a_change_of_tier_keeps_the_ripples_where_they_are() {
    let (mut stage, _) = pond();
    ripples(&mut stage).splat(Splat::new(Vec3::new(3.0, 0.0, -2.0), 0.8, 4.0).with_foam(1.0));
    run(&mut stage, 30);
    // The middle of the foam and the mean radius of the waves, in metres, and the highest wave.
    let measure = |stage: &Stage, side: usize, cell: f32| {
        let grid = grid(stage);
        let place =
            |n: usize| (Vec2::new((n % side) as f32, (n / side) as f32) + 0.5 - side as f32 / 2.0) * cell;
        let sum = |of: &dyn Fn([f32; 4], Vec2) -> f32| {
            grid.iter().enumerate().map(|(n, it)| of(*it, place(n))).sum::<f32>()
        };
        let middle =
            Vec2::new(sum(&|it, at| it[2] * at.x), sum(&|it, at| it[2] * at.y)) / sum(&|it, _| it[2]);
        let radius = sum(&|it, at| it[0] * it[0] * at.distance(middle)) / sum(&|it, _| it[0] * it[0]);
        (middle, radius, most(&grid, 0))
    };
    let before = measure(&stage, SIDE, CELL);
    for (tier, side, cell) in
        [(Tier::High, 512, 0.125), (Tier::Balanced, 384, 0.15625), (Tier::Performance, SIDE, CELL)]
    {
        stage.app.insert_resource(Budget::pinned(tier));
        stage.frames(1, Duration::ZERO);
        let after = measure(&stage, side, cell);
        let is_alike = after.0.distance(before.0) < 0.1 && (after.1 - before.1).abs() < 0.1;
        assert!(
            is_alike && (0.7..1.1).contains(&(after.2 / before.2)),
            "{tier:?}: {after:?} after {before:?}"
        );
    }
}
