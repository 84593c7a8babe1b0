//! Smoke that fills rooms.

use welter::glam::Vec3;
use welter::{Couplings, Fire, Flame, Flammable, Id, Pose, Shape, Smoke, Wind};

use crate::level::Level;
use crate::rooms::WALL;
use crate::saves::loaded;

const SOURCE: Id = Id::from_key(1);
const ROOM: [f32; 3] = [9.0, 3.0, 4.0];
const DOOR: (usize, [f32; 2], [f32; 2]) = (1, [-0.5, 0.5], [0.0, 2.0]);

impl Level {
    fn with_fire(mut self, fire: Fire, place: impl Into<Vec3>) -> Self {
        self.0.fires_mut().set_source(SOURCE, &fire, place.into()).unwrap();
        self
    }

    /// The mean height of the layers' undersides.
    fn underside(&self) -> f32 {
        let layers = self.0.smokes().layers();
        layers.clone().map(|(_, layer)| layer.bottom()).sum::<f32>() / layers.count() as f32
    }
}

/// A source that makes 200 m² of smoke in 20 s.
fn two_hundred() -> Smoke {
    let mut smoke = Smoke::chimney();
    (smoke.amount, smoke.burst, smoke.rate, smoke.seconds) = (5.0, 0, 2.0, 20.0);
    smoke
}

fn burning_crates(level: &mut Level) {
    for x in [-3.0, 0.0, 3.0] {
        let id = level.crate_at(Flammable::WOOD.with_fuel(300.0), [x, 0.0]);
        level.0.fires_mut().ignite(id).unwrap();
    }
}

#[test]
fn three_crates_black_out_a_sealed_room_and_nothing_outside_it_unless_that_is_switched_off() {
    for gathers in [true, false] {
        let (mut level, mut couplings) = (Level::at_rate(20.0).grounded(), Couplings::default());
        couplings.smoke_gathers = gathers;
        level.0.set_couplings(&couplings).unwrap();
        level.roofed(Pose::IDENTITY, ROOM, &[]);
        burning_crates(&mut level);
        level.run(300.0);
        let left = level.clearness([-4.0, 1.6, 1.5], [4.0, 1.6, 1.5]);
        assert!(if gathers { left < 0.1 } else { left > 0.5 }, "{left}");
        assert_eq!(
            [[-9.0, 1.6, 2.25], [-9.0, 3.25, 0.0]].map(|[x, y, z]| level.clearness([x, y, z], [-x, y, z])),
            [1.0; 2]
        );
    }
}

#[test]
fn the_layer_comes_down_as_yamana_and_tanaka_found_at_any_tick_rate() {
    for (size, height, seconds) in
        [([20.0, 4.5, 12.5], 2.2, 90.0), ([9.0, 3.0, 4.0], 1.0, 20.0), ([30.0, 8.0, 30.0], 3.0, 150.0)]
    {
        let [slow, fast] = [20.0, 240.0].map(|rate| {
            let fire = Fire::new(0.6, Flame::new(40.0, height, 2.0, 3.0));
            let mut level = Level::at_rate(rate).grounded().with_fire(fire, [1.0, 0.0, 0.5]);
            level.roofed(Pose::IDENTITY, size, &[]);
            level.run(seconds);
            (level.underside(), level.gathered(), level.0.fires().plumes().next().unwrap().power())
        });
        let filling = 2.0 * 0.12 * libm::cbrtf(slow.2) * seconds / (3.0 * size[0] * size[2]);
        let expected = libm::powf(filling + libm::powf(size[1], -2.0 / 3.0), -1.5);
        assert!((slow.0 / expected - 1.0).abs() < 0.25, "{slow:?} for {expected}");
        assert!(
            (slow.0 / fast.0 - 1.0).abs() < 0.05 && (slow.1 / fast.1 - 1.0).abs() < 0.05,
            "{slow:?} {fast:?}"
        );
    }
}

#[test]
fn smoke_is_neither_lost_nor_made_nor_crosses_a_wall_as_a_door_opens_in_a_room_of_any_heading() {
    for turn in [0.0, 0.3, 0.785, 2.0] {
        let frame = Pose::at(Vec3::new(0.13, 0.0, 0.31)).turned(Vec3::Y * turn);
        let (mut level, at) =
            (Level::default().grounded(), |point: [f32; 3]| frame.transform_point(point.into()));
        level.roofed(frame, [14.0, 3.0, 4.0], &[]);
        for (z, y) in [([-2.0, -0.5], 0.0), ([0.5, 2.0], 0.0), ([-0.5, 0.5], 2.0)] {
            level.slab(frame, [0.0, y, z[0]], [0.1, 3.0, z[1]]);
        }
        let door = level.slab(frame, [0.0, 0.0, -0.5], [0.05, 2.0, 0.5]);
        level.0.smokes_mut().set_source(SOURCE, &two_hundred(), at([-4.0, 0.0, 0.0])).unwrap();
        level.run(40.0);
        assert!((level.gathered() / 200.0 - 1.0).abs() < 0.01, "{turn}: {}", level.gathered());
        assert_eq!(level.clearness(at([0.15, 2.8, -1.9]), at([0.15, 2.8, 1.9])), 1.0, "{turn}");
        level.open(door);
        level.run(60.0);
        assert!((level.gathered() / 200.0 - 1.0).abs() < 0.01, "{turn}: {}", level.gathered());
        assert!(level.density(at([6.5, 2.8, 1.5])) > 0.2, "{turn}");
        for z in [-2.05 - WALL, 2.05 + WALL] {
            assert_eq!(level.clearness(at([-9.0, 2.8, z]), at([9.0, 2.8, z])), 1.0, "{turn}");
        }
    }
}

