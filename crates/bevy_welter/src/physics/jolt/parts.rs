//! What each collider is to its body, and the Jolt shapes that are built for it.

use std::sync::Arc;

use bevy::ecs::change_detection::Tick;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{Leaf, Pose, Shape};
use welter_jolt::oxijolt::{BodyRef, limits};
use welter_jolt::{MovingPart, Result, StaticSectors, faceted};

use super::changes::Family;
use super::components::{JoltCollider, JoltLink};
use crate::game::{ErrorLog, Placement, Placements, WelterId, sound_parts};

/// A collider as the game asks for it.
#[derive(Clone)]
pub(super) struct PartInput {
    pub entity: Entity,
    pub collider: JoltCollider,
    /// When the collider was last set. It tells that one which holds a NaN is still the same.
    changed: Tick,
    /// The pose in the body's frame, and the whole scale.
    pub placement: Placement,
}

impl PartialEq for PartInput {
    fn eq(&self, other: &Self) -> bool {
        let numbers = |it: &JoltCollider| [it.density, it.friction, it.restitution];
        let bits = |Placement { pose, scale }: Placement| {
            let vectors = [pose.position, scale].map(|vector| vector.to_array().map(f32::to_bits));
            (vectors, pose.rotation.to_array().map(f32::to_bits))
        };
        let is_same_collider = self.changed == other.changed
            || (numbers(&self.collider) == numbers(&other.collider)
                && self.collider.shape.is_copy_of(&other.collider.shape));
        self.entity == other.entity && bits(self.placement) == bits(other.placement) && is_same_collider
    }
}

/// The shapes that are built for a collider. They are kept until its shape or its scale changes.
pub(super) struct Built {
    /// The collider's shape, and the scale that it was built at.
    source: (Shape, Vec3),
    /// The sound parts of that shape, with the scale applied.
    pub shape: Shape,
    /// How far the shape reaches from its origin.
    pub radius: f32,
    /// The shape that Jolt's rays hit.
    pub solid: Shape,
    pub collider: PartCollider,
}

pub(super) enum PartCollider {
    /// A static part has this pose built in, since the size of a half-space depends on it. `None` is for a body's only part.
    Static(Option<Pose>, StaticSectors),
    Moving(Box<MovingPart>),
}

/// What a part is built for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    /// See [`PartCollider::Static`].
    Static(Option<Pose>),
    Moving,
}

impl Built {
    fn new(input: &PartInput, used: Use, errors: &mut ErrorLog) -> Result<Self> {
        let source = (input.collider.shape.clone(), input.placement.scale);
        let (shape, skipped) = sound_parts(&source.0.clone().scaled(source.1))?;
        errors.check_part(input.entity, skipped.map_or(Ok(()), Err));
        let collider = match used {
            Use::Static(None) => PartCollider::Static(None, StaticSectors::new(&shape)?),
            Use::Static(Some(pose)) => PartCollider::Static(
                Some(pose),
                StaticSectors::new(&Shape::compound([(pose, shape.clone())]))?,
            ),
            Use::Moving => PartCollider::Moving(MovingPart::new(&shape)?.into()),
        };
        let leaves = shape.leaves()?;
        let radius = leaves.iter().map(reach).fold(0.0, f32::max);
        let has_triangles =
            leaves.iter().any(|it| matches!(it.shape, Shape::Mesh { .. } | Shape::HeightField(_)));
        let solid = match &collider {
            PartCollider::Moving(part) if has_triangles => part.convex_shape().clone(),
            _ => faceted(&shape),
        };
        Ok(Self { source, shape, radius, solid, collider })
    }

    fn serves(&self, input: &PartInput, used: Use) -> bool {
        let built_for = match self.collider {
            PartCollider::Static(pose, _) => Use::Static(pose),
            PartCollider::Moving(_) => Use::Moving,
        };
        built_for == used
            && self.source.1 == input.placement.scale
            && self.source.0.is_copy_of(&input.collider.shape)
    }

    pub fn moving(&self) -> Option<&MovingPart> {
        match &self.collider {
            PartCollider::Static(..) => None,
            PartCollider::Moving(part) => Some(part),
        }
    }
}

