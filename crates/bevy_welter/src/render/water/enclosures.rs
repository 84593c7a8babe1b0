//! Cuts the shapes of dry spaces, compartments and tubs into convex parts.

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::query::QueryData;
use bevy::math::Affine3A;
use bevy::prelude::*;
use welter::{CompartmentKind, Shape};

use crate::game::{
    Compartment, ComputedDisplacement, ErrorLog, Flooding, WaterExclusion, WelterId, WelterState,
};
use crate::render::kernel::Poses;

/// A hull with more corners is simplified.
const MAX_CORNERS: usize = 32;

/// One convex part of a shape, in its entity's frame.
pub(super) struct Part {
    pub center: Vec3,
    pub radius: f32,
    pub faces: Vec<(Vec3, f32)>,
}

/// The component that an entity's shape comes from.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Exclusion,
    Compartment,
    Tub,
}

#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(super) struct Enclosure {
    source: Source,
    pub parts: Vec<Part>,
    pub can_flood: bool,
    /// The radius of a ball round all of its parts, in its entity's frame.
    pub radius: f32,
}

/// An [`Enclosure`], and how its entity is drawn.
#[derive(QueryData)]
pub(super) struct Enclosed {
    pub entity: Entity,
    pub enclosure: &'static Enclosure,
    transform: &'static GlobalTransform,
    visible: Option<&'static InheritedVisibility>,
    pub layers: Option<&'static RenderLayers>,
}

impl EnclosedItem<'_, '_> {
    /// One that is hidden, by its `Visibility` or by the fog of war, keeps no drawn water out. The hole would give it away.
    pub fn is_shown(&self) -> bool {
        self.visible.is_none_or(|visible| visible.get())
            && self.layers.unwrap_or_default().iter().next().is_some()
    }

    /// The map from its parts' frame to the world, unless that is not finite. A tub's shape has its scale already.
    pub fn world_from_parts(&self, poses: &Poses) -> Option<Affine3A> {
        if self.enclosure.source == Source::Tub {
            return poses
                .of(self.entity)
                .map(|it| Affine3A::from_rotation_translation(it.rotation, it.position));
        }
        Some(self.transform.affine()).filter(Affine3A::is_finite)
    }
}

impl Enclosure {
    /// The outward normal of the face that is nearest to a point, in the parts' frame.
    pub fn outward(&self, point: Vec3) -> Vec3 {
        let by_distance = |a: &(f32, Vec3), b: &(f32, Vec3)| a.0.total_cmp(&b.0);
        let outside = |part: &Part| {
            part.faces.iter().map(|&(normal, far)| (normal.dot(point) - far, normal)).max_by(by_distance)
        };
        self.parts.iter().filter_map(outside).min_by(by_distance).map_or(Vec3::Y, |it| it.1)
    }
}

fn parts_of(shape: &Shape) -> welter::Result<Vec<Part>> {
    let part = |leaf: welter::Leaf| -> welter::Result<Part> {
        let corners = leaf.hull_corners(MAX_CORNERS)?;
        let center = corners.iter().sum::<Vec3>() / corners.len() as f32;
        let radius = corners.iter().map(|corner| corner.distance(center)).fold(0.0, f32::max);
        Ok(Part { center, radius, faces: leaf.hull_faces(MAX_CORNERS)? })
    };
    let mut parts = Vec::new();
    for leaf in shape.leaves()? {
        leaf.try_for_each_piece(|piece| part(piece).map(|part| parts.push(part)))?;
    }
    Ok(parts)
}

pub(super) type HasShape = Or<(With<WaterExclusion>, With<Compartment>, With<Flooding>, With<Enclosure>)>;

/// Keeps each [`Enclosure`] in step with the component that it comes from.
pub(super) fn build_enclosures(
    (mut commands, mut errors, state): (Commands, ErrorLog, Res<WelterState>),
    shapes: Query<
        (Entity, Option<Ref<Compartment>>, Option<Ref<WaterExclusion>>, Option<&Enclosure>),
        HasShape,
    >,
    tubs: Query<(&WelterId, Ref<ComputedDisplacement>), With<Flooding>>,
) {
    for (entity, own, dry, old) in &shapes {
        let tub = || {
            let (id, measured) = tubs.get(entity).ok()?;
            Some((Source::Tub, state.waters().compartment(id.0).ok()?.clone(), measured.is_changed()))
        };
        let own = own.map(|it| (Source::Compartment, it.0.clone(), it.is_changed()));
        let dry =
            || dry.map(|it| (Source::Exclusion, welter::Compartment::dry(it.0.clone()), it.is_changed()));
        match own.or_else(tub).or_else(dry) {
            None => _ = commands.entity(entity).try_remove::<Enclosure>(),
            Some((source, _, false)) if old.is_some_and(|old| old.source == source) => {}
            Some((source, space, _)) => {
                let shape = Shape::compound([(space.pose, space.shape.scaled(space.scale))]);
                let parts = errors.check_shape(entity, shape.salvage(parts_of)).unwrap_or_default();
                let middle = parts.iter().map(|part| part.center).sum::<Vec3>() / parts.len().max(1) as f32;
                let radius =
                    parts.iter().map(|part| part.center.distance(middle) + part.radius).fold(0.0, f32::max);
                let can_flood = space.kind != CompartmentKind::Dry;
                commands.entity(entity).try_insert(Enclosure { source, parts, can_flood, radius });
            }
        }
    }
}
