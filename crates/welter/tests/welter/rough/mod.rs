//! Random sequences of public calls, with usual, extreme and senseless arguments, on pools so small that they fill.
//!
//! A failure names its seed. To run that one, or many more:
//! `WELTER_SEEDS=40..2000 cargo test -p welter --test welter rough::random_calls`.

mod blood;
mod bodies;
mod compartments;
mod dice;
mod elements;
mod extremes;
mod fire;
mod moves;
mod senses;
mod shapes;
mod sight;
mod smoke;
mod solids;
mod watch;
mod water;
mod wind;
mod world;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::mpsc::Sender;

use welter::{Environment, Puddle, Rain, Save, SimdLevel, Team};

use self::dice::Dice;
use self::watch::watch;
use crate::counting::HELD_BYTES;

const SEEDS: Range<u64> = 0..60;
const STEPS: usize = 1500;

/// What a run has come to, apart from full pools and each call's two outcomes.
const SIGHTS: [(&str, fn(&Environment) -> bool); 22] = [
    ("a push", |env| !env.buoyancy().pushes().is_empty()),
    ("a splash", |env| !env.buoyancy().events().is_empty()),
    ("burning ground", |env| env.fires().plumes().any(|plume| plume.cell.is_some())),
    ("steam", |env| env.smokes().puffs().iter().any(|puff| puff.kind == welter::PuffKind::Steam)),
    ("a hole in smoke", |env| env.smokes().puffs().iter().any(|puff| puff.holes != 0)),
    ("a streak", |env| env.blood().marks().iter().any(|mark| mark.streak.is_some())),
    ("blood in water", |env| !env.blood().plumes().is_empty()),
    ("a sighting", |env| !env.perception().sightings().is_empty()),
    ("a memory", |env| env.perception().memories(Team(0)).next().is_some()),
    ("a blip", |env| env.perception().blips(Team(0)).next().is_some()),
    ("a noise heard", |env| !env.sounds().events().is_empty()),
    ("an alert", |env| !env.suspicions().events().is_empty()),
    ("an explosion's hit", |env| !env.impacts().hits().is_empty()),
    ("a column of spray", |env| !env.impacts().splashes().is_empty()),
    ("soaked ground", |env| env.weather().wetness() > 0.5),
    ("a character's change", |env| !env.exposures().events().is_empty()),
    ("a floating puddle", |env| env.fires().puddles().iter().any(|puddle| puddle.is_afloat)),
    ("a spill that has run", |env| env.fires().puddles().len() > 3),
    ("a burning puddle", |env| {
        env.fires().plumes().any(|plume| env.fires().puddles().iter().any(|it| it.id == plume.id))
    }),
    ("painted ground that has burnt", |env| {
        env.fires().patches().any(|(_, it)| it.fuel().mask.is_some() && it.scorched_cells() > 0)
    }),
    ("something parked", |env| !env.zone().newly_parked().is_empty()),
    ("something resumed", |env| !env.zone().resumed().is_empty()),
];

fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("WELTER_SEEDS") else { return SEEDS };
    let bounds = text.split_once("..").and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?));
    bounds.expect("WELTER_SEEDS must be a range, such as 0..2000")
}

fn assert_same(ours: &Environment, theirs: &Environment, when: &str) {
    let differences: Vec<_> = ours.checksums().differences(&theirs.checksums()).collect();
    assert_eq!(differences, [], "{when}");
}

/// Sends the twin astray, and brings it back by a snapshot or by a save. The loader also refuses any NaN.
fn disturb(twin: &mut Environment, snapshot: &mut Environment, dice: &mut Dice) {
    let (by_save, detour) = (!dice.one_in(3), dice.pick([0, 3, 12]));
    snapshot.clone_from(twin);
    moves::play(twin, dice, detour);
    if dice.one_in(3) {
        twin.step();
    }
    if by_save {
        twin.load(&Save::from_bytes(&Save::new(snapshot).to_bytes()).expect("every save loads"));
    } else {
        twin.clone_from(snapshot);
    }
}

