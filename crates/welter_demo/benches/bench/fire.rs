//! A tick of fire among many things that could burn, and of a full pool of smoke.

use welter::glam::Vec3;
use welter::{Environment, FireShape, Flammable, Id, Pose, Shape, Smoke, Wind};

use crate::city::{City, spot};
use crate::{Row, Times};

const BURNING: usize = 100;
const TICKS: usize = 300;

/// Crates 2.5 m apart, in rows of 100. A hundred of the first 10,000 burn, and warm the rest, which are too wet to catch.
fn yard(count: usize) -> (Environment, Vec<Vec3>) {
    let mut env = Environment::default();
    env.winds_mut().set_wind(&Wind::new(Vec3::X * 4.0)).unwrap();
    let cube = FireShape::new(&Shape::cuboid(1.0, 1.0, 1.0)).unwrap();
    let mut wood = Flammable::WOOD.with_fuel(f32::INFINITY).with_wetness(0.9);
    // Smoke has its own rows.
    wood.flame.smoke = 0.0;
    let places: Vec<_> =
        (0..count).map(|n| Vec3::new((n % 100) as f32, 0.2, (n / 100) as f32) * 2.5).collect();
    let ids: Vec<Id> = places.iter().map(|_| env.new_id()).collect();
    for (&id, &place) in ids.iter().zip(&places) {
        env.fires_mut().set_flammable(id, &wood, &cube, Pose::at(place)).unwrap();
    }
    (0..BURNING).for_each(|n| _ = env.fires_mut().ignite(ids[505 + n % 10 * 10 + n / 10 * 1000]).unwrap());
    (0..150).for_each(|_| env.step());
    (env, places)
}

/// The peer does less: it only counts the things that are within 4 m of each flame.
pub fn fire() -> [Row; 2] {
    let [(mut small, places), (mut large, _)] = [10_000, 100_000].map(yard);
    let [mut few, mut many, mut scan] = [(); 3].map(|()| Times::default());
    let flames: Vec<_> = small.fires().plumes().map(|plume| plume.center()).collect();
    for _ in 0..TICKS {
        few.add(|| small.step());
        many.add(|| large.step());
        let near = |flame: &Vec3| places.iter().filter(|place| place.distance_squared(*flame) < 16.0).count();
        assert_eq!(scan.add(|| flames.iter().map(near).sum::<usize>()), 9 * BURNING);
    }
    let [small, large] = [small, large].map(|env| (env.fires().plumes().count(), env.fires().pairs_warmed()));
    assert!(small == large && small.0 == BURNING && small.1 > 4 * BURNING, "{small:?} against {large:?}");
    let few = few.median();
    [
        Row {
            name: "fire",
            ours_ns: few,
            peer: "a scan of every pair",
            peer_ns: scan.median(),
            goal: (1.0, None),
        },
        Row { name: "fire_100k", ours_ns: many.median(), peer: "`fire`", peer_ns: few, goal: (0.7, None) },
    ]
}

/// 40 chimneys among the city's boxes keep 1,024 puffs in the air.
pub fn smoke() -> [Row; 2] {
    let mut env = City::new(150.0).env;
    env.winds_mut().set_wind(&Wind::new(Vec3::X * 3.0)).unwrap();
    let mut chimney = Smoke::chimney();
    chimney.rise = 0.2;
    for n in 0..40 {
        let id = env.new_id();
        env.smokes_mut().set_source(id, &chimney, spot(n, 7, 30.0).with_y(0.5)).unwrap();
    }
    (0..600).for_each(|_| env.step());
    let [mut ticks, mut lines, mut sums] = [(); 3].map(|()| Times::default());
    let ways: Vec<_> =
        (0..100).map(|n| (spot(n, 8, 30.0).with_y(1.5), spot(n, 9, 1.0).normalize() * 20.0)).collect();
    for tick in 0..TICKS {
        ticks.add(|| env.step());
        if tick % 10 == 0 {
            let ours: f32 = lines
                .add(|| ways.iter().map(|&(from, way)| env.transmittance(from, from + way).unwrap()).sum());
            let marched = |&(from, way): &(Vec3, Vec3)| {
                let densities = (0..40).map(|n| env.smoke(from + way * (n as f32 + 0.5) / 40.0).unwrap());
                (-0.5 * densities.sum::<f32>()).exp()
            };
            let theirs: f32 = sums.add(|| ways.iter().map(marched).sum());
            assert!(ours < 95.0 && (ours - theirs).abs() < 2.0, "{ours} against {theirs}");
        }
    }
    assert!(env.smokes().puffs().len() > 1000);

    // What a smoke model on a grid would pay at the least: one relaxation of 64 × 8 × 64 one-metre cells.
    let (mut cells, mut next, mut sweeps) = (vec![1.0_f32; 1 << 15], vec![0.0; 1 << 15], Times::default());
    for _ in 0..TICKS {
        sweeps.add(|| {
            let around =
                |n: usize| [1, 64, 4096].iter().map(|step| cells[n - step] + cells[n + step]).sum::<f32>();
            (4096..cells.len() - 4096).for_each(|n| next[n] = around(n) / 6.0);
            std::mem::swap(&mut cells, std::hint::black_box(&mut next));
        });
    }
    [
        ("smoke", ticks, "one diffusion sweep of a grid", sweeps, 0.0),
        ("smoke_transmittance", lines, "summing the density each half metre", sums, 1.0),
    ]
    .map(|(name, ours, peer, theirs, goal)| Row {
        name,
        ours_ns: ours.median(),
        peer,
        peer_ns: theirs.median(),
        goal: (goal, None),
    })
}
