//! The scene of `open_world`: 4 km of terrain, 200,000 solids that stream, 300 that move, 100,000 flammables, a burning town,
//! 250 ponds, 2,000 actors, and 64 players who fight with smoke and blood. Light rain falls, and grass is painted over all of it, which
//! burns in four places. It has no zone, so nothing is parked.

use std::f32::consts::TAU;

use welter::glam::{UVec2, Vec2, Vec3};
use welter::{
    Actor, Environment, FireShape, Flammable, FuelMask, GroundFuel, HeightField, Id, Pose, Rain, Region,
    SeaState, Settings, Shape, Sight, Smoke, Solid, SolidShape, Team, Water, Wind, Wound, random,
};

const SIDE: f32 = 4000.0;
const SOLIDS: usize = 200_000;
/// This many solids are removed in each tick, and as many are added.
const STREAMED: usize = 50;
const CARS: usize = 300;
const FLAMMABLES: usize = 100_000;
const BARNS: usize = 180;
const GRASS_FIRES: usize = 4;
const PONDS: usize = 250;
const ACTORS: usize = 2000;
const PLAYERS: usize = 64;
/// Each player draws blood once in the first of these many ticks, and throws a grenade once in the second.
const FIGHT_TICKS: [usize; 2] = [240, 1800];
const SNAPSHOTS: usize = 8;

#[derive(Clone, Copy)]
enum Kind {
    Terrain,
    Solid,
    Car,
    Flammable,
    Barn,
    Pond,
    Actor,
    Wound,
    Grenade,
    Grass,
}

fn id(kind: Kind, n: usize) -> Id {
    Id::from_key((kind as u64) << 40 | n as u64)
}

fn on_ground(plan: Vec2) -> Vec3 {
    Vec3::new(plan.x, 20.0 + 8.0 * (plan.x / 130.0).sin() * (plan.y / 170.0).cos(), plan.y)
}

fn scattered(kind: Kind, n: usize) -> Vec2 {
    Vec2::from([0, 1].map(|axis| random([kind as usize, n, axis]) - 0.5)) * (SIDE - 100.0)
}

/// A level is streamed in tiles, so each run of 200 items lies in one square of 125 m. There are 1,024 of those.
fn tiled(kind: Kind, n: usize) -> Vec3 {
    let tile = Vec2::new((n / 200 % 32) as f32, (n / 6400 % 32) as f32);
    on_ground((tile - 15.5) * 125.0 + scattered(kind, n) * (125.0 / SIDE))
}

/// Where someone is who goes round a circle of 12 m at `speed`.
fn circling(center: Vec2, n: usize, speed: f32, tick: usize) -> Vec3 {
    on_ground(center + 12.0 * Vec2::from_angle(TAU * random(n) + speed / 12.0 * tick as f32 / 60.0))
}

pub struct WideLand {
    env: Environment,
    ring: Vec<Environment>,
    shapes: [SolidShape; 2],
    /// The 200,000 solids that stream, and those that stay in a larger idle world.
    solid_count: usize,
    /// The middles of the actors' circles. The first are the players', each of whom has an enemy in the next ones.
    posts: Vec<Vec2>,
}

