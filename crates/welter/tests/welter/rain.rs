//! Rain against everything else.

use welter::glam::Vec3;
use welter::{
    Exploration, Fan, Fire, FireChange, FireShape, Flammable, GridSettings, GroundFuel, Id, Lamp, Noise,
    Pose, Rain, Region, Save, Shape, Sight, Smoke, Team, Unseen, Wind,
};

use crate::elements::on_and_off;
use crate::fire::when;
use crate::level::Level;
use crate::saves::loaded;

#[test]
fn it_wets_what_is_open_to_the_sky_alike_at_every_tick_rate_and_that_dries_again() {
    let wetness = [20.0, 60.0, 240.0].map(|hertz| {
        let mut level = Level::at_rate(hertz).grounded().raining(Rain::HEAVY);
        level.canopy(20.0);
        let crates = [0.0, 20.0].map(|x| level.crate_at(Flammable::WOOD, [x, 0.0]));
        level.run(20.0);
        let [open, covered] = [2.0, 22.0].map(|x| Vec3::X * x);
        assert_eq!([open, covered].map(|point| level.0.rain_at(point + Vec3::Y).unwrap()), [30.0, 0.0]);
        let soaked = level.0.wetness_at(open).unwrap();
        assert!(soaked > 0.7 && level.0.wetness_at(covered) == Ok(0.0), "{soaked}");
        assert_eq!(crates.map(|id| level.0.fires().burn(id).unwrap().wetness), [soaked, 0.0]);
        level.rain(Rain::NONE);
        level.run(10.0);
        assert!(level.0.rain_at(open) == Ok(0.0) && level.0.wetness_at(open).unwrap() > 0.5);
        level.run(400.0);
        assert!(level.0.weather().is_dry() && level.0.fires().burn(crates[0]).unwrap().wetness == 0.0);
        soaked
    });
    assert!(wetness.iter().all(|it| (it - wetness[0]).abs() < 0.002), "{wetness:?}");
}

#[test]
fn none_falls_under_water_and_a_senseless_rate_is_refused() {
    let mut level = Level::default().at_sea().raining(Rain::LIGHT);
    assert_eq!([1.0, -1.0].map(|y| level.0.rain_at(Vec3::Y * y).unwrap()), [2.0, 0.0]);
    for rate in [f32::NAN, -1.0, 1001.0] {
        assert!(level.0.weather_mut().set_rain(&Rain::new(rate)).unwrap_err().to_string().contains("`rate`"));
    }
    assert_eq!(level.0.weather().rain(), &Rain::LIGHT);
}

#[test]
fn it_slants_with_the_wind_and_so_comes_in_under_the_edge_of_a_roof() {
    // In a wind as fast as the drops fall, the dry ground lies as far downwind as the roof is high.
    let wet = on_and_off(|it| &mut it.wind_slants_rain).map(|level| {
        let mut level = level.grounded().blowing(Wind::new(Vec3::X * 7.0)).raining(Rain::HEAVY);
        level.canopy(0.0);
        level.run(1.0);
        [-4.0, -1.0, 1.0, 5.0, 7.0].map(|x| level.0.wetness_at(Vec3::X * x).unwrap() > 0.0)
    });
    assert_eq!(wet, [[true, true, false, false, true], [true, false, false, true, true]]);
}

