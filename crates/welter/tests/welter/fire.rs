//! Fires and the things that they light.

use welter::glam::Vec3;
use welter::{Environment, Fire, FireChange, FireShape, Flammable, Id, Pose, Settings, Shape, Wind};

use crate::draw_vector;
use crate::level::Level;

impl Level {
    /// A one-metre cube that stands on the floor.
    pub fn cube(&mut self, flammable: Flammable, [x, z]: [f32; 2]) -> Id {
        let (id, shape) = (self.0.new_id(), FireShape::new(&Shape::cuboid(1.0, 1.0, 1.0)).unwrap());
        self.0.fires_mut().set_flammable(id, &flammable, &shape, Pose::at(Vec3::new(x, 0.5, z))).unwrap();
        id
    }

    pub fn burning_cube(&mut self, place: [f32; 2]) -> Id {
        let id = self.cube(Flammable::WOOD, place);
        assert!(self.0.fires_mut().ignite(id).unwrap());
        id
    }

    /// Runs on, and gives each event with the seconds at the end of its tick.
    pub fn events(&mut self, seconds: f32) -> Vec<(Id, FireChange, f32)> {
        let mut events = Vec::new();
        for _ in 0..(seconds * self.0.clock().rate()).round() as u32 {
            self.0.step();
            let now = self.0.clock().seconds() as f32;
            events.extend(self.0.fires().events().iter().map(|event| (event.id, event.change, now)));
        }
        events
    }
}

pub fn when(events: &[(Id, FireChange, f32)], id: Id, change: FireChange) -> Option<f32> {
    events.iter().find(|event| (event.0, event.1) == (id, change)).map(|event| event.2)
}

fn heat(level: &Level, point: [f32; 3]) -> f32 {
    level.0.heat(point.into()).unwrap()
}

#[test]
fn heat_falls_with_distance_leans_upward_and_downwind_and_ends() {
    let campfire = |wind: Wind| {
        let mut level = Level::default().blowing(wind.with_gustiness(0.0));
        level.0.fires_mut().set_source(Id::from_key(0), &Fire::campfire(), Vec3::ZERO).unwrap();
        level.run(0.1);
        level
    };
    let (calm, windy) = (campfire(Wind::CALM), campfire(Wind::new(Vec3::X * 5.0)));
    // Its bed reaches 0.35 m, and its heat 1.5 m more.
    let along = [0.2, 0.725, 1.1, 1.86].map(|x| heat(&calm, [x, 0.2, 0.0]));
    assert!(along.iter().zip([40.0, 22.5, 10.0, 0.0]).all(|(a, b)| (a - b).abs() < 0.01), "{along:?}");
    // Its tip is at 1.35 m, and has half the heat.
    assert!((heat(&calm, [0.0, 2.1, 0.0]) - 5.0).abs() < 0.01 && heat(&calm, [0.0, -1.55, 0.0]) == 0.0);
    assert!(heat(&windy, [1.6, 0.7, 0.0]) > 10.0 * heat(&windy, [-1.6, 0.7, 0.0]));
}

#[test]
fn solids_stop_heat_but_not_the_floor_it_stands_on_nor_the_body_that_feels_it() {
    let mut level = Level::default();
    level.solid(&Shape::cuboid(50.0, 1.0, 50.0), Pose::at(Vec3::NEG_Y * 0.5));
    level.solid(&Shape::capsule(0.3, 1.2), Pose::at(Vec3::new(0.0, 0.9, 1.2)));
    let (wall, _) = (level.wall(0.7), level.burning_cube([0.0, 0.0]));
    level.run(3.0);
    assert!(heat(&level, [-1.3, 0.0, 0.0]) > 15.0 && heat(&level, [0.0, 0.9, 1.2]) > 15.0);
    assert_eq!(heat(&level, [1.3, 0.5, 0.0]), 0.0);
    level.change_solid(wall, |wall| wall.stops = wall.stops.without(welter::Stops::HEAT));
    assert!(heat(&level, [1.3, 0.5, 0.0]) > 15.0);
}

#[test]
fn fire_jumps_along_crates_faster_downwind_than_up() {
    let mut level = Level::default().blowing(Wind::new(Vec3::X * 4.0));
    let row: Vec<_> = (-4..=4).map(|n| level.cube(Flammable::WOOD, [1.8 * n as f32, 0.0])).collect();
    level.0.fires_mut().ignite(row[4]).unwrap();
    let events = level.events(60.0);
    let [up, down] = [row[0], row[8]].map(|id| when(&events, id, FireChange::Ignited).unwrap());
    assert!(down < 0.65 * up, "{down} s downwind and {up} s upwind");
}

