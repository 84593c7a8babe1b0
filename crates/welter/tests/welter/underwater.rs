//! Water against heat, smoke, sight, light, sound and the fuel that floats.

use welter::glam::{Vec2, Vec3};
use welter::{
    Exploration, Fan, Fire, GridSettings, GroundFuel, Id, Lamp, Noise, Pose, Region, RiverPoint, Save,
    SeaState, Sight, Smoke, Team, Unseen, Water,
};

use crate::elements::{WATER, extent, on_and_off};
use crate::level::Level;
use crate::saves::loaded;

fn flare() -> Fire {
    let mut flare = Fire::torch();
    flare.is_waterproof = true;
    flare
}

fn slick() -> GroundFuel {
    let mut oil = GroundFuel::oil(Region::circle(3.0));
    oil.burn_seconds = 60.0;
    oil
}

#[test]
fn no_heat_of_a_bonfire_on_a_raft_or_of_a_slick_reaches_under_the_water() {
    let [on, off] = on_and_off(|it| &mut it.water_shields).map(|level| {
        let mut level = level.at_sea();
        level.fire(Fire::bonfire(), [0.0, 0.3, 0.0]);
        let oil = level.patch(&slick(), [30.0, 0.0, 0.0]);
        level.0.fires_mut().ignite(oil).unwrap();
        level.run(5.0);
        [[0.0, -1.0, 0.0], [30.0, -0.3, 0.0], [2.0, 0.3, 0.0], [30.0, 0.3, 0.0]]
            .map(|point| level.heat(point))
    });
    assert!(on[..2] == [0.0; 2] && on[2] > 10.0 && on[3] > 10.0 && on[2..] == off[2..], "{on:?}");
    assert!(off[0] > 20.0 && off[1] > 10.0, "{off:?}");
}

#[test]
fn a_flare_under_water_warms_a_diver_and_lights_nothing_that_floats() {
    let [on, off] = on_and_off(|it| &mut it.water_shields).map(|level| {
        let mut level = level.at_sea();
        let oil = level.patch(&slick(), Vec3::ZERO);
        level.0.fires_mut().pour(Vec3::X * 20.0, 0.2).unwrap();
        [0.0, 20.0].into_iter().for_each(|x| _ = level.fire(flare(), [x, -0.1, 0.0]));
        let warms = [-0.3, 0.05].map(|y| level.heat([0.0, y, 0.0]) > 0.0);
        level.run(8.0);
        let is_petrol_lit =
            level.0.fires().puddles().first().is_none_or(|it| it.is_burnt || level.burns(it.id));
        (warms, [level.scorched_area(oil) > 0.0, is_petrol_lit])
    });
    assert_eq!([on, off], [([true, false], [false; 2]), ([true; 2], [true; 2])]);
}

#[test]
fn a_smoke_grenade_under_water_bubbles_up_and_a_deep_one_dies() {
    let sunk = |level: Level, depth: f32| {
        let mut level = level.at_sea();
        level.0.smokes_mut().set_source(Id::from_key(1), &Smoke::grenade(), Vec3::NEG_Y * depth).unwrap();
        level.run(4.0);
        level
    };
    let [on, off] = on_and_off(|it| &mut it.water_stops_smoke).map(|level| sunk(level, 3.0));
    let across = |level: &Level, y: f32| level.clearness([-9.0, y, 0.0], [9.0, y, 0.0]);
    assert_eq!((across(&on, -2.5), on.density([0.0, -0.5, 0.0])), (1.0, 0.0));
    assert!(on.0.smokes().puffs().iter().all(|puff| puff.position.y > -0.1));
    assert!(
        across(&on, 0.7) < 0.9 && across(&off, -2.5) < 0.1,
        "{} {}",
        across(&on, 0.7),
        across(&off, -2.5)
    );
    let amounts = [&sunk(Level::default(), 25.0), &on, &off].map(Level::smoke_amount);
    assert!(amounts[0] < 0.01 * amounts[2] && amounts[1] < 0.6 * amounts[2], "{amounts:?}");
}

#[test]
fn smoke_in_a_flooded_tunnel_does_not_come_out_through_its_roof() {
    let mut level = Level::default().at_sea();
    level.slab(Pose::IDENTITY, [-30.0, -1.0, -30.0], [30.0, 0.5, 30.0]);
    level.0.smokes_mut().set_source(Id::from_key(1), &Smoke::grenade(), Vec3::NEG_Y * 3.0).unwrap();
    level.run(3.0);
    assert_eq!(level.smoke_amount() + level.gathered(), 0.0);
}

