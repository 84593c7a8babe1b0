//! What a mesh displaces: its own inside if it has one, and otherwise its hull.

use std::f32::consts::{PI, TAU};

use welter::glam::Vec3;
use welter::{Displacement, Environment, Pose, Save, SeaState, Settings, Shape, Water};

use crate::draw_vector;
use crate::engine::World;

type Triangle = [Vec3; 3];

/// Loose triangles, as a model with sharp edges has them.
fn mesh(triangles: &[Triangle]) -> Shape {
    Shape::mesh(
        triangles.as_flattened().to_vec(),
        (0..triangles.len() as u32).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]),
    )
}

/// Turns an outline of radii and heights round Y. The seam's two sides differ by rounding, as in a generated mesh.
fn lathe(outline: &[(f32, f32)], sides: usize) -> Vec<Triangle> {
    let point = |side: usize, index: usize| {
        let (radius, height) = outline[index % outline.len()];
        Pose::IDENTITY
            .turned(Vec3::Y * (TAU * side as f32 / sides as f32))
            .transform_point(Vec3::new(radius, height, 0.0))
    };
    let quad = |side: usize, n: usize| {
        let [a, b, c, d] = [point(side, n), point(side + 1, n), point(side + 1, n + 1), point(side, n + 1)];
        [[a, b, c], [a, c, d]]
    };
    (0..sides).flat_map(|side| (0..outline.len()).flat_map(move |n| quad(side, n))).collect()
}

/// Points on a circle about the origin, from straight down and through this angle.
fn arc(radius: f32, angle: f32, steps: usize) -> impl DoubleEndedIterator<Item = (f32, f32)> {
    let turned = move |step| Pose::IDENTITY.turned(Vec3::Z * (angle * step as f32 / steps as f32));
    (0..=steps).map(move |step| turned(step).transform_point(Vec3::NEG_Y * radius)).map(|it| (it.x, it.y))
}

/// A square frame that is 4 m wide and 1 m high, with a hole 2 m wide. Its corners lie on the axes.
fn frame() -> Vec<Triangle> {
    let [outer, inner] = [8.0_f32.sqrt(), 2.0_f32.sqrt()];
    lathe(&[(outer, -0.5), (outer, 0.5), (inner, 0.5), (inner, -0.5)], 4)
}

fn volume(triangles: &[Triangle]) -> f32 {
    Displacement::new(&mesh(triangles)).unwrap().volume()
}

/// Gives the worst difference in wet volume over many attitudes and levels, as a share of the whole volume.
fn worst_error(shape: &Shape, size: f32, exact: impl Fn(Pose, f32) -> f32) -> f32 {
    let measured = Displacement::new(shape).unwrap();
    let error = |trial: usize| {
        let (pose, level) =
            (Pose::IDENTITY.turned(3.0 * draw_vector(trial, 0)), size * draw_vector(trial, 1).x);
        (measured.submerged(pose, Vec3::Y * level, Vec3::Y).unwrap().volume - exact(pose, level)).abs()
    };
    (0..200).map(error).fold(0.0, f32::max) / measured.volume()
}

fn wet(shape: &Shape, pose: Pose, level: f32) -> f32 {
    Displacement::new(shape).unwrap().submerged(pose, Vec3::Y * level, Vec3::Y).unwrap().volume
}

#[test]
fn a_frame_displaces_one_box_less_another_at_any_size_and_either_way_out() {
    let inside_out: Vec<_> = frame().iter().map(|&[a, b, c]| [a, c, b]).collect();
    let diagonal = Pose::IDENTITY.turned(Vec3::Y * PI / 4.0);
    // The larger ones are cut into slices, of which some lie wholly in the hole.
    for (triangles, scale) in [(frame(), 0.1), (inside_out, 1.0), (frame(), -3.0), (frame(), 8.0)] {
        let [outer, inner] = [4.0, 2.0].map(|side| {
            Shape::compound([(diagonal, Shape::cuboid(side, 1.0, side))]).scaled(Vec3::splat(scale))
        });
        let shape = mesh(&triangles).scaled(Vec3::splat(scale));
        let error = worst_error(&shape, 2.0 * scale, |pose, level| {
            wet(&outer, pose, level) - wet(&inner, pose, level)
        });
        assert!(error < 1.0e-3, "{error} at a scale of {scale}");
    }
}

