//! Grass that is painted over a whole terrain, and scorch that grows back.

use welter::glam::{UVec2, Vec2, Vec3};
use welter::{
    FuelMask, GroundFuel, Id, Pose, Region, RiverPoint, Save, Subsystem, Water, from_record, random,
    tests_near_origin, to_record,
};

use crate::counting::HELD_BYTES;
use crate::elements::extent;
use crate::level::Level;
use crate::saves::loaded;

/// A square of grass with texels of 2 m, and a road along Z from X = 6 to 10.
fn meadow(side: f32) -> GroundFuel {
    let road = (0.25 * side) as u32 + 3;
    let mask =
        FuelMask::from_fn(UVec2::splat((0.5 * side) as u32), |texel| !(road..road + 2).contains(&texel.x));
    GroundFuel::grass(Region::rectangle(side, side)).with_mask(mask.unwrap())
}

impl Level {
    fn burn_at(&mut self, place: impl Into<Vec3>, seconds: f32) {
        self.0.fires_mut().ignite_at(place.into(), 0.5).unwrap();
        self.run(seconds);
    }
}

#[test]
fn grass_over_600_metres_or_4_kilometres_burns_anywhere_on_a_terrain_at_its_speed() {
    for (side, [x, z]) in [(600.0, [0.0, 0.0]), (600.0, [-280.0, 280.0]), (4000.0, [1900.0, -1900.0])] {
        let mut level = Level::at_rate(30.0);
        level.terrain(side, 65, |place| 50.0 + 0.01 * place.x);
        let grass = level.patch(&GroundFuel::grass(Region::rectangle(side, side)), Vec3::ZERO);
        let place = Vec3::new(x, 50.0 + 0.01 * x, z);
        level.burn_at(place, 30.0);
        // The front moves at 0.2 m/s.
        let (radius, [low, high]) =
            ((level.scorched_area(grass) / std::f32::consts::PI).sqrt(), extent(level.flames()));
        assert!(
            (5.5..7.5).contains(&radius) && low.midpoint(high).distance(place) < 1.0,
            "{side}: {radius} {low} {high}"
        );
        assert!(level.0.is_scorched(place + Vec3::X * 3.0) && !level.0.is_scorched(place + Vec3::X * 9.0));
        let patch = level.0.fires().patch(grass).unwrap();
        assert_eq!(patch.scorch_tiles().flat_map(|tile| tile.iter()).count(), patch.scorched_cells());
    }
}

#[test]
fn a_road_in_the_mask_stops_the_fire_and_so_does_a_strip_that_is_mown_in_play() {
    let (mut level, mut fuel) = (Level::at_rate(20.0), meadow(4000.0));
    let grass = level.patch(&fuel, Vec3::ZERO);
    level.burn_at(Vec3::ZERO, 10.0);
    let before = level.scorched_area(grass);
    fuel.paint(&Region::rectangle(2.0, 200.0).moved(Vec2::X * -7.0), false).unwrap();
    level.0.fires_mut().set_patch(grass, &fuel, Pose::IDENTITY).unwrap();
    assert!(level.scorched_area(grass) == before && level.burns(grass));
    level.run(90.0);
    let scorched = [[5.7, 0.0], [6.3, 0.0], [11.0, 0.0], [-5.7, 0.0], [-9.0, 0.0], [0.0, 15.0]]
        .map(|[x, z]| level.0.is_scorched(Vec3::new(x, 0.0, z)));
    assert_eq!(scorched, [true, false, false, true, false, true]);
}

#[test]
fn a_stream_through_painted_grass_stops_the_fire_and_petrol_carries_it_over_a_road() {
    let mut level = Level::at_rate(20.0);
    level.terrain(64.0, 65, |place| (0.4 * (place.x + 6.0).abs() - 0.8).min(0.0));
    let path = [-40.0, 40.0].map(|z| RiverPoint::new(Vec3::new(-6.0, -0.2, z), 4.0, 1.0));
    let mut level = level.with_water(Water::river(path));
    level.patch(&meadow(4000.0), Vec3::ZERO);
    level.lay_trail(5.0, 11.0);
    level.burn_at(Vec3::ZERO, 70.0);
    assert_eq!(
        [-3.5, -6.0, -9.0, 13.0].map(|x| level.0.is_scorched(Vec3::X * x)),
        [true, false, false, true]
    );
}

#[test]
fn painting_gives_a_plain_patch_a_mask_and_can_be_undone() {
    let mut fuel = GroundFuel::grass(Region::rectangle(40.0, 20.0));
    let (clearing, spot) = (Region::circle(3.0).moved(Vec2::new(10.0, -5.0)), Vec2::new(11.0, -4.0));
    fuel.paint(&clearing, false).unwrap();
    assert!(!fuel.covers(spot) && fuel.covers(-spot) && fuel.covers(Vec2::new(13.5, -5.0)));
    fuel.paint(&clearing, true).unwrap();
    fuel.paint(&Region::circle(3.0).moved(Vec2::X * 500.0), false).unwrap();
    assert_eq!(fuel.mask, FuelMask::from_fn(UVec2::new(80, 40), |_| true).ok());
    for size in [UVec2::ZERO, UVec2::splat(u32::MAX)] {
        assert!(FuelMask::from_fn(size, |_| true).unwrap_err().to_string().contains("`mask`"));
    }
}

