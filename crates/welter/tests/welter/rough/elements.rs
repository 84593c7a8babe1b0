//! Rain, explosions, shots, and what characters suffer.

use welter::{Explosion, Rain};

use super::dice::Dice;
use super::moves::{moves, with};

moves! { |env, dice|
    "set the rain" 3 => env.weather_mut().set_rain(&rain(dice));
    "ask about the rain" 2 => env.rain_at(dice.point()).and_then(|rate| Ok((rate, env.wetness_at(dice.point())?, env.weather().velocity())));
    "look through everything" 2 => env.clarity(dice.point(), dice.point());
    "explode" 3 => env.impacts_mut().explode(&explosion(dice));
    "shoot" 3 => env.impacts_mut().splash(dice.point(), dice.vector(300.0, 1.0e5), dice.number(0.01..20.0, [0.0, 1.0e9]));
    "clear the fireballs" 1 sure => env.impacts_mut().clear_fireballs();
    "ask about scorch" 1 sure => (env.is_scorched(dice.point()), env.impacts().fireballs());
    "set a character" 4 => env.exposures_mut().set(dice.id(), dice.point(), dice.point());
    "remove a character" 1 => env.exposures_mut().remove(dice.id());
    "retain characters" 1 sure => env.exposures_mut().retain(dice.sieve());
    "ask what a character suffers" 2 => env.exposures().get(dice.id());
}

fn rain(dice: &mut Dice) -> Rain {
    dice.maybe(|dice| Rain::new(dice.number(1.0..900.0, [0.0, 1000.0]))).unwrap_or(Rain::NONE)
}

fn explosion(dice: &mut Dice) -> Explosion {
    with!(
        Explosion::new(dice.point(), dice.number(1.0..6.0, [0.1, 200.0])),
        ignites: dice.one_in(2),
        source: dice.maybe(Dice::id),
    )
}
