//! The lakes and patches that meshes give.

use bevy::prelude::*;
use bevy_welter::prelude::*;
use bevy_welter::welter::random;

use super::{Yard, at, cube, rules, sheet, soup};
use crate::harness::assert_near;

/// The two triangles of a level rectangle.
fn quad([x0, z0]: [f32; 2], [x1, z1]: [f32; 2], y: f32) -> [Vec3; 6] {
    [[x0, z0], [x0, z1], [x1, z0], [x1, z0], [x0, z1], [x1, z1]].map(|[x, z]| Vec3::new(x, y, z))
}

fn floor_depth(yard: &Yard, point: Vec3) -> f32 {
    yard.state().waters().sample(point).unwrap().unwrap().bed_depth.unwrap()
}

/// Checks random points of a ring's own plane, which Bevy's matrices place.
#[expect(clippy::disallowed_types, reason = "expected values are not game state")]
fn assert_is_moat(yard: &Yard, world: Mat4, case: &str) {
    for n in 0..2000_u32 {
        let local = Vec2::new(random([n, 0]), random([n, 1])) * 12.0 - 6.0;
        let (point, radius) = (world.transform_point3(local.extend(0.0)), local.length());
        if (radius - 2.0).abs() > 0.03 && (radius - 5.0).abs() > 0.03 {
            let found = [-0.01, 0.01].map(|up| yard.is_wet(point + Vec3::Y * up));
            assert_eq!(found, [(2.0..5.0).contains(&radius), false], "{case}: {local}");
        }
    }
}

#[test]
fn a_lake_has_the_outline_the_hole_and_the_level_of_its_mesh_however_that_is_placed() {
    let (flat, turn) = (Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2), Quat::from_rotation_y(0.7));
    let on_edge = flat * Quat::from_rotation_z(1.1);
    let mut yard = Yard::new();
    let moat = yard.mesh("Water", Annulus::new(2.0, 5.0).mesh().resolution(64), Transform::IDENTITY);
    for (case, outer, inner) in [
        ("plain", at(0.0, 0.0), at(0.0, 0.0).with_rotation(flat)),
        ("moved", at(300.0, 4.0).with_rotation(turn), at(9.0, 1.0).with_rotation(flat)),
        ("scaled", at(0.0, 0.0).with_scale(Vec3::splat(3.0)), at(9.0, 1.0).with_rotation(flat)),
        ("mirrored", at(0.0, 0.0).with_scale(Vec3::new(1.0, -1.0, 2.0)), at(9.0, 1.0).with_rotation(flat)),
        (
            "sheared",
            at(0.0, 0.0).with_scale(Vec3::new(3.0, 1.0, 1.0)).with_rotation(turn),
            at(9.0, 1.0).with_rotation(on_edge),
        ),
    ] {
        yard.game.edit(yard.root).insert(outer);
        yard.edit(moat).insert(inner);
        yard.tick();
        assert_is_moat(&yard, outer.to_matrix() * inner.to_matrix(), case);
        assert_eq!(yard.counts(), [0, 1, 0, 0]);
    }

    // A mesh whose X axis points up has no heading of its own.
    let upright = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2);
    let mesh = yard.meshes().add(Annulus::new(2.0, 5.0).mesh().resolution(64).build().rotated_by(upright));
    let inner = at(9.0, 1.0).with_rotation(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
    yard.edit(moat).insert((Mesh3d(mesh), inner.with_scale(Vec3::new(1.0, 1.0, 2.0))));
    for angle in [0.0, 0.4, 2.0] {
        let outer = Transform::from_rotation(Quat::from_rotation_y(angle));
        yard.game.edit(yard.root).insert(outer);
        yard.tick();
        let placed = outer.to_matrix() * yard.get::<Transform>(moat).to_matrix();
        assert_is_moat(&yard, placed * Transform::from_rotation(upright).to_matrix(), "on its side");
    }
}

