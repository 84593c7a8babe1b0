//! Fires, flammable things and their wetness, and ground fuel.

use welter::glam::UVec2;
use welter::{Environment, Fire, FireOrder, FireShape, Flame, Flammable, FuelMask, GroundFuel, Result};

use super::dice::Dice;
use super::moves::{moves, with};
use super::shapes::{region, shape};

const ENDLESS: f32 = f32::INFINITY;

moves! { |env, dice|
    "set a fire" 5 => env.fires_mut().set_source(dice.id(), &fire(dice), dice.point());
    "set a flammable" 6 => env.fires_mut().set_flammable(dice.id(), &flammable(dice), &FireShape::new(&shape(dice))?, dice.pose());
    "set a patch" 8 => env.fires_mut().set_patch(dice.id(), &fuel(dice), dice.pose());
    "change a patch" 4 => change_patch(env, dice);
    "remove a fire" 4 => env.fires_mut().remove(dice.id());
    "retain fires" 1 sure => env.fires_mut().retain(dice.sieve());
    "retain patches" 1 sure => env.fires_mut().retain_patches(dice.sieve());
    "ignite" 4 => env.fires_mut().ignite(dice.id());
    "douse" 2 => env.fires_mut().douse(dice.id());
    "ignite a ball" 3 => env.fires_mut().ignite_at(dice.point(), radius(dice));
    "douse a ball" 1 => env.fires_mut().douse_at(dice.point(), radius(dice));
    "order a fire" 3 => env.fires_mut().order(order(dice));
    "refuel" 2 => env.fires_mut().refuel(dice.id(), dice.number(0.1..5.0, [0.0, ENDLESS]));
    "set a bearer" 2 => env.fires_mut().set_bearer(dice.id(), dice.maybe(Dice::id));
    "pour petrol" 4 => env.fires_mut().pour(dice.point(), dice.number(0.05..3.0, [0.0, 1000.0]));
    "mop" 2 => env.fires_mut().mop_at(dice.point(), 2.0 * radius(dice));
    "list the puddles" 1 sure => env.fires().puddles();
    "paint a patch" 3 => paint_patch(env, dice);
    "ask how a thing burns" 3 => env.fires().burn(dice.id());
    "ask how a part burns" 2 => env.fires().burn_at(dice.id(), dice.point());
    "list a thing's parts" 1 => env.fires().parts(dice.id()).map(|parts| parts.take(20).collect::<Vec<_>>());
    "feel the heat" 3 => env.heat(dice.point());
    "read a patch" 3 => read_patch(env, dice);
    "list the flames" 2 sure => (env.fires().plumes().take(20).collect::<Vec<_>>(), env.fires().thing_count(), env.fires().patches().count(), env.fires().refused());
    "measure a fire's shape" 1 => FireShape::new(&shape(dice));
}

fn radius(dice: &mut Dice) -> f32 {
    dice.number(0.2..3.0, [0.0, 1.0e5])
}

fn order(dice: &mut Dice) -> FireOrder {
    let (id, center, radius) = (dice.id(), dice.point(), radius(dice));
    dice.pick([
        FireOrder::Ignite(id),
        FireOrder::Douse(id),
        FireOrder::Refuel(id, radius),
        FireOrder::IgniteAt(center, radius),
        FireOrder::DouseAt(center, radius),
    ])
}

fn flame(dice: &mut Dice) -> Flame {
    let [height, reach] = [(); 2].map(|()| dice.number(0.5..3.0, [0.01, 100.0]));
    Flame::new(dice.number(20.0..90.0, [0.0, 1.0e4]), height, reach, dice.number(0.0..5.0, [0.0, 1.0e3]))
}

fn fire(dice: &mut Dice) -> Fire {
    let fire = Fire::new(dice.number(0.1..1.0, [1.0e-3, 100.0]), flame(dice));
    with!(
        fire,
        fuel: dice.number(0.1..5.0, [0.0, ENDLESS]),
        is_waterproof: dice.one_in(3),
        starts_unlit: dice.one_in(4),
        ignition: dice.number(1.0..12.0, [0.01, ENDLESS]),
        is_enclosed: dice.one_in(4),
    )
}

