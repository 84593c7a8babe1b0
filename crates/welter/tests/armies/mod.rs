//! Armies on a square kilometre of hills, for the tests and the benchmarks.

use welter::glam::{UVec2, Vec2, Vec3};
use welter::{
    Actor, Environment, GridSettings, HeightField, Id, Pose, Shape, Sight, Smoke, Solid, SolidShape, Team,
    random,
};

pub const TEAMS: u8 = 8;
const BUILDINGS: u32 = 400;
const SCREENS_IN_A_BATTLE: u32 = 5;

pub struct Armies {
    pub env: Environment,
    pub units: Vec<Id>,
    /// How many units each battle has, the side of the square that they are in, and how many teams.
    battle: (usize, f32, u8),
}

pub fn ground(place: Vec2) -> f32 {
    let (sin, cos) = (libm::sinf, libm::cosf);
    12.0 + 9.0 * sin(0.021 * place.x) * cos(0.017 * place.y) + 2.0 * sin(0.09 * place.x + 0.06 * place.y)
}

fn on_ground(place: Vec2) -> Vec3 {
    Vec3::new(place.x, ground(place), place.y)
}

fn spot(n: u32, what: u32, side: f32) -> Vec2 {
    side * (Vec2::new(random([n, what, 0]), random([n, what, 1])) - 0.5)
}

fn field(battle: usize) -> Vec2 {
    Vec2::new((battle % 2) as f32, (battle / 2) as f32) * 500.0 - 250.0
}

impl Armies {
    /// Up to four battles, each of some units of some teams in a square, under smoke screens that have had time to spread.
    pub fn new(battles: usize, battle: (usize, f32, u8)) -> Self {
        let mut env = Environment::default();
        let hills = HeightField::from_fn(UVec2::splat(501), Vec2::splat(1000.0), |node| {
            ground(2.0 * node.as_vec2() - 500.0)
        });
        let houses = (0..BUILDINGS).map(|n| {
            let pose = Pose::at(on_ground(spot(n, 0, 960.0))).turned(Vec3::Y * n as f32);
            (Shape::cuboid(8.0 + 4.0 * random(n), 12.0, 8.0), pose)
        });
        for (shape, pose) in houses.chain([(Shape::HeightField(hills.unwrap()), Pose::IDENTITY)]) {
            let id = env.new_id();
            env.solids_mut().set(id, &Solid::new(&SolidShape::new(&shape).unwrap(), pose)).unwrap();
        }
        let grid = GridSettings::new(Vec3::new(-500.0, 0.0, -500.0), Vec3::new(1000.0, 40.0, 1000.0), 2.0);
        (0..TEAMS).for_each(|team| env.perception_mut().set_grid(Team(team), Some(&grid)).unwrap());
        let mut screen = Smoke::grenade();
        screen.seconds = 1.0e4;
        for n in 0..battles as u32 * SCREENS_IN_A_BATTLE {
            let (id, place) = (env.new_id(), field(n as usize % battles) + spot(n, 1, 0.8 * battle.1));
            env.smokes_mut().set_source(id, &screen, on_ground(place)).unwrap();
        }
        (0..300).for_each(|_| env.step());
        Self { units: (0..battles * battle.0).map(|_| env.new_id()).collect(), env, battle }
    }

    /// Each unit at a tick. It runs round a circle at 3 m/s.
    pub fn units_at(&self, tick: u32) -> Vec<(Id, Actor)> {
        let (count, side, teams) = self.battle;
        let unit = |(n, &id): (usize, &Id)| {
            let (sin, cos) = libm::sincosf(n as f32 + tick as f32 * 0.005);
            let place = field(n / count) + spot(n as u32, 2, side - 20.0) + 10.0 * Vec2::new(cos, sin);
            let team =
                Team(((n / count * usize::from(teams) + n % usize::from(teams)) % usize::from(TEAMS)) as u8);
            (id, Actor::new(Pose::at(on_ground(place))).with_team(team).with_sight(Sight::new(30.0)))
        };
        self.units.iter().enumerate().map(unit).collect()
    }

    pub fn step(&mut self, units: &[(Id, Actor)]) {
        units.iter().for_each(|(id, unit)| self.env.perception_mut().set(*id, unit).unwrap());
        self.env.step();
    }
}
