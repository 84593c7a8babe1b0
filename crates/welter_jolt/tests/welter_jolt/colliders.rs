//! The Jolt shapes that are made from Welter's, held against Jolt's own ray casts and centre of mass.

use welter::glam::{IVec3, UVec2, Vec2, Vec3};
use welter::{HeightCell, HeightField, Pose, Shape, Solid, SolidFilter, SolidShape, Stops, Voxels, random};
use welter_jolt::oxijolt::{AllowedDofs, BodySettings, QueryFilter, RayCast};
use welter_jolt::{StaticSectors, exchange, moving_collider, static_collider};

use crate::{Harbour, at};

fn draw(trial: u32, what: u32) -> f32 {
    2.0 * random((trial, what)) - 1.0
}

fn hills(nodes: UVec2) -> HeightField {
    HeightField::from_fn(nodes, Vec2::new(30.0, 20.0), |node| {
        0.1 * draw(node.x * 1000 + node.y, 9) + 0.01 * node.x as f32
    })
    .unwrap()
}

#[test]
fn jolt_hits_terrain_voxels_and_half_spaces_where_welter_does() {
    let mut caves = hills(UVec2::new(200, 140));
    caves
        .set_cells([UVec2::new(140, 20), UVec2::new(180, 90)], |cell| {
            HeightCell::new(cell.y < 50, [cell.x < 150, false])
        })
        .unwrap();
    let steps = (0..900).map(|n| IVec3::new(n % 30 - 15, n % 7 - 3, n / 30 - 15));
    let shapes = [
        Shape::HeightField(hills(UVec2::new(2, 2))),
        Shape::HeightField(hills(UVec2::new(9, 31))),
        Shape::HeightField(caves),
        Shape::Voxels(Voxels::new(Vec3::new(1.0, 0.5, 0.7), steps).unwrap()),
        Shape::half_space(Vec3::new(0.1, 1.0, 0.2)),
        Shape::half_space(Vec3::Y),
    ];
    let tilted = Pose::at(Vec3::Y * 0.3).turned(Vec3::new(0.1, 0.7, 0.0));
    for (index, shape) in shapes.into_iter().enumerate() {
        let sheared = Shape::compound([(tilted, shape.clone())]).scaled(Vec3::new(1.3, 1.0, 1.0));
        for (form, shape) in
            [shape.clone(), shape.scaled(Vec3::new(-1.2, 1.5, 1.0)), sheared].into_iter().enumerate()
        {
            let mut harbour = Harbour::still(60.0);
            harbour
                .world
                .create_body(&static_collider(&shape).unwrap(), &BodySettings::new_static())
                .unwrap();
            let id = harbour.env.new_id();
            harbour
                .env
                .solids_mut()
                .set(id, &Solid::new(&SolidShape::new(&shape).unwrap(), Pose::IDENTITY))
                .unwrap();
            let (mut hits, mut differ) = (0, 0);
            for n in 0..1000 {
                let from = Vec3::new(18.0 * draw(n, 0), 15.0, 12.0 * draw(n, 1));
                let way = Vec3::new(draw(n, 2), -30.0, draw(n, 3));
                let ours =
                    harbour.env.solids().first_hit(from, from + way, &SolidFilter::new(Stops::ALL)).unwrap();
                let ray = RayCast::new(exchange::position(from), way.into());
                match (ours, harbour.world.cast_ray(&ray, &QueryFilter::default()).unwrap()) {
                    (Some(ours), Some(jolt)) if (ours.distance - jolt.distance).abs() < 0.01 => hits += 1,
                    (None, None) => {}
                    _ => differ += 1,
                }
            }
            // Welter's solids have a skin of 0.2 mm, which can catch a ray that passes an edge.
            assert!(hits > 400 && differ <= 5, "shape {index} in form {form}: {hits} hits, {differ} differ");
        }
    }
}

