//! Who sees whom. Answers are given as [within range, line of sight clear, visible].

use welter::glam::Vec3;
use welter::{Actor, Environment, Pose, Settings, Shape, Sight, SightChange, Team, Teams, Unseen};

use crate::draw;
use crate::level::{ENEMIES, Level, PLAYERS, clutter};

const SEEN: [bool; 3] = [true, true, true];
const TOO_FAR: [bool; 3] = [false, true, false];
const BLOCKED: [bool; 3] = [true, false, false];

#[test]
fn exactly_at_range_is_visible_and_just_past_it_is_not() {
    let mut level = Level::default();
    let [player, at, past] = [level.player([0.0, 0.0]), level.enemy([14.0, 0.0]), level.enemy([0.0, 14.001])];
    assert_eq!((level.answers(player, at), level.look(player, at).distance), (SEEN, 14.0));
    assert_eq!(
        (level.answers(player, past), level.look(player, past).reason),
        (TOO_FAR, Some(Unseen::OutOfRange))
    );
}

#[test]
fn between_the_ranges_only_the_enemy_sees_and_behind_a_wall_neither_does() {
    let mut level = Level::default();
    let (player, enemy) = (level.player([0.0, 0.0]), level.enemy([16.0, 0.0]));
    assert_eq!((level.answers(enemy, player), level.answers(player, enemy)), (SEEN, TOO_FAR));
    let [_, nearer] = [level.wall(4.0), level.wall(8.0)];
    assert_eq!((level.answers(enemy, player), level.answers(player, enemy)), (BLOCKED, [false; 3]));
    assert_eq!(level.look(enemy, player).reason, Some(Unseen::Blocked(nearer)));
}

#[test]
fn a_gate_blocks_only_while_it_is_on_and_where_it_is() {
    let mut level = Level::default();
    let (player, enemy, gate) = (level.player([0.0, 0.0]), level.enemy([10.0, 0.0]), level.wall(5.0));
    for (enabled, lift, expected) in
        [(true, 0.0, BLOCKED), (false, 0.0, SEEN), (true, 0.0, BLOCKED), (true, 2.0, SEEN)]
    {
        level.change_solid(gate, |gate| (gate.enabled, gate.pose.position.y) = (enabled, 1.5 + lift));
        assert_eq!((level.answers(player, enemy), level.answers(enemy, player)), (expected, expected));
    }
}

#[test]
fn cover_blocks_only_if_with_its_padding_it_reaches_the_line_to_the_head() {
    for (height, padding, expected) in [
        // The line from an eye at 1.18 m to a head at 1.62 m is 1.356 m up where the cover starts.
        (0.8, 0.08, SEEN),
        (1.26, 0.08, SEEN),
        (1.28, 0.08, BLOCKED),
        (1.35, -5.0, SEEN),
        (1.37, -5.0, BLOCKED),
    ] {
        let mut level = Level::default();
        level.0.perception_mut().set_padding(padding).unwrap();
        let (player, enemy) = (level.player([0.0, 0.0]), level.enemy([10.0, 0.0]));
        level.block([4.0, -2.0], [5.0, 2.0], height);
        assert_eq!(level.answers(player, enemy), expected, "{height} m");
    }
}

#[test]
fn a_query_of_no_length_is_visible_and_a_negative_range_is_zero() {
    let mut level = Level::default();
    let blind = level.actor(PLAYERS, Sight::new(-5.0).with_cone(0.1), [1.0, 1.0]);
    let (on_top, beside) = (level.enemy([1.0, 1.0]), level.enemy([1.01, 1.0]));
    assert_eq!((level.answers(blind, on_top), level.answers(blind, beside)), (SEEN, TOO_FAR));
    level.wall(0.8);
    assert_eq!(level.answers(blind, on_top), SEEN);
}

