//! Heightfields and voxels: their hits, their size, and what an edit costs and disturbs.

use welter::glam::{IVec3, UVec2, Vec2, Vec3};
use welter::{
    Displacement, HeightCell, HeightField, Id, Pose, Save, Shape, SolidFilter, SolidShape, Stops, Voxels,
    from_ron,
};

use crate::counting::HELD_BYTES;
use crate::level::Level;
use crate::saves::loaded;
use crate::{draw, draw_vector};

const SIGHT: SolidFilter = SolidFilter::new(Stops::SIGHT);

/// Rough ground with every kind of cell. It is not square, and its sides are no multiple of a tile's.
fn rough_field() -> HeightField {
    let (nodes, index) = (UVec2::new(75, 41), |at: UVec2| (at.y * 100 + at.x) as usize);
    let mut field = HeightField::from_fn(nodes, Vec2::new(24.0, 20.0), |node| draw(index(node), 0)).unwrap();
    let cell =
        |at| HeightCell::new(draw(index(at), 1) > 0.0, [2, 3].map(|what| draw(index(at), what) > -0.6));
    field.set_cells([UVec2::ZERO, nodes - 2], cell).unwrap();
    field
}

/// A full block, and scattered cells on both sides of the origin.
fn scattered_cells() -> Vec<IVec3> {
    let block = (0..1000).map(|n| IVec3::new(n % 10 - 13, n / 10 % 10 - 5, n / 100));
    let mut cells: Vec<_> =
        (0..600).map(|n| (draw_vector(n, 0) * Vec3::new(24.0, 5.0, 14.0)).as_ivec3()).chain(block).collect();
    cells.sort_by_key(IVec3::to_array);
    cells.dedup();
    cells
}

const CELL: Vec3 = Vec3::new(0.5, 0.25, 0.75);

fn level_of(shape: &Shape, pose: Pose) -> (Level, Id) {
    let mut level = Level::default();
    let id = level.solid(shape, pose);
    (level, id)
}

fn distance(level: &Level, from: Vec3, to: Vec3) -> Option<f32> {
    level.0.solids().first_hit(from, to, &SIGHT).unwrap().map(|hit| hit.distance)
}

/// Casts the same rays at two shapes that are plain, stretched and mirrored in turn.
fn assert_same_hits(shape: &Shape, plain: &Shape) {
    for (trial, scale) in
        [Vec3::ONE, Vec3::new(1.5, 2.0, 0.5), Vec3::new(-1.0, 1.0, 1.0)].into_iter().enumerate()
    {
        let pose = Pose::at(draw_vector(trial, 5) * 50.0).turned(draw_vector(trial, 6) * trial as f32);
        let [level, reference] = [shape, plain].map(|shape| level_of(&shape.clone().scaled(scale), pose).0);
        let (mut hits, mut grazes) = (0, 0);
        for n in 0..3000 {
            let from = draw_vector(n, 1) * Vec3::new(14.0, 3.0, 12.0) * scale;
            let to = from + if n % 4 == 0 { Vec3::AXES[n % 3] * -7.0 } else { draw_vector(n, 2) * 9.0 };
            let [from, to] = [from, to].map(|end| pose.transform_point(end));
            match [&level, &reference].map(|level| distance(level, from, to)) {
                [Some(a), Some(b)] if (a - b).abs() < 2.0e-3 => hits += 1,
                [None, None] => {}
                _ => grazes += 1,
            }
        }
        // The two round differently, which can decide a ray that grazes an edge.
        assert!((300..2700).contains(&hits) && grazes <= 2, "{hits} hits, {grazes} differ at {scale}");
    }
}

#[test]
fn a_heightfield_is_hit_where_its_mesh_is() {
    let field = rough_field();
    assert_same_hits(&Shape::HeightField(field.clone()), &Shape::mesh(field.vertices(), field.triangles()));
}

#[test]
fn voxels_are_hit_where_their_boxes_are_and_displace_as_much() {
    let cells = scattered_cells();
    let cube = |cell: &IVec3| (Pose::at((cell.as_vec3() + 0.5) * CELL), Shape::Cuboid { size: CELL });
    let voxels = Shape::Voxels(Voxels::new(CELL, cells.iter().copied()).unwrap());
    assert_same_hits(&voxels, &Shape::compound(cells.iter().map(cube)));
    let volume = Displacement::new(&voxels).unwrap().volume();
    assert!((volume / (cells.len() as f32 * CELL.element_product()) - 1.0).abs() < 1.0e-4, "{volume}");
}

#[test]
fn each_kind_of_cell_has_the_triangles_that_it_says() {
    // Each point is in a different quarter of the cell: by the side of least X, least Z, greatest X and greatest Z.
    let points = [Vec3::NEG_X, Vec3::NEG_Z, Vec3::X, Vec3::Z].map(|way| way * 0.8);
    for (cell, expected) in [
        (HeightCell::WHOLE, [true; 4]),
        (HeightCell::HOLE, [false; 4]),
        (HeightCell::new(false, [true, false]), [true, true, false, false]),
        (HeightCell::new(true, [true, false]), [true, false, false, true]),
        (HeightCell::new(true, [false, true]), [false, true, true, false]),
    ] {
        let mut field = HeightField::new(&[0.0; 16], 4, Vec2::splat(6.0)).unwrap();
        field.set_cells([UVec2::ONE; 2], |_| cell).unwrap();
        let level = level_of(&Shape::HeightField(field), Pose::IDENTITY).0;
        assert_eq!(
            points.map(|at| distance(&level, at + Vec3::Y, at - Vec3::Y).is_some()),
            expected,
            "{cell:?}"
        );
    }
}