impl WideLand {
    /// `idle` multiplies the solids, the flammables and the ponds. Those that it adds lie in further lands to the east.
    pub fn new(idle: usize) -> Self {
        let settings = Settings::default()
            .with_max_solids(idle << 20)
            .with_max_flammables(idle << 20)
            .with_max_waters(256 * idle);
        let mut env = Environment::new(settings).unwrap();
        env.winds_mut().set_wind(&Wind::new(Vec3::X * 3.0)).unwrap();
        let height = |node: UVec2| on_ground((node.as_vec2() / 2048.0 - 0.5) * SIDE).y;
        let terrain =
            Shape::HeightField(HeightField::from_fn(UVec2::splat(2049), Vec2::splat(SIDE), height).unwrap());
        env.solids_mut()
            .set(id(Kind::Terrain, 0), &Solid::new(&SolidShape::new(&terrain).unwrap(), Pose::IDENTITY))
            .unwrap();
        let shapes = [Shape::cuboid(1.5, 3.0, 1.5), Shape::cuboid(2.0, 1.6, 4.5)]
            .map(|it| SolidShape::new(&it).unwrap());
        let [cube, barn] = [Shape::cuboid(1.0, 1.0, 1.0), Shape::cuboid(14.0, 8.0, 10.0)]
            .map(|it| FireShape::new(&it).unwrap());
        for land in 0..idle {
            let (east, first) = (Vec3::X * SIDE * land as f32, land << 32);
            for n in 0..SOLIDS {
                let solid = Solid::new(&shapes[0], Pose::at(tiled(Kind::Solid, n) + east));
                env.solids_mut().set(id(Kind::Solid, first + n), &solid).unwrap();
            }
            for n in 0..FLAMMABLES {
                let pose = Pose::at(tiled(Kind::Flammable, 2 * n) + east + Vec3::Y * 0.5);
                env.fires_mut()
                    .set_flammable(id(Kind::Flammable, first + n), &Flammable::WOOD, &cube, pose)
                    .unwrap();
            }
            for n in 0..PONDS {
                let sea = if n == 0 { SeaState::CALM } else { SeaState::STILL };
                let pond = Water::lake(Region::circle(15.0), 3.0)
                    .with_position(on_ground(scattered(Kind::Pond, n)) + east);
                env.waters_mut().set(id(Kind::Pond, first + n), &pond.with_sea(sea)).unwrap();
            }
        }
        for n in 0..BARNS {
            let place = on_ground(Vec2::new((n % 14) as f32, (n / 14) as f32) * 25.0 + 900.0) + Vec3::Y * 4.0;
            env.fires_mut()
                .set_flammable(id(Kind::Barn, n), &Flammable::WOOD.with_fuel(1.0e4), &barn, Pose::at(place))
                .unwrap();
            env.fires_mut().ignite(id(Kind::Barn, n)).unwrap();
        }
        for n in 0..CARS {
            let car = Solid::new(&shapes[1], Pose::at(on_ground(scattered(Kind::Car, n))))
                .with_body(Some(id(Kind::Car, n)));
            env.solids_mut().set(id(Kind::Car, n), &car).unwrap();
        }
        env.weather_mut().set_rain(&Rain::LIGHT).unwrap();
        // There is a road every 100 m, and no grass in the town.
        let has_grass = |texel: UVec2| (texel % 50).min_element() > 2 && texel.min_element() < 1430;
        let mask = FuelMask::from_fn(UVec2::splat(2000), has_grass).unwrap();
        let grass = GroundFuel::grass(Region::rectangle(SIDE, SIDE)).with_mask(mask);
        env.fires_mut().set_patch(id(Kind::Grass, 0), &grass, Pose::at(Vec3::Y * 20.0)).unwrap();
        for n in 0..GRASS_FIRES {
            env.fires_mut().ignite_at(on_ground(Vec2::new(-950.0 + 300.0 * n as f32, 50.0)), 2.0).unwrap();
        }
        let posts = (0..ACTORS)
            .map(|n| scattered(Kind::Actor, if n < 2 * PLAYERS { n % PLAYERS } else { n }))
            .collect();
        env.step();
        Self { ring: vec![env.clone(); SNAPSHOTS], env, shapes, solid_count: idle * SOLIDS, posts }
    }

    /// Does the game's part of a tick, steps, and takes a snapshot.
    pub fn tick(&mut self) {
        let (tick, env) = (self.env.tick() as usize - 1, &mut self.env);
        for n in STREAMED * tick..STREAMED * (tick + 1) {
            env.solids_mut().remove(id(Kind::Solid, n)).unwrap();
            let solid = Solid::new(&self.shapes[0], Pose::at(tiled(Kind::Solid, n + SOLIDS)));
            env.solids_mut().set(id(Kind::Solid, n + SOLIDS), &solid).unwrap();
        }
        for n in 0..CARS {
            let place = circling(scattered(Kind::Car, n), n, 10.0, tick) + Vec3::Y * 0.8;
            env.solids_mut().set_pose(id(Kind::Car, n), Pose::at(place)).unwrap();
        }
        for (n, &post) in self.posts.iter().enumerate() {
            let (place, team) = (circling(post, n, 2.0, tick), Team((n / PLAYERS % 2) as u8));
            let actor = Actor::new(Pose::at(place)).with_team(team).with_sight(Sight::new(40.0));
            env.perception_mut().set(id(Kind::Actor, n), &actor).unwrap();
            if n < PLAYERS {
                fight(env, n, place, tick);
            }
        }
        env.step();
        self.ring[tick % SNAPSHOTS].clone_from(env);
    }

    pub fn assert_is_busy(&self) {
        let (env, blood) = (&self.env, self.env.blood());
        assert_eq!(env.solids().solid_count(), 1 + self.solid_count + CARS);
        assert!(env.fires().plumes().count() >= BARNS && env.smokes().puffs().len() > 850);
        assert!(env.fires().patches().all(|(_, grass)| grass.scorched_area() > 100.0));
        assert!(
            blood.marks().len() > 10_000
                && blood.droplets().len() > 500
                && env.perception().sightings().len() > 200
        );
    }
}

fn fight(env: &mut Environment, player: usize, place: Vec3, tick: usize) {
    let [is_hit, throws] =
        FIGHT_TICKS.map(|period| (tick + player * period / PLAYERS).is_multiple_of(period));
    let [wound, grenade] = [Kind::Wound, Kind::Grenade].map(|kind| id(kind, player));
    if is_hit {
        env.blood_mut().remove(wound).ok();
    }
    if is_hit || env.blood().flow(wound).is_ok() {
        env.blood_mut().set_wound(wound, &Wound::shot(place + Vec3::Y * 1.3, Vec3::X)).unwrap();
    }
    if throws {
        env.smokes_mut().remove(grenade).ok();
        env.smokes_mut().set_source(grenade, &Smoke::grenade(), place).unwrap();
    }
}
