use welter::glam::{Vec2, Vec3};
use welter::{
    Couplings, Exploration, Fan, Fire, FireChange, FireShape, Flammable, GridSettings, GroundFuel, Id, Pose,
    PuffKind, Region, RiverPoint, SeaState, Shape, Sight, Smoke, Team, Unseen, Water, Wind, Wound,
};

use crate::elements::WATER;
use crate::level::Level;

/// The same level with every coupling on, and with one off.
fn pair(turn_off: fn(&mut Couplings), build: impl Fn(&mut Level)) -> [Level; 2] {
    [true, false].map(|is_on| {
        let (mut level, mut couplings) = (Level::at_rate(60.0), Couplings::default());
        couplings.wind_drives_sea = true;
        if !is_on {
            turn_off(&mut couplings);
        }
        level.0.set_couplings(&couplings).unwrap();
        build(&mut level);
        level
    })
}

impl Level {
    pub fn flood(&mut self, height: f32) {
        self.0.waters_mut().set(WATER, &Water::lake(Region::circle(60.0), 9.0).with_level(height)).unwrap();
    }

    fn put_crate(&mut self, key: u64, wood: &Flammable, place: Vec3) -> Id {
        let cube = FireShape::new(&Shape::cuboid(1.0, 1.0, 1.0)).unwrap();
        self.0.fires_mut().set_flammable(Id::from_key(key), wood, &cube, Pose::at(place)).unwrap();
        Id::from_key(key)
    }

    pub fn burns(&self, id: Id) -> bool {
        self.0.fires().burn(id).unwrap().intensity.is_some()
    }

    fn steam(&self) -> usize {
        self.0.smokes().puffs().iter().filter(|puff| puff.kind == PuffKind::Steam).count()
    }

    pub fn smell(&self, place: Vec3) -> f32 {
        self.0.scent(place).unwrap().map_or(0.0, |scent| scent.strength)
    }
}

#[test]
fn water_puts_a_thing_out_with_steam_once_its_middle_is_under() {
    let cargo = Id::from_key(1);
    let [mut on, off] = pair(
        |it| it.water_douses = false,
        |level| {
            level.flood(0.0);
            level.put_crate(1, &Flammable::WOOD, Vec3::Y * 0.1);
            level.0.fires_mut().ignite(cargo).unwrap();
            level.run(3.0);
            assert!(level.burns(cargo) && level.steam() == 0);
            level.put_crate(1, &Flammable::WOOD, Vec3::Y * -0.1);
            level.0.step();
        },
    );
    assert!(!on.burns(cargo) && off.burns(cargo) && off.steam() == 0);
    assert_eq!(
        on.0.fires().events().iter().map(|event| event.change).collect::<Vec<_>>(),
        [FireChange::Extinguished]
    );
    on.run(0.6);
    assert!(on.0.transmittance(Vec3::new(-5.0, 1.0, 0.0), Vec3::new(5.0, 1.0, 0.0)).unwrap() < 0.5);
    on.run(3.0);
    assert_eq!(on.steam(), 0);
}

#[test]
fn what_has_been_in_water_resists_fire_until_it_dries() {
    let mut wood = Flammable::WOOD;
    wood.drying_seconds = 60.0;
    let seconds_to_catch = |dipped: f32, aired: f32| {
        let mut level = Level::at_rate(60.0);
        level.flood(0.0);
        level.put_crate(1, &wood, Vec3::Y * dipped);
        level.0.step();
        let cargo = level.put_crate(1, &wood, Vec3::new(1.0, 2.5, 0.0));
        level.run(aired);
        level.0.fires_mut().set_source(Id::from_key(2), &Fire::campfire(), Vec3::Y * 2.0).unwrap();
        (0..6000).find(|_| (level.0.step(), level.burns(cargo)).1).unwrap() as f32 / 60.0
    };
    let dry = seconds_to_catch(1.0, 0.0);
    assert!(seconds_to_catch(-1.0, 0.0) > 3.0 * dry, "{dry}");
    assert_eq!(seconds_to_catch(-1.0, 61.0), dry);
}