/// Gives what `make` returns, and how many bytes more are held after it.
fn weighed<T>(make: impl FnOnce() -> T) -> (T, isize) {
    let before = HELD_BYTES.get();
    (make(), HELD_BYTES.get() - before)
}

#[test]
fn the_largest_terrain_takes_a_few_bytes_a_cell_and_an_edit_next_to_none() {
    let ridge = |node: UVec2| (30.0 - node.x.abs_diff(2048) as f32).max(0.0);
    let mut level = Level::default();
    let ((mut field, id), bytes) = weighed(|| {
        let field = HeightField::from_fn(UVec2::splat(4097), Vec2::splat(4096.0), ridge).unwrap();
        (field.clone(), level.solid(&Shape::HeightField(field), Pose::IDENTITY))
    });
    assert!(bytes < 6 * 4096 * 4096, "{bytes}");
    let across = |level: &Level| distance(level, Vec3::new(-100.0, 2.0, 0.0), Vec3::new(100.0, 2.0, 0.0));
    assert!((across(&level).unwrap() - 72.0).abs() < 0.01);

    crate::counting::LARGEST.set(0);
    assert!(welter::FireShape::new(&Shape::HeightField(field.clone())).is_ok());
    assert!(crate::counting::LARGEST.get() < 50 << 20);

    let snapshot = level.clone();
    let ((), bytes) = weighed(|| {
        field.set_heights([UVec2::new(2010, 2046), UVec2::new(2090, 2050)], |_| 0.0).unwrap();
        let shape = SolidShape::new(&Shape::HeightField(field.clone())).unwrap();
        level.change_solid(id, |solid| solid.shape = shape);
    });
    assert!(across(&level).is_none() && across(&snapshot).is_some());
    assert!(bytes < 200_000, "{bytes}");
}

#[test]
fn four_million_voxels_take_under_a_byte_each_and_an_edit_next_to_none() {
    let cells = (0..1 << 22).map(|n| IVec3::new(n & 255, n >> 16, n >> 8 & 255));
    let (mut voxels, bytes) = weighed(|| Voxels::new(Vec3::ONE, cells).unwrap());
    assert!(bytes < 1 << 22, "{bytes}");
    let (mut level, id) = level_of(&Shape::Voxels(voxels.clone()), Pose::IDENTITY);
    let down =
        |level: &Level| distance(level, Vec3::new(9.5, 70.0, 9.5), Vec3::new(9.5, 0.0, 9.5)).unwrap().round();

    let snapshot = level.clone();
    let ((), bytes) = weighed(|| {
        voxels.set((40..64).map(|y| (IVec3::new(9, y, 9), false))).unwrap();
        let shape = SolidShape::new(&Shape::Voxels(voxels.clone())).unwrap();
        level.change_solid(id, |solid| solid.shape = shape);
    });
    assert_eq!([down(&snapshot), down(&level)], [6.0, 30.0]);
    assert!(bytes < 100_000, "{bytes}");
}

/// Rays that start anywhere, some of them in a solid, and some along the grid's own axes so that they meet many parts at once.
fn rays() -> impl Iterator<Item = [Vec3; 2]> {
    (0..1500).map(|n| {
        let from = draw_vector(n, 1) * Vec3::new(14.0, 3.0, 12.0);
        if n % 3 == 0 {
            [from.round(), from.round() + Vec3::AXES[n / 3 % 3] * -20.0]
        } else {
            [from, draw_vector(n, 2) * 14.0 - from]
        }
    })
}

#[test]
fn the_first_hit_on_many_parts_is_exactly_the_nearest_of_those_on_each() {
    let field =
        HeightField::from_fn(UVec2::new(35, 9), Vec2::splat(20.0), |at| draw((at.y * 99 + at.x) as usize, 0))
            .unwrap();
    let (vertices, whole) =
        (Vec::from_iter(field.vertices()), Shape::mesh(field.vertices(), field.triangles()));
    let triangles: Vec<_> =
        field.triangles().map(|it| Shape::mesh(it.map(|n| vertices[n as usize]), [[0, 1, 2]])).collect();
    // These cells fill no block of eight, which would be met as one box.
    let cells =
        &scattered_cells().into_iter().filter(|cell| *cell & 1 != IVec3::ZERO).step_by(3).collect::<Vec<_>>();
    let voxels = |cells: &[IVec3]| Shape::Voxels(Voxels::new(CELL, cells.iter().copied()).unwrap());
    for (shape, parts) in [
        (Shape::HeightField(field.clone()), triangles.clone()),
        (whole, triangles),
        (voxels(cells), cells.chunks(1).map(voxels).collect()),
    ] {
        let (all, each) = (
            level_of(&shape, Pose::IDENTITY).0,
            Vec::from_iter(parts.iter().map(|part| level_of(part, Pose::IDENTITY).0)),
        );
        let mut hits = 0;
        for [from, to] in rays() {
            let nearest = each.iter().filter_map(|level| distance(level, from, to)).reduce(f32::min);
            assert_eq!(distance(&all, from, to), nearest, "{from} to {to}");
            let entry = |level: &Level| {
                level.0.solids().first_entry(from, to, &SIGHT).unwrap().map(|it| it.point.distance(from))
            };
            assert_eq!(entry(&all), each.iter().filter_map(entry).reduce(f32::min), "{from} to {to}");
            hits += usize::from(nearest.is_some());
        }
        assert!(hits > 200, "{hits}");
    }
}

