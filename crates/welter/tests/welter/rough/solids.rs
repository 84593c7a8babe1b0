//! Solids, and casts among them.

use welter::{Environment, Result, Solid, SolidFilter, SolidShape, Stops};

use super::dice::Dice;
use super::moves::{moves, with};
use super::shapes::shape;

moves! { |env, dice|
    "set a solid" 10 => env.solids_mut().set(dice.id(), &solid(dice)?);
    "move a solid" 6 => nudge(env, dice);
    "pose a solid" 3 => env.solids_mut().set_pose(dice.id(), dice.pose());
    "remove a solid" 2 => env.solids_mut().remove(dice.id());
    "retain solids" 1 sure => env.solids_mut().retain(dice.sieve());
    "count the solids" 1 sure => (env.solids().solid_count(), env.solids().refused(), env.solids().checksum());
    "cast for a hit" 2 => env.solids().first_hit(dice.point(), dice.point(), &filter(dice));
    "cast for an entry" 2 => env.solids().first_entry(dice.point(), dice.point(), &filter(dice));
    "cast for a block" 1 => env.solids().is_blocked(dice.point(), dice.point(), &filter(dice));
    "touch the solids" 1 => env.solids().touches(dice.point(), &filter(dice));
    "find a shape's hulls" 1 => hulls(dice);
}

fn stops(dice: &mut Dice) -> Stops {
    let one =
        dice.pick([Stops::NOTHING, Stops::SIGHT, Stops::BLOOD, Stops::WAVES, Stops::HEAT, Stops::SMOKE]);
    dice.pick([Stops::ALL, Stops::ALL, Stops::ALL.without(one), one])
}

pub fn filter(dice: &mut Dice) -> SolidFilter {
    SolidFilter::new(stops(dice))
        .with_padding(dice.number(-0.1..0.2, [f32::MIN, 100.0]))
        .with_ignore([dice.maybe(Dice::id), dice.maybe(Dice::id)])
}

fn solid(dice: &mut Dice) -> Result<Solid> {
    let solid = Solid::new(&SolidShape::new(&shape(dice))?, dice.pose());
    Ok(
        with!(solid, stops: stops(dice), enabled: !dice.one_in(8), owner: dice.one_in(4).then(|| dice.id()), body: dice.one_in(3).then(|| dice.id()), transmittance: if dice.one_in(5) { dice.number(0.1..0.9, [0.0, 1.0]) } else { 0.0 }),
    )
}

fn nudge(env: &mut Environment, dice: &mut Dice) -> Result<()> {
    let id = dice.id();
    let old = env.solids().get(id)?.clone();
    let position = old.pose.position + dice.vector(0.5, 1.0e7);
    env.solids_mut().set(id, &with!(old, pose: dice.pose_at(position), enabled: !dice.one_in(4)))
}

fn hulls(dice: &mut Dice) -> Result<String> {
    let (shape, corners) = (shape(dice), dice.count(8..20, [8, 1 << 40]));
    let leaf = shape.leaves()?[0];
    Ok(format!("{:?}", (leaf.primitive(), leaf.hull_corners(corners)?, leaf.hull_faces(corners)?)))
}
