//! Submerged volumes and their centres, against closed forms and against slow integration.

use std::f32::consts::{FRAC_PI_2, PI};

use welter::glam::Vec3;
use welter::{Displacement, Pose, Shape, Submerged};

use crate::{draw, draw_vector};

fn under(shape: &Shape, pose: Pose, level: f32) -> Submerged {
    Displacement::new(shape).unwrap().submerged(pose, Vec3::Y * level, Vec3::Y).unwrap()
}

#[track_caller]
fn expect(shape: &Shape, pose: Pose, level: f32, volume: f32, center_y: f32) {
    let wet = under(shape, pose, level);
    assert!((wet.volume - volume).abs() <= 1e-3 * volume, "{} m³, not {volume}, of {shape:?}", wet.volume);
    assert!((wet.center.y - center_y).abs() < 1e-3, "centre at {}, not {center_y}, of {shape:?}", wet.center);
}

fn box_corners(size: Vec3) -> impl Iterator<Item = Vec3> {
    (0..8).map(move |n| size * (Vec3::new((n & 1) as f32, (n >> 1 & 1) as f32, (n >> 2) as f32) - 0.5))
}

/// A spherical cap's volume, and its centre's distance from the sphere's.
fn cap(radius: f32, depth: f32) -> (f32, f32) {
    let rim = 2.0 * radius - depth;
    (PI * depth * depth * (3.0 * radius - depth) / 3.0, 0.75 * rim * rim / (3.0 * radius - depth))
}

#[test]
fn every_shape_displaces_nothing_when_dry_and_all_of_itself_when_under() {
    let pair = [
        (Pose::at(Vec3::Y), Shape::cuboid(1.0, 1.0, 1.0)),
        (Pose::at(-Vec3::Y), Shape::cuboid(3.0, 1.0, 1.0)),
    ];
    let tetrahedron = [Vec3::ZERO, Vec3::X, 2.0 * Vec3::Y, 3.0 * Vec3::Z];
    for (shape, volume, center_y) in [
        (Shape::sphere(1.5), 4.5 * PI, 0.0),
        (Shape::cuboid(20.0, 2.0, 7.0), 280.0, 0.0),
        (Shape::capsule(0.5, 9.0), PI * (2.25 + 1.0 / 6.0), 0.0),
        (Shape::capsule(0.5, 0.0), PI / 6.0, 0.0),
        (Shape::cylinder(2.0, 12.0), 48.0 * PI, 0.0),
        (Shape::cone(1.0, 6.0), 2.0 * PI, -1.5),
        (Shape::convex_hull(tetrahedron), 1.0, 0.5),
        (Shape::compound(pair.clone()), 4.0, -0.5),
        (Shape::compound(pair).scaled(Vec3::new(2.0, -3.0, 0.5)), 12.0, 1.5),
        (Shape::sphere(1.0).scaled(Vec3::new(1.0, 8.0, 3.0)), 32.0 * PI, 0.0),
    ] {
        expect(&shape, Pose::IDENTITY, -50.0, 0.0, center_y);
        expect(&shape, Pose::IDENTITY, 50.0, volume, center_y);
    }
}

#[test]
fn upright_shapes_match_their_closed_forms_at_every_depth() {
    for share in [0.002, 0.03, 0.25, 0.5, 0.77, 0.99] {
        let upright = Pose::IDENTITY;
        let (depth, level) = (2.0 * share, 2.0 * share - 1.0);
        let (cap_volume, cap_center) = cap(1.0, depth);
        expect(&Shape::sphere(1.0), upright, level, cap_volume, -cap_center);
        expect(
            &Shape::sphere(2.0).scaled(Vec3::new(1.5, 0.5, 0.25)),
            upright,
            level,
            1.5 * cap_volume,
            -cap_center,
        );
        expect(&Shape::cuboid(10.0, 2.0, 3.0), upright, level, 30.0 * depth, share - 1.0);
        expect(
            &Shape::convex_hull(box_corners(Vec3::new(10.0, 2.0, 7.0))),
            upright,
            level,
            70.0 * depth,
            share - 1.0,
        );
        expect(&Shape::cylinder(0.5, 2.0), upright, level, 0.25 * PI * depth, share - 1.0);
        let tip_down = Pose::IDENTITY.turned(Vec3::X * PI);
        expect(&Shape::cone(1.0, 2.0), tip_down, level, PI * share * share * depth / 3.0, 0.75 * depth - 1.0);
    }
    let (end, end_center) = cap(0.5, 0.5);
    let center = (end * (-1.0 - end_center) + 0.25 * PI * 1.5 * -0.25) / (end + 0.25 * PI * 1.5);
    expect(&Shape::capsule(0.5, 2.0), Pose::IDENTITY, 0.5, end + 0.25 * PI * 1.5, center);
}