#[test]
fn a_wall_a_gap_or_wetness_stops_it() {
    let catches = |x: f32, flammable: Flammable, prepare: fn(&mut Level, Id)| {
        let mut level = Level::default();
        let (_, next) = (level.burning_cube([0.0, 0.0]), level.cube(flammable, [x, 0.0]));
        prepare(&mut level, next);
        when(&level.events(40.0), next, FireChange::Ignited).is_some()
    };
    let wood = Flammable::WOOD;
    assert!(catches(1.7, wood, |_, _| {}));
    assert!(!catches(1.7, wood, |level, _| _ = level.wall(0.6)));
    assert!(!catches(2.2, wood, |_, _| {}) && catches(2.2, Flammable::OIL, |_, _| {}));
    assert!(!catches(1.7, wood.with_wetness(1.0), |_, _| {}));
    assert!(!catches(1.7, wood, |level, next| level.0.fires_mut().douse(next).unwrap()));
}

#[test]
fn a_thing_catches_when_its_warming_curve_says_and_dries_by_itself() {
    let mut level = Level::default();
    level.0.fires_mut().set_source(Id::from_key(0), &Fire::campfire(), Vec3::ZERO).unwrap();
    let (near, wet) = (
        level.cube(Flammable::WOOD, [1.225, 0.0]),
        level.cube(Flammable::WOOD.with_wetness(0.8), [50.0, 0.0]),
    );
    // It feels 22.5 kW/m², and 22.5 (1 - exp(-t / 5)) = 12.
    let caught = when(&level.events(30.0), near, FireChange::Ignited).unwrap();
    assert!((caught - 3.81).abs() < 0.03, "{caught}");
    assert!((level.0.fires().burn(wet).unwrap().wetness - 0.7).abs() < 1e-4);
}

#[test]
fn fuel_runs_out_when_it_should_at_every_tick_rate_and_dousing_saves_the_rest() {
    for rate in [30.0, 60.0, 120.0] {
        let mut level = Level::at_rate(rate);
        let [whole, saved, cloth] = [Flammable::WOOD, Flammable::WOOD, Flammable::CLOTH.with_fuel(7.5)];
        let ids = [(whole, 0.0), (saved, 20.0), (cloth, 40.0)].map(|(what, x)| level.cube(what, [x, 0.0]));
        let torch = level.0.new_id();
        level.0.fires_mut().set_source(torch, &Fire::torch().with_fuel(4.0), Vec3::X * 60.0).unwrap();
        level.0.fires_mut().ignite_at(Vec3::X * 20.0, 25.0).unwrap();
        let mut events = level.events(12.0);
        assert_eq!(level.0.fires().burn(ids[0]).unwrap().intensity, Some(1.0));
        level.0.fires_mut().douse_at(Vec3::X * 21.0, 1.0).unwrap();
        events.extend(level.events(5.0));
        let burn = level.0.fires().burn(ids[1]).unwrap();
        assert!(
            burn.intensity.is_none() && (burn.burnt - 0.4).abs() < 1e-5 && burn.wetness > 0.9,
            "{burn:?}"
        );
        level.0.fires_mut().ignite(ids[1]).unwrap();
        events.extend(level.events(30.0));

        let out = [ids[0], ids[1], ids[2], torch].map(|id| when(&events, id, FireChange::BurntOut));
        assert_eq!(out, [30.0, 35.0, 7.5, 4.0].map(Some), "at {rate} Hz");
        assert!(
            when(&events, ids[1], FireChange::Extinguished).is_some() && events.len() == 10,
            "{events:?}"
        );
        assert!(
            !level.0.fires_mut().ignite(ids[0]).unwrap()
                && level.0.fires().burn(ids[0]).unwrap().burnt == 1.0
        );
    }
}

#[test]
fn the_outcome_does_not_depend_on_the_order_of_ids_or_of_calls() {
    let ignitions = |id_of: fn(usize) -> u64| {
        let (mut level, shape) = (
            Level::default().blowing(Wind::new(Vec3::X * 3.0)),
            FireShape::new(&Shape::cuboid(1.0, 0.6, 1.4)).unwrap(),
        );
        let mut order: Vec<_> = (0..150).collect();
        order.sort_by_key(|&n| id_of(n));
        for n in order {
            let pose = Pose::at(draw_vector(n, 0) * Vec3::new(10.0, 0.7, 10.0)).turned(draw_vector(n, 1));
            level
                .0
                .fires_mut()
                .set_flammable(Id::from_key(id_of(n)), &Flammable::WOOD, &shape, pose)
                .unwrap();
        }
        level.0.fires_mut().ignite_at(Vec3::X * -8.0, 3.0).unwrap();
        let events = level.events(60.0);
        (0..150).map(|n| when(&events, Id::from_key(id_of(n)), FireChange::Ignited)).collect::<Vec<_>>()
    };
    let forward = ignitions(|n| n as u64);
    assert!(forward.iter().flatten().count() > 80);
    assert_eq!(forward, ignitions(|n| 1000 - n as u64));
    assert_eq!(forward, ignitions(|n| n as u64 * 37 % 151));
}

