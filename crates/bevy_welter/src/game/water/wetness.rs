//! Tells the game what is in the water.

use bevy::ecs::query::QueryItem;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{WaterChange, WaterEvent};

use super::components::WaterSensor;
use super::displacement::ComputedDisplacement;
use super::fittings::Lent;
use super::floaters::{FloaterEntities, LastBatch};
use super::waters::WaterEntities;
use crate::game::kernel::{Parked, WelterId, WelterState, write_component};

/// On a body or sensor while it is in water. It derefs to [`welter::InWater`], which says how.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
#[type_path = "bevy_welter::game::wetness"]
#[doc(alias("Submerged", "Underwater", "Wet"))]
pub struct InWater {
    /// The entity with the [`Water`](crate::game::Water), or with the [`Flooding`](crate::game::Flooding) of a compartment.
    #[entities]
    pub water: Entity,
    /// The submerged fraction, the depth and the flow.
    #[deref]
    pub state: welter::InWater,
}

macro_rules! crossing_message {
    ($(#[$docs:meta])* $name:ident) => {
        $(#[$docs])*
        #[derive(Message, Clone, Copy, Debug, PartialEq, Deref, Reflect)]
        #[type_path = "bevy_welter::game::wetness"]
        #[non_exhaustive]
        pub struct $name {
            /// The body or sensor.
            pub entity: Entity,
            /// The entity with the [`Water`](crate::game::Water). After an exit it may be gone.
            pub water: Entity,
            /// The tick, the position and the speed.
            #[deref]
            pub event: WaterEvent,
        }
    };
}

crossing_message! {
    /// A body or sensor touched water.
    #[doc(alias = "Splash")]
    EnteredWater
}

crossing_message! {
    /// A body or sensor left its water, or the water went. One that is despawned or opts out sends none.
    ExitedWater
}

pub(super) fn send_crossings(
    state: Res<WelterState>,
    (floaters, waters): (Res<FloaterEntities>, Res<WaterEntities>),
    wet: Query<&InWater>,
    mut entered: MessageWriter<EnteredWater>,
    mut exited: MessageWriter<ExitedWater>,
) {
    for &event in state.buoyancy().events() {
        let Some(entity) = floaters.entity(event.body) else { continue };
        let last_known = || wet.get(entity).map_or(Entity::PLACEHOLDER, |wet| wet.water);
        let water = waters.entity(event.water).unwrap_or_else(last_known);
        match event.change {
            WaterChange::Entered => _ = entered.write(EnteredWater { entity, water, event }),
            WaterChange::Exited => _ = exited.write(ExitedWater { entity, water, event }),
        }
    }
}

type Wettable = (Entity, &'static WelterId, Option<&'static Lent<WaterSensor>>, Option<&'static mut InWater>);

/// Writes [`InWater`] components.
#[derive(SystemParam)]
pub(super) struct WetnessWriter<'w, 's> {
    commands: Commands<'w, 's>,
    state: Res<'w, WelterState>,
    waters: Res<'w, WaterEntities>,
}

impl WetnessWriter<'_, '_> {
    fn write(&mut self, (entity, id, sensor, old): QueryItem<Wettable>) {
        let batch = self.state.buoyancy();
        let found = batch.in_water(id.0).ok().or_else(|| batch.in_water(sensor?.lender?).ok()).flatten();
        let new = found.and_then(|state| Some(InWater { water: self.waters.entity(state.water)?, state }));
        write_component(&mut self.commands, entity, old, new);
    }
}

/// Writes the wetness of what the step has looked at, and of everything if anything else may have changed it.
pub(super) fn write_in_water(
    mut writer: WetnessWriter,
    (state, floaters, last): (Res<WelterState>, Res<FloaterEntities>, Res<LastBatch>),
    mut all: Query<
        Wettable,
        (Or<(With<ComputedDisplacement>, With<InWater>, With<Lent<WaterSensor>>)>, Without<Parked>),
    >,
    // These have the wetness of a child's sensor, or have just lost their own.
    others: Query<
        Entity,
        (Or<(With<InWater>, With<Lent<WaterSensor>>)>, Without<ComputedDisplacement>, Without<Parked>),
    >,
    mut last_waters: Local<Vec<(Entity, welter::Id)>>,
) {
    // Where most bodies were looked at, going through all is faster than looking each up.
    let batch = state.buoyancy();
    let are_most_due = 2 * batch.bodies_visited() > batch.active_count();
    if are_most_due || last.is_all_due(&state) || !writer.waters.iter().eq(last_waters.iter().copied()) {
        last_waters.clear();
        last_waters.extend(writer.waters.iter());
        all.iter_mut().for_each(|entity| writer.write(entity));
    } else {
        let visited = batch.visited().filter_map(|id| floaters.entity(id));
        let mut due = all.iter_many_mut(visited.chain(others).chain(last.changed.iter().copied()));
        while let Some(entity) = due.fetch_next() {
            writer.write(entity);
        }
    }
}

pub(super) fn write_all_after_load(mut writer: WetnessWriter, mut all: Query<Wettable>) {
    all.iter_mut().for_each(|entity| writer.write(entity));
}
