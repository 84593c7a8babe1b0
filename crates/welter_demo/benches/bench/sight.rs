//! Lines of sight, fans, a team's grid and a crowd's perception.

use welter::glam::{Vec2, Vec3};
use welter::{
    Actor, Environment, Fan, GridSettings, Pose, Shape, Sight, Solid, SolidFilter, SolidShape, Stops, Team,
};

use crate::city::{City, rays, spot};
use crate::crowds::Crowd;
use crate::{Row, Times};

pub const BARE: SolidFilter = SolidFilter::new(Stops::SIGHT);

/// 4,096 segments of 20 m, of which about half are blocked.
pub fn line_of_sight() -> Row {
    let city = City::new(330.0);
    let rays = rays(330.0);
    let [mut ours, mut obvhs, mut wide, mut parry] = [(); 4].map(|()| Times::default());
    let count = |blocks: &dyn Fn(Vec3, Vec3) -> bool| {
        rays.iter().filter(|&&(from, along)| blocks(from, along)).count()
    };
    // A ray that grazes a corner may go either way.
    let is_disputed = |&&(from, along): &&(Vec3, Vec3)| {
        let theirs = [City::obvhs_blocks, City::wide_blocks, City::parry_blocks]
            .map(|peer| peer(&city, from, along, 20.0));
        theirs != [city.env.solids().is_blocked(from, from + along * 20.0, &BARE).unwrap(); 3]
    };
    assert!(rays.iter().filter(is_disputed).count() <= 8);
    for _ in 0..60 {
        let found = ours.add(|| {
            count(&|from, along| city.env.solids().is_blocked(from, from + along * 20.0, &BARE).unwrap())
        });
        let theirs = [
            obvhs.add(|| count(&|from, along| city.obvhs_blocks(from, along, 20.0))),
            wide.add(|| count(&|from, along| city.wide_blocks(from, along, 20.0))),
            parry.add(|| count(&|from, along| city.parry_blocks(from, along, 20.0))),
        ];
        assert!(
            found > 1000 && theirs.iter().all(|other| other.abs_diff(found) <= 8),
            "{found} against {theirs:?}"
        );
    }
    let (peer, peer_ns) = fastest([("obvhs's Bvh2", obvhs), ("obvhs's CwBvh", wide), ("Parry's Bvh", parry)]);
    Row { name: "line_of_sight", ours_ns: ours.median(), peer, peer_ns, goal: (1.5, None) }
}

