//! Lists the convex volumes that keep the outer waters from being drawn, and that hold the compartments' own in.

use bevy::camera::visibility::VisibilitySystems;
use bevy::math::Affine3A;
use bevy::prelude::*;
use bevy::render::render_resource::ShaderType;
use bytemuck::Zeroable;
use welter::{OpeningKind, Pose};

use super::drawn::{DrawnWater, OUTER, owner_of};
use super::enclosures::{Enclosed, EnclosedItem, HasShape, build_enclosures};
use crate::game::{IdOwners, Opening, WelterId, WelterState};
use crate::render::kernel::{AddEffect, CameraViews, Poses};

pub(super) const MAX_VOLUMES: usize = 32;
pub(super) const MAX_FACES: usize = 384;
/// A dry space counts as this many times its size, so that a compartment which nearly fills it comes first.
const DRY_RANK: f32 = 1.5;
/// A door or a hatch belongs to its compartments for this many metres to either side, which bridges the wall between them.
const DOORWAY: f32 = 0.35;
/// That is drawn within this many metres of a camera.
const DOOR_REACH: f32 = 40.0;

/// The WGSL struct `Volume`.
#[derive(ShaderType, Zeroable, Clone, Copy)]
struct GpuVolume {
    center: Vec3,
    radius: f32,
    first_face: u32,
    end_face: u32,
    owner: u32,
    rank: f32,
}

/// The WGSL struct `Face`.
#[derive(ShaderType, Zeroable, Clone, Copy)]
struct GpuFace {
    normal: Vec3,
    offset: f32,
}

/// The WGSL struct `Exclusions`: the parts that are used in this frame. `water.wgsl` describes the fields.
#[derive(Resource, ShaderType, Zeroable, Clone, Copy)]
pub(super) struct Exclusions {
    volumes: [GpuVolume; MAX_VOLUMES],
    faces: [GpuFace; MAX_FACES],
    count: u32,
}

/// A convex part that may be used.
#[derive(Clone, Copy)]
struct Candidate {
    /// How far it is from the nearest camera, in metres.
    distance: f32,
    volume: GpuVolume,
    world_from_part: Affine3A,
    faces: Faces,
}

#[derive(Clone, Copy)]
enum Faces {
    /// Those of an entity's part with this index.
    OfPart(Entity, usize),
    /// Those of a box with these half sides.
    OfDoorway(Vec3),
}

impl Exclusions {
    /// Whose water may be at a point.
    pub fn owner_at(&self, point: Vec3) -> u32 {
        let holds = |volume: &&GpuVolume| {
            let faces = &self.faces[volume.first_face as usize..volume.end_face as usize];
            faces.iter().all(|face| face.normal.dot(point - volume.center) < face.offset)
        };
        self.volumes[..self.count as usize].iter().find(holds).map_or(OUTER, |volume| volume.owner)
    }

    /// Adds a part, unless there is no room for it or its transform has no inverse.
    fn push(&mut self, part: &Candidate, center: Vec3, faces: &[(Vec3, f32)]) {
        let index = self.count as usize;
        let first_face = self.volumes[..index].last().map_or(0, |last| last.end_face);
        let end_face = first_face + faces.len() as u32;
        let normals = Mat3::from(part.world_from_part.matrix3).inverse().transpose();
        if index == MAX_VOLUMES || end_face as usize > MAX_FACES || !normals.is_finite() {
            return;
        }
        self.volumes[index] = GpuVolume { first_face, end_face, ..part.volume };
        for (slot, &(normal, distance)) in self.faces[first_face as usize..].iter_mut().zip(faces) {
            *slot = GpuFace { normal: normals * normal, offset: distance - normal.dot(center) };
        }
        self.count += 1;
    }
}

pub(super) fn plugin(app: &mut App) {
    let in_use =
        |shapes: Query<(), HasShape>, chosen: Res<Exclusions>| !shapes.is_empty() || chosen.count > 0;
    app.insert_resource(Exclusions::zeroed()).add_effect(
        PostUpdate,
        (build_enclosures, choose_nearest)
            .chain()
            .run_if(in_use)
            .after(TransformSystems::Propagate)
            .after(VisibilitySystems::CheckVisibility),
    );
}