#[test]
fn each_rain_puts_out_the_fires_that_it_says_and_none_under_a_roof_or_behind_glass() {
    let fires = [Fire::candle(), Fire::torch(), Fire::campfire(), Fire::bonfire(), Fire::lantern()];
    for (rain, out) in [(Rain::LIGHT, 1), (Rain::HEAVY, 3), (Rain::DOWNPOUR, 4)] {
        let [on, off] = on_and_off(|it| &mut it.rain_douses).map(|level| {
            let mut level = level.grounded().raining(rain);
            level.canopy(-20.0);
            let mut ids = Vec::from_iter((0..5).map(|n| level.fire(fires[n], Vec3::X * 20.0 * n as f32)));
            ids.push(level.fire(Fire::torch(), [-20.0, 1.0, 0.0]));
            let events = level.events(20.0);
            assert!(events.iter().all(|event| event.1 != FireChange::BurntOut), "{events:?}");
            assert!(
                ids.iter()
                    .all(|&id| when(&events, id, FireChange::Extinguished).is_none() == level.burns(id))
            );
            Vec::from_iter(ids.iter().map(|&id| level.burns(id)))
        });
        assert_eq!((on, off), (Vec::from_iter((0..6).map(|n| n >= out)), vec![true; 6]), "{rain:?}");
    }
}

#[test]
fn a_weaker_rain_only_damps_a_fire_which_recovers() {
    let mut level = Level::default().raining(Rain::HEAVY);
    let bonfire = level.fire(Fire::bonfire(), Vec3::ZERO);
    level.run(20.0);
    let damped = level.heat([2.0, 0.5, 0.0]);
    level.rain(Rain::NONE);
    level.run(5.0);
    assert!(level.burns(bonfire) && (0.4..0.9).contains(&(damped / level.heat([2.0, 0.5, 0.0]))), "{damped}");
}

#[test]
fn heavy_rain_puts_out_a_crate_and_a_long_fence_and_not_burning_oil_or_petrol() {
    let mut level = Level::default().grounded();
    let wood = Flammable::WOOD.with_fuel(300.0);
    let things = [
        level.crate_at(wood, [0.0, 0.0]),
        level.thing(wood, &Shape::cuboid(12.0, 2.0, 0.2), [0.0, 1.0, 30.0]),
    ];
    let mut oil = GroundFuel::oil(Region::circle(2.0));
    oil.burn_seconds = 100.0;
    let oil = level.patch(&oil, [40.0, 0.0, 0.0]);
    things.into_iter().chain([oil]).for_each(|id| _ = level.0.fires_mut().ignite(id).unwrap());
    level.run(5.0);
    level.rain(Rain::HEAVY);
    let events = level.events(40.0);
    assert!(
        things.iter().all(|&id| when(&events, id, FireChange::Extinguished).is_some() && !level.burns(id)),
        "{events:?}"
    );
    level.0.fires_mut().pour(Vec3::new(-40.0, 1.0, 0.0), 0.2).unwrap();
    level.0.step();
    level.0.fires_mut().ignite_at(Vec3::X * -40.0, 0.5).unwrap();
    level.run(5.0);
    assert!(level.burns(oil) && level.burns(level.0.fires().puddles()[0].id));
}

#[test]
fn it_saves_the_crate_and_the_shed_next_to_a_fire_in_any_wind() {
    for wind in [0.0, 4.0, -4.0] {
        let caught = on_and_off(|it| &mut it.rain_douses).map(|level| {
            let mut level = level.grounded().blowing(Wind::new(Vec3::X * wind)).raining(Rain::HEAVY);
            let wall = |x: f32, y: f32, size: [f32; 3]| {
                (Pose::at(Vec3::new(x, y, 0.0)), Shape::Cuboid { size: size.into() })
            };
            let hut = Shape::compound([
                wall(-1.5, 0.0, [0.1, 2.5, 4.0]),
                wall(1.5, 0.0, [0.1, 2.5, 4.0]),
                wall(0.0, 1.3, [3.7, 0.1, 4.6]),
            ]);
            let near = [
                level.crate_at(Flammable::WOOD, [2.4, 0.0]),
                level.thing(Flammable::WOOD, &Shape::cuboid(3.0, 2.5, 4.0), [-3.4, 1.25, 0.0]),
                level.thing(Flammable::WOOD, &hut, [-3.4, 1.25, 40.0]),
            ];
            level.run(15.0);
            [0.0, 40.0].into_iter().for_each(|z| _ = level.fire(Fire::bonfire(), Vec3::Z * z));
            level.run(60.0);
            near.map(|id| level.has_caught(id))
        });
        assert_eq!(caught, [[false; 3], [true; 3]], "{wind}");
    }
}

