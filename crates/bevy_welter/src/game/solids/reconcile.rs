//! Keeps the solid world in step with components and colliders. A level has many solids and few of them change, so only
//! those that may have are set again.

use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{Checksum, Id, Shape, SolidShape, Solids, Stops};

use crate::game::kernel::{
    Actors, EntityMap, ErrorLog, IsSolid, Placements, ShapeCache, Solid, SolidCollider, SolidEntities,
    WelterId, WelterState,
};

/// The facts about a solid whose changes Bevy does not flag, because they are removals or lie on another entity.
#[derive(Clone, Copy, PartialEq)]
struct Context {
    id: Id,
    owner: Option<Id>,
    ancestors: usize,
    has_solid: bool,
    has_collider: bool,
}

/// A cache of the shape that was built for a solid, and of what it was built from.
#[derive(Component)]
pub(super) struct BuiltSolid {
    context: Context,
    /// The shape and the scale.
    source: (Shape, Vec3),
    /// The built shape, or `None` if the source shape was refused.
    shape: Option<SolidShape>,
}

/// How things stood after the last tick.
#[derive(Resource, Default)]
pub(super) struct LastTick {
    /// If game state's solids no longer have this checksum, they have been replaced or edited, and all are set again.
    checksum: Checksum,
    /// A digest of the solids' ids and entities, in any order.
    members: u64,
}

/// After a load, [`SolidEntities`] also holds solids that have no shape, so the next tick has to fill it again.
pub(super) fn forget_members(mut last: ResMut<LastTick>) {
    last.members = 0;
}

#[derive(QueryData)]
pub(super) struct SolidData {
    entity: Entity,
    id: &'static WelterId,
    solid: Option<Ref<'static, Solid>>,
    collider: Option<Ref<'static, SolidCollider>>,
    built: Option<&'static BuiltSolid>,
}

impl SolidDataItem<'_, '_> {
    fn own_shape(&self) -> Option<&Shape> {
        self.solid.as_ref()?.shape.as_ref()
    }

    fn has_shape(&self) -> bool {
        self.collider.is_some() || self.own_shape().is_some()
    }

    /// Gives the solid's shape, and the scale that is still to be applied to it. A collider's shape is already scaled.
    fn source(&self, scale: Vec3) -> Option<(&Shape, Vec3)> {
        self.own_shape().map(|own| (own, scale)).or_else(|| Some((&self.collider.as_ref()?.shape, Vec3::ONE)))
    }

    fn is_edited(&self) -> bool {
        self.solid.as_ref().is_some_and(Ref::is_changed)
            || self.collider.as_ref().is_some_and(Ref::is_changed)
    }

    fn stops(&self) -> Stops {
        let own = self.solid.as_ref().map_or(Stops::ALL, |solid| solid.stops);
        self.collider.as_ref().map_or(own, |collider| own & collider.stops)
    }
}

/// Reads solids' entities, and writes them to game state.
#[derive(SystemParam)]
pub(super) struct SolidWriter<'w, 's> {
    commands: Commands<'w, 's>,
    placements: Placements<'w, 's>,
    actors: Actors<'w, 's>,
    errors: ErrorLog<'w, 's>,
}

impl SolidWriter<'_, '_> {
    fn context(&self, solid: &SolidDataItem, ancestors: usize) -> Context {
        Context {
            id: solid.id.0,
            owner: self.actors.owner_of(solid.entity),
            ancestors,
            has_solid: solid.solid.is_some(),
            has_collider: solid.collider.is_some(),
        }
    }

    fn has_changed(&self, solid: &SolidDataItem) -> bool {
        let (ancestors, has_moved) = self.placements.ancestry(solid.entity);
        has_moved
            || solid.is_edited()
            || solid.built.is_none_or(|built| built.context != self.context(solid, ancestors))
    }

    /// Keeps a solid's [`BuiltSolid`] up to date, and gives its shape.
    fn build(
        &mut self,
        solid: &SolidDataItem,
        context: Context,
        (source, scale): (&Shape, Vec3),
        cache: &mut ShapeCache<SolidShape>,
    ) -> Option<SolidShape> {
        let kept = solid.built.filter(|built| built.source.1 == scale && built.source.0.is_copy_of(source));
        let shape = match kept {
            Some(kept) => kept.shape.clone(),
            None => self
                .errors
                .check_shape(solid.entity, cache.build(&source.clone().scaled(scale), SolidShape::new)),
        };
        if kept.is_none_or(|kept| kept.context != context) {
            let built = BuiltSolid { context, source: (source.clone(), scale), shape: shape.clone() };
            self.commands.entity(solid.entity).try_insert(built);
        }
        shape
    }

    fn write(&mut self, solids: &mut Solids, solid: &SolidDataItem, cache: &mut ShapeCache<SolidShape>) {
        let placement = self.placements.of(solid.entity);
        let Some(source) = solid.source(placement.scale) else { return };
        let context = self.context(solid, self.placements.ancestry(solid.entity).0);
        let Some(shape) = self.build(solid, context, source, cache) else {
            solids.remove(context.id).ok();
            return;
        };
        let row = welter::Solid::new(&shape, placement.pose)
            .with_stops(solid.stops())
            .with_enabled(solid.solid.as_ref().is_none_or(|solid| solid.enabled))
            .with_owner(context.owner);
        self.errors.check(solid.entity, solids.set(context.id, &row));
    }
}

/// Counts solids, and gives a digest of their ids and entities that does not depend on their order.
fn count_members(members: impl Iterator<Item = (Entity, Id)>) -> (usize, u64) {
    members.fold((0, 0_u64), |(count, sum), (entity, id)| {
        let digest = Checksum::of(id.to_bits() ^ entity.to_bits().rotate_left(29));
        (count + 1, sum.wrapping_add(digest.to_bits()))
    })
}

pub(super) fn reconcile_solids(
    (mut state, mut last, mut by_id): (ResMut<WelterState>, ResMut<LastTick>, ResMut<SolidEntities>),
    entities: Query<SolidData, IsSolid>,
    mut writer: SolidWriter,
    mut due: Local<EntityMap>,
) {
    let solids = state.solids_mut();
    let shaped = || entities.iter().filter(SolidDataItem::has_shape);
    let key = |solid: SolidDataItem| (solid.entity, solid.id.0);
    let (count, members) = count_members(shaped().map(key));
    let (is_replaced, came_or_went) = (last.checksum != solids.checksum(), last.members != members);

    // A solid that was refused for lack of room may fit now.
    let some_missing = came_or_went || solids.solid_count() < count;
    let is_missing = |solid: &SolidDataItem| some_missing && solids.get(solid.id.0).is_err();
    due.refill(shaped().filter(|it| is_replaced || is_missing(it) || writer.has_changed(it)).map(key));

    if is_replaced || came_or_went {
        by_id.refill(shaped().map(key));
        solids.retain(|id| by_id.entity(id).is_some());
    }
    let mut cache = ShapeCache::new();
    entities.iter_many(due.entities()).for_each(|solid| writer.write(solids, &solid, &mut cache));
    *last = LastTick { checksum: solids.checksum(), members };
}