#[test]
fn it_spills_once_it_is_under_the_lintel_and_an_open_door_clears_the_room() {
    let mut level = Level::default().grounded().with_fire(Fire::campfire().with_fuel(60.0), [-3.0, 0.0, 0.0]);
    let door = level.roofed(Pose::IDENTITY, ROOM, &[DOOR])[0];
    level.open(door);
    let has_spilt = |level: &Level| level.0.smokes().puffs().iter().any(|puff| puff.position.x > 4.5);
    while level.0.smokes().layers().all(|(_, it)| it.corners()[1].x < 4.4 || it.bottom() > 2.1) {
        assert!(!has_spilt(&level) && level.0.clock().seconds() < 40.0);
        level.0.step();
    }
    level.run(15.0);
    assert!(
        has_spilt(&level) && level.density([0.0, 0.5, 1.5]) == 0.0 && level.density([0.0, 2.5, 1.5]) > 0.1
    );
    level.run(1500.0);
    assert!(level.0.smokes().is_clear(), "{}", level.gathered());
}

/// Two storeys, with a stairwell in the corner at +X and a shut window upstairs at -X.
fn house() -> (Level, Id) {
    let mut level = Level::default().grounded().with_fire(Fire::campfire(), [-3.0, 0.0, 0.0]);
    level.walls(Pose::IDENTITY, [9.0, 3.2, 4.0], &[]);
    level.slab(Pose::IDENTITY, [-4.5, 3.0, -2.0], [2.0, 3.2, 2.0]);
    level.slab(Pose::IDENTITY, [2.0, 3.0, -1.0], [4.5, 3.2, 2.0]);
    let window = level.roofed(Pose::at(Vec3::Y * 3.2), ROOM, &[(0, [-0.7, 0.7], [1.0, 2.4])])[0];
    (level, window)
}

#[test]
fn it_climbs_a_stairwell_and_vents_through_a_window() {
    let (mut shut, window) = house();
    shut.run(60.0);
    assert!(shut.density([-3.0, 5.8, 0.0]) > 0.1 && shut.density([0.0, 1.0, 1.5]) == 0.0);
    let mut open = shut.clone();
    open.open(window);
    [&mut shut, &mut open].into_iter().for_each(|level| level.run(150.0));
    assert!(open.gathered() < 0.5 * shut.gathered(), "{} {}", open.gathered(), shut.gathered());
    let [none, some] = [&shut, &open].map(|level| level.clearness([-5.3, 5.0, 0.0], [-5.3, 9.0, 0.0]));
    assert!(none == 1.0 && some < 0.7, "{none} {some}");
}

#[test]
fn a_smoky_house_runs_on_the_same_from_a_save_a_copy_or_a_shifted_origin() {
    let (level, window) = house();
    let mut level = level.blowing(Wind::new(Vec3::X * 3.0));
    level.run(30.0);
    let mut games =
        [level.clone(), Level(loaded(&welter::Save::new(&level.0).to_bytes())), level.clone(), level];
    games[2].0.shift_origin(Vec3::new(64.0, 0.0, -128.0)).unwrap();
    for game in &mut games {
        game.open(window);
        game.run(10.0);
    }
    assert_eq!([games[0].0.checksum(), games[1].0.checksum()], [games[3].0.checksum(); 2]);
    assert!((games[2].gathered() / games[3].gathered() - 1.0).abs() < 0.02);
}

#[test]
fn a_grenade_runs_farther_along_a_corridor_than_it_spreads_in_the_open() {
    let [open, corridor] = [false, true].map(|is_walled| {
        let mut level = Level::default().grounded();
        if is_walled {
            level.roofed(Pose::IDENTITY, [80.0, 2.5, 2.0], &[]);
        }
        level.0.smokes_mut().set_source(SOURCE, &Smoke::grenade(), Vec3::ZERO).unwrap();
        level.run(10.0);
        assert!(level.clearness([-9.0, 1.6, 0.0], [9.0, 1.6, 0.0]) < 0.01);
        (0..80).take_while(|&n| level.density([0.5 * n as f32, 1.6, 0.0]) > 0.3).count() as f32 * 0.5
    });
    assert!(corridor > 1.5 * open && open > 2.0, "{open} {corridor}");
}

