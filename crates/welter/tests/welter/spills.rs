//! Petrol that is poured in play.

use welter::glam::{Vec2, Vec3, Vec3Swizzles};
use welter::{
    Environment, Fire, FireChange, Fires, Flammable, GroundFuel, Id, Pose, Puddle, Region, RiverPoint,
    SeaState, Settings, Shape, Water, ZoneVolume,
};

use crate::elements::{WATER, extent, on_and_off};
use crate::fire::when;
use crate::level::Level;

impl Level {
    pub fn pour(&mut self, point: impl Into<Vec3>, litres: f32) {
        self.0.fires_mut().pour(point.into(), litres).unwrap();
    }

    /// Walks along X at 2 m/s with a can that pours a litre a second.
    pub fn lay_trail(&mut self, from: f32, to: f32) {
        let rate = self.0.clock().rate();
        for tick in 0..=(0.5 * (to - from) * rate) as u32 {
            self.pour([from + 2.0 * tick as f32 / rate, 0.8, 0.0], 1.0 / rate);
            self.0.step();
        }
    }

    fn puddles(&self) -> &[Puddle] {
        self.0.fires().puddles()
    }

    fn spill(&self) -> [Vec3; 2] {
        extent(self.puddles().iter().map(|puddle| puddle.position))
    }

    fn litres(&self) -> f32 {
        self.puddles().iter().map(|puddle| puddle.litres).sum()
    }
}

#[test]
fn a_trail_burns_like_a_fuse_to_the_barrel_at_its_end_alike_at_every_tick_rate() {
    let times = [20.0, 60.0, 144.0].map(|hertz| {
        let mut level = Level::at_rate(hertz).grounded();
        let barrel = level.crate_at(Flammable::OIL, [20.6, 0.0]);
        level.lay_trail(0.0, 20.0);
        level.run(1.0);
        assert!((level.litres() - 10.0).abs() < 0.1 && level.flames().is_empty(), "{}", level.litres());
        level.fire(Fire::torch(), Vec3::ZERO);
        let halfway = level.seconds_until(30.0, |level| level.heat([10.0, 0.3, 0.0]) > 10.0);
        let rest = level.seconds_until(30.0, |level| level.has_caught(barrel));
        assert!(
            (2.0..14.0).contains(&halfway) && (0.5..1.3).contains(&(rest / halfway)),
            "{hertz}: {halfway} {rest}"
        );
        level.run(30.0);
        assert!(level.puddles().iter().all(|puddle| puddle.is_burnt) && level.0.fires().thing_count() == 2);
        assert_eq!([0.0, 2.0].map(|z| level.0.is_scorched(Vec3::new(10.0, 0.0, z))), [true, false]);
        halfway + rest
    });
    assert!(times.iter().all(|time| (time / times[1] - 1.0).abs() < 0.25), "{times:?}");
}

#[test]
fn a_gap_a_mop_or_a_bucket_breaks_the_fuse() {
    let breaks: [fn(&mut Level); 3] = [
        |_| {},
        |level| level.0.fires_mut().mop_at(Vec3::X * 6.0, 1.0).unwrap(),
        |level| level.0.fires_mut().douse_at(Vec3::X * 6.0, 1.0).unwrap(),
    ];
    let reached = breaks.map(|act| {
        let mut level = Level::default().grounded();
        level.lay_trail(0.0, 10.0);
        level.lay_trail(12.0, 14.0);
        act(&mut level);
        level.0.fires_mut().ignite_at(Vec3::ZERO, 0.3).unwrap();
        level.run(25.0);
        [3.0, 9.0, 13.0].map(|x| level.0.is_scorched(Vec3::X * x))
    });
    assert_eq!(reached, [[true, true, false], [true, false, false], [true, false, false]]);
}

#[test]
fn on_a_floor_a_litre_covers_about_half_a_square_metre_and_none_is_lost() {
    for litres in [2.0, 20.0] {
        let mut level = Level::default().grounded();
        level.pour([0.0, 1.0, 0.0], litres);
        level.run(20.0);
        let [low, high] = level.spill();
        let is_wet =
            |point: &Vec3| level.puddles().iter().any(|it| it.position.distance(*point) < Puddle::RADIUS);
        let grid = (0..10_000).map(|n| 0.1 * Vec3::new((n % 100 - 50) as f32, 0.0, (n / 100 - 50) as f32));
        let (area, size) = (0.01 * grid.filter(is_wet).count() as f32, high - low);
        println!("{litres} litres: {area} m², {low} {high}");
        assert!((0.35..0.85).contains(&(area / litres)) && low.midpoint(high).length() < 0.5);
        assert!((level.litres() - litres).abs() < 0.01 && size.y < 0.01 && size.x * size.z < 2.0 * area);
    }
}