/// The most that a transform stretches a length, or with shear a bound on that (Gershgorin's).
fn stretch_of(transform: &Affine3A) -> f32 {
    ((transform.matrix3.transpose() * transform.matrix3).abs() * Vec3::ONE).max_element().sqrt()
}

/// Lists the parts in view that are nearest to a camera, those of the smallest spaces first.
fn choose_nearest(
    (mut chosen, state, owners): (ResMut<Exclusions>, Res<WelterState>, Res<IdOwners>),
    (shapes, waters): (Query<Enclosed>, Query<&DrawnWater>),
    doors: Query<(Entity, &WelterId, &Opening)>,
    (cameras, poses): (CameraViews, Poses),
    mut candidates: Local<Vec<Candidate>>,
) {
    candidates.clear();
    let mut offer = |world_from_part: Affine3A, (center, radius), (owner, rank): (u32, f32), faces| {
        let stretch = stretch_of(&world_from_part);
        let (center, radius): (Vec3, f32) = (world_from_part.transform_point3(center), radius * stretch);
        if cameras.active().any(|view| view.sees(center, radius + 1.0)) {
            let distance =
                cameras.main_active().map(|view| view.eye().distance(center)).fold(f32::MAX, f32::min)
                    - radius;
            let volume = GpuVolume { center, radius, owner, rank: rank * stretch, ..Zeroable::zeroed() };
            candidates.push(Candidate { distance, volume, world_from_part, faces });
        }
    };
    for shape in shapes.iter().filter(|shape| shape.is_shown()) {
        let Some(place) = shape.world_from_parts(&poses) else { continue };
        let rank = shape.enclosure.radius * if shape.enclosure.can_flood { 1.0 } else { DRY_RANK };
        for (index, part) in shape.enclosure.parts.iter().enumerate() {
            offer(
                place,
                (part.center, part.radius),
                (owner_of(shape.entity), rank),
                Faces::OfPart(shape.entity, index),
            );
        }
    }
    for (entity, id, door) in doors.iter().filter(|it| it.2.kind != OpeningKind::Hole) {
        let is_near =
            |pose: &Pose| cameras.main_active().any(|view| view.eye().distance(pose.position) < DOOR_REACH);
        let Some(pose) = poses.of(entity).filter(is_near).map(|pose| pose.transform_pose(door.pose)) else {
            continue;
        };
        let Ok([Some(a), Some(b)]) = state.waters().sides(id.0) else { continue };
        let sides = [a, b].map(|id| shapes.get(owners.entity(id)?).ok().filter(|it| it.is_shown()));
        let [Some(first), Some(second)] = &sides else { continue };
        let owner = if waters.iter().any(|water| water.id == a) { first.entity } else { second.entity };
        // It comes after the compartments on its two sides, and before the dry hull that they are in.
        let size = |it: &EnclosedItem| {
            it.world_from_parts(&poses).map_or(0.0, |place| stretch_of(&place) * it.enclosure.radius)
        };
        let half = (0.5 * door.size).extend(DOORWAY);
        let half = if door.kind == OpeningKind::Hatch { half.xzy() } else { half };
        let place = Affine3A::from_rotation_translation(pose.rotation, pose.position);
        offer(
            place,
            (Vec3::ZERO, half.length()),
            (owner_of(owner), 1.01 * size(first).max(size(second))),
            Faces::OfDoorway(half),
        );
    }

    candidates.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance));
    chosen.count = 0;
    for candidate in &*candidates {
        match candidate.faces {
            Faces::OfPart(entity, index) => {
                for part in shapes.iter_many([entity]).map(|shape| &shape.enclosure.parts[index]) {
                    chosen.push(candidate, part.center, &part.faces);
                }
            }
            Faces::OfDoorway(half) => {
                let faces = [1.0, -1.0].map(|sign| Vec3::AXES.map(|axis| (sign * axis, axis.dot(half))));
                chosen.push(candidate, Vec3::ZERO, faces.as_flattened());
            }
        }
    }
    let count = chosen.count as usize;
    chosen.volumes[..count].sort_unstable_by(|a, b| a.rank.total_cmp(&b.rank));
}