#[test]
fn a_cast_costs_nothing_for_what_lies_behind_its_first_hit() {
    let ridges =
        HeightField::from_fn(UVec2::new(8193, 3), Vec2::new(8192.0, 2.0), |at| (at.x % 2) as f32).unwrap();
    let posts = Voxels::new(Vec3::ONE, (-2048..2048).map(|n| IVec3::new(2 * n, 0, 0))).unwrap();
    let mesh = Shape::mesh(ridges.vertices(), ridges.triangles());
    for (shape, side) in [Shape::HeightField(ridges), Shape::Voxels(posts), mesh]
        .into_iter()
        .flat_map(|it| [(it.clone(), 1.0), (it, -1.0)])
    {
        let (level, from) = (level_of(&shape, Pose::IDENTITY).0, Vec3::new(4100.0 * side, 0.5, 0.5));
        // The least of many tries is free of other programs' noise.
        let [short, long] = [8.0, 8200.0].map(|length| {
            let (solids, to) = (level.0.solids(), from - Vec3::X * side * length);
            let cast = |_| {
                let start = std::time::Instant::now();
                assert!(
                    solids
                        .first_hit(from, to, &SIGHT)
                        .unwrap()
                        .and(solids.first_entry(from, to, &SIGHT).unwrap())
                        .is_some()
                );
                start.elapsed()
            };
            (0..200).map(cast).min().unwrap()
        });
        // The long one passes through 4,096 obstacles, and the short one through two.
        assert!(long < 10 * short, "{long:?} against {short:?} from {from}");
    }
}

#[test]
fn an_edited_grid_equals_one_that_was_made_so_and_a_refused_edit_changes_nothing() {
    let height = |node: UVec2| if node.x == 32 && node.y < 40 { 5.0 } else { 0.0 };
    let field_of =
        |height: &dyn Fn(UVec2) -> f32| HeightField::from_fn(UVec2::splat(70), Vec2::ONE, height).unwrap();
    let mut field = field_of(&|_| 0.0);
    field.set_heights([UVec2::new(32, 39), UVec2::new(32, 0)], height).unwrap();
    let spoilt =
        field.set_heights([UVec2::ZERO, UVec2::splat(69)], |node| if node.y == 69 { f32::NAN } else { 1.0 });
    let outside = field.set_cells([UVec2::splat(69); 2], |_| HeightCell::HOLE);
    assert_eq!([spoilt, outside].map(|result| result.unwrap_err().field()), ["heights", "corners"]);
    assert!(field == field_of(&height) && field != field_of(&|_| 0.0));

    let mut voxels =
        Voxels::new(CELL, scattered_cells().into_iter().rev().chain([IVec3::splat(9000)])).unwrap();
    voxels.set([(IVec3::splat(9000), false)]).unwrap();
    assert_eq!(voxels.set([(IVec3::splat(70), true), (IVec3::MAX, true)]).unwrap_err().field(), "cell");
    assert_eq!(voxels, Voxels::new(CELL, scattered_cells()).unwrap());
}

#[test]
fn every_kind_of_shape_comes_back_from_text_and_from_a_save() {
    let shapes = [
        Shape::HeightField(rough_field()).scaled(Vec3::new(-1.0, 2.0, 1.0)),
        Shape::Voxels(Voxels::new(CELL, scattered_cells()).unwrap()),
        Shape::half_space(Vec3::new(0.1, 1.0, 0.0)),
        Shape::cone(3.0, 2.0),
        Shape::cylinder(3.0, 2.0).rounded(0.4),
    ];
    for shape in shapes {
        assert_eq!(from_ron::<Shape>(&ron::to_string(&shape).unwrap()).unwrap(), shape);
        let mut level = level_of(&shape, Pose::at(Vec3::X)).0;
        level.0.step();
        let back = Level(loaded(&Save::new(&level.0).to_bytes()));
        let hits = |level: &Level| {
            let ends = (0..200).map(|n| draw_vector(n, 0) * 3.0);
            ends.map(|at| distance(level, at.with_y(9.0), at.with_y(-9.0))).collect::<Vec<_>>()
        };
        assert_eq!((back.0.checksum(), hits(&back)), (level.0.checksum(), hits(&level)), "{shape:?}");
        assert!(hits(&back).iter().flatten().count() > 20, "{shape:?}");
    }
}
