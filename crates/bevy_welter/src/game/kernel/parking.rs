//! The marker of what is outside the active zone. Every system leaves those entities out of its tick.

use bevy::ecs::component::Mutable;
use bevy::ecs::system::SystemChangeTick;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use welter::Id;

/// Welter puts this on what is outside the [`Zone`](welter::Zone). Filter your own systems by it too.
///
/// Only a parked entity's position is followed. Other changes are read once it is resumed: remove this to have them
/// read now. A dynamic body is static meanwhile.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component, Debug)]
#[type_path = "bevy_welter::game::zone"]
#[component(clone_behavior = Ignore)]
#[non_exhaustive]
#[doc(alias("Dormant", "Frozen", "Inactive"))]
pub struct Parked;

/// The entity of each parked id. One that is taken out of here can lose its [`Parked`] without game state being told.
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct ParkedEntities(HashMap<Id, Entity>);

impl ParkedEntities {
    pub fn entity(&self, id: Id) -> Option<Entity> {
        self.get(&id).copied()
    }
}

/// Makes a change to a parked entity's `T` count as made at the moment when the entity is resumed.
pub(crate) fn repeat_change_on_resume<T: Component<Mutability = Mutable>>(
    resumed: On<Remove, Parked>,
    mut entities: Query<(&mut T, Ref<Parked>)>,
    ticks: SystemChangeTick,
) {
    if let Ok((mut component, parked)) = entities.get_mut(resumed.entity)
        && component.last_changed().is_newer_than(parked.added(), ticks.this_run())
    {
        component.set_changed();
    }
}
