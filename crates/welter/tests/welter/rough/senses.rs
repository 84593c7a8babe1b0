//! Lamps, noises and awareness.

use welter::{Awareness, Hearing, Lamp, Lighting, Noise, NoiseKind};

use super::dice::Dice;
use super::moves::{moves, with};

moves! { |env, dice|
    "set the lighting" 2 => env.lights_mut().set_lighting(dice.maybe(lighting).as_ref());
    "set a lamp" 4 => env.lights_mut().set_lamp(dice.id(), &lamp(dice), dice.pose());
    "remove a lamp" 1 => env.lights_mut().remove(dice.id());
    "retain lamps" 1 sure => env.lights_mut().retain(dice.sieve());
    "ask about light" 2 => env.light(dice.point()).and_then(|light| Ok((light, env.light_on(dice.id())?)));
    "set a listener" 4 => env.sounds_mut().set_listener(dice.id(), &hearing(dice), dice.point());
    "remove a listener" 1 => env.sounds_mut().remove(dice.id());
    "make a noise" 5 => env.sounds_mut().make(&noise(dice));
    "ask about sound" 2 => env.background_noise(dice.point()).map(|level| (level, env.sounds().heard_by(dice.id()).to_vec()));
    "set an awareness" 4 => env.suspicions_mut().set(dice.id(), &awareness(dice));
    "remove an awareness" 1 => env.suspicions_mut().remove(dice.id());
    "ask about suspicion" 2 sure => (env.suspicions().strongest(dice.id()).copied(), env.suspicions().events().to_vec());
}

fn lighting(dice: &mut Dice) -> Lighting {
    with!(
        Lighting::DARK,
        ambient: dice.number(0.0..1.0, [0.0, 1.0e6]),
        sun: dice.number(0.0..3.0, [0.0, 1.0e6]),
        sun_direction: dice.vector(1.0, 1.0e9),
        dark_and_bright: [dice.number(0.01..0.1, [1.0e-3, 1.0e5]), dice.number(1.0..9.0, [1.0, 1.0e6])],
        dark_range: dice.number(0.1..0.9, [0.0, 1.0]),
    )
}

fn lamp(dice: &mut Dice) -> Lamp {
    with!(
        Lamp::new(dice.number(1.0..300.0, [0.0, 1.0e10])),
        range: dice.number(1.0..9.0, [0.0, 1000.0]),
        cone: dice.maybe(|dice| dice.number(0.3..3.0, [0.0, std::f32::consts::PI])),
        is_on: !dice.one_in(4),
    )
}

fn hearing(dice: &mut Dice) -> Hearing {
    Hearing::default()
        .with_threshold(dice.number(10.0..50.0, [0.0, 200.0]))
        .with_range(dice.number(1.0..9.0, [0.0, 1000.0]))
}

fn noise(dice: &mut Dice) -> Noise {
    with!(
        Noise::new(dice.point(), dice.number(30.0..70.0, [0.0, 200.0])),
        source: dice.maybe(Dice::id),
        kind: dice.pick([NoiseKind::Game(7), NoiseKind::Splash]),
    )
}

fn awareness(dice: &mut Dice) -> Awareness {
    with!(
        Awareness::default(),
        fill_seconds: dice.number(0.01..0.3, [1.0e-3, 1.0e6]),
        hold_seconds: dice.number(0.0..0.3, [0.0, 1.0e6]),
        drain_seconds: dice.number(0.1..1.0, [1.0e-3, 1.0e4]),
        thresholds: [dice.number(0.1..0.3, [1.0e-3, 1.0]), dice.number(0.4..0.9, [1.0e-3, 1.0])],
        sound_gain: dice.number(0.0..0.1, [0.0, 1.0e3]),
        scent_gain: dice.number(0.0..3.0, [0.0, 1.0e3]),
    )
}