#[test]
fn faces_that_overlap_meet_in_a_t_or_are_doubled_make_one_lake_with_exact_corners() {
    let mut yard = Yard::new();
    let mut backside = quad([0.0, 0.0], [4.0, 2.0], 0.0);
    backside.reverse();
    let faces = [
        quad([0.0, 0.0], [4.0, 2.0], 0.0),
        backside,
        quad([3.0, 0.0], [7.0, 2.0], 0.0),
        quad([0.0, 2.0], [1.3, 5.0], 0.0),
    ];
    let mesh = yard.mesh("Water", soup(faces.concat()), Transform::IDENTITY);
    yard.tick();
    let (part, outline) =
        (yard.part_of(mesh), [[0.0, 0.0], [0.0, 5.0], [1.3, 2.0], [1.3, 5.0], [7.0, 0.0], [7.0, 2.0]]);
    let middle = yard.get::<Transform>(part).translation.xz();
    let regions: Vec<_> = yard.get::<Water>(part).regions().collect();
    let has = |corner: [f32; 2]| {
        regions[0].corners().iter().any(|it| (*it + middle).distance(corner.into()) < 1.0e-5)
    };
    assert!(yard.counts()[1] == 1 && regions.len() == 1 && outline.into_iter().all(has), "{regions:?}");
    assert!(regions[0].corners().len() <= 8, "{regions:?}");
}

#[test]
fn each_separate_piece_of_a_mesh_is_a_lake_at_its_own_level() {
    let mut yard = Yard::new();
    let faces = [
        quad([0.0, -1.0], [2.0, 1.0], 0.0),
        quad([5.0, -1.0], [7.0, 1.0], 0.0),
        quad([6.0, -1.0], [9.0, 1.0], 4.0),
    ];
    yard.mesh("Water", soup(faces.concat()), Transform::IDENTITY);
    yard.mesh("Slab", sheet(5.0), at(7.5, 3.0));
    yard.tick();
    let wet = [[1.0, -0.1], [3.5, -0.1], [6.5, -0.1], [6.5, 2.0], [6.5, 3.5], [6.5, 4.1]];
    assert_eq!(wet.map(|[x, y]| yard.is_wet(Vec3::new(x, y, 0.0))), [true, false, true, false, true, false]);
    assert_eq!(yard.counts()[1], 3);
}

#[test]
fn a_lake_is_as_deep_as_its_closed_mesh_or_its_ground_or_as_it_is_told() {
    let mut yard = Yard::new();
    let told =
        MeshRole::Water { settings: Water::ocean(SeaState::STILL).with_density(1200.0), depth: Some(0.7) };
    yard.game.edit(yard.root).insert(rules().with_role_for_name("Brine", told));
    yard.mesh("Water", cube(), at(0.0, -1.5).with_scale(Vec3::new(4.0, 3.0, 4.0)));
    yard.mesh("Water", sheet(4.0), at(100.0, 0.0));
    yard.mesh("Water", sheet(4.0), at(200.0, 0.0));
    let brine = yard.mesh("Brine", sheet(4.0), at(300.0, 0.0));
    yard.tick();
    let depths = |yard: &Yard| [0.0, 100.0, 200.0, 300.0].map(|x| floor_depth(yard, Vec3::new(x, -0.1, 0.0)));
    assert!(!yard.is_wet(Vec3::Y * 0.01) && yard.get::<Water>(yard.part_of(brine)).density == 1200.0);
    assert_near(depths(&yard)[1], 10.25, 0.01, "with no ground");

    // The ground comes later: a basin over a cellar, and a pit.
    yard.mesh("Basin", cube(), at(100.0, -1.65).with_scale(Vec3::new(5.0, 0.3, 5.0)));
    yard.mesh("Cellar", sheet(9.0), at(100.0, -5.0));
    yard.mesh("Pit", sheet(9.0), at(200.0, -40.0));
    yard.tick();
    for (depth, [least, most]) in
        depths(&yard).into_iter().zip([[2.999, 3.001], [1.5, 1.6], [40.0, 41.0], [0.699, 0.701]])
    {
        assert!((least..=most).contains(&depth), "{:?}", depths(&yard));
    }
}