#[test]
fn rising_water_soaks_what_lies_still_and_puts_out_grass_but_not_oil_or_a_flare() {
    let mut level = Level::at_rate(60.0);
    level.flood(-1.0);
    let ([grass, oil, camp, lamp], mut flare) = ([1, 2, 3, 4].map(Id::from_key), Fire::torch());
    flare.is_waterproof = true;
    let crates: Vec<_> =
        (0..40).map(|n| level.put_crate(10 + n, &Flammable::WOOD, Vec3::new(n as f32, 0.5, 20.0))).collect();
    let fires = level.0.fires_mut();
    fires.set_patch(grass, &GroundFuel::grass(Region::circle(9.0)), Pose::IDENTITY).unwrap();
    fires.set_patch(oil, &GroundFuel::oil(Region::circle(2.0)), Pose::at(Vec3::X * -30.0)).unwrap();
    fires.set_source(camp, &Fire::campfire(), Vec3::Z * -30.0).unwrap();
    fires.set_source(lamp, &flare, Vec3::Z * -40.0).unwrap();
    [grass, oil].into_iter().for_each(|patch| _ = fires.ignite(patch).unwrap());
    level.run(4.0);
    assert_eq!([grass, oil, camp, lamp].map(|id| level.burns(id)), [true; 4]);
    level.flood(1.0);
    level.run(0.3);
    assert_eq!([grass, oil, camp, lamp].map(|id| level.burns(id)), [false, true, false, true]);
    assert!(crates.iter().all(|&id| level.0.fires().burn(id).unwrap().wetness > 0.99) && level.steam() > 10);
}

fn screened() -> [Level; 2] {
    pair(
        |it| it.smoke_hides = false,
        |level| {
            level.actor(Team(0), Sight::new(20.0), [-8.0, 0.0]);
            level.actor(Team(1), Sight::new(20.0), [8.0, 0.0]);
            let grid = GridSettings::new(Vec3::new(-20.0, 0.0, -20.0), Vec3::new(40.0, 3.0, 40.0), 0.5);
            level.0.perception_mut().set_grid(Team(0), Some(&grid)).unwrap();
            level.0.smokes_mut().set_source(Id::from_key(9), &Smoke::grenade(), Vec3::ZERO).unwrap();
            level.0.step();
            assert_eq!(level.0.perception().sightings().len(), 2);
            level.run(4.0);
        },
    )
}

#[test]
fn thick_smoke_hides_both_ways_and_is_given_as_the_reason_until_it_has_thinned() {
    let [mut on, off] = screened();
    let [(player, enemy), _] = off.0.perception().sightings().try_into().unwrap();
    assert!(on.0.perception().sightings().is_empty());
    for (viewer, target) in [(player, enemy), (enemy, player)] {
        let look = on.0.look(viewer, target).unwrap();
        assert_eq!((look.reason, look.line_of_sight_clear), (Some(Unseen::Smoke), true));
    }
    let behind = |level: &Level| level.0.perception().grid(Team(0)).unwrap().at(Vec3::X * 8.0);
    assert_eq!([&on, &off].map(behind), [Exploration::Explored, Exploration::Visible]);
    assert!(on.0.perception().is_visible(Team(0), Vec3::new(-8.0, 0.0, 12.0)));
    on.run(25.0);
    assert!(on.0.perception().sightings().len() == 2 && behind(&on) == Exploration::Visible);
}

