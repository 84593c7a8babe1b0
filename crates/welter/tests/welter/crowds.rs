//! Sight in places where too many pairs are in range to try them all.

use welter::glam::{Vec2, Vec3};
use welter::{Actor, Environment, Exploration, Id, Pose, Save, Sight, Team, Teams};

use crate::armies::{Armies, ground};
use crate::counting::ALLOCATIONS;
use crate::draw;
use crate::level::{ENEMIES, Level, PLAYERS};

/// The teams that would see a target if every viewer looked.
fn lookers(env: &Environment, units: &[(Id, Actor)], (target, actor): &(Id, Actor)) -> Teams {
    let near = units.iter().filter(|(_, it)| it.pose.position.distance(actor.pose.position) < 31.0);
    near.fold(Teams::from(actor.team.unwrap()), |teams, (viewer, it)| {
        let team = it.team.unwrap();
        if !teams.contains(team) && env.look(*viewer, *target).unwrap().visible {
            teams | team.into()
        } else {
            teams
        }
    })
}

#[test]
fn a_few_hundred_are_answered_in_every_tick_and_pair_by_pair_when_asked() {
    let mut armies = Armies::new(1, (400, 70.0, 4));
    for tick in [0, 100, 200] {
        let units = armies.units_at(tick);
        armies.step(&units);
        let (env, sight) = (&armies.env, armies.env.perception());
        assert!(units.iter().all(|unit| sight.seen_by(unit.0) == Ok(lookers(env, &units, unit))));
        let pairs = units
            .iter()
            .take(40)
            .flat_map(|a| units.iter().map(move |b| (a, b)))
            .filter(|(a, b)| a.1.team != b.1.team);
        let seen: Vec<_> = pairs
            .clone()
            .map(|(a, b)| (a.0, b.0))
            .filter(|&(a, b)| env.look(a, b).unwrap().visible)
            .collect();
        assert!(seen.len() > 1000 && sight.sightings().starts_with(&seen));
        assert_eq!(pairs.filter(|(a, b)| sight.sees(a.0, b.0)).count(), seen.len());
        assert!(sight.pairs_tried() < sight.sightings().len(), "{}", sight.pairs_tried());
    }
}

#[test]
fn no_answer_in_a_crowd_is_older_than_a_quarter_second_and_a_patrol_elsewhere_is_not_held_up() {
    for rate in [20.0, 60.0, 144.0] {
        let mut level = Level::at_rate(rate);
        let place = |n: usize| [0, 1].map(|axis| 40.0 * draw(n, axis));
        let crowd: Vec<_> =
            (0..800).map(|n| level.actor(Team(n as u8 % 2), Sight::new(30.0), place(n))).collect();
        let (_guard, thief) = (level.enemy([130.0, 0.0]), level.player([160.0, 0.0]));
        for tick in 0..20 {
            level.walk(thief, [if tick % 2 == 0 { 140.0 } else { 160.0 }, 0.0]);
            assert_eq!(level.0.perception().seen_by(thief).unwrap().contains(ENEMIES), tick % 2 == 0);
        }
        let seen = |level: &Level| {
            level.0.perception().visible_enemies(PLAYERS).filter(|id| crowd.contains(id)).count()
        };
        assert_eq!(seen(&level), 400);
        crowd.iter().step_by(2).for_each(|&id| level.change_actor(id, |actor| actor.pose.position.y = 50.0));
        level.0.step();
        assert!(seen(&level) > 200, "the crowd does not take turns");
        (1..(0.25 * rate) as u32).for_each(|_| level.0.step());
        assert_eq!(seen(&level), 0);
    }
}

