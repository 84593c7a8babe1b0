//! Lets a backend say which components its answers come from, so that a tick looks only at what has changed.

use std::marker::PhantomData;

use bevy::ecs::schedule::ScheduleConfigs;
use bevy::ecs::system::ScheduleSystem;
use bevy::prelude::*;

use super::backend::PhysicsBackend;
use super::bodies::BodySource;
use super::colliders::SolidSource;
use crate::game::{Changes, Flammable, Group, PhysicsBody, Watcher, find_changes};

/// The components whose changes make Welter read a body or a collider again. See [`PhysicsBackend::watch`].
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

impl<B: PhysicsBackend> Watch<'_, B> {
    /// Reads an entity again when it gains, changes or loses `C`. For a body that includes its colliders, and for a collider
    /// its body.
    pub fn component<C: Component>(&mut self) -> &mut Self {
        Watcher::<BodySource<B>>::new(self.app).value::<C>();
        Watcher::<SolidSource<B>>::new(self.app).value::<C>();
        self.is_used = true;
        self
    }
}

/// Sets the watch up, and gives the systems that must run just before bodies and just before colliders are described.
pub(super) fn set_up<B: PhysicsBackend>(app: &mut App) -> [ScheduleConfigs<ScheduleSystem>; 2] {
    Watcher::<BodySource<B>>::new(app).presence::<B::Held>().presence::<Flammable>().group(Group::Actor);
    Watcher::<SolidSource<B>>::new(app).value::<PhysicsBody>();
    let mut watch = Watch { app, is_used: false, backend: PhantomData };
    B::watch(&mut watch);
    if watch.is_used {
        [find_changes::<BodySource<B>>.into_configs(), find_changes::<SolidSource<B>>.into_configs()]
    } else {
        [look_at_all::<BodySource<B>>.into_configs(), look_at_all::<SolidSource<B>>.into_configs()]
    }
}

fn look_at_all<M: Send + Sync + 'static>(mut changes: ResMut<Changes<M>>) {
    changes.flag_all();
}