#[test]
fn a_fans_rays_end_where_a_tenth_of_the_light_is_left() {
    let [mut on, off] = screened();
    on.0.blast(Vec3::new(-2.0, 1.0, 0.0), 1.5).unwrap();
    on.run(0.3);
    let [hazy, clear] = [&on, &off].map(|Level(env)| {
        let mut fan = Fan::new(192);
        env.update_fan(
            &mut fan,
            &Sight::new(20.0),
            Pose::at(Vec3::X * -8.0),
            &env.perception().filter(),
            0.0,
        )
        .unwrap();
        fan
    });
    assert!(clear.hits().all(|hit| hit == 20.0) && hazy.hits().filter(|&hit| hit < 20.0).count() > 15);
    for (ray, hit) in hazy.hits().enumerate() {
        let way = Vec3::new(hazy.direction(ray).x, 0.0, hazy.direction(ray).y);
        let light = |along: f32| on.0.transmittance(hazy.eye(), hazy.eye() + way * along).unwrap();
        assert!(
            light(hit - 0.4) > 0.08 && (hit == 20.0 || light(hit + 0.4) < 0.12),
            "{ray}: {hit} {}",
            light(hit)
        );
    }
}

#[test]
fn an_actor_on_fire_is_seen_from_twice_as_far() {
    for (distance, expected) in [(9.0, [true, true]), (19.0, [true, false]), (21.0, [false, false])] {
        let seen = pair(|it| it.burning_range = 1.0, |_| {}).map(|mut level| {
            let guard = level.actor(Team(0), Sight::new(10.0), [0.0, 0.0]);
            let thief = level.actor(Team(1), Sight::new(1.0), [0.0, distance]);
            assert_eq!(level.look(guard, thief).visible, distance < 10.0);
            level.0.fires_mut().set_source(thief, &Fire::torch(), Vec3::Z * distance).unwrap();
            level.look(guard, thief).visible
        });
        assert_eq!(seen, expected, "{distance}");
    }
}

#[test]
fn blood_in_a_river_drifts_at_its_speed_and_is_smelled_downstream() {
    let [mut on, off] = pair(
        |it| it.blood_dissolves = false,
        |level| {
            let path = [-20.0, 80.0].map(|x| RiverPoint::new(Vec3::new(x, -1.0, 0.0), 12.0, 1.5));
            level.0.waters_mut().set(WATER, &Water::river(path)).unwrap();
            level.0.blood_mut().spatter(&Wound::severance(Vec3::Y, Vec3::NEG_Y)).unwrap();
            level.run(2.0);
        },
    );
    assert!(
        off.0.blood().plumes().is_empty()
            && !off.0.blood().marks().is_empty()
            && on.0.blood().marks().is_empty()
    );
    let (first, nose) = (on.0.blood().plumes()[0], Vec3::X * 18.0);
    assert_eq!((on.smell(nose), first.water, first.position.y), (0.0, WATER, -1.0));
    on.run(10.0);
    let later = on.0.blood().plumes()[0];
    assert!((later.position - first.position).distance(Vec3::X * 15.0) < 0.01);
    assert!(later.radius() > 1.5 * first.radius() && later.strength() < first.strength());
    assert!(on.smell(nose) > 0.05 && on.smell(Vec3::ZERO) == 0.0, "{}", on.smell(nose));
    on.run(30.0);
    assert!(on.0.blood().plumes().is_empty());
}

#[test]
fn a_plume_stops_at_a_quay_and_there_are_never_too_many() {
    let mut level = Level::at_rate(60.0);
    level.0.waters_mut().set(WATER, &Water::ocean(SeaState::STILL).with_current(Vec3::X)).unwrap();
    level.solid(&Shape::cuboid(2.0, 4.0, 4100.0), Pose::at(Vec3::X * 4.0));
    (0..2000).for_each(|n| level.0.blood_mut().pour(Vec3::new(0.0, 1.0, n as f32), 0.2, 0.0).unwrap());
    level.run(6.0);
    let plumes = level.0.blood().plumes();
    assert!(
        (welter::Blood::MAX_PLUMES * 7 / 8..=welter::Blood::MAX_PLUMES).contains(&plumes.len())
            && plumes.iter().all(|it| (2.8..3.0).contains(&it.position.x))
    );
}