#[test]
fn lying_logs_and_rafts_match_the_circular_segment() {
    let lying = Pose::IDENTITY.turned(Vec3::Z * FRAC_PI_2);
    for level in [-0.99_f32, -0.6, 0.0, 0.3, 0.95] {
        let half_chord = (1.0 - level * level).sqrt();
        let area = libm::acosf(-level) + level * half_chord;
        let moment = -2.0 / 3.0 * half_chord * half_chord * half_chord;
        expect(&Shape::cylinder(1.0, 10.0), lying, level, 10.0 * area, moment / area);

        let (ends, ends_center) = cap(1.0, 1.0 + level);
        let capsule = (4.0 * area + ends, 4.0 * moment - ends * ends_center);
        expect(&Shape::capsule(1.0, 4.0), lying, level, capsule.0, capsule.1 / capsule.0);

        let at = |z| Pose { position: Vec3::Z * z, ..lying };
        let raft = [(at(-2.0), Shape::cylinder(1.0, 3.0)), (at(2.0), Shape::capsule(1.0, 4.0))];
        let volume = 3.0 * area + capsule.0;
        expect(&Shape::compound(raft), Pose::IDENTITY, level, volume, (3.0 * moment + capsule.1) / volume);
    }
}

#[test]
fn a_cube_s_corner_and_a_slanted_cylinder_match_their_closed_forms() {
    let cube = Displacement::new(&Shape::cuboid(2.0, 2.0, 2.0)).unwrap();
    let corner = cube.submerged(Pose::IDENTITY, Vec3::new(-0.4, -1.0, -1.0), Vec3::ONE).unwrap();
    assert!((corner.volume - 0.036).abs() < 1e-6 && corner.center.abs_diff_eq(Vec3::splat(-0.85), 1e-5));

    // The plane through a diameter of the base cuts off a hoof of volume 2 r² h / 3.
    let cylinder = Displacement::new(&Shape::cylinder(1.0, 2.0)).unwrap();
    let hoof = cylinder.submerged(Pose::IDENTITY, -Vec3::Y, Vec3::new(-1.5, 1.0, 0.0)).unwrap();
    assert!((hoof.volume - 1.0).abs() < 1e-4);
    assert!(hoof.center.abs_diff_eq(Vec3::new(3.0 * PI / 16.0, 4.5 * PI / 32.0 - 1.0, 0.0), 1e-4));
}

/// The span of Y that a shape fills above the point (x, z) of its own frame.
type Column = fn(f32, f32) -> Option<(f32, f32)>;

#[test]
fn any_attitude_and_stretch_is_within_half_a_percent_of_slow_integration() {
    fn round(x: f32, z: f32, half_length: f32) -> Option<(f32, f32)> {
        let half = half_length + (1.0 - x * x - z * z).sqrt();
        (half > 0.0).then_some((-half, half))
    }
    let diamond = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let shapes: [(Shape, Column); 6] = [
        (Shape::sphere(1.0), |x, z| round(x, z, 0.0)),
        (Shape::capsule(1.0, 3.0), |x, z| round(x, z, 1.5)),
        (Shape::cuboid(2.0, 3.0, 2.0), |_, _| Some((-1.5, 1.5))),
        (Shape::cylinder(1.0, 3.0), |x, z| (x * x + z * z < 1.0).then_some((-1.5, 1.5))),
        (Shape::cone(1.0, 3.0), |x, z| Some((-1.5, 1.5 - 3.0 * (x * x + z * z).sqrt()))),
        (Shape::convex_hull(diamond), |x, z| Some((x.abs() + z.abs() - 1.0, 1.0 - x.abs() - z.abs()))),
    ];
    for (shape, column) in shapes {
        for trial in 0..40 {
            let scale = draw_vector(trial, 0).map(|draw| draw.signum() * 0.4 + 3.0 * draw * draw * draw);
            let pose = Pose::at(5.0 * draw_vector(trial, 1)).turned(3.0 * draw_vector(trial, 2));
            let level = pose.position.y + 0.6 * draw(trial, 0) * scale.abs().min_element();
            let wet = under(&shape.clone().scaled(scale), pose, level);

            let place = |point: Vec3| pose.transform_point(point * scale);
            let climb = place(Vec3::Y).y - pose.position.y;
            let (cells, mut volume, mut moment) = (400, 0.0, welter::glam::DVec3::ZERO);
            for cell in 0..cells * cells {
                let [x, z] = [cell % cells, cell / cells].map(|n| (2 * n + 1) as f32 / cells as f32 - 1.0);
                let Some((low, high)) = column(x, z) else { continue };
                let waterline = (level - place(Vec3::new(x, 0.0, z)).y) / climb;
                let (low, high) =
                    if climb > 0.0 { (low, high.min(waterline)) } else { (low.max(waterline), high) };
                if low < high {
                    volume += f64::from(high - low);
                    moment += place(Vec3::new(x, 0.5 * (low + high), z)).as_dvec3() * f64::from(high - low);
                }
            }
            let expected = volume as f32 * 4.0 / (cells * cells) as f32 * scale.element_product().abs();
            assert!(
                (wet.volume / expected - 1.0).abs() < 0.005,
                "{} against {expected}: {shape:?}",
                wet.volume
            );
            let miss = wet.center.distance((moment / volume).as_vec3());
            assert!(miss < 0.005 * scale.abs().max_element(), "the centre is {miss} m out: {shape:?}");
        }
    }
}

