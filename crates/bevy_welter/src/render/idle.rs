//! Keeps the effects' systems from running until there is something to draw.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::ecs::system::ScheduleSystem;
use bevy::prelude::*;

use super::{FireLook, FogOfWar, Particles, Ripples};
use crate::game::{WantsId, WelterState};
use crate::metering::AddMetered;

/// Both worlds share it. It stays set, since an effect has things to clear up after its last use.
#[derive(Resource, Clone, Default)]
pub(super) struct Awake(Arc<AtomicBool>);

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Effects;

#[derive(Resource, Default)]
struct Gated(Vec<InternedScheduleLabel>);

fn is_awake(awake: Res<Awake>) -> bool {
    awake.0.load(Relaxed)
}

fn wakes(
    (awake, state): (Res<Awake>, Res<WelterState>),
    (particles, ripples, fire): (Option<Res<Particles>>, Option<Res<Ripples>>, Option<Res<FireLook>>),
    users: Query<(), Or<(With<WantsId>, With<FogOfWar>)>>,
) -> bool {
    let is_used = || {
        !users.is_empty()
            || state.pools().iter().any(|pool| pool.used > 0)
            || particles.is_some_and(|it| it.has_orders())
            || ripples.is_some_and(|it| it.has_orders())
            // The warm-up needs a light for these.
            || fire.is_some_and(|look| look.shadows > 0)
    };
    if !awake.0.load(Relaxed) && is_used() {
        awake.0.store(true, Relaxed);
    }
    is_awake(awake)
}

pub(super) trait AddEffect: AddMetered {
    /// As `add_metered`, for systems that have nothing to do until Welter is first used.
    fn add_effect<M>(
        &mut self,
        label: impl ScheduleLabel,
        systems: impl IntoScheduleConfigs<ScheduleSystem, M>,
    ) -> &mut Self {
        let (host, label) = (self.host(), label.intern());
        let mut gated = host.init_resource::<Awake>().world_mut().get_resource_or_init::<Gated>();
        if !gated.0.contains(&label) {
            gated.0.push(label);
            let is_main = [Update.intern(), PostUpdate.intern()].contains(&label);
            host.configure_sets(
                label,
                if is_main { Effects.run_if(wakes) } else { Effects.run_if(is_awake) },
            );
        }
        self.add_metered(label, systems.in_set(Effects))
    }
}

impl<T: AddMetered> AddEffect for T {}