#[test]
fn lighting_a_painted_patch_by_its_id_finds_the_nearest_fuel() {
    for distance in [3.0, 100.0, 1500.0] {
        let mask =
            FuelMask::from_fn(UVec2::splat(2000), |texel| 2.0 * texel.x as f32 > 2000.0 + distance).unwrap();
        let mut level = Level::default();
        let grass =
            level.patch(&GroundFuel::grass(Region::rectangle(4000.0, 4000.0)).with_mask(mask), Vec3::ZERO);
        level.0.fires_mut().ignite(grass).unwrap();
        level.run(0.1);
        assert!(
            level.flames()[0].distance(Vec3::X * distance) < 4.0 + 0.02 * distance,
            "{:?}",
            level.flames()
        );
    }
}

/// The tests that a minute's fire makes, and the kilobytes that it takes: live, in eight snapshots, and in a save.
fn costs(side: f32) -> (u64, [isize; 3]) {
    let (mut level, fuel) = (Level::at_rate(20.0), meadow(side));
    let (start, tests) = (HELD_BYTES.get(), tests_near_origin());
    level.patch(&fuel, Vec3::ZERO);
    level.run(1.0);
    assert!(level.0.visits().fire == 0 && tests_near_origin() == tests);
    let saved = |level: &Level| Save::of(&level.0, &[Subsystem::Fire]).to_bytes().len() as isize;
    let unburnt = saved(&level);
    level.burn_at(Vec3::ZERO, 60.0);
    let (live, tests) = (HELD_BYTES.get(), tests_near_origin() - tests);
    let mut ring = vec![level.0.clone(); 8];
    for tick in 0..40 {
        level.0.step();
        ring[tick % 8].clone_from(&level.0);
    }
    (tests, [live - start, HELD_BYTES.get() - live, saved(&level) - unburnt].map(|bytes| bytes / 1024))
}

#[test]
fn four_kilometres_of_grass_cost_what_a_hundred_metres_do() {
    let [small, large] = [100.0, 4000.0].map(costs);
    assert!(large.0 <= small.0 + small.0 / 5 + 10, "{small:?} {large:?}");
    assert!(
        small.1.iter().zip(large.1).all(|(small, large)| large < small + small / 4 + 50),
        "{small:?} {large:?}"
    );
}

#[test]
fn a_mask_of_wide_fields_is_small_in_a_save_and_a_burning_terrain_loads_and_shifts() {
    let mut level = Level::at_rate(20.0);
    let grass = level.patch(&meadow(4000.0), Vec3::ZERO);
    level.burn_at([-1500.0, 0.0, 900.0], 20.0);
    let bytes = Save::of(&level.0, &[Subsystem::Fire]).to_bytes();
    // The mask has 500,000 bytes.
    assert!(bytes.len() < 100_000, "{}", bytes.len());
    let mut others = [Level(loaded(&Save::new(&level.0).to_bytes())), level.clone()];
    others[1].0.shift_origin(Vec3::new(-1500.0, 0.0, 900.0)).unwrap();
    others.iter_mut().chain([&mut level]).for_each(|level| level.run(20.0));
    assert_eq!(others[0].0.checksums(), level.0.checksums());
    assert!(
        (others[1].scorched_area(grass) / level.scorched_area(grass) - 1.0).abs() < 0.01
            && others[1].0.is_scorched(Vec3::ZERO)
    );
}

#[test]
fn a_mask_of_any_size_and_pattern_comes_back_from_a_record() {
    for size in [[1, 1], [64, 1], [65, 3], [700, 300]].map(UVec2::from) {
        for share in [0.0, 0.002, 0.5, 0.998, 1.0] {
            let has_fuel = |texel: UVec2| random(texel.to_array()) < share;
            let record = to_record(&FuelMask::from_fn(size, has_fuel).unwrap()).unwrap();
            let mask: FuelMask = from_record(&record).unwrap();
            let mut texels = (0..size.element_product()).map(|n| UVec2::new(n % size.x, n / size.x));
            assert!(texels.all(|texel| mask.has_fuel(texel) == has_fuel(texel)), "{size} {share}");
            assert!(
                record.len() < 100 + size.element_product() as usize / 6,
                "{size} {share}: {}",
                record.len()
            );
        }
    }
}

#[test]
fn scorch_grows_back_in_its_time_burns_again_and_gives_its_tiles_back() {
    for side in [40.0, 4000.0] {
        let mut level = Level::at_rate(20.0);
        let fuel = GroundFuel::grass(Region::rectangle(side, side)).with_allowance(5.0);
        let [grass, lasting]: [Id; 2] = [(fuel.clone().with_regrow_seconds(60.0), 0.0), (fuel, 9000.0)]
            .map(|(fuel, x)| level.patch(&fuel, Vec3::X * x));
        level.0.fires_mut().ignite(lasting).unwrap();
        level.burn_at(Vec3::ZERO, 58.0);
        let burnt = level.scorched_area(grass);
        assert!(burnt > 50.0 && level.0.is_scorched(Vec3::ZERO) && !level.burns(grass));
        level.run(4.0);
        assert!(!level.0.is_scorched(Vec3::ZERO) && level.0.is_scorched(Vec3::X * 3.0));
        level.run(30.0);
        let patch = level.0.fires().patch(grass).unwrap();
        assert!(
            patch.scorch_tiles().count() == 0
                && patch.scorched().iter().all(Option::is_none)
                && level.scorched_area(lasting) > 50.0
        );
        level.burn_at(Vec3::ZERO, 40.0);
        assert_eq!(level.scorched_area(grass), burnt);
    }
}
