//! Floating bodies, sensors, boats and hulls.

use welter::glam::{Mat3, Vec3};
use welter::{
    Boat, BodyMotion, Displacement, Environment, Hull, MAX_DISTANCE, MassProperties, Result, WaterDrag,
};

use super::dice::Dice;
use super::moves::{moves, with};
use super::shapes::shape;

moves! { |env, dice|
    "set a body" 9 => env.buoyancy_mut().set(dice.id(), &Displacement::new(&shape(dice))?, drag(dice));
    "set a hull" 1 => set_hull(env, dice);
    "set a boat" 5 => env.buoyancy_mut().set_boat(dice.id(), (!dice.one_in(4)).then(|| boat(dice)).as_ref());
    "report a body" 25 => env.buoyancy_mut().report(dice.id(), &motion(dice));
    "remove a body" 2 => env.buoyancy_mut().remove(dice.id());
    "retain bodies" 1 sure => env.buoyancy_mut().retain(dice.sieve());
    "retain active bodies" 1 sure => env.buoyancy_mut().retain_active(dice.sieve());
    "ask how a body lies" 3 => env.buoyancy().in_water(dice.id());
    "count the bodies" 1 sure => (env.buoyancy().body_count(), env.buoyancy().refused(), env.buoyancy().needs_report(dice.id()));
    "refloat a body" 1 => env.refloated(dice.id(), &motion(dice));
    "park and refloat a body" 3 sure => park_and_refloat(env, dice);
    "measure a shape" 2 => measure(dice);
}

fn drag(dice: &mut Dice) -> WaterDrag {
    let [linear, angular, quadratic, bobbing] = [(); 4].map(|()| dice.number(0.0..1.0, [0.0, 1.0e3]));
    let drag =
        with!(WaterDrag::NONE, linear: linear, angular: angular, quadratic: quadratic, bobbing: bobbing);
    if dice.one_in(2) {
        drag
    } else {
        drag.with_streamlining(dice.share()).with_added_mass(dice.number(0.0..1.0, [0.0, 1.0e3]))
    }
}

fn boat(dice: &mut Dice) -> Boat {
    let boat = Boat::new(dice.vector(1.0, 1.0e4))
        .with_helm(dice.signed(1.0, f32::MAX), dice.signed(1.0, f32::MAX))
        .with_acceleration(dice.number(1.0..5.0, [0.0, 100.0]))
        .with_turning_radius(dice.number(2.0..9.0, [0.1, 1.0e5]))
        .with_keel(dice.number(1.0..5.0, [0.0, 1.0e3]));
    with!(
        boat,
        bow: dice.maybe(|dice| dice.vector(1.0, 1.0e3)).unwrap_or(boat.bow),
        top_speed: dice.maybe(|dice| dice.number(2.0..20.0, [0.1, 1.0e3])),
        anchor: dice.maybe(|dice| dice.number(0.0..3.0, [0.0, 1.0e5])),
        is_unsinkable: dice.one_in(5),
    )
}

pub fn motion(dice: &mut Dice) -> BodyMotion {
    if dice.one_in(5) {
        return BodyMotion::sensor(dice.pose());
    }
    let inverse_inertia = Mat3::from_diagonal([(); 3].map(|()| dice.number(0.0..0.01, [0.0, 1.0e18])).into())
        + Mat3::from_cols(Vec3::ZERO, dice.vector(0.0, 1.0e18) * Vec3::X, Vec3::ZERO);
    let gravity = Vec3::NEG_Y * 9.81 + dice.vector(0.0, 0.9e5);
    let mass = MassProperties::new(
        dice.number(50.0..2000.0, [1.0e-9, 1.0e12]),
        dice.vector(0.2, 1.0e5),
        inverse_inertia,
        gravity,
    )
    .with_locked_translation([(); 3].map(|()| dice.one_in(8)).into());
    BodyMotion::dynamic(dice.pose(), dice.vector(2.0, 1.0e5), dice.vector(1.0, 1.0e5), mass)
        .with_time_scale(dice.number(0.9..1.1, [1.0e-3, 1.0e3]))
}

fn set_hull(env: &mut Environment, dice: &mut Dice) -> Result<(f32, Vec3, Mat3)> {
    let (waterline, deck) = (dice.signed(0.1, MAX_DISTANCE), dice.number(0.1..1.0, [0.0, MAX_DISTANCE]));
    let hull = Hull::new(&shape(dice), waterline, deck, dice.number(900.0..1100.0, [1.0e-3, 1.0e5]))?;
    env.buoyancy_mut().set(dice.id(), &hull.displacement, WaterDrag::HULL)?;
    Ok((hull.mass, hull.center_of_mass, hull.inertia))
}

/// A body is put back on the waves only if it is asked for where it was parked, which chance alone would not do.
fn park_and_refloat(env: &mut Environment, dice: &mut Dice) -> Option<BodyMotion> {
    let (id, motion) = (dice.id(), motion(dice));
    env.buoyancy_mut().report(id, &motion).ok()?;
    env.step();
    env.zone_mut().set_anchor(id, &welter::ZoneVolume::sphere(1.0), Vec3::splat(500.0)).ok()?;
    (0..3).for_each(|_| env.step());
    env.zone_mut().remove(id).unwrap();
    env.resume_parked();
    env.refloated(id, &motion).ok()
}

fn measure(dice: &mut Dice) -> Result<String> {
    let whole = Displacement::new(&shape(dice))?.rebuilt(&shape(dice))?;
    let wet = whole.submerged(dice.pose(), dice.point(), dice.vector(1.0, f32::MAX)).ok();
    let mass = whole.mass(dice.number(100.0..900.0, [1.0e-3, 1.0e5])).ok();
    Ok(format!(
        "{:?}",
        (wet, mass, whole.volume(), whole.center(), whole.inertia_per_kilogram(), whole.half_size())
    ))
}
