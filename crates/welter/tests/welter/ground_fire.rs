//! Fire as a front in grass and oil.

use welter::glam::{Vec2, Vec3};
use welter::{Environment, Fire, FireChange, Flammable, GroundFuel, Id, Pose, Region, Settings, Shape, Wind};

use crate::fire::when;
use crate::level::Level;

const FIELD: Id = Id::from_key(1);

fn grass() -> GroundFuel {
    GroundFuel::grass(Region::rectangle(60.0, 60.0))
}

impl Level {
    fn sown(mut self, fuel: &GroundFuel) -> Self {
        self.0.fires_mut().set_patch(FIELD, fuel, Pose::IDENTITY).unwrap();
        self
    }

    fn lit_for(mut self, seconds: f32) -> Self {
        self.0.fires_mut().ignite_at(Vec3::ZERO, 0.0).unwrap();
        self.run(seconds);
        self
    }

    /// How far the scorch reaches along a direction.
    fn reach(&self, direction: Vec3) -> f32 {
        let patch = self.0.fires().patch(FIELD).unwrap();
        let cells = (0..).zip(patch.scorched()).filter(|(_, height)| height.is_some());
        let middle =
            |cell: u32| Vec2::new((cell % patch.cells().x) as f32, (cell / patch.cells().x) as f32) + 0.5;
        cells.map(|(cell, _)| patch.world_place(middle(cell)).dot(direction)).fold(0.0, f32::max)
    }
}

#[test]
fn in_still_air_it_burns_as_a_ring_at_its_speed_whatever_the_tick_rate() {
    let [slow, fast] = [30.0, 120.0].map(|rate| Level::at_rate(rate).sown(&grass()).lit_for(40.0));
    for direction in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::new(0.6, 0.0, -0.8)] {
        assert!((slow.reach(direction) - 0.2 * 40.0).abs() < 1.1, "{}", slow.reach(direction));
    }
    let area = |level: &Level| level.0.fires().patch(FIELD).unwrap().scorched_area();
    assert!((area(&slow) - area(&fast)).abs() < 1.0);
    assert!(slow.0.fires().plumes().all(|plume| plume.center().length() > 5.5));
    let flame = slow.0.fires().plumes().find(|plume| plume.intensity == 1.0).unwrap().center();
    assert!((slow.0.heat(flame).unwrap() - 45.0).abs() < 0.01 && slow.0.heat(Vec3::ZERO).unwrap() == 0.0);
}

#[test]
fn it_runs_faster_downwind_and_uphill() {
    let windy = Level::default().blowing(Wind::new(Vec3::X * 4.0)).sown(&grass()).lit_for(20.0);
    assert!(windy.reach(Vec3::X) > 3.0 * windy.reach(Vec3::NEG_X), "{}", windy.reach(Vec3::X));

    let mut hill = Level::default().sown(&grass());
    let heights = [-30.0, 30.0, -30.0, 30.0].map(|x: f32| 0.176 * x);
    hill.solid(&Shape::height_field(&heights, 2, Vec2::splat(60.0)).unwrap(), Pose::IDENTITY);
    let hill = hill.lit_for(40.0);
    // Twice the level speed up 10°, and half of it down.
    assert!((hill.reach(Vec3::X) - 16.0).abs() < 2.0 && (hill.reach(Vec3::NEG_X) - 4.0).abs() < 1.0);
    assert!(
        hill.0
            .fires()
            .plumes()
            .all(|plume| (plume.center().y - 0.12 - 0.176 * plume.center().x).abs() < 0.01)
    );
}

