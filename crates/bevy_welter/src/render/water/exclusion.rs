//! Shapes inside which no water is drawn.

use bevy::camera::visibility::{RenderLayers, VisibilitySystems};
use bevy::prelude::*;
use welter::Shape;

use crate::game::ErrorLog;
use crate::render::idle::AddEffect;
use crate::render::watcher::Watchers;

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
#[component(on_remove = crate::render::take_along::<Parts>)]
pub struct WaterExclusion(pub Shape);

/// In the entity's frame.
struct Part {
    center: Vec3,
    radius: f32,
    faces: Vec<(Vec3, f32)>,
}

#[derive(Component)]
struct Parts(Vec<Part>);

/// The WGSL struct `Exclusions`.
#[derive(Resource, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Exclusions {
    /// A centre and a radius.
    spheres: [[f32; 4]; MAX_VOLUMES],
    /// The first face, and the one past the last.
    spans: [[u32; 4]; MAX_VOLUMES],
    /// An outward normal, and the distance from the sphere's centre.
    faces: [[f32; 4]; MAX_FACES],
    count: [u32; 4],
}

pub(super) fn plugin(app: &mut App) {
    let in_use = any_with_component::<WaterExclusion>.or_else(|chosen: Res<Exclusions>| chosen.count[0] > 0);
    app.insert_resource::<Exclusions>(bytemuck::Zeroable::zeroed()).add_effect(
        PostUpdate,
        (measure, choose)
            .chain()
            .run_if(in_use)
            .after(TransformSystems::Propagate)
            .after(VisibilitySystems::CheckVisibility),
    );
}

fn measure(
    mut commands: Commands,
    shapes: Query<(Entity, &WaterExclusion), Changed<WaterExclusion>>,
    mut errors: ErrorLog,
) {
    let part = |leaf: welter::Leaf| {
        let corners = leaf.hull_corners(MAX_CORNERS)?;
        let center = corners.iter().sum::<Vec3>() / corners.len() as f32;
        let radius = corners.iter().map(|corner| corner.distance(center)).fold(0.0, f32::max);
        Ok(Part { center, radius, faces: leaf.hull_faces(MAX_CORNERS)? })
    };
    for (entity, WaterExclusion(shape)) in &shapes {
        let parts = shape.leaves().and_then(|leaves| leaves.into_iter().map(part).collect());
        commands.entity(entity).try_insert(Parts(errors.check(entity, parts).unwrap_or_default()));
    }
}

fn choose(
    mut chosen: ResMut<Exclusions>,
    shapes: Query<(Entity, &Parts, &GlobalTransform)>,
    (watchers, looks): (Watchers, Query<(Option<&InheritedVisibility>, Option<&RenderLayers>)>),
    mut order: Local<Vec<(f32, Entity)>>,
) {
    let away =
        |point: Vec3| watchers.active().map(|watcher| watcher.eye().distance(point)).fold(f32::MAX, f32::min);
    // A hole in the water would give a hidden boat away.
    let is_shown = |entity: Entity| {
        looks.get(entity).is_ok_and(|(visible, layers)| {
            visible.is_none_or(|visible| visible.get()) && layers.unwrap_or_default().iter().next().is_some()
        })
    };
    let shown = shapes.iter().filter(|&(entity, _, placed)| is_shown(entity) && placed.affine().is_finite());
    order.clear();
    order.extend(shown.map(|(entity, _, placed)| (away(placed.translation()), entity)));
    order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));

    let (mut volumes, mut faces) = (0, 0);
    for (_, Parts(parts), placed) in shapes.iter_many(order.iter().map(|&(_, entity)| entity)) {
        let normals = Mat3::from(placed.affine().matrix3).inverse().transpose();
        // The most that it stretches a length, or with shear a bound on that (Gershgorin's).
        let squares = (placed.affine().matrix3.transpose() * placed.affine().matrix3).abs();
        let stretch = (squares * Vec3::ONE).max_element().sqrt();
        for part in parts.iter().filter(|_| normals.is_finite()) {
            if volumes == MAX_VOLUMES || faces + part.faces.len() > MAX_FACES {
                continue;
            }
            let (center, radius) = (placed.transform_point(part.center), part.radius * stretch);
            chosen.spheres[volumes] = [center.x, center.y, center.z, radius];
            chosen.spans[volumes] = [faces as u32, (faces + part.faces.len()) as u32, 0, 0];
            for (slot, &(normal, distance)) in chosen.faces[faces..].iter_mut().zip(&part.faces) {
                let [x, y, z] = (normals * normal).to_array();
                *slot = [x, y, z, distance - normal.dot(part.center)];
            }
            (volumes, faces) = (volumes + 1, faces + part.faces.len());
        }
    }
    chosen.count[0] = volumes as u32;
}