fn reach(leaf: &Leaf) -> f32 {
    match leaf.shape {
        Shape::HalfSpace { .. } => limits::MAX_SHAPE_EXTENT,
        _ => leaf.outline().into_iter().map(Vec3::length).fold(0.0, f32::max),
    }
}

/// Where a body's mass comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Weighing {
    /// Its parts are filled at their densities. See [`MovingPart::weighed`].
    Filled { is_all_flat: bool },
    /// It is static, or a [`Hull`](crate::game::Hull) that is fitted to its parts' own shapes.
    NotFilled,
}

/// A collider's shape, as the backend hands it over.
#[derive(Clone)]
pub(super) struct PartShape {
    pub built: Arc<Built>,
    pub weighing: Weighing,
}

impl PartShape {
    /// The shape that the body's mass is worked out from.
    pub fn weighed(&self) -> &Shape {
        match (self.built.moving(), self.weighing) {
            (Some(part), Weighing::Filled { is_all_flat }) => part.weighed(is_all_flat).0,
            _ => &self.built.shape,
        }
    }
}

/// What Jolt says of all of a body's colliders at once.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Filter {
    pub is_sensor: bool,
    pub layer: u32,
}

impl Filter {
    pub fn of(body: &BodyRef) -> Self {
        Self { is_sensor: body.is_sensor(), layer: body.object_layer().get() }
    }
}

/// On a collider that is a part of a Jolt body: what Jolt has of it. That is not what the components ask for while a change is
/// refused.
#[derive(Component, Clone)]
#[component(immutable, clone_behavior = Ignore)]
pub(super) struct JoltPart {
    pub body: Entity,
    /// The pose in the body's frame.
    pub pose: Pose,
    pub shape: PartShape,
    pub filter: Filter,
}

/// Reads bodies' colliders.
#[derive(SystemParam)]
pub(super) struct Parts<'w, 's> {
    family: Family<'w, 's>,
    pub placements: Placements<'w, 's>,
    colliders: Query<'w, 's, (Ref<'static, JoltCollider>, Option<&'static WelterId>)>,
    made: Query<'w, 's, &'static JoltPart>,
}

impl Parts<'_, '_> {
    /// Gives a body's own collider, and then its descendants' in id order.
    pub fn of(&self, body: Entity) -> Vec<PartInput> {
        let mut parts = Vec::new();
        self.family.for_each_part(body, &mut |entity| {
            if let Ok((collider, id)) = self.colliders.get(entity) {
                let placement = self.placements.within(entity, body);
                parts.push((
                    (entity != body, id),
                    PartInput {
                        entity,
                        collider: JoltCollider::clone(&collider),
                        changed: collider.last_changed(),
                        placement,
                    },
                ));
            }
        });
        parts.sort_by_key(|part| part.0);
        parts.into_iter().map(|part| part.1).collect()
    }

    /// Builds a part's shapes, unless those that it has still serve.
    pub fn build(&self, input: &PartInput, used: Use, errors: &mut ErrorLog) -> Result<Arc<Built>> {
        input.placement.pose.check()?;
        match self.made.get(input.entity) {
            Ok(old) if old.shape.built.serves(input, used) => Ok(old.shape.built.clone()),
            _ => Built::new(input, used, errors).map(Arc::new),
        }
    }
}

/// Takes a collider's [`JoltPart`] away, unless another body has made it its own since.
pub(super) fn disown(commands: &mut Commands, body: Entity, part: Entity) {
    if let Ok(mut part) = commands.get_entity(part) {
        part.queue_silenced(move |mut part: EntityWorldMut| {
            if part.get::<JoltPart>().is_some_and(|part| part.body == body) {
                part.remove::<JoltPart>();
            }
        });
    }
}

pub(super) fn disown_all(
    removed: On<Remove, JoltLink>,
    mut commands: Commands,
    links: Query<&JoltLink, Allow<Disabled>>,
) {
    let parts = links.get(removed.entity).into_iter().flat_map(|link| &link.parts);
    parts.for_each(|&part| disown(&mut commands, removed.entity, part));
}
