//! Lets a backend say which components its answers come from, so that a tick looks only at what has changed.

use std::marker::PhantomData;

use bevy::ecs::schedule::ScheduleConfigs;
use bevy::ecs::system::ScheduleSystem;
use bevy::prelude::*;

use crate::game::{Changes, Flammable, Group, PhysicsBody, Watcher, find_changes};

/// Names the list of changes by which the bodies of the engine `B` are described.
pub(super) struct OfBodies<B>(PhantomData<B>);

/// Names the list by which its colliders are. All that is on the bodies' list is passed on to it.
pub(super) struct OfColliders<B>(PhantomData<B>);

/// The components whose changes make Welter read a body or a collider again. See
/// [`PhysicsBackend::watch`](crate::physics::PhysicsBackend::watch).
pub struct Watch<'a, B> {
    app: &'a mut App,
    is_used: bool,
    backend: PhantomData<B>,
}

impl<B> std::fmt::Debug for Watch<'_, B> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Watch").finish_non_exhaustive()
    }
}

impl<'a, B: Send + Sync + 'static> Watch<'a, B> {
    /// Watches what matters on any engine. `Held` and `Awaiting` are on a parked body once it is held, and until then.
    pub(super) fn new<Held: Component, Awaiting: Component>(app: &'a mut App) -> Self {
        Watcher::<OfBodies<B>>::new(app)
            .presence::<Held>()
            .presence::<Awaiting>()
            .presence::<Flammable>()
            .group(Group::Actor);
        Watcher::<OfColliders<B>>::new(app).value::<PhysicsBody>();
        Self { app, is_used: false, backend: PhantomData }
    }

    /// Reads an entity again when it gains, changes or loses `C`. For a body that includes its colliders, and for a collider
    /// its body.
    pub fn component<C: Component>(&mut self) -> &mut Self {
        Watcher::<OfBodies<B>>::new(self.app).value::<C>();
        self.is_used = true;
        self
    }

    /// Gives the system that must run just before bodies are described.
    pub(super) fn into_system(self) -> ScheduleConfigs<ScheduleSystem> {
        if self.is_used {
            find_changes::<OfBodies<B>>.into_configs()
        } else {
            look_at_all::<OfBodies<B>>.into_configs()
        }
    }
}

fn look_at_all<M: Send + Sync + 'static>(mut changes: ResMut<Changes<M>>) {
    changes.flag_all();
}
