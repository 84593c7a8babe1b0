//! Finds an entity's body among Rapier's contexts.

use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use bevy_rapier3d::rapier::dynamics::{self as raw, RigidBodyHandle};

/// A body's context and its handle there. Bodies are written to in this order, which is the same on every machine within a
/// context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct BodyKey {
    pub context: Entity,
    handle: (u32, u32),
}

impl BodyKey {
    pub fn handle(self) -> RigidBodyHandle {
        RigidBodyHandle::from_raw_parts(self.handle.0, self.handle.1)
    }
}

/// The components that tie an entity to its body. Rapier adds them when it makes the body.
#[derive(QueryData)]
pub(super) struct BodyLink {
    entity: Entity,
    context: Option<&'static RapierContextEntityLink>,
    handle: Option<&'static RapierRigidBodyHandle>,
}

/// One of Rapier's worlds.
#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Context {
    pub bodies: &'static mut RapierRigidBodySet,
    pub colliders: &'static mut RapierContextColliders,
    pub joints: &'static mut RapierContextJoints,
    pub config: &'static RapierConfiguration,
    pub overrun: &'static SimulationToRenderTime,
}

impl ContextItem<'_, '_> {
    /// Rapier sums a body's mass only in its step. This does it now, after a change to the body or its colliders.
    pub fn sum_mass(&mut self, key: BodyKey) {
        if let Some(body) = self.bodies.bodies.get_mut(key.handle()) {
            body.recompute_mass_properties_from_colliders(&self.colliders.colliders);
        }
    }
}

/// All of Rapier's worlds.
#[derive(SystemParam, Deref, DerefMut)]
pub(super) struct Contexts<'w, 's> {
    all: Query<'w, 's, Context>,
}

impl<'s> Contexts<'_, 's> {
    /// Gives an entity's body, or `None` if Rapier has yet to make it.
    pub fn find(&self, link: &BodyLinkItem) -> Option<(BodyKey, &raw::RigidBody)> {
        let key = BodyKey { context: link.context?.0, handle: link.handle?.0.into_raw_parts() };
        // A clone of an entity has the handle of the original's body.
        Some((key, self.body(key).filter(|body| body.user_data == u128::from(link.entity.to_bits()))?))
    }

    /// The same as [`find`](Self::find), with the body's context to write to.
    pub fn find_mut(&mut self, link: &BodyLinkItem) -> Option<(BodyKey, ContextItem<'_, 's>)> {
        let key = self.find(link)?.0;
        Some((key, self.all.get_mut(key.context).ok()?))
    }

    pub fn body(&self, key: BodyKey) -> Option<&raw::RigidBody> {
        self.all.get(key.context).ok()?.bodies.bodies.get(key.handle())
    }

    /// Gives a context, unless the game has paused it.
    pub fn active(&self, context: Entity) -> Option<ContextReadOnlyItem<'_, 's>> {
        self.all.get(context).ok().filter(|context| context.config.physics_pipeline_active)
    }
}

pub(super) fn gravity_on(body: &raw::RigidBody, config: &RapierConfiguration) -> Vec3 {
    config.gravity * body.gravity_scale()
}
