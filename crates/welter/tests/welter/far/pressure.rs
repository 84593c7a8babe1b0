//! A pool that a crowd has filled serves everyone else as before, and the crowd keeps its effect.

use welter::glam::Vec3;
use welter::{
    Environment, GroundFuel, Id, Pose, Region, SeaState, Settings, Smoke, Water, Wound, ZoneVolume,
};

use super::{FAR, add_flammable, burn_barns, grid_place};
use crate::level::Level;

const ACROSS: [Vec3; 2] = [Vec3::new(-9.0, 1.6, 0.0), Vec3::new(9.0, 1.6, 0.0)];
const GRENADE: Id = Id::from_key(1);

fn light(level: &Level) -> f32 {
    level.0.transmittance(ACROSS[0], ACROSS[1]).unwrap()
}

fn screened() -> Level {
    let mut level = Level::default();
    level.0.smokes_mut().set_source(GRENADE, &Smoke::grenade(), Vec3::ZERO).unwrap();
    level.run(4.0);
    level
}

fn marks_near(env: &Environment, place: Vec3) -> usize {
    let centers = env.blood().marks().iter().filter_map(|mark| env.blood().center_of(mark));
    centers.filter(|center| center.distance(place) < 10.0).count()
}

#[test]
fn a_grenade_hides_as_long_beside_a_burning_town_as_alone() {
    for distance in [1400.0, 230.0] {
        let [alone, beside] = [0, 180].map(|barns| {
            let mut level = Level::default();
            burn_barns(&mut level.0, barns, Vec3::X * distance);
            level.run(12.0);
            level.0.smokes_mut().set_source(GRENADE, &Smoke::grenade(), Vec3::ZERO).unwrap();
            let hides = (0..250).filter(|_| (level.run(0.1), light(&level) < 0.1).1).count();
            assert_eq!(level.0.smokes().refused() > 1000, barns > 0);
            hides
        });
        // In the town's own region the grenade's puffs may be merged too.
        let slack = if distance > 1000.0 { 0 } else { 20 };
        assert!((180..200).contains(&alone) && alone.abs_diff(beside) <= slack, "{alone} and {beside}");
    }
}

#[test]
fn a_burning_town_has_fewer_and_larger_puffs_that_hide_as_much() {
    let [coarse, fine] = [1024, 4096].map(|puffs| {
        let mut level = Level(Environment::new(Settings::default().with_max_puffs(puffs)).unwrap());
        burn_barns(&mut level.0, 180, Vec3::ZERO);
        level.run(25.0);
        let env = &level.0;
        let down = |place: Vec3| env.transmittance(place + Vec3::Y * 150.0, place).unwrap();
        let hidden: f32 = (0..10_000).map(|n| 1.0 - down(grid_place(n, 10_000, 4.0, Vec3::ZERO))).sum();
        let amount: f32 = env.smokes().puffs().iter().map(|puff| puff.amount()).sum();
        (env.smokes().puffs().len(), hidden, amount)
    });
    assert!(2 * coarse.0 < fine.0, "{coarse:?} and {fine:?}");
    assert!(
        (coarse.1 / fine.1 - 1.0).abs() < 0.15 && (coarse.2 / fine.2 - 1.0).abs() < 0.15,
        "{coarse:?} and {fine:?}"
    );
}

#[test]
fn all_of_a_slick_burns_and_gives_its_heat_however_few_cells_may_burn_at_once() {
    for (radius, cells) in [(25.0, 8192), (60.0, 8192), (25.0, 2000)] {
        let mut level = Level(Environment::new(Settings::default().with_max_burning_cells(cells)).unwrap());
        let (id, oil) = (level.0.new_id(), GroundFuel::oil(Region::circle(radius)));
        level.0.fires_mut().set_patch(id, &oil, Pose::IDENTITY).unwrap();
        level.0.fires_mut().ignite(id).unwrap();
        level.run(15.0);
        // The front runs at 1.5 m/s and a cell burns for 12 s, so all from 12 to 18 m out is in full flame.
        let heats = (0..60).map(|n| level.0.heat(Vec3::new(12.0 + 0.1 * n as f32, 0.2, 1.0)).unwrap());
        assert!(heats.fold(f32::MAX, f32::min) > 35.0, "{radius} m and {cells} cells");
        level.run(radius);
        let share =
            level.0.fires().patch(id).unwrap().scorched_area() / (std::f32::consts::PI * radius * radius);
        assert!((share - 1.0).abs() < 0.005 && level.0.fires().refused() > 0, "{share} of {radius} m");
    }
}

