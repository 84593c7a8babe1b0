//! Reads one solid's entity, and writes it to game state.

use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{Error, Id, Pose, Shape, SolidShape, Solids, Stops};

use crate::game::kernel::{
    Actors, Bodies, Carrier, Carriers, ErrorLog, Group, Placements, ShapeCache, Solid, SolidCollider,
    WelterId,
};

/// A cache of the shape that was built for a solid, and of what it was built from.
#[derive(Component)]
#[require(LastTransform)]
pub(super) struct BuiltSolid {
    /// The shape and the scale.
    source: (Shape, Vec3),
    /// The built shape, or `None` if the source shape was refused.
    shape: Option<SolidShape>,
}

pub(super) type AncestorOfSolid = Carrier<BuiltSolid>;

/// The `Transform` that a solid or its ancestor last had. Interpolation flags that of a sleeping body as changed in every frame.
#[derive(Component, Default)]
pub(super) struct LastTransform(pub Option<Transform>);

#[derive(QueryData)]
pub(super) struct SolidData {
    pub entity: Entity,
    id: &'static WelterId,
    solid: Option<&'static Solid>,
    collider: Option<&'static SolidCollider>,
    built: Option<&'static BuiltSolid>,
}

impl SolidDataItem<'_, '_> {
    /// Gives `None` for what has no shape, or is too small to stop anything.
    pub fn key(&self) -> Option<(Entity, Id)> {
        let counts = self.solid.is_some() || self.collider?.role.size_stops != Stops::NOTHING;
        (counts && self.source(Vec3::ONE).is_some()).then_some((self.entity, self.id.0))
    }

    /// Gives the solid's shape, and the scale that is still to be applied to it. A collider's shape is already scaled.
    fn source(&self, scale: Vec3) -> Option<(&Shape, Vec3)> {
        let own = self.solid.and_then(|solid| solid.shape.as_ref());
        own.map(|own| (own, scale)).or_else(|| Some((&self.collider?.shape, Vec3::ONE)))
    }

    /// The body and the pose on it, of a solid that is a child collider. An engine may not have that where its `Transform`s
    /// put it: Avian does not mirror a rotation.
    fn mount(&self) -> Option<(Entity, Pose)> {
        let role = self.collider.filter(|_| self.solid.is_none_or(|solid| solid.shape.is_none()))?.role;
        role.body.zip(role.offset)
    }

    fn stops(&self) -> Stops {
        let role = self.collider.map(|collider| collider.role);
        let own = self.solid.map(|solid| solid.stops).or(role.map(|role| role.size_stops));
        own.unwrap_or(Stops::ALL) & role.map_or(Stops::ALL, |role| role.stops)
    }
}

#[derive(SystemParam)]
pub(super) struct SolidWriter<'w, 's> {
    commands: Commands<'w, 's>,
    placements: Placements<'w, 's>,
    actors: Actors<'w, 's>,
    bodies: Bodies<'w, 's>,
    ids: Query<'w, 's, &'static WelterId>,
    pub carriers: Carriers<'w, 's, BuiltSolid>,
    errors: ErrorLog<'w, 's>,
}

impl SolidWriter<'_, '_> {
    /// Keeps a solid's [`BuiltSolid`] up to date, and gives its shape.
    fn build(
        &mut self,
        solid: &SolidDataItem,
        (source, scale): (&Shape, Vec3),
        cache: &mut ShapeCache<SolidShape>,
    ) -> Option<SolidShape> {
        if let Some(kept) = solid.built.filter(|it| it.source.1 == scale && it.source.0.is_copy_of(source)) {
            return kept.shape.clone();
        }
        let built = cache.build(&source.clone().scaled(scale), SolidShape::new);
        let shape = self.errors.check_shape(solid.entity, built);
        let built = BuiltSolid { source: (source.clone(), scale), shape: shape.clone() };
        self.commands.entity(solid.entity).try_insert(built);
        shape
    }

    /// Sets a solid, and gives false if game state had no room for it.
    pub fn write(
        &mut self,
        solids: &mut Solids,
        solid: &SolidDataItem,
        cache: &mut ShapeCache<SolidShape>,
    ) -> bool {
        let (entity, id, placement) = (solid.entity, solid.id.0, self.placements.of(solid.entity));
        self.carriers.mark_ancestors(entity);
        let Some(shape) = solid.source(placement.scale).and_then(|source| self.build(solid, source, cache))
        else {
            solids.remove(id).ok();
            return true;
        };
        let body = self.bodies.of(entity);
        let moving = body.filter(|&body| self.bodies.is_moving(body));
        let owner =
            self.actors.owner_of(entity).or_else(|| self.actors.owner_of(body.filter(|&it| it != entity)?));
        let on_body = |(body, offset)| self.placements.of(body).pose.transform_pose(offset);
        let cleared =
            if self.actors.is_under(entity, Group::SeeThrough) { Stops::SIGHT } else { Stops::NOTHING };
        let row = welter::Solid::new(&shape, solid.mount().map_or(placement.pose, on_body))
            // What moves is no shore: a boat would calm the waves under itself, and have the depth map baked in every tick.
            .with_stops(solid.stops().without(cleared).without(if moving.is_some() {
                Stops::WAVES
            } else {
                Stops::NOTHING
            }))
            .with_enabled(solid.solid.is_none_or(|solid| solid.enabled))
            .with_transmittance(solid.solid.map_or(0.0, |solid| solid.transmittance))
            .with_owner(owner)
            .with_body(moving.and_then(|body| Some(self.ids.get(body).ok()?.0)));
        let result = solids.set(id, &row);
        self.errors.check(entity, result);
        !matches!(result, Err(Error::Full { .. }))
    }
}
