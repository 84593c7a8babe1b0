//! Chooses and builds the shape that a flammable thing burns in.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use welter::{FireShape, Shape};

use super::components::FlammableShape;
use crate::game::kernel::{DynamicBodyShape, ErrorLog, FixedBodyShape, ShapeCache, Solid, SolidCollider};

/// A cache of the shape that a flammable thing burns in.
#[derive(Component, Clone)]
pub(crate) struct BuiltFireShape {
    /// The built shape, or `None` if the source shape was refused.
    pub shape: Option<FireShape>,
    /// The shape and the scale that it was built from.
    source: (Shape, Vec3),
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
    built: Option<&'static BuiltFireShape>,
}

impl ShapeSourcesItem<'_, '_> {
    /// The shape that counts, with the scale that is still to be applied. A collider's has had it already.
    fn choose(&self, scale: Vec3) -> (Shape, Vec3) {
        let own = self.own.map(|own| &own.0).or(self.solid.and_then(|solid| solid.shape.as_ref()));
        let body = self.dynamic_body.map(|it| &it.0).or(self.fixed_body.map(|it| &it.0));
        let collider = body.and_then(Option::as_ref).or(self.collider.map(|it| &it.shape));
        let given = own.map(|own| (own.clone(), scale)).or_else(|| Some((collider?.clone(), Vec3::ONE)));
        given.unwrap_or((Shape::cuboid(1.0, 1.0, 1.0), scale))
    }

    /// Keeps the thing's [`BuiltFireShape`] up to date, and gives that shape.
    pub fn build(
        &self,
        scale: Vec3,
        cache: &mut ShapeCache<FireShape>,
        commands: &mut Commands,
        errors: &mut ErrorLog,
    ) -> Option<FireShape> {
        let source = self.choose(scale);
        let kept = self.built.filter(|old| old.source.1 == source.1 && old.source.0.is_copy_of(&source.0));
        kept.map(|kept| kept.shape.clone()).unwrap_or_else(|| {
            let built = cache.build(&source.0.clone().scaled(source.1), FireShape::new);
            let shape = errors.check_shape(self.entity, built);
            commands.entity(self.entity).try_insert(BuiltFireShape { shape: shape.clone(), source });
            shape
        })
    }
}
