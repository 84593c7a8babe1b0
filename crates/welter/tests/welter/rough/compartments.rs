//! Compartments, their openings and their pumps.

use welter::{Compartment, Id, Opening, Pose, Pump};

use super::dice::Dice;
use super::moves::{moves, with};
use super::shapes::shape;

moves! { |env, dice|
    "set a compartment" 6 => env.waters_mut().set_compartment(dice.id(), &compartment(dice));
    "remove a compartment" 2 => env.waters_mut().remove_compartment(dice.id());
    "retain compartments" 1 sure => env.waters_mut().retain_compartments(dice.sieve());
    "pour water" 3 => env.waters_mut().pour(dice.id(), dice.signed(2.0, 1.0e12));
    "set an opening" 5 => env.waters_mut().set_opening(dice.id(), &opening(dice));
    "set a pump" 3 => env.waters_mut().set_pump(dice.id(), &pump(dice));
    "remove a fitting" 2 => env.waters_mut().remove_fitting(dice.id());
    "retain fittings" 1 sure => env.waters_mut().retain_fittings(dice.sieve());
    "ask about a compartment" 2 => env.waters().flooding(dice.id()).map(|it| [it.volume, it.capacity, it.level, it.depth, it.inflow, it.share()]);
    "find a compartment" 1 => env.waters().compartment_at(dice.point());
    "ask about a fitting" 2 => Ok::<_, welter::Error>((env.waters().flow(dice.id())?, env.waters().sides(dice.id())?));
    "ask for a deck's velocity" 1 => env.deck_velocity(dice.point());
}

/// A pose in the world, or one on a body.
fn place(dice: &mut Dice) -> (Pose, Option<Id>) {
    let (body, near) = (dice.maybe(Dice::id), dice.vector(1.0, welter::MAX_DISTANCE));
    (if body.is_some() { dice.pose_at(near) } else { dice.pose() }, body)
}

fn compartment(dice: &mut Dice) -> Compartment {
    let (make, (pose, body)) =
        (dice.pick::<fn(_) -> _, 3>([Compartment::new, Compartment::open, Compartment::dry]), place(dice));
    let scale = [(); 3].map(|()| dice.number(1.0..4.0, [1.0e-3, 1.0e3])).into();
    with!(make(shape(dice)), scale: scale, fill: dice.share(), pose: pose, body: body)
}

fn opening(dice: &mut Dice) -> Opening {
    let ([a, b], (pose, body)) = ([(); 2].map(|()| dice.number(0.1..2.0, [0.0, 1.0e3])), place(dice));
    dice.pick([Opening::hole(a), Opening::door(a, b), Opening::hatch(a, b)])
        .with_open(dice.share())
        .with_pose(pose)
        .with_body(body)
}

fn pump(dice: &mut Dice) -> Pump {
    let (pose, body) = place(dice);
    with!(
        Pump::new(dice.signed(1.0, 1.0e4)),
        outlet: dice.maybe(|dice| dice.vector(3.0, 1.0e4)),
        depth: dice.maybe(|dice| dice.signed(3.0, 1.0e5)),
        pose: pose,
        body: body,
    )
}
