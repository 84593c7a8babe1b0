//! Actors, teams, grids and fans.

use welter::glam::{UVec2, Vec3};
use welter::{Actor, Checksum, Environment, Fan, FogStyle, GridSettings, MAX_DISTANCE, Result, Sight, Team};

use super::dice::Dice;
use super::moves::{moves, with};
use super::solids::filter;

moves! { |env, dice|
    "set an actor" 14 => env.perception_mut().set(dice.id(), &actor(dice));
    "remove an actor" 2 => env.perception_mut().remove(dice.id());
    "retain actors" 1 sure => env.perception_mut().retain(dice.sieve());
    "retain active actors" 1 sure => env.perception_mut().retain_active(dice.sieve());
    "ally" 2 => env.perception_mut().alliances_mut().set(team(dice), team(dice), dice.one_in(2));
    "pad the solids" 2 => env.perception_mut().set_padding(dice.number(0.0..0.2, [f32::MIN, 100.0]));
    "lock" 3 => env.perception_mut().lock(dice.id(), dice.id());
    "unlock" 1 => env.perception_mut().unlock(dice.id());
    "reveal" 2 => env.perception_mut().reveal(dice.id(), team(dice), dice.number(0.0..1.0, [0.0, f32::MAX]));
    "scan" 2 => env.perception_mut().scan(team(dice), dice.point(), dice.number(0.0..4.0, [0.0, Sight::MAX_RANGE]), dice.number(0.0..1.0, [0.0, f32::MAX]));
    "set a grid" 3 => env.perception_mut().set_grid(team(dice), (!dice.one_in(4)).then(|| grid(dice)).as_ref());
    "ask about an actor" 3 => ask(env, dice);
    "ask about a team" 3 sure => survey(env, dice);
    "look at an actor" 3 => env.look(dice.id(), dice.id());
    "look at a point" 1 => sight(dice).look(dice.pose(), dice.point(), env.solids(), &filter(dice), |_, _| 1.0);
    "cast a fan" 3 => fan(env, dice);
}

fn team(dice: &mut Dice) -> Team {
    Team(dice.count(0..3, [0, Team::COUNT - 1]) as u8)
}

fn sight(dice: &mut Dice) -> Sight {
    let range = |dice: &mut Dice| dice.number(1.0..9.0, [-1.0, Sight::MAX_RANGE]);
    with!(
        Sight::new(range(dice)),
        lose_range: dice.maybe(range),
        cone: dice.maybe(|dice| dice.number(0.3..3.0, [0.0, std::f32::consts::PI])),
        eye_height: dice.number(0.0..2.0, [-1.0e4, 1.0e4]),
    )
}

fn actor(dice: &mut Dice) -> Actor {
    with!(
        Actor::new(dice.pose()),
        team: (!dice.one_in(5)).then(|| team(dice)),
        sight: (!dice.one_in(5)).then(|| sight(dice)),
        height: dice.number(0.0..2.0, [-1.0e4, 1.0e4]),
        size: dice.one_in(4).then(|| Vec3::from([(); 3].map(|()| dice.number(0.2..4.0, [0.0, 1.0e4])))),
        eye_offset: dice.vector(0.5, 1.0e4),
        part_of: dice.one_in(6).then(|| dice.id()),
        flammable: dice.one_in(6).then(|| dice.id()),
        is_cloaked: dice.one_in(5),
        detector_range: dice.number(0.0..3.0, [0.0, Sight::MAX_RANGE]),
        radar_range: dice.number(0.0..9.0, [0.0, Sight::MAX_RANGE]),
        is_remembered: dice.one_in(3),
    )
}

/// At most one side is long, since the largest grid takes seconds to sample.
fn grid(dice: &mut Dice) -> GridSettings {
    let size = Vec3::new(8.0, dice.number(2.0..6.0, [1.0e-3, MAX_DISTANCE]), 8.0);
    let grid =
        GridSettings::new(dice.point() - 0.5 * size.with_y(2.0), size, dice.number(0.4..1.5, [0.01, 100.0]));
    let long = dice.count(6..16, [1, GridSettings::MAX_CELLS]) as u32;
    let short = if long > 16 { 2 } else { dice.count(6..16, [1, 70]) as u32 };
    with!(grid, cells: dice.pick([UVec2::new(long, short), UVec2::new(short, long)]))
}

fn ask(env: &Environment, dice: &mut Dice) -> Result<String> {
    let (perception, id) = (env.perception(), dice.id());
    let known = (
        perception.seen_by(id)?,
        perception.ever_seen_by(id)?,
        perception.last_known_position(team(dice), id)?,
    );
    let aim = (perception.nearest_target(id)?, perception.locked(id)?, perception.sees(id, dice.id()));
    Ok(format!("{:?}", (perception.get(id)?, known, aim)))
}

fn survey(env: &Environment, dice: &mut Dice) -> String {
    let (perception, team, point) = (env.perception(), team(dice), dice.point());
    let grid = perception.grid(team).map(|grid| {
        let cells: Vec<_> = grid.cells().map(|cell| cell as u32).collect();
        (grid.settings(), grid.at(point), Checksum::of(&cells[..]))
    });
    let enemies: Vec<_> = perception.visible_enemies(team).collect();
    let counts = (perception.actor_count(), perception.refused(), perception.alliances().of(Some(team)));
    format!(
        "{:?}",
        (
            grid,
            (enemies, Vec::from_iter(perception.blips(team)), Vec::from_iter(perception.memories(team))),
            perception.is_visible(team, point),
            perception.sightings(),
            perception.filter(),
            counts
        )
    )
}

fn fan(env: &Environment, dice: &mut Dice) -> Result<(Vec<f32>, f32)> {
    let (mut fan, sight, filter) = (Fan::new(dice.count(96..200, [0, 1 << 30])), sight(dice), filter(dice));
    fan.update(&sight, dice.pose(), env.solids(), &filter, dice.signed(1.0, f32::MAX).into())?;
    env.update_fan(&mut fan, &sight, dice.pose(), &filter, dice.signed(1.0, f32::MAX).into())?;
    let style = dice.pick([FogStyle::RESTRAINED, FogStyle::DARKNESS]);
    Ok((fan.hits().collect(), style.team_opacity([&fan], dice.point())))
}