#[test]
fn terrain_of_any_width_height_and_coarseness_is_built_in_sectors() {
    let ramp = |nodes: u32, width: f32, base: f32, slope: f32| {
        let height = |node: UVec2| base + slope * (node.x as f32 / (nodes - 1) as f32 - 0.5) * width;
        let field = HeightField::from_fn(UVec2::splat(nodes), Vec2::splat(width), height).unwrap();
        (Shape::HeightField(field), width, base, slope)
    };
    let mut lands =
        vec![ramp(513, 8000.0, 0.0, 0.6), ramp(65, 1000.0, 2100.0, 0.0), ramp(65, 500.0, 0.0, 9.0)];
    for width in [5000.0, 6000.0, 7000.0, 9900.0] {
        lands.extend([2, 3, 9, 17, 33, 200].map(|nodes| ramp(nodes, width, 0.0, 0.01)));
    }
    for width in [5000.0, 9000.0, 1.0e5] {
        let corners =
            [(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)].map(|(x, z)| width * Vec3::new(x, 0.0, z));
        lands.push((Shape::mesh(corners.to_vec(), vec![[0, 1, 2], [2, 1, 3]]), width, 0.0, 0.0));
    }
    for (index, (shape, width, base, slope)) in lands.into_iter().enumerate() {
        let (mut harbour, sectors) = (Harbour::still(60.0), StaticSectors::new(&shape).unwrap());
        let (middle, outer) = StaticSectors::join(Pose::IDENTITY, [&sectors]).unwrap();
        for (place, collider) in [(Vec3::ZERO, middle)].into_iter().chain(outer) {
            if place.abs().max_element() < 5000.0 {
                let settings = BodySettings::new_static().position(exchange::position(place));
                harbour.world.create_body(&collider, &settings).unwrap();
            }
        }
        for trial in 0..200 {
            let [x, z] = [0, 1].map(|axis| 0.499 * width.min(9900.0) * draw(trial, axis));
            let top = exchange::position(Vec3::new(x, base + slope * x + 10.0, z));
            let ray = RayCast::new(top, (Vec3::NEG_Y * 20.0).into());
            let hit = harbour.world.cast_ray(&ray, &QueryFilter::default()).unwrap();
            assert!(
                hit.is_some_and(|hit| (hit.fraction - 0.5).abs() < 0.003),
                "land {index} at {x}, {z}: {hit:?}"
            );
        }
    }
}

#[test]
fn a_raft_with_a_flat_sail_or_a_rounded_load_has_its_weight_where_welter_has() {
    let sail = Shape::mesh([Vec3::ZERO, Vec3::Y * 6.0, Vec3::Z * 4.0], [[0, 1, 2]]);
    let pallet = Shape::cuboid(0.01, 0.01, 0.01).rounded(0.5);
    for part in [sail, pallet] {
        let raft =
            Shape::compound([(Pose::IDENTITY, Shape::cuboid(3.0, 0.5, 3.0)), (Pose::at(Vec3::ONE), part)]);
        let mut harbour = Harbour::still(60.0);
        // A body that spins freely keeps its centre of mass still, and that is the deck's middle.
        let spinning =
            at(Pose::at(Vec3::Y * 50.0)).gravity_factor(0.0).angular_velocity((Vec3::Y * 3.0).into());
        let [flying, floating] =
            [spinning, at(Pose::IDENTITY)].map(|settings| harbour.create(&raft, 300.0, settings));
        for _ in 0..100 {
            harbour.run(0.1, 1);
            let position = exchange::pose(&harbour.world.body(flying.1).unwrap()).position;
            assert!(position.distance(Vec3::Y * 50.0) < 1.0e-3, "{position}");
        }
        assert!((harbour.submerged(floating.0) - 0.3).abs() < 0.005);
    }
    let refusal = moving_collider(&Shape::half_space(Vec3::Y)).err().unwrap();
    assert!(refusal.to_string().contains("endless"), "{refusal}");
}

#[test]
fn a_body_that_is_kept_to_a_plane_floats_in_a_current_across_it() {
    let mut harbour = Harbour::still(60.0);
    let river = welter::Water::ocean(welter::SeaState::STILL).with_current(Vec3::new(1.0, 0.0, 2.0));
    harbour.env.waters_mut().set(harbour.ocean, &river).unwrap();
    let flat = at(Pose::IDENTITY).allowed_dofs(AllowedDofs::PLANE_2D);
    let (id, body) = harbour.create(&Shape::cuboid(2.0, 1.0, 2.0), 300.0, flat);
    harbour.run(30.0, 1);
    let velocity = Vec3::from(harbour.world.body(body).unwrap().linear_velocity());
    assert!(velocity.distance(Vec3::X) < 0.05 && (harbour.submerged(id) - 0.3).abs() < 0.005, "{velocity}");
}

#[test]
fn a_rounded_box_has_flat_faces() {
    let mut harbour = Harbour::still(60.0);
    let pallet = static_collider(&Shape::cuboid(2.0, 1.0, 3.0).rounded(0.4)).unwrap();
    harbour.world.create_body(&pallet, &BodySettings::new_static()).unwrap();
    for n in 0..100 {
        let from = Vec3::new(draw(n, 0), 5.0, 1.5 * draw(n, 1));
        let ray = RayCast::new(exchange::position(from), (Vec3::NEG_Y * 10.0).into());
        let top = 5.0 - harbour.world.cast_ray(&ray, &QueryFilter::default()).unwrap().unwrap().distance;
        assert!((top - 0.9).abs() < 0.003, "{top} at {from}");
    }
}