#[test]
fn a_slick_burns_on_the_surface_however_it_is_lit() {
    let lights: [fn(&mut Level, Id); 4] = [
        |level, _| level.0.fires_mut().ignite_at(Vec3::ZERO, 7.0).unwrap(),
        |level, _| level.0.fires_mut().ignite_at(Vec3::Y * 0.3, 0.5).unwrap(),
        |level, oil| _ = level.0.fires_mut().ignite(oil).unwrap(),
        |level, _| _ = level.fire(Fire::campfire(), [0.0, 0.05, 0.0]),
    ];
    for (way, light) in lights.into_iter().enumerate() {
        for depth in [0.3, 4.0] {
            let mut level = Level::default().with_lake(depth);
            let oil = level.patch(&slick(), Vec3::ZERO);
            light(&mut level, oil);
            level.run(4.0);
            let ([low, high], area) = (extent(level.flames()), level.scorched_area(oil));
            assert!(low.y > 0.0 && high.y < 0.3 && area > 26.0, "{way}, {depth} m: {low} {high}, {area} m²");
        }
    }
}

#[test]
fn burning_oil_goes_down_a_river_at_its_speed() {
    let [on, off] = on_and_off(|it| &mut it.water_carries_fuel).map(|level| {
        let path =
            [[-20.0, 0.4], [80.0, -1.6]].map(|[x, y]| RiverPoint::new(Vec3::new(x, y, 0.0), 14.0, 2.0));
        let mut level = level.with_water(Water::river(path));
        let oil = level.patch(&slick(), Vec3::ZERO);
        level.0.fires_mut().ignite(oil).unwrap();
        for _ in 0..600 {
            // An engine sets the patch again wherever its entity is.
            level.0.fires_mut().set_patch(oil, &slick(), Pose::IDENTITY).unwrap();
            level.0.step();
        }
        let [low, high] = extent(level.flames());
        (low.midpoint(high), [0.0, 20.0].map(|x| level.heat([x, 0.3, 0.0]) > 10.0))
    });
    assert!(on.0.distance(Vec3::new(20.0, -0.28, 0.0)) < 0.4 && on.1 == [false, true], "{on:?}");
    assert!(off.0.length() < 0.4 && off.1 == [true, false], "{off:?}");
}

#[test]
fn burning_oil_follows_a_lake_up_and_down_and_lies_on_its_bed_once_it_is_drained() {
    for has_solid_bed in [true, false] {
        let lake = Water::lake(Region::circle(50.0), 4.0);
        let mut level = if has_solid_bed {
            Level::default().with_lake(4.0)
        } else {
            Level::default().with_water(lake.clone())
        };
        let oil = level.patch(&slick(), Vec3::ZERO);
        level.0.fires_mut().ignite(oil).unwrap();
        let assert_at = |level: &mut Level, height: f32| {
            level.run(1.0);
            let [low, high] = extent(level.flames());
            assert!(low.y > height && high.y < height + 0.3, "{has_solid_bed}, {height}: {low} {high}");
        };
        assert_at(&mut level, 0.0);
        for height in [1.5, -2.0, 0.0] {
            level.0.waters_mut().set(WATER, &lake.clone().with_level(height)).unwrap();
            assert_at(&mut level, height);
        }
        level.0.waters_mut().remove(WATER).unwrap();
        assert_at(&mut level, -4.0);
    }
}

#[test]
fn a_slick_rides_the_waves_stops_at_a_quay_and_stays_on_land() {
    let mut level = Level::default().with_water(Water::ocean(SeaState::MODERATE).with_current(Vec3::X));
    level.slab(Pose::IDENTITY, [12.0, -9.0, -40.0], [60.0, 3.0, 40.0]);
    let [afloat, ashore] = [[0.0, 0.0, 0.0], [30.0, 3.0, 0.0]].map(|place| level.patch(&slick(), place));
    [afloat, ashore].into_iter().for_each(|oil| _ = level.0.fires_mut().ignite(oil).unwrap());
    level.run(5.0);
    let flames = Vec::from_iter(level.flames().into_iter().filter(|flame| flame.x < 20.0));
    let depths = flames.iter().map(|&flame| level.0.waters().sample(flame).unwrap().unwrap().depth);
    let worst = depths.map(|depth| (depth + 0.12).abs()).fold(0.0, f32::max);
    assert!(flames.len() > 150 && worst < 0.1, "{} {worst}", flames.len());
    level.run(15.0);
    let [afloat, ashore] = [afloat, ashore].map(|oil| level.0.fires().patch(oil).unwrap().position());
    assert!((9.0..12.0).contains(&afloat.x) && ashore == Vec3::new(30.0, 3.0, 0.0), "{afloat} {ashore}");
}

