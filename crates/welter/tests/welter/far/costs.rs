//! What is idle or far costs no work and no memory.

use welter::glam::{Mat3, Vec2, Vec3};
use welter::{
    Actor, BodyMotion, DepthMap, Displacement, Environment, Flammable, GridSettings, GroundFuel, Id,
    MassProperties, Pose, Region, Save, SeaState, Shape, Sight, Solid, SolidShape, Subsystem, Team, Water,
    WaterDrag, tests_near_origin,
};

use super::{FAR, add_flammable, grid_place};
use crate::counting::HELD_BYTES;
use crate::level::Level;

/// Gives how many more kilobytes this thread holds after some work.
fn kilobytes_taken(work: impl FnOnce()) -> isize {
    let before = HELD_BYTES.get();
    work();
    (HELD_BYTES.get() - before) / 1024
}

fn add_crates(env: &mut Environment, count: usize, center: Vec3) -> Vec<Id> {
    let shape = SolidShape::new(&Shape::cuboid(1.0, 2.0, 1.0)).unwrap();
    let mut add = |place| {
        let id = env.new_id();
        env.solids_mut().set(id, &Solid::new(&shape, Pose::at(place))).map(|()| id).unwrap()
    };
    (0..count).map(|n| add(grid_place(n, count, 4.0, center))).collect()
}

#[test]
fn a_ring_of_snapshots_holds_only_what_has_changed() {
    let mut env = Environment::default();
    let door = add_crates(&mut env, 200_000, Vec3::ZERO)[777];
    (0..100_000).for_each(|n| _ = add_flammable(&mut env, Vec3::ONE, grid_place(n, 100_000, 5.0, FAR)));
    env.step();
    let mut ring = Vec::new();
    let taken = kilobytes_taken(|| {
        ring = vec![env.clone(); 8];
        for tick in 0..200 {
            env.solids_mut().set_pose(door, Pose::at(Vec3::X * 0.05 * tick as f32)).unwrap();
            env.step();
            ring[tick % 8].clone_from(&env);
        }
    });
    // The world itself takes over 80,000.
    assert!(taken < 2500 && ring[7].checksum() == env.checksum(), "{taken} kB");
}

#[test]
fn a_level_that_is_unloaded_gives_its_memory_back() {
    let mut env = Environment::default();
    let near = add_crates(&mut env, 100, Vec3::ZERO);
    let taken = kilobytes_taken(|| {
        add_crates(&mut env, 200_000, FAR);
        (0..100_000).for_each(|n| _ = add_flammable(&mut env, Vec3::ONE, grid_place(n, 100_000, 5.0, FAR)));
        env.step();
    });
    let kept = taken
        + kilobytes_taken(|| {
            env.solids_mut().retain(|id| near.contains(&id));
            env.fires_mut().retain(|_| false);
            env.step();
        });
    assert!(taken > 60_000 && kept < taken / 25, "{kept} of {taken} kB");
}

#[test]
fn actors_bodies_and_solids_give_their_memory_back_though_a_few_stay_all_over() {
    let cube = Displacement::new(&Shape::cuboid(1.0, 1.0, 1.0)).unwrap();
    let mass = MassProperties::new(500.0, Vec3::ZERO, Mat3::IDENTITY, Vec3::NEG_Y * 9.81);
    for kind in ["actors", "bodies", "solids"] {
        let mut env = Environment::default();
        let taken = kilobytes_taken(|| {
            add_crates(&mut env, if kind == "solids" { 200_000 } else { 0 }, FAR);
            for n in 0..60_000 {
                let (id, pose) = (env.new_id(), Pose::at(grid_place(n, 60_000, 15.0, FAR)));
                if kind == "actors" {
                    env.perception_mut().set(id, &Actor::new(pose).with_sight(Sight::new(30.0))).unwrap();
                } else if kind == "bodies" {
                    env.buoyancy_mut().set(id, &cube, WaterDrag::DEFAULT).unwrap();
                    env.buoyancy_mut()
                        .report(id, &BodyMotion::dynamic(pose, Vec3::ZERO, Vec3::ZERO, mass))
                        .unwrap();
                }
            }
            (0..3).for_each(|_| env.step());
        });
        let kept = taken
            + kilobytes_taken(|| {
                let stays = |id: Id| id.to_bits().is_multiple_of(1000);
                env.solids_mut().retain(stays);
                env.perception_mut().retain(stays);
                env.buoyancy_mut().retain(stays);
                (0..3).for_each(|_| env.step());
            });
        assert!(taken > 50_000 && kept < taken / 8, "{kind}: {kept} of {taken} kB");
    }
}