#[test]
fn it_puts_out_the_lee_side_of_a_barn_and_leaves_a_fire_indoors_to_spread() {
    let mut level = Level::default().grounded().blowing(Wind::new(Vec3::X * 5.0));
    let barn = level.thing(Flammable::WOOD.with_fuel(300.0), &Shape::cuboid(5.0, 4.0, 6.0), [40.0, 2.0, 0.0]);
    level.0.fires_mut().ignite_at(Vec3::new(42.6, 1.5, 0.0), 0.5).unwrap();
    level.roofed(Pose::IDENTITY, [8.0, 3.0, 8.0], &[]);
    let shelf = level.thing(Flammable::WOOD, &Shape::cuboid(0.1, 2.0, 5.0), [3.8, 1.0, 0.0]);
    level.run(5.0);
    level.rain(Rain::HEAVY);
    level.run(15.0);
    level.fire(Fire::campfire(), [3.3, 0.0, 0.0]);
    level.run(30.0);
    assert_eq!([level.has_caught(barn), level.burns(barn), level.has_caught(shelf)], [true, false, true]);
}

#[test]
fn a_wet_crate_stays_wet_when_it_is_taken_under_a_roof_and_a_dry_one_is_dry_there() {
    for ticks in [1, 120] {
        let mut level = Level::default().raining(Rain::HEAVY);
        level.canopy(10.0);
        let ([wet, dry], shape) = (
            [0.0, 9.0].map(|x| level.cube(Flammable::WOOD, [x, 0.0])),
            FireShape::new(&Shape::cuboid(1.0, 1.0, 1.0)).unwrap(),
        );
        level.run(30.05);
        for tick in 1..=ticks {
            let pose = Pose::at(Vec3::new(11.0 * tick as f32 / ticks as f32, 0.5, 0.0));
            level.0.fires_mut().set_flammable(wet, &Flammable::WOOD, &shape, pose).unwrap();
            level.0.step();
        }
        let wetness = [wet, dry].map(|id| level.0.fires().burn(id).unwrap().wetness);
        assert!(wetness[0] > 0.7 && wetness[1] == 0.0, "{ticks}: {wetness:?}");
    }
}

#[test]
fn light_rain_slows_a_grass_fire_and_moderate_rain_stops_it_within_a_minute() {
    let [dry, light, moderate] = [Rain::NONE, Rain::LIGHT, Rain::MODERATE].map(|rain| {
        let mut level = Level::at_rate(30.0).raining(rain);
        let grass = level.patch(&GroundFuel::grass(Region::circle(40.0)), Vec3::ZERO);
        level.0.fires_mut().ignite(grass).unwrap();
        level.run(60.0);
        (level.scorched_area(grass), level.burns(grass))
    });
    assert!(
        dry.1 && light.0 < 0.8 * dry.0 && moderate.0 < light.0 && !moderate.1,
        "{dry:?} {light:?} {moderate:?}"
    );
}

#[test]
fn grass_burns_only_under_a_roof_while_it_rains_and_everywhere_once_it_has_dried() {
    let mut level = Level::at_rate(20.0).raining(Rain::HEAVY);
    level.canopy(0.0);
    let grass = level.patch(&GroundFuel::grass(Region::circle(12.0)), Vec3::ZERO);
    level.run(20.0);
    level.0.fires_mut().ignite_at(Vec3::ZERO, 0.5).unwrap();
    level.run(40.0);
    assert!((level.scorched_area(grass) - 36.0).abs() < 1.0, "{}", level.scorched_area(grass));
    level.rain(Rain::NONE);
    level.run(90.0);
    level.0.fires_mut().ignite_at(Vec3::X * 8.0, 0.5).unwrap();
    level.run(10.0);
    assert!(level.burns(grass));
}

