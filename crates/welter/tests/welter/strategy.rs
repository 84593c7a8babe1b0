//! Cloaks, radar, scans, remembered buildings and many teams.

use welter::glam::Vec3;
use welter::{
    Alliances, Environment, Exploration, GridSettings, Id, Pose, Save, Sight, Team, Unseen, ZoneVolume,
    from_ron,
};

use crate::level::{ENEMIES, Level, PLAYERS};

fn is_seen(level: &mut Level, id: Id) -> bool {
    level.0.step();
    level.0.perception().seen_by(id).unwrap().contains(PLAYERS)
}

fn reloaded(level: &Level) -> Level {
    let mut env = Environment::default();
    env.load(&Save::from_bytes(&Save::new(&level.0).to_bytes()).unwrap());
    assert_eq!(env.checksum(), level.0.checksum());
    Level(env)
}

#[test]
fn a_cloak_hides_until_a_detector_of_the_side_is_near_and_someone_looks() {
    let mut level = Level::default();
    let (player, ghost) = (level.player([0.0, 0.0]), level.enemy([10.0, 0.0]));
    level.change_actor(ghost, |actor| actor.is_cloaked = true);
    assert_eq!(level.look(player, ghost).reason, Some(Unseen::Cloaked));
    let probe = level.actor(Team(2), Sight::new(0.0), [10.0, 7.0]);
    level.change_actor(probe, |actor| actor.detector_range = 8.0);
    assert!(!is_seen(&mut level, ghost));
    level.0.perception_mut().alliances_mut().set(PLAYERS, Team(2), true).unwrap();
    assert!(level.look(player, ghost).visible && reloaded(&level).0.look(player, ghost).unwrap().visible);
    level.walk(probe, [10.0, 9.0]);
    assert!(!is_seen(&mut level, ghost));
    level.change_actor(player, |actor| actor.detector_range = 12.0);
    assert!(is_seen(&mut level, ghost));
    level.wall(5.0);
    assert!(!is_seen(&mut level, ghost));
}

#[test]
fn radar_gives_the_places_of_unseen_enemies_and_no_more() {
    let mut level = Level::default();
    let (tower, _friend) = (level.player([0.0, 0.0]), level.player([-60.0, 0.0]));
    level.change_actor(tower, |actor| actor.radar_range = 100.0);
    level.wall(20.0);
    let [_seen, hidden, _far, cloaked] = [10.0, 50.0, 101.0, 70.0].map(|x| level.enemy([x, 0.0]));
    level.change_actor(cloaked, |actor| actor.is_cloaked = true);
    assert!(!is_seen(&mut level, hidden));
    let loaded = reloaded(&level);
    let sight = loaded.0.perception();
    assert_eq!(sight.blips(PLAYERS).collect::<Vec<_>>(), [Vec3::X * 50.0]);
    assert_eq!((sight.blips(ENEMIES).count(), sight.last_known_position(PLAYERS, hidden)), (0, Ok(None)));
}

#[test]
fn a_scan_shows_an_area_with_no_actor_for_its_seconds_even_outside_the_zone() {
    let mut level = Level::default();
    let grid = GridSettings::new(Vec3::new(-100.0, 0.0, -100.0), Vec3::new(200.0, 9.0, 200.0), 1.0);
    level.0.perception_mut().set_grid(PLAYERS, Some(&grid)).unwrap();
    let [inside, parked, outside] = [[52.0, 0.0], [68.0, 0.0], [49.0, 0.0]].map(|place| level.enemy(place));
    level.change_actor(inside, |actor| actor.is_cloaked = true);
    level.0.zone_mut().set_anchor(Id::from_key(0), &ZoneVolume::sphere(30.0), Vec3::X * 25.0).unwrap();
    level.run(0.1);
    assert!(level.0.zone().is_parked(parked) && !level.0.zone().is_parked(inside));
    level.0.perception_mut().scan(PLAYERS, Vec3::X * 60.0, 10.0, 1.5).unwrap();
    for tick in 0..95 {
        level = if tick % 30 == 0 { reloaded(&level) } else { level };
        level.0.step();
        let sight = level.0.perception();
        assert_eq!(
            [inside, parked, outside].map(|id| sight.seen_by(id).unwrap().contains(PLAYERS)),
            [tick < 90, tick < 90, false]
        );
        let lit = sight.grid(PLAYERS).unwrap().cells().filter(|&cell| cell == Exploration::Visible).count();
        assert_eq!(lit, if tick < 90 { 316 } else { 0 });
    }
    assert_eq!(level.0.perception().grid(PLAYERS).unwrap().at(Vec3::X * 60.0), Exploration::Explored);
    assert_eq!(
        level.0.perception_mut().scan(PLAYERS, Vec3::ZERO, f32::NAN, 1.0).unwrap_err().field(),
        "radius"
    );
}