#[test]
fn a_fine_mesh_is_simplified_to_a_bounded_size_with_its_draught_kept() {
    for (wall, tolerance) in [(0.3, 0.01), (0.02, 0.03)] {
        let outline: Vec<_> = arc(1.0, PI, 64).chain(arc(1.0 - wall, PI, 64).rev()).collect();
        let (shape, [outer, inner]) = (mesh(&lathe(&outline, 96)), [1.0, 1.0 - wall].map(Shape::sphere));
        let error =
            worst_error(&shape, 1.0, |pose, level| wet(&outer, pose, level) - wet(&inner, pose, level));
        assert!(error < tolerance, "{error} for a hollow ball with a wall of {wall} m");

        // A save holds the pieces, at 12 bytes a vertex and at most 6 a triangle.
        let mut world = World::new(Settings::default(), &Water::ocean(SeaState::STILL));
        let empty = Save::new(&world.env).to_bytes().len();
        world.add(&shape, Vec3::ONE, 500.0, Pose::IDENTITY);
        assert!(Save::new(&world.env).to_bytes().len() - empty < 20 * Displacement::MAX_MESH_TRIANGLES);
    }
}

#[test]
fn a_mesh_that_is_open_two_sided_or_much_overlapped_displaces_its_hull() {
    let shifted = |offset: Vec3| frame().into_iter().map(move |triangle| triangle.map(|it| it + offset));
    let pair = |offset: Vec3| frame().into_iter().chain(shifted(offset)).collect::<Vec<_>>();
    let torn = frame()[1..].to_vec();
    let two_sided: Vec<_> = torn.iter().flat_map(|&[a, b, c]| [[a, b, c], [a, c, b]]).collect();
    for (name, triangles, expected) in [
        ("closed", frame(), 12.0),
        ("torn", torn, 16.0),
        ("two-sided", two_sided, 16.0),
        ("apart", pair(Vec3::Y * 2.0), 24.0),
        ("just overlapped", pair(Vec3::Y * 0.95), 24.0),
        ("much overlapped", pair(Vec3::Y * 0.7), 16.0 * 1.7),
        ("doubled", pair(Vec3::ZERO), 16.0),
    ] {
        assert!((volume(&triangles) - expected).abs() < 0.01, "{name}: {}", volume(&triangles));
    }
}

#[test]
fn a_ring_floats_or_sinks_by_its_density_and_goes_on_alike_from_a_save() {
    let outline: Vec<_> = arc(0.5, TAU, 24).skip(1).map(|(radius, height)| (radius + 3.0, height)).collect();
    let ring = mesh(&lathe(&outline, 64));
    let mut world = World::new(Settings::default(), &Water::ocean(SeaState::STILL));
    for density in [5.0, 600.0, 1200.0] {
        world.add(&ring, Vec3::new(7.0, 1.0, 7.0), density, Pose::at(Vec3::Y).turned(Vec3::X * 0.3));
    }
    world.run(1.0);
    let mut loaded = World { env: Environment::default(), ..world.clone() };
    loaded.env.load(&Save::from_bytes(&Save::new(&world.env).to_bytes()).unwrap());
    [&mut world, &mut loaded].into_iter().for_each(|world| world.run(15.0));
    assert_eq!(world.env.checksum(), loaded.env.checksum());

    // By Pappus the ring holds 2 π² × 3 × 0.5² m³, of which its facets lose 1.3%.
    assert!((Displacement::new(&ring).unwrap().volume() / (1.5 * PI * PI) - 0.987).abs() < 0.002);
    assert!((world.submerged(0) - 0.005).abs() < 0.002 && (world.submerged(1) - 0.6).abs() < 0.005);
    assert!(world.bodies[..2].iter().all(|body| body.velocity.length() < 0.01));
    assert!(world.bodies[2].pose.position.y < -10.0);
}
