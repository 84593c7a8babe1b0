//! The active zone, which parks the entities that are outside it.

mod anchors;
mod idle;
mod parking;
mod tracking;

use bevy::ecs::system::ParamBuilder;
use bevy::prelude::*;
use welter::Subsystem;

pub use self::anchors::ZoneAnchor;
use self::idle::IdleEntities;
use super::kernel::{
    AddToTick, AfterLoad, Group, Parked, Registry, TickOrder, Watcher, WelterId, WelterState, WelterSystems,
    find_changes, owns,
};

const ORDER: TickOrder = TickOrder { rank: 900, name: "zone" };

/// Systems that run only while there is an anchor, or something is parked.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ZoneInUse;

pub(super) fn register(registry: &mut Registry) {
    // The zone finds the dynamic bodies by their shapes.
    registry.component::<ZoneAnchor>().rolled_back().in_group(Group::NeedsBodyShapes);
}

/// Parks what is far from every [`ZoneAnchor`]. While there is none, none of its systems run.
#[derive(Clone, Copy, Debug, Default)]
pub struct ZonePlugin;

impl Plugin for ZonePlugin {
    fn build(&self, app: &mut App) {
        use WelterSystems::{Identify, Publish, Report};
        let in_use = |users: Query<(), Or<(With<ZoneAnchor>, With<Parked>)>>, state: Res<WelterState>| {
            !users.is_empty() || state.zone().anchor_count() > 0
        };
        let resume = (anchors::reconcile_anchors, parking::resume_entities).chain();
        let place_idle =
            (ParamBuilder, Group::MayBeIdle.query(), ParamBuilder).build_system(idle::place_idle);
        let place_idle = (find_changes::<IdleEntities>, place_idle).chain_ignore_deferred();
        Watcher::<IdleEntities>::new(app).group(Group::MayBeIdle).presence::<Parked>().value::<WelterId>();
        app.init_resource::<parking::LastTick>()
            .init_resource::<IdleEntities>()
            .add_observer(parking::release_unmarked)
            .add_observer(tracking::mark_reparented_moved::<Insert>)
            .add_observer(tracking::mark_reparented_moved::<Remove>)
            .add_systems(AfterLoad, parking::mark_after_load)
            .run_only_if(ZoneInUse, in_use)
            .add_to_tick(ORDER, Identify, resume.run_if(owns(Subsystem::Zone)).in_set(ZoneInUse))
            .add_to_tick(ORDER, Report, place_idle.run_if(owns(Subsystem::Zone)).in_set(ZoneInUse))
            .add_to_tick(ORDER, Publish, parking::park_entities.in_set(ZoneInUse));
    }
}
