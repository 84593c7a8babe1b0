//! Waters, and the bodies and sensors that are in them.

mod boats;
mod compartments;
mod components;
mod displacement;
mod fittings;
mod floaters;
mod flooding;
mod shore;
mod waters;
mod wetness;

use bevy::prelude::*;
use welter::Subsystem;

pub use self::boats::{Boat, Hull};
pub(crate) use self::compartments::pour_water;
pub use self::components::{Buoyancy, NoBuoyancy, Water, WaterSensor};
pub use self::displacement::ComputedDisplacement;
pub(crate) use self::fittings::{Fitted, Lent};
use self::floaters::LastBatch;
pub(crate) use self::floaters::{FloaterEntities, report_motion};
pub use self::flooding::{Compartment, Flooding, Opening, Pump, WaterExclusion};
pub use self::shore::Shore;
pub(crate) use self::waters::WaterEntities;
pub use self::wetness::{EnteredWater, ExitedWater, InWater};
use super::kernel::{
    AddToTick, AfterLoad, DynamicBodyShape, FixedBodyShape, Group, Parked, Registry, Replica, TickOrder,
    Watcher, WelterId, WelterState, WelterSystems, find_changes, owns, refill_entity_map,
};

const ORDER: TickOrder = TickOrder { rank: 200, name: "water" };

/// Systems that run only while there is water, and for the tick in which the last one goes.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct WaterInUse;

pub(super) fn register(registry: &mut Registry) {
    registry.component::<Water>().rolled_back().in_group(Group::NeedsBodyShapes);
    registry.component::<Shore>().rolled_back().in_group(Group::NeedsSolids);
    registry.component::<Buoyancy>().rolled_back().reread_on_resume();
    registry.component::<NoBuoyancy>().rolled_back();
    registry.component::<WaterSensor>().rolled_back().reread_on_resume();
    // What is aboard finds its deck among the solids.
    registry.component::<Boat>().rolled_back().in_group(Group::NeedsSolids);
    registry.component::<Hull>().rolled_back().reread_on_resume().in_group(Group::NeedsSolids);
    registry.component::<WaterExclusion>().rolled_back();
    registry.component::<Compartment>().rolled_back().in_group(Group::NeedsBodyShapes);
    registry.component::<Opening>().rolled_back();
    registry.component::<Pump>().rolled_back();
    registry.component::<compartments::PendingWater>().rolled_back();
    registry.component::<Flooding>().in_group(Group::Published);
    registry.component::<ComputedDisplacement>().in_group(Group::Published).removed_if::<(
        Without<DynamicBodyShape>,
        Without<WaterSensor>,
        Without<Hull>,
        Without<Lent<Hull>>,
        Without<Parked>,
    )>();
    registry.component::<InWater>().in_group(Group::Published);
    registry.component::<shore::BakedDepthMap>().removed_if::<Without<Water>>();
}

/// Waters, buoyancy, flooding and water sensors. While no [`Water`] or [`Compartment`] exists none of its systems run.
#[derive(Clone, Copy, Debug, Default)]
pub struct WaterPlugin;

impl Plugin for WaterPlugin {
    fn build(&self, app: &mut App) {
        use WelterSystems::{Publish, Reconcile, Report};
        let reconcile = (
            (shore::bake_depth_maps, waters::reconcile_waters).chain().run_if(owns(Subsystem::Water)),
            fittings::lend_fittings,
            (find_changes::<ComputedDisplacement>, displacement::measure_floaters).chain_ignore_deferred(),
            (find_changes::<LastBatch>, floaters::reconcile_floaters)
                .chain_ignore_deferred()
                .run_if(owns(Subsystem::Buoyancy)),
            (compartments::reconcile_compartments, compartments::reconcile_openings_and_pumps)
                .chain_ignore_deferred()
                .run_if(owns(Subsystem::Water)),
        );
        let report = floaters::report_sensors.run_if(owns(Subsystem::Buoyancy));
        let has_server = resource_exists::<Replica>.or_else(any_with_component::<waters::ProxyWater>);
        let publish = (
            waters::update_proxies.run_if(has_server),
            waters::list_all,
            wetness::send_crossings,
            wetness::write_in_water,
            compartments::pour_pending,
            compartments::forget_without_water,
            compartments::write_flooding,
        );
        let after_load = (
            waters::update_proxies,
            refill_entity_map::<FloaterEntities, With<ComputedDisplacement>>,
            waters::list_all,
            compartments::write_flooding,
            floaters::look_at_all,
            wetness::write_all_after_load,
        );
        watch_floaters(app);
        app.init_resource::<WaterEntities>()
            .init_resource::<LastBatch>()
            .init_resource::<FloaterEntities>()
            .add_message::<EnteredWater>()
            .add_message::<ExitedWater>()
            .run_only_if(WaterInUse, in_use)
            .add_to_tick(ORDER, Reconcile, reconcile.chain().in_set(WaterInUse))
            .add_to_tick(ORDER, Report, report.in_set(WaterInUse))
            .add_to_tick(ORDER, Publish, publish.chain_ignore_deferred().in_set(WaterInUse))
            .add_systems(AfterLoad, after_load.chain());
    }
}

fn watch_floaters(app: &mut App) {
    Watcher::<ComputedDisplacement>::new(app)
        .presence::<ComputedDisplacement>()
        .presence::<Parked>()
        .presence::<Buoyancy>()
        .presence::<Lent<Buoyancy>>()
        .presence::<WaterSensor>()
        .presence::<NoBuoyancy>()
        .presence::<Lent<NoBuoyancy>>()
        .value::<DynamicBodyShape>()
        .value_if::<FixedBodyShape, displacement::Sensing>()
        .value::<Hull>()
        .value::<Lent<Hull>>();
    Watcher::<LastBatch>::new(app)
        .value::<ComputedDisplacement>()
        .value_if::<WelterId, With<ComputedDisplacement>>()
        .value_if::<Parked, With<ComputedDisplacement>>()
        .value_if::<Buoyancy, With<ComputedDisplacement>>()
        .value_if::<Lent<Buoyancy>, With<ComputedDisplacement>>()
        .presence::<Boat>()
        .presence::<Lent<Boat>>();
}

/// `InWater` counts as a use, because what was parked in the last water dries only once it is resumed.
fn in_use(
    users: Query<(), Or<(With<Water>, With<InWater>, With<Compartment>, With<compartments::PendingWater>)>>,
    state: Res<WelterState>,
) -> bool {
    !users.is_empty() || state.waters().water_count() > 0 || state.waters().has_compartments()
}
