//! Seeded sequences of public calls. `WELTER_SEEDS=0..500` runs others than the usual ones.

mod dice;
mod moves;
mod rules;

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_welter::prelude::*;
use bevy_welter::welter::{Checksums, Settings};

use self::dice::Dice;
use self::moves::Player;
use crate::harness::{Engine, Game};

const TICKS: usize = 400;

fn seeds() -> Range<u64> {
    let Ok(range) = std::env::var("WELTER_SEEDS") else { return 0..12 };
    let (first, end) = range.split_once("..").expect("a range, as in 0..500");
    first.parse().unwrap()..end.parse().unwrap()
}

/// Each tick's checksums, and which pools have held anything.
#[derive(Resource, Default)]
struct Trail(Vec<Checksums>, [bool; 14]);

fn record(state: Res<WelterState>, mut trail: ResMut<Trail>) {
    trail.0.push(state.checksums());
    trail.1.iter_mut().zip(state.pools()).for_each(|(was_used, pool)| *was_used |= pool.used > 0);
}

/// An odd seed has pools that fill up.
fn start(engine: Engine, seed: u64) -> Game {
    let mut settings = Settings::default().with_max_puffs(64).with_max_marks(256).with_max_droplets(256);
    settings.max_burning_cells = 64;
    if seed % 2 == 1 {
        (settings.max_waters, settings.max_patches, settings.max_anchors, settings.max_wind_volumes) =
            (2, 1, 1, 1);
        (settings.max_bodies, settings.max_solids, settings.max_actors, settings.max_flammables) =
            (4, 4, 4, 4);
        (settings.max_smoke_sources, settings.max_wounds) = (1, 1);
    }
    let mut game = Game::with(engine, 60.0, settings);
    if seed % 4 < 2 {
        game.edit(game.ocean).despawn();
    }
    let play = |world: &mut World| {
        world.resource_scope(|world, mut player: Mut<Player>| (0..3).for_each(|_| player.play(world)));
    };
    game.insert_resource(Player::new(seed, engine)).add_systems(FixedUpdate, play);
    game
}

/// The replay has frames of any length, and pauses. Every `Transform` counts as changed in each of its ticks, so it
/// also shows whether a tick that only looks at changes misses one.
fn replays_equally(engine: Engine) {
    let mut were_used = [false; 14];
    for seed in seeds() {
        println!("seed {seed}");
        let [mut first, mut replay] = [(); 2].map(|()| start(engine, seed));
        first.init_resource::<Trail>().add_systems(FixedLast, (rules::check, record).chain());
        for tick in 1..=TICKS {
            first.tick();
            if tick % 100 == 0 {
                assert!(!format!("{:?}", first.state()).contains("NaN"));
                let mut loaded = WelterState::default();
                loaded.load(&Save::from_bytes(&Save::new(first.state()).to_bytes()).unwrap());
                assert_eq!(loaded.checksums(), first.state().checksums());
            }
        }

        let is_uneven = !replay.world().resource::<Player>().needs_even_frames;
        let touch = |all: Query<&mut Transform>| all.into_iter().for_each(|mut it| it.set_changed());
        replay
            .init_resource::<Trail>()
            .add_systems(FixedLast, (record, touch.run_if(move || is_uneven)).chain());
        let mut dice = Dice::new(!seed);
        while replay.world().resource::<Trail>().0.len() < TICKS {
            let frame = Duration::from_millis(dice.pick(&[0, 0, 3, 9, 17, 70]));
            if is_uneven {
                replay.insert_resource(TimeUpdateStrategy::ManualDuration(frame));
            }
            replay.tick();
        }
        let [first, replay] = [&first, &replay].map(|game| game.world().resource::<Trail>());
        for (tick, (a, b)) in first.0.iter().zip(&replay.0).enumerate() {
            assert!(a == b, "seed {seed}, tick {tick}: {:?}", a.differences(b).collect::<Vec<_>>());
        }
        were_used.iter_mut().zip(first.1).for_each(|(ever, now)| *ever |= now);
    }
    assert!(were_used == [true; 14] || seeds().count() < 4, "a system was never tried: {were_used:?}");
}

#[test]
fn any_calls_keep_the_rules_and_replay_equally_on_avian() {
    replays_equally(Engine::Avian);
}

#[test]
fn any_calls_keep_the_rules_and_replay_equally_on_jolt() {
    replays_equally(Engine::Jolt);
}

#[test]
fn any_calls_keep_the_rules_and_replay_equally_on_rapier() {
    replays_equally(Engine::Rapier);
}

#[test]
fn what_any_calls_took_of_the_heap_is_enough_for_them_again() {
    if !crate::alone::is_alone() {
        return;
    }
    for engine in crate::harness::ENGINES {
        // Bevy keeps a table for every mix of components that it has seen, so each round makes the same calls.
        let mut game = start(engine, 1);
        let (empty, mut heaps) = (game.state().clone(), Vec::with_capacity(8));
        for _ in 0..8 {
            (0..TICKS).for_each(|_| game.tick());
            let mut roots = game
                .world_mut()
                .query_filtered::<Entity, (With<Transform>, Without<ChildOf>, Allow<Disabled>)>();
            roots
                .iter(game.world())
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|root| game.edit(root).despawn());
            game.insert_resource(Player::new(1, engine)).world_mut().rewind_state(&empty);
            (game.entries, game.exits) = default();
            crate::log::forget();
            heaps.push(crate::counting::LIVE_BYTES.load(Relaxed));
        }
        println!("{engine:?}: {heaps:?}");
        assert!(heaps[7] < heaps[3] + heaps[3] / 100, "{engine:?}: {heaps:?}");
    }
}