#[test]
fn a_path_a_wall_wet_grass_or_a_bucket_stops_it_even_in_a_gale() {
    let gale = || Level::default().blowing(Wind::new(Vec3::X * 12.0));
    assert!(gale().sown(&grass()).lit_for(30.0).reach(Vec3::X) > 20.0);

    let askew = [[-26.0, -30.0], [-25.25, -30.0], [34.75, 30.0], [34.0, 30.0]].map(Vec2::from);
    let with_path = gale().sown(&grass().with_bare([Region::polygon(askew)])).lit_for(60.0);
    assert!((2.0..2.9).contains(&with_path.reach(Vec3::new(1.0, 0.0, -1.0).normalize())));

    for (x, height) in [(4.0, 3.0), (4.3, 0.6)] {
        let mut walled = gale().sown(&grass());
        walled.block([x, -31.0], [x + 0.1, 31.0], height);
        assert!((3.5..x).contains(&walled.lit_for(60.0).reach(Vec3::X)));
    }
    assert_eq!(gale().sown(&grass().with_wetness(0.6)).lit_for(5.0).reach(Vec3::X), 0.0);

    let mut doused = gale().sown(&GroundFuel::grass(Region::rectangle(60.0, 4.0)));
    doused.0.fires_mut().douse_at(Vec3::X * 10.0, 4.0).unwrap();
    let mut doused = doused.lit_for(20.0);
    assert!((6.0..7.0).contains(&doused.reach(Vec3::X)));
    doused.0.fires_mut().douse_at(Vec3::ZERO, 30.0).unwrap();
    assert!(matches!(doused.events(5.0)[..], [(FIELD, FireChange::Extinguished, _)]));
}

#[test]
fn the_allowance_keeps_one_match_from_taking_the_map_even_through_the_crates_that_it_lights() {
    let mut level = Level::default().blowing(Wind::new(Vec3::X * 5.0)).sown(&grass().with_allowance(8.0));
    let crates = [3.0, 6.5, 20.0].map(|x| level.cube(Flammable::WOOD, [x, 0.0]));
    level.0.fires_mut().ignite(FIELD).unwrap();
    let events = level.events(120.0);
    assert_eq!(crates.map(|id| when(&events, id, FireChange::Ignited).is_some()), [true, true, false]);
    assert!(when(&events, FIELD, FireChange::Ignited) < when(&events, FIELD, FireChange::BurntOut));
    assert!((7.0..10.0).contains(&level.reach(Vec3::X)) && level.0.fires().plumes().count() == 0);
    let patch = level.0.fires().patch(FIELD).unwrap();
    assert!(patch.is_scorched(Vec3::X * 5.0) && !patch.is_scorched(Vec3::X * 15.0));

    level.0.fires_mut().ignite_at(Vec3::X * -20.0, 0.5).unwrap();
    level.run(10.0);
    assert!(level.reach(Vec3::NEG_X) > 21.0, "a new match has its own allowance");
}

#[test]
fn a_dropped_torch_lights_it_a_carried_one_does_not_and_it_lights_the_oil_beside_it() {
    let mut level = Level::default().sown(&GroundFuel::grass(Region::rectangle(4.0, 4.0)));
    let [torch, oil, upstairs] = [2, 3, 4].map(Id::from_key);
    level
        .0
        .fires_mut()
        .set_patch(oil, &GroundFuel::oil(Region::circle(3.0)), Pose::at(Vec3::X * 5.0))
        .unwrap();
    level.0.fires_mut().set_patch(upstairs, &grass(), Pose::at(Vec3::Y * 6.0)).unwrap();
    level.0.fires_mut().set_source(torch, &Fire::torch(), Vec3::Y * 1.2).unwrap();
    assert_eq!(level.events(5.0).len(), 1);
    level.0.fires_mut().set_source(torch, &Fire::torch(), Vec3::ZERO).unwrap();
    let events = level.events(40.0);
    assert!(
        when(&events, FIELD, FireChange::Ignited).unwrap() < 5.1
            && when(&events, upstairs, FireChange::Ignited).is_none()
    );
    let burnt =
        when(&events, oil, FireChange::BurntOut).unwrap() - when(&events, oil, FireChange::Ignited).unwrap();
    assert!((burnt - (6.0 / 1.5 + 12.0)).abs() < 1.0, "{burnt}");
    assert!((level.0.fires().patch(oil).unwrap().scorched_area() - 28.3).abs() < 1.0);
}

