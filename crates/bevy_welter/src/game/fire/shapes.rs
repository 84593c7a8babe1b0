//! Chooses and builds the shape that a flammable thing burns in.

use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{FireShape, Pose, Shape};

use super::components::FlammableShape;
use crate::game::kernel::{
    Actors, Bodies, BurnsAsActor, DynamicBodyShape, ErrorLog, FixedBodyShape, Placements, ShapeCache, Solid,
    SolidCollider,
};

/// A cache of the shape that a flammable thing burns in.
#[derive(Component, Clone)]
pub(crate) struct BuiltFireShape {
    /// The built shape, or `None` if the source shape was refused.
    pub shape: Option<FireShape>,
    source: Source,
}

/// A shape, with the scale and then the pose that are still to be applied to it.
#[derive(Clone)]
struct Source(Shape, Vec3, Pose);

/// Finds the bodies of the characters that things are on.
#[derive(SystemParam)]
pub(super) struct Wearers<'w, 's> {
    bodies: Bodies<'w, 's>,
    actors: Actors<'w, 's>,
    pub placements: Placements<'w, 's>,
}

impl Wearers<'_, '_> {
    /// The body that an entity is on, if that is the body of the actor that it belongs to.
    fn body_of(&self, entity: Entity) -> Option<Entity> {
        let owner = self.actors.owner_of(entity)?;
        self.bodies.moving(entity).filter(|&body| self.actors.actor_of(body) == Some(owner))
    }
}

/// The components that may give a thing its shape, in the order in which they count.
#[derive(QueryData)]
pub(super) struct ShapeSources {
    entity: Entity,
    own: Option<&'static FlammableShape>,
    solid: Option<&'static Solid>,
    dynamic_body: Option<&'static DynamicBodyShape>,
    fixed_body: Option<&'static FixedBodyShape>,
    collider: Option<&'static SolidCollider>,
    is_marked: Has<BurnsAsActor>,
    built: Option<&'static BuiltFireShape>,
}

impl ShapeSourcesItem<'_, '_> {
    /// The entity's own shape that counts. A collider's has had its scale already.
    fn own(&self, scale: Vec3) -> Option<Source> {
        let own = self.own.map(|own| &own.0).or(self.solid.and_then(|solid| solid.shape.as_ref()));
        let body = self.dynamic_body.map(|it| &it.0).or(self.fixed_body.map(|it| &it.0));
        let collider = body.and_then(Option::as_ref).or(self.collider.map(|it| &it.shape));
        let (shape, scale) = own.map(|own| (own, scale)).or_else(|| Some((collider?, Vec3::ONE)))?;
        Some(Source(shape.clone(), scale, Pose::IDENTITY))
    }

    /// Chooses the shape, and marks the thing if it is an actor's whole body.
    fn choose(&self, scale: Vec3, wearers: &Wearers, commands: &mut Commands) -> Source {
        let (own, body) = (self.own(scale), wearers.body_of(self.entity));
        match (body.is_some_and(|body| own.is_none() || body == self.entity), self.is_marked) {
            (true, false) => _ = commands.entity(self.entity).try_insert(BurnsAsActor),
            (false, true) => _ = commands.entity(self.entity).try_remove::<BurnsAsActor>(),
            _ => {}
        }
        let borrowed = || {
            let pose = wearers.placements.within(self.entity, body?).pose.inverse();
            Some(Source(wearers.bodies.shape(body?)?.0.clone(), Vec3::ONE, pose))
        };
        own.or_else(borrowed).unwrap_or(Source(Shape::cuboid(1.0, 1.0, 1.0), scale, Pose::IDENTITY))
    }

    /// Keeps the thing's [`BuiltFireShape`] up to date, and gives that shape.
    pub fn build(
        &self,
        (scale, wearers): (Vec3, &Wearers),
        cache: &mut ShapeCache<FireShape>,
        commands: &mut Commands,
        errors: &mut ErrorLog,
    ) -> Option<FireShape> {
        let source = self.choose(scale, wearers, commands);
        let Source(shape, scale, pose) = &source;
        let is_same = |Source(old, old_scale, old_pose): &Source| {
            (old_scale, old_pose) == (scale, pose) && old.is_copy_of(shape)
        };
        if let Some(kept) = self.built.filter(|built| is_same(&built.source)) {
            return kept.shape.clone();
        }
        let scaled = shape.clone().scaled(*scale);
        let placed = if *pose == Pose::IDENTITY { scaled } else { Shape::compound([(*pose, scaled)]) };
        let shape = errors.check_shape(self.entity, cache.build(&placed, FireShape::new));
        commands.entity(self.entity).try_insert(BuiltFireShape { shape: shape.clone(), source });
        shape
    }
}
