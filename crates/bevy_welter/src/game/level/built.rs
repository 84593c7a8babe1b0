//! Puts a role's components on a mesh's entity, and takes them off again.

use bevy::prelude::*;
use welter::{Id, Shape, Stops};

use super::components::MeshRole;
use super::meshes::{MeshShape, digest_of};
use crate::game::fire::{Fire, Flammable, FlammableShape};
use crate::game::kernel::Solid;

/// What stands for a mesh in the solid world already.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "bevy_welter::game::level"]
pub(super) enum Cover {
    None,
    OwnCollider,
    /// An ancestor's body, collider or `Solid`.
    Ancestor,
}

/// On a mesh of a level: what it was made into. This goes into scene files along with what was made, so a level that is
/// loaded from one finds its work done.
///
/// Components are added once, and are the game's to change from then on. Only their shapes go on following the mesh.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[type_path = "bevy_welter::game::level"]
pub(super) struct BuiltFromMesh {
    pub role: MeshRole,
    pub cover: Cover,
    /// The id of the level that gave the entity its own. It is `None` if the entity had one already.
    pub named_by: Option<Id>,
    /// The digest of the triangles that were used. It is `None` until they have loaded.
    pub geometry: Option<u64>,
    added_solid: bool,
    added_flammable: bool,
}

impl BuiltFromMesh {
    pub fn new(role: MeshRole, cover: Cover, named_by: Option<Id>) -> Self {
        Self { role, cover, named_by, geometry: None, added_solid: false, added_flammable: false }
    }

    /// Whether a shape is the one that was made from the mesh, and not one that the game has put there.
    fn is_own(&self, shape: &Shape) -> bool {
        self.geometry.is_some() && digest_of(shape) == self.geometry
    }

    /// Adds the role's components, or gives them the mesh's new shape.
    pub fn apply(&mut self, entity: &mut EntityWorldMut, mesh: &MeshShape) {
        if self.geometry.is_some() {
            self.reshape(entity, &mesh.shape);
        } else {
            self.role.stops().into_iter().for_each(|stops| self.add_solid(entity, &mesh.shape, stops));
            self.add_flammable(entity, &mesh.shape);
        }
        self.geometry = Some(mesh.digest);
    }

    fn add_solid(&mut self, entity: &mut EntityWorldMut, shape: &Shape, stops: Stops) {
        let new = match (entity.get_mut::<Solid>(), self.cover) {
            (Some(mut solid), Cover::None) if solid.shape.is_none() => {
                return solid.shape = Some(shape.clone());
            }
            (None, Cover::None) => Solid::new(shape.clone()),
            // With no shape of its own, this only changes what the collider stops.
            (None, Cover::OwnCollider) if stops != Stops::ALL => Solid::default(),
            _ => return,
        };
        entity.insert(new.with_stops(stops));
        self.added_solid = true;
    }

    fn add_flammable(&mut self, entity: &mut EntityWorldMut, shape: &Shape) {
        if let MeshRole::Flammable(flammable) = self.role
            && !(entity.contains::<Flammable>() || entity.contains::<Fire>())
        {
            entity.insert(flammable);
            self.added_flammable = true;
        }
        // With no solid and no collider on this entity, it would burn as a cube.
        if self.cover == Cover::Ancestor && entity.contains::<Flammable>() {
            entity.insert_if_new(FlammableShape(shape.clone()));
        }
    }

    fn has_own_solid_shape(&self, entity: &EntityWorldMut) -> bool {
        entity.get::<Solid>().and_then(|solid| solid.shape.as_ref()).is_some_and(|shape| self.is_own(shape))
    }

    fn has_own_fire_shape(&self, entity: &EntityWorldMut) -> bool {
        entity.get::<FlammableShape>().is_some_and(|shape| self.is_own(&shape.0))
    }

    fn reshape(&self, entity: &mut EntityWorldMut, shape: &Shape) {
        if self.has_own_solid_shape(entity) {
            entity.entry::<Solid>().and_modify(|mut solid| solid.shape = Some(shape.clone()));
        }
        if self.has_own_fire_shape(entity) {
            entity.insert(FlammableShape(shape.clone()));
        }
    }

    /// Takes off what [`apply`](Self::apply) added. A `Solid` that the game has given another shape stays.
    pub fn undo(&self, entity: &mut EntityWorldMut) {
        if self.has_own_solid_shape(entity) {
            entity.entry::<Solid>().and_modify(|mut solid| solid.shape = None);
        }
        if self.added_solid && entity.get::<Solid>().is_some_and(|solid| solid.shape.is_none()) {
            entity.remove::<Solid>();
        }
        if self.has_own_fire_shape(entity) {
            entity.remove::<FlammableShape>();
        }
        if self.added_flammable {
            entity.remove::<Flammable>();
        }
    }
}