#[test]
fn modelled_waves_give_their_mean_level_and_a_slope_is_refused() {
    let mut yard = Yard::new();
    let cells = (0..1600).flat_map(|n| {
        let [x, z] = [n % 40, n / 40].map(|it| it as f32);
        quad([x, z], [x + 1.0, z + 1.0], 0.0)
    });
    let wavy = cells.map(|at| at.with_y(2.0 + 0.4 * (at.x * std::f32::consts::TAU / 8.0).sin()));
    yard.mesh("Water", soup(wavy), Transform::IDENTITY);
    yard.mesh("Rapids.Water", sheet(20.0), at(100.0, 0.0).with_rotation(Quat::from_rotation_z(0.1)));
    yard.run(0.1);
    assert_near(yard.state().waters().sample(Vec3::ONE).unwrap().unwrap().height, 2.0, 0.01, "the level");
    assert_eq!(yard.counts()[1], 1);
    crate::log::assert_names_once("Rapids.Water", ["Water::river"]);
}

#[test]
fn a_mesh_with_more_corners_and_holes_than_a_lake_can_have_keeps_what_matters_most() {
    let mut yard = Yard::new();
    yard.mesh(
        "Water",
        Circle::new(50.0)
            .mesh()
            .resolution(5000)
            .build()
            .rotated_by(Quat::from_rotation_x(std::f32::consts::FRAC_PI_2)),
        at(0.0, 0.0),
    );
    // Two rails, and rungs between them that leave 20 gaps, each wider than the last.
    let start = |n: usize| 3.0 * n as f32;
    let rungs = (0..=20).map(|n| quad([start(n), 1.0], [start(n) + 2.5 - 0.1 * n as f32, 2.0], 0.0));
    let ladder = rungs.chain([0.0, 2.0].map(|z| quad([0.0, z], [60.5, z + 1.0], 0.0)));
    yard.mesh("Ladder.Water", soup(ladder.flatten()), at(100.0, 0.0));
    yard.run(0.1);
    for way in (0..100).map(|n| Vec2::from_angle(n as f32)) {
        assert_eq!(
            [49.9, 50.1].map(|radius| yard.is_wet(Vec3::new(way.x * radius, -0.1, way.y * radius))),
            [true, false]
        );
    }
    let dry = (0..20).filter(|&n| !yard.is_wet(Vec3::new(102.8 + start(n), -0.1, 1.5)));
    assert_eq!(Vec::from_iter(dry), Vec::from_iter(5..20));
    crate::log::assert_names_once("Ladder.Water", ["holes"]);
}

#[test]
fn fuel_has_its_mesh_s_holes_for_bare_ground_and_oil_lies_at_its_height() {
    let mut yard = Yard::new();
    let flat = Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2);
    let lawn = yard.mesh("Grass", Annulus::new(2.0, 5.0), at(0.0, 0.0).with_rotation(flat));
    let slick = yard.mesh("Oil", soup(quad([20.0, -1.0], [22.0, 1.0], 3.0)), Transform::IDENTITY);
    yard.mesh("Grass", sheet(3000.0), at(5000.0, 0.0));
    yard.tick();
    let fuel = yard.get::<GroundFuel>(yard.part_of(lawn));
    assert_eq!([1.0, 3.0, 6.0].map(|x| fuel.covers(Vec2::X * x)), [false, true, false]);
    assert_eq!(yard.counts(), [2, 0, 0, 3]);
    yard.order(|commands| commands.ignite_at(Vec3::new(21.0, 3.0, 0.0), 0.3));
    yard.run(0.5);
    assert!(yard.has::<OnFire>(yard.part_of(slick)));
}

#[test]
fn burnt_grass_stays_burnt_while_its_level_turns() {
    let mut yard = Yard::new();
    let lawn = yard.mesh("Grass", sheet(6.0), at(0.0, 0.0));
    yard.tick();
    let before = yard.get::<GroundFuel>(yard.part_of(lawn)).clone();
    yard.order(|commands| commands.ignite_at(Vec3::ZERO, 1.0));
    for step in 0..100 {
        yard.game.edit(yard.root).insert(Transform::from_rotation(Quat::from_rotation_y(0.03 * step as f32)));
        yard.tick();
    }
    assert!(yard.get::<GroundFuel>(yard.part_of(lawn)) == &before && yard.has::<OnFire>(yard.part_of(lawn)));
}