#[test]
fn patches_that_are_unlit_take_next_to_no_memory() {
    let mut env = Environment::default();
    let taken = kilobytes_taken(|| {
        for n in 0..250 {
            let (id, oil) = (env.new_id(), GroundFuel::oil(Region::rectangle(50.0, 50.0)));
            env.fires_mut().set_patch(id, &oil, Pose::at(grid_place(n, 250, 60.0, FAR))).unwrap();
        }
        env.step();
    });
    assert!(taken < 6000, "{taken} kB");
    assert!(
        env.fires().patches().all(|(_, it)| it.scorched().len() == 143 * 143 && it.scorched()[77].is_none())
    );
}

#[test]
fn sleepers_are_not_visited_for_a_far_pond_that_has_waves_or_changes() {
    let (mut env, cube) = (Environment::default(), Displacement::new(&Shape::cuboid(1.0, 1.0, 1.0)).unwrap());
    let pond = |place| Water::lake(Region::circle(9.0), 3.0).with_position(place);
    let ponds = Vec::from_iter((0..250).map(|n| (env.new_id(), pond(grid_place(n, 250, 30.0, FAR)))));
    ponds.iter().for_each(|(id, water)| env.waters_mut().set(*id, water).unwrap());
    env.waters_mut().set(ponds[0].0, &ponds[0].1.clone().with_sea(SeaState::MODERATE)).unwrap();
    let (own, mass) =
        (env.new_id(), MassProperties::new(500.0, Vec3::ZERO, Mat3::IDENTITY, Vec3::NEG_Y * 9.81));
    env.waters_mut().set(own, &pond(Vec3::ZERO)).unwrap();
    for n in 0..5000 {
        let (id, pose) = (env.new_id(), Pose::at(grid_place(n, 5000, 3.0, Vec3::ZERO)));
        env.buoyancy_mut().set(id, &cube, WaterDrag::DEFAULT).unwrap();
        env.buoyancy_mut().report(id, &BodyMotion::dynamic(pose, Vec3::ZERO, Vec3::ZERO, mass)).unwrap();
    }
    (0..3).for_each(|_| env.step());
    env.waters_mut().set(ponds[1].0, &ponds[1].1.clone().with_level(0.5)).unwrap();
    let tests = tests_near_origin();
    env.step();
    assert_eq!((env.visits().buoyancy, env.buoyancy().pushes().len(), tests_near_origin()), (0, 0, tests));

    let bed = DepthMap::new(&[2.0; 4], 2, Vec2::splat(18.0)).unwrap();
    env.waters_mut().set(own, &pond(Vec3::ZERO).with_depth_map(bed)).unwrap();
    env.step();
    assert_eq!(env.visits().buoyancy, 0, "a new bed does not move still water");

    env.waters_mut().set(own, &pond(Vec3::ZERO).with_level(0.2)).unwrap();
    env.step();
    assert!((20..40).contains(&env.buoyancy().pushes().len()) && env.visits().buoyancy < 150);
}

#[test]
fn a_team_grid_samples_only_what_is_seen_and_a_shift_of_the_origin_sweeps_nothing() {
    let (mut env, team) = (Environment::default(), Team(0));
    add_crates(&mut env, 10_000, Vec3::ZERO);
    let cars = add_crates(&mut env, 150, FAR);
    let settings = GridSettings::new(Vec3::new(-512.0, 0.0, -512.0), Vec3::new(1024.0, 20.0, 1024.0), 1.0);
    env.perception_mut().set_grid(team, Some(&settings)).unwrap();
    let scout = Actor::new(Pose::at(Vec3::ZERO)).with_team(team).with_sight(Sight::new(30.0));
    env.perception_mut().set(Id::from_key(1), &scout).unwrap();
    let step = |env: &mut Environment| {
        let tests = tests_near_origin();
        env.step();
        (tests_near_origin() - tests, env.perception().grid(team).unwrap().sweeps())
    };
    // A cell takes two casts and at most one look, and the grid has a million.
    let first = step(&mut env);
    assert!(matches!(first, (7_000..30_000, 1)), "{first:?}");
    cars.iter().for_each(|&car| env.solids_mut().set_pose(car, Pose::at(FAR)).unwrap());
    assert_eq!(step(&mut env), (0, 1));
    env.shift_origin(Vec3::new(100.3, 7.1, -50.7)).unwrap();
    assert!(matches!(step(&mut env), (0..2000, 1)));
}