#[test]
fn a_deep_diver_is_hidden_and_a_shallow_one_is_not() {
    for (depth, expected) in [(25.0, [Some(Unseen::Water), None]), (3.0, [None, None])] {
        let reasons = on_and_off(|it| &mut it.water_hides).map(|level| {
            let mut level = level.at_sea();
            let (guard, diver) = (level.lookout(0, [0.0, 2.0, 0.0]), level.lookout(1, [2.0, -depth, 0.0]));
            assert_eq!(level.look(guard, diver).reason, level.look(diver, guard).reason);
            level.look(guard, diver).reason
        });
        assert_eq!(reasons, expected, "{depth}");
    }
}

#[test]
fn a_tenth_of_the_light_gets_as_far_as_a_waters_visibility_for_actors_fans_grids_and_lamps() {
    for visibility in [4.0, 10.0, 25.0] {
        let mut level = Level::default()
            .with_water(Water::ocean(SeaState::STILL).with_level(9.0).with_visibility(visibility));
        let clarity = level.0.clarity(Vec3::ZERO, Vec3::X * visibility).unwrap();
        assert!((clarity - 0.1).abs() < 1.0e-4, "{clarity}");
        let diver = level.lookout(0, Vec3::ZERO);
        let others = [0.8, 1.2].map(|share| level.lookout(1, Vec3::X * share * visibility));
        let grid = GridSettings::new(Vec3::new(-32.0, 0.0, -32.0), Vec3::new(64.0, 3.0, 64.0), 0.5);
        level.0.perception_mut().set_grid(Team(0), Some(&grid)).unwrap();
        assert_eq!(others.map(|other| level.look(diver, other).visible), [true, false]);
        level.run(0.5);
        let is_shown = |share: f32| {
            level.0.perception().grid(Team(0)).unwrap().at(Vec3::Z * share * visibility)
                == Exploration::Visible
        };
        assert_eq!([0.7, 1.25].map(is_shown), [true, false], "{visibility}");

        let mut fan = Fan::new(96);
        level
            .0
            .update_fan(&mut fan, &Sight::new(40.0), Pose::IDENTITY, &level.0.perception().filter(), 0.0)
            .unwrap();
        assert!(fan.hits().all(|hit| (hit - visibility).abs() < 0.1), "{}", fan.hit(0));

        level
            .0
            .lights_mut()
            .set_lamp(Id::from_key(1), &Lamp::new(9000.0).with_range(99.0), Pose::at(Vec3::Y * 5.0))
            .unwrap();
        let lux = |level: &Level| level.0.light(Vec3::new(visibility, 5.0, 0.0)).unwrap().lux;
        let wet = lux(&level);
        level.0.waters_mut().remove(WATER).unwrap();
        assert!((wet / lux(&level) - 0.1).abs() < 0.01, "{wet} {}", lux(&level));
        assert!(level.look(diver, others[1]).visible);
    }
}

#[test]
fn a_wave_hides_swimmers_from_each_other_and_not_from_a_masthead() {
    let seen = |level: Level, sea: SeaState, height: f32| {
        let mut level = level.with_water(Water::ocean(sea.with_direction(Vec2::X)));
        let [one, other] = [0, 1].map(|team| level.lookout(team, Vec3::ZERO));
        let mut count = 0;
        for _ in 0..300 {
            for (id, x, height) in [(one, 0.0, height), (other, 120.0, -1.0)] {
                let surface = level.0.waters().surface(WATER).unwrap().height(Vec2::X * x).unwrap();
                level.change_actor(id, |actor| actor.pose.position = Vec3::new(x, surface + height, 0.0));
            }
            level.run(0.1);
            count += usize::from(level.0.perception().sees(one, other));
        }
        count
    };
    let [on, off] = on_and_off(|it| &mut it.water_hides).map(|level| seen(level, SeaState::STORM, -1.0));
    let [calm, masthead] = [(SeaState::STILL, -1.0), (SeaState::STORM, 60.0)]
        .map(|(sea, height)| seen(Level::default(), sea, height));
    assert!(on < 100 && off == 300 && calm == 300 && masthead > 270, "{on} {off} {calm} {masthead}");
}

