//! Lawful calls that chance seldom strings together.

use welter::glam::Vec3;
use welter::{
    Actor, Environment, Exploration, Fire, FireShape, Flame, Flammable, GridSettings, GroundFuel, Id,
    MAX_DISTANCE, Pose, Region, Save, Settings, Shape, Sight, Solid, SolidShape, Subsystem, Team, Wound,
};

use super::watch::watch;
use crate::rollback::played;

const KEYS: [Id; 3] = [Id::from_key(0), Id::from_key(1), Id::from_key(2)];

fn solid(shape: Shape, position: Vec3) -> Solid {
    Solid::new(&SolidShape::new(&shape).unwrap(), Pose::at(position))
}

fn assert_loads(env: &Environment) {
    let mut other = Environment::default();
    other.load(&Save::from_bytes(&Save::new(env).to_bytes()).unwrap());
    assert_eq!(other.checksums(), env.checksums());
}

#[test]
fn what_the_origin_leaves_far_behind_stops_at_the_edge_and_can_still_be_saved() {
    let mut env = played(380).env;
    for _ in 0..200 {
        env.shift_origin(Vec3::X * MAX_DISTANCE).unwrap();
    }
    assert_loads(&env);
    env.step();
    assert_loads(&env);
    assert_eq!((env.origin().x, env.solids().get(KEYS[1]).unwrap().pose.position.x), (2.0e9, -MAX_DISTANCE));
}

#[test]
fn the_largest_and_oldest_pour_on_a_long_slope_comes_to_rest() {
    let ticks = watch(|tell| {
        let (mut env, slab) =
            (Environment::default(), SolidShape::new(&Shape::cuboid(1.0e3, 1.0, 1.0e3)).unwrap());
        for (id, point) in KEYS.into_iter().zip([Vec3::ZERO, Vec3::Z * 9.0e6, Vec3::splat(9.0e6)]) {
            env.solids_mut().set(id, &Solid::new(&slab, Pose::at(point).turned(Vec3::Z))).unwrap();
            env.blood_mut().pour(point + Vec3::Y * 9.0, 100.0, 1.0e9).unwrap();
        }
        let moves_on = |tick: &u32| {
            tell.send(format!("tick {tick}")).ok();
            env.step();
            env.blood().is_moving()
        };
        (0..1000).take_while(moves_on).count()
    });
    assert!((1..1000).contains(&ticks.unwrap()));
}

#[test]
fn the_farthest_reaching_flames_on_the_finest_patches_take_turns_at_their_cells() {
    let scorched = watch(|tell| {
        let mut env = Environment::new(Settings::default().with_max_burning_cells(2000)).unwrap();
        let mut oil = GroundFuel::oil(Region::rectangle(51.0, 51.0));
        (oil.cell_size, oil.flame) = (0.05, Flame::new(1.0e4, 100.0, 100.0, 0.0));
        for id in [KEYS[0], KEYS[1]] {
            env.fires_mut().set_patch(id, &oil, Pose::IDENTITY).unwrap();
        }
        env.fires_mut().ignite_at(Vec3::ZERO, 0.5).unwrap();
        for tick in 0..3 {
            tell.send(format!("tick {tick}")).ok();
            env.step();
        }
        (
            env.fires().plumes().count(),
            env.fires().patches().map(|(_, patch)| patch.scorched_cells()).sum::<usize>(),
        )
    });
    // Each tick lights at most as many cells as may burn, in place of older ones.
    assert!(matches!(scorched, Ok((2000, 2001..=6000))), "{scorched:?}");
}

#[test]
fn a_flame_that_takes_turns_at_its_cells_leaves_none_out() {
    let mut env = Environment::new(Settings::default().with_max_burning_cells(1 << 14)).unwrap();
    let mut grass = GroundFuel::grass(Region::rectangle(12.5, 12.5));
    (grass.cell_size, grass.speed) = (0.125, 1.0e-3);
    env.fires_mut().set_patch(KEYS[0], &grass, Pose::IDENTITY).unwrap();
    env.fires_mut()
        .set_source(KEYS[1], &Fire::new(1.0, Flame::new(1.0e3, 1.0, 50.0, 0.0)), Vec3::ZERO)
        .unwrap();
    (0..3).for_each(|_| env.step());
    assert_eq!(env.fires().patch(KEYS[0]).unwrap().scorched_cells(), 100 * 100);
}

#[test]
fn a_save_from_just_after_a_wall_was_raised_loads_alike_into_the_game_that_has_run_on() {
    let mut env = Environment::default();
    let viewer = Actor::new(Pose::IDENTITY).with_team(Team(0)).with_sight(Sight::new(9.0));
    env.perception_mut().set(KEYS[0], &viewer).unwrap();
    let grid = GridSettings::new(Vec3::new(-9.0, 0.0, -9.0), Vec3::splat(18.0), 0.5);
    env.perception_mut().set_grid(Team(0), Some(&grid)).unwrap();
    env.step();
    env.solids_mut().set(KEYS[1], &solid(Shape::cuboid(1.0, 6.0, 40.0), Vec3::X * 3.0)).unwrap();
    let save = Save::new(&env);
    for _ in 0..2 {
        env.step();
        assert_eq!(env.perception().grid(Team(0)).unwrap().at(Vec3::X * 6.0), Exploration::Explored);
        env.load(&save);
    }
}

#[test]
fn a_clock_that_is_set_far_back_lights_nothing_that_is_soaked_and_leaves_no_blood_in_the_air() {
    let mut env = Environment::new(Settings::default().with_start_tick(1 << 40)).unwrap();
    let cube = FireShape::new(&Shape::cuboid(1.0, 1.0, 1.0)).unwrap();
    env.fires_mut()
        .set_flammable(KEYS[0], &Flammable::WOOD.with_wetness(1.0), &cube, Pose::IDENTITY)
        .unwrap();
    env.fires_mut().set_source(KEYS[1], &Fire::campfire(), Vec3::X).unwrap();
    env.blood_mut().spatter(&Wound::shot(Vec3::Y, Vec3::X)).unwrap();
    env.load(&Save::of(&Environment::default(), &[Subsystem::Clock]));
    env.step();
    assert_eq!((env.fires().burn(KEYS[0]).unwrap().intensity, env.blood().droplets().len()), (None, 0));
    assert_loads(&env);
}
