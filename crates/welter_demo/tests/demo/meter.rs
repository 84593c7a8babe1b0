//! Counts what Welter's own systems allocate, apart from Bevy's, which allocate in every frame.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use bevy::ecs::schedule::SystemWithAccess;
use bevy::ecs::system::{Adapt, AdapterSystem, RunSystemError};
use bevy::prelude::*;

use crate::counting::ALLOCATIONS;

/// The allocations of each system that has run.
#[derive(Clone, Default)]
pub struct Meter(Arc<Mutex<BTreeMap<String, usize>>>);

struct Metered(Meter, String);

impl Adapt<SystemWithAccess> for Metered {
    type In = ();
    type Out = ();

    fn adapt(
        &mut self,
        (): (),
        run: impl FnOnce(()) -> Result<(), RunSystemError>,
    ) -> Result<(), RunSystemError> {
        let before = ALLOCATIONS.get();
        let result = run(());
        let count = ALLOCATIONS.get() - before;
        *self.0.0.lock().unwrap().entry(self.1.clone()).or_default() += count;
        result
    }
}

impl Meter {
    /// Wraps the main world's systems. Call it before the first frame.
    pub fn install(&self, app: &mut App) {
        self.install_in(app.world_mut());
    }

    pub fn total(&self) -> usize {
        self.0.lock().unwrap().values().sum()
    }

    pub fn install_in(&self, world: &mut World) {
        for (_, schedule) in world.resource_mut::<Schedules>().iter_mut() {
            let systems = &mut schedule.graph_mut().systems;
            let ours = systems.iter().filter(|(_, system, _)| system.name().starts_with("bevy_welter"));
            for key in ours.map(|(key, ..)| key).collect::<Vec<_>>() {
                let slot = systems.get_mut(key).unwrap();
                let (name, idle) =
                    (slot.name(), SystemWithAccess::new(Box::new(IntoSystem::into_system(|| {}))));
                let (metered, system) =
                    (Metered(self.clone(), name.to_string()), std::mem::replace(slot, idle));
                *slot = SystemWithAccess::new(Box::new(AdapterSystem::new(metered, system, name)));
            }
        }
    }

    pub fn reset(&self) {
        self.0.lock().unwrap().clear();
    }

    /// Checks that none has allocated since the reset, and that the one named has run.
    #[track_caller]
    pub fn assert_none(&self, among: &str) {
        let counts = self.0.lock().unwrap();
        assert!(counts.keys().any(|name| name.contains(among)), "{counts:?}");
        let guilty: Vec<_> = counts.iter().filter(|(_, count)| **count > 0).collect();
        assert!(guilty.is_empty(), "{guilty:?}");
    }
}