#[test]
fn the_work_of_a_tick_does_not_grow_with_what_is_far_from_any_fire() {
    let pairs = |others: u32| {
        let mut level = Level::default();
        level.burning_cube([0.0, 0.0]);
        level.cube(Flammable::WOOD, [2.3, 0.0]);
        (0..others).for_each(|n| _ = level.cube(Flammable::WOOD, [6.0 + (n % 50) as f32, (n / 50) as f32]));
        level.run(3.0);
        level.0.fires().pairs_warmed()
    };
    assert_eq!([pairs(0), pairs(2000)], [1, 1]);
}

#[test]
fn a_burning_thing_carries_its_fire_and_a_removed_one_leaves_none() {
    let (mut level, shape) = (Level::default(), FireShape::new(&Shape::cuboid(1.0, 1.0, 1.0)).unwrap());
    let (carried, far) = (level.burning_cube([0.0, 0.0]), level.cube(Flammable::CLOTH, [40.0, 0.0]));
    level.run(5.0);
    level
        .0
        .fires_mut()
        .set_flammable(carried, &Flammable::WOOD, &shape, Pose::at(Vec3::new(38.8, 0.5, 0.0)))
        .unwrap();
    assert!(when(&level.events(2.0), far, FireChange::Ignited).is_some() && heat(&level, [0.0; 3]) == 0.0);
    level.0.fires_mut().retain(|_| false);
    assert!(level.events(1.0).is_empty() && heat(&level, [39.0, 0.5, 0.0]) == 0.0);
}

#[test]
fn flames_are_spread_over_the_surface_of_the_shape() {
    let log = |x: f32| (Pose::at(Vec3::X * x), Shape::cylinder(0.5, 2.0));
    let shape = FireShape::new(&Shape::compound([log(-3.0), log(3.0)])).unwrap();
    for spot in shape.spots() {
        let (out, up) = (spot.with_x(spot.x.abs() - 3.0).with_y(0.0).length(), spot.y.abs());
        assert!(out < 0.501 && up < 1.001 && (out > 0.49 || up > 0.999), "{spot}");
    }
    assert!(shape.spots()[0].x * shape.spots()[1].x < 0.0);
}

#[test]
fn bad_input_is_refused_by_name_and_changes_nothing() {
    use welter::{GroundFuel, Region, Smoke, WindVolume};
    let settings = Settings::default().with_max_flammables(1);
    let (mut level, id) = (Level(Environment::new(settings).unwrap()), Id::from_key(9));
    let (cube, shape) = (level.burning_cube([0.0; 2]), FireShape::new(&Shape::sphere(1.0)).unwrap());
    let (env, grass) = (&mut level.0, |side| GroundFuel::grass(Region::rectangle(side, side)));
    let (before, mut fast) = (env.checksum(), Smoke::chimney());
    fast.rate = f32::INFINITY;
    let refusals = [
        (
            env.fires_mut().set_flammable(cube, &Flammable::WOOD.with_fuel(f32::NAN), &shape, Pose::IDENTITY),
            "fuel",
        ),
        (env.fires_mut().set_flammable(cube, &Flammable::WOOD, &shape, Pose::at(Vec3::NAN)), "position"),
        (env.fires_mut().set_source(id, &Fire::torch(), Vec3::ZERO), "max_flammables"),
        (env.fires_mut().set_source(cube, &Fire::new(-1.0, Fire::torch().flame), Vec3::ZERO), "radius"),
        (env.fires_mut().set_patch(id, &grass(1.0e6), Pose::IDENTITY), "cells"),
        (env.fires_mut().set_patch(id, &grass(9.0).with_wetness(2.0), Pose::IDENTITY), "wetness"),
        (env.fires_mut().set_patch(cube, &grass(9.0), Pose::IDENTITY), "id"),
        (env.fires_mut().douse(id), "flammable"),
        (env.fires_mut().douse_at(Vec3::ZERO, f32::NAN), "radius"),
        (env.winds_mut().set_wind(&Wind::new(Vec3::INFINITY)), "velocity"),
        (env.winds_mut().set_volume(id, &WindVolume::shelter(0.0)), "radius"),
        (env.smokes_mut().set_source(id, &fast, Vec3::ZERO), "rate"),
        (env.blast(Vec3::NAN, 1.0), "position"),
        (env.heat(Vec3::NAN).map(drop), "point"),
        (env.transmittance(Vec3::ZERO, Vec3::NAN).map(drop), "to"),
        (FireShape::new(&Shape::sphere(0.0)).map(drop), "radius"),
    ];
    refusals.into_iter().for_each(|(result, field)| assert_eq!(result.unwrap_err().field(), field));
    assert_eq!((env.checksum(), env.fires().refused()), (before, 1));
}