fn flammable(dice: &mut Dice) -> Flammable {
    with!(
        Flammable::WOOD,
        ignition: dice.number(1.0..12.0, [0.01, ENDLESS]),
        warm_seconds: dice.number(0.05..1.0, [0.01, 1.0e4]),
        fuel: dice.number(0.1..5.0, [0.0, ENDLESS]),
        wetness: dice.maybe(Dice::share).unwrap_or(0.0),
        drying_seconds: dice.number(0.2..9.0, [0.01, ENDLESS]),
        flame: flame(dice),
        is_waterproof: dice.one_in(3),
    )
}

fn fuel(dice: &mut Dice) -> GroundFuel {
    let mut fuel = with!(
        GroundFuel::grass(region(dice, 5.0)),
        bare: dice.list(0..3, [0, 20], |dice| region(dice, 1.0)).into(),
        cell_size: dice.number(0.4..1.5, [0.05, 100.0]),
        speed: dice.number(0.5..9.0, [1.0e-3, 100.0]),
        burn_seconds: dice.number(0.2..3.0, [0.1, 1.0e5]),
        ignition: dice.number(5.0..25.0, [0.01, ENDLESS]),
        wetness: dice.number(0.0..0.55, [0.0, 1.0]),
        allowance: dice.number(2.0..30.0, [0.0, ENDLESS]),
        floats: dice.one_in(2),
        mask: dice.one_in(3).then(|| mask(dice)),
        regrow_seconds: dice.maybe(|dice| dice.number(0.1..3.0, [0.0, ENDLESS])).unwrap_or(ENDLESS),
        flame: flame(dice),
    );
    // The largest patches take too long to save so often. They have a test of their own.
    let [low, high] = fuel.outline.bounds();
    let cells = ((high - low) / fuel.cell_size).element_product();
    if (1.0e4..2.0e6).contains(&cells) {
        fuel.cell_size *= (cells / 1.0e4).sqrt();
    }
    fuel
}

fn mask(dice: &mut Dice) -> FuelMask {
    let size = UVec2::from([(); 2].map(|()| 1 + dice.below(12) as u32));
    FuelMask::from_fn(size, |_| !dice.one_in(5)).unwrap()
}

fn paint_patch(env: &mut Environment, dice: &mut Dice) -> Result<()> {
    let id = dice.id();
    let mut fuel = env.fires().patch(id)?.fuel().clone();
    // The mask that a large patch would be given takes too long to save so often.
    if env.fires().patch(id)?.cells().element_product() > 20_000 {
        fuel.mask = Some(mask(dice));
    }
    fuel.paint(&region(dice, 2.0), dice.one_in(3))?;
    env.fires_mut().set_patch(id, &fuel, dice.pose())
}

/// It keeps its grid, and so its front.
fn change_patch(env: &mut Environment, dice: &mut Dice) -> Result<()> {
    let id = dice.id();
    let old = env.fires().patch(id)?.fuel().clone();
    env.fires_mut().set_patch(
        id,
        &with!(fuel(dice), outline: old.outline, cell_size: old.cell_size),
        dice.pose(),
    )
}

fn read_patch(env: &Environment, dice: &mut Dice) -> Result<String> {
    let patch = env.fires().patch(dice.id())?;
    let heights: Vec<_> =
        patch.scorch_tiles().flat_map(|tile| tile.iter()).map(|(_, it)| it.height).collect();
    assert_eq!(heights.len(), patch.scorched_cells());
    if patch.cells().element_product() <= 1 << 20 {
        assert_eq!(patch.scorched().iter().flatten().count(), patch.scorched_cells());
    }
    let middle = patch.grid_place(patch.world_place(0.5 * patch.cells().as_vec2()));
    Ok(format!(
        "{:?}",
        (heights, middle, patch.scorched_area(), patch.is_scorched(dice.point()), patch.plumes().count())
    ))
}