#[test]
fn it_runs_downhill_fills_a_hollow_and_stays_behind_a_wall() {
    let mut level = Level::default();
    level.terrain(40.0, 41, |place| 5.0 + 0.15 * (place.x - 6.0).abs() + 0.02 * place.y.abs());
    level.pour([0.0, 7.0, 0.0], 10.0);
    level.run(20.0);
    let [low, high] = level.spill();
    let fullest = level.puddles().iter().max_by(|a, b| a.litres.total_cmp(&b.litres)).unwrap().position;
    assert!(
        low.x > -0.5 && (5.5..7.0).contains(&high.x) && low.y > 4.99 && (fullest.x - 6.0).abs() < 0.5,
        "{low} {high} {fullest}"
    );

    let mut level = Level::default().grounded();
    level.block([0.5, -30.0], [0.55, 30.0], 2.0);
    level.pour([0.0, 1.0, 0.0], 20.0);
    level.run(20.0);
    assert!(level.spill()[1].x < 0.5 && level.spill()[0].x < -1.0, "{:?}", level.spill());
}

#[test]
fn it_drips_off_a_table_and_is_lifted_out_of_the_ground() {
    let mut level = Level::default();
    level.terrain(40.0, 9, |_| 5.0);
    level.slab(Pose::IDENTITY, [-0.5, 5.7, -0.5], [0.5, 5.8, 0.5]);
    level.pour([0.0, 6.0, 0.0], 5.0);
    level.pour([9.0, 4.99, 0.0], 0.1);
    level.run(10.0);
    let [low, high] = level.spill();
    assert!((low.y - 5.0).abs() < 0.01 && (high.y - 5.8).abs() < 0.01 && high.x == 9.0, "{low} {high}");
    assert!(level.puddles().iter().filter(|puddle| puddle.position.y < 5.1).count() > 4);
}

#[test]
fn it_floats_and_burns_down_a_river_and_leaves_no_soot_there() {
    let [mut on, off] = on_and_off(|it| &mut it.water_carries_fuel).map(|level| {
        let path = [-20.0, 200.0].map(|x| RiverPoint::new(Vec3::new(x, 3.0, 0.0), 14.0, 2.0));
        let mut level = level.grounded().with_water(Water::river(path));
        level.pour([0.0, 4.0, 0.0], 2.0);
        level.run(5.0);
        level
    });
    let ([low, high], sunk) = (on.spill(), off.spill());
    assert!(
        low.midpoint(high).distance(Vec3::new(10.0, 3.0, 0.0)) < 0.6 && high.x - low.x < 2.0,
        "{low} {high}"
    );
    assert!(sunk[1].x < 1.0 && sunk[1].y < 0.01, "{sunk:?}");
    let first = on.puddles()[0].position;
    on.0.fires_mut().ignite_at(first, 0.1).unwrap();
    on.run(3.0);
    assert!(on.flames().len() == on.puddles().len() && extent(on.flames())[0].x > 14.0, "{:?}", on.flames());
    on.run(30.0);
    assert_eq!(on.puddles(), []);
}

#[test]
fn it_drifts_to_a_quay_and_no_farther() {
    let mut level =
        Level::default().with_water(Water::default().with_sea(SeaState::STILL).with_current(Vec3::X));
    level.slab(Pose::IDENTITY, [4.0, -9.0, -40.0], [60.0, 3.0, 40.0]);
    level.pour(Vec3::Y, 1.0);
    level.run(10.0);
    assert!(level.puddles().iter().all(|it| (3.5..4.0).contains(&it.position.x)), "{:?}", level.spill());
}

#[test]
fn rising_water_lifts_it_and_it_settles_when_that_is_gone() {
    let mut level = Level::default().grounded();
    level.pour([0.0, 1.0, 0.0], 1.0);
    level.run(2.0);
    level.flood(2.0);
    level.run(1.0);
    assert!(level.puddles().iter().all(|puddle| puddle.is_afloat && puddle.position.y == 2.0));
    level.0.waters_mut().remove(WATER).unwrap();
    level.run(0.1);
    assert!(level.puddles().iter().all(|puddle| !puddle.is_afloat && puddle.position.y.abs() < 0.01));
}

