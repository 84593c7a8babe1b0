//! Segments among solids.

use welter::glam::{IVec3, Vec2, Vec3};
use welter::{Pose, Shape, Solid, SolidFilter, SolidShape, Stops, Voxels};

use crate::level::{Level, clutter};
use crate::{draw, draw_vector};

const SIGHT: SolidFilter = SolidFilter::new(Stops::SIGHT);

fn distance(level: &Level, from: Vec3, to: Vec3, filter: SolidFilter) -> Option<f32> {
    let hit = level.0.solids().first_hit(from, to, &filter).unwrap();
    assert_eq!(level.0.solids().is_blocked(from, to, &filter), Ok(hit.is_some()));
    hit.map(|hit| hit.distance)
}

#[test]
fn each_shape_is_met_at_its_surface_and_sooner_by_its_padding() {
    let diamond = || Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let slope = Shape::height_field(&[-1.0, 0.0, 1.0, -1.0, 0.0, 1.0], 3, Vec2::new(2.0, 4.0)).unwrap();
    let root_3 = 3.0_f32.sqrt();
    // The shape, a point on it, and the normal there.
    let cases = [
        (Shape::cuboid(2.0, 4.0, 6.0), Vec3::new(0.9, 1.9, 3.0), Vec3::Z),
        (Shape::cylinder(1.0, 4.0), Vec3::new(0.6, 1.9, 0.8), Vec3::new(0.6, 0.0, 0.8)),
        (Shape::cylinder(1.0, 4.0), Vec3::new(0.6, 2.0, 0.6), Vec3::Y),
        (Shape::cylinder(1.0, 1.0).scaled(Vec3::new(2.0, -6.0, 2.0)), Vec3::new(1.5, -3.0, 0.0), -Vec3::Y),
        (Shape::sphere(2.0), Vec3::new(1.2, 1.6, 0.0), Vec3::new(0.6, 0.8, 0.0)),
        (Shape::capsule(1.0, 2.0), Vec3::new(1.0, 0.5, 0.0), Vec3::X),
        (Shape::capsule(1.0, 2.0), Vec3::new(0.0, -1.8, 0.6), Vec3::new(0.0, -0.8, 0.6)),
        (Shape::convex_hull(diamond()), Vec3::splat(1.0 / 3.0), Vec3::ONE / root_3),
        (Shape::mesh(Vec3::AXES, [[0, 1, 2]]), Vec3::splat(1.0 / 3.0), -Vec3::ONE / root_3),
        (Shape::cone(3.0, 4.0), Vec3::new(0.9, 0.0, 1.2), Vec3::new(0.48, 0.6, 0.64)),
        (Shape::cone(3.0, 4.0), Vec3::new(2.0, -2.0, 1.0), -Vec3::Y),
        (Shape::cuboid(2.0, 2.0, 2.0).rounded(0.5), Vec3::new(0.2, 1.5, 0.3), Vec3::Y),
        (Shape::cuboid(2.0, 2.0, 2.0).rounded(0.5), Vec3::new(1.3, 1.4, 0.3), Vec3::new(0.6, 0.8, 0.0)),
        (Shape::cylinder(1.0, 2.0).rounded(0.5), Vec3::new(0.0, 1.4, 1.3), Vec3::new(0.0, 0.8, 0.6)),
        (Shape::cone(3.0, 4.0).rounded(0.5), Vec3::Y * 2.5, Vec3::Y),
        (Shape::convex_hull(Vec3::AXES).rounded(0.5), Vec3::X * 1.5, Vec3::X),
        (
            Shape::Voxels(Voxels::new(Vec3::splat(2.0), [IVec3::NEG_ONE, IVec3::Y]).unwrap()),
            Vec3::new(1.0, 4.0, 1.0),
            Vec3::Y,
        ),
        (slope, Vec3::new(0.5, 0.5, 1.0), Vec3::new(-1.0, 1.0, 0.0).normalize()),
    ];
    for (index, (shape, point, normal)) in cases.into_iter().enumerate() {
        for pose in
            [Pose::IDENTITY, Pose::at(40.0 * draw_vector(index, 0)).turned(3.0 * draw_vector(index, 1))]
        {
            let mut level = Level::default();
            level.solid(&shape, pose);
            let [from, through, short] =
                [5.0, -20.0, 0.1].map(|out| pose.transform_point(point + normal * out));
            for padding in [0.0, 0.08] {
                let found = distance(&level, from, through, SIGHT.with_padding(padding)).unwrap();
                assert!((found - (5.0 - padding)).abs() < 1e-3, "{found} m to {shape:?}");
                assert_eq!(distance(&level, from, short, SIGHT.with_padding(padding)), None);
            }
            assert_eq!(
                distance(&level, from, pose.transform_point(point), SIGHT),
                None,
                "its surface is hidden"
            );
        }
    }
}

