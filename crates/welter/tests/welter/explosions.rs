//! Explosions, shots into water, and aimed smoke.

use welter::glam::Vec3;
use welter::{
    Explosion, Fireball, Flammable, GroundFuel, Hearing, Id, Impacts, Lighting, NoiseKind, Pose, Rain,
    Region, SeaState, Shape, Smoke, Water, Wind,
};

use crate::elements::{WATER, extent, on_and_off};
use crate::level::Level;

impl Level {
    pub fn explode(&mut self, explosion: Explosion) {
        self.0.impacts_mut().explode(&explosion).unwrap();
        self.0.step();
    }

    fn strength_on(&self, target: Id) -> f32 {
        self.0.impacts().hits().iter().filter(|hit| hit.target == target).map(|hit| hit.strength).sum()
    }

    fn spray(&self) -> f32 {
        self.0.impacts().splashes().iter().map(|splash| splash.height).sum()
    }

    fn shoot(&mut self, from: impl Into<Vec3>, velocity: impl Into<Vec3>, mass: f32) -> f32 {
        self.0.impacts_mut().splash(from.into(), velocity.into(), mass).unwrap();
        self.0.step();
        self.spray()
    }
}

#[test]
fn one_call_gives_heat_light_a_push_of_air_smoke_noise_and_scorch_and_each_ends() {
    let (mut level, guard, near) = (Level::default().grounded(), Id::from_key(1), Vec3::new(3.0, 1.0, 0.0));
    level.0.sounds_mut().set_listener(guard, &Hearing::default(), Vec3::new(40.0, 1.6, 0.0)).unwrap();
    level.explode(Explosion::new(Vec3::Y * 0.5, 8.0));
    assert_eq!((level.0.impacts().explosions().len(), level.0.sounds().heard_by(guard).len()), (1, 1));
    level.run(0.05);
    let effects = |level: &Level| {
        [level.heat(near), level.0.light(near).unwrap().lux, level.0.winds().at(near).unwrap().x]
    };
    let [heat, lux, wind] = effects(&level);
    assert!(
        heat > 35.0 && lux > 1000.0 && wind > 5.0 && level.heat([8.5, 1.0, 0.0]) == 0.0,
        "{heat} {lux} {wind}"
    );
    assert!(level.0.impacts().explosions().is_empty() && level.0.impacts().hits().is_empty());
    level.run(1.5);
    let clearest = [2.0, 4.0, 6.0].map(|y| level.clearness([-9.0, y, 0.0], [9.0, y, 0.0]));
    assert!(
        clearest.iter().any(|&it| it < 0.3) && effects(&level) == [0.0; 3],
        "{clearest:?} {:?}",
        effects(&level)
    );
    level.run(15.0);
    assert_eq!(
        (level.smoke_amount(), [1.0, 5.0].map(|x| level.0.is_scorched(Vec3::X * x))),
        (0.0, [true, false])
    );
    level.run(Fireball::SCORCH_SECONDS);
    assert!(!level.0.is_scorched(Vec3::X));
}

#[test]
fn it_reports_each_actor_character_body_and_thing_once_by_the_square_of_its_nearness() {
    let mut level = Level::default().grounded();
    let (actor, character) = (level.lookout(0, [2.5, 0.0, 0.0]), level.character([0.0, 0.0, 5.0]));
    let (thing, wall) =
        (level.cube(Flammable::WOOD, [-8.0, 0.0]), level.block([-1.0, -3.0], [1.0, -2.0], 3.0));
    let (barrel, far) = (level.crate_at(Flammable::OIL, [0.0, 0.0]), level.lookout(0, [10.5, 0.0, 0.0]));
    level.put_character(actor, [2.5, 0.0, 0.0]);
    level.explode(Explosion::new(Vec3::Y * 0.8, 10.0).with_source(barrel));
    let strengths = [actor, character, thing, wall, barrel, far].map(|id| level.strength_on(id));
    let expected = [0.5625, 0.25, 0.0625, 0.64, 0.0, 0.0];
    assert!(
        strengths.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 0.01),
        "{strengths:?}"
    );
    let hits = level.0.impacts().hits();
    assert!(
        hits.is_sorted_by(|a, b| a.target < b.target)
            && hits.iter().any(|hit| hit.target == actor && hit.direction().x > 0.99)
    );
}