#[test]
fn it_goes_with_the_deck_that_it_lies_on() {
    let mut level = Level::default().at_sea();
    let deck = level.solid(&Shape::cuboid(12.0, 1.0, 6.0), Pose::at(Vec3::Y * 0.5));
    level.change_solid(deck, |solid| solid.body = Some(deck));
    level.pour([0.0, 2.0, 0.0], 1.0);
    for tick in 1..=300 {
        level.0.solids_mut().set_pose(deck, Pose::at(Vec3::new(0.05 * tick as f32, 0.5, 0.0))).unwrap();
        level.0.step();
    }
    let [low, high] = level.spill();
    assert!(low.midpoint(high).distance(Vec3::new(15.0, 1.0, 0.0)) < 0.5 && low.y > 0.99, "{low} {high}");
}

#[test]
fn a_burning_spill_smokes_hurts_and_lights_grass_and_a_carried_torch_does_not_light_it() {
    let mut level = Level::default().grounded();
    let (grass, man) =
        (level.patch(&GroundFuel::grass(Region::circle(9.0)), Vec3::ZERO), level.character(Vec3::ZERO));
    level.fire(Fire::torch(), [0.0, 1.3, 0.0]);
    level.pour([0.0, 1.0, 0.0], 2.0);
    level.run(5.0);
    assert_eq!((level.flames().len(), level.scorched_area(grass)), (1, 0.0));
    let first = level.puddles()[0].id;
    level.0.fires_mut().ignite(first).unwrap();
    level.run(4.0);
    let found = [level.scorched_area(grass), level.exposure(man).heat, level.smoke_amount()];
    assert!(found[0] > 1.0 && found[1] > 30.0 && found[2] > 3.0, "{found:?}");
}

#[test]
fn a_puddle_evaporates_but_not_while_it_burns_and_its_soot_lasts_as_long_again() {
    let mut level = Level::at_rate(20.0);
    [0.0, 9.0].into_iter().for_each(|x| level.pour([x, 0.0, 0.0], 0.2));
    level.run(Puddle::SECONDS - 2.0);
    let lit = level.puddles().iter().find(|puddle| puddle.position.x == 0.0).unwrap().id;
    level.0.fires_mut().ignite(lit).unwrap();
    assert!(when(&level.events(20.0), lit, FireChange::BurntOut).is_some());
    level.run(Puddle::SECONDS - 30.0);
    assert!(level.puddles().len() == 1 && level.0.is_scorched(Vec3::ZERO));
    level.run(30.0);
    assert_eq!((level.puddles(), level.0.fires().thing_count()), (&[][..], 0));
}

#[test]
fn what_finds_no_room_or_is_removed_leaves_no_soot_and_bad_input_is_refused() {
    let mut level = Level(Environment::new(Settings::default().with_max_flammables(2)).unwrap());
    (0..5).for_each(|n| level.pour(Vec3::X * n as f32, 0.1));
    level.pour(Vec3::Z * 9.0, 0.0);
    level.run(1.0);
    assert!(level.puddles().len() == 2 && level.puddles().iter().all(|puddle| !puddle.is_burnt));
    level.0.fires_mut().retain(|_| false);
    let first = level.puddles()[0].id;
    level.0.fires_mut().remove(first).unwrap();
    level.run(1.0);
    assert!(level.puddles().len() == 1 && !level.puddles()[0].is_burnt);
    for (point, litres, field) in
        [(Vec3::NAN, 1.0, "`point`"), (Vec3::ZERO, -1.0, "`litres`"), (Vec3::ZERO, 1001.0, "`litres`")]
    {
        assert!(level.0.fires_mut().pour(point, litres).unwrap_err().to_string().contains(field));
    }
}

#[test]
fn a_flood_of_petrol_far_away_takes_no_puddle_from_here() {
    let mut level = Level::default();
    level.lay_trail(0.0, 10.0);
    let own = level.puddles().to_vec();
    (0..5000).for_each(|n| level.pour([2000.0 + (n % 70) as f32, 0.0, (n / 70) as f32], 0.1));
    level.0.step();
    assert!(level.puddles().len() <= Fires::MAX_PUDDLES && level.puddles()[..own.len()] == own);
    assert_eq!(level.0.fires().thing_count(), level.puddles().len());
}