#[test]
fn an_eye_inside_a_solid_is_blocked_and_one_inside_its_padding_is_not_blinded() {
    let quad = [(-9.0, 0.0), (9.0, 0.0), (9.0, 3.0), (-9.0, 3.0)].map(|(z, y)| Vec3::new(0.0, y, z));
    for as_mesh in [false, true] {
        let mut level = Level::default();
        let wall = if as_mesh {
            level.solid(&Shape::mesh(quad, [[0, 1, 2], [0, 2, 3]]), Pose::IDENTITY)
        } else {
            level.wall(0.0)
        };
        let [hugging, inside] = [level.player([-0.03, 0.0]), level.player([0.2, 0.0])];
        let [away, along, behind] =
            [level.enemy([-6.0, 1.0]), level.enemy([-0.05, 7.0]), level.enemy([6.0, 0.0])];
        for (enemy, expected) in [(away, SEEN), (along, SEEN), (behind, BLOCKED)] {
            assert_eq!((level.answers(hugging, enemy), level.answers(enemy, hugging)), (expected, expected));
        }
        assert_eq!(
            (level.answers(inside, away), level.look(inside, away).reason),
            (BLOCKED, Some(Unseen::Blocked(wall)))
        );
        assert_eq!(level.answers(inside, behind), if as_mesh { SEEN } else { BLOCKED });
    }
}

#[test]
fn an_actor_s_own_collider_never_blocks_but_another_s_does() {
    let mut level = Level::default();
    let actors = [0.0, 5.0, 10.0].map(|x| {
        let actor = if x == 0.0 { level.player([x, 0.0]) } else { level.enemy([x, 0.0]) };
        let body = level.solid(&Shape::capsule(0.4, 1.0), Pose::at(Vec3::new(x, 0.9, 0.0)));
        level.change_solid(body, |body| body.owner = Some(actor));
        actor
    });
    assert_eq!((level.answers(actors[0], actors[1]), level.answers(actors[1], actors[0])), (SEEN, SEEN));
    assert_eq!(level.answers(actors[0], actors[2]), BLOCKED);
}

#[test]
fn boxes_that_touch_block_both_ways_and_half_a_metre_between_them_is_open() {
    // The second box's corners, and the two ends of a line through where they meet.
    let corner = ([0.0, 0.0], [2.0, 2.0], [-3.0, 3.0], [3.0, -3.0], BLOCKED);
    let seam = ([-2.0, 0.0], [0.0, 2.0], [-5.0, 0.0], [5.0, 0.0], BLOCKED);
    let gap = ([-2.0, 0.5], [0.0, 2.0], [-5.0, 0.25], [5.0, 0.25], SEEN);
    for (low, high, from, to, expected) in [corner, seam, gap] {
        for padding in [0.08, 0.0] {
            let mut level = Level::default();
            level.0.perception_mut().set_padding(padding).unwrap();
            level.block([-2.0, -2.0], [0.0, 0.0], 3.0);
            level.block(low, high, 3.0);
            let (player, enemy) = (level.player(from), level.enemy(to));
            assert_eq!((level.answers(player, enemy), level.answers(enemy, player)), (expected, expected));
        }
    }
}

#[test]
fn a_cone_faces_minus_z_and_smoke_is_the_last_reason() {
    let mut level = Level::default();
    let guard = level.actor(ENEMIES, Sight::new(18.0).with_cone(45_f32.to_radians()), [0.0, 0.0]);
    let (ahead, aside) = (level.player([4.9, -5.0]), level.player([5.1, -5.0]));
    assert_eq!((level.answers(guard, ahead), level.answers(guard, aside)), (SEEN, [true, true, false]));
    assert_eq!(level.look(guard, aside).reason, Some(Unseen::OutsideCone));

    let (solids, filter) = (level.0.solids(), level.0.perception().filter());
    let through = |x: f32, air: f32| {
        Sight::new(9.0).look(Pose::IDENTITY, Vec3::X * x, solids, &filter, |_, _| air).unwrap()
    };
    assert_eq!(
        [through(5.0, 0.5), through(5.0, 0.05), through(50.0, 0.05)].map(|look| look.reason),
        [None, Some(Unseen::Smoke), Some(Unseen::OutOfRange)]
    );
    assert!(through(5.0, 0.05).line_of_sight_clear);
}