#[test]
fn a_firebreak_can_be_dug_while_it_burns_and_a_full_front_counts_what_it_leaves() {
    let level = Level::default().sown(&grass()).lit_for(10.0);
    let mut level = level.sown(&grass().with_bare([Region::rectangle(1.0, 60.0).moved(Vec2::X * 4.5)]));
    level.run(30.0);
    assert!(level.reach(Vec3::X) == 3.75 && level.reach(Vec3::NEG_X) > 7.0);

    let small = Level(Environment::new(Settings::default().with_max_burning_cells(40)).unwrap());
    let small = small.sown(&grass()).lit_for(20.0);
    assert!((1..=40).contains(&small.0.fires().plumes().count()) && small.0.fires().refused() > 0);
}

#[test]
fn a_front_that_crosses_several_cells_in_a_tick_keeps_its_speed() {
    let [slow, fast] = [20.0, 240.0].map(|rate| {
        let mut level = Level::at_rate(rate).sown(&GroundFuel::oil(Region::rectangle(80.0, 4.0)));
        level.0.winds_mut().set_wind(&Wind::new(Vec3::X * 10.0).with_gustiness(0.0)).unwrap();
        level.lit_for(2.0).reach(Vec3::X)
    });
    // 1.5 m/s, and 80% more for each m/s of wind.
    assert!((fast - 27.0).abs() < 2.0 && (slow - fast).abs() < 1.2, "{slow} against {fast}");
}

#[test]
fn grass_is_lit_on_the_ground_at_any_height_and_stops_at_a_ditch_that_oil_floats_over() {
    let strip = Region::rectangle(8.0, 2.0).moved(Vec2::X * 5.0);
    for (fuel, height, crosses) in [
        (GroundFuel::grass(strip.clone()), 0.0, false),
        (GroundFuel::grass(strip.clone()), 3.0, false),
        (GroundFuel::grass(strip.clone()), -3.0, false),
        (GroundFuel::oil(strip), 0.0, true),
    ] {
        let mut level = Level::at_rate(20.0).sown(&fuel);
        for (x, y) in [(2.0, -0.1), (5.0, -2.1), (8.0, -0.1)] {
            level.solid(&Shape::cuboid(4.0, 0.2, 4.0), Pose::at(Vec3::new(x, y + height, 0.0)));
        }
        level.0.fires_mut().ignite(FIELD).unwrap();
        level.run(1.0);
        let first = level.0.fires().plumes().next().unwrap().center();
        assert!(first.x < 3.0 && (first.y - height).abs() < 0.2, "{first}");
        level.run(60.0);
        assert_eq!((level.reach(Vec3::X) > 3.5, level.reach(Vec3::X) > 4.0), (true, crosses));
    }
}

#[test]
fn waiting_orders_are_game_state_and_keep_their_order() {
    use welter::FireOrder::{Douse, Ignite, IgniteAt};
    for (orders, burns) in
        [([Ignite(FIELD), Douse(FIELD)], false), ([Douse(FIELD), IgniteAt(Vec3::X * 25.0, 0.0)], true)]
    {
        let mut level = Level::at_rate(60.0);
        let before = level.0.checksum();
        orders.into_iter().for_each(|order| level.0.fires_mut().order(order).unwrap());
        assert_ne!(level.0.checksum(), before);
        let mut env = level.sown(&grass()).0.clone();
        env.shift_origin(Vec3::X * 20.0).unwrap();
        env.step();
        assert_eq!(env.fires().patch(FIELD).unwrap().is_scorched(Vec3::X * 5.1), burns);
        assert_eq!(env.fires().plumes().count() > 0, burns);
    }
}