#[test]
fn a_dense_mesh_is_simplified_with_its_volume_and_centre_kept() {
    let radii = Vec3::new(1.0, 0.5, 2.0);
    let vertices = (0..30_000).map(|n| draw_vector(n, 0).normalize() * radii + Vec3::Y * 3.0);
    // Loose triangles: nothing is welded, and the last vertex is in none of them.
    let mesh =
        Shape::mesh(vertices.chain([Vec3::X * 50.0]), (0..10_000).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]));
    let displacement = Displacement::new(&mesh).unwrap();
    assert!((displacement.volume() / (4.0 / 3.0 * PI) - 1.0).abs() < 0.002, "{}", displacement.volume());
    assert!(displacement.center().abs_diff_eq(Vec3::Y * 3.0, 1e-3));
    for level in [-0.25, 0.0, 0.3] {
        let wet = displacement.submerged(Pose::IDENTITY, Vec3::Y * (3.0 + level), Vec3::Y).unwrap();
        assert!((wet.volume - cap(1.0, 1.0 + 2.0 * level).0).abs() < 0.01 * displacement.volume());
    }
}

#[test]
fn hulls_of_awkward_clouds_are_built_and_keep_their_volume_when_sliced() {
    for trial in 0..300 {
        // Snapping to a grid makes repeated, collinear and coplanar points.
        let grid = [3.0, 8.0, 1000.0][trial % 3];
        let points: Vec<_> =
            (0..20 + trial).map(|n| (draw_vector(n, trial as u32) * grid).round() / grid).collect();
        let whole = Displacement::new(&Shape::convex_hull(points.clone())).unwrap();
        let scale = Vec3::new(12.0, 0.05, 4.0);
        let sliced =
            Displacement::new(&Shape::convex_hull(points.iter().map(|&point| point * scale))).unwrap();
        assert!(whole.piece_count() == 1 && sliced.piece_count() >= 6, "{}", sliced.piece_count());
        assert!(
            (sliced.volume() / (whole.volume() * scale.element_product()) - 1.0).abs() < 1e-3,
            "trial {trial}"
        );
    }
}

#[test]
fn long_shapes_and_compounds_are_several_pieces_and_small_ones_are_one() {
    let count = |shape: Shape| Displacement::new(&shape).unwrap().piece_count();
    assert_eq!(count(Shape::cuboid(1.0, 1.0, 1.0)), 1);
    assert_eq!(count(Shape::cuboid(10.0, 0.2, 0.5)), 3);
    assert_eq!(count(Shape::cylinder(0.3, 1.0).scaled(Vec3::new(1.0, 12.0, 1.0))), 4);
    assert_eq!(count(Shape::cuboid(300.0, 20.0, 50.0)), 24);
    assert_eq!(count(Shape::compound([1.0, 2.0].map(|y| (Pose::at(Vec3::Y * y), Shape::sphere(0.5))))), 2);
}

#[test]
fn inertia_matches_the_textbook_and_rebuilding_changes_no_bit() {
    let inertia = |shape: Shape| Displacement::new(&shape).unwrap().inertia_per_kilogram().diagonal();
    assert!(inertia(Shape::cuboid(12.0, 3.0, 6.0)).abs_diff_eq(Vec3::new(45.0, 180.0, 153.0) / 12.0, 1e-4));
    assert!(inertia(Shape::cylinder(1.0, 9.0)).abs_diff_eq(Vec3::new(7.0, 0.5, 7.0), 1e-3));

    let hull = Shape::convex_hull((0..200).map(|n| draw_vector(n, 0) * Vec3::new(6.0, 1.0, 1.0)));
    let boat = |angle: f32, stretch: f32| {
        let rudder = (Pose::at(Vec3::X * 7.0).turned(Vec3::Y * angle), Shape::cuboid(1.0, 1.0, 0.1));
        Shape::compound([(Pose::IDENTITY, hull.clone()), rudder]).scaled(Vec3::splat(stretch))
    };
    let first = Displacement::new(&boat(0.0, 1.0)).unwrap();
    for shape in [boat(0.4, 1.0), boat(0.4, 2.0), Shape::sphere(1.0)] {
        assert!(first.rebuilt(&shape).unwrap() == Displacement::new(&shape).unwrap());
        assert!(first.rebuilt(&shape).unwrap() != first);
    }
}
