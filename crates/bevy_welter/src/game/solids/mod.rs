//! The solid world: what stops sight, heat, smoke, blood and waves.

mod moves;
mod reconcile;
mod writer;

use bevy::ecs::system::ParamBuilder;
use bevy::prelude::*;
use welter::Subsystem;

use self::reconcile::{Written, look_at_all, reconcile_solids};
use self::writer::{AncestorOfSolid, BuiltSolid, LastTransform};
use super::kernel::{
    AddToTick, AfterLoad, DynamicBodyShape, Group, IsSolid, PartOfActor, PhysicsBody, Registry, Solid,
    SolidCollider, SolidEntities, TickOrder, Watcher, WelterId, WelterState, WelterSystems, find_changes,
    owns, refill_entity_map,
};

const ORDER: TickOrder = TickOrder { rank: 100, name: "solids" };

/// Systems that run only while something needs solids.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SolidsInUse;

pub(super) fn register(registry: &mut Registry) {
    registry.component::<Solid>().rolled_back().in_group(Group::NeedsSolids);
    registry.component::<BuiltSolid>().removed_if::<(Without<Solid>, Without<SolidCollider>)>();
    registry.component::<LastTransform>().removed_if::<(Without<BuiltSolid>, Without<AncestorOfSolid>)>();
}

/// Makes solids from [`Solid`] components, and from a physics engine's colliders. None of its systems run until there is
/// a [`Solid`], an actor, a [`Shore`](crate::game::Shore), [`Smoke`](crate::game::Smoke), wind, rain, blood, an explosion or something that can burn.
#[derive(Clone, Copy, Debug, Default)]
pub struct SolidPlugin;

impl Plugin for SolidPlugin {
    fn build(&self, app: &mut App) {
        type IsInvolved = Or<(IsSolid, With<AncestorOfSolid>)>;
        Watcher::<BuiltSolid>::new(app)
            .value::<Solid>()
            .value::<SolidCollider>()
            .presence::<DynamicBodyShape>()
            .value_if::<WelterId, IsInvolved>()
            .value_if::<ChildOf, IsInvolved>()
            .value_if::<PhysicsBody, IsInvolved>()
            .value_if::<PartOfActor, IsInvolved>()
            .group(Group::Actor)
            .group(Group::SeeThrough);
        app.add_observer(moves::forget_transform)
            .register_required_components::<AncestorOfSolid, LastTransform>();
        let reconcile = (find_changes::<BuiltSolid>, reconcile_solids).chain_ignore_deferred();
        app.init_resource::<Written>()
            .add_systems(AfterLoad, (refill_entity_map::<SolidEntities, IsSolid>, look_at_all))
            .run_only_if(SolidsInUse, solids_are_needed())
            .add_to_tick(
                ORDER,
                WelterSystems::Reconcile,
                reconcile.run_if(owns(Subsystem::Solids)).in_set(SolidsInUse),
            );
    }
}

/// Makes the run condition of [`SolidsInUse`].
pub(crate) fn solids_are_needed() -> impl ReadOnlySystem<In = (), Out = bool> {
    // What a command has spilled or set off has no entity, and still needs something to land on.
    let are_needed = |users: Query<()>, state: Res<WelterState>| {
        !users.is_empty()
            || state.solids().solid_count() > 0
            || state.blood().is_moving()
            || state.fires().has_spills()
            || state.impacts().is_pending()
            || !state.smokes().is_idle()
            || !state.weather().is_dry()
            || state.winds().wind().velocity != Vec3::ZERO
    };
    IntoSystem::into_system((Group::NeedsSolids.query(), ParamBuilder).build_system(are_needed))
}