#[test]
fn a_burning_spill_waits_outside_the_zone() {
    let (mut level, player) =
        (Level::at_rate(20.0).with_water(Water::default().with_current(Vec3::X)), Id::from_key(1));
    level.pour(Vec3::Y, 1.0);
    level.run(2.0);
    level.0.fires_mut().ignite_at(Vec3::X * 2.0, 2.0).unwrap();
    level.0.zone_mut().set_anchor(player, &ZoneVolume::sphere(50.0), Vec3::Z * 500.0).unwrap();
    level.0.step();
    let waiting = level.puddles().to_vec();
    level.run(Puddle::SECONDS + 10.0);
    assert!(level.puddles() == waiting && level.flames().is_empty());
    level.0.zone_mut().set_anchor(player, &ZoneVolume::sphere(50.0), Vec3::ZERO).unwrap();
    level.0.step();
    assert_eq!(level.flames().len(), waiting.len());
}

#[test]
fn a_burning_puddle_heats_and_lights_nothing_through_a_thin_wall() {
    for gap in [0.02, 0.12, 0.24] {
        let mut level = Level::default().grounded();
        level.block([0.0, -30.0], [0.05, 30.0], 3.0);
        let cloth = level.cube(Flammable::CLOTH, [0.6, 0.0]);
        [-gap, 0.05 + gap].into_iter().for_each(|x| level.pour([x, 0.5, 0.0], 0.2));
        level.0.step();
        level.0.fires_mut().ignite_at(Vec3::new(-gap, 0.05, 0.0), 0.4).unwrap();
        level.run(4.0);
        assert_eq!((level.puddles().len(), level.flames().len()), (2, 1), "{gap}");
        assert_eq!((level.heat([0.15, 0.2, 0.0]), level.has_caught(cloth)), (0.0, false), "{gap}");
    }
}

#[test]
fn it_runs_down_the_fall_line_of_a_slope_that_faces_any_way() {
    for degrees in [0.0_f32, 20.0, 45.0, 90.0, 200.0] {
        let (mut level, downhill) =
            (Level::default(), Vec2::new(libm::cosf(degrees.to_radians()), libm::sinf(degrees.to_radians())));
        level.terrain(40.0, 9, |place| 9.0 - 0.2 * place.dot(downhill));
        level.pour([0.0, 10.0, 0.0], 5.0);
        level.run(20.0);
        let end = level.puddles().iter().min_by(|a, b| a.position.y.total_cmp(&b.position.y)).unwrap();
        let way = end.position.xz();
        assert!(way.length() > 4.0 && way.normalize().dot(downhill) > 0.998, "{degrees}: {way}");
    }
}

#[test]
fn a_fuse_burns_up_and_down_stairs() {
    for (rise, tread) in [(0.18, 0.3), (0.25, 0.25)] {
        for (from, to) in [(0, 1), (1, 0)] {
            let mut level = Level::default().grounded();
            for step in 1..=8 {
                level.block([2.0 + tread * step as f32, -2.0], [9.0, 2.0], rise * step as f32);
            }
            (0..=140).for_each(|n| level.pour([0.05 * n as f32, 3.0, 0.0], 0.025));
            level.run(2.0);
            let ends = [Vec3::ZERO, Vec3::new(6.9, 8.0 * rise, 0.0)];
            level.0.fires_mut().ignite_at(ends[from] + Vec3::Y * 0.05, 0.3).unwrap();
            level.run(30.0);
            assert!(level.0.is_scorched(ends[to]), "{rise} from end {from}");
        }
    }
}

#[test]
fn it_goes_with_a_solid_that_has_no_body() {
    let mut level = Level::default().grounded();
    let lift = level.solid(&Shape::cuboid(4.0, 0.2, 4.0), Pose::at(Vec3::Y));
    level.pour([0.0, 2.0, 0.0], 0.2);
    for tick in 1..=120 {
        level.0.solids_mut().set_pose(lift, Pose::at(Vec3::new(0.05 * tick as f32, 1.0, 0.0))).unwrap();
        level.0.step();
    }
    assert!(level.puddles()[0].position.distance(Vec3::new(6.0, 1.1, 0.0)) < 0.1, "{:?}", level.spill());
}
