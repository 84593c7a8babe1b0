//! A tick of a team's grid of explored ground, of a crowd's perception, and of four battles. All include reporting the actors' moves.

use welter::glam::{Vec2, Vec3};
use welter::{Actor, Environment, GridSettings, Id, Pose, Shape, Sight, Solid, SolidShape, Team};

use crate::armies::{Armies, TEAMS};
use crate::city::spot;
use crate::crowds::{Crowd, report_actors};
use crate::reference::Reference;
use crate::{Row, Samples};

const UNITS: usize = 500;
const TEAM: Team = Team(0);

fn hill_height(place: Vec2) -> f32 {
    4.0 + 3.0 * (0.11 * place.x).sin() * (0.09 * place.y).cos() + (0.3 * place.x + 0.2 * place.y).sin()
}

/// Hills of 256 m × 256 m, under a team's grid of one-metre cells.
fn hills() -> Environment {
    let node = |n: usize| Vec2::new((n % 129) as f32, (n / 129) as f32) * 2.0 - 128.0;
    let heights: Vec<_> = (0..129 * 129).map(node).map(hill_height).collect();
    let terrain = SolidShape::new(&Shape::height_field(&heights, 129, Vec2::splat(256.0)).unwrap()).unwrap();
    let grid = GridSettings::new(Vec3::new(-128.0, 0.0, -128.0), Vec3::new(256.0, 20.0, 256.0), 1.0);
    let mut env = Environment::default();
    let ground = env.new_id();
    env.solids_mut().set(ground, &Solid::new(&terrain, Pose::IDENTITY)).unwrap();
    env.perception_mut().set_grid(TEAM, Some(&grid)).unwrap();
    env
}

/// The units at a tick, moved by `offset`. Each runs at 4 m/s, and turns round after 40 m to stay on the grid.
fn units(ids: &[Id], tick: usize, offset: Vec3) -> Vec<(Id, Actor)> {
    let distance = 4.0 * tick.abs_diff(600) as f32 / 60.0;
    let unit = |(n, &id)| {
        let place = spot(n, 3, 85.0) + spot(n, 4, 1.0).normalize() * distance + offset;
        let actor = Actor::new(Pose::at(place.with_y(hill_height(Vec2::new(place.x, place.z)))));
        (id, actor.with_team(TEAM).with_sight(Sight::new(14.0)))
    };
    ids.iter().enumerate().map(unit).collect()
}

/// Times a tick that moves the units, and gives how many of their views were swept again.
fn time_march(env: &mut Environment, units: &[(Id, Actor)], times: &mut Samples) -> u64 {
    let sweeps = |env: &Environment| env.perception().grid(TEAM).unwrap().sweeps();
    let before = sweeps(env);
    times.time(|| (report_actors(env, units), env.step()));
    assert!(units.iter().all(|(_, unit)| env.perception().is_visible(TEAM, unit.pose.position)));
    sweeps(env) - before
}

pub fn team_grid(rounds: usize) -> Vec<Row> {
    let mut env = hills();
    let ids = [(); UNITS].map(|()| env.new_id());
    // The first tick also samples the terrain's heights, which no later one does.
    time_march(&mut env, &units(&ids, 0, Vec3::ZERO), &mut Samples::default());
    let mut copy = env.clone();
    let (mut ours, mut theirs, mut reference) = (Samples::default(), Samples::default(), Reference::new());
    for tick in 1..=rounds {
        assert!(time_march(&mut env, &units(&ids, tick, Vec3::ZERO), &mut ours) > 10);
        // The peer's units jump to and fro by more than a cell, so that each is swept in every tick.
        let jumped = units(&ids, tick, Vec3::X * 2.0 * (tick % 2) as f32);
        assert_eq!(time_march(&mut copy, &jumped, &mut theirs), UNITS as u64);
        reference.sample();
    }
    let row = Row::new(
        "team_grid",
        ("A tick of 500 running units on hills", &ours),
        ("sweeping every unit each tick", &theirs),
    );
    vec![row.with_reference(&reference.times).with_goal_ratio(1.0).with_goal_ns(5.0e5)]
}

pub fn crowd(rounds: usize) -> Vec<Row> {
    let mut crowd = Crowd::new(1000);
    let (mut ours, mut theirs) = (Samples::default(), Samples::default());
    for _ in 0..rounds {
        let (actors, env) = (crowd.actors(), &mut crowd.env);
        ours.time(|| (report_actors(env, &actors), env.step()));

        let eyes: Vec<_> = actors.iter().map(|(_, actor)| actor.focus()).collect();
        let ((viewers, targets), filter) = (eyes.split_at(1000), env.perception().filter());
        let sees = |eye: Vec3, target: Vec3| {
            eye.distance_squared(target) <= 196.0 && !env.solids().is_blocked(eye, target, &filter).unwrap()
        };
        let seen_by = |&eye: &Vec3| targets.iter().filter(|&&target| sees(eye, target)).count();
        let found: usize = theirs.time(|| viewers.iter().map(seen_by).sum());
        // The peer tries one line to a target, and so misses the few of whom only a head or a shoulder shows.
        assert!(found > 500 && (found - 1..found * 9 / 8).contains(&env.perception().sightings().len()));
    }
    let work = "A tick of 1,000 viewers and 1,000 targets among 10,000 boxes";
    vec![Row::new("perception", (work, &ours), ("trying every pair", &theirs)).with_goal_ratio(1.0)]
}

pub fn armies(rounds: usize) -> Vec<Row> {
    let mut armies = Armies::new(4, (1000, 120.0, 2));
    // The first tick also samples the terrain's heights, and answers for every unit at once.
    armies.step(&armies.units_at(0));
    let (mut ours, mut theirs, mut reference) = (Samples::default(), Samples::default(), Reference::new());
    for tick in 1..=rounds as u32 {
        let units = armies.units_at(tick);
        let seen = ours.time(|| {
            armies.step(&units);
            armies.env.perception().actors().filter(|(.., teams)| teams.iter().count() > 1).count()
        });
        assert!(seen > 3000 && seen < units.len(), "{seen}");
        if tick % 40 == 0 {
            let perception = armies.env.perception();
            let lit = units
                .iter()
                .filter(|(_, unit)| perception.is_visible(unit.team.unwrap(), unit.pose.position))
                .count();
            assert!(lit > 3800 && perception.teams_with_grids().count() == usize::from(TEAMS), "{lit}");
            assert!(theirs.time(|| perception.sightings().len()) > 50 * seen);
        }
        reference.sample();
    }
    let work = "A tick of 4,000 moving units in four battles, with eight grids and 20 smoke screens";
    let row = Row::new("armies", (work, &ours), ("listing every pair that sees", &theirs));
    vec![row.with_reference(&reference.times).with_goal_ns(4.0e6)]
}
