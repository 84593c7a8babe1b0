//! Follows where the transparent things are. A render phase knows only each one's middle.

use std::ops::Range;

use bevy::camera::primitives::{Aabb, MeshAabb};
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::system::SystemParam;
use bevy::math::Affine3A;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::Extract;

use super::super::cameras::{CameraViewItem, CameraViews};
use super::super::effect_view::EffectViews;
use super::pieces::{Piece, pieces_of};

/// A thing is forgotten once no camera has drawn it for this many frames.
const IDLE_FRAMES: u32 = 120;
/// A mesh with fewer vertices than this is cut into pieces in its first frame.
const SMALL_MESH: usize = 512;
/// A box is at least this many metres thick, so that a flat pane's can be inverted.
const LEAST_HALF_SIZE: f32 = 0.002;
/// A thing is clear of the fog of war if that lets this much through at each of its corners.
const CLEAR_SHARE: f32 = 0.85;
/// The fog behind a thing is sampled at these shares of its distance from the camera. An orthographic camera counts as this
/// many metres off.
const BEHIND: [f32; 5] = [0.0, 0.15, 0.4, 1.0, 2.5];
const ORTHOGRAPHIC_REACH: f32 = 15.0;

/// How a thing lies in a camera's fog of war.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fogged {
    Clear,
    Partly,
    Hidden,
    /// It is hidden, and the camera may see clear ground through it.
    BeforeClear,
}

#[derive(Default)]
struct Known {
    /// The thing's box, as the map from the cube -1..1 to the world, and where its tighter ones are in [`Things::pieces`].
    bounds: Option<Affine3A>,
    pieces: Range<usize>,
    /// The frames since it was last asked for.
    idle: u32,
}

/// The transparent things that have been drawn lately, by their entities in the main world.
#[derive(Resource, Default)]
pub(super) struct Things {
    boxes: EntityHashMap<Known>,
    pieces: Vec<Affine3A>,
    /// The pieces of each of their meshes. One that is edited while it is in use has none.
    meshes: HashMap<AssetId<Mesh>, Option<Vec<Piece>>>,
    /// How each lies in the fog of each camera that has one, by camera and thing.
    fogs: HashMap<[Entity; 2], Fogged>,
    fogged_cameras: Vec<Entity>,
}

impl Things {
    /// Gives a thing's box, and the range of its [`pieces`](Self::pieces). One that is no mesh has neither.
    pub fn box_of(&mut self, thing: Entity) -> (Option<Affine3A>, Range<usize>) {
        let known = self.boxes.entry(thing).or_default();
        known.idle = 0;
        (known.bounds, known.pieces.clone())
    }

    pub fn pieces(&self) -> &[Affine3A] {
        &self.pieces
    }

    /// Gives `None` if the camera has no fog of war.
    pub fn fog_of(&self, camera: Entity, thing: Entity) -> Option<Fogged> {
        let fog = || self.fogs.get(&[camera, thing]).copied().unwrap_or(Fogged::Hidden);
        self.fogged_cameras.contains(&camera).then(fog)
    }
}

fn world_from_box(transform: &GlobalTransform, piece: &Piece) -> Option<Affine3A> {
    let affine = transform.affine() * piece.mesh_from_axes;
    let scale = Vec3::from([0, 1, 2].map(|axis| affine.matrix3.col(axis).length()));
    let bounds = affine * Affine3A::from_scale(piece.half + LEAST_HALF_SIZE / scale);
    (bounds.is_finite() && bounds.matrix3.determinant().is_normal()).then_some(bounds)
}

fn fog_at(camera: &CameraViewItem, bounds: &Affine3A) -> Fogged {
    let (center, half) = (Vec3::from(bounds.translation), bounds.matrix3.abs() * Vec3::ONE);
    let corners = [half, -half, half.with_x(-half.x), half.with_z(-half.z)];
    let own = camera.fog_visibility(center);
    let is_clearer_behind = |corner: &Vec3| {
        let point = center + corner;
        let onward = if camera.is_orthographic() {
            *camera.forward() * ORTHOGRAPHIC_REACH
        } else {
            point - camera.eye()
        };
        BEHIND.iter().any(|share| camera.fog_visibility(point + onward * share) > own + 1.0 - CLEAR_SHARE)
    };
    match own {
        ..0.5 if corners.iter().chain([&Vec3::ZERO]).any(is_clearer_behind) => Fogged::BeforeClear,
        ..0.5 => Fogged::Hidden,
        CLEAR_SHARE..
            if corners.iter().all(|&corner| camera.fog_visibility(center + corner) >= CLEAR_SHARE) =>
        {
            Fogged::Clear
        }
        _ => Fogged::Partly,
    }
}