#[test]
fn things_under_still_water_cost_nothing_and_stay_soaked_until_it_goes() {
    let (mut level, lake) = (Level::default(), Id::from_key(1));
    let water = Water::lake(Region::circle(60.0), 5.0).with_level(2.0);
    let things = Vec::from_iter(
        (0..400).map(|n| add_flammable(&mut level.0, Vec3::ONE, grid_place(n, 400, 3.0, Vec3::ZERO))),
    );
    level.0.waters_mut().set(lake, &water).unwrap();
    level.run(0.1);
    let (tests, before) = (tests_near_origin(), level.0.checksums().of(Subsystem::Fire));
    level.run(40.0);
    assert_eq!((tests_near_origin(), level.0.checksums().of(Subsystem::Fire)), (tests, before));

    let mut dry = *level.0.couplings();
    dry.water_douses = false;
    let endings: [(&str, &dyn Fn(&mut Environment)); 6] = [
        ("nothing", &|_| {}),
        ("a save", &|env| env.load(&Save::from_bytes(&Save::new(env).to_bytes()).unwrap())),
        ("draining", &|env| env.waters_mut().set(lake, &water.clone().with_level(0.1)).unwrap()),
        ("removal", &|env| env.waters_mut().remove(lake).unwrap()),
        ("the coupling", &|env| env.set_couplings(&dry).unwrap()),
        ("other waters", &|env| {
            let mut other = env.clone();
            other.waters_mut().remove(lake).unwrap();
            other.step();
            env.load(&Save::of(&other, &[Subsystem::Water]));
        }),
    ];
    for (number, (name, end)) in endings.into_iter().enumerate() {
        let mut level = level.clone();
        end(&mut level.0);
        level.run(0.5 * Flammable::WOOD.drying_seconds);
        let expected = if number < 2 { 1.0 } else { 0.5 };
        assert!(
            things.iter().all(|&it| (level.0.fires().burn(it).unwrap().wetness - expected).abs() < 0.01),
            "{name}"
        );
    }
}

#[test]
fn a_thing_stays_soaked_in_a_lake_whose_waves_have_died() {
    let (mut level, lake) = (Level::default(), Id::from_key(1));
    let (cargo, water) = (
        add_flammable(&mut level.0, Vec3::ONE, Vec3::ZERO),
        Water::lake(Region::circle(60.0), 9.0).with_level(0.501),
    );
    level.0.waters_mut().set(lake, &water.clone().with_sea(SeaState::MODERATE)).unwrap();
    level.run(1.0);
    level.0.waters_mut().set(lake, &water.with_sea(SeaState::STILL)).unwrap();
    level.run(60.0);
    assert_eq!(level.0.fires().burn(cargo).unwrap().wetness, 1.0);
}

#[test]
fn a_body_among_sleepers_comes_and_goes_with_no_look_at_them() {
    let (mut env, cube) = (Environment::default(), Displacement::new(&Shape::cuboid(1.0, 1.0, 1.0)).unwrap());
    let mass = MassProperties::new(500.0, Vec3::ZERO, Mat3::IDENTITY, Vec3::NEG_Y * 9.81);
    let add = |env: &mut Environment, n: usize| {
        let (id, pose) = (Id::from_key(n as u64), Pose::at(grid_place(n, 3000, 3.0, Vec3::Y * 50.0)));
        env.buoyancy_mut().set(id, &cube, WaterDrag::DEFAULT).unwrap();
        assert!(env.buoyancy().unreported().last() == Some(id));
        env.buoyancy_mut().report(id, &BodyMotion::dynamic(pose, Vec3::ZERO, Vec3::ZERO, mass)).unwrap();
    };
    env.waters_mut().set(Id::from_key(0), &Water::ocean(SeaState::MODERATE)).unwrap();
    (0..3000).for_each(|n| add(&mut env, n));
    (0..3).for_each(|_| env.step());
    let tests = tests_near_origin();
    env.buoyancy_mut().retain(|id| id != Id::from_key(5));
    add(&mut env, 3000);
    env.step();
    assert!(
        env.visits().buoyancy == 1
            && tests_near_origin() - tests < 10
            && env.buoyancy().unreported().count() == 0
    );
}

#[test]
fn actors_that_are_removed_leave_the_sightings_at_once_and_in_every_copy() {
    let (mut env, ids) = (Environment::default(), [1, 2, 3].map(Id::from_key));
    let soldier = |x| Actor::new(Pose::at(Vec3::X * x)).with_sight(Sight::new(30.0));
    ids.iter().zip([0.0, 2.0, 4.0]).for_each(|(&id, x)| env.perception_mut().set(id, &soldier(x)).unwrap());
    env.step();
    assert_eq!(env.perception().sightings().len(), 6);
    env.perception_mut().remove(ids[1]).unwrap();
    // A new actor with the same id has neither looked nor been seen yet.
    env.perception_mut().set(ids[1], &soldier(2.0)).unwrap();
    let mut loaded = Environment::default();
    loaded.load(&Save::from_bytes(&Save::new(&env).to_bytes()).unwrap());
    for copy in [&env, &env.clone(), &loaded] {
        assert_eq!(copy.perception().sightings(), [(ids[0], ids[2]), (ids[2], ids[0])]);
        assert!(!copy.perception().sees(ids[0], ids[1]) && copy.checksum() == env.checksum());
    }
    env.perception_mut().retain(|id| id != ids[0]);
    assert_eq!(env.perception().sightings(), []);
    env.step();
    assert_eq!(env.perception().sightings(), [(ids[1], ids[2]), (ids[2], ids[1])]);
}
