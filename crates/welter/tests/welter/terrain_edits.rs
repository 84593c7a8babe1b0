//! What an edit of terrain disturbs: the depth maps and digests near it, and nothing else.

use welter::glam::{IVec3, UVec2, Vec2, Vec3};
use welter::{
    DepthBaker, DepthMap, HeightCell, HeightField, Id, Pose, Shape, SolidShape, Stops, Voxels, Water,
};

use crate::level::{Level, clutter};
use crate::{draw, draw_vector};

/// Terrain and voxels, as one solid with a rock and a mesh.
struct Land {
    field: HeightField,
    voxels: Voxels,
    rock: f32,
}

impl Land {
    fn new() -> Self {
        let height = |at: UVec2| 4.0 * draw((at.y * 999 + at.x) as usize, 0) - 0.1 * at.x as f32 + 5.0;
        let field = HeightField::from_fn(UVec2::splat(129), Vec2::splat(128.0), height).unwrap();
        let cells = (0..4000).map(|n| IVec3::new(n % 20 + 20, n / 400 - 4, n / 20 % 20));
        Self { field, voxels: Voxels::new(Vec3::ONE, cells).unwrap(), rock: 3.0 }
    }

    fn shape(&self) -> Shape {
        Shape::compound([
            (Pose::at(Vec3::X * -30.0), Shape::sphere(self.rock)),
            (Pose::IDENTITY, Shape::HeightField(self.field.clone())),
            (Pose::at(Vec3::Z * 20.0), Shape::mesh(Vec3::AXES.map(|it| 9.0 * it), [[0, 1, 2]])),
            (Pose::at(Vec3::Z * -30.0).turned(Vec3::new(0.2, 0.5, 0.0)), Shape::Voxels(self.voxels.clone())),
        ])
    }

    fn write(&self, level: &mut Level, id: Id) {
        level.change_solid(id, |solid| solid.shape = SolidShape::new(&self.shape()).unwrap());
    }
}

fn bits(map: &DepthMap) -> (String, Vec<u32>) {
    (ron::to_string(map).unwrap(), map.felt_depths().iter().map(|depth| depth.to_bits()).collect())
}

#[test]
fn a_map_that_follows_changes_has_the_bits_of_one_that_is_baked_afresh() {
    let (mut land, mut level) = (Land::new(), Level::default());
    let id = level.solid(&land.shape(), Pose::at(Vec3::new(900.0, 0.0, 3.0)).turned(Vec3::Y * 0.3));
    let (mut water, size) =
        (Water::default().with_position(Vec3::new(910.0, 1.0, 0.0)), Vec2::new(140.0, 90.0));
    water.direction = Vec2::new(0.6, 0.8);
    let mut baker = DepthBaker::new(level.0.solids(), &water, size, 1.0).unwrap();
    let (mut others, mut snapshot, mut changes) = (Vec::new(), level.clone(), 0);
    for n in 0..160 {
        let node = (draw_vector(n, 3).truncate().abs() * 120.0).as_uvec2();
        let cell = (draw_vector(n, 4).abs() * 19.0).as_ivec3() + IVec3::X * 20;
        match n % 8 {
            0 => land.field.set_heights([node, node + 3], |_| 30.0 * draw(n, 5)).unwrap(),
            1 => land.field.set_cells([node, node + 2], |_| HeightCell::HOLE).unwrap(),
            2 => land.voxels.set((0..7).map(|y| (cell.with_y(y), n % 16 > 8))).unwrap(),
            3 => {
                let (shape, pose) = clutter(n / 8, 40.0);
                others.push(level.solid(&shape, Pose::new(pose.position + water.position, pose.rotation)));
                snapshot = level.clone();
            }
            4 => level.change_solid(others[n / 16], |solid| solid.pose.position += draw_vector(n, 6) * 5.0),
            5 => level.change_solid(others[n / 16], |solid| solid.enabled = !solid.enabled),
            6 if n % 16 == 6 => level = snapshot.clone(),
            6 => land.rock += 0.5,
            _ if n % 16 == 7 => others
                .push(level.solid(&Shape::half_space(Vec3::Y), Pose::at(Vec3::Y * (0.1 * n as f32 - 30.0)))),
            _ => level.0.solids_mut().remove(others.pop().unwrap()).unwrap(),
        }
        land.write(&mut level, id);
        let before = baker.map().clone();
        baker.update(level.0.solids());
        let fresh = DepthMap::bake(level.0.solids(), &water, size, 1.0).unwrap();
        assert!(*baker.map() == fresh && bits(baker.map()) == bits(&fresh), "after change {n}");
        changes += usize::from(before != fresh);
    }
    assert!(changes > 80, "{changes}");
}

#[test]
fn an_edit_in_a_compound_is_measured_again_only_where_it_is() {
    let (mut land, mut level) = (Land::new(), Level::default());
    let id = level.solid(&land.shape(), Pose::IDENTITY);
    let shore = |x: f32| {
        DepthBaker::new(
            level.0.solids(),
            &Water::default().with_position(Vec3::X * x),
            Vec2::splat(64.0),
            0.5,
        )
    };
    let mut shores = [-33.0, 33.0].map(|x| shore(x).unwrap());
    let mut measured = |land: &Land| {
        land.write(&mut level, id);
        shores.each_mut().map(|shore| shore.update(level.0.solids()))
    };
    assert_eq!(measured(&land), [0, 0]);
    // One node is a corner of 2 × 2 cells, which have 5 × 5 of the map's values on them.
    land.field.set_heights([UVec2::new(100, 64); 2], |_| 9.0).unwrap();
    assert_eq!(measured(&land), [0, 25]);
    land.voxels.set([(IVec3::new(21, 6, 18), true)]).unwrap();
    assert!(matches!(measured(&land), [0, 1..=25]));
    land.rock = 4.0;
    assert!(measured(&land).iter().all(|&count| count > 16_000));
}

#[test]
fn an_edit_in_a_compound_changes_no_digest_far_from_it() {
    let (mut land, mut level) = (Land::new(), Level::default());
    let id = level.solid(&land.shape(), Pose::IDENTITY);
    let mut digests = |land: &Land| {
        land.write(&mut level, id);
        [-30.0, 50.0].map(|x| level.0.solids().checksum_within(Vec3::X * x, Vec3::splat(9.0), Stops::SMOKE))
    };
    let first = digests(&land);
    land.field.set_heights([UVec2::new(114, 64); 2], |_| 1.0).unwrap();
    let second = digests(&land);
    land.rock = 4.0;
    assert!(first[0] == second[0] && first[1] != second[1] && digests(&land)[0] != first[0]);
}
