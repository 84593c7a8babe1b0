//! The file `v2/shapes.welter`, which holds the shapes that the first release lacked. What is expected of it is worked out from
//! their sizes.

use welter::glam::Vec3;
use welter::{BodyMotion, Environment, Id, Pose, Save, SolidFilter, Stops};

use super::read;
use crate::saves::loaded;

/// The key of a half-space that lies under all else, through the height -20 at Z = 0. It falls by 1 in 2 along Z.
const GROUND: u64 = 9;

/// Each solid's key, which is also its X in hundreds of metres. With it come places in its frame, and the height of its top at
/// each, or `None` where a ray passes it.
const TOPS: [(u64, &[([f32; 2], Option<f32>)]); 8] = [
    // A heightfield of 4 × 4 cells over 8 m that is stretched to rise by 1 in 2 along X. It has a hole, and half of a flipped cell.
    (0, &[([1.0, -3.0], Some(2.5)), ([-1.0, -1.0], None), ([0.4, 1.6], Some(2.2)), ([1.6, 0.4], None)]),
    // Voxels of 0.5 m: a column of four on the origin, and one beside it in another block.
    (1, &[([0.25, 0.25], Some(2.0)), ([-0.25, 0.25], Some(0.5)), ([0.25, -0.25], None)]),
    // A cone with a radius of 2 m and a height of 4 m.
    (2, &[([1.0, 0.0], Some(0.0)), ([0.0, 0.5], Some(1.0)), ([1.5, 1.5], None)]),
    // A cube, a cylinder and the hull of a cube, each 2 m across, with a border of 0.5 m.
    (3, &[([0.0, 0.0], Some(1.5)), ([1.3, 0.9], Some(1.4)), ([1.4, 1.4], None)]),
    (4, &[([0.0, 0.0], Some(1.5)), ([0.0, 1.3], Some(1.4)), ([1.1, 1.1], None)]),
    (5, &[([0.0, 0.0], Some(1.5)), ([1.3, 0.9], Some(1.4)), ([1.4, 1.4], None)]),
    // The same cone, with that border, which lifts its side by √5 / 2.
    (6, &[([0.0, 0.0], Some(2.5)), ([2.3, 0.0], Some(-1.482)), ([2.6, 0.0], None)]),
    // A compound on a moving body: the voxels turned a quarter about Z, and a triangle at height 3.
    (7, &[([-1.75, 0.25], Some(0.5)), ([5.2, 0.2], Some(3.0)), ([1.0, 0.25], None)]),
];

/// Each sensor's key, its height over still water, and its share that is under then: the cone, the voxels and the rounded cube.
const SENSORS: [(u64, f32, f32); 3] = [(20, 0.0, 0.875), (21, -0.5, 0.4), (22, 0.5, 0.25)];

fn assert_has_the_shapes(env: &mut Environment) {
    for (key, &([x, z], top)) in TOPS.iter().flat_map(|(key, tops)| tops.iter().map(move |top| (*key, top))) {
        let from = Vec3::new(100.0 * key as f32 + x, 10.0, z);
        let hit =
            env.solids().first_hit(from, from.with_y(-40.0), &SolidFilter::new(Stops::ALL)).unwrap().unwrap();
        let (solid, height) = top.map_or((GROUND, -20.0 - 0.5 * z), |top| (key, top));
        assert!(
            hit.solid.key() == Some(solid) && (10.0 - hit.distance - height).abs() < 0.002,
            "{key} at {x}, {z}: {hit:?}"
        );
    }
    assert_eq!(env.solids().get(Id::from_key(7)).unwrap().body, Some(Id::from_key(8)));

    // The step cuts the loaded shapes with the water afresh.
    for (key, height, _) in SENSORS {
        let motion = BodyMotion::sensor(Pose::at(Vec3::Y * height));
        env.buoyancy_mut().report(Id::from_key(key), &motion).unwrap();
    }
    env.step();
    for (key, _, share) in SENSORS {
        let found = env.buoyancy().in_water(Id::from_key(key)).unwrap().unwrap().submerged;
        assert!((found - share).abs() < 0.002, "{key}: {found}");
    }
}

#[test]
fn the_file_of_terrain_voxels_and_round_shapes_holds_what_its_game_held() {
    let mut env = loaded(&read("v2/shapes.welter"));
    let mut again = loaded(&Save::new(&env).to_bytes());
    assert_eq!((env.solids().solid_count(), env.checksum()), (9, again.checksum()));
    [&mut env, &mut again].into_iter().for_each(assert_has_the_shapes);
}
