//! Lines of sight and the fog's fan among a city's boxes, with the filter that a game's sight uses.

use welter::glam::Vec3;
use welter::{Fan, Pose, Sight};

use crate::city::{City, rays};
use crate::{Row, Samples};

const LENGTH: f32 = 20.0;

fn fastest<'a>(peers: &'a [(&'a str, Samples)]) -> (&'a str, &'a Samples) {
    let (name, times) = peers.iter().min_by(|a, b| a.1.median().total_cmp(&b.1.median())).unwrap();
    (name, times)
}

pub fn line_of_sight(rounds: usize) -> Vec<Row> {
    let city = City::new(330.0);
    let filter = city.env.perception().filter();
    let blocks =
        |from, along: Vec3| city.env.solids().is_blocked(from, from + along * LENGTH, &filter).unwrap();
    let is_in_the_open =
        |&(from, along): &(Vec3, Vec3)| !city.touches(from) && !city.touches(from + along * LENGTH);
    let rays: Vec<_> = rays(330.0).filter(is_in_the_open).take(4096).collect();
    // A ray that grazes a corner may go either way.
    let is_disputed = |&&(from, along): &&(Vec3, Vec3)| {
        let peers = [City::obvhs_blocks, City::wide_blocks, City::parry_blocks];
        peers.map(|peer| peer(&city, from, along, LENGTH)) != [blocks(from, along); 3]
    };
    assert!(rays.iter().filter(is_disputed).count() <= 8);

    let count = |blocks: &dyn Fn(Vec3, Vec3) -> bool| {
        rays.iter().filter(|&&(from, along)| blocks(from, along)).count()
    };
    let [mut ours, mut obvhs, mut wide, mut parry] = <[Samples; 4]>::default();
    for _ in 0..rounds {
        let found = ours.time(|| count(&blocks));
        let theirs = [
            obvhs.time(|| count(&|from, along| city.obvhs_blocks(from, along, LENGTH))),
            wide.time(|| count(&|from, along| city.wide_blocks(from, along, LENGTH))),
            parry.time(|| count(&|from, along| city.parry_blocks(from, along, LENGTH))),
        ];
        assert!(
            found > 1000 && theirs.iter().all(|other| other.abs_diff(found) <= 8),
            "{found} against {theirs:?}"
        );
    }
    let peers = [("obvhs's `Bvh2`", obvhs), ("obvhs's `CwBvh`", wide), ("Parry's `Bvh`", parry)];
    let work = "4,096 lines of sight of 20 m among 10,000 boxes";
    vec![Row::new("line_of_sight", (work, &ours), fastest(&peers)).with_goal_ratio(1.5)]
}

pub fn fog_fan(rounds: usize) -> Vec<Row> {
    const RAYS: usize = 192;
    const RANGE: f32 = 14.0;
    let (city, sight, mut fan) = (City::new(150.0), Sight::new(RANGE), Fan::new(RAYS));
    let filter = city.env.perception().filter();
    let directions: [_; RAYS] =
        std::array::from_fn(|ray| Vec3::new(fan.direction(ray).x, 0.0, fan.direction(ray).y));
    // The peers cast each row of each ray, as `Fan::depths` lays them out.
    let row = |way: Vec3, row: usize| {
        let share = 2.0 * row as f32 / Fan::ROWS as f32 - 1.0;
        (way * (1.0 - share.abs()) + Vec3::Y * Fan::MIDDLE_SLOPE * share).normalize()
    };
    let rows: Vec<_> = directions.iter().flat_map(|&way| (0..Fan::ROWS).map(move |n| row(way, n))).collect();
    let [mut ours, mut obvhs, mut wide] = <[Samples; 3]>::default();
    let walk = (0..2 * rounds).map(|step| Vec3::new(0.1 * step as f32 - 100.0, 0.0, 0.03 * step as f32));
    for feet in walk.filter(|&feet| !city.touches(sight.eye(feet))) {
        let eye = sight.eye(feet);
        ours.time(|| city.env.update_fan(&mut fan, &sight, Pose::at(feet), &filter, 0.0)).unwrap();
        if ours.count() % 8 != 1 {
            continue;
        }
        let theirs: [Vec<_>; 2] = [
            obvhs.time(|| rows.iter().map(|&way| city.obvhs_distance(eye, way, RANGE)).collect()),
            wide.time(|| rows.iter().map(|&way| city.wide_distance(eye, way, RANGE)).collect()),
        ];
        for hits in theirs {
            // A ray that grazes a corner may go either way.
            let differs = |&ray: &usize| (fan.hit(ray) - hits[ray * Fan::ROWS + Fan::ROWS / 2]).abs() > 0.02;
            let ends_in_the_open = |&ray: &usize| !city.touches(eye + directions[ray] * RANGE);
            let disputed: Vec<_> = (0..RAYS).filter(differs).filter(ends_in_the_open).collect();
            assert!(disputed.len() <= 3, "the two disagree at {feet} on the rays {disputed:?}");
        }
    }
    assert_eq!(fan.refills(), ours.count() as u64, "some fans were not cast again");
    let peers = [("24,576 casts in obvhs's `Bvh2`", obvhs), ("24,576 casts in obvhs's `CwBvh`", wide)];
    let work = "A fan of 192 rays of 128 rows, on a walk through a dense area";
    vec![Row::new("fog_fan", (work, &ours), fastest(&peers)).with_goal_ratio(5.0)]
}
