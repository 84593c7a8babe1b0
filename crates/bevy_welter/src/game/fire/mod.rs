//! Fires, flammable things and ground fuel.

mod bearers;
mod components;
mod entities;
mod orders;
mod patches;
mod publish;
mod shapes;
mod things;

use bevy::prelude::*;
use welter::Subsystem;

use self::components::{CanBurn, CannotBurn};
pub use self::components::{Fire, Flammable, FlammableShape, GroundFuel};
pub(crate) use self::entities::FireEntities;
use self::orders::PendingOrders;
pub(super) use self::orders::{Order, give};
pub use self::publish::{Burnt, BurntOut, Extinguished, Ignited, OnFire};
pub(crate) use self::shapes::BuiltFireShape;
use super::kernel::Group::{MayBeIdle, NeedsBodyShapes, NeedsSolids, Published};
use super::kernel::{
    AddToTick, AfterLoad, BurnsAsActor, Registry, TickOrder, WelterState, WelterSystems, find_changes, owns,
};

const ORDER: TickOrder = TickOrder { rank: 400, name: "fire" };

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct FireInUse;

pub(super) fn register(registry: &mut Registry) {
    registry.component::<Fire>().rolled_back().in_group(NeedsSolids).in_group(MayBeIdle);
    registry
        .component::<Flammable>()
        .rolled_back()
        .in_group(NeedsSolids)
        .in_group(MayBeIdle)
        .in_group(NeedsBodyShapes);
    registry.component::<FlammableShape>().rolled_back();
    registry.component::<GroundFuel>().rolled_back().in_group(NeedsSolids);
    registry.component::<PendingOrders>().rolled_back();
    registry.component::<OnFire>().in_group(Published).removed_if::<CannotBurn>();
    registry.component::<Burnt>().in_group(Published).removed_if::<CannotBurn>();
    registry.component::<BuiltFireShape>().removed_if::<Without<Flammable>>();
    registry.component::<BurnsAsActor>().removed_if::<Without<Flammable>>();
}

/// Spreads fire. While nothing can burn, none of its systems run.
#[derive(Clone, Copy, Debug, Default)]
pub struct FirePlugin;

impl Plugin for FirePlugin {
    fn build(&self, app: &mut App) {
        use WelterSystems::{Publish, Reconcile};
        let write_things = (find_changes::<FireEntities>, things::reconcile_things).chain_ignore_deferred();
        let reconcile = (patches::drop_patches, write_things, patches::set_patches, orders::carry_out);
        let publish = (publish::write_components::<false>, publish::send_changes);
        let after_load =
            (entities::refill_after_load, things::build_shapes_after_load, publish::write_components::<true>);
        things::watch_things(app);
        things::watch_wearers(app.world_mut());
        app.init_resource::<FireEntities>()
            .add_message::<Ignited>()
            .add_message::<Extinguished>()
            .add_message::<BurntOut>()
            .add_observer(things::mark_edited)
            .add_systems(AfterLoad, after_load.chain())
            .run_only_if(FireInUse, in_use)
            .add_to_tick(ORDER, Reconcile, reconcile.chain().run_if(owns(Subsystem::Fire)).in_set(FireInUse))
            .add_to_tick(ORDER, Publish, publish.chain().in_set(FireInUse));
    }
}

fn in_use(
    users: Query<(), Or<(CanBurn, With<OnFire>, With<PendingOrders>)>>,
    state: Res<WelterState>,
) -> bool {
    !users.is_empty() || state.fires().thing_count() + state.fires().patches().count() > 0
}
