//! The solid world: what stops sight, heat, smoke, blood and waves.

mod reconcile;

use bevy::ecs::system::ParamBuilder;
use bevy::prelude::*;
use welter::Subsystem;

use self::reconcile::{BuiltSolid, LastTick, forget_members, reconcile_solids};
use super::kernel::{
    AddToTick, AfterLoad, Group, IsSolid, Registry, Solid, SolidCollider, SolidEntities, TickOrder,
    WelterState, WelterSystems, owns, refill_entity_map,
};

const ORDER: TickOrder = TickOrder { rank: 100, name: "solids" };

/// Systems that run only while something needs solids.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SolidsInUse;

pub(super) fn register(registry: &mut Registry) {
    registry.component::<Solid>().rolled_back();
    registry.component::<BuiltSolid>().removed_if::<(Without<Solid>, Without<SolidCollider>)>();
}

/// Makes solids from [`Solid`] components, and from static and kinematic colliders. None of its systems run until there is
/// a [`Sight`](crate::game::Sight), a [`Shore`](crate::game::Shore), [`Smoke`](crate::game::Smoke), blood or something that
/// can burn.
#[derive(Clone, Copy, Debug, Default)]
pub struct SolidPlugin;

impl Plugin for SolidPlugin {
    fn build(&self, app: &mut App) {
        let in_use = (Group::NeedsSolids.query(), ParamBuilder).build_system(in_use);
        app.init_resource::<LastTick>()
            .add_systems(AfterLoad, (refill_entity_map::<SolidEntities, IsSolid>, forget_members))
            .run_only_if(SolidsInUse, in_use)
            .add_to_tick(
                ORDER,
                WelterSystems::Reconcile,
                reconcile_solids.run_if(owns(Subsystem::Solids)).in_set(SolidsInUse),
            );
    }
}

fn in_use(users: Query<()>, state: Res<WelterState>) -> bool {
    // Blood that a command has spilled has no entity, and still needs something to land on.
    !users.is_empty() || state.solids().solid_count() > 0 || state.blood().is_moving()
}