#[test]
fn it_washes_away_the_blood_in_the_open_and_that_can_be_saved_at_any_stage() {
    let left = on_and_off(|it| &mut it.rain_washes).map(|level| {
        let mut level = level.grounded().raining(Rain::HEAVY);
        level.canopy(20.0);
        [0.0, 20.0]
            .into_iter()
            .for_each(|x| level.0.blood_mut().pour(Vec3::new(x, 1.0, 0.0), 0.3, 0.0).unwrap());
        level.run(3.0);
        assert!(level.0.blood_at(Vec3::ZERO).unwrap().is_some());
        for _ in 0..120 {
            level.run(0.5);
            assert_eq!(loaded(&Save::new(&level.0).to_bytes()).checksums(), level.0.checksums());
        }
        let is_found = |x: f32| {
            [level.0.blood_at(Vec3::X * x).unwrap().is_some(), level.smell(Vec3::new(x, 0.2, 0.0)) > 0.0]
        };
        ([0.0, 20.0].map(is_found), level.0.blood().marks().len())
    });
    assert_eq!(left, [([[false; 2], [true; 2]], 1), ([[true; 2]; 2], 2)]);
}

#[test]
fn heavy_rain_takes_over_a_quarter_of_a_smoke_screen_in_four_seconds() {
    let [on, off] = on_and_off(|it| &mut it.rain_washes).map(|level| {
        let mut level = level.raining(Rain::HEAVY);
        level.0.smokes_mut().burst(&Smoke::grenade(), Vec3::Y, Vec3::ZERO).unwrap();
        level.run(4.0);
        level.smoke_amount()
    });
    assert!((0.3..0.75).contains(&(on / off)), "{on} {off}");
}

#[test]
fn it_shortens_scent_and_drowns_a_step_but_less_indoors_and_never_a_shot() {
    let senses = on_and_off(|it| &mut it.rain_masks).map(|level| {
        let mut level = level.grounded().raining(Rain::HEAVY);
        level.roofed(Pose::at(Vec3::X * 50.0), [10.0, 3.0, 10.0], &[]);
        [0.0, 50.0]
            .into_iter()
            .for_each(|x| level.0.blood_mut().pour(Vec3::new(x, 1.0, 0.0), 0.3, 0.0).unwrap());
        let heard = [(0.0, Noise::RUN), (50.0, Noise::RUN), (0.0, Noise::SHOT)].map(|(x, loudness)| {
            level.loudness([x, 1.6, 0.0], Noise::new(Vec3::new(x + 4.0, 1.6, 0.0), loudness)).is_some()
        });
        ([0.7, 3.0, 53.0].map(|x| level.smell(Vec3::new(x, 0.3, 0.0)) > 0.0), heard)
    });
    assert_eq!(senses, [([true, false, true], [false, true, true]), ([true; 3], [true; 3])]);
}

#[test]
fn a_downpour_hides_what_is_over_33_metres_away_from_actors_fans_and_grids_until_it_stops() {
    let [mut on, mut off] = on_and_off(|it| &mut it.rain_hides);
    let ids = [&mut on, &mut off].map(|level| {
        let grid = GridSettings::new(Vec3::new(-50.0, 0.0, -50.0), Vec3::new(100.0, 3.0, 100.0), 1.0);
        level.0.perception_mut().set_grid(Team(0), Some(&grid)).unwrap();
        let ids = [(0, 0.0), (1, 31.0), (1, 35.0)].map(|(team, x)| level.lookout(team, Vec3::X * x));
        level.run(0.5);
        level.rain(Rain::DOWNPOUR);
        ids
    })[0];
    let mut fan = Fan::new(96);
    let mut views = |level: &mut Level| {
        level.run(1.0);
        let env = &level.0;
        env.update_fan(
            &mut fan,
            &Sight::new(45.0),
            Pose::IDENTITY,
            &env.perception().filter(),
            env.clock().seconds(),
        )
        .unwrap();
        let cells = [30.0, 37.0]
            .map(|z| env.perception().grid(Team(0)).unwrap().at(Vec3::Z * z) == Exploration::Visible);
        ([ids[1], ids[2]].map(|target| level.look(ids[0], target).reason), cells, fan.hit(0).round())
    };
    let clear = ([None; 2], [true; 2], 45.0);
    assert_eq!(views(&mut off), clear);
    on.run(1.0);
    assert_eq!(views(&mut on), ([None, Some(Unseen::Rain)], [true, false], 33.0));
    on.rain(Rain::NONE);
    assert_eq!(views(&mut on), clear);
}

