//! What concerns every system: time, the origin, the zone, the couplings, and loading some systems.

use welter::{Couplings, Environment, MAX_DISTANCE, Save, Settings, Subsystem, ZoneVolume};

use super::dice::Dice;
use super::moves::{moves, play, with};

moves! { |env, dice|
    "step" 45 sure => step(env, dice);
    "take an id" 1 sure => env.new_id();
    "set the tick rate" 2 => env.set_tick_rate(dice.number(20.0..70.0, [20.0, 240.0]));
    "set the couplings" 2 => env.set_couplings(&couplings(dice));
    "shift the origin" 4 => env.shift_origin(dice.vector(1.0, MAX_DISTANCE));
    "set an anchor" 4 => env.zone_mut().set_anchor(dice.id(), &volume(dice), dice.point());
    "remove an anchor" 4 => env.zone_mut().remove(dice.id());
    "retain anchors" 2 sure => env.zone_mut().retain(dice.sieve());
    "place in the zone" 3 => env.zone_mut().place(dice.id(), dice.point());
    "join" 2 sure => env.zone_mut().set_joints(&[(); 3].map(|()| [dice.id(), dice.id()])[..dice.below(4)]);
    "release" 2 sure => env.zone_mut().release(dice.id());
    "resume" 2 sure => env.resume_parked();
    "ask about the zone" 2 sure => ask(env, dice);
    "go back in some systems" 2 sure => go_back(env, dice);
    "take some systems from another game" 1 sure => take(env, dice);
    "make an environment" 1 => Environment::new(settings(dice).with_tick_rate(dice.number(20.0..240.0, [20.0, 240.0]))).map(|env| env.pools());
}

/// Pools so small that they fill, and now and then of no room at all.
pub fn settings(dice: &mut Dice) -> Settings {
    let start_tick = dice.pick([0, 0, 1 << 32, 1 << 48]);
    let mut room = |most: usize| if dice.one_in(16) { 0 } else { most / 2 + dice.below(most / 2 + 1) };
    Settings::default()
        .with_start_tick(start_tick)
        .with_max_waters(room(4))
        .with_max_bodies(room(9))
        .with_max_solids(room(9))
        .with_max_actors(room(9))
        .with_max_wind_volumes(room(4))
        .with_max_flammables(room(6))
        .with_max_patches(room(3))
        .with_max_burning_cells(room(60))
        .with_max_smoke_sources(room(4))
        .with_max_puffs(room(30))
        .with_max_smoke_layers(room(8))
        .with_max_wounds(room(4))
        .with_max_droplets(room(60))
        .with_max_marks(room(40))
        .with_max_anchors(room(3))
        .with_max_lamps(room(3))
}

/// Gives all that each tick told of.
fn step(env: &mut Environment, dice: &mut Dice) -> Vec<String> {
    let ticks = dice.pick([1, 1, 1, 1, 2, 3, 8, 30]);
    let tick = |_| {
        env.step();
        let (water, zone) = (
            (env.buoyancy().pushes(), env.buoyancy().events()),
            (env.zone().newly_parked(), env.zone().resumed()),
        );
        let elements = (env.impacts().hits(), env.impacts().splashes(), env.exposures().events());
        format!(
            "{:?}",
            (water, env.fires().events(), env.perception().events(), env.blood().stains(), zone, elements)
        )
    };
    (0..ticks).map(tick).collect()
}

fn couplings(dice: &mut Dice) -> Couplings {
    with!(
        Couplings::NONE,
        water_douses: dice.one_in(2),
        smoke_hides: !dice.one_in(4),
        burning_range: dice.number(1.0..3.0, [1.0, 100.0]),
        blood_dissolves: dice.one_in(2),
        water_washes: dice.one_in(2),
        wind_carries_scent: dice.one_in(2),
        wind_drives_sea: dice.one_in(2),
        elements_make_noise: dice.one_in(2),
        elements_mask_noise: dice.one_in(2),
        water_shields: !dice.one_in(4),
        water_stops_smoke: !dice.one_in(4),
        water_hides: !dice.one_in(4),
        water_muffles: !dice.one_in(4),
        water_carries_fuel: !dice.one_in(4),
        water_meets_explosions: !dice.one_in(4),
        bearers_are_spared: !dice.one_in(4),
        rain_douses: !dice.one_in(4),
        rain_washes: !dice.one_in(4),
        rain_hides: !dice.one_in(4),
        rain_masks: !dice.one_in(4),
        wind_slants_rain: !dice.one_in(4),
    )
}

fn volume(dice: &mut Dice) -> ZoneVolume {
    let [radius, x, y, z] = [(); 4].map(|()| dice.number(0.0..3.0, [0.0, MAX_DISTANCE]));
    with!(ZoneVolume::cuboid(x, y, z), radius: radius)
}

fn ask(env: &Environment, dice: &mut Dice) -> String {
    let zone = env.zone();
    let parked: Vec<_> = zone.parked().collect();
    let counts = (zone.anchor_count(), zone.refused(), env.pools(), env.origin(), env.clock().seconds());
    format!("{:?}", (parked, zone.is_parked(dice.id()), zone.contains(dice.point()), counts))
}

fn some_systems(env: &Environment, dice: &mut Dice, one_in: usize) -> Save {
    let systems: Vec<_> = Subsystem::ALL.iter().copied().filter(|_| dice.one_in(one_in)).collect();
    let save = Save::of(env, &systems);
    if dice.one_in(2) { Save::from_bytes(&save.to_bytes()).unwrap() } else { save }
}

fn go_back(env: &mut Environment, dice: &mut Dice) {
    let one_in = dice.pick([1, 2]);
    let save = some_systems(env, dice, one_in);
    play(env, dice, 10);
    env.load(&save);
}

fn take(env: &mut Environment, dice: &mut Dice) {
    let mut other = Environment::new(settings(dice)).unwrap();
    play(&mut other, dice, 30);
    env.load(&some_systems(&other, dice, 6));
}