#[test]
fn a_wall_shields_from_its_blow_heat_fire_and_scorch_and_a_low_wall_or_a_loose_crate_does_not() {
    let mut level = Level::default().grounded();
    level.wall(1.0);
    level.block([-3.0, 1.0], [0.9, 1.3], 0.6);
    let loose = level.block([-2.0, -0.5], [-1.0, 0.5], 1.0);
    level.change_solid(loose, |solid| solid.body = Some(loose));
    let men = [[2.5, 0.0, 0.0], [0.0, 0.0, 3.0], [-3.0, 0.0, 0.0]].map(|feet| level.character(feet));
    let crates = [[2.2, 0.0], [0.0, -2.0]].map(|place| level.cube(Flammable::WOOD, place));
    level.explode(Explosion::new(Vec3::Y * 0.4, 10.0));
    assert_eq!(
        men.map(|man| [level.strength_on(man) > 0.3, level.exposure(man).heat > 35.0]),
        [[false; 2], [true; 2], [true; 2]]
    );
    assert_eq!(crates.map(|id| [level.strength_on(id) > 0.0, level.has_caught(id)]), [[false; 2], [true; 2]]);
    assert!(level.strength_on(loose) > 0.7);
    assert_eq!([2.0, 0.5].map(|x| level.0.is_scorched(Vec3::X * x)), [false, true]);
    level.run(0.5);
    assert_eq!(level.density([2.0, 1.0, 0.0]), 0.0);
}

#[test]
fn one_that_lies_on_or_just_in_the_ground_or_on_a_wall_reaches_its_own_side() {
    for depth in [0.0, 0.02, 0.2] {
        for is_terrain in [true, false] {
            let mut level = Level::default();
            _ = if is_terrain {
                level.terrain(40.0, 9, |_| 5.0)
            } else {
                level.block([-20.0, -20.0], [20.0, 20.0], 5.0)
            };
            let man = level.character([3.0, 5.0, 0.0]);
            level.explode(Explosion::new(Vec3::Y * (5.0 - depth), 6.0));
            assert!(
                (level.strength_on(man) - 0.25).abs() < 0.02,
                "{depth} {is_terrain}: {}",
                level.strength_on(man)
            );
        }
    }
    for x in [0.0, 0.01] {
        let mut level = Level::default().grounded();
        level.wall(0.0);
        let men = [-2.0, 2.0].map(|x| level.character([x, 0.0, 0.0]));
        level.explode(Explosion::new(Vec3::new(x, 1.0, 0.0), 6.0));
        assert_eq!(men.map(|man| level.strength_on(man) > 0.0), [true, false], "{x}");
    }
}

#[test]
fn it_lights_grass_and_petrol_unless_told_not_to_and_no_grass_that_rain_has_soaked() {
    let lit = [(true, Rain::NONE), (false, Rain::NONE), (true, Rain::HEAVY)].map(|(ignites, rain)| {
        let mut level = Level::default().grounded().raining(rain);
        let grass = level.patch(&GroundFuel::grass(Region::circle(9.0)), Vec3::ZERO);
        level.pour([1.0, 1.0, 0.0], 0.2);
        level.run(15.0);
        level.explode(Explosion::new(Vec3::Y * 0.5, 6.0).with_ignites(ignites));
        [level.burns(grass), level.burns(level.0.fires().puddles()[0].id)]
    });
    assert_eq!(lit, [[true; 2], [false; 2], [false, true]]);
}

#[test]
fn it_lights_what_floats_and_tells_nothing_of_what_has_sunk() {
    let mut level = Level::default().with_lake(2.0);
    let [afloat, _] =
        [0.2, -1.5].map(|y| level.thing(Flammable::WOOD, &Shape::cuboid(1.0, 1.0, 1.0), [1.5, y, 0.0]));
    level.0.step();
    level.explode(Explosion::new(Vec3::Y * 0.5, 10.0));
    assert_eq!(Vec::from_iter(level.0.fires().events().iter().map(|event| event.id)), [afloat]);
}

#[test]
fn a_sealed_room_keeps_out_the_air_and_the_light_of_one_and_keeps_in_the_smoke_of_another() {
    let mut level = Level::default().grounded();
    level.roofed(Pose::IDENTITY, [6.0, 3.0, 6.0], &[]);
    level.explode(Explosion::new(Vec3::new(4.5, 1.0, 0.0), 10.0));
    level.run(0.05);
    let inside = Vec3::new(2.0, 1.0, 0.0);
    assert_eq!((level.0.winds().at(inside).unwrap(), level.0.light(inside).unwrap().lux), (Vec3::ZERO, 0.0));
    level.run(20.0);
    assert_eq!(level.gathered(), 0.0);
    level.explode(Explosion::new(Vec3::Y, 5.0));
    level.run(20.0);
    assert!(
        level.density([0.0, 2.95, 0.0]) > 0.1 && level.density([4.0, 2.95, 0.0]) == 0.0,
        "{}",
        level.gathered()
    );
}