#[test]
fn glass_stops_blood_but_not_sight() {
    let mut level = Level::default();
    let pane = level.wall(3.0);
    level.change_solid(pane, |solid| solid.stops = Stops::GLASS);
    let through =
        |stops| distance(&level, Vec3::Y, Vec3::new(9.0, 1.0, 0.0), SolidFilter::new(stops)).is_some();
    assert_eq!([Stops::SIGHT, Stops::BLOOD, Stops::SIGHT | Stops::BLOOD].map(through), [false, true, true]);
}

#[test]
fn no_segment_slips_between_a_terrain_s_triangles() {
    let heights: Vec<f32> = (0..33 * 33).map(|n| draw(n, 0)).collect();
    let mut level = Level::default();
    level.solid(&Shape::height_field(&heights, 33, Vec2::splat(32.0)).unwrap(), Pose::IDENTITY);
    for n in 0..5000 {
        // On vertices, edges and diagonals.
        let at = (draw_vector(n, 0) * 30.0).round() * 0.5;
        assert!(distance(&level, at.with_y(3.0), at.with_y(-3.0), SIGHT).is_some(), "at {at}");
    }
}

/// Brute force asks one world per part, so that no tree has anything to choose between.
#[test]
fn the_trees_give_what_brute_force_does_as_solids_come_move_and_go() {
    for scene in 0..6 {
        let mut level = Level::default();
        let mut solids: Vec<_> = (0..200)
            .map(|n| clutter(1000 * scene + n, 15.0))
            .map(|(shape, pose)| (level.solid(&shape, pose), shape))
            .collect();
        for round in 0..40 {
            for (n, &(id, _)) in solids.iter().enumerate().filter(|(n, _)| n % 3 == 0) {
                level.change_solid(id, |solid| {
                    solid.pose.position += draw_vector(n, round) * if round % 10 == 0 { 6.0 } else { 0.2 };
                    solid.enabled = draw(n, round) > -0.8;
                });
            }
            level.0.solids_mut().remove(solids.remove(round as usize * 2).0).unwrap();
            let (shape, pose) = clutter(5000 + round as usize, 15.0);
            solids.push((level.solid(&shape, pose), shape));
        }

        let mut singles = Vec::new();
        for (id, shape) in &solids {
            let parts = match shape {
                Shape::Mesh { vertices, triangles } => {
                    triangles.iter().map(|&one| Shape::mesh(vertices.to_vec(), [one])).collect()
                }
                Shape::Compound { parts } => parts.iter().map(|one| Shape::compound([one.clone()])).collect(),
                _ => vec![shape.clone()],
            };
            for part in parts {
                let (mut single, mut solid) = (Level::default(), level.0.solids().get(*id).unwrap().clone());
                solid.shape = SolidShape::new(&part).unwrap();
                single.0.solids_mut().set(*id, &solid).unwrap();
                singles.push(single);
            }
        }
        let mut blocked = 0;
        for n in 0..1000 {
            let from = draw_vector(n, 50 + scene as u32) * Vec3::new(18.0, 3.0, 18.0);
            let to = from + if n % 5 == 0 { Vec3::AXES[n % 3] * 6.0 } else { draw_vector(n, 60) * 6.0 };
            let filter = SIGHT.with_padding([0.0, 0.08, 0.5][n % 3]);
            let hugs = singles
                .iter()
                .any(|single| [from, to].iter().any(|&end| single.0.solids().touches(end, &filter).unwrap()));
            let counts = |single: &&Level| !hugs || single.0.solids().is_blocked(from, to, &SIGHT).unwrap();
            let hits = singles
                .iter()
                .filter(counts)
                .filter_map(|single| single.0.solids().first_hit(from, to, &filter).unwrap());
            let expected = hits.min_by(|a, b| a.distance.total_cmp(&b.distance).then(a.solid.cmp(&b.solid)));
            assert_eq!(level.0.solids().first_hit(from, to, &filter), Ok(expected));
            blocked += usize::from(distance(&level, from, to, filter).is_some());
        }
        assert!((200..800).contains(&blocked), "{blocked}");
    }
}

#[test]
fn a_pile_of_solids_on_one_spot_can_be_built_and_cleared() {
    let mut level = Level::default();
    let first = level.wall(3.0);
    (0..3000).for_each(|_| _ = level.wall(3.0));
    let (from, to) = (Vec3::Y, Vec3::new(9.0, 1.0, 0.0));
    assert_eq!(level.0.solids().first_hit(from, to, &SIGHT).unwrap().unwrap().solid, first);
    level.0.solids_mut().retain(|_| false);
    assert_eq!(distance(&level, from, to, SIGHT), None);
    assert_eq!(level.0.solids().checksum(), Level::default().0.solids().checksum());
    level.wall(3.0);
    assert!(distance(&level, from, to, SIGHT).is_some());
}