#[test]
fn rising_water_washes_away_the_pools_that_it_covers() {
    let [on, off] = pair(
        |it| it.water_washes = false,
        |level| {
            level.flood(-0.5);
            level.block([-9.0, -9.0], [0.0, 9.0], 1.0);
            level.block([0.0, -9.0], [9.0, 9.0], 2.0);
            (-8..8).for_each(|x| {
                level.0.blood_mut().pour(Vec3::new(x as f32 + 0.5, 3.0, 0.0), 0.3, 0.0).unwrap()
            });
            level.run(1.0);
            assert_eq!(level.0.blood().marks().len(), 16);
            level.flood(1.5);
            level.run(3.0);
        },
    );
    let blood = on.0.blood();
    assert!(
        blood.marks().len() == 8 && blood.marks().iter().all(|mark| blood.center_of(mark).unwrap().x > 0.0)
    );
    assert_eq!((blood.plumes().len(), off.0.blood().marks().len(), off.0.blood().plumes().len()), (8, 16, 0));
}

#[test]
fn wind_carries_scent_downwind_and_keeps_it_from_upwind() {
    let [on, off] = pair(
        |it| it.wind_carries_scent = false,
        |level| {
            level.0.winds_mut().set_wind(&Wind::new(Vec3::X * 6.0).with_gustiness(0.0)).unwrap();
            level.0.blood_mut().pour(Vec3::Y, 0.5, 0.0).unwrap();
            level.0.step();
        },
    );
    let noses =
        [[12.0, 0.0], [17.0, 0.0], [-3.0, 0.0], [0.0, 3.0], [12.0, 4.0]].map(|[x, z]| Vec3::new(x, 0.3, z));
    assert_eq!(noses.map(|nose| on.smell(nose) > 0.0), [true, false, false, true, false]);
    assert_eq!(noses.map(|nose| off.smell(nose) > 0.0), [false, false, true, true, false]);
    assert!(on.0.scent(noses[0]).unwrap().unwrap().direction.x < -0.99);
}

#[test]
fn the_wind_raises_an_oceans_sea_without_a_jump_and_leaves_a_lakes() {
    let [mut on, off] = pair(
        |it| it.wind_drives_sea = false,
        |level| {
            level.0.waters_mut().set(WATER, &Water::ocean(SeaState::CALM)).unwrap();
            level
                .0
                .waters_mut()
                .set(Id::from_key(1), &Water::lake(Region::circle(5.0), 1.0).with_position(Vec3::Y * 50.0))
                .unwrap();
            let mut height = level.0.waters().surface(WATER).unwrap().height(Vec2::ZERO).unwrap();
            for tick in 0..1500 {
                level.0.winds_mut().set_wind(&Wind::new(Vec3::Z * (0.02 * tick as f32).min(13.0))).unwrap();
                level.0.step();
                let now = level.0.waters().surface(WATER).unwrap().height(Vec2::ZERO).unwrap();
                assert!((now - std::mem::replace(&mut height, now)).abs() < 0.1, "{tick}");
            }
        },
    );
    let reach = |level: &Level, id| level.0.waters().surface(id).unwrap().reach();
    let own = |sea: SeaState| sea.waves().unwrap().iter().map(|wave| wave.amplitude).sum::<f32>();
    assert!(
        (reach(&on, WATER) / own(SeaState::ROUGH) - 1.0).abs() < 0.08 && reach(&on, Id::from_key(1)) == 0.0
    );
    assert!(matches!(on.0.waters().sea(WATER), Ok(SeaState::Wind { direction, .. }) if direction.y > 0.999));
    assert_eq!(reach(&off, WATER), own(SeaState::CALM));
    on.0.set_couplings(&Couplings::NONE).unwrap();
    on.run(5.1);
    assert_eq!(reach(&on, WATER), own(SeaState::CALM));
}