#[test]
fn each_of_a_long_row_of_severances_leaves_blood_that_stays() {
    let mut level = Level::default();
    let places: Vec<_> = (0..188).map(|n| grid_place(n, 188, 40.0, Vec3::ZERO)).collect();
    for &place in &places {
        let id = level.0.new_id();
        level.0.blood_mut().set_wound(id, &Wound::severance(place + Vec3::Y * 1.3, Vec3::X)).unwrap();
        level.run(0.75);
    }
    level.run(6.0);
    let pool = level.0.pools().into_iter().find(|pool| pool.setting == "max_marks").unwrap();
    assert!(pool.refused > 10_000 && level.0.blood().dropped() == 0, "{pool:?}");
    assert!(places.iter().all(|&place| marks_near(&level.0, place) > 0));
    assert!(places[180..].iter().all(|&place| marks_near(&level.0, place) > 100));
}

#[test]
fn a_shot_leaves_the_same_marks_whatever_was_spattered_far_off() {
    let [alone, beside] = [0, 30].map(|count| {
        let mut level = Level::default();
        for n in 0..count {
            let wound = Wound::severance(grid_place(n, 30, 9.0, FAR + Vec3::Y), Vec3::X).with_area(1.0);
            level.0.blood_mut().spatter(&wound).unwrap();
        }
        level.0.step();
        level.0.blood_mut().spatter(&Wound::shot(Vec3::Y * 1.4, Vec3::X)).unwrap();
        level.run(3.0);
        assert!((0..count).all(|n| marks_near(&level.0, grid_place(n, 30, 9.0, FAR)) > 0));
        marks_near(&level.0, Vec3::ZERO)
    });
    assert!(alone > 50 && beside == alone, "{alone} and {beside}");
}

#[test]
fn a_hole_stays_its_three_seconds_through_any_number_of_far_blasts() {
    let [alone, beside] = [0, 200].map(|count| {
        let mut level = screened();
        level.0.blast(Vec3::Y * 1.6, 7.0).unwrap();
        (0..count).for_each(|n| level.0.blast(grid_place(n, count, 3.0, FAR), 5.0).unwrap());
        [0.5, 1.0, 2.5].map(|seconds| (level.run(seconds), light(&level)).1)
    });
    assert!(
        alone[0] > 0.5 && alone[1] > 0.5 && alone[2] < 0.5 && beside == alone,
        "{alone:?} and {beside:?}"
    );
}

#[test]
fn a_doused_firebreak_holds_while_a_hose_runs_far_off_or_along_it() {
    for hose in [FAR, Vec3::X * 5.0] {
        let mut level = Level::default();
        let id = level.0.new_id();
        level
            .0
            .fires_mut()
            .set_patch(id, &GroundFuel::oil(Region::rectangle(30.0, 10.0)), Pose::IDENTITY)
            .unwrap();
        (-6..=6).for_each(|z| level.0.fires_mut().douse_at(Vec3::new(5.0, 0.0, z as f32), 1.2).unwrap());
        for tick in 0..900 {
            level.0.fires_mut().douse_at(hose + Vec3::Z * (0.02 * tick as f32 - 9.0), 0.6).unwrap();
            level.0.step();
        }
        level.0.fires_mut().ignite(id).unwrap();
        level.run(15.0);
        let patch = level.0.fires().patch(id).unwrap();
        assert!(patch.is_scorched(Vec3::X * 3.0) && !patch.is_scorched(Vec3::X * 8.0), "{hose}");
    }
}