#[test]
fn a_crowd_among_waves_sees_the_same_after_a_load() {
    let mut level = Level::default().with_water(Water::ocean(SeaState::ROUGH));
    let crowd = Vec::from_iter(
        (0..400).map(|n| level.lookout(n as u8 % 2, [(n % 20) as f32 * 2.0, -0.5, (n / 20) as f32 * 2.0])),
    );
    level.run(0.2);
    let again = loaded(&Save::new(&level.0).to_bytes());
    let pairs = crowd[..20].iter().flat_map(|&viewer| crowd.iter().map(move |&target| (viewer, target)));
    assert_eq!(
        pairs.filter(|&(a, b)| level.0.perception().sees(a, b) != again.perception().sees(a, b)).count(),
        0
    );
}

#[test]
fn a_noise_loses_thirty_decibels_across_the_surface_either_way() {
    let [on, off] = on_and_off(|it| &mut it.water_muffles).map(|level| {
        let mut level = level.at_sea();
        [(5.0, -5.0, 100.0), (-5.0, 5.0, 100.0), (-5.0, -15.0, 100.0), (5.0, 15.0, 100.0), (5.0, -5.0, 70.0)]
            .map(|(ear, source, loudness)| {
                level
                    .loudness(Vec3::Y * ear, Noise::new(Vec3::Y * source, loudness))
                    .map(|level| level.round() as i32)
            })
    });
    assert_eq!(on, [Some(50), Some(50), Some(80), Some(80), None]);
    assert_eq!(off, [80, 80, 80, 80, 50].map(Some));
}

#[test]
fn blood_that_is_poured_just_under_the_ground_lands_on_it() {
    for (height, sunk, is_terrain) in
        [(5.0, 0.01, true), (5.0, 0.2, true), (-5.0, 0.01, true), (5.0, 0.01, false), (5.0, 0.5, false)]
    {
        let mut level = Level::default();
        if is_terrain {
            level.terrain(40.0, 9, |place| height + 0.1 * place.y);
        } else {
            level.block([-9.0, -9.0], [9.0, 9.0], height);
        }
        level.0.blood_mut().pour(Vec3::new(1.0, height - sunk, 0.0), 0.3, 0.0).unwrap();
        level.run(0.1);
        let center = level.0.blood().center_of(&level.0.blood().marks()[0]).unwrap();
        assert!((center.y - height).abs() < 0.03, "{height} {sunk} {is_terrain}: {center}");
    }
    let mut level = Level::default().grounded();
    level.slab(Pose::IDENTITY, [-1.0, 0.7, -1.0], [1.0, 0.75, 1.0]);
    level.0.blood_mut().pour(Vec3::Y * 0.65, 0.3, 0.0).unwrap();
    level.run(0.1);
    assert!(level.0.blood().center_of(&level.0.blood().marks()[0]).unwrap().y < 0.01, "it is under a table");
}

#[test]
fn a_swimmer_whose_head_alone_is_out_of_still_water_is_seen_from_afar() {
    let mut level = Level::default().at_sea();
    let guard = level.lookout(0, [0.0, 0.0, 0.0]);
    let men = [-1.3, -2.5].map(|y| level.lookout(1, [90.0, y, 0.0]));
    assert_eq!(men.map(|man| level.look(guard, man).reason), [None, Some(Unseen::Water)]);
}

#[test]
fn a_slick_does_not_burn_on_past_the_end_of_its_river() {
    let path = [-20.0, 6.0].map(|x| RiverPoint::new(Vec3::X * x, 14.0, 2.0));
    let mut level = Level::default().with_water(Water::river(path));
    let oil = level.patch(&slick(), Vec3::ZERO);
    level.0.fires_mut().ignite(oil).unwrap();
    level.run(12.0);
    let is_on_water = |flame: &Vec3| level.0.waters().sample(flame.with_y(0.0)).unwrap().is_some();
    assert!(!level.flames().is_empty() && level.flames().iter().all(is_on_water), "{:?}", level.flames());
}
