//! A server's world: 4 km of hills, 50,000 solids, 20,000 trees, an ocean, sixteen patches of grass with four fires, and players in
//! sixteen teams who see 250 m. For each 64 of them 16 carry torches, two are hit in a second, and one throws a grenade in 5 s.

use std::f32::consts::TAU;

use welter::glam::{UVec2, Vec2, Vec3};
use welter::{
    Actor, Environment, Fire, FireShape, Flammable, GroundFuel, HeightField, Id, Pose, Region, SeaState,
    Shape, Sight, Smoke, Solid, SolidShape, Team, Water, Wind, Wound, random,
};

const SIDE: f32 = 4000.0;
const TEAMS: usize = 16;

#[derive(Clone, Copy)]
enum Kind {
    Player,
    Torch,
    Wound,
    Grenade,
    Grass,
    Land,
    Tree,
    Rock,
}

fn id(kind: Kind, n: usize) -> Id {
    Id::from_key((n as u64) << 3 | kind as u64)
}

fn on_ground(plan: Vec2) -> Vec3 {
    Vec3::new(plan.x, 20.0 + 8.0 * libm::sinf(plan.x / 130.0) * libm::cosf(plan.y / 170.0), plan.y)
}

fn scattered(kind: Kind, n: usize) -> Vec2 {
    Vec2::from([0, 1].map(|axis| random([kind as usize, n, axis]) - 0.5)) * (SIDE - 400.0)
}

pub fn team_of(player: usize) -> Team {
    Team((player % TEAMS) as u8)
}

/// What the server and every client have.
pub fn level() -> Environment {
    let mut env = Environment::default();
    let height = |node: UVec2| on_ground((node.as_vec2() / 1024.0 - 0.5) * SIDE).y;
    let terrain =
        Shape::HeightField(HeightField::from_fn(UVec2::splat(1025), Vec2::splat(SIDE), height).unwrap());
    let [terrain, rock] = [terrain, Shape::cuboid(2.0, 3.0, 2.0)].map(|it| SolidShape::new(&it).unwrap());
    env.solids_mut().set(id(Kind::Land, 0), &Solid::new(&terrain, Pose::IDENTITY)).unwrap();
    env.waters_mut().set(id(Kind::Land, 1), &Water::ocean(SeaState::MODERATE)).unwrap();
    for n in 0..50_000 {
        let pose = Pose::at(on_ground(scattered(Kind::Rock, n)) + Vec3::Y);
        env.solids_mut().set(id(Kind::Rock, n), &Solid::new(&rock, pose)).unwrap();
    }
    let tree = FireShape::new(&Shape::cuboid(0.6, 5.0, 0.6)).unwrap();
    for n in 0..20_000 {
        let pose = Pose::at(on_ground(scattered(Kind::Tree, n)) + Vec3::Y * 2.5);
        env.fires_mut().set_flammable(id(Kind::Tree, n), &Flammable::WOOD, &tree, pose).unwrap();
    }
    for n in 0..TEAMS {
        let mut grass = GroundFuel::grass(Region::rectangle(200.0, 200.0));
        grass.allowance = f32::MAX;
        env.fires_mut().set_patch(id(Kind::Grass, n), &grass, Pose::at(on_ground(camp(n)))).unwrap();
    }
    env
}

/// Each patch of grass has two teams around it, or else none.
fn camp(n: usize) -> Vec2 {
    (Vec2::new((n % 4) as f32, (n / 4) as f32) - 1.5) * 900.0
}

pub struct LastStand {
    pub env: Environment,
    players: usize,
}

impl LastStand {
    pub fn new(players: usize) -> Self {
        let mut env = level();
        env.winds_mut().set_wind(&Wind::new(Vec3::X * 3.0)).unwrap();
        (0..4).for_each(|n| env.fires_mut().ignite_at(on_ground(camp(4 * n)), 2.0).unwrap());
        Self { env, players }
    }

    /// Half of the players keep within 150 m of their team's camp, which they share with an enemy. The others roam the land.
    pub fn place_of(&self, player: usize) -> Vec3 {
        let (seconds, own) = (self.env.clock().seconds() as f32, scattered(Kind::Player, player));
        let post = if (player / TEAMS).is_multiple_of(2) {
            camp((player % TEAMS) & !1) + own * (300.0 / SIDE)
        } else {
            own
        };
        let (sin, cos) = libm::sincosf(TAU * random(player) + 0.15 * seconds);
        on_ground(post + 20.0 * Vec2::new(cos, sin))
    }

    /// Does the game's part of a tick, and steps.
    pub fn tick(&mut self) {
        let tick = self.env.tick() as usize;
        for n in 0..self.players {
            let (place, env) = (self.place_of(n), &mut self.env);
            let actor = Actor::new(Pose::at(place)).with_team(team_of(n)).with_sight(Sight::new(250.0));
            env.perception_mut().set(id(Kind::Player, n), &actor).unwrap();
            if n % 64 % 4 == n % 64 / TEAMS {
                env.fires_mut()
                    .set_source(id(Kind::Torch, n), &Fire::torch(), place + Vec3::new(0.4, 1.5, 0.0))
                    .unwrap();
                env.fires_mut().set_bearer(id(Kind::Torch, n), Some(id(Kind::Player, n))).unwrap();
            }
            let [is_hit, throws] =
                [30, 300].map(|gap| (tick + n * gap + n / 64 * 7).is_multiple_of(64 * gap));
            let (wound, grenade) = (id(Kind::Wound, n), id(Kind::Grenade, n));
            if is_hit {
                env.blood_mut().remove(wound).ok();
            }
            if is_hit || env.blood().flow(wound).is_ok() {
                let mut shot = Wound::shot(place + Vec3::Y * 1.3, Vec3::X);
                shot.body = Some(id(Kind::Player, n));
                env.blood_mut().set_wound(wound, &shot).unwrap();
            }
            if throws {
                env.smokes_mut().remove(grenade).ok();
                env.smokes_mut()
                    .set_source(grenade, &Smoke::grenade(), place + Vec3::new(8.0, 1.0, 0.0))
                    .unwrap();
            }
        }
        self.env.step();
    }
}
