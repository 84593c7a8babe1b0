//! A tick of a fire that spreads through a yard of dry crates.

use welter::glam::Vec3;
use welter::{Environment, FireChange, FireShape, Flammable, Pose, Shape, Solid, SolidShape, Wind};

use crate::{Row, Samples};

/// The crates stand this many metres apart, in strips of 15 rows of 100 with a firebreak after each strip.
const SPACING: f32 = 2.0;
const FIREBREAK: f32 = 8.0;
/// After this many ticks, crates burn out behind the front as fast as others catch ahead of it.
const RUN_UP: usize = 2400;

/// Lights the upwind end of one strip, and gives the world and the crates' places. Every crate is a solid that can
/// shield another from the heat, and smokes while it burns.
fn burning_yard(count: usize) -> (Environment, Vec<Vec3>) {
    let (mut env, mut places, cube) = (Environment::default(), Vec::new(), Shape::cuboid(1.0, 1.0, 1.0));
    let (fuel, solid) = (FireShape::new(&cube).unwrap(), SolidShape::new(&cube).unwrap());
    env.winds_mut().set_wind(&Wind::new(Vec3::X * 4.0)).unwrap();
    for n in 0..count {
        let (id, column, row, strip) = (env.new_id(), n % 100, n / 100, n / 1500);
        let place = Vec3::new(column as f32 * SPACING, 0.5, row as f32 * SPACING + strip as f32 * FIREBREAK);
        env.solids_mut().set(id, &Solid::new(&solid, Pose::at(place))).unwrap();
        env.fires_mut().set_flammable(id, &Flammable::WOOD, &fuel, Pose::at(place)).unwrap();
        if column == 0 && strip == 5 {
            env.fires_mut().ignite(id).unwrap();
        }
        places.push(place);
    }
    (0..RUN_UP).for_each(|_| env.step());
    (env, places)
}

/// The peer does less: it only counts the crates that are within 4 m of each flame.
pub fn run(rounds: usize) -> Vec<Row> {
    let [(mut small, places), (mut large, _)] = [10_000, 100_000].map(burning_yard);
    let [mut few, mut many, mut scan] = <[Samples; 3]>::default();
    let mut changes = Vec::new();
    for _ in 0..2 * rounds {
        few.time(|| small.step());
        many.time(|| large.step());
        let flames: Vec<_> = small.fires().plumes().map(|plume| plume.center()).collect();
        let near = |flame: &Vec3| places.iter().filter(|place| place.distance_squared(*flame) < 16.0).count();
        assert!(scan.time(|| flames.iter().map(near).sum::<usize>()) > 4 * flames.len());
        assert!((100..=140).contains(&flames.len()), "{} crates burn", flames.len());
        assert_eq!(small.fires().events(), large.fires().events());
        changes.extend(small.fires().events().iter().map(|event| event.change));
    }
    assert!(
        changes.contains(&FireChange::Ignited) && changes.contains(&FireChange::BurntOut),
        "the fire stands still"
    );
    let work = "A tick of 10,000 dry crates, of which about 120 burn, smoke and light others";
    vec![
        Row::new("fire", (work, &few), ("a scan that only counts near pairs", &scan)).with_goal_ratio(1.0),
        Row::new("fire_100k", ("The same among 100,000", &many), ("`fire`", &few)).with_goal_ratio(0.7),
    ]
}
