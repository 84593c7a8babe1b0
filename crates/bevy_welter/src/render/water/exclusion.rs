//! Shapes inside which no water is drawn.

use bevy::camera::visibility::{RenderLayers, VisibilitySystems};
use bevy::prelude::*;
use bevy::render::render_resource::ShaderType;
use bytemuck::Zeroable;
use welter::Shape;

use crate::game::ErrorLog;
use crate::render::kernel::{AddEffect, CameraViews};
use crate::render::setup::remove_derived;

pub(super) const MAX_VOLUMES: usize = 16;
pub(super) const MAX_FACES: usize = 256;
/// A hull with more corners is simplified.
const MAX_CORNERS: usize = 32;

/// Keeps the drawn water out of a shape, such as the inside of a hull. It is only seen: nothing floats differently.
///
/// Each part of the shape counts as its convex hull. Those nearest a camera are used, up to 16 parts with 256 faces.
/// One that is hidden, by its `Visibility` or by the fog of war, keeps nothing out.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform)]
#[component(on_remove = remove_derived::<Parts>)]
#[doc(alias("water mask", "clip", "dry hull"))]
pub struct WaterExclusion(pub Shape);

/// One convex part of a shape, in its entity's frame.
struct Part {
    center: Vec3,
    radius: f32,
    faces: Vec<(Vec3, f32)>,
}

#[derive(Component)]
struct Parts(Vec<Part>);

/// The WGSL struct `Volume`.
#[derive(ShaderType, Zeroable, Clone, Copy)]
struct GpuVolume {
    center: Vec3,
    radius: f32,
    first_face: u32,
    end_face: u32,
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

impl Exclusions {
    pub fn contains(&self, point: Vec3) -> bool {
        self.volumes[..self.count as usize].iter().any(|volume| {
            let faces = &self.faces[volume.first_face as usize..volume.end_face as usize];
            faces.iter().all(|face| face.normal.dot(point - volume.center) < face.offset)
        })
    }

    /// Adds a part in its place in the world, unless there is no room for it or its transform has no inverse.
    fn push(&mut self, part: &Part, transform: &GlobalTransform) {
        let (index, matrix) = (self.count as usize, transform.affine().matrix3);
        let first_face = self.volumes[..index].last().map_or(0, |last| last.end_face);
        let end_face = first_face + part.faces.len() as u32;
        let normals = Mat3::from(matrix).inverse().transpose();
        if index == MAX_VOLUMES || end_face as usize > MAX_FACES || !normals.is_finite() {
            return;
        }
        // This is the most that the transform stretches a length, or with shear a bound on that (Gershgorin's).
        let stretch = ((matrix.transpose() * matrix).abs() * Vec3::ONE).max_element().sqrt();
        let (center, radius) = (transform.transform_point(part.center), part.radius * stretch);
        self.volumes[index] = GpuVolume { center, radius, first_face, end_face };
        for (slot, &(normal, distance)) in self.faces[first_face as usize..].iter_mut().zip(&part.faces) {
            *slot = GpuFace { normal: normals * normal, offset: distance - normal.dot(part.center) };
        }
        self.count += 1;
    }
}

pub(super) fn plugin(app: &mut App) {
    let in_use = any_with_component::<WaterExclusion>.or_else(|chosen: Res<Exclusions>| chosen.count > 0);
    app.insert_resource(Exclusions::zeroed()).add_effect(
        PostUpdate,
        (build_parts, choose_nearest)
            .chain()
            .run_if(in_use)
            .after(TransformSystems::Propagate)
            .after(VisibilitySystems::CheckVisibility),
    );
}

/// Turns each changed shape into convex parts.
fn build_parts(
    mut commands: Commands,
    shapes: Query<(Entity, &WaterExclusion), Changed<WaterExclusion>>,
    mut errors: ErrorLog,
) {
    let part = |leaf: welter::Leaf| -> welter::Result<Part> {
        let corners = leaf.hull_corners(MAX_CORNERS)?;
        let center = corners.iter().sum::<Vec3>() / corners.len() as f32;
        let radius = corners.iter().map(|corner| corner.distance(center)).fold(0.0, f32::max);
        Ok(Part { center, radius, faces: leaf.hull_faces(MAX_CORNERS)? })
    };
    let parts_of = |shape: &Shape| {
        let mut parts = Vec::new();
        for leaf in shape.leaves()? {
            leaf.try_for_each_piece(|piece| part(piece).map(|part| parts.push(part)))?;
        }
        Ok(parts)
    };
    for (entity, WaterExclusion(shape)) in &shapes {
        let parts = errors.check_shape(entity, shape.salvage(parts_of));
        commands.entity(entity).try_insert(Parts(parts.unwrap_or_default()));
    }
}

/// Lists the parts of the visible shapes that are nearest to a camera.
fn choose_nearest(
    mut chosen: ResMut<Exclusions>,
    shapes: Query<(Entity, &Parts, &GlobalTransform)>,
    (cameras, looks): (CameraViews, Query<(Option<&InheritedVisibility>, Option<&RenderLayers>)>),
    mut order: Local<Vec<(f32, Entity)>>,
) {
    let away =
        |point: Vec3| cameras.main_active().map(|view| view.eye().distance(point)).fold(f32::MAX, f32::min);
    // A hole in the water would give a hidden boat away.
    let is_shown = |entity: Entity| {
        looks.get(entity).is_ok_and(|(visible, layers)| {
            visible.is_none_or(|visible| visible.get()) && layers.unwrap_or_default().iter().next().is_some()
        })
    };
    let shown =
        shapes.iter().filter(|&(entity, _, transform)| is_shown(entity) && transform.affine().is_finite());
    order.clear();
    order.extend(shown.map(|(entity, _, transform)| (away(transform.translation()), entity)));
    order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));

    chosen.count = 0;
    for (_, Parts(parts), transform) in shapes.iter_many(order.iter().map(|&(_, entity)| entity)) {
        parts.iter().for_each(|part| chosen.push(part, transform));
    }
}