#[test]
fn its_flash_shows_a_man_in_the_dark_for_a_moment() {
    let mut level = Level::default();
    level.0.lights_mut().set_lighting(Some(&Lighting::DARK)).unwrap();
    let (guard, thief) = (level.lookout(0, [150.0, 0.0, 0.0]), level.lookout(1, Vec3::ZERO));
    assert!(!level.look(guard, thief).visible);
    level.explode(Explosion::new(Vec3::new(0.0, 1.0, 12.0), 6.0));
    assert!(level.look(guard, thief).visible);
    level.run(1.0);
    assert!(!level.look(guard, thief).visible);
}

#[test]
fn it_tears_a_hole_in_a_smoke_screen() {
    let mut level = Level::default();
    level.0.smokes_mut().set_source(Id::from_key(1), &Smoke::grenade(), Vec3::ZERO).unwrap();
    level.run(4.0);
    let before = level.density(Vec3::Y);
    level.explode(Explosion::new(Vec3::Y, 6.0));
    level.run(0.1);
    assert!(level.density(Vec3::Y) < 0.5 * before, "{before} {}", level.density(Vec3::Y));
}

#[test]
fn in_water_it_throws_a_column_and_under_it_has_no_fireball_but_still_hits_a_diver() {
    let at = |level: Level, y: f32| {
        let mut level = level.at_sea();
        let diver = level.character([2.0, y - 1.0, 0.0]);
        level.explode(Explosion::new(Vec3::Y * y, 8.0));
        assert!(
            level.strength_on(diver) > 0.5
                && level
                    .0
                    .impacts()
                    .splashes()
                    .iter()
                    .all(|it| (it.water, it.position) == (WATER, Vec3::ZERO))
        );
        let has_fireball = !level.0.impacts().fireballs().is_empty();
        assert_eq!(level.smoke_amount() > 0.0, has_fireball);
        (level.spray(), has_fireball)
    };
    let found = [9.0, 0.5, -1.0, -6.0, -40.0].map(|y| at(Level::default(), y));
    assert_eq!(
        found.map(|it| (it.0 > 0.0, it.1)),
        [(false, true), (true, true), (true, false), (true, false), (false, false)]
    );
    assert!(found[2].0 > 8.0 && found[3].0 < found[2].0, "{found:?}");
    let [_, off] = on_and_off(|it| &mut it.water_meets_explosions);
    assert_eq!(at(off, -1.0), (0.0, true));

    let mut level = Level::default().at_sea();
    level.slab(Pose::IDENTITY, [-20.0, -3.0, -20.0], [20.0, 1.0, 20.0]);
    level.explode(Explosion::new(Vec3::Y * 1.2, 8.0));
    assert_eq!(level.spray(), 0.0, "it is on land");
    assert_eq!(level.shoot([0.0, 3.0, 0.0], [90.0, -300.0, 0.0], 0.01), 0.0, "so is the shot");
}

#[test]
fn a_splash_grows_with_its_energy_and_a_cannonballs_is_several_metres_high() {
    let mut level = Level::default().at_sea();
    let [pebble, bullet, ball] = [(0.02, 10.0), (0.008, 800.0), (15.0, 150.0)]
        .map(|(mass, speed)| level.shoot([0.0, 3.0, 0.0], Vec3::new(0.8, -0.6, 0.0) * speed, mass));
    assert!(
        (0.02..0.3).contains(&pebble) && (0.5..2.0).contains(&bullet) && (4.0..12.0).contains(&ball),
        "{pebble} {bullet} {ball}"
    );
    assert!(level.0.impacts().splashes()[0].position.distance(Vec3::X * 4.0) < 0.01);
    level.0.step();
    assert_eq!(level.spray(), 0.0);
}

#[test]
fn a_shot_splashes_on_the_wave_that_it_meets_and_is_heard_unless_it_misses_or_a_pier_is_in_the_way() {
    let (mut level, guard) = (Level::default().with_water(Water::ocean(SeaState::MODERATE)), Id::from_key(1));
    level.slab(Pose::IDENTITY, [40.0, 3.0, -2.0], [50.0, 3.3, 2.0]);
    level.0.sounds_mut().set_listener(guard, &Hearing::default(), Vec3::Y * 5.0).unwrap();
    assert!(level.shoot([0.0, 5.0, 0.0], [400.0, -300.0, 0.0], 0.008) > 0.0);
    let point = level.0.impacts().splashes()[0].position;
    assert!(level.0.waters().sample(point).unwrap().unwrap().depth.abs() < 0.05);
    assert_eq!(level.0.sounds().heard_by(guard)[0].noise.kind, NoiseKind::Splash);
    assert!(level.shoot(point, [400.0, -300.0, 0.0], 0.008) > 0.0, "it is given the point of the hit");
    assert_eq!(
        [
            level.shoot([0.0, 5.0, 0.0], [400.0, 9.0, 0.0], 0.008),
            level.shoot([45.0, 5.0, 0.0], [0.0, -400.0, 0.0], 0.008)
        ],
        [0.0; 2]
    );
}