type Shown = Or<(Changed<ViewVisibility>, Changed<MeshMaterial3d<StandardMaterial>>)>;

#[derive(SystemParam)]
pub(super) struct Meshes<'w, 's> {
    all: Query<'w, 's, (&'static Mesh3d, &'static GlobalTransform, Option<&'static Aabb>, Has<SkinnedMesh>)>,
    shown: Query<
        'w,
        's,
        (Entity, &'static ViewVisibility, Option<&'static MeshMaterial3d<StandardMaterial>>),
        (With<Mesh3d>, Shown),
    >,
    assets: Res<'w, Assets<Mesh>>,
    materials: Res<'w, Assets<StandardMaterial>>,
}

impl Meshes<'_, '_> {
    /// The meshes that have just come into view, and may be transparent.
    fn newcomers(&self) -> impl Iterator<Item = Entity> {
        let is_opaque = |it: &StandardMaterial| {
            it.specular_transmission == 0.0 && matches!(it.alpha_mode, AlphaMode::Opaque | AlphaMode::Mask(_))
        };
        let shown = self.shown.iter().filter(|(_, visibility, _)| visibility.get());
        shown
            .filter(move |(.., material)| {
                !material.and_then(|it| self.materials.get(it)).is_some_and(is_opaque)
            })
            .map(|it| it.0)
    }
}

impl Things {
    /// Works out every thing's boxes for this frame, and forgets those that are no longer drawn.
    fn follow(&mut self, meshes: &Meshes) {
        let Self { boxes, pieces, meshes: cut, .. } = self;
        // A newcomer is dropped after two frames unless a phase has it.
        meshes
            .newcomers()
            .for_each(|thing| _ = boxes.entry(thing).or_insert(Known { idle: IDLE_FRAMES - 3, ..default() }));
        pieces.clear();
        boxes.retain(|&thing, known| {
            known.idle += 1;
            let Ok((mesh, transform, aabb, is_skinned)) = meshes.all.get(thing) else { return false };
            let mut own = None;
            // A mesh is cut up only once it is known to be transparent, or if it is small.
            let asset = meshes.assets.get(mesh).filter(|_| !is_skinned);
            if let Some(asset) =
                asset.filter(|it| known.idle < IDLE_FRAMES - 3 || vertex_count(it) < SMALL_MESH)
            {
                own = cut.entry(mesh.id()).or_insert_with(|| pieces_of(asset)).as_deref();
            }
            let aabb = aabb.copied().or_else(|| asset?.compute_aabb());
            let whole = aabb.map(|it| Piece {
                mesh_from_axes: Affine3A::from_translation(it.center.into()),
                half: it.half_extents.into(),
            });
            let first = pieces.len();
            pieces.extend(
                own.unwrap_or(whole.as_slice()).iter().filter_map(|piece| world_from_box(transform, piece)),
            );
            known.pieces = first..pieces.len();
            known.bounds = match pieces[first..] {
                [only] => Some(only),
                _ => whole.and_then(|whole| world_from_box(transform, &whole)),
            };
            known.idle < IDLE_FRAMES
        });
    }
}

fn vertex_count(mesh: &Mesh) -> usize {
    mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).map_or(0, |positions| positions.len())
}

pub(super) fn extract_things(
    (meshes, mut edits): (Extract<Meshes>, Extract<MessageReader<AssetEvent<Mesh>>>),
    cameras: Extract<CameraViews>,
    (mut things, mut views): (ResMut<Things>, ResMut<EffectViews>),
) {
    for edit in edits.read() {
        match edit {
            AssetEvent::Modified { id } => {
                things.meshes.get_mut(id).into_iter().for_each(|pieces| *pieces = None)
            }
            AssetEvent::Unused { id } => _ = things.meshes.remove(id),
            _ => {}
        }
    }
    things.follow(&meshes);
    let Things { boxes, fogs, fogged_cameras, .. } = things.into_inner();
    views.values_mut().for_each(|view| view.depths = (!boxes.is_empty()).then(default));
    fogs.clear();
    fogged_cameras.clear();
    for camera in cameras.active().filter(CameraViewItem::has_fog) {
        fogged_cameras.push(camera.entity);
        for (&thing, Known { bounds, .. }) in &*boxes {
            fogs.extend(bounds.map(|bounds| ([camera.entity, thing], fog_at(&camera, &bounds))));
        }
    }
}
