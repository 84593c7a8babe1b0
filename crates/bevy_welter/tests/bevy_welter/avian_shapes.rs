//! The Avian colliders that the conformance suite does not try, and edits to terrain and voxels.

use avian3d::parry::shape::{self as parry, HeightFieldCellStatus, SharedShape};
use avian3d::prelude::*;
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy_welter::prelude::*;
use bevy_welter::welter::{self, SolidFilter};

use crate::harness::{Engine, Game};
use crate::log;
use crate::sight::{duel, is_seen};

/// A vector with parts in -1..1 that depends on its arguments alone.
fn draw(trial: usize, what: u32) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| 2.0 * welter::random((trial, [what, axis])) - 1.0))
}

fn odd_kinds() -> Vec<Collider> {
    let corners: Vec<_> = (0..9).map(|n| draw(n, 1) * 1.6).collect();
    let part = |n: usize| {
        (draw(n, 3), Quat::from_scaled_axis(draw(n, 4)), Collider::round_cuboid(1.0, 0.5, 1.5, 0.2))
    };
    vec![
        Collider::cuboid(3.0, 0.0, 3.0),
        Collider::capsule_endpoints(0.7, corners[0], corners[1]),
        Collider::compound((0..3).map(part).collect()),
        SharedShape::round_cylinder(0.8, 0.7, 0.4).into(),
        SharedShape::round_cone(0.8, 0.9, 0.4).into(),
        SharedShape::round_triangle(corners[0], corners[1], corners[2], 0.5).into(),
        SharedShape::round_convex_hull(&corners, 0.3).unwrap().into(),
    ]
}

/// Casts rays toward `center` in both worlds. It gives how many hit alike, and how many differ.
fn compare(game: &mut Game, center: Vec3) -> (usize, usize) {
    let cast = move |avian: SpatialQuery, state: Res<WelterState>| {
        let (mut hits, mut differ) = (0, 0);
        for n in 0..500 {
            let from = center + draw(n, 5).normalize() * 12.0;
            let way = Dir3::new(center + draw(n, 6) * 2.5 - from).unwrap();
            let ours =
                state.solids().first_hit(from, from + way * 24.0, &SolidFilter::new(Stops::SIGHT)).unwrap();
            match (ours, avian.cast_ray(from, way, 24.0, true, &default())) {
                (Some(ours), Some(theirs)) if (ours.distance - theirs.distance).abs() < 0.02 => hits += 1,
                (None, None) => {}
                _ => differ += 1,
            }
        }
        (hits, differ)
    };
    game.world_mut().run_system_once(cast).unwrap()
}

#[test]
fn odd_kinds_are_hit_where_avian_hits_them_when_scaled_mirrored_nested_and_moving() {
    let mut failures = Vec::new();
    let mut game = Game::dry(Engine::Avian);
    game.spawn(Sight::new(1.0));
    for (kind, collider) in odd_kinds().into_iter().enumerate() {
        for (form, scale) in
            [Vec3::ONE, Vec3::splat(1.3), Vec3::new(1.4, 0.8, 1.1), Vec3::new(-1.0, 1.0, 1.0)]
                .into_iter()
                .enumerate()
        {
            let placed = Transform::from_translation(draw(kind, 7))
                .with_rotation(Quat::from_scaled_axis(draw(kind, 8)));
            let body = if form == 0 {
                game.spawn((RigidBody::Static, collider.clone(), placed))
            } else {
                let inner = Transform::from_xyz(0.3, 0.2, 0.0)
                    .with_rotation(Quat::from_rotation_y(0.7))
                    .with_scale(scale);
                let motion = (LinearVelocity(Vec3::X), AngularVelocity(Vec3::Y));
                game.spawn((RigidBody::Kinematic, motion, placed, children![(collider.clone(), inner)]))
            };
            game.run(0.2);
            // Welter's solids are where the bodies were at the start of the tick, so these are stopped first.
            game.edit(body).insert((LinearVelocity::ZERO, AngularVelocity::ZERO));
            game.run(0.05);
            let (hits, differ) = compare(&mut game, placed.translation);
            // A ray that grazes a shape can go either way.
            if hits < 30 || differ > 5 {
                failures.push(format!("kind {kind} in form {form}: {hits} hits, {differ} differ"));
            }
            game.edit(body).despawn();
        }
    }
    assert_eq!(failures, [""; 0]);
}

