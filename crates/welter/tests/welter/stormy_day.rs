//! A scene with rain, spills, explosions and characters goes through saves, rewinds and shifts, and allocates nothing.

use welter::glam::{UVec2, Vec3};
use welter::{
    Explosion, Fire, Flammable, FuelMask, GroundFuel, Id, Pose, Rain, Region, Save, SeaState, Smoke, Water,
    Wind,
};

use crate::counting::ALLOCATIONS;
use crate::level::Level;
use crate::saves::loaded;

const MAN: Id = Id::from_key(1);

fn start() -> Level {
    let pond = Water::lake(Region::circle(9.0), 2.0)
        .with_position(Vec3::new(0.0, 0.5, -30.0))
        .with_sea(SeaState::CALM);
    let mut level = Level::default()
        .grounded()
        .blowing(Wind::new(Vec3::X * 2.0))
        .with_water(pond.with_current(Vec3::X * 0.2));
    let mask = FuelMask::from_fn(UVec2::splat(20), |texel| texel.x != 15).unwrap();
    let patches = [
        level.patch(
            &GroundFuel::grass(Region::circle(12.0)).with_mask(mask).with_regrow_seconds(6.0),
            [0.0, 0.0, 30.0],
        ),
        level.patch(&GroundFuel::oil(Region::circle(2.0)), [0.0, 0.5, -30.0]),
    ];
    patches.into_iter().for_each(|patch| _ = level.0.fires_mut().ignite(patch).unwrap());
    level.canopy(-9.0);
    level.crate_at(Flammable::WOOD, [12.0, 1.0]);
    level.fire(Fire::lantern().unlit(), [5.0, 0.0, 0.0]);
    level.fire(Fire::campfire(), Vec3::ZERO);
    level.lookout(0, [-9.0, 0.0, 0.0]);
    level.lookout(1, [0.0, -1.0, -25.0]);
    level.raining(Rain::MODERATE)
}

/// Makes the calls of one tick. They repeat after ten seconds.
fn call(level: &mut Level) {
    let (tick, origin) = (level.0.tick() % 600, level.0.origin().as_vec3());
    let feet = Vec3::X * 0.02 * tick as f32 - origin;
    level.put_character(MAN, feet + Vec3::Z * 0.7);
    level.pour(feet + Vec3::Y, 0.008);
    if tick % 150 == 20 {
        level.0.impacts_mut().explode(&Explosion::new(feet + Vec3::Y * 0.5, 4.0)).unwrap();
        level.0.impacts_mut().splash(Vec3::new(0.0, 3.0, -27.0) - origin, Vec3::NEG_Y * 300.0, 0.01).unwrap();
        level.0.smokes_mut().burst(&Smoke::cannon(), feet + Vec3::Y, Vec3::Z).unwrap();
    }
}

fn play(level: &mut Level, ticks: u32) {
    for _ in 0..ticks {
        call(level);
        level.0.step();
    }
}

fn reports(Level(env): &Level) -> String {
    format!(
        "{:?}",
        (
            env.impacts().hits(),
            env.impacts().splashes(),
            env.exposures().events(),
            env.fires().puddles(),
            env.fires().events()
        )
    )
}

#[test]
fn it_runs_on_the_same_from_a_save_or_a_snapshot_even_with_calls_waiting() {
    let (mut level, mut snapshot) = (start(), start());
    for ticks in [0, 19, 0, 148, 60, 300] {
        play(&mut level, ticks);
        call(&mut level);
        let bytes = Save::new(&level.0).to_bytes();
        snapshot.0.clone_from(&level.0);
        let mut copies = [level.clone(), Level(loaded(&bytes)), snapshot];
        assert!(Save::new(&copies[1].0).to_bytes() == bytes);
        for tick in 0..200 {
            for copy in &copies[1..] {
                assert_eq!(
                    Vec::from_iter(copy.0.checksums().differences(&copies[0].0.checksums())),
                    [],
                    "{ticks} {tick}"
                );
                assert_eq!(reports(copy), reports(&copies[0]));
            }
            copies.iter_mut().for_each(|copy| play(copy, 1));
        }
        [_, _, snapshot] = copies;
        level.0.step();
    }
}

#[test]
fn an_origin_shift_moves_all_of_it_and_disturbs_nothing() {
    let (mut plain, shift) = (start(), Vec3::new(64.0, 16.0, -32.0));
    play(&mut plain, 170);
    call(&mut plain);
    let mut shifted = plain.clone();
    shifted.0.shift_origin(shift).unwrap();
    let places = |Level(env): &Level| {
        let (fires, impacts) = (env.fires(), env.impacts());
        let lists = [
            Vec::from_iter(fires.puddles().iter().map(|it| it.position)),
            Vec::from_iter(fires.patches().map(|(_, patch)| patch.position())),
            Vec::from_iter(impacts.fireballs().iter().map(|it| it.explosion.position)),
            Vec::from_iter(impacts.hits().iter().map(|it| it.point)),
            Vec::from_iter(impacts.splashes().iter().map(|it| it.position)),
            Vec::from_iter(env.smokes().puffs().last().map(|it| it.position)),
        ];
        lists.map(|list| {
            (
                list.len(),
                list.iter().map(|&it| it + env.origin().as_vec3()).sum::<Vec3>() / list.len().max(1) as f32,
            )
        })
    };
    [&mut plain, &mut shifted].into_iter().for_each(|level| level.0.step());
    for (ours, theirs) in places(&plain).into_iter().zip(places(&shifted)) {
        assert!(ours.0 > 0 && ours.0 == theirs.0 && ours.1.distance(theirs.1) < 0.05, "{ours:?} {theirs:?}");
    }
    [&mut plain, &mut shifted].into_iter().for_each(|level| play(level, 120));
    let taken = [&plain, &shifted].map(|level| level.exposure(MAN).heat_taken);
    assert!(taken[0] > 10.0 && (taken[1] / taken[0] - 1.0).abs() < 0.05, "{taken:?}");
}

#[test]
fn once_warm_it_allocates_nothing_and_nor_do_its_snapshots() {
    let (mut level, mut snapshot, mut counts) = (start(), start(), Vec::new());
    let wood = level.crate_at(Flammable::WOOD, [-20.0, 0.0]);
    for _ in 0..12 {
        // A game would otherwise wait five minutes for the soot to go.
        level.0.fires_mut().mop_at(Vec3::ZERO, 20.0).unwrap();
        level.0.impacts_mut().clear_fireballs();
        let (before, mut of_snapshots, mut most_flames) = (ALLOCATIONS.get(), 0, 0);
        for _ in 0..600 {
            level.0.solids_mut().set_pose(wood, Pose::at(Vec3::new(-20.0, 0.5, 0.0))).unwrap();
            play(&mut level, 1);
            std::hint::black_box((
                level.0.fires().burn(wood).unwrap(),
                level.0.checksum(),
                level.heat(Vec3::X),
            ));
            most_flames = most_flames.max(level.0.fires().plumes().count());
        }
        let of_steps = ALLOCATIONS.get() - before;
        for _ in 0..2 {
            let before = ALLOCATIONS.get();
            snapshot.0.clone_from(&level.0);
            of_snapshots = ALLOCATIONS.get() - before;
        }
        snapshot = start();
        assert!(most_flames > 10);
        counts.push((of_steps, of_snapshots));
    }
    assert!(counts[0].0 > 0 && counts[9..] == [(0, 0); 3], "{counts:?}");
}
