//! Tells the game what burns.

use bevy::prelude::*;
use welter::{FireChange, FireEvent, Tick};

use super::components::CanBurn;
use super::entities::FireEntities;
use crate::game::kernel::{EntityMap, Parked, WelterId, WelterState, write_component};

/// On a fire, a flammable thing or a patch of ground fuel while it burns.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "Burning")]
pub struct OnFire {
    /// The fire's intensity, from 0 to 1. It grows, holds, and dies down as the fuel runs out.
    pub intensity: f32,
}

/// On what has lost fuel to fire.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias("Burned", "Charred"))]
pub struct Burnt {
    /// The share that is gone. At 1 a thing cannot burn again.
    pub share: f32,
}

macro_rules! fire_message {
    ($(#[$docs:meta])* $name:ident) => {
        $(#[$docs])*
        #[derive(Message, Clone, Copy, Debug, PartialEq, Deref, Reflect)]
        #[non_exhaustive]
        pub struct $name {
            /// The fire, the flammable thing or the patch.
            pub entity: Entity,
            /// The tick and the position.
            #[deref]
            pub event: FireEvent,
        }
    };
}

fire_message! {
    /// Something caught fire.
    Ignited
}

fire_message! {
    /// Something was put out. One that is despawned sends none.
    Extinguished
}

fire_message! {
    /// Something's fuel ran out, or a patch's fire found nowhere to go.
    BurntOut
}

/// Updates [`OnFire`] and [`Burnt`] on the entities whose burn may have changed, or with `ALL` on every one.
pub(super) fn write_components<const ALL: bool>(
    mut commands: Commands,
    (state, by_id): (Res<WelterState>, Res<FireEntities>),
    (lit, all): (
        Query<(Entity, &WelterId), (With<OnFire>, Without<Parked>)>,
        Query<(Entity, &WelterId), CanBurn>,
    ),
    mut things: Query<(&WelterId, Option<&mut OnFire>, Option<&mut Burnt>)>,
    (mut due, mut last): (Local<EntityMap>, Local<Tick>),
) {
    let fires = state.fires();
    let burning = fires.thing_plumes().map(|plume| plume.id).chain(fires.patches().map(|(id, _)| id));
    let changed =
        burning.chain(fires.events().iter().map(|event| event.id)).chain(fires.rewritten().iter().copied());
    // After a rewind anything may be less burnt.
    let rewound =
        (std::mem::replace(&mut *last, state.tick()) + 1 != state.tick() || ALL).then(|| all.iter());
    let edited = all.iter_many(by_id.written.entities().chain(by_id.patches.entities()));
    let marked =
        lit.iter().chain(edited).chain(rewound.into_iter().flatten()).map(|(entity, id)| (entity, id.0));
    due.refill(changed.filter_map(|id| Some((by_id.entity(id)?, id))).chain(marked));

    for entity in due.entities() {
        let Ok((id, on_fire, burnt)) = things.get_mut(entity) else { continue };
        let burn = fires.burn(id.0).unwrap_or_default();
        write_component(&mut commands, entity, on_fire, burn.intensity.map(|intensity| OnFire { intensity }));
        write_component(
            &mut commands,
            entity,
            burnt,
            (burn.burnt > 0.0).then_some(Burnt { share: burn.burnt }),
        );
    }
}

pub(super) fn send_changes(
    (state, by_id): (Res<WelterState>, Res<FireEntities>),
    (mut ignited, mut out, mut spent): (
        MessageWriter<Ignited>,
        MessageWriter<Extinguished>,
        MessageWriter<BurntOut>,
    ),
) {
    for &event in state.fires().events() {
        let Some(entity) = by_id.entity(event.id) else { continue };
        match event.change {
            FireChange::Ignited => _ = ignited.write(Ignited { entity, event }),
            FireChange::Extinguished => _ = out.write(Extinguished { entity, event }),
            FireChange::BurntOut => _ = spent.write(BurntOut { entity, event }),
        }
    }
}