#[test]
fn a_target_is_gained_at_the_range_and_lost_at_the_larger_one_where_it_is_remembered() {
    let mut level = Level::default();
    let player = level.actor(PLAYERS, Sight::new(14.0).with_lose_range(17.0), [0.0, 0.0]);
    let enemy = level.actor(ENEMIES, Sight::new(0.0), [16.0, 0.0]);
    let (gained, lost) = (Some((SightChange::Gained, 14.0)), Some((SightChange::Lost, 17.0)));
    for (x, answers, event, known) in [
        (16.0, TOO_FAR, None, None),
        (14.0, SEEN, gained, Some(14.0)),
        (17.0, SEEN, None, Some(17.0)),
        (17.5, TOO_FAR, lost, Some(17.0)),
        (16.0, TOO_FAR, None, Some(17.0)),
    ] {
        level.walk(enemy, [x, 0.0]);
        let events = level.0.perception().events();
        assert!(
            events.len() <= 1 && events.iter().all(|event| (event.team, event.target) == (PLAYERS, enemy))
        );
        assert_eq!(events.first().map(|event| (event.change, event.position.x)), event);
        assert_eq!(level.0.perception().last_known_position(PLAYERS, enemy).unwrap().map(|at| at.x), known);
        assert_eq!(level.answers(player, enemy), answers);
    }
}

#[test]
fn teams_and_allies_share_sight_and_allies_of_allies_do_not() {
    let (mut level, [friends, strangers]) = (Level::default(), [Team(2), Team(31)]);
    let (player, enemy) = (level.player([0.0, 0.0]), level.enemy([100.0, 0.0]));
    let scout = level.actor(friends, Sight::new(5.0), [98.0, 0.0]);
    let seers = |level: &mut Level, target| {
        level.0.step();
        level.0.perception().seen_by(target).unwrap().iter().collect::<Vec<_>>()
    };
    assert_eq!(seers(&mut level, enemy), [ENEMIES, friends]);
    level.0.perception_mut().alliances_mut().set(PLAYERS, friends, true).unwrap();
    level.0.perception_mut().alliances_mut().set(PLAYERS, strangers, true).unwrap();
    assert_eq!(seers(&mut level, enemy), [PLAYERS, ENEMIES, friends]);
    assert_eq!(seers(&mut level, scout), [PLAYERS, ENEMIES, friends]);
    assert_eq!(level.0.perception().visible_enemies(PLAYERS).collect::<Vec<_>>(), [enemy]);
    assert_eq!(level.answers(player, enemy), TOO_FAR);
}

#[test]
fn a_reveal_lasts_its_seconds_at_any_tick_rate() {
    for rate in [20.0, 60.0, 64.0, 240.0] {
        let mut level = Level(Environment::new(Settings::default().with_tick_rate(rate)).unwrap());
        let enemy = level.enemy([500.0, 0.0]);
        level.0.step();
        level.0.perception_mut().reveal(enemy, PLAYERS, 1.5).unwrap();
        level.0.perception_mut().reveal(enemy, PLAYERS, 0.2).unwrap();
        let shown = (0..1000).filter(|_| {
            level.0.step();
            level.0.perception().seen_by(enemy).unwrap().contains(PLAYERS)
        });
        assert_eq!(shown.count() as f32, 1.5 * rate);
    }
}

