//! Tells the game what is in the water.

use bevy::ecs::query::QueryFilter;
use bevy::prelude::*;
use welter::{WaterChange, WaterEvent};

use super::displacement::ComputedDisplacement;
use super::floaters::FloaterEntities;
use super::waters::WaterEntities;
use crate::game::kernel::{Parked, WelterId, WelterState, write_component};

/// On a body or sensor while it is in water. It derefs to [`welter::InWater`], which says how.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
#[type_path = "bevy_welter::game::wetness"]
#[doc(alias("Submerged", "Underwater", "Wet"))]
pub struct InWater {
    /// The entity with the [`Water`](crate::game::Water).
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

pub(super) type MayBeWet = (Or<(With<ComputedDisplacement>, With<InWater>)>, Without<Parked>);

pub(super) fn write_in_water<F: QueryFilter>(
    mut commands: Commands,
    state: Res<WelterState>,
    waters: Res<WaterEntities>,
    mut floaters: Query<(Entity, &WelterId, Option<&mut InWater>), F>,
) {
    for (entity, id, old) in &mut floaters {
        let found = state.buoyancy().in_water(id.0).ok().flatten();
        let new = found.and_then(|state| Some(InWater { water: waters.entity(state.water)?, state }));
        write_component(&mut commands, entity, old, new);
    }
}