#[test]
fn a_bullet_leaves_a_hole_that_closes_in_a_cloud_and_in_a_room() {
    for is_walled in [false, true] {
        let mut level = Level::default().grounded();
        if is_walled {
            level.roofed(Pose::IDENTITY, ROOM, &[]);
        }
        level.0.smokes_mut().set_source(SOURCE, &Smoke::grenade(), Vec3::ZERO).unwrap();
        level.run(8.0);
        let [from, to] = [Vec3::new(-4.4, 1.6, 0.2), Vec3::new(4.4, 1.5, -0.2)];
        level.0.smokes_mut().clear_along(from, to, 0.25, 1.0).unwrap();
        level.run(0.3);
        assert!(
            level.clearness(from, to) > 0.95
                && level.clearness(from + Vec3::Z * 0.4, to + Vec3::Z * 0.4) < 0.05
        );
        level.run(0.8);
        assert!(level.clearness(from, to) < 0.05);
        assert!(level.0.smokes_mut().clear_along(from, Vec3::NAN, 0.25, 1.0).is_err());
    }
}

#[test]
fn no_smoke_is_outside_the_wall_under_a_window_nor_behind_a_board_that_burns_against_a_wall() {
    for step in 0..10 {
        let (mut level, x) = (Level::at_rate(20.0).grounded(), 0.05 * step as f32);
        let window =
            level.roofed(Pose::at(Vec3::X * x), [6.0, 2.5, 4.0], &[(1, [-0.7, 0.7], [1.0, 2.35])])[0];
        level.open(window);
        let board =
            level.thing(Flammable::OIL.with_fuel(60.0), &Shape::cuboid(0.04, 2.0, 3.0), [x - 2.98, 1.0, 0.0]);
        level.0.fires_mut().ignite(board).unwrap();
        for _ in 0..30 {
            level.run(1.0);
            assert!(
                level
                    .0
                    .smokes()
                    .puffs()
                    .iter()
                    .all(|puff| puff.position.x > x - 3.0 || puff.position.y > 2.5),
                "{x}"
            );
        }
        let is_under_sill = |[low, high]: [Vec3; 2]| low.y < 0.7 && high.x > x + 3.0 + WALL;
        assert!(
            level.gathered() > 10.0
                && !level.0.smokes().layers().any(|(_, layer)| is_under_sill(layer.corners())),
            "{x}"
        );
    }
}

#[test]
fn a_moving_cabin_keeps_its_smoke_in_an_even_layer() {
    let (mut level, half) = (Level::default(), Vec3::new(3.1, 1.35, 2.1));
    let side =
        |way: Vec3| (Pose::at(way * half), Shape::Cuboid { size: 2.0 * half * (1.0 - way.abs()) + 0.2 });
    let cabin = level.solid(
        &Shape::compound(Vec3::AXES.into_iter().flat_map(|axis| [side(axis), side(-axis)])),
        Pose::IDENTITY,
    );
    level.change_solid(cabin, |solid| solid.body = Some(cabin));
    for tick in 0..2400 {
        let place = Vec3::new(5.0, 0.0, 1.0) * tick as f32 / 60.0;
        level.0.solids_mut().set_pose(cabin, Pose::at(place)).unwrap();
        level.0.smokes_mut().set_source(SOURCE, &two_hundred(), place + Vec3::new(-2.5, -1.2, 0.0)).unwrap();
        level.0.step();
        let points = (0..100)
            .map(|n| place + Vec3::new(0.56 * (n % 10) as f32 - 2.52, 1.0, 0.36 * (n / 10) as f32 - 1.62));
        assert!(tick < 900 || points.filter(|&point| level.density(point) > 0.5).count() == 100, "{tick}");
    }
    assert!((level.gathered() / 200.0 - 1.0).abs() < 0.01, "{}", level.gathered());
}

#[test]
fn none_is_lost_in_a_very_high_hall_or_behind_a_wardrobe() {
    for height in [3.0, 38.0] {
        let mut level = Level::at_rate(20.0).grounded();
        level.roofed(Pose::IDENTITY, [10.0, height, 10.0], &[]);
        level.slab(Pose::IDENTITY, [4.2, 0.0, -1.0], [4.8, 2.9, 1.0]);
        level.0.smokes_mut().set_source(SOURCE, &two_hundred(), Vec3::X * 4.9).unwrap();
        level.run(45.0);
        assert!((level.gathered() / 200.0 - 1.0).abs() < 0.01, "{height}: {}", level.gathered());
    }
}