fn fastest<const N: usize>(peers: [(&'static str, Times); N]) -> (&'static str, f64) {
    peers.map(|(name, times)| (name, times.median())).into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap()
}

/// One fan of 192 rays, refilled at each step of a walk through a dense area.
pub fn fog_fan() -> Row {
    let (city, sight, mut fan) = (City::new(150.0), Sight::new(14.0), Fan::new(192));
    let [mut ours, mut theirs, mut wide] = [(); 3].map(|()| Times::default());
    let directions: Vec<_> =
        (0..192).map(|ray| Vec3::new(fan.direction(ray).x, 0.0, fan.direction(ray).y)).collect();
    let walk = (0..2000).map(|step| Vec3::new(0.1 * step as f32 - 100.0, 0.0, 0.03 * step as f32));
    // An eye that touches a solid is blind to Welter, whose solids have a skin, and not to the peer.
    let touches = |feet| {
        [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z]
            .iter()
            .any(|&way| city.obvhs_blocks(sight.eye(feet), way, 0.001))
    };
    for feet in walk.filter(|&feet| !touches(feet)) {
        ours.add(|| fan.update(&sight, Pose::at(feet), city.env.solids(), &BARE, 0.0)).unwrap();
        let hits: [f32; 192] = theirs
            .add(|| std::array::from_fn(|ray| city.obvhs_distance(sight.eye(feet), directions[ray], 14.0)));
        let others: [f32; 192] = wide
            .add(|| std::array::from_fn(|ray| city.wide_distance(sight.eye(feet), directions[ray], 14.0)));
        // A ray that grazes a corner may go either way.
        let unlike =
            || fan.hits().zip(hits).chain(fan.hits().zip(others)).filter(|(a, b)| (a - b).abs() > 0.02);
        assert!(unlike().count() <= 2 * 3, "the two disagree at {feet}: {:?}", unlike().collect::<Vec<_>>());
    }
    let (peer, peer_ns) =
        fastest([("192 casts in obvhs's Bvh2", theirs), ("192 casts in obvhs's CwBvh", wide)]);
    Row { name: "fog_fan", ours_ns: ours.median(), peer, peer_ns, goal: (5.0, None) }
}

fn march(env: &mut Environment, ids: &[welter::Id], actor: impl Fn(usize) -> Actor) {
    ids.iter().enumerate().for_each(|(n, &id)| env.perception_mut().set(id, &actor(n)).unwrap());
}

/// A tick of 500 units that see 14 m and run at 4 m/s over hills, on a grid of 256 × 256 one-metre cells.
pub fn team_grid() -> Row {
    let hill = |place: Vec2| {
        4.0 + 3.0 * (0.11 * place.x).sin() * (0.09 * place.y).cos() + (0.3 * place.x + 0.2 * place.y).sin()
    };
    let heights: Vec<_> =
        (0..129 * 129).map(|n| hill(Vec2::new((n % 129) as f32, (n / 129) as f32) * 2.0 - 128.0)).collect();
    let terrain = SolidShape::new(&Shape::height_field(&heights, 129, Vec2::splat(256.0)).unwrap()).unwrap();
    let grid = GridSettings::new(Vec3::new(-128.0, 0.0, -128.0), Vec3::new(256.0, 20.0, 256.0), 1.0);
    let mut env = Environment::default();
    let (ground, ids) = (env.new_id(), [(); 500].map(|()| env.new_id()));
    env.solids_mut().set(ground, &Solid::new(&terrain, Pose::IDENTITY)).unwrap();
    env.perception_mut().set_grid(Team(0), Some(&grid)).unwrap();

    let (mut ours, mut theirs) = (Times::default(), Times::default());
    for tick in 0..600 {
        let unit = |n: usize, shift: f32| {
            let place =
                spot(n, 3, 85.0) + spot(n, 4, 1.0).normalize() * (4.0 * tick as f32 / 60.0) + Vec3::X * shift;
            Actor::new(Pose::at(place.with_y(hill(Vec2::new(place.x, place.z)))))
                .with_team(Team(0))
                .with_sight(Sight::new(14.0))
        };
        march(&mut env, &ids, |n| unit(n, 0.0));
        ours.add(|| env.step());
        if tick % 20 == 0 {
            let mut copy = env.clone();
            copy.step();
            march(&mut copy, &ids, |n| unit(n, 1.0));
            theirs.add(|| copy.step());
        }
    }
    Row {
        name: "team_grid",
        ours_ns: ours.median(),
        peer: "sweeping every unit each tick",
        peer_ns: theirs.median(),
        goal: (1.0, Some(500_000.0)),
    }
}

/// A tick of 1,000 viewers and 1,000 targets among 10,000 solids.
pub fn perception() -> Row {
    let mut crowd = Crowd::new(1000);
    let (mut ours, mut theirs) = (Times::default(), Times::default());
    for _ in 0..100 {
        crowd.walk();
        let eyes: Vec<_> = (0..2000).map(|n| crowd.actor(n).focus()).collect();
        let env = &mut crowd.env;
        ours.add(|| env.step());
        let filter = env.perception().filter();
        let sees = |eye: Vec3, target: Vec3| {
            eye.distance_squared(target) <= 196.0 && !env.solids().is_blocked(eye, target, &filter).unwrap()
        };
        let found: usize = theirs.add(|| {
            eyes[..1000]
                .iter()
                .map(|&eye| eyes[1000..].iter().filter(|&&target| sees(eye, target)).count())
                .sum()
        });
        assert!(found > 500 && found.abs_diff(env.perception().sightings().len()) <= 1);
    }
    Row {
        name: "perception",
        ours_ns: ours.median(),
        peer: "trying every pair",
        peer_ns: theirs.median(),
        goal: (1.0, None),
    }
}
