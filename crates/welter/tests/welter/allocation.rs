use welter::glam::Vec2;
use welter::{SeaState, SimdLevel, SurfaceSample, WaveUniform};

use crate::counting::ALLOCATIONS;
use crate::pinned;

#[test]
fn after_the_first_tick_nothing_is_allocated() {
    let mut world = pinned::start(SimdLevel::best());
    let ocean = world.env.waters().get(world.ocean).unwrap().clone();
    world.step();
    let warm = ALLOCATIONS.get();
    assert!(warm > 0, "the counter does not count");

    let (points, mut samples, mut events) = ([Vec2::ONE; 20], [SurfaceSample::default(); 20], 0);
    for tick in 0..900 {
        let sea = SeaState::from_wind(8.0 + (tick / 20) as f32 * 0.2, Vec2::X);
        world
            .env
            .waters_mut()
            .set(world.ocean, &ocean.clone().with_sea(sea).with_level(0.001 * tick as f32))
            .unwrap();
        world
            .env
            .waters()
            .first_hit(welter::glam::Vec3::Y * 30.0, welter::glam::Vec3::NEG_ONE * 30.0)
            .unwrap();
        world.step();
        events += world.env.buoyancy().events().len();
        let surface = world.env.waters().waves_after(world.ocean, -0.01).unwrap();
        surface.samples(&points, &mut samples).unwrap();
        std::hint::black_box((WaveUniform::new(&surface), world.env.checksum()));
    }
    assert!(
        events > 10 && world.env.fires().plumes().count() > 100 && world.env.smokes().puffs().len() > 100
    );
    assert!(world.env.blood().marks().iter().filter(|mark| mark.streak.is_some()).count() > 10);
    assert!(world.env.scent(welter::glam::Vec3::new(-12.0, 2.5, -10.0)).unwrap().is_some());
    assert!(world.env.blood_mut().clean_at(welter::glam::Vec3::ZERO, 99.0).unwrap() > 200);
    assert_eq!(ALLOCATIONS.get(), warm);
}

#[test]
fn once_warm_sight_allocates_nothing() {
    let mut world = pinned::start(SimdLevel::best());
    let (mut fan, mut warm, mut events) = (welter::Fan::new(192), 0, 0);
    for tick in 0..900 {
        if tick == 60 {
            (warm, events) = (ALLOCATIONS.get(), 0);
        }
        pinned::move_actors(&mut world.env, tick);
        world.step();
        let (env, pose) = (&world.env, welter::Pose::at(welter::glam::Vec3::X * 0.05 * tick as f32));
        fan.update(
            &welter::Sight::new(14.0),
            pose,
            env.solids(),
            &env.perception().filter(),
            env.clock().seconds(),
        )
        .unwrap();
        events += env.perception().events().len();
    }
    assert!(events > 50, "{events}");
    assert_eq!(ALLOCATIONS.get(), warm);
}