#[test]
fn a_flood_soaks_a_crate_at_once_in_a_large_world_at_any_tick_rate() {
    for rate in [20.0, 60.0, 240.0] {
        let mut level = Level::at_rate(rate);
        (0..100_000)
            .for_each(|n| _ = add_flammable(&mut level.0, Vec3::ONE, grid_place(n, 100_000, 3.0, FAR)));
        let (cargo, lake) = (add_flammable(&mut level.0, Vec3::ONE, Vec3::ZERO), level.0.new_id());
        let water = Water::lake(Region::circle(9.0), 2.0);
        level.0.waters_mut().set(lake, &water.clone().with_level(0.1)).unwrap();
        level.run(1.0);
        assert_eq!(level.0.fires().burn(cargo).unwrap().wetness, 0.0);
        level.0.waters_mut().set(lake, &water.with_level(1.5)).unwrap();
        for seconds in [1.0 / rate, 20.0] {
            level.run(seconds);
            assert!(level.0.fires().burn(cargo).unwrap().wetness > 0.98, "at {rate} Hz");
        }
    }
}

#[test]
fn blood_in_the_sea_keeps_its_plume_and_its_scent_through_far_shots() {
    let [alone, beside] = [0, 60].map(|count| {
        let mut level = Level::default();
        level.0.waters_mut().set(Id::from_key(1), &Water::ocean(SeaState::STILL)).unwrap();
        level.0.blood_mut().spatter(&Wound::shot(Vec3::Y * 0.5, Vec3::NEG_Y)).unwrap();
        for n in 0..60 {
            let wound = Wound::shot(grid_place(n, 60, 9.0, FAR + Vec3::Y), Vec3::X);
            (n < count).then(|| level.0.blood_mut().spatter(&wound).unwrap());
            level.run(0.1);
        }
        level.0.scent(Vec3::new(1.0, 0.3, 0.0)).unwrap()
    });
    assert!(alone.is_some() && beside == alone, "{alone:?} and {beside:?}");
}

#[test]
fn a_parked_screen_is_as_it_was_left_after_a_stay_by_many_chimneys() {
    let (mut level, player) = (screened(), Id::from_key(2));
    let go = |level: &mut Level, place| {
        level.0.zone_mut().set_anchor(player, &ZoneVolume::sphere(80.0), place).unwrap()
    };
    let mut stayed = level.clone();
    for n in 0..40 {
        let id = level.0.new_id();
        level.0.smokes_mut().set_source(id, &Smoke::chimney(), grid_place(n, 40, 9.0, FAR)).unwrap();
    }
    go(&mut level, FAR);
    level.run(20.0);
    assert!(light(&level) == 1.0 && level.0.smokes().refused() > 0);
    go(&mut level, Vec3::ZERO);
    [&mut level, &mut stayed].into_iter().for_each(|level| level.0.step());
    let puffs =
        |level: &Level| Vec::from_iter(level.0.smokes().puffs().iter().map(|it| (it.position, it.density)));
    assert!(light(&level) < 0.01 && puffs(&level) == puffs(&stayed));
}

/// A place in each of some squares of 512 m, all over a kilometre from the origin.
fn far_square(n: usize) -> Vec3 {
    FAR + Vec3::new((n % 8) as f32, 0.0, (n / 8) as f32) * 512.0
}

