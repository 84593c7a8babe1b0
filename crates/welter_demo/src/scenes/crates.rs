//! A wreck's cargo, scattered on a moderate sea.

use std::f32::consts::{FRAC_PI_2, TAU};

use bevy::math::{DVec3, Vec2, Vec3, Vec3Swizzles};
use welter::{Pose, SeaState, Shape, Surface, Water};

use super::{Body, Look, Orbit, Scene, SceneDefinition, draw};

pub(super) const DEFINITION: SceneDefinition = SceneDefinition::new(|_| Ok(crates()));

/// Half the side of the square that the cargo starts in, in metres.
const SPREAD: f32 = 19.0;

/// 70 one-metre cubes, 10 ten-metre planks, 10 rafts of three logs and 10 cork balls.
pub fn crates() -> Scene {
    among(Vec::new())
}

/// Scatters the cargo of [`crates`] clear of some discs, each given by its centre and radius.
pub(crate) fn among(mut taken: Vec<(Vec2, f32)>) -> Scene {
    let water = Water::ocean(SeaState::MODERATE.with_direction(Vec2::new(0.5, 1.0)));
    let surface = Surface::new(&water, 0.0, DVec3::ZERO).expect("a preset is valid");
    let log = |z: f32| (Pose::at(Vec3::Z * z).turned(Vec3::Z * FRAC_PI_2), Shape::cylinder(0.3, 3.6));
    // The last two figures of a kind are the half length and the radius of the room that a body of it needs.
    let kinds = [
        ("crate", Look::Crate, 70, Shape::cuboid(1.0, 1.0, 1.0), 140.0..480.0, 0.0, 0.9),
        ("plank", Look::Plank, 10, Shape::cuboid(10.0, 0.16, 0.6), 380.0..520.0, 5.0, 0.6),
        ("raft", Look::Raft, 10, Shape::compound([-0.6, 0.0, 0.6].map(log)), 380.0..480.0, 1.5, 1.3),
        ("cork", Look::Cork, 10, Shape::sphere(0.45), 220.0..260.0, 0.0, 0.6),
    ];

    let mut bodies = Vec::new();
    // The long bodies are placed first, while there is room. Each tries random poses until one overlaps nothing.
    for (kind, (name, look, count, shape, densities, half_length, radius)) in
        kinds.iter().enumerate().cycle().skip(1).take(4)
    {
        for number in 0..*count {
            let discs = |pose: Pose| {
                (-4..=4).map(move |step| pose.transform_point(Vec3::X * half_length * step as f32 / 4.0).xz())
            };
            let mut attempts = (0_usize..).map(|attempt| {
                let draw = |what: usize| draw([kind, number, attempt, what]);
                let position = SPREAD * Vec3::new(2.0 * draw(0) - 1.0, 0.0, 2.0 * draw(1) - 1.0);
                Pose::at(position).turned(Vec3::Y * TAU * draw(2))
            });
            let is_free =
                |disc: Vec2| taken.iter().all(|&(other, room)| disc.distance(other) > room + radius);
            let mut pose = attempts.find(|&pose| discs(pose).all(is_free)).unwrap_or_default();
            taken.extend(discs(pose).map(|disc| (disc, *radius)));

            pose.position.y =
                surface.height(pose.position.xz()).unwrap_or_default() + 0.8 + draw([kind, number]);
            let density = densities.start + (densities.end - densities.start) * draw([number, kind, 1]);
            let (name, shape, look) = (format!("{name} {number}"), shape.clone(), look.clone());
            bodies.push((kind, Body { name, shape, density, pose, look }));
        }
    }
    bodies.sort_by_key(|&(kind, _)| kind);
    let bodies = bodies.into_iter().map(|(_, body)| body).collect();
    Scene {
        name: "crates",
        water: Some(water),
        bodies,
        camera: Orbit { target: Vec3::ZERO, yaw: 20.0, pitch: 13.0, distance: 29.0 },
    }
}
