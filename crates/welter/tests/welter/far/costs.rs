//! What is idle or far costs no work and no memory.

use welter::glam::{Mat3, Vec3};
use welter::{
    Actor, BodyMotion, Displacement, Environment, GridSettings, GroundFuel, Id, MassProperties, Pose, Region,
    SeaState, Shape, Sight, Solid, SolidShape, Team, Water, WaterDrag, tests_near_origin,
};

use super::{FAR, add_flammable, grid_place};
use crate::counting::HELD_BYTES;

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
    // A cell takes four casts, and the grid has a million.
    assert!(matches!(step(&mut env), (10_000..30_000, 1)));
    cars.iter().for_each(|&car| env.solids_mut().set_pose(car, Pose::at(FAR)).unwrap());
    assert_eq!(step(&mut env), (0, 1));
    env.shift_origin(Vec3::new(100.3, 7.1, -50.7)).unwrap();
    assert!(matches!(step(&mut env), (0..2000, 1)));
}
