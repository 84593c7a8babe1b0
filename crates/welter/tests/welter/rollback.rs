use welter::glam::Vec3;
use welter::{Environment, Id, Save, SimdLevel, Subsystem, Team};

use crate::counting::ALLOCATIONS;
use crate::engine::World;
use crate::pinned;

pub fn played(ticks: u32) -> World {
    let mut world = pinned::start(SimdLevel::best());
    (0..ticks).for_each(|_| pinned::play(&mut world));
    world
}

#[test]
fn the_pinned_scenario_uses_every_system_and_coupling() {
    let (mut world, mut seen) = (played(0), [false; 13]);
    for _ in 0..600 {
        pinned::play(&mut world);
        let env = &world.env;
        let looks = || {
            (100..112)
                .flat_map(|a| (100..112).filter_map(move |b| env.look(Id::from_key(a), Id::from_key(b)).ok()))
        };
        let now = [
            env.smokes().puffs().iter().any(|puff| puff.kind == welter::PuffKind::Steam),
            looks().any(|look| look.reason == Some(welter::Unseen::Smoke)),
            looks().any(|look| look.within_range && look.distance > 22.0),
            !env.blood().plumes().is_empty(),
            env.waters().sea(world.ocean).unwrap() != env.waters().get(world.ocean).unwrap().sea,
            !env.zone().resumed().is_empty(),
            env.fires().patches().any(|(_, patch)| patch.scorched_cells() > 50),
            env.blood().marks().len() > 50,
            env.weather().wetness() > 0.1,
            !env.impacts().hits().is_empty(),
            !env.impacts().splashes().is_empty(),
            env.fires()
                .plumes()
                .any(|plume| env.fires().puddles().iter().any(|puddle| puddle.id == plume.id)),
            !env.exposures().events().is_empty(),
        ];
        seen = std::array::from_fn(|n| seen[n] || now[n]);
    }
    assert_eq!(seen, [true; 13]);
}

#[test]
fn rewinding_eight_ticks_in_every_tick_changes_nothing() {
    let (mut plain, mut rolled) = (played(0), played(0));
    let mut ring = vec![rolled.clone(); 8];
    let copy = |to: &mut World, from: &World| {
        to.env.clone_from(&from.env);
        to.bodies.clone_from(&from.bodies);
    };
    for tick in 0..560_usize {
        let first = tick.saturating_sub(7);
        copy(&mut ring[tick % 8], &rolled);
        copy(&mut rolled, &ring[first % 8]);
        for again in first..=tick {
            copy(&mut ring[again % 8], &rolled);
            pinned::play(&mut rolled);
        }
        pinned::play(&mut plain);
        assert_eq!(rolled.env.checksums(), plain.env.checksums(), "{tick}");
    }
    assert!(Save::new(&rolled.env).to_bytes() == Save::new(&plain.env).to_bytes());
}

#[test]
fn once_their_memory_is_there_snapshots_and_restores_allocate_nothing() {
    let (mut world, mut ring, mut counts) = (played(220), vec![Environment::default(); 4], Vec::new());
    let (start, bodies) = (world.env.clone(), world.bodies.clone());
    for _ in 0..6 {
        let mut count = 0;
        for slot in (0..4).cycle().take(24) {
            pinned::play(&mut world);
            let before = ALLOCATIONS.get();
            ring[slot].clone_from(&world.env);
            count += ALLOCATIONS.get() - before;
        }
        let before = ALLOCATIONS.get();
        world.env.clone_from(&start);
        world.bodies.clone_from(&bodies);
        counts.push(count + ALLOCATIONS.get() - before);
    }
    assert!(counts[0] > 50 && counts[3..] == [0; 3], "{counts:?}");
}

#[test]
fn a_difference_shows_in_its_own_systems_checksum_alone() {
    let base = played(120);
    let changes: [(Subsystem, fn(&mut World)); 16] = [
        (Subsystem::Clock, |world| world.env.set_couplings(&welter::Couplings::NONE).unwrap()),
        (Subsystem::Water, |world| world.env.waters_mut().remove(world.ocean).unwrap()),
        (Subsystem::Buoyancy, |world| world.env.buoyancy_mut().remove(world.bodies[0].id).unwrap()),
        (Subsystem::Solids, |world| world.env.solids_mut().remove(Id::from_key(3)).unwrap()),
        (Subsystem::Wind, |world| world.env.winds_mut().remove(Id::from_key(300)).unwrap()),
        (Subsystem::Fire, |world| world.env.fires_mut().douse(Id::from_key(302)).unwrap()),
        (Subsystem::Smoke, |world| world.env.smokes_mut().remove(Id::from_key(303)).unwrap()),
        (Subsystem::Blood, |world| world.env.blood_mut().pour(Vec3::Y, 0.1, 0.0).unwrap()),
        (Subsystem::Sight, |world| world.env.perception_mut().set_grid(Team(0), None).unwrap()),
        (Subsystem::Zone, |world| world.env.zone_mut().release(Id::from_key(1))),
        (Subsystem::Light, |world| world.env.lights_mut().remove(Id::from_key(107)).unwrap()),
        (Subsystem::Sound, |world| world.env.sounds_mut().remove(Id::from_key(102)).unwrap()),
        (Subsystem::Awareness, |world| world.env.suspicions_mut().remove(Id::from_key(102)).unwrap()),
        (Subsystem::Rain, |world| world.env.weather_mut().set_rain(&welter::Rain::HEAVY).unwrap()),
        (Subsystem::Impact, |world| world.env.impacts_mut().clear_fireballs()),
        (Subsystem::Exposure, |world| world.env.exposures_mut().remove(Id::from_key(104)).unwrap()),
    ];
    assert!(changes.iter().map(|change| &change.0).eq(Subsystem::ALL));
    for (system, change) in changes {
        let mut world = base.clone();
        change(&mut world);
        assert!(world.env.checksums().differences(&base.env.checksums()).eq([system]), "{system:?}");
    }
}

#[test]
fn any_choice_of_systems_is_taken_whole_and_the_rest_go_on() {
    let (server, own) = (played(460).env, played(150).env);
    for (choice, [from, onto]) in
        (0..1_usize << 15).step_by(437).zip([[&server, &own], [&own, &server]].into_iter().cycle())
    {
        let chosen: Vec<_> =
            (0..15).filter(|bit| choice >> bit & 1 == 1).map(|bit| Subsystem::ALL[bit + 1]).collect();
        let (mut client, save) =
            (onto.clone(), Save::from_bytes(&Save::of(from, &chosen).to_bytes()).unwrap());
        client.load(&save);
        assert_eq!(
            (client.tick(), client.origin(), &save.systems()[1..]),
            (from.tick(), from.origin(), &chosen[..])
        );
        assert!(
            client.checksums().differences(&from.checksums()).all(|system| !save.systems().contains(&system))
        );
        if !chosen.contains(&Subsystem::Solids) {
            let place = |env: &Environment| {
                env.solids().get(Id::from_key(3)).unwrap().pose.position.as_dvec3() + env.origin()
            };
            assert!(place(&client).distance(place(onto)) < 1.0e-3);
        }
        (0..3).for_each(|_| client.step());
    }
}