#[test]
fn a_far_pond_that_rises_changes_nothing_that_an_oceans_waves_soak() {
    let [still, rising] = [0.0, 0.001].map(|rise| {
        let mut env = Environment::default();
        env.waters_mut().set(Id::from_key(1), &Water::ocean(SeaState::MODERATE)).unwrap();
        let crates = Vec::from_iter(
            (0..200).map(|n| add_flammable(&mut env, Vec3::ONE, Vec3::new(1.9 * n as f32, 0.0, 0.0))),
        );
        for tick in 0..360 {
            let pond = Water::lake(Region::circle(5.0), 2.0).with_position(FAR + Vec3::Y * 50.0);
            env.waters_mut().set(Id::from_key(2), &pond.with_level(rise * tick as f32)).unwrap();
            env.step();
        }
        Vec::from_iter(crates.iter().map(|&id| env.fires().burn(id).unwrap().wetness))
    });
    assert!(still.contains(&0.0) && still.iter().any(|&wetness| wetness > 0.9));
    assert_eq!(still, rising);
}

#[test]
fn a_slick_whose_front_alone_fills_its_share_stays_hot_behind_it() {
    let [alone, crowded] = [0, 30].map(|others| {
        let mut level = Level::default();
        for place in (0..others).map(far_square).chain([Vec3::ZERO]) {
            let id = level.0.new_id();
            level
                .0
                .fires_mut()
                .set_patch(id, &GroundFuel::oil(Region::circle(15.0)), Pose::at(place))
                .unwrap();
            level.0.fires_mut().ignite(id).unwrap();
        }
        level.run(9.0);
        let heats = (0..400).map(|n| level.0.heat(grid_place(n, 400, 0.7, Vec3::Y * 0.2)).unwrap());
        (heats.clone().sum::<f32>() / 400.0, heats.filter(|&heat| heat < 12.0).count())
    });
    assert!((crowded.0 / alone.0 - 1.0).abs() < 0.3 && crowded.1 < 40, "{crowded:?} and alone {alone:?}");
}

#[test]
fn a_firebreak_that_is_over_its_share_gets_coarser_and_holds() {
    for (balls, hoses) in [(200, 1), (23, 58)] {
        let (mut level, length, id) = (Level::default(), 1.5 * balls as f32, Id::from_key(1));
        let fires = level.0.fires_mut();
        fires.set_patch(id, &GroundFuel::oil(Region::rectangle(30.0, length - 3.0)), Pose::IDENTITY).unwrap();
        let along = |x: f32, n: usize| Vec3::new(x, 0.0, 1.5 * n as f32 - 0.5 * length);
        // They are made in no order.
        (0..balls).for_each(|n| fires.douse_at(along(0.0, n * 37 % balls), 1.0).unwrap());
        for n in 0..300 * hoses {
            fires.douse_at(far_square(n % hoses) + Vec3::Z * 0.1 * (n / hoses) as f32, 0.6).unwrap();
        }
        (0..balls).step_by(4).for_each(|n| fires.ignite_at(along(-9.0, n), 0.5).unwrap());
        level.run(12.0);
        let patch = level.0.fires().patch(id).unwrap();
        let burnt = |x| (0..balls).filter(|&n| patch.is_scorched(along(x, n))).count();
        assert!(burnt(-9.0) > balls / 2 && burnt(3.0) == 0, "{} and {} of {balls}", burnt(-9.0), burnt(3.0));
    }
}

#[test]
fn a_hole_outlasts_blasts_in_clear_air_in_more_squares_than_there_are_holes() {
    let mut level = screened();
    level.0.blast(Vec3::Y * 1.6, 9.0).unwrap();
    (0..60).for_each(|n| level.0.blast(far_square(n), 5.0).unwrap());
    level.run(0.7);
    assert!(light(&level) > 0.5);
}

#[test]
fn fresh_spray_does_not_take_all_blood_from_the_wounds_before_it() {
    let (mut level, place) = (Level::default(), |n: usize| Vec3::X * 40.0 * n as f32);
    for n in 0..188 {
        let wound = Wound::severance(place(n) + Vec3::Y * 1.3, Vec3::X);
        level.0.blood_mut().set_wound(Id::from_key(n as u64), &wound).unwrap();
        level.run(0.75);
    }
    level.run(3.0);
    assert_eq!((0..188).find(|&n| marks_near(&level.0, place(n)) == 0), None);
}