#[test]
fn scaled_voxels_keep_all_their_cells() {
    let (mut game, _, enemy) = duel(Engine::Avian);
    let cells = [IVec3::ZERO, IVec3::new(20, 4, -1), IVec3::new(20, 4, 0)].map(|cell| cell + IVec3::X * 20);
    let scaled = Transform::from_xyz(-75.0, -7.5, 0.0).with_scale(Vec3::splat(2.0));
    game.spawn((RigidBody::Static, Collider::voxels(Vec3::ONE, &cells), scaled));
    game.tick();
    assert!(!is_seen(&mut game, enemy));
}

/// Edits a collider's shape in place, as a game that digs does.
fn edit(game: &mut Game, entity: Entity, change: impl FnOnce(&mut dyn parry::Shape)) {
    let mut shape = game.get::<Collider>(entity).shape().clone();
    change(shape.make_mut());
    game.edit(entity).get_mut::<Collider>().unwrap().set_shape(shape);
}

/// Checks that a solid whose collider has been edited is what it would be if it were made anew.
fn assert_is_as_new(game: &mut Game, entity: Entity) {
    let twin = game.spawn((
        RigidBody::Static,
        game.get::<Collider>(entity).clone(),
        Transform::from_xyz(0.0, -900.0, 0.0),
    ));
    game.tick();
    let [edited, new] =
        [entity, twin].map(|it| &game.state().solids().get(game.get::<WelterId>(it).0).unwrap().shape);
    assert!(edited == new);
    game.edit(twin).despawn();
}

#[test]
fn a_ridge_on_a_large_heightfield_hides_a_man_until_it_is_dug_through() {
    let (mut game, _, enemy) = duel(Engine::Avian);
    let land = |gap: bool| {
        let height =
            |x: usize, z: usize| if x == 1029 && !(gap && z.abs_diff(1024) < 3) { 30.0 } else { 0.0 };
        let heights = (0..2049).map(|x| (0..2049).map(|z| height(x, z)).collect()).collect();
        Collider::heightfield(heights, Vec3::new(2048.0, 1.0, 2048.0))
    };
    let ground = game.spawn((RigidBody::Static, land(false)));
    assert!(!is_seen(&mut game, enemy));
    game.edit(ground).insert(land(true));
    assert!(is_seen(&mut game, enemy));
    edit(&mut game, ground, |shape| {
        shape.as_heightfield_mut().unwrap().set_cell_status(7, 900, HeightFieldCellStatus::CELL_REMOVED);
    });
    assert_is_as_new(&mut game, ground);
}

#[test]
fn a_hill_of_voxels_hides_a_man_until_it_is_tunnelled() {
    let (mut game, _, enemy) = duel(Engine::Avian);
    let cells: Vec<_> = (0..32 * 16 * 32).map(|n| IVec3::new(n % 32, n / 1024, n / 32 % 32 - 16)).collect();
    let hill = game.spawn((
        RigidBody::Static,
        Collider::voxels(Vec3::splat(0.25), &cells),
        Transform::from_xyz(1.0, 0.0, 0.0),
    ));
    assert!(!is_seen(&mut game, enemy));
    edit(&mut game, hill, |shape| {
        // This empties whole chunks and parts of others, and starts a new one.
        let voxels = shape.as_voxels_mut().unwrap();
        cells
            .iter()
            .filter(|cell| cell.y < 10 && (-8..3).contains(&cell.z))
            .for_each(|&cell| _ = voxels.set_voxel(cell, false));
        voxels.set_voxel(IVec3::splat(-90), true);
    });
    assert!(is_seen(&mut game, enemy));
    assert_is_as_new(&mut game, hill);
}

#[test]
fn terrain_with_a_bad_height_is_named_once_and_still_hides() {
    let (mut game, _, enemy) = duel(Engine::Avian);
    let height = |x: usize, z: usize| {
        if x == 15 {
            9.0
        } else if (x, z) == (3, 3) {
            3.0e7
        } else {
            0.0
        }
    };
    let heights = (0..21).map(|x| (0..21).map(|z| height(x, z)).collect()).collect();
    game.spawn((
        RigidBody::Static,
        Collider::heightfield(heights, Vec3::new(20.0, 1.0, 20.0)),
        Name::new("spiked land"),
    ));
    game.run(0.2);
    assert!(!is_seen(&mut game, enemy));
    log::assert_names_once("spiked land", ["a part of"]);
}
