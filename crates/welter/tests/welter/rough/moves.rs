//! What a call to the library looks like to the driver.

use welter::{Environment, Result};

use super::dice::Dice;
use super::{blood, bodies, compartments, elements, fire, senses, sight, smoke, solids, water, wind, world};

pub struct Move {
    pub name: &'static str,
    /// How often it is drawn, against the others.
    pub weight: usize,
    pub can_fail: bool,
    /// Gives the call's answer as text.
    pub call: fn(&mut Environment, &mut Dice) -> Result<String>,
}

/// Each line is a name, a weight and a call. `sure` marks a call that gives no `Result`.
macro_rules! moves {
    (|$env:ident, $dice:ident| $($name:literal $weight:literal $($sure:ident)? => $call:expr;)*) => {
        #[allow(unused_variables, reason = "not every call has arguments, or needs the environment")]
        pub const MOVES: &[super::moves::Move] = &[$(super::moves::Move {
            name: $name,
            weight: $weight,
            can_fail: stringify!($($sure)?).is_empty(),
            call: |$env, $dice| moves!(@answer $($sure)? => $call),
        }),*];
    };
    (@answer sure => $call:expr) => { Ok(format!("{:?}", $call)) };
    (@answer => $call:expr) => { $call.map(|answer| format!("{answer:?}")) };
}

/// A value with some of its fields set, since most settings are not exhaustive.
macro_rules! with {
    ($start:expr $(, $field:ident: $value:expr)* $(,)?) => {{
        let mut made = $start;
        $(made.$field = $value;)*
        made
    }};
}

pub(super) use {moves, with};

pub fn all() -> impl Iterator<Item = &'static Move> {
    let systems = [water::MOVES, bodies::MOVES, solids::MOVES, wind::MOVES, fire::MOVES, smoke::MOVES];
    systems
        .into_iter()
        .chain([
            blood::MOVES,
            sight::MOVES,
            senses::MOVES,
            elements::MOVES,
            compartments::MOVES,
            world::MOVES,
        ])
        .flatten()
}

/// Draws a move, and shakes the dice for it.
pub fn draw(dice: &mut Dice) -> &'static Move {
    dice.shake();
    let place = dice.below(all().map(|it| it.weight).sum());
    all().flat_map(|it| std::iter::repeat_n(it, it.weight)).nth(place).unwrap()
}

/// Makes some moves, whatever comes of them.
pub fn play(env: &mut Environment, dice: &mut Dice, count: usize) {
    (0..count).for_each(|_| _ = (draw(dice).call)(env, dice));
}