#[test]
fn a_building_is_remembered_as_it_was_until_its_place_is_seen_empty() {
    for is_destroyed in [true, false] {
        let mut level = Level::default();
        let (scout, barracks) = (level.player([0.0, 0.0]), level.enemy([15.0, 0.0]));
        let walls = level.block([12.0, -2.0], [18.0, 2.0], 4.0);
        level.change_solid(walls, |walls| walls.owner = Some(barracks));
        level.change_actor(barracks, |actor| actor.is_remembered = true);
        assert!(is_seen(&mut level, barracks) && level.0.perception().memories(PLAYERS).count() == 0);
        level.walk(scout, [-30.0, 0.0]);
        let memory = *level.0.perception().memory(PLAYERS, barracks).unwrap();
        assert_eq!(
            (memory.pose, memory.size, memory.owner),
            (Pose::at(Vec3::X * 15.0), Vec3::new(6.0, 4.0, 4.0), Some(ENEMIES))
        );

        level.0.solids_mut().remove(walls).unwrap();
        if is_destroyed {
            level.0.perception_mut().remove(barracks).unwrap();
        } else {
            level.walk(barracks, [90.0, 0.0]);
        }
        level.run(2.0);
        level = reloaded(&level);
        assert!(level.0.perception().memories(PLAYERS).eq([&memory]));
        level.walk(scout, [-1.0, 0.0]);
        level.run(0.25);
        assert_eq!(level.0.perception().memories(PLAYERS).count(), 0);
    }
}

#[test]
fn a_hundred_players_are_each_their_own_side() {
    let mut level = Level::default();
    let players: Vec<_> =
        (0..128).map(|n| level.actor(Team(n), Sight::new(11.0), [10.0 * f32::from(n), 0.0])).collect();
    level.0.perception_mut().alliances_mut().set(Team(40), Team(127), true).unwrap();
    level.0.step();
    let teams = |level: &Level, n: usize| {
        level.0.perception().seen_by(players[n]).unwrap().iter().map(|it| it.0).collect::<Vec<_>>()
    };
    assert_eq!((teams(&level, 99), teams(&level, 126)), (vec![98, 99, 100], vec![40, 125, 126, 127]));
    // One runs past all the others, and each remembers where it lost sight of them.
    (1..140).for_each(|n| level.walk(players[0], [10.0 * n as f32, 1.0]));
    let loaded = reloaded(&level);
    let sight = loaded.0.perception();
    assert_eq!(sight.alliances(), level.0.perception().alliances());
    for n in [1, 33, 64, 100] {
        assert_eq!(
            sight.last_known_position(Team(n), players[0]),
            Ok(Some(Vec3::new(10.0 * f32::from(n + 1), 0.0, 1.0)))
        );
    }
}

#[test]
fn alliances_are_read_from_text_with_any_number_of_rows() {
    let mut alliances = Alliances::default();
    alliances.set(Team(0), Team(1), true).unwrap();
    assert_eq!(from_ron::<Alliances>(&format!("(((2), (1), {}))", "(0), ".repeat(30))).unwrap(), alliances);
    alliances.set(Team(100), Team(127), true).unwrap();
    assert_eq!(from_ron::<Alliances>(&ron::to_string(&alliances).unwrap()).unwrap(), alliances);
}

/// A player with a grid, and a remembered enemy building of 4 m at X = 7.
fn hamlet() -> (Level, [Id; 3]) {
    let mut level = Level::default();
    let (player, hut, walls) =
        (level.player([0.5, 0.5]), level.enemy([7.0, 0.0]), level.block([5.0, -2.0], [9.0, 2.0], 3.0));
    level.change_actor(hut, |actor| actor.is_remembered = true);
    level.change_solid(walls, |solid| solid.owner = Some(hut));
    let grid = GridSettings::new(Vec3::new(-20.0, 0.0, -20.0), Vec3::new(40.0, 8.0, 40.0), 1.0);
    [PLAYERS, ENEMIES]
        .into_iter()
        .for_each(|team| level.0.perception_mut().set_grid(team, Some(&grid)).unwrap());
    level.run(0.3);
    (level, [player, hut, walls])
}

#[test]
fn a_building_hides_the_cells_behind_it_from_all_but_itself_until_it_moves() {
    let (mut level, [.., walls]) = hamlet();
    let seen = |level: &Level| {
        [(PLAYERS, 7.5), (PLAYERS, 11.5), (ENEMIES, 11.5)]
            .map(|(team, x)| level.0.perception().is_visible(team, Vec3::new(x, 0.0, 0.5)))
    };
    assert_eq!(seen(&level), [true, false, true]);
    level.0.solids_mut().set_pose(walls, Pose::at(Vec3::new(7.1, 1.5, 0.0))).unwrap();
    let mut level = reloaded(&level);
    level.run(0.3);
    assert_eq!(seen(&level), [true; 3]);
}

#[test]
fn a_memory_answers_for_a_building_that_is_gone_and_ends_when_one_cloaks_in_view() {
    let (mut level, [player, hut, _]) = hamlet();
    let mut cloaked = level.clone();
    level.walk(player, [-19.0, 0.0]);
    level.0.perception_mut().remove(hut).unwrap();
    level.run(1.0);
    assert_eq!(level.0.perception().last_known_position(PLAYERS, hut), Ok(Some(Vec3::X * 7.0)));
    cloaked.change_actor(hut, |actor| actor.is_cloaked = true);
    cloaked.run(1.0);
    assert_eq!(cloaked.0.perception().memories(PLAYERS).count(), 0);
}
