//! Keeps the effects' systems from running until there is something to draw, and has them let go of what they hold
//! once there no longer is.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bevy::ecs::component::Mutable;
use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::ecs::system::{ScheduleSystem, SystemParam};
use bevy::prelude::*;
use bevy::render::RenderApp;

use super::gpu::ExtractEffects;
use super::{FireLook, FogOfWar, Particles, Ripples};
use crate::game::{WantsId, WelterState};
use crate::metering::AddMetered;

/// Pools are let go once nothing has used Welter for this many real seconds. Any sooner, and a game that only emits a
/// burst now and then would make its pool anew for each.
const VACANT_SECONDS: f32 = 10.0;

/// Both worlds share it. It stays set, since an effect has things to clear up after its last use.
#[derive(Resource, Clone, Default)]
pub(super) struct Awake(Arc<AtomicBool>);

/// Both worlds share it. It is set from the end of one frame to the end of the next.
#[derive(Resource, Clone, Default)]
struct Vacated(Arc<AtomicBool>);

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Effects;

/// In `Last` and in `ExtractSchedule`: runs in one frame, a while after a level was unloaded. Nothing comes between the
/// two, so no buffer is kept that binds one that has gone.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct LetGo;

#[derive(Resource, Default)]
struct Gated(Vec<InternedScheduleLabel>);

#[derive(SystemParam)]
struct Users<'w, 's> {
    state: Res<'w, WelterState>,
    particles: Option<Res<'w, Particles>>,
    ripples: Option<Res<'w, Ripples>>,
    entities: Query<'w, 's, (), Or<(With<WantsId>, With<FogOfWar>)>>,
}

impl Users<'_, '_> {
    fn any(&self) -> bool {
        !self.entities.is_empty()
            || self.state.pools().iter().any(|pool| pool.used > 0)
            || self.particles.as_ref().is_some_and(|it| it.has_orders() || it.in_use() > 0)
            || self.ripples.as_ref().is_some_and(|it| it.has_orders())
    }
}

pub(super) fn plugin(app: &mut App) {
    let (awake, vacated) = (app.world_mut().get_resource_or_init::<Awake>().clone(), Vacated::default());
    let is_due = |vacated: Res<Vacated>| vacated.0.load(Relaxed);
    app.insert_resource(vacated.clone())
        .add_effect(Last, time_vacancy.before(LetGo))
        .configure_sets(Last, LetGo.run_if(is_due))
        .sub_app_mut(RenderApp)
        .insert_resource(awake)
        .insert_resource(vacated)
        .configure_sets(ExtractSchedule, LetGo.run_if(is_due).in_set(ExtractEffects));
}

/// For [`LetGo`].
pub(super) fn reset<R: Resource<Mutability = Mutable> + Default>(mut resource: ResMut<R>) {
    *resource = default();
}

fn time_vacancy(users: Users, (vacated, time): (Res<Vacated>, Res<Time<Real>>), mut seconds: Local<f32>) {
    let was_vacant = *seconds >= VACANT_SECONDS;
    *seconds = if users.any() { 0.0 } else { *seconds + time.delta_secs() };
    vacated.0.store(!was_vacant && *seconds >= VACANT_SECONDS, Relaxed);
}

fn is_awake(awake: Res<Awake>) -> bool {
    awake.0.load(Relaxed)
}

fn wakes(awake: Res<Awake>, users: Users, fire: Option<Res<FireLook>>) -> bool {
    // The warm-up needs a light for shadows.
    if !awake.0.load(Relaxed) && (users.any() || fire.is_some_and(|look| look.shadows > 0)) {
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