#[test]
fn a_snapshot_keeps_its_solids_and_an_origin_shift_moves_them() {
    let mut level = Level::default();
    level.wall(3.0);
    let snapshot = level.clone();
    level.0.shift_origin(Vec3::X * -2.0).unwrap();
    let ahead = |level: &Level| distance(level, Vec3::Y, Vec3::new(9.0, 1.0, 0.0), SIGHT).unwrap().round();
    assert_eq!([ahead(&snapshot), ahead(&level)], [3.0, 5.0]);
}

#[test]
fn nonsense_is_refused_by_name() {
    let mut level = Level::default();
    let wall = level.wall(3.0);
    let (before, lost) =
        (level.0.checksum(), Solid::new(&SolidShape::new(&Shape::sphere(1.0)).unwrap(), Pose::at(Vec3::NAN)));
    assert_eq!(level.0.solids_mut().set(wall, &lost).unwrap_err().field(), "position");
    assert_eq!(level.0.solids_mut().remove(welter::Id::from_key(1)).unwrap_err().field(), "solid");
    assert_eq!(level.0.checksum(), before);
    assert_eq!(level.0.solids().is_blocked(Vec3::NAN, Vec3::X, &SIGHT).unwrap_err().field(), "from");
    assert_eq!(
        level.0.solids().is_blocked(Vec3::Y, Vec3::X, &SIGHT.with_padding(f32::NAN)).unwrap_err().field(),
        "padding"
    );
    assert_eq!(SolidShape::new(&Shape::mesh([], [])).unwrap_err().field(), "triangles");
    for (heights, columns, field) in
        [(&[0.0; 7][..], 3, "heights"), (&[0.0; 4], 0, "columns"), (&[f32::NAN; 4], 2, "heights")]
    {
        assert_eq!(Shape::height_field(heights, columns, Vec2::ONE).unwrap_err().field(), field);
    }
}

#[test]
fn the_padding_of_the_next_tile_or_triangle_blinds_no_one() {
    let (mut level, padded) = (Level::default(), SIGHT.with_padding(0.08));
    for x in [0.0, 2.0, 4.0] {
        level.block([x, -1.0], [x + 2.0, 0.0], 3.0);
    }
    let eye = Vec3::new(1.9, 1.18, 0.04);
    assert_eq!(distance(&level, eye, Vec3::new(8.0, 1.18, 1.0), padded), None);
    assert!(distance(&level, eye, Vec3::new(8.0, 1.18, -1.0), padded).is_some());

    let mut level = Level::default();
    level.solid(
        &Shape::height_field(&[0.0; 31 * 31], 31, welter::glam::Vec2::splat(30.0)).unwrap(),
        Pose::IDENTITY,
    );
    for n in 0..500 {
        let loot = (draw_vector(n, 0) * 13.0).with_y(0.05 * (n % 2) as f32);
        assert_eq!(distance(&level, Vec3::Y * 1.18, loot, padded), None, "{loot}");
        assert!(distance(&level, Vec3::Y * 1.18, loot - Vec3::Y * 0.1, padded).is_some(), "{loot}");
    }
}

#[test]
fn an_entry_lies_on_the_surface_of_any_shape_with_its_normal_pointing_out() {
    let (filter, mut entries, mut flat) = (welter::SolidFilter::new(welter::Stops::SMOKE), 0, 0);
    for trial in 0..400 {
        let ((shape, pose), mut level) = (crate::level::clutter(trial, 1.0), crate::level::Level::default());
        level.solid(&shape, pose);
        let (solids, from) = (level.0.solids(), crate::draw_vector(trial, 40).normalize() * 12.0);
        let Some(entry) = solids.first_entry(from, pose.position, &filter).unwrap() else { continue };
        // Moved out along the normal, the same line still meets the surface in the plane across it, unless at an edge.
        let (along, lift) = ((entry.point - from).normalize(), 0.002);
        let moved = solids.first_entry(
            from + entry.normal * lift,
            pose.position + entry.normal * lift + along,
            &filter,
        );
        let is_flat = moved
            .unwrap()
            .is_some_and(|moved| (moved.point - entry.point).dot(entry.normal).abs() < 0.2 * lift);
        assert!(entry.normal.is_normalized() && entry.normal.dot(along) < 0.0, "trial {trial}");
        (entries, flat) = (entries + 1, flat + u32::from(is_flat));
    }
    assert!(entries > 300 && flat + 4 > entries, "{flat} of {entries}");
}

#[test]
fn a_half_space_has_no_end_and_is_filled() {
    let mut level = Level::default();
    level.solid(&Shape::half_space(Vec3::Y), Pose::at(Vec3::Y * -2.0));
    for x in [0.0, 3.0e4, -9.0e5] {
        let found = distance(&level, Vec3::new(x, 3.0, x), Vec3::new(x, -9.0, x), SIGHT).unwrap();
        assert!((found - 5.0).abs() < 0.01, "{found} at {x}");
    }
    assert_eq!(distance(&level, Vec3::Y * -500.0, Vec3::Y * -400.0, SIGHT), Some(0.0));
    assert_eq!(distance(&level, Vec3::X * -9.0e4, Vec3::X * 9.0e4, SIGHT), None);
}