#[test]
fn a_guns_smoke_goes_where_it_is_aimed_once_and_not_through_a_wall() {
    for (smoke, reach) in [(Smoke::cannon(), 5.0..12.0), (Smoke::muzzle(), 1.0..3.5)] {
        for way in [Vec3::X, Vec3::NEG_Z, Vec3::new(-3.0, 0.0, 4.0)] {
            let mut level = Level::default().blowing(Wind::CALM);
            level.0.smokes_mut().burst(&smoke, Vec3::Y, way).unwrap();
            level.run(1.8);
            let along = |puff: &welter::Puff| {
                Vec3::new(
                    puff.position.dot(way.normalize()),
                    0.0,
                    puff.position.dot(way.normalize().cross(Vec3::Y)),
                )
            };
            let [low, high] = extent(level.0.smokes().puffs().iter().map(along));
            assert!(
                reach.contains(&high.x) && low.x > -0.3 && high.z - low.z < 0.4 * high.x,
                "{way}: {low} {high}"
            );
            level.run(8.0);
            assert!(level.0.smokes().puffs().is_empty());
        }
    }
    let mut level = Level::default();
    level.solid(&Shape::cuboid(0.1, 40.0, 40.0), Pose::at(Vec3::X));
    level.0.smokes_mut().burst(&Smoke::cannon(), Vec3::Y, Vec3::X).unwrap();
    level.run(2.0);
    assert!(level.smoke_amount() > 0.0 && level.0.smokes().puffs().iter().all(|puff| puff.position.x < 1.0));
}

#[test]
fn a_barrage_far_away_takes_no_scorch_from_here_and_bad_input_is_refused_by_name() {
    let mut level = Level::default();
    level.explode(Explosion::new(Vec3::ZERO, 5.0));
    (0..200).for_each(|n| level.explode(Explosion::new(Vec3::new(2000.0, 0.0, n as f32), 5.0)));
    assert!(level.0.impacts().fireballs().len() == Impacts::MAX_FIREBALLS && level.0.is_scorched(Vec3::ZERO));
    let before = level.0.checksum();
    for (result, field) in [
        (level.0.impacts_mut().explode(&Explosion::new(Vec3::NAN, 5.0)), "`position`"),
        (level.0.impacts_mut().explode(&Explosion::new(Vec3::ZERO, 0.0)), "`radius`"),
        (level.0.impacts_mut().splash(Vec3::ZERO, Vec3::INFINITY, 1.0), "`velocity`"),
        (level.0.impacts_mut().splash(Vec3::ZERO, Vec3::X, -1.0), "`mass`"),
        (level.0.smokes_mut().burst(&Smoke::cannon(), Vec3::ZERO, Vec3::NAN), "`direction`"),
    ] {
        assert!(result.unwrap_err().to_string().contains(field), "{field}");
    }
    assert_eq!(level.0.checksum(), before);
}

#[test]
fn a_pole_gives_no_cover_and_nor_does_a_wall_that_a_man_or_a_post_shows_over() {
    let mut level = Level::default().grounded();
    level.block([2.0, -0.05], [2.1, 0.05], 4.0);
    level.block([-2.3, -9.0], [-2.0, 9.0], 1.0);
    let post = level.solid(&Shape::capsule(0.3, 1.2), Pose::at(Vec3::new(-3.0, 0.9, 1.0)));
    let (man, actor) = (level.character([3.0, 0.0, 0.0]), level.lookout(0, [-3.0, 0.0, -1.0]));
    let low = level.solid(&Shape::cuboid(0.4, 0.4, 0.4), Pose::at(Vec3::new(-2.7, 0.2, 0.0)));
    level.explode(Explosion::new(Vec3::Y * 0.2, 10.0));
    assert_eq!([man, actor, post].map(|id| level.strength_on(id) > 0.35), [true; 3]);
    assert!(level.strength_on(low) == 0.0 && level.exposure(man).heat > 35.0);
}

#[test]
fn a_puddle_throws_less_spray_than_a_lake() {
    let [puddle, lake] = [(0.3, 0.03), (50.0, 9.0)].map(|(radius, depth)| {
        let mut level = Level::default().with_water(Water::lake(Region::circle(radius), depth));
        level.explode(Explosion::new(Vec3::ZERO, 8.0));
        level.spray()
    });
    assert!(lake > 8.0 && puddle < 0.15 * lake, "{puddle} {lake}");
}
