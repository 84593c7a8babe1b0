//! Works out which entities see which others.

mod characters;
mod components;
mod departed;
mod orders;
mod publish;
mod reconcile;
mod sensors;
mod stature;

use bevy::prelude::*;
use welter::Subsystem;

pub(crate) use self::characters::Character;
use self::characters::Host;
pub(crate) use self::components::IsActor;
pub use self::components::{Sight, SightSettings, Sightable, Stance, Team, TeamGrid};
pub(crate) use self::departed::Departed;
use self::orders::PendingOrders;
pub(super) use self::orders::{Order, give};
pub use self::publish::{GainedSight, LockedTarget, LostSight, SeenBy};
pub(crate) use self::reconcile::ActorEntities;
pub use self::sensors::{Cloaked, Detector, Radar};
#[cfg(feature = "render")]
pub(crate) use self::stature::EyeOffset;
use super::kernel::{
    AddToTick, AfterLoad, Group, PartOfActor, Registry, TickOrder, Watcher, WelterId, WelterState,
    WelterSystems, find_changes, owns, refill_entity_map,
};

const ORDER: TickOrder = TickOrder { rank: 700, name: "sight" };
/// Characters are put together before the solids are written, since those belong to them.
const CHARACTERS: TickOrder = TickOrder { rank: 50, name: "characters" };

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct SightInUse;

pub(super) fn register(registry: &mut Registry) {
    registry.settings(Subsystem::Sight, |env| SightSettings {
        padding: env.perception().padding(),
        alliances: *env.perception().alliances(),
    });
    registry.component::<Sight>().rolled_back().in_group(Group::Actor).in_group(Group::NeedsSolids);
    registry.component::<Team>().rolled_back().in_group(Group::Actor).in_group(Group::NeedsSolids);
    registry.component::<Sightable>().rolled_back().in_group(Group::Actor).in_group(Group::NeedsSolids);
    registry
        .component::<Host>()
        .removed_if::<Or<(Without<ChildOf>, (Without<Sight>, Without<Team>, Without<Sightable>))>>();
    registry.component::<Stance>().rolled_back();
    registry.component::<Cloaked>().rolled_back().in_group(Group::SeeThrough);
    registry.component::<Detector>().rolled_back();
    registry.component::<Radar>().rolled_back();
    registry.component::<TeamGrid>().rolled_back();
    registry.component::<PendingOrders>().rolled_back();
    registry.component::<SeenBy>().in_group(Group::Published);
    registry.component::<LockedTarget>().in_group(Group::Published);
}

/// Works out each tick who sees whom. While there is no actor and no grid, none of its systems run.
#[derive(Clone, Copy, Debug, Default)]
pub struct SightPlugin;

impl Plugin for SightPlugin {
    fn build(&self, app: &mut App) {
        use WelterSystems::{Publish, Reconcile};
        let reconcile = (reconcile::reconcile_settings, reconcile::reconcile_actors, orders::carry_out);
        let publish = (publish::write_components::<false>, publish::send_changes);
        let after_load = (refill_entity_map::<ActorEntities, IsActor>, publish::write_components::<true>);
        Watcher::<Character>::new(app)
            .value::<Host>()
            .value_if::<Team, Or<(With<Host>, With<Children>)>>()
            .value_if::<WelterId, Or<(With<Character>, With<PartOfActor>)>>()
            .group(Group::Actor);
        let join = (
            characters::find_hosts,
            (find_changes::<Character>, characters::join_characters).chain_ignore_deferred(),
        );
        app.init_resource::<SightSettings>()
            .init_resource::<ActorEntities>()
            .init_resource::<Departed>()
            .add_observer(departed::note_departure)
            .add_message::<GainedSight>()
            .add_message::<LostSight>()
            .add_systems(AfterLoad, after_load.chain())
            .run_only_if(SightInUse, in_use)
            .add_to_tick(CHARACTERS, Reconcile, join.chain().in_set(SightInUse))
            .add_to_tick(
                ORDER,
                Reconcile,
                reconcile.chain().run_if(owns(Subsystem::Sight)).in_set(SightInUse),
            )
            .add_to_tick(ORDER, Publish, publish.chain().in_set(SightInUse));
    }
}

fn in_use(
    users: Query<(), Or<(IsActor, With<TeamGrid>, With<PendingOrders>, With<PartOfActor>, With<SeenBy>)>>,
    state: Res<WelterState>,
) -> bool {
    let perception = state.perception();
    !users.is_empty() || perception.actor_count() > 0 || perception.teams_with_grids().next().is_some()
}
