//! Seas from the wind, and blends between seas.

use welter::glam::{Vec2, Vec3};
use welter::{Environment, Id, SeaState, Settings, Water, Wave};

use crate::draw;

const OCEAN: Id = Id::from_key(1);

fn heights(env: &Environment) -> Vec<f32> {
    let surface = env.waters().surface(OCEAN).unwrap();
    (0..50).map(|n| surface.height(Vec2::new(draw(n, 0), draw(n, 1)) * 300.0).unwrap()).collect()
}

fn largest_gap(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}

#[test]
fn presets_have_their_stated_heights_at_every_tier_s_wave_count() {
    let presets = [
        (SeaState::CALM, 0.2),
        (SeaState::SLIGHT, 0.5),
        (SeaState::MODERATE, 1.4),
        (SeaState::ROUGH, 3.6),
        (SeaState::STORM, 8.6),
    ];
    for (sea, stated) in presets {
        for count in [4, 6, 8] {
            let waves = sea.clone().with_wave_count(count).waves().unwrap();
            assert_eq!(waves.len(), count as usize);
            let significant =
                4.0 * waves.iter().map(|wave| 0.5 * wave.amplitude * wave.amplitude).sum::<f32>().sqrt();
            assert!((significant - stated).abs() < 0.05, "{significant} m for {sea:?}");
        }
    }
    assert_eq!(SeaState::STILL.waves().unwrap(), []);
}

#[test]
fn a_wind_sea_runs_downwind_and_its_seed_changes_it() {
    let wind = Vec2::new(-3.0, 4.0);
    let waves = SeaState::from_wind(10.0, wind).waves().unwrap();
    assert!(waves.iter().all(|wave| wave.direction.dot(wind) > 0.0));
    let drift: Vec2 = waves.iter().map(|wave| wave.direction * wave.amplitude).sum();
    assert!(drift.normalize().dot(wind / 5.0) > 0.95);
    assert_ne!(waves, SeaState::from_wind(10.0, wind).with_seed(1).waves().unwrap());
}

#[test]
fn blends_never_jump_however_often_they_are_interrupted() {
    for period in [1, 7, 100, 1000] {
        let mut env = Environment::default();
        let sea = |n: usize| {
            SeaState::from_wind(4.0 + (n % 9) as f32, Vec2::new(draw(n, 5), 1.0)).with_wave_count(16)
        };
        env.waters_mut().set(OCEAN, &Water::ocean(sea(0))).unwrap();
        let mut last = sea(0);
        for tick in 0..1500 {
            let before = heights(&env);
            if tick % period == 0 && tick < 1000 {
                last = sea(tick / period + 1);
                env.waters_mut().set(OCEAN, &Water::ocean(last.clone())).unwrap();
                assert!(largest_gap(&before, &heights(&env)) < 1e-5, "a jump at the change");
            }
            env.step();
            // No water in these seas rises faster than 4 m/s.
            assert!(largest_gap(&before, &heights(&env)) < 4.0 / 60.0, "a jump at tick {tick}");
            assert!(env.waters().surface(OCEAN).unwrap().steepness() <= 0.8001);
        }
        let mut direct = Environment::new(Settings::default().with_start_tick(env.tick())).unwrap();
        direct.waters_mut().set(OCEAN, &Water::ocean(last)).unwrap();
        assert!(largest_gap(&heights(&env), &heights(&direct)) < 1e-5, "the last sea was not reached");
    }
}

#[test]
fn a_blend_takes_its_stated_time_at_any_tick_rate() {
    let swell = |amplitude| Water::ocean(SeaState::from_waves([Wave::new(Vec2::X, 50.0, amplitude)]));
    for rate in [20.0, 64.0, 240.0] {
        let mut env = Environment::new(Settings::default().with_tick_rate(rate)).unwrap();
        env.waters_mut().set(OCEAN, &swell(1.0)).unwrap();
        env.waters_mut().set(OCEAN, &swell(3.0).with_blend_seconds(4.0)).unwrap();
        for expected in [1.5, 2.0, 2.5, 3.0, 3.0] {
            (0..rate as u32).for_each(|_| env.step());
            assert!((env.waters().surface(OCEAN).unwrap().reach() - expected).abs() < 1e-5);
        }
    }
}

#[test]
fn changing_the_tick_rate_does_not_move_the_waves() {
    let [mut steady, mut changed] = [(); 2].map(|()| Environment::default());
    for env in [&mut steady, &mut changed] {
        env.waters_mut().set(OCEAN, &Water::default()).unwrap();
        (0..90).for_each(|_| env.step());
    }
    changed.set_tick_rate(20.0).unwrap();
    changed.step();
    (0..3).for_each(|_| steady.step());
    assert!(largest_gap(&heights(&steady), &heights(&changed)) < 1e-5);
}

#[test]
fn of_several_oceans_the_highest_counts_and_then_the_first() {
    let mut env = Environment::default();
    assert!(env.waters().at(Vec3::ZERO).unwrap().is_none());
    let ids = [-1.0, 2.0, 2.0].map(|level| {
        let id = env.new_id();
        env.waters_mut().set(id, &Water::default().with_level(level)).unwrap();
        id
    });
    assert_eq!(env.waters().at(Vec3::ZERO).unwrap().unwrap().0, ids[1]);
}