#[test]
fn selection_lock_and_counts_take_only_what_is_visible() {
    let mut level = Level::default();
    level.wall(2.0);
    let [player, _friend] = [level.player([0.0, 0.0]), level.player([-1.0, 0.0])];
    let [hidden, near, far] = [level.enemy([3.0, 0.0]), level.enemy([-6.0, 0.0]), level.enemy([0.0, 9.0])];
    let loot = level.0.new_id();
    level.0.perception_mut().set(loot, &Actor::new(Pose::at(Vec3::Z))).unwrap();
    level.0.step();
    let sight = level.0.perception_mut();
    assert_eq!(
        (sight.visible_enemies(PLAYERS).collect::<Vec<_>>(), sight.nearest_target(player)),
        (vec![near, far], Ok(Some(near)))
    );
    assert_eq!(
        (sight.seen_by(loot), sight.lock(player, far), sight.lock(player, hidden)),
        (Ok(Teams::from(PLAYERS) | ENEMIES.into()), Ok(true), Ok(false))
    );
    level.0.step();
    assert_eq!(level.0.perception().locked(player), Ok(Some(far)));

    level.walk(far, [4.0, 9.0]);
    assert_eq!(
        (level.0.perception().locked(player), level.0.perception().visible_enemies(PLAYERS).count()),
        (Ok(None), 1)
    );
    let sight = level.0.perception_mut();
    assert_eq!(
        (sight.lock(player, near), sight.remove(near), sight.locked(player)),
        (Ok(true), Ok(()), Ok(None))
    );
}

#[test]
fn a_tick_finds_what_looking_at_every_pair_does_and_tries_only_neighbours() {
    let crowd = |count: usize, reach: f32| {
        let mut level = Level::default();
        (0..200).map(|n| clutter(n, 40.0)).for_each(|(shape, pose)| _ = level.solid(&shape, pose));
        let actor = |n| {
            let sight = Sight::new(12.0 + 10.0 * draw(n, 2));
            level.actor(
                Team(n as u8 % 3),
                if n % 2 == 0 { sight } else { sight.with_cone(1.0) },
                [0, 1].map(|axis| reach * draw(n, axis)),
            )
        };
        let actors: Vec<_> = (0..count).map(actor).collect();
        level.0.step();
        (level.0, actors)
    };
    let (env, actors) = crowd(200, 40.0);
    let pairs = (0..200).flat_map(|a| (0..200).map(move |b| (a, b))).filter(|(a, b)| a % 3 != b % 3);
    let expected: Vec<_> = pairs
        .map(|(a, b)| (actors[a], actors[b]))
        .filter(|&(a, b)| env.look(a, b).unwrap().visible)
        .collect();
    assert!(expected.len() > 200);
    assert_eq!(env.perception().sightings(), expected);

    let [few, many] = [(400, 100.0), (6400, 400.0)]
        .map(|(count, reach)| crowd(count, reach).0.perception().pairs_tried() / count);
    assert!(many < 2 * few, "{few} and {many} pairs for each viewer");
}

#[test]
fn nonsense_is_refused_by_name() {
    let mut level = Level::default();
    let (player, gone) = (level.player([0.0, 0.0]), welter::Id::from_key(1));
    let (before, plain) = (level.0.checksum(), Actor::new(Pose::IDENTITY));
    let sight = level.0.perception_mut();
    for (result, field) in [
        (sight.set(player, &plain.with_sight(Sight::new(f32::NAN))), "range"),
        (sight.set(player, &plain.with_sight(Sight::new(1.0).with_cone(45.0))), "cone"),
        (sight.set(player, &plain.with_sight(Sight::new(1.0).with_eye_height(f32::INFINITY))), "eye_height"),
        (sight.set(player, &plain.with_team(Team(128))), "team"),
        (sight.set(player, &Actor::new(Pose::at(Vec3::NAN))), "position"),
        (sight.set_padding(f32::NAN), "padding"),
        (sight.reveal(player, PLAYERS, -1.0), "seconds"),
        (sight.reveal(gone, PLAYERS, 1.0), "actor"),
        (sight.lock(player, gone).map(drop), "actor"),
        (sight.alliances_mut().set(PLAYERS, Team(199), true), "team"),
        (
            sight.set_grid(PLAYERS, Some(&welter::GridSettings::new(Vec3::ZERO, Vec3::splat(1.0e6), 0.5))),
            "cells",
        ),
    ] {
        assert_eq!(result.unwrap_err().field(), field);
    }
    assert_eq!(level.0.checksum(), before);
}
