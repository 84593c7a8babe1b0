use welter::glam::Vec3;
use welter::{Environment, Id, Pose, SeaState, SimdLevel, Tier, Water};

use crate::{engine::World, pinned};

#[test]
fn the_pinned_scenario_ends_alike_on_every_simd_level() {
    assert!(SimdLevel::available().count() >= 2, "no vector level was found");
    for simd in SimdLevel::available() {
        let (checksum, millimetres) = pinned::run(simd);
        assert_eq!(
            format!("{checksum} {millimetres}"),
            include_str!("../pinned.txt").trim(),
            "{}",
            simd.name()
        );
    }
}

#[test]
fn a_clone_replays_equally_across_a_spawn_and_a_despawn() {
    let play = |mut world: World| {
        let mut checksums = Vec::new();
        for tick in 0..120 {
            if tick == 30 {
                world.add_box(Vec3::ONE, 400.0, Pose::at(Vec3::new(-60.0, 1.0, -10.0)));
            }
            if tick == 60 {
                let gone = world.bodies.remove(2);
                world.env.buoyancy_mut().remove(gone.id).unwrap();
            }
            pinned::move_actors(&mut world.env, tick);
            world.step();
            checksums.push((world.env.checksum(), world.env.buoyancy().events().to_vec()));
        }
        checksums
    };
    let mut world = pinned::start(SimdLevel::best());
    world.run(2.0);
    let snapshot = world.clone();
    let first = play(world);
    assert!(first.iter().any(|(_, events)| !events.is_empty()));
    assert_eq!(first, play(snapshot));
}

#[test]
fn the_order_of_reports_does_not_matter() {
    let mut forward = pinned::start(SimdLevel::best());
    forward
        .env
        .waters_mut()
        .set(forward.ocean, &Water::ocean(SeaState::STILL).with_blend_seconds(0.0))
        .unwrap();
    let mut backward = forward.clone();
    backward.bodies.reverse();
    for _ in 0..120 {
        forward.step();
        backward.step();
        assert_eq!(forward.env.buoyancy().pushes(), backward.env.buoyancy().pushes());
    }
    assert_eq!(forward.env.checksum(), backward.env.checksum());
}

#[test]
fn every_kind_of_change_shows_in_the_checksum() {
    let mut base = pinned::start(SimdLevel::best());
    base.run(1.0);
    let changes: [fn(&mut World); 28] = [
        |_| {},
        |world| pinned::move_actors(&mut world.env, 0),
        |world| world.env.solids_mut().remove(Id::from_key(3)).unwrap(),
        |world| world.env.perception_mut().set_padding(0.2).unwrap(),
        |world| world.env.perception_mut().set_grid(welter::Team(0), None).unwrap(),
        |world| world.env.step(),
        |world| world.env.winds_mut().set_wind(&welter::Wind::CALM).unwrap(),
        |world| world.env.winds_mut().blast(Vec3::ZERO, 1.0, 1.0).unwrap(),
        |world| world.env.fires_mut().douse(Id::from_key(317)).unwrap(),
        |world| world.env.fires_mut().ignite(Id::from_key(301)).map(drop).unwrap(),
        |world| world.env.smokes_mut().clear_at(Vec3::ZERO, 1.0, 1.0).unwrap(),
        |world| world.env.smokes_mut().remove(Id::from_key(303)).unwrap(),
        |world| world.env.blood_mut().spatter(&welter::Wound::cut(Vec3::Y, Vec3::X)).unwrap(),
        |world| world.env.blood_mut().pour(Vec3::Y, 0.1, 0.0).unwrap(),
        |world| world.env.blood_mut().clean_at(Vec3::ZERO, 99.0).map(drop).unwrap(),
        |world| world.env.blood_mut().remove(Id::from_key(400)).unwrap(),
        |world| world.env.weather_mut().set_rain(&welter::Rain::LIGHT).unwrap(),
        |world| world.env.impacts_mut().explode(&welter::Explosion::new(Vec3::Y, 5.0)).unwrap(),
        |world| world.env.impacts_mut().splash(Vec3::Y, Vec3::X, 1.0).unwrap(),
        |world| world.env.fires_mut().pour(Vec3::Y, 1.0).unwrap(),
        |world| world.env.fires_mut().set_bearer(Id::from_key(302), Some(Id::from_key(310))).unwrap(),
        |world| world.env.smokes_mut().burst(&welter::Smoke::muzzle(), Vec3::Y, Vec3::X).unwrap(),
        |world| _ = world.env.new_id(),
        |world| world.env.set_tick_rate(30.0).unwrap(),
        |world| world.env.shift_origin(Vec3::X).unwrap(),
        |world| world.env.waters_mut().set(world.ocean, &Water::default()).unwrap(),
        |world| world.env.waters_mut().remove(world.ocean).unwrap(),
        |world| world.env.buoyancy_mut().remove(world.bodies[0].id).unwrap(),
    ];
    let mut checksums = changes.map(|change| {
        let mut world = base.clone();
        change(&mut world);
        world.env.checksum().to_bits()
    });
    checksums.sort_unstable();
    assert!(checksums.windows(2).all(|pair| pair[0] != pair[1]));
}

#[test]
fn counted_ids_rise_and_never_meet_keyed_ones() {
    let mut env = Environment::default();
    let (first, second) = (env.new_id(), env.new_id());
    assert!(first < second);
    assert_ne!(Id::from_key(first.to_bits()), first);
    assert_eq!((first.key(), Id::from_key(7).key()), (None, Some(7)));
}

#[test]
fn gpu_memory_is_summed_by_use_and_judged_against_a_tier() {
    let mut memory = welter::GpuMemory::default();
    memory.set("scene copy", 1);
    memory.set("mesh", 8_000_000);
    memory.set("scene copy", 16_600_000);
    memory.prepass_bytes = 50_000_000;
    assert_eq!(memory.total(), 24_600_000);
    assert_eq!(Tier::ALL.map(|tier| memory.exceeds(&tier.limits())), [true, false, false]);
}
