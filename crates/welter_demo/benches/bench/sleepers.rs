//! The scene `stress` with and without a pile of crates that sleep on a quay, on each physics engine.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_rapier3d::prelude as rapier;
use bevy_welter::prelude::*;

use crate::stress::{RUN_UP, Stress};
use crate::{Row, Samples};

const CRATES: usize = 1000;
/// The middle of the quay's top, which is out of the way of the scene.
const QUAY: Vec3 = Vec3::new(300.0, 10.0, 0.0);

fn scene(engine: &str, crates: usize) -> Stress {
    let mut stress = Stress::new(&["--physics", engine]);
    stress.skip(1);
    let (before, world) = (stress.state().solids().solid_count(), stress.app.world_mut());
    let mut spawn = |size: Vec3, place: Vec3, is_dynamic: bool| {
        let (mut entity, kind) = (world.spawn(Transform::from_translation(place)), usize::from(is_dynamic));
        match engine {
            "jolt" => entity.insert((
                [JoltBody::STATIC, JoltBody::DYNAMIC][kind],
                JoltCollider::new(Shape::Cuboid { size }),
            )),
            "rapier" => entity.insert((
                [rapier::RigidBody::Fixed, rapier::RigidBody::Dynamic][kind],
                rapier::Collider::cuboid(0.5 * size.x, 0.5 * size.y, 0.5 * size.z),
                rapier::ColliderMassProperties::Density(600.0),
            )),
            _ => entity.insert((
                [RigidBody::Static, RigidBody::Dynamic][kind],
                Collider::cuboid(size.x, size.y, size.z),
                ColliderDensity(600.0),
            )),
        };
    };
    spawn(Vec3::new(60.0, 1.0, 60.0), QUAY - 0.5 * Vec3::Y, false);
    for n in 0..crates {
        let place =
            Vec3::new((n / 2 % 25) as f32 * 1.1 - 14.0, (n % 2) as f32 + 0.5, (n / 50) as f32 * 1.1 - 11.0);
        spawn(Vec3::ONE, QUAY + place, true);
    }
    stress.skip(RUN_UP);
    assert_eq!(stress.state().solids().solid_count(), before + 1 + crates);
    stress
}

pub fn run(rounds: usize) -> Vec<Row> {
    let row = |(name, engine): (&str, &str)| {
        let mut sides = [CRATES, 0].map(|crates| (scene(&engine.to_lowercase(), crates), Samples::default()));
        for _ in 0..rounds {
            sides.iter_mut().for_each(|(stress, times)| times.push(stress.tick().welter));
        }
        let work =
            format!("Welter's share of a tick of `stress` on {engine}, with 1,000 crates asleep on a quay");
        Row::new(name, (&work, &sides[0].1), ("the same with no crates", &sides[1].1))
            .with_goal_ratio(1.0 / 1.05)
    };
    [("sleepers", "Avian"), ("sleepers_jolt", "Jolt"), ("sleepers_rapier", "Rapier")].map(row).into()
}
