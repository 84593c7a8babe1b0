//! Waters, their surfaces and their depth maps.

use welter::glam::{Vec2, Vec3Swizzles};
use welter::{
    DepthMap, Environment, MAX_DISTANCE, Result, RiverPoint, SeaState, Surface, SurfaceSample, Water, Wave,
    WaveUniform,
};

use super::dice::Dice;
use super::moves::{moves, with};
use super::shapes::region;

moves! { |env, dice|
    "set a water" 8 => water(env, dice).and_then(|water| env.waters_mut().set(dice.id(), &water));
    "change a water" 8 => change(env, dice);
    "remove a water" 2 => env.waters_mut().remove(dice.id());
    "retain waters" 1 sure => env.waters_mut().retain(dice.sieve());
    "list the waters" 1 sure => (env.waters().iter().collect::<Vec<_>>(), env.waters().water_count(), env.waters().refused());
    "ask for a sea" 1 => env.waters().sea(dice.id()).and_then(|sea| sea.waves());
    "find a water" 1 => env.waters().at(dice.point()).map(|found| found.map(|(id, surface)| (id, surface.level())));
    "sample the waters" 3 => env.waters().sample(dice.point());
    "cast at the waters" 3 => env.waters().first_hit(dice.point(), dice.point());
    "read a surface" 3 => env.waters().surface(dice.id()).and_then(|surface| read(surface, dice));
    "read a later surface" 2 => read(&env.waters().surface_after(dice.id(), dice.signed(0.1, 3600.0))?, dice);
    "read a lone surface" 2 =>
        read(&Surface::new(&water(env, dice)?, dice.signed(1.0e3, 1.0e15).into(), dice.vector(1.0e3, 1.0e15).as_dvec3())?, dice);
    "read a depth map" 1 => depth_map(env, &Water::default(), dice).map(|map| (map.depth(dice.plan(4.0, 1.0e7)), map.felt_depths().to_vec()));
}

fn sea(dice: &mut Dice) -> SeaState {
    let wave = |dice: &mut Dice| {
        let (length, amplitude) =
            (dice.number(2.0..30.0, [0.05, 1.0e4]), dice.number(0.0..0.4, [0.0, 1.0e3]));
        Wave::new(dice.plan(1.0, 1.0e11), length, amplitude).with_phase(dice.signed(1.0, 1.0e4))
    };
    match dice.below(3) {
        0 => SeaState::STILL,
        1 => SeaState::from_waves(dice.list(1..5, [0, SeaState::MAX_WAVES], wave)),
        _ => SeaState::from_wind(dice.number(1.0..9.0, [0.0, 60.0]), dice.plan(1.0, 1.0e11))
            .with_wave_count(dice.count(2..17, [1, SeaState::MAX_WAVES]) as u32)
            .with_seed(dice.bits() as u32),
    }
}

fn river(dice: &mut Dice) -> Water {
    let mut path = dice.list(2..5, [2, 12], |dice| {
        RiverPoint::new(
            dice.vector(8.0, MAX_DISTANCE),
            dice.number(2.0..9.0, [0.01, 1.0e4]),
            dice.number(0.0..3.0, [0.0, 100.0]),
        )
        .with_depth(dice.number(1.0..9.0, [0.0, 1.0e5]))
    });
    if !dice.one_in(10) {
        path.sort_by(|a, b| b.position.y.total_cmp(&a.position.y));
    }
    Water::river(path)
}

fn depth_map(env: &Environment, water: &Water, dice: &mut Dice) -> Result<DepthMap> {
    let size = Vec2::from([(); 2].map(|()| dice.number(4.0..20.0, [0.01, MAX_DISTANCE])));
    if dice.one_in(2) {
        return DepthMap::bake(
            env.solids(),
            water,
            size,
            size.max_element() / dice.number(2.0..8.0, [0.0, 40.0]),
        );
    }
    let depths = dice.list(12..13, [4, 60], |dice| dice.number(-1.0..5.0, [-1.0e5, 1.0e5]));
    DepthMap::new(&depths, dice.count(2..5, [2, 2]), size)
}

fn water(env: &Environment, dice: &mut Dice) -> Result<Water> {
    let kind = match dice.below(4) {
        0 => Water::ocean(sea(dice)),
        1 => river(dice),
        _ => Water::lake(region(dice, 5.0), dice.number(1.0..4.0, [0.0, 1.0e5])).with_sea(sea(dice)),
    };
    let mut water = with!(
        kind,
        position: dice.point(),
        direction: dice.plan(1.0, 1.0e11),
        level: dice.number(-1.5..0.0, [-MAX_DISTANCE, MAX_DISTANCE]),
        density: dice.number(800.0..1200.0, [1.0e-3, 1.0e5]),
        current: dice.maybe(|dice| dice.vector(1.0, 100.0)).unwrap_or_default(),
        blend_seconds: dice.number(0.0..1.0, [0.0, 86_400.0]),
        dry: dice.maybe(|dice| dice.list(0..3, [0, Water::MAX_DRY_REGIONS], |dice| region(dice, 2.0)).into()),
        animate: !dice.one_in(5),
        visibility: dice.maybe(|dice| dice.number(1.0..9.0, [0.01, 1.0e4])),
    );
    if dice.one_in(4) {
        water.depth_map = Some(depth_map(env, &water, dice)?);
    }
    Ok(water)
}

fn change(env: &mut Environment, dice: &mut Dice) -> Result<()> {
    let id = dice.id();
    let old = env.waters().get(id)?.clone();
    let new = match dice.below(5) {
        0 => old.with_level(dice.signed(1.0, MAX_DISTANCE)),
        1 => old.with_animate(dice.one_in(2)),
        2 => old.carried(dice.pose()),
        _ => old.with_sea(sea(dice)),
    };
    env.waters_mut().set(id, &new)
}

fn read(surface: &Surface, dice: &mut Dice) -> Result<String> {
    let points = dice.list(1..12, [0, 30], |dice| dice.point().xz());
    let room = dice.count(points.len()..points.len() + 1, [points.len(); 2]);
    let (mut heights, mut samples) = (vec![0.0; room], vec![SurfaceSample::default(); room]);
    let batch = surface.heights(&points, &mut heights).and(surface.samples(&points, &mut samples));
    let point = dice.point();
    let alone = (surface.height(point.xz()).ok(), surface.sample(point.xz()).ok(), surface.flow(point).ok());
    let sizes = (surface.bounds(), surface.reach(), surface.steepness(), surface.sizes().collect::<Vec<_>>());
    let rest = (surface.seconds(), surface.current(), surface.river().last(), WaveUniform::new(surface));
    batch.map(|()| format!("{:?}", (heights, samples, alone, sizes, rest)))
}