#[test]
fn a_crowd_s_grid_says_what_its_viewers_see() {
    let mut armies = Armies::new(1, (1000, 120.0, 2));
    (0..30).for_each(|tick| armies.step(&armies.units_at(20 * tick)));
    // The smoke is taken away, so that nothing changes while all have their turns.
    for has_smoke in [true, false] {
        let (mut couplings, units) = (*armies.env.couplings(), armies.units_at(600));
        couplings.smoke_hides = has_smoke;
        armies.env.set_couplings(&couplings).unwrap();
        (0..15).for_each(|_| armies.step(&units));
        assert!(
            has_smoke
                || units
                    .iter()
                    .all(|unit| armies.env.perception().seen_by(unit.0)
                        == Ok(lookers(&armies.env, &units, unit)))
        );

        let (mut probed, mut counts) = (armies.env.clone(), [0; 2]);
        let (man, own) =
            (probed.new_id(), Vec::from_iter(units.iter().copied().filter(|it| it.1.team == Some(PLAYERS))));
        for place in (0..10_000).map(|n| 2.0 * Vec2::new((n % 100) as f32, (n / 100) as f32) - 349.0) {
            let feet = Vec3::new(place.x, ground(place), place.y);
            if probed.solids().touches(feet + Vec3::Y, &probed.perception().filter()).unwrap() {
                continue;
            }
            let unit = (man, Actor::new(Pose::at(feet)).with_team(ENEMIES));
            probed.perception_mut().set(man, &unit.1).unwrap();
            let is_seen = lookers(&probed, &own, &unit).contains(PLAYERS);
            counts = [
                counts[0] + usize::from(is_seen),
                counts[1] + usize::from(is_seen != armies.env.perception().is_visible(PLAYERS, feet)),
            ];
        }
        println!("{counts:?}");
        assert!(counts[0] > 4000 && counts[1] < counts[0] / 100, "{counts:?}");
    }
}

#[test]
fn a_crowd_is_saved_rewound_and_shifted_and_leaves_no_cell_lit() {
    let mut armies = Armies::new(1, (700, 90.0, 2));
    (0..20).for_each(|tick| armies.step(&armies.units_at(tick)));
    let (snapshot, mut loaded) = (armies.env.clone(), Environment::default());
    loaded.load(&Save::from_bytes(&Save::new(&snapshot).to_bytes()).unwrap());
    let ends = [snapshot.clone(), loaded, armies.env.clone()].map(|env| {
        armies.env.clone_from(&env);
        assert!(armies.env.perception().sightings() == snapshot.perception().sightings());
        (20..40).for_each(|tick| armies.step(&armies.units_at(tick)));
        armies.env.checksum()
    });
    assert_eq!(ends, [ends[0]; 3]);

    let before = armies.env.perception().sightings().len();
    armies.env.shift_origin(Vec3::new(-256.0, 8.0, -256.0)).unwrap();
    assert!(armies.env.perception().sightings().len().abs_diff(before) < before / 1000);
    armies.env.perception_mut().retain(|_| false);
    armies.env.step();
    assert!(armies.env.perception().grid(PLAYERS).unwrap().cells().all(|cell| cell != Exploration::Visible));
}

#[test]
fn the_nearest_target_is_that_of_a_search_of_all_even_after_moves_and_removals() {
    let mut level = Level::default();
    let place = |n: usize, what: u32| [0, 1].map(|axis| 300.0 * draw(n, what + axis));
    let units: Vec<_> =
        (0..900).map(|n| level.actor(Team((n % 30) as u8 / 10 * 50), Sight::new(6.0), place(n, 0))).collect();
    level.0.step();
    for round in 0..3 {
        let sight = level.0.perception();
        for &viewer in &units[2..] {
            let Actor { pose, team, .. } = *sight.get(viewer).unwrap();
            let away = |id| sight.get(id).unwrap().pose.position.distance_squared(pose.position);
            let expected = sight.visible_enemies(team.unwrap()).min_by(|&a, &b| away(a).total_cmp(&away(b)));
            assert!(expected.is_some() && sight.nearest_target(viewer) == Ok(expected));
        }
        let seen: Vec<_> = sight.visible_enemies(PLAYERS).collect();
        level.change_actor(seen[round], |actor| actor.pose.position *= -1.0);
        level.0.perception_mut().remove(units[round % 2]).ok();
    }
}

#[test]
fn a_crowd_that_keeps_its_ground_allocates_nothing() {
    let (mut armies, mut warm) = (Armies::new(1, (700, 90.0, 2)), 0);
    let paces: Vec<_> = (0..20).chain((0..20).rev()).map(|tick| armies.units_at(tick)).collect();
    for (tick, units) in paces.iter().cycle().take(400).enumerate() {
        if tick == 320 {
            warm = ALLOCATIONS.get();
        }
        armies.step(units);
        assert!(armies.env.perception().nearest_target(armies.units[0]).unwrap().is_some());
    }
    assert_eq!(ALLOCATIONS.get(), warm);
}
