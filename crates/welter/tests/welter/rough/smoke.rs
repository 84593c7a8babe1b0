//! Smoke, and the blasts that clear it.

use welter::glam::Vec3;
use welter::{Environment, Pose, Shape, Smoke, Solid, SolidShape};

use super::dice::Dice;
use super::moves::{moves, with};

moves! { |env, dice|
    "set a smoke" 5 => env.smokes_mut().set_source(dice.id(), &smoke(dice), dice.point());
    "fire a gun" 2 => env.smokes_mut().burst(&smoke(dice), dice.point(), dice.vector(1.0, 1.0e9));
    "remove a smoke" 2 => env.smokes_mut().remove(dice.id());
    "retain smokes" 1 sure => env.smokes_mut().retain(dice.sieve());
    "retain active smokes" 1 sure => env.smokes_mut().retain_active(dice.sieve());
    "clear smoke" 2 => env.smokes_mut().clear_at(dice.point(), radius(dice), dice.number(0.2..9.0, [0.1, 3600.0]));
    "shoot through smoke" 2 => env.smokes_mut().clear_along(dice.point(), dice.point(), radius(dice), dice.number(0.2..9.0, [0.1, 3600.0]));
    "smoke out a hut" 3 sure => smoke_out_a_hut(env, dice);
    "ask for shelter" 2 => env.shelter(dice.point());
    "list the layers" 1 sure => env.smokes().layers().map(|(id, it)| (id, it.bottom(), it.density(), it.heat(), it.amount())).collect::<Vec<_>>();
    "blast" 2 => env.blast(dice.point(), radius(dice));
    "ask if a smoke is spent" 1 => env.smokes().is_spent(dice.id());
    "sample the smoke" 2 => env.smoke(dice.point());
    "look through the smoke" 3 => env.transmittance(dice.point(), dice.point());
    "list the puffs" 1 sure => (env.smokes().puffs(), env.smokes().source_count(), env.smokes().refused());
    "list the holes" 1 sure => env.smokes().holes().iter().map(|hole| (hole.position, hole.radius())).collect::<Vec<_>>();
}

/// Random solids seldom make a room, so this builds one, which is open at one side.
fn smoke_out_a_hut(env: &mut Environment, dice: &mut Dice) -> [bool; 2] {
    let (half, pose) = (Vec3::new(4.0, 1.3, 3.0), dice.pose());
    let side =
        |way: Vec3| (Pose::at(way * half), Shape::Cuboid { size: 2.0 * half * (1.0 - way.abs()) + 0.2 });
    let hut = Shape::compound([Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z].map(side));
    let built = env.solids_mut().set(dice.id(), &Solid::new(&SolidShape::new(&hut).unwrap(), pose));
    [built.is_ok(), env.smokes_mut().set_source(dice.id(), &Smoke::grenade(), pose.position).is_ok()]
}

fn radius(dice: &mut Dice) -> f32 {
    dice.number(0.5..3.0, [0.01, 1.0e4])
}

fn smoke(dice: &mut Dice) -> Smoke {
    with!(
        Smoke::chimney(),
        burst: dice.count(0..8, [0, 256]) as u32,
        rate: dice.number(0.0..9.0, [0.0, 100.0]),
        seconds: dice.number(0.0..3.0, [0.0, f32::INFINITY]),
        amount: dice.number(0.5..20.0, [0.0, 1.0e5]),
        life: dice.number(0.5..4.0, [0.1, 3600.0]),
        radius: [(); 2].map(|()| dice.number(0.3..3.0, [0.01, 100.0])),
        scatter: dice.number(0.0..3.0, [0.0, 100.0]),
        rise: dice.signed(1.0, 100.0),
        drift: dice.share(),
        jet: dice.number(0.0..5.0, [0.0, 100.0]),
    )
}
