//! Counts what Welter's own systems allocate, apart from Bevy's, which allocate in every frame.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use bevy::prelude::*;

use crate::counting::ALLOCATIONS;
use crate::wrap::wrap;

/// The allocations of each system that has run.
#[derive(Clone, Default)]
pub struct Meter(Arc<Mutex<BTreeMap<String, usize>>>);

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
                let (meter, name) = (self.clone(), slot.name().to_string());
                wrap(
                    slot,
                    || ALLOCATIONS.get(),
                    move |before| {
                        let count = ALLOCATIONS.get() - before;
                        *meter.0.lock().unwrap().entry(name.clone()).or_default() += count;
                    },
                );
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