/// Plays one game, and replays each call on a twin that has no SIMD and is rewound or loaded every few calls.
fn play_twins(seed: u64, tell: &Sender<String>) -> BTreeSet<(&'static str, &'static str)> {
    let (mut dice, mut reached) = (Dice::new(seed), BTreeSet::new());
    let settings = world::settings(&mut dice);
    let [mut env, mut twin, mut snapshot] = [SimdLevel::best(), SimdLevel::SCALAR, SimdLevel::SCALAR]
        .map(|simd| Environment::new(settings.with_simd(simd)).unwrap());
    for step in 0..STEPS {
        if dice.one_in(12) {
            tell.send(format!("seed {seed}, before step {step}: a rewind or a load")).ok();
            disturb(&mut twin, &mut snapshot, &mut dice);
            assert_same(&env, &twin, "after a rewind or a load");
        }
        let (before, next) = (env.checksums(), moves::draw(&mut dice));
        tell.send(format!("seed {seed}, step {step}: \"{}\"", next.name)).ok();
        let replayed = (next.call)(&mut twin, &mut dice.clone());
        let answer = (next.call)(&mut env, &mut dice);
        match &answer {
            Ok(text) => assert!(!text.contains("NaN") && !text.contains("inf"), "not finite: {text}"),
            Err(error) => assert_eq!(env.checksums(), before, "a refused call changed the state: {error}"),
        }
        assert_same(&env, &twin, "on replay");
        assert_eq!(format!("{answer:?}"), format!("{replayed:?}"), "on replay");

        reached.insert((next.name, if answer.is_ok() { "accepted" } else { "refused" }));
        reached.extend(SIGHTS.iter().filter(|sight| sight.1(&env)).map(|sight| (sight.0, "seen")));
        for pool in env.pools() {
            // Parked patches take no room, so resuming one can overfill that pool for a while.
            assert!(pool.used <= pool.capacity || pool.setting == "max_burning_cells", "{pool:?}");
            reached.extend(
                (pool.used > 0 && pool.used >= pool.capacity && pool.refused > 0)
                    .then_some((pool.setting, "full")),
            );
        }
    }
    reached
}

#[test]
fn random_calls_make_no_panic_hang_or_nan_and_replay_alike_through_rewinds_and_loads() {
    let (mut reached, mut failures) = (BTreeSet::new(), Vec::new());
    for seed in seeds() {
        match watch(move |tell| play_twins(seed, tell)) {
            Ok(own) => reached.extend(own),
            Err(failure) => failures.push(failure),
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
    if seeds().count() >= SEEDS.count() {
        let calls = moves::all().flat_map(|it| {
            [(it.name, "accepted"), (it.name, if it.can_fail { "refused" } else { "accepted" })]
        });
        let pools = Environment::default().pools().map(|pool| (pool.setting, "full"));
        let wanted = calls.chain(pools).chain(SIGHTS.map(|sight| (sight.0, "seen")));
        assert_eq!(wanted.filter(|it| !reached.contains(it)).collect::<Vec<_>>(), [], "never reached");
    }
}

/// Takes out all that a game can, and lets the rest run out.
fn empty(env: &mut Environment) {
    env.waters_mut().retain(|_| false);
    env.buoyancy_mut().retain(|_| false);
    env.solids_mut().retain(|_| false);
    env.lights_mut().retain(|_| false);
    env.sounds_mut().retain(|_| false);
    env.suspicions_mut().retain(|_| false);
    env.winds_mut().retain(|_| false);
    env.fires_mut().retain(|_| false);
    env.fires_mut().retain_patches(|_| false);
    env.exposures_mut().retain(|_| false);
    env.weather_mut().set_rain(&Rain::NONE).unwrap();
    env.smokes_mut().retain(|_| false);
    env.blood_mut().retain(|_| false);
    env.perception_mut().retain(|_| false);
    env.zone_mut().retain(|_| false);
    env.lights_mut().retain(|_| false);
    env.sounds_mut().retain(|_| false);
    env.suspicions_mut().retain(|_| false);
    (0..Team::COUNT).for_each(|team| env.perception_mut().forget_memories(Team(team as u8)));
    (0..Team::COUNT).for_each(|team| env.perception_mut().set_grid(Team(team as u8), None).unwrap());
    env.step();
    // The step has carried out the pours and the explosions that were waiting.
    while let Some(&Puddle { position, .. }) = env.fires().puddles().first() {
        env.fires_mut().mop_at(position, 9.0).unwrap();
    }
    env.impacts_mut().clear_fireballs();
    env.step();
}

#[test]
fn memory_stops_growing_however_long_the_calls_go_on() {
    let held = watch(|tell| {
        let mut dice = Dice::new(0);
        let mut env = Environment::new(world::settings(&mut dice)).unwrap();
        [(); 60].map(|()| {
            tell.send(format!("seed 0, from tick {}", env.tick())).ok();
            moves::play(&mut env, &mut dice, 1000);
            empty(&mut env);
            let held = HELD_BYTES.get();
            assert_eq!(env.zone().parked().count(), 0);
            held
        })
    });
    let held = held.unwrap();
    // Lists keep the room that they once needed, so the last rounds may still set a record, by a little.
    let [early, late] = [&held[..30], &held[30..]].map(|rounds| *rounds.iter().max().unwrap());
    assert!(late < early + early / 50, "{held:?}");
}
