//! The wind, its volumes and its loads.

use welter::{Environment, Result, Sail, Wind, WindLoad, WindUniform, WindVolume, Windage};

use super::bodies::motion;
use super::dice::Dice;
use super::moves::{moves, with};

moves! { |env, dice|
    "set the wind" 3 => env.winds_mut().set_wind(&wind(dice));
    "set a wind volume" 4 => env.winds_mut().set_volume(dice.id(), &volume(dice));
    "remove a wind volume" 2 => env.winds_mut().remove(dice.id());
    "retain wind volumes" 1 sure => env.winds_mut().retain(dice.sieve());
    "blow outward" 2 => env.winds_mut().blast(dice.point(), dice.number(1.0..5.0, [0.01, 1.0e5]), dice.signed(30.0, 1.0e3));
    "read the wind" 2 => env.winds().at(dice.point());
    "pack the wind" 1 sure => (WindUniform::new(env.winds(), dice.point()), env.winds().wind(), env.winds().volume_count(), env.winds().refused());
    "load a body with wind" 3 => load(env, dice);
}

fn wind(dice: &mut Dice) -> Wind {
    let gust_size = dice.number(5.0..50.0, [1.0, 1.0e4]);
    with!(Wind::new(dice.vector(6.0, 1.0e3)), gustiness: dice.share(), gust_size: gust_size, seed: dice.bits())
}

fn volume(dice: &mut Dice) -> WindVolume {
    with!(
        WindVolume::shelter(dice.number(1.0..5.0, [0.01, 1.0e5])),
        position: dice.point(),
        axis: dice.vector(3.0, 1.0e5),
        velocity: dice.vector(5.0, 1.0e3),
        outward: dice.signed(3.0, 1.0e3),
        shelter: dice.share(),
    )
}

fn load(env: &Environment, dice: &mut Dice) -> Result<WindLoad> {
    let area = |dice: &mut Dice| dice.number(0.5..9.0, [0.0, 1.0e6]);
    let windage =
        dice.maybe(|dice| with!(Windage::new(area(dice)), drag: dice.number(0.5..1.0, [0.0, 1.0e3]), center: dice.maybe(|dice| dice.vector(2.0, 1.0e4))));
    let sheet = dice.maybe(|dice| dice.number(0.0..1.5, [0.0, std::f32::consts::PI]));
    let sail = dice.maybe(|dice| with!(Sail::new(area(dice), dice.vector(2.0, 1.0e4)), sheet: sheet));
    env.winds().load(&motion(dice), windage.as_ref(), sail.as_ref())
}
