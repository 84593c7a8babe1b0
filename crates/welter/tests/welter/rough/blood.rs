//! Wounds, and the blood that they leave.

use welter::glam::Vec3Swizzles;
use welter::{Blood, BloodSettings, Environment, MAX_DISTANCE, PoolRules, Result, Wound};

use super::dice::Dice;
use super::moves::{moves, with};
use super::shapes::region;

const ENDLESS: f32 = f32::INFINITY;

moves! { |env, dice|
    "set blood's settings" 3 => env.blood_mut().set_settings(&settings(dice));
    "set a wound" 7 => env.blood_mut().set_wound(dice.id(), &wound(dice));
    "drag a wound" 2 sure => drag(env, dice);
    "remove a wound" 2 => env.blood_mut().remove(dice.id());
    "retain wounds" 1 sure => env.blood_mut().retain(dice.sieve());
    "retain active wounds" 1 sure => env.blood_mut().retain_active(dice.sieve());
    "spatter" 3 => env.blood_mut().spatter(&wound(dice));
    "pour" 7 => env.blood_mut().pour(dice.point(), dice.number(0.02..0.5, [1.0e-4, 100.0]), dice.number(0.0..1.0, [0.0, 1.0e9]));
    "clean a ball" 1 => env.blood_mut().clean_at(dice.point(), dice.number(0.0..3.0, [0.0, ENDLESS]));
    "clean a region" 1 => clean_in(env, dice);
    "ask for a wound's flow" 1 => env.blood().flow(dice.id());
    "smell" 3 => env.scent(dice.point());
    "tread" 1 => env.blood_at(dice.point());
    "list the blood" 2 sure => list(env);
}

fn pair(dice: &mut Dice, usual: std::ops::Range<f32>, lawful: [f32; 2]) -> [f32; 2] {
    let [a, b] = [(); 2].map(|()| dice.number(usual.clone(), lawful));
    if a < b || dice.one_in(20) { [a, b] } else { [b, a] }
}

fn settings(dice: &mut Dice) -> BloodSettings {
    let pools = with!(
        PoolRules::default(),
        merge_radius: dice.number(0.05..0.5, [1.0e-4, 100.0]),
        max_pools: dice.count(1..20, [0, 1 << 24]),
        full_reach: dice.number(1.0..4.0, [1.0, 100.0]),
        spread: dice.number(1.0..2.0, [0.01, 100.0]),
        spread_rate: dice.share(),
    );
    with!(
        BloodSettings::default(),
        droplets_per_area: dice.number(100.0..2400.0, [0.0, 1.0e9]),
        max_pulse_droplets: dice.count(5..60, [0, 1 << 16]) as u32,
        cone: dice.number(0.1..1.0, [0.0, std::f32::consts::PI]),
        diameters: pair(dice, 0.001..0.006, [2.0e-4, 0.1]),
        stain_radii: pair(dice, 0.02..0.12, [1.0e-3, 1.0]),
        range: dice.number(1.0..6.0, [0.0, 100.0]),
        heart_rate: dice.number(60.0..200.0, [1.0, 600.0]),
        bleeding_seconds: pair(dice, 0.0..4.0, [0.0, 1.0e6]),
        drip_spacing: dice.number(0.05..0.5, [0.01, ENDLESS]),
        ground: dice.maybe(|dice| dice.point().y),
        run_radius: dice.number(0.01..0.05, [0.0, ENDLESS]),
        pools: pools,
        drying_seconds: dice.number(0.2..9.0, [0.01, 1.0e9]),
        lasting_seconds: dice.number(0.0..3.0, [0.0, ENDLESS]),
        fading_seconds: dice.number(0.2..3.0, [0.01, 1.0e9]),
        scent_reach: dice.number(1.0..6.0, [0.01, 1.0e3]),
    )
}

fn wound(dice: &mut Dice) -> Wound {
    dice.pick([Wound::cut, Wound::shot, Wound::severance])(dice.point(), dice.vector(1.0, 1.0e9))
        .with_area(dice.number(0.001..0.02, [0.0, 1.0e3]))
        .with_severity(dice.share())
        .with_body(dice.maybe(Dice::id))
}

/// A wound drips only if it moves at a pace that is no teleport.
fn drag(env: &mut Environment, dice: &mut Dice) {
    let (id, mut wound, stride) = (dice.id(), wound(dice), dice.vector(0.2, 2.0));
    for _ in 0..4 {
        env.blood_mut().set_wound(id, &wound).ok();
        env.step();
        wound.point += stride;
    }
}

fn clean_in(env: &mut Environment, dice: &mut Dice) -> Result<usize> {
    let (middle, half) = (dice.point(), dice.number(0.0..2.0, [0.0, MAX_DISTANCE]));
    env.blood_mut().clean_in(&region(dice, 3.0).moved(middle.xz()), [middle.y - half, middle.y + half])
}

fn list(env: &Environment) -> String {
    let (blood, now): (&Blood, _) = (env.blood(), env.clock().seconds());
    let marks = blood.marks().iter().map(|mark| {
        let (center, plot) = (blood.center_of(mark).unwrap(), blood.plots()[mark.plot as usize]);
        (mark.half_size(), mark.state(now, blood.settings()), plot.reach(), center, env.blood_at(center).ok())
    });
    let droplets: Vec<_> = blood.droplets().iter().map(|droplet| droplet.at(now)).collect();
    let plumes: Vec<_> =
        blood.plumes().iter().map(|plume| (plume, plume.radius(), plume.strength())).collect();
    let counts = (blood.wound_count(), blood.is_moving(), blood.refused(), blood.dropped());
    format!("{:?}", (marks.collect::<Vec<_>>(), droplets, plumes, counts))
}
