//! Runs code around a system that is already in a schedule. The demo's tests count allocations with this file too.

use bevy::ecs::schedule::SystemWithAccess;
use bevy::ecs::system::{Adapt, AdapterSystem, RunSystemError};
use bevy::prelude::*;

struct Around<T, F>(fn() -> T, F);

impl<T: 'static, F: Fn(T) + Send + Sync + 'static> Adapt<SystemWithAccess> for Around<T, F> {
    type In = ();
    type Out = ();

    fn adapt(
        &mut self,
        (): (),
        run: impl FnOnce(()) -> Result<(), RunSystemError>,
    ) -> Result<(), RunSystemError> {
        let (before, result) = ((self.0)(), run(()));
        (self.1)(before);
        result
    }
}

/// `after` gets what `before` gave. Both run on the system's thread.
pub fn wrap<T: 'static>(
    slot: &mut SystemWithAccess,
    before: fn() -> T,
    after: impl Fn(T) + Send + Sync + 'static,
) {
    let (name, system) =
        (slot.name(), std::mem::replace(slot, SystemWithAccess::new(Box::new(ApplyDeferred))));
    *slot = SystemWithAccess::new(Box::new(AdapterSystem::new(Around(before, after), system, name)));
}
