//! Fire among walls, and under a roof.

use welter::glam::Vec3;
use welter::{Couplings, Fire, Flammable, GroundFuel, Id, Pose, Region, Shape};

use crate::level::Level;

impl Level {
    pub fn without(mut self, switch: fn(&mut Couplings) -> &mut bool, is_off: bool) -> Self {
        let mut couplings = Couplings::default();
        *switch(&mut couplings) = !is_off;
        self.0.set_couplings(&couplings).unwrap();
        self
    }
}

#[test]
fn a_wall_shields_from_lighting_and_dousing() {
    for is_off in [false, true] {
        let mut level = Level::default().grounded().without(|it| &mut it.walls_shield, is_off);
        level.wall(0.0);
        let [near, far] = [-2.5, 1.5].map(|x| level.crate_at(Flammable::WOOD, [x, 0.0]));
        let center = Vec3::new(-0.5, 0.0, 0.0);
        level.0.fires_mut().ignite_at(center, 3.0).unwrap();
        assert_eq!([near, far].map(|id| level.has_caught(id)), [true, is_off]);
        level.0.fires_mut().ignite(far).unwrap();
        level.0.fires_mut().douse_at(center, 3.0).unwrap();
        assert_eq!([near, far].map(|id| level.has_caught(id)), [false, !is_off]);
    }
}

#[test]
fn grass_burns_round_a_stone_floor_and_not_over_it() {
    let slabs =
        [(200.0, -1.0, 0.0), (3.0, 0.0, 0.1), (3.0, 2.6, 2.8)].map(|(half, low, high): (f32, f32, f32)| {
            (Pose::at(Vec3::Y * low.midpoint(high)), Shape::cuboid(2.0 * half, high - low, 2.0 * half))
        });
    for (is_off, is_one_solid) in [(false, false), (false, true), (true, false)] {
        let mut level = Level::at_rate(20.0).without(|it| &mut it.floors_cover_fuel, is_off);
        for parts in slabs.chunks(if is_one_solid { 3 } else { 1 }) {
            level.solid(&Shape::compound(parts.to_vec()), Pose::IDENTITY);
        }
        let field = Id::from_key(1);
        level
            .0
            .fires_mut()
            .set_patch(field, &GroundFuel::grass(Region::rectangle(16.0, 16.0)), Pose::IDENTITY)
            .unwrap();
        level.0.fires_mut().ignite_at(Vec3::X * -6.0, 0.5).unwrap();
        level.run(120.0);
        let patch = level.0.fires().patch(field).unwrap();
        assert_eq!([-2.3, 0.0, 5.0].map(|x| patch.is_scorched(Vec3::X * x)), [is_off, is_off, true]);
    }
}

#[test]
fn a_room_fire_lights_all_in_its_room_and_a_stone_door_holds_it() {
    let caught = |rate: f32, is_off: bool| {
        let mut level = Level::at_rate(rate).grounded().without(|it| &mut it.heat_gathers, is_off);
        level.roofed(Pose::IDENTITY, [6.0, 2.6, 4.0], &[(1, [-0.5, 0.5], [0.0, 2.0])]);
        level.roofed(Pose::at(Vec3::X * 6.4), [6.0, 2.6, 4.0], &[]);
        let [first, far, next_door] = [[-2.3, -1.3], [2.3, 1.3], [4.0, 0.0]]
            .map(|at| level.crate_at(Flammable::WOOD.with_fuel(200.0), at));
        level.0.fires_mut().ignite(first).unwrap();
        let events = level.events(200.0);
        assert!(!level.has_caught(next_door) && level.0.heat(Vec3::new(3.6, 2.0, 0.0)).unwrap() == 0.0);
        crate::fire::when(&events, far, welter::FireChange::Ignited)
    };
    let [slow, fast] = [20.0, 240.0].map(|rate| caught(rate, false).expect("the room flashes over"));
    assert!(slow > 10.0 && (slow / fast - 1.0).abs() < 0.05, "{slow} {fast}");
    assert_eq!(caught(20.0, true), None);
}

#[test]
fn a_hearth_a_torch_and_a_candle_burn_for_an_hour_and_neither_fill_a_room_nor_light_it() {
    let mut level = Level::at_rate(20.0).grounded();
    level.walls(Pose::IDENTITY, [6.0, 2.6, 4.0], &[]);
    // The ceiling has a gap for a flue of 0.5 m, which a hood leads into.
    for (low, high) in
        [([-2.5, -2.2], [3.2, 2.2]), ([-3.2, -2.2], [-2.5, -0.25]), ([-3.2, 0.25], [-2.5, 2.2])]
    {
        level.slab(Pose::IDENTITY, [low[0], 2.6, low[1]], [high[0], 2.8, high[1]]);
    }
    level.walls(Pose::at(Vec3::new(-2.75, 1.3, 0.0)), [0.5, 3.0, 0.5], &[]);
    let things = [
        level.thing(Flammable::WOOD, &Shape::cuboid(1.6, 0.75, 0.9), [0.5, 0.375, 0.0]),
        level.thing(Flammable::CLOTH, &Shape::cuboid(2.0, 0.5, 0.9), [1.9, 0.25, 1.5]),
        level.thing(Flammable::CLOTH, &Shape::cuboid(0.02, 2.0, 1.4), [2.95, 1.4, -0.5]),
        level.thing(Flammable::WOOD, &Shape::cuboid(0.2, 0.2, 4.0), [0.6, 2.5, 0.0]),
    ];
    let fires = [
        (Fire::campfire(), [-2.6, 0.0, 0.0]),
        (Fire::torch(), [-1.0, 1.7, -1.8]),
        (Fire::candle(), [0.5, 0.9, 0.0]),
    ];
    for (key, (fire, place)) in (1..).zip(fires) {
        level.0.fires_mut().set_source(Id::from_key(key), &fire, place.into()).unwrap();
    }
    level.run(3600.0);
    assert_eq!((things.map(|id| level.has_caught(id)), level.0.fires().plumes().count()), ([false; 4], 3));
    assert!(level.clearness([-2.0, 2.3, 1.0], [2.8, 2.3, 1.0]) > 0.9);
    assert!(level.clearness([-2.75, 4.5, 0.0], [-2.75, 9.0, 0.0]) < 0.9);
}

#[test]
fn a_torch_hangs_on_a_wooden_wall_and_lights_it_only_by_touch() {
    for (gap, catches) in [(0.15, false), (0.05, true)] {
        let mut level = Level::at_rate(20.0);
        let wall = level.thing(Flammable::WOOD, &Shape::cuboid(0.2, 3.0, 6.0), Vec3::X * -0.1);
        level.0.fires_mut().set_source(Id::from_key(1), &Fire::torch(), Vec3::X * gap).unwrap();
        level.run(120.0);
        assert_eq!(level.has_caught(wall), catches);
    }
}

#[test]
fn a_fire_arrow_that_has_sunk_into_a_wall_lights_only_its_own_side() {
    let mut level = Level::default().grounded();
    level.wall(0.0);
    let crates = [-1.5, 1.5].map(|x| level.crate_at(Flammable::WOOD, [x, 0.0]));
    level.0.fires_mut().ignite_at(Vec3::new(0.03, 1.0, 0.0), 3.0).unwrap();
    assert_eq!(crates.map(|id| level.has_caught(id)), [true, false]);
}