#[test]
fn it_dims_a_lamp_in_the_open_and_nothing_in_a_hall() {
    let mut level = Level::default();
    level.slab(Pose::IDENTITY, [-40.0, 5.0, 90.0], [40.0, 5.5, 110.0]);
    level
        .0
        .lights_mut()
        .set_lamp(Id::from_key(1), &Lamp::new(9000.0).with_range(99.0), Pose::IDENTITY)
        .unwrap();
    let dry = level.0.light(Vec3::X * 33.0).unwrap().lux;
    level.rain(Rain::DOWNPOUR);
    let wet = level.0.light(Vec3::X * 33.0).unwrap().lux;
    assert!((wet / dry - 0.1).abs() < 0.01, "{wet} {dry}");
    assert_eq!(level.0.clarity(Vec3::new(-35.0, 1.0, 100.0), Vec3::new(35.0, 1.0, 100.0)), Ok(1.0));
}

#[test]
fn a_thing_gets_wet_and_dries_at_its_own_pace_whenever_its_cover_changes() {
    let mut level = Level::at_rate(20.0).grounded().raining(Rain::HEAVY);
    let [first, second] = [0.0, 20.0].map(|x| level.canopy(x));
    let crates = [0.0, 20.0, 40.0].map(|x| level.cube(Flammable::WOOD, [x, 0.0]));
    let wetness = |level: &Level, id| level.0.fires().burn(id).unwrap().wetness;
    level.run(40.0);
    let soaked = wetness(&level, crates[2]);

    // One roof is moved from a dry crate to a soaked one, and a new crate is put out.
    level.0.solids_mut().set_pose(first, Pose::at(Vec3::new(40.0, 3.1, 0.0))).unwrap();
    let new = level.cube(Flammable::CLOTH, [60.0, 0.0]);
    level.run(0.3);
    assert!(wetness(&level, crates[0]) < 0.1 && wetness(&level, new) < 0.1);
    assert!(soaked > 0.8 && wetness(&level, crates[2]) > 0.98 * soaked);
    assert_eq!(loaded(&Save::new(&level.0).to_bytes()).checksums(), level.0.checksums());
    level.run(52.0);
    assert!((wetness(&level, crates[0]) - soaked).abs() < 0.03);
    assert!((wetness(&level, crates[2]) / soaked - 0.5).abs() < 0.02, "{}", wetness(&level, crates[2]));

    // Rain that has stopped wets nothing more.
    level.rain(Rain::NONE);
    level.0.solids_mut().remove(second).unwrap();
    let late = level.cube(Flammable::CLOTH, [80.0, 0.0]);
    level.run(2.0);
    assert!(wetness(&level, crates[1]) < 0.001 && wetness(&level, late) < 0.001);
    assert!(level.0.weather().wetness() > 0.7);
}

#[test]
fn a_barrel_of_oil_catches_and_burns_on_in_a_downpour() {
    let mut level = Level::default().grounded().raining(Rain::DOWNPOUR);
    let barrel = level.crate_at(Flammable::OIL, [0.7, 0.0]);
    level.run(30.0);
    level.pour([0.0, 1.0, 0.0], 0.2);
    level.0.step();
    level.0.fires_mut().ignite_at(Vec3::ZERO, 0.1).unwrap();
    level.run(12.0);
    assert!(level.burns(barrel));
}
